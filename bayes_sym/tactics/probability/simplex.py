"""Write a vector as a nonnegative combination of others, by the first phase of the exact simplex method."""

from collections.abc import Hashable, Mapping, Sequence
from fractions import Fraction
from typing import Any

from flint import fmpq

from bayes_sym.runtime.timeouts import checkpoint

Vector = Mapping[Any, int | Fraction]
Row = dict[int, fmpq]
_TARGET = -1  # the column of the right-hand side


def find_nonnegative_combination(columns: Sequence[Vector], target: Vector) -> dict[int, Fraction] | None:
    """Return positive weights, by index of `columns`, whose combination is `target`; None if there are none."""
    rows_by_key: dict[Hashable, Row] = {}
    for index, vector in (*enumerate(columns), (_TARGET, target)):
        for key, value in vector.items():
            sign = -1 if target.get(key, 0) < 0 else 1
            rows_by_key.setdefault(key, {})[index] = fmpq(sign * value.numerator, value.denominator)
    rows = list(rows_by_key.values())
    basis = [len(columns) + index for index in range(len(rows))]  # artificial variables
    objective: Row = {}
    for row in rows:
        _subtract_multiple(objective, row, fmpq(-1))
    while _TARGET in objective:
        improving = [index for index, value in objective.items() if index != _TARGET and value > 0]
        if not improving:
            return None
        entering = min(improving)  # Bland's rule, which cannot cycle
        candidates = [index for index, row in enumerate(rows) if row.get(entering, 0) > 0]
        leaving = min(candidates, key=lambda index: (rows[index].get(_TARGET, 0) / rows[index][entering], basis[index]))
        pivot = rows[leaving] = {index: value / rows[leaving][entering] for index, value in rows[leaving].items()}
        basis[leaving] = entering
        for row in (*rows, objective):
            if row is not pivot and entering in row:
                _subtract_multiple(row, pivot, row[entering])
    weights = {index: row[_TARGET] for index, row in zip(basis, rows, strict=True) if _TARGET in row}
    return {index: Fraction(int(weight.p), int(weight.q)) for index, weight in weights.items()}


def _subtract_multiple(row: Row, other: Row, factor: fmpq) -> None:
    checkpoint(len(other) // 16)
    for index, value in other.items():
        if difference := row.get(index, 0) - factor * value:
            row[index] = difference
        else:
            del row[index]
