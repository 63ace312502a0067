"""Integrate functions against an unnormalized density, refining the rule until two resolutions agree."""

from __future__ import annotations

import math
from functools import cached_property
from itertools import product

import numpy as np
from flint import arb

from bayes_sym import numeric
from bayes_sym.core.expr import ONE, Expr
from bayes_sym.inference.cubature.error_bounds import Estimate
from bayes_sym.inference.cubature.grids import Grid, Standardization
from bayes_sym.inference.cubature.integrand import Array, Integrand
from bayes_sym.inference.cubature.modes import Mode, find_modes
from bayes_sym.inference.cubature.switches import find_switches
from bayes_sym.inference.cubature.tails import check_domain, check_tails
from bayes_sym.runtime.precision import working_precision

TOLERANCE = 8e-12  # on the relative difference between two resolutions
_TAIL_FRACTION = 1e-15  # of the integral, beyond each face of the box
_MAX_WEIGHTED_ERROR = 2e-11  # of a float evaluation, relative to the largest term of the rule
_INITIAL_BOUND = 3.5
_MAX_BOUND = 220.0
_COARSE_RESOLUTION = 1.25
_INITIAL_RESOLUTION = 2.6
_REFINEMENT = 1.35
_MAX_LEVELS = {1: 18, 2: 9, 3: 6}  # by dimension

ignore_float_errors = np.errstate(all="ignore")


