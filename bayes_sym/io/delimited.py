"""Parse and format delimited text: CSV with commas or semicolons, and TSV."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

from bayes_sym.io.files import read_text_any_encoding
from bayes_sym.io.table import SAMPLE_ROW_COUNT, Row, make_row
from bayes_sym.runtime.errors import InputError

_SEPARATORS = "\t;,"  # in order of precedence on a tie, because cells often contain commas
_FORMULA_PREFIXES = tuple("=+-@")
_NUMBER = re.compile(r"[-+]?[\d.,]+(?:[eE][-+]?\d+)?")


def format_csv(rows: Iterable[Sequence[object]]) -> str:
    """Return `rows` as CSV with a byte order mark, with each cell escaped against formula injection."""
    buffer = io.StringIO()
    csv.writer(buffer).writerows([_escape_formula(cell) for cell in row] for row in rows)
    return "\ufeff" + buffer.getvalue()


def _escape_formula(cell: object) -> object:
    return f"'{cell}" if isinstance(cell, str) and cell.lstrip().startswith(_FORMULA_PREFIXES) else cell


def unescape_formula(cell: str) -> str:
    """Return `cell` without the leading apostrophe that stops a spreadsheet from evaluating it."""
    return cell[1:] if cell.startswith("'") and cell[1:].startswith(_FORMULA_PREFIXES) else cell


def read_delimited_rows(path: Path) -> tuple[list[Row], str]:
    """Return the non-empty rows of the file at `path`, and its separator."""
    text = read_text_any_encoding(path)
    csv.field_size_limit(max(csv.field_size_limit(), len(text)))
    if declaration := re.match(r'"?sep=(.)"?\n', text):  # Excel's separator declaration
        separator, text = declaration[1], text[declaration.end() - 1 :]
    else:
        separator = _detect_separator(text)
    reader = _create_reader(_strip_space_after_quotes(text, separator), separator, strict=True)
    rows, line = [], 1
    try:
        for cells in reader:
            if "".join(cells).strip().strip(_SEPARATORS):
                rows.append(make_row(line, [cell.strip() for cell in cells]))
            line = reader.line_num + 1
    except csv.Error:
        # Lenient parsing would merge the following rows into one cell.
        raise InputError(f"{path}, line {line}: a quotation mark opens a cell and does not close it") from None
    return rows, separator


def _strip_space_after_quotes(text: str, separator: str) -> str:
    """Remove the spaces between a quoted cell and the next separator, which the strict CSV parser rejects."""
    if '" ' not in text:
        return text
    boundary = f"[\n{re.escape(separator)}]"
    return re.sub(rf'(?:^|(?<={boundary}))( *"(?:[^"]++|"")*+") *', r"\1", text)


def _create_reader(text: str, separator: str, *, strict: bool = False) -> Any:
    return csv.reader(io.StringIO(text), delimiter=separator or "\0", skipinitialspace=True, strict=strict)


def _detect_separator(text: str) -> str:
    """Return the separator that gives the most rows of equal width, or "" if `text` is a single column."""
    best_separator, best_count = "", 0
    for separator in _SEPARATORS:
        records = islice(_create_reader(text[:1_000_000], separator), SAMPLE_ROW_COUNT)
        sample = [cells for cells in records if "".join(cells).strip()]
        width_counts = Counter(len(cells) for cells in sample if len(cells) > 1)
        row_count = max(width_counts.values(), default=0)
        is_frequent = 2 * width_counts.total() >= min(len(sample), 4)
        if row_count > best_count and is_frequent and not _is_decimal_comma(sample, separator):
            best_separator, best_count = separator, row_count
    return best_separator


def _is_decimal_comma(sample: list[list[str]], separator: str) -> bool:
    """Return whether `sample` is one column of numbers, under a heading, that was split at its decimal commas."""
    split_rows = (cells for cells in sample if len(cells) > 1)
    are_numbers = all(len(cells) == 2 and _NUMBER.fullmatch(cells[0]) and cells[1].isdigit() for cells in split_rows)
    return separator == "," and len(sample[0]) == 1 and are_numbers
