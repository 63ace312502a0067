"""Expectation, variance and covariance over the finite sample space of a scope."""

from __future__ import annotations

from collections.abc import Sequence

from bayes_sym.core.expr import Expr
from bayes_sym.numeric.evaluation.compiler import compile_operand
from bayes_sym.numeric.evaluation.scope import Program, Scope
from bayes_sym.numeric.values import EXACT_ONE, EXACT_ZERO, Value


def compile_moment(expr: Expr) -> Program:
    """Compile a call of E, Var or Cov. Its arguments are evaluated once for each outcome."""
    operands = [compile_operand(arg) for arg in expr.args]

    def compute_moment(scope: Scope) -> Value:
        weights = scope.weights or (EXACT_ONE,)
        rows = []
        for outcome in range(len(weights)):
            with scope.override_settings(outcome=outcome):
                rows.append([operand(scope) for operand in operands])
        first_mean = _compute_weighted_sum(weights, [row[0] for row in rows])
        if expr.name == "E":
            return first_mean
        last_mean = _compute_weighted_sum(weights, [row[-1] for row in rows])
        return _compute_weighted_sum(weights, [row[0] * row[-1] for row in rows]) - first_mean * last_mean

    return compute_moment


def _compute_weighted_sum(weights: Sequence[Value], values: list[Value]) -> Value:
    return sum((weight * value for weight, value in zip(weights, values, strict=True)), EXACT_ZERO)
