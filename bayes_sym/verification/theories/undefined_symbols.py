"""Detect a symbol that stands for a particular quantity which the problem does not define."""

from collections.abc import Iterable

from bayes_sym.core import ops
from bayes_sym.core.expr import BINDERS, COMPARISONS, Expr
from bayes_sym.core.probability.operators import is_moment
from bayes_sym.core.traversal import get_free_symbols, get_nodes


def find_undefined_symbol(claim: Expr, assumptions: Iterable[Expr]) -> str:
    """Return why `claim` may not be refuted by varying a symbol such as the q of Var(X) = n p q, or "".

    Such a symbol occurs on one side only, in no operator and in no assumption.
    """
    nodes = get_nodes(claim)
    operators = [part for part in nodes if is_moment(part) or part.op in (ops.APPLY, ops.INDEX, ops.MEAN)]
    if claim.op not in COMPARISONS or not operators:
        return ""
    bounds = [bound for part in nodes if part.op in BINDERS for bound in part.args[2:]]
    used_names = {part.name for expr in (*operators, *bounds, *assumptions) for part in get_nodes(expr)}
    left_names, right_names = map(get_free_symbols, claim.args)
    if names := (left_names ^ right_names) - used_names:
        name = min(names)
        return f"it depends on what {name} stands for; define it, or give it a range if it is arbitrary"
    return ""
