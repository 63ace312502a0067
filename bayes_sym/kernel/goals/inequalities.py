"""Inequalities that the sign search cannot decide: by a named inequality, or by monotonicity from an anchor."""

from __future__ import annotations

from functools import partial
from typing import NamedTuple

from bayes_sym.core import ops
from bayes_sym.core.expr import INFINITY, ZERO, Expr, call, node
from bayes_sym.core.substitution import create_fresh_symbol, substitute
from bayes_sym.core.traversal import get_free_symbols, walk
from bayes_sym.kernel.context.assumptions import has_contradiction
from bayes_sym.kernel.context.ranges import get_infinity_sign
from bayes_sym.kernel.context.scope import Assumptions, Mode, UndefinedExpression
from bayes_sym.kernel.errors import EmptyCase, RuleNotApplicable
from bayes_sym.kernel.goals.attempt import ProofAttempt
from bayes_sym.kernel.goals.inequality_lemmas import ARGUMENT, INDEX, INSTANCE_BUILDERS
from bayes_sym.kernel.goals.monotonicity import check_strictly
from bayes_sym.kernel.goals.relations import check_relation
from bayes_sym.kernel.theories.differentiation.rules import differentiate, is_continuous

MAX_DERIVATIVE_ORDER = 4


class LemmaPlan(NamedTuple):
    """The margin of the claim exceeds one of `multipliers` times the margin of an instance of `lemma`."""

    lemma: str
    parameters: tuple[Expr, ...]
    multipliers: tuple[Expr, ...]
    bounds: tuple[Expr, ...] = ()  # of the sums in the instance; the case of an empty range is proved without it


class AnchorPlan(NamedTuple):
    """The margin of the claim is nonnegative where `variable` tends to `anchor`, and grows away from it."""

    variable: Expr
    anchor: Expr  # may be infinite
    takes_logarithms: bool


