"""Sort a student's attempts chronologically."""

import re
from datetime import datetime
from functools import cached_property

from bayes_sym.grading.course.columns import Role
from bayes_sym.grading.course.layout import Layout
from bayes_sym.io.table import Row

_DAY_AND_MONTH = re.compile(r"(\d\d?)[-/.](\d\d?)[-/.]\d")
_MERIDIEM = re.compile(r"\b([ap])\. ?m\b\.?", re.IGNORECASE)
_TIME_ZONE = re.compile(r"(?<=\d|M) (?![AP]M)[A-Z]{2,5}(?:[-+][\d:]+)?$")


class AttemptSorter:
    def __init__(self, layout: Layout) -> None:
        self.layout = layout

    def sort_rows(self, rows: list[Row]) -> list[Row]:
        """Sort `rows` by attempt number, or else by timestamp if that is unambiguous, or else by position."""
        if len(rows) == 1:
            return rows
        rows = rows[::-1] if self.layout.is_newest_first else rows
        if all(self.layout.get_cell(row, Role.ATTEMPT).isdecimal() for row in rows):
            return sorted(rows, key=lambda row: float(self.layout.get_cell(row, Role.ATTEMPT)))
        try:
            orders = [self._sort_by_timestamp(rows, day_first) for day_first in self._day_first_options]
        except (ValueError, OverflowError):
            return rows
        return orders[0] if orders and orders[0] == orders[-1] else rows

    @cached_property
    def _day_first_options(self) -> list[bool]:
        """The values of `dayfirst` that are consistent with every timestamp in the export."""
        timestamps = (self.layout.get_cell(row, Role.TIMESTAMP) for row in self.layout.table.rows)
        dates = list(filter(None, map(_DAY_AND_MONTH.match, timestamps)))
        month_groups = {True: 2, False: 1}
        return [option for option, group in month_groups.items() if all(int(date[group]) <= 12 for date in dates)]

    def _sort_by_timestamp(self, rows: list[Row], day_first: bool) -> list[Row]:
        return sorted(rows, key=lambda row: _parse_timestamp(self.layout.get_cell(row, Role.TIMESTAMP), day_first))


def _parse_timestamp(text: str, day_first: bool) -> datetime:
    from dateutil.parser import parse

    text = _TIME_ZONE.sub("", _MERIDIEM.sub(lambda match: f"{match[1].upper()}M", text))
    return parse(text, dayfirst=day_first and not text[:4].isdecimal(), ignoretz=True)
