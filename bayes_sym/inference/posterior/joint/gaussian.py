"""The closed form of a Gaussian kernel, optionally with an inverse Gamma kernel in its variance."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial
from itertools import combinations
from typing import NamedTuple

from bayes_sym import distributions, kernel, tactics
from bayes_sym.algebra import simplify_for_display
from bayes_sym.algebra.intervals import Interval
from bayes_sym.algebra.solving import solve_linear
from bayes_sym.core import ops
from bayes_sym.core.expr import INFINITY, ONE, PI, ZERO, Expr, call, mul, node
from bayes_sym.core.substitution import substitute
from bayes_sym.inference.likelihood.reparameterization import AbbreviationTable
from bayes_sym.inference.posterior.joint.closed_form import IntegralClaim, JointForm
from bayes_sym.inference.posterior.joint.quadratic_forms import (
    CompletedSquares,
    QuadraticForm,
    complete_squares,
    match_quadratic_form,
)
from bayes_sym.inference.results.substitution import substitute_data
from bayes_sym.inference.symbolic.conditions import Assumptions, normalize_comparison
from bayes_sym.inference.symbolic.families import build_family
from bayes_sym.inference.symbolic.log_density import LogDensity, Terms
from bayes_sym.inference.symbolic.sample_context import SampleContext
from bayes_sym.inference.symbolic.simplification import simplify_expression
from bayes_sym.verification.writeup import Step

_MAX_GENERAL_PARAMETER_COUNT = 3  # with more, a formula in the statistics would fill pages


class _Parameters(NamedTuple):
    """The abbreviated parameters of the distribution. If `variance` is 1, `shape` and `scale` are zero."""

    variance: Expr
    modes: dict[Expr, Expr]
    marginal_precisions: dict[Expr, Expr]  # in units of 1/variance
    centers: dict[Expr, Expr]  # the conditional mean, given the later means
    precisions: dict[Expr, Expr]  # conditional likewise, in units of 1/variance
    shape: Expr
    scale: Expr


def match_gaussian(terms: Terms, intervals: Mapping[Expr, Interval], context: SampleContext) -> JointForm | None:
    """Return the closed form of the log kernel `terms` over the parameter ranges `intervals`, or `None`.

    The squares are completed once for each mean, with that mean last, which leaves its marginal.
    """
    means = tuple(variable for variable, interval in intervals.items() if interval == Interval())
    variances = [variable for variable in intervals if variable not in means]
    if len(variances) > 1 or variances and intervals[variances[0]].limits != (ZERO, INFINITY):
        return None
    is_general = len(intervals) <= _MAX_GENERAL_PARAMETER_COUNT or not context.point
    if not is_general:
        terms = {function: substitute_data(coefficient, context) for function, coefficient in terms.items()}
    if not (quadratic := match_quadratic_form(terms, means, variances[0] if variances else ONE)):
        return None
    completions = {}
    for mean in means:
        order = [*(other for other in means if other != mean), mean]
        if not (squares := complete_squares(quadratic, order, context.assumptions)):
            return None
        completions[mean] = squares
    table = AbbreviationTable(context, (*means, quadratic.variance, *terms.values()))
    form = _build_form(_abbreviate_parameters(quadratic, completions, table), completions[means[-1]].minimum, table)
    step = _prove_completions(LogDensity(ZERO, terms).log_kernel, form, quadratic, list(completions.values()), context)
    return form._replace(steps=(*table.steps, step), is_general=is_general) if step else None


def _abbreviate_parameters(
    quadratic: QuadraticForm, completions: Mapping[Expr, CompletedSquares], table: AbbreviationTable
) -> _Parameters:
    """Add the distribution's parameters to `table`. `completions[mean]` eliminates `mean` last."""
    means, squares = quadratic.means, completions[quadratic.means[-1]]
    subscripts = {mean: str(index) if len(means) > 1 else "n" for index, mean in enumerate(means, 1)}

    def abbreviate_all(letter: str, values: Mapping[Expr, Expr]) -> dict[Expr, Expr]:
        return {mean: table.abbreviate(value, f"{letter}_{subscripts[mean]}") for mean, value in values.items()}

    assumptions = table.context.assumptions
    modes = abbreviate_all("m", {key: simplify_expression(completions[key].centers[key], assumptions) for key in means})
    marginal_precisions = abbreviate_all("k", {mean: completions[mean].weights[mean] for mean in means})
    precisions = marginal_precisions | abbreviate_all("h", {mean: squares.weights[mean] for mean in means[:-1]})
    centers = dict(modes)
    for mean, later_mean in combinations(means, 2):  # each center is linear in the later means, through the mode
        center, origin = squares.centers[mean], {other.name: ZERO for other in means}
        coefficient = simplify_for_display(
            substitute(center, origin | {later_mean.name: ONE}) - substitute(center, origin)
        )
        if coefficient != ZERO:
            coefficient = table.abbreviate(coefficient, f"r_{subscripts[mean]}{subscripts[later_mean]}")
            centers[mean] += coefficient * (later_mean - modes[later_mean])
    shape = scale = ZERO
    if quadratic.variance != ONE:
        shape = table.abbreviate(simplify_for_display(quadratic.power - 1 - len(means) * ONE / 2), "a_n")
        scale = table.abbreviate(squares.minimum, "b_n")
    return _Parameters(quadratic.variance, modes, marginal_precisions, centers, precisions, shape, scale)


