"""Integrate out, one at a time, each parameter whose conditional density is that of a named family."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterable
from contextlib import suppress
from functools import lru_cache
from itertools import count
from typing import Any, NamedTuple

from flint import fmpq

from bayes_sym import distributions, numeric, tactics
from bayes_sym.algebra import expand_log, simplify_for_display
from bayes_sym.algebra.collecting import collect_coefficients
from bayes_sym.algebra.intervals import Interval
from bayes_sym.core import ops
from bayes_sym.core.expr import ZERO, Expr, add, call, node, symbol
from bayes_sym.core.substitution import substitute
from bayes_sym.core.traversal import get_free_symbols, get_operations
from bayes_sym.inference.network.joint import JointDensity, add_terms
from bayes_sym.inference.network.summands import record_claim
from bayes_sym.inference.results.decimals import are_close
from bayes_sym.inference.symbolic.conditions import Assumptions
from bayes_sym.inference.symbolic.families import build_family, get_support, match_families
from bayes_sym.inference.symbolic.log_density import Terms, decompose_density
from bayes_sym.inference.symbolic.search_timeout import limit_search_time
from bayes_sym.printing import to_text
from bayes_sym.verification.steps import StepRecorder
from bayes_sym.verification.writeup import Step

# The normalizers of these families are sums of simple terms, so they may depend on other parameters.
_EXPONENTIAL_FAMILIES = frozenset(("Normal", "Gamma", "InverseGamma", "Beta", "Pareto", "Uniform"))
_TEST_SCALES = (fmpq(7, 5), fmpq(3, 10**7), fmpq(3 * 10**6, 7), fmpq(2, 7), fmpq(31, 3))
_TEST_DIGITS = 40


class PendingClaim(NamedTuple):
    """A claim that numbers have confirmed. It goes to the kernel only if an exact result rests on it."""

    claim: Expr
    reason: str
    assumptions: Assumptions


@lru_cache(maxsize=1024)
def prove_pending_claim(pending: PendingClaim) -> tuple[Step, ...]:
    recorder = StepRecorder()
    record_claim(recorder, *pending)
    return tuple(recorder.steps)


class Conditional(NamedTuple):
    """The distribution of `variable` given the parameters that are integrated out after it, or not at all."""

    variable: Expr
    family: Expr
    claim: PendingClaim  # that the terms with `variable` are its log density plus terms without it


class Reduction:
    """Eliminates variables from `joint`: never those in `kept`, and those in `last` only after the others."""

    def __init__(self, joint: JointDensity, last: Collection[Expr] = (), kept: Collection[Expr] = ()) -> None:
        self.original, self.conditionals = joint, list[Conditional]()
        self._definitions = dict(joint.definitions)
        domain = joint.domain._replace(ranges=dict(joint.domain.ranges))
        self.remainder = joint._replace(terms=dict(joint.terms), domain=domain, definitions=self._definitions)
        self.conditions: Assumptions = ()  # on the statistics and the hyperparameters
        self.is_divergent = False
        self._dependencies: dict[Expr, set[str]] = {}
        self._points = _generate_test_points(joint)
        neighbor_counts = Counter(name for function in joint.terms for name in self._get_dependencies(function))
        # A normal variable goes first, since it leaves the others' conditionals in their families.
        order = sorted(
            joint.variables, key=lambda each: (joint.domain.ranges[each] != Interval(), neighbor_counts[each.name])
        )
        candidates = [variable for variable in order if variable not in kept and variable not in joint.domain.integers]
        for group in ([each for each in candidates if each not in last], candidates):
            while [variable for variable in group if variable in domain.ranges and self._eliminate(variable)]:
                pass

    def get_assumptions(self, expr: Expr) -> Assumptions:
        """Return what is known of the symbols of `expr`."""
        names = get_free_symbols(expr)
        context = self.original.context.assumptions + self.conditions
        known = tuple(each for each in context if not names.isdisjoint(get_free_symbols(each)))
        precisions = tuple(
            node(ops.GT, symbol(name), 0) for name in sorted(names & self._definitions.keys()) if name[0] == "P"
        )
        return self.original.domain.get_assumptions(names) + precisions + known

    def is_parameter_free(self, expr: Expr) -> bool:
        return not any(
            name in self._definitions or symbol(name) in self.original.domain.ranges for name in get_free_symbols(expr)
        )

    def decide_condition(self, condition: Expr) -> bool | None:
        """Return whether `condition` holds for all values of the parameters, or `None` if that is unknown."""
        if self.is_parameter_free(condition):
            return self.original.context.decide_condition(condition)
        with limit_search_time(0.02):
            # The kernel does not know the values of the data columns in a sum.
            if ops.SUM not in get_operations(condition) and tactics.prove(condition, self.get_assumptions(condition)):
                return True
        return None

    def holds_at_test_points(self, left: Expr, right: Expr) -> bool:
        """Return whether `left` and `right` agree at every test point where both are defined, and there is one."""
        outcomes = []
        for point in self._points[:2] if self.original.context.is_numeric else self._points:
            with suppress(numeric.EvaluationError):
                outcomes.append(are_close(_evaluate(left, point), _evaluate(right, point)))
        return bool(outcomes) and all(outcomes)

    def _get_dependencies(self, function: Expr) -> set[str]:
        if function not in self._dependencies:
            self._dependencies[function] = self.remainder.get_dependencies(function)
        return self._dependencies[function]

    def _eliminate(self, variable: Expr) -> bool:
        joint, interval = self.remainder, self.remainder.domain.ranges[variable]
        own = {key: value for key, value in joint.terms.items() if variable.name in self._get_dependencies(key)}
        hidden = (
            *joint.domain.constraints,
            *(symbol(name) for key in own for name in get_free_symbols(key) & self._definitions.keys()),
        )
        if self.is_divergent or any(variable.name in self._get_dependencies(each) for each in hidden):
            return False
        if not own and not (interval.low.is_finite and interval.high.is_finite):
            self.is_divergent = True
            return False
        terms = collect_coefficients(
            add(*(coefficient * function for function, coefficient in own.items())), (variable,)
        )
        if (
            set(terms) - {variable} == {variable**2}
            and interval == Interval()
            and not self._abbreviate(terms, variable)
        ):
            return False
        for family in match_families(terms, variable, interval):
            family = family.with_args(map(self._factor_parameter, family.args))
            is_supported = family.name in _EXPONENTIAL_FAMILIES or self.is_parameter_free(family)
            if is_supported and get_support(family, variable).limits == interval.limits:
                return self._integrate_family(variable, family, terms, own)
        return False

    def _factor_parameter(self, parameter: Expr) -> Expr:
        """Return `parameter` simplified, with a coefficient that all its terms share taken out."""
        parameter = simplify_for_display(parameter)
        terms = self.remainder.collect(parameter) if parameter.op is ops.ADD else {}
        is_common = len(terms) > 1 and len(set(terms.values())) == 1
        return next(iter(terms.values())) * simplify_for_display(add(*terms)) if is_common else parameter

    def _integrate_family(self, variable: Expr, family: Expr, terms: Terms, own: Terms) -> bool:
        conditions = []
        for condition in distributions.build_parameter_conditions(family):
            holds = self.decide_condition(condition)
            if holds is None and self.is_parameter_free(condition):
                conditions.append(condition)
            elif not holds and not (holds is None and self._is_true_at_test_points(condition)):
                self.is_divergent = holds is False and family.name in _EXPONENTIAL_FAMILIES
                return False
        log_kernel = add(*(coefficient * function for function, coefficient in terms.items()))
        log_density = call("log", distributions.build_density(family, variable))
        log_normalizer = expand_log(_build_log_normalizer(family, variable, log_kernel))
        original = add(*(coefficient * function for function, coefficient in own.items()))
        if not self.holds_at_test_points(original, log_density + log_normalizer):
            return False
        self.conditions += tuple(conditions)
        claim = node(ops.EQ, log_kernel, log_density + log_normalizer)
        name = to_text(variable)
        reason = f"Integrate out ${name}$: its terms are a log {family.name} density, plus terms that remain."
        assumptions = self.get_assumptions(claim) + tuple(
            filter(get_free_symbols, distributions.build_parameter_conditions(family))
        )
        self.conditionals.append(
            Conditional(variable, family, PendingClaim(claim, reason, tuple(dict.fromkeys(assumptions))))
        )
        for function in own:
            del self.remainder.terms[function]
        del self.remainder.domain.ranges[variable]
        add_terms(self.remainder.terms, self.remainder.collect(log_normalizer))
        return True

    def _is_true_at_test_points(self, condition: Expr) -> bool:
        """Return whether the strict inequality `condition` holds at test points of widely different scales."""
        try:
            return bool(self._points) and all(
                _evaluate(condition.args[0] - condition.args[1], point) > 0 for point in self._points
            )
        except numeric.EvaluationError:
            return False

    def _abbreviate(self, terms: Terms, variable: Expr) -> bool:
        """Name the long coefficients of the quadratic `terms`, as a Cholesky factorization does, so that none grows.

        Return false if the precision of `variable` is not positive.
        """
        precision = simplify_for_display(-2 * terms[variable**2])
        if len(self.remainder.collect(precision)) > 1:
            if not self._is_true_at_test_points(node(ops.GT, precision, 0)):
                return False
            terms[variable**2] = -(self._define("P", precision) / 2)
        if variable in terms:
            others = [each for each, interval in self.remainder.domain.ranges.items() if interval == Interval()]
            parts = collect_coefficients(terms[variable], others)
            terms[variable] = add(
                *(
                    (self._define("h", value) if len(self.remainder.collect(value)) > 1 else value) * key
                    for key, value in parts.items()
                )
            )
        return True

    def _define(self, stem: str, definition: Expr) -> Expr:
        name = next(name for name in (f"{stem}_{index}'" for index in count(1)) if name not in self._definitions)
        self._definitions[name] = definition
        for point in self._points:
            with suppress(numeric.EvaluationError):
                point[name] = _evaluate(definition, point, 8 * _TEST_DIGITS)
        return symbol(name)


def _build_log_normalizer(family: Expr, variable: Expr, log_kernel: Expr) -> Expr:
    """Return the difference between `log_kernel` and the log density of `family`, which is free of `variable`."""
    if family.name in ("StudentT", "Lomax"):
        difference = log_kernel - call("log", distributions.build_density(family, variable))
        return substitute(difference, {variable.name: family.args[1] if family.name == "StudentT" else ZERO})
    placeholders, log_constant = _get_log_constant(family.name)
    return -substitute(log_constant, dict(zip(placeholders, family.args, strict=True)))


@lru_cache
def _get_log_constant(name: str) -> tuple[tuple[str, ...], Expr]:
    placeholders, variable = distributions.FAMILIES[name].parameters, symbol("z")
    density = distributions.build_density(build_family(name, *map(symbol, placeholders)), variable)
    return placeholders, decompose_density(density, (variable,)).log_constant


def _evaluate(expr: Expr, point: dict[str, Any], digits: int = _TEST_DIGITS) -> numeric.Value:
    names = get_free_symbols(expr)
    return numeric.evaluate(
        expr, {key: value for key, value in point.items() if key in names or key[-1] == "]"}, digits=digits
    )


def _generate_test_points(joint: JointDensity) -> list[dict[str, Any]]:
    """Return points in the domain of `joint`, with values of the statistics and hyperparameters too."""
    bases: Iterable[Any] = list(joint.context.generate_points(count=len(_TEST_SCALES))) * len(_TEST_SCALES)
    points = []
    for offset, base in zip(range(2 * len(_TEST_SCALES)), bases, strict=False):
        point = dict(base)
        with suppress(numeric.EvaluationError):
            for index, (variable, interval) in enumerate(joint.domain.ranges.items()):
                scale = _TEST_SCALES[offset and (offset + index * (offset > 2)) % len(_TEST_SCALES)] * (
                    1 + fmpq(index, 17)
                )
                point[variable.name] = _pick_value(
                    interval, variable in joint.domain.integers, scale * (-1) ** (index + offset), base
                )
            points.append(point)
    return points


def _pick_value(interval: Interval, is_integer: bool, scale: fmpq, point: dict[str, Any]) -> numeric.Value:
    low, high = (_evaluate(bound.value, point) if bound.is_finite else None for bound in interval)
    if low is not None and high is not None:
        value = low + (high - low) * abs(scale) / (1 + abs(scale))
    else:
        value = low + abs(scale) if low is not None else high - abs(scale) if high is not None else scale
    return fmpq(round(float(value))) if is_integer else value
