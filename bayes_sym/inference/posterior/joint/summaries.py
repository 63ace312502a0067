"""The density, evidence and predictive of a joint posterior that has a closed form."""

from __future__ import annotations

from functools import cached_property, partial

from bayes_sym import distributions, numeric
from bayes_sym.algebra import simplify_for_display
from bayes_sym.core import ops
from bayes_sym.core.expr import ONE, ZERO, Expr, add, call, mul, node
from bayes_sym.core.substitution import substitute
from bayes_sym.inference.likelihood.sample_likelihood import Likelihood
from bayes_sym.inference.model.definition import Model
from bayes_sym.inference.posterior.joint.closed_form import JointForm
from bayes_sym.inference.posterior.joint.recognition import find_joint_form
from bayes_sym.inference.posterior.predictive import NextObservation
from bayes_sym.inference.results.cross_check import (
    Formula,
    build_nonexistent_result,
    build_result,
    build_undecided_result,
    combine_formulas,
    cross_check_formula,
)
from bayes_sym.inference.results.decimals import WORKING_DIGITS
from bayes_sym.inference.results.result import Result
from bayes_sym.inference.symbolic.conditions import Assumptions
from bayes_sym.inference.symbolic.families import build_family
from bayes_sym.inference.symbolic.log_density import LogDensity
from bayes_sym.inference.symbolic.simplification import simplify_expression
from bayes_sym.verification import Verdict
from bayes_sym.verification.steps import StepRecorder
from bayes_sym.verification.writeup import Step

_METHOD = "Bayes' rule at one point"


class JointPosterior:
    """The posterior whose unnormalized log density `density`, under `constraints`, has the closed form `form`."""

    def __init__(
        self, model: Model, likelihood: Likelihood, density: LogDensity, constraints: Assumptions, form: JointForm
    ) -> None:
        self.model, self.likelihood, self.context = model, likelihood, likelihood.context
        self.density, self.constraints, self.form = density, constraints, form

    @cached_property
    def integration_steps(self) -> tuple[Step, ...]:
        """A step for each of `form.integrals`: proved, or else checked at one point."""
        recorder = StepRecorder(self.context.assumptions + self.form.convergence_conditions)
        for claim, reason, conditions in self.form.integrals:
            if not recorder.prove_claim(claim, reason, conditions):
                point = next(numeric.sample_points((claim,), recorder.assumptions + conditions))
                holds = numeric.compare(claim, point, digits=WORKING_DIGITS).holds
                recorder.steps.append(Step(claim, reason, Verdict.CHECKED if holds else Verdict.UNDECIDED, conditions))
        return tuple(recorder.steps)

    def build_formula(self, value: Expr) -> Formula:
        """Return the simplified `value` with the conditions and the steps of the normalization."""
        return self.form.build_formula(value, self.form.convergence_conditions, self.integration_steps, self.context)

    def derive_density(self, label: Expr) -> Result:
        form, premise = self.form, self.build_formula(ZERO)
        assumptions = self.context.assumptions + premise.conditions
        density = premise._replace(value=form.expand_abbreviations(form.density))
        family = premise._replace(value=_simplify_parameters(form.expand_abbreviations(form.distribution), assumptions))
        return build_result(label, density, self.context).with_family(build_result(label, family, self.context))

    def derive_evidence(self, label: Expr, *, logarithm: bool) -> Result:
        """Return the evidence or its logarithm, cross-checked as likelihood times prior over posterior at one point."""
        if not self.model.has_proper_prior:
            reason = "the prior's constant factor is not given, or not checked"
            return build_nonexistent_result(label, reason, self.likelihood.verdict)
        form, parameters = self.form, self.model.parameters
        value = simplify_for_display(self.density.log_constant + form.log_normalizer)
        log_joint = self.density.log_constant + self.density.log_kernel
        reference = log_joint - call("log", form.expand_abbreviations(form.density))
        reference = substitute(reference, {parameter.name: ONE / len(parameters) for parameter in parameters})
        if not logarithm:
            value, reference = call("exp", value), call("exp", reference)
        formula = self.build_formula(ZERO)._replace(value=simplify_for_display(value))
        evaluate = partial(numeric.evaluate, reference, digits=WORKING_DIGITS)
        return cross_check_formula(label, formula, self.context, evaluate, _METHOD)

    def derive_predictive(self) -> Result:
        """Return the predictive, cross-checked as the ratio of the evidence with and without the next observation."""
        observation = NextObservation(self.model, self.likelihood)
        label, terms = observation.label, self.density.multiply(observation.log_density).terms
        updated = find_joint_form(terms, self.model.parameters, self.constraints, observation.context)
        candidate = self._propose_predictive(observation)
        if updated is None or candidate is None:
            return build_undecided_result(label, "no closed form was found")
        ratio = call("exp", observation.log_density.log_constant + updated.log_normalizer - self.form.log_normalizer)
        premise = self.build_formula(candidate)
        is_family = premise.value.op is ops.DISTRIBUTION
        density = distributions.build_density(premise.value, observation.variable) if is_family else premise.value
        reason = "This agrees with the ratio of the evidence after and before."
        formula = combine_formulas(
            density, premise, steps=[Step(node(ops.EQ, label, density), reason, Verdict.CHECKED)]
        )
        evaluate = partial(numeric.evaluate, ratio, digits=WORKING_DIGITS)
        result = cross_check_formula(label, formula, observation.context, evaluate, _METHOD)
        if not result.checks or not is_family:
            return result
        family = formula._replace(value=distributions.label_parameters(premise.value))
        return result.with_family(build_result(label, family, self.context))

    def _propose_predictive(self, observation: NextObservation) -> Expr | None:
        """Return an unverified predictive family or density for a normal, categorical or multinomial likelihood."""
        form, family = self.form, self.model.statements[0].expr.args[1]
        if family.op is not ops.DISTRIBUTION:
            return None
        arguments = [observation.rename_columns(arg.args[1]) for arg in family.args]
        if family.name == "Normal" and form.build_predictive:
            return form.build_predictive(*arguments)
        if not form.is_dirichlet or arguments[-1].args != self.model.parameters:
            return None
        alphas = [marginal.args[0] for marginal in form.marginals.values()]
        total = add(*alphas)
        if family.name == "Categorical":
            return build_family("Categorical", node(ops.TUPLE, *(alpha / total for alpha in alphas)))
        trial_count, counts = arguments[0], map(observation.rename_columns, self.model.observed)
        factors = (
            call("gamma", alpha + count) / (call("gamma", alpha) * call("factorial", count))
            for alpha, count in zip(alphas, counts, strict=True)
        )
        return (
            call("factorial", trial_count) * call("gamma", total) / call("gamma", total + trial_count) * mul(*factors)
        )


def _simplify_parameters(distribution: Expr, assumptions: Assumptions) -> Expr:
    """Simplify each parameter of a named distribution, or of a product of named densities."""
    is_product = distribution.op is ops.MUL and distribution.args[0].op is ops.APPLY
    if is_product or distribution.op in (ops.DISTRIBUTION, ops.APPLY, ops.EQ):
        return distribution.with_args(_simplify_parameters(arg, assumptions) for arg in distribution.args)
    return simplify_expression(distribution, assumptions)
