"""Infinite series, and finite sums with too many terms to add directly.

Distant terms are sampled first to detect divergence, a late peak or a negligible tail. A slowly decaying smooth tail
is replaced by an integral, and an oscillating one is averaged and extrapolated.
"""

from __future__ import annotations

from contextlib import suppress
from itertools import pairwise
from math import inf

from flint import arb, ctx, fmpq, fmpq_poly

from bayes_sym.core import ops
from bayes_sym.core.expr import Expr
from bayes_sym.core.substitution import substitute
from bayes_sym.core.traversal import walk
from bayes_sym.numeric.calculus.extrapolation import sum_oscillating_series
from bayes_sym.numeric.evaluation.loops import Function, attach_error, begin_estimate, bind_as_function
from bayes_sym.numeric.evaluation.scales import get_scale, get_scale_bits, vanishes_at_infinity
from bayes_sym.numeric.evaluation.scope import Scope
from bayes_sym.numeric.evaluation.symbols import analyze_symbols
from bayes_sym.numeric.integration.integrals import estimate_integral
from bayes_sym.numeric.integration.narrow_peaks import find_narrow_peaks
from bayes_sym.numeric.univariate.breakpoints import Breakpoints
from bayes_sym.numeric.univariate.rational import NotRationalError, RationalConverter
from bayes_sym.numeric.values import (
    BITS_PER_DIGIT,
    POSITIVE_INFINITY,
    DivergenceError,
    EvaluationError,
    UnknownValueError,
    floor_midpoint,
    get_magnitude,
    to_ball,
)
from bayes_sym.runtime.precision import working_precision, yield_precision_lock

MAX_HEAD_TERMS = 20_000  # terms, before a tail is treated as slow
_NON_MONOTONIC_FUNCTIONS = frozenset(("sin", "cos", "tan", "cot", "sec", "csc", "floor", "ceil"))
_MAX_SCALE_BITS = 90  # a larger constant may change the terms beyond the last sampled offset
_FAR_POWERS = (*range(2, 17), 18, 20, 24, 30, 40, 60, 100, 200, 400)


def sum_polynomial(body: Expr, name: str, low: int, high: int, scope: Scope) -> fmpq:
    """Sum a polynomial `body` exactly with Bernoulli polynomials. Raise `NotRationalError` for any other body."""
    form = RationalConverter(name, scope)
    numerator, denominator = form.convert_expr(body)
    if not form.exact or denominator.degree() > 0:
        raise NotRationalError
    total = fmpq_poly()
    for power, coefficient in enumerate(numerator.coeffs()):
        total += fmpq_poly.bernoulli_poly(power + 1) * coefficient / (power + 1)
    return (total(high + 1) - total(low)) / denominator[0]


def estimate_long_sum(body: Expr, variable: Expr, low: int | None, high: int | None, scope: Scope) -> arb:
    """Estimate the sum of `body` from `low` to `high`. A bound of None is infinite."""
    begin_estimate(scope, "series summation")
    if low is None:
        mirrored = substitute(body, {variable.name: -variable})
        if high is not None:
            return estimate_long_sum(mirrored, variable, -high, None, scope)
        return estimate_long_sum(mirrored, variable, 1, None, scope) + estimate_long_sum(body, variable, 0, None, scope)
    name, count = variable.name, inf if high is None else high - low + 1
    if any(key[-1] == "]" for key in analyze_symbols(body).keys):
        raise UnknownValueError("a sum over data has too many terms")
    first, last = fmpq(low), POSITIVE_INFINITY if high is None else fmpq(high)
    breakpoints = Breakpoints(name, scope, first, last).add_expr(body).get_sorted()
    feature_offsets = [
        int(floor_midpoint(breakpoint)) - low
        for breakpoint in (*breakpoints, *find_narrow_peaks(body, name, first, last, scope))
    ]
    oscillates = _may_oscillate(body, name, first + min(count - 1, MAX_HEAD_TERMS), scope)
    # A constant loses a bit for each doubling of the power that it is raised to.
    with bind_as_function(body, name, scope, extra_bits=_FAR_POWERS[-1]) as function:

        def evaluate_term(offset: int) -> arb:
            return to_ball(function(fmpq(low + offset)))

        sizes = _sample_term_magnitudes(evaluate_term, feature_offsets, count)
        if high is None and get_scale_bits(body, name, scope) < _MAX_SCALE_BITS and not vanishes_at_infinity(function):
            _check_divergence(evaluate_term, sizes, oscillates=oscillates)
        threshold = max(sizes.values()) - BITS_PER_DIGIT * scope.digits - 12
        significant_offsets = [offset for offset, size in sizes.items() if size + offset.bit_length() > threshold]
        radius = max(significant_offsets, default=0)
        if radius < MAX_HEAD_TERMS and (radius < max(sizes) or count < MAX_HEAD_TERMS):
            return _sum_until_negligible(evaluate_term, radius, count, scope)
        start = max(feature_offsets, default=0) + 8 * scope.digits + 40
        if start > MAX_HEAD_TERMS * 5 or oscillates and high is not None:
            raise UnknownValueError("a sum has too many terms")
        if oscillates:
            return sum_oscillating_series(evaluate_term, start, get_scale(body, name, scope), scope)
        head = [evaluate_term(offset) for offset in range(start)]
        correction, error = _compute_gregory_correction(evaluate_term, start, 1, scope.digits)
        if high is not None:
            other, other_error = _compute_gregory_correction(evaluate_term, high - low, -1, scope.digits)
            correction, error = correction + other, error + other_error
    tail = estimate_integral(body, name, first + start, last, scope)
    return attach_error(sum(head) + correction + tail, error, sum(map(abs, head)) + abs(tail), scope)


