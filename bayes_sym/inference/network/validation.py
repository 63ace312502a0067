"""Reject a network with a density, given as a formula, that is negative or not normalized."""

from __future__ import annotations

from bayes_sym.algebra.collecting import depends_on
from bayes_sym.core.expr import symbol
from bayes_sym.core.traversal import get_free_symbols
from bayes_sym.inference.model.definition import StatementKind
from bayes_sym.inference.model.validation import check_normalization, check_sign
from bayes_sym.inference.network.definition import Network
from bayes_sym.inference.network.ranges import list_conditions, list_constant_assumptions, list_shared_conditions
from bayes_sym.inference.symbolic.conditions import restrict_to_interior
from bayes_sym.inference.symbolic.sample_context import SampleContext


def validate_network(network: Network) -> None:
    conditions = list_conditions(network)
    shared = list_shared_conditions(network, conditions) + list_constant_assumptions(network, conditions)
    for index, factor in enumerate(network.factors):
        statement, role = factor.statement, "likelihood" if factor.is_likelihood else "prior"
        if statement.kind == StatementKind.FAMILY or factor.is_censored:
            continue
        premises = tuple(each for each in (*shared, *conditions[index]) if get_free_symbols(each) <= factor.names)
        check_sign(role, statement, premises)
        if statement.kind == StatementKind.DENSITY and len(statement.variables) == 1:
            [variable] = statement.variables
            others = restrict_to_interior(each for each in premises if not depends_on(each, variable))
            context = SampleContext(others, {}, {}, {}, tuple(map(symbol, sorted(factor.names - {variable.name}))))
            support = factor.support + tuple(each for each in network.assumptions if depends_on(each, variable))
            check_normalization(
                role, statement.terms, variable, support + others, context, "give its support with --assume"
            )
