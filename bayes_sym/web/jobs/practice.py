"""Preview and mark the problems of a practice page. No reply contains a key."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import Any

from bayes_sym.grading.answer import Key, mark_answer
from bayes_sym.grading.course.assignment import Assignment, Problem
from bayes_sym.grading.course.marking import score_attempt
from bayes_sym.grading.course.scoring import Score
from bayes_sym.reports.course.pages import OUTCOME_LABELS, format_feedback, get_outcome
from bayes_sym.runtime.errors import InputError, Unreadable
from bayes_sym.runtime.timeouts import time_limit
from bayes_sym.web.forms import Fields
from bayes_sym.web.jobs.previews import Preview, build_preview, preview_answer
from bayes_sym.web.jobs.tools import parse_steps, shorten_feedback
from bayes_sym.web.plots.comparison import plot_answer
from bayes_sym.web.rendering import render_html


def select_problems(assignment: Assignment, problem: Problem) -> tuple[Problem, ...]:
    """Return the earlier problems that the follow-through of `problem` uses, and then `problem`."""
    source_ids = dict(problem.follow_through.sources) if problem.follow_through else {}
    sources = [other._replace(follow_through=None) for other in assignment.problems if other.id in source_ids]
    return (*sources, problem)


def get_earlier_field(problem_id: str) -> str:
    """Return the name of the field that holds the answer to the earlier problem `problem_id`."""
    return f"earlier:{problem_id}"


def preview_problem(problem: Problem, fields: Fields, timeout: float) -> dict[str, Any]:
    parse_answer = partial(_preview_without_key_errors, problem.key, timeout)
    return {"fields": {"answer": build_preview(fields["answer"], parse_answer, timeout)}}


def _preview_without_key_errors(key: Key | None, timeout: float, text: str) -> Preview:
    """Preview `text`. An error of parsing it together with `key` may quote the key, so it is never shown."""
    if key is None:
        return Preview()
    try:
        return preview_answer(key, timeout, text)
    except Unreadable:
        raise
    except InputError:
        if key.is_choice:
            raise
    preview_answer(None, timeout, text)  # raises the error if `text` alone causes it
    raise InputError("it uses a name in another way than the problem does")


def mark_problem(problems: Sequence[Problem], fields: Fields, timeout: float) -> dict[str, Any]:
    """Mark the answer to the last of `problems`, as `grade` would."""
    *sources, problem = problems
    texts = {source.id: fields[get_earlier_field(source.id)] for source in sources} | {problem.id: fields["answer"]}
    with time_limit(timeout):
        score = score_attempt(problems, texts, timeout)[-1]
        evidence = _find_evidence(problem, score, timeout)
    html = render_html(
        "mark",
        outcome=score.mark if score.points is None else OUTCOME_LABELS[get_outcome(score)],
        detail="" if score.points is None else f"{score.points:g} of {problem.points:g}",
        result=score,
        feedback=format_feedback(score._replace(feedback=shorten_feedback(score)), "html"),
        steps=parse_steps(score.steps, problem.key.assume if problem.key else ()),
        **evidence,
    )
    return {**score.as_json(), "steps": [step._asdict() for step in score.steps], "html": html}


def _find_evidence(problem: Problem, score: Score, timeout: float) -> dict[str, Any]:
    """Return the counterexample and the plot. Both show values of the key, so hints have neither."""
    if problem.key is None or problem.key.hints_only or score.mark != "incorrect":
        return {"witness": None, "plot": None}
    result = mark_answer(problem.key, score.answer, timeout)
    return {"witness": result.witness, "plot": plot_answer(problem.key, result)}
