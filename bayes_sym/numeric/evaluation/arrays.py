"""The floating-point evaluator on numpy arrays. Importing this module imports numpy, so import it lazily."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping
from functools import reduce
from typing import Any

import numpy as np

from bayes_sym.core import ops
from bayes_sym.core.expr import COMPARISONS, Expr
from bayes_sym.core.piecewise import split_cases
from bayes_sym.numeric.evaluation.floats import FLOAT_OPERATIONS, FloatEvaluator, FloatFunction
from bayes_sym.runtime.errors import InputError


def _vectorize_function(function: FloatFunction) -> FloatFunction:
    def apply_or_nan(*arguments: float) -> float:
        try:
            return function(*map(float, arguments))
        except (ArithmeticError, ValueError):
            return math.nan

    return np.vectorize(apply_or_nan, otypes=[float])


_ARRAY_OPERATIONS: dict[str, FloatFunction] = {
    **{name: _vectorize_function(function) for name, function in FLOAT_OPERATIONS.items()},
    **{name: getattr(np, name) for name in "exp sqrt abs sign floor ceil sin cos tan sinh cosh tanh".split()},
    **{name: getattr(np, f"arc{name[1:]}") for name in "asin acos atan asinh acosh atanh".split()},
    ops.MUL: np.multiply,
    ops.DIV: np.divide,
    ops.POW: np.power,
    "min": lambda *arguments: reduce(np.minimum, arguments),
    "max": lambda *arguments: reduce(np.maximum, arguments),
}
_LOG_GAMMA = _vectorize_function(math.lgamma)
_PRODUCT_OPS = (ops.MUL, ops.DIV, ops.POW)
# Each function as a ratio of Gamma functions: the arguments in the numerator, and those in the denominator.
GAMMA_RATIOS: dict[str, Callable[..., tuple[list[Any], list[Any]]]] = {
    "gamma": lambda x: ([x], []),
    "factorial": lambda x: ([x + 1], []),
    "beta": lambda a, b: ([a, b], [a + b]),
    "binomial": lambda n, k: ([n + 1], [k + 1, n - k + 1]),
}


def evaluate_array(expr: Expr, values: Mapping[str, Any]) -> Any:
    """Evaluate `expr` elementwise, with NaN where it is undefined. A comparison gives a boolean array.

    `values` maps each name to an array; a sequence runs along the last axis. Raise `InputError` if `expr` contains
    an operator that has no array implementation.
    """
    evaluator = _ArrayEvaluator(values)
    with np.errstate(all="ignore"):
        return evaluator.evaluate_relation(expr) if expr.op in COMPARISONS else evaluator.evaluate_node(expr)


class _ArrayEvaluator(FloatEvaluator):
    """Evaluates over arrays, and switches to logarithms where a product overflows or underflows."""

    operations = _ARRAY_OPERATIONS

    def __init__(self, inputs: Mapping[str, Any], *, inside_sum: bool = False) -> None:
        super().__init__()
        self.inputs, self.inside_sum = inputs, inside_sum

    def __missing__(self, name: str) -> Any:
        """Return the input `name`. Inside a sum it gains a last axis, which broadcasts over the observations."""
        value = np.asarray(self.inputs[name], dtype=float)
        return value[..., None] if self.inside_sum else value

    def evaluate_cases(self, cases: Expr) -> Any:
        result: Any = np.nan
        for value, comparisons in reversed(split_cases(cases)):
            applies = reduce(np.logical_and, map(self.evaluate_relation, comparisons), True)
            result = np.where(applies, self.evaluate_node(value), result)
        return result

    def evaluate_node(self, expr: Expr) -> Any:
        if expr.op is ops.NUMBER and expr.p.bit_length() - expr.q.bit_length() >= 1000:
            return np.inf
        if expr.op in _PRODUCT_OPS or expr.op is ops.CALL and expr.name in GAMMA_RATIOS:
            sign, logarithm = self._evaluate_sign_and_log(expr)
            direct = self._evaluate_directly(expr)
            return np.where(np.isfinite(direct) & (direct != 0), direct, sign * np.exp(logarithm))
        if expr.op is ops.CALL and expr.name == "log":
            sign, logarithm = self._evaluate_sign_and_log(expr.args[0])
            divisor = np.log(self.evaluate_node(expr.args[1])) if expr.args[1:] else 1
            return np.where(sign < 0, np.nan, logarithm) / divisor
        return super().evaluate_node(expr)

    def evaluate_structure(self, expr: Expr) -> Any:
        if expr.op is ops.CONSTANT:
            return getattr(np, expr.name)
        if expr.op is ops.INDEX and self.inside_sum:
            return self.inputs[expr.name]
        if expr.op is ops.SUM:
            return np.sum(_ArrayEvaluator(self, inside_sum=True).evaluate_node(expr.args[0]), axis=-1)
        if expr.op in (ops.TUPLE, ops.INTERVAL):
            return np.stack(np.broadcast_arrays(*map(self.evaluate_node, expr.args)))
        raise InputError(f"numpy has no counterpart of {expr.name or expr.op}")

    def _evaluate_directly(self, expr: Expr) -> Any:
        """Evaluate the product `expr` without logarithms, which is more accurate unless it overflows."""
        if expr.op in _PRODUCT_OPS:
            return reduce(self.operations[expr.op], map(self._evaluate_directly, expr.args))
        if expr.op is ops.CALL and expr.name in GAMMA_RATIOS:
            numerator, denominator = GAMMA_RATIOS[expr.name](*map(self.evaluate_node, expr.args))
            gamma = self.operations["gamma"]
            return math.prod(map(gamma, numerator)) / math.prod(map(gamma, denominator))
        return self.evaluate_node(expr)

    def _evaluate_sign_and_log(self, expr: Expr) -> tuple[Any, Any]:
        """Return the sign of `expr` and the logarithm of its absolute value."""
        op, args = expr.op, expr.args
        if op in (ops.MUL, ops.DIV):
            signs, logs = zip(*map(self._evaluate_sign_and_log, args), strict=True)
            return math.prod(signs), sum(logs) if op == ops.MUL else logs[0] - logs[1]
        if op == ops.POW:
            (sign, logarithm), exponent = self._evaluate_sign_and_log(args[0]), self.evaluate_node(args[1])
            return np.power(sign, exponent), np.where(exponent == 0, 0.0, exponent * logarithm)
        if op == ops.CALL and expr.name == "exp":
            return 1.0, self.evaluate_node(args[0])
        if op == ops.CALL and expr.name in GAMMA_RATIOS:
            numerator, denominator = GAMMA_RATIOS[expr.name](*map(self.evaluate_node, args))
            all_positive = reduce(np.logical_and, (np.greater(value, 0) for value in numerator + denominator))
            logarithm = sum(map(_LOG_GAMMA, numerator)) - sum(map(_LOG_GAMMA, denominator))
            return np.where(all_positive, 1.0, np.nan), logarithm
        value = self.evaluate_node(expr)
        return np.where(value < 0, -1.0, 1.0), np.log(np.abs(value))
