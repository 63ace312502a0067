"""Candidates for the assumptions that the author of a refuted claim may have left out."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import combinations, islice

from bayes_sym import numeric
from bayes_sym.core import ops
from bayes_sym.core.expr import Expr, get_rational_value, node, symbol
from bayes_sym.core.traversal import walk
from bayes_sym.numeric.evaluation.symbols import analyze_symbols
from bayes_sym.verification.decision import Witness

_MAX_SINGLE_COUNT = 3
_MAX_PAIRED_COUNT = 5


def iterate_candidate_assumptions(
    claim: Expr, assumptions: tuple[Expr, ...], witness: Witness
) -> Iterator[tuple[Expr, ...]]:
    """Yield sets of assumptions that `witness` violates and the simplest sample points satisfy, the smallest first."""
    simplest_points = list(islice(numeric.sample_points((claim,), assumptions), 2))
    for candidate in (*_iterate_positivity_assumptions(witness), *_iterate_integrality_assumptions(claim, witness)):
        if any(
            all(numeric.evaluate_assumption(assumption, point) for assumption in candidate) for point in simplest_points
        ):
            yield candidate


def _iterate_positivity_assumptions(witness: Witness) -> Iterator[tuple[Expr, ...]]:
    violated, assumptions = set(), set()
    for name, value in witness.point:
        if name.op in (ops.SYMBOL, ops.INDEX) and len(name.args) < 2:
            assumptions.add(assumption := _build_positivity_assumption(name))
            if (number := get_rational_value(value)) is not None and number <= 0:
                violated.add(assumption)
    yield from ((assumption,) for assumption in sorted(violated)[:_MAX_SINGLE_COUNT])
    if violated and 2 < len(assumptions) <= _MAX_PAIRED_COUNT:
        yield from combinations(sorted(assumptions), 2)
    if violated and len(assumptions) > 1:
        yield tuple(sorted(assumptions))


def _build_positivity_assumption(name: Expr) -> Expr:
    """Return `name > 0`; for a sequence element, quantified over the index."""
    if name.op is ops.SYMBOL:
        return node(ops.GT, name, 0)
    index = symbol("i")
    return node(ops.FORALL, node(ops.GT, name.with_args((index,)), 0), node(ops.TUPLE, index))


def _iterate_integrality_assumptions(claim: Expr, witness: Witness) -> Iterator[tuple[Expr, ...]]:
    """Yield `name integer` for each symbol in a power or a function call whose value in `witness` is a fraction."""
    names = {name for part in walk(claim) if part.op in (ops.POW, ops.CALL) for name in analyze_symbols(part).keys}
    for name, value in witness.point:
        if name.op is ops.SYMBOL and name.name in names and (get_rational_value(value) or 1).denominator > 1:
            yield (node(ops.INTEGER, name),)
