"""The set of values that the assumptions allow for one variable."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import pairwise
from typing import NamedTuple

from flint import fmpq

from bayes_sym.core import ops
from bayes_sym.core.expr import COMPARISONS, Expr
from bayes_sym.numeric.evaluation.assumptions import DECLARATIONS, check_assumptions, instantiate_assumption
from bayes_sym.numeric.evaluation.compiler import compile_expr
from bayes_sym.numeric.evaluation.scope import Program, Scope
from bayes_sym.numeric.evaluation.symbols import analyze_symbols
from bayes_sym.numeric.values import (
    HALF,
    NEGATIVE_INFINITY,
    POSITIVE_INFINITY,
    UnknownValueError,
    Value,
    floor_midpoint,
    is_infinite,
    to_integer,
)

_MIRRORED = {ops.LT: ops.GT, ops.LE: ops.GE, ops.GT: ops.LT, ops.GE: ops.LE, ops.EQ: ops.EQ, ops.NE: ops.NE}
LOWER_BOUND_OPS, UPPER_BOUND_OPS = (ops.GT, ops.GE), (ops.LT, ops.LE)
ORDER_OPS = (*LOWER_BOUND_OPS, *UPPER_BOUND_OPS)
STRICT_OPS = (ops.LT, ops.GT, ops.NE)


class Domain(NamedTuple):
    """A union of open `intervals` and `boundary_values`. An integer interval extends 1/2 beyond its endpoints."""

    intervals: list[tuple[Value, Value]]
    boundary_values: list[Value]
    integer: bool = False

    def contains_interior(self, value: fmpq) -> bool:
        if self.integer and value.q != 1:
            return False
        for low, high in self.intervals:  # noqa: SIM110 (a generator would double the cost of a point)
            if low < value < high:
                return True
        return False

    def add_closed_endpoints(self, positions: list[Value], low: Value, high: Value) -> list[Value]:
        """Return `positions` between those endpoints of the interval (`low`, `high`) that the domain contains."""
        first = [value for value in self.boundary_values if value is low]
        last = [value for value in self.boundary_values if value is high]
        return [*first, *positions, *last]


class Constraint:
    """The assumptions on the symbol `name`, classified once so that its domain is fast to compute."""

    def __init__(self, name: str, assumptions: Iterable[Expr], *, integer: bool = False) -> None:
        self.name, self.integer = name, integer
        self.assumptions: list[Expr] = []
        self.bounds: list[tuple[ops.Op, Expr]] = []  # each as `name op limit`
        self.other_assumptions: list[Expr] = []
        self._bound_programs: list[tuple[ops.Op, Program]] = []
        self.has_only_bounds = True
        for assumption in assumptions:
            if assumption.op is ops.INTEGER and assumption.args[0].op is ops.SYMBOL and assumption.args[0].name == name:
                self.integer = True
            elif bound := match_bound(assumption, name):
                self.bounds.append(bound)
                self._bound_programs.append((bound[0], compile_expr(bound[1])))
                self.has_only_bounds &= bound[0] in ORDER_OPS
            elif assumption.op not in DECLARATIONS and name in analyze_symbols(assumption).keys:
                self.other_assumptions.append(assumption)
                self.has_only_bounds = False
            else:
                continue
            self.assumptions.append(assumption)

    def pick_first_allowed(self, candidates: Iterable[fmpq], used_values: list[fmpq], scope: Scope) -> fmpq | None:
        """Return the first of `candidates` that is unused and in bounds. This fast path needs `has_only_bounds`."""
        if not self.has_only_bounds:
            return None
        for op, limit in self._bound_programs:
            bound = limit(scope)
            if type(bound) is not fmpq:
                return None
            is_closed = self.integer and op not in STRICT_OPS
            tests = (bound.__lt__, bound.__le__) if op in LOWER_BOUND_OPS else (bound.__gt__, bound.__ge__)
            candidates = filter(tests[is_closed], candidates)
        for value in candidates:
            if value not in used_values and (not self.integer or value.q == 1):
                return value
        return None

    def compute_domain(self, scope: Scope) -> Domain:
        low, high, excluded_points = NEGATIVE_INFINITY, POSITIVE_INFINITY, []
        open_bounds = []
        for op, limit in self._bound_programs:
            value = limit(scope)
            if type(value) is tuple:
                raise UnknownValueError("a list cannot bound a number")
            if op in STRICT_OPS:
                open_bounds.append(value)
            if op in LOWER_BOUND_OPS:
                low = low if low > value else value
            elif op in UPPER_BOUND_OPS:
                high = high if high < value else value
            elif op == ops.EQ:
                if self.integer and to_integer(value) is None or not self._allows_value(value, scope):
                    return Domain([], [])
                return Domain([], [value], self.integer)
            else:
                excluded_points.append(value)
        if not self.has_only_bounds:
            intervals, boundary_values = self._split_at_breakpoints(low, high, excluded_points, scope)
        elif low > high:
            intervals, boundary_values = [], []
        else:
            intervals = [(low, high)] if low < high else []
            boundary_values = [
                endpoint
                for endpoint in (low, high)
                if not is_infinite(endpoint) and all(endpoint < v or endpoint > v for v in open_bounds)
            ]
        return _restrict_to_integers(intervals, boundary_values) if self.integer else Domain(intervals, boundary_values)

    def _allows_value(self, value: Value, scope: Scope) -> bool:
        with scope.preserve_bindings(self.name):
            scope[self.name] = value
            return check_assumptions(
                (
                    assumption
                    for assumption in self.assumptions
                    if assumption.op is not ops.INTEGER or assumption in self.other_assumptions
                ),
                scope,
            )

    def _split_at_breakpoints(
        self, low: Value, high: Value, excluded_points: list[Value], scope: Scope
    ) -> tuple[list[Value], list[Value]]:
        from bayes_sym.numeric.univariate.breakpoints import Breakpoints
        from bayes_sym.numeric.univariate.grids import pick_interior_point

        breakpoints = Breakpoints(self.name, scope, low, high)
        breakpoints.add_positions(excluded_points)
        for assumption in self.other_assumptions:
            for instance in instantiate_assumption(assumption, scope):
                breakpoints.add_expr(instance)
        endpoints = [low, *breakpoints.get_sorted(), high]
        intervals = [
            interval
            for interval in pairwise(endpoints)
            if interval[0] < interval[1] and self._allows_value(pick_interior_point(*interval), scope)
        ]
        return intervals, [
            endpoint for endpoint in endpoints if not is_infinite(endpoint) and self._allows_value(endpoint, scope)
        ]


def match_bound(assumption: Expr, name: str) -> tuple[ops.Op, Expr] | None:
    """Return `assumption` as (op, limit) if it has the form `name op limit` and `limit` is free of `name`."""
    if assumption.op in COMPARISONS:
        left, right = assumption.args
        for op, operand, limit in ((assumption.op, left, right), (_MIRRORED[assumption.op], right, left)):
            if (
                operand.op is ops.SYMBOL
                and operand.name == name
                and (limit.op is ops.NUMBER or name not in analyze_symbols(limit).keys)
            ):
                return op, limit
    return None


def _restrict_to_integers(intervals: list[tuple[Value, Value]], boundary_values: list[Value]) -> Domain:
    integers = [
        boundary_value for boundary_value in boundary_values if type(boundary_value) is fmpq and boundary_value.q == 1
    ]
    integer_intervals = []
    for low, high in intervals:
        first = low if is_infinite(low) else floor_midpoint(low) + (-HALF if _is_member(low, integers) else HALF)
        last = high if is_infinite(high) else -floor_midpoint(-high) + (HALF if _is_member(high, integers) else -HALF)
        if first < last:
            integer_intervals.append((first, last))
            integers += [endpoint + step for endpoint, step in ((first, HALF), (last, -HALF)) if type(endpoint) is fmpq]
    return Domain(integer_intervals, sorted(set(integers)), True)


def _is_member(value: Value, exact: list[fmpq]) -> bool:
    return type(value) is fmpq and value in exact
