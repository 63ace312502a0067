"""The range of each parameter, from the supports, the families' conditions and the data."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from bayes_sym import numeric, tactics
from bayes_sym.algebra import simplify_for_display
from bayes_sym.algebra.collecting import depends_on
from bayes_sym.algebra.intervals import Interval, solve_inequality
from bayes_sym.algebra.solving import solve_linear
from bayes_sym.core import ops
from bayes_sym.core.expr import Expr, node, symbol
from bayes_sym.core.substitution import substitute
from bayes_sym.core.traversal import get_free_symbols
from bayes_sym.inference.model.covariates import separate_conditions
from bayes_sym.inference.model.definition import NetworkRequiredError, StatementKind
from bayes_sym.inference.model.parser import merge_assumptions
from bayes_sym.inference.network.definition import Factor, Network, Rows
from bayes_sym.inference.symbolic.conditions import Assumptions, extend_to_closure, restrict_to_interior
from bayes_sym.inference.symbolic.sample_context import Point, SampleContext, convert_to_expr
from bayes_sym.printing import assumptions_to_text, to_text
from bayes_sym.runtime.errors import InputError

_MAX_ROW_CONSTRAINT_COUNT = 200


class Domain(NamedTuple):
    ranges: dict[Expr, Interval]
    integers: frozenset[Expr]
    constraints: Assumptions = ()  # those that involve several parameters

    def get_assumptions(self, names: Iterable[str]) -> Assumptions:
        """Return the interior of the range of each parameter among `names`, and the constraints among them."""
        names, assumptions = set(names), list[Expr]()
        for variable in filter(self.ranges.__contains__, map(symbol, sorted(names))):
            assumptions += [node(ops.INTEGER, variable)] * (variable in self.integers)
            assumptions += self.ranges[variable].to_assumptions(variable)
        assumptions += (each for each in self.constraints if each.op is not ops.EQ and get_free_symbols(each) <= names)
        return restrict_to_interior(assumptions)

    def contains(self, point: Point) -> bool:
        """Return whether `point` lies in the interior."""
        assumptions = self.get_assumptions([*(variable.name for variable in self.ranges), *point])
        return all(numeric.evaluate_assumption(assumption, point) for assumption in assumptions)


def list_conditions(network: Network) -> dict[int, Assumptions]:
    """Return, by the index of each factor, its support and the conditions on its family's parameters.

    A product of a covariate and a parameter that must be positive is split into its factors, if the data allow it.
    """
    conditions = {}
    for index, factor in enumerate(network.factors):
        result = [*factor.support]
        for condition in factor.statement.conditions:
            result += _separate_condition(condition, factor, network.parameters)
        signs = _infer_column_signs(factor.rows) if factor.rows else ()
        conditions[index] = (*result, *(sign for sign in signs if sign.args[0] not in factor.statement.variables))
    return conditions


def _separate_condition(condition: Expr, factor: Factor, parameters: Sequence[Expr]) -> Sequence[Expr]:
    with suppress(NetworkRequiredError):
        parts = separate_conditions([condition], factor.columns, parameters)
        column_parts = [part for part in parts if part != condition and depends_on(part, *factor.columns)]
        if factor.rows is None or set(column_parts) <= set(_infer_column_signs(factor.rows)):
            return parts or [condition]
    return [condition]


def _infer_column_signs(rows: Rows) -> Iterator[Expr]:
    for name, column in rows.columns.items():
        if (least := min(column)) >= 0:
            yield node(ops.GT if least > 0 else ops.GE, symbol(name), 0)


def list_constant_assumptions(network: Network, conditions: dict[int, Assumptions]) -> Assumptions:
    """Return the assumptions on the hyperparameters. Raises `InputError` for a false condition on numbers alone."""
    implied = tuple(condition for group in conditions.values() for condition in group)
    variables = [*network.parameters, *(column for factor in network.factors for column in factor.columns)]
    merged = merge_assumptions(network.assumptions, implied, variables)
    for condition in merged:
        if not get_free_symbols(condition) and numeric.evaluate_assumption(condition, {}) is False:
            raise InputError(f"the model needs {to_text(condition)}, which is false: check the families' parameters")
    return tuple(each for each in merged if get_free_symbols(each) and not depends_on(each, *variables))


def list_shared_conditions(network: Network, conditions: dict[int, Assumptions]) -> Assumptions:
    """Return the conditions on parameters that do not involve a column."""
    result = [each for each in network.assumptions if depends_on(each, *network.parameters)]
    for index, factor in enumerate(network.factors):
        own = (each for each in conditions[index] if depends_on(each, *network.parameters))
        result += (each for each in own if not depends_on(each, *factor.columns))
    return tuple(dict.fromkeys(result))


def instantiate_condition(condition: Expr, factor: Factor, rows: Rows | None) -> tuple[list[Expr], dict[str, Expr]]:
    """Return `condition` at each row where it may bind, and the column of each extreme that stands in for a row."""
    columns = [column for column in factor.columns if depends_on(condition, column)]
    difference = condition.args[0] - condition.args[-1]
    is_monotone = len(columns) == 1 and solve_linear(difference, columns[0]) is not None
    if rows is None and is_monotone:
        extremes = {f"{columns[0].name.replace('_', '')}_{kind}": columns[0] for kind in ("min", "max")}
        return [substitute(condition, {columns[0].name: symbol(name)}) for name in extremes], extremes
    if rows is None:
        raise InputError(f"each observation must satisfy {to_text(condition)}, which is supported only with data")
    values = list(dict.fromkeys(zip(*(rows.columns[column.name] for column in columns), strict=True)))
    values = [min(values), max(values)] if is_monotone else values
    if len(values) > _MAX_ROW_CONSTRAINT_COUNT:
        limit = f"at most {_MAX_ROW_CONSTRAINT_COUNT} distinct observations"
        raise InputError(f"the condition {to_text(condition)} on each observation is supported for {limit}")
    rows_as_exprs = (
        dict(zip((each.name for each in columns), map(convert_to_expr, row), strict=True)) for row in values
    )
    return [substitute(condition, row) for row in rows_as_exprs], {}


def holds_almost_everywhere(condition: Expr, assumptions: Assumptions) -> bool:
    """Return whether `assumptions` imply the inequality `condition`, or at least its closure if it has no integer."""
    names = get_free_symbols(condition)
    premises = tuple(each for each in assumptions if not names.isdisjoint(get_free_symbols(each)))
    has_integer = any(each.op is ops.INTEGER for each in premises)
    return bool(tactics.prove(condition if has_integer else extend_to_closure([condition])[0], premises))


def solve_domain(parameters: Sequence[Expr], conditions: Iterable[Expr], context: SampleContext) -> Domain:
    """Return the range of each of `parameters` under `conditions`, and the constraints that the ranges do not imply."""
    by_parameter: dict[Expr, list[Expr]] = {parameter: [] for parameter in parameters}
    joint, integers = [], set()
    for condition in dict.fromkeys(conditions):
        variables = [each for each in map(symbol, get_free_symbols(condition)) if each in by_parameter]
        if condition.op is ops.INTEGER and condition.args[0] in by_parameter:
            integers.add(condition.args[0])
        elif len(variables) == 1 and condition.op not in (ops.INTEGER, ops.EQ, ops.NE):
            by_parameter[variables[0]].append(condition)
        elif variables:
            joint.append(condition)
    ranges = {
        parameter: _solve_range(parameter, own, parameter in integers, context)
        for parameter, own in by_parameter.items()
    }
    domain, constraints = Domain(ranges, frozenset(integers)), []
    for condition in joint:
        if not holds_almost_everywhere(
            condition, domain.get_assumptions(get_free_symbols(condition)) + context.assumptions
        ):
            if condition.op is ops.INTEGER:
                raise InputError(f"{to_text(condition.args[0])} must be an integer, which its priors do not ensure")
            constraints.append(condition)
    return domain._replace(constraints=tuple(constraints))


def _solve_range(variable: Expr, conditions: Sequence[Expr], is_integer: bool, context: SampleContext) -> Interval:
    linear = tuple(each for each in conditions if solve_inequality(each, variable, context.assumptions))
    premises = restrict_to_interior((*linear, *[node(ops.INTEGER, variable)] * is_integer)) + context.assumptions
    nonlinear = (each for each in conditions if each not in linear and not holds_almost_everywhere(each, premises))
    feasibility = context.solve_range(variable, (*linear, *nonlinear))
    interval = Interval(*(bound._replace(value=simplify_for_display(bound.value)) for bound in feasibility.interval))
    if feasibility.is_empty and not (is_integer and interval.low == interval.high and interval.low.is_closed):
        bounds = "; ".join(assumptions_to_text(interval.to_assumptions(variable)))
        raise InputError(f"no range of {to_text(variable)} is left by the priors and the data: {bounds}")
    return interval


def find_truncation(network: Network, conditions: Sequence[Expr], assumptions: Assumptions) -> Expr | None:
    """Return one of `conditions`, or of the user's assumptions, that excludes part of the support of the priors."""
    support = [condition for prior in network.priors for condition in prior.support]
    for prior in network.priors:
        if prior.statement.kind == StatementKind.DENSITY:
            support += (each for each in network.assumptions if depends_on(each, *prior.statement.variables))
    premises = restrict_to_interior(support) + assumptions
    candidates = (each for each in (*conditions, *network.assumptions) if depends_on(each, *network.parameters))
    return next(
        (each for each in candidates if each not in support and not holds_almost_everywhere(each, premises)), None
    )
