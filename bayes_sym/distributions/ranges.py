"""The support of a univariate distribution as a range, and the conditions that its notation implies."""

from __future__ import annotations

from typing import NamedTuple

from bayes_sym.core import ops
from bayes_sym.core.expr import INFINITY, Expr, node, number, symbol
from bayes_sym.distributions.densities import build_parameter_conditions, build_support

_POINT = symbol("#point")


class Range(NamedTuple):
    """The integers from `low` to `high` if `is_discrete`, and otherwise the interval between them."""

    low: Expr
    high: Expr
    is_discrete: bool

    def build_operator(self, body: Expr, variable: Expr) -> Expr:
        """Return the sum or integral of `body` over this range of `variable`."""
        return node(ops.SUM if self.is_discrete else ops.INTEGRAL, body, variable, self.low, self.high)

    def build_bounds(self, point: Expr) -> tuple[Expr, ...]:
        """Return the inequalities for `point`. An interval is taken as open, since its endpoints have probability 0."""
        above, below = (ops.GE, ops.LE) if self.is_discrete else (ops.GT, ops.LT)
        lower = () if self.low == -INFINITY else (node(above, point, self.low),)
        return lower if self.high == INFINITY else (*lower, node(below, point, self.high))

    def build_membership(self, point: Expr) -> tuple[Expr, ...]:
        return ((node(ops.INTEGER, point),) if self.is_discrete else ()) + self.build_bounds(point)


def get_range(distribution: Expr) -> Range:
    """Return the support of `distribution`. Raise `InputError` if it is a distribution of several numbers."""
    low, high, is_discrete = -INFINITY, INFINITY, False
    for condition in build_support(distribution, _POINT):
        if condition.op is ops.INTEGER:
            is_discrete = True
            continue
        smaller, larger = condition.args if condition.op in (ops.LT, ops.LE) else condition.args[::-1]
        if larger == _POINT:
            low = smaller if low == -INFINITY else Expr(ops.CALL, (low, smaller), "max")
        else:
            high = larger if high == INFINITY else Expr(ops.CALL, (high, larger), "min")
    return Range(low, high, is_discrete)


def build_implied_conditions(distribution: Expr, constrained_names: set[str]) -> tuple[Expr, ...]:
    """Return the conditions on the parameters of `distribution`.

    The σ of a variance σ² is a standard deviation, and so is positive, unless it is among `constrained_names`.
    """
    conditions = []
    for condition in build_parameter_conditions(distribution):
        subject = condition.args[0]
        if condition.op is ops.GT and subject.op is ops.POW and subject.args[1] == number(2):
            base = subject.args[0]
            if base.op in (ops.SYMBOL, ops.INDEX) and base.name not in constrained_names:
                condition = condition.with_args((base, condition.args[1]))
        conditions.append(condition)
    return tuple(conditions)
