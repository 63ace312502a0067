"""Join the branches of a piecewise function, typed as a list or on several lines, into one formula."""

from __future__ import annotations

import re
from typing import NamedTuple

from bayes_sym.grading.answer.notation.brackets import split_top_level

_INEQUALITY = r"[<>≤≥]|\\[lg](?:eq?|t)(?![a-z])"
_KEYWORD = r"\b(?:if|for|when)\b"
_DEFAULT = r"(?i)\b(?:otherwise|elsewhere|else)\b"
_SEPARATOR = rf"(?<!\\)(?:[,;]\s*(?:and\b)?|\band\b(?=(?:(?!{_INEQUALITY})[^,;])*(?:{_KEYWORD}|otherwise)))"


class _Branch(NamedTuple):
    label: str
    value: str
    condition: str  # empty for the default


def join_branches(lines: list[tuple[int, str]]) -> list[tuple[int, str]]:
    """Return `lines` with the last ones joined, if those hold only the branches of one function."""
    branches: list[_Branch] = []
    start = len(lines)
    while start and (line_branches := _split_branches(lines[start - 1][1])):
        branches, start = line_branches + branches, start - 1
        if branches[0].label and not all(branch.label for branch in branches):
            break
    labels = {branch.label for branch in branches if branch.label}
    conditions = [branch.condition for branch in branches]
    is_support = len(branches) == 2 and branches[1].value == "0" and not branches[1].condition
    if is_support and " else 0" in lines[-1][1]:
        return [*lines[:-1], (lines[-1][0], re.sub(",? else 0", ", 0 otherwise", lines[-1][1]))]
    if (
        len(branches) < 2
        or is_support
        or len(labels) > 1
        or len(set(conditions)) < len(branches)
        or "" in conditions[:-1]
    ):
        return lines
    formula = ", ".join(
        f"{value} if {condition}" if condition else f"{value} otherwise" for _, value, condition in branches
    )
    return [*lines[:start], (lines[-1][0], f"{labels.pop()} = ({formula})" if labels else f"({formula})")]


def _split_branches(line: str) -> list[_Branch]:
    """Return the branches in `line`, or nothing if it has anything else."""
    line = re.sub(r"\\text\w*\{([a-z ,]*)\}|\\q?quad", r" \1 ", line).rstrip(". ")
    line = re.sub(r"(?<=[\w)]) else (?=\S)", ", else ", line)
    segments: list[str] = []
    for segment in filter(None, map(str.strip, split_top_level(_SEPARATOR, line))):
        lacks_condition = segments and not re.search(f"{_DEFAULT}|{_KEYWORD}", segments[-1])
        if lacks_condition and (re.match(_KEYWORD, segment) or re.fullmatch(_DEFAULT, segment)):
            segments[-1] += f" {segment}"
        elif lacks_condition and re.search(_INEQUALITY, segment) and not re.search(_KEYWORD, segment):
            segments[-1] += f" if {segment}"
        else:
            segments.append(segment)
    branches = []
    for segment in segments:
        formula, *conditions = split_top_level(_KEYWORD, segment)
        if not conditions and re.search(_DEFAULT, formula):
            formula, conditions = re.sub(_DEFAULT, "", formula), [""]
        *labels, value = map(str.strip, split_top_level("=", formula))
        if len(conditions) != 1 or len(labels) > 1 or not value or re.search(_INEQUALITY, formula):
            return []
        if conditions[0] and not re.search(f"{_INEQUALITY}|=|∈|in\\b", conditions[0]):
            return []
        branches.append(_Branch("".join(labels), value, conditions[0].strip()))
    return branches
