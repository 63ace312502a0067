"""Rational sample points in an interval."""

from __future__ import annotations

from functools import cache

from flint import fmpq

from bayes_sym.numeric.values import (
    EXACT_ONE,
    EXACT_ZERO,
    Value,
    find_simplest_fraction,
    floor_midpoint,
    get_midpoint,
    is_infinite,
)


@cache
def _generate_scales(radius: int) -> list[fmpq]:
    powers = {fmpq(2) ** (k * abs(k) // 4) for k in range(-radius, radius + 1, 2)}
    return sorted(powers | {fmpq(k, 4) for k in range(1, 41)} | {fmpq(k) for k in (12, 20, 30, 45, 100, 150, 250)})


def generate_grid(low: Value, high: Value, radius: int = 60) -> list[fmpq]:
    """Return sorted rationals in (`low`, `high`): uniform in the middle, and geometric towards the endpoints."""
    scales = _generate_scales(radius)
    if is_infinite(low) and is_infinite(high):
        return [-scale for scale in reversed(scales)] + [EXACT_ZERO] + scales
    if is_infinite(high):
        start = get_midpoint(low)
        positions = [start + scale for scale in scales]
    elif is_infinite(low):
        start = get_midpoint(high)
        positions = [start - scale for scale in reversed(scales)]
    else:
        near = [scale for scale in scales if scale < fmpq(1, 48)]
        fractions = near + [fmpq(k, 48) for k in range(1, 48)] + [1 - scale for scale in reversed(near)]
        start, width = get_midpoint(low), get_midpoint(high) - get_midpoint(low)
        positions = [start + fraction * width for fraction in fractions]
    return [position for position in positions if low < position < high]


def pick_interior_point(low: Value, high: Value) -> fmpq:
    """Return a simple rational in the open interval (`low`, `high`)."""
    if is_infinite(low):
        return EXACT_ZERO if high > 0 else floor_midpoint(high) - EXACT_ONE
    if is_infinite(high):
        return EXACT_ZERO if low < 0 else floor_midpoint(low) + EXACT_ONE
    start, width = get_midpoint(low), get_midpoint(high) - get_midpoint(low)
    return find_simplest_fraction(start + width / 8, start + 7 * width / 8)
