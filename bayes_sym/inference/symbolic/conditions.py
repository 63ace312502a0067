"""Normalize the inequalities that serve as assumptions and side conditions."""

from __future__ import annotations

from collections.abc import Iterable
from functools import lru_cache

from bayes_sym.algebra import simplify_for_display
from bayes_sym.algebra.collecting import depends_on
from bayes_sym.algebra.intervals import Interval, make_strict
from bayes_sym.algebra.terms import join_sum, split_sum
from bayes_sym.core import ops
from bayes_sym.core.expr import ONE, ZERO, Expr, call, mul, node
from bayes_sym.core.traversal import get_free_symbols

Assumptions = tuple[Expr, ...]
NEGATED_OPS: dict[str, ops.Op] = {
    ops.LT: ops.GE,
    ops.LE: ops.GT,
    ops.GT: ops.LE,
    ops.GE: ops.LT,
    ops.EQ: ops.NE,
    ops.NE: ops.EQ,
}
_REVERSED_OPS: dict[str, ops.Op] = {ops.LT: ops.GT, ops.LE: ops.GE, ops.GT: ops.LT, ops.GE: ops.LE}
_NONSTRICT_OPS: dict[str, ops.Op] = {ops.LT: ops.LE, ops.GT: ops.GE}


def restrict_to_interior(assumptions: Iterable[Expr]) -> Assumptions:
    """Return `assumptions` with each inequality made strict, except those on an integer variable."""
    assumptions = tuple(assumptions)
    integers = [assumption.args[0] for assumption in assumptions if assumption.op is ops.INTEGER]
    return tuple(each if depends_on(each, *integers) else make_strict(each) for each in assumptions)


def extend_to_closure(assumptions: Iterable[Expr]) -> Assumptions:
    """Return `assumptions` with < replaced by <=, and > by >=."""
    return tuple(
        node(_NONSTRICT_OPS[each.op], *each.args) if each.op in _NONSTRICT_OPS else each for each in assumptions
    )


def get_interior_assumptions(interval: Interval, variable: Expr) -> Assumptions:
    """Return the strict inequalities that confine `variable` to the interior of `interval`."""
    return interval.with_endpoints(closed=False).to_assumptions(variable)


def multiply_by_indicators(expr: Expr, conditions: Iterable[Expr]) -> Expr:
    """Return a function that equals `expr` where all `conditions` hold, and 0 elsewhere."""
    return mul(expr, *(call("indicator", condition) for condition in conditions))


@lru_cache(maxsize=256)
def normalize_comparison(comparison: Expr) -> Expr:
    """Return an equivalent comparison with no negative term on either side, and a constant side on the right."""
    if comparison.op not in NEGATED_OPS:
        return comparison
    terms = split_sum(simplify_for_display(comparison.args[0] - comparison.args[1]))
    scale = min((abs(coefficient) for monomial, coefficient in terms.items() if monomial != ONE), default=1)
    left, right = (
        join_sum({monomial: sign * value / scale for monomial, value in terms.items() if sign * value > 0})
        for sign in (1, -1)
    )
    if not get_free_symbols(left) and right != ZERO:
        return node(_REVERSED_OPS.get(comparison.op, comparison.op), right, left)
    return node(comparison.op, left, right)
