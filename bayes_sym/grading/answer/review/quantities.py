"""Review a value that may be another quantity than the key's, or in another unit or on another scale."""

from __future__ import annotations

import re
from fractions import Fraction

from bayes_sym.core import ops
from bayes_sym.core.expr import number
from bayes_sym.grading.answer.kinds.base import COMPOUND_OPS, RELATION_OPS, STRUCTURED_OPS
from bayes_sym.grading.answer.problem import scale_value
from bayes_sym.grading.answer.refutation import (
    Refutation,
    collect_names,
)
from bayes_sym.grading.answer.results import Check, request_review
from bayes_sym.grading.answer.syntax.labels import get_conventional_role
from bayes_sym.verification.rounding import is_constant, parse_decimal_literal

_SPREAD_EXPONENTS = {"sd": 1, "variance": 2, "precision": -2}


def _review_other_spread(refutation: Refutation) -> Check | None:
    """Review a standard deviation, variance or precision, if it is named as such and the key names another of them."""
    reference, answer = refutation.problem.reference, refutation.response
    if not (answer.labels or answer.part_labels):
        return None
    expected, actual = (
        {*(label.statistic for label in response.labels), *map(get_conventional_role, response.part_labels)}
        & _SPREAD_EXPONENTS.keys()
        for response in (reference, answer)
    )
    if len(expected) != 1 or len(actual) != 1 or expected == actual:
        return None
    exponent = number(_SPREAD_EXPONENTS[min(expected)]) / _SPREAD_EXPONENTS[min(actual)]
    is_list = refutation.pair.answer.op in COMPOUND_OPS
    if is_list or refutation.is_confirmed_with(answer=refutation.pair.answer**exponent):
        return request_review(f"It gives the {min(actual)}, but the {min(expected)} is asked for.")
    return None


def _review_complement(refutation: Refutation) -> Check | None:
    """Review 1 minus the reference, if its label negates an event that the key's label does not."""
    labels = [label for label in refutation.response.labels if label.function == "P" or label.is_phrase]
    if not labels or {side.op for side in refutation.pair[:2]} & STRUCTURED_OPS:
        return None
    from bayes_sym.grading.answer.syntax.descriptions import is_negated_event

    is_expected_negated = any(is_negated_event(label.text) for label in refutation.problem.reference.labels)
    is_opposite = is_negated_event(labels[0].text) and not is_expected_negated
    if is_opposite and refutation.is_confirmed_with(reference=1 - refutation.pair.reference):
        return request_review("It is right if it gives the probability of the complementary event.")
    return None


def _review_unit(refutation: Refutation) -> Check | None:
    """Review an answer with a unit that is right if the key is in another unit, or if the unit is a product."""
    unit, reference = refutation.response.value.unit, refutation.pair.reference
    if not unit or refutation.problem.reference.value.unit:
        return None
    if reference.op is ops.DISTRIBUTION or reference.op in RELATION_OPS or set(unit) <= collect_names(reference):
        return request_review(f"It could not be marked: it ends in {unit}, and the key has no unit.")
    from bayes_sym.grading.answer.notation.units import list_conversions

    for other_unit, factor in list_conversions(unit):
        if refutation.is_confirmed_with(reference=scale_value(reference, factor)):
            return request_review(f"It is right if the key's unit is the {other_unit}, which the key does not state.")
    return None


def _review_unstated_scale(refutation: Refutation) -> Check | None:
    """Review a number that is right if the key is in per cent, thousands or millions, or the answer is in per cent."""
    reference, answer = refutation.pair[:2]
    is_list = {reference.op, answer.op} <= {ops.TUPLE, ops.INTERVAL}
    decimal = parse_decimal_literal(answer.args[-1] if is_list and answer.args else answer, whole=True)
    if decimal is None or (reference.op in STRUCTURED_OPS and not is_list) or not is_constant(reference):
        return None
    key_text, magnitude = refutation.problem.reference.value.text, abs(decimal.value)
    scales: dict[str, Fraction | int] = {}
    if magnitude >= 10**3:
        scales = {"the key is in thousands": 10**3, "the key is in millions": 10**6}
    if "%" in refutation.text and "%" not in key_text and magnitude > Fraction(1, 100):
        scales["the key is in per cent"] = Fraction(1, 100)
    if "%" not in refutation.text and ("%" in key_text or (1 < magnitude < 100 and decimal.digits > 1)):
        scales["it is in per cent"] = 100
    for condition, scale in scales.items():
        if refutation.is_confirmed_with(reference=scale_value(reference, number(scale))):
            return request_review(f"It is right if {condition}, which is not stated.")
    return None


def _review_ratio(refutation: Refutation) -> Check | None:
    """Review odds such as 3:1 where the key gives the probability, or the terms as a list."""
    reference, answer = refutation.pair[:2]
    is_odds = ":" in refutation.text or any(label.statistic == "odds" for label in refutation.response.labels)
    if ":" in refutation.problem.reference.value.text:
        has_dash = re.fullmatch(r"\d+ ?[-–] ?\d+", refutation.text)
        return request_review("It could not be marked: its dash may mean odds.") if has_dash else None
    if not is_odds:
        return None
    if reference.op in COMPOUND_OPS:
        return request_review("It gives a ratio where a list is asked for.")
    if answer.op not in STRUCTURED_OPS and refutation.is_confirmed_with(answer=answer / (1 + answer)):
        return request_review("It gives the right odds, but the key is a probability.")
    return None


RULES = (
    _review_other_spread,
    _review_complement,
    _review_unit,
    _review_unstated_scale,
    _review_ratio,
)
