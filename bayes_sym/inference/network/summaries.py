"""The joint posterior of a network as a result, and the summaries and the plot of one parameter's marginal."""

from __future__ import annotations

from fractions import Fraction
from functools import cached_property
from itertools import product
from typing import TYPE_CHECKING

from bayes_sym import distributions
from bayes_sym.algebra import simplify_for_display
from bayes_sym.core import ops
from bayes_sym.core.expr import ONE, ZERO, Expr, mul, node, number, symbol
from bayes_sym.core.substitution import substitute
from bayes_sym.core.traversal import walk
from bayes_sym.inference.network.definition import Factor, Network
from bayes_sym.inference.network.joint import JointDensity
from bayes_sym.inference.network.posterior import NetworkPosterior
from bayes_sym.inference.network.quantities import build_quantity_result, combine_quantities
from bayes_sym.inference.results.cross_check import Formula
from bayes_sym.inference.results.labels import build_posterior_label
from bayes_sym.inference.results.result import Result
from bayes_sym.inference.symbolic.families import build_family
from bayes_sym.inference.symbolic.simplification import simplify_expression
from bayes_sym.printing import to_text
from bayes_sym.verification.writeup import Curve, Plot

if TYPE_CHECKING:
    from bayes_sym.inference.cubature.quantiles import QuantileSolver

_MAX_QUANTILE_DIMENSION = 2
_MAX_COVARIANCE_SIZE = 6


def derive_joint_posterior(network: Network, posterior: NetworkPosterior | None, label: Expr) -> Result:
    """Return the posterior as a product of named conditionals, or else as likelihood times prior."""
    reduction = posterior and posterior.reduce()
    if not posterior or not reduction or reduction.remainder.variables or reduction.original is not posterior.joint:
        kernel = mul(*(_build_product(factor) for factor in network.factors))
        steps = posterior.builder.steps if posterior else ()
        return Result(label, Formula(kernel, steps=steps).verdict, formula=kernel, steps=steps, relation=ops.PROPTO)
    variables, is_normal = (
        posterior.joint.variables,
        all(each.family.name == "Normal" for each in reduction.conditionals),
    )
    is_quadratic = all(
        part.op in (ops.SYMBOL, ops.MUL) or part in (ONE, number(2)) or part.op is ops.POW and part.args[1] == number(2)
        for function in posterior.joint.terms
        for part in walk(function)
    )
    if is_normal and is_quadratic and posterior.context.is_numeric and 1 < len(variables) <= _MAX_COVARIANCE_SIZE:
        return _build_normal_result(label, posterior)
    factors, assumptions = [], posterior.context.assumptions + reduction.conditions
    for variable, family, _ in reduction.conditionals:
        for name, definition in reversed(list(reduction.remainder.definitions.items())):
            family = substitute(family, {name: definition})
        family = family.with_args(simplify_expression(arg, assumptions) for arg in family.args)
        if len(reduction.conditionals) == 1:
            return _build_family_result(label, posterior.build_formula(family, reduction), variable, posterior)
        arguments = distributions.label_parameters(family).args
        factors.append(Expr(ops.APPLY, (variable, Expr(ops.BAR, name=";"), *arguments), family.name))
    formula = posterior.build_formula(mul(*factors), reduction)
    return build_quantity_result(label, formula, posterior.context, is_simplified=True)


def _build_normal_result(label: Expr, posterior: NetworkPosterior) -> Result:
    variables = posterior.joint.variables
    moments = [*map(posterior.compute_expectation, variables)]
    moments += (posterior.compute_covariance(*sorted(pair)) for pair in product(variables, repeat=2))

    def build_normal(*entries: Expr) -> Expr:
        size = len(variables)
        mean, *rows = (node(ops.TUPLE, *entries[start : start + size]) for start in range(0, len(entries), size))
        return distributions.label_parameters(build_family("Normal", mean, node(ops.TUPLE, *rows)))

    return build_quantity_result(label, combine_quantities(build_normal, moments, posterior.context), posterior.context)


def _build_product(factor: Factor) -> Expr:
    if factor.size is None:
        return factor.density
    index = symbol("j" if factor.size.name == "J" else "i")
    elements = {column.name: Expr(ops.INDEX, (index,), column.name) for column in factor.columns}
    for name, column in factor.group_columns.items():
        position = Expr(ops.INDEX, (index,), "g" if column in ("i", "j") else column) if column else index
        elements[name] = Expr(ops.INDEX, (position,), name)
    size = number(factor.rows.size) if factor.rows else factor.size
    return node(ops.PRODUCT, substitute(factor.density, elements), index, 1, size)


