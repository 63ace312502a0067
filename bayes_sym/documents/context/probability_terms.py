"""Recognize the terms of a formula that are probabilities, densities, moments or information measures."""

import re

from bayes_sym.core import ops
from bayes_sym.core.expr import Expr
from bayes_sym.core.probability.operators import CONDITION_BAR, INFORMATION_MEASURES, is_moment, is_support_sum
from bayes_sym.core.traversal import get_nodes, walk
from bayes_sym.documents.context.densities import is_density
from bayes_sym.documents.context.quantities import get_base_name

_DENSITY_LETTERS = ("p", "q", "P", "Q")
_VALUE_SET = re.compile(r".*(?:Val|[Ss]upp).*|\s*(?:\\math(?:cal|scr)[\s{]*[A-Z][\s}]*|[^\x00-\x7f])\s*")


def is_probability_term(expr: Expr) -> bool:
    """Return whether `expr` is written like a probability, a density, a moment or an information measure."""
    if expr.op is not ops.APPLY:
        return is_moment(expr)
    has_density_form = (
        get_base_name(expr) in _DENSITY_LETTERS or CONDITION_BAR in expr.args or expr.name[:3] in ("f_X", "f_Y")
    )
    return (has_density_form and not is_density(expr)) or is_moment(expr) or expr.name in INFORMATION_MEASURES


def has_probability_terms(expr: Expr) -> bool:
    """Return whether the probability theory applies to `expr`. A sum over a named set is not one over a support."""
    set_sums = (part for part in walk(expr) if part.op in (ops.SUM, ops.INTEGRAL) and part.args[2].op is ops.UNSTATED)
    has_named_set = any(part.args[2].name and not _is_value_set_sum(part) for part in set_sums)
    return not has_named_set and any(map(is_probability_term, get_nodes(expr)))


def _is_value_set_sum(binder: Expr) -> bool:
    """Return whether `binder` runs over Val(X) or 𝒳. A plain X may as well be a data set or an event."""
    return is_support_sum(binder) and bool(_VALUE_SET.fullmatch(binder.args[2].name))


def is_probability_identity(quantity: Expr, other_side: Expr) -> bool:
    """Return whether an equation for the conditional probability `quantity` is a claim, as Bayes' rule is."""
    if is_moment(quantity) or CONDITION_BAR not in quantity.args or not has_probability_terms(other_side):
        return False
    return set(list_variables(other_side)) == set(list_variables(quantity))


def list_variables(claim: Expr) -> list[Expr]:
    """Return the names inside the probability terms of `claim`, except those that also occur as coefficients."""
    terms = [part for part in walk(claim) if is_probability_term(part)]
    names = {leaf for term in terms for arg in term.args for leaf in get_nodes(arg) if leaf.op is ops.SYMBOL}
    capitals = {name for name in names if get_base_name(name)[0].isupper()}
    return sorted(capitals if len(capitals) > 1 and all(map(is_moment, terms)) else names)
