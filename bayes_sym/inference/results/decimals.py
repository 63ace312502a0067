"""Evaluate, compare and format numeric values at the precision of a result."""

from __future__ import annotations

from contextlib import suppress
from decimal import Decimal
from fractions import Fraction

from flint import arb

from bayes_sym import numeric
from bayes_sym.core import ops
from bayes_sym.core.expr import INFINITY, Expr, node
from bayes_sym.inference.symbolic.sample_context import Point
from bayes_sym.numeric.evaluation.adaptive import create_scope, get_precision_bits
from bayes_sym.numeric.evaluation.compiler import compile_expr
from bayes_sym.numeric.values import count_accurate_digits
from bayes_sym.runtime.precision import working_precision

RESULT_DIGITS = 20
WORKING_DIGITS = 23
WORKING_BITS = 256
_DISPLAY_DIGITS = 8
_MAX_EXPANDED_EXPONENT = 300


def evaluate_formula(expr: Expr, point: Point) -> numeric.Value:
    """Return the value of `expr` at `point`. A distribution evaluates to the tuple of its parameters."""
    if expr.op is ops.DISTRIBUTION:
        expr = node(ops.TUPLE, *(arg.args[1] if arg.op is ops.EQ else arg for arg in expr.args))
    return numeric.evaluate(expr, point, digits=WORKING_DIGITS + 5)


def approximate_value(expr: Expr, point: Point, digits: int = WORKING_DIGITS) -> numeric.Value:
    """Return `expr` at `point` to `digits` digits by the built-in quadrature, or else by the slower one of mpmath."""
    with suppress(numeric.UnknownValueError), working_precision(get_precision_bits(digits, estimated=True)):
        value = compile_expr(expr)(create_scope(point, digits=digits + 1))
        if count_accurate_digits(value) > digits - 1:
            return value
    return numeric.approximate(expr, point, digits=digits)


def are_close(first: numeric.Value, second: numeric.Value) -> bool:
    """Return whether both values are precise and agree to `RESULT_DIGITS` digits."""
    if type(first) is tuple:
        return len(first) == len(second) and all(map(are_close, first, second))
    with working_precision(WORKING_BITS):
        difference = abs(arb(first - second))
        if _is_imprecise(first) or _is_imprecise(second):
            return False
        return bool(difference.lower() <= abs(arb(first)).upper() * arb(10) ** -RESULT_DIGITS)


def format_decimals(value: numeric.Value) -> tuple[str, ...]:
    """Return each component of `value` with its certain digits, at most `RESULT_DIGITS`, including trailing zeros."""
    if type(value) is tuple:
        return tuple(text for component in value for text in format_decimals(component))
    if _is_imprecise(value):
        raise numeric.UnknownValueError("too few of its digits are certain")
    digit_count = int(max(1, min(RESULT_DIGITS, count_accurate_digits(value))))
    text = numeric.format_decimal(value, digit_count)
    if "inf" in text or text == "0":
        return (text,)
    mantissa, separator, exponent = text.partition("e")
    zero_count = digit_count - len(mantissa.replace(".", "").lstrip("-0"))
    if zero_count > 0:
        mantissa += ("" if "." in mantissa else ".") + "0" * zero_count
    return (mantissa + separator + exponent,)


def round_for_display(value: numeric.Value, template: Expr | None = None) -> Expr:
    """Return `value` as an expression of short decimals. A tuple takes the structure of `template`."""
    if type(value) is tuple:
        components = list(map(round_for_display, value))
        if template is None or template.op not in (ops.INTERVAL, ops.DISTRIBUTION) or len(template.args) != len(value):
            return node(ops.TUPLE, *components)
        pairs = zip(template.args, components, strict=True)
        return template.with_args(node(ops.EQ, old.args[0], new) if old.op is ops.EQ else new for old, new in pairs)
    text = numeric.format_decimal(value, _DISPLAY_DIGITS)
    digits = text.lstrip("-")
    if digits == "inf":
        magnitude = INFINITY
    elif "e" in digits and abs(Decimal(digits).adjusted()) > _MAX_EXPANDED_EXPONENT:
        mantissa, _, exponent = digits.partition("e")
        magnitude = build_decimal(mantissa) * build_decimal("10") ** int(exponent)
    else:
        magnitude = build_decimal(digits)
    return -magnitude if text != digits else magnitude


def build_decimal(digits: str) -> Expr:
    """Return the nonnegative number `digits` as an expression that prints in that form."""
    value = Fraction(digits)
    return Expr(ops.NUMBER, (), "" if digits.isdecimal() else digits, value.numerator, value.denominator)


def _is_imprecise(value: numeric.Value) -> bool:
    """Return whether `value` has too few accurate digits. A tiny ball around zero counts as exactly zero."""
    return not count_accurate_digits(value) >= _DISPLAY_DIGITS and not (value.contains(0) and value.rad() < 1e-18)
