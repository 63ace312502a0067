"""Rewrite the constructs of Word's linear format that have no single token, and a column typed for a binomial."""

from __future__ import annotations

import re

from bayes_sym.core import ops
from bayes_sym.core.matrices import has_matrices
from bayes_sym.grading.answer.notation.brackets import find_closer, split_top_level
from bayes_sym.grading.answer.notation.vocabulary import Vocabulary

_ARRAY = r"(?P<brace>\{?)█\(|[(\[]■8?\(|√\((?=\w+&)|▒〖"
_DENOMINATOR = r"/(\d+[^\W\d](?:\^\d)?)(?=[\s)]|$)"
_COLUMN = r"\\begin\{pmatrix\}([^&\n]+?)\\\\([^&\n]+?)\\end\{pmatrix\}"
_MAX_ARRAY_COUNT = 50


def rewrite_editor_constructs(text: str, vocabulary: Vocabulary) -> str:
    text = text.replace("\u2061(", "(").replace(" )", ")")  # the mark of a function, and a space that ends an operand
    if "▒" in text:  # only Word writes this sign, and there a denominator extends to the next space or operator
        text = re.sub(_DENOMINATOR, r"/(\1)", text)
    for match in reversed(list(re.finditer(_ARRAY, text))[:_MAX_ARRAY_COUNT]):
        if (end := find_closer(text, match.end() - 1)) > 0:
            text = text[: match.start()] + _rewrite_construct(match[0], text[match.end() : end], text[end + 1 :])
    if vocabulary.reference.op not in (ops.TUPLE, ops.INTERVAL) and not has_matrices(vocabulary.reference):
        text = re.sub(
            _COLUMN, lambda column: column[0] if "\\\\" in column[2] else rf"\binom{{{column[1]}}}{{{column[2]}}}", text
        )
    return text


def _rewrite_construct(opener: str, content: str, suffix: str) -> str:
    """Return the construct that starts with `opener` and encloses `content`, followed by the text `suffix`."""
    rows = split_top_level("@", content)
    if opener.startswith("√"):
        degree, _, radicand = content.partition("&")
        return f"root({radicand}, {degree}){suffix}"
    if opener.startswith("▒"):  # the brackets of an integrand include its differential
        return f" {content}{suffix}" if re.search(r"[dⅆ]\w\s*$", content) else f" 〖{content}〗{suffix}"
    if "■" in opener:
        return r"\begin{pmatrix}" + r" \\ ".join(rows) + r"\end{pmatrix}" + suffix[1:]
    if opener.startswith("{"):
        return "; ".join(row.replace("&", " ") for row in rows) + suffix.removeprefix("┤")
    return "\n".join(rows) + suffix
