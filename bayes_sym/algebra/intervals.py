"""Range analysis: the interval to which inequalities confine a variable."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from itertools import pairwise, starmap
from typing import Any, NamedTuple

from bayes_sym import numeric, tactics
from bayes_sym.algebra.collecting import depends_on
from bayes_sym.algebra.inequalities import INEQUALITIES as INEQUALITIES
from bayes_sym.algebra.inequalities import make_strict as make_strict
from bayes_sym.algebra.inequalities import orient_inequality
from bayes_sym.algebra.solving import solve_linear
from bayes_sym.algebra.sympy_backend.client import solve_equations
from bayes_sym.core import ops
from bayes_sym.core.expr import INFINITY, ZERO, Expr, call, get_rational_value, node
from bayes_sym.core.substitution import substitute
from bayes_sym.core.traversal import get_free_symbols
from bayes_sym.printing import to_text
from bayes_sym.runtime.errors import InputError

Assumptions = tuple[Expr, ...]


class ParameterRangeError(InputError):
    """The assumptions leave a variable too wide a range."""


class Endpoint(NamedTuple):
    value: Expr
    is_closed: bool = False

    @property
    def is_finite(self) -> bool:
        return self.value not in (INFINITY, -INFINITY)


class Interval(NamedTuple):
    low: Endpoint = Endpoint(-INFINITY)
    high: Endpoint = Endpoint(INFINITY)

    @property
    def limits(self) -> tuple[Expr, Expr]:
        return self.low.value, self.high.value

    def to_assumptions(self, variable: Expr) -> Assumptions:
        """Return the inequalities that confine `variable` to this interval."""
        pairs = ((self.low, (self.low.value, variable)), (self.high, (variable, self.high.value)))
        return tuple(node(ops.LE if bound.is_closed else ops.LT, *sides) for bound, sides in pairs if bound.is_finite)

    def with_endpoints(self, *, closed: bool) -> Interval:
        """Return a copy whose finite endpoints are all closed or all open."""
        return Interval(*(Endpoint(bound.value, closed and bound.is_finite) for bound in self))

    def to_expr(self) -> Expr:
        return Expr(ops.INTERVAL, self.limits, "(["[self.low.is_closed] + ")]"[self.high.is_closed])

    def pick_interior_point(self) -> Expr:
        """Return an interior point other than the midpoint, which is often a root or a pole."""
        low, high = self.limits
        if self.low.is_finite and self.high.is_finite:
            return (3 * low + 2 * high) / 5
        if self.low.is_finite:
            return low + 1
        return high - 1 if self.high.is_finite else ZERO


class Feasibility(NamedTuple):
    """The result of `solve_constraints`."""

    interval: Interval
    conditions: Assumptions  # the comparisons between endpoints on which `interval` depends
    is_empty: bool


def exclude_variables(assumptions: Iterable[Expr], *variables: Expr) -> Assumptions:
    """Return the assumptions in which none of `variables` occurs."""
    return tuple(assumption for assumption in assumptions if not depends_on(assumption, *variables))


def is_at_least(larger: Expr, smaller: Expr, assumptions: Assumptions) -> bool:
    """Return whether `larger >= smaller` can be shown. Either side may be infinite."""
    if larger == INFINITY or smaller == -INFINITY:
        return True
    if larger == -INFINITY or smaller == INFINITY:
        return False
    left, right = get_rational_value(larger), get_rational_value(smaller)
    if left is not None and right is not None:
        return left >= right
    claim = node(ops.GE, larger, smaller)
    return bool(
        tactics.prove(claim, assumptions) if get_free_symbols(claim) else numeric.evaluate_assumption(claim, {})
    )


def solve_inequality(inequality: Expr, variable: Expr, assumptions: Assumptions = ()) -> Interval | None:
    """Return the solutions of an inequality that is linear in `variable` or bounds a linear absolute value."""
    if inequality.op not in INEQUALITIES:
        return None
    smaller, larger, is_closed = orient_inequality(inequality)
    if smaller.op is ops.CALL and smaller.name == "abs":
        first, second = (
            solve_inequality(node(ops.LE if is_closed else ops.LT, signed, larger), variable, assumptions)
            for signed in (smaller.args[0], -smaller.args[0])
        )
        return intersect_intervals(first, second, assumptions) if first and second else None
    if not (linear := solve_linear(larger - smaller, variable)):
        return None
    root, coefficient = linear
    if is_at_least(coefficient, ZERO, assumptions):
        return Interval(low=Endpoint(root, is_closed))
    return Interval(high=Endpoint(root, is_closed)) if is_at_least(ZERO, coefficient, assumptions) else None


def intersect_intervals(first: Interval, second: Interval, assumptions: Assumptions = ()) -> Interval:
    """Return the intersection. Endpoints that `assumptions` do not order are combined by `max` or `min`."""

    def is_true(comparison: Expr) -> bool:
        smaller, larger, is_closed = orient_inequality(comparison)
        return is_at_least(larger, smaller, assumptions) if is_closed else bool(tactics.prove(comparison, assumptions))

    return _intersect_with_conditions(first, second, is_true)[0]


def _intersect_with_conditions(
    first: Interval, second: Interval, is_true: Callable[[Expr], bool | None]
) -> tuple[Interval, Assumptions]:
    low, low_conditions = _select_endpoint(first.low, second.low, is_true, is_lower=True)
    high, high_conditions = _select_endpoint(first.high, second.high, is_true, is_lower=False)
    return Interval(low, high), low_conditions + high_conditions


def _select_endpoint(
    first: Endpoint, second: Endpoint, is_true: Callable[[Expr], bool | None], *, is_lower: bool
) -> tuple[Endpoint, Assumptions]:
    """Return the tighter of two lower or upper endpoints, and the comparison that selected it."""
    if not first.is_finite or not second.is_finite:
        return first if first.is_finite else second, ()
    if first.value == second.value:
        return Endpoint(first.value, first.is_closed and second.is_closed), ()
    first, second = sorted((first, second), key=lambda bound: bound.is_closed)  # an open endpoint wins a tie
    for tighter, looser in ((first, second), (second, first)):
        comparison = node(ops.GE if is_lower else ops.LE, tighter.value, looser.value)
        if tighter.is_closed and not looser.is_closed:
            comparison = make_strict(comparison)
        if is_true(comparison):
            return tighter, (comparison,)
    return Endpoint(call("max" if is_lower else "min", first.value, second.value), second.is_closed), ()


def find_range(variable: Expr, assumptions: Iterable[Expr]) -> Interval:
    """Return the interval that the linear inequalities among `assumptions` allow for `variable`."""
    assumptions = tuple(assumptions)
    others = exclude_variables(assumptions, variable)
    result = Interval()
    for assumption in assumptions:
        if assumption not in others and (allowed := solve_inequality(assumption, variable, others)):
            result = intersect_intervals(result, allowed, others)
    return result


def solve_constraints(
    variable: Expr,
    constraints: Assumptions,
    assumptions: Assumptions,
    is_true: Callable[[Expr], bool | None],
    get_sample: Callable[[], Mapping[str, Any]],
) -> Feasibility:
    """Return the interval of `variable` on which all `constraints` hold, nonlinear ones included.

    `is_true` decides a comparison between endpoints, or returns None. `get_sample` returns values of the other symbols,
    for a nonlinear constraint. Raises `InputError` if the solutions of one are not a single interval.
    """
    result = Interval()
    conditions: Assumptions = ()
    linear = {
        constraint: solve_inequality(constraint, variable, assumptions)
        for constraint in constraints
        if depends_on(constraint, variable)
    }
    for constraint in sorted(linear, key=lambda constraint: linear[constraint] is None):
        allowed = linear[constraint]
        if allowed is None and not tactics.prove(constraint, assumptions + result.to_assumptions(variable)):
            allowed = _solve_nonlinear(constraint, variable, result, get_sample())
        if allowed is not None:
            result, comparisons = _intersect_with_conditions(result, allowed, is_true)
            conditions += comparisons
    if not (result.low.is_finite and result.high.is_finite):
        return Feasibility(result, conditions, False)
    nonempty = node(ops.LT, *result.limits)
    return Feasibility(result, (*conditions, nonempty), is_true(nonempty) is False)


def _solve_nonlinear(constraint: Expr, variable: Expr, within: Interval, point: Mapping[str, Any]) -> Interval:
    """Split the real line at the zeros and poles of `constraint`, and merge the pieces on which it holds at `point`."""

    def holds_at(value: Expr) -> bool:
        return bool(numeric.evaluate_assumption(substitute(constraint, {variable.name: value}), point))

    difference = constraint.args[0] - constraint.args[-1]
    breakpoints = {}
    for value in (ZERO, *solve_equations(difference, variable), *solve_equations(1 / difference, variable)):
        with suppress(numeric.EvaluationError):
            breakpoints[float(numeric.evaluate(value, point))] = Endpoint(value, holds_at(value))
    endpoints = [Interval().low, *(breakpoints[key] for key in sorted(breakpoints)), Interval().high]
    pieces = [
        piece
        for piece in starmap(Interval, pairwise(endpoints))
        if holds_at(piece.pick_interior_point()) and _are_overlapping(piece, within, point)
    ]
    if not pieces or any(left.high != right.low or not left.high.is_closed for left, right in pairwise(pieces)):
        name = to_text(variable)
        raise ParameterRangeError(
            f"{to_text(constraint)} does not confine {name} to one interval; assume one, such as {name} > 0"
        )
    return Interval(pieces[0].low, pieces[-1].high)


def _are_overlapping(first: Interval, second: Interval, point: Mapping[str, Any]) -> bool:
    return all(
        numeric.evaluate_assumption(node(ops.LT, low.value, high.value), point)
        for low, high in ((first.low, second.high), (second.low, first.high))
        if low.is_finite and high.is_finite
    )
