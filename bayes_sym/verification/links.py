"""Classify an equality that is not confirmed: an equation to be solved, or a false identity."""

from collections.abc import Iterable, Sequence
from enum import StrEnum
from itertools import product
from math import isfinite

from flint import arb, fmpq

from bayes_sym.core import ops
from bayes_sym.core.expr import ZERO, Expr
from bayes_sym.core.traversal import get_free_symbols
from bayes_sym.numeric.evaluation.floats import FloatPoint, is_close
from bayes_sym.numeric.evaluation.symbols import analyze_symbols
from bayes_sym.numeric.sampling.float_points import draw_float_point
from bayes_sym.numeric.univariate.roots import find_sign_changes
from bayes_sym.runtime.precision import working_precision

_POSITIVE_GRID = tuple(fmpq(value, 1000) for value in (1, 100, 300, 600, 999, 1001, 3000, 10**4, 10**5, 10**7))
_NEGATIVE_GRID = tuple(-value for value in reversed(_POSITIVE_GRID))
_SIMPLE_VALUES = (0.5, 1.0, 2.0, 3.0)
_MAX_UNKNOWNS = 4
_ROOT_BITS, _MAX_RESIDUAL = 48, 1e-9


class LinkKind(StrEnum):
    IDENTITY = "identity"  # must hold for all values of its symbols
    EQUATION = "equation"  # constrains an unknown, and must follow from the previous equation
    AMBIGUOUS = "ambiguous"  # it has solutions, but not the form of an equation that is being solved


def classify_link(
    left: Expr, right: Expr, parameters: Iterable[str] | None = None, *, is_standalone: bool = True
) -> LinkKind:
    """Return what `left = right` is meant as, given that it is not confirmed as an identity.

    `parameters` names the given symbols, and any other symbol is an unknown. If it is None, as in a document, the form
    of the sides decides. `is_standalone` is false for one link of a longer `a = b = c`.
    """
    unknowns = analyze_symbols(left - right).keys if parameters is None else get_free_symbols(left - right)
    if not set(unknowns).difference(parameters or ()) or not (is_standalone or ZERO in (left, right)):
        return LinkKind.IDENTITY
    if parameters is not None or _is_typical_equation(left, right):
        return LinkKind.EQUATION
    return LinkKind.AMBIGUOUS if _may_have_solution(left, right) else LinkKind.IDENTITY


def find_float_solution(residual: Expr, start: FloatPoint, grid: Sequence[fmpq] = _POSITIVE_GRID) -> FloatPoint | None:
    """Return `start` with one symbol moved to a root of `residual` between two values of `grid`, or None."""
    for name in sorted(get_free_symbols(residual) - analyze_symbols(residual).index_symbols)[:_MAX_UNKNOWNS]:

        def evaluate_residual(value: arb, name: str = name) -> arb:
            return arb(start.copy_with({name: float(arb(value))})(residual))

        with working_precision(2 * _ROOT_BITS):
            for root in find_sign_changes(evaluate_residual, grid, _ROOT_BITS):
                point = start.copy_with({name: float(arb(root))})
                if abs(point(residual)) < _MAX_RESIDUAL:  # a sign change can also be a pole
                    return point
    return None


def _is_typical_equation(left: Expr, right: Expr) -> bool:
    """Return whether `left = right` is of a kind that is solved rather than asserted.

    That is if both sides are expanded polynomials, so that neither rewrites the other, or if it has one symbol and a
    positive solution other than 1, where every power is the same.
    """
    if _is_expanded(left) and _is_expanded(right):
        return True
    keys = analyze_symbols(left - right).keys
    if len(keys) != 1 or keys != get_free_symbols(left - right):
        return False
    solution = find_float_solution(left - right, FloatPoint())
    return solution is not None and not is_close(solution[min(keys)], 1.0)


def _is_expanded(expr: Expr) -> bool:
    """Return whether `expr` is a sum of distinct monomials."""
    terms = expr.args if expr.op is ops.ADD else (expr,)
    monomials = set()
    for term in terms:
        factors = [factor for factor in _list_factors(term) if analyze_symbols(factor).keys]
        bases = [
            factor.args[0] if factor.op is ops.POW and factor.args[1].op is ops.NUMBER else factor for factor in factors
        ]
        if any(base.op is not ops.SYMBOL for base in bases) or len(set(bases)) < len(bases):
            return False
        monomials.add(frozenset(factors))
    return len(monomials) == len(terms)


def _list_factors(term: Expr) -> tuple[Expr, ...]:
    if term.op is ops.NEG:
        return _list_factors(term.args[0])
    return term.args if term.op is ops.MUL else (term,)


def _may_have_solution(left: Expr, right: Expr) -> bool:
    """Return False only if both sides have the same symbols, and no solution without a zero coordinate is found.

    Such an equation, like (a + b)² = a² + b², is a false identity rather than a condition on its symbols.
    """
    names = get_free_symbols(left)
    if not names == analyze_symbols(left).keys == analyze_symbols(right).keys:
        return True
    start = draw_float_point(left - right, ())
    if not isfinite(start(left - right)):
        return True
    diagonal = [start.copy_with(dict.fromkeys(names, value)) for value in _SIMPLE_VALUES]
    axes = [start.copy_with({name: value}) for name, value in product(names, _SIMPLE_VALUES)]
    if any(is_close(point(left), point(right)) for point in diagonal + axes):  # a double root has no sign change
        return True
    searches = product((start, diagonal[0], diagonal[-1]), (_POSITIVE_GRID, _NEGATIVE_GRID))
    return any(find_float_solution(left - right, point, grid) for point, grid in searches)
