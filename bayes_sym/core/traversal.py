"""Traverse an expression tree: its nodes, operators and free symbols."""

from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from bayes_sym.core import ops
from bayes_sym.core.expr import BINDERS, RELATIONS, Expr


def walk(expr: Expr) -> Iterator[Expr]:
    """Yield every node of `expr` in preorder, from left to right."""
    stack = [expr]
    while stack:
        expr = stack.pop()
        yield expr
        if expr.args:
            stack.extend(expr.args[::-1])


def get_nodes(expr: Expr) -> list[Expr]:
    """Return every node of `expr` in breadth-first order. It is faster than the preorder traversal."""
    result = [expr]
    for part in result:  # the loop also visits the appended nodes
        result += part.args
    return result


def get_operations(expr: Expr) -> set[str]:
    """Return the ops of the nodes of `expr`, with the function name in place of CALL."""
    return {part.name if part.op is ops.CALL else part.op for part in get_nodes(expr)}


class NodeSummary(NamedTuple):
    operators: frozenset[ops.Op]
    names: frozenset[str]  # of symbols, bound or free, of sequences and functions, and the digits of decimals


@lru_cache(maxsize=256)
def summarize_nodes(expr: Expr) -> NodeSummary:
    """Return the ops and names in `expr`. It is cached, so that a pass with nothing to do needs no traversal."""
    if expr.op in RELATIONS:  # reuses the cache entry of each side
        left, right = map(summarize_nodes, expr.args)
        return NodeSummary(left.operators | right.operators | {expr.op}, left.names | right.names)
    operators, _, names, _, _ = zip(*get_nodes(expr), strict=True)
    return NodeSummary(frozenset(operators), frozenset(names))


def get_bound_variables(binder: Expr) -> tuple[Expr, ...]:
    variable = binder.args[1]
    return variable.args if variable.op is ops.TUPLE else (variable,)


def is_in_scope(binder: Expr, position: int) -> bool:
    return position < 2 or binder.op is ops.FORALL


def get_free_symbols(expr: Expr) -> set[str]:
    """Return the names of the free scalar symbols of `expr`, without sequences and functions."""
    if expr.op is ops.SYMBOL:
        return {expr.name}
    names: set[str] = set()
    if expr.op in BINDERS:
        bound = {variable.name for variable in get_bound_variables(expr)}
        for position, arg in enumerate(expr.args):
            names |= get_free_symbols(arg) - bound if is_in_scope(expr, position) else get_free_symbols(arg)
        return names
    for arg in expr.args:
        if arg.op is ops.SYMBOL:
            names.add(arg.name)
        elif arg.args:
            names |= get_free_symbols(arg)
    return names
