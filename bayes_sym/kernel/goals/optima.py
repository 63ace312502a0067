"""Claims about argmax and argmin. An optimum is always proved to be global and unique."""

from __future__ import annotations

from contextlib import suppress
from functools import partial
from itertools import product

from bayes_sym.core import ops
from bayes_sym.core.expr import Expr, node
from bayes_sym.core.substitution import substitute
from bayes_sym.core.traversal import get_bound_variables, get_free_symbols, walk
from bayes_sym.kernel.context.assumptions import flatten_conjunctions
from bayes_sym.kernel.context.case_splits import request_case_split
from bayes_sym.kernel.context.initial import Premise
from bayes_sym.kernel.context.scope import Assumptions, Mode, Scope
from bayes_sym.kernel.errors import RuleNotApplicable
from bayes_sym.kernel.goals.attempt import ProofAttempt
from bayes_sym.kernel.goals.monotonicity import check_strictly, prove_strict_maximum, restrict_to_domain
from bayes_sym.kernel.normal_form.atoms import RANDOM
from bayes_sym.kernel.normal_form.collection import canonicalize
from bayes_sym.kernel.normal_form.conversion import format_expr, rename_bound_variables, to_expr
from bayes_sym.kernel.normal_form.exponentials import normalize_log_abs
from bayes_sym.kernel.normal_form.forms import Form
from bayes_sym.kernel.normal_form.linear_terms import split_linear_terms
from bayes_sym.kernel.normal_form.polynomials import Poly
from bayes_sym.kernel.order.signs import NEGATIVE, NONZERO, POSITIVE, SIGN_OF
from bayes_sym.kernel.theories.differentiation.rules import differentiate

_OPTIMUM_OPS = (ops.ARGMAX, ops.ARGMIN)


def prove_optimum(attempt: ProofAttempt, claim: Expr, assumptions: Assumptions) -> Expr | None:
    """Prove the equation `claim` between an optimum and a point or another optimum.

    If a premise already gives the optimum, return the equation between the two points, which remains to be proved.
    """
    optimum, other_side = claim.args if claim.args[0].op in _OPTIMUM_OPS else claim.args[::-1]
    variables = get_bound_variables(optimum)
    names = {variable.name for variable in variables}
    if any(variable.op is not ops.SYMBOL for variable in variables) or len(names) < len(variables):
        raise RuleNotApplicable("the kernel optimizes only over distinct symbols")
    attempt.varied_names |= names
    condition_count, remaining_claim = len(attempt.conditions), None
    if other_side.op in _OPTIMUM_OPS:
        _prove_same_optimum(attempt, optimum, other_side, assumptions)
    elif (premise := _find_optimum_premise(attempt, optimum, assumptions)) and get_free_symbols(other_side).isdisjoint(
        names
    ):
        attempt.is_partial |= premise.is_partial
        attempt.conditions += premise.convergence_conditions
        remaining_claim = node(ops.EQ, premise.claim.args[1], other_side)
    else:
        targets = other_side.args if optimum.args[1].op is other_side.op is ops.TUPLE else (other_side,)
        if len(targets) != len(variables) or get_free_symbols(other_side) & names:
            raise RuleNotApplicable("the right side is not a point of the range")
        _prove_unique_maximizer(
            attempt, _get_objective(optimum), dict(zip(variables, targets, strict=True)), assumptions
        )
    # Conditions on the variables only describe the domain of the objective.
    new_conditions = attempt.conditions[condition_count:]
    attempt.conditions[condition_count:] = [item for item in new_conditions if not get_free_symbols(item) & names]
    return remaining_claim


def _find_optimum_premise(attempt: ProofAttempt, optimum: Expr, assumptions: Assumptions) -> Premise | None:
    """Return a premise that equates `optimum` with a point under the same `assumptions`, which define the range."""
    for premise in attempt.premises:
        claim = premise.claim
        if claim.op is ops.EQ and claim.args[0] == optimum and set(premise.assumptions) == set(assumptions):
            return None if claim.args[1].op in _OPTIMUM_OPS else premise
    return None