def _build_family_result(label: Expr, family: Formula, variable: Expr, posterior: NetworkPosterior) -> Result:
    """Return the distribution `family` of `variable` as a result that also has its density."""
    context, assumptions = posterior.context, posterior.context.assumptions + family.conditions
    distribution = family.value.with_args(simplify_expression(arg, assumptions) for arg in family.value.args)
    density, named = (
        build_quantity_result(label, family._replace(value=value), context, is_simplified=True)
        for value in (
            simplify_for_display(distributions.build_density(distribution, variable)),
            distributions.label_parameters(distribution),
        )
    )
    return density.with_fields(domain=distributions.build_support(distribution, variable)).with_family(named)


class MarginalSummaries:
    """Summarizes the marginal posterior of `variable`. `level` is that of its credible intervals."""

    def __init__(self, posterior: NetworkPosterior, variable: Expr, level: Fraction) -> None:
        self.posterior, self.variable, self.level = posterior, variable, level

    @cached_property
    def _density(self) -> tuple[JointDensity, Expr]:
        """The density of the variable and of the parameters that cannot be integrated out, and its name there."""
        joint, values = self.posterior.joint.break_sticks({self.variable.name})
        variable = values.get(self.variable.name, self.variable)
        reduction = self.posterior.reduce(joint=joint)
        if variable not in reduction.remainder.variables:
            reduction = self.posterior.reduce(kept=(variable,), joint=joint)
        return reduction.remainder, variable

    @cached_property
    def _solver(self) -> QuantileSolver:
        from bayes_sym.inference.cubature.quantiles import QuantileSolver

        return QuantileSolver(self.posterior.get_integrator(*self._density))

    def has_quantiles(self, name: str) -> bool:
        """Return whether the median or interval `name` is within the reach of quadrature."""
        if not self.posterior.context.is_numeric or len(self._density[0].variables) > _MAX_QUANTILE_DIMENSION:
            return False
        return name != "highest_density_interval" or self.variable not in self.posterior.joint.domain.integers

    def derive_distribution(self) -> Result | None:
        family = self.posterior.find_marginal(self.variable)
        label = build_posterior_label("posterior", self.variable)
        return family and _build_family_result(label, family, self.variable, self.posterior)

    def derive_integer_mode(self, label: Expr) -> Result:
        return build_quantity_result(label, self._solver.find_integer_mode(), self.posterior.context)

    def derive_results(self, name: str, key: str, label: Expr) -> dict[str, Result]:
        """Return the mean, variance, median or interval `name` under `key`."""
        posterior, tail = self.posterior, float(1 - self.level) / 2
        if name == "mean":
            return {key: build_quantity_result(label, posterior.compute_expectation(self.variable), posterior.context)}
        if name == "variance":
            variance = posterior.compute_covariance(self.variable, self.variable)
            return {key: build_quantity_result(label, variance, posterior.context)}
        if name == "highest_density_interval":
            values = self._solver.compute_highest_density_interval(float(self.level))
        else:
            values = self._solver.compute_quantiles(*((0.5,) if name == "median" else (tail, 1 - tail)))
        result = build_quantity_result(label, values, posterior.context)
        if result.decimals and len(values) == 2:
            interval = Expr(ops.INTERVAL, result.decimals.args, "[]")
            result = result.with_fields(decimals=interval, reason=f"{float(100 * self.level):g}%")
        return {key: result}

    def build_plot(self, interval: Result | None) -> Plot:
        """Return a plot of the marginal, with the credible `interval` shaded if it has a value."""
        from bayes_sym.inference.cubature.quantiles import tabulate_marginal

        points = tabulate_marginal(self.posterior.get_integrator(*self._density))
        caption, shaded = f"The marginal posterior of ${to_text(self.variable)}$", tuple[tuple[float, float], ...]()
        if interval and interval.values:
            caption += f", with its equal-tailed {interval.reason} interval"
            shaded = ((float(interval.values[0]), float(interval.values[1])),)
        is_integer = self.variable in self.posterior.joint.domain.integers
        curve, x_range = Curve("posterior", ZERO, shaded, points), (points[0][0], points[-1][0])
        return Plot(
            f"{caption}.", self.variable, x_range, (curve,), "probability" if is_integer else "density", is_integer
        )
