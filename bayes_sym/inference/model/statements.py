"""Parse one line of a model into its variables, density and support."""

from __future__ import annotations

import re
from collections.abc import Sequence
from contextlib import suppress

from bayes_sym import distributions
from bayes_sym.algebra.collecting import depends_on
from bayes_sym.core import ops
from bayes_sym.core.expr import ONE, Expr, add, node, symbol
from bayes_sym.core.substitution import replace_subtree, substitute
from bayes_sym.core.traversal import walk
from bayes_sym.inference.model.definition import MixtureTerm, Statement, StatementKind, join_components
from bayes_sym.inference.symbolic.conditions import multiply_by_indicators
from bayes_sym.inference.symbolic.maximization import get_components
from bayes_sym.parsing import read, split_chain
from bayes_sym.printing import to_text
from bayes_sym.runtime.errors import InputError, Unreadable

ARRAY_OPS = (ops.MATMUL, ops.TRANSPOSE, ops.INVERSE, ops.IDENTITY, ops.BLOCKS, ops.DIAGONAL, ops.FILLED)
_FUNCTION_CALL_START = re.compile(r"([A-Za-z]+)\}?\s*(?:\\left)?\(")


def rewrite_mixture(text: str) -> str:
    """Rewrite `t ~ 0.3 Beta(1, 2) + ...` as `p(t) = 0.3 Beta(t; 1, 2) + ...`. Return any other `text` unchanged."""
    sides = split_chain(text)
    if len(sides) < 2 or sides[1].sign != "~":
        return text
    with suppress(Unreadable):
        read(text)
        return text
    variable, right_side = sides[0].text.partition("|")[0], text[sides[1].start :]

    def insert_variable(match: re.Match[str]) -> str:
        is_family = match[1] != "exp" and distributions.find_family(match[1])
        return f"{match[0]}{variable}; " if is_family else match[0]

    density = _FUNCTION_CALL_START.sub(insert_variable, right_side)
    return f"p({sides[0].text}) = {density}" if density != right_side and "+" in right_side else text


def get_variables(expr: Expr) -> tuple[tuple[Expr, ...], tuple[Expr, ...]]:
    """Return the variables whose distribution `expr` states, and those on which it is conditional."""
    if expr.op is ops.DISTRIBUTED_AS:
        return get_components(expr.args[0]), expr.args[2:]
    if expr.op not in (ops.EQ, ops.PROPTO):
        return (), ()
    left = expr.args[0]
    if left.op is ops.MUL and len(left.args) == 2:  # p(p), where p is also the parameter
        return get_components(left.args[1]), ()
    if left.op is not ops.APPLY:
        return (), ()
    args = [arg.args[1] if arg.op is ops.EQ else arg for arg in left.args]  # P(X = x)
    bar_index = next((index for index, arg in enumerate(args) if arg.op is ops.BAR), len(args))
    return tuple(args[:bar_index]), tuple(arg for arg in args[bar_index:] if arg.op is ops.SYMBOL)


def is_network_notation(exprs: Sequence[Expr], assumptions: Sequence[Expr]) -> bool:
    """Return whether the likelihood `exprs[0]` or a prior in `exprs[1:]` has matrix notation or an indexed variable."""
    variables = [variable for expr in exprs[1:] for variable in get_variables(expr)[0]]
    return (
        any(re.search(r"_[ijkg]$", variable.name) for variable in variables)
        or any(assumption.op is ops.SHAPE for assumption in assumptions)
        or any(part.op in ARRAY_OPS for expr in exprs for part in walk(expr))
        or any(_has_array_parameter(expr.args[1]) for expr in exprs if expr.op is ops.DISTRIBUTED_AS)
    )


def _has_array_parameter(distribution: Expr) -> bool:
    family = distributions.find_family(distribution.name)
    has_array = any(part.op is ops.TUPLE or part == symbol("I") for part in walk(distribution))
    return has_array and family is not None and family.name == "Normal"


def create_statement_error(text: str) -> InputError:
    """Return the error for the line `text`, which does not give the distribution of a variable."""
    if re.match(r"\s*(?:\\?pi|π)\s*(?:~|\\sim)", text):
        return InputError("pi is the constant; assume '0 < pi < 1' to make it a parameter, or give it another letter")
    examples = r"'x ~ Poisson(theta)', 'p(x|theta) = ...' or, for a flat prior, 'p(theta) \propto 1'"
    return InputError(f"expected a line such as {examples}, not '{text[:80]}'")


