"""`bayes-sym grade`: mark a class and print a summary of the run, or check the keys of an assignment."""

from __future__ import annotations

import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from bayes_sym.cli.arguments import add_jobs_option, add_templates_option
from bayes_sym.cli.output import OK, REFUTED, print_json, print_notice, print_text, track_progress
from bayes_sym.runtime.errors import InputError

if TYPE_CHECKING:
    from bayes_sym.grading.course.grades import Grades
    from bayes_sym.grading.course.key_check import KeyCheck

_MAX_NOTE_COUNT = 12


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("assignment", metavar="ASSIGNMENT.toml")
    responses_help = "a CSV, TSV or xlsx sheet, or a platform's export; without it, only the keys are checked"
    parser.add_argument("responses", metavar="RESPONSES", nargs="?", help=responses_help)
    parser.add_argument("-o", "--output", metavar="DIR", help="the output directory (default: ASSIGNMENT-marks)")
    parser.add_argument("--hints-only", action="store_true", help="keep the right answers out of the feedback")
    add_jobs_option(parser, None)
    add_templates_option(parser)


def run(options: Namespace) -> int:
    from bayes_sym.reports.course.pipeline import grade

    if options.responses is None:
        if options.output:
            raise InputError("--output needs RESPONSES; without them only the keys are checked")
        return _print_key_check(grade(options.assignment, timeout=options.timeout), options.json)
    output_directory = Path(options.output or f"{Path(options.assignment).stem}-marks")
    keywords = {name: getattr(options, name) for name in ("hints_only", "jobs", "timeout", "templates")}
    grades = grade(options.assignment, options.responses, output_directory, progress=track_progress, **keywords)
    if options.json:
        for record in grades.records():
            print_json(record, flush=False)
        sys.stdout.flush()  # before the summary on standard error
    (print_notice if options.json else print_text)("\n".join(_format_summary(grades, output_directory)))
    return OK


def _print_key_check(key_check: KeyCheck, as_json: bool) -> int:
    if as_json:
        for problem in key_check.problems:
            print_json(problem.as_json())
    else:
        print_text(str(key_check))
    return OK if key_check else REFUTED


def _format_summary(grades: Grades, output_directory: Path) -> Iterator[str]:
    yield f"{grades.assignment.title}: {len(grades.scripts)} students, from a {grades.platform} sheet\n"
    id_width = max(len("problem"), *(len(problem.id) for problem in grades.assignment.problems))
    yield from _format_mark_counts(grades, id_width)
    yield ""
    yield from _format_keys(grades, id_width)
    yield ""
    yield from grades.notes[:_MAX_NOTE_COUNT]
    if len(grades.notes) > _MAX_NOTE_COUNT:
        yield f"The summary has {len(grades.notes) - _MAX_NOTE_COUNT} more notes like these."
    if grades.pending_count:
        student_count = sum(bool(script.pending_count) for script in grades.scripts)
        review_path = output_directory / "review.csv"
        row_count = sum(not entry.points for entry in grades.review)
        yield f"Answers for a person to mark: {grades.pending_count}. Distinct ones: {row_count}."
        yield f"Fill in their points in {review_path} and run this again."
        yield f"Until then canvas.csv and moodle.csv leave out the students who gave them ({student_count})."
    yield f"Wrote marks.csv, canvas.csv, moodle.csv, review.csv, summary.html and feedback/ in {output_directory}"


def _format_mark_counts(grades: Grades, id_width: int) -> Iterator[str]:
    yield f"{'problem':{id_width}}  correct  incorrect  blank  review  column"
    rows = zip(grades.assignment.problems, grades.count_marks(), grades.columns, strict=True)
    for problem, counts, (number, heading) in rows:
        cells = "{:7}  {:9}  {:5}  {:6}".format(*counts)
        yield f"{problem.id:{id_width}}  {cells}  {number or 'none'}: {' '.join(heading.split())[:40]}"


def _format_keys(grades: Grades, id_width: int) -> Iterator[str]:
    """Yield how each key was parsed, with the types that were inferred."""
    yield f"{'problem':{id_width}}  key, as it was read"
    for problem in grades.assignment.problems:
        description = problem.describe_key()
        inferred_types = f"  (inferred: {'; '.join(description.inferred_types)})" if description.inferred_types else ""
        yield f"{problem.id:{id_width}}  {description.read_as}{inferred_types}"
