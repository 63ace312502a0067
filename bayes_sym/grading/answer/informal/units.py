"""Rewrite a unit that is one letter, in brackets, or mixed with a smaller one."""

from __future__ import annotations

import re
from fractions import Fraction

from bayes_sym.core.expr import ONE
from bayes_sym.grading.answer.kinds.base import COMPOUND_OPS
from bayes_sym.grading.answer.notation.numbers import get_magnitude
from bayes_sym.grading.answer.notation.units import get_conversion_factor, parse_unit, spell_out_letters
from bayes_sym.grading.answer.notation.vocabulary import Vocabulary
from bayes_sym.printing import to_text

_LETTER_UNIT = r"(?<=\d)(?: |(?=[shg]))([mshgLV]|k?m/[sh]|m?g/L)\b(?![/^(·²³'])"  # 3m may be three million
_LETTER_RATE = r"(?<=[\d⁰-⁹¹²³}]) ?(?:/ ?|per )([hs])\b"
_BRACKETED_UNIT = r"(?<=\d) [(\[](?:in )?([a-z]{2,})[)\]]$"
_MIXED_UNITS = r"(?<![\w./])(\d+) ?([a-z]{2,}),? (?:and )?(\d+(?:\.\d+)?) ?([a-z]{2,})\b"  # 7 min 30 seconds


def rewrite_units(text: str, vocabulary: Vocabulary) -> str:
    """Return `text`, an answer to a key without symbols, with each unit as a word after its number."""
    text = re.sub(_LETTER_UNIT, lambda unit: f" {spell_out_letters(unit[1]).replace('/', ' per ')}", text)
    text = re.sub(_LETTER_RATE, lambda unit: f" per {spell_out_letters(unit[1])}", text)
    text = re.sub(_BRACKETED_UNIT, lambda unit: f" {unit[1]}" if parse_unit(unit[1]) else unit[0], text)
    if vocabulary.reference.op not in COMPOUND_OPS:
        text = re.sub(_MIXED_UNITS, _format_mixed_units, text)
    return text


def _format_mixed_units(match: re.Match[str]) -> str:
    """Return "7 min 30 sec" as one amount in its first unit, if the second amount is less than one of that."""
    factor = get_conversion_factor(match[4], match[2])
    is_remainder = factor is not None and Fraction(match[3]) * get_magnitude(factor) < 1 and factor != ONE
    return f"({match[1]} + {match[3]}*({to_text(factor)})) {match[2]}" if factor and is_remainder else match[0]
