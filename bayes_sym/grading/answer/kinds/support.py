"""A formula with a support, written as a condition after it or as indicator factors."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress

from bayes_sym.core import ops
from bayes_sym.core.expr import COMPARISONS, Expr, symbol
from bayes_sym.core.traversal import get_free_symbols
from bayes_sym.grading.answer.kinds import scalar
from bayes_sym.grading.answer.kinds.base import (
    STRUCTURED_OPS,
    Comparator,
    Comparison,
    Pair,
    make_refuted,
    make_undecided,
    split_indicators,
)
from bayes_sym.grading.answer.kinds.distribution import build_density_and_support
from bayes_sym.grading.answer.kinds.relation import check_equivalence, check_implication
from bayes_sym.runtime.errors import InputError
from bayes_sym.verification import Verdict

_UNSTATED_RANGE = "the value is right, but it comes with a range that the key does not state"
_NON_STRICT: dict[str, ops.Op] = {ops.LT: ops.LE, ops.GT: ops.GE}


def compare_with_support(pair: Pair, compare: Comparator) -> Comparison:
    if (density_pair := _expand_distribution(pair)) and (densities := compare(density_pair)).is_confirmed:
        return densities
    reference, reference_conditions = split_indicators(pair.reference)
    answer, answer_conditions = split_indicators(pair.answer)
    expected, actual = reference_conditions + pair.reference_support, answer_conditions + pair.answer_support
    if not pair.reference_support and not pair.answer_support:
        exact = scalar.KIND.compare(pair, compare)
        if exact.decision.verdict == Verdict.PROVED or (exact.is_confirmed and not actual):
            return exact
    formulas = pair._replace(reference=reference, answer=answer, reference_support=(), answer_support=())
    try:
        result = compare(formulas._replace(assumptions=(*pair.assumptions, *(expected or actual))))
    except InputError:
        return make_undecided(pair, "its range contradicts the assumptions")
    if not result.is_confirmed:
        return result
    if not expected:
        return result if _restates_assumptions(actual, pair) else make_undecided(pair, _UNSTATED_RANGE)
    assumptions = (*pair.assumptions, *(item for item in expected + actual if item.op is ops.INTEGER))
    if pair.reference_support or pair.answer_support:
        expected, actual = _include_bounds(expected, assumptions), _include_bounds(actual, assumptions)
    if check_equivalence(expected, actual, (*pair.assumptions, *(item for item in expected if item.op is ops.INTEGER))):
        return result
    if not actual:
        return make_undecided(pair, "the formula is right, but it does not state its support")
    closures = _include_bounds(expected, assumptions), _include_bounds(actual, assumptions)
    if check_equivalence(*closures, assumptions) is False:
        return make_refuted(pair, "the formula is right, but its support is not")
    return make_undecided(pair, "the formula is right, but its support could not be confirmed")


def _expand_distribution(pair: Pair) -> Pair | None:
    """Return `pair` with the reference's density and support, if the answer is a formula on a range of one variable."""
    if pair.reference.op is not ops.DISTRIBUTION or pair.answer.op in STRUCTURED_OPS:
        return None
    known_names = get_free_symbols(pair.reference)
    variables = set().union(*map(get_free_symbols, pair.answer_support)) - known_names
    if len(variables) != 1 or not get_free_symbols(pair.answer) <= known_names | variables:
        return None
    with suppress(InputError):
        density, support = build_density_and_support(pair, pair.reference, symbol(variables.pop()))
        return pair._replace(reference=density, reference_support=support)
    return None


def _include_bounds(conditions: Sequence[Expr], assumptions: Sequence[Expr]) -> tuple[Expr, ...]:
    """Make each inequality in a real variable non-strict: a density does not depend on its value at an endpoint."""
    integers = {assumption.args[0].name for assumption in assumptions if assumption.op is ops.INTEGER}
    return tuple(
        Expr(_NON_STRICT[condition.op], condition.args)
        if condition.op in _NON_STRICT and not get_free_symbols(condition) <= integers
        else condition
        for condition in conditions
    )


def _restates_assumptions(conditions: tuple[Expr, ...], pair: Pair) -> bool:
    """Return whether `conditions` give exactly the range that the key assumes for their symbols."""
    names: set[str] = set().union(*map(get_free_symbols, conditions))
    assumptions = tuple(pair.assumptions)
    if pair.reference.op is ops.DISTRIBUTION and len(variables := names - get_free_symbols(pair.reference)) == 1:
        try:
            assumptions += build_density_and_support(pair, pair.reference, symbol(variables.pop()))[1]
        except InputError:  # a multivariate family
            return False
    shared_names = names.intersection(*map(get_free_symbols, conditions))  # t < b says nothing of b alone
    bounds = [
        item for item in assumptions if item.op in COMPARISONS and shared_names <= get_free_symbols(item) <= names
    ]
    others = [item for item in assumptions if item not in bounds]
    implications = (
        check_implication((), _include_bounds(conditions, assumptions), assumptions),
        check_implication(conditions, _include_bounds(bounds, assumptions), others),
    )
    return all(implications)
