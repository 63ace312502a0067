"""The median and the credible intervals of a posterior."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from fractions import Fraction

from bayes_sym import distributions, numeric
from bayes_sym.core import ops
from bayes_sym.core.expr import Expr, call, node, number
from bayes_sym.core.substitution import create_fresh_symbol
from bayes_sym.inference.model.definition import join_components
from bayes_sym.inference.posterior.distribution import Posterior
from bayes_sym.inference.posterior.interpolation.interpolant import Interpolant
from bayes_sym.inference.posterior.interpolation.regions import compute_highest_density_region, compute_quantile
from bayes_sym.inference.posterior.quadrature import DISAGREEMENT_REASON, PosteriorQuadrature
from bayes_sym.inference.results.cross_check import (
    Formula,
    build_check,
    build_nonexistent_result,
    build_numeric_result,
    combine_formulas,
    cross_check_formula,
)
from bayes_sym.inference.results.decimals import WORKING_BITS, are_close, round_for_display
from bayes_sym.inference.results.labels import build_label, build_posterior_label
from bayes_sym.inference.results.result import Result
from bayes_sym.inference.symbolic.sample_context import Point
from bayes_sym.printing import to_text
from bayes_sym.runtime.precision import working_precision
from bayes_sym.verification import Verdict
from bayes_sym.verification.steps import StepRecorder
from bayes_sym.verification.writeup import Step

_METHOD = "piecewise interpolation of the density"
_HALF = Fraction(1, 2)


def _build_normal_quantile(probability: Fraction, mean: Expr, variance: Expr) -> Expr:
    if probability == _HALF:
        return mean
    distance = call("probit", max(probability, 1 - probability)) * call("sqrt", variance)
    return mean + distance if probability > _HALF else mean - distance


def _build_pareto_quantile(probability: Fraction, scale: Expr, shape: Expr) -> Expr:
    return scale * number(1 / (1 - probability)) ** (1 / shape)


def _build_uniform_quantile(probability: Fraction, low: Expr, high: Expr) -> Expr:
    return low + number(probability) * (high - low)


# Candidates that the kernel or the numeric cross-check must confirm. The other families have no closed form.
_QUANTILE_FUNCTIONS: dict[str, Callable[..., Expr]] = {
    "Normal": _build_normal_quantile,
    "LogNormal": lambda probability, *parameters: call("exp", _build_normal_quantile(probability, *parameters)),
    "Pareto": _build_pareto_quantile,
    "Uniform": _build_uniform_quantile,
}


def derive_median(quadrature: PosteriorQuadrature, label: Expr) -> Result:
    return _derive_quantiles(quadrature, label, (_HALF,))


def derive_equal_tailed_interval(quadrature: PosteriorQuadrature, label: Expr) -> Result:
    level = quadrature.level
    result = _derive_quantiles(quadrature, label, ((1 - level) / 2, (1 + level) / 2))
    decimals = result.decimals and _join_endpoints(result.decimals.args)
    return result.with_fields(decimals=decimals, reason=result.reason or _format_percentage(level))


def derive_highest_density_interval(quadrature: PosteriorQuadrature, label: Expr) -> Result:
    """Return the smallest region that has the credible level. It may consist of several intervals."""
    posterior, percentage = quadrature.posterior, _format_percentage(quadrature.level)
    context = posterior.context
    if posterior.families and [family.name for family in posterior.families.value.args] == ["Normal"]:
        return derive_equal_tailed_interval(quadrature, label)  # the density is symmetric and unimodal
    if not context.is_numeric:
        threshold = create_fresh_symbol("k", *posterior.model.expressions)
        region = node(ops.GE, build_posterior_label("posterior", posterior.variable), threshold)
        reason = f"the region where {to_text(region)}, with {threshold.name} such that it holds {percentage}"
        return Result(label, Verdict.DEFINITION, reason=f"{reason}; with data, it is computed")
    with working_precision(WORKING_BITS):
        endpoints = tuple(compute_highest_density_region(_get_interpolant(quadrature, context.point), quadrature.level))
    if not endpoints:
        reason = f"the density is flat at the edge of the region, so the {percentage} region is not unique"
        return build_nonexistent_result(label, reason)
    result = build_numeric_result(label, endpoints, build_check(label, _METHOD, context, context.point, endpoints))
    rounded = round_for_display(endpoints).args
    intervals = [_join_endpoints(rounded[index : index + 2]) for index in range(0, len(rounded), 2)]
    remark = percentage if len(intervals) == 1 else f"{percentage}, in {len(intervals)} pieces"
    return result.with_fields(decimals=join_components(intervals), reason=remark)


def _derive_quantiles(quadrature: PosteriorQuadrature, label: Expr, probabilities: Sequence[Fraction]) -> Result:
    """Return the quantile for one probability, or the interval between the quantiles for two `probabilities`."""
    context = quadrature.posterior.context
    formula = _derive_closed_form(quadrature.posterior, probabilities)
    if formula is None and not context.is_numeric:
        quantiles = [build_label("Q", number(probability)) for probability in probabilities]
        reason = "Q is the inverse of the posterior's distribution function; with data, it is computed"
        return Result(label, Verdict.DEFINITION, _join_endpoints(quantiles), reason=reason)

    def compute_quantiles(point: Point) -> numeric.Value:
        with working_precision(WORKING_BITS):
            interpolant = _get_interpolant(quadrature, point)
            values = tuple(compute_quantile(interpolant, probability) for probability in probabilities)
        return values if len(values) > 1 else values[0]

    return cross_check_formula(label, formula, context, compute_quantiles, _METHOD)


def _derive_closed_form(posterior: Posterior, probabilities: Sequence[Fraction]) -> Formula | None:
    families, variable = posterior.families, posterior.variable
    if not families or len(posterior.components) > 1 or families.value.args[0].name not in _QUANTILE_FUNCTIONS:
        return None
    [family] = families.value.args
    recorder = StepRecorder(posterior.context.assumptions + families.conditions)
    quantiles = [_QUANTILE_FUNCTIONS[family.name](probability, *family.args) for probability in probabilities]
    density = distributions.build_density(family, variable)
    for probability, quantile in zip(probabilities, quantiles, strict=True):
        claim = node(ops.EQ, node(ops.INTEGRAL, density, variable, posterior.interval.low.value, quantile), probability)
        reason = f"This point has the probability ${to_text(number(probability))}$ below it."
        if not recorder.prove_claim(claim, reason):
            recorder.steps.append(Step(claim, reason, Verdict.CHECKED))
    return combine_formulas(_join_endpoints(quantiles), families, steps=recorder.steps)


def _get_interpolant(quadrature: PosteriorQuadrature, point: Point) -> Interpolant:
    """Return the interpolant at `point`. Raises `numeric.Unknown` if its total differs from the normalizer."""
    interpolant = quadrature.interpolate_density(point).interpolant
    if not are_close(interpolant.total, quadrature.compute_normalizer(point)):
        raise numeric.UnknownValueError(DISAGREEMENT_REASON)
    return interpolant


def _join_endpoints(endpoints: Sequence[Expr]) -> Expr:
    """Return the closed interval between two `endpoints`, or the only one."""
    return Expr(ops.INTERVAL, tuple(endpoints), "[]") if len(endpoints) > 1 else endpoints[0]


def _format_percentage(level: Fraction) -> str:
    return f"{float(100 * level):.10g}%"