def _build_form(parameters: _Parameters, minimum: Expr, table: AbbreviationTable) -> JointForm:
    """Return the form for `parameters`, without its steps. `minimum` is that of the quadratic."""
    variance, modes, marginal_precisions, centers, precisions, shape, scale = parameters
    log_kernel = -(CompletedSquares(precisions, centers, scale).expr / variance)
    normalizer = mul(*(call("sqrt", 2 * PI / value) for value in precisions.values()))
    positive_for_mode = list(precisions.values())
    positive_for_convergence = [*precisions.values(), *marginal_precisions.values()]
    if variance != ONE:
        power = simplify_for_display(shape + 1 + len(modes) * ONE / 2)
        log_kernel -= power * call("log", variance)
        normalizer *= call("gamma", shape) / scale**shape
        modes = modes | {variance: scale / power}
        positive_for_mode += [scale, power]
        positive_for_convergence += [shape, scale]
    return JointForm(
        definitions=table.definitions,
        log_kernel=log_kernel,
        log_factor=simplify_for_display(-minimum) if variance == ONE else ZERO,
        mode=modes,
        mode_conditions=_require_positive(positive_for_mode),
        convergence_conditions=_require_positive(positive_for_convergence),
        normalizer=normalizer,
        distribution=_build_distribution(parameters),
        marginals=_build_marginals(parameters),
        steps=(),
        integrals=tuple(_generate_integrals(parameters)),
        build_predictive=partial(_build_predictive, parameters),
    )


def _require_positive(values: Iterable[Expr]) -> Assumptions:
    return tuple(normalize_comparison(node(ops.GT, value, 0)) for value in dict.fromkeys(values))


def _build_distribution(parameters: _Parameters) -> Expr:
    """Return a normal-inverse-Gamma distribution for one mean, or else a product of conditional densities."""
    variance, _, _, centers, precisions, shape, scale = parameters
    if len(centers) == 1:
        family = build_family("NormalInverseGamma", *centers.values(), *precisions.values(), shape, scale)
        return distributions.label_parameters(family)
    families = {mean: build_family("Normal", center, variance / precisions[mean]) for mean, center in centers.items()}
    if variance != ONE:
        families[variance] = build_family("InverseGamma", shape, scale)
    separator = Expr(ops.BAR, name=";")
    return mul(*(Expr(ops.APPLY, (key, separator, *family.args), family.name) for key, family in families.items()))


def _build_marginals(parameters: _Parameters) -> dict[Expr, Expr]:
    variance, modes, precisions, _, _, shape, scale = parameters
    if variance == ONE:
        return {mean: build_family("Normal", mode, 1 / precisions[mean]) for mean, mode in modes.items()}
    marginals = {
        mean: build_family("StudentT", 2 * shape, mode, call("sqrt", scale / (shape * precisions[mean])))
        for mean, mode in modes.items()
    }
    return marginals | {variance: build_family("InverseGamma", shape, scale)}


def _build_predictive(parameters: _Parameters, observation_mean: Expr, observation_variance: Expr) -> Expr:
    """Return the predictive family. Each mean is its center plus independent noise, whose variances add."""
    relative_variance = observation_variance / parameters.variance
    for mean, center in parameters.centers.items():
        if linear := solve_linear(observation_mean, mean):
            relative_variance += linear[1] ** 2 / parameters.precisions[mean]
        observation_mean = substitute(observation_mean, {mean.name: center})
    if parameters.variance == ONE:
        return build_family("Normal", observation_mean, relative_variance)
    scale = call("sqrt", parameters.scale / parameters.shape * simplify_for_display(relative_variance))
    return build_family("StudentT", 2 * parameters.shape, observation_mean, scale)


def _generate_integrals(parameters: _Parameters) -> Iterator[IntegralClaim]:
    variance, modes, marginal_precisions, centers, precisions, shape, scale = parameters
    conditions = () if variance == ONE else (node(ops.GT, variance, 0),)
    for mean, weight in precisions.items():
        integrand = call("exp", -(weight * (mean - centers[mean]) ** 2 / (2 * variance)))
        integral = node(ops.INTEGRAL, integrand, mean, -INFINITY, INFINITY)
        claim = node(ops.EQ, integral, call("sqrt", 2 * PI * variance / weight))
        yield IntegralClaim(claim, "Integrate a square out.", conditions)
    if variance == ONE:
        return
    integral = node(ops.INTEGRAL, variance ** (-shape - 1) * call("exp", -(scale / variance)), variance, 0, INFINITY)
    claim = node(ops.EQ, integral, call("gamma", shape) / scale**shape)
    yield IntegralClaim(claim, "What is left is an inverse Gamma kernel.")
    marginals = _build_marginals(parameters)
    for mean, mode in modes.items():
        family = build_family("NormalInverseGamma", mode, marginal_precisions[mean], shape, scale)
        integrand = distributions.build_density(family, node(ops.TUPLE, mean, variance))
        integral = node(ops.INTEGRAL, integrand, variance, 0, INFINITY)
        claim = node(ops.EQ, integral, distributions.build_density(marginals[mean], mean))
        yield IntegralClaim(claim, "Integrating the variance out instead leaves a Student density.")


def _prove_completions(
    log_kernel: Expr,
    form: JointForm,
    quadratic: QuadraticForm,
    completions: Sequence[CompletedSquares],
    context: SampleContext,
) -> Step | None:
    """Return the step that rewrites `log_kernel` as `form`, or `None` unless the kernel proves all `completions`."""
    variance = quadratic.variance
    assumptions = (*context.assumptions, node(ops.GT, variance, 0))
    claim = node(ops.EQ, log_kernel, form.log_kernel + form.log_factor)
    proof = tactics.prove(form.expand_abbreviations(claim), assumptions)
    if not isinstance(proof, kernel.Proof):
        return None
    for squares in completions[:-1]:  # `form` is the last one
        rewritten = -(squares.expr / variance) - quadratic.power * call("log", variance)
        if not tactics.prove(node(ops.EQ, log_kernel, rewritten), assumptions):
            return None
    return Step.from_proof(claim, "Complete the squares.", proof)
