"""Evaluate an expression on numpy arrays, together with a running bound on its rounding error."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping
from functools import cache, lru_cache, reduce
from typing import Any, NamedTuple

import numpy as np

from bayes_sym.core import ops
from bayes_sym.core.expr import Expr, get_rational_value, number
from bayes_sym.core.piecewise import split_cases
from bayes_sym.core.traversal import walk
from bayes_sym.numeric.evaluation.arrays import GAMMA_RATIOS, evaluate_array
from bayes_sym.numeric.evaluation.floats import FLOAT_OPERATIONS
from bayes_sym.numeric.values import UnknownValueError

UNIT_ROUNDOFF = 2.0**-53
_LIBRARY_ROUNDOFF = 4 * UNIT_ROUNDOFF  # of a special function
_MAX_DIRECT_ERFC_ARGUMENT = 25
_COMPARISONS = {
    ops.LT: np.less,
    ops.LE: np.less_equal,
    ops.GT: np.greater,
    ops.GE: np.greater_equal,
    ops.EQ: np.equal,
    ops.NE: np.not_equal,
}
_NUMPY_FUNCTIONS = {"min": np.minimum, "max": np.maximum}


class Estimate(NamedTuple):
    """Values and their absolute errors. A value or an error that is NaN means that floats do not determine it."""

    value: Any
    error: Any = 0.0


def _round(value: Any, error: Any) -> Estimate:
    return Estimate(value, error + UNIT_ROUNDOFF * np.abs(value))


def _add(left: Estimate, right: Estimate) -> Estimate:
    return _round(left.value + right.value, left.error + right.error)


def _negate(operand: Estimate) -> Estimate:
    return Estimate(-operand.value, operand.error)


def _multiply(left: Estimate, right: Estimate) -> Estimate:
    error = (np.abs(left.value) + left.error) * right.error + np.abs(right.value) * left.error
    return _round(left.value * right.value, error)


def _get_relative_error(operand: Estimate) -> Any:
    return operand.error / np.maximum(np.abs(operand.value) - operand.error, 0)


def _invert(operand: Estimate) -> Estimate:
    value = np.divide(1.0, operand.value)
    return _round(value, np.abs(value) * _get_relative_error(operand))


def _exponentiate(operand: Estimate) -> Estimate:
    value = np.exp(operand.value)
    return _round(value, np.where(value == 0, np.exp(operand.value + operand.error), value * np.expm1(operand.error)))


def _add_exponentials(left: Estimate, right: Estimate) -> Estimate:
    value = np.logaddexp(left.value, right.value)
    return _round(value, sum(np.exp(np.minimum(v + e - value, 0)) * e for v, e in (left, right)) + UNIT_ROUNDOFF)


def _map_floats(function: Callable[[float], float], values: Any) -> Any:
    return np.fromiter(map(function, np.ravel(values).tolist()), float).reshape(np.shape(values))


def _compute_log_gamma(operand: Estimate) -> Estimate:
    argument = np.where((operand.value > 0) & (operand.value < 1e300), operand.value, np.nan)
    value = _map_floats(math.lgamma, argument)
    error = np.abs(np.log(argument)) * operand.error + _get_relative_error(operand)
    return Estimate(value, error + _LIBRARY_ROUNDOFF * (np.abs(value) + 1))


def _compute_log_normal_cdf(operand: Estimate) -> Estimate:
    argument = -operand.value / math.sqrt(2)
    inverse = np.divide(0.5, np.square(argument))
    series = sum((-inverse) ** order * math.prod(range(1, 2 * order, 2)) for order in range(8))
    asymptotic = np.log(series / (argument * math.sqrt(math.pi))) - np.square(argument)
    direct = np.log(_map_floats(math.erfc, argument))
    value = np.where(argument > _MAX_DIRECT_ERFC_ARGUMENT, asymptotic, direct) - math.log(2)
    derivative = np.maximum(operand.error - operand.value, 0) + (operand.value - operand.error < 9)
    return Estimate(value, derivative * operand.error + _LIBRARY_ROUNDOFF * (np.abs(value) + 1))


@lru_cache(maxsize=4096)
def _is_sum_of_exponentials(expr: Expr) -> bool:
    """Return whether `expr` is a sum of positive terms, one of which may overflow."""
    return _is_positive(expr) and any(part.name == "exp" for part in walk(expr))


def _is_positive(expr: Expr) -> bool:
    if expr.op in (ops.ADD, ops.MUL, ops.DIV) or expr.op is ops.CALL and expr.name == "sqrt":
        return all(map(_is_positive, expr.args))
    if expr.op is ops.POW:
        return _is_positive(expr.args[0])
    return expr.op is ops.CONSTANT or expr.op is ops.NUMBER and expr.p > 0 or expr.op is ops.CALL and expr.name == "exp"


class BoundedEvaluator:
    """Evaluates at the points in `values`, arrays of shape (point count, 1). Use it inside `np.errstate(all="ignore")`.

    `columns` has the data, over which a sum runs. `definitions` has the expression of each remaining symbol.
    A logarithm is that of the absolute value, so the caller must ensure that its argument is positive.
    """

    def __init__(
        self, values: Mapping[str, Estimate], columns: Mapping[str, Estimate], definitions: Mapping[str, Expr]
    ) -> None:
        self._values, self._columns, self._definitions = values, columns, definitions
        self._cache: dict[Expr, Estimate] = {}

    def evaluate(self, expr: Expr) -> Estimate:
        if (estimate := self._cache.get(expr)) is None:
            estimate = self._cache[expr] = self._evaluate_node(expr)
        return estimate

    def evaluate_condition(self, condition: Expr) -> Any:
        """Return a boolean array for a comparison or a conjunction of comparisons."""
        if condition.op is ops.AND:
            return reduce(np.logical_and, map(self.evaluate_condition, condition.args))
        if condition.op not in _COMPARISONS:
            raise UnknownValueError(f"quadrature does not support the condition '{condition.op}'")
        return _COMPARISONS[condition.op](*(self.evaluate(side).value for side in condition.args))

    def _evaluate_node(self, expr: Expr) -> Estimate:
        op, args = expr.op, expr.args
        if (rational := get_rational_value(expr)) is not None and abs(rational) < 1e300:
            return Estimate(np.float64(rational), 0.0 if float(rational) == rational else UNIT_ROUNDOFF * abs(rational))
        if op is ops.SYMBOL:
            return self._values[expr.name] if expr.name in self._values else self.evaluate(self._definitions[expr.name])
        if op is ops.INDEX:
            return self._columns[expr.name]
        if op in (ops.ADD, ops.MUL):
            return reduce(_add if op is ops.ADD else _multiply, map(self.evaluate, args))
        if op is ops.NEG:
            return _negate(self.evaluate(args[0]))
        if op is ops.DIV:
            return _multiply(self.evaluate(args[0]), _invert(self.evaluate(args[1])))
        if op is ops.POW:
            return self._evaluate_power(*args)
        if op is ops.SUM:
            # The rounding errors of different observations are independent, so they add in quadrature.
            value, error = np.broadcast_arrays(*self.evaluate(args[0]))
            return _round(value.sum(-1, keepdims=True), np.sqrt(np.square(error).sum(-1, keepdims=True)))
        if op is ops.CALL:
            return self._evaluate_call(expr)
        if op in (ops.CONSTANT, ops.NUMBER):
            return _round(evaluate_array(expr, {}), 0.0)
        raise UnknownValueError(f"quadrature does not support '{expr.name or op}' inside a density or a query")

    def _evaluate_power(self, base: Expr, exponent: Expr) -> Estimate:
        operand, order = self.evaluate(base), get_rational_value(exponent)
        if order is not None and order.denominator == 1 and 0 < abs(order) <= 8:
            power = reduce(_multiply, [operand] * abs(int(order)))
            return power if order > 0 else _invert(power)
        power = _exponentiate(_multiply(self.evaluate(exponent), self._evaluate_logarithm(base)))
        sign = np.power(np.where(operand.value < 0, -1.0, 1.0), self.evaluate(exponent).value)
        return Estimate(sign * power.value, power.error)

    def _evaluate_call(self, expr: Expr) -> Estimate:
        name, args = expr.name, expr.args
        if name == "log":
            logarithm = self._evaluate_logarithm(args[0])
            return _multiply(logarithm, _invert(self._evaluate_logarithm(args[1]))) if args[1:] else logarithm
        if name == "exp":
            return _exponentiate(self.evaluate(args[0]))
        if name == "sqrt":
            return self._evaluate_power(args[0], number(1) / 2)
        if name in ("gamma", "factorial", "beta", "binomial", "Phi"):
            return _exponentiate(self._evaluate_logarithm(expr))
        if name == "indicator":
            return Estimate(np.asarray(self.evaluate_condition(args[0]), dtype=float))
        if name == "cases":
            return self._evaluate_cases(expr)
        operands = list(map(self.evaluate, args))
        if name == "abs":
            return Estimate(np.abs(operands[0].value), operands[0].error)
        if name in _NUMPY_FUNCTIONS:
            values, errors = zip(*operands, strict=True)
            return Estimate(reduce(_NUMPY_FUNCTIONS[name], values), reduce(np.maximum, errors))
        return _apply_scalar_function(name, operands)

    def _evaluate_cases(self, cases: Expr) -> Estimate:
        result = Estimate(np.nan)
        for branch, comparisons in reversed(split_cases(cases)):
            applies = reduce(np.logical_and, map(self.evaluate_condition, comparisons), True)
            result = Estimate(*(np.where(applies, *pair) for pair in zip(self.evaluate(branch), result, strict=True)))
        return result

    def _evaluate_logarithm(self, expr: Expr) -> Estimate:
        """Return the logarithm of the absolute value of `expr`, without forming a factor that may overflow."""
        op, args = expr.op, expr.args
        if op is ops.MUL:
            return reduce(_add, map(self._evaluate_logarithm, args))
        if op is ops.DIV:
            return _add(self._evaluate_logarithm(args[0]), _negate(self._evaluate_logarithm(args[1])))
        if op is ops.POW or op is ops.CALL and expr.name == "sqrt":
            exponent = self.evaluate(args[1]) if op is ops.POW else Estimate(0.5)
            product = _multiply(exponent, self._evaluate_logarithm(args[0]))
            return Estimate(*(np.where(exponent.value == 0, 0.0, part) for part in product))
        if op is ops.ADD and _is_sum_of_exponentials(expr):
            return reduce(_add_exponentials, map(self._evaluate_logarithm, args))
        if op is ops.CALL and (logarithm := self._evaluate_log_call(expr)) is not None:
            return logarithm
        operand = self.evaluate(expr)
        value = np.log(np.abs(operand.value))
        if op not in (ops.NUMBER, ops.INDEX) and expr.name != "indicator" and expr.name not in self._values:
            value = np.where(operand.value == 0, np.nan, value)  # the zero may be a cancellation or an underflow
        return _round(value, _get_relative_error(operand))

    def _evaluate_log_call(self, expr: Expr) -> Estimate | None:
        first = expr.args[0]
        if expr.name == "exp":
            return self.evaluate(first)
        if expr.name == "Phi":
            return _compute_log_normal_cdf(self.evaluate(first))
        if expr.name not in GAMMA_RATIOS:
            return None
        numerator, denominator = (
            [_compute_log_gamma(self.evaluate(argument)) for argument in arguments]
            for arguments in GAMMA_RATIOS[expr.name](*expr.args)
        )
        return reduce(_add, [*numerator, *map(_negate, denominator)])


def _apply_scalar_function(name: str, operands: list[Estimate]) -> Estimate:
    """Apply the function `name` elementwise. Its error is the change of its value when the operands are perturbed."""

    @cache
    def apply_or_nan(*arguments: float) -> float:
        try:
            return FLOAT_OPERATIONS[name](*map(float, arguments))
        except (ArithmeticError, ValueError):
            return math.nan

    function = np.vectorize(apply_or_nan, otypes=[float])
    value = function(*(operand.value for operand in operands))
    perturbed = function(*(operand.value + operand.error for operand in operands))
    return Estimate(value, np.abs(perturbed - value) + _LIBRARY_ROUNDOFF * np.abs(value))
