"""A kernel in several parameters that can be integrated one variable at a time."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from typing import NamedTuple

from bayes_sym import distributions
from bayes_sym.algebra import expand_log
from bayes_sym.core import ops
from bayes_sym.core.expr import Expr, call, node
from bayes_sym.core.substitution import substitute
from bayes_sym.inference.results.cross_check import Formula
from bayes_sym.inference.symbolic.conditions import Assumptions, normalize_comparison
from bayes_sym.inference.symbolic.sample_context import SampleContext
from bayes_sym.inference.symbolic.simplification import simplify_expression
from bayes_sym.verification.writeup import Step


class IntegralClaim(NamedTuple):
    claim: Expr
    reason: str
    conditions: Assumptions = ()


class JointForm(NamedTuple):
    """The original log kernel is `log_kernel + log_factor`. All fields are in terms of the abbreviations."""

    definitions: Mapping[str, Expr]  # of the abbreviations
    log_kernel: Expr
    log_factor: Expr
    mode: dict[Expr, Expr]  # by parameter
    mode_conditions: Assumptions
    convergence_conditions: Assumptions
    normalizer: Expr
    distribution: Expr  # a named distribution, or a product of conditional ones
    marginals: dict[Expr, Expr]  # by parameter
    steps: tuple[Step, ...]  # that rewrite the kernel in this form
    integrals: tuple[IntegralClaim, ...]  # on which `normalizer` and `marginals` depend
    # Returns the predictive family of a Gaussian observation, given its mean and variance.
    build_predictive: Callable[[Expr, Expr], Expr] | None = None
    is_general: bool = True  # false if the data are substituted

    @property
    def is_dirichlet(self) -> bool:
        return self.distribution.name == "Dirichlet"

    @property
    def density(self) -> Expr:
        if self.distribution.op is not ops.DISTRIBUTION:
            return distributions.expand_densities(self.distribution)[0]
        unlabelled = self.distribution.with_args(arg.args[1] for arg in self.distribution.args)
        return distributions.build_density(unlabelled, node(ops.TUPLE, *self.marginals))

    @property
    def log_normalizer(self) -> Expr:
        """The logarithm of the integral of the original kernel, with the abbreviations expanded."""
        return self.expand_abbreviations(expand_log(call("log", self.normalizer))) + self.log_factor

    def expand_abbreviations(self, expr: Expr) -> Expr:
        return substitute(expr, self.definitions)

    def build_formula(
        self, value: Expr, conditions: Assumptions, steps: Iterable[Step], context: SampleContext
    ) -> Formula:
        """Return `value`, which `steps` derive under `conditions`, in the symbols of `context`."""
        expanded = tuple(normalize_comparison(self.expand_abbreviations(condition)) for condition in conditions)
        value = simplify_expression(self.expand_abbreviations(value), context.assumptions + expanded)
        return Formula(value, expanded, (*self.steps, *steps), self.is_general)
