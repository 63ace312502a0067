"""Render the class templates, and each student's feedback pages."""

import re
from functools import cache, lru_cache, partial
from typing import Any

from markupsafe import Markup

from bayes_sym.grading.answer import KeyDescription
from bayes_sym.grading.course.assignment import Assignment, Problem, normalize_points
from bayes_sym.grading.course.grades import Script
from bayes_sym.grading.course.scoring import Score
from bayes_sym.io.files import PathLike
from bayes_sym.io.output import append_signature
from bayes_sym.reports.course.output_directory import PAGE_SUFFIXES
from bayes_sym.reports.course.teacher_text import format_teacher_text
from bayes_sym.reports.environment import render_template
from bayes_sym.reports.formats import FORMATS

OUTCOME_LABELS = {
    "correct": "correct",
    "partial": "partial credit",
    "incorrect": "incorrect",
    "review": "for a person to mark",
    "blank": "blank",
}
_MAX_ANSWER_LENGTH = 3000  # characters of one answer, or of its LaTeX
_MULTI_DIGIT_NUMBER = re.compile(r"[0-9]+\.[0-9]+|[0-9]{2,}")


def get_outcome(score: Score) -> str:
    """Return the key of `OUTCOME_LABELS` that describes `score`."""
    if score.points is None:
        return "review"
    return "partial" if score.mark == "incorrect" and score.points else score.mark


class FeedbackRenderer:
    """Renders each student's feedback. What depends only on a problem and its outcome is rendered once for all."""

    def __init__(self, assignment: Assignment, templates: PathLike | None) -> None:
        self.assignment, self.templates = assignment, templates
        self._fragments: dict[str, dict[tuple[object, ...], Markup]] = {suffix: {} for suffix in PAGE_SUFFIXES}

    def __call__(self, script: Script) -> list[str]:
        """Return the feedback on `script` in each of `PAGE_SUFFIXES`."""
        problem_scores = list(zip(self.assignment.problems, script.scores, strict=True))
        context = {"assignment": self.assignment, "script": script, "problem_scores": problem_scores}
        return [
            render_class_page(
                "feedback", suffix, self.templates, render_once=partial(self._render_once, suffix), **context
            )
            for suffix in PAGE_SUFFIXES
        ]

    def _render_once(self, suffix: str, macro: Any, problem: Problem, score: Score) -> Markup:
        """Return `macro(problem, outcome, points)`, which must use nothing else of the student's."""
        fragments, outcome = self._fragments[suffix], get_outcome(score)
        key = (macro.name, problem.id, outcome, score.points)
        if key not in fragments:
            fragments[key] = macro(problem, outcome, score.points)
        return fragments[key]


def render_class_page(name: str, suffix: str, templates: PathLike | None, **context: object) -> str:
    """Render and sign the template `class/{name}.{suffix}.j2`, with the helper functions that class pages share."""
    text = render_template(f"class/{name}.{suffix}.j2", templates, **_create_helpers(suffix), **context)
    return append_signature(text, suffix)


@cache
def _create_helpers(suffix: str) -> dict[str, Any]:
    return {
        "format_display": lambda latex: Markup(_format_display(latex, suffix) if _is_short(latex) else "…"),
        "format_inline": lambda latex: Markup(FORMATS[suffix].format_inline_latex(latex) if _is_short(latex) else "…"),
        "format_key": lambda problem: _format_key(problem.describe_key(), suffix),
        "format_question": lambda problem: format_teacher_text(problem.question, suffix),
        "format_feedback": lambda score: format_feedback(score, suffix),
        "truncate_answer": lambda text: text if _is_short(text) else f"{text[:_MAX_ANSWER_LENGTH]}…",
        "normalize_points": normalize_points,
        "get_outcome": get_outcome,
        "outcome_labels": OUTCOME_LABELS,
    }


def format_feedback(score: Score, suffix: str) -> Markup:
    """Format the feedback of `score`. Dollar signs delimit formulas only in the part that a teacher wrote."""
    message = score.message.rstrip()
    remainder = format_plain_feedback(score.feedback.removeprefix(message), suffix)
    return format_teacher_text(message, suffix) + remainder if message else remainder


@lru_cache(maxsize=1024)
def format_plain_feedback(text: str, suffix: str) -> Markup:
    return FORMATS[suffix].format_value(text.replace(" = ", "\xa0=\xa0") if suffix == "html" else text)


def _format_key(description: KeyDescription, suffix: str) -> Markup:
    """Format a key as display maths, or as prose if it is not a formula."""
    if description.latex:
        return Markup(_format_display(description.latex, suffix))
    return format_teacher_text(description.read_as, suffix)


def _is_short(text: str) -> bool:
    return len(text) <= _MAX_ANSWER_LENGTH


def _format_display(latex: str, suffix: str) -> str:
    """Format `latex` as display maths. Formulas that differ only in their numbers share one cached conversion."""
    if suffix == "html" and (numbers := _MULTI_DIGIT_NUMBER.findall(latex)):
        first, *rest = FORMATS[suffix].format_display_latex(_MULTI_DIGIT_NUMBER.sub("00", latex)).split("<mn>00</mn>")
        if len(rest) == len(numbers) and "\\sqrt[" not in latex:  # MathML puts the index of a root last
            return first + "".join(f"<mn>{number}</mn>{piece}" for number, piece in zip(numbers, rest, strict=True))
    return FORMATS[suffix].format_display_latex(latex)
