"""Replace the density of a censored observation by the probability of the range in which it lies."""

from __future__ import annotations

from bayes_sym import distributions
from bayes_sym.algebra import simplify_for_display
from bayes_sym.algebra.collecting import depends_on
from bayes_sym.algebra.intervals import exclude_variables, find_range, solve_inequality
from bayes_sym.core import ops
from bayes_sym.core.expr import ONE, Expr, add, get_rational_value, node, number
from bayes_sym.core.substitution import create_fresh_symbol, substitute
from bayes_sym.inference.model.definition import StatementKind
from bayes_sym.inference.network.definition import Factor, Rows
from bayes_sym.inference.symbolic.conditions import Assumptions, restrict_to_interior
from bayes_sym.inference.symbolic.integration import integrate
from bayes_sym.printing import to_text
from bayes_sym.runtime.errors import InputError

_MAX_SUMMED_TERM_COUNT = 200


def split_censored_rows(
    factor: Factor, rows: Rows, censoring: dict[int, int], parameters: tuple[Expr, ...], assumptions: Assumptions
) -> list[Factor]:
    """Return `factor` for its exact `rows`, and a factor for each side on which `censoring` marks rows."""
    exact_indices = [index for index in range(rows.size) if index not in censoring]
    factors = [factor._replace(rows=rows.select(exact_indices))] if exact_indices else []
    if len(factor.statement.variables) > 1:
        raise InputError("censoring is supported only for a scalar observation")
    variable = factor.statement.variables[0]
    for side in dict.fromkeys(censoring.values()):
        selected = rows.select([index for index, each in censoring.items() if each == side])
        _check_support(factor, side, parameters)
        if node(ops.INTEGER, variable) not in factor.support:
            probability = _integrate_tail(factor, side, assumptions)
            factors.append(_rename_observation(factor._replace(density=probability, rows=selected), side))
            continue
        for value in dict.fromkeys(selected.columns[variable.name]):
            indices = [index for index, each in enumerate(selected.columns[variable.name]) if each == value]
            probability = _sum_tail(factor, side, int(value))
            factors.append(
                _rename_observation(factor._replace(density=probability, rows=selected.select(indices)), side)
            )
    return factors


def _check_support(factor: Factor, side: int, parameters: tuple[Expr, ...]) -> None:
    """Raise `InputError` if a parameter can move the support wholly past the censoring point, to the side `side`."""
    for condition in (condition for condition in factor.support if depends_on(condition, *parameters)):
        interval = solve_inequality(condition, factor.statement.variables[0])
        if interval is None or interval[side < 0].is_finite:
            raise InputError(f"censoring is not supported where a parameter bounds the support by {to_text(condition)}")


def _integrate_tail(factor: Factor, side: int, assumptions: Assumptions) -> Expr:
    statement = factor.statement
    variable = statement.variables[0]
    if statement.kind == StatementKind.FAMILY:
        family = distributions.resolve_distribution(statement.expr.args[1])
        if survival := distributions.build_survival(family, variable):
            return survival if side > 0 else 1 - survival
    support = factor.support + tuple(each for each in assumptions if depends_on(each, variable))
    low, high = find_range(variable, support).limits
    dummy = create_fresh_symbol("t", statement.expr, *assumptions)
    premises = restrict_to_interior((*support, *statement.conditions, *exclude_variables(assumptions, variable)))
    limits = (variable, high) if side > 0 else (low, variable)
    tail = integrate(substitute(factor.density, {variable.name: dummy}), dummy, *limits, premises)
    if tail.value is None:
        raise InputError(f"censoring needs the distribution function of {variable.name}, and no closed form was found")
    return tail.value


def _sum_tail(factor: Factor, side: int, value: int) -> Expr:
    """Return the probability of a count of at least `value` if `side` is 1, or of at most `value` if it is -1."""
    variable = factor.statement.variables[0]
    low = get_rational_value(find_range(variable, factor.support).low.value)
    if low is None or value - low > _MAX_SUMMED_TERM_COUNT:
        raise InputError(f"a censored count must be within {_MAX_SUMMED_TERM_COUNT} of a constant least value")
    counts = range(int(low), value + (side < 0))
    total = simplify_for_display(add(*(substitute(factor.density, {variable.name: number(k)}) for k in counts)))
    return total if side < 0 else ONE - total


def _rename_observation(factor: Factor, side: int) -> Factor:
    """Give the censoring points a column and a count of their own."""
    variable, size, rows = factor.statement.variables[0], factor.size, factor.rows
    assert size is not None and rows is not None
    point = create_fresh_symbol("c" if side > 0 else "d", factor.density, factor.statement.expr)
    renaming = {variable.name: point}
    columns = {point.name if name == variable.name else name: column for name, column in rows.columns.items()}
    return factor._replace(
        statement=factor.statement._replace(variables=(point,)),
        is_censored=True,
        density=substitute(factor.density, renaming),
        support=tuple(substitute(each, renaming) for each in factor.support),
        size=create_fresh_symbol(f"{size.name[0]}_{point.name}", factor.density),
        columns=tuple(substitute(column, renaming) for column in factor.columns),
        rows=rows._replace(columns=columns),
    )
