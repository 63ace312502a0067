"""The state of a derivation: its assumptions, the steps confirmed so far, and its conclusions."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from decimal import Context as DecimalContext
from typing import Any

from bayes_sym import kernel, tactics
from bayes_sym.authoring.notation import Assumptions, Formula, Notation
from bayes_sym.core import ops
from bayes_sym.core.context import Context
from bayes_sym.core.expr import Expr, node
from bayes_sym.core.probability.declarations import Role, get_names_by_role
from bayes_sym.core.probability.operators import is_probability_operator
from bayes_sym.core.substitution import replace_subtree, substitute
from bayes_sym.core.traversal import get_bound_variables, get_nodes
from bayes_sym.parsing import read
from bayes_sym.printing import to_text
from bayes_sym.runtime.errors import InputError
from bayes_sym.verification import Decision, Verdict, combine_verdicts, decide
from bayes_sym.verification.explanations import build_preparatory_steps, explain_proof
from bayes_sym.verification.rounding import parse_decimal_literal
from bayes_sym.verification.steps import DerivedValue, StepRecorder
from bayes_sym.verification.writeup import NumericCheck, Plot, Step, SympyPass

ProofResult = kernel.Proof | kernel.ProofFailure


class DerivationFailure(Exception):
    """Ends a derivation with `verdict`. `reason` is prose that names the failed step."""

    def __init__(self, reason: str, verdict: Verdict = Verdict.UNDECIDED) -> None:
        super().__init__(reason)
        self.reason = reason
        self.verdict = verdict


@dataclass
class SympyGoal:
    """A conclusion for the SymPy pass."""

    claim: Expr
    assumptions: Assumptions
    statement: Expr  # as it is displayed
    instance: Mapping[str, Any] = field(default_factory=dict)  # the values for `Instance`; empty for the general case
    where: Assumptions = ()  # further assumptions of the instance
    over: str = ""  # see `Question`
    equation: Expr | None = None  # if given, the left side of `claim` is its root
    is_false: bool = False
    points: list[Any] = field(default_factory=list)  # each `Instance` or sampled point at which it was checked


class ProofState(StepRecorder):
    """A strict step recorder: a step that is not confirmed, or needs an unstated condition, ends the derivation."""

    def __init__(self) -> None:
        super().__init__()
        self.notation = Notation()
        self.definitions: list[Expr] = []
        self.conclusions: list[Step] = []
        self.claims: list[tuple[Expr, Assumptions]] = []  # each conclusion as it is checked, with its assumptions
        self.conclusion_proofs: list[kernel.Proof] = []
        self.sympy_goals: list[SympyGoal] = []
        self.goals_by_claim_index: dict[int, SympyGoal] = {}
        self.sympy = SympyPass()
        self.labels: list[Step] = []  # see `labels.apply_labels`
        self.checks: list[NumericCheck] = []
        self.plots: list[Plot] = []
        self.recalled_ids: list[str] = []
        self.avoided_lemmas: tuple[str, ...] = ()
        self.witness = ""
        self.failure: DerivationFailure | None = None

    @property
    def assumptions(self) -> Assumptions:
        return (*self.notation.get_assumptions(), *self.definitions)

    @property
    def verdict(self) -> Verdict:
        if self.failure:
            return self.failure.verdict
        return combine_verdicts(step.verdict for step in (*self.steps, *self.conclusions))

    def read(self, formula: Formula, **names: Formula) -> Expr:
        """Return `formula` as a tree. The keyword `names`, and those from `let`, are replaced as if typed out."""
        return self.notation.parse_formula(formula, names)

    def confirm_claim(
        self, claim: Expr, reason: str, conditions: Assumptions = (), hints: Iterable[tuple[Expr, Expr]] = ()
    ) -> Step:
        """Return a confirmed step for `claim`, without appending it, or raise `DerivationFailure`.

        The kernel is tried with and without the earlier proofs, and then the full decision procedure.
        """
        self.notation.infer_random_variables(claim, conditions)
        assumptions, goal = self.assumptions + conditions, expand_approximation(claim)
        result = self._attempt_proof(goal, assumptions, tuple(hints))
        if isinstance(result, kernel.Proof):
            return self.accept_proof(result, reason, conditions, claim)
        try:
            decision = decide(goal, assumptions) if goal.op is not ops.FORALL else Decision(Verdict.UNDECIDED)
        except InputError as error:
            raise InputError(f"${to_text(claim)}$: {error}") from None
        if decision.is_confirmed and not self.avoided_lemmas:
            return Step.from_decision(claim, reason, decision, conditions)
        hint = self.notation.ambiguity_hint
        if decision.verdict == Verdict.REFUTED and not hint:
            self.witness = str(decision.witness or "")
            failure = DerivationFailure(f"the step ${to_text(claim)}$ is false", Verdict.REFUTED)
        else:
            failure = DerivationFailure(f"the step ${to_text(claim)}$ was not confirmed: {hint or result.reason}")
        self.steps.append(Step(claim, reason, failure.verdict, conditions))
        raise failure

    def _attempt_proof(self, goal: Expr, assumptions: Assumptions, hints: tuple[tuple[Expr, Expr], ...]) -> ProofResult:
        for proof in self.proofs:
            if (proof.claim, proof.assumptions) == (goal, assumptions) and proof.lemmas.isdisjoint(self.avoided_lemmas):
                return proof
        # An equality seldom needs the earlier proofs; an inequality or an optimum fails slowly without them.
        is_self_contained = goal.op is ops.EQ and goal.args[0].op not in (ops.ARGMAX, ops.ARGMIN)
        first, second = ((), self.proofs) if is_self_contained else (self.proofs, ())
        result = tactics.prove(goal, assumptions, first, hints, self.avoided_lemmas)
        if self.proofs and (not isinstance(result, kernel.Proof) or _get_unstated_conditions(result)):
            return tactics.prove(goal, assumptions, second, hints, self.avoided_lemmas) or result
        return result

    def accept_proof(
        self, proof: kernel.Proof, reason: str, conditions: Assumptions = (), statement: Expr | None = None
    ) -> Step:
        """Store `proof` and return its step, displayed as `statement`. It may add only conditions of convergence."""
        statement = statement or proof.claim
        if unstated := _get_unstated_conditions(proof):
            self.steps.append(Step(statement, reason, Verdict.UNDECIDED, conditions))
            listed = ", ".join(f"${to_text(condition)}$" for condition in unstated)
            raise DerivationFailure(f"the step ${to_text(statement)}$ needs {listed}, which is not assumed")
        self.proofs.append(proof)
        return replace(Step.from_proof(statement, reason, proof), conditions=conditions)

    def add_step(
        self, claim: Expr, reason: str, conditions: Assumptions, hints: Iterable[tuple[Expr, Expr]] = ()
    ) -> None:
        """Confirm and append `claim`. Without a `reason`, the step is explained from its proof."""
        proof_count = len(self.proofs)
        step = self.confirm_claim(claim, reason, conditions, hints)
        for proof in self.proofs[proof_count:]:
            self.steps += build_preparatory_steps(proof, conditions)
            step = replace(step, reason=reason or explain_proof(proof))
        self.steps.append(step)

    def record_proof(self, result: ProofResult, reason: str, conditions: Assumptions = ()) -> bool:
        """Append a step for `result`, or raise `DerivationFailure` if it is not a proof."""
        if not isinstance(result, kernel.Proof):
            raise DerivationFailure(f"the step “{reason}” was not confirmed: {result.reason}")
        self.steps.append(self.accept_proof(result, reason, conditions))
        return True

    def import_steps(self, derived: DerivedValue, conditions: Assumptions, task: str) -> Expr:
        """Append the steps of a computation of the inference layer, and return its value. `task` names it in errors."""
        if derived.value is None:
            raise DerivationFailure(f"could not {task}: {derived.reason}")
        if any(key in self.avoided_lemmas for proof in derived.proofs for key in proof.lemmas):
            raise DerivationFailure(f"could not {task} without a rule that this derivation avoids")
        for proof in derived.proofs:
            self.accept_proof(proof, "")
        for step in derived.steps:
            # A strict inequality of the step makes the same non-strict one redundant.
            strict_sides = {condition.args for condition in step.conditions if condition.op in (ops.LT, ops.GT)}
            remaining = (condition for condition in conditions if condition.args not in strict_sides)
            self.steps.append(replace(step, conditions=(*remaining, *step.conditions)))
        return derived.value


def _get_unstated_conditions(proof: kernel.Proof) -> list[Expr]:
    """Return the conditions of `proof` that are neither about convergence nor implied by its assumptions."""
    conditions = (condition for condition in proof.conditions if not kernel.is_convergence_condition(condition))
    unstated = (condition for condition in conditions if not _is_assumed(condition, proof.assumptions))
    return [condition for condition in unstated if not _is_proved_probability(condition, proof.assumptions)]


def _is_proved_probability(condition: Expr, assumptions: Assumptions) -> bool:
    """Return whether `condition` is about a probability, and follows from `assumptions` as `P(A^c) > 0` may."""
    if not any(is_probability_operator(part, Context(assumptions)) for part in get_nodes(condition)):
        return False
    proof = tactics.prove(condition, assumptions)
    return isinstance(proof, kernel.Proof) and all(
        each != condition and _is_assumed(each, assumptions) for each in proof.conditions
    )


def _is_assumed(condition: Expr, assumptions: Assumptions) -> bool:
    """Return whether `condition` is an instance of a quantified assumption, such as `P(Y_i) > 0 for all i`."""
    partitions = get_names_by_role(assumptions)[Role.PARTITION]
    for part in get_nodes(condition):
        if part.op is ops.EQ and part.args[0].name in partitions:  # the kernel writes Y_i as Y = i
            condition = replace_subtree(condition, part, Expr(ops.INDEX, part.args[1:], part.args[0].name))
    values = [part for part in get_nodes(condition) if part.op in (ops.SYMBOL, ops.NUMBER)]
    return any(
        substitute(assumption.args[0], {get_bound_variables(assumption)[0].name: value}) == condition
        for assumption in assumptions
        if assumption.op is ops.FORALL and len(assumption.args) == 2
        for value in values
    )


def expand_approximation(claim: Expr) -> Expr:
    """Rewrite `a ≈ 0.25` as the inequalities which say that `a` rounds to 0.25. Return any other claim unchanged."""
    if claim.op is not ops.APPROX:
        return claim
    low, high = get_rounding_bounds(claim.args[1])
    return node(ops.AND, node(ops.GE, claim.args[0], low), node(ops.LE, claim.args[0], high))


def get_rounding_bounds(decimal: Expr) -> tuple[Expr, Expr]:
    """Return the least and the greatest number that round to `decimal`, written as decimals."""
    literal = parse_decimal_literal(decimal)
    if literal is None:
        raise InputError("the right side of ≈ must be a decimal")
    bounds = (literal.value + sign * literal.unit / 2 for sign in (-1, 1))
    context = DecimalContext(prec=len(to_text(decimal)) + 2)
    low, high = (read(f"{context.divide(each.numerator, each.denominator):f}") for each in bounds)
    return low, high
