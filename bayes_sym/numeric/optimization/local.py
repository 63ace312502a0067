"""Local maximization in several variables: BFGS to approach a maximum, and Newton's method to refine it.

A positive objective is maximized through its logarithm, which for a likelihood is concave on a larger region.
"""

from __future__ import annotations

from collections.abc import Callable, Container, Mapping
from math import inf, isfinite

from flint import arb, arb_mat

from bayes_sym.numeric.optimization.objective import Candidate, Location, Objective, replace_coordinate
from bayes_sym.numeric.values import NEGATIVE_INFINITY, UnknownValueError, Value, is_infinite, to_ball
from bayes_sym.runtime.precision import working_precision

_MAX_ITERATIONS = 100
_MAX_STEP = 4.0  # in unconstrained coordinates, which are logarithmic far from the start
_MAX_COORDINATE = 80.0
_DIFFERENCE_STEP = 2.0**-30
_GUARD_BITS = 40  # so that a small coordinate also reaches the requested relative accuracy

Vector = list[float]


def _map_to_interval(coordinate: float, start: Value, low: Value, high: Value, scale: Value) -> arb:
    """Map the real `coordinate` into (`low`, `high`), such that 0 maps to `start`. `scale` applies to the real line."""
    if is_infinite(low) and is_infinite(high):
        return (start + scale * arb(coordinate).sinh()).mid()
    factor = arb(coordinate).exp()
    if is_infinite(high):
        return (low + (start - low) * factor).mid()
    if is_infinite(low):
        return (high - (high - start) * factor).mid()
    return (low + (high - low) * (start - low) * factor / ((start - low) * factor + (high - start))).mid()


def _estimate_scale(objective: Objective, start: Location, axis: int, *, use_log: bool) -> Value:
    """Return a step along `axis` over which the second difference of the score at `start` is moderate."""
    scale = (abs(start[axis]) + 1) / 8
    if not all(map(is_infinite, objective.get_bounds(axis))):
        return scale
    score = objective.evaluate_score(start, use_log=use_log)
    for _ in range(8):
        neighbors = (replace_coordinate(start, axis, start[axis] + offset) for offset in (scale, -scale))
        total = sum(objective.evaluate_score(neighbor, use_log=use_log) for neighbor in neighbors)
        if not abs(total - 2 * score) > 1000 * (abs(score) + 1):
            break
        scale /= 256
    return scale


def _compute_dot(left: Vector, right: Vector) -> float:
    return sum(a * b for a, b in zip(left, right, strict=True))


def ascend_gradient(objective: Objective, start: Location) -> Candidate:
    """Approach a local maximum from `start` by BFGS. Raise `UnknownValueError` if `start` has no value."""
    if (start_value := objective.evaluate_at(start)) is None:
        raise UnknownValueError("the objective has no value at the starting point")
    size, use_log = len(start), start_value > 0
    bounds = [objective.get_bounds(axis) for axis in range(size)]
    scales = [_estimate_scale(objective, start, axis, use_log=use_log) for axis in range(size)]

    def to_location(vector: Vector) -> Location:
        return [
            _map_to_interval(vector[axis], start[axis], bounds[axis][0], bounds[axis][1], scales[axis])
            for axis in range(size)
        ]

    def compute_score(vector: Vector) -> arb:
        if max(map(abs, vector)) > _MAX_COORDINATE:
            return NEGATIVE_INFINITY
        return objective.evaluate_score(to_location(vector), use_log=use_log)

    location = to_location(_run_bfgs(compute_score, size))
    value = objective.evaluate_at(location)
    return Candidate(start, start_value) if value is None else Candidate(location, value)


def _run_bfgs(compute_score: Callable[[Vector], arb], size: int) -> Vector:
    """Maximize `compute_score` over vectors of length `size`, starting at the origin."""
    vector = [0.0] * size
    score = compute_score(vector)
    gradient = _estimate_gradient(compute_score, vector, score)
    inverse_hessian: list[Vector] = []
    for _ in range(_MAX_ITERATIONS):
        if not all(map(isfinite, gradient)) or not any(gradient):
            break
        if inverse_hessian:
            direction = [_compute_dot(row, gradient) for row in inverse_hessian]
        else:
            direction = [entry / max(map(abs, gradient)) / 2 for entry in gradient]
        step, next_score = _search_line(compute_score, vector, direction, score)
        if not next_score > score + abs(score) * 1e-13:
            if not inverse_hessian or max(map(abs, direction)) < 1e-5:
                break
            inverse_hessian = []  # restart with steepest ascent
            continue
        vector, score = [a + b for a, b in zip(vector, step, strict=True)], next_score
        previous, gradient = gradient, _estimate_gradient(compute_score, vector, score)
        if max(map(abs, step)) < 1e-8:
            break
        change = [a - b for a, b in zip(previous, gradient, strict=True)]
        inverse_hessian = _update_inverse_hessian(inverse_hessian, step, change)
    return vector


def _estimate_gradient(compute_score: Callable[[Vector], arb], vector: Vector, score: arb) -> Vector:
    neighbors = (list(replace_coordinate(vector, axis, entry + _DIFFERENCE_STEP)) for axis, entry in enumerate(vector))
    return [float((compute_score(neighbor) - score).mid()) / _DIFFERENCE_STEP for neighbor in neighbors]


