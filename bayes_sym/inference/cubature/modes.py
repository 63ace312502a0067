"""Find where a density has its mass: its modes, each with a basis in which the density has unit width."""

from __future__ import annotations

from collections.abc import Callable
from itertools import combinations
from typing import NamedTuple

import numpy as np

from bayes_sym import numeric
from bayes_sym.inference.cubature.integrand import Array, Integrand

NEGLIGIBLE_LOG_RATIO = 36
_MAX_ITERATION_COUNT = 50
_MAX_DATA_CANDIDATE_COUNT = 120
_STEP_MULTIPLIERS = np.array([8, 3, 1, 0.5, 0.2, 0.05, 0.01])
_MAGNITUDES = 10.0 ** np.arange(-3, 9.1, 0.5)
_UNBOUNDED_CANDIDATES = np.concatenate([-_MAGNITUDES, [0.0], _MAGNITUDES])
_LOGARITHMIC_CANDIDATES = np.concatenate([np.arange(-24, 24.1, 2), np.arange(-3.75, 4, 0.5)])

Objective = Callable[[Array], Array]


class Mode(NamedTuple):
    center: Array
    basis: Array  # each column is about one standard deviation long
    log_density: float

    @property
    def log_mass(self) -> float:
        return self.log_density + float(np.linalg.slogdet(self.basis)[1])


def find_modes(integrand: Integrand) -> list[Mode]:
    """Return the distinct modes of `integrand` whose mass is not negligible, the largest first."""

    def evaluate(coordinates: Array) -> Array:
        estimate = integrand.evaluate_log_density(coordinates)
        lower_bounds = estimate.value - estimate.error
        best = np.max(lower_bounds, initial=-np.inf, where=np.isfinite(lower_bounds))
        is_inexact = (estimate.error > 1e-3) & (estimate.value + estimate.error > best - 3) & (estimate.error < 1e6)
        integrand.refine_estimate(integrand.log_density, coordinates, estimate, is_inexact)
        values = estimate.value - estimate.error + integrand.compute_integer_log_jacobian(coordinates)
        return np.where(np.isfinite(values), values, -np.inf)

    modes: list[Mode] = []
    for start in _choose_starts(integrand, evaluate):
        if (mode := _climb(evaluate, start, modes)) is not None:
            modes.append(mode)
    if not modes:
        raise numeric.UnknownValueError("no value of the parameters was found at which the density is positive")
    modes.sort(key=lambda mode: -mode.log_mass)
    return [mode for mode in modes if mode.log_mass > modes[0].log_mass - NEGLIGIBLE_LOG_RATIO]


def locate_peak(integrand: Integrand, mode: Mode) -> Array:
    """Return the center of `mode`. In one variable, it is refined to the maximum of a local interpolant."""
    if len(mode.center) > 1:
        return mode.center
    offsets = np.polynomial.chebyshev.chebpts1(11)
    with np.errstate(all="ignore"):
        values = integrand.evaluate_log_density(mode.center + offsets[:, None] * mode.basis[0] / 2).value
    if not np.all(np.isfinite(values)):
        return mode.center
    roots = np.polynomial.Chebyshev.fit(offsets, values - values.max(), len(offsets) - 1).deriv().roots()
    offset = roots[np.abs(roots).argmin()]
    return mode.center + offset.real * mode.basis[0] / 2 if abs(offset) < 1 else mode.center


def _list_candidates(integrand: Integrand, index: int) -> Array:
    """Return sorted coordinates for the axis `index`: every order of magnitude, and quantiles of the data."""
    axis = integrand.axes[index]
    candidates = [_UNBOUNDED_CANDIDATES if axis.is_unbounded else _LOGARITHMIC_CANDIDATES]
    for column in integrand.columns.values():
        values = np.unique(column.value)
        candidates.append(axis.to_coordinates(values[:: 1 + len(values) // _MAX_DATA_CANDIDATE_COUNT]))
    merged = np.unique(np.concatenate(candidates))
    return merged[np.isfinite(merged)]


def _choose_starts(integrand: Integrand, evaluate: Objective) -> Array:
    """Return the starting points of the local searches, the most promising first."""
    candidates = [_list_candidates(integrand, index) for index in range(len(integrand.axes))]
    if len(candidates) == 1:
        points = candidates[0][:, None]
        values = np.pad(evaluate(points), 1, constant_values=-np.inf)
        peaks = np.flatnonzero((values[1:-1] > values[:-2]) & (values[1:-1] >= values[2:]))
        return points[peaks[np.argsort(-values[peaks + 1])][:24]]
    generator = np.random.default_rng(0)
    points = np.stack([generator.choice(column, 400) for column in candidates], axis=1)
    starts = np.vstack([np.zeros(len(candidates)), points[np.argsort(-evaluate(points))[:7]]])
    for start in starts[:2]:
        for index in [*range(len(candidates))] * 2:
            line = np.tile(start, (len(candidates[index]) + 1, 1))
            line[1:, index] = candidates[index]
            start[:] = line[np.argmax(evaluate(line))]
    return starts


def _climb(evaluate: Objective, center: Array, known_modes: list[Mode]) -> Mode | None:
    """Ascend from `center` by Newton steps on a stencil of unit width, which also suits a density with corners.

    Return `None` if the density is zero at `center`, or if the path reaches one of `known_modes`.
    """
    dimension = len(center)
    identity, pairs = np.eye(dimension), list(combinations(range(dimension), 2))
    diagonals = np.array([identity[i] + identity[j] for i, j in pairs]).reshape(-1, dimension)
    stencil = np.vstack([identity, -identity, diagonals, -diagonals])
    basis, value = np.diag(0.05 * np.abs(center) + 0.05), evaluate(center[None])[0]
    if value == -np.inf:
        return None
    for _ in range(_MAX_ITERATION_COUNT):
        if any(np.linalg.norm(np.linalg.lstsq(mode.basis, center - mode.center)[0]) < 0.7 for mode in known_modes):
            return None
        neighbors = center + stencil @ basis.T
        neighbor_values = evaluate(neighbors)
        drops = np.minimum(np.where(neighbor_values == -np.inf, 1.0, value - neighbor_values), 1e12)
        forward, backward, *mixed = np.split(drops, np.cumsum([dimension, dimension, len(pairs)]))
        curvature = np.diag(forward + backward)
        for (i, j), total in zip(pairs, mixed[0] + mixed[1], strict=True):
            curvature[i, j] = curvature[j, i] = (total - curvature[i, i] - curvature[j, j]) / 2
        eigenvalues, eigenvectors = np.linalg.eigh(curvature)
        rescaling = eigenvectors / np.sqrt(np.maximum(np.abs(eigenvalues), 1 / 9))
        step = basis @ rescaling @ rescaling.T @ (backward - forward) / 2
        trials = center + _STEP_MULTIPLIERS[:, None] * step
        points, values = np.vstack([trials, neighbors]), np.concatenate([evaluate(trials), neighbor_values])
        gain = values.max() - value
        if gain > 0:
            center, value = points[values.argmax()], values.max()
        basis = basis @ (eigenvectors / np.clip(np.abs(eigenvalues), 1 / 9, 400) ** 0.4)
        if gain < 0.01 and np.all(np.abs(np.log(np.abs(eigenvalues))) < 0.5) or np.abs(center).max() > 1e30:
            break
    return Mode(center, basis, value)
