"""Floating-point values of arithmetic, by which the parser compares indices and the terms around an ellipsis."""

from collections.abc import Callable, Mapping
from math import gamma, inf, nan, pow, prod

from bayes_sym.core import ops
from bayes_sym.core.expr import INFINITY, Expr

_OPERATIONS: dict[str, Callable[..., float]] = {
    ops.ADD: lambda *terms: sum(terms),
    ops.MUL: lambda *factors: prod(factors),
    ops.NEG: lambda operand: -operand,
    ops.DIV: lambda dividend, divisor: dividend / divisor,
    ops.POW: pow,
    "factorial": lambda operand: gamma(operand + 1),
}


def evaluate_arithmetic(expr: Expr, values: Mapping[str, float], default: Callable[[str], float]) -> float:
    """Return the value of `expr`, or NaN if it has none or another operator. `default` gives the other symbols."""
    if expr.op is ops.SYMBOL:
        return values[expr.name] if expr.name in values else default(expr.name)
    try:
        if operation := _OPERATIONS.get(expr.name if expr.op is ops.CALL else expr.op):
            return operation(*(evaluate_arithmetic(argument, values, default) for argument in expr.args))
        return expr.p / expr.q if expr.op is ops.NUMBER else inf if expr == INFINITY else nan
    except (ArithmeticError, ValueError):
        return nan
