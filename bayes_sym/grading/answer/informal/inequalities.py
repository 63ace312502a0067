"""Rewrite an inequality or a set that is given in words, with a unit, or in set-builder notation."""

from __future__ import annotations

import re

from bayes_sym.core.names import GREEK
from bayes_sym.core.traversal import get_free_symbols
from bayes_sym.grading.answer.kinds.base import is_set
from bayes_sym.grading.answer.notation.units import parse_unit
from bayes_sym.grading.answer.notation.vocabulary import Vocabulary
from bayes_sym.grading.answer.syntax.labels import parse_words
from bayes_sym.grading.answer.syntax.lexicon import (
    MODIFIERS,
    find_listed_word,
    split_words,
)

_SET_BUILDER = r"^(?:[A-Z]\w* ?= ?)?(?:\\left)?\\?\{[^:|<>]{1,20}?(?::|\||\\mid)(.+?)(?:\\right)?\\?\}$"
_COMPARISON_SIGNS = {
    r"(?:greater|larger|bigger|more|higher) than or equal to|at least": ">=",
    r"(?:less|smaller|lower) than or equal to|at most": "<=",
    r"(?:greater|larger|bigger|more|higher) than|exceeds?|above|over": ">",
    r"(?:less|smaller|lower|fewer) than|below|under": "<",
}
_COPULA = r"(?:(?:is|are|(?:must|should|has to|needs to) be) )?"
_SUBJECT = rf"(?<![\w'])(?P<subject>(?![A-Za-z]{{2,}} )\S+|[a-z]bar|{'|'.join(GREEK)}) "
_OTHER_ACTION = r"(?:[,;]|,? and) (?:otherwise,? [A-Za-z]\w*(?: \w+){0,3}|[A-Za-z]\w*(?: \w+){0,3} otherwise)\.?$"
_OPEN_RANGES = {
    ">=": r"(?:or|and) (?:more|over|above|older|higher|greater|up)|onwards?|upwards?",
    "<=": r"(?:or|and) (?:less|fewer|under|below|younger|lower|smaller)",
}
_LEAD_IN = r"(?i)^(?:(?:from|for|when|whenever|if|iff|provided|all|any|as (?:long|soon) as|ages?|values?) )+"
_EVALUATED_BOUND = r"((?:[<>]=?|[≤≥]|\\[lg]eq?)(?![a-z]))[^<>≤≥=,]+(?:=|≈|\\approx) ?(-?[\d.]+)\.?$"  # x > 3/0.05 = 60
_NUMBERED_ITEMS = r"(?i)(?:only )?(?:the )?([a-z]{3,}(?<!all)(?<!from)) (\d+(?:(?:, |,? and | & |,)\d+)*)(?: only)?\.?"


def rewrite_inequality(text: str, vocabulary: Vocabulary) -> str:
    """Rewrite `R = {x : x > c}`, "reject if x exceeds c, otherwise accept", "above c" and "c or more" with `x > c`."""
    items = re.fullmatch(_NUMBERED_ITEMS, text) if is_set(vocabulary.reference) else None
    if items and not find_listed_word([items[1].lower()], MODIFIERS):
        return "{" + ", ".join(re.findall(r"\d+", items[2])) + "}"
    text = re.sub(_OTHER_ACTION, "", re.sub(_SET_BUILDER, r"\1", re.sub(_EVALUATED_BOUND, r"\1 \2", text)))
    text = re.sub(r"(?<=\d) ([a-z]{2,})\b(?: old)?", _remove_noun, re.sub(r"(?i)[€£¥₹]|\\\$|\beither ", "", text))
    text = re.sub(r"(?<=[a-z]{3}) for (?=\S+ ?[<>≤≥])", " if ", text)
    text = text if re.search(r", [a-z]| then ", text) else re.sub(_LEAD_IN, "", text)
    variables = get_free_symbols(vocabulary.reference)
    is_unambiguous = len(variables) == 1 and not vocabulary.sequences
    for sign, words in _OPEN_RANGES.items():
        if is_unambiguous:
            text = re.sub(rf"(?<=if )(?:the \w+|\w) is (-?[\d./]+) (?:{words})\b", rf"{min(variables)} {sign} \1", text)
        text = re.sub(rf"^(\w )?{_COPULA}(-?[\d./]+) (?:{words})\b", rf"\1{sign} \2", text)
    for words, sign in _COMPARISON_SIGNS.items():
        text = re.sub(rf"{_SUBJECT}{_COPULA}(?:{words}) (?![A-Za-z]{{2,}} |[HM]_?\d)", rf"\g<subject> {sign} ", text)
        bound = re.match(
            rf"(?i)(?:anything |([a-z ]+ (?:be|is|are|needs?|requires?)) )?(?:{words}) (?![a-z]{{3}})", text
        )
        subject = (bound[1] or "") if bound else ""  # a noun phrase, which stands for the key's only symbol
        if bound and not (parse_words(subject).statistic or find_listed_word(split_words(subject), MODIFIERS)):
            text = f"{sign} {text[bound.end() :]}"
    return f"{min(variables)} {text}" if text.startswith(("<", ">", "≤", "≥")) and is_unambiguous else text


def _remove_noun(match: re.Match[str]) -> str:
    is_plural = len(match[1]) > 3 and match[1].endswith("s") and not match[1].endswith(("wards", "ss", "us"))
    return "" if (is_plural or parse_unit(match[1])) and not find_listed_word([match[1]], MODIFIERS) else match[0]
