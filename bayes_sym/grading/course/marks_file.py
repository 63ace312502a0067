"""Write and recognize marks.csv, which has one row per student."""

from collections.abc import Sequence

from bayes_sym.grading.course.assignment import normalize_points
from bayes_sym.grading.course.grades import Grades
from bayes_sym.io.delimited import format_csv
from bayes_sym.io.table import Table

FORMAT_VERSION = 1
_FIRST_HEADINGS = ("student", "name")
_LAST_HEADINGS = ("total", "out of", "feedback", "format")


def format_marks_csv(grades: Grades, page_names: Sequence[str]) -> str:
    """Return the points of each student. Pending points, and a total that includes them, are written as "review"."""
    problem_ids = (problem.id for problem in grades.assignment.problems)
    rows: list[list[object]] = [[*_FIRST_HEADINGS, *problem_ids, *_LAST_HEADINGS]]
    for script, page_name in zip(grades.scripts, page_names, strict=True):
        total = None if script.pending_count else script.total
        points = [*(score.points for score in script.scores), total, script.max_points]
        cells = ["review" if value is None else normalize_points(value) for value in points]
        rows.append([script.student.id, script.student.name, *cells, page_name, FORMAT_VERSION])
    return format_csv(rows)


def is_generated_marks_table(table: Table) -> bool:
    """Return whether `table` has the header that `format_marks_csv` writes."""
    headings = table.header.cells
    return headings[: len(_FIRST_HEADINGS)] == _FIRST_HEADINGS and headings[-len(_LAST_HEADINGS) :] == _LAST_HEADINGS


def list_feedback_pages(table: Table) -> list[str]:
    """Return the names in the `feedback` column of a generated marks table."""
    column = len(table.header.cells) - len(_LAST_HEADINGS) + _LAST_HEADINGS.index("feedback")
    return [row.cells[column] for row in table.rows]
