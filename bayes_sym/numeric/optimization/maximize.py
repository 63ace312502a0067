"""The entry points of optimization: `maximize`, and the evaluation of argmax and argmin."""

from __future__ import annotations

from collections.abc import Iterable

from flint import arb, ctx, fmpq

from bayes_sym.core import ops
from bayes_sym.core.expr import Expr, add
from bayes_sym.core.traversal import get_bound_variables
from bayes_sym.numeric.evaluation.adaptive import EMPTY_POINT, create_scope, get_precision_bits
from bayes_sym.numeric.evaluation.loops import attach_error, begin_estimate
from bayes_sym.numeric.evaluation.scales import get_required_digits
from bayes_sym.numeric.evaluation.scope import Point, Program, Scope
from bayes_sym.numeric.evaluation.symbols import analyze_symbols
from bayes_sym.numeric.optimization.multivariate import maximize_multivariate
from bayes_sym.numeric.optimization.univariate import Optimum, maximize_along_axis
from bayes_sym.numeric.values import BITS_PER_DIGIT, EXACT_ONE, DivergenceError, UnknownValueError, Value
from bayes_sym.runtime.precision import working_precision

_RETRY_BITS = 1500  # extra precision to confirm a tie, a plateau or an unattained supremum
_FAILURE_REASONS = {
    "tied": "the best value is taken at more than one point",
    "flat": "the best value is taken at more than one point",
    "unattained": "no point in the range attains the optimum",
}


def maximize(
    body: Expr, variable: Expr, point: Point = EMPTY_POINT, assumptions: Iterable[Expr] = (), *, digits: int = 30
) -> Optimum:
    """Return the global maximum of `body` over `variable`, which is a symbol or a tuple of symbols."""
    with working_precision(get_precision_bits(digits + 2, estimated=True)):
        scope = create_scope(point, tuple(assumptions), digits + 2)
        return _find_optimum(body, variable.args if variable.op is ops.TUPLE else (variable,), scope)


def _get_objective(expr: Expr) -> Expr:
    """Return the expression that the argmax or argmin `expr` maximizes, without its constant terms."""
    body, names = expr.args[0], {variable.name for variable in get_bound_variables(expr)}
    if body.op is ops.ADD:
        body = add(*(term for term in body.args if analyze_symbols(term).keys & names))
    return body if expr.op is ops.ARGMAX else -body


def compile_operator(expr: Expr) -> Program:
    body, variables = _get_objective(expr), get_bound_variables(expr)

    def compute_location(scope: Scope) -> Value:
        begin_estimate(scope, "numeric maximization")
        best = _find_optimum(body, variables, scope)
        if best.status != "unique":
            raise DivergenceError("the objective is unbounded" if best.is_unbounded else _FAILURE_REASONS[best.status])
        positions = best.location if type(best.location) is tuple else (best.location,)
        candidates = tuple(
            position
            if type(position) is fmpq
            else attach_error(position, 0, EXACT_ONE if position.contains(0) else position, scope)
            for position in positions
        )
        return candidates if type(best.location) is tuple else candidates[0]

    return compute_location


def _find_optimum(body: Expr, variables: tuple[Expr, ...], scope: Scope) -> Optimum:
    if any(variable.op is not ops.SYMBOL for variable in variables):
        raise UnknownValueError("an optimum is sought only over plain symbols")
    names, bits = [variable.name for variable in variables], int(BITS_PER_DIGIT * scope.digits) + 4
    estimated, achieved_digits = analyze_symbols(body).is_estimated, scope.achieved_digits
    # A maximum is found to half the digits of its objective.
    with scope.preserve_bindings(*names), scope.override_settings(digits=2 * scope.digits + 4, use_mpmath=False):
        if len(names) > 1:
            return maximize_multivariate(body, names, scope, bits)
        best = maximize_along_axis(body, names[0], scope, bits)
        if not estimated and (best.status != "unique" or _is_inaccurate(best.location, bits)):
            with working_precision(ctx.prec + _RETRY_BITS):
                best = maximize_along_axis(body, names[0], scope, bits)
            tied = best.locations if len(best.locations) > 1 and type(best.value) is arb else ()
            if any(
                get_required_digits(body, scope.copy_with({names[0]: position})) > _RETRY_BITS / 8 for position in tied
            ):
                raise UnknownValueError("the objective's values differ too little to be told apart")
    scope.achieved_digits = achieved_digits
    return best


def _is_inaccurate(position: Value, bits: int) -> bool:
    return (
        type(position) is arb and position.rel_accuracy_bits() < bits - 8 and not position.rad() < arb(2) ** (8 - bits)
    )
