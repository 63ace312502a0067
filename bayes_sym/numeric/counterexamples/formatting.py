"""Format a point, restricted to the symbols, sequence elements and functions that the expressions use."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from contextlib import suppress
from fractions import Fraction
from functools import partial

from flint import fmpq

from bayes_sym.core import ops
from bayes_sym.core.expr import Expr, number, symbol
from bayes_sym.numeric.evaluation.adaptive import create_scope, get_precision_bits
from bayes_sym.numeric.evaluation.compiler import compile_expr
from bayes_sym.numeric.evaluation.scope import Formula, Point, RandomValues, Scope
from bayes_sym.numeric.evaluation.symbols import analyze_symbols
from bayes_sym.numeric.values import HALF, EvaluationError, Value, format_decimal
from bayes_sym.printing import to_text
from bayes_sym.runtime.precision import working_precision

Assignment = tuple[Expr, Expr]
_MAX_FORMATTED_ELEMENTS = 12  # elements of one sequence
_OUTCOME_PROBABILITIES = Expr(ops.APPLY, (symbol("omega"),), "P")  # listed only if they are unequal
_IRRATIONAL_DIGITS = 15
_MAX_CACHED_DESCRIPTIONS = 16  # per point
_MAX_BITS = 130  # of a fraction that is printed exactly


def format_point(point: Point, exprs: Iterable[Expr]) -> str:
    return format_assignments(list_assignments(point, exprs))


def describe_point(point: Scope, expr: Expr) -> tuple[tuple[Assignment, ...], str]:
    """Return the assignments at `point` to the names of `expr`, and their text."""
    keys, cache = analyze_symbols(expr).keys, point.description_cache
    if cache and keys in cache:
        return cache[keys]
    pairs = list_assignments(point, (expr,))
    description = pairs, format_assignments(pairs)
    # Which elements of a sequence are listed depends on `expr`.
    if cache is not None and len(cache) < _MAX_CACHED_DESCRIPTIONS and "]" not in "".join(keys):
        cache[keys] = description
    return description


def list_assignments(point: Point, exprs: Iterable[Expr]) -> tuple[Assignment, ...]:
    """Return (name, value) pairs for the names of `exprs` at `point`. A random variable has a value per outcome."""
    exprs = tuple(exprs)
    result: list[Assignment] = []
    with working_precision(get_precision_bits(_IRRATIONAL_DIGITS)):
        scope = point if type(point) is Scope else create_scope(point)
        keys = set().union(*[analyze_symbols(expr).keys for expr in exprs])
        for key in sorted(keys, key=_get_sort_key):
            value = scope.get(key)
            if isinstance(value, Formula):
                result.append((Expr(ops.APPLY, value.parameters, key.partition("(")[0]), value.body))
            elif key[-1] == "]":
                for indices, element in sorted(_find_used_elements(key, scope, exprs).items()):
                    result.append((Expr(ops.INDEX, tuple(map(number, indices)), key[:-2]), _convert_to_expr(element)))
            elif value is not None and key[-1] != ")":
                result.append((symbol(key), _convert_to_expr(value)))
        if len(set(scope.weights)) > 1 and any(value.op is ops.TUPLE for _, value in result):
            result.append((_OUTCOME_PROBABILITIES, _convert_to_expr(RandomValues(scope.weights))))
    return tuple(result)


def _get_sort_key(key: str) -> tuple[bool, bool, str]:
    return key[-1] in "])", len(key.partition("_")[0]) > 1, key


def _find_used_elements(key: str, scope: Scope, exprs: tuple[Expr, ...]) -> dict[tuple[int, ...], Value]:
    used: dict[tuple[int, ...], Value] = {}

    def record_element(element: Callable[..., Value], *indices: int) -> Value:
        used[indices] = element(*indices)
        return used[indices]

    pending = list(exprs)
    while pending:
        expr = pending.pop()
        if key not in analyze_symbols(expr).keys:
            continue
        try:
            compile_expr(expr)(scope.copy_with({key: partial(record_element, scope[key])}))
        except EvaluationError:  # the subexpressions still show which elements are used
            pending += expr.args
            if expr.op in (ops.SUM, ops.PRODUCT):
                with suppress(EvaluationError):
                    for index in range(1, scope.sequence_length + 1):
                        record_element(scope[key], index)
    return used


def _convert_to_expr(value: Value) -> Expr:
    if isinstance(value, RandomValues):
        return Expr(ops.TUPLE, tuple(map(_convert_to_expr, value.values)))
    if type(value) is not fmpq:
        return _round_to_expr(value)
    if value.height_bits() <= _MAX_BITS:
        return number(int(value.p) if value.q == 1 else Fraction(int(value.p), int(value.q)))
    integer = (value + HALF).floor()
    if integer.bit_length() < _MAX_BITS and abs(value - integer) * 10**6 < 1:
        return number(int(integer)) + _round_to_expr(value - integer)
    return _round_to_expr(value)


def _round_to_expr(value: Value) -> Expr:
    mantissa, _, exponent = format_decimal(abs(value), _IRRATIONAL_DIGITS).partition("e")
    size = Fraction(mantissa)
    tree = Expr(ops.NUMBER, name=mantissa * ("." in mantissa), p=size.numerator, q=size.denominator)
    tree *= number(10) ** int(exponent) if exponent else 1
    return -tree if value < 0 else tree


def format_assignments(pairs: tuple[Assignment, ...]) -> str:
    """Format `pairs` as text, such as `n = 3, x = (1, 4, 2)`."""
    sequences: dict[str, list[Assignment]] = {}
    pieces = []
    weights = dict(pairs).get(_OUTCOME_PROBABILITIES)
    for name, value in pairs:
        if value.op is ops.TUPLE and name == _OUTCOME_PROBABILITIES:
            continue
        if name.op is ops.INDEX:
            sequences.setdefault(name.name, []).append((name, value))
        elif value.op is ops.TUPLE and weights is None:
            pieces.append(f"{to_text(name)} is one of {to_text(value)} with equal chances")
        else:
            pieces.append(f"{to_text(name)} = {to_text(value)}")
    for sequence_name, elements in sequences.items():
        formatted, ellipsis = elements[:_MAX_FORMATTED_ELEMENTS], ", ..." * (len(elements) > _MAX_FORMATTED_ELEMENTS)
        if len(elements) > 1 and [name.args for name, _ in elements] == [
            (number(k + 1),) for k in range(len(elements))
        ]:
            pieces.append(
                f"{to_text(symbol(sequence_name))} = ({', '.join(to_text(value) for _, value in formatted)}{ellipsis})"
            )
        else:
            pieces.append(", ".join(f"{to_text(name)} = {to_text(value)}" for name, value in formatted) + ellipsis)
    if weights is not None and weights.op is ops.TUPLE:
        return f"{', '.join(pieces)} on outcomes with probabilities {to_text(weights)}"
    return ", ".join(pieces)
