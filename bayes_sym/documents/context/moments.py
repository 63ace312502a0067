"""Match the moments and probabilities of a step with the distributions that the document states."""

from typing import NamedTuple

from bayes_sym.core import ops
from bayes_sym.core.expr import BINDERS, COMPARISONS, ZERO, Expr, symbol
from bayes_sym.core.names import append_subscript
from bayes_sym.core.probability.operators import NAMED_OPS, build_operator, is_moment, split_operator
from bayes_sym.core.substitution import replace_subtree
from bayes_sym.core.traversal import get_nodes, walk
from bayes_sym.documents.context.chain import Chain
from bayes_sym.documents.context.densities import has_known_parameterizations
from bayes_sym.documents.context.document import DocumentContext
from bayes_sym.documents.context.prose import count_words_before
from bayes_sym.documents.context.quantities import (
    Assumptions,
    Binders,
    collect_keys,
    get_key,
    has_op,
    is_quantity,
    rewrite_expr,
)
from bayes_sym.parsing.grammar.subscripts import format_label

_MAX_CONNECTIVE_WORDS = 2  # as in "so that"


class DistributionMatch(NamedTuple):
    claim: Expr  # without the conditions, which `statements` account for
    statements: Assumptions  # of the form X ~ ..., without conditions
    is_determined: bool  # whether `statements` fix the value of both sides, so that the claim can be false
    is_immediate: bool  # whether no prose since the statement could have changed the distribution


def match_distributions(claim: Expr, document: DocumentContext, chain: Chain) -> DistributionMatch | None:
    """Return `claim` with the distributions of its variables, or None if it has none or mixes conditions."""
    applications = [part for part in walk(claim) if part.op is ops.APPLY or is_moment(part)]
    if claim.op is ops.APPROX or not applications or not all(map(_is_functional, applications)):
        return None
    operators = list(map(split_operator, applications))
    conditions = operators[0].conditions
    if any(parts.conditions != conditions or parts.subscript for parts in operators):
        return None
    leaves = {
        leaf for parts in operators for item in parts.arguments for leaf in get_nodes(item) if leaf.op in NAMED_OPS
    }
    statements = document.find_distributions(sorted(leaves), chain, conditions)
    if not statements:
        return None
    parameters = frozenset().union(*(collect_keys(statement.args[1]) for statement in statements))
    are_matched = all(
        statement.args[2:] == conditions or (not statement.args[2:] and set(conditions) <= parameters)
        for statement in statements
    )
    if conditions and not are_matched:
        return None
    claim = rewrite_expr(claim, _remove_conditions)
    variable, distribution = statements[0].args[:2]
    explicit_keys = collect_keys(rewrite_expr(claim, lambda part, _: part.args[0] if _is_functional(part) else None))
    explicit_keys -= {get_key(variable)}
    is_immediate = _follows_distribution(chain)
    has_decimals = any(part.op is ops.NUMBER and part.name for part in get_nodes(claim))  # they may be rounded
    is_determined = (
        are_matched
        and claim.op is ops.EQ
        and not has_decimals
        and (is_immediate or bool(parameters))
        and len(statements) == 1
        and all(variable in walk(part) for part in applications)
        and has_known_parameterizations(distribution)
        and explicit_keys <= parameters
        and bool(explicit_keys) == bool(parameters)  # E[X] = 3 is a condition on the parameters
        and not document.find_distributions(sorted(parameters.difference(conditions)), chain)
    )
    statements = tuple(statement.with_args(statement.args[:2]) for statement in statements)
    if variable.op is ops.INDEX:  # the engine takes one element as a variable of its own
        if len(statements) > 1 or has_op(claim, *BINDERS) or sum(leaf.name == variable.name for leaf in leaves) > 1:
            return None
        name = symbol(append_subscript(variable.name, format_label(variable.args)))
        claim, statements = replace_subtree(claim, variable, name), (statements[0].with_args((name, distribution)),)
    return DistributionMatch(claim, statements, is_determined, is_immediate)


def is_expanded_moment(quantity: Expr, other_side: Expr) -> bool:
    """Return whether `quantity` is the moment of a formula, and `other_side` has moments of its parts."""
    if not is_moment(quantity) or all(map(is_quantity, split_operator(quantity).arguments)):
        return False
    names = {part.name for part in get_nodes(quantity) if part.op in NAMED_OPS}
    return any(leaf.name in names for part in walk(other_side) if is_moment(part) for leaf in get_nodes(part))


def remove_shared_measure(expr: Expr) -> Expr:
    """Return `expr` with plain expectations, if all have one subscript and condition, as in E_θ[X] or E[X | θ].

    Linearity then holds alike, unless a variable of the subscript's density also occurs outside an expectation.
    """
    moments = [part for part in walk(expr) if is_moment(part)]
    measures = {split_operator(part)._replace(arguments=()) for part in moments}
    if len(measures) != 1 or not all(part.name == "E" and _is_functional(part) for part in moments):
        return expr
    variables = {item for density in min(measures).subscript for item in split_operator(density).arguments}
    outer_keys = collect_keys(rewrite_expr(expr, lambda part, _: ZERO if is_moment(part) else None))
    if any(variables.intersection(walk(key)) for key in outer_keys):
        return expr
    return rewrite_expr(expr, lambda part, binders: _remove_conditions(part, binders) if is_moment(part) else None)


def _follows_distribution(chain: Chain) -> bool:
    """Return whether only short connectives and other formulas lie between a distribution and `chain`."""
    while (previous := chain.previous) and count_words_before(chain) <= _MAX_CONNECTIVE_WORDS:
        if ops.DISTRIBUTED_AS in previous.statement.relations:
            return True
        chain = previous
    return False


def _is_functional(expr: Expr) -> bool:
    """Return whether `expr` is a moment, or the probability of a comparison."""
    if is_moment(expr):
        return len(split_operator(expr).arguments) == (2 if expr.name == "Cov" else 1)
    return expr.op is ops.APPLY and expr.name == "P" and expr.args[0].op in COMPARISONS


def _remove_conditions(part: Expr, _: Binders) -> Expr | None:
    if not _is_functional(part):
        return None
    arguments = tuple(rewrite_expr(item, _remove_conditions) for item in split_operator(part).arguments)
    return build_operator(part.name, arguments)
