"""An interval, given by its endpoints or as `m ± d`."""

from __future__ import annotations

from bayes_sym.core import ops
from bayes_sym.core.expr import Expr, node
from bayes_sym.grading.answer.kinds.base import (
    Comparator,
    Comparison,
    Pair,
    describe_mismatch,
    make_refuted,
    make_undecided,
    match_plus_minus,
)
from bayes_sym.grading.answer.kinds.tuples import compare_parts, has_same_size


def compare_intervals(pair: Pair, compare: Comparator) -> Comparison:
    """Round and square brackets are both usual for a credible interval, so only a half-open one is distinguished."""
    if not has_same_size(pair):
        return make_refuted(pair, describe_mismatch(pair))
    result = compare_parts(pair, ["the lower end", "the upper end"], compare)
    if not result.is_confirmed and (match_plus_minus(pair.reference) or match_plus_minus(pair.answer)):
        centered = pair._replace(
            reference=_convert_to_plus_minus(pair.reference), answer=_convert_to_plus_minus(pair.answer)
        )
        centered_result = compare_parts(centered, ["the centre", "the margin"], compare)
        if centered_result.is_confirmed or match_plus_minus(pair.answer):
            result = centered_result
    brackets = {pair.reference.name or "()", pair.answer.name or "()"}
    if result.is_confirmed and len(brackets) > 1 and brackets != {"()", "[]"}:
        return make_undecided(pair, "the ends are right, but it differs in which of them it includes")
    return result


def _convert_to_plus_minus(interval: Expr) -> Expr:
    low, high = interval.args
    return match_plus_minus(interval) or node(ops.TUPLE, (low + high) / 2, (high - low) / 2)