def _search_line(
    compute_score: Callable[[Vector], arb], vector: Vector, direction: Vector, score: arb
) -> tuple[Vector, arb]:
    """Return a step from `vector` along `direction` that improves on `score` if possible, and the score after it."""

    def try_step(factor: float) -> tuple[Vector, arb]:
        step = [factor * entry for entry in direction]
        return step, compute_score([a + b for a, b in zip(vector, step, strict=True)])

    length = max(map(abs, direction))
    if not 0 < length < inf:
        return direction, score
    factor = min(1.0, _MAX_STEP / length)
    best = try_step(factor)
    if best[1] > score:
        while 3 * factor * length <= _MAX_STEP and (longer := try_step(3 * factor))[1] > best[1]:
            factor, best = 3 * factor, longer
    while not best[1] > score and factor * length > 1e-10:
        factor /= 4
        best = try_step(factor)
    return best


def _update_inverse_hessian(matrix: list[Vector], step: Vector, change: Vector) -> list[Vector]:
    """Apply the BFGS update for `step` and the gradient decrease `change`. An empty `matrix` is uninitialized."""
    curvature, axes = _compute_dot(step, change), range(len(step))
    if not 1e-100 < curvature < 1e100:
        return []
    if not matrix:
        scale = curvature / _compute_dot(change, change)
        matrix = [[scale * (i == j) for j in axes] for i in axes]
    image = [_compute_dot(row, change) for row in matrix]
    weight = 1 + _compute_dot(change, image) / curvature
    return [
        [
            matrix[i][j] + (weight * step[i] * step[j] - image[i] * step[j] - step[i] * image[j]) / curvature
            for j in axes
        ]
        for i in axes
    ]


def refine_maximum(
    objective: Objective, start: Location, bits: int, fixed_axes: Container[int] = ()
) -> Candidate | None:
    """Refine `start` to `bits` bits by Newton's method, without changing the coordinates in `fixed_axes`.

    Return None unless it converges to a feasible point with a negative definite Hessian.
    """
    axes = [axis for axis in range(len(start)) if axis not in fixed_axes]
    step = arb(2) ** -(bits + _GUARD_BITS)
    with working_precision(4 * (bits + _GUARD_BITS) + 64):
        if (start_value := objective.evaluate_at(start)) is None:
            return None
        if not axes:
            return Candidate(tuple(start), start_value)
        use_log = start_value > 0
        location = [to_ball(value).mid() if axis in axes else value for axis, value in enumerate(start)]
        for _ in range(30):
            if (move := _solve_newton_step(objective, location, axes, step, use_log=use_log)) is None:
                return None
            if sum(map(abs, move.values())) < step:
                enclosure = _shift_location(location, dict.fromkeys(axes, arb(0, 4 * step)))
                value = objective.evaluate_at(enclosure)
                return None if value is None else Candidate(tuple(enclosure), value * arb(1, step))
            score = objective.evaluate_score(location, use_log=use_log)
            for halvings in range(30):
                shifted = _shift_location(location, {axis: entry / 2**halvings for axis, entry in move.items()})
                shifted = [value.mid() if axis in axes else value for axis, value in enumerate(shifted)]
                if not objective.evaluate_score(shifted, use_log=use_log) < score:
                    location = shifted
                    break
            else:
                return None
    return None


def _shift_location(location: Location, offsets: Mapping[int, Value]) -> list[Value]:
    return [value + offsets[axis] if axis in offsets else value for axis, value in enumerate(location)]


def _solve_newton_step(
    objective: Objective, location: Location, axes: list[int], step: arb, *, use_log: bool
) -> dict[int, arb] | None:
    """Return the Newton step for `axes` from central differences, or None if the Hessian is not negative definite."""

    def compute_differences(*shifted_axes: int) -> tuple[arb, arb]:
        """Return the sum and the difference of the scores one `step` forwards and backwards along `shifted_axes`."""
        forward, backward = (
            objective.evaluate_score(_shift_location(location, dict.fromkeys(shifted_axes, offset)), use_log=use_log)
            for offset in (step, -step)
        )
        return forward + backward, forward - backward

    center = 2 * objective.evaluate_score(location, use_log=use_log)
    sums, differences = zip(*map(compute_differences, axes), strict=True)
    size = len(axes)
    curvature = arb_mat(size, size)  # minus the Hessian, times step²
    for i in range(size):
        curvature[i, i] = center - sums[i]
        for j in range(i):
            mixed = (sums[i] + sums[j] - center - compute_differences(axes[i], axes[j])[0]) / 2
            curvature[i, j] = curvature[j, i] = mixed
    rows, diagonal_product = curvature.tolist(), arb(1)
    for order in range(1, size + 1):  # Sylvester's criterion, with a margin that excludes a ridge
        diagonal_product *= rows[order - 1][order - 1]
        if not arb_mat([row[:order] for row in rows[:order]]).det() > abs(diagonal_product) * step.sqrt():
            return None
    solution = curvature.solve(arb_mat([[difference * step / 2] for difference in differences]), nonstop=True)
    return {axis: entry.mid() for axis, entry in zip(axes, solution.entries(), strict=True)}
