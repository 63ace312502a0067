"""Canvas: the "student analysis" exports of classic quizzes and New Quizzes, and the gradebook import."""

import re
from collections.abc import Collection

from bayes_sym.grading.course.assignment import normalize_points
from bayes_sym.grading.course.columns import Role, normalize_heading
from bayes_sym.grading.course.grades import Grades
from bayes_sym.grading.course.layout import Layout, Question
from bayes_sym.grading.course.sheet import Response, Student
from bayes_sym.grading.lms.rich_text import decode_html_response
from bayes_sym.io.delimited import format_csv
from bayes_sym.io.table import Row, Table

_QUESTION_HEADING = re.compile(r"\d+:\s*(.*)", re.DOTALL)
_EQUATION = re.compile(
    r"\[LaTeX: (.*?)\] \((?:https?://[^/\s]+)?/equation_images/(?:\S*?\?scale=[\d.]+|(?:[^\s()]|\([^\s()]*\))*)\)",
    re.DOTALL,
)
_FORMULA_ANSWER = re.compile(r"((?:\w+=>[-+\d.eE]+,)+)(.*)", re.DOTALL)
_GRADEBOOK_HEADINGS = ("Student", "ID", "SIS User ID", "SIS Login ID", "Section")
_POINTS_POSSIBLE = "Points Possible"
# The gradebook import ignores a column with such a heading, as one of its own totals.
_RESERVED_HEADING = re.compile(r"(current|final|override) (score|points|grade)", re.IGNORECASE)


class CanvasLayout(Layout):
    """The student columns that both kinds of quiz share."""

    platform = "Canvas"
    is_newest_first = True
    id_roles = (Role.ID, Role.EMAIL, Role.SIS_ID, Role.LOGIN)

    @staticmethod
    def is_header(headings: Collection[str]) -> bool:
        return "submitted" in headings and ({"name", "id"} <= set(headings) or "ncorrect" in headings)

    def read_student(self, row: Row) -> Student:
        student = super().read_student(row)
        return student._replace(canvas_id=self.get_cell(row, Role.ID), sis_id=self.get_cell(row, Role.SIS_ID))


class CanvasClassicLayout(CanvasLayout):
    """Two columns per question: the answer, under "ID: text", and the points earned, under the points possible."""

    def find_questions(self) -> list[Question]:
        headings = set(map(normalize_heading, self.headings))
        if not ({"name", "id"} <= headings or {"submitted", "sectionid"} <= headings):
            return []
        matches = ((column, _QUESTION_HEADING.fullmatch(heading)) for column, heading in enumerate(self.headings))
        return [Question(column, match[1]) for column, match in matches if match and not self._is_text_item(column)]

    def _is_text_item(self, column: int) -> bool:
        """Return whether `column` is worth no points and has no answers."""
        has_no_points = self.headings[column + 1 : column + 2] in (("0",), ("0.0",), ("",))
        return has_no_points and not any(row.cells[column] for row in self.table.rows)

    def get_answer_cell(self, row: Row, question: Question) -> str | None:
        cells = row.cells[question.column : question.column + 2]
        return None if cells == ("", "") else cells[0]

    def decode_response(self, text: str) -> Response:
        if formula := _FORMULA_ANSWER.fullmatch(text):
            values = tuple(formula[1].replace("=>", " = ").rstrip(",").split(","))
            warning = f"This student's version of the question had {', '.join(values)}." if formula[2] else ""
            return Response(formula[2], warning=warning, variable_values=values)
        text = _EQUATION.sub(r" \1 ", text).strip()
        # Between blanks, Canvas escapes a comma as "\,", which is also LaTeX's thin space.
        alternative_text = text.replace("\\,", ",") if "\\," in text else ""
        return Response(text, alternative_text=alternative_text, may_lack_scripts=True)


class CanvasNewQuizzesLayout(CanvasLayout):
    """Five columns per item: ItemID, ItemType, the response under the prompt, EarnedPoints and Status."""

    def find_questions(self) -> list[Question]:
        headings = list(map(normalize_heading, self.headings))
        columns = [i for i in range(2, len(headings)) if headings[i - 2 : i] == ["itemid", "itemtype"]]
        return [Question(column, decode_html_response(self.headings[column]).text) for column in columns]

    def detect_roles(self, answer_columns: Collection[int]) -> dict[Role, int]:
        return self._find_roles(range(self.questions[0].column, len(self.headings)))

    def get_answer_cell(self, row: Row, question: Question) -> str | None:
        is_drawn = any(row.cells[max(0, question.column - 2) : question.column + 3])
        return row.cells[question.column] if is_drawn else None

    def decode_response(self, text: str) -> Response:
        return decode_html_response(text)


def format_gradebook_csv(grades: Grades) -> str:
    """Return the totals for import. Students with pending answers are omitted, because a blank changes a grade."""
    rows: list[list[object]] = [
        [*_GRADEBOOK_HEADINGS, _RESERVED_HEADING.sub(r"\1-\2", grades.assignment.title)],
        [_POINTS_POSSIBLE, "", "", "", "", normalize_points(grades.max_points)],
    ]
    for script in grades.scripts:
        if not script.pending_count:
            student, total = script.student, normalize_points(script.total)
            login = student.login or ("" if student.canvas_id or student.sis_id else student.id)
            rows.append([student.name or student.id, student.canvas_id, student.sis_id, login, student.section, total])
    return format_csv(rows)


def is_generated_gradebook(table: Table) -> bool:
    """Return whether `table` has the form that `format_gradebook_csv` writes."""
    has_points_row = bool(table.rows) and table.rows[0].cells[0] == _POINTS_POSSIBLE
    return table.header.cells[:-1] == _GRADEBOOK_HEADINGS and has_points_row
