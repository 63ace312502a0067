"""A sample that an assumption lists, as in `X_1, ..., X_n iid`."""

import re
from functools import lru_cache
from unicodedata import normalize

from bayes_sym.core.expr import Expr
from bayes_sym.parsing.clause_parser import ClauseParser
from bayes_sym.parsing.cursor import ParseOptions, Usage
from bayes_sym.parsing.parser import parse

_ELLIPSIS = r"(?:\.\.\.|…|\\[lc]?dots[bc]?)"
_NAME = r"(?<![^\W\d_])(?<!\\)(?P<name>\\?[A-Za-zα-ω]+|\\[a-z]+\{\\?[A-Za-z]+\})"
_LIST_START = (
    rf"{_NAME}(?:_?\{{?1\}}?|₁)\s*,(?:\s*(?P=name)(?:_?\{{?2\}}?|₂)\s*,(?:\s*(?P=name)(?:_?\{{?3\}}?|₃)\s*,)?)?"
)
_SIZE = r"\{(?:[^{}]|\{\w+\})+\}|\([^()]+\)|\d+|[₀-₉]+|[^\W_]"
_LISTED_SAMPLE = rf"{_LIST_START}\s*{_ELLIPSIS}(?:\s*,?\s*(?P=name)_?(?P<size>{_SIZE})|(?=\s+[^\s,]))"


def has_ellipsis(text: str) -> bool:
    return "..." in text or "…" in text or "dots" in text


@lru_cache(maxsize=256)
def find_sample_sizes(text: str) -> dict[str, Expr]:
    """Return the size of each finite sample that `text` lists, by the name of its sequence."""
    matches = re.finditer(_LISTED_SAMPLE, text) if has_ellipsis(text) else ()
    return {
        _get_name(match): parse(normalize("NFKC", match["size"]), ParseOptions()).expr
        for match in matches
        if match["size"]
    }


def replace_listed_samples(parser: ClauseParser, text: str) -> str:
    """Return `text` with each X_1, ..., X_n replaced by X_i, and record the sequences in the usages of `parser`."""
    for match in re.finditer(_LISTED_SAMPLE, text) if has_ellipsis(text) else ():
        parser.usages.add((Usage.SEQUENCE, _get_name(match)))
        if size := normalize("NFKC", match["size"] or ""):
            parser.parse_expression(size)  # records its names as quantities
            parser.usages.add((Usage.STATED_LENGTH, f"{_get_name(match)} {size}"))
    return abbreviate_samples(text)


def abbreviate_samples(text: str) -> str:
    return re.sub(_LISTED_SAMPLE, r"\g<name>_i", text) if has_ellipsis(text) else text


def record_complete_list(parser: ClauseParser, subjects: list[Expr]) -> None:
    """Record the length of the sequence X if `subjects` are X_1, X_2 and X_3, as they are in the first pass."""
    sequence = subjects[0].name.removesuffix("_1")
    if subjects[1:] and all(subject.name == f"{sequence}_{index}" for index, subject in enumerate(subjects, 1)):
        parser.usages.add((Usage.STATED_LENGTH, f"{sequence} {len(subjects)}"))


def reject_ellipsis(parser: ClauseParser, names: list[str]) -> None:
    """Raise `Unreadable` if `names` has an ellipsis that `replace_listed_samples` did not replace."""
    for name in filter(has_ellipsis, names):
        raise parser.create_error("list a sample from its first element on, as in X_1, ..., X_n", name)


def _get_name(match: re.Match[str]) -> str:
    return parse(re.sub(r"^\\[a-z]+\{(.*)\}", r"\1", match["name"]) + "_1", ParseOptions()).expr.name.removesuffix("_1")
