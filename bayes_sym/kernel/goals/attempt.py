"""A proof under construction: it runs goals, and splits them into cases where a sign is unknown."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import NamedTuple, TypeVar

from bayes_sym.core import ops
from bayes_sym.core.expr import Expr, node, number
from bayes_sym.core.traversal import summarize_nodes, walk
from bayes_sym.kernel.context.constraints import is_integer
from bayes_sym.kernel.context.initial import InitialContext, LeftSide, Premise, create_initial_scope
from bayes_sym.kernel.context.scope import (
    Assumptions,
    Mode,
    ProofState,
    RecordedStep,
    Relation,
    Scope,
    UndefinedExpression,
)
from bayes_sym.kernel.context.side_conditions import UNSTATED_CONDITION
from bayes_sym.kernel.context.zero_sets import has_negligible_zeros
from bayes_sym.kernel.errors import EmptyCase, RingExhausted, RuleNotApplicable
from bayes_sym.kernel.normal_form.conversion import rename_bound_variables, to_checked_expr, to_display_expr, to_expr
from bayes_sym.kernel.normal_form.forms import Form
from bayes_sym.kernel.order.signs import DECIDED_SIGNS, NEGATIVE, NONNEGATIVE, NONZERO, POSITIVE, RELATION_OF, ZERO
from bayes_sym.kernel.steps import ProofStep
from bayes_sym.runtime.timeouts import SizeLimitError, checkpoint

RING_SIZES = (12, 20, 48, 160, 512)
MAX_CASES = 120

Result = TypeVar("Result")


class Tactics:
    """The interface through which untrusted code proposes candidates. This base class proposes none.

    The kernel checks each candidate, so a wrong one can only lose a proof.
    """

    def propose_display_expr(self, scope: Scope, form: Form) -> Expr | None:
        """Return a readable expression that equals `form` in `scope`."""
        return None

    def propose_antiderivatives(self, claim: Expr) -> Iterable[tuple[Expr, Expr]]:
        """Return `(variable, antiderivative)` pairs for the sums and integrals of `claim`."""
        return ()

    def propose_tangents(self, claim: Expr) -> Iterable[Mapping[Expr, Expr]]:
        """Return maps from subexpressions of the inequality `claim` to one of their `get_tangent_forms`."""
        return ()

    def propose_equality_points(self, claim: Expr, assumptions: Assumptions) -> Iterable[tuple[Expr, Expr]]:
        """Return `(variable, value)` pairs at which the weak inequality `claim` may be an equality."""
        return ()

    def propose_root(self, attempt: ProofAttempt, expr: Expr, variable: Expr, assumptions: Assumptions) -> Expr | None:
        """Return a value of `variable` at which `expr` is 0."""
        return None

    def propose_closed_form(self, attempt: ProofAttempt, expr: Expr, assumptions: Assumptions) -> Expr | None:
        """Return an expression that equals `expr`, with its operators evaluated."""
        return None

    def propose_constant(
        self, attempt: ProofAttempt, claim: Expr, assumptions: Assumptions, names: set[str]
    ) -> Expr | None:
        """Return the constant, independent of `names`, of the PROPTO or PLUS_CONST `claim`."""
        return None


NO_TACTICS = Tactics()


class Branch(NamedTuple):
    assumption: Expr
    exclusion: Expr | None  # for a negligible set of points, the condition that excludes them


class ProofAttempt:
    """The options and the accumulated lemmas, conditions and steps of one proof."""

    def __init__(
        self,
        tactics: Tactics = NO_TACTICS,
        premises: tuple[Premise, ...] = (),
        excluded_lemmas: frozenset[str] = frozenset(),
    ) -> None:
        self.tactics, self.premises, self.excluded_lemmas = tactics, premises, excluded_lemmas
        self.antiderivatives: tuple[tuple[Expr, Expr], ...] = ()
        self.varied_names: set[str] = set()  # variables that an equation must not eliminate
        self.unsplittable_names: set[str] = set()  # variables on which no case split is allowed
        self.lemmas: set[str] = set()
        self.conditions: list[Expr] = []
        self.steps: list[ProofStep | tuple[RecordedStep, Assumptions]] = []
        self.is_partial = False  # whether the proof assumes that the left side is defined
        self.split_exprs: list[Expr] = []
        self.case_count = 0
        self.ring_index = 0

    def choose_ring_size(self, expr: Expr) -> None:
        """Skip the smallest and fastest ring if `expr` has an integral or an optimum, which seldom fits in it."""
        if not summarize_nodes(expr).operators.isdisjoint((ops.INTEGRAL, ops.ARGMAX, ops.ARGMIN)):
            self.ring_index = max(self.ring_index, 1)

    def record_step(
        self, rule: str, statement: Relation | None = None, case: Assumptions = (), /, **parameters: Expr
    ) -> None:
        """Record an application of `rule` that involves only expressions, no forms."""
        self.steps.append((RecordedStep(rule, None, statement, parameters), case))

    @contextmanager
    def discard_steps(self) -> Iterator[None]:
        """Drop the steps of the auxiliary goals proved in the block; the caller records one step for them all."""
        step_count = len(self.steps)
        try:
            yield
        finally:
            del self.steps[step_count:]

    def run_goal(
        self,
        goal: Callable[[Scope], Result],
        assumptions: Assumptions,
        case: Assumptions = (),
        left: LeftSide | None = None,
    ) -> tuple[Scope, Result | RuleNotApplicable]:
        """Run `goal` once, enlarging the ring as needed. Return its scope, and its result or its error."""
        options = self.premises, self.antiderivatives, self.excluded_lemmas, frozenset(self.varied_names)
        while True:
            checkpoint()
            try:
                ring_size, propose_display_expr = RING_SIZES[self.ring_index], self.tactics.propose_display_expr
                context = InitialContext(ring_size, assumptions, case, left, *options, propose_display_expr)
                scope, initial_error = create_initial_scope(context)
                if initial_error:
                    raise initial_error.with_traceback(None)
                return scope, goal(scope)
            except RuleNotApplicable as error:
                return scope, error
            except ZeroDivisionError:
                return scope, RuleNotApplicable("a denominator reduces to 0")
            except RingExhausted:
                if self.ring_index + 1 == len(RING_SIZES):
                    raise SizeLimitError(
                        f"the formula has more than {RING_SIZES[-1]} distinct subexpressions"
                    ) from None
                self.ring_index += 1

    def prove_by_cases(
        self,
        goal: Callable[[Scope], None],
        assumptions: Assumptions,
        ignorable_variable: Expr | None = None,
        left: LeftSide | None = None,
    ) -> bool:
        """Prove `goal` in every case, or raise `RuleNotApplicable`. Return `False` if all cases are vacuous.

        The goal may fail at finitely many values of `ignorable_variable`. `left` is normalized before the goal runs.
        """
        leaf_conditions: list[list[Expr]] = []
        pending_cases: list[tuple[Assumptions, Expr | None]] = [((), None)]
        while pending_cases:
            case, exclusion = pending_cases.pop()
            self.case_count += 1
            try:
                scope, error = self.run_goal(goal, assumptions, case, left)
            except EmptyCase:
                continue
            state = scope.state
            steps, state.steps = state.steps, []  # a step refers to its scope: break the reference cycle
            self.is_partial = self.is_partial or bool(state.domain_conditions)
            domain_conditions = [item for item in state.domain_conditions if item != UNSTATED_CONDITION]
            self.conditions += [] if case else domain_conditions
            if error and case and self._discharge_undefined_case(error, exclusion, state):
                continue
            # These also apply after a failure, because its branches omit the points that the run has excluded.
            self.conditions += [item for item in state.side_conditions if item != UNSTATED_CONDITION]
            if error is None:
                self.lemmas |= state.lemmas
                self.steps += [(step, case) for step in steps]
                leaf_conditions.append(domain_conditions)
            elif branches := self.find_branches(scope, assumptions + case, ignorable_variable):
                pending_cases += [((*case, item.assumption), item.exclusion or exclusion) for item in branches[::-1]]
            else:
                raise error
        if leaf_conditions:
            self.conditions += [item for item in leaf_conditions[0] if all(item in leaf for leaf in leaf_conditions)]
        return bool(leaf_conditions)

    def _discharge_undefined_case(self, error: RuleNotApplicable, exclusion: Expr | None, state: ProofState) -> bool:
        """Return whether `error` shows that the claim does not cover the case, and record why."""
        if not isinstance(error, UndefinedExpression):
            return False
        if error.mode is Mode.ASSUMED:
            self.is_partial = True
            return True
        if error.mode is Mode.GENERIC and error.is_pole and exclusion and state.allows_isolated_points:
            self.conditions.append(exclusion)
            self.record_step("exclude-zeros", (ops.NE, exclusion.args[0], exclusion.args[1]))
            return True
        return False

    def find_branches(
        self, scope: Scope, assumptions: Assumptions, ignorable_variable: Expr | None = None
    ) -> list[Branch]:
        """Return the exhaustive cases for the sign of the first usable split candidate of `scope`, or an empty list."""
        if self.case_count >= MAX_CASES:
            return []
        with suppress(RuleNotApplicable, RingExhausted):
            for form in scope.state.split_candidates + scope.state.fallback_split_candidates:
                if not scope.is_free(form) or (sign := scope.infer_sign(form)) in DECIDED_SIGNS:
                    continue
                expr = rename_bound_variables(to_expr(scope, form))
                if self.unsplittable_names and any(part.name in self.unsplittable_names for part in walk(expr)):
                    continue
                if not any(
                    item.op in (ops.LT, ops.EQ, ops.GT) and item.args == (expr, number(0)) for item in assumptions
                ):
                    self.split_exprs.append(rename_bound_variables(to_display_expr(scope, form)))
                    if ignorable_variable and _has_finitely_many_roots(scope, form, ignorable_variable):
                        sign &= NONZERO
                    return [
                        _build_branch(scope, form, expr, case) for case in (POSITIVE, NEGATIVE, ZERO) if sign & case
                    ]
        return []


def _build_branch(scope: Scope, form: Form, expr: Expr, sign: int) -> Branch:
    """Return the case in which `form`, whose expression is `expr`, has the given `sign`."""
    if sign == ZERO:
        exclusion = None
        if has_negligible_zeros(scope, form):
            exclusion = node(ops.NE, rename_bound_variables(to_checked_expr(scope, form)), 0)
        return Branch(node(ops.EQ, expr, 0), exclusion)
    unit = 1 if sign == POSITIVE else -1
    if is_integer(scope, form) and scope.has_sign(1 - form * unit, NONNEGATIVE):
        return Branch(node(ops.EQ, expr, unit), None)
    return Branch(node(RELATION_OF[sign], expr, 0), None)


def _has_finitely_many_roots(scope: Scope, form: Form, variable: Expr) -> bool:
    """Return whether `form` is a nonconstant polynomial in `variable`."""
    generator = scope.table.intern_symbol(variable.name)
    dependent_generators = scope.table.filter_dependent(form.generators, scope.table.atoms[generator].dependencies)
    if dependent_generators != [generator] or form.den is not None:
        return False
    return any(scope.has_sign(coefficient, NONZERO) for coefficient in form.get_coefficients(generator)[1:])
