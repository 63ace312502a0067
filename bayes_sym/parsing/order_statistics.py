"""Rewrite the largest and the smallest observation, however they are written, as order statistics."""

import re

_DOTS = r"(?:\.{2,}|…|\\[lc]?dots)"
_AT_MOST = r"(?:\\leq?|≤|<=)"
_RANGE = rf"_(?:[ij]|\{{ ?[ij] ?\}}|\{{(?:1 ?{_AT_MOST} ?)?[ij] ?(?:{_AT_MOST}|= ?1,? ?{_DOTS},?) ?n\}})"
_FUNCTION = rf"\\?(?<![A-Za-z])(?P<function>max|min)(?:\\limits)?(?:{_RANGE})?\s*"
_ELEMENT = r"(?P<name>LETTER)(?:_\{[ij]\}|_?[ij]|ᵢ|\[i\])"
_ENUMERATION = (
    r"(?P<name>LETTER)(?:_?\{?1\}?|₁),\s*(?:(?P=name)(?:_?\{?2\}?|₂),\s*)?"
    rf"{_DOTS}\s*,?\s*(?P=name)(?:_?\{{?(?P<size>[nN])\}}??|ₙ)"
)
_OPENER, _CLOSER = r"(?:\\left)?\\?[({]\s*", r"\s*(?:\\right)?\\?[)}]"
_LONE_ARGUMENTS = (
    rf"{_OPENER}{_ELEMENT}{_CLOSER}",
    rf"{_OPENER}(?P<name>LETTER){_CLOSER}",
    rf"{_ELEMENT}(?![\w^²])(?!(?:(?!max|min).)*(?:_\{{?[ij]|ᵢ))",  # the index occurs nowhere else in its scope
)
# Spares compiling the other patterns for max(a, b): an index, dots, or a lone letter in brackets.
_SEQUENCE_HINT = rf"[ijᵢ](?![a-z])|{_DOTS}|[({{]\s*\w{_CLOSER}"
_AMONG_OTHER_ARGUMENTS = rf"(?P<head>{_FUNCTION}{_OPENER}(?:[^(),]+,\s*)?){_ENUMERATION}(?=\s*[,)\\])"


def rewrite_extrema(text: str, letters: str) -> str:
    """Return `text` with max(x_1, ..., x_n), max(x) and max_i x_i as x_{(n)}, and each minimum as x_{(1)}.

    `letters` is the character class of the sequences' names.
    """

    def format_statistic(match: re.Match[str]) -> str:
        groups = match.groupdict()
        rank = (groups.get("size") or "n") if match["function"] == "max" else "1"
        return f"{groups.get('head', '')}{match['name']}_{{({rank})}}"

    if not re.search(_SEQUENCE_HINT, text):
        return text
    patterns = [_FUNCTION + arguments for arguments in _LONE_ARGUMENTS]
    if re.search(_DOTS, text):  # the patterns for an enumeration are the slowest to compile
        patterns = [_FUNCTION + _OPENER + _ENUMERATION + _CLOSER, *patterns, _AMONG_OTHER_ARGUMENTS]
    for pattern in patterns:
        text = re.sub(pattern.replace("LETTER", letters), format_statistic, text)
    return text
