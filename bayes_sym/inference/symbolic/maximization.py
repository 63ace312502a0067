"""Symbolic maximization: a solver proposes stationary points, and the kernel proves which is the global maximum."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence

from bayes_sym import algebra, kernel
from bayes_sym.algebra.collecting import combine_fractions, depends_on
from bayes_sym.algebra.intervals import find_range, make_strict
from bayes_sym.algebra.solving import solve_linear
from bayes_sym.algebra.terms import split_power
from bayes_sym.core import ops
from bayes_sym.core.expr import ONE, ZERO, Expr, call, node
from bayes_sym.core.substitution import substitute
from bayes_sym.core.traversal import walk
from bayes_sym.inference.symbolic.conditions import Assumptions
from bayes_sym.inference.symbolic.log_density import LogDensity, decompose_density
from bayes_sym.inference.symbolic.simplification import count_nodes
from bayes_sym.printing import to_text
from bayes_sym.verification.explanations import is_short
from bayes_sym.verification.steps import DerivedValue, StepRecorder

Solver = Callable[[Expr, Expr, Assumptions], list[Expr]]


def maximize(objective: Expr, variable: Expr, assumptions: Iterable[Expr] = ()) -> DerivedValue:
    """Return the unique maximizer of `objective` over `variable`, a symbol or a tuple, within `assumptions`."""
    recorder = StepRecorder(assumptions)
    for candidate in find_stationary_points(recorder, objective, variable):
        if prove_maximum(recorder, objective, variable, candidate):
            return recorder.build_result(candidate)
    if variable.op is not ops.TUPLE:
        for candidate in find_nonsmooth_points(objective, variable, recorder.assumptions):
            if prove_maximum(recorder, objective, variable, candidate, is_stationary=False):
                return recorder.build_result(candidate)
    cause = recorder.failure_reason or "the derivative has no zero in closed form"
    recorder.failure_reason = f"no point was shown to be the maximum: {cause}"
    return recorder.build_result(None)


def prove_maximum(
    recorder: StepRecorder, objective: Expr, variable: Expr, candidate: Expr, *, is_stationary: bool = True
) -> bool:
    """Record a proof that `candidate` is the unique maximizer of `objective`. Return whether one was found."""
    reason = "The maximum is at an endpoint or a corner."
    if is_stationary:
        components = zip(get_components(variable), get_components(candidate), strict=True)
        solution = " and ".join(f"${to_text(name)} = {to_text(value)}$" for name, value in components)
        action = "Set the partial derivatives to zero" if variable.op is ops.TUPLE else "Set the derivative to zero"
        reason = f"{action}, and solve{': ' + solution if is_short(candidate) else ''}."
    return recorder.prove_claim(node(ops.EQ, node(ops.ARGMAX, objective, variable), candidate), reason)


def find_stationary_points(
    recorder: StepRecorder, objective: Expr, variable: Expr, solve: Solver = algebra.solve_equations
) -> list[Expr]:
    """Return candidate zeros of the gradient. Record the logarithm and the derivatives that the kernel proves."""
    variables, assumptions = get_components(variable), recorder.assumptions
    interior = tuple(
        make_strict(each) for each in assumptions if each.op in (ops.LE, ops.GE) and depends_on(each, *variables)
    )
    decomposition = LogDensity(ZERO, {objective: ONE})
    if _is_product(objective, variables):
        decomposition = decompose_density(objective, variables, expand_powers=False)
        reason = "Take the logarithm, which is increasing and so has the same maximizer."
        recorder.prove_claim(node(ops.EQ, call("log", objective), decomposition.logarithm), reason, interior)
    if eliminated := _eliminate_last_variable(variables, assumptions):
        terms = {substitute(function, eliminated): value for function, value in decomposition.terms.items()}
        decomposition = LogDensity(ZERO, terms)
        interior = tuple(substitute(condition, eliminated) for condition in interior)
    gradient: list[Expr] = []
    for component in variables[: len(variables) - len(eliminated)]:
        try:
            derivative = decomposition.differentiate(component, assumptions + interior)
        except kernel.RuleNotApplicable:
            return []
        unevaluated = node(ops.DERIVATIVE, decomposition.log_kernel, component)
        reason = "Differentiate." if len(variables) == 1 else f"Differentiate with respect to ${to_text(component)}$."
        if eliminated and not gradient:
            reason = f"Put in ${to_text(variables[-1])} = {to_text(eliminated[variables[-1].name])}$. {reason}"
        recorder.prove_claim(node(ops.EQ, unevaluated, derivative), reason, interior)
        gradient.append(derivative)
    if eliminated:
        return algebra.solve_equations(
            [*gradient, variables[-1] - eliminated[variables[-1].name]], variable, assumptions
        )
    if not depends_on(node(ops.TUPLE, *gradient), *variables):
        return []
    if len(gradient) > 1:
        return algebra.solve_equations(gradient, variable, assumptions)
    _record_common_denominator(recorder, unevaluated, derivative, interior)
    return solve(derivative, variable, assumptions)


def find_nonsmooth_points(objective: Expr, variable: Expr, assumptions: Assumptions) -> Iterator[Expr]:
    """Yield the closed endpoints of the range of `variable`, and the zeros of the absolute values in `objective`."""
    yield from (endpoint.value for endpoint in find_range(variable, assumptions) if endpoint.is_closed)
    for part in dict.fromkeys(walk(objective)):
        if part.op is ops.CALL and part.name == "abs" and (linear := solve_linear(part.args[0], variable)):
            yield linear[0]


def get_components(expr: Expr) -> tuple[Expr, ...]:
    """Return the components of a tuple, or `expr` as the only component."""
    return expr.args if expr.op is ops.TUPLE else (expr,)


def _record_common_denominator(
    recorder: StepRecorder, unevaluated: Expr, derivative: Expr, conditions: Assumptions
) -> None:
    """Record a sum of fractions as one fraction, whose numerator shows where `derivative` changes sign."""
    variable = unevaluated.args[1]
    has_fraction = any(part.op is ops.DIV and depends_on(part.args[1], variable) for part in walk(derivative))
    if derivative.op is not ops.ADD or not has_fraction:
        return
    fraction = combine_fractions(derivative, variable)
    if count_nodes(fraction) <= 2 * count_nodes(derivative):
        reason = "Bring the terms over a common denominator."
        recorder.prove_claim(node(ops.EQ, unevaluated, fraction), reason, conditions)


def _is_product(objective: Expr, variables: Sequence[Expr]) -> bool:
    """Return whether `objective` is a product or a symbolic power in `variables`, so that its logarithm is simpler."""
    if objective.op in (ops.MUL, ops.DIV):
        factors = [part for part in objective.args if depends_on(part, *variables)]
        return len(factors) > 1 or any(_is_product(factor, variables) for factor in factors)
    base, exponent = split_power(objective)
    return objective.op is ops.PRODUCT or base != objective and exponent.op is not ops.NUMBER


def _eliminate_last_variable(variables: Sequence[Expr], assumptions: Assumptions) -> dict[str, Expr]:
    """Return a substitution for the last of several `variables` from a linear equality constraint, if there is one."""
    for assumption in assumptions if len(variables) > 1 else ():
        if assumption.op is ops.EQ and (linear := solve_linear(assumption.args[0] - assumption.args[1], variables[-1])):
            return {variables[-1].name: linear[0]}
    return {}
