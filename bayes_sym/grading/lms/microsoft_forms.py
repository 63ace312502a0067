"""Microsoft Forms: response number, start time, completion time, email and name, then the questions."""

import re
from collections.abc import Collection

from bayes_sym.grading.course.columns import TIMESTAMP, Role, detect_role, is_column_of, normalize_heading
from bayes_sym.grading.course.layout import Layout, Question
from bayes_sym.io.table import Row
from bayes_sym.runtime.errors import InputError

_START_COLUMN, _COMPLETION_COLUMN, _EMAIL_COLUMN, _NAME_COLUMN = 1, 2, 3, 4
_METADATA_HEADINGS = ("totalpoints", "quizfeedback", "lastmodifiedtime", "gradepostedtime", "language")


class MicrosoftFormsLayout(Layout):
    platform = "Microsoft Forms"

    @staticmethod
    def is_header(headings: Collection[str]) -> bool:
        return "starttime" in headings and "completiontime" in headings

    def find_questions(self) -> list[Question]:
        if len(self.headings) <= _NAME_COLUMN or not self._has_time_columns():
            return []
        columns = [column for column in range(_NAME_COLUMN + 1, len(self.headings)) if self.headings[column]]
        # In a quiz, "Points - TITLE" and "Feedback - TITLE" follow each question, in the form's language.
        annotated = [column for column in columns if self._is_annotation(column + 1, column)]
        return [
            Question(column, self.headings[column]) for column in annotated or columns if not self._is_metadata(column)
        ]

    def _has_time_columns(self) -> bool:
        headings = list(map(normalize_heading, self.headings))
        if self.is_header(headings[_START_COLUMN:_EMAIL_COLUMN]):
            return True
        if self.is_header(headings) and {"id", "email"} <= set(headings):
            # As a plain sheet, its response numbers would be taken for student ids.
            raise InputError(
                f"line {self.table.header.line}: the columns of this Microsoft Forms export were rearranged; "
                "it must start with ID, Start time, Completion time, Email, Name"
            )
        has_times = all(is_column_of(self.table, column, TIMESTAMP) for column in (_START_COLUMN, _COMPLETION_COLUMN))
        return has_times and self.table.rows[0].cells[0].isdecimal() and self._has_email_column()

    def _has_email_column(self) -> bool:
        """Return whether the email column has addresses, or one placeholder word as in an anonymous form."""
        cells = {row.cells[_EMAIL_COLUMN] for row in self.table.rows}
        return any("@" in cell for cell in cells) or (len(cells) == 1 and cells.pop().isalpha())

    def _is_annotation(self, column: int, question_column: int) -> bool:
        pattern = rf".+ [-–] {re.escape(self.headings[question_column])}"
        return column < len(self.headings) and re.fullmatch(pattern, self.headings[column]) is not None

    def _is_metadata(self, column: int) -> bool:
        if normalize_heading(self.headings[column]) in _METADATA_HEADINGS:
            return True
        return detect_role(self.table, column) not in (None, Role.SCORE)

    def detect_roles(self, answer_columns: Collection[int]) -> dict[Role, int]:
        """Return the roles. Column 0 counts responses, and an anonymous form has a placeholder for the email."""
        question_columns = (question.column for question in self.questions)
        roles = self._find_roles({*range(_NAME_COLUMN + 1), *answer_columns, *question_columns})
        roles[Role.TIMESTAMP] = _COMPLETION_COLUMN
        if any("@" in row.cells[_EMAIL_COLUMN] for row in self.table.rows):
            roles |= {Role.EMAIL: _EMAIL_COLUMN, Role.NAME: _NAME_COLUMN}
        return roles

    def get_cell(self, row: Row, *roles: Role) -> str:
        """Return the first non-empty cell among `roles`, skipping the email placeholder of an anonymous response."""
        is_anonymous = Role.EMAIL in self.roles and "@" not in row.cells[self.roles[Role.EMAIL]]
        return super().get_cell(row, *(role for role in roles if not (is_anonymous and role is Role.EMAIL)))
