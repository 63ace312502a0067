"""Quantiles and highest-density regions of an interpolant. All functions must run inside `precision(WORKING_BITS)`."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterator
from fractions import Fraction
from typing import NamedTuple

from flint import arb

from bayes_sym import numeric
from bayes_sym.inference.posterior.interpolation.interpolant import Interpolant
from bayes_sym.inference.posterior.interpolation.panels import find_bracketed_root, get_chebyshev_basis


class _Crossing(NamedTuple):
    """A point where the density crosses a level."""

    abscissa: arb
    cumulative_mass: arb
    is_accurate: bool


def compute_quantile(interpolant: Interpolant, probability: Fraction) -> arb:
    """Return the abscissa that has `probability` below it. Raises `numeric.Unknown` if it is ill-conditioned."""
    mass = _scale_probability(interpolant, probability)
    index = bisect_right(interpolant.cumulative_masses, mass.mid()) - 1
    if not 0 <= index < len(interpolant.panels):
        raise numeric.UnknownValueError("the quantile lies outside the interpolated range")
    panel, panel_mass = interpolant.panels[index], mass - interpolant.cumulative_masses[index]
    coordinate = find_bracketed_root(lambda trial: panel.compute_mass(trial) - panel_mass, arb(-1), arb(1))
    if not panel.polynomial(coordinate) * panel.width > 1e-15:
        raise numeric.UnknownValueError(
            "the density is almost zero around the quantile, which is therefore ill-conditioned"
        )
    return panel.map_coordinate(coordinate) + arb(0, 1e-24 / panel.polynomial(coordinate))


def compute_highest_density_region(interpolant: Interpolant, probability: Fraction) -> list[arb]:
    """Return the endpoints of the superlevel set that has `probability`; none if the density is flat at that level."""
    mass = _scale_probability(interpolant, probability)
    values = [value for panel in interpolant.panels for value in panel.samples]

    def compute_residual(log_level: arb) -> arb:
        masses = [crossing.cumulative_mass for crossing in _find_crossings(interpolant, arb(log_level).exp())]
        return sum(masses[1::2], arb(0)) - sum(masses[::2], arb(0)) - mass

    min_level = max(min(values), max(values) * 1e-200)
    log_level = find_bracketed_root(compute_residual, arb(min_level).log() - 0.01, arb(max(values)).log() + 0.01)
    if not abs(compute_residual(log_level)) < 1e-21:
        return []
    crossings = list(_find_crossings(interpolant, log_level.exp()))
    if not all(crossing.is_accurate for crossing in crossings):
        raise numeric.UnknownValueError("an endpoint of the region lies outside the interpolated range")
    return [crossing.abscissa for crossing in crossings]


def _scale_probability(interpolant: Interpolant, probability: Fraction) -> arb:
    return arb(probability.numerator) / probability.denominator * interpolant.mass


def _find_crossings(interpolant: Interpolant, level: arb) -> Iterator[_Crossing]:
    """Yield the boundary points of the set where the scaled density exceeds `level`, in increasing order."""
    threshold, coordinates = float(level), [arb(-1), *get_chebyshev_basis().nodes, arb(1)]
    is_above = interpolant.panels[0].samples[0] > threshold
    if is_above:
        yield _Crossing(interpolant.bounds[0], arb(0), _extends_to_bound(interpolant, 0))
    for panel, cumulative_mass in zip(interpolant.panels, interpolant.cumulative_masses, strict=False):
        if (min(panel.samples) > threshold) if is_above else (max(panel.samples) <= threshold):
            continue
        for index, value in enumerate(panel.samples):
            if (value > threshold) == is_above:
                continue
            is_above, coordinate = not is_above, coordinates[0]
            if index:
                coordinate = find_bracketed_root(panel.polynomial - level, coordinates[index - 1], coordinates[index])
            abscissa = panel.map_coordinate(coordinate)
            is_accurate = (
                not index
                or level * panel.width > 1e-6
                or abs(interpolant.evaluate_scaled(abscissa) / level - 1) < 1e-22
            )
            mass = cumulative_mass + panel.compute_mass(coordinate)
            yield _Crossing(abscissa + arb(0, panel.width * 1e-23), mass, is_accurate)
    if is_above:
        yield _Crossing(interpolant.bounds[1], interpolant.mass, _extends_to_bound(interpolant, 1))


def _extends_to_bound(interpolant: Interpolant, side: int) -> bool:
    """Return whether a density that exceeds a level at the outermost panel on `side` does so up to the bound."""
    panel = interpolant.panels[-side]
    touches_bound = panel[side] == interpolant.bounds[side].mid() and panel.width * panel.samples[-side] > 1e-18
    return interpolant.is_rising[side] or touches_bound
