"""Build a `Model` from the text of a likelihood, its priors and its assumptions."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Sequence
from itertools import product

from bayes_sym import numeric
from bayes_sym.algebra.collecting import depends_on
from bayes_sym.algebra.terms import split_product
from bayes_sym.core import ops
from bayes_sym.core.expr import ONE, ZERO, Expr, call, node, number, symbol
from bayes_sym.core.substitution import create_fresh_symbol, replace_subtree, substitute
from bayes_sym.core.traversal import get_free_symbols, walk
from bayes_sym.inference.model.covariates import find_indexed_symbols, separate_conditions
from bayes_sym.inference.model.definition import MixtureTerm, Model, NetworkRequiredError, Statement, StatementKind
from bayes_sym.inference.model.statements import (
    build_statement,
    create_statement_error,
    expand_vector_parameters,
    get_variables,
    is_network_notation,
    merge_mixture_terms,
    rewrite_mixture,
)
from bayes_sym.inference.symbolic.conditions import Assumptions
from bayes_sym.inference.symbolic.maximization import get_components
from bayes_sym.parsing import Interpretation, read, read_problem
from bayes_sym.printing import to_text
from bayes_sym.runtime.errors import InputError

ColumnFinder = Callable[[Sequence[str]], Collection[str]]


def parse_model(
    likelihood: str, priors: Sequence[str], parameter: str | None, assume: Sequence[str], find_columns: ColumnFinder
) -> Model:
    """Parse a model. `find_columns` returns those of the names passed to it that are columns of the data."""
    texts = [likelihood, *priors]
    exprs, assumptions = parse_lines([rewrite_mixture(text) for text in texts], assume)
    if is_network_notation(exprs, assumptions):
        raise NetworkRequiredError("the model has a vector, or a parameter for each group")
    requested = get_components(read(parameter)) if parameter else ()
    indexed = find_indexed_symbols(exprs, get_variables(exprs[0])[0], requested, assumptions)
    exprs, assumptions = (tuple(substitute(expr, indexed) for expr in group) for group in (exprs, assumptions))
    substitutions = name_squared_parameter(requested, exprs, assumptions)
    for equation in substitutions:
        exprs, assumptions, requested = (
            tuple(substitute_square(expr, *equation.args) for expr in group)
            for group in (exprs, assumptions, requested)
        )
    statements = tuple(map(build_statement, expand_vector_parameters(exprs), texts))
    likelihood_statement, *prior_statements = statements
    if likelihood_statement.kind == StatementKind.PROPORTIONAL:
        raise InputError("the likelihood needs its whole density, after =: a dropped factor may hold the parameter")
    observed, (density, support) = likelihood_statement.variables, merge_mixture_terms(likelihood_statement.terms)
    declared = (*requested, *(variable for statement in prior_statements for variable in statement.variables))
    covariates = _find_covariates(density, observed, declared, indexed.values(), find_columns)
    columns = observed + covariates
    _check_symbols(statements, assumptions, columns)
    names = get_free_symbols(node(ops.TUPLE, density, *support, *assumptions)) - {column.name for column in columns}
    parameters = _select_parameters(requested, likelihood_statement, prior_statements, names)
    family_conditions = [condition for statement in statements for condition in statement.conditions]
    implied = (*support, *separate_conditions(family_conditions, covariates, parameters))
    groups = _partition_assumptions(merge_assumptions(assumptions, implied, parameters + columns), columns, parameters)
    prior = _multiply_priors(prior_statements)
    model = Model(observed, covariates, parameters, density, prior, *groups, statements, substitutions)
    _check_parameters(model)
    return model


def parse_lines(texts: Sequence[str], assume: Sequence[str]) -> tuple[tuple[Expr, ...], Assumptions]:
    """Return the expressions and assumptions of the parse with the fewest unknown functions on right-hand sides."""

    def count_unknown_functions(reading: Interpretation) -> int:
        return sum(part.op is ops.APPLY for expr in reading.exprs for arg in expr.args[1:] for part in walk(arg))

    for text in texts:
        if text.strip().isalpha():  # a word such as "flat", for which the parser's error would not show the syntax
            raise create_statement_error(text)
    reading = min(read_problem(texts, assume).interpretations, key=count_unknown_functions)
    # The statements themselves say what is random and what is a density.
    return reading.exprs, tuple(each for each in reading.assumptions if each.op not in (ops.DECLARED, ops.RANDOM))


def name_squared_parameter(requested: Sequence[Expr], exprs: Sequence[Expr], assumptions: Assumptions) -> Assumptions:
    """Return an equation such as v = sigma^2 for the first parameter that is given as a power, if there is one."""
    parameters = (*requested, *(variable for expr in exprs[1:] for variable in get_variables(expr)[0]))
    square = next((parameter for parameter in parameters if parameter.op is ops.POW), None)
    return (node(ops.EQ, create_fresh_symbol("v", *exprs, *assumptions), square),) if square else ()


def substitute_square(expr: Expr, replacement: Expr, square: Expr) -> Expr:
    """Return `expr` with `replacement` for `square`, and its square root for the base of `square`."""
    base, exponent = square.args
    if base.op is not ops.SYMBOL or exponent != number(2):
        raise InputError(f"a parameter must be a symbol or its square, not {to_text(square)}")
    if expr == node(ops.GT, base, 0):
        return node(ops.GT, replacement, 0)
    return substitute(replace_subtree(expr, square, replacement), {base.name: call("sqrt", replacement)})


def _find_covariates(
    density: Expr,
    observed: tuple[Expr, ...],
    parameters: tuple[Expr, ...],
    indexed: Collection[Expr],
    find_columns: ColumnFinder,
) -> tuple[Expr, ...]:
    """Return the symbols of `density` that are in `indexed`, name a column of the data, or are `x`, `x_1`, ..."""
    names = sorted(get_free_symbols(density) - {variable.name for variable in observed + parameters})
    has_constants = len(names) > (0 if parameters else 1)
    columns = find_columns([*names, *(variable.name for variable in observed)]) if has_constants else ()
    return tuple(
        symbol(name) for name in names if name in columns or symbol(name) in indexed or re.fullmatch(r"x(_\d+)?", name)
    )


def _check_symbols(statements: Sequence[Statement], assumptions: Assumptions, columns: Sequence[Expr]) -> None:
    """Raise `InputError` for a prior that depends on `columns`, or an assumption that cannot affect the model."""
    for statement in statements[1:]:
        if used_columns := [column.name for column in columns if depends_on(statement.expr, column)]:
            raise InputError(f"the prior depends on {used_columns[0]}, which has one value for each observation")
    names = get_free_symbols(node(ops.TUPLE, *(statement.expr for statement in statements)))
    for _ in assumptions:
        names = names.union(*(get_free_symbols(other) for other in assumptions if get_free_symbols(other) & names))
    for assumption in assumptions:
        if get_free_symbols(assumption) - names:
            raise InputError(f"the assumption {to_text(assumption)} contains no symbol of the likelihood or the prior")


def _select_parameters(
    requested: tuple[Expr, ...], likelihood: Statement, priors: Sequence[Statement], names: set[str]
) -> tuple[Expr, ...]:
    """Return the parameters among `names`.

    In order of precedence they are `requested`, the priors' variables, the likelihood's conditioning variables,
    `theta`, or all of `names`.
    """
    prior_variables = tuple(variable for prior in priors for variable in prior.variables)
    conditioning_variables = tuple(variable for variable in likelihood.conditioning_variables if variable.name in names)
    symbols = dict.fromkeys(part for part in walk(likelihood.expr) if part.op is ops.SYMBOL and part.name in names)
    default = (symbol("theta"),) if "theta" in names else tuple(symbols)
    parameters = requested or prior_variables or conditioning_variables or default
    if not parameters:
        raise InputError("the likelihood has no parameter: it has no symbol other than the columns of the data")
    if priors and sorted(parameters) != sorted(prior_variables):
        actual, expected = (", ".join(map(to_text, group)) for group in (prior_variables, parameters))
        raise InputError(f"the prior is about {actual}, but it must be about each of {expected} once")
    for parameter in parameters:
        if parameter.name not in names and any(depends_on(prior.expr.args[1], parameter) for prior in priors):
            raise NetworkRequiredError(f"{to_text(parameter)} enters only through a prior")
        if parameter.op is not ops.SYMBOL or parameter.name not in names:
            raise InputError(f"the likelihood does not depend on the parameter {to_text(parameter)}")
    return parameters


def merge_assumptions(explicit: Assumptions, implied: Assumptions, variables: Sequence[Expr]) -> Assumptions:
    """Return `explicit` and `implied`, after positivity assumptions for otherwise unconstrained hyperparameters.

    These are the factors, other than `variables`, of a product such as sigma^2 or t*theta that must be positive.
    """
    merged = tuple(dict.fromkeys(explicit + implied))
    sign_conditions = [
        condition
        for condition in implied
        if condition not in explicit
        and condition.op in (ops.GT, ops.GE)
        and condition.args[1] == ZERO
        and condition.args[0].args
    ]
    constrained = node(ops.TUPLE, *(each for each in merged if each not in sign_conditions), *variables)
    factors = dict.fromkeys(base for condition in sign_conditions for base in split_product(condition.args[0])[1])
    unconstrained = (factor for factor in factors if factor.op is ops.SYMBOL and not depends_on(constrained, factor))
    return (*(node(ops.GT, factor, 0) for factor in unconstrained), *merged)


def _partition_assumptions(
    assumptions: Assumptions, columns: Sequence[Expr], parameters: Sequence[Expr]
) -> tuple[Assumptions, Assumptions, Assumptions]:
    """Return the assumptions on `columns`, the others on `parameters`, and those on the hyperparameters alone."""
    for assumption in assumptions:
        if not get_free_symbols(assumption) and numeric.evaluate_assumption(assumption, {}) is False:
            raise InputError(f"the model needs {to_text(assumption)}, which is false: check the families' parameters")
    support = tuple(each for each in assumptions if depends_on(each, *columns))
    constraints = tuple(each for each in assumptions if each not in support and depends_on(each, *parameters))
    others = tuple(each for each in assumptions if each not in support + constraints and get_free_symbols(each))
    return support, constraints, others


def _multiply_priors(priors: Sequence[Statement]) -> tuple[MixtureTerm, ...]:
    """Return the mixture terms of the product of `priors`."""
    terms = [MixtureTerm(ONE)] if priors else []
    for prior in priors:
        terms = [
            MixtureTerm(left.density * right.density, left.support + right.support)
            for left, right in product(terms, prior.terms)
        ]
    return tuple(terms)


def _check_parameters(model: Model) -> None:
    """Raise `InputError` for an integer parameter, or a joint mixture prior whose supports differ."""
    constraints = (*model.constraints, *(condition for term in model.prior for condition in term.support))
    if any(constraint.op is ops.INTEGER for constraint in constraints):
        raise NetworkRequiredError("a parameter is an integer")
    if len(model.parameters) > 1 and any(term.support != model.prior[0].support for term in model.prior):
        raise InputError("with several parameters, the components of a mixture prior must have the same support")
