"""Separate the formula in one side of a statement from its unit and its added constant."""

from __future__ import annotations

import re
from typing import NamedTuple

from bayes_sym.core import ops
from bayes_sym.core.names import GREEK
from bayes_sym.grading.answer.syntax.statements import Statement
from bayes_sym.runtime.errors import Unreadable

_UNIT_HINT = (
    r"[\s\d{/][A-Za-z°]{2,}(?:\W{1,4}[12]?\}?|²|⁻¹)?$|°|\d/(?!sqrt|log|exp)[a-z]{2}|(?:xt|rm)\{ ?[a-z/]*[a-zLV]\}$"
)
_NON_UNITS = ("cent", "bar", *GREEK)
_ADDED_CONSTANT = r"\+\s*(?:\\(?:text\w*|mathrm|operatorname)\{\s*)?const(?:ant)?\.?\}?$"
_UNBRACED_MIXED_NUMBER = r"^([-−]?\d+ ?\\[dt]?frac) ?(\d)(\d)$"  # the parser needs the braces
_NUMBER = r"-?(?:\d+(?:\.\d+|\.(?!\.))?|\.\d+)(?:%|/\d+)?"
_SHARED_PERCENT_SIGN = r"[(\[]?([1-9][\d.]*) ?([-–—,±]|to|and|\+/?-) ?([\d.]+)(?:[)\]] ?%| ?%[)\]]?)"  # 42 to 75%
_TRANSPOSITION = r"(?<=[)\]])(?:\^\{?(?:T|\\top|\\\w+\{T\})\}?|['ᵀ])$"
_LIST_SEPARATOR = r",?\s(?:to|and|vs\.?)\s|(?<!\\);|\\text\{\s*(?:to|and)\s*\}"


class Value(NamedTuple):
    """The text of a formula, with the notation around it that changes its meaning."""

    text: str
    relation: str = ops.EQ  # the relation in front of it, or `PLUS_CONST` if it ends in "+ const"
    unit: str = ""  # as typed, such as "bits" or "per minute"


def extract_value(statement: Statement, index: int = -1) -> Value:
    """Return the value in `statement.sides[index]`."""
    index %= len(statement.sides)
    text, unit = statement.sides[index], ""
    relation = statement.relations[index - 1] if index else ops.EQ
    if re.search(_UNIT_HINT, text[-20:]) and not text.rstrip(")}").endswith(_NON_UNITS):
        from bayes_sym.grading.answer.notation.units import split_unit

        text, unit = split_unit(text)
    if "const" in text and (match := re.search(_ADDED_CONSTANT, text)):
        text, relation = text[: match.start()], ops.PLUS_CONST
    if text.endswith(("cent", "distribution", "distributed")):
        text = re.sub(r"(?<=\d) ?per ?cent$", "%", re.sub(r"(?<=\))\s*distribut\w+$", "", text))
    if text[-2:].isdigit() and "frac" in text:
        text = re.sub(_UNBRACED_MIXED_NUMBER, r"\1{\2}{\3}", text)
    return Value(text, relation, unit)


def normalize_list(text: str, unit: str) -> str:
    """Rewrite `a to b`, `a; b`, `1-2` and `m +- d` in the parser's notation. Call it only where a list is expected."""
    from bayes_sym.grading.answer.notation.brackets import is_bracketed

    if unit:
        text = re.sub(rf"(?<=\d) ?{re.escape(unit)}(?!\w)", "", text)
    text = re.sub(r"^\]([^][]+,[^][]+)\[$", r"(\1)", text)
    if (sign := re.search(_TRANSPOSITION, text)) and is_bracketed(text[: sign.start()].removeprefix("\\left")):
        text = text[: sign.start()]
    if shared := re.fullmatch(_SHARED_PERCENT_SIGN, text):
        return f"{shared[1]}%{' ± ' if shared[2] in ('±', '+-', '+/-') else ', '}{shared[3]}%"
    if bounds := re.fullmatch(rf"[(\[]?({_NUMBER})(?:[-–—]| [-–—] | ?\.\. ?)({_NUMBER})[)\]]?", text):
        return f"{bounds[1]}, {bounds[2]}"
    if numbers := re.fullmatch(rf"[(\[]? *({_NUMBER}(?: +{_NUMBER})+) *[)\]]?", text):
        return ", ".join(numbers[1].split())
    if re.fullmatch(r"\d+(?:,\d+){2,}|[1-9]\d*,\d+", text):
        return text.replace(",", ", ")
    if ";" in text and "." not in text:  # (0,05; 0,95)
        text = re.sub(r"(?<=\d)(?:,|\{,\})(?=\d)", ".", text)
    has_separator = re.search(r",\s", text)
    if has_separator and "." not in text and re.search(r"(?<!\d)0,\d", text):
        raise Unreadable("a decimal comma is read only in a lone number; write a point", text, text.index(","))
    return re.sub(_LIST_SEPARATOR, ", ", re.sub(r"\+[-−]", "±", text))
