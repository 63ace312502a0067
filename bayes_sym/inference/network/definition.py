"""A model as a product of factors: one for each sample and each prior."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from flint import fmpq

from bayes_sym.core import ops
from bayes_sym.core.expr import Expr, node, symbol
from bayes_sym.core.traversal import get_free_symbols
from bayes_sym.inference.model.definition import Statement, StatementKind
from bayes_sym.inference.symbolic.conditions import Assumptions

MAX_PARAMETER_COUNT = 500


class Rows(NamedTuple):
    """The data of a repeated factor. `labels` has, for each group parameter, the group of each row."""

    size: int
    columns: Mapping[str, Sequence[fmpq]]
    labels: Mapping[str, Sequence[str]]

    def select(self, indices: Sequence[int]) -> Rows:
        columns = {name: [column[index] for index in indices] for name, column in self.columns.items()}
        labels = {name: [column[index] for index in indices] for name, column in self.labels.items()}
        return Rows(len(indices), columns, labels)

    def split_by_group(self) -> list[tuple[dict[str, Expr], Rows]]:
        """Return each set of rows that share their group parameters, with the scalar symbol of each parameter."""
        if not self.labels:
            return [({}, self)]
        groups: dict[tuple[str, ...], list[int]] = {}
        for index, labels in enumerate(zip(*self.labels.values(), strict=True)):
            groups.setdefault(labels, []).append(index)
        return [
            (
                {name: get_member(name, label) for name, label in zip(self.labels, labels, strict=True)},
                self.select(indices),
            )
            for labels, indices in groups.items()
        ]


class Factor(NamedTuple):
    """A density that is multiplied over rows, or that occurs once if `size` is `None`."""

    statement: Statement
    density: Expr
    support: Assumptions
    is_likelihood: bool
    size: Expr | None = None  # the symbol for the number of rows
    columns: tuple[Expr, ...] = ()  # the symbols that have a known value in each row
    group_columns: Mapping[str, str] = {}  # maps each group parameter to its group column; empty for one in each row
    rows: Rows | None = None
    is_censored: bool = False  # if true, `density` is the probability of a tail

    @property
    def names(self) -> set[str]:
        return get_free_symbols(node(ops.TUPLE, self.density, *self.support, *self.statement.variables))


class Network(NamedTuple):
    factors: tuple[Factor, ...]  # the likelihoods, then the priors
    parameters: tuple[Expr, ...]  # a vector occurs by its elements, and a group parameter once
    members: Mapping[str, tuple[Expr, ...]]  # the scalars of each vector and group parameter; empty if unknown
    group_parameters: frozenset[str]
    assumptions: Assumptions  # those that the user states
    substitutions: tuple[Expr, ...]  # an equation v = sigma^2 for each parameter that is given as a square
    constants: Mapping[str, Expr]  # the symbols to which the data assign one value
    lines: tuple[Expr, ...]  # the likelihoods and the priors as they were written
    headings: Mapping[str, str]  # the source column of each variable

    @property
    def likelihoods(self) -> list[Factor]:
        return [factor for factor in self.factors if factor.is_likelihood]

    @property
    def priors(self) -> list[Factor]:
        return [factor for factor in self.factors if not factor.is_likelihood]

    @property
    def has_data(self) -> bool:
        return any(factor.rows for factor in self.factors)

    @property
    def has_normalized_prior(self) -> bool:
        """Whether each prior is a named family, or a density of one variable, whose integral is validated."""
        return bool(self.priors) and all(
            each.kind == StatementKind.FAMILY or each.kind == StatementKind.DENSITY and len(each.variables) == 1
            for each in (prior.statement for prior in self.priors)
        )

    @property
    def scalar_parameters(self) -> tuple[Expr, ...]:
        """The parameters, with each group parameter replaced by its members."""
        return tuple(
            scalar for parameter in self.parameters for scalar in self.members.get(parameter.name, (parameter,))
        )

    @property
    def hyperparameters(self) -> tuple[Expr, ...]:
        """The symbols that are neither parameters nor data."""
        names = {name for factor in self.factors for name in factor.names - {each.name for each in factor.columns}}
        return tuple(map(symbol, sorted(names - {parameter.name for parameter in self.parameters})))


def get_member(name: str, label: object) -> Expr:
    """Return the symbol of the element or group `label` of the parameter `name`."""
    return symbol(f"{name}_{label}")
