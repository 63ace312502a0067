"""Plot specifications for a model's report. They require a numeric context."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Mapping
from fractions import Fraction

from flint import fmpq

from bayes_sym import distributions, numeric
from bayes_sym.algebra.intervals import Interval
from bayes_sym.core import ops
from bayes_sym.core.expr import Expr, add, call, number
from bayes_sym.core.traversal import walk
from bayes_sym.inference.likelihood.density_kernel import DensityKernel
from bayes_sym.inference.model.definition import StatementKind
from bayes_sym.inference.posterior.quadrature import PosteriorQuadrature
from bayes_sym.inference.results.decimals import round_for_display
from bayes_sym.inference.results.result import Result
from bayes_sym.inference.symbolic.conditions import multiply_by_indicators
from bayes_sym.inference.symbolic.families import get_support
from bayes_sym.inference.symbolic.sample_context import SampleContext, convert_to_expr
from bayes_sym.printing import to_text
from bayes_sym.verification.writeup import Curve, Plot

_MAX_EXPANDED_SAMPLE_SIZE = 2000  # for a sum over the data that is written out in a curve's formula


def build_update_plots(
    likelihood: DensityKernel, quadrature: PosteriorQuadrature, results: Mapping[str, Result]
) -> tuple[Plot, ...]:
    """Return a plot of the prior, the scaled likelihood and the posterior, or none if `results` has no interval."""
    posterior = quadrature.posterior
    model, context, variable = posterior.model, posterior.context, posterior.variable
    values = defaultdict(list, {name: list(map(float, result.values)) for name, result in results.items()})
    sample_size = context.point[posterior.likelihood.sample_size.name]
    if not values["equal_tailed_interval"] or likelihood.is_inseparable and sample_size > _MAX_EXPANDED_SAMPLE_SIZE:
        return ()
    parameter_range = context.solve_range(variable, model.constraints).interval
    low, high = _choose_axis_range(values["equal_tailed_interval"], values["mle"], parameter_range, context)
    grid = [low + (high - low) * index / 12 for index in range(1, 12)] + values["median"]
    normalizer = round_for_display(quadrature.compute_normalizer(context.point))
    density = _substitute_point(multiply_by_indicators(posterior.expr / normalizer, posterior.support), context)
    max_density = max(filter(math.isfinite, numeric.evaluate_curve(density, variable, grid + values["map"])))
    prior = Curve("prior", add(*(multiply_by_indicators(term.density, term.support) for term in model.prior)))
    if model.statements[1].kind == StatementKind.PROPORTIONAL:
        prior = Curve("prior (scaled)", _scale_curve(prior.formula, variable, grid, max_density / 3))
    estimates = (("mle", "ML"), ("map", "MAP"))
    markers = tuple((value, label) for name, label in estimates for value in values[name] if low <= value <= high)
    likelihood_expr = multiply_by_indicators(likelihood.expr, likelihood.interval.to_assumptions(variable))
    grid += [value for value, _ in markers]
    scaled_likelihood = _scale_curve(_substitute_point(likelihood_expr, context), variable, grid, 0.8 * max_density)
    region = values["highest_density_interval"]
    shaded = tuple(zip(region[::2], region[1::2], strict=True))
    curves = (prior, Curve("likelihood (scaled)", scaled_likelihood), Curve("posterior", density, shaded))
    caption = "The prior, the likelihood and the posterior."
    if region:
        caption += f" The region of highest density ({results['highest_density_interval'].reason}) is shaded."
    return (Plot(caption, variable, (low, high), curves, "density", marks=markers),)


def build_marginal_plot(family: Expr, variable: Expr, interval: Result, context: SampleContext) -> Plot:
    """Return a plot of the density of `family` with the credible `interval` shaded."""
    low, high = map(float, interval.values)
    curve = Curve(
        "posterior", _substitute_point(distributions.build_density(family, variable), context), ((low, high),)
    )
    caption = f"The marginal posterior of ${to_text(variable)}$, with its equal-tailed {interval.reason} interval."
    axis_range = _choose_axis_range([low, high], [], get_support(family, variable), context)
    return Plot(caption, variable, axis_range, (curve,), "density")


def _choose_axis_range(
    interval: list[float], estimates: list[float], support: Interval, context: SampleContext
) -> tuple[float, float]:
    """Return a range within `support` that contains `interval` and any nearby `estimates`, with a margin."""
    low, high = interval
    minimum, maximum = (float(numeric.evaluate(bound, context.point)) for bound in support.limits)
    width = high - low
    included = interval + [estimate for estimate in estimates if low - 4 * width < estimate < high + 4 * width]
    return max(minimum, min(included) - 0.6 * width), min(maximum, max(included) + 0.6 * width)


def _substitute_point(expr: Expr, context: SampleContext) -> Expr:
    """Return `expr` with each symbol of `context.point` replaced by its value, and each sum over the data expanded."""
    if expr.op is ops.SUM:
        names = list({part.name for part in walk(expr) if part.op is ops.INDEX})
        rows = zip(*(context.point[f"{name}[]"] for name in names), strict=True)
        summand = _substitute_point(expr.args[0], context)
        return add(*(_substitute_row(summand, dict(zip(names, row, strict=True))) for row in rows))
    if expr.op is ops.SYMBOL and expr.name in context.point:
        return convert_to_expr(context.point[expr.name])
    return expr.with_args(_substitute_point(arg, context) for arg in expr.args) if expr.args else expr


def _substitute_row(expr: Expr, row: Mapping[str, fmpq]) -> Expr:
    if expr.op is ops.INDEX:
        return convert_to_expr(row[expr.name])
    return expr.with_args(_substitute_row(arg, row) for arg in expr.args)


def _scale_curve(expr: Expr, variable: Expr, grid: list[float], maximum: float) -> Expr:
    """Return the multiple of `expr` whose largest value on `grid` is about `maximum`."""
    log_maximum = max(filter(math.isfinite, numeric.evaluate_curve(call("log", expr), variable, grid)), default=0.0)
    return expr * call("exp", number(Fraction(round(1000 * (math.log(maximum) - log_maximum)), 1000)))
