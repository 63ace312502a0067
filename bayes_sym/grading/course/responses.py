"""Build the `Sheet` of a class from a platform's `Layout`."""

import re
from collections.abc import Sequence

from bayes_sym.grading.course.assignment import Assignment, Problem
from bayes_sym.grading.course.attempts import AttemptSorter
from bayes_sym.grading.course.columns import Role, find_column
from bayes_sym.grading.course.corruption import detect_cell_corruption
from bayes_sym.grading.course.layout import Layout, Question
from bayes_sym.grading.course.question_matching import match_questions
from bayes_sym.grading.course.sheet import Attempt, Response, Sheet
from bayes_sym.grading.course.students import group_rows_by_student
from bayes_sym.io.delimited import unescape_formula
from bayes_sym.io.table import Row
from bayes_sym.runtime.errors import InputError


def build_sheet(layout: Layout, assignment: Assignment, *, is_workbook: bool) -> Sheet:
    """Return each student's attempts at `assignment`. The message of an `InputError` starts with a line number."""
    try:
        questions, inferred_indices = _match_problems(layout, assignment.problems)
        layout.roles = layout.detect_roles([question.column for question in questions if question])
        if assignment.student_column is not None:
            layout.roles[Role.CONFIGURED_ID] = find_column(layout.headings, assignment.student_column, "student_column")
    except InputError as error:
        raise InputError(f"line {layout.table.header.line}: {error}") from None

    reader, sorter = _AttemptReader(layout, assignment.problems, questions, is_workbook), AttemptSorter(layout)
    notes: list[str] = []
    students = {}
    for student, rows in group_rows_by_student(layout, notes).items():
        finished_rows = [row for row in rows if layout.is_finished(row)]
        if len(finished_rows) < len(rows):
            outcome = "which was left out" if finished_rows else "which was marked, since there is no other"
            notes.append(f"{student.id} has an attempt that was never finished, {outcome}.")
        students[student] = tuple(map(reader.read_attempt, sorter.sort_rows(finished_rows or rows)))
    if not students:
        raise InputError(f"line {layout.table.header.line}: there are no responses below the header")
    columns = tuple(_describe_column(layout, question) for question in questions)
    return Sheet(layout.platform, columns, students, tuple(notes), inferred_indices)


def _match_problems(layout: Layout, problems: Sequence[Problem]) -> tuple[list[Question | None], frozenset[int]]:
    """Return the result of `match_questions`, with `None` as the question of each problem that has no column."""
    indices = [index for index, problem in enumerate(problems) if problem.has_column]
    questions, inferred_positions = match_questions(layout, [problems[index] for index in indices])
    questions_by_index = dict(zip(indices, questions, strict=True))
    inferred_indices = frozenset(indices[position] for position in inferred_positions)
    return [questions_by_index.get(index) for index in range(len(problems))], inferred_indices


def _describe_column(layout: Layout, question: Question | None) -> tuple[int, str]:
    if question is None:
        return 0, "not in the sheet"
    return question.column + 1, question.title if question.is_random else layout.headings[question.column]


class _AttemptReader:
    def __init__(
        self, layout: Layout, problems: Sequence[Problem], questions: Sequence[Question | None], is_workbook: bool
    ) -> None:
        self.layout, self.is_workbook = layout, is_workbook
        self.matches = list(zip(problems, questions, strict=True))
        self.unmatched_random_questions = [q for q in layout.questions if q.is_random and q not in questions]

    def read_attempt(self, row: Row) -> Attempt:
        responses = [self._read_response(row, problem, question) for problem, question in self.matches]
        if self.layout.table.separator and len(row.cells) > len(self.layout.headings):
            warning = f"Line {row.line} of the sheet has more cells than the header, so its answers may have shifted."
            responses = [response._replace(warning=warning) for response in responses]
        return Attempt(row.line, tuple(responses))

    def _read_response(self, row: Row, problem: Problem, question: Question | None) -> Response:
        if question is None:
            return Response("")
        cell = self.layout.get_answer_cell(row, question)
        if cell is None:
            for other in self.unmatched_random_questions:
                if self.layout.get_answer_cell(row, other) is not None:
                    warning = f"This student drew a question that matches no problem: {other.title[:200]}"
                    return Response("", warning=warning)
            return Response("", is_assigned=False)
        text = "" if cell == "-" else unescape_formula(cell)
        if problem.blank:
            text = _extract_blank(text, problem.blank)
        response = self.layout.decode_response(text) if text else Response("")
        warning = response.warning or detect_cell_corruption(cell)
        return response._replace(source_text=text, warning=warning, may_lack_trailing_zeros=self.is_workbook)


def _extract_blank(text: str, number: int) -> str:
    """Return blank `number` (1-based) of the comma-separated `text`, in which a backslash escapes a comma."""
    blanks = re.split(r"(?<!\\),", text)
    return blanks[number - 1].replace("\\,", ",").strip() if number <= len(blanks) else ""
