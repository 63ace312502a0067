"""Definite integrals: exact for polynomials, otherwise by quadrature between the breakpoints of the integrand."""

from __future__ import annotations

from itertools import pairwise

from flint import arb, fmpq

from bayes_sym.core import ops
from bayes_sym.core.expr import Expr, mul
from bayes_sym.numeric.evaluation.compiler import compile_expr, subtract_values
from bayes_sym.numeric.evaluation.loops import attach_error, begin_estimate, bind_as_function, drop_small_radius
from bayes_sym.numeric.evaluation.scope import Program, Scope
from bayes_sym.numeric.evaluation.symbols import analyze_symbols
from bayes_sym.numeric.integration.narrow_peaks import find_narrow_peaks
from bayes_sym.numeric.integration.oscillatory import find_oscillating_calls, integrate_oscillatory_tail
from bayes_sym.numeric.integration.quadrature import integrate
from bayes_sym.numeric.univariate.breakpoints import Breakpoints
from bayes_sym.numeric.univariate.rational import NotRationalError, RationalConverter
from bayes_sym.numeric.values import (
    EXACT_ZERO,
    DivergenceError,
    UnknownValueError,
    Value,
    floor_midpoint,
    get_sign,
    is_infinite,
)

MAX_EXACT_DEGREE = 1500


def compile_operator(expr: Expr) -> Program:
    body, name = expr.args[0], expr.args[1].name
    evaluate_low, evaluate_high = map(compile_expr, expr.args[2:])

    def compute_integral(scope: Scope) -> Value:
        low, high = evaluate_low(scope), evaluate_high(scope)
        direction = get_sign(subtract_values(high, low))
        if direction == 0:
            _check_constant_factors(body, name, scope)
            return EXACT_ZERO
        exact = None if scope.use_mpmath else _integrate_polynomial(body, name, low, high, scope)
        if exact is not None:
            return exact
        try:
            first, last = (low, high)[::direction]
            if (is_infinite(low) or is_infinite(high)) and find_oscillating_calls(body, name):
                return direction * _integrate_oscillatory(body, name, first, last, scope)
            return direction * estimate_integral(body, name, first, last, scope)
        except DivergenceError as divergence:
            divergence.direction *= direction
            raise

    return compute_integral


def _check_constant_factors(body: Expr, name: str, scope: Scope) -> None:
    """Raise if a factor of `body` that is free of `name` is undefined, as 1/(b - a) is on an empty range [a, b]."""
    if name not in analyze_symbols(body).keys:
        compile_expr(body)(scope)
    elif body.op is ops.DIV:
        numerator, denominator = body.args
        _check_constant_factors(numerator, name, scope)
        factors = denominator.args if denominator.op is ops.MUL else (denominator,)
        compile_expr(1 / mul(*(factor for factor in factors if name not in analyze_symbols(factor).keys)))(scope)
    elif body.op in (ops.ADD, ops.MUL, ops.NEG):
        for operand in body.args:
            _check_constant_factors(operand, name, scope)


def _integrate_polynomial(body: Expr, name: str, low: Value, high: Value, scope: Scope) -> Value:
    if is_infinite(low) or is_infinite(high):
        return None
    form = RationalConverter(name, scope, MAX_EXACT_DEGREE)
    try:
        numerator, denominator = form.convert_expr(body)
    except NotRationalError:
        return None
    if (
        not form.exact
        or denominator.degree() > 0
        or any(type(endpoint) is arb for endpoint in (low, high))
        and numerator.degree() > 20
    ):
        return None
    coefficients = (numerator / denominator[0]).integral().coeffs()[::-1]
    at_low = at_high = EXACT_ZERO
    for coefficient in coefficients:
        at_low, at_high = at_low * low + coefficient, at_high * high + coefficient
    return at_high - at_low


def estimate_integral(body: Expr, name: str, low: Value, high: Value, scope: Scope) -> arb:
    begin_estimate(scope, "quadrature")
    breakpoints = Breakpoints(name, scope, low, high).add_expr(body)
    breakpoints.add_positions(find_narrow_peaks(body, name, low, high, scope))
    if not breakpoints.is_complete:
        raise UnknownValueError("the integrand has too many steps or kinks")
    split_points = breakpoints.get_sorted() or ([EXACT_ZERO] if is_infinite(low) and is_infinite(high) else [])
    endpoints = [
        endpoint if is_infinite(endpoint) else drop_small_radius(endpoint) for endpoint in (low, *split_points, high)
    ]
    use_mpmath = scope.use_mpmath
    try:
        with bind_as_function(body, name, scope, rounded=True) as function, scope.override_settings(use_mpmath=False):
            achieved_digits = scope.achieved_digits
            value, error, size = integrate(function, list(pairwise(endpoints)), scope.digits, use_mpmath=use_mpmath)
            scope.achieved_digits = achieved_digits  # the errors of inner estimates are in the radius of the value
    except DivergenceError as divergence:
        if divergence.source_expr is not None or find_oscillating_calls(body, name):
            raise UnknownValueError("quadrature does not converge") from divergence
        raise
    return attach_error(value, error, size, scope)


def _integrate_oscillatory(body: Expr, name: str, low: Value, high: Value, scope: Scope) -> arb:
    """Integrate by quadrature, and treat each infinite tail that decays slowly as a series."""
    begin_estimate(scope, "quadrature")
    breakpoints = Breakpoints(name, scope, low, high).add_expr(body).get_sorted()
    finite_positions = [0, *(floor_midpoint(value) for value in (low, *breakpoints, high) if not is_infinite(value))]
    tail_starts = (fmpq(min(finite_positions) - 4), fmpq(max(finite_positions) + 4))
    endpoints, tails = [low, high], arb(0)
    for index, side in enumerate((-1, 1)):
        if is_infinite(endpoints[index]):
            tail = integrate_oscillatory_tail(body, name, tail_starts[index], side, scope)
            if tail is not None:
                endpoints[index], tails = tail_starts[index], tails + tail
    return estimate_integral(body, name, endpoints[0], endpoints[1], scope) + tails
