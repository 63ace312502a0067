"""The log-likelihood, the score and the sufficient statistics as results."""

from __future__ import annotations

from functools import partial

from bayes_sym.core import ops
from bayes_sym.core.expr import node, symbol
from bayes_sym.inference.likelihood.sample_likelihood import Likelihood
from bayes_sym.inference.model.definition import Model, join_components
from bayes_sym.inference.results.cross_check import Formula, build_nonexistent_result, build_result
from bayes_sym.inference.results.labels import build_label
from bayes_sym.inference.results.result import Result
from bayes_sym.inference.results.substitution import substitute_data
from bayes_sym.inference.symbolic.conditions import restrict_to_interior
from bayes_sym.verification import Verdict
from bayes_sym.verification.steps import StepRecorder
from bayes_sym.verification.writeup import Step


def derive_log_likelihood(model: Model, likelihood: Likelihood) -> Result:
    density, context = likelihood.sample_density, likelihood.context
    result = build_result(build_label("ell", model.variable), Formula(density.logarithm, (), likelihood.steps), context)
    if not context.point or likelihood.is_inseparable:
        return result
    return result.with_fields(exact=density.map_coefficients(partial(substitute_data, context=context)).logarithm)


def derive_score(model: Model, likelihood: Likelihood) -> Result:
    """Return the gradient of the log-likelihood with respect to the parameters."""
    density, context = likelihood.sample_density, likelihood.context
    recorder, gradient = StepRecorder(context.assumptions), []
    interior = restrict_to_interior(constraint for constraint in likelihood.constraints if constraint.op is not ops.EQ)
    reason = "The score is the derivative of the log-likelihood"
    for parameter in model.parameters:
        gradient.append(density.differentiate(parameter, likelihood.constraints + context.assumptions))
        claim = node(ops.EQ, node(ops.DERIVATIVE, density.log_kernel, parameter), gradient[-1])
        if not recorder.prove_claim(claim, f"{reason}.", interior):
            recorder.steps.append(Step(claim, f"{reason}, where that is differentiable.", Verdict.CHECKED))
    formula = Formula(join_components(gradient), (), tuple(recorder.steps))
    return build_result(build_label("U", model.variable), formula, context)


def derive_sufficient_statistics(_model: Model, likelihood: Likelihood) -> Result:
    if likelihood.is_inseparable:
        reason = "the log density does not split into functions of the data and of the parameter"
        return build_nonexistent_result(symbol("T"), reason)
    statistics, context = likelihood.sufficient_statistics or (likelihood.sample_size,), likelihood.context
    label = join_components(statistics)
    result = build_result(label, Formula(label, (), likelihood.steps), context)
    definitions = [context.statistics.get(statistic.name, statistic) for statistic in statistics]
    has_extreme = any(statistic.name.endswith(("_max", "_min")) for statistic in statistics)
    reason = "the largest or the smallest observation" if has_extreme else ""
    return result.with_fields(formula=join_components(definitions), reason=reason, statistics=())
