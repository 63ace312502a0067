"""Review a list or a range where one value is asked for, or the reverse, and a list in another layout."""

from __future__ import annotations

import re
from itertools import combinations

from bayes_sym.core import ops
from bayes_sym.core.expr import add, node, number
from bayes_sym.grading.answer.kinds.base import COMPOUND_OPS, RELATION_OPS, is_unordered, match_plus_minus
from bayes_sym.grading.answer.refutation import (
    Refutation,
)
from bayes_sym.grading.answer.results import Check, request_review
from bayes_sym.grading.answer.syntax.labels import try_parse
from bayes_sym.verification.rounding import is_constant

_MAX_LISTED_VALUES = 6


def _review_value_of_other_shape(refutation: Refutation) -> Check | None:
    """Review a probability where a range or a distribution is asked for: the answer may be in its argument."""
    reference, answer = refutation.pair[:2]
    is_probability = any(label.function == "P" for label in refutation.response.labels) and is_constant(answer)
    if is_probability and reference.op in (ops.INTERVAL, *RELATION_OPS) and answer.op not in COMPOUND_OPS:
        return request_review("It states a probability where a range is asked for.")
    return None


def _review_misread_list(refutation: Refutation) -> Check | None:
    """Review an answer that has the numbers of a list in their order: what joins them may be meant otherwise."""
    reference, response = refutation.pair.reference, refutation.response
    if reference.op not in COMPOUND_OPS or any(map(is_unordered, refutation.pair[:2])) or response.part_labels:
        return None
    if refutation.pair.answer.op is ops.MUL and refutation.pair.answer.args == reference.args:  # HTH
        return request_review("It has the right parts, but they are read as a product.")
    is_one_value = refutation.pair.answer.op not in COMPOUND_OPS
    if is_one_value and any(label.is_phrase for label in response.labels):
        return request_review("It could not be marked: its words may give the other parts of the answer.")
    if not is_constant(reference) or (reference.op is ops.DISTRIBUTION and not is_one_value):
        return None
    if not is_one_value and re.search(r"[-−*/^]|frac|sqrt", refutation.text):
        return None
    numerals = re.findall(r"[\d.]*\d", refutation.text)[:_MAX_LISTED_VALUES]
    for suffix in ("", "%") if "%" in refutation.text else ("",):
        values = [value for numeral in numerals if (value := try_parse(numeral + suffix))]
        for parts in combinations(values, len(reference.args)):
            if refutation.is_confirmed_with(answer=reference.with_args(parts)):
                return request_review("It has the right numbers, but they are not read as the list that is asked for.")
    return None


def _review_list_of_candidates(refutation: Refutation) -> Check | None:
    """Review a list of values, one of which is the single value that is asked for."""
    reference, answer = refutation.pair[:2]
    if answer.op is ops.INTERVAL and reference.op not in COMPOUND_OPS and match_plus_minus(answer):
        is_centre_right = refutation.is_confirmed_with(answer=answer.args[1].args[0])
        return request_review("It gives the right value with a margin of error.") if is_centre_right else None
    if answer.op is not ops.TUPLE or reference.op in COMPOUND_OPS:
        return None
    if is_constant(answer) and not is_constant(reference):
        return request_review("It could not be marked: its list may be a table of the function that is asked for.")
    if any(refutation.is_confirmed_with(answer=part) for part in answer.args[:_MAX_LISTED_VALUES]):
        return request_review("It gives several values where one is asked for.")
    return None


def _review_distribution_name(refutation: Refutation) -> Check | None:
    """Review `Beta(a, b)`, parsed as a function, if the reference is its parameters."""
    reference, answer = refutation.pair[:2]
    is_named = answer.op is ops.CALL and answer.name == "beta" and reference.op is ops.TUPLE
    if is_named and refutation.is_confirmed_with(answer=node(ops.TUPLE, *answer.args)):
        return request_review("It names a distribution with the right parameters, but only those are asked for.")
    return None


def _review_bounds(refutation: Refutation) -> Check | None:
    """Review the ends of an interval in braces or in descending order."""
    reference, answer = refutation.pair[:2]
    if reference.op is not ops.INTERVAL or answer.op not in (ops.TUPLE, ops.INTERVAL) or not is_constant(answer):
        return None
    if not refutation.response.part_labels and len(answer.args) == 2:
        for bounds in (answer.args, answer.args[::-1]):
            if refutation.is_confirmed_with(answer=reference.with_args(bounds)):
                return request_review("It has the right ends, but they are not read as that interval.")
    return None


def _review_proportions(refutation: Refutation) -> Check | None:
    """Review `∝ (2, 3, 5)` and `20/30/50` for a list of probabilities in those proportions."""
    reference, answer = refutation.pair[:2]
    if reference.op is not ops.TUPLE or is_unordered(reference):
        return None
    weights = answer.args if refutation.response.value.relation == ops.PROPTO and answer.op is ops.TUPLE else ()
    if answer.op is ops.DIV and re.fullmatch(r"\d+(?: ?/ ?\d+){2,9}", refutation.text):
        weights = tuple(number(int(numeral)) for numeral in refutation.text.split("/"))
    if weights and refutation.is_confirmed_with(answer=reference.with_args(part / add(*weights) for part in weights)):
        return request_review("It has the right proportions, but they are not normalized.")
    return None


RULES = (
    _review_value_of_other_shape,
    _review_misread_list,
    _review_list_of_candidates,
    _review_distribution_name,
    _review_bounds,
    _review_proportions,
)
