"""The edits that can be made to one subexpression."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from enum import StrEnum
from typing import NamedTuple

from bayes_sym.core import ops
from bayes_sym.core.expr import ONE, Expr, add, call, get_rational_value, mul, number

_MAX_REGROUPED_NEIGHBOURS = 3  # terms on each side of an operator


class EditKind(StrEnum):
    """Ordered from the most informative diagnosis to the least, for when several edits repair one formula."""

    BRACKET = "bracket"
    SIGN = "sign"
    SWAP = "swap"
    OFF_BY_ONE = "off by one"
    SYMBOL = "symbol"
    FACTOR = "factor"
    EXPONENT = "exponent"
    RECIPROCAL = "reciprocal"
    EXTRA = "extra"


class Edit(NamedTuple):
    """The subexpression `old` is replaced by `new`, which turns the whole formula into `tree`."""

    kind: EditKind
    tree: Expr
    old: Expr
    new: Expr


def add_offset(expr: Expr, offset: int) -> Expr:
    """Return `expr + offset`, with a trailing constant folded: `n - 1` plus 1 is `n`."""
    *terms, last = expr.args if expr.op is ops.ADD else (expr,)
    value = get_rational_value(last)
    return add(expr, number(offset)) if value is None else add(*terms, number(value + offset))


def _multiply_by_fraction(expr: Expr, numerator: int, denominator: int) -> Expr:
    value = get_rational_value(expr)
    return numerator * expr / denominator if value is None else number(value * numerator / denominator)


# The edits whose effect depends only on the value of the subexpression, in the order of `transform_value`.
VALUE_EDITS: tuple[tuple[EditKind, Callable[[Expr], Expr]], ...] = (
    (EditKind.SIGN, lambda expr: -expr),
    (EditKind.OFF_BY_ONE, lambda expr: add_offset(expr, 1)),
    (EditKind.OFF_BY_ONE, lambda expr: add_offset(expr, -1)),
    (EditKind.FACTOR, lambda expr: _multiply_by_fraction(expr, 2, 1)),
    (EditKind.FACTOR, lambda expr: _multiply_by_fraction(expr, 1, 2)),
    (EditKind.EXPONENT, lambda expr: expr**2),
    (EditKind.EXPONENT, lambda expr: call("sqrt", expr)),
    (EditKind.RECIPROCAL, lambda expr: expr.args[1] / expr.args[0] if expr.op is ops.DIV else 1 / expr),
)


def transform_value(value: float) -> tuple[float, ...]:
    """Return the result of each of `VALUE_EDITS` on `value`, or NaN where it is undefined."""
    square_root = math.sqrt(value) if value >= 0 else math.nan
    reciprocal = 1 / value if value else math.nan
    return -value, value + 1, value - 1, 2 * value, value / 2, value * value, square_root, reciprocal


def delete_operand(expr: Expr, index: int) -> Expr:
    """Return the sum or product `expr` without its operand at `index`."""
    return (add if expr.op is ops.ADD else mul)(*expr.args[:index], *expr.args[index + 1 :])


def iterate_structural_edits(expr: Expr, *, regroup: bool) -> Iterator[tuple[EditKind, Expr]]:
    """Yield `expr` without its exponent, with its two arguments swapped or, if `regroup`, with brackets inserted."""
    if expr.op is ops.POW:
        yield EditKind.EXPONENT, expr.args[0]
    elif expr.op in (ops.ADD, ops.MUL) and regroup:
        regroupings = _regroup_terms(expr.args) if expr.op is ops.ADD else _regroup_factors(expr.args)
        yield from ((EditKind.BRACKET, regrouped) for regrouped in regroupings)
    elif expr.op is ops.CALL and len(expr.args) == 2:
        yield EditKind.SWAP, expr.with_args(expr.args[::-1])


def _regroup_terms(terms: tuple[Expr, ...]) -> Iterator[Expr]:
    """Yield the sum of `terms` with brackets around neighbours of an operator: `a + b/c + d` as `(a + b)/(c + d)`."""
    for index, term in enumerate(terms):
        is_negated = term.op is ops.NEG
        body = term.args[0] if is_negated else term
        # After a compound term, a single following term is better explained as a sign error.
        if is_negated and len(terms) - index > (2 if body.args else 1):
            yield add(*terms[:index], Expr(ops.NEG, (add(body, *terms[index + 1 :]),)))
        if body.op not in (ops.DIV, ops.MUL, ops.POW) and not (body.op is ops.CALL and len(body.args) == 1):
            continue
        first_start = index if body.op is ops.CALL else max(0, index - _MAX_REGROUPED_NEIGHBOURS)
        for start in range(first_start, index + 1):
            for stop in range(max(index + 1, start + 2), min(len(terms), index + 1 + _MAX_REGROUPED_NEIGHBOURS) + 1):
                args = list(body.args)
                if start < index:
                    args[0] = add(*terms[start:index], -args[0] if is_negated else args[0])
                if stop > index + 1:
                    args[-1] = _extend_operand(args[-1], terms[index + 1 : stop], body.op)
                grouped = body.with_args(args)
                yield add(*terms[:start], -grouped if is_negated and start == index else grouped, *terms[stop:])


def _extend_operand(operand: Expr, terms: tuple[Expr, ...], parent_op: ops.Op) -> Expr:
    """Return `operand` plus `terms`. In `x/y^a + 1` they are added to the symbolic exponent."""
    if operand.op is ops.POW and parent_op != ops.POW and operand.args[1].op is not ops.NUMBER:
        return operand.args[0] ** add(operand.args[1], *terms)
    return add(operand, *terms)


def _regroup_factors(factors: tuple[Expr, ...]) -> Iterator[Expr]:
    """Yield the product of `factors` regrouped: `a/b*c` as `a/(b*c)`, `e^a*b` as `e^(a*b)`, `a*b^c` as `(a*b)^c`."""
    for index, factor in enumerate(factors):
        if factor.op in (ops.DIV, ops.POW) or factor.name == "sqrt":
            for stop in range(index + 2, len(factors) + 1):
                grouped = factor.with_args((*factor.args[:-1], mul(factor.args[-1], *factors[index + 1 : stop])))
                yield mul(*factors[:index], grouped, *factors[stop:])
        if factor.op is ops.POW and index and factors[index - 1] != ONE:
            base, exponent = factor.args
            yield mul(*factors[: index - 1], (factors[index - 1] * base) ** exponent, *factors[index + 1 :])
