"""Likelihood times prior as one log density in scalar parameters, with the data reduced to statistics."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import count
from typing import Any, NamedTuple

from flint import fmpq

from bayes_sym.algebra import expand_log, simplify_for_display
from bayes_sym.algebra.collecting import collect_coefficients, depends_on
from bayes_sym.algebra.intervals import Endpoint, Interval
from bayes_sym.algebra.terms import collect_terms
from bayes_sym.core import ops
from bayes_sym.core.expr import ONE, ZERO, Expr, add, call, mul, node, number, symbol
from bayes_sym.core.substitution import create_fresh_symbol, substitute
from bayes_sym.core.traversal import get_free_symbols, walk
from bayes_sym.inference.likelihood.statistics import compute_total
from bayes_sym.inference.model.sample import Sample
from bayes_sym.inference.network.definition import Factor, Network, Rows
from bayes_sym.inference.network.ranges import (
    Domain,
    find_truncation,
    holds_almost_everywhere,
    instantiate_condition,
    list_conditions,
    list_constant_assumptions,
    list_shared_conditions,
    solve_domain,
)
from bayes_sym.inference.network.summands import Term, infer_sign, record_summation, split_factor
from bayes_sym.inference.symbolic.conditions import Assumptions, restrict_to_interior
from bayes_sym.inference.symbolic.log_density import Terms
from bayes_sym.inference.symbolic.sample_context import SampleContext, convert_to_expr, is_short_rational
from bayes_sym.verification.steps import StepRecorder
from bayes_sym.verification.writeup import Step

_MAX_WRITTEN_ROW_COUNT = 24  # of distinct rows in the exact form of an irrational statistic


class JointDensity(NamedTuple):
    """The log density `sum(coefficient * function)` over `terms`, on `domain`. The function 1 has the constant."""

    terms: Terms
    domain: Domain
    context: SampleContext
    definitions: Mapping[str, Expr] = {}  # of the abbreviations in `terms`, each a function of the parameters

    @property
    def variables(self) -> tuple[Expr, ...]:
        return tuple(self.domain.ranges)

    @property
    def log_constant(self) -> Expr:
        return self.terms.get(ONE, ZERO)

    @property
    def log_kernel(self) -> Expr:
        return add(*(coefficient * function for function, coefficient in self.terms.items() if function != ONE))

    def get_dependencies(self, expr: Expr) -> set[str]:
        """Return the free symbols of `expr`, with those of each abbreviation that it contains."""
        names = get_free_symbols(expr)
        for name in reversed(list(self.definitions)) if not names.isdisjoint(self.definitions) else ():
            if name in names:
                names |= get_free_symbols(self.definitions[name])
        return names

    def collect(self, expr: Expr) -> Terms:
        """Return the coefficient of each function of the parameters in the sum `expr`."""
        names = (
            name for name in get_free_symbols(expr) if name in self.definitions or symbol(name) in self.domain.ranges
        )
        return collect_coefficients(expr, list(map(symbol, names)))

    def change_variables(self, values: Mapping[str, Expr], domain: Domain, log_jacobian: Expr) -> JointDensity:
        """Return the density on `domain`, whose variables determine the former ones by `values`."""
        changed = {function for function in self.terms if not get_free_symbols(function).isdisjoint(values)}
        result = self._replace(terms={key: self.terms[key] for key in self.terms if key not in changed}, domain=domain)
        for function in (function for function in self.terms if function in changed):
            substituted = substitute(function, values)
            is_product = function.name == "log" and function.args[0].op is ops.SYMBOL
            add_terms(
                result.terms,
                result.collect(self.terms[function] * (expand_log(substituted) if is_product else substituted)),
            )
        add_terms(result.terms, result.collect(log_jacobian))
        return result

    def break_sticks(self, first_names: set[str]) -> tuple[JointDensity, dict[str, Expr]]:
        """Return the density with each simplex in stick-breaking coordinates, and the former variables in these.

        The variables in `first_names` are broken off first, so that they depend on the fewest coordinates.
        """
        joint, values = self, dict[str, Expr]()
        for equation in (each for each in self.domain.constraints if each.op is ops.EQ):
            parts = sorted(equation.args[0].args, key=lambda part: part.name not in first_names)
            sticks = [symbol(f"{part.name}'") for part in parts[:-1]]
            own = {
                part.name: mul(*(1 - stick for stick in sticks[:k]), *sticks[k : k + 1]) for k, part in enumerate(parts)
            }
            ranges = {key: interval for key, interval in joint.domain.ranges.items() if key not in parts}
            ranges |= dict.fromkeys(sticks, Interval(Endpoint(ZERO), Endpoint(ONE)))
            constraints = tuple(substitute(each, own) for each in joint.domain.constraints if each != equation)
            log_jacobian = add(
                *((len(sticks) - k) * call("log", simplify_for_display(1 - stick)) for k, stick in enumerate(sticks, 1))
            )
            joint = joint.change_variables(own, Domain(ranges, joint.domain.integers, constraints), log_jacobian)
            values |= own
        return joint, values


def add_terms(terms: Terms, other: Terms) -> None:
    """Add `other` to `terms` in place."""
    for function, coefficient in other.items():
        terms[function] = collect_terms(terms[function] + coefficient) if function in terms else coefficient
        if terms[function] == ZERO:
            del terms[function]


class JointBuilder:
    """Builds `joint` for `network`, whose group parameters must have known members. `steps` justify it."""

    def __init__(self, network: Network) -> None:
        self.network, self._conditions = network, list_conditions(network)
        self._assumptions = list(list_constant_assumptions(network, self._conditions))
        self._shared = list_shared_conditions(network, self._conditions)
        self._recorder = StepRecorder(self._assumptions)
        self._statistics, self._exact_values = dict[str, Expr](), dict[str, Expr]()
        self._point: dict[str, Any] = {}
        self._unknowns = list(network.hyperparameters)
        self._used_names = {part.name for line in network.lines for part in walk(line)}
        self._family_conditions: list[Expr] = []
        bounds = [bound for index, factor in enumerate(network.factors) for bound in self._list_bounds(index, factor)]
        bounds += [each for condition in self._shared for each in self._instantiate_members(condition)]
        products = [each for index, factor in enumerate(network.factors) for each in self._sum_factor(index, factor)]
        assumptions = tuple(dict.fromkeys(self._assumptions))
        context = SampleContext(assumptions, self._statistics, self._point, self._exact_values, tuple(self._unknowns))
        self.joint = JointDensity({}, solve_domain(network.scalar_parameters, bounds, context), context)
        for product in products:
            add_terms(self.joint.terms, self.joint.collect(simplify_for_display(product)))
        self.steps: tuple[Step, ...] = tuple(self._recorder.steps)

    def find_truncation(self) -> Expr | None:
        """Return a condition that cuts off part of the priors' support, so that the prior is not normalized."""
        return find_truncation(self.network, self._family_conditions, self.joint.context.assumptions)

    def _instantiate_members(self, condition: Expr) -> list[Expr]:
        conditions = [condition]
        if names := sorted(get_free_symbols(condition) & self.network.group_parameters):
            members = zip(*(self.network.members[name] for name in names), strict=False)
            conditions = [substitute(condition, dict(zip(names, row, strict=True))) for row in members]
        return conditions

    def _list_bounds(self, index: int, factor: Factor) -> list[Expr]:
        """Return the conditions of `factor` that involve both a column and a parameter, at the rows that bind."""
        conditions, bounds = self._conditions[index], list[Expr]()
        for condition in (each for each in conditions if depends_on(each, *self.network.parameters)):
            instances = [condition]
            if depends_on(condition, *factor.columns):
                known = tuple(each for each in conditions if not depends_on(each, *self.network.parameters))
                if holds_almost_everywhere(condition, restrict_to_interior(self._shared) + known):
                    continue
                instances = []
                groups: Sequence[tuple[dict[str, Expr], Rows | None]] = [({}, None)]
                for members, rows in factor.rows.split_by_group() if factor.rows else groups:
                    at_rows, extremes = instantiate_condition(condition, factor, rows)
                    instances += at_rows
                    bounds += (substitute(each, members) for each in at_rows)
                    self._add_extremes(extremes, known)
            if condition not in factor.support:
                self._family_conditions += instances
        return bounds

    def _add_extremes(self, extremes: dict[str, Expr], conditions: Assumptions) -> None:
        for name, column in extremes.items():
            own = (each for each in restrict_to_interior(conditions) if get_free_symbols(each) == {column.name})
            self._assumptions += (substitute(each, {column.name: symbol(name)}) for each in own)
            self._unknowns += [symbol(name)] * (symbol(name) not in self._unknowns)
        self._assumptions += [node(ops.LE, *map(symbol, extremes))] if extremes else []

    def _sum_factor(self, index: int, factor: Factor) -> list[Expr]:
        """Return the terms of the logarithm of `factor`, each summed over its rows."""
        conditions = self._conditions[index] + self._shared
        terms = split_factor(self._recorder, factor, self.network.parameters, factor.columns, conditions)
        if factor.size is None:
            return [term.coefficient * term.function for term in terms]
        if factor.columns:
            record_summation(self._recorder, terms, factor.size, factor.columns, conditions)
        if factor.rows is None:
            self._assumptions += (node(ops.INTEGER, factor.size), node(ops.GE, factor.size, 1))
            self._unknowns += [factor.size] * (factor.size not in self._unknowns)
            return [
                term.coefficient * term.function * self._sum_symbolically(term, factor, conditions) for term in terms
            ]
        products = []
        for members, rows in factor.rows.split_by_group():
            totals = {summand: self._sum_rows(substitute(summand, members), rows) for _, _, summand in terms}
            products += [term.coefficient * substitute(term.function, members) * totals[term.summand] for term in terms]
        return products

    def _sum_symbolically(self, term: Term, factor: Factor, conditions: Assumptions) -> Expr:
        assert factor.size is not None
        if term.summand == ONE:
            return factor.size
        total = _build_sum(term.summand, {column.name: column.name for column in factor.columns}, factor.size)
        if depends_on(total, *self.network.parameters):
            return total
        statistic = self._name_statistic(total, "c" if term.function == ONE else "s")
        if statistic not in self._unknowns:
            self._unknowns.append(statistic)
            self._assumptions += infer_sign(statistic, term.summand, conditions)
        return statistic

    def _name_statistic(self, total: Expr, stem: str) -> Expr:
        for name, definition in self._statistics.items():
            if definition == total:
                return symbol(name)
        names = (f"{stem}_{index}" for index in count(1))
        name = next(
            name for name in names if name not in self._used_names and symbol(name) not in self.network.parameters
        )
        self._used_names.add(name)
        self._statistics[name] = total
        self._recorder.add_definition(symbol(name), total, "Name this sum over the data.")
        return symbol(name)

    def _sum_rows(self, summand: Expr, rows: Rows) -> Expr:
        """Return the total of `summand` over `rows`: a number, a statistic, or a sum that involves parameters."""
        if summand == ONE:
            return number(rows.size)
        columns = {name: column for name, column in rows.columns.items() if depends_on(summand, symbol(name))}
        if rows.size == 1:
            return substitute(summand, {name: convert_to_expr(column[0]) for name, column in columns.items()})
        if depends_on(summand, *self.network.scalar_parameters):
            return _build_sum(summand, self._store_columns(columns), number(rows.size))
        first_indices: dict[object, int] = {}
        keys = zip(*([(value.p, value.q) for value in column] for column in columns.values()), strict=True)
        distinct_rows = list(Counter(map(first_indices.setdefault, keys, count())).items())
        value = None
        if get_free_symbols(summand) <= columns.keys():
            sample = Sample(
                {name: list(column) for name, column in columns.items()},
                lambda _: "at an observation",
                distinct_rows,
                {},
            )
            value = compute_total(summand, sample)
        if isinstance(value, fmpq) and is_short_rational(value):
            return convert_to_expr(value)
        statistic = self._name_statistic(_build_sum(summand, self._store_columns(columns), number(rows.size)), "s")
        if value is not None:
            self._point[statistic.name] = value
            self._assumptions += [
                node(op, statistic, 0) for op, holds in ((ops.GT, value > 0), (ops.LT, value < 0)) if holds
            ]
        if len(distinct_rows) <= _MAX_WRITTEN_ROW_COUNT:
            values = (
                {name: convert_to_expr(column[index]) for name, column in columns.items()} for index, _ in distinct_rows
            )
            parts = (
                repeats * substitute(summand, row) for row, (_, repeats) in zip(values, distinct_rows, strict=True)
            )
            self._exact_values[statistic.name] = simplify_for_display(add(*parts))
        return statistic

    def _store_columns(self, columns: Mapping[str, Any]) -> dict[str, str]:
        """Add `columns` to the context's point, and return the name under which each is stored."""
        names = {}
        for name, column in columns.items():
            candidates = (f"{name}{index or ''}" for index in count())
            names[name] = next(each for each in candidates if self._point.setdefault(f"{each}[]", column) is column)
        return names


def _build_sum(summand: Expr, names: Mapping[str, str], size: Expr) -> Expr:
    index = create_fresh_symbol("i", summand)
    elements = {name: Expr(ops.INDEX, (index,), stored_name) for name, stored_name in names.items()}
    return node(ops.SUM, substitute(summand, elements), index, 1, size)
