"""Quantiles and the highest-density interval of a marginal density, and points for plotting it."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache, partial
from itertools import pairwise

import numpy as np
from flint import arb
from numpy.polynomial import legendre

from bayes_sym import numeric
from bayes_sym.core.expr import ONE
from bayes_sym.inference.cubature.grids import get_gauss_rule
from bayes_sym.inference.cubature.integrand import Array
from bayes_sym.inference.cubature.integrator import Integrator, ignore_float_errors

_NODE_COUNTS = (20, 27, 36, 48)  # per panel; two consecutive interpolants must agree
_PLOT_TAIL_PROBABILITY = 0.002


class Interpolant:
    """The normalized marginal density of the position on the first axis, as a Legendre series on each panel."""

    def __init__(self, integrator: Integrator, node_count: int) -> None:
        self._standardization, self._axis = integrator.standardization, integrator.integrand.axes[0]
        bounds, resolution = integrator.box[0], integrator.resolutions[0]
        breakpoints = self._standardization.find_breakpoints(
            np.zeros((1, len(integrator.box))), 0, bounds, integrator.switches
        )
        uniform_edges = np.linspace(bounds[0], bounds[1], int((bounds[1] - bounds[0]) * resolution / 4.5) + 2)
        self.edges = np.unique(np.concatenate([uniform_edges, breakpoints[0]]))
        nodes, self._half_widths = get_gauss_rule(node_count)[0], np.diff(self.edges) / 2
        self.positions = (self.edges[:-1, None] + self._half_widths[:, None] * (nodes + 1)).ravel()
        resolutions = integrator.resolutions * (node_count / 12)
        grid = self._standardization.build_grid(integrator.box, resolutions, integrator.switches, self.positions)
        terms = integrator.evaluate_density(grid.coordinates, grid.log_weights).value
        values = np.bincount(np.searchsorted(self.positions, grid.positions[:, 0]), terms, len(self.positions))
        series = np.linalg.solve(legendre.legvander(nodes, node_count - 1), values.reshape(-1, node_count).T)
        masses = 2 * series[0] * self._half_widths
        self._series, self._cumulative = series / masses.sum(), np.concatenate([[0], masses.cumsum()]) / masses.sum()
        self._antiderivatives = legendre.legint(self._series, lbnd=-1) * self._half_widths
        self.log_densities = np.log(values / masses.sum()) - self._compute_log_jacobian(self.positions)

    def _compute_log_jacobian(self, positions: Array) -> Array:
        coordinates = self._standardization.to_first_coordinate(positions)
        return self._standardization.compute_log_jacobian(0, positions) + self._axis.compute_log_jacobian(coordinates)

    def _evaluate_series(self, series: Array, positions: Array) -> tuple[Array, Array]:
        panels = np.clip(np.searchsorted(self.edges, positions) - 1, 0, len(self.edges) - 2)
        local = (positions - self.edges[panels]) / self._half_widths[panels] - 1
        return legendre.legval(local, series[:, panels], tensor=False), panels

    def compute_probabilities(self, positions: Array) -> Array:
        values, panels = self._evaluate_series(self._antiderivatives, positions)
        return self._cumulative[panels] + values

    def compute_densities(self, positions: Array) -> Array:
        """Return the density of the variable itself at `positions`."""
        return self._evaluate_series(self._series, positions)[0] * np.exp(-self._compute_log_jacobian(positions))

    def find_positions(self, probabilities: Array) -> Array:
        """Return the positions that have `probabilities` below them, by Newton steps within a bracket."""
        panels = np.clip(np.searchsorted(self._cumulative, probabilities) - 1, 0, len(self.edges) - 2)
        low, high = self.edges[panels], self.edges[panels + 1]
        positions = (low + high) / 2
        for _ in range(60):
            residuals = self.compute_probabilities(positions) - probabilities
            if np.abs(residuals).max() < 4e-16:
                break
            low, high = np.where(residuals < 0, positions, low), np.where(residuals < 0, high, positions)
            trials = positions - residuals / self._evaluate_series(self._series, positions)[0]
            positions = np.where((low <= trials) & (trials <= high), trials, (low + high) / 2)
        return positions

    def to_values(self, positions: Array) -> Array:
        return self._axis.to_values(self._standardization.to_first_coordinate(positions))

    def find_highest_density_interval(self, level: float) -> Array:
        """Return the endpoints of the interval of probability `level` that have equal density."""

        def find_endpoints(lower_tails: Array) -> tuple[Array, Array]:
            return self.find_positions(lower_tails), self.find_positions(lower_tails + level)

        low, high = 1e-6 * (1 - level), (1 - 1e-6) * (1 - level)
        left, right = map(self.compute_densities, find_endpoints(np.array([low, high])))
        if left[0] > right[0] or left[1] < right[1]:  # the density is highest at an endpoint of the range
            is_falling = left[0] > right[0]
            [inner] = self.find_positions(np.array([level if is_falling else 1 - level]))
            start, end = (-np.inf, inner) if is_falling else (inner, np.inf)
        else:
            for _ in range(10):
                lower_tails = np.linspace(low, high, 65)
                left, right = map(self.compute_densities, find_endpoints(lower_tails))
                index = min(max(int(np.argmax(np.append(left >= right, True))), 2), 63)
                low, high = lower_tails[[index - 2, index + 1]]
            [inner], [end] = find_endpoints(np.array([(low + high) / 2]))
            start = inner
        threshold = np.log(self.compute_densities(np.array([inner]))[0])
        is_inside = (start < self.positions) & (self.positions < end)
        if np.any(np.where(is_inside, threshold - self.log_densities, self.log_densities - threshold) > 1e-6):
            raise numeric.UnknownValueError("the region of highest density is not one interval")
        return self.to_values(np.array([start, end]))


class QuantileSolver:
    """Computes each summary from two interpolants of the density of `integrator`, whose difference is the error."""

    @ignore_float_errors
    def __init__(self, integrator: Integrator) -> None:
        self._integrator = integrator
        self._get_interpolant = cache(partial(Interpolant, integrator))

    @ignore_float_errors
    def compute_quantiles(self, *probabilities: float) -> tuple[arb, ...]:
        if self._integrator.integrand.axes[0].is_integer:
            return tuple(map(self._find_integer_quantile, probabilities))
        return self._compare(lambda each: each.to_values(each.find_positions(np.array(probabilities))))

    @ignore_float_errors
    def compute_highest_density_interval(self, level: float) -> tuple[arb, ...]:
        return self._compare(lambda each: each.find_highest_density_interval(level))

    @ignore_float_errors
    def find_integer_mode(self) -> arb:
        """Return the most probable value of a sole integer variable."""
        integrator = self._integrator
        grid, terms = integrator.evaluate_terms(ONE, integrator.box, integrator.resolutions, integrator.switches)
        masses = terms.value / np.exp(grid.log_weights)
        is_best = masses > masses.max() * (1 - 1e-9)
        if is_best.sum() > 1 or grid.log_weights[is_best][0] != 0:
            raise numeric.UnknownValueError("the largest probability is not isolated among the terms that were summed")
        return arb(round(integrator.integrand.axes[0].to_values(grid.coordinates[is_best][0, 0])))

    def _compare(self, compute: Callable[[Interpolant], Array]) -> tuple[arb, ...]:
        estimates = (compute(self._get_interpolant(node_count)) for node_count in _NODE_COUNTS)
        for coarse, fine in pairwise(estimates):
            if np.all(np.abs(fine - coarse) <= 1e-11 * np.abs(fine)):
                break
        errors = 2 * np.abs(fine - coarse) + 1e-13 * np.abs(fine)
        return tuple(map(arb, fine.tolist(), errors.tolist()))

    def _find_integer_quantile(self, probability: float) -> arb:
        """Return the least integer whose cumulative probability reaches `probability`."""
        integrator = self._integrator
        grid, terms = integrator.evaluate_terms(
            ONE, integrator.box, integrator.resolutions * (2 if len(integrator.box) > 1 else 50), integrator.switches
        )
        coordinates, inverse = np.unique(grid.coordinates[:, 0], return_inverse=True)
        values = integrator.integrand.axes[0].to_values(coordinates)
        cumulative = np.bincount(inverse, terms.value).cumsum() / terms.value.sum()
        index = int(np.searchsorted(cumulative, probability))
        if np.any(np.abs(np.diff(values[: index + 2]) - 1) > 1e-6) or np.abs(cumulative - probability).min() < 1e-10:
            raise numeric.UnknownValueError("the quantile is not isolated among the terms that were summed")
        return arb(round(values[index]))


@ignore_float_errors
def tabulate_marginal(integrator: Integrator) -> tuple[tuple[float, float], ...]:
    """Return points on the marginal density or mass function of the first axis, over most of its probability."""
    axis, resolutions = integrator.integrand.axes[0], integrator.resolutions / 2
    resolutions[0] *= 12 if len(resolutions) < 3 else 6
    grid, terms = integrator.evaluate_terms(ONE, integrator.box, resolutions, ())
    coordinates, inverse = np.unique(grid.coordinates[:, 0], return_inverse=True)
    masses, values = np.bincount(inverse, terms.value) / terms.value.sum(), axis.to_values(coordinates)
    cumulative = masses.cumsum()
    is_shown = (cumulative > _PLOT_TAIL_PROBABILITY) & (cumulative - masses < 1 - _PLOT_TAIL_PROBABILITY)
    widths = np.gradient(coordinates) * np.exp(axis.compute_log_jacobian(coordinates))
    heights = masses if axis.is_integer else masses / widths
    return tuple(zip(values[is_shown].tolist(), heights[is_shown].tolist(), strict=True))
