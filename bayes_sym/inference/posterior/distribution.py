"""The unnormalized posterior of one parameter, as a mixture of kernels."""

from __future__ import annotations

from functools import cached_property

from bayes_sym import distributions, tactics
from bayes_sym.algebra import simplify_for_display
from bayes_sym.algebra.intervals import Interval
from bayes_sym.core import ops
from bayes_sym.core.expr import Expr, add, call, mul, node
from bayes_sym.inference.likelihood.density_kernel import DensityKernel
from bayes_sym.inference.likelihood.maximum import MaximizationProblem
from bayes_sym.inference.likelihood.reparameterization import Reparameterization
from bayes_sym.inference.likelihood.sample_likelihood import Likelihood
from bayes_sym.inference.model.definition import MixtureTerm, Model
from bayes_sym.inference.posterior.components import Component, derive_mixture_normalizer
from bayes_sym.inference.results.cross_check import Formula, combine_formulas
from bayes_sym.inference.symbolic.conditions import (
    Assumptions,
    extend_to_closure,
    get_interior_assumptions,
    multiply_by_indicators,
)
from bayes_sym.inference.symbolic.decomposition import verify_decomposition
from bayes_sym.inference.symbolic.families import get_support
from bayes_sym.printing import to_text
from bayes_sym.runtime.errors import InputError
from bayes_sym.verification.steps import StepRecorder

PRIOR_DECOMPOSITION_REASON = "Split the logarithm of the prior likewise."


class Posterior:
    """Likelihood times prior, with a component for each mixture term of the prior that the data allow."""

    def __init__(self, model: Model, likelihood: Likelihood) -> None:
        self.model, self.likelihood = model, likelihood
        self.variable, self.context = model.variable, likelihood.context
        recorder = StepRecorder(model.assumptions)
        self.components = [component for term in model.prior if (component := self._build_component(term, recorder))]
        if not self.components:
            raise InputError(f"the prior rules out every {to_text(self.variable)} that could have produced the data")
        self.prior_steps = tuple(recorder.steps)

    def _build_component(self, term: MixtureTerm, recorder: StepRecorder) -> Component | None:
        """Return the likelihood times the prior `term`, or `None` if their supports are disjoint."""
        # A density is defined only almost everywhere, so the endpoints of its support are included.
        domain = self.context.solve_range(self.variable, self.likelihood.constraints + extend_to_closure(term.support))
        if domain.is_empty:
            return None
        conditions = self.model.constraints + term.support
        prior = verify_decomposition(recorder, term.density, (self.variable,), conditions, PRIOR_DECOMPOSITION_REASON)
        terms, numeric_density = self.likelihood.sample_density.multiply(prior).terms, self.likelihood.numeric_density
        numeric_terms = numeric_density.multiply(prior).terms if numeric_density else None
        return Component(prior.log_constant, DensityKernel(terms, numeric_terms, self.variable, domain, self.context))

    @cached_property
    def interval(self) -> Interval:
        """The smallest interval that contains the support of every component."""
        (low, high), *others = (component.density.interval for component in self.components)
        for other in others:
            if not self.context.contains_interval(Interval(low=low), other):
                low = other.low
            if not self.context.contains_interval(Interval(high=high), other):
                high = other.high
        return Interval(low, high)

    @cached_property
    def support(self) -> Assumptions:
        return self.interval.to_assumptions(self.variable)

    @cached_property
    def expr(self) -> Expr:
        """Likelihood times prior, without the likelihood's constant factor."""
        terms = []
        for component in self.components:
            bounds = component.density.interval.to_assumptions(self.variable)
            term = mul(simplify_for_display(call("exp", component.log_weight)), component.density.expr)
            terms.append(multiply_by_indicators(term, (bound for bound in bounds if bound not in self.support)))
        return add(*terms)

    @cached_property
    def maximization(self) -> MaximizationProblem:
        if len(self.components) == 1:
            return MaximizationProblem.from_kernel(self.components[0].density)
        return MaximizationProblem(self.expr, self.variable, self.support, self.context)

    @cached_property
    def normalizer(self) -> Formula | None:
        """The closed form of the integral of `expr`."""
        return derive_mixture_normalizer(self.components)

    @cached_property
    def has_closed_form(self) -> bool:
        return all(component.integrable_form for component in self.components)

    @cached_property
    def families(self) -> Formula | None:
        """The tuple of the components' distributions, if each component is proved proportional to one."""
        recorder, formulas = StepRecorder(self.context.assumptions), []
        for density in (component.density for component in self.components):
            family = density.family
            if not family or not self.context.contains_interval(density.interval, get_support(family, self.variable)):
                return None
            conditions = (*distributions.build_parameter_conditions(family), *density.conditions)
            form = density.family_form or Reparameterization(density.expr, density.terms, density.interval, conditions)
            claim = node(
                ops.PROPTO,
                form.kernel,
                simplify_for_display(distributions.build_density(form.family or family, self.variable)),
            )
            interior = (node(ops.VARIABLE, self.variable), *get_interior_assumptions(form.interval, self.variable))
            proof = tactics.prove(claim, self.context.assumptions + form.conditions + interior)
            recorder.steps += form.steps
            if not recorder.record_proof(proof, f"The posterior's kernel is that of a {family.name} density."):
                return None
            formulas.append(Formula(family, conditions))
        value = node(ops.TUPLE, *(formula.value for formula in formulas))
        return combine_formulas(value, *formulas, steps=recorder.steps)

    def build_integral(self, factor: Expr) -> Expr:
        """Return the unevaluated integral of `factor * expr`."""
        return add(*(component.build_integral(factor) for component in self.components))
