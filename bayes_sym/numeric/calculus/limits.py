"""Limits: by evaluation extremely close to the limit point, or by extrapolation if the cost grows with proximity."""

from __future__ import annotations

from itertools import pairwise

from flint import arb, ctx, fmpq

from bayes_sym.core import ops
from bayes_sym.core.expr import Expr, node
from bayes_sym.core.traversal import walk
from bayes_sym.numeric.calculus.extrapolation import extrapolate_to_infinity
from bayes_sym.numeric.evaluation.compiler import compile_expr
from bayes_sym.numeric.evaluation.loops import Function, attach_error, begin_estimate, bind_as_function
from bayes_sym.numeric.evaluation.scales import get_scale_bits, make_huge_number, try_evaluate
from bayes_sym.numeric.evaluation.scope import Program, Scope
from bayes_sym.numeric.evaluation.symbols import analyze_symbols
from bayes_sym.numeric.values import (
    EXACT_ONE,
    DivergenceError,
    EvaluationError,
    UndefinedError,
    UnknownValueError,
    Value,
    get_magnitude,
    is_infinite,
    to_ball,
)
from bayes_sym.runtime.precision import working_precision

_DEPTHS = (64, 128, 256, 512, 1024)  # the distance from the limit point is about 2^-depth
_MAX_DEPTH_FACTOR = 30  # factor on `_DEPTHS` for a body with very large or small constants
_JITTERS = (0, 1, 2, fmpq(3, 7))  # even, odd and fractional offsets, to detect oscillation
_INDEX_NAMES = frozenset("nmkNKMij")  # a limit in one of these may range over the integers


def compile_operator(expr: Expr) -> Program:
    body, variable, target = expr.args
    info = analyze_symbols(body)
    is_costly = info.is_estimated or variable.name in info.index_symbols

    def compute_limit(scope: Scope) -> Value:
        begin_estimate(scope, "numeric limit")
        point = compile_expr(target)(scope)
        sides = (1 if point > 0 else -1,) if is_infinite(point) else {"+": (1,), "-": (-1,)}.get(expr.name, (1, -1))
        results: list[Value] = []
        for side in sides:
            try:
                results.append((_estimate_by_extrapolation if is_costly else _estimate_by_approach)(expr, side, scope))
            except (UndefinedError, DivergenceError) as error:
                results.append(error)
        return _merge_one_sided_limits(
            [result for result in results if not isinstance(result, UndefinedError)] or results
        )

    return compute_limit


def _merge_one_sided_limits(results: list[Value]) -> Value:
    """Return the two-sided limit from the one-sided `results`, which are values or errors."""
    first, last = results[0], results[-1]
    if isinstance(first, Exception) and (
        first is last or getattr(first, "direction", 0) == getattr(last, "direction", 2)
    ):
        raise first
    if isinstance(first, Exception) or isinstance(last, Exception) or not first.overlaps(last):
        raise DivergenceError("the limits from the left and from the right differ")
    return first.union(last)


def _get_approach_point(target: Expr, side: int, size: fmpq, scope: Scope) -> Value:
    point = compile_expr(target)(scope)
    return side * size if is_infinite(point) else point + side / size


def _estimate_by_approach(expr: Expr, side: int, scope: Scope) -> arb:
    """Estimate the limit from `side`. In an undeclared index such as n, the real and the integer limit must agree."""
    _, variable, target = expr.args
    is_at_infinity = is_infinite(compile_expr(target)(scope))
    is_integer = is_at_infinity and node(ops.INTEGER, variable) in scope.assumptions
    try:
        return _estimate_from_samples(expr, side, scope, over_integers=is_integer)
    except EvaluationError as error:
        if is_integer or not is_at_infinity or variable.name not in _INDEX_NAMES:
            raise
        value = _estimate_from_samples(expr, side, scope, over_integers=True)
        if isinstance(error, DivergenceError):
            raise UnknownValueError(
                f"the limit exists only if {variable.name} is an integer, which is not assumed"
            ) from error
        return value


def _estimate_from_samples(expr: Expr, side: int, scope: Scope, *, over_integers: bool) -> arb:
    body, variable, _ = expr.args
    may_oscillate = any(
        part.name in ("sin", "cos", "tan", "floor", "ceil") or part.op is ops.POW for part in walk(body)
    )
    jitters = (_JITTERS[:3] if over_integers else _JITTERS) if may_oscillate else _JITTERS[:1]
    if (far := _estimate_at_huge_scale(expr, side, scope)) is not None:
        return far
    depth_factor = 1 + int(min(get_scale_bits(body, variable.name, scope), 1e9)) // 64
    if depth_factor > _MAX_DEPTH_FACTOR:
        raise UnknownValueError("a limit has constants of too extreme a size")
    rows = []
    for depth in _DEPTHS:
        try:
            rows.append(
                [
                    _evaluate_near_target(expr, side, fmpq(2) ** (depth * depth_factor) + jitter, scope)
                    for jitter in jitters
                ]
            )
        except UnknownValueError:
            if len(rows) < 3:
                raise
            break
    return _assess_convergence(rows[-3:], scope)


