"""Rewrite a statement about vectors of known size as statements about their elements."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from flint import fmpq, fmpq_mat

from bayes_sym import distributions
from bayes_sym.algebra import simplify_for_display
from bayes_sym.algebra.terms import split_product
from bayes_sym.core import ops
from bayes_sym.core.expr import ONE, PI, ZERO, Expr, add, call, get_rational_value, node, number, symbol
from bayes_sym.inference.model.definition import MixtureTerm, Statement, StatementKind
from bayes_sym.inference.model.statements import build_family_statement
from bayes_sym.inference.symbolic.sample_context import convert_to_expr
from bayes_sym.printing import to_text
from bayes_sym.runtime.errors import InputError

# A scalar `Expr`, a list of them for a vector, or a list of rows. A multiple of the identity is its scalar.
Array = Any
_MAX_SYMBOLIC_INVERSE_SIZE = 3


def expand_array(expr: Expr, arrays: Mapping[str, Array]) -> Array:
    """Return the elements of `expr`, given those of the names in `arrays`. A product of two vectors is their dot."""
    op = expr.op
    if op is ops.SYMBOL:
        return arrays.get(expr.name, expr)
    if op is ops.IDENTITY:
        return ONE
    if op is ops.FILLED:
        return expr.args[0]
    args = [expand_array(arg, arrays) for arg in expr.args]
    if op is ops.BLOCKS:
        rows = [args[start : start + expr.p] for start in range(0, len(args), expr.p)]
        return args if expr.p in (1, len(args)) else rows
    if op in (ops.TUPLE, ops.INTERVAL):
        return args
    if op is ops.ENTRY:
        return _get_entry(expr, args[0], args[1:])
    if op in (ops.MUL, ops.MATMUL):
        return _multiply_all(expr, args)
    if op is ops.TRANSPOSE:
        return [list(column) for column in zip(*args[0], strict=True)] if _get_rank(args[0]) == 2 else args[0]
    if op is ops.INVERSE or op is ops.POW and get_rational_value(expr.args[1]) == -1:
        return _invert(args[0])[0] if _get_rank(args[0]) == 2 else 1 / args[0]
    if op is ops.DIAGONAL:
        return _build_diagonal(args[0]) if _get_rank(args[0]) else args[0]
    if op is ops.ADD and max(map(_get_rank, args)) == 2:
        size = len(next(arg for arg in args if _get_rank(arg)))
        args = [arg if _get_rank(arg) else _build_diagonal([arg] * size) for arg in args]
    return _apply_elementwise(expr, args) if args else expr


def remove_sizes(expr: Expr) -> Expr:
    """Return `expr` without the size symbols of its identity and constant matrices."""
    if expr.op in (ops.IDENTITY, ops.FILLED):
        return ONE
    return expr.with_args(map(remove_sizes, expr.args)) if expr.args else expr


def _get_rank(array: Array) -> int:
    return 1 + _get_rank(array[0]) if isinstance(array, list) else 0


def _get_entry(expr: Expr, array: Array, indices: Sequence[Expr]) -> Array:
    for position in map(get_rational_value, indices):
        if position is None or not _get_rank(array) or position not in range(1, len(array) + 1):
            raise InputError(f"{to_text(expr)} is not an element of a vector of known size")
        array = array[int(position) - 1]
    return array


def _build_diagonal(entries: Sequence[Expr]) -> Array:
    return [[entry if i == j else ZERO for j in range(len(entries))] for i, entry in enumerate(entries)]


def _apply_elementwise(expr: Expr, args: Sequence[Array]) -> Array:
    sizes = {len(arg) for arg in args if _get_rank(arg)}
    if len(sizes) > 1 or expr.op in (ops.TRACE, ops.DETERMINANT, ops.NORM, ops.GAUSSIAN):
        raise InputError(f"{to_text(expr)} has operands of different sizes, or is not supported in a model")
    if sizes:
        if expr.op is ops.POW and _get_rank(args[0]) == 2:
            raise InputError(f"the matrix power {to_text(expr)} is not supported in a model")
        return [_apply_elementwise(expr, [arg[i] if _get_rank(arg) else arg for arg in args]) for i in range(*sizes)]
    if expr.op is not ops.ELEMENTWISE:
        return expr.with_args(args)
    operators = {"*": ops.MUL, "/": ops.DIV, "^": ops.POW}
    return node(operators[expr.name], *args) if expr.name in operators else call(expr.name, *args)


def _multiply_all(expr: Expr, factors: Sequence[Array]) -> Array:
    ranks = list(map(_get_rank, factors))
    if any(
        rank == 1 and arg.op is ops.TRANSPOSE and 1 in ranks[:i]
        for i, (rank, arg) in enumerate(zip(ranks, expr.args, strict=True))
    ):
        raise InputError(f"the outer product {to_text(expr)} is not supported in a model")
    result = factors[0]
    for factor in factors[1:]:
        result = _multiply(result, factor)
    return result


def _multiply(left: Array, right: Array) -> Array:
    if not _get_rank(left) and not _get_rank(right):
        return ZERO if ZERO in (left, right) else left * right
    if not _get_rank(left):
        return [_multiply(left, each) for each in right]
    if not _get_rank(right) or _get_rank(left) == 2:
        return [_multiply(each, right) for each in left]
    if len(left) != len(right):
        raise InputError(f"a product has factors of sizes {len(left)} and {len(right)}")
    if _get_rank(right) == 2:
        return [_multiply(left, list(column)) for column in zip(*right, strict=True)]
    return add(*map(_multiply, left, right))


def _invert(matrix: Array) -> tuple[Array, list[Expr]]:
    """Return the inverse of the square `matrix` and its leading principal minors."""
    size, entries = len(matrix), [simplify_for_display(entry) for row in matrix for entry in row]
    scale = simplify_for_display(entries[0] / number(split_product(entries[0])[0] or 1))
    rationals = [
        get_rational_value(simplify_for_display(entry / scale)) if scale != ZERO else None for entry in entries
    ]
    if len(entries) != size**2:
        raise InputError("only a square matrix has an inverse")
    if None in rationals:
        if size > _MAX_SYMBOLIC_INVERSE_SIZE:
            raise InputError(f"a covariance larger than {_MAX_SYMBOLIC_INVERSE_SIZE} must be a multiple of a known one")
        minors = [_compute_determinant([row[:k] for row in matrix[:k]]) for k in range(1, size + 1)]
        return [[_compute_cofactor(matrix, j, i) / minors[-1] for j in range(size)] for i in range(size)], minors
    values = fmpq_mat(size, size, [fmpq(each.numerator, each.denominator) for each in rationals if each is not None])
    if values.det() == 0:
        raise InputError("a matrix that must be inverted is singular")
    determinants = [fmpq_mat([row[:k] for row in values.tolist()[:k]]).det() for k in range(1, size + 1)]
    minors = [simplify_for_display(convert_to_expr(each) * scale**k) for k, each in enumerate(determinants, 1)]
    return [[convert_to_expr(entry) / scale for entry in row] for row in values.inv().tolist()], minors


def _compute_determinant(matrix: Array) -> Expr:
    terms = (matrix[0][j] * _compute_cofactor(matrix, 0, j) for j in range(len(matrix)))
    return simplify_for_display(add(*terms)) if matrix else ONE


def _compute_cofactor(matrix: Array, row: int, column: int) -> Expr:
    minor = _compute_determinant([each[:column] + each[column + 1 :] for i, each in enumerate(matrix) if i != row])
    return -minor if (row + column) % 2 else minor


def expand_statement(expr: Expr, arrays: Mapping[str, Array]) -> list[Statement] | None:
    """Return the statements for `expr`, a vector with a family of scalars or a multivariate normal; else `None`."""
    if expr.op is not ops.DISTRIBUTED_AS or not _get_rank(variables := expand_array(expr.args[0], arrays)):
        return None
    family = distributions.resolve_distribution(expr.args[1])
    if family.name in distributions.VECTOR_FAMILIES | distributions.BIVARIATE_FAMILIES:
        return None
    arguments, size = [expand_array(arg, arrays) for arg in family.args], len(variables)
    if any(_get_rank(argument) and len(argument) != size for argument in arguments):
        raise InputError(f"{to_text(expr.args[0])} has {size} elements, unlike a parameter of its distribution")
    if family.name == "Normal" and _get_rank(covariance := arguments[1]) == 2:
        if covariance != _build_diagonal(diagonal := [row[i] for i, row in enumerate(covariance)]):
            return [_build_normal_statement(expr, variables, *arguments)]
        arguments[1] = diagonal
    elements = _apply_elementwise(node(ops.TUPLE, *family.args, ZERO), [*arguments, variables])
    return [build_family_statement(each.args[-1:], family.with_args(each.args[:-1])) for each in elements]


def _build_normal_statement(expr: Expr, variables: Array, mean: Array, covariance: Array) -> Statement:
    pairs = zip(covariance, zip(*covariance, strict=True), strict=True)
    if any(simplify_for_display(a - b) != ZERO for row, column in pairs for a, b in zip(row, column, strict=True)):
        raise InputError(f"the covariance of {to_text(expr.args[0])} is not symmetric")
    precision, minors = _invert(covariance)
    residuals = _apply_elementwise(symbol("x") + symbol("y"), [variables, _multiply(-ONE, mean)])
    exponent = -(_multiply(residuals, _multiply(precision, residuals)) / 2)
    density = call("exp", exponent) / call("sqrt", (2 * PI) ** len(variables) * minors[-1])
    conditions = tuple(node(ops.GT, minor, 0) for minor in minors)
    return Statement(expr, tuple(variables), (), (MixtureTerm(density),), conditions, StatementKind.FAMILY)


def flatten_arrays(expr: Expr, arrays: Mapping[str, Array]) -> Expr:
    """Return the statement or query `expr` in elements. A vector that remains becomes a tuple."""
    if expr.op is ops.APPLY:
        args = [expand_array(arg, arrays) for arg in expr.args]
        return expr.with_args(each for arg in args for each in (arg if _get_rank(arg) == 1 else [arg]))
    if expr.op in (ops.DISTRIBUTED_AS, ops.DISTRIBUTION, ops.EQ, ops.PROPTO):
        return expr.with_args(flatten_arrays(arg, arrays) for arg in expr.args)
    array = expand_array(expr, arrays)
    if _get_rank(array) == 2:
        raise InputError(f"{to_text(expr)} is a matrix where a scalar or a vector is expected")
    return node(ops.TUPLE, *array) if _get_rank(array) else array
