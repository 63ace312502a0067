"""The rules that send a refuted answer to manual review, so that a gap in the key never costs a student marks."""

from __future__ import annotations

from collections.abc import Callable, Iterator

from bayes_sym.core import ops
from bayes_sym.grading.answer.kinds.base import STRUCTURED_OPS
from bayes_sym.grading.answer.refutation import (
    Refutation,
    review_foreign_letters,
    review_renamed_symbols,
    review_undefined_abbreviations,
    review_unknown_function,
)
from bayes_sym.grading.answer.results import Check
from bayes_sym.grading.answer.review import assumptions, decimals, quantities, readings


def find_review(refutation: Refutation) -> Check | None:
    """Return the mark that the first applicable rule gives in place of `incorrect`, or `None`."""
    for rule in _iterate_rules(refutation):
        if (result := rule(refutation)) is not None:
            return result
    return None


def _iterate_rules(refutation: Refutation) -> Iterator[Callable[[Refutation], Check | None]]:
    """Yield the rules in order. Those for distributions and lists are imported only if either side is one."""
    operators = {refutation.pair.reference.op, refutation.pair.answer.op}
    yield review_unknown_function
    if ops.DISTRIBUTION in operators:
        from bayes_sym.grading.answer.review import conventions

        yield from conventions.RULES
    yield from (review_renamed_symbols, review_foreign_letters, review_undefined_abbreviations)
    yield from (*assumptions.RULES, *decimals.RULES, *quantities.RULES, *readings.RULES)
    if operators & STRUCTURED_OPS:
        from bayes_sym.grading.answer.review import lists

        yield from lists.RULES
