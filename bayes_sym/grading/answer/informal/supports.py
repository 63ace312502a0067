"""Rewrite the support or the cases of a function, where they are given in words or laid out loosely."""

from __future__ import annotations

import re
from itertools import pairwise

from bayes_sym.grading.answer.notation.vocabulary import Vocabulary

_REAL_LINE = (  # a range that restricts nothing
    r",(?:\s|\\[ ,;]|\\q?quad)*(?:[-−](?:∞|\\?inf(?:ty)?) ?< ?\\?\w+ ?< ?\+?(?:∞|\\?inf(?:ty)?)"
    r"|\\?[^\W\d]+? ?(?:∈|\\in| in ) ?(?:ℝ|R|\\mathbb\{R\}))$"
)
_ENUMERATION = r"(\w) ?(?:=|∈|\\in|in) ?(?:\\?\{)?(\d+(?:, ?(?:\d+|\.\.\.|…|\\l?dots))*, ?\d+)(?![./]\d)(?:\\?\})?"
_ZERO_OTHERWISE = (
    r"(?:(?<=[,;\n])|(?<=[,;\n] )|(?<=and ))"
    r"(?:(?:0|zero),? ?(?:otherwise|else(?:where)?)\b|otherwise,? 0(?=\.?$))"
)
_BOUND = r"[^(),|<>≤≥]+?(?:[<>]=?|[≤≥]|\\[lg]eq? )[^(),|]+|\w ?= ?\d,[^()]+"
_SPELLINGS = (
    (r" else \(([^,]* if [^,]* else [^,]*)\)$", r" else \1"),
    (r" else (?=[^,]* if )", ", "),
    (r"\bo\.w\b\.?|\bo/w\b", "otherwise"),
    (r",? \(((?:and )?(?:0|zero),? (?:otherwise|elsewhere))\)", r", \1"),
    (r"(?<=[\w)]),? and (?=(?:0|zero) (?:otherwise|elsewhere))|(?<=[\w}]) (?=else 0$)", ", "),
    (r", else 0$", ", 0 otherwise"),
    (r"(?:\bfor (?:all|any|every) |,(?:\s|\\q?quad)*(?:\\forall|∀) ?)(?=\S+ ?[<>≤≥∈\\])", " for "),
    (r"\bfor (?:all )?positive (integers? )?(\w)\b", r"for \2 > 0"),
    (r"(?<=[\w)]) on (?=\w+ ?[<>≤≥])", " for "),
    (rf"(?<=[\w)}}²³]),?(?:(?: |\\q?quad)+\(({_BOUND})\)|   *(?=\w+ ?[<>≤≥])({_BOUND}))$", r", \1\2"),
    (r"(?:(?<== )|^)\{ ?([^{}]+\b(?:if|for|otherwise)\b[^{}]*)\}$", r"\1"),
    (r"(?m)(?:(?<== )|^ *)\{ (?=[^{}\n]*$)", ""),  # a brace on each line
    (r"(?s)\\left\\\{\s*\\begin\{matrix\}(.*?)\\end\{matrix\}\s*\\right\.", r"\\begin{cases}\1\\end{cases}"),
    (r"(?:for|when|if|with|where) (\S+) (?:is )?between (\S+) and (\S+?)(?=[.,]?$|, )", r"for \2 < \1 < \3"),
    (r"(?:for|when|if|with|where) (\S+) (?:is in|lies in) (?=[(\[])", r"for \1 in "),
    (r"\b(?:on|over) the unit interval", "on (0, 1)"),
    (r"\(\(([^()]+[<>][^()]+)\) ?&&? ?\(([^()]+[<>][^()]+)\)\)", r"indicator(\1)*indicator(\2)"),
)
_OUTER_PIECES = (  # of a distribution function
    r"(?<![\w.])0,? (?:for|if) \w ?(?:<=?|≤) ?[-\w.]+[,;] |[,;] (?:and )?1,? (?:for|if) \w ?(?:>=?|≥) ?[-\w.]+$"
)
_POINT_VALUE = r"\\?\w+\((\d+)\) ?= ?((?:(?! and )[^,;\n=])+)"


def rewrite_support(text: str, vocabulary: Vocabulary) -> str:
    """Return `text` with each range or case as `value if condition`, in the form that the key asks for."""
    reference = vocabulary.reference
    for pattern, replacement in _SPELLINGS:
        text = re.sub(pattern, replacement, text)
    if reference.name == "cases":
        text = re.sub(_ENUMERATION, _format_enumeration, _rewrite_point_values(text, vocabulary))
    elif vocabulary.reference_text.startswith("F"):
        text = re.sub(_OUTER_PIECES, "", text)
    is_case = reference.name in ("cases", "max", "min")  # and not only the end of a support
    return re.sub(_REAL_LINE, "", re.sub(_ZERO_OTHERWISE, "(0) otherwise" if is_case else "0 otherwise", text))


def _rewrite_point_values(text: str, vocabulary: Vocabulary) -> str:
    """Rewrite `f(0) = 1, f(k) = 0 for k > 0` as `1 if k = 0, 0 for k > 0`, where the key is a piecewise `f(k)`."""
    label = re.match(r"\\?\w+\((\w)\) ?=", vocabulary.reference_text)
    if label is None or not re.search(_POINT_VALUE, text):
        return text
    text = re.sub(_POINT_VALUE, rf"\2 if {label[1]} = \1", text)
    return re.sub(rf"\\?\w+\({label[1]}\) ?= ?", "", re.sub(r",? and |\n", ", ", text))


def _format_enumeration(match: re.Match[str]) -> str:
    """Return `k = 1, 2, ..., 4` as `1 <= k <= 4`, if its integers are consecutive."""
    runs = [list(map(int, re.findall(r"\d{1,9}", run))) for run in re.split(r"\.\.\.|…|dots", match[2])]
    is_consecutive = all(second == first + 1 for run in runs for first, second in pairwise(run))
    return f"{runs[0][0]} <= {match[1]} <= {runs[-1][-1]}" if is_consecutive else match[0]