def _may_oscillate(body: Expr, name: str, large_index: fmpq, scope: Scope) -> bool:
    """Return whether `body` may oscillate between the integers, so that an integral cannot replace its sum."""
    for part in walk(body):
        if part.op is ops.CALL and part.name in _NON_MONOTONIC_FUNCTIONS and name in analyze_symbols(part).keys:
            return True
        if part.op is ops.POW and name in analyze_symbols(part.args[1]).keys:
            with suppress(EvaluationError), bind_as_function(part.args[0], name, scope) as base:
                if base(large_index) < 0:
                    return True
    return name in analyze_symbols(body).index_symbols


def _sample_term_magnitudes(term: Function, feature_offsets: list[int], count: float) -> dict[int, float]:
    """Return the base-2 magnitude of `term` at geometrically increasing offsets and at `features`."""
    sizes = {}
    for offset in sorted({0, *feature_offsets, *(1 << power for power in _FAR_POWERS)}):
        if offset + 3 >= count:
            break
        try:
            with working_precision(ctx.prec + 2 * offset.bit_length()):
                sizes[offset] = max(get_magnitude(term(offset + step)) for step in range(3))
        except UnknownValueError:
            if offset < 64:
                raise
            break
    return sizes or {0: get_magnitude(term(0))}


def _check_divergence(term: Function, sizes: dict[int, float], *, oscillates: bool) -> None:
    far = [(offset, size) for offset, size in sizes.items() if offset >= 1 << 40][-3:]
    if len(far) < 3 or far[-1][1] == -inf:
        return
    with working_precision(ctx.prec + 2 * far[-1][0].bit_length()):
        last = [term(far[-1][0] + step) for step in range(3)]
    if all(value.contains(0) for value in last):
        return
    direction = 1 if all(value > 0 for value in last) else -1 if all(value < 0 for value in last) else 0
    if all(later >= earlier - 2 for (_, earlier), (_, later) in pairwise(far)):
        raise DivergenceError("the terms of the series do not tend to 0", 0 if oscillates else direction)


def _sum_until_negligible(term: Function, radius: int, count: float, scope: Scope) -> arb:
    total, size, negligible_count, tolerance = arb(0), arb(0), 0, arb(10) ** -(scope.digits + 2)
    for offset in range(int(min(count, 4 * MAX_HEAD_TERMS))):
        value = term(offset)
        total, size = total + value, size + abs(value)
        negligible_count = negligible_count + 1 if offset > radius and abs(value) * offset <= size * tolerance else 0
        if negligible_count > 8:
            break
    else:
        if count > 4 * MAX_HEAD_TERMS:
            raise UnknownValueError("a series converges too slowly")
    scope.terms_left -= offset
    return attach_error(total, size * tolerance * 10, size, scope)


def _compute_gregory_correction(term: Function, start: int, step: int, digits: int) -> tuple[arb, arb]:
    """Return the endpoint correction (sum minus integral) at `start` by Gregory's formula, and its error estimate."""
    orders = digits + 10
    weights = [fmpq(1)]
    for order in range(1, orders + 1):  # the coefficients of x/log(1 + x)
        yield_precision_lock()
        weights.append(sum(weights[order - k] * fmpq((-1) ** (k + 1), k + 1) for k in range(1, order + 1)))
    differences, parts = [term(start + step * k) for k in range(orders)], []
    for weight in weights[1:]:
        parts.append(weight * differences[0])
        differences = [later - earlier for earlier, later in pairwise(differences)]
    return sum(parts, arb(0)), 10 * (abs(parts[-1]) + abs(parts[-2]))
