"""Separate a student's name from the answer under which it was typed."""

import re

from bayes_sym.grading.answer import find_reservation
from bayes_sym.grading.course.assignment import Problem
from bayes_sym.grading.course.scoring import score_response
from bayes_sym.grading.course.sheet import Response

_MAX_LINE_COUNT = 4
_WORD = re.compile(r"[^\W\d_]+(?:['’-][^\W\d_]+)*")
_IDENTIFIER = re.compile(r"\(?(?:[\w.+-]+@[\w.-]+|[A-Za-z]{0,3}\d{5,})\)?")  # an email address or a student number
_LABELLED_LINE = re.compile(r"(?i)(?:(?:full |student )?name|student(?: id| number| no\.?)?|id|e-?mail|signed)\s*:.*")
_DASH = re.compile(r"(?:--+|[–—]|[-~] )\s*")
_NAME_PUNCTUATION = re.compile(r"[\s.,()]*")
_MAX_NAME_WORD_COUNT = 6


def remove_signature(problem: Problem, answer: str, timeout: float) -> str:
    """Return `answer` without the name, student number or email address on its last lines.

    A line that answers `problem`, such as "False", is never a name.
    """
    lines = [line.strip() for line in answer.splitlines()]
    line_indices = [index for index, line in enumerate(lines) if line]
    signature_start = len(lines)
    for index in reversed(line_indices[1:][-_MAX_LINE_COUNT:]):
        line = lines[index]
        if _LABELLED_LINE.fullmatch(line) or (_is_name(line) and not _is_answer(problem, line, timeout)):
            signature_start = index
        elif not _IDENTIFIER.fullmatch(line):  # a lone number belongs to a signature only below a name
            break
    return "\n".join(answer.splitlines()[:signature_start]).rstrip()


def _is_name(line: str) -> bool:
    """Return whether `line` has only words, of which the first and last are not lowercase unless a dash leads."""
    dash = _DASH.match(line)
    text = _IDENTIFIER.sub("", line[dash.end() if dash else 0 :])
    words = _WORD.findall(text)
    if not 0 < len(words) <= _MAX_NAME_WORD_COUNT or not _NAME_PUNCTUATION.fullmatch(_WORD.sub("", text)):
        return False
    is_capitalized = not (words[0][0].islower() or words[-1][0].islower())
    is_product = all(len(word) == 1 or (word.isupper() and len(word) < 4) for word in words)
    return not is_product and (is_capitalized or bool(dash)) and not find_reservation(line)


def _is_answer(problem: Problem, line: str, timeout: float) -> bool:
    """Return whether `line` alone is correct, or selects a choice. As a product of letters, "Al Wu" is incorrect."""
    mark = score_response(problem, Response(line), timeout).mark
    return mark == "correct" or (mark == "incorrect" and problem.key is not None and problem.key.is_choice)
