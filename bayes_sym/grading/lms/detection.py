"""Read an export of responses, and detect the platform that wrote it."""

from collections.abc import Sequence
from functools import partial

from bayes_sym.grading.course.assignment import Assignment, Problem
from bayes_sym.grading.course.columns import normalize_heading
from bayes_sym.grading.course.layout import Layout
from bayes_sym.grading.course.responses import build_sheet
from bayes_sym.grading.course.sheet import Sheet
from bayes_sym.grading.lms.blackboard import BlackboardLayout
from bayes_sym.grading.lms.canvas import CanvasClassicLayout, CanvasNewQuizzesLayout
from bayes_sym.grading.lms.google_forms import GoogleFormsLayout
from bayes_sym.grading.lms.microsoft_forms import MicrosoftFormsLayout
from bayes_sym.grading.lms.moodle import MoodleLayout
from bayes_sym.grading.lms.plain import PlainLayout
from bayes_sym.io.files import PathLike
from bayes_sym.io.spreadsheets import is_workbook, read_table
from bayes_sym.runtime.errors import InputError

# The most specific layout comes first. A table that matches none is a plain sheet.
LAYOUTS: tuple[type[Layout], ...] = (
    CanvasNewQuizzesLayout,
    CanvasClassicLayout,
    BlackboardLayout,
    MicrosoftFormsLayout,
    GoogleFormsLayout,
    MoodleLayout,
)


def read_responses(path: PathLike, assignment: Assignment) -> Sheet:
    """Return the responses to `assignment` in the export at `path`."""
    table = read_table(path, is_header=partial(_is_header, assignment.problems), formulas=True)
    if not table.rows:
        raise InputError(f"{path} has no responses below its header")
    try:
        candidates = (layout_class(table) for layout_class in LAYOUTS)
        layout = next((candidate for candidate in candidates if candidate.questions), None) or PlainLayout(table)
        return build_sheet(layout, assignment, is_workbook=is_workbook(path))
    except InputError as error:
        raise InputError(f"{path}, {error}") from None


def _is_header(problems: Sequence[Problem], cells: Sequence[str]) -> bool:
    """Return whether `cells` contains the headings of a platform, or the id of every problem."""
    headings = set(map(normalize_heading, cells))
    has_problem_ids = all(normalize_heading(problem.id) in headings for problem in problems)
    return len(cells) > len(problems) and (has_problem_ids or any(layout.is_header(headings) for layout in LAYOUTS))
