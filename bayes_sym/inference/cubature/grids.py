"""Iterated quadrature rules in standardized coordinates, split at the corners and jumps of the integrand."""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from bayes_sym import numeric
from bayes_sym.core.expr import Expr
from bayes_sym.inference.cubature.integrand import Array, Integrand
from bayes_sym.inference.cubature.modes import Mode

_STRETCH = 2.0  # a position t is _STRETCH sinh(t/_STRETCH) standard deviations from the center
_PANEL_WIDTH = 2.5
_SCAN_POINT_COUNT = 40
_BISECTION_COUNT = 54
_MAX_POINT_COUNT = 3_000_000
_MAX_ENUMERATED_COUNT = 600  # of consecutive integers at unit resolution
_CUTOFF_WIDTH = 2.5
_CUTOFF_RADIUS = 16

get_gauss_rule = cache(np.polynomial.legendre.leggauss)


class Grid(NamedTuple):
    positions: Array  # of shape (point count, axis count)
    coordinates: Array  # as `positions`
    log_weights: Array


class Standardization:
    """A triangular map from positions to coordinates. It centers `mode`, gives it unit width and compresses tails."""

    def __init__(self, integrand: Integrand, mode: Mode) -> None:
        self.integrand, self.center = integrand, mode.center
        factor = np.linalg.qr(mode.basis.T).R.T
        self.factor = factor * np.sign(np.diag(factor))
        for index, axis in enumerate(integrand.axes):
            if axis.is_integer:  # its nodes must not depend on the other axes
                self.factor[index] = np.linalg.norm(self.factor[index]) * (np.arange(len(factor)) == index)

    def to_coordinates(self, positions: Array) -> Array:
        return self.center + _STRETCH * np.sinh(positions / _STRETCH) @ self.factor.T

    def to_first_coordinate(self, positions: Array) -> Array:
        """Return the coordinate on the first axis, which depends only on the `positions` on that axis."""
        return self.center[0] + _STRETCH * np.sinh(positions / _STRETCH) * self.factor[0, 0]

    def to_positions(self, coordinates: Array) -> Array:
        return _STRETCH * np.arcsinh(np.linalg.solve(self.factor, (coordinates - self.center).T).T / _STRETCH)

    def compute_log_jacobian(self, index: int, positions: Array) -> Array:
        return np.log(self.factor[index, index] * np.cosh(positions / _STRETCH))

    def build_grid(self, box: Array, resolutions: Array, switches: Sequence[Expr], first_nodes: Array = None) -> Grid:
        """Return a rule on `box`, with about `resolutions` nodes per unit, split at the zeros of `switches`.

        With `first_nodes`, it is a rule for the other axes at each of these positions on the first.
        """
        positions, log_weights = np.zeros((1, len(box))), np.zeros(1)
        if first_nodes is not None:
            positions = np.pad(first_nodes[:, None], ((0, 0), (0, len(box) - 1)))
            log_weights = self.compute_log_jacobian(0, first_nodes)
        for index, axis in list(enumerate(self.integrand.axes))[first_nodes is not None :]:
            is_enumerated = axis.is_integer and axis.high - axis.low < _MAX_ENUMERATED_COUNT
            breakpoints = self.find_breakpoints(positions, index, box[index], () if is_enumerated else switches)
            if axis.is_integer:
                nodes, log_node_weights = self._build_integer_rule(index, box[index], breakpoints, resolutions[index])
            else:
                nodes, weights = _build_continuous_rule(box[index], breakpoints, resolutions[index])
                log_node_weights = np.log(weights) + self.compute_log_jacobian(index, nodes)
            node_count = nodes.shape[-1]
            if len(positions) * node_count > _MAX_POINT_COUNT:
                raise numeric.UnknownValueError(f"the rule needs more than {_MAX_POINT_COUNT:,} points")
            log_weights = (log_weights[:, None] + log_node_weights).ravel()
            column = np.broadcast_to(nodes, (len(positions), node_count)).ravel()
            positions = np.repeat(positions, node_count, axis=0)
            positions[:, index] = column
            positions, log_weights = positions[log_weights > -np.inf], log_weights[log_weights > -np.inf]
        return Grid(positions, self.to_coordinates(positions), log_weights)

    def find_breakpoints(self, outer: Array, index: int, bounds: Array, switches: Sequence[Expr]) -> Array:
        """Return, for each row of `outer`, the zeros of `switches` on the axis `index`, padded with the upper bound."""
        breakpoints = np.empty((len(outer), 0))
        scan = np.tile(np.linspace(bounds[0], bounds[1], _SCAN_POINT_COUNT), (len(outer), 1))
        for switch in (switch for switch in switches if self.integrand.find_last_axis(switch) == index):

            def is_positive(rows: Array, nodes: Array, switch: Expr = switch) -> Array:
                positions = outer[rows]
                positions[:, index] = nodes
                return self.integrand.evaluate_floats(switch, self.to_coordinates(positions)).value > 0

            nodes = np.sort(np.hstack([scan, breakpoints]))
            signs = is_positive(np.repeat(np.arange(len(outer)), nodes.shape[1]), nodes.ravel()).reshape(nodes.shape)
            changes = signs[:, 1:] != signs[:, :-1]
            rows, columns = np.nonzero(changes)
            low, high = nodes[rows, columns], nodes[rows, columns + 1]
            for _ in range(_BISECTION_COUNT if len(rows) else 0):
                middle = (low + high) / 2
                is_left = is_positive(rows, middle) == signs[rows, columns]
                low, high = np.where(is_left, middle, low), np.where(is_left, high, middle)
            zeros = np.full((len(outer), changes.sum(axis=1).max()), bounds[1])
            zeros[rows, np.cumsum(changes, axis=1)[rows, columns] - 1] = high
            breakpoints = np.hstack([breakpoints, zeros])
        return breakpoints

    def _build_integer_rule(
        self, index: int, bounds: Array, breakpoints: Array, resolution: float
    ) -> tuple[Array, Array]:
        """Return positions and log weights that sum over the integers within `bounds`.

        Away from its ends, a long run is replaced by an integral under a smooth cutoff. By Poisson summation, the
        two agree for terms that vary slowly.
        """
        axis, center, scale = self.integrand.axes[index], self.center[index], self.factor[index, index]

        def to_values(positions: Array) -> Array:
            return axis.to_values(center + scale * _STRETCH * np.sinh(positions / _STRETCH))

        def to_positions(values: Array) -> Array:
            return _STRETCH * np.arcsinh((axis.to_coordinates(values) - center) / (scale * _STRETCH))

        low, high = np.clip(np.round(to_values(bounds)) + np.array([-1, 1]), axis.low, axis.high)
        if axis.high - axis.low < _MAX_ENUMERATED_COUNT:
            low, high = axis.low, axis.high
        if not math.isfinite(high - low):
            raise numeric.UnknownValueError("the tail of the sum is too long")
        cuts = np.unique(
            np.clip([low - 1, high, *np.floor(to_values(breakpoints[breakpoints < bounds[1]]))], low - 1, high)
        )
        values, log_weights = [], []
        for first, last in pairwise(cuts):
            first += 1
            if last - first < _MAX_ENUMERATED_COUNT * max(resolution, 1):
                values.append(np.arange(first, last + 1))
                log_weights.append(np.zeros(len(values[-1])))
                continue
            margin = _CUTOFF_RADIUS + round(12 * resolution)
            head = np.arange(0.0, margin + _CUTOFF_RADIUS)
            transition, weights = _build_panel_rule(np.linspace(-1, 1, 5) * _CUTOFF_RADIUS, 16)
            # Beyond 2^53 the integers are no longer distinct floats, and the box ends only where terms are negligible.
            for end, sign in ((end, sign) for end, sign in ((first, 1), (last, -1)) if abs(end) < 2**50):
                values += [end + sign * head, end + sign * (margin + transition)]
                log_weights += [_compute_log_cutoff(head - margin), np.log(weights) + _compute_log_cutoff(-transition)]
            inner_bounds = to_positions(np.array([first + len(head), last - len(head)]))
            nodes, weights = _build_panel_rule(_list_panel_edges(inner_bounds), _count_panel_nodes(resolution))
            values.append(to_values(nodes))
            log_jacobian = self.compute_log_jacobian(index, nodes) + axis.compute_log_jacobian(
                axis.to_coordinates(values[-1])
            )
            log_weights.append(np.log(weights) + log_jacobian)
        return to_positions(np.concatenate(values)), np.concatenate(log_weights)


