"""A log density in unconstrained coordinates, evaluated in floats and, where these are too inexact, in balls."""

from __future__ import annotations

import math
import sys
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from flint import arb

from bayes_sym import numeric
from bayes_sym.core import ops
from bayes_sym.core.expr import ONE, ZERO, Expr, add, call, symbol
from bayes_sym.core.substitution import substitute
from bayes_sym.core.traversal import get_free_symbols, walk
from bayes_sym.inference.cubature.error_bounds import UNIT_ROUNDOFF, BoundedEvaluator, Estimate
from bayes_sym.numeric.evaluation.adaptive import create_scope
from bayes_sym.numeric.evaluation.compiler import compile_expr
from bayes_sym.numeric.evaluation.scope import Scope
from bayes_sym.runtime.precision import working_precision
from bayes_sym.runtime.timeouts import SizeLimitError, checkpoint

Array = Any
_CHUNK_ELEMENT_COUNT = 30_000  # points times observations, so that the temporaries stay in the processor's cache
_BALL_PRECISIONS = (128, 512, 2048)


class Axis(NamedTuple):
    """A variable with its range, and the bijection from the real line onto that range."""

    variable: Expr
    limits: tuple[Expr, Expr]
    low: float
    high: float
    is_integer: bool = False

    @property
    def is_unbounded(self) -> bool:
        return math.isinf(self.low) and math.isinf(self.high)

    @property
    def _outer_limits(self) -> tuple[float, float]:
        return self.low - self.is_integer / 2, self.high + self.is_integer / 2

    def build_value(self, coordinate: Expr) -> tuple[Expr, Expr]:
        """Return the continuous variable as a function of `coordinate`, and the logarithm of its derivative."""
        (low, high), exponential = self.limits, call("exp", coordinate)
        if self.is_unbounded:
            return coordinate, ZERO
        if math.isinf(self.low):
            return high - call("exp", -coordinate), -coordinate
        if math.isinf(self.high):
            return low + exponential, coordinate
        width = ONE if (self.low, self.high) == (0, 1) else high - low
        log_jacobian = call("log", width) + coordinate - 2 * call("log", 1 + exponential)
        return low + width * (1 / (1 + call("exp", -coordinate))), log_jacobian

    def to_values(self, coordinates: Array) -> Array:
        low, high = self._outer_limits
        if self.is_unbounded:
            return coordinates
        if math.isinf(low) or math.isinf(high):
            return high - np.exp(-coordinates) if math.isinf(low) else low + np.exp(coordinates)
        return low + (high - low) / (1 + np.exp(-coordinates))

    def to_coordinates(self, values: Array) -> Array:
        low, high = self._outer_limits
        if self.is_unbounded:
            return values
        return (np.log(values - low) if low > -math.inf else 0) - (np.log(high - values) if high < math.inf else 0)

    def compute_log_jacobian(self, coordinates: Array) -> Array:
        low, high = self._outer_limits
        if self.is_unbounded:
            return np.zeros_like(coordinates)
        if math.isinf(low) or math.isinf(high):
            return -coordinates if math.isinf(low) else coordinates
        return math.log(high - low) + coordinates - 2 * np.logaddexp(0, coordinates)


