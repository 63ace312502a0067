"""Use the assumed equations, such as P(B | A) = 0.9 or E[X] = mu, to eliminate one atom each."""

from __future__ import annotations

from contextlib import suppress
from itertools import combinations

from bayes_sym.core import ops
from bayes_sym.core.expr import Expr, call, node, symbol
from bayes_sym.core.probability.declarations import remove_quantifier
from bayes_sym.core.probability.operators import build_probability, is_moment
from bayes_sym.core.substitution import substitute
from bayes_sym.core.traversal import get_nodes
from bayes_sym.kernel.errors import RuleNotApplicable
from bayes_sym.kernel.theories.probability.atoms import AtomKind
from bayes_sym.kernel.theories.probability.normalizer import Normalizer
from bayes_sym.kernel.theories.probability.polynomials import Polynomial

MAX_EVENTS = 7


def solve_assumed_equations(normalizer: Normalizer) -> None:
    """Add to the solutions of `normalizer`. An unsolved equation is ignored, which only loses proofs."""
    statement = normalizer.statement
    scalar_equations = [premise for premise in statement.premises if not statement.space.get_leaves(premise)]
    equations = [item for item in (*scalar_equations, *statement.constraints) if remove_quantifier(item).op is ops.EQ]
    events = sorted({part for part in statement.nodes if part.op is ops.SYMBOL and statement.space.is_event(part)})
    for event in statement.get_impossible_events() if len(events) <= MAX_EVENTS else ():  # so is each part of it
        others = [other for other in events if other not in get_nodes(event)]
        subsets = (subset for size in range(1, len(others) + 1) for subset in combinations(others, size))
        equations += [node(ops.EQ, build_probability(event, *subset), 0) for subset in subsets]
    for equation in sorted(equations, key=_count_nodes):
        residual = equation.args[0] - equation.args[1]
        indices = [symbol(name) for name in statement.generic_indices.get(equation, ())]
        literals = {
            index for part in statement.nodes if part.op is ops.INDEX for index in part.args if index.op is ops.NUMBER
        }
        residuals = [
            residual,
            *(substitute(residual, {index.name: value}) for index in indices for value in sorted(literals)),
        ]
        if any(map(is_moment, get_nodes(residual))):  # E[Y | X] = 0 holds at each outcome, and so on average
            weights = [leaf**power for leaf in statement.space.get_leaves(residual) for power in range(3)]
            residuals += [call("E", residual * weight) for weight in weights]
        for expr in residuals:
            with suppress(RuleNotApplicable):
                atom = _solve_equation(normalizer, normalizer.normalize(expr))
                if atom is not None and len(indices) == 1 and expr is residual:
                    normalizer.generic_solutions[atom] = normalizer.table.intern(AtomKind.SYMBOL, indices[0])


def _count_nodes(expr: Expr) -> int:
    return 1 + sum(map(_count_nodes, expr.args))


def _solve_equation(normalizer: Normalizer, residual: Polynomial) -> int | None:
    """Solve `residual` = 0 for its largest suitable atom, and return that atom."""
    table = normalizer.table
    atoms = [
        atom for atom in residual.get_atoms() if table[atom].kind in (AtomKind.SUM, AtomKind.MASS, AtomKind.SYMBOL)
    ]
    for atom in sorted(atoms, key=lambda atom: (len(repr(table[atom].args)), atom), reverse=True):
        terms = [(monomial, value) for monomial, value in residual.items() if atom in dict(monomial)]
        coefficient = Polynomial(terms) * Polynomial.from_atom(atom, -1)
        # A product of reciprocals is never 0.
        if (
            len(terms) > 1
            or dict(terms[0][0])[atom] != 1
            or any(power > 0 for term in coefficient for _, power in term)
        ):
            continue
        solution = (Polynomial(terms) - residual) * coefficient**-1
        if not _is_reachable(normalizer, atom, solution):
            normalizer.solutions[atom] = solution
            return atom
    return None


def _is_reachable(normalizer: Normalizer, target: int, polynomial: Polynomial) -> bool:
    """Return whether `target` occurs in `polynomial`, at any depth or through a solution."""
    for atom in polynomial.get_atoms():
        parts = [*map(Polynomial, normalizer.table[atom].args), normalizer.solutions.get(atom, Polynomial())]
        if atom == target or any(_is_reachable(normalizer, target, part) for part in parts):
            return True
    return False
