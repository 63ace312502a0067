"""Format a failing trial or a shape error as a witness."""

from __future__ import annotations

from fractions import Fraction

from flint import arb, fmpq

from bayes_sym.core import ops
from bayes_sym.core.expr import Expr, number, symbol
from bayes_sym.core.matrices import SCALAR_SHAPE, Declarations, ShapeError, get_keys
from bayes_sym.numeric.matrices.arithmetic import Matrix, Number
from bayes_sym.numeric.matrices.tester import Trial
from bayes_sym.printing import to_text
from bayes_sym.printing.matrices import format_shape
from bayes_sym.verification.decision import Witness

_MAX_DISPLAYED_ENTRIES = 150
_MAX_DIGITS = 40
_MAX_QUOTED_LENGTH = 80


def describe_shape_error(error: ShapeError) -> str:
    """Return a clause that names the operands that do not fit, with their shapes."""
    clauses = [f"{to_text(operand)[:_MAX_QUOTED_LENGTH]} is {format_shape(shape)}" for operand, shape in error.operands]
    return f"{error.rule}, but {' and '.join(clauses)}"


def build_shape_witness(error: ShapeError) -> Witness:
    left, *others = [format_shape(shape) for _, shape in error.operands]
    sentence = f"The shapes do not fit: {describe_shape_error(error)}."
    return Witness((), "", left, others[0] if others else "undefined", sentence, "shape")


def _convert_matrix(matrix: Matrix, is_scalar: bool) -> Expr:
    entries = tuple(number(Fraction(int(entry.p), int(entry.q))) for entry in matrix.entries())
    return entries[0] if is_scalar else Expr(ops.BLOCKS, entries, p=matrix.ncols())


def _format_number(value: Number, digit_count: int) -> str:
    if isinstance(value, fmpq) and value.height_bits() < 4 * _MAX_DIGITS:
        return str(value)
    return "0" if arb(value).contains(0) else arb(value).str(digit_count, radius=False)


def _format_matrix(matrix: Matrix | None, digit_count: int = 6) -> str:
    if matrix is None:
        return "undefined"
    if matrix.nrows() * matrix.ncols() > _MAX_DISPLAYED_ENTRIES:
        return f"a {matrix.nrows()}×{matrix.ncols()} matrix"
    rows = [", ".join(_format_number(entry, digit_count) for entry in row) for row in matrix.tolist()]
    return rows[0] if matrix.nrows() == matrix.ncols() == 1 else "[" + ", ".join(f"[{row}]" for row in rows) + "]"


def _list_assignments(trial: Trial, declarations: Declarations) -> list[tuple[Expr, Expr, str]]:
    """Return each name that the trial has read, with its value as a tree and as text. The sizes come first."""
    assert trial.point is not None
    assignments = [(symbol(name), number(size), str(size)) for name, size in trial.point.sizes.items()]
    for named, arguments, value in trial.point.values.values():
        if named.op is not ops.SYMBOL or named.name not in trial.point.sizes:
            values = iter(_convert_matrix(argument, len(argument.entries()) == 1) for argument in arguments)
            element = named.with_args(part if part.op is ops.BAR else next(values) for part in named.args)
            is_scalar = declarations.get_shape(named) == SCALAR_SHAPE
            assignments.append((element, _convert_matrix(value, is_scalar), _format_matrix(value)))
    return assignments


def build_witness(trial: Trial, declarations: Declarations) -> Witness:
    assignments = _list_assignments(trial, declarations)
    where = ", ".join(f"{to_text(name)} = {text}" for name, _, text in assignments)
    point = tuple((name, value) for name, value, _ in assignments)
    for digit_count in (6, 15, _MAX_DIGITS):
        left, right = _format_matrix(trial.left, digit_count), _format_matrix(trial.right, digit_count)
        if left != right:
            break
    kind, clause = "values", f"the left side is {left} and the right side is {right}"
    if trial.left is None:
        kind, clause = (
            "diverges" if "integral" in trial.reason else "optimum",
            f"the left side does not exist: {trial.reason}",
        )
    elif trial.right is None:
        kind, clause = "undefined", f"the left side is {left}, but the right side is undefined: {trial.reason}"
    elif trial.variation:
        value, other_left, other_right = map(_format_matrix, trial.variation)
        name = ", ".join(sorted(get_keys(*declarations.variables)))
        kind, clause = "ratio", f"{clause}; at {name} = {value} they are {other_left} and {other_right}"
    sentence = f"At {where}, {clause}." if where else f"{clause[0].upper()}{clause[1:]}."
    return Witness(point, where, left, right, sentence, kind, is_natural=True)
