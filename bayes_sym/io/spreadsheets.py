"""Read a CSV, TSV or xlsx file as a `Table`, skipping title rows and empty rows."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from bayes_sym.io.delimited import read_delimited_rows
from bayes_sym.io.files import PathLike, translate_file_errors
from bayes_sym.io.table import MAX_BYTES, SAMPLE_ROW_COUNT, HeaderPredicate, Row, Table
from bayes_sym.runtime.errors import InputError


def read_table(path: PathLike, *, is_header: HeaderPredicate | None = None, formulas: bool = False) -> Table:
    """Return the header of the file at `path` and the non-empty rows below it.

    The header is the first row that `is_header` accepts, or else the first row of the table's full width.
    If `formulas` is true, a workbook cell gives its formula instead of its computed value.
    """
    path = Path(path)
    with translate_file_errors("read", path):
        if path.stat().st_size > MAX_BYTES:
            raise InputError(f"{path} is larger than the limit of {MAX_BYTES // 10**6} MB")
        if path.suffix.lower() in (".xls", ".ods", ".numbers"):
            raise InputError(f"{path}: the {path.suffix} format is not supported; save it as .xlsx or as CSV")
        if is_workbook(path):
            from bayes_sym.io.workbook import read_workbook_rows

            rows, separator = read_workbook_rows(path, formulas, is_header), ""
        else:
            rows, separator = read_delimited_rows(path)
    if not rows:
        raise InputError(f"{path} is empty")
    header_index = _find_header_index(rows[:SAMPLE_ROW_COUNT], is_header)
    width = len(rows[header_index].cells)
    body = (Row(row.line, row.cells + ("",) * (width - len(row.cells))) for row in rows[header_index + 1 :])
    return Table(rows[header_index], tuple(body), separator)


def is_workbook(path: PathLike) -> bool:
    return Path(path).suffix.lower() in (".xlsx", ".xlsm")


def _find_header_index(rows: Sequence[Row], is_header: HeaderPredicate | None) -> int:
    if is_header:
        for index, row in enumerate(rows):
            if is_header(row.cells):
                return index
    width_counts = Counter(len(row.cells) for row in rows)
    modal_width = max(width_counts, key=lambda width: (width_counts[width], width))
    for index, row in enumerate(rows):
        if len(row.cells) >= modal_width and 2 * sum(map(bool, row.cells)) >= modal_width:
            return index
    return 0
