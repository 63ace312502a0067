"""The shape of each operator, from the shapes of its operands."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Sequence

from bayes_sym.core import ops
from bayes_sym.core.expr import ONE, ZERO, Expr, add, number
from bayes_sym.runtime.errors import InputError

Shape = tuple[Expr, Expr]  # the row count and the column count, each normalized by `normalize_size`
SCALAR_SHAPE: Shape = (ONE, ONE)
_RANK_PROPERTIES = ("full column rank", "full row rank")  # the properties of a matrix that need not be square


class ShapeError(InputError):
    """The operands of `expr` do not fit. `operands` pairs the offending ones with their shapes."""

    def __init__(self, rule: str, expr: Expr, *operands: tuple[Expr, Shape]) -> None:
        super().__init__(rule, expr, *operands)
        self.rule, self.expr, self.operands = rule, expr, operands


def normalize_size(size: Expr) -> Expr:
    """Return `size` with the terms of a sum collected and sorted, so that equal sizes are equal trees."""
    if not size.args:
        return size
    counts: Counter[Expr] = Counter()
    pending = [(size, 1)]
    for term, count in pending:
        if term.op in (ops.ADD, ops.NEG):
            pending += [(argument, -count if term.op is ops.NEG else count) for argument in term.args]
        elif term.op is ops.MUL and len(term.args) == 2 and term.args[0].op is ops.NUMBER and term.args[0].q == 1:
            pending.append((term.args[1], count * term.args[0].p))
        elif term.op is ops.NUMBER and term.q == 1:
            counts[ONE] += count * term.p
        else:
            counts[term] += count
    terms = sorted((term for term in counts if counts[term]), key=lambda term: (term == ONE, term))
    return add(*(number(counts[term]) * term if counts[term] > 0 else -(-counts[term] * term) for term in terms))


class ShapeRules:
    """The shape of each operator. Checking and inference differ only in `match_sizes`, which may unify."""

    def __init__(self, get_size: Callable[[Expr], Expr], match_sizes: Callable[[Expr, Expr], bool]) -> None:
        self._get_size, self._match_sizes = get_size, match_sizes

    def compute_shape(self, expr: Expr, shapes: Sequence[Shape]) -> Shape:
        """Return the shape of `expr` from the `shapes` of its arguments, or raise `ShapeError`."""
        operands = list(zip(expr.args, shapes, strict=True))
        match expr.op:
            case ops.MATMUL:
                return self._get_product_shape(expr, operands)
            case ops.TRANSPOSE:
                return shapes[0][::-1]
            case ops.NEG:
                return shapes[0]
            case ops.ADD:
                return self._require_equal(expr, operands, "the terms of a sum need the same shape")
            case ops.EQ | ops.NE | ops.APPROX | ops.PROPTO | ops.PLUS_CONST:
                self._require_equal(expr, operands, "the two sides need the same shape")
            case ops.MUL:
                matrices = [operand for operand in operands if operand[1] != SCALAR_SHAPE]
                self._require(len(matrices) < 2, "a commutative product has at most one matrix", expr, *matrices[:2])
                return matrices[0][1] if matrices else SCALAR_SHAPE
            case ops.DIV:
                self._require(shapes[1] == SCALAR_SHAPE, "there is no division by a matrix", expr, operands[1])
                return shapes[0]
            case ops.POW | ops.INVERSE:
                self._require_scalars(expr, operands[1:])
                return self._require_square(expr, operands[0], "an inverse or a power")
            case ops.TRACE | ops.DETERMINANT:
                self._require_square(expr, operands[0], "a trace or a determinant")
            case ops.IDENTITY:
                return self._get_size(expr.args[0]), self._get_size(expr.args[0])
            case ops.FILLED:
                return self._get_size(expr.args[1]), self._get_size(expr.args[2])
            case ops.BLOCKS:
                return self._get_block_shape(expr, operands)
            case ops.DIAGONAL:
                self._require(shapes[0][1] == ONE, "diag takes a vector", expr, operands[0])
                return shapes[0][0], shapes[0][0]
            case ops.ENTRY:
                self._require(len(shapes) == 3 or shapes[0][1] == ONE, "a matrix takes two indices", expr, operands[0])
            case ops.ELEMENTWISE:
                matrices = [operand for operand in operands if operand[1] != SCALAR_SHAPE] or operands
                return self._require_equal(expr, matrices, "an elementwise operation needs equal shapes")
            case ops.GRADIENT:
                return self._get_gradient_shape(expr, *operands)
            case ops.GAUSSIAN:
                self._require_gaussian(expr, operands[:2], operands[2:])
            case ops.GAUSSIAN_KL:
                self._require_gaussian(expr, operands[::2], operands[1::2])
            case ops.DISTRIBUTION if len(shapes) == 2 and shapes[1] != SCALAR_SHAPE:
                return self._require_gaussian(expr, operands[:1], operands[1:])
            case ops.DISTRIBUTED_AS:
                self._require_equal(expr, operands[:2], "a variable needs the shape of its mean")
            case ops.SUM | ops.INTEGRAL | ops.DERIVATIVE | ops.LIMIT:
                self._require_scalars(expr, operands[2:])
                return shapes[0]
            case ops.ARGMAX | ops.ARGMIN:
                self._require_scalars(expr, operands[:1])
                return shapes[1]
            case ops.CALL if expr.name == "E":
                return shapes[0]
            case ops.CALL if expr.name in ("Var", "Cov"):
                self._require(shapes[0][1] == shapes[-1][1] == ONE, "a covariance takes vectors", expr, *operands)
                return shapes[0][0], shapes[-1][0]
            case ops.CALL | ops.PRODUCT | ops.LT | ops.LE | ops.GT | ops.GE:
                self._require_scalars(expr, operands)
            case ops.PROPERTY if expr.name not in _RANK_PROPERTIES:
                self._require_square(expr, operands[0], f"being {expr.name}")
        return SCALAR_SHAPE

    def _require(self, is_met: bool, rule: str, expr: Expr, *operands: tuple[Expr, Shape]) -> None:
        if not is_met:
            raise ShapeError(rule, expr, *operands)

    def _require_equal(self, expr: Expr, operands: list[tuple[Expr, Shape]], rule: str) -> Shape:
        for operand in operands[1:]:
            self._require(all(map(self._match_sizes, operands[0][1], operand[1])), rule, expr, operands[0], operand)
        return operands[0][1]

    def _require_scalars(self, expr: Expr, operands: list[tuple[Expr, Shape]]) -> None:
        for operand in operands:
            self._require(operand[1] == SCALAR_SHAPE, "a scalar is needed", expr, operand)

    def _require_square(self, expr: Expr, operand: tuple[Expr, Shape], subject: str) -> Shape:
        self._require(self._match_sizes(*operand[1]), f"{subject} needs a square matrix", expr, operand)
        return operand[1]

    def _require_gaussian(
        self, expr: Expr, vectors: list[tuple[Expr, Shape]], covariances: list[tuple[Expr, Shape]]
    ) -> Shape:
        size, column_count = self._require_equal(expr, vectors, "a Gaussian's vectors need the same shape")
        for covariance in covariances:
            fits = self._match_sizes(column_count, ONE) and all(map(self._match_sizes, covariance[1], (size, size)))
            self._require(fits, "a covariance needs the size of its mean", expr, vectors[0], covariance)
        return size, ONE

    def _get_product_shape(self, expr: Expr, operands: list[tuple[Expr, Shape]]) -> Shape:
        matrices = [operand for operand in operands if operand[1] != SCALAR_SHAPE]
        for left, right in zip(matrices, matrices[1:], strict=False):
            rule = "in a product, the columns of a factor must match the rows of the next"
            self._require(self._match_sizes(left[1][1], right[1][0]), rule, expr, left, right)
        return (matrices[0][1][0], matrices[-1][1][1]) if matrices else SCALAR_SHAPE

    def _get_block_shape(self, expr: Expr, operands: list[tuple[Expr, Shape]]) -> Shape:
        for index, operand in enumerate(operands):
            first_of_row, first_of_column = operands[index - index % expr.p], operands[index % expr.p]
            for axis, first in enumerate((first_of_row, first_of_column)):
                fits = self._match_sizes(first[1][axis], operand[1][axis])
                self._require(fits, "the blocks of a matrix must line up", expr, first, operand)
        row_count = add(ZERO, *(shape[0] for _, shape in operands[:: expr.p]))
        return self._get_size(row_count), self._get_size(add(*(shape[1] for _, shape in operands[: expr.p])))

    def _get_gradient_shape(self, expr: Expr, body: tuple[Expr, Shape], variable: tuple[Expr, Shape]) -> Shape:
        if body[1] == SCALAR_SHAPE:
            return variable[1]
        rule = "a gradient is taken of a scalar, or of a vector by a vector"
        self._require(body[1][1] == variable[1][1] == ONE, rule, expr, body, variable)
        return body[1][0], variable[1][0]
