"""Detect a correct answer whose superscripts or subscripts an export flattened, such as σ2/n for σ²/n."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from typing import NamedTuple

from bayes_sym.grading.answer import Key, describe_key, is_correct_answer
from bayes_sym.runtime.timeouts import get_remaining_seconds

_MAX_CANDIDATES = 200
_MAX_TOKENS = 120
_TYPED_EXPONENT = re.compile(r"[\^\\⁰¹²³⁴-⁹ⁿ]|\*\*")
_EXPONENT_IN_KEY = re.compile(r"\^|exp|sqrt")
_NUMBER = re.compile(r"[-−+]?[\d.,]+ ?%?")
_NUMBER_CHARACTERS = frozenset("0123456789.")
_SHORT_INTEGER = re.compile(r"[1-9]\d?(?![\d.])")  # the digits at the end of a number that may be its exponent
_MINUS_SIGNS = "-−–"


class Script(NamedTuple):
    """A range of tokens to format as a superscript or subscript."""

    start: int
    end: int
    operator: str


def detect_lost_scripts(key: Key, text: str, timeout: float) -> str:
    """Return a warning if `text` may be correct once scripts are restored, and "" otherwise."""
    if _TYPED_EXPONENT.search(text) or _NUMBER.fullmatch(text):
        return ""
    reference = describe_key(key).read_as
    exponent_count, subscript_count = len(_EXPONENT_IN_KEY.findall(reference)), reference.count("_")
    tokens = _tokenize(text.removesuffix("."), reference)
    candidates: list[tuple[Script, ...]] = []
    if len(tokens) <= _MAX_TOKENS:
        scripts = list(_find_possible_scripts(tokens, exponent_count > 0, subscript_count > 0))
        sizes = range(1, max(1, exponent_count + subscript_count) + 1)
        combinations = chain.from_iterable(_combine_scripts(scripts, size) for size in sizes)
        candidates = list(islice(combinations, _MAX_CANDIDATES + 1))
    is_exhaustive = len(tokens) <= _MAX_TOKENS and len(candidates) <= _MAX_CANDIDATES
    if not is_exhaustive and exponent_count:
        return "The key has exponents and this answer has none; the export may have dropped its superscripts."
    for candidate in candidates:
        restored = _apply_scripts(tokens, candidate)
        if is_correct_answer(key, restored, timeout):
            return f"It is right if it was typed as {restored}; the export drops superscripts and subscripts."
        if get_remaining_seconds() <= 0:
            return "The export drops superscripts, and the search for them reached the time limit."
    return ""


def _tokenize(text: str, reference: str) -> list[str]:
    """Split `text` into characters, keeping the names in `reference` and other long words intact."""
    names = sorted(set(re.findall("[A-Za-z]{2,}", reference)), key=len, reverse=True)
    return re.findall("|".join([*names, "[A-Za-z]{4,}|log|exp|ln|pi|."]), text, re.DOTALL)


def _find_possible_scripts(tokens: Sequence[str], has_exponents: bool, has_subscripts: bool) -> Iterator[Script]:
    """Yield each token range that directly follows an operand and is a balanced expression.

    If the key has no exponents, only signed integers are considered, as in 3×10-1.
    """
    for start in range(1, len(tokens)):
        base, first = tokens[start - 1], tokens[start]
        if not (base.isalnum() or base in ")]") or not (first.isalnum() or first in "(" + _MINUS_SIGNS):
            continue
        if has_subscripts and base.isalpha() and first.isalnum():
            yield Script(start, start + 1, "_")
        if base.isdigit() and first.isdigit() and not _SHORT_INTEGER.match("".join(tokens[start : start + 3])):
            continue
        depth = 0
        for end, token in enumerate(tokens[start:], start + 1):
            depth += (token in "([") - (token in ")]")
            if depth < 0 or token in "=,\n":
                break
            following = tokens[end] if end < len(tokens) else ""
            is_complete = (token.isalnum() or token in ")]") and not (
                token.isdigit() and following in _NUMBER_CHARACTERS
            )
            is_integer = "".join(tokens[start:end]).lstrip(_MINUS_SIGNS).isdigit()
            if depth == 0 and is_complete and (has_exponents or is_integer):
                yield Script(start, end, "^")


def _combine_scripts(scripts: Sequence[Script], size: int) -> Iterator[tuple[Script, ...]]:
    """Yield each selection of `size` non-overlapping `scripts`, which must be sorted by `start`."""
    for first in scripts:
        if size == 1:
            yield (first,)
            continue
        # A superscript may directly follow a subscript; otherwise a new base lies between them.
        min_start = first.end + (first.operator == "^")
        for rest in _combine_scripts([script for script in scripts if script.start >= min_start], size - 1):
            yield (first, *rest)


def _apply_scripts(tokens: Sequence[str], scripts: Sequence[Script]) -> str:
    pieces = list(tokens)
    for start, end, operator in scripts:
        pieces[start] = f"{operator}{{{pieces[start]}"
        pieces[end - 1] += "}"
    return "".join(pieces)
