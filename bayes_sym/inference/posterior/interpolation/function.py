"""Compile an expression, find its breakpoints, and interpolate it."""

from __future__ import annotations

import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from itertools import pairwise

from flint import arb

from bayes_sym import numeric
from bayes_sym.algebra.intervals import Interval
from bayes_sym.algebra.solving import solve_linear
from bayes_sym.core import ops
from bayes_sym.core.expr import COMPARISONS, Expr
from bayes_sym.core.traversal import walk
from bayes_sym.inference.posterior.interpolation.interpolant import Interpolant
from bayes_sym.inference.posterior.interpolation.panels import RealFunction
from bayes_sym.inference.results.decimals import WORKING_BITS
from bayes_sym.inference.symbolic.sample_context import Point
from bayes_sym.inference.symbolic.simplification import contains_op
from bayes_sym.numeric.evaluation.adaptive import create_scope
from bayes_sym.numeric.evaluation.loops import bind_as_function
from bayes_sym.numeric.integration.quadrature import integrate as integrate_numerically
from bayes_sym.runtime.precision import working_precision

_NEGLIGIBLE_RATIO = 1e-45  # relative to the largest value at a breakpoint


class InterpolatedFunction:
    """The nonnegative `expr` as a function of `variable` on `interval`, with local maxima at `peaks`."""

    def __init__(
        self,
        expr: Expr,
        variable: Expr,
        interval: Interval,
        point: Point,
        peaks: Sequence[arb],
        tail_probability: float,
    ) -> None:
        self.variable, self.point = variable, point
        self._scopes = ExitStack()  # keeps the scope of each compiled function open for this object's lifetime
        with working_precision(WORKING_BITS):
            function = self._compile_function(expr, point)
            low, high = map(self._evaluate_abscissa, interval.limits)
            candidates = sorted(arb(each).mid() for each in (*peaks, *self._find_corners(expr)) if low < each < high)
            breakpoints = _prune_breakpoints(candidates, function)
            breakpoints = breakpoints or [self._evaluate_abscissa(interval.pick_interior_point())]
            self.interpolant = Interpolant(function, (low, high), breakpoints, tail_probability)
            self._segments = list(pairwise((low, *breakpoints, high)))

    def integrate_between_breakpoints(self) -> arb:
        """Return the total by mpmath, split at the breakpoints because mpmath fails on many peaks at once."""
        with working_precision(WORKING_BITS):
            value, error, _ = integrate_numerically(self.interpolant.function, self._segments, 24, use_mpmath=True)
            if not error < value * 1e-21:
                raise numeric.UnknownValueError("quadrature does not converge")
            return value + arb(0, error.abs_upper())

    def integrate_product(self, factor: Expr, point: Point) -> arb:
        """Return the integral of the function times the smooth `factor`, whose other symbols `point` gives."""
        with working_precision(WORKING_BITS):
            return self.interpolant.integrate_product(self._compile_function(factor, point))

    def _compile_function(self, expr: Expr, point: Point) -> RealFunction:
        scope = create_scope(point)
        scope.terms_left = sys.maxsize  # the timeout bounds the work
        return self._scopes.enter_context(bind_as_function(expr, self.variable.name, scope))

    def _evaluate_abscissa(self, expr: Expr, **indices: int) -> arb:
        value = arb(numeric.evaluate(expr, {**self.point, **indices}, digits=70))
        return value.mid() if value.is_finite() else value

    def _find_corners(self, expr: Expr) -> Iterator[arb]:
        """Yield the points where an absolute value or an indicator with a linear argument switches."""
        sums = [part for part in walk(expr) if part.op is ops.SUM]
        switches = (part for part in walk(expr) if part.op is ops.CALL and part.name in ("abs", "indicator"))
        for argument in dict.fromkeys(switch.args[0] for switch in switches):
            difference = argument.args[0] - argument.args[1] if argument.op in COMPARISONS else argument
            linear = solve_linear(difference, self.variable)
            if linear and contains_op(linear[0], ops.INDEX):
                _, index, _, sample_size = sums[0].args
                for row_number in range(1, int(self.point[sample_size.name]) + 1):
                    yield self._evaluate_abscissa(linear[0], **{index.name: row_number})
            elif linear:
                yield self._evaluate_abscissa(linear[0])


def _prune_breakpoints(breakpoints: list[arb], function: RealFunction) -> list[arb]:
    """Return the sorted `breakpoints` without duplicates, and without outer ones where `function` is negligible."""
    distinct = breakpoints[:1] + [right for left, right in pairwise(breakpoints) if right - left > abs(right) * 1e-20]
    values = []
    for abscissa in distinct:
        offset = abs(abscissa) / 2**80 + arb(2) ** -200
        values.append(max(arb(function(abscissa + sign * offset)).mid() for sign in (1, -1)))
    threshold = max(values, default=0) * _NEGLIGIBLE_RATIO
    indices = [index for index, value in enumerate(values) if value > threshold]
    return distinct[max(indices[0] - 1, 0) : indices[-1] + 2] if indices else []
