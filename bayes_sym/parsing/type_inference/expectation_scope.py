"""The scope of E with round brackets: many books write E(X - μ)² for E[(X - μ)²], and E(X - a)(Y - b) likewise."""

import re

from bayes_sym.core import ops
from bayes_sym.core.expr import Expr, call, mul
from bayes_sym.core.traversal import get_nodes
from bayes_sym.parsing.type_inference.interpretation import Interpretation, Source, TypeRule

# E(...) with at most one level of inner brackets, followed by an exponent or by another bracket.
_OPEN_SCOPE = re.compile(r"E\}?\s*(?:\\left)?\((?:[^()]|\([^()]*\))*\)\s*(?:\^|²|(?:\\left)?\()")


def widen_expectations(interpretation: Interpretation, source: Source) -> tuple[Interpretation, ...]:
    """Add the interpretation in which the exponent or the bracket after E(a + b) lies inside the expectation."""
    means = [part.args[0] for part in interpretation.iterate_nodes() if _is_expectation(part)]
    has_explicit_scope = any(
        body.op in (ops.POW, ops.MUL) and body.args[0].op is ops.ADD for body in means
    )  # as in E[(X + Y)^2]
    if has_explicit_scope or not any(map(_OPEN_SCOPE.search, source.texts)):
        return (interpretation,)
    widened = interpretation._replace(exprs=tuple(map(_widen_scope, interpretation.exprs)))
    if widened == interpretation:
        return (interpretation,)
    return interpretation, widened.append_note("with the power or product inside the expectation")


def _is_expectation(expr: Expr) -> bool:
    return expr.op is ops.CALL and expr.name == "E"


def _is_expected_sum(expr: Expr) -> bool:
    return _is_expectation(expr) and expr.args[0].op is ops.ADD


def _widen_scope(expr: Expr) -> Expr:
    if not any(map(_is_expected_sum, get_nodes(expr))):
        return expr
    expr = expr.with_args(map(_widen_scope, expr.args))
    if expr.op is ops.POW and _is_expected_sum(expr.args[0]):
        return call("E", expr.args[0].args[0] ** expr.args[1])
    if expr.op is ops.MUL and _is_expected_sum(expr.args[-2]) and expr.args[-1].op is ops.ADD:
        return mul(*expr.args[:-2], call("E", expr.args[-2].args[0] * expr.args[-1]))
    return expr


EXPECTATION_SCOPE_RULE = TypeRule(widen_expectations, frozenset("E"), "write E[(X - m)^2] or (E[X - m])^2")
