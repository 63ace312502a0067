"""The record of a finished derivation, which `verify` prints and a report renders.

Prose fields are plain text, with each formula between dollar signs in the parser's notation.
"""

from __future__ import annotations

from dataclasses import dataclass

from bayes_sym import kernel
from bayes_sym.core.expr import Expr
from bayes_sym.verification.decision import Decision
from bayes_sym.verification.verdict import Verdict


@dataclass(frozen=True)
class Step:
    """One statement of a derivation. A `proved` step comes from `from_proof` or `from_decision`."""

    statement: Expr
    reason: str
    verdict: Verdict = Verdict.UNDECIDED
    conditions: tuple[Expr, ...] = ()  # assumptions of this step beyond those of the derivation
    lemmas: tuple[str, ...] = ()  # keys of kernel.LEMMAS

    @classmethod
    def from_decision(cls, statement: Expr, reason: str, decision: Decision, conditions: tuple[Expr, ...] = ()) -> Step:
        """Return a step with the verdict and lemmas of `decision`, whose conditions are appended to `conditions`."""
        return cls(statement, reason, decision.verdict, conditions + decision.conditions, decision.lemmas)

    @classmethod
    def from_proof(cls, statement: Expr, reason: str, proof: kernel.Proof, conditions: tuple[Expr, ...] = ()) -> Step:
        """Return a `proved` step. `statement` is the displayed form of `proof.claim`."""
        return cls.from_decision(statement, reason, Decision.from_proof(proof), conditions)


@dataclass(frozen=True)
class NumericCheck:
    method: str  # "quadrature", "numeric maximization", "simulation of 200,000 samples", ...
    at: str  # prose: the parameters or the instance
    value: str  # the value on which the formula and the numeric method agree
    digits: int  # the number of digits that agree


@dataclass(frozen=True)
class Curve:
    label: str  # prose
    formula: Expr  # in the plot's variable alone
    shade: tuple[tuple[float, float], ...] = ()  # ranges to fill under the curve, or whose bars to highlight
    points: tuple[tuple[float, float], ...] = ()  # sorted (x, y) pairs, which are interpolated in place of `formula`


@dataclass(frozen=True)
class Plot:
    caption: str  # prose
    variable: Expr
    span: tuple[float, float]
    curves: tuple[Curve, ...]
    y_label: str = ""
    discrete: bool = False  # bars at the integers
    marks: tuple[tuple[float, str], ...] = ()  # labelled vertical lines


@dataclass(frozen=True)
class SympyAnswer:
    """What SymPy derived for one conclusion. `agrees` is None if it has no answer that could be compared."""

    statement: Expr
    instance: str = ""  # prose: the values at which it was derived; empty if it was derived in general
    agrees: bool | None = None
    text: str = ""  # as SymPy prints it
    value: Expr | None = None  # the answer as a tree, if it is short
    functions: tuple[str, ...] = ()  # the SymPy functions that computed it
    sympy_code: str = ""  # the calls that were made, ending in an assertion
    mpmath_code: str = ""  # a numeric check, which continues `sympy_code`


@dataclass(frozen=True)
class SympyPass:
    """SymPy's answers for a derivation. The properties summarize those that could be compared."""

    answers: tuple[SympyAnswer, ...] = ()

    @property
    def compared(self) -> tuple[SympyAnswer, ...]:
        return tuple(answer for answer in self.answers if answer.agrees is not None)

    @property
    def result(self) -> str | None:
        return "; ".join(answer.text for answer in self.compared) or None

    @property
    def agrees(self) -> bool | None:
        return all(answer.agrees for answer in self.compared) if self.compared else None

    @property
    def scope(self) -> str | None:
        if not self.compared:
            return None
        return "instance" if any(answer.instance for answer in self.compared) else "general"


@dataclass(frozen=True)
class Writeup:
    id: str
    title: str
    verdict: Verdict
    expected: Verdict = Verdict.PROVED  # "refuted" for a statement that is shown to be false
    topic: str = ""
    source: str = ""
    summary: str = ""  # prose
    assumptions: tuple[Expr, ...] = ()
    conclusions: tuple[Step, ...] = ()  # the statement; for a false one, what is refuted
    steps: tuple[Step, ...] = ()
    lemmas: tuple[str, ...] = ()  # keys of kernel.LEMMAS
    uses: tuple[str, ...] = ()  # ids of the derivations that this one depends on
    checks: tuple[NumericCheck, ...] = ()
    plots: tuple[Plot, ...] = ()
    witness: str = ""  # prose
    reason: str = ""  # prose: which step failed, and why
    corrected_by: str = ""  # for a false statement, the id of the right result
    notation: tuple[Step, ...] = ()  # an equation for each name that the conclusions and the steps use
    sympy: SympyPass = SympyPass()

    @property
    def as_expected(self) -> bool:
        return self.verdict == self.expected

    @property
    def rests_on(self) -> tuple[str, ...]:
        return self.lemmas + self.uses
