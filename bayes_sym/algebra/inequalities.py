"""The direction and strictness of an inequality."""

from bayes_sym.core import ops
from bayes_sym.core.expr import Expr

INEQUALITIES = (ops.LT, ops.LE, ops.GT, ops.GE)
_STRICT = {ops.LE: ops.LT, ops.GE: ops.GT}


def make_strict(assumption: Expr) -> Expr:
    """Return `assumption` with <= replaced by <, or >= by >."""
    return assumption._replace(op=_STRICT[assumption.op]) if assumption.op in _STRICT else assumption


def orient_inequality(inequality: Expr) -> tuple[Expr, Expr, bool]:
    """Return the smaller side, the larger side, and whether `inequality` allows them to be equal."""
    smaller, larger = inequality.args if inequality.op in (ops.LT, ops.LE) else inequality.args[::-1]
    return smaller, larger, inequality.op in _STRICT
