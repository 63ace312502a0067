"""Extract from an equation the definitions that later steps may substitute."""

from collections.abc import Iterator
from typing import NamedTuple

from bayes_sym.core import ops
from bayes_sym.core.expr import E, Expr, add, call, get_rational_value
from bayes_sym.core.traversal import get_nodes, walk
from bayes_sym.documents.context.chain import Chain
from bayes_sym.documents.context.quantities import collect_keys, get_defined_quantity, is_quantity, is_scalar

LookupKey = tuple[ops.Op, str]

_MAX_SOLVED_TERMS = 4


class Definition(NamedTuple):
    chain: Chain
    name: Expr
    value: Expr
    is_forward: bool = True  # `name` is the first side of its statement

    @property
    def is_special_case(self) -> bool:
        """Whether it sets a quantity to a constant or to another quantity, as `α = 1` and `U = W` do."""
        return is_quantity(self.value) or not collect_keys(self.value)


def get_lookup_key(name: Expr) -> LookupKey:
    """Return the key under which the definitions of `name` are indexed."""
    if name.op is ops.DERIVATIVE:
        return ops.DERIVATIVE, get_lookup_key(name.args[0])[1]
    return name.op, name.name


def extract_definitions(chain: Chain) -> Iterator[Definition]:
    """For each run of equal sides, define its outer sides by the first and by the last of the other sides."""
    runs: list[list[Expr]] = [[]]
    for index, side in enumerate(chain.statement.sides):
        if side.relation not in ("", ops.EQ, ops.APPROX):
            runs.append([])
        if (expr := chain.get_expr(index)) is not None and expr.op is not ops.TUPLE:
            runs[-1].append(expr)
    left, right = chain.get_expr(0), chain.get_expr(1)
    if left and right and chain.statement.relations[0] == ops.EQ and is_tuple_assignment(left, right):
        yield from (Definition(chain, name, value) for name, value in zip(left.args, right.args, strict=True))
    for run in runs:
        for expr in run[:2] + run[2:][-2:]:
            others = [other for other in run if other != expr]
            for other in dict.fromkeys(others[:1] + others[-1:]):
                for name, value in _isolate_quantities(expr, other, is_first=expr is run[0]):
                    if name not in get_nodes(value) and value != E and is_scalar(value):
                        yield Definition(chain, name, value, expr is run[0])


def is_tuple_assignment(left: Expr, right: Expr) -> bool:
    """Return whether `left = right` defines several symbols at once, as (a, b) = (1, 2) does."""
    if not (left.op is right.op is ops.TUPLE and len(left.args) == len(right.args)):
        return False
    are_symbols = all(name.op is ops.SYMBOL for name in left.args)
    return are_symbols and all(map(is_scalar, right.args)) and set(left.args).isdisjoint(walk(right))


def _is_short_sum(expr: Expr) -> bool:
    return expr.op is ops.ADD and len(expr.args) <= _MAX_SOLVED_TERMS and all(map(is_quantity, expr.args))


def _isolate_quantities(side: Expr, value: Expr, is_first: bool) -> Iterator[tuple[Expr, Expr]]:
    """Yield (name, value) for each quantity of `side` that one inverse operation isolates in `side = value`."""
    is_binder = side.op in (ops.SUM, ops.INTEGRAL, ops.PRODUCT, ops.LIMIT)
    if is_quantity(side) or (is_binder and (is_first or get_rational_value(value) is None)):
        yield side, value
    elif side.op is ops.POW and is_quantity(side.args[0]) and get_rational_value(side.args[1]) is not None:
        yield side, value
        if get_rational_value(side.args[1]) == -1:
            yield side.args[0], value**-1
        if is_first and get_rational_value(side.args[1]) == 2:
            yield side.args[0], call("sqrt", value)
    elif side.op is ops.CALL and side.name == "log" and is_quantity(side.args[0]) and is_first:
        yield side, value
        yield side.args[0], side.args[1] ** value if side.args[1:] else call("exp", value)
    elif side.op is ops.DIV and is_first:
        numerator, denominator = side.args
        if numerator.op is ops.DERIVATIVE:
            yield numerator, value * denominator
        elif numerator.op is ops.NUMBER and get_defined_quantity(denominator):
            yield from _isolate_quantities(denominator, numerator / value, is_first)
    elif _is_short_sum(side) and len(collect_keys(value)) < 2:
        yield from ((term, value - add(*(other for other in side.args if other != term))) for term in side.args)
