"""Evaluate expressions at points, increasing the precision until the requested digits are accurate."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from fractions import Fraction
from functools import cache
from math import nan
from typing import Any

from flint import arb, fmpq, fmpz

from bayes_sym.core.expr import Expr
from bayes_sym.numeric.evaluation.compiler import compile_expr
from bayes_sym.numeric.evaluation.scope import Formula, Point, RandomValues, Scope, Table
from bayes_sym.numeric.evaluation.symbols import analyze_symbols
from bayes_sym.numeric.values import (
    BITS_PER_DIGIT,
    EXACT_ZERO,
    EvaluationError,
    MissingElementError,
    PrecisionError,
    UnknownValueError,
    Value,
    count_accurate_digits,
    is_infinite,
    to_fraction,
)
from bayes_sym.runtime.precision import working_precision
from bayes_sym.runtime.timeouts import checkpoint

MAX_DIGITS = 1000
_CHECKED_ELEMENTS = 20  # of a sequence defined by a callable
EMPTY_POINT: Point = {}


def get_precision_bits(digits: float, *, estimated: bool = False) -> int:
    """Return the working precision for `digits`. It is doubled if `estimated`, to absorb cancellation."""
    return int(BITS_PER_DIGIT * digits * (2 if estimated else 1)) + 64


def create_scope(point: Point, assumptions: tuple[Expr, ...] = (), digits: int = 0) -> Scope:
    """Convert `point` to a `Scope`. Call it inside `working_precision`: the point may contain irrational constants."""
    if type(point) is Scope:
        scope = point.copy_with()
    else:
        scope = Scope()
        for name, supplied in point.items():
            if isinstance(supplied, Formula | Table):
                key = name.replace(",", "") if "(" in name else name + "()"
                scope[key] = supplied if isinstance(supplied, Formula) else _convert_table(name, supplied.values, scope)
            elif isinstance(supplied, Expr | RandomValues) or not (
                isinstance(supplied, list | tuple | Mapping) or callable(supplied)
            ):
                scope[name] = _convert_value(supplied, scope)
            else:
                scope[name.removesuffix("[]") + "[]"] = _convert_sequence(name, supplied, scope)
                scope.sequence_length = max(
                    scope.sequence_length, _CHECKED_ELEMENTS if callable(supplied) else len(supplied)
                )
    scope.assumptions, scope.digits = assumptions, digits
    return scope


def _convert_value(supplied: Any, scope: Scope) -> Value:
    if isinstance(supplied, int | Fraction | fmpz):
        return fmpq(supplied.numerator, supplied.denominator)
    if isinstance(supplied, float):
        return fmpq(*supplied.as_integer_ratio())
    if isinstance(supplied, Expr):
        return compile_expr(supplied)(Scope())
    if isinstance(supplied, RandomValues):
        weights = [_convert_value(weight, scope) for weight in supplied.weights or [1] * len(supplied.values)]
        if supplied.weights or not scope.weights:
            scope.weights = [weight / sum(weights) for weight in weights]
        return RandomValues([_convert_value(value, scope) for value in supplied.values])
    return supplied


def _convert_sequence(name: str, supplied: Any, scope: Scope) -> Callable[..., Value]:
    @cache
    def get_element(*indices: int) -> Value:
        if callable(supplied):
            return _convert_value(supplied(*indices), scope)
        try:
            if isinstance(supplied, Mapping):
                return _convert_value(supplied[indices if len(indices) > 1 else indices[0]], scope)
            result = supplied
            for index in indices:
                result = result[index - 1 if index > 0 else len(result)]
            return _convert_value(result, scope)
        except LookupError:
            raise MissingElementError(f"{name} has no element {', '.join(map(str, indices))}") from None

    if isinstance(supplied, list | tuple) and supplied and isinstance(supplied[0], RandomValues):
        get_element(1)  # sets `scope.weights` as a side effect
    return get_element


def _convert_table(name: str, table: Mapping[Any, Any], scope: Scope) -> Callable[..., Value]:
    def get_entry(*args: Value) -> Value:
        key = tuple(map(to_fraction, args))
        result = table.get(key, table.get(key[0]) if len(key) == 1 else None)
        if result is None:
            raise UnknownValueError(f"the table of {name} has no value at {', '.join(map(str, key))}")
        return _convert_value(result, scope)

    return get_entry


def iterate_digit_counts(first: int, max_digits: int) -> Iterator[int]:
    while first < max_digits:
        yield first
        checkpoint()
        first *= 4
    yield max_digits


def _evaluate_adaptively(
    expr: Expr, point: Point, assumptions: tuple[Expr, ...], digits: int, *, estimates: bool
) -> Value:
    compute, estimated = compile_expr(expr), estimates and analyze_symbols(expr).is_estimated
    error: UnknownValueError = PrecisionError()
    attempts = (digits + 2, 2 * digits) if estimated else iterate_digit_counts(digits, max(MAX_DIGITS, 4 * digits))
    value = None
    for working_digits in attempts:
        with working_precision(get_precision_bits(working_digits, estimated=estimated)):
            scope = create_scope(point, assumptions, working_digits if estimates else 0)
            scope.use_mpmath = True
            try:
                value = compute(scope)
            except PrecisionError as imprecise:
                error = imprecise
                continue
            if count_accurate_digits(value) >= digits:
                return value
            if scope.achieved_digits < digits:
                error, value = (
                    UnknownValueError(f"{scope.method} reached only {max(0, int(scope.achieved_digits))} digits"),
                    None,
                )
    if value is not None and _is_accurate_or_zero(value, digits):
        return value
    raise error


def _is_accurate_or_zero(value: Value, digits: int) -> bool:
    if type(value) is tuple:
        return all(_is_accurate_or_zero(part, digits) for part in value)
    if count_accurate_digits(value) >= digits or is_infinite(value):
        return True
    return bool(value.contains(EXACT_ZERO) and value.rad() < arb(10) ** -digits)


def evaluate(expr: Expr, point: Point = EMPTY_POINT, *, digits: int = 15) -> Value:
    """Return the certified value of `expr` at `point`: a rational, or a ball accurate to `digits` digits."""
    return _evaluate_adaptively(expr, point, (), digits, estimates=False)


def approximate(expr: Expr, point: Point = EMPTY_POINT, assumptions: Iterable[Expr] = (), *, digits: int = 30) -> Value:
    """Return the value of `expr` at `point`, allowing estimates such as quadrature, whose radius is not certified."""
    return _evaluate_adaptively(expr, point, tuple(assumptions), digits, estimates=True)


def evaluate_curve(expr: Expr, variable: Expr, positions: Iterable[float], point: Point = EMPTY_POINT) -> list[float]:
    """Return low-precision values of `expr` at `positions` of `variable`, with NaN where it has no value."""
    compute, values = compile_expr(expr), []
    with working_precision(get_precision_bits(20)):
        for position in positions:
            scope = create_scope(point, digits=6)
            scope[variable.name] = fmpq(int(position)) if position == int(position) else arb(float(position))
            try:
                values.append(float(arb(compute(scope))))
            except EvaluationError:
                values.append(nan)
    return values
