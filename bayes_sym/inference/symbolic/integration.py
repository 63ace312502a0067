"""Definite integrals: by the kernel's rules, or else by a SymPy antiderivative that the kernel verifies."""

from __future__ import annotations

from collections.abc import Iterable

from bayes_sym import algebra
from bayes_sym.algebra import simplify_for_display
from bayes_sym.algebra.collecting import depends_on
from bayes_sym.algebra.intervals import Endpoint, Interval, exclude_variables, find_range, solve_inequality
from bayes_sym.core import ops
from bayes_sym.core.expr import INFINITY, ONE, Expr, node
from bayes_sym.core.substitution import substitute
from bayes_sym.core.traversal import walk
from bayes_sym.inference.symbolic.conditions import Assumptions, multiply_by_indicators
from bayes_sym.inference.symbolic.families import recognize_family
from bayes_sym.inference.symbolic.log_density import LogDensity, decompose_density
from bayes_sym.inference.symbolic.search_timeout import limit_search_time
from bayes_sym.verification.steps import DerivedValue, StepRecorder


def integrate(
    integrand: Expr, variable: Expr, low: Expr, high: Expr, assumptions: Iterable[Expr] = (), *, use_sympy: bool = True
) -> DerivedValue:
    """Return the closed form of a definite integral. `use_sympy` allows a search for an antiderivative."""
    recorder = StepRecorder(assumptions)
    integral = node(ops.INTEGRAL, integrand, variable, low, high)
    terms = decompose_density(integrand, (variable,)).terms
    family = recognize_family(terms, variable, Interval(Endpoint(low), Endpoint(high))) if terms else None
    evaluation = StepRecorder(recorder.assumptions)
    value = evaluate_closed_form(evaluation, integral, "")
    if value is None and use_sympy:
        with limit_search_time():
            value = _integrate_by_antiderivative(evaluation, integral)
    if value is None:
        return evaluation.build_result(None)
    if family is not None:
        decomposition = decompose_density(integrand, (variable,), expand_powers=family.name != "Normal")
        _factor_out_constant(recorder, integral, decomposition)
    recorder.extend(evaluation)
    return recorder.build_result(value)


def integrate_over_support(integrand: Expr, variable: Expr, assumptions: Assumptions) -> Expr:
    """Return the unevaluated sum or integral of `integrand` over the values of `variable` that `assumptions` allow."""
    interval, others = find_range(variable, assumptions), exclude_variables(assumptions, variable)
    nonlinear_constraints = [
        assumption
        for assumption in assumptions
        if assumption not in others
        and assumption.op is not ops.INTEGER
        and not solve_inequality(assumption, variable, others)
    ]
    integrand = multiply_by_indicators(integrand, nonlinear_constraints)
    if node(ops.INTEGER, variable) not in assumptions:
        return node(ops.INTEGRAL, integrand, variable, *interval.limits)
    low, high = (
        endpoint.value
        if endpoint.is_closed or not endpoint.is_finite
        else simplify_for_display(endpoint.value + offset)
        for endpoint, offset in zip(interval, (1, -1), strict=True)
    )
    return node(ops.SUM, integrand, variable, low, high)


def evaluate_closed_form(recorder: StepRecorder, expr: Expr, reason: str) -> Expr | None:
    """Record and return the kernel's value of `expr`. Return `None` if it contains an integral or an infinite sum."""
    evaluation = StepRecorder(recorder.assumptions)
    value = evaluation.evaluate_expression(expr, reason)
    if value is None or any(part.op is ops.INTEGRAL or part == INFINITY for part in walk(value)):
        recorder.failure_reason = evaluation.failure_reason or "no closed form was found for the integral"
        return None
    recorder.extend(evaluation)
    return value


def _factor_out_constant(recorder: StepRecorder, integral: Expr, decomposition: LogDensity) -> None:
    _, variable, low, high = integral.args
    constant = simplify_for_display(decomposition.constant, recorder.assumptions)
    if constant != ONE and not depends_on(constant, variable):
        claim = node(ops.EQ, integral, constant * node(ops.INTEGRAL, decomposition.kernel, variable, low, high))
        recorder.prove_claim(claim, "Collect like factors, and take the constant ones out of the integral.")


def _integrate_by_antiderivative(recorder: StepRecorder, integral: Expr) -> Expr | None:
    integrand, variable, low, high = integral.args
    antiderivative = algebra.find_antiderivative(integrand, variable, recorder.assumptions)
    if antiderivative is None:
        return None
    upper_value, lower_value = (
        algebra.evaluate_limit(antiderivative, variable, bound, recorder.assumptions, side)
        if INFINITY in walk(bound) or _may_be_singular(antiderivative)
        else substitute(antiderivative, {variable.name: bound})
        for bound, side in ((high, "-"), (low, "+"))
    )
    if upper_value is None or lower_value is None:
        return None
    value = simplify_for_display(upper_value - lower_value, recorder.assumptions)
    reason = ""
    is_proved = recorder.prove_claim(
        node(ops.EQ, integral, value), reason, antiderivatives=[(variable, antiderivative)]
    )
    return value if is_proved else None


def _may_be_singular(expr: Expr) -> bool:
    """Return whether substituting a bound into `expr` might give 0 log 0 or 0/0."""
    return any(part.op is ops.DIV and part.args[1].op is not ops.NUMBER or part.name == "log" for part in walk(expr))
