"""The analysis of a model with several parameters."""

from __future__ import annotations

from collections.abc import Mapping
from fractions import Fraction
from functools import cached_property

from bayes_sym.core import ops
from bayes_sym.core.expr import Expr, add
from bayes_sym.core.traversal import get_free_symbols
from bayes_sym.inference.analysis.base import POSTERIOR_RESULTS, Analysis
from bayes_sym.inference.analysis.marginals import MarginalAnalysis, stack_results
from bayes_sym.inference.likelihood.maximum import MaximizationProblem
from bayes_sym.inference.likelihood.sample_likelihood import Likelihood
from bayes_sym.inference.model.definition import Model
from bayes_sym.inference.posterior.distribution import PRIOR_DECOMPOSITION_REASON
from bayes_sym.inference.posterior.joint.mode import derive_joint_mode
from bayes_sym.inference.posterior.joint.recognition import find_joint_form
from bayes_sym.inference.posterior.joint.summaries import JointPosterior
from bayes_sym.inference.posterior.plots import build_marginal_plot
from bayes_sym.inference.results.cross_check import (
    IMPROPER_REASON,
    build_nonexistent_result,
    build_undecided_result,
)
from bayes_sym.inference.results.labels import build_estimate_label, build_posterior_label
from bayes_sym.inference.results.result import Result
from bayes_sym.inference.results.substitution import substitute_data
from bayes_sym.inference.symbolic.decomposition import verify_decomposition
from bayes_sym.verification.steps import StepRecorder
from bayes_sym.verification.writeup import Plot

_MAX_PLOT_COUNT = 4
_STACKED_RESULTS = ("mean", "variance", "median")


class MultivariateAnalysis(Analysis):
    def __init__(self, model: Model, likelihood: Likelihood, level: Fraction) -> None:
        super().__init__(model, likelihood, level)
        self.constraints, self.density = likelihood.constraints, likelihood.sample_density  # those of the posterior
        if model.prior:
            self.constraints = tuple(dict.fromkeys(self.constraints + model.prior[0].support))
            names = model.hyperparameters | {parameter.name for parameter in model.parameters}
            conditions = tuple(
                each for each in self.constraints if each.op is not ops.EQ and get_free_symbols(each) <= names
            )
            recorder, density = StepRecorder(model.assumptions), add(*(term.density for term in model.prior))
            prior = verify_decomposition(recorder, density, model.parameters, conditions, PRIOR_DECOMPOSITION_REASON)
            self.density, self.prior_steps = self.density.multiply(prior), tuple(recorder.steps)
        self._marginals: dict[Expr, MarginalAnalysis] = {}

    @cached_property
    def _posterior(self) -> JointPosterior | None:
        """The posterior, if it has a closed form."""
        form = find_joint_form(self.density.terms, self.model.parameters, self.constraints, self.context)
        return form and JointPosterior(self.model, self.likelihood, self.density, self.constraints, form)

    @cached_property
    def _is_divergent(self) -> bool:
        """Whether the closed form of the posterior shows that its integral diverges."""
        if self._posterior is None:
            return False
        form = self._posterior.form
        return self.context.refutes_any(map(form.expand_abbreviations, form.convergence_conditions))

    @cached_property
    def _likelihood_maximization(self) -> MaximizationProblem:
        objective = self.likelihood.sample_density.log_kernel
        return MaximizationProblem(objective, self.variable, self.likelihood.constraints, self.context)

    def prefers_network(self, name: str) -> bool:
        is_summary = name in POSTERIOR_RESULTS and name not in ("map", "predictive")
        return is_summary and bool(self.model.prior) and self._posterior is None

    def derive_mle(self) -> Result:
        terms, label = self.likelihood.sample_density.terms, build_estimate_label(self.variable, "ML")
        form = find_joint_form(terms, self.model.parameters, self.likelihood.constraints, self.context)
        return derive_joint_mode(self._likelihood_maximization, terms, form, label, "the likelihood")

    def derive_posterior_results(self, name: str) -> dict[str, Result]:
        posterior, label = self._posterior, build_posterior_label(name, self.variable)
        if self._is_divergent:
            self.is_improper = True
            return {name: build_nonexistent_result(label, IMPROPER_REASON)}
        if posterior and (self.context.is_numeric or self.model.has_proper_prior):
            self.is_improper = False
        if name == "map":
            return {name: self._derive_map(label)}
        if posterior is None:
            return (
                {}
                if name == "predictive"
                else {name: build_undecided_result(label, "it is not supported for this model")}
            )
        if name == "predictive":
            return {name: posterior.derive_predictive()}
        if name in ("evidence", "log_evidence"):
            return {name: posterior.derive_evidence(label, logarithm=name == "log_evidence")}
        marginals = self._derive_marginal_results(posterior, name)
        if name == "posterior":
            return {name: posterior.derive_density(label)} | marginals
        vector = stack_results(label, list(marginals.values())) if name in _STACKED_RESULTS else None
        return {name: vector} if vector else marginals

    def _derive_map(self, label: Expr) -> Result:
        form = self._posterior.form if self._posterior else None
        problem = MaximizationProblem(self.density.log_kernel, self.variable, self.constraints, self.context)
        result = derive_joint_mode(problem, self.density.terms, form, label, "the posterior density")
        if self.model.covariates and self.model.has_proper_prior and form and result.expr:
            return result.with_fields(reason="least squares with the prior's penalty: ridge regression")
        return result

    def _derive_marginal_results(self, posterior: JointPosterior, name: str) -> dict[str, Result]:
        """Return the result `name` of each parameter's marginal, under the key `name_parameter`."""
        results = {}
        for parameter in self.model.parameters:
            if parameter not in self._marginals:
                self._marginals[parameter] = MarginalAnalysis(posterior, parameter, self.level)
            results[f"{name}_{parameter.name}"] = self._marginals[parameter].derive_result(name)
        return results

    def build_plots(self, results: Mapping[str, Result]) -> tuple[Plot, ...]:
        plots = []
        for parameter in self.model.parameters[:_MAX_PLOT_COUNT] if self.context.is_numeric else ():
            interval = results.get(f"equal_tailed_interval_{parameter.name}")
            if interval and interval.values and self._posterior:
                form = self._posterior.form
                family = substitute_data(form.expand_abbreviations(form.marginals[parameter]), self.context)
                plots.append(build_marginal_plot(family, parameter, interval, self.context))
        return tuple(plots)
