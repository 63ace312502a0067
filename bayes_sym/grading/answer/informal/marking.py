"""Mark an answer again, with its informal notation rewritten."""

from __future__ import annotations

import re
from collections.abc import Callable
from contextlib import suppress
from fractions import Fraction
from math import log10

from bayes_sym.core import ops
from bayes_sym.core.expr import Expr
from bayes_sym.grading.answer.informal.formulas import rewrite_operators, rewrite_symbols
from bayes_sym.grading.answer.informal.inequalities import rewrite_inequality
from bayes_sym.grading.answer.informal.intervals import rewrite_interval
from bayes_sym.grading.answer.informal.lists import rewrite_list
from bayes_sym.grading.answer.informal.numbers import rewrite_numbers
from bayes_sym.grading.answer.informal.phrases import rewrite_formula_phrases
from bayes_sym.grading.answer.informal.software import rewrite_software_calls
from bayes_sym.grading.answer.informal.supports import rewrite_support
from bayes_sym.grading.answer.informal.units import rewrite_units
from bayes_sym.grading.answer.key import Key
from bayes_sym.grading.answer.kinds.base import COMPOUND_OPS, RELATION_OPS, STRUCTURED_OPS, is_set
from bayes_sym.grading.answer.notation.code import translate_code
from bayes_sym.grading.answer.notation.distribution_phrases import rewrite_distribution_phrases
from bayes_sym.grading.answer.notation.numbers import get_magnitude
from bayes_sym.grading.answer.notation.respelling import respell_answer
from bayes_sym.grading.answer.notation.tables import rewrite_listed_parts
from bayes_sym.grading.answer.notation.units import parse_unit
from bayes_sym.grading.answer.notation.unknown_units import split_unknown_unit
from bayes_sym.grading.answer.notation.vocabulary import Vocabulary, build_vocabulary
from bayes_sym.grading.answer.problem import parse_key
from bayes_sym.grading.answer.results import Check, ReviewRequired
from bayes_sym.grading.answer.syntax.remarks import find_reservation
from bayes_sym.runtime.errors import InputError
from bayes_sym.runtime.timeouts import TimeLimitError
from bayes_sym.verification.rounding import is_constant

_SCRIPT = r"(?m)^([a-z_]\w+) ?= ?[^=\n]+\n(?s:.*)\b\1\b"  # assigns a variable and uses it
_MONTE_CARLO_ERROR = r"(?<=[\d%]) ?(?:±|\+/-|\\pm) ?[\d.]+%?$"
_EXPONENT_TOLERANCE = 0.005  # the logarithm of a rounding error in the third digit
_MAX_ABBREVIATION_LENGTH = 3
_MAX_CHARACTERS = 1000  # bounds the backtracking of the patterns


def reconsider_informal_answer(key: Key, text: str, result: Check, mark_text: Callable[[str], Check]) -> Check:
    """Return the mark of `text` in standard notation if that is definite, or else `result`, its mark as typed."""
    if len(text) > _MAX_CHARACTERS:
        return result
    with suppress(InputError, ReviewRequired, TimeLimitError):
        vocabulary = build_vocabulary(key)
        is_union = is_set(vocabulary.reference) or vocabulary.reference.op in RELATION_OPS
        if find_reservation(re.sub("[Ee]ither ", "", text) if is_union else text):  # a rewrite may drop that word
            return result
        text = respell_answer(key, text).strip()
        rewritten = _rewrite_text(text, vocabulary)
        if (key.tolerance or key.relative_tolerance) and vocabulary.reference.op not in COMPOUND_OPS:
            rewritten = re.sub(_MONTE_CARLO_ERROR, "", rewritten)
        if rewritten != text:
            other = mark_text(rewritten)
            if other.mark in ("correct", "incorrect"):
                return other
            result = other if result.mark == "unreadable" and other.mark == "undecided" else result
        if (unitless := _mark_without_unit(key, rewritten, mark_text)) is not None:
            return unitless
    return result


def _mark_without_unit(key: Key, text: str, mark_text: Callable[[str], Check]) -> Check | None:
    """Return the definite mark of `text` without its unit, if the key is a number that may be in that unit."""
    vocabulary, reference = build_vocabulary(key), parse_key(key)[0].reference
    is_probability = key.reference.endswith("%") or any(label.function == "P" for label in reference.labels)
    if reference.value.unit or is_probability or not (vocabulary.is_numeric or vocabulary.reference.op in RELATION_OPS):
        return None
    number, unit = split_unknown_unit(text, vocabulary.names)
    if not unit or split_unknown_unit(key.reference)[1] not in ("", unit):
        return None
    is_plain_word = unit.isalpha() and len(unit) > _MAX_ABBREVIATION_LENGTH and f" {unit}" in text and "\\" not in text
    if vocabulary.reference.op not in (ops.DISTRIBUTION, *RELATION_OPS) and (
        is_plain_word or unit.isalpha() and parse_unit(unit)
    ):
        return None  # the rules for sentences and for known units have judged it
    result = mark_text(number)
    is_refuted = (
        result.mark == "incorrect" and result.tree and not _is_power_of_ten_apart(vocabulary.reference, result.tree)
    )
    return result if result or is_refuted else None


def _is_power_of_ten_apart(*values: Expr) -> bool:
    """Return whether two constants, or their last parts, may differ only by the prefix of a unit."""
    parts = (value.args[-1] if value.op in STRUCTURED_OPS else value for value in values)
    expected, actual = (get_magnitude(part) if is_constant(part) else 0 for part in parts)
    if not (expected and actual):
        return False
    ratio = Fraction(actual) / expected
    exponent = log10(ratio.numerator) - log10(ratio.denominator)
    return round(exponent) != 0 and abs(exponent - round(exponent)) < _EXPONENT_TOLERANCE


def _rewrite_text(text: str, vocabulary: Vocabulary) -> str:
    reference = vocabulary.reference
    if re.search(_SCRIPT, text):
        text = translate_code(text, vocabulary)
    text = rewrite_symbols(rewrite_software_calls(text), vocabulary)
    text = rewrite_operators(rewrite_formula_phrases(text, vocabulary), vocabulary)
    if reference.op in RELATION_OPS or is_set(reference):
        return rewrite_inequality(text, vocabulary)
    if vocabulary.is_distribution:
        return rewrite_distribution_phrases(rewrite_support(text, vocabulary), vocabulary)
    text = (
        rewrite_units(rewrite_numbers(text), vocabulary) if vocabulary.is_numeric else rewrite_support(text, vocabulary)
    )
    if reference.op in COMPOUND_OPS and len(reference.args) == 2 and not vocabulary.part_labels:
        text = rewrite_interval(text)
    return rewrite_listed_parts(rewrite_list(text, vocabulary) if reference.op is ops.TUPLE else text, vocabulary)
