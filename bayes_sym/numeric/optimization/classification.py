"""Refine the best candidates of a multistart search, and classify the maximum as unique, tied, flat or unattained."""

from __future__ import annotations

from contextlib import suppress
from itertools import product

from flint import arb, fmpq

from bayes_sym.numeric.evaluation.symbols import analyze_symbols
from bayes_sym.numeric.optimization.growth import increases_along_ray
from bayes_sym.numeric.optimization.local import refine_maximum
from bayes_sym.numeric.optimization.objective import Candidate, Location, Objective, replace_coordinate
from bayes_sym.numeric.optimization.univariate import Optimum
from bayes_sym.numeric.univariate.breakpoints import Breakpoints
from bayes_sym.numeric.values import EvaluationError, UnknownValueError, Value, get_midpoint, to_ball

_MAX_REFINED = 6


def classify_maximum(
    objective: Objective, candidates: list[Candidate], scans: list[Optimum | None], bits: int
) -> Optimum:
    """Refine the best `candidates`, and determine whether the maximum is unique, tied, flat or unattained.

    `scans` holds the maximum along each axis through the best candidate.
    """
    best = candidates[0]
    axis_maxima = {axis: scan for axis, scan in enumerate(scans) if scan is not None and not scan.value < best.value}
    first = _refine_candidate(objective, best, bits)
    if first is None:
        is_open = any(scan.status == "unattained" for scan in axis_maxima.values())
        if is_open or increases_along_ray(objective, best):
            return Optimum("unattained", tuple(best.location), best.value)
    for axis, scan in axis_maxima.items():
        if scan.status == "flat":
            plateau = tuple(replace_coordinate((first or best).location, axis, value) for value in scan.locations)
            return Optimum("flat", plateau[0], best.value, plateau)
    if first is None:
        return _confirm_ridge(objective, best.location, bits)
    refined = [first]
    for candidate in [other for other in candidates[1:] if are_values_close(other.value, best.value)][:_MAX_REFINED]:
        result = _refine_candidate(objective, candidate, bits)
        if result is None and not candidate.value < first.value - abs(first.value) * 1e-12:
            raise UnknownValueError("a second maximum of about the same value could not be refined")
        if result is not None and not any(is_same_maximum(objective, result, other) for other in refined):
            refined.append(result)
    maxima = [result for result in refined if not any(other.value > result.value for other in refined)]
    locations = tuple(
        sorted((tuple(result.location) for result in maxima), key=lambda key: list(map(get_midpoint, key)))
    )
    return Optimum("tied" if len(maxima) > 1 else "unique", locations[0], maxima[0].value, locations, locations)


def _refine_candidate(objective: Objective, candidate: Candidate, bits: int) -> Candidate | None:
    """Refine `candidate` as a smooth maximum, or else with its coordinates fixed at adjacent kinks and bounds."""
    if (result := refine_maximum(objective, candidate.location, bits)) is not None:
        return result
    location, fixed_axes, has_kink = candidate.location, [], False
    for axis, domain in enumerate(objective.domains):
        # At most one coordinate is fixed at a kink: two could lie on one kink that is not parallel to an axis.
        kinks = [] if has_kink else find_special_values(objective, location, axis)
        for position in (*domain.boundary_values, *kinks):
            snapped = replace_coordinate(location, axis, position)
            is_adjacent = abs(location[axis] - position) * 10**4 < abs(position) + 1
            if is_adjacent and not objective.evaluate_score(snapped, use_log=False) < candidate.value:
                location, has_kink = snapped, has_kink or position in kinks
                fixed_axes.append(axis)
                break
    result = refine_maximum(objective, location, bits, fixed_axes) if fixed_axes else None
    return result if result and _is_profile_maximum(objective, result, fixed_axes, bits) else None


def _is_profile_maximum(objective: Objective, candidate: Candidate, fixed_axes: list[int], bits: int) -> bool:
    """Return whether each small feasible shift of a fixed coordinate lowers the maximum over the other ones."""
    for axis, offset in product(fixed_axes, (fmpq(1, 10**9), fmpq(-1, 10**9))):
        position = get_midpoint(candidate.location[axis])
        shifted = replace_coordinate(candidate.location, axis, position + offset * (abs(position) or 1))
        if objective.evaluate_at(shifted) is not None:
            neighbor = refine_maximum(objective, shifted, bits, fixed_axes)
            if neighbor is None or not neighbor.value < candidate.value:
                return False
    return True


def _confirm_ridge(objective: Objective, location: Location, bits: int) -> Optimum:
    """Return a flat optimum if a profile of `objective` is constant near `location`, or raise."""
    for axis in range(len(location)):
        first = refine_maximum(objective, location, bits, (axis,))
        for offset in (fmpq(1, 100), fmpq(-1, 100)) if first else ():
            position = get_midpoint(location[axis])
            shifted = replace_coordinate(location, axis, position + offset * (abs(position) + offset**2))
            second = refine_maximum(objective, shifted, bits, (axis,))
            if first and second and first.value.overlaps(second.value):
                return Optimum("flat", first.location, first.value, (first.location, second.location))
    raise UnknownValueError("Newton's method finds no maximum inside the range")


def find_special_values(objective: Objective, location: Location, axis: int) -> list[Value]:
    """Return the breakpoints along `axis` through `location` and the data values, sorted, if they are in range."""
    scope, domain = objective.scope, objective.domains[axis]
    objective.bind_location(location)
    breakpoints = Breakpoints(objective.names[axis], scope, *objective.get_bounds(axis))
    special = {get_midpoint(position) for position in breakpoints.add_expr(objective.body, inside=True).get_sorted()}
    for key in analyze_symbols(objective.body).keys:
        for index in range(1, min(scope.sequence_length, 1000) + 1) if key.endswith("[]") else ():
            with suppress(EvaluationError):
                if type(element := scope[key](index)) is fmpq:
                    special.add(element)
    return sorted(filter(domain.contains_interior, special))


def is_same_maximum(objective: Objective, first: Candidate, second: Candidate) -> bool:
    """Return whether two candidates are adjacent, with no lower value of `objective` halfway between them."""
    pairs = list(zip(first.location, second.location, strict=True))
    if not all(abs(to_ball(a - b)) * 10**5 <= abs(a) + abs(b) + fmpq(1, 100) for a, b in pairs):
        return False
    halfway_value = objective.evaluate_at([(a + b) / 2 for a, b in pairs])
    lower_value = first.value.min(second.value)
    return halfway_value is None or halfway_value > lower_value or are_values_close(halfway_value, lower_value)


def are_values_close(first: arb, second: arb) -> bool:
    """Return whether two objective values agree to the accuracy of the local search."""
    if first > 0 and second > 0:
        first, second = first.log(), second.log()
    return not abs(first - second) * 10**7 > abs(first) + abs(second) + 1
