"""The floating-point evaluator. Its values are not certified: they filter candidates and draw plots."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable
from functools import lru_cache, partial
from typing import Any
from zlib import crc32

from flint import arb

from bayes_sym.core import ops
from bayes_sym.core.expr import Expr
from bayes_sym.core.piecewise import split_cases
from bayes_sym.numeric.evaluation.compiler import is_indicator
from bayes_sym.numeric.evaluation.functions import BALL_FUNCTIONS
from bayes_sym.numeric.values import EvaluationError, Value
from bayes_sym.runtime.precision import working_precision
from bayes_sym.runtime.timeouts import checkpoint

NAN = math.nan
FloatFunction = Callable[..., Any]
_MAX_TERMS = 200
_CONSTANTS = {"pi": math.pi, "e": math.e}
_COMPARISONS: dict[ops.Op, FloatFunction] = {
    ops.EQ: operator.eq,
    ops.NE: operator.ne,
    ops.LT: operator.lt,
    ops.LE: operator.le,
    ops.GT: operator.gt,
    ops.GE: operator.ge,
}


def _wrap_ball_function(function: Callable[..., Value]) -> FloatFunction:
    def apply_function(*arguments: float) -> float:
        if not all(map(math.isfinite, arguments)):
            return NAN
        with working_precision(80):
            try:
                return float(arb(function(*map(arb, arguments))))
            except EvaluationError:
                return NAN

    return apply_function


def _compute_binomial(total: float, chosen: float) -> float:
    if total == int(total) and chosen == int(chosen) and 0 <= total < 1000:
        return float(math.comb(int(total), int(chosen)))
    return math.gamma(total + 1) / (math.gamma(chosen + 1) * math.gamma(total - chosen + 1))


# Keyed by operator or by function name. A function with no faster entry uses its ball implementation.
FLOAT_OPERATIONS: dict[str, FloatFunction] = {
    **{name: _wrap_ball_function(function) for name, function in BALL_FUNCTIONS.items()},
    **{name: getattr(math, name) for name in "exp log sqrt gamma erf erfc sin cos tan atan tanh".split()},
    ops.ADD: lambda *terms: sum(terms),
    ops.MUL: lambda *factors: math.prod(factors),
    ops.NEG: operator.neg,
    ops.DIV: operator.truediv,
    ops.POW: math.pow,
    "abs": abs,
    "min": min,
    "max": max,
    "factorial": lambda value: math.gamma(value + 1),
    "beta": lambda a, b: math.exp(math.lgamma(a) + math.lgamma(b) - math.lgamma(a + b)),
    "binomial": _compute_binomial,
    "Phi": lambda value: math.erfc(-value / math.sqrt(2)) / 2,
}


def get_float_operation(expr: Expr) -> FloatFunction | None:
    """Return the float function that the root of `expr` applies to its arguments, or None if it has none."""
    return FLOAT_OPERATIONS.get(expr.name if expr.op is ops.CALL else expr.op)


is_close = partial(math.isclose, rel_tol=1e-11)  # equality up to accumulated rounding error


class FloatEvaluator(dict[str, Any]):
    """A mapping from symbol names to values that evaluates expressions. Subclasses define sequences and sums."""

    operations = FLOAT_OPERATIONS

    def evaluate_node(self, expr: Expr) -> Any:
        op = expr.op
        if op is ops.SYMBOL:
            return self[expr.name]
        if op is ops.NUMBER:
            return expr.p / expr.q
        args = expr.args
        if op is ops.MUL:
            total = 1.0
            for arg in args:
                total = total * (self[arg.name] if arg.op is ops.SYMBOL else self.evaluate_node(arg))
            return total
        if op is ops.ADD:
            total = 0.0
            for arg in args:
                total = total + (self[arg.name] if arg.op is ops.SYMBOL else self.evaluate_node(arg))
            return total
        if op is ops.NEG:
            return -self.evaluate_node(args[0])
        name = expr.name
        if function := self.operations.get(name if op is ops.CALL else op):
            if len(args) == 2:
                return function(self.evaluate_node(args[0]), self.evaluate_node(args[1]))
            return function(*map(self.evaluate_node, args))
        if is_indicator(expr) and args[0].op in _COMPARISONS:
            return self.evaluate_relation(args[0]) * 1.0
        return self.evaluate_cases(expr) if op is ops.CALL and name == "cases" else self.evaluate_structure(expr)

    def evaluate_cases(self, cases: Expr) -> Any:
        for value, comparisons in split_cases(cases):
            if all(map(self.evaluate_relation, comparisons)):
                return self.evaluate_node(value)
        return NAN

    def evaluate_relation(self, relation: Expr) -> Any:
        return _COMPARISONS[relation.op](*map(self.evaluate_node, relation.args))

    def evaluate_structure(self, expr: Expr) -> Any:
        """Evaluate a node that is neither arithmetic nor a function call. Return NaN if it has no float value."""
        return _CONSTANTS.get(expr.name, NAN) if expr.op is ops.CONSTANT else NAN


@lru_cache(maxsize=1024)
def hash_to_float(name: str) -> float:
    """Return a number between 0.1 and 0.9 that depends only on `name`."""
    return 0.1 + 0.8 * (crc32(name.encode("utf-8", "replace")) * 0.6180339887498949 % 1)


class FloatPoint(FloatEvaluator):
    """A point of scalar floats, with a default for every name. Calling it returns an expression's value, or NaN."""

    def __missing__(self, name: str) -> float:
        value = self[name] = hash_to_float(name)
        return value

    def __call__(self, expr: Expr) -> float:
        try:
            return self.evaluate_node(expr)
        except (ArithmeticError, ValueError):
            return NAN

    def copy_with(self, values: dict[str, float]) -> FloatPoint:
        """Return a copy of this point, updated with `values`."""
        return FloatPoint(self, **values)

    def evaluate_with(self, expr: Expr, *assignments: tuple[str, float]) -> float:
        """Return the value of `expr` once each name in `assignments` has its new value."""
        return self.copy_with(dict(assignments))(expr)

    def list_term_points(self, series: Expr) -> list[FloatPoint]:
        """Return one point for each value of the index of the sum or product `series`."""
        _, index, low, high = series.args
        return [self.copy_with({index.name: value}) for value in _list_indices(self(low), self(high))]

    def evaluate_structure(self, expr: Expr) -> float:
        op, args, name, _, _ = expr
        if op is ops.INDEX:
            return self[f"{name}{list(map(self.evaluate_node, args))}"]
        if op is ops.MEAN:
            indices = _list_indices(1, self(args[0]))
            return sum(self[f"{name}{[index]}"] for index in indices) / len(indices)
        if op in (ops.SUM, ops.PRODUCT):
            values = [point.evaluate_node(args[0]) for point in self.list_term_points(expr)]
            return sum(values) if op is ops.SUM else math.prod(values)
        return super().evaluate_structure(expr)


class MemoizedFloatPoint(FloatPoint):
    """A point that caches the value of each subexpression, so a name must not be reassigned once it is evaluated."""

    def __init__(self) -> None:
        self.evaluate_node = lru_cache(maxsize=256)(self.evaluate_node)  # type: ignore[method-assign]
        self.evaluate_with = lru_cache(maxsize=64)(self.evaluate_with)  # type: ignore[method-assign]


def _list_indices(low: float, high: float) -> list[float]:
    checkpoint()
    if high - low > _MAX_TERMS:
        raise OverflowError
    return [float(index) for index in range(round(low), round(high) + 1)]
