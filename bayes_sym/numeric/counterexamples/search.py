"""The full counterexample search, which runs the registered stages and judges whether their evidence suffices."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from itertools import chain

from flint import fmpq

from bayes_sym.core import ops
from bayes_sym.core.expr import Expr
from bayes_sym.core.traversal import walk
from bayes_sym.numeric.counterexamples.comparison import Comparison
from bayes_sym.numeric.counterexamples.tester import ClaimTester, Counterexample
from bayes_sym.numeric.registry import load_entry
from bayes_sym.numeric.sampling.domains import ORDER_OPS
from bayes_sym.numeric.sampling.sampler import INITIAL_STRATEGIES, MAX_POINTS
from bayes_sym.numeric.values import Value

_FUNCTION_SENSITIVE_OPS = (*ORDER_OPS, ops.NE, ops.LIMIT)


def find_counterexample(
    tester: ClaimTester, critical_exprs: Sequence[Expr] = (), *, quick: bool = False
) -> Counterexample | None:
    """Return a counterexample to the claim of `tester`, or None.

    `critical_exprs` are expressions of undetermined sign, whose zeros are tested. After None, the claim may be
    reported as checked only if the tester has recorded no reason to be inconclusive.
    """
    for reference in tester.search_stages:
        if counterexample := load_entry(reference)(tester, critical_exprs, quick=quick):
            return counterexample
    tester.inconclusive_reason = tester.inconclusive_reason or _explain_inconclusive(tester)
    return None


def _explain_inconclusive(tester: ClaimTester) -> str:
    if any(all(map(_is_simple_value, point.values())) for point in tester.near_tie_points) or len(
        tester.near_tie_points
    ) > len(tester.passing_points):
        return "at some points the sides are too close to tell apart"
    if any(key[-1] == ")" for key in tester.keys) and any(
        part.op in _FUNCTION_SENSITIVE_OPS for part in walk(tester.claim)
    ):
        return "a few example functions cannot confirm it"
    if len(tester.failure_reasons) > len(tester.passing_points):
        return Counter(tester.failure_reasons).most_common(1)[0][0]
    if not tester.passing_points:
        return "no point was found at which both sides have a value"
    if tester.claim.op is ops.NE:
        outcomes = (
            tester.compare_at(point) for point in tester.passing_points[:: len(tester.passing_points) // 300 + 1]
        )
        if len({item.left > item.right for item in outcomes if isinstance(item, Comparison)}) > 1:
            return "each side is the larger at some points, so they may meet in between"
    return ""


def _is_simple_value(value: Value) -> bool:
    """Return whether `value` is short. At extreme magnitudes, equal sides only reflect the precision limit."""
    return type(value) is not fmpq or value.height_bits() < 8


def find_defined_point(tester: ClaimTester, conditions: Sequence[Expr]) -> Counterexample | None:
    """Search for a point at which both sides are defined, first under `conditions`. Return a counterexample, if any."""
    restricted_tester = ClaimTester(tester.claim, (*tester.assumptions, *conditions))
    more_points = tester.iterate_points(range(1, len(INITIAL_STRATEGIES) if tester.is_estimated else MAX_POINTS))
    for point in chain(restricted_tester.iterate_points(range(2 if conditions else 0)), more_points):
        if (counterexample := tester.test_point(point)) or tester.passing_points:
            return counterexample
    return None
