"""Reject a model whose densities are negative or not normalized, and data outside its support."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from itertools import islice

from flint import fmpq

from bayes_sym import kernel, numeric, tactics
from bayes_sym.algebra.collecting import depends_on
from bayes_sym.algebra.intervals import ParameterRangeError, exclude_variables, solve_inequality
from bayes_sym.core import ops
from bayes_sym.core.expr import Expr, add, node, symbol
from bayes_sym.core.traversal import get_free_symbols
from bayes_sym.inference.model.definition import MixtureTerm, Model, Statement, StatementKind
from bayes_sym.inference.model.sample import Sample
from bayes_sym.inference.results.decimals import approximate_value
from bayes_sym.inference.symbolic.conditions import Assumptions
from bayes_sym.inference.symbolic.integration import integrate_over_support
from bayes_sym.inference.symbolic.sample_context import Point, SampleContext
from bayes_sym.inference.symbolic.search_timeout import limit_search_time
from bayes_sym.printing import assumptions_to_text, to_text
from bayes_sym.runtime.errors import InputError

_NORMALIZATION_DIGITS = 8
_SIGN_POINT_COUNT = 60


def validate_model(model: Model) -> None:
    """Raise `InputError` for contradictory assumptions, a negative density, or a density whose total is not 1."""
    if model.hyperparameters and kernel.is_contradictory(model.assumptions):
        raise InputError(f"the assumptions contradict each other: {'; '.join(assumptions_to_text(model.assumptions))}")
    likelihood, *priors = model.statements
    for statement in model.statements:
        if statement.kind != StatementKind.FAMILY:
            check_sign("likelihood" if statement is likelihood else "prior", statement, model.all_assumptions)
    if likelihood.kind == StatementKind.DENSITY and len(model.observed) == 1:
        [variable] = model.observed
        context = model.build_context(*model.parameters, *model.covariates)
        hint = (
            f"give the support with --assume, such as '{variable.name} > 0', and '{variable.name} integer' for a count"
        )
        terms, assumptions = (MixtureTerm(model.density),), model.support + context.assumptions
        check_normalization("likelihood", terms, variable, assumptions, context, hint)
    for prior in priors:
        if prior.kind == StatementKind.DENSITY and len(prior.variables) == 1:
            [variable] = prior.variables
            context = model.build_context(*(other for other in model.parameters if other != variable))
            context = context._replace(assumptions=exclude_variables(context.assumptions, variable))
            hint = "give its range with --assume, or write \\propto in place of ="
            check_normalization("prior", prior.terms, variable, model.constraints + model.assumptions, context, hint)


def validate_rows(conditions: Assumptions, sample: Sample) -> None:
    """Raise `InputError` for an observation that violates one of `conditions` on the data columns alone."""
    for condition in conditions:
        names = sorted(get_free_symbols(condition))
        if not names or not set(names) <= sample.columns.keys():
            continue
        for index in _select_critical_rows(condition, names, sample):
            if numeric.evaluate_assumption(condition, row := sample.get_row(index)) is False:
                values = ", ".join(f"{name} = {numeric.format_decimal(row[name], 15)}" for name in names)
                location = sample.format_location(index)
                raise InputError(f"{location}: {values} is outside the support, which needs {to_text(condition)}")


def _select_critical_rows(condition: Expr, names: Sequence[str], sample: Sample) -> list[int]:
    """Return row indices such that `condition`, on the columns `names`, holds in all rows if it holds in these."""
    indices, column = [index for index, _ in sample.distinct_rows], sample.columns[names[0]]
    if condition.op is ops.INTEGER and condition.args[0].op is ops.SYMBOL:
        return [index for index in indices if column[index].q != 1]
    if len(names) == 1 and solve_inequality(condition, symbol(names[0])):
        return [min(indices, key=column.__getitem__), max(indices, key=column.__getitem__)]
    return indices


def check_sign(role: str, statement: Statement, premises: Assumptions) -> None:
    """Raise `InputError` if the density of `statement` is negative at a sample point that satisfies `premises`."""
    density, support = add(*(term.density for term in statement.terms)), statement.terms[0].support
    assumptions = premises + support
    if any(term.support != support for term in statement.terms) or tactics.prove(node(ops.GE, density, 0), assumptions):
        return
    for point in islice(numeric.sample_points((density,), assumptions), _SIGN_POINT_COUNT):
        if numeric.evaluate_assumption(node(ops.LT, density, 0), point):
            location = numeric.format_point(point, (density,))
            raise ParameterRangeError(f"the {role} is negative at {location}: narrow its range with --assume")


def check_normalization(
    role: str, terms: Sequence[MixtureTerm], variable: Expr, assumptions: Assumptions, context: SampleContext, hint: str
) -> None:
    """Raise `InputError`, ending in `hint`, if the total of `terms` over `variable` is not 1 at a sample point."""
    total = add(*(integrate_over_support(term.density, variable, assumptions + term.support) for term in terms))
    for point in context.generate_points(count=2):
        if error := _find_normalization_error(total, point):
            support = "; ".join(assumptions_to_text(tuple(each for each in assumptions if depends_on(each, variable))))
            values = ", ".join(
                f"{unknown.name} = {numeric.format_value(point[unknown.name])}" for unknown in context.unknowns
            )
            location = (support or f"all real {variable.name}") + (f" (at {values})" if values else "")
            raise ParameterRangeError(f"the {role} {error} over {location}: {hint}")


def _find_normalization_error(total: Expr, point: Point) -> str:
    """Return how `total` differs from 1 at `point`, or an empty string if it is 1 or cannot be computed."""
    with limit_search_time(0.1), suppress(numeric.UnknownValueError):
        try:
            value = approximate_value(total, point, _NORMALIZATION_DIGITS)
        except numeric.DivergenceError:
            return "has no finite total"
        except numeric.UndefinedError:
            return "is undefined in places"
        if abs(value - 1) > fmpq(1, 10 ** (_NORMALIZATION_DIGITS - 1)):
            return f"{'sums' if total.op is ops.SUM else 'integrates'} to {numeric.format_decimal(value)}, not 1,"
    return ""
