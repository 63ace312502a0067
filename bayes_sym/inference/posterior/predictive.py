"""The posterior predictive: the density of the next observation, averaged over the posterior."""

from __future__ import annotations

from bayes_sym import distributions, numeric
from bayes_sym.algebra import simplify_for_display
from bayes_sym.algebra.intervals import Endpoint, exclude_variables, find_range
from bayes_sym.algebra.solving import solve_linear
from bayes_sym.core import ops
from bayes_sym.core.expr import ONE, ZERO, Expr, add, call, node, symbol
from bayes_sym.core.substitution import substitute
from bayes_sym.core.traversal import get_free_symbols, walk
from bayes_sym.inference.likelihood.density_kernel import DensityKernel
from bayes_sym.inference.likelihood.sample_likelihood import Likelihood
from bayes_sym.inference.model.definition import Model
from bayes_sym.inference.posterior.components import Component, derive_mixture_weights
from bayes_sym.inference.posterior.quadrature import QUADRATURE_METHOD, PosteriorQuadrature
from bayes_sym.inference.results.cross_check import Formula, build_result, combine_formulas, cross_check_formula
from bayes_sym.inference.results.labels import DATA, build_label
from bayes_sym.inference.results.result import Result
from bayes_sym.inference.symbolic.conditions import Assumptions, multiply_by_indicators, restrict_to_interior
from bayes_sym.inference.symbolic.families import build_family, recognize_family
from bayes_sym.inference.symbolic.log_density import LogDensity, Terms, decompose_density, is_logarithm
from bayes_sym.inference.symbolic.sample_context import Point, SampleContext, convert_to_expr
from bayes_sym.inference.symbolic.simplification import collect_like_terms, simplify_expression
from bayes_sym.verification import Verdict
from bayes_sym.verification.steps import StepRecorder

_FAMILY_FUNCTIONS = frozenset(("exp", "sqrt", "gamma", "beta", "factorial", "binomial", "indicator"))


class NextObservation:
    """The density and the support of the model at a future observation, whose symbols have a tilde."""

    def __init__(self, model: Model, likelihood: Likelihood) -> None:
        self.symbols = {column.name: symbol(f"tilde_{column.name}") for column in model.columns}
        self.variable = self.symbols[model.observed[0].name]
        self.density = self.rename_columns(model.density)
        self.log_density = likelihood.observation_density.map_coefficients(self.rename_columns)
        conditions = tuple(map(self.rename_columns, model.support))
        self.support = exclude_variables(conditions, *model.parameters)
        self.constraints = tuple(condition for condition in conditions if condition not in self.support)
        self.context = likelihood.context.add_unknowns(self.symbols.values(), restrict_to_interior(self.support))
        observed = node(ops.TUPLE, *map(self.rename_columns, model.observed))
        self.label = build_label("p", observed, *map(self.rename_columns, model.covariates), DATA)

    def rename_columns(self, expr: Expr) -> Expr:
        return substitute(expr, self.symbols)


def derive_predictive(quadrature: PosteriorQuadrature) -> Result:
    """Return the predictive distribution, or the integral that defines it if there is no closed form."""
    posterior = quadrature.posterior
    observation, variable = NextObservation(posterior.model, posterior.likelihood), posterior.variable
    density = multiply_by_indicators(observation.density, observation.constraints)
    components = posterior.components if not posterior.likelihood.is_inseparable and posterior.normalizer else []
    formulas = [formula for component in components if (formula := _derive_for_component(component, observation))]
    if len(formulas) < len(posterior.components):
        integral = node(ops.INTEGRAL, density * build_label("p", variable, DATA), variable, *posterior.interval.limits)
        return Result(observation.label, Verdict.DEFINITION, integral, reason="no closed form was found")
    pairs = zip(derive_mixture_weights(components), formulas, strict=True)
    mixture = combine_formulas(add(*(weight * formula.value for weight, formula in pairs)), *formulas)

    def compute_density(point: Point) -> numeric.Value:
        values = {each.name: convert_to_expr(point[each.name]) for each in observation.symbols.values()}
        return quadrature.compute_expectation(substitute(density, values), point)

    result = cross_check_formula(observation.label, mixture, observation.context, compute_density, QUADRATURE_METHOD)
    result = result.with_fields(domain=observation.support)
    if not result.checks or len(formulas) > 1:
        return result
    return _attach_family(result, mixture, observation, posterior.context)


