"""Candidate antiderivatives, roots, closed forms and constants."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from itertools import product

from bayes_sym.core import ops
from bayes_sym.core.expr import Expr
from bayes_sym.core.substitution import substitute
from bayes_sym.core.traversal import get_free_symbols, walk
from bayes_sym.kernel.context.scope import Assumptions, Mode, Scope
from bayes_sym.kernel.context.side_conditions import extends_to_isolated_points
from bayes_sym.kernel.errors import EmptyCase, RuleNotApplicable
from bayes_sym.kernel.goals.attempt import ProofAttempt
from bayes_sym.kernel.normal_form.collection import canonicalize, is_zero
from bayes_sym.kernel.normal_form.conversion import rename_bound_variables, to_expr
from bayes_sym.kernel.normal_form.forms import Form, factor_form
from bayes_sym.kernel.normal_form.linear_terms import split_linear_terms
from bayes_sym.kernel.order.signs import NONZERO

MAX_CASE_DEPTH = 12


def run_in_generic_case(attempt: ProofAttempt, compute: Callable[[Scope], Expr], assumptions: Assumptions) -> Expr:
    """Run `compute` in the first branch of each case split under `assumptions`. Return an unverified candidate."""
    case: Assumptions = ()
    candidate = None
    error = RuleNotApplicable("no point satisfies the assumptions")
    for _ in range(MAX_CASE_DEPTH):
        try:
            scope, result = attempt.run_goal(compute, assumptions, case)
        except EmptyCase:
            break
        if isinstance(result, RuleNotApplicable):
            error = result
        else:
            candidate = result
        if not (branches := attempt.find_branches(scope, assumptions + case)):
            break
        case += (branches[0].assumption,)
    if candidate is None:
        raise error
    return candidate


def propose_antiderivatives(claim: Expr) -> Iterator[tuple[Expr, Expr]]:
    """If `claim` equates a sum or integral up to n with R(n), yield R as the antiderivative of its body."""
    for left, right in (claim.args, claim.args[::-1]) if claim.op is ops.EQ else ():
        if left.op in (ops.SUM, ops.INTEGRAL) and (upper_bound := left.args[3]).op is ops.SYMBOL:
            body, variable = left.args[:2]
            is_closed_form = not any(part.op in (ops.SUM, ops.INTEGRAL, ops.MEAN) for part in walk(right))
            if (
                is_closed_form
                and upper_bound.name not in get_free_symbols(body)
                and variable.name not in get_free_symbols(right)
            ):
                yield variable, substitute(right, {upper_bound.name: variable - 1 if left.op is ops.SUM else variable})


def propose_root(attempt: ProofAttempt, expr: Expr, variable: Expr, assumptions: Assumptions) -> Expr:
    """Return the root of a factor of `expr` that is linear in `variable` and can vanish."""
    from bayes_sym.kernel.goals.optima import get_linear_coefficients

    def find_root(scope: Scope) -> Expr:
        form = canonicalize(scope, scope.with_mode(Mode.TRUSTED).normalize(expr))
        for poly, multiplicity in factor_form(form)[1]:
            coefficients = get_linear_coefficients(scope, poly, variable)
            if multiplicity > 0 and coefficients and not scope.has_sign(Form(poly), NONZERO):
                return rename_bound_variables(to_expr(scope, -coefficients[0] / coefficients[1]))
        raise RuleNotApplicable(f"no factor is linear in {variable.name}")

    return run_in_generic_case(attempt, find_root, assumptions)


def propose_closed_form(attempt: ProofAttempt, expr: Expr, assumptions: Assumptions) -> Expr:
    """Return the normal form of `expr` in a generic case."""

    def compute_closed_form(scope: Scope) -> Expr:
        return rename_bound_variables(to_expr(scope, scope.with_mode(Mode.ASSUMED).normalize(expr)))

    return run_in_generic_case(attempt, compute_closed_form, assumptions)


def propose_constant(attempt: ProofAttempt, claim: Expr, assumptions: Assumptions, names: set[str]) -> Expr:
    """Return the ratio (PROPTO) or difference (PLUS_CONST) of the sides of `claim`, if it is independent of `names`."""

    def find_constant(scope: Scope) -> Expr:
        scope.state.allows_isolated_points = extends_to_isolated_points(claim)
        left = scope.with_mode(Mode.ASSUMED).normalize(claim.args[0])
        right = scope.with_mode(Mode.TRUSTED).normalize(claim.args[1])
        variables = scope.table.get_dependencies(*map(scope.resolve_symbol, names))
        for candidate in _propose_ratios(scope, left, right, variables) if claim.op is ops.PROPTO else [left - right]:
            constant = canonicalize(scope, candidate)
            if not scope.table.get_dependencies(constant) & variables:
                return rename_bound_variables(to_expr(scope, constant))
        raise RuleNotApplicable(
            f"the {'ratio' if claim.op is ops.PROPTO else 'difference'} was not shown to be constant"
        )

    return run_in_generic_case(attempt, find_constant, assumptions)


def _propose_ratios(scope: Scope, left: Form, right: Form, variables: int) -> Iterator[Form]:
    """Yield left/right, then each ratio of two of its coefficients in `variables` that equals it."""
    if right.num.is_zero():
        return
    yield left / right
    ratio = (left / right).cancel_factors()
    numerator_terms, denominator_terms = (
        split_linear_terms(scope, Form(poly), variables) for poly in (ratio.num, ratio.den or ratio.num**0)
    )
    for first, second in product(numerator_terms[:1], denominator_terms):
        if is_zero(scope, left * second.constant - right * first.constant):
            yield first.constant / second.constant