class Integrand:
    """`log_density` over `axes`, zero outside `constraints`. Its other symbols are in `definitions` or in `point`.

    Each method takes `coordinates` of shape (point count, axis count). Between the integers, an integer variable
    takes real values, at which the density is continued by the Gamma function.
    """

    def __init__(
        self,
        log_density: Expr,
        axes: Sequence[Axis],
        constraints: Sequence[Expr],
        definitions: Mapping[str, Expr],
        point: Mapping[str, Any],
        *,
        has_jacobian: bool = True,
    ) -> None:
        self.axes, self.point = tuple(axes), point
        self._names = [axis.variable.name if axis.is_integer else f"#{axis.variable.name}" for axis in axes]
        transforms = {
            axis.variable.name: axis.build_value(symbol(name))
            for axis, name in zip(axes, self._names, strict=True)
            if not axis.is_integer
        }
        self._variables = {name: value for name, (value, _) in transforms.items()}
        self.definitions = {name: self.transform(definition) for name, definition in definitions.items()}
        self.constraints = tuple(map(self.transform, constraints))
        log_jacobians = [log_jacobian for _, log_jacobian in transforms.values() if has_jacobian]
        self.log_density = add(self.transform(log_density), *log_jacobians)
        self._constants = {name: _convert_number(value) for name, value in point.items() if type(value) is not list}
        used_names = {part.name for part in self.walk_with_definitions(self.log_density) if part.op is ops.INDEX}
        self.columns = {name: _convert_number(point[f"{name}[]"]) for name in used_names}
        row_count = max((len(column.value) for column in self.columns.values()), default=1)
        self._chunk_size = max(1, _CHUNK_ELEMENT_COUNT // row_count)
        self._get_scope = cache(lambda _: create_scope(point))  # by precision
        self._compile = cache(compile_expr)

    def transform(self, expr: Expr) -> Expr:
        """Return `expr` as a function of the coordinates."""
        return _remove_cancellation(substitute(expr, self._variables))

    def walk_with_definitions(self, expr: Expr) -> Iterator[Expr]:
        """Yield the nodes of the transformed `expr`, and of each definition that it needs."""
        for part in (expr, *map(self.definitions.__getitem__, self._find_definitions(expr))):
            yield from walk(part)

    def find_last_axis(self, expr: Expr) -> int:
        """Return the largest index of an axis on which the transformed `expr` depends, or -1."""
        names = {part.name for part in self.walk_with_definitions(expr) if part.op is ops.SYMBOL}
        return max((index for index, name in enumerate(self._names) if name in names), default=-1)

    def _find_definitions(self, expr: Expr) -> list[str]:
        names = get_free_symbols(expr)
        for name, definition in reversed(self.definitions.items()):
            if name in names:
                names |= get_free_symbols(definition)
        return [name for name in self.definitions if name in names]

    def evaluate_floats(self, expr: Expr, coordinates: Array) -> Estimate:
        """Return the transformed `expr` at `coordinates`. A condition gives 1 or 0."""
        inputs, parts = self._get_inputs(coordinates), [np.empty((2, 0))]
        for start in range(0, len(inputs), self._chunk_size):
            checkpoint()
            chunk = inputs[start : start + self._chunk_size]
            values = {name: Estimate(chunk[:, index, None]) for index, name in enumerate(self._names)}
            estimate = BoundedEvaluator(self._constants | values, self.columns, self.definitions).evaluate(expr)
            parts.append(np.array([np.broadcast_to(part, (len(chunk), 1))[:, 0] for part in estimate], dtype=float))
        return Estimate(*np.concatenate(parts, axis=1))

    def evaluate_log_density(self, coordinates: Array) -> Estimate:
        """Return the log density of the coordinates in floats. It is -inf where a constraint fails."""
        value, error = self.evaluate_floats(self.log_density, coordinates)
        for constraint in self.constraints:
            value[self.evaluate_floats(call("indicator", constraint), coordinates).value == 0] = -np.inf
        return Estimate(value, np.where(value == -np.inf, 0.0, error))

    def compute_integer_log_jacobian(self, coordinates: Array) -> Array:
        """Return the part of the log Jacobian that `log_density` omits."""
        pairs = zip(self.axes, coordinates.T, strict=True)
        return sum((axis.compute_log_jacobian(column) for axis, column in pairs if axis.is_integer), 0.0)

    def refine_estimate(self, expr: Expr, coordinates: Array, estimate: Estimate, is_inexact: Array) -> None:
        """Overwrite `estimate` of the transformed `expr` with ball arithmetic wherever `is_inexact` is true."""
        indices = np.flatnonzero(is_inexact)
        definitions = [(name, self._compile(self.definitions[name])) for name in self._find_definitions(expr)]
        program = self._compile(expr)
        for index, inputs in zip(indices, self._get_inputs(coordinates[indices]).tolist(), strict=True):
            ball = arb("nan")
            for bits in _BALL_PRECISIONS if all(map(math.isfinite, inputs)) else ():
                checkpoint()
                try:
                    with working_precision(bits):
                        scope: Scope = self._get_scope(bits)
                        scope.terms_left = sys.maxsize  # the timeout bounds the work
                        scope.update(zip(self._names, map(arb, inputs), strict=True))
                        for name, compute in definitions:
                            scope[name] = compute(scope)
                        ball = arb(program(scope))
                except (numeric.UndefinedError, SizeLimitError):
                    break
                except numeric.EvaluationError:
                    continue
                if ball.rel_accuracy_bits() > 53 or ball.rad() < 1e-30:
                    break
            estimate.value[index] = float(ball)
            estimate.error[index] = float(ball.rad()) + UNIT_ROUNDOFF * abs(float(ball)) if ball.is_finite() else np.nan
        estimate.error[estimate.value == -np.inf] = 0.0

    def _get_inputs(self, coordinates: Array) -> Array:
        """Return `coordinates` with each integer axis mapped to its value, which is rounded if nearly an integer."""
        inputs = np.array(coordinates, dtype=float)
        for index, axis in enumerate(self.axes):
            if axis.is_integer:
                values = np.clip(axis.to_values(inputs[:, index]), axis.low, axis.high)
                is_near = np.abs(values - np.round(values)) < 1e-13 * (np.abs(values) + 1)
                inputs[:, index] = np.where(is_near, np.round(values), values)
        return inputs


def _convert_number(value: Any) -> Estimate:
    values = np.array(list(map(float, value)) if type(value) is list else float(value))
    return Estimate(values, np.where(values == np.round(values), 0.0, UNIT_ROUNDOFF * np.abs(values)))


def _remove_cancellation(expr: Expr) -> Expr:
    """Rewrite 1 - 1/(1 + u) as u/(1 + u), and 1 - Phi(z) as Phi(-z), wherever they occur in `expr`."""
    if not expr.args:
        return expr
    expr = expr.with_args(map(_remove_cancellation, expr.args))
    if expr.op is not ops.ADD or len(expr.args) != 2 or ONE not in expr.args:
        return expr
    other = expr.args[expr.args[0] == ONE]
    if other.op is not ops.NEG:
        return expr
    subtrahend = other.args[0]
    if subtrahend.op is ops.CALL and subtrahend.name == "Phi":
        return call("Phi", -subtrahend.args[0])
    if subtrahend.op is ops.DIV and subtrahend.args[1].op is ops.ADD:
        numerator, denominator = subtrahend.args
        if numerator in denominator.args:
            remainder = list(denominator.args)
            remainder.remove(numerator)
            return add(*remainder) / denominator
    return expr
