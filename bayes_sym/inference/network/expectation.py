"""The closed form of a conditional expectation, from the kernel's integral against the conditional density."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from functools import lru_cache
from itertools import islice, pairwise
from typing import NamedTuple

from bayes_sym import distributions, numeric, tactics
from bayes_sym.algebra import simplify_for_display
from bayes_sym.algebra.collecting import collect_coefficients, depends_on
from bayes_sym.algebra.intervals import Endpoint, Interval, intersect_intervals, is_at_least, solve_inequality
from bayes_sym.algebra.solving import find_roots
from bayes_sym.algebra.terms import join_product, split_product
from bayes_sym.core import ops
from bayes_sym.core.expr import ONE, ZERO, Expr, add, call, get_rational_value, mul, node, symbol
from bayes_sym.core.substitution import create_fresh_symbol, substitute
from bayes_sym.core.traversal import get_free_symbols, get_operations
from bayes_sym.inference.network.elimination import Conditional, PendingClaim, Reduction
from bayes_sym.inference.symbolic.conditions import NEGATED_OPS, Assumptions, get_interior_assumptions
from bayes_sym.inference.symbolic.families import get_support, match_families
from bayes_sym.inference.symbolic.integration import evaluate_closed_form
from bayes_sym.inference.symbolic.log_density import decompose_density, is_logarithm
from bayes_sym.inference.symbolic.search_timeout import limit_search_time
from bayes_sym.printing import to_text
from bayes_sym.verification import Verdict
from bayes_sym.verification.steps import StepRecorder
from bayes_sym.verification.writeup import Step

_MAX_EXPANDED_SHAPE = 40  # the kernel writes an incomplete integral with an integer shape as that many terms
_CHECK_DIGITS = 12


class Integral(NamedTuple):
    """The closed form `claim` of an integral under `assumptions`."""

    claim: Expr
    assumptions: Assumptions
    steps: tuple[Step, ...]
    instance: Expr | None = None  # `claim` at the family's actual parameters


class Expectation:
    """Integrates `function` against the conditionals of `reduction` in turn, leaving a function of the remainder.

    `blocking_variable` is the first variable whose integral has no closed form, if there is one.
    """

    def __init__(self, reduction: Reduction, function: Expr) -> None:
        self.reduction, self.conditions = reduction, list[Expr]()
        self.claims, self.integrals = list[PendingClaim](), list[Integral]()
        self.blocking_variable: Expr | None = None
        # An odd moment of a normal variable hides its variance, whose expectation must also be finite.
        self.guards: list[Expr] = []
        self.function = function
        for conditional in reduction.conditionals:
            functions = [self._integrate(each, conditional) for each in (self.function, *self.guards)]
            if None in functions:
                self.blocking_variable = conditional.variable
                return
            self.function, *self.guards[: len(functions) - 1] = filter(None, functions)

    def _integrate(self, function: Expr, conditional: Conditional) -> Expr | None:
        variable, joint = conditional.variable, self.reduction.remainder
        if variable.name not in joint.get_dependencies(function):
            return function
        terms = collect_coefficients(simplify_for_display(function), (variable,))
        collected = add(*(coefficient * term for term, coefficient in terms.items()))
        abbreviations = map(symbol, get_free_symbols(function) & joint.definitions.keys())
        if any(variable.name in joint.get_dependencies(abbreviation) for abbreviation in abbreviations):
            return None
        if collected != function:
            claim = node(ops.EQ, function, collected)
            if not self.reduction.holds_at_test_points(function, collected):
                return None
            reason = f"Collect the terms in ${to_text(variable)}$."
            self.claims.append(PendingClaim(claim, reason, self.reduction.get_assumptions(claim)))
        products = []
        for term, coefficient in terms.items():
            value = ONE if term == ONE else self._integrate_term(term, conditional)
            if value is None:
                return None
            products.append(coefficient * value)
        return simplify_for_display(add(*products))

    def _integrate_term(self, term: Expr, conditional: Conditional) -> Expr | None:
        variable, family, _ = conditional
        powers = split_product(term)[1]
        indicators = [base for base in powers if base.op is ops.CALL and base.name == "indicator"]
        smooth = join_product(Fraction(1), {base: powers[base] for base in powers if base not in indicators})
        comparisons = [each for indicator in indicators for each in split_conjunction(indicator.args[0])]
        interval = self._solve_event([each for each in comparisons if depends_on(each, variable)], conditional)
        if interval is None:
            return None
        outer = mul(*(call("indicator", each) for each in comparisons if not depends_on(each, variable)))
        if interval.limits[0] == interval.limits[1]:
            return ZERO
        if interval.limits == get_support(family, variable).limits and smooth == ONE:
            return outer
        is_incomplete = bool(indicators) or not get_operations(smooth).isdisjoint(("lowergamma", "incbeta"))
        has_small_shapes = all(0 < (get_rational_value(arg) or 0) <= _MAX_EXPANDED_SHAPE for arg in family.args)
        for is_general in (False, True) if is_incomplete and has_small_shapes else (True,):
            if (value := self._evaluate_integral(smooth, interval, conditional, is_general)) is not None:
                return outer * value
        return None

    def _evaluate_integral(
        self, term: Expr, interval: Interval, conditional: Conditional, is_general: bool
    ) -> Expr | None:
        """Integrate with a symbol for each parameter of the family if `is_general`, so that the result is reusable."""
        variable, family, _ = conditional
        others = node(ops.TUPLE, substitute(term, {variable.name: ONE}), *interval.limits)
        dummy, *letters = (create_fresh_symbol(letter, others) for letter in "zpqr")
        is_free = [is_general and arg not in get_support(family, variable).limits for arg in family.args]
        template = family.with_args(
            letter if free else arg for letter, arg, free in zip(letters, family.args, is_free, strict=False)
        )
        values = {letter.name: arg for letter, arg in zip(letters, family.args, strict=False)}
        term = substitute(term, {variable.name: dummy})
        conditions = _list_convergence_conditions(term, template, dummy)
        premises = self.reduction.get_assumptions(others) + distributions.build_parameter_conditions(template)
        integral = _derive_integral(
            term, template, dummy, interval, tuple(filter(get_free_symbols, premises + conditions))
        )
        if integral is None:
            return None
        undecided = []
        for condition in (
            substitute(each, values)
            for each in (
                *conditions,
                *(
                    c
                    for step in integral.steps
                    for c in step.conditions
                    if c not in integral.assumptions and not depends_on(c, dummy)
                ),
            )
        ):
            holds = self.reduction.decide_condition(condition) if condition.op in NEGATED_OPS else None
            if holds is False or holds is None and not self.reduction.is_parameter_free(condition):
                return None
            undecided += [condition] * (holds is None)
        self.conditions += undecided
        self.integrals.append(integral._replace(instance=substitute(integral.claim, values)))
        degree = get_rational_value(split_product(term)[1].get(dummy, ZERO)) or 0
        if family.name == "Normal" and degree % 2 == 1 and not self.reduction.is_parameter_free(family.args[1]):
            self.guards.append(simplify_for_display(family.args[1] ** Fraction(degree, 2)))
        return substitute(integral.claim.args[1], values)

    def _solve_event(self, comparisons: Sequence[Expr], conditional: Conditional) -> Interval | None:
        """Return the part of the support where all `comparisons` hold, if it is one interval with plain endpoints."""
        variable, interval = conditional.variable, get_support(conditional.family, conditional.variable)
        for comparison in comparisons:
            assumptions = tuple(
                each for each in self.reduction.get_assumptions(comparison) if not depends_on(each, variable)
            )
            allowed = solve_inequality(comparison, variable, assumptions) or self._solve_nonlinear(
                comparison, variable, assumptions
            )
            if allowed is None:
                return None
            interval = intersect_intervals(
                interval.with_endpoints(closed=False), allowed.with_endpoints(closed=False), assumptions
            )
        limits = node(ops.TUPLE, *interval.limits)
        assumptions = self.reduction.get_assumptions(limits)
        if is_at_least(*interval.limits, assumptions):
            return Interval(Endpoint(ZERO), Endpoint(ZERO))
        is_plain = get_operations(limits).isdisjoint(("min", "max"))
        return interval if is_plain and is_at_least(interval.high.value, interval.low.value, assumptions) else None

    def _solve_nonlinear(self, comparison: Expr, variable: Expr, assumptions: Assumptions) -> Interval | None:
        """Return the interval between roots on which the kernel proves `comparison`, and its negation elsewhere."""
        support = self.reduction.original.domain.ranges[variable]
        roots = find_roots(comparison.args[0] - comparison.args[1], variable, assumptions, use_sympy=False)
        inner = [
            root
            for root in roots
            if is_at_least(root, support.low.value, assumptions) and is_at_least(support.high.value, root, assumptions)
        ]
        if len(inner) == 2 and is_at_least(inner[0], inner[1], assumptions):
            inner.reverse()
        solutions, claims = [], []
        for low, high in pairwise((support.low, *map(Endpoint, inner), support.high)):
            premises = assumptions + get_interior_assumptions(Interval(low, high), variable)
            alternatives = (comparison, node(NEGATED_OPS[comparison.op], *comparison.args))
            claim = next((each for each in alternatives if tactics.prove(each, premises)), None)
            if claim is None:
                return None
            claims.append(PendingClaim(claim, "Locate the event.", premises))
            solutions += [Interval(low, high)] * (claim == comparison)
        self.claims += claims
        return solutions[0] if len(solutions) == 1 else None


def split_conjunction(event: Expr) -> list[Expr]:
    return [each for arg in event.args for each in split_conjunction(arg)] if event.op is ops.AND else [event]


def _list_convergence_conditions(term: Expr, family: Expr, variable: Expr) -> Assumptions:
    """Return the parameter conditions of the family that `term`, without logarithms, times `family` belongs to."""
    powers = split_product(term)[1]
    if family.name in ("StudentT", "Lomax"):
        return (node(ops.GT, family.args[0], powers.get(variable, ZERO)),)
    tilt = join_product(Fraction(1), {base: exponent for base, exponent in powers.items() if not is_logarithm(base)})
    support = get_support(family, variable)
    terms = decompose_density(distributions.build_density(family, variable) * tilt, (variable,)).terms
    for tilted in match_families(terms, variable, support):
        if tilted.name == family.name:
            conditions = distributions.build_parameter_conditions(
                tilted.with_args(map(simplify_for_display, tilted.args))
            )
            return tuple(each for each in conditions if each not in distributions.build_parameter_conditions(family))
    return ()


@lru_cache(maxsize=512)
def _derive_integral(
    term: Expr, family: Expr, variable: Expr, interval: Interval, assumptions: Assumptions
) -> Integral | None:
    integral = node(ops.INTEGRAL, term * distributions.build_density(family, variable), variable, *interval.limits)
    recorder, value = StepRecorder(), None
    reason = f"Integrate against the {family.name} density."
    with limit_search_time(0.05):
        evaluation = StepRecorder(assumptions)
        value = evaluate_closed_form(evaluation, integral, reason)
        recorder.steps = [
            step
            if step is not evaluation.steps[-1]
            else replace(step, conditions=tuple(dict.fromkeys(assumptions + step.conditions)))
            for step in evaluation.steps
        ]
    if value is not None:
        return Integral(node(ops.EQ, integral, value), assumptions, tuple(recorder.steps))
    tails = [distributions.build_survival(family, bound.value) for bound in interval]
    if term != ONE or tails[0] is None or tails[1] is None:
        return None
    support = get_support(family, variable)
    above_low = ONE if interval.low.value == support.low.value else tails[0]
    claim = node(ops.EQ, integral, above_low - (ZERO if interval.high.value == support.high.value else tails[1]))
    return Integral(
        claim,
        assumptions,
        (Step(claim, f"Use the {family.name} distribution function.", Verdict.CHECKED, assumptions),),
    )


def check_integral(integral: Integral) -> bool:
    """Return whether quadrature confirms `integral` at a sample point, or else at its numeric instance."""
    holds = _compare_at_sample_point(integral.claim, integral.assumptions)
    if holds is None and integral.instance and not get_free_symbols(integral.instance):
        holds = _compare_at_sample_point(integral.instance, ())
    return bool(holds)


@lru_cache(maxsize=512)
def _compare_at_sample_point(claim: Expr, assumptions: Assumptions) -> bool | None:
    for point in islice(numeric.sample_points((claim,), assumptions), 4):
        with suppress(numeric.EvaluationError):
            if (holds := numeric.compare(claim, point, digits=_CHECK_DIGITS).holds) is not None:
                return holds
    return None
