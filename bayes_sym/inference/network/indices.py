"""Remove the subscripts of observations and groups from a model's symbols, and record what they index."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import NamedTuple

from bayes_sym.core import ops
from bayes_sym.core.expr import Expr, node, symbol
from bayes_sym.core.substitution import substitute
from bayes_sym.core.traversal import get_free_symbols, walk
from bayes_sym.inference.model.statements import get_variables
from bayes_sym.printing import to_text
from bayes_sym.runtime.errors import InputError

_NESTED_SUBSCRIPT = re.compile(r"\{([A-Za-z]+)(?:_[a-z]|\[[a-z]\]|\([a-z]\))\}")  # the g_i of theta_{g_i}


class Line(NamedTuple):
    """A likelihood or a prior without subscripts. `subscripts` maps each formerly indexed name to its index."""

    expr: Expr
    subscripts: dict[str, str]

    @property
    def variables(self) -> tuple[Expr, ...]:
        return get_variables(self.expr)[0]


def find_index_letters(likelihoods: Sequence[Expr], priors: Sequence[Expr]) -> set[str]:
    """Return the subscripts that are indices. Others, such as those of `mu_t` and `mu_c`, are part of a name."""

    def list_subscripts(exprs: Sequence[Expr]) -> list[str]:
        return [variable.name.partition("_")[2] for expr in exprs for variable in get_variables(expr)[0]]

    observed = list_subscripts(likelihoods)
    shared = {letter for letter in "knt" if all(subscript in (letter, f"i{letter}") for subscript in observed)}
    letters = {"i", "j", *shared, *({"g", "k"} & set(list_subscripts(priors)))}
    prior_names = [variable.name.partition("_") for expr in priors for variable in get_variables(expr)[0]]
    group_stems = {stem for stem, _, subscript in prior_names if subscript in letters}
    names = (name.partition("_") for expr in likelihoods for name in get_free_symbols(expr))
    return letters | {index for stem, _, index in names if stem in group_stems and index.isalpha() and len(index) == 1}


def remove_subscripts(expr: Expr, letters: set[str]) -> Line:
    """Return `expr` with `theta` for `theta_j`, `y` for `y_ij`, and so on, where the indices are among `letters`."""
    for part in walk(expr):
        if part.op in (ops.INDEX, ops.MEAN):
            raise _create_dependence_error(part)
    names, subscripts, stems = get_free_symbols(expr), {}, {}
    for name in sorted(names):
        stem, _, subscript = name.partition("_")
        if nested := _NESTED_SUBSCRIPT.fullmatch(subscript):
            subscript = nested[1]
        elif re.fullmatch(r"\{[a-z], ?[a-z]\}", subscript):
            subscript = subscript[1] + subscript[-2]
        elif subscript.startswith("{") and not letters.isdisjoint(re.findall("[a-z]+", subscript)):
            raise _create_dependence_error(symbol(name))
        if nested or 0 < len(subscript) <= 2 and set(subscript) <= letters:
            if stem in subscripts or stem in names:
                raise InputError(f"the model uses the name {stem} for two quantities, one of them {name}; rename one")
            subscripts[stem], stems[name] = subscript, symbol(stem)
    return Line(substitute(expr, stems), subscripts)


def _create_dependence_error(part: Expr) -> InputError:
    return InputError(
        f"the model contains {to_text(part)}, but dependence between observations or groups is not supported; "
        "give a known quantity a plain name and its own column of data"
    )


def check_acyclic(priors: Sequence[Line]) -> None:
    """Raise `InputError` if a parameter has two priors, or if the priors depend on each other in a cycle."""
    names = [variable.name for prior in priors for variable in prior.variables]
    if repeated := [name for name in names if names.count(name) > 1]:
        raise InputError(f"{repeated[0]} has more than one prior")
    pending = list(priors)
    while pending:
        unresolved = {variable.name for prior in pending for variable in prior.variables}
        blocked = [prior for prior in pending if _get_parents(prior) & unresolved]
        if len(blocked) == len(pending):
            raise InputError(f"the priors of {', '.join(sorted(unresolved))} depend on each other in a cycle")
        pending = blocked


def _get_parents(prior: Line) -> set[str]:
    names = get_free_symbols(prior.expr.args[1])
    return names if prior.expr.op is ops.DISTRIBUTED_AS else names - get_free_symbols(node(ops.TUPLE, *prior.variables))
