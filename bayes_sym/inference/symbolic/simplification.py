"""Simplify expressions for display. The kernel verifies each rewritten form."""

from __future__ import annotations

from bayes_sym import kernel, tactics
from bayes_sym.algebra import simplify_for_display
from bayes_sym.algebra.terms import split_sum
from bayes_sym.core import ops
from bayes_sym.core.expr import BINDERS, Expr, node
from bayes_sym.core.traversal import get_free_symbols, walk
from bayes_sym.inference.symbolic.conditions import Assumptions
from bayes_sym.inference.symbolic.search_timeout import limit_search_time

_MAX_REWRITE_NODE_COUNT = 130
_NESTED_FRACTION_COST = 4


def simplify_expression(expr: Expr, assumptions: Assumptions) -> Expr:
    """Return the least complex candidate form that the kernel proves equal to `expr` under `assumptions`."""
    if not expr.args or is_too_long(expr):
        return expr
    candidates = [simplify_for_display(expr, assumptions)]
    if get_free_symbols(expr) and not _is_linear_fractional(candidates[0]):
        evaluation = None
        with limit_search_time():
            evaluation = tactics.evaluate(expr, assumptions)
        if evaluation is None:  # the proof of any other candidate would be as slow
            return expr
        if isinstance(evaluation, kernel.Proof):
            candidates.append(simplify_for_display(evaluation.claim.args[1], assumptions))
    for candidate in sorted(candidates, key=_measure_complexity):
        if candidate == expr or tactics.prove(node(ops.EQ, expr, candidate), assumptions):
            return candidate
    if expr.op in BINDERS:
        return expr
    return expr.with_args(simplify_expression(arg, assumptions) for arg in expr.args)


def collect_like_terms(expr: Expr, assumptions: Assumptions) -> Expr:
    """Return the display form of `expr`, without cancelling fractions, if the kernel proves it equal; else `expr`."""
    candidate = expr if is_too_long(expr) else simplify_for_display(expr, assumptions)
    return candidate if candidate == expr or tactics.prove(node(ops.EQ, expr, candidate), assumptions) else expr


def is_too_long(expr: Expr) -> bool:
    """Return whether `expr`, or one of its components, exceeds the node limit for rewriting."""
    components = expr.args if expr.op in (ops.TUPLE, ops.DISTRIBUTION) else (expr,)
    return max(map(count_nodes, components)) > _MAX_REWRITE_NODE_COUNT


def count_nodes(expr: Expr) -> int:
    return sum(1 for _ in walk(expr))


def contains_op(expr: Expr, op: ops.Op) -> bool:
    return any(part.op == op for part in walk(expr))


def has_radical(expr: Expr) -> bool:
    """Return whether `expr` contains the square root of a symbolic sum, whose sign the kernel is slow to analyze."""
    return any(part.name == "sqrt" and part.args[0].op is ops.ADD and get_free_symbols(part) for part in walk(expr))


def _is_linear_fractional(expr: Expr) -> bool:
    """Return whether `expr` is linear or a ratio of linear sums, so that its normal form is no shorter."""
    sides = expr.args if expr.op is ops.DIV else (expr,)
    is_linear = all(not term.args for side in sides for term in split_sum(side))
    return is_linear and not (expr.op is ops.DIV and any(contains_op(side, ops.DIV) for side in sides))


def _measure_complexity(expr: Expr) -> int:
    """Return the node count of `expr` plus a penalty for each nested fraction."""
    nested_parts = (each for part in walk(expr) if part.op is ops.DIV for arg in part.args for each in walk(arg))
    return count_nodes(expr) + _NESTED_FRACTION_COST * sum(part.op is ops.DIV for part in nested_parts)
