"""Detect that an objective is unbounded, or that it increases towards infinity without attaining its supremum."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from flint import arb, fmpq

from bayes_sym.numeric.evaluation.scales import make_huge_number
from bayes_sym.numeric.optimization.objective import Candidate, Location, Objective, replace_coordinate
from bayes_sym.numeric.values import Value, get_midpoint, is_infinite, is_zero, to_ball

_LEVELS = (12, 16, 20)  # the distance from the endpoint is 2^(-2^level)
_RATIONAL_LEVELS = (6, 9, 12)  # for an endpoint other than 0 and infinity, where the point needs all of its bits


def is_unbounded_near(function: Callable[[Value], Value | None], endpoint: Value, side: int) -> bool:
    """Return whether `function` tends to infinity as its argument approaches `endpoint`.

    `side` is 1 for an approach from above and -1 from below. `function` returns None where it has no value.
    """
    if is_infinite(endpoint):
        positions = [-side * make_huge_number(level) for level in _LEVELS]
    elif is_zero(endpoint):
        positions = [side / make_huge_number(level) for level in _LEVELS]
    else:
        positions = [endpoint + fmpq(side, 1 << (1 << level)) for level in _RATIONAL_LEVELS]
    values: list[Value] = []
    for position in positions:
        value = function(position)
        if value is None or values and not value > values[-1]:
            return False
        values.append(value)
    return bool(to_ball(values[2] - values[1]) > to_ball(values[1] - values[0]) * 0.9)


def find_unbounded_direction(objective: Objective, base: Location, pools: list[list[Value]]) -> Location | None:
    """Return a point from which moving one variable to an endpoint makes `objective` unbounded, or None.

    The points tried are `base`, and `base` with one coordinate replaced by a value from its entry of `pools`. This
    finds a mixture component whose mean equals an observation and whose variance tends to 0.
    """
    for axis in range(len(base)):
        starts = [base]
        for other_axis, pool in enumerate(pools):
            starts += [replace_coordinate(base, other_axis, value) for value in pool if other_axis != axis]
        for endpoint, side in zip(objective.get_bounds(axis), (1, -1), strict=True):
            for start in starts:
                if is_unbounded_near(partial(_evaluate_on_axis, objective, start, axis), endpoint, side):
                    return start
    return None


def _evaluate_on_axis(objective: Objective, start: Location, axis: int, position: Value) -> arb | None:
    return objective.evaluate_at(replace_coordinate(start, axis, position))


def increases_along_ray(objective: Objective, candidate: Candidate) -> bool:
    """Return whether `objective` increases when all coordinates of `candidate`, or its large ones, are scaled up.

    This holds for the likelihood of a logistic regression on separated data.
    """
    largest = max(abs(get_midpoint(value)) for value in candidate.location)
    for threshold in (0, largest / 1000):
        scaled_values = []
        for exponent in (-100, -20, -4, 1, 4, 10):
            factor = fmpq(2) ** exponent
            location = [value * factor if abs(value) >= threshold else value for value in candidate.location]
            scaled_values.append(objective.evaluate_at(location))
        inner, outer = scaled_values[:3], scaled_values[3:]
        is_nondecreasing = all(value is not None and not value < candidate.value for value in outer)
        if is_nondecreasing and any(value is not None and value < candidate.value for value in inner):
            return True
    return False
