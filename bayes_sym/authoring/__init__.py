"""The API in which a derivation is written, and the discovery and execution of derivation files."""

from bayes_sym.authoring.assertions import assert_identity
from bayes_sym.authoring.builder import Derivation
from bayes_sym.authoring.definitions import Definition, derivation
from bayes_sym.authoring.discovery import find_derivations, verify

__all__ = ["Definition", "Derivation", "assert_identity", "derivation", "find_derivations", "verify"]
