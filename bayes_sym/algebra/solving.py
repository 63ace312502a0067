"""The symbolic solver. Its roots are candidates: they may be spurious or violate the assumptions."""

from __future__ import annotations

from collections.abc import Iterable
from functools import lru_cache

from bayes_sym.algebra.collecting import collect_coefficients, depends_on, split_fraction
from bayes_sym.algebra.simplification import simplify_for_display
from bayes_sym.algebra.sympy_backend.client import solve_equations
from bayes_sym.algebra.terms import split_power
from bayes_sym.core import ops
from bayes_sym.core.expr import ONE, ZERO, E, Expr, call, get_rational_value, node
from bayes_sym.core.substitution import replace_subtree
from bayes_sym.core.traversal import walk

_MAX_TERM_COUNT = 3  # that of a quadratic; the roots of longer sums are too long to display


@lru_cache(maxsize=512)
def solve_linear(expr: Expr, variable: Expr) -> tuple[Expr, Expr] | None:
    """Return the root and the linear coefficient of `expr`, or None if it is not linear in `variable`."""
    terms = collect_coefficients(simplify_for_display(expr), (variable,))
    if variable not in terms or not set(terms) <= {variable, ONE}:
        return None
    return simplify_for_display(-terms.get(ONE, ZERO) / terms[variable]), terms[variable]


def find_roots(expr: Expr, variable: Expr, assumptions: Iterable[Expr] = (), *, use_sympy: bool = True) -> list[Expr]:
    """Return candidate values of `variable` at which `expr` is zero; an equation stands for its residual.

    A numerator of two terms is solved directly, and a longer one by SymPy if `use_sympy`. One absolute value is tried
    with both signs. The list need not be complete.
    """
    assumptions = tuple(assumptions)
    if expr.op is ops.EQ:
        expr = expr.args[0] - expr.args[1]
    absolute_values = {
        part for part in walk(expr) if part.op is ops.CALL and part.name == "abs" and depends_on(part, variable)
    }
    if len(absolute_values) > 1:
        return []
    if absolute_values:
        [part] = absolute_values
        branches = (
            simplify_for_display(replace_subtree(expr, part, signed)) for signed in (part.args[0], -part.args[0])
        )
        return [root for branch in branches for root in find_roots(branch, variable, assumptions, use_sympy=use_sympy)]
    terms = split_fraction(simplify_for_display(expr), variable)[0]
    if len(terms) == 2 and (roots := _solve_binomial(terms, variable)):
        return [simplify_for_display(root, assumptions) for root in roots]
    if len(terms) == 1 and set(terms) <= {ONE, variable}:
        return [ZERO] if variable in terms else []
    # SymPy takes seconds to fail where the variable occurs both inside and outside a transcendental function.
    is_mixed = len(_find_enclosing_functions(node(ops.TUPLE, *terms), variable)) > 1
    if not use_sympy or len(terms) > _MAX_TERM_COUNT or is_mixed:
        return []
    return solve_equations(expr, variable, assumptions)


def _solve_binomial(terms: dict[Expr, Expr], variable: Expr) -> list[Expr]:
    """Solve a f + b g = 0 as f/g = -b/a, where f/g is a power, an exponential or a logarithm of `variable`."""
    first, second = terms
    for numerator, denominator in ((first, second), (second, first)):
        ratio, value = (
            simplify_for_display(numerator / denominator),
            simplify_for_display(-terms[denominator] / terms[numerator]),
        )
        base, exponent = split_power(ratio)
        if base == variable and not depends_on(exponent, variable):
            root = value ** simplify_for_display(1 / exponent)
            return [root, -root] if (get_rational_value(exponent) or 1) % 2 == 0 else [root]
        if (
            base == E
            and exponent.op is not ops.NEG
            and (linear := solve_linear(exponent - call("log", value), variable))
        ):
            return [linear[0]]
        if ratio == call("log", variable):
            return [call("exp", value)]
    return []


def _find_enclosing_functions(expr: Expr, variable: Expr) -> set[str]:
    """Return the names of the outermost functions around `variable`, with '' for an occurrence outside any."""
    if not depends_on(expr, variable):
        return set()
    if expr == variable:
        return {""}
    base, exponent = split_power(expr)
    if depends_on(exponent, variable):
        return {"exp"} | _find_enclosing_functions(base, variable)
    if expr.op is ops.CALL and base == expr:
        return {expr.name}
    return set().union(*(_find_enclosing_functions(arg, variable) for arg in expr.args))
