"""Moodle: the quiz responses report, and the grade import.

The report's headings and states are translated, so its columns are found by structure: last name, first name, identity
fields, status, [started, completed, duration], [grade], and for each slot any of question, response and right answer.
"""

import re
from collections.abc import Collection, Sequence
from functools import cached_property

from bayes_sym.grading.course.assignment import normalize_points
from bayes_sym.grading.course.columns import Role, is_column_of, normalize_heading
from bayes_sym.grading.course.grades import Grades
from bayes_sym.grading.course.sheet import Response, Student
from bayes_sym.grading.lms.slots import Slot, SlotLayout, group_numbered_columns, pair_slot_columns
from bayes_sym.io.delimited import format_csv
from bayes_sym.io.table import Row, Table

_GRADE_HEADING = re.compile(r"\D+/\s*\d+(?:[.,]\d+)?")
_DATE_AND_TIME = re.compile(r".*(?:\d{4}|\d[-/.]\d+[-/.]\d).*\d[:.h]\d\d")  # with the month's name in any language
_PROSE = re.compile(r"[^\W\d_]{2,} [^\W\d_]{2,}|\w[.?？。]$")
_ITALICS = re.compile(r"(?<![^\s(\[+\-*/=,^\d])_([^\W_][^_\n]{0,40})_(?![^\W\d_]|\{)")
_UNFINISHED_STATES = ("inprogress", "neversubmitted", "overdue")
_NO_VALUE = "-"
_NAME_COLUMN_COUNT = 2
_EMAIL_HEADING, _ID_HEADING, _USERNAME_HEADING = "Email address", "ID number", "Username"
_NAME_HEADING = "Name (not imported)"


