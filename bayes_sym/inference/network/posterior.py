"""The posterior of a network: its propriety, its evidence, and expectations under it."""

from __future__ import annotations

import math
from collections.abc import Collection
from fractions import Fraction
from typing import TYPE_CHECKING

from flint import arb

from bayes_sym import numeric
from bayes_sym.algebra import simplify_for_display
from bayes_sym.core import ops
from bayes_sym.core.expr import ONE, Expr, node
from bayes_sym.core.substitution import substitute
from bayes_sym.core.traversal import get_free_symbols, walk
from bayes_sym.inference.network.definition import Network
from bayes_sym.inference.network.elimination import Reduction, prove_pending_claim
from bayes_sym.inference.network.events import isolate_linear_combination, isolate_ratio
from bayes_sym.inference.network.expectation import Expectation, check_integral
from bayes_sym.inference.network.joint import JointBuilder, JointDensity
from bayes_sym.inference.network.quantities import Quantity, evaluate_quantity
from bayes_sym.inference.results.cross_check import Formula, combine_formulas
from bayes_sym.inference.results.decimals import WORKING_BITS
from bayes_sym.printing import to_text
from bayes_sym.runtime.precision import working_precision

if TYPE_CHECKING:
    from bayes_sym.inference.cubature.integrand import Integrand
    from bayes_sym.inference.cubature.integrator import Integrator

MAX_QUADRATURE_DIMENSION = 3
_MAX_RAY_DIMENSION = 6


