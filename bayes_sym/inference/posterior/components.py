"""Closed-form integrals of a posterior, component by component: the normalizer, the mean and the variance."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cached_property

from bayes_sym import kernel, tactics
from bayes_sym.algebra import simplify_for_display
from bayes_sym.algebra.solving import solve_linear
from bayes_sym.core import ops
from bayes_sym.core.expr import INFINITY, ONE, Expr, add, call, get_rational_value, mul, node
from bayes_sym.core.traversal import walk
from bayes_sym.inference.likelihood.density_kernel import DensityKernel
from bayes_sym.inference.likelihood.reparameterization import Reparameterization
from bayes_sym.inference.results.cross_check import Formula, combine_formulas
from bayes_sym.inference.symbolic.conditions import Assumptions, normalize_comparison
from bayes_sym.inference.symbolic.integration import integrate
from bayes_sym.inference.symbolic.search_timeout import limit_search_time
from bayes_sym.inference.symbolic.simplification import contains_op, simplify_expression
from bayes_sym.inference.symbolic.tails import Tail
from bayes_sym.verification import Verdict
from bayes_sym.verification.steps import DerivedValue, StepRecorder
from bayes_sym.verification.writeup import Step

_MAX_SYMPY_DEGREE = 6


class Component:
    """One term of a posterior mixture: `exp(log_weight)` times the kernel `density`."""

    def __init__(self, log_weight: Expr, density: DensityKernel) -> None:
        self.log_weight, self.density = log_weight, density
        self.variable, self.context = density.variable, density.context
        self._integrals: dict[tuple[Expr, int], tuple[DerivedValue, Assumptions]] = {}

    def integrate_form(self, form: Reparameterization, power: int) -> tuple[DerivedValue, Assumptions]:
        """Return the integral of `variable^power * form.kernel`, and the conditions under which it converges."""
        if (form.kernel, power) not in self._integrals:
            tails = filter(None, self.density.estimate_tails(form))
            convergence = (normalize_comparison(tail.get_convergence_condition(power)) for tail in tails)
            conditions = tuple(dict.fromkeys((*form.conditions, *convergence)))
            integral = DerivedValue(None)
            if not self.context.refutes_any(map(form.expand_abbreviations, conditions)):
                conditions = tuple(condition for condition in conditions if contains_op(condition, ops.SYMBOL))
                integrand, assumptions = self._build_integrand(form, power), self.context.assumptions + conditions
                with limit_search_time(0.15):
                    integral = integrate(
                        integrand, self.variable, *form.interval.limits, assumptions, use_sympy=_is_easy_for_sympy(form)
                    )
            self._integrals[form.kernel, power] = integral, conditions
        return self._integrals[form.kernel, power]

    @cached_property
    def integrable_form(self) -> Reparameterization | None:
        """The first form whose integral has a closed form."""
        return next((form for form in self._generate_forms() if self.integrate_form(form, 0)[0]), None)

    @cached_property
    def normalizer(self) -> Formula | None:
        """The integral of the kernel, without the weight."""
        if (form := self.integrable_form) is None:
            return None
        integral, conditions = self.integrate_form(form, 0)
        recorder = StepRecorder()
        recorder.extend(integral)
        value = simplify_for_display(call("exp", form.log_factor)) * (integral.value or ONE)
        return form.build_formula(value, recorder, conditions, self.context, cancel_fractions=False)

    def derive_moment(self, order: int) -> Formula | None:
        """Return the mean if `order` is 1, or the variance if it is 2. Return `None` without a closed form."""
        for form in self._generate_forms() if self.integrable_form else ():
            if not all(self.integrate_form(form, power)[0] for power in range(order + 1)):
                continue
            integrals = [self.integrate_form(form, power) for power in range(order + 1)]
            conditions = tuple(dict.fromkeys(condition for _, group in integrals for condition in group))
            recorder = StepRecorder(self.context.assumptions + conditions)
            for integral, _ in integrals:
                recorder.extend(integral)
            total, *raw_moments = (integral.value or ONE for integral, _ in integrals)
            ratio, reason = raw_moments[0] / total, "The mean is their ratio."
            if order == 2:
                ratio = raw_moments[1] / total - ratio**2
                reason = "The variance is the mean square less the squared mean."
            value = simplify_expression(ratio, recorder.assumptions)
            if value != ratio:
                recorder.prove_claim(node(ops.EQ, ratio, value), reason)
            return form.build_formula(value, recorder, conditions, self.context)
        return None

    def derive_divergence(self, power: int) -> Step | None:
        """Return a step stating that the integral with `variable^power` diverges, if a tail indicates that."""
        if self.density.has_unexpanded_sum:
            return None
        if not any(tail and self._is_divergent(tail, power) for tail in self.density.estimate_tails()):
            return None
        form = self.density.numeric_form or self.density.original_form
        integral = node(ops.INTEGRAL, self._build_integrand(form, power), self.variable, *form.interval.limits)
        statement = node(ops.EQ, integral, INFINITY)
        reason = "The integrand falls too slowly, or grows, towards an end of the range."
        with limit_search_time(0.1):
            proof = tactics.prove_divergence(integral, self.context.assumptions + form.conditions)
            if isinstance(proof, kernel.Proof):
                return Step.from_proof(statement, reason, proof)
        return Step(statement, reason, Verdict.CHECKED)

    def has_convergent_tails(self, power: int) -> bool:
        """Return whether both tails indicate that the integral with `variable^power` converges."""
        return not self.density.has_unexpanded_sum and all(
            tail is not None and self.context.decide_condition(tail.get_convergence_condition(power))
            for tail in self.density.estimate_tails()
        )

    def build_integral(self, factor: Expr) -> Expr:
        """Return the unevaluated integral of `factor` times this component."""
        integrand = mul(factor, call("exp", self.log_weight), self.density.expr)
        return node(ops.INTEGRAL, integrand, self.variable, *self.density.interval.limits)

    def _build_integrand(self, form: Reparameterization, power: int) -> Expr:
        return self.variable**power * form.kernel if power else form.kernel

    def _generate_forms(self) -> Iterator[Reparameterization]:
        forms = self.density.generate_integration_forms()
        return filter(self._is_piecewise_elementary, forms) if self.density.is_inseparable else forms

    def _is_piecewise_elementary(self, form: Reparameterization) -> bool:
        """Return whether `form`, with a term per observation, is short or has only linear and quadratic arguments."""
        arguments = [function.args[0] if function.name in ("abs", "log") else function for function in form.terms]
        return len(arguments) <= 2 or all(
            argument == self.variable**2 or solve_linear(argument, self.variable) for argument in arguments
        )

    def _is_divergent(self, tail: Tail, power: int) -> bool:
        """Return whether `tail` is known not to be integrable. A decay of exactly zero is inconclusive."""
        if tail.decay:
            return bool(self.context.decide_condition(tail.get_unbounded_condition()))
        return self.context.decide_condition(tail.get_convergence_condition(power)) is False


def derive_mixture_normalizer(components: Sequence[Component]) -> Formula | None:
    """Return the integral of the sum of `components`, or `None` if one has no closed form."""
    normalizers = [component.normalizer for component in components if component.normalizer]
    if len(normalizers) < len(components):
        return None
    terms = (
        call("exp", component.log_weight) * normalizer.value
        for component, normalizer in zip(components, normalizers, strict=True)
    )
    return combine_formulas(simplify_for_display(add(*terms)), *normalizers)


def derive_mixture_weights(components: Sequence[Component]) -> list[Expr]:
    """Return the posterior probability of each of `components`, which must all have a normalizer."""
    masses = [mass.value for component in components if (mass := derive_mixture_normalizer([component]))]
    return [mass / add(*masses) for mass in masses] if len(masses) > 1 else [ONE]


def derive_mixture_moment(components: Sequence[Component], order: int) -> Formula | None:
    """Return the mean (`order` 1) or the variance (`order` 2) of the normalized sum of `components`."""
    if len(components) == 1:
        return components[0].derive_moment(order)
    moments = [list(filter(None, map(component.derive_moment, range(1, order + 1)))) for component in components]
    normalizer = derive_mixture_normalizer(components)
    if normalizer is None or any(len(row) < order for row in moments):
        return None
    pairs = list(zip(derive_mixture_weights(components), moments, strict=True))
    value = add(*(weight * row[0].value for weight, row in pairs))
    if order == 2:
        value = add(*(weight * (variance.value + mean.value**2) for weight, (mean, variance) in pairs)) - value**2
    return combine_formulas(value, normalizer, *(moment for row in moments for moment in row))


def _is_easy_for_sympy(form: Reparameterization) -> bool:
    """Return whether `form` is a rational function of low degree, possibly of sines and cosines."""
    exponents = [get_rational_value(coefficient) for coefficient in form.terms.values()]
    integers = [int(exponent) for exponent in exponents if exponent is not None and exponent.denominator == 1]
    function_names = {part.name for part in walk(form.kernel) if part.op is ops.CALL}
    if len(integers) < len(exponents) or not function_names <= {"sin", "cos"}:
        return False
    is_trigonometric_polynomial = bool(function_names) and min(integers) > 0
    return sum(map(abs, integers)) <= _MAX_SYMPY_DEGREE and (len(integers) < 3 or is_trigonometric_polynomial)
