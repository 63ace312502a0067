"""Evaluate a generated matrix formula with fractions and lists. It shares no code with bayes_sym.

A formula is Python source that the generator wrote. A derivative is a central difference with a tiny exact step.
"""

from collections.abc import Callable
from fractions import Fraction
from itertools import product
from math import prod
from random import Random
from typing import Any

_STEP = Fraction(1, 10**30)
_NORMAL_RULE = ((0, 6), (1, 2), (-1, 2), (2, 1), (-2, 1))  # nodes and twelfths; exact for N(0, 1) up to degree 5


class Matrix:
    """A matrix of fractions. A scalar is a `Fraction`, so a product of shape (1, 1) is marked by `scalar`."""

    def __init__(self, rows: list[list[Any]]) -> None:
        self.rows = [list(map(Fraction, row)) for row in rows]
        self.shape = len(rows), len(rows[0])

    @property
    def T(self) -> "Matrix":
        return Matrix([list(column) for column in zip(*self.rows, strict=True)])

    def __add__(self, other: "Matrix") -> "Matrix":
        if not isinstance(other, Matrix) or self.shape != other.shape:
            raise TypeError("the shapes differ")
        return Matrix([[a + b for a, b in zip(*rows, strict=True)] for rows in zip(self.rows, other.rows, strict=True)])

    def __mul__(self, factor: Fraction) -> "Matrix":
        return Matrix([[entry * Fraction(factor) for entry in row] for row in self.rows])

    __rmul__ = __mul__

    def __truediv__(self, divisor: Fraction) -> "Matrix":
        return self * (1 / Fraction(divisor))

    def __neg__(self) -> "Matrix":
        return self * Fraction(-1)

    def __sub__(self, other: "Matrix") -> "Matrix":
        return self + -other

    def __matmul__(self, other: "Matrix") -> "Matrix":
        if self.shape[1] != other.shape[0]:
            raise TypeError("the inner sizes differ")
        columns = other.T.rows
        return Matrix([[sum(map(prod, zip(row, column, strict=True))) for column in columns] for row in self.rows])


def create_identity(size: int) -> Matrix:
    return Matrix([[int(i == j) for j in range(size)] for i in range(size)])


def _require_square(matrix: Matrix) -> int:
    if matrix.shape[0] != matrix.shape[1]:
        raise TypeError("the matrix is not square")
    return matrix.shape[0]


def _eliminate(matrix: Matrix) -> tuple[Fraction, Matrix]:
    """Return the determinant and, unless it is 0, the inverse, by Gauss-Jordan elimination."""
    size, determinant = _require_square(matrix), Fraction(1)
    rows = [row + unit for row, unit in zip(matrix.rows, create_identity(size).rows, strict=True)]
    for i in range(size):
        pivot = next((j for j in range(i, size) if rows[j][i]), None)
        if pivot is None:
            return Fraction(0), matrix
        rows[i], rows[pivot] = rows[pivot], rows[i]
        determinant *= rows[i][i] * (1 if pivot == i else -1)
        unit_row = [entry / rows[i][i] for entry in rows[i]]
        rows = [[a - row[i] * b for a, b in zip(row, unit_row, strict=True)] for row in rows]
        rows[i] = unit_row
    return determinant, Matrix([row[size:] for row in rows])


def invert(matrix: Matrix) -> Matrix:
    determinant, inverse = _eliminate(matrix)
    if not determinant:
        raise ZeroDivisionError
    return inverse


def _compute_trace(matrix: Matrix) -> Fraction:
    return sum((matrix.rows[i][i] for i in range(_require_square(matrix))), Fraction(0))


def _join_blocks(blocks: list[list[Matrix]]) -> Matrix:
    if any(len({block.shape[0] for block in row}) > 1 for row in blocks):
        raise TypeError("the blocks do not line up")
    if len({tuple(block.shape[1] for block in row) for row in blocks}) > 1:
        raise TypeError("the blocks do not line up")
    return Matrix([sum(lines, []) for row in blocks for lines in zip(*(block.rows for block in row), strict=True)])


def _compute_gradient(function: Callable[[Matrix], Fraction], point: Matrix) -> Matrix:
    def compute_slope(row: int, column: int) -> Fraction:
        step = Matrix([[(i, j) == (row, column) for j in range(point.shape[1])] for i in range(point.shape[0])]) * _STEP
        return (function(point + step) - function(point - step)) / (2 * _STEP)

    return Matrix([[compute_slope(i, j) for j in range(point.shape[1])] for i in range(point.shape[0])])


def _add_all(terms: list[Any]) -> Any:
    return sum(terms[1:], terms[0])


def draw_point(random: Random, n: int, m: int) -> dict[str, Any]:
    """Return the names of the formulas, with random values that satisfy the generator's assumptions."""

    def draw(row_count: int, column_count: int) -> Matrix:
        return Matrix([[random.randint(-9, 9) for _ in range(column_count)] for _ in range(row_count)])

    def draw_factor(size: int) -> Matrix:
        return Matrix([[random.randint(1, 4) * (j <= i) for j in range(size)] for i in range(size)])

    def draw_diagonal() -> Matrix:
        return Matrix([[random.randint(-9, 9) * (i == j) for j in range(n)] for i in range(n)])

    def compute_mean(function: Callable[[Matrix], Any]) -> Any:
        grid = list(product(_NORMAL_RULE, repeat=n))
        values = [function(point["u"] + factor @ Matrix([[node] for node, _ in nodes])) for nodes in grid]
        weights = [prod(Fraction(weight, 12) for _, weight in nodes) for nodes in grid]
        return _add_all([value * weight for value, weight in zip(values, weights, strict=True)])

    square, factor, other_factor, identity = draw(n, n), draw_factor(n), draw_factor(m), create_identity(n)
    flip = Matrix([[(i == j) * (random.choice((1, -1)) if i == 0 else 1) for j in range(n)] for i in range(n)])
    count = random.randint(1, 4)
    data = [draw(n, 1) for _ in range(count)]
    point = {
        **{name: draw(n, n) for name in "ABCZ"},
        **{name: draw(n, m) for name in "XY"},
        **{name: draw(n, 1) for name in "uvz"},
        "M": draw(m, m),
        "w": draw(m, 1),
        "S": square + square.T,
        "D": draw_diagonal(),
        "F": draw_diagonal(),
        "P": factor @ factor.T,
        "R": other_factor @ other_factor.T,
        "Q": flip @ (identity - square + square.T) @ invert(identity + square - square.T),
        "a": Fraction(random.randint(1, 9), 2),
        "c": Fraction(random.choice((-7, -3, 5, 9)), 2),
        "n": n,
        "m": m,
        "N": count,
        "xbar": _add_all(data) / Fraction(count),
        "inv": invert,
        "tr": _compute_trace,
        "det": lambda matrix: _eliminate(matrix)[0],
        "eye": create_identity,
        "block": _join_blocks,
        "grad": _compute_gradient,
        "E": compute_mean,
        "scalar": _compute_trace,
        "sum": lambda function: _add_all(list(map(function, data))),
    }
    return point


def are_close(left: Any, right: Any) -> bool:
    """Return whether two values agree, up to the error of a central difference."""
    left, right = (value if isinstance(value, Matrix) else Matrix([[value]]) for value in (left, right))
    pairs = zip(sum(left.rows, []), sum((left - right).rows, []), strict=True)
    return all(abs(error) <= (abs(value) + 1) * Fraction(1, 10**35) for value, error in pairs)
