"""Find the products of lemma instances whose nonnegative combination is the difference of the two sides."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import combinations_with_replacement
from math import comb

from bayes_sym.core import ops
from bayes_sym.core.expr import Expr
from bayes_sym.core.probability.space import UnsupportedClaim
from bayes_sym.core.probability.statement import Statement
from bayes_sym.kernel.errors import RuleNotApplicable
from bayes_sym.kernel.theories.probability.algebra import SQRT
from bayes_sym.kernel.theories.probability.atoms import AtomKind
from bayes_sym.kernel.theories.probability.certificates import Certificate, Goal, Term, is_strict
from bayes_sym.kernel.theories.probability.lemmas import Instance
from bayes_sym.kernel.theories.probability.polynomials import ONE, Polynomial, multiply_all
from bayes_sym.runtime.timeouts import SizeLimitError
from bayes_sym.tactics.probability.instances import propose_instances
from bayes_sym.tactics.probability.simplex import find_nonnegative_combination

MAX_DEGREE = 4  # of a product of instances
MAX_SQUARINGS = 2
MAX_COLUMNS = 400  # of the linear program
QUICK_COLUMNS = 70


def find_certificate(claim: Expr, assumptions: tuple[Expr, ...], max_columns: int = MAX_COLUMNS) -> Certificate:
    """Return the best certificate found. The empty one suffices for an equality, and for a plain scalar inequality."""
    if claim.op not in (ops.LT, ops.LE, ops.GT, ops.GE):
        return Certificate()
    try:
        return _search_combinations(Goal(Statement(claim, assumptions)), max_columns) or Certificate()
    except (RuleNotApplicable, UnsupportedClaim, SizeLimitError):
        return Certificate()


def _search_combinations(goal: Goal, max_columns: int) -> Certificate | None:
    quantities, signs = _collect_quantities(goal)
    table = goal.normalizer.table
    has_root = any(table[atom].label == SQRT for atom in goal.get_target(0).get_atoms())
    for degree in range(1, MAX_DEGREE + 1):
        if degree > 1 and comb(len(quantities) + degree, degree) > max_columns:
            break
        products = [
            factors for size in range(degree + 1) for factors in combinations_with_replacement(quantities, size)
        ]
        columns = [goal.algebra.simplify(multiply_all(quantities[item] for item in factors)) for factors in products]
        for squaring_count in range(MAX_SQUARINGS + 1 if has_root else 1):
            for multipliers in _iterate_multipliers(quantities, degree):
                target = goal.algebra.simplify(goal.get_target(squaring_count) * goal.multiply_instances(multipliers))
                if (weights := find_nonnegative_combination(columns, target)) is not None:
                    terms = tuple(Term(weight, products[index]) for index, weight in weights.items())
                    return Certificate(terms, multipliers, squaring_count, signs)
    return None


def _iterate_multipliers(quantities: dict[Instance, Polynomial], degree: int) -> Iterator[tuple[Instance, ...]]:
    yield ()
    for instance in filter(is_strict, quantities) if degree <= 2 else ():
        yield (instance,)
        yield (instance, instance)


def _collect_quantities(goal: Goal) -> tuple[dict[Instance, Polynomial], tuple[Instance, ...]]:
    """Return the distinct nonnegative quantities of the applicable instances, and the instances that fix a sign."""
    applicable, signs = [], []
    table, algebra = goal.normalizer.table, goal.algebra
    denominators = {atom for monomial in goal.difference for atom, exponent in monomial if exponent < 0}
    for instance in propose_instances(goal.statement):
        try:
            quantity = goal.normalize_instance(instance)
        except (RuleNotApplicable, UnsupportedClaim):
            continue
        applicable.append((instance, quantity))
        denominators.update(atom for monomial in quantity for atom, exponent in monomial if exponent < 0)
    for instance, quantity in applicable:
        unsigned = {
            atom for atom in denominators if table[atom].kind is not AtomKind.SYMBOL and not algebra.get_sign(atom)
        }
        if unsigned and quantity and algebra.to_single_term(quantity, False).get_atoms() <= unsigned:
            goal.record_sign(instance)
            signs.append(instance)
    quantities: dict[Instance, Polynomial] = {}
    for instance, quantity in applicable:
        cleared = goal.clear_denominators(quantity)
        if cleared and cleared != ONE and cleared not in quantities.values():
            quantities[instance] = cleared
    return quantities, tuple(signs)
