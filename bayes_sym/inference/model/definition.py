"""The representation of a model: densities, supports and assumptions."""

from __future__ import annotations

from collections.abc import Sequence
from enum import Enum, auto
from typing import NamedTuple

from bayes_sym.core import ops
from bayes_sym.core.expr import Expr, node, symbol
from bayes_sym.core.traversal import get_free_symbols
from bayes_sym.inference.symbolic.conditions import Assumptions, restrict_to_interior
from bayes_sym.inference.symbolic.sample_context import SampleContext
from bayes_sym.runtime.errors import InputError


class NetworkRequiredError(InputError):
    """The model is more than one sample with shared continuous parameters, so `inference.network` must analyze it."""


class MixtureTerm(NamedTuple):
    """A density, or one weighted term of a mixture, with the assumptions that define its support."""

    density: Expr
    support: Assumptions = ()


class StatementKind(Enum):
    FAMILY = auto()  # x ~ Poisson(theta)
    DENSITY = auto()  # p(x | theta) = ...
    PROPORTIONAL = auto()  # p(theta) \propto ...


class Statement(NamedTuple):
    """One parsed line of a model: the likelihood or a prior."""

    expr: Expr
    variables: tuple[Expr, ...]
    conditioning_variables: tuple[Expr, ...]
    terms: tuple[MixtureTerm, ...]
    conditions: Assumptions  # that the families require of their parameters
    kind: StatementKind


class Model(NamedTuple):
    """A likelihood for one observation and an optional prior, with the assumptions partitioned by their symbols."""

    observed: tuple[Expr, ...]
    covariates: tuple[Expr, ...]  # data columns on which the density is conditional
    parameters: tuple[Expr, ...]
    density: Expr  # of one observation
    prior: tuple[MixtureTerm, ...]  # empty if the model has no prior
    support: Assumptions  # the assumptions on an observation
    constraints: Assumptions  # the assumptions on the parameters
    assumptions: Assumptions  # the assumptions on the hyperparameters alone
    statements: tuple[Statement, ...]  # the likelihood, then the priors
    substitutions: tuple[Expr, ...]  # the equation v = sigma^2, if a parameter was given as a square

    @property
    def columns(self) -> tuple[Expr, ...]:
        return self.observed + self.covariates

    @property
    def variable(self) -> Expr:
        """The parameter, or the tuple of parameters."""
        return join_components(self.parameters)

    @property
    def is_discrete(self) -> bool:
        return node(ops.INTEGER, self.observed[0]) in self.support

    @property
    def has_proper_prior(self) -> bool:
        """Whether each prior is a named family, or a density of one variable, whose integral is validated."""
        return all(
            prior.kind == StatementKind.FAMILY or prior.kind == StatementKind.DENSITY and len(prior.variables) == 1
            for prior in self.statements[1:]
        )

    @property
    def all_assumptions(self) -> Assumptions:
        return self.support + self.constraints + self.assumptions

    @property
    def expressions(self) -> tuple[Expr, ...]:
        """Every expression of the model, for choosing unused symbol names."""
        return (*(statement.expr for statement in self.statements), *self.all_assumptions, *self.substitutions)

    @property
    def hyperparameters(self) -> set[str]:
        prior_expressions = (expr for term in self.prior for expr in (term.density, *term.support))
        names = get_free_symbols(node(ops.TUPLE, self.density, *prior_expressions, *self.support, *self.constraints))
        return names - {variable.name for variable in self.columns + self.parameters}

    def build_context(self, *variables: Expr) -> SampleContext:
        """Return a context without data, in which the hyperparameters and `variables` are unknown.

        If `variables` are given, the parameters are assumed to lie in the interior of their range.
        """
        assumptions = self.assumptions + (restrict_to_interior(self.constraints) if variables else ())
        return SampleContext(assumptions, {}, {}, {}, (*map(symbol, sorted(self.hyperparameters)), *variables))


def join_components(components: Sequence[Expr]) -> Expr:
    """Return the only element of `components`, or else their tuple."""
    return components[0] if len(components) == 1 else node(ops.TUPLE, *components)
