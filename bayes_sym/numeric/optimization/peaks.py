"""Local maxima of a univariate function: located on a grid that includes its breakpoints, then refined."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import NamedTuple

from flint import arb, fmpq

from bayes_sym.core.expr import Expr
from bayes_sym.numeric.evaluation.loops import Function
from bayes_sym.numeric.evaluation.scope import Scope
from bayes_sym.numeric.sampling.domains import Domain
from bayes_sym.numeric.univariate.breakpoints import Breakpoints
from bayes_sym.numeric.univariate.grids import generate_grid, pick_interior_point
from bayes_sym.numeric.values import (
    HALF,
    EvaluationError,
    UndefinedError,
    UnknownValueError,
    Value,
    find_simplest_fraction,
    floor_midpoint,
    get_midpoint,
    is_infinite,
    to_ball,
)

_OFFSETS = [fmpq(1, 1 << bits) for bits in (4, 9, 16, 30, 60)]
_LISTED_INTEGERS = 70  # from each endpoint of an interval, and on each side of 0
_MAX_REFINED_PEAKS = 12


class Peak(NamedTuple):
    location: Value
    value: Value
    kind: str = "attained"  # or "flat", or "open" if the value is a supremum that is not attained


def build_search_grid(
    name: str, exprs: Iterable[Expr], low: Value, high: Value, scope: Scope, radius: int, known: Iterable[Value] = ()
) -> list[Value]:
    """Return sorted points in (`low`, `high`): a generic grid, the breakpoints of `exprs`, and their neighbors."""
    breakpoints = Breakpoints(name, scope, low, high)
    breakpoints.add_positions(known)
    for expr in exprs:
        breakpoints.add_expr(expr, inside=True)
    candidates = breakpoints.get_sorted()
    positions = set(generate_grid(low, high, radius))
    positions.update(
        pick_interior_point(*interval) for interval in pairwise([low, *candidates, high]) if interval[0] < interval[1]
    )
    for breakpoint in candidates[:40]:
        center = get_midpoint(breakpoint)
        positions.update(center + side * offset * (abs(center) or 1) for offset in _OFFSETS for side in (1, -1))
    positions.difference_update(breakpoint for breakpoint in candidates if type(breakpoint) is fmpq)
    return sorted((position for position in (*positions, *candidates) if low < position < high), key=get_midpoint)


def build_integer_grid(positions: list[Value], low: Value, high: Value) -> list[fmpq]:
    """Return the integers in (`low`, `high`) that are adjacent to `positions`, near 0, or near an endpoint."""
    centers = [0, *(int(floor_midpoint(endpoint)) for endpoint in (low, high) if not is_infinite(endpoint))]
    candidates = {center + step for center in centers for step in range(-_LISTED_INTEGERS, _LISTED_INTEGERS + 1)}
    candidates.update(int(floor_midpoint(position)) + step for position in positions for step in (0, 1))
    return [position for position in map(fmpq, sorted(candidates)) if low < position < high]


def find_peaks(function: Function, positions: list[Value], domain: Domain, bits: int) -> Iterator[Peak]:
    """Yield the local maxima of `function` over the `positions` of one interval, which include its closed endpoints."""
    groups = _group_equal_values(function, positions)
    if not domain.integer and (ties := [group for group, _ in groups if len(group) == 2 and group[0] < group[1]]):
        # Two equal values may lie on opposite sides of a peak.
        halfway = [(get_midpoint(first) + get_midpoint(second)) / 2 for first, second in ties]
        groups = _group_equal_values(function, sorted([*positions, *halfway], key=get_midpoint))
    maxima = [
        k
        for k, (_, peak_value) in enumerate(groups)
        if not isinstance(peak_value, EvaluationError)
        and all(
            isinstance(other, EvaluationError) or not other > peak_value for _, other in groups[max(k - 1, 0) : k + 2]
        )
    ]
    maxima.sort(key=lambda k: to_ball(groups[k][1]).mid(), reverse=True)
    for rank, k in enumerate(maxima):
        (group, peak_value), sides = groups[k], [groups[j] if 0 <= j < len(groups) else None for j in (k - 1, k + 1)]
        has_neighbor = [side is not None and not isinstance(side[1], EvaluationError) for side in sides]
        if len(group) > 1 and (
            domain.integer or group[-1] - group[0] > max(abs(get_midpoint(group[0])), 1) / fmpq(1000)
        ):
            yield from (Peak(position, peak_value, "flat") for position in sorted(group, key=_get_complexity)[:2])
        elif all(has_neighbor):
            bracket = (groups[k - 1][0][-1], min(group, key=_get_complexity), groups[k + 1][0][0])
            yield (
                _refine_peak(function, bracket, bits, integer=domain.integer)
                if rank < _MAX_REFINED_PEAKS
                else Peak(group[0], peak_value)
            )
        else:
            position = group[-1] if has_neighbor[0] else group[0]
            outer_group = sides[has_neighbor[0]]
            if (
                outer_group is not None
                and not isinstance(outer_group[1], UndefinedError)
                and type(outer_group[0][0]) is arb
            ):
                raise UnknownValueError("the objective cannot be computed at the end of its range")
            is_boundary = any(
                position is boundary_value or position == boundary_value for boundary_value in domain.boundary_values
            )
            is_breakpoint = (
                outer_group is not None
                and isinstance(outer_group[1], UndefinedError)
                and _get_complexity(position) < 28
            )
            yield Peak(position, peak_value, "attained" if is_boundary or is_breakpoint else "open")


def _get_complexity(position: Value) -> int:
    """Return the bit length of `position`: small for breakpoints and round numbers, large for their neighbors."""
    return position.height_bits() if type(position) is fmpq else 20


def _group_equal_values(function: Function, positions: list[Value]) -> list[tuple[list[Value], Value]]:
    """Group adjacent `positions` with indistinguishable values. Return each group with its value or error."""
    groups: list[tuple[list[Value], Value]] = []
    for position in positions:
        try:
            value = function(position)
            if type(value) is arb and value.rel_accuracy_bits() < 8 and not value.rad() < 1e-20:
                continue
        except EvaluationError as error:
            if not isinstance(error, UndefinedError) and type(position) is fmpq:
                continue
            value = error
        last = groups[-1][1] if groups else None
        if (
            last is None
            or isinstance(last, EvaluationError)
            or isinstance(value, EvaluationError)
            or last < value
            or last > value
        ):
            groups.append(([position], value))
        else:
            groups[-1][0].append(position)
    return groups


def _refine_peak(function: Function, bracket: tuple[Value, Value, Value], bits: int, *, integer: bool = False) -> Peak:
    """Narrow a three-point `bracket` to `bits` bits by parabolic interpolation, with bisection as the fallback."""
    best = bracket[1]
    positions, values = [get_midpoint(position) for position in bracket], [function(position) for position in bracket]
    tolerance, fraction = fmpq(1, 1 << bits), fmpq(1, 8)
    min_scale = min(positions[2] - positions[0], fmpq(1)) / 1000  # a peak at 0 has no relative digits

    def probe_position(position: fmpq) -> None:
        nonlocal best
        if not positions[0] < position < positions[2] or position == positions[1]:
            return
        try:
            peak_value = function(position if integer else arb(position).mid())
        except EvaluationError:
            return
        side = 0 if position < positions[1] else 2
        if peak_value > values[1]:
            positions[2 - side], values[2 - side] = positions[1], values[1]
            positions[1], values[1], best = position, peak_value, position
        elif peak_value < values[1]:
            positions[side], values[side] = position, peak_value

    for _ in range(2 * bits + 1000 * integer):
        width = positions[2] - positions[0]
        min_width = tolerance * max(abs(positions[1]), min_scale)
        if width <= (2 if integer else 4 * min_width):
            break
        if not integer:
            center, step = _find_parabola_vertex(positions, values), max(width * fraction, min_width)
            if abs(center - positions[1]) < step / 4:
                center = positions[1]
            for position in (center, center - step, center + step):
                probe_position(position if position == positions[1] else get_midpoint(arb(position)))
            if positions[2] - positions[0] <= 3 * step:
                fraction = max(fraction * fraction, tolerance)
                continue
        fraction = fmpq(1, 8)
        for endpoint in (0, 2):
            halfway = (positions[endpoint] + positions[1]) * HALF
            probe_position(fmpq(halfway.floor()) if integer else get_midpoint(arb(halfway)))
        if positions[2] - positions[0] == width:
            break
    if integer:
        return Peak(best, values[1], "attained" if positions[2] - positions[0] <= 2 else "flat")
    return _build_peak(function, positions, values, best, bits)


def _find_parabola_vertex(positions: list[fmpq], values: list[Value]) -> fmpq:
    before, after = (to_ball(positions[1] - positions[0]), to_ball(positions[2] - positions[1]))
    increase, decrease = to_ball(values[1] - values[0]), to_ball(values[1] - values[2])
    shift = (
        (after * after * increase - before * before * decrease) / (2 * (after * increase + before * decrease))
    ).mid()
    return (
        positions[1] + get_midpoint(shift)
        if abs(shift) < before + after and abs(shift) > arb(2) ** -20000
        else positions[1]
    )


def _build_peak(function: Function, positions: list[fmpq], values: list[Value], best: Value, bits: int) -> Peak:
    """Return the peak in the final bracket, with its variation as the error bound. A pole gives an open peak."""
    increase = abs(values[1] - values[0]) + abs(values[1] - values[2])
    simple = find_simplest_fraction(positions[0], positions[2])
    try:
        function(simple)
    except UndefinedError:
        return Peak(simple, values[1], "open")
    except EvaluationError:
        pass
    if (
        increase > abs(values[1]) / 100
        and abs(values[1]) > 1 << bits // 8
        and positions[2] - positions[0] < fmpq(1, 1 << bits // 2)
    ):
        return Peak(best, values[1], "open")
    # At a jump discontinuity the maximum is the value at the breakpoint itself.
    margin = min(abs(to_ball(values[1] - values[endpoint])).mid() for endpoint in (0, 2)) * 4
    return Peak(arb(positions[0]).union(arb(positions[2])), to_ball(values[1]) + arb(0, margin))