def _compute_log_cutoff(offsets: Array) -> Array:
    return np.log([math.erfc(offset / _CUTOFF_WIDTH) / 2 for offset in offsets])


def _build_continuous_rule(bounds: Array, breakpoints: Array, resolution: float) -> tuple[Array, Array]:
    """Return nodes and weights: trapezoidal, which converges fastest on a smooth function, or else Gauss panels."""
    if not breakpoints.size:
        count = math.ceil((bounds[1] - bounds[0]) * resolution)
        spacing = (bounds[1] - bounds[0]) / count
        return bounds[0] + spacing * (np.arange(count) + 0.5), np.full(count, spacing)
    node_count = _count_panel_nodes(resolution)
    subdivision = math.ceil(node_count / 40)
    edges = np.tile(_list_panel_edges(bounds, subdivision), (len(breakpoints), 1))
    return _build_panel_rule(np.sort(np.hstack([edges, breakpoints])), math.ceil(node_count / subdivision))


def _count_panel_nodes(resolution: float) -> int:
    return math.ceil(1.5 * _PANEL_WIDTH * resolution)


def _list_panel_edges(bounds: Array, subdivision: int = 1) -> Array:
    return np.linspace(bounds[0], bounds[1], subdivision * math.ceil((bounds[1] - bounds[0]) / _PANEL_WIDTH) + 1)


def _build_panel_rule(edges: Array, node_count: int) -> tuple[Array, Array]:
    """Return the Gauss-Legendre nodes and weights between consecutive `edges`, which run along the last axis."""
    nodes, weights = get_gauss_rule(node_count)
    half_widths, shape = np.diff(edges)[..., None] / 2, (*edges.shape[:-1], -1)
    return (edges[..., :-1, None] + half_widths * (nodes + 1)).reshape(shape), (half_widths * weights).reshape(shape)
