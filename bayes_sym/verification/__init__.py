"""Decide claims and chains of steps: a kernel proof with a numeric cross-check, or a counterexample."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from bayes_sym.verification.decision import Cause, Decision, Witness, combine_decisions
from bayes_sym.verification.engine import decide
from bayes_sym.verification.verdict import CONFIRMED, Verdict, combine_verdicts

if TYPE_CHECKING:
    from bayes_sym.verification.claims import ClaimResult, prove

__all__ = [
    "CONFIRMED",
    "Cause",
    "ClaimResult",
    "Decision",
    "Verdict",
    "Witness",
    "combine_decisions",
    "combine_verdicts",
    "decide",
    "prove",
]


def __getattr__(name: str) -> Any:
    """Import `prove` and its result type on first use, since marking an answer needs neither."""
    if name not in ("ClaimResult", "prove"):
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.claims"), name)
