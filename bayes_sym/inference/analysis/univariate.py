"""The analysis of a model with one parameter."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from contextlib import suppress
from fractions import Fraction
from functools import cached_property, partial

from bayes_sym import numeric
from bayes_sym.core.expr import Expr
from bayes_sym.core.traversal import get_operations
from bayes_sym.inference.analysis.base import MIN_LARGE_SAMPLE_SIZE, POSTERIOR_RESULTS, Analysis
from bayes_sym.inference.likelihood.density_kernel import DensityKernel
from bayes_sym.inference.likelihood.maximum import MaximizationProblem
from bayes_sym.inference.likelihood.sample_likelihood import Likelihood
from bayes_sym.inference.model.definition import Model
from bayes_sym.inference.posterior.density import derive_density
from bayes_sym.inference.posterior.distribution import Posterior
from bayes_sym.inference.posterior.moments import check_convergence, derive_evidence, derive_moment
from bayes_sym.inference.posterior.plots import build_update_plots
from bayes_sym.inference.posterior.predictive import derive_predictive
from bayes_sym.inference.posterior.quadrature import PosteriorQuadrature
from bayes_sym.inference.posterior.quantiles import (
    derive_equal_tailed_interval,
    derive_highest_density_interval,
    derive_median,
)
from bayes_sym.inference.results.cross_check import IMPROPER_REASON
from bayes_sym.inference.results.labels import build_estimate_label, build_posterior_label
from bayes_sym.inference.results.result import Result
from bayes_sym.printing import assumptions_to_text, to_text
from bayes_sym.runtime.errors import InputError
from bayes_sym.runtime.timeouts import TimeLimitError
from bayes_sym.verification.writeup import Plot

_POSTERIOR_DERIVATIONS: dict[str, Callable[[PosteriorQuadrature, Expr], Result]] = {
    "posterior": derive_density,
    "evidence": partial(derive_evidence, logarithm=False),
    "log_evidence": partial(derive_evidence, logarithm=True),
    "map": lambda quadrature, label: quadrature.posterior.maximization.derive_result(label, "the posterior density"),
    "mean": partial(derive_moment, order=1),
    "variance": partial(derive_moment, order=2),
    "median": derive_median,
    "equal_tailed_interval": derive_equal_tailed_interval,
    "highest_density_interval": derive_highest_density_interval,
    "predictive": lambda quadrature, _: derive_predictive(quadrature),
}


class UnivariateAnalysis(Analysis):
    def __init__(self, model: Model, likelihood: Likelihood, level: Fraction) -> None:
        super().__init__(model, likelihood, level)
        domain = self.context.solve_range(self.variable, likelihood.constraints)
        if domain.is_empty:
            constraints = "; ".join(assumptions_to_text(likelihood.constraints))
            raise InputError(f"no range of {to_text(self.variable)} is left by the model and the data: {constraints}")
        numeric_terms = likelihood.numeric_density.terms if likelihood.numeric_density else None
        self.density = DensityKernel(
            likelihood.sample_density.terms, numeric_terms, self.variable, domain, self.context
        )
        if model.prior:
            self.prior_steps = self._quadrature.posterior.prior_steps

    @cached_property
    def _quadrature(self) -> PosteriorQuadrature:
        return PosteriorQuadrature(Posterior(self.model, self.likelihood), self.level)

    @cached_property
    def _normalization_failure(self) -> Result | None:
        """The result that replaces every posterior result if the posterior is improper or not known to be proper."""
        if self._quadrature.posterior.has_closed_form:
            return None
        return check_convergence(self._quadrature, self.variable, 0, IMPROPER_REASON)

    def prefers_network(self, name: str) -> bool:
        """A long sum over the data is too slow in ball arithmetic."""
        if not (self.likelihood.is_inseparable and self.context.is_numeric and self.model.prior):
            return False
        is_large = self.context.point[self.likelihood.sample_size.name] >= MIN_LARGE_SAMPLE_SIZE
        is_smooth = get_operations(self.density.expr).isdisjoint(("abs", "indicator", "min", "max"))
        return is_large and is_smooth and name in ("mle", *POSTERIOR_RESULTS) and name != "predictive"

    def derive_mle(self) -> Result:
        label = build_estimate_label(self.variable, "ML")
        return MaximizationProblem.from_kernel(self.density).derive_result(label, "the likelihood")

    def derive_posterior_results(self, name: str) -> dict[str, Result]:
        label = build_posterior_label(name, self.variable)
        if name == "predictive" and self.prefers_network("posterior"):  # the network has decided propriety
            return {name: derive_predictive(self._quadrature)}
        if failure := self._normalization_failure:
            self.is_improper = None if failure.exists else True
            return {name: failure.with_fields(label=label)}
        self.is_improper = False if self._is_unconditionally_proper() else None
        return {name: _POSTERIOR_DERIVATIONS[name](self._quadrature, label)}

    def _is_unconditionally_proper(self) -> bool:
        """Return whether propriety is unconditional. With symbolic data and an improper prior, it may not be."""
        if self.context.is_numeric or self.model.has_proper_prior:
            return True
        normalizer = self._quadrature.posterior.normalizer
        return normalizer is not None and not self.context.remove_implied(normalizer.conditions)

    def build_plots(self, results: Mapping[str, Result]) -> tuple[Plot, ...]:
        if self.model.prior and self.context.is_numeric:
            with suppress(TimeLimitError, numeric.EvaluationError):
                return build_update_plots(self.density, self._quadrature, results)
        return ()