class NetworkPosterior:
    """Its methods raise `DivergenceError` for a quantity that does not exist, and `UnknownValueError` for no value."""

    def __init__(self, network: Network) -> None:
        self.network, self.builder = network, JointBuilder(network)
        self.joint, self.context = self.builder.joint, self.builder.joint.context
        self._reductions: dict[object, Reduction] = {}
        self._integrators: dict[object, Integrator] = {}
        self._expectations: dict[Expr, Quantity] = {}

    def reduce(
        self, last: Collection[Expr] = (), kept: Collection[Expr] = (), joint: JointDensity | None = None
    ) -> Reduction:
        """Return the cached reduction of `joint`, by default the whole posterior, as for `Reduction`."""
        joint = joint or self.joint.break_sticks(set())[0]
        key = joint.log_kernel, frozenset(last), frozenset(kept)
        if key not in self._reductions:
            self._reductions[key] = Reduction(joint, last, kept)
        return self._reductions[key]

    def get_integrator(self, joint: JointDensity, first: Expr | None = None) -> Integrator:
        """Return the cached integrator of `joint`. Its first axis is `first`, if that is given."""
        from bayes_sym.inference.cubature.integrator import Integrator

        names = ", ".join(map(to_text, joint.variables[:8])) + ", ..." * (len(joint.variables) > 8)
        if not self.context.is_numeric:
            reason = f"no closed form was found for the integral over {names}"
            raise numeric.UnknownValueError(f"{reason}; with numbers for the data and all constants, it is computed")
        if len(joint.variables) > MAX_QUADRATURE_DIMENSION:
            raise numeric.UnknownValueError(
                f"{len(joint.variables)} parameters ({names}) remain after the conjugate ones are integrated out, and "
                f"quadrature handles at most {MAX_QUADRATURE_DIMENSION}; sample from the full conditionals instead"
            )
        key = (
            joint.log_kernel,
            joint.variables,
            tuple(joint.definitions.values()),
            first if joint.variables[1:] else None,
        )
        if key not in self._integrators:
            self._integrators[key] = Integrator(build_integrand(joint, first))
        return self._integrators[key]

    def check_propriety(self) -> bool:
        """Return whether the posterior is proper without further conditions; raise an error unless it may be."""
        from bayes_sym.inference.cubature.integrator import Integrator

        reduction = self.reduce()
        remainder, is_normalized = reduction.remainder, self.network.has_normalized_prior
        if reduction.is_divergent:
            raise numeric.DivergenceError("a conditional density has no finite integral")
        if not self.context.is_numeric:
            return is_normalized or not remainder.variables and not self.context.remove_implied(reduction.conditions)
        is_discrete = all(any(each.op is ops.INTEGER for each in factor.support) for factor in self.network.likelihoods)
        if not remainder.variables or is_normalized and is_discrete:
            return True
        if MAX_QUADRATURE_DIMENSION < len(remainder.variables) <= _MAX_RAY_DIMENSION:
            Integrator(build_integrand(remainder)).check_convergence()
        return self.get_integrator(remainder).log_normalizer.is_finite()

    def build_formula(self, value: Expr, reduction: Reduction, expectation: Expectation | None = None) -> Formula:
        """Return `value` with the proved steps of `reduction` and of `expectation`."""
        claims = [conditional.claim for conditional in reduction.conditionals]
        steps = [*self.builder.steps, *(step for claim in claims for step in prove_pending_claim(claim))]
        conditions = reduction.conditions
        if expectation:
            if not all(map(check_integral, expectation.integrals)):
                raise numeric.UnknownValueError("quadrature does not confirm the closed form of an integral")
            steps += (step for claim in expectation.claims for step in prove_pending_claim(claim))
            steps += (step for integral in expectation.integrals for step in integral.steps)
            conditions += tuple(expectation.conditions)
        return Formula(value, conditions, tuple(dict.fromkeys(steps)), is_general=not self.network.has_data)

    def find_marginal(self, variable: Expr) -> Formula | None:
        """Return the marginal distribution of `variable`, if it belongs to a named family."""
        joint, values = self.joint.break_sticks({variable.name})
        variable = values.get(variable.name, variable)
        for reduction in (self.reduce(last, joint=joint) for last in ((), (variable,))):
            for conditional in reduction.conditionals:
                if conditional.variable == variable and reduction.is_parameter_free(conditional.family):
                    return self.build_formula(conditional.family, reduction)
        return None

    def compute_log_evidence(self) -> Quantity:
        reduction = self.reduce()
        remainder = reduction.remainder
        if not remainder.variables:
            return self.build_formula(simplify_for_display(remainder.log_constant), reduction)
        log_normalizer = self.get_integrator(remainder).log_normalizer
        log_constant = self.evaluate(Formula(remainder.log_constant))
        with working_precision(WORKING_BITS):
            return log_normalizer + log_constant

    def evaluate(self, quantity: Quantity) -> arb:
        return evaluate_quantity(quantity, self.context)

    def explain_missing_evidence(self) -> str:
        """Return why the priors define no evidence, or an empty string if they do."""
        if self.network.priors and not self.network.has_normalized_prior:
            return "the prior's constant factor is not given, or not checked"
        if condition := self.builder.find_truncation():
            return f"the prior puts weight outside {to_text(condition)}; give the truncated prior as a density"
        return ""

    def compute_expectation(self, function: Expr) -> Quantity:
        """Return the posterior expectation of `function` of the parameters."""
        if function not in self._expectations:
            self._expectations[function] = self._compute_expectation(function)
        return self._expectations[function]

    def _compute_expectation(self, function: Expr) -> Quantity:
        joint, values = self.joint.break_sticks(get_free_symbols(function))
        joint, function = isolate_linear_combination(joint, substitute(function, values))
        if not self.context.is_numeric:
            joint, function = isolate_ratio(joint, function)
        is_polynomial = all(
            part.op is not ops.CALL and part.op is not ops.DIV or not joint.collect(part).keys() - {ONE}
            for part in walk(function)
        )
        last = () if is_polynomial else [each for each in joint.variables if each.name in get_free_symbols(function)]
        kept: list[Expr] = []
        while (expectation := Expectation(self.reduce(last, kept, joint), function)).blocking_variable:
            kept.append(expectation.blocking_variable)
        reduction = expectation.reduction
        if reduction.is_parameter_free(node(ops.TUPLE, expectation.function, *expectation.guards, ONE)):
            return self.build_formula(expectation.function, reduction, expectation)
        integrator = self.get_integrator(reduction.remainder)
        for guard in expectation.guards:
            integrator.check_convergence(guard)
        return integrator.compute_expectation(expectation.function)

    def compute_covariance(self, first: Expr, second: Expr) -> Quantity:
        means = [self.compute_expectation(first), self.compute_expectation(second)]
        if isinstance(means[0], Formula) and isinstance(means[1], Formula):
            product = self.compute_expectation(first * second)
            if isinstance(product, Formula):
                return combine_formulas(product.value - means[0].value * means[1].value, *means, product)
        # The moment is taken about rationals near the means, which avoids cancellation.
        balls = list(map(self.evaluate, means))
        centers = [Fraction(numeric.format_decimal(ball, 9)) for ball in balls]
        moment = self.evaluate(self.compute_expectation((first - centers[0]) * (second - centers[1])))
        with working_precision(WORKING_BITS):
            return moment - math.prod(
                ball - arb(center.numerator) / center.denominator for ball, center in zip(balls, centers, strict=True)
            )


def build_integrand(joint: JointDensity, first: Expr | None = None, *, has_jacobian: bool = True) -> Integrand:
    """Return the kernel of `joint` for quadrature. After `first`, integer and then bounded variables are outermost."""
    from bayes_sym.inference.cubature.integrand import Axis, Integrand

    axes, point = [], joint.context.point
    for variable, interval in joint.domain.ranges.items():
        low, high = (float(numeric.evaluate(limit, point)) for limit in interval.limits)
        if is_integer := variable in joint.domain.integers:
            low = low if math.isinf(low) else math.ceil(low) if interval.low.is_closed else math.floor(low) + 1
            high = high if math.isinf(high) else math.floor(high) if interval.high.is_closed else math.ceil(high) - 1
        axes.append(Axis(variable, interval.limits, low, high, is_integer))
    axes.sort(key=lambda axis: (axis.variable != first, not axis.is_integer, axis.is_unbounded))
    return Integrand(
        joint.log_kernel, axes, joint.domain.constraints, joint.definitions, point, has_jacobian=has_jacobian
    )