def build_statement(expr: Expr, text: str) -> Statement:
    """Return the statement for the parsed line `expr`. `text` is its source, for error messages."""
    variables, conditioning_variables = get_variables(expr)
    if not variables or any(variable.op is not ops.SYMBOL for variable in variables):
        raise create_statement_error(text)
    if expr.op is ops.DISTRIBUTED_AS:
        family = distributions.resolve_distribution(expr.args[1])
        if len(variables) == 1:
            variables = _expand_vector(variables[0], family)
        return build_family_statement(variables, family, conditioning_variables)
    conditions = distributions.expand_densities(expr.args[1])[1]
    terms = tuple(map(_build_mixture_term, _split_mixture(expr.args[1], variables)))
    for part in (part for term in terms for part in walk(term.density)):
        if part.op in (ops.APPLY, ops.INDEX):
            raise InputError(f"'{to_text(part)}' is neither a known function nor the density of a known family")
    kind = StatementKind.DENSITY if expr.op is ops.EQ else StatementKind.PROPORTIONAL
    return Statement(expr, variables, conditioning_variables, terms, conditions, kind)


def build_family_statement(
    variables: tuple[Expr, ...], family: Expr, conditioning_variables: tuple[Expr, ...] = ()
) -> Statement:
    """Return the statement `variables ~ family`."""
    point = join_components(variables)
    term = MixtureTerm(distributions.build_density(family, point), distributions.build_support(family, point))
    expr = node(ops.DISTRIBUTED_AS, point, distributions.label_parameters(family))
    return Statement(
        expr,
        variables,
        conditioning_variables,
        (term,),
        distributions.build_parameter_conditions(family),
        StatementKind.FAMILY,
    )


def expand_vector_parameters(exprs: Sequence[Expr]) -> tuple[Expr, ...]:
    """Replace `p` by `(p_1, p_2, p_3)` in `exprs`, given a prior such as `p ~ Dirichlet(1, 2, 3)` in `exprs[1:]`."""
    vectors: dict[str, Expr] = {}
    for expr in exprs[1:]:
        if expr.op is ops.DISTRIBUTED_AS and expr.args[0].op is ops.SYMBOL:
            components = _expand_vector(expr.args[0], distributions.resolve_distribution(expr.args[1]))
            if len(components) > 1:
                vectors[expr.args[0].name] = node(ops.TUPLE, *components)
    return tuple(substitute(expr, vectors) for expr in exprs)


def merge_mixture_terms(terms: Sequence[MixtureTerm]) -> MixtureTerm:
    """Return the sum of `terms` on their common support, with an indicator for each further condition."""
    common = tuple(condition for condition in terms[0].support if all(condition in term.support for term in terms))
    if any(condition.op is ops.INTEGER and condition not in common for term in terms for condition in term.support):
        raise InputError("a mixture cannot join a discrete distribution and a continuous one")
    densities = (
        multiply_by_indicators(density, (condition for condition in support if condition not in common))
        for density, support in terms
    )
    return MixtureTerm(add(*densities), common)


def _expand_vector(variable: Expr, family: Expr) -> tuple[Expr, ...]:
    """Return a subscripted symbol for each component of `variable`, if `family` is a distribution of vectors."""
    if family.name not in ("Dirichlet", "Multinomial") or family.args[-1].op is not ops.TUPLE:
        return (variable,)
    return tuple(symbol(f"{variable.name}_{index}") for index in range(1, len(family.args[-1].args) + 1))


def _split_mixture(density: Expr, variables: Sequence[Expr]) -> list[Expr]:
    """Return the terms of a mixture. A difference is not split, because its terms are not densities."""
    if density.op is ops.ADD and all(term.op is not ops.NEG for term in density.args):
        return list(density.args)
    factors = [arg for arg in density.args if depends_on(arg, *variables)]
    if len(factors) == 1 and (density.op is ops.MUL or density.op is ops.DIV and factors[0] == density.args[0]):
        return [replace_subtree(density, factors[0], term) for term in _split_mixture(factors[0], variables)]
    return [density]


def _build_mixture_term(term: Expr) -> MixtureTerm:
    """Return the density `term` with the support that its indicator factors and named densities imply."""
    support: list[Expr] = []
    for factor in _get_numerator_factors(term):
        if factor.op is ops.CALL and factor.name == "indicator":
            relation = factor.args[0]
            support += relation.args if relation.op is ops.AND else (relation,)
            term = replace_subtree(term, factor, ONE)
        elif factor.op is ops.APPLY and distributions.expand_densities(factor)[0] != factor:
            point = distributions.split_point(factor)[0]
            support += distributions.build_support(distributions.resolve_distribution(factor), point) if point else ()
    return MixtureTerm(distributions.expand_densities(term)[0], tuple(support))


def _get_numerator_factors(expr: Expr) -> list[Expr]:
    if expr.op not in (ops.MUL, ops.DIV):
        return [expr]
    args = expr.args if expr.op is ops.MUL else expr.args[:1]
    return [factor for arg in args for factor in _get_numerator_factors(arg)]