def _get_objective(optimum: Expr) -> Expr:
    """Return the expression that `optimum` maximizes."""
    return optimum.args[0] if optimum.op is ops.ARGMAX else -optimum.args[0]


def _prove_unique_maximizer(
    attempt: ProofAttempt, objective: Expr, point: dict[Expr, Expr], assumptions: Assumptions
) -> None:
    """Prove that `point`, a map from variables to values, is feasible and is the only maximizer of `objective`."""
    values = {variable.name: target for variable, target in point.items()}
    subexpressions = walk(node(ops.TUPLE, objective, *assumptions))
    if any(part.op in (ops.APPLY, ops.INDEX) and part.name in values for part in subexpressions):
        raise RuleNotApplicable("the kernel cannot optimize over a function or sequence")
    for assumption in flatten_conjunctions(assumptions):
        if assumption.op is not ops.VARIABLE and not get_free_symbols(assumption).isdisjoint(values):
            _prove_feasible(attempt, objective, substitute(assumption, values), assumptions)
    *other_variables, last = point
    for constraint in assumptions if other_variables else ():
        if constraint.op is ops.EQ and last.name in get_free_symbols(constraint):
            # The constraint determines the last variable, also at `point`, which has been proved to satisfy it.
            solution = {last.name: _solve_constraint(attempt, constraint, last, assumptions)}
            attempt.record_step("eliminate-constraint", (ops.EQ, last, solution[last.name]))
            remaining = tuple(substitute(item, solution) for item in assumptions if item != constraint)
            reduced_point = {variable: point[variable] for variable in other_variables}
            return _prove_unique_maximizer(attempt, substitute(objective, solution), reduced_point, remaining)
    # Profile the objective: maximize over each variable in turn, as a function of the later ones.
    for variable, target in point.items():
        if variable != last:
            target = _find_profile_maximizer(attempt, objective, variable, values, assumptions) or target
        prove_strict_maximum(attempt, objective, variable, target, assumptions, is_univariate=len(point) == 1)
        objective = substitute(objective, {variable.name: target})
        values.pop(variable.name)


def _find_profile_maximizer(
    attempt: ProofAttempt, objective: Expr, variable: Expr, values: dict[str, Expr], assumptions: Assumptions
) -> Expr | None:
    """Return a candidate maximizer in `variable`, proved to take the claimed value at the point `values`."""
    with suppress(RuleNotApplicable), attempt.discard_steps():
        candidate = attempt.tactics.propose_root(attempt, differentiate(objective, variable), variable, assumptions)
        if candidate is not None and variable.name not in get_free_symbols(candidate):
            agreement = node(ops.EQ, substitute(candidate, values), values[variable.name])
            attempt.prove_by_cases(partial(check_strictly, claim=agreement), assumptions)
            return candidate
    return None


def _prove_feasible(attempt: ProofAttempt, objective: Expr, constraint: Expr, assumptions: Assumptions) -> None:
    """Prove `constraint`, an assumption on the range with the claimed point substituted."""
    if constraint.op is not ops.INTEGER and constraint.op not in SIGN_OF:
        raise RuleNotApplicable(f"the kernel cannot check the range constraint {format_expr(constraint)}")

    def check_constraint(scope: Scope) -> None:
        restrict_to_domain(scope, objective)
        check_strictly(scope, constraint)

    try:
        with attempt.discard_steps():
            attempt.prove_by_cases(check_constraint, assumptions)
    except RuleNotApplicable:
        raise RuleNotApplicable(f"could not show that the point lies in the range: {format_expr(constraint)}") from None


