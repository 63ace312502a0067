"""Blackboard: test results downloaded "by user", with six numbered columns per question."""

from collections.abc import Collection
from functools import lru_cache

from bayes_sym.grading.course.columns import Role
from bayes_sym.grading.course.sheet import Response
from bayes_sym.grading.lms.rich_text import decode_html_response
from bayes_sym.grading.lms.slots import Slot, SlotLayout, group_numbered_columns, pair_slot_columns
from bayes_sym.io.table import Row

_decode_title = lru_cache(maxsize=1024)(decode_html_response)


class BlackboardLayout(SlotLayout):
    platform = "Blackboard"
    id_roles = (Role.LOGIN, Role.ID, Role.EMAIL)

    @staticmethod
    def is_header(headings: Collection[str]) -> bool:
        return "questionid1" in headings and "answer1" in headings

    def find_slots(self) -> list[Slot]:
        groups = group_numbered_columns(self.headings)
        if "answer" not in groups or not ("questionid" in groups or "possiblepoints" in groups):
            return []
        return pair_slot_columns(groups["answer"], groups.get("question", []))

    def read_title(self, row: Row, slot: Slot) -> str:
        return _decode_title(super().read_title(row, slot)).text

    def decode_response(self, text: str) -> Response:
        return Response("") if text == "<Unanswered>" else decode_html_response(text)
