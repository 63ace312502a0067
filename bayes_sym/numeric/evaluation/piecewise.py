"""The value of a piecewise definition. Only the branch that applies is evaluated."""

from bayes_sym.core.expr import Expr, call
from bayes_sym.core.piecewise import split_cases
from bayes_sym.numeric.evaluation.compiler import compile_operand
from bayes_sym.numeric.evaluation.scope import Program, Scope
from bayes_sym.numeric.values import UndefinedError, Value


def compile_cases(expr: Expr) -> Program:
    branches = [
        (compile_operand(value), [compile_operand(call("indicator", comparison)) for comparison in comparisons])
        for value, comparisons in split_cases(expr)
    ]

    def evaluate_branch(scope: Scope) -> Value:
        for value, conditions in branches:
            if all(condition(scope) for condition in conditions):
                return value(scope)
        raise UndefinedError("none of its cases applies")

    return evaluate_branch
