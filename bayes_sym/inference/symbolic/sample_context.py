"""The assumptions on the sample size, the statistics and the hyperparameters, and their values if known."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from functools import lru_cache
from itertools import islice
from typing import Any, NamedTuple

from flint import fmpq

from bayes_sym import numeric, tactics
from bayes_sym.algebra import simplify_for_display
from bayes_sym.algebra.intervals import Feasibility, Interval, solve_constraints
from bayes_sym.core import ops
from bayes_sym.core.expr import Expr, node, number
from bayes_sym.core.substitution import substitute
from bayes_sym.core.traversal import get_free_symbols
from bayes_sym.inference.symbolic.conditions import NEGATED_OPS, Assumptions, normalize_comparison
from bayes_sym.inference.symbolic.simplification import has_radical

STATISTIC_DIGITS = 80  # allows for cancellation in a variance
_MAX_EXACT_BITS = 200

Point = Mapping[str, Any]


class SampleContext(NamedTuple):
    """The symbols that a result may contain, other than the parameters."""

    assumptions: Assumptions
    statistics: Mapping[str, Expr]  # the definition of each statistic as a sum over the data
    point: Point  # the data columns, and the value of each symbol that they determine
    exact_values: Mapping[str, Expr]  # those values as expressions, where these are short
    unknowns: tuple[Expr, ...]  # the symbols that have no value

    @property
    def is_numeric(self) -> bool:
        """Whether every symbol has a value."""
        return not self.unknowns

    def add_unknowns(self, unknowns: Iterable[Expr], assumptions: Assumptions) -> SampleContext:
        """Return a copy with further `unknowns`, and `assumptions` on them."""
        return self._replace(assumptions=self.assumptions + assumptions, unknowns=(*self.unknowns, *unknowns))

    def implies(self, condition: Expr) -> bool:
        return _is_implied(condition, self.assumptions)

    def decide_condition(self, condition: Expr) -> bool | None:
        """Return the truth value of `condition` at the data or from the assumptions, or `None` if undetermined."""
        if get_free_symbols(condition) <= self.point.keys():
            return numeric.evaluate_assumption(condition, self.point)
        condition = substitute(condition, self.exact_values)
        if self.implies(condition):
            return True
        return False if self.implies(node(NEGATED_OPS[condition.op], *condition.args)) else None

    def refutes_any(self, conditions: Iterable[Expr]) -> bool:
        """Return whether one of `conditions` is known to be false."""
        return any(self.decide_condition(condition) is False for condition in conditions)

    def remove_implied(self, conditions: Iterable[Expr]) -> Assumptions:
        """Return the normalized `conditions` that the assumptions and the later conditions do not imply."""
        remaining: Assumptions = ()
        for condition in reversed(dict.fromkeys(map(normalize_comparison, conditions))):
            if not _is_implied(condition, self.assumptions + remaining):
                remaining = (condition, *remaining)
        return remaining

    def solve_range(self, variable: Expr, constraints: Assumptions) -> Feasibility:
        """Return the range of `variable` under `constraints`, comparing symbolic endpoints in this context."""
        return solve_constraints(
            variable, constraints, self.assumptions, self.decide_condition, lambda: next(self.generate_points(), {})
        )

    def contains_interval(self, outer: Interval, inner: Interval) -> bool:
        """Return whether the closure of `outer` is known to contain `inner`."""
        return all(
            not outer_bound.is_finite
            or outer_bound.value == inner_bound.value
            or (inner_bound.is_finite and self.decide_condition(node(op, outer_bound.value, inner_bound.value)))
            for outer_bound, inner_bound, op in zip(outer, inner, (ops.LE, ops.GE), strict=True)
        )

    def generate_points(self, conditions: Assumptions = (), count: int = 1) -> Iterator[Point]:
        """Yield the data's point if the context is numeric, or else up to `count` points that satisfy `conditions`."""
        if self.is_numeric:
            return iter([self.point])
        names = {unknown.name for unknown in self.unknowns}
        constraints = [
            simplify_for_display(substitute(each, self.exact_values)) for each in self.assumptions + conditions
        ]
        usable = tuple(
            each for each in constraints if set() < get_free_symbols(each) <= names and not has_radical(each)
        )
        candidate_count = 30 if any(map(has_radical, conditions)) else 8 + count
        candidates = list(islice(numeric.sample_points(self.unknowns, usable), candidate_count))
        # Prefer distinct values other than 0 and 1, at which a wrong formula is less likely to agree by coincidence.
        candidates.sort(key=lambda point: -len({str(value) for value in point.values()} - {"0", "1"}))
        return islice(filter(None, (self._complete_point(point, conditions) for point in candidates)), count)

    def _complete_point(self, unknown_values: Point, conditions: Assumptions) -> Point | None:
        """Return `unknown_values` with the data and the statistics added, or `None` if `conditions` fail there."""
        point = {**self.point, **unknown_values}
        with suppress(numeric.EvaluationError):
            for name in self.statistics.keys() - point.keys() if self.point else ():
                point[name] = numeric.evaluate(self.statistics[name], point, digits=STATISTIC_DIGITS)
            if all(numeric.evaluate_assumption(condition, point) for condition in conditions):
                return point
        return None


def convert_to_expr(value: fmpq) -> Expr:
    return number(numeric.to_fraction(value))


def is_short_rational(value: object) -> bool:
    """Return whether `value` is a rational that is small enough to substitute into a formula."""
    return isinstance(value, fmpq) and value.height_bits() <= _MAX_EXACT_BITS


@lru_cache(maxsize=256)
def _is_implied(condition: Expr, assumptions: Assumptions) -> bool:
    """Return whether `assumptions` imply `condition`. Cached, since the results of a model share their conditions."""
    if condition in assumptions:
        return True
    if has_radical(condition):
        return False
    if not get_free_symbols(condition):
        return bool(numeric.evaluate_assumption(condition, {}))
    return bool(tactics.prove(condition, tuple(each for each in assumptions if not has_radical(each))))
