"""Partitioned matrices. A matrix that is not partitioned is one block, and a concrete one has 1×1 blocks."""

from __future__ import annotations

from collections.abc import Callable, Iterable

from bayes_sym.core.expr import ONE, Expr
from bayes_sym.core.matrices import Property
from bayes_sym.kernel.errors import RuleNotApplicable
from bayes_sym.kernel.normal_form.forms import Form
from bayes_sym.kernel.normal_form.polynomials import check_size
from bayes_sym.kernel.theories.matrices import algebra as polynomials
from bayes_sym.kernel.theories.matrices.algebra import Polynomial, create_constant, create_scalar, get_scalar
from bayes_sym.kernel.theories.matrices.inverses import Inverter

Blocks = list[list[Polynomial]]
Partition = list[Expr]
MAX_CONCRETE_SIZE = 7


def get_block(blocks: Blocks) -> Polynomial:
    if len(blocks) > 1 or len(blocks[0]) > 1:
        raise RuleNotApplicable("this operator is not supported for a partitioned matrix")
    return blocks[0][0]


def get_partitions(blocks: Blocks) -> tuple[Partition, Partition]:
    return [row[0].shape[0] for row in blocks], [block.shape[1] for block in blocks[0]]


def map_blocks(function: Callable[[Polynomial], Polynomial], blocks: Blocks) -> Blocks:
    return [list(map(function, row)) for row in blocks]


def _refine(blocks: Blocks, rows: Partition, columns: Partition) -> Blocks:
    """Return `blocks` with the given partitions, which have the same totals. Only 0 and c I can be partitioned anew."""
    if get_partitions(blocks) == (rows, columns):
        return blocks
    terms = get_block(blocks).terms
    if terms and (list(terms) != [()] or rows != columns):
        raise RuleNotApplicable("the partitions of two matrices differ")
    return [[Polynomial((r, c), terms if i == j else {}) for j, c in enumerate(columns)] for i, r in enumerate(rows)]


def add_blocks(*terms: Blocks) -> Blocks:
    rows, columns = (max(partitions, key=len) for partitions in zip(*map(get_partitions, terms), strict=True))
    refined = [_refine(term, rows, columns) for term in terms]
    return [[polynomials.add(*group) for group in zip(*lines, strict=True)] for lines in zip(*refined, strict=True)]


def subtract_blocks(left: Blocks, right: Blocks) -> Blocks:
    return add_blocks(left, scale_blocks(right, -1))


def scale_blocks(blocks: Blocks, factor: Form | int) -> Blocks:
    return map_blocks(lambda block: polynomials.scale(block, factor), blocks)


def join_blocks(parts: list[list[Blocks]]) -> Blocks:
    """Return the matrix whose blocks are `parts`, which may be partitioned themselves."""
    row_partitions = [max((get_partitions(part)[0] for part in row), key=len) for row in parts]
    column_partitions = [
        max((get_partitions(part)[1] for part in column), key=len) for column in zip(*parts, strict=True)
    ]
    result = []
    for row, rows in zip(parts, row_partitions, strict=True):
        refined = [_refine(part, rows, columns) for part, columns in zip(row, column_partitions, strict=True)]
        result += [[block for line in lines for block in line] for lines in zip(*refined, strict=True)]
    return result


