"""The matrix functions of plain text, R and numpy, as constructors of trees. No code is ever run."""

from collections.abc import Callable

from bayes_sym.core import ops
from bayes_sym.core.expr import ONE, ZERO, Expr, call, node, number

PSEUDOINVERSE = "pseudo"  # the name of an INVERSE node that type inference must expand
INNER_PRODUCT = "inner"  # the name of a MATMUL node that was written with a centered dot
TOTAL = "total"  # the name of a TRACE node that stands for the sum of all entries
_LIST_OPS = (ops.TUPLE, ops.INTERVAL)


def build_blocks(rows: list[list[Expr]]) -> Expr | None:
    """Return the matrix with `rows`, or None if their lengths differ."""
    if len({len(row) for row in rows}) != 1:
        return None
    return Expr(ops.BLOCKS, tuple(entry for row in rows for entry in row), p=len(rows[0]))


def build_total(matrix: Expr) -> Expr:
    """Return the sum of the entries of the untyped `matrix`, which is code, so that its powers are elementwise."""
    if matrix.op is ops.DIAGONAL:
        return node(ops.TRACE, matrix.args[0])
    if matrix.op is ops.POW and matrix.args[1] == number(2):
        return node(ops.NORM, matrix.args[0]) ** 2
    return Expr(ops.TRACE, (matrix,), TOTAL)


def _transpose(matrix: Expr) -> Expr:
    return node(ops.TRANSPOSE, matrix)


def _multiply(left: Expr, right: Expr) -> Expr:
    return node(ops.MATMUL, left, right)


def _build_log_determinant(matrix: Expr) -> Expr:
    return call("log", node(ops.DETERMINANT, matrix))


def _build_array(items: Expr) -> Expr:
    return Expr(ops.BLOCKS, items.args, p=1) if items.op in _LIST_OPS else items


def _build_filled(value: Expr, *sizes: Expr) -> Expr:
    row_count, column_count, *_ = (*(sizes[0].args if sizes[0].op in _LIST_OPS else sizes), ONE)
    return node(ops.FILLED, value, row_count, column_count)


def _create_unary(op: ops.Op) -> Callable[..., Expr]:
    return lambda operand: node(op, operand)


# For each function: its spellings, its allowed argument counts (empty for any), and its constructor.
_ROWS: tuple[tuple[str, tuple[int, ...], Callable[..., Expr]], ...] = (
    ("det determinant", (1,), _create_unary(ops.DETERMINANT)),
    ("logdet", (1,), _build_log_determinant),
    ("slogdet", (1,), lambda matrix: call("log", call("abs", node(ops.DETERMINANT, matrix)))),
    ("tr trace", (1,), _create_unary(ops.TRACE)),
    ("inv inverse", (1,), _create_unary(ops.INVERSE)),
    ("pinv ginv", (1,), lambda matrix: Expr(ops.INVERSE, (matrix,), PSEUDOINVERSE)),
    ("solve", (1, 2), lambda a, b=None: _multiply(node(ops.INVERSE, a), b) if b else node(ops.INVERSE, a)),
    ("t transpose", (1,), _transpose),
    ("diag", (), lambda *items: node(ops.DIAGONAL, _build_array(node(ops.TUPLE, *items) if items[1:] else items[0]))),
    ("eye identity", (1,), _create_unary(ops.IDENTITY)),
    ("ones", (1, 2), lambda *sizes: _build_filled(ONE, *sizes)),
    ("zeros", (1, 2), lambda *sizes: _build_filled(ZERO, *sizes)),
    ("crossprod", (1, 2), lambda left, right=None: _multiply(_transpose(left), right or left)),
    ("tcrossprod", (1, 2), lambda left, right=None: _multiply(left, _transpose(right or left))),
    ("outer", (2,), lambda left, right: _multiply(left, _transpose(right))),
    ("inner", (2,), lambda left, right: _multiply(_transpose(left), right)),
    ("dot matmul", (2,), lambda left, right: Expr(ops.MATMUL, (left, right), "dot")),
    ("multiply", (2,), lambda left, right: Expr(ops.ELEMENTWISE, (left, right), "*")),
    ("matrix_power", (2,), lambda base, exponent: Expr(ops.POW, (base, exponent), "matrix")),
    ("norm", (1,), _create_unary(ops.NORM)),
    ("grad", (2,), lambda body, variable: node(ops.DERIVATIVE, body, variable)),
    ("hessian", (2,), lambda body, variable: node(ops.DERIVATIVE, node(ops.DERIVATIVE, body, variable), variable)),
    ("array block", (1,), _build_array),
    ("rbind", (), lambda *rows: Expr(ops.BLOCKS, rows, "rbind", p=1)),
    ("cbind", (), lambda *columns: Expr(ops.BLOCKS, columns, p=len(columns))),
    ("c", (), lambda *entries: Expr(ops.BLOCKS, entries, p=1)),
)
MATRIX_FUNCTIONS = {spelling: (arities, build) for names, arities, build in _ROWS for spelling in names.split()}
