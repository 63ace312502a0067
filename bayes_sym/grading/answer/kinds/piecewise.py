"""A piecewise function, compared on each region where a branch of the reference meets one of the answer."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

from bayes_sym.core import ops
from bayes_sym.core.expr import ZERO, Expr
from bayes_sym.core.piecewise import split_cases
from bayes_sym.core.traversal import get_free_symbols
from bayes_sym.grading.answer.kinds.base import (
    RELATION_OPS,
    STRUCTURED_OPS,
    Comparator,
    Comparison,
    Pair,
    make_undecided,
)
from bayes_sym.grading.answer.kinds.relation import is_contradictory, negate_comparison
from bayes_sym.grading.answer.kinds.tuples import select_weakest
from bayes_sym.runtime.errors import InputError
from bayes_sym.verification import Decision, Verdict

_STRICT: dict[str, ops.Op] = {ops.LE: ops.LT, ops.GE: ops.GT}
_MAX_REGION_PAIRS = 400


class _Region(NamedTuple):
    value: Expr
    comparisons: tuple[Expr, ...]
    is_stated: bool = True  # otherwise no branch covers it, and its value is taken as 0


def compare_piecewise(pair: Pair, compare: Comparator) -> Comparison:
    """Compare away from the boundaries. Only a step function's value at a boundary is part of the answer."""
    if {pair.reference.op, pair.answer.op} & STRUCTURED_OPS or pair.relation != ops.EQ:
        return make_undecided(pair, "a piecewise function is compared only with a formula")
    (reference, reference_support), (answer, answer_support) = (
        _convert_to_support(pair.reference, pair.reference_support),
        _convert_to_support(pair.answer, pair.answer_support),
    )
    if not (_is_cases(reference) or _is_cases(answer) or reference.name in ("max", "min")):
        formulas = pair._replace(reference=reference, answer=answer)
        return compare(formulas._replace(reference_support=reference_support, answer_support=answer_support))
    expected = list(_iterate_regions(pair.reference, pair.reference_support))
    actual = list(_iterate_regions(pair.answer, pair.answer_support))
    if len(expected) * len(actual) > _MAX_REGION_PAIRS:
        return make_undecided(pair, "it has too many cases")
    result = _compare_regions(pair, expected, actual, compare, include_boundaries=False)
    is_step_function = not any(
        get_free_symbols(region.value) & get_free_symbols(comparison)
        for region in expected
        for comparison in region.comparisons
    )
    if not result.is_confirmed or not is_step_function:
        return result
    if _compare_regions(pair, expected, actual, compare, include_boundaries=True).is_confirmed:
        return result
    return make_undecided(pair, "its cases are right, but it differs at a boundary between them")


def _is_cases(expr: Expr) -> bool:
    return expr.op is ops.CALL and expr.name == "cases"


def _convert_to_support(value: Expr, support: tuple[Expr, ...]) -> tuple[Expr, tuple[Expr, ...]]:
    """Return `f if c, 0 otherwise` as the formula f with the support c."""
    if _is_cases(value) and value.args[2:] in ((), (ZERO,)):
        return value.args[0], support + split_cases(value)[0].comparisons
    return value, support


def _iterate_regions(value: Expr, support: tuple[Expr, ...]) -> Iterator[_Region]:
    """Yield regions that cover all points, each with the value of `value` there."""
    branches = split_cases(value) if _is_cases(value) else [(value, ())]
    remainders: list[tuple[Expr, ...]] = [()]
    for formula, comparisons in branches:
        yield from (_Region(formula, support + comparisons + remainder) for remainder in remainders)
        negations = [negate_comparison(item) for item in support + comparisons if item.op in RELATION_OPS]
        remainders = [(*remainder, negation) for remainder, negation in product(remainders, negations)]
        remainders = [remainder for remainder in remainders if not is_contradictory(remainder, ())]
    yield from (_Region(ZERO, remainder, is_stated=False) for remainder in remainders)


def _compare_regions(
    pair: Pair, expected: list[_Region], actual: list[_Region], compare: Comparator, *, include_boundaries: bool
) -> Comparison:
    integers = {item.args[0].name for item in pair.assumptions if item.op is ops.INTEGER}
    results = [Comparison(Decision(Verdict.CHECKED), pair)]
    for first, second in product(expected, actual):
        comparisons = [
            item
            if include_boundaries or get_free_symbols(item) <= integers
            else Expr(_STRICT.get(item.op, item.op), item.args)
            for item in first.comparisons + second.comparisons
        ]
        if first.value == second.value or is_contradictory(comparisons, pair.assumptions):
            continue
        branch = Pair(first.value, second.value, (*pair.assumptions, *comparisons), digits=pair.digits)
        try:
            result = compare(branch)
        except InputError:
            result = make_undecided(pair, "one of its cases could not be compared")
        is_beyond_key = pair.reference.name not in ("cases", "max", "min") and not get_free_symbols(second.value)
        if result.is_refuted and (is_beyond_key or not (first.is_stated and second.is_stated)):
            result = make_undecided(pair, "it and the key do not give values on the same range")
        results.append(result)
    return select_weakest(results)
