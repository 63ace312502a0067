"""Google Forms: a timestamp, an optional email address and score, then one column per question."""

import re
from collections.abc import Collection

from bayes_sym.grading.course.columns import Role, detect_role
from bayes_sym.grading.course.layout import Layout, Question

_SCORE = re.compile(r"(?:[\d.,]+|--) / ([\d.,]+)")
_ANNOTATION_HEADING = re.compile(r"(.*?)\s*\[[^\[\]]+\]", re.DOTALL)
_LAST_SCORE_COLUMN = 2


class GoogleFormsLayout(Layout):
    platform = "Google Forms"

    @staticmethod
    def is_header(headings: Collection[str]) -> bool:
        return "timestamp" in headings

    def find_questions(self) -> list[Question]:
        if detect_role(self.table, 0) is not Role.TIMESTAMP:
            return []
        return [Question(column, heading) for column, heading in enumerate(self.headings) if self._is_question(column)]

    def _is_question(self, column: int) -> bool:
        if not self.headings[column] or self._is_annotation(column) or self._is_total_score(column):
            return False
        return detect_role(self.table, column) in (None, Role.SCORE)  # a question may be about the score function

    def _is_annotation(self, column: int) -> bool:
        """Return whether `column` is "TITLE [Score]" or "TITLE [Feedback]", in any language, after the question."""
        match = _ANNOTATION_HEADING.fullmatch(self.headings[column])
        return match is not None and match[1] in self.headings[:column]

    def _is_total_score(self, column: int) -> bool:
        """Return whether `column` is the form's own score, such as "3 / 10" with the same maximum in every row."""
        if column > _LAST_SCORE_COLUMN:
            return False
        cells = [row.cells[column] for row in self.table.rows if row.cells[column]]
        if detect_role(self.table, column) is Role.SCORE and all(re.fullmatch(r"[\d.,]+", cell) for cell in cells):
            return True
        maximums = {match[1] if match else None for match in map(_SCORE.fullmatch, cells)}
        return len(maximums) == 1 and None not in maximums
