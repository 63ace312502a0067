"""The result types of the kernel. Only `conclude_attempt` constructs a `Proof`, and only the kernel calls it."""

from __future__ import annotations

from collections.abc import Callable, Container
from typing import NamedTuple

from bayes_sym.core import ops
from bayes_sym.core.expr import BINDERS, INFINITY, Expr, get_rational_value
from bayes_sym.core.traversal import walk
from bayes_sym.kernel.context.scope import Assumptions, RecordedStep
from bayes_sym.kernel.errors import RuleNotApplicable
from bayes_sym.kernel.goals.attempt import ProofAttempt
from bayes_sym.kernel.normal_form.conversion import format_expr
from bayes_sym.kernel.steps import STEP_DESCRIPTIONS, ProofStep, build_proof_step
from bayes_sym.kernel.theories import LEMMAS
from bayes_sym.runtime.timeouts import SizeLimitError

_CONSTRUCTOR_TOKEN = object()


class Proof:
    """`claim` holds at each point that satisfies `assumptions` and `conditions` and where its left side is defined.

    Unless `is_partial`, the left side is defined at all of those points. `premises` are the proofs that this one
    builds on, and `lemmas` the keys of `LEMMAS` that it and its premises use.
    """

    __slots__ = ("_recorded_steps", "assumptions", "claim", "conditions", "is_partial", "lemmas", "premises")
    claim: Expr
    assumptions: Assumptions
    conditions: Assumptions
    premises: tuple[Proof, ...]
    lemmas: frozenset[str]
    is_partial: bool
    _recorded_steps: tuple[ProofStep | tuple[RecordedStep, Assumptions], ...]

    def __init__(self, token: object, **fields: object) -> None:
        if token is not _CONSTRUCTOR_TOKEN:
            raise TypeError("only the kernel can construct a Proof")
        for name, value in fields.items():
            object.__setattr__(self, name, value)

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError(f"cannot set {name}: a Proof is immutable")

    def __repr__(self) -> str:
        return f"<proof of {format_expr(self.claim)}>"

    def build_steps(self, rules: Container[str] | None = None) -> tuple[ProofStep, ...]:
        """Return the rule applications and side conditions of this proof, innermost first and without duplicates.

        If `rules` is given, only their steps are built.
        """
        steps = []
        for entry in self._recorded_steps:
            if rules is not None and (entry if isinstance(entry, ProofStep) else entry[0]).rule not in rules:
                continue
            if isinstance(entry, ProofStep):
                steps.append(entry)
                continue
            step, case = entry
            steps.append(build_proof_step(step, case, _get_description(step.rule)))
        return tuple(step for step in dict.fromkeys(steps) if not _is_trivial(step))


class ProofFailure(NamedTuple):
    """No proof was found; the claim may still be true. The second field lists the case splits tried."""

    reason: str
    split_exprs: tuple[Expr, ...] = ()

    def __bool__(self) -> bool:
        return False


def _get_description(rule: str) -> str:
    """Return the text for `rule`: a built-in rule, a lemma, or an operator that a theory has evaluated."""
    if rule in STEP_DESCRIPTIONS:
        return STEP_DESCRIPTIONS[rule]
    return f"apply the lemma “{LEMMAS[rule].title}”" if rule in LEMMAS else "evaluate"


def _is_trivial(step: ProofStep) -> bool:
    """Return whether `step` compares two numbers as a side condition, or rewrites an operator to itself."""
    if step.statement is None:
        return False
    left, right = step.statement.args
    return (step.rule == "side-condition" and get_rational_value(left) is not None) or (
        step.rule in BINDERS and left == right
    )


def conclude_attempt(
    attempt: ProofAttempt, assumptions: Assumptions, derive_claim: Callable[[], Expr], premises: tuple[Proof, ...] = ()
) -> Proof | ProofFailure:
    """Run `derive_claim`, which returns the claim that it established in `attempt`, and wrap the result."""
    if not all(isinstance(premise, Proof) for premise in premises):
        raise TypeError("a premise must be a Proof")
    try:
        claim = derive_claim()
    except (RuleNotApplicable, SizeLimitError) as error:
        return ProofFailure(str(error), tuple(dict.fromkeys(attempt.split_exprs)))
    except RecursionError:
        return ProofFailure("the formula is nested too deeply")
    return Proof(
        _CONSTRUCTOR_TOKEN,
        claim=claim,
        assumptions=assumptions,
        conditions=tuple(condition for condition in dict.fromkeys(attempt.conditions) if condition not in assumptions),
        premises=premises,
        lemmas=frozenset(attempt.lemmas),
        is_partial=attempt.is_partial,
        _recorded_steps=tuple(attempt.steps),
    )


def is_convergence_condition(condition: Expr) -> bool:
    """Return whether `condition` states that a sum or integral converges."""
    body = condition.args[0] if condition.op is ops.FORALL else condition
    is_finiteness = body.op is ops.LT and body.args[1] == INFINITY
    return is_finiteness and any(part.op in (ops.INTEGRAL, ops.SUM) for part in walk(body))
