"""Split an APPLY or CALL node such as P(A | B), E_q[f] or KL(q || p) into its parts."""

import re
from typing import NamedTuple
from unicodedata import normalize

from bayes_sym.core import ops
from bayes_sym.core.context import Context
from bayes_sym.core.expr import COMPARISONS, Expr, node, symbol
from bayes_sym.core.functions import MOMENTS
from bayes_sym.core.probability.declarations import Role, declare_role, get_names_by_role
from bayes_sym.core.traversal import get_nodes

CONDITION_BAR, SEMICOLON, DOUBLE_BAR, SUBSCRIPT_BAR = (Expr(ops.BAR, name=name) for name in ("|", ";", "||", "_"))
INFORMATION_MEASURES = frozenset(("H", "I", "KL"))
INDEXED_EVENT_OPS = frozenset((ops.INDEXED_UNION, ops.INDEXED_INTERSECTION))
SET_OPS = frozenset((ops.UNION, ops.INTERSECTION, ops.COMPLEMENT, *INDEXED_EVENT_OPS))
EVENT_OPS = SET_OPS | COMPARISONS | {ops.AND}
NAMED_OPS = (ops.SYMBOL, ops.INDEX)

Items = tuple[Expr, ...]


class Parts(NamedTuple):
    """The parts of `name_subscript(arguments; second | conditions)`. The separator of `second` is `;` or `||`."""

    arguments: Items
    second: Items = ()
    conditions: Items = ()
    subscript: Items = ()


def split_operator(expr: Expr) -> Parts:
    parts: dict[str, list[Expr]] = {field: [] for field in Parts._fields}
    field = "subscript" if SUBSCRIPT_BAR in expr.args else "arguments"
    for argument in expr.args:
        if argument.op is ops.BAR:
            field = {"_": "arguments", "|": "conditions"}.get(argument.name, "second")
        else:
            parts[field].append(argument)
    return Parts(*map(tuple, parts.values()))


def has_regular_separators(expr: Expr) -> bool:
    """Return whether `split_operator` loses nothing: no field of `Parts` has two separators."""
    separators = [argument.name.replace("||", ";") for argument in expr.args if argument.op is ops.BAR]
    return len(separators) == len(set(separators))


def build_operator(name: str, arguments: Items, conditions: Items = (), subscript: Items = ()) -> Expr:
    if name in MOMENTS and not conditions and not subscript:
        return Expr(ops.CALL, arguments, name)
    head = (*subscript, SUBSCRIPT_BAR) if subscript else ()
    return Expr(ops.APPLY, (*head, *arguments, *((CONDITION_BAR, *conditions) if conditions else ())), name)


def build_probability(*events: Expr, conditions: Items = ()) -> Expr:
    return build_operator("P", events, conditions)


def is_moment(expr: Expr) -> bool:
    """Return whether `expr` is E, Var or Cov, with or without conditions and a subscript."""
    return expr.name in MOMENTS and (expr.op is ops.CALL or expr.op is ops.APPLY)


def is_support_sum(expr: Expr) -> bool:
    """Return whether `expr` is a sum or integral without bounds, which runs over the support of its variable."""
    if expr.op not in (ops.SUM, ops.INTEGRAL) or not expr.args[2].op is expr.args[3].op is ops.UNSTATED:
        return False
    set_name, variable = expr.args[2].name, expr.args[1].name.rstrip("'")  # the 𝒳 or Val(X) of x in ...
    return not set_name or variable.capitalize() in re.findall("[A-Za-z]+", normalize("NFKD", set_name))


def build_support_sum(op: ops.Op, body: Expr, variable: Expr) -> Expr:
    return node(op, body, variable, Expr(ops.UNSTATED), Expr(ops.UNSTATED))


def get_event_leaves(event: Expr) -> list[Expr]:
    """Return the names that `event` combines by unions, intersections and complements."""
    if event.op in SET_OPS:
        operands = event.args[:1] if event.op in INDEXED_EVENT_OPS else event.args
        return [leaf for operand in operands for leaf in get_event_leaves(operand)]
    return [event] if event.op in NAMED_OPS else []


def is_probability_operator(expr: Expr, context: Context) -> bool:
    """Return whether `expr` is an application that obeys the laws of probability, and so is no arbitrary function."""
    if expr.op is not ops.APPLY or context.is_function(expr.name):
        return False
    if (
        expr.name in ("P", "Prob", "KL")
        or expr.name in MOMENTS
        or declare_role(symbol(expr.name), Role.DENSITY) in context
    ):
        return True
    names = {part.name for argument in expr.args for part in get_nodes(argument)}
    declared = get_names_by_role(context)
    return expr.name in INFORMATION_MEASURES and not names.isdisjoint(declared[ops.RANDOM] | declared[Role.DENSITY])
