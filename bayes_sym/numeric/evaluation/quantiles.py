"""Certified inverses of increasing functions, for the quantiles of the Beta and Gamma distributions."""

from __future__ import annotations

from collections.abc import Callable

from flint import arb, ctx

from bayes_sym.numeric.values import PrecisionError, UnknownValueError, Value, to_ball
from bayes_sym.runtime.precision import working_precision
from bayes_sym.runtime.timeouts import checkpoint

_MAX_BRACKET = 2**40
_BISECTION_BITS = 512
_BISECTION_STEPS = 40


def invert_increasing(function: Callable[[arb], Value], derivative: Callable[[arb], Value], target: Value) -> arb:
    """Return a ball that contains the real u with `function`(u) = `target`, for an increasing `function`."""
    with working_precision(min(ctx.prec, max(_BISECTION_BITS, ctx.prec // 2))):
        position = _bisect_range(lambda u: to_ball(function(u) - target).mid())
    for _ in range(ctx.prec.bit_length()):
        checkpoint()
        position = (position - to_ball(function(position) - target) / derivative(position)).mid()
    for bit_count in (ctx.prec - 24, ctx.prec * 3 // 4, ctx.prec // 2):
        radius = (abs(position) + 1) / 2**bit_count
        low, high = (position - radius).mid(), (position + radius).mid()
        if position.is_finite() and function(low) < target < function(high):
            return low.union(high)
    raise PrecisionError


def _bisect_range(residual: Callable[[arb], arb]) -> arb:
    low, high = arb(-1), arb(1)
    while residual(low) > 0 and low > -_MAX_BRACKET:
        low, high = 2 * low, low
    while residual(high) < 0 and high < _MAX_BRACKET:
        low, high = high, 2 * high
    if max(abs(low), abs(high)) >= _MAX_BRACKET:
        raise UnknownValueError("the quantile is too close to an endpoint of the support")
    for _ in range(_BISECTION_STEPS):
        checkpoint()
        middle = ((low + high) / 2).mid()
        low, high = (middle, high) if residual(middle) < 0 else (low, middle)
    return low
