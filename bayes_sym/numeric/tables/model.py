"""A finite probability space, with values for the constants and arbitrary functions of a claim."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from flint import fmpq

from bayes_sym.core.expr import Expr

Column = str | tuple[str, int]  # a variable, or an element of a sequence
Cell = tuple[int, ...]  # for each column, an index into its values
Weights = Mapping[Cell, fmpq]


class Model(NamedTuple):
    columns: tuple[Column, ...]
    values: Mapping[str, tuple[fmpq, ...]]  # by name; an event has the values 1 and 0
    weights: Mapping[str, Weights]  # the joint table of each density
    scalars: Mapping[str, fmpq]
    seed: int  # determines the values of arbitrary functions and of constant sequences
    width: fmpq  # of the interval around each value of a continuous variable

    def get_outcome(self, cell: Cell) -> dict[Column, fmpq]:
        return {column: self.values[get_name(column)][index] for column, index in zip(self.columns, cell, strict=True)}

    def get_size(self, column: Column) -> int:
        return len(self.values[get_name(column)])


class DerivedScalar(NamedTuple):
    """A constant that an assumption defines, as E[X] = mu does."""

    name: str
    value: Expr


def get_name(column: Column) -> str:
    return column if isinstance(column, str) else column[0]


def compute_marginal(weights: Weights, positions: Iterable[int]) -> dict[Cell, fmpq]:
    positions = tuple(positions)
    marginal: dict[Cell, fmpq] = {}
    for cell, weight in weights.items():
        key = tuple([cell[position] for position in positions])
        marginal[key] = marginal.get(key, 0) + weight
    return marginal
