"""Find and split the bracketed parts of a text that the lexer cannot read yet."""

from __future__ import annotations

import re
from collections.abc import Iterator

_DEPTH_CHANGES = {**dict.fromkeys("([{〖", 1), **dict.fromkeys(")]}〗", -1)}


def find_closer(text: str, opener_index: int) -> int:
    """Return the index of the bracket that closes `text[opener_index]`, or -1."""
    depth = 0
    for index in range(opener_index, len(text)):
        depth += _DEPTH_CHANGES.get(text[index], 0)
        if not depth:
            return index
    return -1


def is_bracketed(text: str) -> bool:
    return _DEPTH_CHANGES.get(text[:1]) == 1 and find_closer(text, 0) == len(text) - 1


def iterate_top_level_matches(pattern: str, text: str) -> Iterator[re.Match[str]]:
    """Yield each match of `pattern` that starts outside all brackets."""
    depth = position = 0
    for match in re.finditer(pattern, text):
        depth += sum(_DEPTH_CHANGES.get(char, 0) for char in text[position : match.start()])
        position = match.start()
        if depth <= 0:
            yield match


def split_top_level(pattern: str, text: str) -> list[str]:
    """Split `text` at each match of `pattern` outside brackets."""
    pieces, start = [], 0
    for match in iterate_top_level_matches(pattern, text):
        pieces.append(text[start : match.start()])
        start = match.end()
    return [*pieces, text[start:]]


def add_brackets(text: str) -> str:
    """Return `text` as one operand."""
    text = text.strip()
    return text if re.fullmatch(r"\d+(?:\.\d+)?", text) else f"({text})"
