"""Expand an expression as a polynomial in atoms that the caller chooses, with expressions as coefficients."""

from __future__ import annotations

from collections.abc import Callable
from fractions import Fraction

from bayes_sym.core import ops
from bayes_sym.core.expr import ONE, Expr, add, get_rational_value, mul, number
from bayes_sym.core.traversal import get_nodes
from bayes_sym.runtime.timeouts import SizeLimitError, checkpoint

MAX_EXPONENT = 8
MAX_TERMS = 500

Monomial = tuple[Expr, ...]  # sorted, with repetitions
# Each key is a pair of atoms and constant factors, so that like terms cancel. Its value is a rational multiplier.
Terms = dict[tuple[Monomial, Monomial], Fraction]
Polynomial = dict[Monomial, Expr]


def expand_polynomial(
    expr: Expr, is_random: Callable[[Expr], bool], rewrite_atom: Callable[[Expr], Polynomial] | None = None
) -> Polynomial:
    """Return the coefficient of each product of atoms in `expr`.

    An atom is a subexpression that `is_random` and is no arithmetic operation. `rewrite_atom` expands it further.
    """

    def expand_node(part: Expr) -> Terms:
        if not is_random(part):
            return _create_term((), part)
        if part.op is ops.ADD:
            return _add_terms([expand_node(term) for term in part.args])
        if part.op is ops.NEG:
            return {key: -multiplier for key, multiplier in expand_node(part.args[0]).items()}
        if part.op is ops.MUL:
            return _multiply_terms([expand_node(factor) for factor in part.args])
        if part.op is ops.DIV and not is_random(part.args[1]):
            return _multiply_terms([expand_node(part.args[0]), _create_term((), ONE / part.args[1])])
        if part.op is ops.POW and get_rational_value(part.args[1]) in range(1, MAX_EXPONENT + 1):
            return _multiply_terms([expand_node(part.args[0])] * int(get_rational_value(part.args[1]) or 1))
        rewritten = rewrite_atom(part) if rewrite_atom else {(part,): ONE}
        return _add_terms([_create_term(atoms, coefficient) for atoms, coefficient in rewritten.items()])

    coefficients: dict[Monomial, list[Expr]] = {}
    for (atoms, factors), multiplier in expand_node(expr).items():
        if multiplier or any(part.op in (ops.SUM, ops.INTEGRAL) for factor in factors for part in get_nodes(factor)):
            coefficients.setdefault(atoms, []).append(mul(number(multiplier), *factors))
    return {atoms: add(*terms) for atoms, terms in coefficients.items()}


def _create_term(atoms: Monomial, coefficient: Expr) -> Terms:
    value = get_rational_value(coefficient)
    return {(atoms, (coefficient,)): Fraction(1)} if value is None else {(atoms, ()): value}


def _add_terms(summands: list[Terms]) -> Terms:
    total: Terms = {}
    for summand in summands:
        for key, multiplier in summand.items():
            total[key] = total.get(key, 0) + multiplier
    if len(total) > MAX_TERMS:
        raise SizeLimitError(f"a moment expands to more than {MAX_TERMS} terms")
    return total


def _multiply_terms(factors: list[Terms]) -> Terms:
    product: Terms = {((), ()): Fraction(1)}
    for factor in factors:
        checkpoint()
        product = _add_terms(
            [
                {(tuple(sorted(atoms + other_atoms)), tuple(sorted(constants + other_constants))): first * second}
                for (atoms, constants), first in product.items()
                for (other_atoms, other_constants), second in factor.items()
            ]
        )
    return product
