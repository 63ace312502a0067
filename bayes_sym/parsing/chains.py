"""Split a text at its top-level relations without parsing it, so that an unreadable side does not hide the others."""

from collections.abc import Collection
from functools import lru_cache
from typing import NamedTuple

from bayes_sym.parsing.lexer import CLOSERS, OPENERS, Span, scan_spans

RELATION_KINDS = ("rel", "~")


class Side(NamedTuple):
    sign: str  # the separator before it (=, !=, <, <=, >, >=, approx, propto, ~); empty for the first side
    text: str
    start: int
    end: int
    sign_start: int


@lru_cache(maxsize=16)  # a line is scanned for its clauses, and again for its sides
def scan_top_level_spans(text: str) -> tuple[Span, ...]:
    """Return the span of each token of `text` that no bracket encloses, except the `=` of `sum_i=1^n`."""
    spans = []
    depth = 0
    third_last_kind = second_last_kind = last_kind = ""
    for span in scan_spans(text):
        kind = span.token.kind
        if kind in CLOSERS and depth:
            depth -= 1
        if not depth and not (kind == "rel" and third_last_kind == "big" and second_last_kind == "_"):
            spans.append(span)
        depth += kind in OPENERS
        third_last_kind, second_last_kind, last_kind = second_last_kind, last_kind, kind
    return tuple(spans)


def split_chain(text: str, kinds: Collection[str] = RELATION_KINDS) -> tuple[Side, ...]:
    """Split `text`, such as `a = b <= c`, at each top-level token of one of `kinds`. A side may be empty."""
    separators = [("", 0, 0)]
    separators += [
        (token.value or token.kind, start, end)
        for token, start, end in scan_top_level_spans(text)
        if token.kind in kinds
    ]
    stops = [sign_start for _, sign_start, _ in separators[1:]] + [len(text)]
    sides = []
    for (sign, sign_start, start), stop in zip(separators, stops, strict=True):
        side_text = text[start:stop]
        start += len(side_text) - len(side_text.lstrip())
        side_text = side_text.strip()
        if side_text.endswith("\\") and not side_text.endswith("\\\\"):
            side_text += " "  # restore the space of the command `\ `
        sides.append(Side(sign, side_text, start, start + len(side_text), sign_start))
    return tuple(sides)
