"""Numeric values and evaluation errors.

A value is an exact rational (`fmpq`) where possible, and otherwise a ball (`arb`) that encloses the true number.
"""

from __future__ import annotations

from fractions import Fraction
from math import inf
from typing import Any

from flint import arb, ctx, fmpq, fmpz

from bayes_sym.core.expr import Expr
from bayes_sym.runtime.precision import working_precision

Value = Any  # fmpq, arb, or a tuple of values

EXACT_ZERO, EXACT_ONE, HALF = fmpq(0), fmpq(1), fmpq(1, 2)
NEGATIVE_INFINITY, POSITIVE_INFINITY = arb.neg_inf(), arb.pos_inf()
BITS_PER_DIGIT = 3.33
MAX_EXPONENT = 1 << 20  # a ball whose binary exponent exceeds this is never converted to a rational


class EvaluationError(Exception):
    """Base class of the errors raised when an expression has no computable value."""

    side = 0  # the side of the relation that failed: 0 is the left, 1 the right

    def __init__(self, reason: str) -> None:
        super().__init__(reason)
        self.reason = reason


class UndefinedError(EvaluationError):
    """The expression is certainly undefined at the point."""


class UnknownValueError(EvaluationError):
    """The expression may have a value, but it could not be computed."""


class MissingElementError(UnknownValueError):
    """An index is out of range for the supplied sequence."""


class PrecisionError(UnknownValueError):
    """The working precision is too low; evaluation at a higher precision may succeed."""

    def __init__(self, reason: str = "a value is too large, or too near a singularity, to be computed") -> None:
        super().__init__(reason)


class DivergenceError(UnknownValueError):
    """Numerical evidence indicates that an integral, series, limit or optimum does not exist."""

    def __init__(self, reason: str, direction: int = 0) -> None:
        super().__init__(reason)
        self.direction = direction  # 1 or -1 for divergence to the infinity of that sign, otherwise 0
        self.source_expr: Expr | None = None


def get_max_exact_bits() -> int:
    """Return the bit length above which a rational becomes a ball. It grows with the working precision."""
    return min(32 * ctx.prec, 16_000 + 2 * ctx.prec)


def limit_size(value: Value) -> Value:
    """Convert `value` to a ball if it is a rational longer than `get_max_exact_bits()`."""
    return arb(value) if type(value) is fmpq and value.height_bits() > get_max_exact_bits() else value


def to_ball(value: Value) -> arb:
    return value if type(value) is arb else arb(value)


def get_sign(value: Value) -> int:
    """Return -1, 0 or 1. Raise `PrecisionError` if the ball `value` does not determine the sign."""
    if type(value) is fmpq:
        return (1 if value.p > 0 else -1) if value else 0
    if value > 0:
        return 1
    if value < 0:
        return -1
    if value == 0:
        return 0
    raise PrecisionError


def is_zero(value: Value) -> bool:
    """Return whether `value` is certainly 0. `fmpq.is_zero` is always False, and a ball's `!=` is no negation."""
    return bool(value == 0)


def require_finite(value: arb) -> arb:
    """Return `value`, or raise `PrecisionError` if it is not finite: a NaN ball would overlap every other ball."""
    if value.is_finite():
        return value
    raise PrecisionError


def is_infinite(value: Value) -> bool:
    return type(value) is arb and not value.is_finite() and (value > 0 or value < 0)


def to_integer(value: Value) -> int | None:
    """Return `value` as an int, or None if it is certainly not an integer. Raise `PrecisionError` if undetermined."""
    if type(value) is fmpq:
        return int(value.p) if value.q == 1 else None
    if not value.contains_integer():
        return None
    if value.is_exact() and value.is_finite() and get_magnitude(value) < get_max_exact_bits():
        return int(value.unique_fmpz())
    raise PrecisionError


def get_magnitude(value: Value) -> float:
    """Return the approximate base-2 logarithm of the upper bound of `abs(value)`."""
    if type(value) is fmpq:
        return value.p.bit_length() - value.q.bit_length() if value else -inf
    if not value.is_finite():
        return inf
    mantissa, exponent = value.abs_upper().man_exp()
    return max(-1e300, min(1e300, int(exponent) + mantissa.bit_length())) if mantissa else -inf


def count_accurate_digits(value: Value) -> float:
    if type(value) is tuple:
        return min(map(count_accurate_digits, value), default=inf)
    return inf if type(value) is fmpq or is_infinite(value) else value.rel_accuracy_bits() / BITS_PER_DIGIT


def get_midpoint(value: Value) -> fmpq:
    if type(value) is fmpq:
        return value
    if type(value) is tuple:
        raise UnknownValueError("a list has no single value")
    center = require_finite(value).mid()
    if not is_zero(center) and abs(get_magnitude(center)) > MAX_EXPONENT:
        raise UnknownValueError("a number is too large or too small to convert to a fraction")
    mantissa, exponent = center.man_exp()
    return mantissa * fmpq(2) ** int(exponent)


def to_fraction(value: Value) -> Fraction:
    exact = get_midpoint(value)
    return Fraction(int(exact.p), int(exact.q))


def floor_midpoint(value: Value) -> fmpz:
    return get_midpoint(value).floor()


def find_simplest_fraction(low: fmpq, high: fmpq) -> fmpq:
    """Return the fraction with the smallest denominator in the open interval (`low`, `high`)."""
    if low < 0 < high:
        return EXACT_ZERO
    if high <= 0:
        return -find_simplest_fraction(-high, -low)
    partial_quotients = []
    while (integer := low.floor()) + 1 >= high and low != integer:
        partial_quotients.append(integer)
        low, high = 1 / (high - integer), 1 / (low - integer)
    result = fmpq(integer + 1) if integer + 1 < high else integer + fmpq(1, (1 / (high - integer)).floor() + 1)
    for integer in reversed(partial_quotients):
        result = integer + 1 / result
    return result


def format_decimal(value: Value, digits: int = 6) -> str:
    """Format `value` with `digits` significant digits and no trailing zeros."""
    if type(value) is tuple:
        return "(" + ", ".join(format_decimal(part, digits) for part in value) + ")"
    if is_infinite(value):
        return "inf" if value > 0 else "-inf"
    with working_precision(4 * digits + 64):
        if (ball := to_ball(value)).contains(0):
            return "0"
        mantissa, _, exponent = ball.mid().str(digits, radius=False).partition("e")
    if "." in mantissa:
        mantissa = mantissa.rstrip("0").rstrip(".")
    return f"{mantissa}e{exponent.lstrip('+')}" if exponent else mantissa


def format_value(value: Value, digits: int = 6) -> str:
    """Format `value` as a fraction if it is a short rational, and as a decimal otherwise."""
    if type(value) is tuple:
        return "(" + ", ".join(format_value(part, digits) for part in value) + ")"
    if type(value) is fmpq and value.height_bits() <= (40 if value.q == 1 else 17):
        return str(value)
    return format_decimal(value, digits)
