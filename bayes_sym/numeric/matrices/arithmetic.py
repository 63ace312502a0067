"""Arithmetic on exact or ball matrices, with forward-mode differentiation. A scalar is a 1×1 matrix."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from flint import arb, arb_mat, fmpq, fmpq_mat

from bayes_sym.runtime.timeouts import SizeLimitError, checkpoint

Matrix = Any  # an fmpq_mat, or an arb_mat once a value is irrational
Number = Any  # an fmpq or an arb
MAX_POWER_BITS = 400_000


class SingularError(ArithmeticError):
    """A singular matrix is inverted, or a scalar divided by 0. A nearby point may have a value."""


class DomainError(ArithmeticError):
    """The expression has no value at this point, nor at those near it."""


class NonexistenceError(DomainError):
    """An integral diverges, or an optimum does not exist."""


class UnsupportedError(Exception):
    """The expression may have a value, but it cannot be computed."""


class Dual(NamedTuple):
    """`value + ε tangent`. The parts may be duals of a lower `level`, for higher derivatives."""

    value: Any
    tangent: Any
    level: int


Value = Any  # a Matrix or a Dual


def create_matrix(rows: Sequence[Sequence[Number]]) -> Matrix:
    is_exact = not any(isinstance(entry, arb) for row in rows for entry in row)
    return fmpq_mat(rows) if is_exact else arb_mat(rows)


def create_scalar(value: Number) -> Matrix:
    return arb_mat(1, 1, [value]) if isinstance(value, arb) else fmpq_mat(1, 1, [value])


def create_identity(size: int) -> Matrix:
    return fmpq_mat(size, size, [int(row == column) for row in range(size) for column in range(size)])


def create_unit(shape: tuple[int, int], index: int) -> Matrix:
    """Return the matrix of `shape` whose only nonzero entry is a 1 at the row-major `index`."""
    return fmpq_mat(*shape, [int(position == index) for position in range(shape[0] * shape[1])])


def get_shape(value: Value) -> tuple[int, int]:
    return get_shape(value.value) if isinstance(value, Dual) else (value.nrows(), value.ncols())


def get_number(value: Value) -> Number:
    if isinstance(value, Dual):
        raise UnsupportedError("a derivative cannot be taken through this operator")
    return value[0, 0]


def get_level(*values: Value) -> int:
    level = 0
    for value in values:
        if isinstance(value, Dual) and value.level > level:
            level = value.level
    return level


def split_dual(value: Value, level: int) -> tuple[Value, Value]:
    if isinstance(value, Dual) and value.level == level:
        return value.value, value.tangent
    return value, fmpq_mat(*get_shape(value))


def apply_linear(function: Callable[..., Matrix], *values: Value) -> Value:
    """Apply `function`, which is linear in all its arguments together."""
    if not (level := get_level(*values)):
        return function(*_convert_to_common_type(values))
    parts = [split_dual(value, level) for value in values]
    return Dual(*(apply_linear(function, *group) for group in zip(*parts, strict=True)), level)  # type: ignore[call-arg]


def apply_bilinear(function: Callable[[Matrix, Matrix], Matrix], left: Value, right: Value) -> Value:
    if not (level := get_level(left, right)):
        return function(*_convert_to_common_type((left, right)))
    (left_value, left_tangent), (right_value, right_tangent) = split_dual(left, level), split_dual(right, level)
    terms = apply_bilinear(function, left_tangent, right_value), apply_bilinear(function, left_value, right_tangent)
    return Dual(apply_bilinear(function, left_value, right_value), add(*terms), level)


def _convert_to_common_type(matrices: Sequence[Matrix]) -> Sequence[Matrix]:
    return list(map(arb_mat, matrices)) if arb_mat in map(type, matrices) else matrices


def add(*terms: Value) -> Value:
    return apply_linear(lambda first, *rest: sum(rest, first), *terms)


def scale(value: Value, factor: Number) -> Value:
    return multiply(create_scalar(factor), value)


def subtract(left: Value, right: Value) -> Value:
    return apply_linear(lambda minuend, subtrahend: minuend - subtrahend, left, right)


def transpose(value: Value) -> Value:
    return apply_linear(lambda matrix: matrix.transpose(), value)


def compute_trace(value: Value) -> Value:
    return apply_linear(lambda matrix: create_scalar(sum(matrix[i, i] for i in range(matrix.nrows()))), value)


def select_entry(value: Value, row: int, column: int) -> Value:
    return apply_linear(lambda matrix: create_scalar(matrix[row, column]), value)


def join_blocks(blocks: Sequence[Value], column_count: int) -> Value:
    def join(*matrices: Matrix) -> Matrix:
        rows = []
        for start in range(0, len(matrices), column_count):
            parts = [matrix.tolist() for matrix in matrices[start : start + column_count]]
            rows += [[entry for part in row for entry in part] for row in zip(*parts, strict=True)]
        return create_matrix(rows)

    return apply_linear(join, *blocks)


def _multiply_matrices(left: Matrix, right: Matrix) -> Matrix:
    if left.nrows() == left.ncols() == 1:
        return right * left[0, 0]
    return left * (right[0, 0] if right.nrows() == right.ncols() == 1 else right)


def multiply(left: Value, right: Value) -> Value:
    checkpoint()
    return apply_bilinear(_multiply_matrices, left, right)


def invert(value: Value) -> Value:
    if isinstance(value, Dual):
        inverse = invert(value.value)
        return Dual(inverse, scale(multiply(multiply(inverse, value.tangent), inverse), -1), value.level)
    try:
        return value.inv()
    except ZeroDivisionError:
        raise SingularError("a division by 0" if value.nrows() == 1 else "a singular matrix is inverted") from None


def compute_determinant(value: Value) -> Value:
    if not isinstance(value, Dual):
        return create_scalar(value.det())
    determinant = compute_determinant(value.value)
    slope = compute_trace(multiply(invert(value.value), value.tangent))
    return Dual(determinant, multiply(determinant, slope), value.level)


def raise_to_integer(base: Value, exponent: int) -> Value:
    if exponent < 0:
        return raise_to_integer(invert(base), -exponent)
    if exponent < 2:
        return base if exponent else create_identity(get_shape(base)[0])
    checkpoint()
    matrix = base
    while isinstance(matrix, Dual):
        matrix = matrix.value
    bit_count = max(entry.height_bits() for entry in matrix.entries()) if isinstance(matrix, fmpq_mat) else 1
    if exponent * bit_count * matrix.nrows() > MAX_POWER_BITS:
        raise SizeLimitError(f"a power would have more than {MAX_POWER_BITS:,} bits")
    square = raise_to_integer(multiply(base, base), exponent // 2)
    return multiply(square, base) if exponent % 2 else square


def get_sign(number: Number) -> int:
    """Return the sign of `number`. A ball that contains 0 is taken for 0."""
    return (number > 0) - (number < 0)


def _compute_square_root(number: Number) -> Number:
    if isinstance(number, fmpq) and number.p.is_square() and number.q.is_square():
        return fmpq(number.p.isqrt(), number.q.isqrt())
    return arb(number).sqrt()


# For each function: its value at a number, and its derivative at a `Value` if it is supported.
_FUNCTIONS: dict[str, tuple[Callable[[Number], Number], Callable[[Value], Value] | None]] = {
    "exp": (lambda x: arb(x).exp(), lambda x: apply_function("exp", x)),
    "log": (lambda x: arb(x).log(), invert),
    "sqrt": (_compute_square_root, lambda x: invert(scale(apply_function("sqrt", x), 2))),
    "abs": (abs, lambda x: multiply(x, invert(apply_function("abs", x)))),
    "sin": (lambda x: arb(x).sin(), lambda x: apply_function("cos", x)),
    "cos": (lambda x: arb(x).cos(), lambda x: scale(apply_function("sin", x), -1)),
    "tanh": (lambda x: arb(x).tanh(), lambda x: raise_to_integer(apply_function("cosh", x), -2)),
    "sinh": (lambda x: arb(x).sinh(), lambda x: apply_function("cosh", x)),
    "cosh": (lambda x: arb(x).cosh(), lambda x: apply_function("sinh", x)),
    "gamma": (lambda x: arb(x).gamma(), None),
    "factorial": (lambda x: arb(x + 1).gamma(), None),
    "digamma": (lambda x: arb(x).digamma(), None),
    "erf": (lambda x: arb(x).erf(), None),
    "Phi": (lambda x: (-arb(x) / arb(2).sqrt()).erfc() / 2, None),
}


def apply_function(name: str, value: Value) -> Value:
    """Apply the scalar function `name` to the 1×1 `value`."""
    compute_value, compute_derivative = _FUNCTIONS.get(name, (None, None))
    if compute_value is None or (isinstance(value, Dual) and compute_derivative is None):
        raise UnsupportedError(f"{name} is not supported in a claim about matrices")
    if isinstance(value, Dual) and compute_derivative:
        tangent = multiply(compute_derivative(value.value), value.tangent)
        return Dual(apply_function(name, value.value), tangent, value.level)
    if name in ("log", "sqrt") and value[0, 0] < 0:
        raise DomainError(f"{name} is taken of a negative number")
    result = compute_value(value[0, 0])
    if isinstance(result, arb) and not result.is_finite():
        raise SingularError(f"{name} has a pole")
    return create_scalar(result)


def decompose_symmetric(matrix: Matrix) -> tuple[Matrix, list[Number]] | None:
    """Return L and the diagonal of D for `matrix` = L D Lᵀ, or None unless it is symmetric positive semidefinite."""
    if isinstance(matrix, Dual):
        raise UnsupportedError("a derivative cannot be taken through this operator")
    rows, size = matrix.tolist(), matrix.nrows()
    if any(get_sign(entry) for entry in (matrix - matrix.transpose()).entries()):
        return None
    lower, pivots = create_identity(size).tolist(), []
    for index in range(size):
        checkpoint()
        pivots.append(rows[index][index])
        sign = get_sign(pivots[-1])
        if sign < 0 or (not sign and any(map(get_sign, rows[index][index:]))):
            return None
        for below in range(index + 1, size) if sign else ():
            ratio = lower[below][index] = rows[below][index] / pivots[-1]
            rows[below] = [entry - ratio * above for entry, above in zip(rows[below], rows[index], strict=True)]
    return create_matrix(lower), pivots


def is_positive_definite(value: Value) -> bool:
    if isinstance(value, Dual):
        return is_positive_definite(value.value)
    decomposition = decompose_symmetric(value)
    return decomposition is not None and all(map(get_sign, decomposition[1]))
