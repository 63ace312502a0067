"""The trusted kernel, the only source of a `Proof`. It never imports SymPy, and checks each proposed candidate."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from bayes_sym.kernel.axioms import Lemma
from bayes_sym.kernel.errors import RuleNotApplicable
from bayes_sym.kernel.proof import Proof, ProofFailure, is_convergence_condition
from bayes_sym.kernel.prover import is_contradictory, prove, prove_by_certificate
from bayes_sym.kernel.steps import ProofStep
from bayes_sym.kernel.theories import LEMMAS

if TYPE_CHECKING:
    from bayes_sym.kernel.theories.differentiation.rules import differentiate

__all__ = [
    "LEMMAS",
    "Lemma",
    "Proof",
    "ProofFailure",
    "ProofStep",
    "RuleNotApplicable",
    "differentiate",
    "is_contradictory",
    "is_convergence_condition",
    "prove",
    "prove_by_certificate",
]


def __getattr__(name: str) -> Any:
    """Import `differentiate` on first use, like the rest of its theory."""
    if name != "differentiate":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return import_module(f"{__name__}.theories.differentiation.rules").differentiate
