"""Symbols that have one value for each observation, such as the `x_i` of `y_i ~ Poisson(x_i theta)`."""

from __future__ import annotations

import re
from collections.abc import Sequence

from bayes_sym import tactics
from bayes_sym.algebra.collecting import depends_on
from bayes_sym.algebra.terms import join_product, split_product
from bayes_sym.core import ops
from bayes_sym.core.expr import ZERO, Expr, node, symbol
from bayes_sym.core.traversal import get_free_symbols, walk
from bayes_sym.inference.model.definition import NetworkRequiredError
from bayes_sym.printing import to_text
from bayes_sym.runtime.errors import InputError

_DEFAULT_INDICES = ("i", "j")
_INDEX_LETTERS = (*_DEFAULT_INDICES, "k", "n", "t")


def find_indexed_symbols(
    statements: Sequence[Expr], observed: Sequence[Expr], parameters: Sequence[Expr], assumptions: Sequence[Expr]
) -> dict[str, Expr]:
    """Map the name of each symbol that has the observation index as its subscript to the symbol without it.

    `statements` are the likelihood and then the priors. The index is the subscript of `observed`, or `i` or `j`.
    Raises `InputError` for an indexed symbol that is neither the observation nor a covariate.
    """
    likelihood, *priors = statements
    subscripts = {variable.name.partition("_")[2] for variable in observed}
    indices = {*_DEFAULT_INDICES, *subscripts.intersection(_INDEX_LETTERS)}
    reject_other_observations(likelihood, indices)
    model_names = get_free_symbols(node(ops.TUPLE, *statements))
    parameter_names = get_free_symbols(node(ops.TUPLE, *priors, *parameters))
    columns: dict[str, Expr] = {}
    for name in sorted(model_names | get_free_symbols(node(ops.TUPLE, *assumptions))):
        stem, _, subscript = name.rpartition("_")
        if not stem or subscript not in indices:
            continue
        if name in parameter_names or stem in parameter_names or stem == "theta":
            raise NetworkRequiredError(f"{name} is a parameter with one value for each observation")
        if name in model_names and (stem in model_names or symbol(stem) in columns.values()):
            raise InputError(f"the model uses the name {stem} for two quantities, one of them {name}; rename one")
        columns[name] = symbol(stem)
    return columns


def reject_other_observations(likelihood: Expr, indices: set[str]) -> None:
    """Raise `InputError` for a reference such as `y_{i-1}`, `x_{ij}` or `xbar`."""
    for part in walk(likelihood):
        subscript = part.name.partition("_")[2] if part.op is ops.SYMBOL else ""
        is_compound = subscript.startswith("{") and not indices.isdisjoint(re.findall("[a-z]+", subscript))
        is_multiple = re.fullmatch(r"\d+[ij]|[ij]\d+|ij|ik|it", subscript)
        if part.op in (ops.INDEX, ops.MEAN) or is_compound or is_multiple:
            raise InputError(
                f"the likelihood contains {to_text(part)}, but it must describe one independent observation; "
                "give that quantity a plain name and its own column of data"
            )


def separate_conditions(
    conditions: Sequence[Expr], covariates: Sequence[Expr], parameters: Sequence[Expr]
) -> list[Expr]:
    """Return a family's `conditions` with none that contains both a covariate and a parameter.

    `x theta >= 0` becomes `x > 0`, which the data must satisfy, and `theta >= 0`. A condition that always holds is
    removed. Raises `InputError` for any other condition that contains both.
    """
    separated: list[Expr] = []
    for condition in conditions:
        if not (depends_on(condition, *covariates) and depends_on(condition, *parameters)):
            separated.append(condition)
        elif not tactics.prove(condition, ()):
            separated += _separate_product(condition, covariates, parameters)
    return separated


def _separate_product(condition: Expr, covariates: Sequence[Expr], parameters: Sequence[Expr]) -> list[Expr]:
    coefficient, powers = split_product(condition.args[0])
    covariate_powers = {base: exponent for base, exponent in powers.items() if depends_on(base, *covariates)}
    is_sign_condition = condition.op in (ops.GT, ops.GE) and condition.args[1] == ZERO
    if not is_sign_condition or any(depends_on(base, *parameters) for base in covariate_powers):
        raise NetworkRequiredError(f"the condition {to_text(condition)} joins a covariate and a parameter")
    remainder = join_product(coefficient, {base: powers[base] for base in powers if base not in covariate_powers})
    return [*(node(ops.GT, base, 0) for base in covariate_powers), node(condition.op, remainder, 0)]