def _estimate_at_huge_scale(expr: Expr, side: int, scope: Scope) -> arb | None:
    """Evaluate at doubly exponential distances, which resolves logarithmic convergence. Return None on cancellation."""
    body, variable, target = expr.args
    with working_precision(ctx.prec + 900), bind_as_function(body, variable.name, scope) as function:
        result = [
            try_evaluate(function, _get_approach_point(target, side, make_huge_number(level), scope))
            for level in (200, 400, 800)
        ]
    values = [value for value in result if value is not None]
    is_accurate = (value.rel_accuracy_bits() > 3.4 * scope.digits or get_magnitude(value) < -190 for value in values)
    return _assess_convergence([[value] for value in values], scope) if len(values) == 3 and all(is_accurate) else None


def _evaluate_near_target(expr: Expr, side: int, size: fmpq, scope: Scope) -> arb:
    body, variable, target = expr.args
    for extra_factor in (3, 10):  # cancellation costs a multiple of the depth
        with working_precision(ctx.prec + extra_factor * size.height_bits()), scope.preserve_bindings(variable.name):
            inner = scope.copy_with()
            inner[variable.name] = _get_approach_point(target, side, size, inner)
            value = to_ball(compile_expr(body)(inner))
        if value.rel_accuracy_bits() > 4 * scope.digits or get_magnitude(value) < -4 * scope.digits - 2000:
            return value
    if value.contains(0) and get_magnitude(value) > -4 * scope.digits:
        raise UnknownValueError("a limit loses too many digits")
    return value


def _assess_convergence(rows: list[list[arb]], scope: Scope) -> arb:
    """Return the limit from three `rows` of values, each much closer to the target than the previous one."""
    values = [row[0] for row in rows]
    spreads = [sum((abs(value - row[0]) for value in row[1:]), arb(0)) for row in rows]
    earlier, later = (after - before for before, after in pairwise(values))
    size, step = abs(values[-1]), abs(later) + spreads[-1]
    is_stable = spreads[-1].contains(0) or spreads[-1] * 1000 < spreads[0] or spreads[-1] * 1000 < abs(later)
    is_converging = is_stable and step < (abs(earlier) + spreads[-2]) * 0.8
    if is_converging or step.contains(0) or step < size * arb(10) ** -scope.digits:
        return attach_error(values[-1], 8 * step, size if size > 8 * step else EXACT_ONE, scope)
    if earlier * later > 0 and abs(later) > abs(earlier) * 0.999 and all(v * later > 0 for row in rows for v in row):
        is_huge = abs(values[-1]).log() > 10**6
        if is_huge or spreads[-1] * 1000 < size:
            raise DivergenceError("the limit is infinite", 1 if later > 0 else -1)
        if size > abs(values[0]) * 10**6:
            raise UnknownValueError("the values grow, but not monotonically")
    if spreads[-1] * 1000 > size and spreads[-1] * 1000 > spreads[0]:
        raise DivergenceError("the values oscillate, so there is no limit")
    raise UnknownValueError("a limit is approached too slowly")


def _estimate_by_extrapolation(expr: Expr, side: int, scope: Scope) -> arb:
    body, variable, target = expr.args
    if not analyze_symbols(body).is_estimated:
        count = min(scope.digits // 2 + 12, 40)
        sizes = [24 * (k + 2) for k in range(count)]
    elif is_infinite(compile_expr(target)(scope)):
        count, sizes = 8, [4 << k for k in range(8)]
    else:  # near a finite point an integral costs no more, so go much nearer
        count, sizes = 8, [1 << 10 * k + 10 for k in range(8)]
    function: Function
    with working_precision(ctx.prec + 5 * count), bind_as_function(body, variable.name, scope) as function:
        values = [to_ball(function(_get_approach_point(target, side, fmpq(size), scope))) for size in sizes]
        neighbor = to_ball(function(_get_approach_point(target, side, fmpq(sizes[-1] + 1), scope)))
        steps = [abs(later - earlier) for earlier, later in pairwise(values)]
        if abs(neighbor - values[-1]) > steps[-1] + abs(values[-1]) / 10**4:
            raise UnknownValueError("a limit is not approached monotonically")
        value, error = extrapolate_to_infinity(sizes, values)
        if steps[-1].contains(0) or steps[-1] < steps[-2] / 100 and steps[-1] < error:
            value, error = values[-1], steps[-1]
    size = max(abs(values[0]).mid(), abs(value).mid())
    if not error <= size / 10**8:
        raise UnknownValueError("a limit is approached too slowly")
    return attach_error(value, error, size, scope)
