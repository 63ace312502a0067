"""Rewrite informal numbers: words, suffixes, decimal commas in arithmetic, and per cent in several forms."""

from __future__ import annotations

import re
from fractions import Fraction

_ONES = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen "
    "eighteen nineteen"
).split()
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety".split()
_ORDINALS = "half third quarter fifth sixth seventh eighth ninth tenth".split()
_CARDINAL = rf"(?:(?:{'|'.join(_TENS)})(?:[- ](?:{'|'.join(_ONES[1:10])})\b)?|(?:{'|'.join(_ONES)})\b)"
_FRACTION_IN_WORDS = rf"(?:(\d+) and )?(\d+|a)[- ]({'|'.join(_ORDINALS)})s?\b"
_MULTIPLIERS = {"k": "e3", "K": "e3", "M": "e6", "mn": "e6", "bn": "e9"}
_SPELLINGS = (
    (r"^(?:[Ff]or|[Aa]t|[Ww]hen|[Ww]ith) \w+ ?= ?[-\d.]+[,:] (?=\S+ ?=)", ""),  # a number of the question
    (r"(?<=\d),? (?:for|at|with) [^\W\d]\w* ?= ?[-\d.]*\d\.?$", ""),
    (r"(?<=\d)…$", "..."),
    (
        r"(?<![\d.])[1-9]\d{0,2}(?:(?:\.\d{3}){2,}|(?:(?:_|\\,)\d{3})+)(?![\d.]\d)",
        lambda digits: re.sub(r"\D", "", digits[0]),
    ),
    (r"(?<=\d)(?:[kKM]| ?[mb]n)\b(?!\W?\w)", lambda suffix: _MULTIPLIERS[suffix[0].strip()]),
    (r"(?<=\d) (?:in|out of) (?:an?|1|every) (hundred|thousand|million)\b", r" per \1"),
    (r"(?<=\d) percentage points?\b", "%"),
    (r"(\d+[¼½¾⅓⅔]|\(\d+ \+ \d/\d\)) ?%", r"(\1)/100"),
    (r"(?:[*×·]|\\times|\\cdot) ?100(?= ?[=≈] ?[\d.]+ ?\\?%)", "* 100%"),
    (r"(?<=\d)(?:st|nd|rd|ths?|[x×])(?=\.?$| [a-z]+\.?$)", ""),
    (r"\b(?:square )?root (?:of )?([\d.]*\d)", r"sqrt(\1)"),
)


def rewrite_numbers(text: str) -> str:
    """Return `text`, an answer to a key without symbols, with its numbers in digits and without suffixes."""
    if not re.search(r"\d", text.partition(" and a ")[2] or text) and not re.search(r"\bpoint\b|(?<! a) hundred", text):
        text = re.sub(_FRACTION_IN_WORDS, _format_fraction, re.sub(rf"(?i)\b{_CARDINAL}", _format_cardinal, text))
    if "." not in text and re.search(r"(?<![\d,])0,\d+ ?[-+*/×·]", text):
        text = re.sub(r"(?<=\d),(?=\d)", ".", text)
    for pattern, replacement in _SPELLINGS:
        text = re.sub(pattern, replacement, text)
    return text


def _format_cardinal(match: re.Match[str]) -> str:
    """Return a number in digits. A small one in the middle of a sentence is more often a pronoun or a count."""
    words = re.split("[- ]", match[0].lower())
    is_value = re.search(r"(?:^|(?:\b(?:is|are|about|in|of|to)|:) )$", match.string[: match.start()])
    value = sum(10 * (_TENS.index(word) + 2) if word in _TENS else _ONES.index(word) for word in words)
    return str(value) if is_value or value > 10 else match[0]


def _format_fraction(match: re.Match[str]) -> str:
    whole, numerator, ordinal = match.groups()
    return str(int(whole or 0) + Fraction(1 if numerator == "a" else int(numerator), _ORDINALS.index(ordinal) + 2))
