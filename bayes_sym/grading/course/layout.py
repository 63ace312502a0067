"""The interface between grading and a platform's export. `lms` has one subclass of `Layout` per platform."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Sequence
from typing import ClassVar, NamedTuple

from bayes_sym.grading.course.columns import Role, detect_role
from bayes_sym.grading.course.sheet import Response, Student
from bayes_sym.io.delimited import unescape_formula
from bayes_sym.io.table import Row, Table


class Question(NamedTuple):
    column: int  # 0-based index of its answers; for a random question, the first column in which it occurs
    title: str
    is_random: bool = False  # its column differs between students


class Layout(ABC):
    """Interprets the columns and rows of `table`. The table is in this layout if `questions` is not empty."""

    platform: ClassVar[str]
    has_question_order: ClassVar[bool] = True  # problems may be matched to questions by position
    is_newest_first: ClassVar[bool] = False
    id_roles: ClassVar[tuple[Role, ...]] = (Role.EMAIL, Role.ID, Role.SIS_ID, Role.LOGIN, Role.STUDENT)

    def __init__(self, table: Table) -> None:
        self.table = table
        self.headings = table.header.cells
        self.roles: dict[Role, int] = {}  # set from `detect_roles` once the answer columns are known
        self.questions = self.find_questions()

    @staticmethod
    def is_header(headings: Collection[str]) -> bool:
        """Return whether a row with the normalized cells `headings` is this platform's header."""
        return False

    @abstractmethod
    def find_questions(self) -> list[Question]:
        """Return the questions in the export's order, or an empty list if the table is not in this layout."""

    def get_question(self, column: int) -> Question:
        """Return the question for a `column` that the assignment names explicitly."""
        matches = (question for question in self.questions if question.column == column)
        return next(matches, Question(column, self.headings[column]))

    def detect_roles(self, answer_columns: Collection[int]) -> dict[Role, int]:
        """Return the first non-empty column of each role, outside `answer_columns` and the questions."""
        return self._find_roles({*answer_columns, *(question.column for question in self.questions)})

    def _find_roles(self, excluded_columns: Collection[int]) -> dict[Role, int]:
        roles: dict[Role, int] = {}
        for column in range(len(self.headings)):
            role = None if column in excluded_columns else detect_role(self.table, column)
            if role and any(row.cells[column] for row in self.table.rows):
                roles.setdefault(role, column)
        return roles

    def get_attempt_rows(self) -> Sequence[Row]:
        """Return one row per attempt."""
        return self.table.rows

    def get_cell(self, row: Row, *roles: Role) -> str:
        """Return the first non-empty cell of `row` among `roles`, with whitespace normalized."""
        cells = (row.cells[self.roles[role]] for role in roles if role in self.roles)
        text = " ".join(unescape_formula(next(filter(None, cells), "")).split())
        return text[:-2] if text.endswith(".0") and text[:-2].isdecimal() else text  # an id saved as a float

    def read_student(self, row: Row) -> Student:
        """Return the student of `row`. The id is empty if the row has no cell in `id_roles`."""
        name_parts = (self.get_cell(row, Role.FIRST_NAME), self.get_cell(row, Role.LAST_NAME))
        return Student(
            id=self.get_cell(row, Role.CONFIGURED_ID, *self.id_roles),
            name=self.get_cell(row, Role.NAME) or " ".join(name_parts).strip() or self.get_cell(row, Role.STUDENT),
            sis_id=self.get_cell(row, Role.SIS_ID, Role.ID),
            login=self.get_cell(row, Role.LOGIN, Role.EMAIL),
            section=self.get_cell(row, Role.SECTION),
        )

    def is_finished(self, row: Row) -> bool:
        """Return whether the attempt in `row` was submitted."""
        return True

    def get_answer_cell(self, row: Row, question: Question) -> str | None:
        """Return the cell of `row` that answers `question`, or `None` if the student did not draw that question."""
        return row.cells[question.column]

    def decode_response(self, text: str) -> Response:
        """Return the response in the non-empty cell `text`, without the platform's markup."""
        return Response(text)