class MoodleLayout(SlotLayout):
    platform = "Moodle"

    @staticmethod
    def is_header(headings: Collection[str]) -> bool:
        return "response1" in headings

    @cached_property
    def _grade_column(self) -> int | None:
        return next((i for i, heading in enumerate(self.headings) if _GRADE_HEADING.fullmatch(heading)), None)

    def _find_start_column(self, end_column: int) -> int | None:
        """Return the column "started", if the three columns before `end_column` are the attempt's times."""
        column = end_column - 3
        return column if column > _NAME_COLUMN_COUNT and is_column_of(self.table, column, _DATE_AND_TIME) else None

    def find_slots(self) -> list[Slot]:
        groups = group_numbered_columns(self.headings)
        if "response" in groups:
            return pair_slot_columns(groups["response"], groups.get("question") or groups.get("rightanswer", []))
        series = sorted(columns for columns in groups.values() if min(columns) > (self._grade_column or 0))
        if not series or (self._grade_column is None and self._find_start_column(series[0][0]) is None):
            return []
        if len({len(columns) for columns in series}) > 1:
            return []
        if len(series) == 1:
            return pair_slot_columns(series[0], [])
        if len(series) == 2 and not self._is_question_series(*series):
            return pair_slot_columns(series[0], series[1])
        return pair_slot_columns(series[1], series[0]) if len(series) <= 3 else []

    def _is_question_series(self, first: Sequence[int], second: Sequence[int]) -> bool:
        """Return whether two series are (question, response) rather than (response, right answer)."""
        rows = self.table.rows
        if all(_PROSE.search(row.cells[column]) for row in rows for column in first if row.cells[column]):
            return True
        counts = [len({row.cells[column] for row in rows for column in columns}) for columns in (first, second)]
        return counts[0] < counts[1]

    def detect_roles(self, answer_columns: Collection[int]) -> dict[Role, int]:
        slot_columns = {column for slot in self.slots for column in slot if column is not None}
        roles = self._find_roles({*answer_columns, *slot_columns})
        if {Role.LAST_NAME, Role.NAME}.isdisjoint(roles) and min(slot_columns) >= _NAME_COLUMN_COUNT:
            roles = {Role.LAST_NAME: 0, Role.FIRST_NAME: 1, **roles}
        end_column = min(slot_columns) if self._grade_column is None else self._grade_column
        if (start_column := self._find_start_column(end_column)) is not None:
            roles |= {Role.TIMESTAMP: start_column, Role.COMPLETION_TIME: start_column + 1}
        status_column = (start_column or end_column) - 1
        if status_column >= _NAME_COLUMN_COUNT and status_column not in roles.values():
            roles.setdefault(Role.STATUS, status_column)
        if self._grade_column is not None:
            roles[Role.SCORE] = self._grade_column
        if roles.keys().isdisjoint(self.id_roles):
            for column in filter(self._distinguishes_namesakes, range(_NAME_COLUMN_COUNT, status_column)):
                roles.setdefault(Role.ID, column)
        return roles

    def _distinguishes_namesakes(self, column: int) -> bool:
        """Return whether `column`, such as a translated "ID number", differs between rows with the same name."""
        rows = [row.cells for row in self.table.rows if row.cells[column]]
        names = {cells[:_NAME_COLUMN_COUNT] for cells in rows}
        return len({cells[column] for cells in rows}) > len(names)

    def get_attempt_rows(self) -> list[Row]:
        """Merge the rows of an "all tries" report, keeping the last value of each column."""
        rows: list[Row] = []
        for row in self.table.rows:
            if rows and self._is_later_try(rows[-1], row):
                previous = rows[-1].cells
                cells = [
                    old if old and new in ("", _NO_VALUE) else new
                    for old, new in zip(previous, row.cells, strict=False)
                ]
                rows[-1] = Row(rows[-1].line, (*cells, *row.cells[len(previous) :]))
            else:
                rows.append(row)
        return rows

    def _is_later_try(self, previous: Row, row: Row) -> bool:
        """Return whether `row` continues `previous`. An attempt's first row has the ids, and its last the status."""
        if Role.STATUS not in self.roles or self.get_cell(previous, Role.STATUS):
            return False
        student, previous_student = self.read_student(row), self.read_student(previous)
        if previous_student.id and not student.id:
            return True
        return student.id == previous_student.id and student.name in ("", previous_student.name)

    def is_finished(self, row: Row) -> bool:
        if normalize_heading(self.get_cell(row, Role.STATUS)) in _UNFINISHED_STATES:
            return False
        return self.get_cell(row, Role.COMPLETION_TIME, Role.SCORE) != _NO_VALUE

    def decode_response(self, text: str) -> Response:
        return Response(_ITALICS.sub(r"\1", text), may_lack_scripts=True)


def format_gradebook_csv(grades: Grades) -> str:
    """Return the totals for import. Students with pending answers are omitted, because a non-number cancels it."""
    heading, identifiers = _select_identifiers([script.student for script in grades.scripts])
    rows: list[list[object]] = [[heading, _NAME_HEADING, grades.assignment.title]]
    for script, identifier in zip(grades.scripts, identifiers, strict=True):
        if not script.pending_count:
            rows.append([identifier, script.student.name, normalize_points(script.total)])
    return format_csv(rows)


def _select_identifiers(students: Sequence[Student]) -> tuple[str, list[str]]:
    """Return the heading and the values of the field that the most `students` have. The import matches by one field."""
    fields = {
        _EMAIL_HEADING: [next((text for text in (each.login, each.id) if "@" in text), "") for each in students],
        _ID_HEADING: [student.sis_id for student in students],
        _USERNAME_HEADING: [student.login for student in students],
    }
    heading = max(fields, key=lambda name: sum(map(bool, fields[name])))
    if not any(fields[heading]):
        heading = _ID_HEADING
    return heading, [value or student.id for value, student in zip(fields[heading], students, strict=True)]


def is_generated_gradebook(table: Table) -> bool:
    """Return whether `table` has the form that `format_gradebook_csv` writes."""
    return table.header.cells[1:-1] == (_NAME_HEADING,)
