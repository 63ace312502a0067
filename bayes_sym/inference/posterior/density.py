"""The posterior density as a result, with its family if it has one."""

from __future__ import annotations

from bayes_sym import distributions, numeric
from bayes_sym.algebra import simplify_for_display
from bayes_sym.core import ops
from bayes_sym.core.expr import Expr
from bayes_sym.inference.posterior.distribution import Posterior
from bayes_sym.inference.posterior.quadrature import QUADRATURE_METHOD, PosteriorQuadrature
from bayes_sym.inference.results.cross_check import Formula, build_result, combine_formulas, cross_check_formula
from bayes_sym.inference.results.decimals import WORKING_BITS, format_decimals
from bayes_sym.inference.results.result import Result
from bayes_sym.inference.results.substitution import substitute_data, substitute_endpoints
from bayes_sym.inference.symbolic.conditions import get_interior_assumptions
from bayes_sym.inference.symbolic.sample_context import Point
from bayes_sym.parsing import read
from bayes_sym.printing import assumptions_to_text, to_text
from bayes_sym.runtime.precision import working_precision
from bayes_sym.verification import Verdict


def derive_density(quadrature: PosteriorQuadrature, label: Expr) -> Result:
    """Return the posterior as a named distribution if that is verified, and otherwise as a density."""
    posterior = quadrature.posterior
    normalizer, context, variable = posterior.normalizer, posterior.context, posterior.variable
    annotations = {"reason": _describe_posterior(posterior), "domain": posterior.support}
    if normalizer is None:
        return _normalize_numerically(quadrature, label).with_fields(**annotations)
    families = posterior.families if len(posterior.components) == 1 else None
    if families:
        density = simplify_for_display(
            distributions.build_density(families.value.args[0], variable), context.assumptions
        )
        formula = combine_formulas(density, normalizer, families)
    else:
        formula = combine_formulas(simplify_for_display(posterior.expr / normalizer.value), normalizer)

    def compute_density(point: Point) -> numeric.Value:
        value, total = numeric.evaluate(posterior.expr, point, digits=30), quadrature.compute_normalizer(point)
        with working_precision(WORKING_BITS):
            return value / total

    extended_context = context.add_unknowns([variable], get_interior_assumptions(posterior.interval, variable))
    result = cross_check_formula(label, formula, extended_context, compute_density, QUADRATURE_METHOD)
    result = result.with_fields(**annotations)
    if not families or not result.checks:
        return result
    family = combine_formulas(distributions.label_parameters(families.value.args[0]), normalizer, families)
    return result.with_family(build_result(label, family, context))


def _normalize_numerically(quadrature: PosteriorQuadrature, label: Expr) -> Result:
    """Return the density with a decimal normalizer, or up to a constant factor if the context is symbolic."""
    expr, context = quadrature.posterior.expr, quadrature.posterior.context
    if not context.is_numeric:
        return build_result(label, Formula(expr), context, relation=ops.PROPTO)
    mantissa, _, exponent = format_decimals(quadrature.compute_normalizer(context.point))[0].partition("e")
    normalizer = read(f"{mantissa}*10^({exponent})" if exponent else mantissa)
    return build_result(label, Formula(expr), context, relation=ops.APPROX).with_fields(
        verdict=Verdict.CHECKED, formula=None, exact=substitute_data(expr, context) / normalizer
    )


def _describe_posterior(posterior: Posterior) -> str:
    """Return a remark that names the mixture components, the truncated family or the support."""
    context = posterior.context
    bounds = substitute_endpoints(posterior.interval, context).to_assumptions(posterior.variable)
    support = "; ".join(assumptions_to_text(bounds))
    families = [component.density.family for component in posterior.components]
    names = [to_text(substitute_data(distributions.label_parameters(family), context)) for family in families if family]
    if len(families) > 1 and posterior.families:
        return f"a mixture of {' and '.join(names)}"
    if len(families) == 1 and names and not posterior.families:
        return f"{names[0]}, cut off to {support}"
    return f"for {support}" if support else ""
