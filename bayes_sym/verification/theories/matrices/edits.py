"""The single edits that turn a matrix expression into a commonly confused one."""

from __future__ import annotations

from collections.abc import Iterator
from enum import StrEnum
from typing import NamedTuple

from bayes_sym.core import ops
from bayes_sym.core.expr import Expr, add, get_rational_value, node
from bayes_sym.core.matrices import NAMED_OPS, SCALAR_SHAPE, Declarations, ShapeError, multiply_matrices


class EditKind(StrEnum):
    ELEMENTWISE = "elementwise operation"
    TRANSPOSE = "transpose"
    INVERSE = "inverse"
    ORDER = "commuted factors"
    SIGN = "sign"
    TERM = "missing term"


class Edit(NamedTuple):
    kind: EditKind
    old: Expr  # the subtree that was edited
    new: Expr
    result: Expr  # the whole expression after the edit


def iterate_edits(expr: Expr, declarations: Declarations) -> Iterator[Edit]:
    """Yield each edit of one subtree of `expr`, the outermost first. A result may have a shape error."""
    for kind, new in _iterate_root_edits(expr, declarations):
        yield Edit(kind, expr, new, new)
    for index, argument in enumerate(() if expr.op in (*NAMED_OPS, ops.IDENTITY, ops.FILLED) else expr.args):
        for edit in iterate_edits(argument, declarations):
            if not (edit.old is argument and edit.new.op is expr.op and expr.op in (ops.TRANSPOSE, ops.INVERSE)):
                yield edit._replace(result=expr.with_args((*expr.args[:index], edit.result, *expr.args[index + 1 :])))


def replace_elementwise(expr: Expr) -> Expr:
    """Return `expr` with each elementwise product, quotient and power replaced by the matrix operation."""
    args = list(map(replace_elementwise, expr.args))
    if expr.op is not ops.ELEMENTWISE or expr.name.isalpha():
        return expr.with_args(args) if args else expr
    if expr.name == "^":
        return node(ops.INVERSE, args[0]) if get_rational_value(args[1]) == -1 else node(ops.POW, *args)
    return multiply_matrices(args[0], args[1] if expr.name == "*" else node(ops.INVERSE, args[1]))


def _is_matrix(expr: Expr, declarations: Declarations) -> bool:
    try:
        return declarations.get_shape(expr) != SCALAR_SHAPE
    except ShapeError:
        return True


def _iterate_root_edits(expr: Expr, declarations: Declarations) -> Iterator[tuple[EditKind, Expr]]:
    args = expr.args
    for index, term in enumerate(args if expr.op is ops.ADD else ()):
        yield EditKind.SIGN, expr.with_args((*args[:index], -term, *args[index + 1 :]))
        yield EditKind.TERM, add(*args[:index], *args[index + 1 :])
    if _is_matrix(expr, declarations) and expr.op not in (ops.IDENTITY, ops.NEG):
        for kind, op in ((EditKind.TRANSPOSE, ops.TRANSPOSE), (EditKind.INVERSE, ops.INVERSE)):
            yield kind, args[0] if expr.op is op else node(op, expr)
    positions = [
        index for index, factor in enumerate(args) if expr.op is ops.MATMUL and _is_matrix(factor, declarations)
    ]
    for source in positions:
        others = [*args[:source], *args[source + 1 :]]
        for target in positions:
            if target not in (source, source - 1):
                yield EditKind.ORDER, expr.with_args((*others[:target], args[source], *others[target:]))
    for start, stop in zip(positions, positions[1:], strict=False) if len(positions) > 2 else ():
        inverse = node(ops.INVERSE, multiply_matrices(*args[start : stop + 1]))
        yield EditKind.INVERSE, expr.with_args((*args[:start], inverse, *args[stop + 1 :]))
