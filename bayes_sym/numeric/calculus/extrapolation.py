"""Convergence acceleration for sequences with an expansion in 1/n, possibly with oscillating terms."""

from __future__ import annotations

from collections.abc import Sequence
from math import isqrt

from flint import arb, fmpq

from bayes_sym.numeric.evaluation.loops import Function, attach_error
from bayes_sym.numeric.evaluation.scope import Scope
from bayes_sym.numeric.values import UnknownValueError, Value, to_ball
from bayes_sym.runtime.precision import yield_precision_lock

_MAX_TERMS = 60_000


def extrapolate_to_infinity(sizes: Sequence[int], values: Sequence[Value]) -> tuple[arb, arb]:
    """Return the value at n = ∞ by Neville's algorithm, and an error estimate from the last three orders."""
    column, best = [to_ball(value) for value in values], []
    for order in range(1, len(sizes)):
        column = [
            later + (later - earlier) * fmpq(sizes[k], sizes[k + order] - sizes[k])
            for k, (earlier, later) in enumerate(zip(column, column[1:], strict=False))
        ]
        best.append(column[-1])
    # If the expansion has other powers, convergence is slow and the error is a large multiple of the last steps.
    return best[-1], len(sizes) ** 2 * (abs(best[-1] - best[-2]) + abs(best[-2] - best[-3]))


def sum_oscillating_series(term: Function, start: int, scale: float, scope: Scope) -> arb:
    """Sum a series whose terms oscillate and, beyond index `start`, decay like a power.

    Averaging the partial sums with binomial weights removes the oscillation and leaves an error in powers of 1/n.
    Terms whose mean is 0 leave none, so the sum ends once two averages agree beyond the index `scale`, up to which
    a constant in the terms may change their behavior.
    """
    count, tolerance = min(scope.digits // 3 + 5, 24), arb(10) ** -(scope.digits + 1)
    sums, size = [arb(0)], arb(0)
    unit, best = start + 2 * scope.digits, None
    while unit * (count + 3) < _MAX_TERMS:
        centers = [unit * (k + 2) for k in range(count)]
        averages: list[arb] = []
        for center in centers:
            for offset in range(len(sums) - 1, center + _get_window_radius(center, scope.digits)):
                value = term(offset)
                sums.append(sums[-1] + value)
                size += abs(value)
            previous = averages[-1] if averages else _average_partial_sums(sums, 3 * center // 4, scope.digits)
            averages.append(_average_partial_sums(sums, center, scope.digits))
            if center > scale and abs(averages[-1] - previous) * center < size * tolerance:
                return attach_error(averages[-1], size * tolerance, size, scope)
        value, error = extrapolate_to_infinity(centers, averages)
        earlier, best = best, (value, error)
        if error < size * tolerance or earlier is not None and error * 10**4 > earlier[1]:
            break
        unit *= 3
    if best is None or not best[1] < size / 10**6:
        raise UnknownValueError("a series or integral converges too slowly, or not at all")
    return attach_error(best[0], best[1] + size * tolerance, size, scope)


def _get_window_radius(center: int, digits: int) -> int:
    """Return the distance from `center` beyond which the binomial weights are negligible at `digits` digits."""
    return min(center, isqrt(4 * center * (digits + 12)))


def _average_partial_sums(sums: list[arb], center: int, digits: int) -> arb:
    yield_precision_lock()
    weight, weights, total = arb(1), arb(1), sums[center]
    for step in range(1, _get_window_radius(center, digits) + 1):
        weight = weight * (center - step + 1) / (center + step)
        weights += 2 * weight
        total += weight * (sums[center - step] + sums[center + step])
    return total / weights