class InequalityProver:
    """Checks one untrusted plan. Its attempt is merged into the caller's only on success."""

    def __init__(self, parent: ProofAttempt, claim: Expr, assumptions: Assumptions) -> None:
        self.parent, self.claim, self.assumptions = parent, claim, assumptions
        self.attempt = ProofAttempt(parent.tactics, parent.premises, parent.excluded_lemmas)
        self.smaller, self.larger = claim.args if claim.op in (ops.LT, ops.LE) else claim.args[::-1]
        self.is_strict = claim.op in (ops.LT, ops.GT)

    def check_plan(self, plan: LemmaPlan | AnchorPlan) -> None:
        if any(part.op in (ops.RANDOM, ops.DISTRIBUTED_AS) for item in self.assumptions for part in walk(item)):
            raise RuleNotApplicable("a case split on a random variable is not valid")
        with self.attempt.discard_steps():
            lemma = self._apply_lemma(plan) if isinstance(plan, LemmaPlan) else self._apply_monotonicity(plan)
        if lemma in self.parent.excluded_lemmas:
            raise RuleNotApplicable(f"the lemma {lemma} is excluded from this proof")
        self.parent.lemmas |= self.attempt.lemmas | {lemma}
        self.parent.conditions += self.attempt.conditions
        self.parent.is_partial |= self.attempt.is_partial
        self.parent.record_step(lemma, (self.claim.op, self.claim.args[0], self.claim.args[1]))

    def _prove_strictly(self, claim: Expr, assumptions: Assumptions, ignorable_variable: Expr | None = None) -> None:
        self.attempt.case_count = 0
        self.attempt.prove_by_cases(partial(check_strictly, claim=claim), assumptions, ignorable_variable)

    def _is_provable(self, claim: Expr, assumptions: Assumptions, ignorable_variable: Expr | None = None) -> bool:
        try:
            self._prove_strictly(claim, assumptions, ignorable_variable)
        except RuleNotApplicable:
            return False
        return True

    def _build_margin(self, smaller: Expr, larger: Expr, takes_logarithms: bool) -> Expr:
        """Return an expression that has the sign of `larger` - `smaller` wherever it is defined."""
        return call("log", larger) - call("log", smaller) if takes_logarithms else larger - smaller

    def _apply_lemma(self, plan: LemmaPlan) -> str:
        instance, assumptions = INSTANCE_BUILDERS[plan.lemma](*plan.parameters), self.assumptions
        if not {ARGUMENT.name, INDEX.name}.isdisjoint(get_free_symbols(instance.larger - instance.smaller)):
            raise RuleNotApplicable("a parameter of the lemma contains one of its bound variables")
        if plan.bounds:
            assumptions = self._exclude_empty_range(*plan.bounds)
        for hypothesis in instance.hypotheses:
            self._prove_strictly(hypothesis.claim, assumptions + hypothesis.restrictions)
        relation = ops.GT if self.is_strict and not instance.is_strict else ops.GE
        for claim_logs, lemma_logs in ((False, False), (True, False), (True, True)):
            margin = self._build_margin(self.smaller, self.larger, claim_logs)
            lemma_margin = self._build_margin(instance.smaller, instance.larger, lemma_logs)
            for multiplier in plan.multipliers:
                claims = node(relation, margin - multiplier * lemma_margin, 0), node(ops.GT, multiplier, 0)
                if all(self._is_provable(claim, assumptions) for claim in claims):
                    return plan.lemma
        raise RuleNotApplicable(f"the claim does not follow from the lemma {plan.lemma}")

    def _exclude_empty_range(self, low: Expr, high: Expr) -> Assumptions:
        """Prove the claim where `high` < `low`. Return the assumptions of the other case."""
        integers = tuple(node(ops.INTEGER, bound) for bound in (low, high) if bound.op is ops.SYMBOL)
        self.attempt.conditions += [item for item in integers if item not in self.assumptions]
        assumptions = self.assumptions + tuple(item for item in integers if item not in self.assumptions)
        empty_case = (*assumptions, node(ops.LT, high, low))
        if not self._is_contradictory(empty_case):
            condition_count = len(self.attempt.conditions)
            try:
                self.attempt.prove_by_cases(partial(check_relation, claim=self.claim), empty_case)
                is_partial = len(self.attempt.conditions) > condition_count
            except UndefinedExpression as error:
                if error.mode is not Mode.ASSUMED:
                    raise
                is_partial = self.attempt.is_partial = True
            if is_partial:
                self.attempt.conditions[condition_count:] = [node(ops.GE, high, low)]
        return (*assumptions, node(ops.GE, high, low))

    def _is_contradictory(self, assumptions: Assumptions) -> bool:
        try:
            return self.attempt.run_goal(partial(has_contradiction, assumptions=assumptions), assumptions)[1] is True
        except EmptyCase:
            return True

    def _apply_monotonicity(self, plan: AnchorPlan) -> str:
        variable, anchor, takes_logarithms = plan
        if variable.op is not ops.SYMBOL:
            raise RuleNotApplicable("monotonicity needs a symbol")
        margin = self._build_margin(self.smaller, self.larger, takes_logarithms)
        if direction := get_infinity_sign(anchor):
            self._prove_from_anchor(margin, variable, anchor, -direction, self.assumptions, MAX_DERIVATIVE_ORDER)
        else:
            for side, relation in ((0, ops.EQ), (1, ops.GT), (-1, ops.LT)):
                case = (*self.assumptions, node(relation, variable, anchor))
                if not side:
                    self._prove_strictly(node(ops.EQ, anchor, anchor), self.assumptions)
                if self._is_contradictory(case):
                    continue
                if side:
                    self._prove_from_anchor(margin, variable, anchor, side, case, MAX_DERIVATIVE_ORDER)
                else:
                    self._prove_strictly(self.claim, case)
        self.attempt.lemmas.add("differentiation")
        return "mean-value"

    def _prove_from_anchor(
        self, margin: Expr, variable: Expr, anchor: Expr, side: int, assumptions: Assumptions, max_order: int
    ) -> None:
        """Prove `margin` >= 0, strictly for a strict claim, where `variable` - `anchor` has the sign `side`."""
        if not is_continuous(margin, variable):
            raise RuleNotApplicable("the difference of the sides was not shown to be continuous")
        premises = (premise.claim for premise in self.attempt.premises)
        between = create_fresh_symbol("y", margin, anchor, variable, *assumptions, *premises)
        path = substitute(margin, {variable.name: between})
        relation = ops.LT if side > 0 else ops.GT
        limits = () if get_infinity_sign(anchor) else (node(relation, anchor, between),)
        path_assumptions = (*assumptions, *limits, node(relation, between, variable))
        self._check_anchor(path, between, anchor, side, assumptions)
        self._prove_strictly(node(ops.EQ, path + margin, path + margin), path_assumptions)
        derivative = differentiate(path, between) if side > 0 else -differentiate(path, between)
        self.attempt.varied_names.add(between.name)
        if not self._is_provable(node(ops.GT if self.is_strict else ops.GE, derivative, 0), path_assumptions, between):
            if max_order == 1:
                raise RuleNotApplicable("no derivative has a known sign")
            self._prove_from_anchor(derivative, between, anchor, side, path_assumptions, max_order - 1)

    def _check_anchor(self, path: Expr, variable: Expr, anchor: Expr, side: int, assumptions: Assumptions) -> None:
        """Prove that the continuous `path` has a nonnegative limit as `variable` tends to `anchor` from `side`."""
        if not get_infinity_sign(anchor):
            value = substitute(path, {variable.name: anchor})
            if self._is_provable(node(ops.EQ, value, value), assumptions):
                return self._prove_strictly(node(ops.GE, value, ZERO), assumptions)
        direction = "" if get_infinity_sign(anchor) else "+" if side > 0 else "-"
        limit = Expr(ops.LIMIT, (path, variable, anchor), direction)
        if not self._is_provable(node(ops.GE, limit, ZERO), assumptions):
            self._prove_strictly(node(ops.EQ, limit, INFINITY), assumptions)
        return None
