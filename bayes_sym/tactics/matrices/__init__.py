"""The search for certificates of claims about matrices. `kernel.theories.matrices` checks them."""

from bayes_sym.tactics.matrices.search import find_certificate, search_proof

__all__ = ["find_certificate", "search_proof"]
