"""Score one response: check it, rule out corruption by the export, and apply the known mistakes."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from typing import Any, NamedTuple

from bayes_sym.grading.answer import (
    Check,
    Key,
    Step,
    apply_question,
    compute_group_id,
    is_correct_answer,
    mark_answer,
    mark_answers,
)
from bayes_sym.grading.course.assignment import Problem, sum_points
from bayes_sym.grading.course.corruption import detect_answer_corruption, detect_cell_corruption
from bayes_sym.grading.course.sheet import Response
from bayes_sym.runtime.errors import InputError
from bayes_sym.runtime.timeouts import time_limit


class Score(NamedTuple):
    answer: str
    mark: str  # a mark of `check`, or "blank"
    points: float | None  # None while the answer is pending review
    feedback: str
    read_as: str = ""
    latex: str = ""
    diagnosis: str = ""
    group_id: str = ""  # equal for incorrect answers that have equal values
    steps: tuple[Step, ...] = ()
    by_person: bool = False
    message: str = ""  # the start of `feedback` that a teacher wrote, with formulas between dollar signs
    working: str = ""  # the part of `feedback` that is about the steps
    is_individual: bool = False  # a person's decision on it does not apply to other students' equal answers

    def as_json(self) -> dict[str, Any]:
        names = ("mark", "points", "feedback", "answer", "read_as", "diagnosis", "by_person")
        return {name: getattr(self, name) for name in names}


def make_pending_score(answer: str, reason: str, *, is_individual: bool = False) -> Score:
    """Return a score without points, which sends `answer` to review."""
    return Score(answer, "undecided", None, reason, is_individual=is_individual)


def score_responses(responses: Sequence[tuple[Problem, Response]], timeout: float) -> list[Score]:
    """Return `score_response` of each problem and response, in less time."""
    answers: list[tuple[Key, str] | None] = [None] * len(responses)
    for index, (problem, response) in enumerate(responses):
        if problem.key and response.text:
            with suppress(Exception):  # `score_response` reports it
                answers[index] = _adapt_key(problem, problem.key, response.text), response.text
    results = mark_answers(answers, timeout)
    return [score_response(*pair, timeout, result) for pair, result in zip(responses, results, strict=True)]


def _adapt_key(problem: Problem, key: Key, text: str) -> Key:
    """Return `key` with what the question says. Only a name or a unit in `text` can contradict that."""
    return apply_question(key, problem.question) if problem.question and any(map(str.isalpha, text)) else key


def score_response(problem: Problem, response: Response, timeout: float, result: Check | None = None) -> Score:
    """Return the score of `response`, without follow-through. `timeout` limits the total time of all its checks.

    `result` is the mark of its text, if that is known already.
    """
    if not problem.has_column:
        return make_pending_score("", "A person marks this problem, which is handed in separately.", is_individual=True)
    if not response.text.strip():
        if response.warning:
            return make_pending_score("", response.warning, is_individual=True)
        return Score("", "blank", 0, "No answer." if response.is_assigned else "You were not given this question.")
    if problem.key is None:
        return make_pending_score(response.text, "A person marks this problem.", is_individual=True)
    score = compute_score_safely(
        partial(_score_answer, problem, problem.key, response, timeout, result), problem.key, response.text, timeout
    )
    # Only a spreadsheet's conversion affects equal cells equally; other warnings are about the row or an attachment.
    has_individual_warning = response.warning and not detect_cell_corruption(response.text)
    return score._replace(is_individual=True) if has_individual_warning or problem.follow_through else score


def compute_score_safely(compute_score: Callable[[], Score], key: Key, answer: str, timeout: float) -> Score:
    """Call `compute_score` within `timeout` seconds. If it raises, return a pending score for `answer`."""
    with time_limit(timeout):
        try:
            return compute_score()
        except InputError as error:
            cause = "" if key.hints_only else f": {error}"  # it may quote the key
            return make_pending_score(answer, f"It could not be compared with the key{cause}.")
        except Exception as error:  # one answer must not abort the marking of the class
            return make_pending_score(answer, f"The checker failed on it ({type(error).__name__}).")


def _score_answer(problem: Problem, key: Key, response: Response, timeout: float, known: Check | None) -> Score:
    text, key = response.text, _adapt_key(problem, key, response.text)
    result = check_response(key, response, timeout, known)
    points = problem.points if result else None
    score = Score(
        text,
        result.mark,
        points,
        result.feedback,
        result.read_as,
        result.latex,
        steps=result.steps,
        working=result.working,
    )
    if result:
        return score
    if warning := response.warning or detect_answer_corruption(key, response, result, timeout):
        return make_pending_score(text, warning)
    if result.mark == "unreadable":
        return score
    for mistake in problem.mistakes:
        if is_correct_answer(key._replace(reference=mistake.answer), text, timeout):
            score = score._replace(mark="incorrect", points=mistake.points, diagnosis="known mistake")
            feedback = f"{mistake.message} {result.working}".rstrip()
            return score._replace(feedback=feedback, message=mistake.message, group_id=mistake.answer)
    if result.mark == "undecided":
        return score
    score = score._replace(points=0, diagnosis=result.diagnosis, group_id=compute_group_id(key, result))
    return _add_part_credit(score, problem.part_points, result.parts) if problem.part_points else score


def _add_part_credit(score: Score, part_points: Sequence[float], part_marks: Sequence[str]) -> Score:
    """Return the incorrect `score` with the points of its correct parts, or pending if a part is undecided."""
    if len(part_marks) != len(part_points):
        return score
    if "undecided" in part_marks:
        reason = f"Part {part_marks.index('undecided') + 1} could not be marked."
        return score._replace(mark="undecided", points=None, feedback=f"{score.feedback} {reason}")
    correct_indices = [index for index, mark in enumerate(part_marks) if mark == "correct"]
    if not correct_indices:
        return score
    numbers = " and ".join(str(index + 1) for index in correct_indices)
    summary = f"Part {numbers} is right." if len(correct_indices) == 1 else f"Parts {numbers} are right."
    points = sum_points(part_points[index] for index in correct_indices)
    return score._replace(points=points, feedback=f"{score.feedback} {summary}")


def check_response(key: Key, response: Response, timeout: float, known: Check | None = None) -> Check:
    """Mark `response`, and retry with its alternative decoding or its variable values if it is not correct.

    `known` is the mark of its text, if that is known already.
    """
    result = mark_answer(key, response.text, timeout) if known is None else known
    if result.mark != "correct" and response.alternative_text:
        alternative = mark_answer(key, response.alternative_text, timeout)
        if alternative.mark == "correct" or "\\" not in response.alternative_text:  # only LaTeX has thin spaces
            result = alternative
    if result.mark != "correct" and response.variable_values:
        result = mark_answer(key._replace(assume=key.assume + response.variable_values), response.text, timeout)
    return result
