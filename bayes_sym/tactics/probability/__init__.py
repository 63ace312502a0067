"""Search for the certificates that `kernel.theories.probability` checks."""

from bayes_sym.tactics.probability.combinations import find_certificate

__all__ = ["find_certificate"]