class Integrator:
    """Integrates over the axes of `integrand`. It raises `DivergenceError` or `UnknownValueError` for no value."""

    def __init__(self, integrand: Integrand) -> None:
        self.integrand = integrand
        self._grids: dict[object, tuple[Grid, Estimate]] = {}

    @cached_property
    @ignore_float_errors
    def modes(self) -> list[Mode]:
        return find_modes(self.integrand)

    @cached_property
    def standardization(self) -> Standardization:
        return Standardization(self.integrand, self.modes[0])

    @cached_property
    def switches(self) -> tuple[Expr, ...]:
        return find_switches(self.integrand, (self.integrand.log_density, *self.integrand.constraints))

    @ignore_float_errors
    def check_convergence(self, function: Expr = ONE) -> None:
        """Raise an error unless `function` times the density decays along every ray from the largest mode."""
        check_tails(self.integrand, self.modes[0], self.integrand.transform(function))

    @cached_property
    @ignore_float_errors
    def box(self) -> Array:
        """The bounds on each position, outside which the density is negligible."""
        self.check_convergence()
        centers = self.standardization.to_positions(np.array([mode.center for mode in self.modes]))
        box = np.stack([centers.min(axis=0) - _INITIAL_BOUND, centers.max(axis=0) + _INITIAL_BOUND], axis=1)
        return self._extend_box(box, ONE, self.switches)

    @cached_property
    @ignore_float_errors
    def resolutions(self) -> Array:
        """The initial number of nodes per unit on each axis, which resolves every mode."""
        to_positions, widths = self.standardization.to_positions, []
        for mode in self.modes:
            jacobian = (to_positions(mode.center + mode.basis.T / 8) - to_positions(mode.center[None])).T * 8
            widths.append(1 / np.linalg.norm(np.linalg.pinv(jacobian), axis=0))
        return np.maximum(_INITIAL_RESOLUTION, 1.2 / np.min(widths, axis=0))

    @cached_property
    def log_normalizer(self) -> arb:
        """The logarithm of the integral of the density."""
        total = self._integrate(ONE, self.box, self.switches)
        with working_precision(128):
            return total.log() + self.modes[0].log_mass

    @ignore_float_errors
    def compute_expectation(self, function: Expr) -> arb:
        """Return the expectation of `function` of the variables under the normalized density."""
        log_normalizer, factor = self.log_normalizer, self.integrand.transform(function)
        check_domain(self.integrand, self.modes[0], factor)
        self.check_convergence(function)
        switches = tuple(dict.fromkeys(self.switches + find_switches(self.integrand, (factor,))))
        total = self._integrate(factor, self._extend_box(self.box, factor, switches), switches)
        with working_precision(128):
            return total * (self.modes[0].log_mass - log_normalizer).exp()

    def evaluate_density(self, coordinates: Array, log_weights: Array) -> Estimate:
        """Return the density times the weights, relative to the mass of the largest mode."""
        estimate = self.integrand.evaluate_log_density(coordinates)
        log_scales = log_weights - self.modes[0].log_mass
        lower_bounds = estimate.value - estimate.error + log_scales
        largest = np.max(lower_bounds, initial=-700.0, where=np.isfinite(lower_bounds))
        log_errors = estimate.value + estimate.error + np.log(np.minimum(estimate.error, 1)) + log_scales
        is_inexact = ~(log_errors < largest + math.log(_MAX_WEIGHTED_ERROR))
        self.integrand.refine_estimate(self.integrand.log_density, coordinates, estimate, is_inexact)
        value = np.exp(estimate.value + log_scales)
        return Estimate(value, np.exp(estimate.value + estimate.error + log_scales) * np.minimum(estimate.error, 1))

    def evaluate_terms(
        self, factor: Expr, box: Array, resolutions: Array, switches: tuple[Expr, ...]
    ) -> tuple[Grid, Estimate]:
        """Return a rule, and its terms for the density times the transformed `factor`."""
        key = box.tobytes(), resolutions.tobytes(), switches
        if key not in self._grids:
            grid = self.standardization.build_grid(box, resolutions, switches)
            self._grids[key] = grid, self.evaluate_density(grid.coordinates, grid.log_weights)
        grid, density = self._grids[key]
        terms = Estimate(density.value.copy(), density.error.copy())
        if factor != ONE:
            is_positive = density.value != 0
            coordinates, weights = grid.coordinates[is_positive], density.value[is_positive]
            estimate = self.integrand.evaluate_floats(factor, coordinates)
            lower_bounds = weights * (np.abs(estimate.value) - estimate.error)
            largest = np.max(lower_bounds, initial=0.0, where=np.isfinite(lower_bounds))
            is_inexact = ~(weights * estimate.error <= largest * _MAX_WEIGHTED_ERROR / 10)
            self.integrand.refine_estimate(factor, coordinates, estimate, is_inexact)
            terms.value[is_positive] *= estimate.value
            terms.error[is_positive] = terms.error[is_positive] * np.abs(estimate.value) + weights * estimate.error
        if not np.all(np.isfinite(terms.value)):
            raise numeric.UnknownValueError("the integrand cannot be evaluated on part of the parameters' range")
        return grid, terms

    def _extend_box(self, box: Array, factor: Expr, switches: tuple[Expr, ...]) -> Array:
        """Return `box` with each face moved out until the integrand next to it is negligible."""
        box = box.copy()
        while True:
            resolutions = self.resolutions * _COARSE_RESOLUTION / _INITIAL_RESOLUTION
            grid, terms = self.evaluate_terms(factor, box, resolutions, switches)
            magnitudes = np.abs(terms.value)
            if not magnitudes.any() and np.abs(box).max() > 4 * _INITIAL_BOUND:
                raise numeric.UnknownValueError("the value is 0, or too small to be computed")
            fractions = self._measure_faces(box, grid, magnitudes) / magnitudes.sum()
            is_open = ~(fractions <= _TAIL_FRACTION)
            if not is_open.any():
                return box
            box[is_open] += (np.array([-1, 1]) * np.ceil(np.abs(box) / 5))[is_open]
            if np.abs(box).max() > _MAX_BOUND:
                raise numeric.UnknownValueError("the tails are too heavy, or the integral diverges")

    def _measure_faces(self, box: Array, grid: Grid, magnitudes: Array) -> Array:
        """Return the sum of `magnitudes` in the outermost layer of `grid` at each face of `box`."""
        totals = np.zeros_like(box)
        for (index, axis), side in product(enumerate(self.integrand.axes), (0, 1)):
            positions = grid.positions[:, index]
            outermost = positions.argmax() if side else positions.argmin()
            if axis.is_integer:
                value = axis.to_values(grid.coordinates[outermost, index])
                is_complete = abs(value - (axis.low, axis.high)[side]) < 0.5
                is_layer = np.abs(positions - positions[outermost]) < (0 if is_complete else 0.3)
            else:
                is_layer = np.abs(positions - box[index, side]) < 0.5
            totals[index, side] = magnitudes[is_layer].sum()
        return totals

    @ignore_float_errors
    def _integrate(self, factor: Expr, box: Array, switches: tuple[Expr, ...]) -> arb:
        previous = math.nan
        for level in range(_MAX_LEVELS[len(box)]):
            grid, terms = self.evaluate_terms(factor, box, self.resolutions * _REFINEMENT**level, switches)
            total, magnitudes = float(terms.value.sum()), np.abs(terms.value)
            difference, previous = abs(total - previous), total
            if difference <= TOLERANCE * abs(total) + 1e-15 * magnitudes.sum():
                truncation = self._measure_faces(box, grid, magnitudes).sum()
                rounding = np.linalg.norm(terms.error) / 2 + 1e-15 * magnitudes.sum()
                return arb(total, difference + float(truncation + rounding))
        raise numeric.UnknownValueError("the rule does not converge to 10 digits")
