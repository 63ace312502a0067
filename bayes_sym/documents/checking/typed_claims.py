"""Claims that go through the parser's type inference to a theory of the engine: matrices and probability."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import lru_cache, partial

from bayes_sym.core import ops
from bayes_sym.core.context import Context
from bayes_sym.core.expr import Expr
from bayes_sym.documents.context.quantities import Assumptions
from bayes_sym.parsing import Interpretation
from bayes_sym.runtime.errors import InputError
from bayes_sym.runtime.timeouts import checkpoint, get_remaining_seconds, work_limit
from bayes_sym.verification import Cause, Decision, Verdict, combine_decisions, decide
from bayes_sym.verification.edits import Edit

_DECISION_BUDGET = 40_000


@dataclass(frozen=True)
class TypedChecker(ABC):
    """Checks untyped claims under `assumptions` and what the document says about their names."""

    assumptions: Assumptions

    @abstractmethod
    def infer_typings(self, claim: Expr) -> list[Interpretation]:
        """Return every plausible typing of `claim`, the preferred first. May raise `InputError`."""

    @abstractmethod
    def iterate_hypotheses(self, claim: Expr) -> Iterator[tuple[str, TypedChecker]]:
        """Yield each hypothesis that prose commonly states, as a description and a checker that assumes it."""

    @abstractmethod
    def iterate_edits(self, side: Expr, context: Context) -> Iterator[Edit]:
        """Yield the edits of the typed `side` that undo a typo particular to this theory."""

    @abstractmethod
    def probe_typed_claim(self, claim: Expr, context: Context) -> bool | None:
        """Return whether the typed `claim` holds at a few points, or None if it cannot be evaluated."""

    def select_typings(self, claim: Expr) -> list[Interpretation]:
        """Return the typings under which `claim` is probed and repaired. May raise `InputError`."""
        return self.infer_typings(claim)[:1]

    def probe_claim(self, claim: Expr) -> bool | None:
        """Return True if `claim` holds under one of `select_typings`, False if it fails under all, and else None."""
        try:
            typings = self.select_typings(claim)
        except InputError:
            return None
        results = {self.probe_typed_claim(typing.exprs[0], typing.assumptions) for typing in typings}
        return True if True in results else None if None in results else False

    def create_repair_filter(self, claim: Expr, context: Context) -> Callable[[Expr], bool]:
        """Return a fast test that every edit of the typed `claim` passes if `accepts_repair` accepts it."""
        return lambda _: True

    def accepts_repair(self, claim: Expr, context: Context) -> bool:
        """Return whether the typed `claim`, which is an edit of a false step, holds."""
        try:
            return bool(self.probe_typed_claim(claim, context)) and decide_typed_claim(claim, context).is_confirmed
        except InputError:
            return False

    def decide_claim(self, claim: Expr) -> Decision:
        """Return the decision that holds under every typing. Its conditions include the assumed matrix properties."""
        return _decide_typings(self, claim)


def decide_within_budget(decide_claim: Callable[..., Decision]) -> Decision:
    """Call an entry point of the engine with `_DECISION_BUDGET`. A timeout ends the whole step."""
    with work_limit(_DECISION_BUDGET):
        decision = decide_claim(timeout=get_remaining_seconds() + 1, effort="quick")
        checkpoint(0)  # raises the expired limit that the engine has caught
        return decision
    return Decision(Verdict.UNDECIDED, "it is too large to check", cause=Cause.TOO_LARGE)


@lru_cache(maxsize=64)
def decide_typed_claim(claim: Expr, context: Context) -> Decision:
    return decide_within_budget(partial(decide, claim, context))


def _decide_typings(checker: TypedChecker, claim: Expr) -> Decision:
    decisions: list[Decision] = []
    try:
        for typing in checker.infer_typings(claim):
            decision = decide_typed_claim(typing.exprs[0], typing.assumptions)
            if decision.verdict == Verdict.UNDECIDED and not decisions:
                return decision
            properties = tuple(fact for fact in typing.assumptions if fact.op is ops.PROPERTY)
            decisions.append(decision._replace(conditions=properties + decision.conditions))
    except InputError as error:
        return Decision(Verdict.UNDECIDED, str(error))
    if len({decision.verdict == Verdict.REFUTED for decision in decisions}) > 1:
        return Decision(Verdict.UNDECIDED, "it depends on types or shapes that the document does not state")
    return combine_decisions(decisions)
