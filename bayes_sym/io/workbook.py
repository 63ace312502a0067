"""Read the rows of an xlsx workbook."""

import re
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import closing
from decimal import Decimal
from itertools import islice
from pathlib import Path
from typing import Any

import openpyxl

from bayes_sym.io.table import MAX_BYTES, SAMPLE_ROW_COUNT, DateCell, HeaderPredicate, Row, make_row
from bayes_sym.runtime.errors import InputError


def read_workbook_rows(path: Path, formulas: bool, is_header: HeaderPredicate | None) -> list[Row]:
    """Return the non-empty rows of the first worksheet that `is_header` accepts, or else of the first non-empty one."""
    try:
        with zipfile.ZipFile(path) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_BYTES:
                raise InputError(f"{path} unpacks to more than the limit of {MAX_BYTES // 10**6} MB")
        # openpyxl warns about unsupported styles and extensions, which do not affect cell values.
        with (
            warnings.catch_warnings(action="ignore"),
            closing(openpyxl.load_workbook(path, read_only=True, data_only=not formulas)) as workbook,
        ):
            samples = [(sheet, list(islice(_iterate_rows(sheet), SAMPLE_ROW_COUNT))) for sheet in workbook.worksheets]
            matches = [sheet for sheet, rows in samples if is_header and any(is_header(row.cells) for row in rows)]
            candidates = matches or [sheet for sheet, rows in samples if rows]
            return list(_iterate_rows(candidates[0])) if candidates else []
    except (InputError, OSError):
        raise
    except Exception as error:  # openpyxl propagates the exceptions of its zip and XML readers
        raise InputError(f"{path} is corrupt, or is not an xlsx workbook ({error})") from None


def _iterate_rows(sheet: Any) -> Iterator[Row]:
    sheet.reset_dimensions()  # some programs record wrong dimensions, which would truncate the rows
    for line, cells in enumerate(sheet.iter_rows(), 1):
        if (row := make_row(line, [_format_cell(cell) for cell in cells])).cells:
            yield row


def _format_cell(cell: Any) -> str:
    """Return the unrounded value of `cell`, with the percent sign and trailing zeros of its number format."""
    value = cell.value
    if value is None:
        return ""
    if cell.is_date:
        return DateCell(str(value).removesuffix(" 00:00:00"))
    if isinstance(value, bool) or not isinstance(value, int | float):
        return str(value).strip()
    number_format = re.fullmatch(r"0(?:\.(0+))?(%?)", cell.number_format or "")
    digits = str(value) if isinstance(value, int) else f"{value:.15g}"  # spreadsheets store 15 significant digits
    if not number_format:
        return digits
    zeros, percent_sign = number_format[1] or "", number_format[2]
    number = Decimal(digits).scaleb(2 if percent_sign else 0)
    return f"{number:.{max(len(zeros), -int(number.as_tuple().exponent))}f}{percent_sign}"
