"""Mark a class: score each distinct response once, apply the review decisions, and select each student's attempt."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from typing import Any

from bayes_sym.grading.course.alignment import check_alignment
from bayes_sym.grading.course.assignment import Assignment, Problem, sum_points
from bayes_sym.grading.course.follow_through import create_task, score_follow_through
from bayes_sym.grading.course.grades import Grades, Script
from bayes_sym.grading.course.review import Review
from bayes_sym.grading.course.review_file import ReviewEntry
from bayes_sym.grading.course.scoring import Score, score_response, score_responses
from bayes_sym.grading.course.sheet import Attempt, Response, Sheet, Student
from bayes_sym.runtime.process_pool import map_chunks, map_in_order
from bayes_sym.runtime.timeouts import DEFAULT_TIMEOUT

# Takes the items, a label and the item count; yields the same items while it reports progress.
ProgressCallback = Callable[[Iterable[Any], str, int], Iterable[Any]]

_ELIGIBLE_ATTEMPTS = {"last": slice(-1, None), "first": slice(1), "best": slice(None)}


def ignore_progress(items: Iterable[Any], label: str, total: int) -> Iterable[Any]:
    return items


def mark_class(
    assignment: Assignment,
    sheet: Sheet,
    decisions: Iterable[ReviewEntry] = (),
    *,
    jobs: int = 1,
    timeout: float = DEFAULT_TIMEOUT,
    progress: ProgressCallback = ignore_progress,
) -> Grades:
    """Return the grades of `sheet`, computed in `jobs` processes with `timeout` seconds per answer."""
    problems, rule = assignment.problems, assignment.attempts
    eligible = {student: attempts[_ELIGIBLE_ATTEMPTS[rule]] for student, attempts in sheet.students.items()}
    all_attempts = [attempt for attempts in eligible.values() for attempt in attempts]
    tasks = sorted({task for attempt in all_attempts for task in enumerate(attempt.responses)})
    results = map_chunks(partial(_score_tasks, problems, timeout), tasks, jobs, chunk=50)
    task_scores = dict(zip(tasks, progress(results, "Marking", len(tasks)), strict=True))
    scores = {attempt: [task_scores[task] for task in enumerate(attempt.responses)] for attempt in all_attempts}
    check_alignment(problems, scores, sheet.inferred_indices, timeout)
    _credit_follow_through(problems, scores, jobs, timeout)

    review = Review(problems, decisions)
    scripts, notes = [], list(sheet.notes)
    for student, attempts in eligible.items():
        candidates = {attempt: _build_script(review, student, attempt, scores[attempt]) for attempt in attempts}
        selected = max(reversed(attempts), key=lambda attempt: _compute_max_total(problems, candidates[attempt]))
        scripts.append(candidates[selected])
        if len(sheet.students[student]) > 1:
            notes.append(_describe_attempts(student, sheet.students[student], selected, rule))
    entries = review.collect_entries(notes)
    return Grades(assignment, sheet.platform, sheet.columns, tuple(scripts), entries, tuple(notes))


def _score_tasks(problems: Sequence[Problem], timeout: float, tasks: list[tuple[int, Response]]) -> list[Score]:
    return score_responses([(problems[problem_index], response) for problem_index, response in tasks], timeout)


def score_attempt(problems: Sequence[Problem], texts: Mapping[str, str], timeout: float) -> list[Score]:
    """Return the score of each of `problems`, with follow-through. `texts` maps ids to one student's answers."""
    attempt = Attempt(0, tuple(Response(texts.get(problem.id, "")) for problem in problems))
    scores = [score_response(*pair, timeout) for pair in zip(problems, attempt.responses, strict=True)]
    _credit_follow_through(problems, {attempt: scores}, 1, timeout)
    return scores


def _credit_follow_through(
    problems: Sequence[Problem], scores: Mapping[Attempt, list[Score]], jobs: int, timeout: float
) -> None:
    """Replace each entry of `scores` to which follow-through applies. Equal tasks are computed once."""
    tasks = {
        (attempt, index): task
        for index, problem in enumerate(problems)
        if problem.follow_through
        for attempt, row in scores.items()
        if (task := create_task(problems, index, attempt.responses, row[index]))
    }
    distinct_tasks = list(dict.fromkeys(tasks.values()))
    results = map_in_order(partial(score_follow_through, problems, timeout), distinct_tasks, jobs=jobs, chunk=50)
    task_scores = dict(zip(distinct_tasks, results, strict=True))
    for (attempt, index), task in tasks.items():
        scores[attempt][index] = task_scores[task]


def _build_script(review: Review, student: Student, attempt: Attempt, scores: Sequence[Score]) -> Script:
    final_scores = map(partial(review.apply_decision, student), review.problems, attempt.responses, scores)
    pairs = zip(review.problems, attempt.responses, strict=True)
    max_points = sum_points(problem.points for problem, response in pairs if response.is_assigned)
    return Script(student, tuple(final_scores), max_points)


def _compute_max_total(problems: Sequence[Problem], script: Script) -> float:
    """Return the total of `script` if every pending answer gets full points, so that review can decide the best."""
    pairs = zip(problems, script.scores, strict=True)
    return sum(problem.points if score.points is None else score.points for problem, score in pairs)


def _describe_attempts(student: Student, attempts: Sequence[Attempt], selected: Attempt, rule: str) -> str:
    lines = ", ".join(str(attempt.line) for attempt in attempts)
    note = f"{student.id} has {len(attempts)} attempts (lines {lines}); the {rule}, line {selected.line}, counts."
    return f"{note} If these are different students, add a column of ids." if student.id == student.name else note
