"""Review a number that is wrong by no more than the rounding of a decimal in it or in the key."""

from __future__ import annotations

import re
from itertools import islice

from bayes_sym import numeric
from bayes_sym.core import ops
from bayes_sym.core.expr import node, number
from bayes_sym.core.substitution import replace_subtree
from bayes_sym.core.traversal import get_nodes
from bayes_sym.grading.answer.key import MIN_DIGITS
from bayes_sym.grading.answer.kinds.base import COMPOUND_OPS, STRUCTURED_OPS
from bayes_sym.grading.answer.refutation import (
    Refutation,
)
from bayes_sym.grading.answer.results import Check, request_review
from bayes_sym.verification.rounding import check_rounding, is_constant, is_within_rounding_error, parse_decimal_literal

_LONG_DECIMAL = r"[1-9]\.?\d\.?\d"
_ROUNDING_POINT_COUNT = 6


def _review_short_reference(refutation: Refutation) -> Check | None:
    """Review a more precise answer that rounds to a reference of one or two significant digits."""
    reference, answer = refutation.failure.pair[:2]
    rounded = None if any(refutation.pair.tolerances) else parse_decimal_literal(reference)
    if not rounded or rounded.digits >= MIN_DIGITS or answer.op in COMPOUND_OPS or not is_constant(answer):
        return None
    typed = parse_decimal_literal(answer, whole=True)
    if (not typed or typed.digits >= MIN_DIGITS) and check_rounding(answer, rounded, truncated=False):
        return request_review("It rounds to the key's value, which has too few digits to confirm it.")
    return None


def _review_rounded_constants(refutation: Refutation) -> Check | None:
    """Review a formula that is wrong by no more than the rounding or truncation of the decimals in it."""
    pair = refutation.failure.pair
    texts = refutation.text + refutation.problem.reference.value.text
    if "." not in texts or not re.search(_LONG_DECIMAL, texts) or parse_decimal_literal(pair.answer, whole=True):
        return None
    reference, answer = pair.reference, pair.answer
    if {reference.op, answer.op} & STRUCTURED_OPS:
        return None
    from bayes_sym.grading.answer.kinds.approximation import may_be_rounding_error

    if not may_be_rounding_error(pair):
        return None
    truncated = answer
    for part in set(get_nodes(answer)):
        if part.op is ops.NUMBER and (decimal := parse_decimal_literal(part)) and decimal.digits >= MIN_DIGITS:
            truncated = replace_subtree(truncated, part, node(ops.ADD, part, number(decimal.unit / 2)))
    points = list(islice(numeric.sample_points((reference, answer), pair.assumptions), _ROUNDING_POINT_COUNT)) or [{}]
    for variant in {answer, truncated}:
        if all(is_within_rounding_error(reference, variant, point, digits=MIN_DIGITS) for point in points):
            return request_review("It is right if the decimals in it, or in the key, are rounded.", "rounded constant")
    return None


RULES = (
    _review_short_reference,
    _review_rounded_constants,
)
