"""An ordered list of values."""

from __future__ import annotations

from collections.abc import Sequence

from bayes_sym.grading.answer.kinds.base import (
    COMPOUND_OPS,
    Comparator,
    Comparison,
    Pair,
    describe_mismatch,
    make_refuted,
)
from bayes_sym.verification import combine_verdicts


def has_same_size(pair: Pair) -> bool:
    """Return whether both sides are compound and have the same number of parts."""
    reference, answer = pair.reference, pair.answer
    return reference.op in COMPOUND_OPS and answer.op in COMPOUND_OPS and len(reference.args) == len(answer.args)


def compare_parts(pair: Pair, part_names: Sequence[str], compare: Comparator) -> Comparison:
    """Compare the arguments of both sides by position, and return the weakest result."""
    results = []
    for name, reference, answer in zip(part_names, pair.reference.args, pair.answer.args, strict=True):
        result = compare(pair._replace(reference=reference, answer=answer))
        results.append(result._replace(part_name=result.part_name or name))
    return select_weakest(results)._replace(part_verdicts=tuple([result.decision.verdict for result in results]))


def select_weakest(results: Sequence[Comparison]) -> Comparison:
    """Return the first of `results` with the verdict that holds for all of them together."""
    verdict = combine_verdicts(result.decision.verdict for result in results)
    weakest = next(result for result in results if result.decision.verdict == verdict)
    return weakest._replace(is_rounded=any(result.is_rounded for result in results))


def compare_tuples(pair: Pair, compare: Comparator) -> Comparison:
    if not has_same_size(pair):
        return make_refuted(pair, describe_mismatch(pair))
    return compare_parts(pair, [f"entry {index + 1}" for index in range(len(pair.answer.args))], compare)
