"""The result of deciding a claim."""

from __future__ import annotations

from collections.abc import Iterable
from enum import StrEnum
from typing import TYPE_CHECKING, Any, NamedTuple

from bayes_sym import kernel
from bayes_sym.core.expr import Expr
from bayes_sym.printing import to_text
from bayes_sym.verification.verdict import CONFIRMED as CONFIRMED
from bayes_sym.verification.verdict import Verdict, combine_verdicts

if TYPE_CHECKING:
    from bayes_sym.verification.joint_tables import JointTable


class Cause(StrEnum):
    """The machine-readable part of `Decision.reason`, for callers that branch on it."""

    TIMEOUT = "timeout"
    TOO_LARGE = "too large"
    CONFLICT = "conflict"  # the kernel and the numeric check disagree
    INVALID_INPUT = "invalid input"  # contradictory assumptions, or a left side that is defined nowhere
    AMBIGUOUS = "ambiguous"  # the verdict depends on the parse or on the type of a name
    UNSUPPORTED = "unsupported"  # no theory decides claims of these types
    ROUNDING = "rounding"  # the decision treats a decimal as a rounded value


class Witness(NamedTuple):
    """A counterexample: a point that satisfies the assumptions, and the values of both sides there."""

    point: tuple[tuple[Expr, Expr], ...]  # each symbol or sequence element with its value
    where: str  # "n = 3, x = 1"
    left: str  # "2/5", "0.51083" or "undefined"
    right: str
    sentence: str
    kind: str = "values"  # or undefined, diverges, optimum, ratio
    is_natural: bool = False  # whether the values are positive and integer wherever the assumptions allow it
    tables: tuple[JointTable, ...] = ()  # the distributions of the events and random variables
    caption: str = ""  # stands for `sentence` where `tables` are drawn below it

    def __str__(self) -> str:
        return self.sentence

    def as_json(self) -> dict[str, Any]:
        point = {to_text(name): to_text(value) for name, value in self.point}
        record = {"point": point, "left": self.left, "right": self.right, "kind": self.kind, "text": self.sentence}
        return record | {"tables": [table.as_json() for table in self.tables]} if self.tables else record

    def _repr_html_(self) -> str:
        from html import escape

        return f"<p>{escape(self.caption or self.sentence)}</p>" + "".join(table._repr_html_() for table in self.tables)


class Decision(NamedTuple):
    """A verdict with its evidence. Only `from_proof` constructs one whose verdict is `proved`."""

    verdict: Verdict
    reason: str = ""
    witness: Witness | None = None
    conditions: tuple[Expr, ...] = ()  # side conditions under which the claim is defined
    lemmas: tuple[str, ...] = ()  # keys of kernel.LEMMAS
    holds_if: tuple[Expr, ...] = ()  # additional assumptions under which a refuted claim is confirmed
    cause: Cause | None = None

    @classmethod
    def from_proof(cls, proof: kernel.Proof, reason: str = "") -> Decision:
        """Return a `proved` decision with the side conditions and lemmas of `proof`."""
        if not isinstance(proof, kernel.Proof):
            raise TypeError(f"proof must be a kernel.Proof, not {type(proof).__name__}")
        return cls(Verdict.PROVED, reason, None, tuple(proof.conditions), tuple(sorted(proof.lemmas)))

    @classmethod
    def from_witness(cls, witness: Witness) -> Decision:
        """Return a `refuted` decision whose reason is the sentence of `witness`."""
        return cls(Verdict.REFUTED, witness.sentence, witness)

    @classmethod
    def from_timeout(cls, timeout: float) -> Decision:
        """Return the `undecided` decision for work that exceeded `timeout` seconds."""
        return cls(Verdict.UNDECIDED, f"the time limit of {timeout:g} s was reached", cause=Cause.TIMEOUT)

    @property
    def is_confirmed(self) -> bool:
        return self.verdict in CONFIRMED


def combine_decisions(decisions: Iterable[Decision]) -> Decision:
    """Return the decision on a conjunction: the weakest of `decisions`, with the conditions and lemmas of all.

    `decisions` must not be empty, and is not consumed past the first refutation.
    """
    parts = []
    for decision in decisions:
        if decision.verdict == Verdict.REFUTED:
            return decision
        parts.append(decision)
    verdict = combine_verdicts(part.verdict for part in parts)
    weakest = next(part for part in parts if part.verdict == verdict)
    return weakest._replace(
        conditions=tuple(dict.fromkeys(condition for part in parts for condition in part.conditions)),
        lemmas=tuple(sorted({lemma for part in parts for lemma in part.lemmas})),
    )
