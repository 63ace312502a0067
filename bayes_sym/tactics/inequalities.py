"""Candidates for inequalities: tangent lines, and points of equality."""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction
from itertools import product

from bayes_sym.core import ops
from bayes_sym.core.expr import Expr, node, number, symbol
from bayes_sym.core.traversal import get_free_symbols, walk
from bayes_sym.kernel.context.scope import Assumptions
from bayes_sym.kernel.goals.claims import get_tangent_forms

MAX_TANGENT_SITES = 3
MAX_EQUALITY_POINT_SYMBOLS = 3
_COMMON_EQUALITY_POINTS = (number(0), number(1), number(Fraction(1, 2)))


def propose_tangents(claim: Expr) -> Iterator[dict[Expr, Expr]]:
    """Yield each way to replace some of the first logarithms and exponentials of `claim` by a tangent form."""
    sites = [part for part in dict.fromkeys(walk(claim)) if get_tangent_forms(part)][:MAX_TANGENT_SITES]
    for choice in product(*([*get_tangent_forms(site), None] for site in sites)):
        if replacements := {site: form for site, form in zip(sites, choice, strict=True) if form}:
            yield replacements


def propose_equality_points(claim: Expr, assumptions: Assumptions) -> Iterator[tuple[Expr, Expr]]:
    """Yield each real variable of `claim`, paired with 0, 1, 1/2 and each other variable."""
    variables = [symbol(name) for name in sorted(get_free_symbols(claim))]
    if len(variables) > MAX_EQUALITY_POINT_SYMBOLS:
        return
    for variable in variables:
        if node(ops.INTEGER, variable) not in assumptions:
            yield from ((variable, value) for value in (*_COMMON_EQUALITY_POINTS, *variables) if value != variable)