def _solve_constraint(attempt: ProofAttempt, constraint: Expr, variable: Expr, assumptions: Assumptions) -> Expr:
    """Return the unique solution for `variable` of the equation `constraint`, which must be linear in it."""

    def solve_linear(scope: Scope) -> Expr:
        difference = scope.with_mode(Mode.TRUSTED).normalize(constraint.args[0] - constraint.args[1])
        coefficients = get_linear_coefficients(scope, canonicalize(scope, difference).cancel_factors().num, variable)
        if coefficients is None or not scope.has_sign(coefficients[1], NONZERO):
            raise RuleNotApplicable(f"the constraint {format_expr(constraint)} is not linear in {variable.name}")
        return rename_bound_variables(to_expr(scope, -coefficients[0] / coefficients[1]))

    _, result = attempt.run_goal(solve_linear, tuple(item for item in assumptions if item.op is not ops.EQ))
    if isinstance(result, RuleNotApplicable):
        raise result
    return result


def get_linear_coefficients(scope: Scope, poly: Poly, variable: Expr) -> list[Form] | None:
    """Return `[b, a]` if `poly` is a·variable + b with a and b independent of `variable`, otherwise `None`."""
    table, generator = scope.table, scope.table.intern_symbol(variable.name)
    coefficients = Form(poly).get_coefficients(generator)
    is_linear = (
        len(coefficients) == 2 and not table.get_dependencies(*coefficients) & table.atoms[generator].dependencies
    )
    return coefficients if is_linear else None


def _prove_same_optimum(attempt: ProofAttempt, left: Expr, right: Expr, assumptions: Assumptions) -> None:
    """Prove that one objective is an increasing affine function of the other, possibly after taking logarithms."""
    if left.args[1] != right.args[1]:
        raise RuleNotApplicable("the two sides optimize over different variables")
    names = {variable.name for variable in get_bound_variables(left)}

    def check_objectives(scope: Scope) -> None:
        variables = scope.table.get_dependencies(*map(scope.resolve_symbol, names))
        if variables & RANDOM:
            raise RuleNotApplicable("the variable of an optimum cannot be random")
        first = scope.with_mode(Mode.ASSUMED).normalize(_get_objective(left))
        second = scope.with_mode(Mode.GENERIC).normalize(_get_objective(right))
        for condition in scope.state.domain_conditions:
            if names & {part.name for part in walk(condition)}:
                raise RuleNotApplicable("the objectives were not shown to be defined on the whole range")
        pairs = product(_get_increasing_transforms(scope, first), _get_increasing_transforms(scope, second))
        if not any(_is_positive_affine(scope, *pair, variables) for pair in pairs):
            raise RuleNotApplicable("neither objective was shown to be an increasing function of the other")
        scope.use_lemma("increasing-transform")
        scope.record_step("increasing-transform", (ops.EQ, left, right))

    attempt.unsplittable_names |= names  # one transform must serve on the whole range
    if not attempt.prove_by_cases(check_objectives, assumptions):
        raise RuleNotApplicable("the objective is defined nowhere")


def _get_increasing_transforms(scope: Scope, form: Form) -> list[Form]:
    """Return `form` and, if its sign is known, ±log|form|, which increases with it."""
    sign = scope.infer_sign(form)
    if sign not in (POSITIVE, NEGATIVE):
        return [form]
    return [form, normalize_log_abs(scope, form) * (1 if sign == POSITIVE else -1)]


def _is_positive_affine(scope: Scope, first: Form, second: Form, variables: int) -> bool:
    """Return whether `first` is a·second + b, with a > 0 and b independent of the dependency mask `variables`."""
    get_dependencies = scope.table.get_dependencies
    first_terms, second_terms = (
        [
            term
            for term in split_linear_terms(scope, form, variables)
            if get_dependencies(term.get_dependent_factor(scope)) & variables
        ]
        for form in (first, second)
    )
    for term in second_terms if first_terms else ():
        factor = first_terms[0].constant / term.constant
        if not get_dependencies(canonicalize(scope, first - second * factor)) & variables:
            is_defined = factor.cancel_factors().den is None or scope.has_sign(Form(factor.den), NONZERO)
            if is_defined and scope.has_sign(factor, POSITIVE):
                return True
            request_case_split(scope, factor)
    return False
