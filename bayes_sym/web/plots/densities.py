"""Plot the densities of two distributions of one real variable."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import accumulate, pairwise
from math import ceil, floor, isfinite

from bayes_sym import numeric
from bayes_sym.core import ops
from bayes_sym.core.expr import Expr
from bayes_sym.core.substitution import create_fresh_symbol
from bayes_sym.numeric.evaluation.floats import FloatPoint
from bayes_sym.web.plots.geometry import Axis, ComparisonPlot, Curve, split_segments

_MAGNITUDES = [10 ** (exponent / 16) for exponent in range(-64, 81)]  # from 0.0001 to 100,000
_TAIL_PROBABILITY = 0.005
_POINT_COUNT = 160
_HEADROOM = 1.1
_MAX_DISCRETE_POINT_COUNT = 40


class _Density:
    def __init__(self, distribution: Expr, variable: Expr, point: numeric.Point) -> None:
        from bayes_sym.distributions import build_density, build_support

        self.variable, self.point, self.formula = variable, point, build_density(distribution, variable)
        support = build_support(distribution, variable)
        self.bounds = [item for item in support if item.op is not ops.INTEGER]
        self.is_discrete = len(self.bounds) < len(support)
        self.float_point = FloatPoint({name: float(value) for name, value in point.items()})
        self.parameters = [value for value in map(self.float_point, distribution.args) if isfinite(value)]

    def evaluate(self, positions: Sequence[float]) -> list[float]:
        inside = [position for position in positions if self._is_in_support(position)]
        values = dict(zip(inside, numeric.evaluate_curve(self.formula, self.variable, inside, self.point), strict=True))
        return [values.get(position, 0.0) for position in positions]

    def _is_in_support(self, position: float) -> bool:
        return all(map(self.float_point.copy_with({self.variable.name: position}).evaluate_relation, self.bounds))

    def find_range(self) -> tuple[float, float]:
        """Return an interval with most of the mass, from a logarithmic grid around 0 and the first parameter."""
        centres = {0.0, *self.parameters[:1]}
        grid = {centre + sign * size for centre in centres for sign in (-1, 1) for size in _MAGNITUDES}
        positions = sorted({float(round(position)) for position in grid} if self.is_discrete else grid)
        values = [value if isfinite(value) else 0.0 for value in self.evaluate(positions)]
        points = pairwise(zip(positions, values, strict=True))
        masses = list(accumulate((right[0] - left[0]) * (left[1] + right[1]) for left, right in points))
        low, high = (
            next(index for index, mass in enumerate(masses) if mass >= probability * masses[-1])
            for probability in (_TAIL_PROBABILITY, 1 - _TAIL_PROBABILITY)
        )
        return positions[low], positions[high + 1]


def plot_densities(sides: dict[str, Expr], point: numeric.Point, fixed_values: list[Expr]) -> ComparisonPlot | None:
    """Return the plot of the labelled distributions `sides` at `point`, or `None` if just one is discrete."""
    variable = create_fresh_symbol("t", *sides.values())
    densities = [_Density(side, variable, point) for side in sides.values()]
    is_discrete = densities[0].is_discrete
    if densities[1].is_discrete != is_discrete:
        return None
    ranges = [density.find_range() for density in densities]
    bounds = [bound for density_range in ranges for bound in density_range]
    x_axis = Axis(min(bounds), max(bounds))
    if is_discrete:
        step = ceil((x_axis.high - x_axis.low) / _MAX_DISCRETE_POINT_COUNT)
        positions = list(map(float, range(floor(x_axis.low), ceil(x_axis.high) + 1, step)))
    else:  # each density gets points of its own, since one may be much narrower
        count = _POINT_COUNT // 3
        intervals = (*ranges, x_axis)
        positions = sorted(
            {low + (high - low) * index / count for low, high in intervals for index in range(count + 1)}
        )
    rows = [density.evaluate(positions) for density in densities]
    if not all(any(value > 0 for value in row) for row in rows):
        return None
    # A pole can only be at an endpoint, where a continuous density is therefore allowed to leave the plot.
    interior = slice(None) if is_discrete else slice(2, -2)
    y_axis = Axis(0, _HEADROOM * max(value for row in rows for value in row[interior] if isfinite(value)))
    curves = [Curve(label, split_segments(positions, row, y_axis)) for label, row in zip(sides, rows, strict=True)]
    return ComparisonPlot(None, None, fixed_values, curves, x_axis, y_axis, is_discrete)
