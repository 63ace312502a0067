"""The numeric root finder."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from itertools import pairwise

from flint import arb, fmpq

from bayes_sym.core.expr import Expr
from bayes_sym.numeric.evaluation.adaptive import EMPTY_POINT, create_scope, get_precision_bits
from bayes_sym.numeric.evaluation.compiler import compile_expr
from bayes_sym.numeric.evaluation.loops import bind_as_function
from bayes_sym.numeric.evaluation.scope import Point
from bayes_sym.numeric.univariate.grids import generate_grid
from bayes_sym.numeric.values import (
    BITS_PER_DIGIT,
    EvaluationError,
    UnknownValueError,
    Value,
    find_simplest_fraction,
    get_midpoint,
    get_sign,
    is_zero,
    to_ball,
)
from bayes_sym.runtime.precision import working_precision


def find_sign_change(function: Callable[[Value], Value], low: fmpq, high: fmpq, bits: int) -> Value:
    """Return the root of `function` between `low` and `high`: a simple fraction if one matches, otherwise a ball."""
    a, b = narrow_bracket(function, low, high, bits)
    margin = (b - a) / 1000
    simple = find_simplest_fraction(get_midpoint(a - margin), get_midpoint(b + margin))
    return simple if simple.height_bits() < bits // 3 else a.union(b)


def narrow_bracket(function: Callable[[Value], Value], low: Value, high: Value, bits: int) -> tuple[arb, arb]:
    """Narrow the bracket (`low`, `high`) of a sign change to `bits` bits by Ridders' method, and return it."""
    (a, b), tolerance = (to_ball(low).mid(), to_ball(high).mid()), arb(2) ** -bits
    value_a, value_b = to_ball(function(a)), to_ball(function(b))
    for _ in range(2 * bits):
        middle = ((a + b) / 2).mid()
        value_middle = to_ball(function(middle))
        ratio = (value_middle / (value_middle * value_middle - value_a * value_b).sqrt()).mid()
        candidate = (
            (middle + (middle - a) * ratio * (1 if value_a > value_b else -1)).mid() if ratio.is_finite() else middle
        )
        margin = (abs(candidate) * tolerance / 4).mid()
        probes = [(middle, value_middle)] + [
            (x, to_ball(function(x))) for x in ((candidate - margin).mid(), (candidate + margin).mid())
        ]
        before = (a, b)
        for position, value in probes:
            if a < position < b and value * value_a > 0:
                a, value_a = position, value
            elif a < position < b and (value * value_b > 0 or value == 0):
                b, value_b = position, value if not is_zero(value) else value_b
        if b - a <= abs(a + b) * tolerance or (a, b) == before:
            break
    return a, b


def find_sign_changes(function: Callable[[Value], Value], positions: Iterable[fmpq], bits: int) -> Iterator[Value]:
    """Yield a root of `function` between each pair of adjacent `positions` at which its sign differs."""
    signs: list[tuple[fmpq, int]] = []
    for position in positions:
        try:
            signs.append((position, get_sign(function(position))))
        except EvaluationError:
            continue
    for (low, before), (high, after) in pairwise(signs):
        if before and not after or after and not before:
            yield low if after else high
        elif before != after:
            try:
                yield find_sign_change(function, low, high, bits)
            except EvaluationError:
                continue


def find_root(
    expr: Expr, variable: Expr, low: Expr, high: Expr, point: Point = EMPTY_POINT, *, digits: int = 30
) -> Value:
    """Return a root of `expr` in `variable` between `low` and `high`, located by a sign change."""
    with working_precision(get_precision_bits(digits + 5, estimated=True)):
        scope = create_scope(point, digits=digits + 5)
        positions = generate_grid(compile_expr(low)(scope), compile_expr(high)(scope), 40)
        with bind_as_function(expr, variable.name, scope) as function:
            signs: dict[int, int] = {}

            def get_sign_at(index: int) -> int:
                try:
                    with scope.override_settings(digits=12):
                        return signs.setdefault(index, get_sign(function(positions[index])))
                except EvaluationError:
                    return 0

            middle, radius = len(positions) // 2, 1
            get_sign_at(middle)
            while not {1, -1} <= set(signs.values()):
                if radius > 2 * len(positions):
                    raise UnknownValueError("no change of sign was found")
                get_sign_at(max(middle - radius, 0))
                get_sign_at(min(middle + radius, len(positions) - 1))
                radius *= 2
            known = sorted(index for index, side in signs.items() if side)
            first, last = next((a, b) for a, b in zip(known, known[1:], strict=False) if signs[a] != signs[b])
            while last - first > 1 and (side := get_sign_at(halfway := (first + last) // 2)):
                first, last = (halfway, last) if side == signs[first] else (first, halfway)
            return find_sign_change(function, positions[first], positions[last], int(BITS_PER_DIGIT * (digits + 2)))
