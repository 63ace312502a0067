"""Find a unit that no table lists: whatever follows a number, and is neither mathematics nor a word that acts on it."""

from __future__ import annotations

import re

from bayes_sym.core.names import GREEK
from bayes_sym.grading.answer.syntax.lexicon import FUNCTION_WORDS, MODIFIERS, find_listed_word
from bayes_sym.parsing.spellings import PROSE, WORDS

_SPACE = r"(?: |\\[,;: ]|~)"
_FACTOR = r"(?:[^\W\d_²³¹]|°)+(?:\^\{?[-−]?\d\}?|⁻?[¹²³])?"
_UPRIGHT = r"\\(?:text\w*|mathrm|mbox)\{(?:[^{}]|\{[^{}]*\})*\}(?:\^\{?-?\d\}?)?"
_UNIT = (
    rf"(?<=[\d)\]}}⁰-⁹¹²³])(?:{_SPACE}*(?P<upright>{_UPRIGHT}(?:(?:/|{_SPACE})*{_UPRIGHT})*)"
    rf"|{_SPACE}+(?P<plain>/?{_FACTOR}(?:[/·] ?{_FACTOR}| (?={_FACTOR}(?<=[\d}}¹²³])){_FACTOR})*))"
    r"(?=[.,;)\]]?$|[.,;] |\)| ?(?:[<>≤≥±=≈]|\+/-|\\pm|\\[lg]e)| (?:to|and|with) )"
)
_SYMBOL_PRODUCTS = frozenset("ab np pq xy".split())
_UNIT_CAPITALS = frozenset("AJKNVWΩ")  # any other lone letter is a symbol or a multiplier


def split_unknown_unit(text: str, names: frozenset[str] = frozenset()) -> tuple[str, str]:
    """Return `text` without the unit after each of its numbers, and that unit; or `text` and "" if they differ.

    `names` are the symbols of the problem. A squared unit, as that of a variance, counts as the unit itself.
    """
    matches = [(match, unit) for match in re.finditer(_UNIT, text) if (unit := _normalize_unit(match, names))]
    if len({unit.removesuffix("2") for _, unit in matches}) != 1:
        return text, ""
    for match, _ in reversed(matches):
        text = text[: match.start()] + text[match.end() :]
    return text, matches[0][1]


def _normalize_unit(match: re.Match[str], names: frozenset[str]) -> str:
    """Return the unit in `match` in one spelling, as "km/s" for `km s^{-1}`; or an empty string if it is no unit."""
    text = re.sub(r"\\(?:text\w*|mathrm|mbox)|[{}^]", "", re.sub(_SPACE, " ", match["upright"] or match["plain"]))
    text = text.translate(str.maketrans("⁻−¹²³µ·", "--123μ "))
    words = re.findall(r"[^\W\d]+", text)
    if not words or len(words[0]) == 1 and not (match["upright"] or words[0] in _UNIT_CAPITALS or text != words[0]):
        return ""
    for word in words:
        is_mathematics = word in names or word in _SYMBOL_PRODUCTS or word in GREEK or word in WORDS and word != "min"
        is_english = len(word) > 1 and (word.lower() in FUNCTION_WORDS or word.lower() in PROSE or word.endswith("ed"))
        if is_mathematics or is_english or find_listed_word([word.lower()], MODIFIERS) or word in ("e", "π"):
            return ""
    return re.sub(r" ?([^\W\d]+)-1", r"/\1", text.strip()).replace("/ ", "/")
