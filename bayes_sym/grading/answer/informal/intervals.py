"""Rewrite an interval that comes with its level, its point estimate, or the name of its quantity."""

from __future__ import annotations

import re

from bayes_sym.core.names import GREEK
from bayes_sym.grading.answer.syntax.labels import (
    parse_words,
)
from bayes_sym.grading.answer.syntax.lexicon import (
    MODIFIERS,
    find_listed_word,
    find_unknown_word,
    split_words,
)

NUMBER = r"(?:(?<![\w.^%])[-−]|(?<![\w.^]))(?:\d+/\d+|\d*\.?\d+(?:e-?\d+)?)%?"
_LEVEL = r"\d\d(?:\.\d)? ?% ?(?:CI|CrI|HDI|HPDI?|PI|ETI|(?:[a-z-]+ ){0,2}interval)|(?<=[\d)\]]) \([89]\d%(?: \w+)?\)$"
_POINT_ESTIMATE = (
    rf"^(?:[A-Za-z]+ ){{0,3}}(?:= ?)?{NUMBER}(?: [a-z]+)?[,;]? (?=[(\[]?\d\d% ?[A-Za-z])"  # "HR 0.74 (95% CI"
)
_COVERAGE = r"^Pr?\(([^()|]+[<≤][^()|]+[<≤][^()|]+?) ?(?:\|[^()]+)?\) ?[=≈] ?(?:0?\.\d+|\d+%)$"  # P(a < θ < b) = 0.9
_QUANTILE_PAIR = r"^[\d.]+%[: ]+(-?[\d.]+)[,;\s]+[\d.]+%[: ]+(-?[\d.]+)$"  # 5%: a, 95%: b
_SHARED_UNIT = r"([(\[][-\d.]+) ?([a-z]{2,})(, ?[-\d.]+) ?\2([)\]])$"  # [8.6 cm, 12.2 cm]
_BOUNDED_NAME = (
    r"(?:(?<=[<≤])|(?<=<=)) ?(?:π|\\pi|Pr?\([^()<>]+\)|[A-Za-z]{2,}(?: [a-z]+){0,2}) ?(?=[<≤])"  # 913 ≤ MTBF ≤ 3014
)
_AROUND_BOUNDS = r"(?:[A-Za-z]{2,}+-?|θ ∈|^<|>$|\.$|[][ \n,;:()⟨⟩])*+"
_BETWEEN_BOUNDS = r"(?:[,;]? | ?[,;–—] ?|-| - | (?:to|and) |,? (?:max|maximum|high) )"


def rewrite_interval(text: str) -> str:
    """Rewrite `text` as `[a, b]`, if only neutral words, a level and a point estimate stand around two numbers."""
    text = re.sub(_QUANTILE_PAIR, r"[\1, \2]", re.sub(_COVERAGE, r"\1", re.sub(_SHARED_UNIT, r"\1\3\4 \2", text)))
    remainder = re.sub(_LEVEL, " ", re.sub(_POINT_ESTIMATE, "", text))
    pair = re.fullmatch(rf"{_AROUND_BOUNDS}({NUMBER}){_BETWEEN_BOUNDS}({NUMBER}){_AROUND_BOUNDS}", remainder)
    words = re.sub(NUMBER, " ", remainder)
    if pair and words.count("(") == words.count(")"):
        is_named = parse_words(words).statistic not in ("", "lower") or re.search(r"[a-z]\(", words)
        if not is_named and not find_unknown_word(split_words(words), ""):
            return f"[{pair[1]}, {pair[2]}]"
    return re.sub(_BOUNDED_NAME, _format_bounded_name, re.sub(r" \([89]\d%\)$", "", text))


def _format_bounded_name(name: re.Match[str]) -> str:
    is_symbol = name[0].strip() in GREEK.keys() - {"pi"}
    return name[0] if is_symbol or find_listed_word(split_words(name[0].lower()), MODIFIERS) else " theta "
