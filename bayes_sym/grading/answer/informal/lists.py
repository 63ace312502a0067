"""Rewrite a list whose parts have their names before or after them, or are the parameters of a named family."""

from __future__ import annotations

import re
from operator import lt

from bayes_sym.core.names import GREEK
from bayes_sym.grading.answer.informal.intervals import NUMBER
from bayes_sym.grading.answer.notation.tables import format_numbered_parts
from bayes_sym.grading.answer.notation.vocabulary import Vocabulary
from bayes_sym.grading.answer.syntax.labels import (
    Label,
    LabelMatch,
    get_conventional_role,
    match_labels,
    parse_label,
    parse_words,
)
from bayes_sym.grading.answer.syntax.lexicon import (
    FUNCTION_WORDS,
    MODIFIERS,
    find_listed_word,
    split_words,
)

_FRACTION = r"(?<![\w.^])[-−]?(?:\d+/\d+|\d*\.\d+%?|\d+%)"
_ORDINALS = "first second third fourth fifth sixth".split()
_SEPARATORS = r"[,;|&\n()\[\]:=≈]|(?<= )[/-](?= )|\.(?= |$)"
_NEXT_PART = r"([=:] ?-?[\d./]+) +(?:& +)?(?=\\?[^\W\d]\w* ?[=:])"  # α = 3 β = 5
_MAPPING = r"\{([^{}]+(?::|=>)[^{}]+)\}|\\begin\{cases\}([^&]+)\\end\{cases\}"  # {'a': 4, 'b': 6}
_ESTIMATE_WITH_ERROR = r"^(-?[\d./]+) ?(?:±|\+/?-|\\pm|\((?i:s\.?[de]\.?[ :=]+)?) ?([\d./]+)\)?$"  # 4.0 (SE 1.79)
_NAME = r"(\\?[^\W\d]+)"
_SPELLINGS = (
    (rf"^{_NAME} and {_NAME} are ([-\d./]+) and ([-\d./]*\d)(?:,? respectively)?\.?$", r"\1 = \3, \2 = \4"),
    (rf"^(?:[Tt]he )?{_NAME} and (?:the )?{_NAME} are both (?:equal to )?(.+?)\.?$", r"\1 = \3, \2 = \3"),
    (rf"^(?:[A-Za-z ]+ (?:when|if|for) )?{_NAME} ?= ?{_NAME} ?= ?([^=,;]+?)\.?$", r"\1 = \3, \2 = \3"),
)
_CLOSING_FAMILY = (
    r"(?:^(?:[A-Z]?[a-z]+ )?|, (?:i\.e\.,?|so|giving)(?: the \w+ is)? )(?:an? )?(N|Normal|[Bb]eta|Gamma)"
    r"\(([^(),=]+),([^(),=]+)\)(?: prior| posterior| distribution)?\.?$"
)
_FAMILY_ROLES = {"N": ["mean", "variance"], **dict.fromkeys("BG", ["first parameter", "second parameter"])}


def rewrite_list(text: str, vocabulary: Vocabulary) -> str:
    """Return `text` as `name = value, ...`, if it has one value for each part of the key."""
    labels = vocabulary.part_labels
    roles = [get_conventional_role(label) for label in labels]
    if re.search(r" or |\bPr?\(", text) or text.count("(") != text.count(")"):
        return text
    if mapping := re.fullmatch(_MAPPING, text):
        return re.sub("['\"]", "", mapping[1]).replace("=>", "=") if mapping[1] else mapping[2].replace("\\\\", "\n")
    if roles[1:] == ["sd"] and (estimate := re.fullmatch(_ESTIMATE_WITH_ERROR, text)):
        return f"({estimate[1]}, {estimate[2]})"
    family = re.search(_CLOSING_FAMILY, text)
    if (
        family
        and roles == _FAMILY_ROLES[family[1][0].upper()]
        and not find_listed_word(family[0].lower().split(), MODIFIERS)
    ):
        return f"{text[: family.start()]}\n{labels[0].text} = {family[2]}, {labels[1].text} = {family[3]}".lstrip()
    for pattern, replacement in _SPELLINGS:
        text = re.sub(pattern, replacement, text)
    if labels:
        return _match_names(text, labels) or re.sub(_NEXT_PART, r"\1, ", text)
    fractions = _find_listed_fractions(text, len(vocabulary.reference.args))
    return format_numbered_parts(fractions) if fractions else re.sub(_NEXT_PART, r"\1, ", text)


def _match_names(text: str, labels: tuple[Label, ...]) -> str:
    """Return `text` with the key's `labels`, if all its numbers have their names on one side; or an empty string."""
    values = re.findall(NUMBER, text)
    gaps = [re.sub(_SEPARATORS, " ", gap).split() for gap in re.split(NUMBER, text)]
    names = [" ".join(word for word in gap if len(word) == 1 or word.lower() not in FUNCTION_WORDS) for gap in gaps]
    if len(values) != len(labels) or bool(names[0]) == bool(names[-1]):
        return ""
    names = names[:-1] if names[0] else names[1:]
    words = [word for name in names for word in split_words(name)]
    if not all(re.fullmatch(r"\\?\w[\w '-]*", name) for name in names) or find_listed_word(words, MODIFIERS):
        return ""
    matches = [[label for label in labels if _names_label(name, label)] for name in names]
    if any(len(found) != 1 for found in matches) or len({found[0] for found in matches}) != len(labels):
        return ""
    return ", ".join(f"{found[0].text} = {value}" for found, value in zip(matches, values, strict=True))


def _names_label(name: str, label: Label) -> bool:
    """Return whether the words `name` are `label`, spell it out, or name the same statistic."""
    spelling = re.sub(r"\\text\w*|[\\{} ]", "", label.text).lower()
    initials = "".join(word[0] for word in name.lower().split())
    if spelling in name.lower().split() and len(spelling) > 1 or (len(initials) > 1 and spelling == initials):
        return True
    actual = parse_label(name) if " " not in name else parse_words(name)
    return actual is not None and match_labels(label, actual) == LabelMatch.SAME


def _find_listed_fractions(text: str, count: int) -> list[str]:
    """Return the `count` numbers of `text` that are no integers, if only words and ascending identifiers join them."""
    values, remainder = re.findall(_FRACTION, text), re.sub(_SEPARATORS, " ", re.sub(_FRACTION, " ", text))
    if len(values) != count or not re.fullmatch(r"(?:[\w ']|(?<=\w)-(?=[a-z]))*", remainder):
        return []
    gaps = re.split(_FRACTION, text)[1:-1]
    if not all(re.search(r"[,;|\n\d]| / |\band\b", gap) for gap in gaps):
        return []
    words = [word for word in split_words(remainder.lower()) if word not in _ORDINALS]
    sequences = (
        list(map(int, re.findall(r"\d+", remainder))),
        re.findall(r"\b[A-Z]\b", remainder),
        [_ORDINALS.index(word) for word in remainder.lower().split() if word in _ORDINALS],
    )
    is_ascending = all(len(items) in (0, count) and all(map(lt, items, items[1:])) for items in sequences)
    has_statistic = parse_words(remainder).statistic or any(
        word in GREEK or len(word) == 1 for word in words if not any(sequences)
    )
    return values if is_ascending and not has_statistic and not find_listed_word(words, MODIFIERS - {"two"}) else []
