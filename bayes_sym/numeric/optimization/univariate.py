"""Global maximization in one variable over the domain that the assumptions define, endpoints included."""

from __future__ import annotations

from functools import partial
from typing import Literal, NamedTuple

from flint import fmpq

from bayes_sym.core.expr import Expr
from bayes_sym.numeric.evaluation.loops import Function, bind_as_function
from bayes_sym.numeric.evaluation.scales import get_scale_bits, make_huge_number, try_evaluate
from bayes_sym.numeric.evaluation.scope import Scope
from bayes_sym.numeric.evaluation.symbols import analyze_symbols
from bayes_sym.numeric.integration.narrow_peaks import find_narrow_peaks
from bayes_sym.numeric.optimization.growth import is_unbounded_near
from bayes_sym.numeric.optimization.peaks import Peak, build_integer_grid, build_search_grid, find_peaks
from bayes_sym.numeric.sampling.domains import Constraint, Domain
from bayes_sym.numeric.values import (
    UndefinedError,
    UnknownValueError,
    Value,
    find_simplest_fraction,
    get_midpoint,
    is_infinite,
    is_zero,
    to_ball,
)

Status = Literal["unique", "tied", "flat", "unattained"]


class Optimum(NamedTuple):
    """The result of a maximization. In several variables, each location is a tuple."""

    status: Status
    location: Value
    value: Value
    locations: tuple[Value, ...] = ()  # all global maximizers found
    local_maxima: tuple[Value, ...] = ()  # the local maximizers found
    is_unbounded: bool = False  # whether an unattained supremum is infinite


def maximize_along_axis(body: Expr, name: str, scope: Scope, bits: int) -> Optimum:
    """Return the global maximum of `body` over the symbol `name`, located to `bits` bits."""
    constraint = Constraint(name, scope.assumptions, integer=name in analyze_symbols(body).index_symbols)
    domain, estimated = constraint.compute_domain(scope), analyze_symbols(body).is_estimated
    candidates: list[Peak] = []
    isolated_values = list(domain.boundary_values)
    with bind_as_function(body, name, scope) as function:
        for low, high in domain.intervals:
            narrow_peaks = () if estimated else find_narrow_peaks(body, name, low, high, scope)
            positions = build_search_grid(name, (body,), low, high, scope, 6 if estimated else 40, narrow_peaks)
            if domain.integer:
                positions = build_integer_grid(positions, low, high)
                positions = [
                    position
                    for position in positions
                    if name not in analyze_symbols(body).index_symbols or abs(position) < 500
                ]
            elif estimated:
                positions = positions[::4]
            isolated_values = [
                boundary_value
                for boundary_value in isolated_values
                if not (low < boundary_value < high or boundary_value is low or boundary_value is high)
            ]
            candidates += find_peaks(function, domain.add_closed_endpoints(positions, low, high), domain, bits)
        for boundary_value in isolated_values:
            try:
                candidates.append(Peak(boundary_value, function(boundary_value)))
            except UndefinedError:
                continue
        if not candidates:
            raise UndefinedError("the objective has no value in its range")
        best = _select_optimum(candidates)
        if best.status == "unattained" and not estimated and not domain.integer:
            _check_beyond_grid(function, best, domain, get_scale_bits(body, name, scope))
            best = best._replace(is_unbounded=_is_unbounded(function, domain, get_midpoint(best.location)))
    return best


def _is_unbounded(function: Function, domain: Domain, best_position: fmpq) -> bool:
    """Return whether `function` tends to infinity at an endpoint of `domain`, or at a pole near `best_position`."""
    tolerance = abs(best_position) / 10**12 + fmpq(1, 10**15)
    pole = find_simplest_fraction(best_position - tolerance, best_position + tolerance)
    approaches = [(pole, side) for side in (1, -1) if domain.contains_interior(pole)]
    approaches += [pair for interval in domain.intervals for pair in zip(interval, (1, -1), strict=True)]
    return any(is_unbounded_near(partial(try_evaluate, function), *pair) for pair in approaches)


def _check_beyond_grid(function: Function, best: Optimum, domain: Domain, scale: float) -> None:
    """Raise `UnknownValueError` if an objective that increases up to the end of the grid may decrease beyond it."""
    for endpoint, side in ((domain.intervals[0][0], 1), (domain.intervals[-1][1], -1)):
        if is_infinite(endpoint) and best.location * side < -(2**100):
            value = try_evaluate(function, -side * make_huge_number())
        elif is_zero(endpoint) and 0 < best.location * side * 2**100 < 1:
            value = try_evaluate(function, side / make_huge_number())
        else:
            continue
        if scale > 100 or value is not None and value < best.value:
            raise UnknownValueError("the optimum lies beyond the search range")


def _select_optimum(candidates: list[Peak]) -> Optimum:
    distinct: list[Peak] = []
    for peak in sorted(candidates, key=lambda peak: peak.kind == "open"):
        if not any(to_ball(peak.location).overlaps(to_ball(other.location)) for other in distinct):
            distinct.append(peak)
    maxima = [peak for peak in distinct if not any(other.value > peak.value for other in distinct)]
    attained = [peak for peak in maxima if peak.kind != "open"]
    kinds = {peak.kind for peak in attained}
    status: Status = "tied" if len(attained) > 1 else "unique"
    if not attained or "flat" in kinds:
        status = "flat" if attained else "unattained"
    local_maxima = sorted((peak.location for peak in distinct if peak.kind != "open"), key=get_midpoint)
    first = (attained or maxima)[0]
    return Optimum(
        status,
        first.location,
        first.value,
        tuple(sorted((p.location for p in attained), key=get_midpoint)),
        tuple(local_maxima),
    )
