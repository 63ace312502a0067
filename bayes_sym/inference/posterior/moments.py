"""The existence and the values of a posterior's normalizer, evidence, mean and variance."""

from __future__ import annotations

from flint import arb

from bayes_sym import numeric, tactics
from bayes_sym.algebra import expand_log, simplify_for_display
from bayes_sym.core import ops
from bayes_sym.core.expr import ONE, Expr, call, node
from bayes_sym.inference.model.definition import StatementKind
from bayes_sym.inference.posterior.components import derive_mixture_moment
from bayes_sym.inference.posterior.distribution import Posterior
from bayes_sym.inference.posterior.quadrature import QUADRATURE_METHOD, PosteriorQuadrature
from bayes_sym.inference.results.cross_check import (
    build_nonexistent_result,
    build_undecided_result,
    combine_formulas,
    cross_check_formula,
)
from bayes_sym.inference.results.decimals import WORKING_BITS
from bayes_sym.inference.results.result import Result
from bayes_sym.inference.symbolic.conditions import Assumptions
from bayes_sym.inference.symbolic.sample_context import Point
from bayes_sym.inference.symbolic.search_timeout import limit_search_time
from bayes_sym.inference.symbolic.simplification import is_too_long
from bayes_sym.parsing import read
from bayes_sym.runtime.precision import working_precision
from bayes_sym.verification import Verdict


def check_convergence(quadrature: PosteriorQuadrature, label: Expr, power: int, reason: str) -> Result | None:
    """Return `None` if the integral with `variable^power` may be used; else a nonexistent or undecided result.

    `reason` explains the nonexistent result.
    """
    posterior = quadrature.posterior
    step = next(filter(None, (component.derive_divergence(power) for component in posterior.components)), None)
    steps = (step,) if step else ()
    nonexistent = build_nonexistent_result(label, reason, step.verdict if step else Verdict.CHECKED, steps)
    if nonexistent.verdict == Verdict.PROVED or not posterior.context.is_numeric:
        return nonexistent if step else None
    if power and all(component.has_convergent_tails(power) for component in posterior.components):
        return None
    try:
        quadrature.compute_integral(posterior.variable**power if power else ONE, posterior.context.point)
    except numeric.DivergenceError:
        return nonexistent
    except numeric.EvaluationError as error:
        return nonexistent if step else build_undecided_result(label, f"quadrature gave no value: {error.reason}")
    return build_undecided_result(label, "quadrature gives a value, but the tails suggest divergence") if step else None


def derive_moment(quadrature: PosteriorQuadrature, label: Expr, order: int) -> Result:
    """Return the posterior mean if `order` is 1, or the variance if it is 2."""
    posterior, formula = quadrature.posterior, None
    with limit_search_time():
        formula = derive_mixture_moment(posterior.components, order)
    for power in () if formula else range(1, order + 1):
        reason = f"the posterior's tail is too heavy: moment {power} is infinite"
        if failure := check_convergence(quadrature, label, power, reason):
            return failure

    def compute_moment(point: Point) -> numeric.Value:
        mean = quadrature.compute_smooth_expectation(posterior.variable, point)
        if order == 1:
            return mean
        # The second moment is taken about a rational near the mean, which avoids cancellation.
        center = read(numeric.format_decimal(mean, 17))
        second_moment = quadrature.compute_smooth_expectation((posterior.variable - center) ** 2, point)
        with working_precision(WORKING_BITS):
            offset = mean - numeric.evaluate(center, digits=40)
            return second_moment - offset * offset

    return cross_check_formula(label, formula, posterior.context, compute_moment, QUADRATURE_METHOD)


def derive_evidence(quadrature: PosteriorQuadrature, label: Expr, *, logarithm: bool) -> Result:
    """Return the marginal likelihood of the ordered sample, or its logarithm."""
    posterior = quadrature.posterior
    if reason := _explain_missing_evidence(posterior):
        return build_nonexistent_result(label, reason, posterior.likelihood.verdict)
    log_constant, formula = posterior.likelihood.sample_density.log_constant, posterior.normalizer
    if formula:
        assumptions = posterior.context.assumptions + formula.conditions
        if logarithm:
            value = log_constant + _expand_logarithm(formula.value, assumptions)
        else:
            value = call("exp", log_constant) * formula.value
        formula = combine_formulas(simplify_for_display(value, assumptions), formula)

    def compute_evidence(point: Point) -> numeric.Value:
        normalizer, log_factor = quadrature.compute_normalizer(point), numeric.evaluate(log_constant, point, digits=40)
        with working_precision(WORKING_BITS):
            log_evidence = arb(normalizer).log() + log_factor
            return log_evidence if logarithm else log_evidence.exp()

    return cross_check_formula(label, formula, posterior.context, compute_evidence, QUADRATURE_METHOD)


def _explain_missing_evidence(posterior: Posterior) -> str:
    """Return why the prior defines no evidence, or an empty string if it does."""
    model, context, prior = posterior.model, posterior.context, posterior.model.statements[1]
    if prior.kind == StatementKind.PROPORTIONAL:
        return "the prior is given only up to a constant factor"
    if prior.kind == StatementKind.FAMILY:
        parameter_range = context.solve_range(model.variable, model.constraints).interval
        prior_support = context.solve_range(model.variable, prior.terms[0].support).interval
        if not context.contains_interval(parameter_range, prior_support):
            return "the prior puts weight outside the parameter's range; give the truncated prior as a density"
    return ""


def _expand_logarithm(value: Expr, assumptions: Assumptions) -> Expr:
    """Return the logarithm of `value`, expanded into a sum if the kernel proves that equal."""
    logarithm = call("log", value)
    expanded = expand_log(logarithm)
    is_proved = not is_too_long(value) and tactics.prove(node(ops.EQ, logarithm, expanded), assumptions)
    return expanded if is_proved else logarithm
