"""`grade`: load an assignment and its responses, mark them, and write the output directory."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, overload

from bayes_sym.grading.course.assignment_file import load_assignment
from bayes_sym.grading.course.grades import Grades
from bayes_sym.grading.course.key_check import KeyCheck, check_keys, require_expected_examples
from bayes_sym.grading.course.marking import ProgressCallback, ignore_progress, mark_class
from bayes_sym.grading.course.marks_file import format_marks_csv
from bayes_sym.grading.course.review_file import format_review_csv
from bayes_sym.grading.lms import canvas, moodle
from bayes_sym.grading.lms.detection import read_responses
from bayes_sym.io.files import PathLike
from bayes_sym.reports.course.output_directory import (
    CANVAS_NAME,
    MARKS_NAME,
    MOODLE_NAME,
    PAGE_SUFFIXES,
    REVIEW_NAME,
    OutputDirectory,
    get_feedback_stem,
)
from bayes_sym.reports.course.pages import FeedbackRenderer
from bayes_sym.reports.course.summary import render_summary_pages
from bayes_sym.runtime.process_pool import choose_job_count, map_in_order
from bayes_sym.runtime.timeouts import DEFAULT_TIMEOUT

_ANSWERS_PER_JOB = 2000  # the number of answers that amortizes the start of a process


@overload
def grade(assignment: PathLike, *, timeout: float = ...) -> KeyCheck: ...


@overload
def grade(assignment: PathLike, responses: PathLike, output: PathLike | None = ..., **options: Any) -> Grades: ...


def grade(  # type: ignore[misc]
    assignment: PathLike,
    responses: PathLike | None = None,
    output: PathLike | None = None,
    *,
    hints_only: bool = False,
    jobs: int | None = None,
    timeout: float = DEFAULT_TIMEOUT,
    templates: PathLike | None = None,
    progress: ProgressCallback = ignore_progress,
) -> Grades | KeyCheck:
    """Mark the file `responses` against the file `assignment`, and return the grades.

    If `output` names a directory, apply the decisions in its review.csv, and write the marks and pages to it.
    Without `responses`, return how each key was parsed, and the marks of the answers that the file lists.
    """
    loaded_assignment = load_assignment(assignment, timeout=timeout)
    if responses is None:
        return check_keys(loaded_assignment, timeout)
    require_expected_examples(loaded_assignment, assignment, timeout)
    loaded_assignment = loaded_assignment.with_hints_only(True) if hints_only else loaded_assignment
    sheet = read_responses(responses, loaded_assignment)
    answer_count = len(sheet.students) * len(loaded_assignment.problems)
    jobs = jobs or choose_job_count(answer_count, _ANSWERS_PER_JOB)
    if output is None:
        return mark_class(loaded_assignment, sheet, jobs=jobs, timeout=timeout, progress=progress)
    directory = OutputDirectory(output, responses, has_custom_templates=templates is not None)
    grades = mark_class(loaded_assignment, sheet, directory.decisions, jobs=jobs, timeout=timeout, progress=progress)
    directory.write_files(_generate_files(grades, templates, jobs, progress))
    return grades


def _generate_files(
    grades: Grades, templates: PathLike | None, jobs: int, progress: ProgressCallback
) -> Iterator[tuple[str, str]]:
    stems = [get_feedback_stem(script.student.id) for script in grades.scripts]
    yield MARKS_NAME, format_marks_csv(grades, [f"{stem}.html" for stem in stems])
    yield CANVAS_NAME, canvas.format_gradebook_csv(grades)
    yield MOODLE_NAME, moodle.format_gradebook_csv(grades)
    yield REVIEW_NAME, format_review_csv(grades.review)
    yield from render_summary_pages(grades, templates)
    # Each page is rendered from a single script, so it cannot leak another student's answers.
    render_pages = FeedbackRenderer(grades.assignment, templates)
    pages = progress(map_in_order(render_pages, grades.scripts, jobs=jobs, chunk=25), "Writing feedback", len(stems))
    for stem, texts in zip(stems, pages, strict=True):
        yield from zip((f"{stem}.{suffix}" for suffix in PAGE_SUFFIXES), texts, strict=True)