class BlockAlgebra:
    """Products, inverses and determinants of partitioned matrices."""

    def __init__(self, inverter: Inverter) -> None:
        self.inverter, self.algebra, self.conditions = inverter, inverter.algebra, inverter.conditions

    def transpose(self, blocks: Blocks) -> Blocks:
        return [list(map(self.algebra.transpose, column)) for column in zip(*blocks, strict=True)]

    def multiply(self, left: Blocks, *others: Blocks) -> Blocks:
        for right in others:
            (rows, inner), (right_inner, columns) = get_partitions(left), get_partitions(right)
            if rows == inner == [ONE]:
                left = scale_blocks(right, get_scalar(left[0][0]))
            elif right_inner == columns == [ONE]:
                left = scale_blocks(left, get_scalar(right[0][0]))
            else:
                if len(inner) < len(right_inner):
                    left = _refine(left, right_inner if rows == inner else rows, right_inner)
                else:
                    right = _refine(right, inner, inner if columns == right_inner else columns)
                left = [[self._add_products(row, column) for column in zip(*right, strict=True)] for row in left]
        return left

    def _add_products(self, row: Iterable[Polynomial], column: Iterable[Polynomial]) -> Polynomial:
        return polynomials.add(*(self.algebra.multiply(*pair) for pair in zip(row, column, strict=True)))

    def compute_trace(self, blocks: Blocks) -> Form:
        _require_square_partition(blocks)
        return sum((self.algebra.compute_trace(row[index]) for index, row in enumerate(blocks)), create_constant(0))

    def invert(self, blocks: Blocks) -> Blocks:
        size = _require_square_partition(blocks)
        if size == 1:
            return [[self.inverter.invert(blocks[0][0])]]
        if _is_concrete(blocks):
            determinant = self.compute_determinant(blocks)
            self.conditions.require_nonzero(determinant)
            return [
                [create_scalar(self._compute_cofactor(blocks, j, i) / determinant) for j in range(size)]
                for i in range(size)
            ]
        if self._prefers_last_pivot(blocks):
            return _reverse(self.invert(_reverse(blocks)))
        pivot, upper, lower, _ = _split_pivot(blocks)
        pivot_inverse, schur_inverse = self.invert(pivot), self.invert(self.compute_schur_complement(blocks))
        top = scale_blocks(self.multiply(pivot_inverse, upper, schur_inverse), -1)
        bottom = scale_blocks(self.multiply(schur_inverse, lower, pivot_inverse), -1)
        corner = subtract_blocks(pivot_inverse, self.multiply(top, self.multiply(lower, pivot_inverse)))
        return join_blocks([[corner, top], [bottom, schur_inverse]])

    def compute_schur_complement(self, blocks: Blocks) -> Blocks:
        """Return the Schur complement of the first diagonal block."""
        pivot, upper, lower, rest = _split_pivot(blocks)
        if not any(block.terms for block in upper[0]) or not any(row[0].terms for row in lower):
            return rest
        return subtract_blocks(rest, self.multiply(self.multiply(lower, self.invert(pivot)), upper))

    def _prefers_last_pivot(self, blocks: Blocks) -> bool:
        return not self.conditions.is_invertible(blocks[0][0]) and self.conditions.is_invertible(blocks[-1][-1])

    def compute_determinant(self, blocks: Blocks) -> Form:
        size = _require_square_partition(blocks)
        if size == 1:
            return self.inverter.compute_determinant(blocks[0][0])
        if _is_concrete(blocks):
            check_size(size, MAX_CONCRETE_SIZE)
            terms = [
                get_scalar(entry) * self._compute_cofactor(blocks, 0, j)
                for j, entry in enumerate(blocks[0])
                if entry.terms
            ]
            return sum(terms, create_constant(0))
        blocks = _reverse(blocks) if self._prefers_last_pivot(blocks) else blocks
        return self.compute_determinant([blocks[0][:1]]) * self.compute_determinant(
            self.compute_schur_complement(blocks)
        )

    def _compute_cofactor(self, blocks: Blocks, row: int, column: int) -> Form:
        minor = [line[:column] + line[column + 1 :] for line in blocks[:row] + blocks[row + 1 :]]
        return self.compute_determinant(minor) * (-1) ** (row + column)

    def require_definite(self, blocks: Blocks) -> None:
        """Demand that `blocks` is positive definite: symmetric, with a definite pivot and Schur complement."""
        if _require_square_partition(blocks) > 1:
            if any(block.terms for row in subtract_blocks(blocks, self.transpose(blocks)) for block in row):
                raise RuleNotApplicable("a partitioned covariance is not symmetric as written")
            self.conditions.require_property(blocks[0][0], Property.POSITIVE_DEFINITE)
            self.require_definite(self.compute_schur_complement(blocks))
        else:
            self.conditions.require_property(blocks[0][0], Property.POSITIVE_DEFINITE)

    def assume_definite(self, blocks: Blocks) -> None:
        """Record that the diagonal blocks of the positive definite `blocks` and its Schur complements are definite."""
        size = _require_square_partition(blocks)
        for index in range(size):
            self.conditions.assume_property(blocks[index][index], Property.POSITIVE_DEFINITE)
        for ordered in (blocks, _reverse(blocks)) if size == 2 else (blocks,) * (size > 2):
            self.assume_definite(self.compute_schur_complement(ordered))


def _require_square_partition(blocks: Blocks) -> int:
    rows, columns = get_partitions(blocks)
    if rows != columns:
        raise RuleNotApplicable("the diagonal blocks are not square")
    return len(rows)


def _is_concrete(blocks: Blocks) -> bool:
    return all(block.is_scalar for row in blocks for block in row)


def _reverse(blocks: Blocks) -> Blocks:
    """Reverse the order of the block rows and columns, which is a similarity by a permutation."""
    return [row[::-1] for row in blocks[::-1]]


def _split_pivot(blocks: Blocks) -> tuple[Blocks, Blocks, Blocks, Blocks]:
    return [blocks[0][:1]], [blocks[0][1:]], [row[:1] for row in blocks[1:]], [row[1:] for row in blocks[1:]]
