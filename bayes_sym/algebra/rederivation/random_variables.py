"""Represent a random variable as a function of the outcome, and an expectation as an integral over the outcomes."""

from __future__ import annotations

from functools import partial
from typing import Any

import sympy

from bayes_sym.algebra.rederivation.translation import OUTCOME, Converter, ModelTranslator
from bayes_sym.core import ops
from bayes_sym.core.expr import Expr
from bayes_sym.core.functions import MOMENTS


def create_converter(translator: ModelTranslator) -> Converter:
    return partial(_convert_node, translator)


def _convert_node(translator: ModelTranslator, expr: Expr) -> Any:
    if expr.op in (ops.SYMBOL, ops.INDEX) and translator.context.is_random(expr.name):
        return translator.get_function(expr.name)(*translator.convert_arguments(expr), OUTCOME)
    if expr.op is not ops.CALL or expr.name not in MOMENTS:
        return None
    arguments = translator.convert_arguments(expr)
    first, last = arguments[0], arguments[-1]
    integrate_outcomes = partial(build_expectation, translator)
    if expr.name == "E":
        return integrate_outcomes(first)
    return integrate_outcomes(first * last) - integrate_outcomes(first) * integrate_outcomes(last)


def build_expectation(translator: ModelTranslator, variable: Any) -> Any:
    """Return the expectation of `variable`: a finite mean if the instance lists equally likely outcomes."""
    values = (item for value in translator.instance.values() for item in _list_items(value))
    outcome_count = next((len(each) for each in values if type(each) is tuple), 0)
    if not outcome_count:
        return sympy.Integral(variable, (OUTCOME, 0, 1))
    midpoints = (sympy.Rational(2 * index + 1, 2 * outcome_count) for index in range(outcome_count))
    return sympy.Add(*(variable.xreplace({OUTCOME: each}) for each in midpoints)) / outcome_count


def _list_items(value: Any) -> list[Any]:
    return list(value.values()) if isinstance(value, dict) else [value]
