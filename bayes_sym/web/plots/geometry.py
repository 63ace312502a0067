"""The axes and curves of a plot, as templates/web/plot.html.j2 draws them."""

from __future__ import annotations

from collections.abc import Sequence
from math import ceil, floor, isfinite, log10
from typing import NamedTuple

from bayes_sym.core.expr import Expr

_MARGIN = 0.08  # of the height, above and below the curves


class Axis(NamedTuple):
    low: float
    high: float

    def scale(self, value: float) -> float:
        """Return the position of `value`, from 0 at `low` to 1 at `high`."""
        return (value - self.low) / (self.high - self.low)

    def list_ticks(self) -> list[float]:
        """Return up to six multiples of 1, 2 or 5 times a power of ten."""
        width = self.high - self.low
        unit = 10.0 ** floor(log10(width / 5))
        step = next(unit * factor for factor in (1, 2, 5, 10) if width / (unit * factor) <= 5.5)
        return [index * step for index in range(ceil(self.low / step), floor(self.high / step) + 1)]


class Curve(NamedTuple):
    label: str
    segments: list[list[tuple[float, float]]]  # runs of points, split where the value is undefined or off the scale
    marked_value: float | None = None  # at the counterexample


class ComparisonPlot(NamedTuple):
    variable: Expr | None  # None for two densities
    marked_position: float | None
    fixed_values: list[Expr]  # an equation for each other symbol
    curves: list[Curve]
    x_axis: Axis
    y_axis: Axis
    is_discrete: bool


def select_y_axis(rows: Sequence[Sequence[float]], marked_values: Sequence[float]) -> Axis:
    """Return a range that holds `marked_values` and most of `rows`, so that a pole does not flatten the curves."""
    values = sorted(value for row in rows for value in row if isfinite(value))
    outlier_count = len(values) // 10
    low, high = min(values[outlier_count], *marked_values), max(values[-1 - outlier_count], *marked_values)
    spread = high - low
    low, high = max(values[0], low - spread / 2), min(values[-1], high + spread / 2)
    return Axis(low - _MARGIN * (high - low), high + _MARGIN * (high - low))


def split_segments(positions: Sequence[float], values: Sequence[float], axis: Axis) -> list[list[tuple[float, float]]]:
    segments: list[list[tuple[float, float]]] = [[]]
    for position, value in zip(positions, values, strict=True):
        if axis.low <= value <= axis.high:
            segments[-1].append((position, value))
        else:
            segments.append([])
    return [segment for segment in segments if segment]
