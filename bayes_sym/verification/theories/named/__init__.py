"""Claims about random variables with named distributions, which reduce to claims about sums and integrals."""

from collections.abc import Iterable

from bayes_sym.core import ops
from bayes_sym.core.expr import Expr


def has_named_distribution(assumptions: Iterable[Expr]) -> bool:
    """Return whether one of `assumptions` gives a distribution, in a problem without matrices."""
    statement_ops = {(item.args[0] if item.op is ops.FORALL else item).op for item in assumptions}
    return ops.DISTRIBUTED_AS in statement_ops and ops.SHAPE not in statement_ops
