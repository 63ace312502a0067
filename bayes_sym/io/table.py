"""The in-memory form of a spreadsheet."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

MAX_BYTES = 200_000_000  # of a text file, or of an uncompressed workbook
SAMPLE_ROW_COUNT = 40  # rows inspected to detect the separator and the header

HeaderPredicate = Callable[[Sequence[str]], bool]


class DateCell(str):
    """The text of a workbook cell whose type is date or time."""


class Row(NamedTuple):
    line: int  # 1-based line number of its start
    cells: tuple[str, ...]  # stripped; in a `Table`, padded to the header's width


class Table(NamedTuple):
    header: Row
    rows: tuple[Row, ...]
    separator: str  # empty for a workbook and for a single column


def make_row(line: int, cells: list[str]) -> Row:
    """Return a `Row` of `cells` without the trailing empty cells."""
    while cells and not cells[-1]:
        cells.pop()
    return Row(line, tuple(cells))
