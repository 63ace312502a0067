"""Exports with numbered slots, in which each row says which question the student drew for each slot."""

import re
from abc import abstractmethod
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from bayes_sym.grading.course.columns import normalize_heading
from bayes_sym.grading.course.layout import Layout, Question
from bayes_sym.io.table import Row

_NUMBERED_HEADING = re.compile(r"(\D*)(\d{1,4})(\D*)")


class Slot(NamedTuple):
    answer_column: int
    title_column: int | None  # a column that identifies the question, if the export has one


class SlotLayout(Layout):
    slots: list[Slot]
    random_slots: list[Slot]

    @abstractmethod
    def find_slots(self) -> list[Slot]:
        """Return the slots in order, or an empty list if the table is not in this layout."""

    def read_title(self, row: Row, slot: Slot) -> str:
        """Return the text of the question that `row` drew for `slot`."""
        title = "" if slot.title_column is None else " ".join(row.cells[slot.title_column].split())
        return "" if title == "-" else title

    def find_questions(self) -> list[Question]:
        self.slots, self.random_slots = self.find_slots(), []
        questions: list[Question] = []
        random_titles: set[str] = set()
        for slot in self.slots:
            titles = list(dict.fromkeys(filter(None, (self.read_title(row, slot) for row in self.table.rows))))
            if len(titles) <= 1:
                questions.append(Question(slot.answer_column, (titles or [self.headings[slot.answer_column]])[0]))
                continue
            self.random_slots.append(slot)
            questions += [Question(slot.answer_column, title, True) for title in titles if title not in random_titles]
            random_titles.update(titles)
        return questions

    def get_question(self, column: int) -> Question:
        if any(slot.answer_column == column for slot in self.random_slots):
            return Question(column, self.headings[column], is_random=True)
        return super().get_question(column)

    def get_answer_cell(self, row: Row, question: Question) -> str | None:
        if not question.is_random:
            return row.cells[question.column]
        slots = (slot for slot in self.random_slots if self.read_title(row, slot) == question.title)
        return next((row.cells[slot.answer_column] for slot in slots), None)


def group_numbered_columns(headings: Sequence[str]) -> dict[str, list[int]]:
    """Group headings such as "Response 2" by their normalized text. Return each group's columns, by number."""
    groups: dict[str, list[tuple[int, int]]] = defaultdict(list)
    for column, heading in enumerate(headings):
        if (match := _NUMBERED_HEADING.fullmatch(heading)) and "/" not in heading:
            groups[normalize_heading(match[1] + match[3])].append((int(match[2]), column))
    return {name: [column for _, column in sorted(members)] for name, members in groups.items() if name}


def pair_slot_columns(answer_columns: Sequence[int], title_columns: Sequence[int]) -> list[Slot]:
    """Return a slot per answer column, with a title column if there is one for every answer."""
    if len(title_columns) != len(answer_columns):
        return [Slot(column, None) for column in answer_columns]
    return list(map(Slot, answer_columns, title_columns))
