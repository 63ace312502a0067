"""The layout of a piecewise definition: `cases(value, condition, ..., [default value])`.

A condition is a comparison or a conjunction of comparisons. The first branch whose condition holds gives the value;
where none does, and there is no default, the value is undefined.
"""

from typing import NamedTuple

from bayes_sym.core import ops
from bayes_sym.core.expr import Expr


class Case(NamedTuple):
    value: Expr
    comparisons: tuple[Expr, ...]  # all must hold; empty for the default


def split_cases(cases: Expr) -> list[Case]:
    """Return the branches of the `cases` call, in order."""
    values, conditions = cases.args[::2], cases.args[1::2]
    comparisons = [condition.args if condition.op is ops.AND else (condition,) for condition in conditions]
    return [Case(*pair) for pair in zip(values, [*comparisons, ()], strict=False)]