def _derive_for_component(component: Component, observation: NextObservation) -> Formula | None:
    """Return the ratio of the normalizers of `component` with and without the likelihood of `observation`."""
    form, variable = component.integrable_form, component.variable
    if form is None:
        return None
    normalizer, conditions = component.integrate_form(form, 0)
    assumptions = component.context.assumptions + conditions + restrict_to_interior(observation.support)
    terms = LogDensity(ZERO, form.terms).multiply(observation.log_density).terms
    names = get_free_symbols(node(ops.TUPLE, *assumptions, *terms.values(), *terms, *form.interval.limits))
    context = SampleContext(assumptions, {}, {}, {}, tuple(map(symbol, sorted(names - {variable.name}))))
    domain = context.solve_range(variable, form.interval.to_assumptions(variable) + observation.constraints)
    updated = Component(ZERO, DensityKernel(terms, None, variable, domain, context, "'")).normalizer
    if updated is None or normalizer.value is None:
        return None
    # A kernel with a completed square contains a constant factor that its terms omit.
    omitted = decompose_density(form.kernel, (variable,)).log_constant if form.log_factor != ZERO else ZERO
    recorder = StepRecorder(assumptions + updated.conditions)
    recorder.extend(normalizer)
    recorder.steps += updated.steps
    ratio = (
        simplify_for_display(call("exp", observation.log_density.log_constant + omitted))
        * updated.value
        / normalizer.value
    )
    simplify = simplify_expression if _uses_family_functions(ratio) else collect_like_terms
    value = simplify(ratio, recorder.assumptions)
    if value != ratio:
        recorder.prove_claim(node(ops.EQ, ratio, value), "The predictive density is the ratio of the two integrals.")
    conditions += context.remove_implied(updated.conditions)
    return form.build_formula(value, recorder, conditions, component.context, cancel_fractions=False)


def _uses_family_functions(density: Expr) -> bool:
    """Return whether `density` calls only functions that occur in the named families."""
    return all(part.name in _FAMILY_FUNCTIONS for part in walk(density) if part.op is ops.CALL)


def _attach_family(result: Result, density: Formula, observation: NextObservation, context: SampleContext) -> Result:
    """Return `result` as a named distribution if the kernel proves that `density` is one; else unchanged."""
    assumptions = context.assumptions + density.conditions
    family = _propose_family(density.value, observation, assumptions) if _uses_family_functions(density.value) else None
    if family is None:
        return result
    claim = node(ops.EQ, density.value, distributions.build_density(family, observation.variable))
    recorder = StepRecorder(assumptions + restrict_to_interior(observation.support))
    if not recorder.prove_claim(claim, f"This is a {family.name} distribution."):
        return result
    formula = combine_formulas(distributions.label_parameters(family), density, steps=recorder.steps)
    return result.with_family(build_result(result.label, formula, context), distributions.FAMILIES[family.name].note)


def _propose_family(density: Expr, observation: NextObservation, assumptions: Assumptions) -> Expr | None:
    variable, interval = observation.variable, find_range(observation.variable, observation.support)
    if node(ops.INTEGER, variable) not in observation.support:
        return recognize_family(decompose_density(density, (variable,)).terms, variable, interval, assumptions)
    if interval.low.value != ZERO:
        return None
    family: Expr | None
    if interval.high.value == ONE:
        family = build_family("Bernoulli", substitute(density, {variable.name: ONE}))
    else:
        family = _propose_count_family(decompose_density(density, (variable,)).terms, variable, interval.high)
    return family and family.with_args(simplify_expression(parameter, assumptions) for parameter in family.args)


def _propose_count_family(terms: Terms, variable: Expr, maximum: Endpoint) -> Expr | None:
    """Return a beta-binomial or negative binomial family, with shapes from the Gamma functions in the numerator."""
    increasing_roots: list[Expr] = []
    decreasing_roots: list[Expr] = []
    for factor in (function.args[0] for function, power in terms.items() if is_logarithm(function) and power == ONE):
        for argument in factor.args if factor.name in ("gamma", "factorial", "beta") else ():
            if linear := solve_linear(argument + int(factor.name == "factorial"), variable):
                (increasing_roots if linear[1] == ONE else decreasing_roots).append(linear[0])
    if len(increasing_roots) == 1 and len(decreasing_roots) == 1 and maximum.is_finite:
        return build_family("BetaBinomial", maximum.value, -increasing_roots[0], decreasing_roots[0] - maximum.value)
    if len(increasing_roots) == 1 and not decreasing_roots and variable in terms:
        return build_family("NegativeBinomial", -increasing_roots[0], 1 - call("exp", terms[variable]))
    return None
