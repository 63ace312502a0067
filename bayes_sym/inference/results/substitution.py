"""Substitute the data into a formula, and fold the constant subexpressions."""

from __future__ import annotations

import math
from contextlib import suppress

from flint import fmpq

from bayes_sym import numeric
from bayes_sym.algebra import simplify_for_display
from bayes_sym.algebra.intervals import Endpoint, Interval
from bayes_sym.algebra.terms import split_sum
from bayes_sym.core import ops
from bayes_sym.core.expr import Expr, add, call, get_rational_value, mul, node, number
from bayes_sym.core.substitution import substitute
from bayes_sym.core.traversal import get_free_symbols
from bayes_sym.inference.symbolic.log_density import is_logarithm
from bayes_sym.inference.symbolic.sample_context import SampleContext, convert_to_expr

_FOLDABLE_OPS = (ops.ADD, ops.MUL, ops.DIV, ops.POW, ops.CALL, ops.NEG)
_MAX_FOLDED_BITS = 100
_MAX_MERGED_LOG_ARGUMENT = 10**14  # of the numerator times the denominator


def substitute_data(expr: Expr, context: SampleContext) -> Expr:
    """Return `expr` with the exact values of `context` substituted, and short rational subexpressions evaluated."""
    return _merge_constant_logarithms(simplify_for_display(_fold_constants(substitute(expr, context.exact_values))))


def substitute_endpoints(interval: Interval, context: SampleContext) -> Interval:
    """Return `interval` with `substitute_data` applied to both endpoints."""
    return Interval(*(Endpoint(substitute_data(bound.value, context), bound.is_closed) for bound in interval))


def _merge_constant_logarithms(expr: Expr) -> Expr:
    """Rewrite a sum such as log(9) - 2 log(2) as log(9/4)."""
    if expr.op is not ops.ADD:
        return expr.with_args(map(_merge_constant_logarithms, expr.args)) if expr.args else expr
    terms = split_sum(expr)
    logarithms = [term for term in terms if is_logarithm(term) and (get_rational_value(term.args[0]) or 0) > 0]
    if len(logarithms) < 2:
        return expr
    denominator = math.lcm(*(terms[term].denominator for term in logarithms))
    powers = (node(ops.POW, term.args[0], terms[term] * denominator) for term in logarithms)
    argument = get_rational_value(_fold_constants(mul(*powers)))
    if not argument or argument.numerator * argument.denominator >= _MAX_MERGED_LOG_ARGUMENT:
        return expr
    other_terms = (number(coefficient) * term for term, coefficient in terms.items() if term not in logarithms)
    logarithm = call("log", argument) if argument > 1 else -call("log", 1 / argument)
    return simplify_for_display(add(*other_terms, logarithm / denominator))


def _fold_constants(expr: Expr) -> Expr:
    if expr.op in _FOLDABLE_OPS and not get_free_symbols(expr):
        with suppress(numeric.EvaluationError):
            if type(value := numeric.evaluate(expr)) is fmpq and value.height_bits() <= _MAX_FOLDED_BITS:
                return convert_to_expr(value)
    return expr.with_args(map(_fold_constants, expr.args)) if expr.args else expr
