"""Select and normalize the columns of a data file."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Callable, Mapping, Sequence
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from bayes_sym.inference.model.literals import BOOLEAN_VALUES, MISSING_VALUES, parse_number
from bayes_sym.io.spreadsheets import Row, read_table
from bayes_sym.runtime.errors import InputError

_TOTAL_LABELS = frozenset(("total", "totals", "subtotal", "grandtotal", "sum"))
_MEAN_LABELS = frozenset(("mean", "average"))
_FOOTER_ROW_COUNT = 3
_INSPECTED_ROW_COUNT = 50
_MIN_UNLABELLED_SUMMANDS = 4  # with fewer, as in 1, 2, 3, the last value equals the sum by coincidence too often
_GROUPED_DIGITS = {separator: re.compile(rf"[-+]?[1-9]\d{{0,2}}(\{separator}\d{{3}})+") for separator in ",."}
_SPACE_IN_NUMBER = re.compile(r"(?<=\d)[ '\u00a0\u202f](?=\d{3}\b)")
_NUMERIC = re.compile(r"[-+\u2212]?[.,]?\d[\d\s.,'/eE+%-]*")
_QUANTITY = re.compile(r"(?:[A-Z]{2,3}\W|[A-Z]\$|\W{0,3})\d")  # `$120.50`, `USD 12`, `3 kg`, `<5`


class SelectedColumns(NamedTuple):
    """The cells and the heading of each requested column."""

    cells: list[Sequence[object]]
    headings: list[str]
    format_location: Callable[[int], str]  # describes the observation at an index, for an error message


def read_headings(path: Path, names: Sequence[str]) -> tuple[str, ...]:
    """Return the header of the file at `path`, preferring a row that contains one of `names`."""
    expected = set(map(_normalize_heading, names))
    return read_table(
        path, is_header=lambda cells: not expected.isdisjoint(map(_normalize_heading, cells))
    ).header.cells


def read_columns(path: Path, names: Sequence[str], headings: Mapping[str, str]) -> SelectedColumns:
    """Read the column of each variable in `names`. `headings` maps a name to its heading or 1-based column number."""
    expected = {
        _normalize_heading(headings.get(name, name)) for name in names if not headings.get(name, "").isdecimal()
    }
    header, rows = _read_rows(path, expected)

    def format_location(index: int) -> str:
        return f"{path}, line {rows[index].line}"

    indices = select_columns(header, _find_default_columns(header, rows), names, headings)
    for name, index in zip(names, indices, strict=True):
        if name not in headings and header[index] != name:
            _check_inferred_column(path, header, rows, index, is_only_variable=len(names) == 1)
    columns = [_normalize_numbers([row.cells[index] for row in rows], format_location) for index in indices]
    _reject_summary_rows(rows, columns, format_location)
    return SelectedColumns(list(columns), [header[index] for index in indices], format_location)


def select_columns(
    header: Sequence[str], default_indices: Sequence[int], names: Sequence[str], headings: Mapping[str, str]
) -> list[int]:
    """Return the index in `header` of each name's column. A single name may also take a unique default column."""
    indices = []
    for name in names:
        expected = headings.get(name, name)
        matches = _match_heading(header, expected)
        if not matches and len(names) == 1 and name not in headings:
            matches = list(default_indices)
        if len(matches) != 1:
            option = "NAME" if len(names) == 1 else f"{name}=NAME"
            choices = ", ".join(f"'{heading}'" for heading in header[:20])
            raise InputError(f"no single column is called '{expected}'; choose one of {choices} with --column {option}")
        if matches[0] in indices and name not in headings:
            raise InputError(
                f"the column '{header[matches[0]]}' matches two variables; choose with --column {name}=NAME"
            )
        indices += matches
    return indices


def remove_index(name: str) -> str:
    """Return `name` without an observation index: `x` for `x_i`."""
    return re.sub(r"_[ijknt]$", "", name)


def _match_heading(header: Sequence[str], expected: str) -> list[int]:
    """Return the indices that match `expected` exactly, or else after normalization, or else by column number."""
    for normalize in (str, remove_index, _normalize_heading):
        if matches := [index for index, heading in enumerate(header) if normalize(heading) == normalize(expected)]:
            return matches
    return [int(expected) - 1] if expected.isdecimal() and 1 <= int(expected) <= len(header) else []


def _normalize_heading(heading: str) -> str:
    return "".join(filter(str.isalnum, remove_index(heading).casefold()))


def _read_rows(path: Path, expected: set[str]) -> tuple[tuple[str, ...], list[Row]]:
    """Return the header and the data rows. The columns of a file without a header are numbered from 1."""
    table = read_table(path, is_header=lambda cells: bool(expected) and expected <= set(map(_normalize_heading, cells)))
    header, rows = table.header.cells, list(table.rows)
    is_data = all(_is_numeric(cell) or cell.lower() in MISSING_VALUES for cell in header)
    if is_data and not (expected and expected <= set(header)):
        header, rows = tuple(str(number) for number in range(1, len(header) + 1)), [table.header, *rows]
    while len(header) == 1 and rows and _is_heading(rows[0].cells[0]) and _normalize_heading(header[0]) not in expected:
        header = rows.pop(0).cells  # the previous line was a title
    if long_row := next((row for row in rows if len(row.cells) > len(header)), None):
        raise InputError(f"{path}, line {long_row.line}: there are more cells than headings")
    return header, rows


def _find_default_columns(header: Sequence[str], rows: Sequence[Row]) -> list[int]:
    """Return the indices of the columns that contain quantities, or else of all columns."""
    columns = [[row.cells[index] for row in rows[:_INSPECTED_ROW_COUNT]] for index in range(len(header))]
    indices = [index for index, cells in enumerate(columns) if any(map(_is_quantity, cells))]
    return indices or list(range(len(header)))


def _check_inferred_column(
    path: Path, header: Sequence[str], rows: Sequence[Row], index: int, *, is_only_variable: bool
) -> None:
    """Raise `InputError` if the column at `index`, which the user did not name, may have been misidentified."""
    heading, cells = header[index], [row.cells[index] for row in rows[:_INSPECTED_ROW_COUNT]]
    if _is_numeric(heading) and not all(map(_is_numeric, header)):
        raise InputError(f"{path}: the heading '{heading}' may be an observation; add a header row, or use --column")
    # R writes row numbers under the heading X.
    if is_only_variable and len(header) > 1 and _is_increasing_integers(cells):
        raise InputError(f"{path}: the column '{heading}' may be row numbers; choose one with --column NAME")


def _is_increasing_integers(cells: Sequence[str]) -> bool:
    numbers = [parse_number(cell) for cell in cells if _is_numeric(cell)]
    integers = [number for number in numbers if number is not None and number.q == 1]
    return len(integers) == len(numbers) > 1 and all(first < second for first, second in pairwise(integers))


def _reject_summary_rows(
    rows: Sequence[Row], columns: Sequence[Sequence[str]], format_location: Callable[[int], str]
) -> None:
    """Raise `InputError` for a row that is labelled as a total or a mean, or a last row that totals a column."""
    labels = {cell for row in rows for cell in row.cells if cell[:1].isalpha()}
    total_labels = {label for label in labels if _has_label(label, _TOTAL_LABELS)}
    for index in range(0 if total_labels else max(len(rows) - _FOOTER_ROW_COUNT, 0), len(rows)):
        is_footer = index >= len(rows) - _FOOTER_ROW_COUNT
        for cell in rows[index].cells:
            if cell in total_labels or is_footer and _has_label(cell, _MEAN_LABELS):
                raise InputError(f"{format_location(index)}: the row '{cell}' summarizes other rows; remove it")
    if len(rows) > 2 and any(_ends_with_total(cells, is_distinct=_is_last_row_distinct(rows)) for cells in columns):
        raise InputError(
            f"{format_location(len(rows) - 1)}: the last value is the total of the rows above it; "
            "remove the row, or move it up if it is an observation"
        )


def _has_label(cell: str, labels: frozenset[str]) -> bool:
    return not labels.isdisjoint(re.findall(r"[^\W\d_]+", cell.casefold())[:2])


def _is_last_row_distinct(rows: Sequence[Row]) -> bool:
    """Return whether the last row follows the only empty line, or differs from all others in its types of cell."""
    *previous_types, last_types = (
        [(bool(cell), _is_quantity(cell)) for cell in row.cells] for row in rows[-_INSPECTED_ROW_COUNT:]
    )
    follows_gap = rows[-1].line - rows[-2].line > rows[-2].line - rows[-3].line
    return follows_gap or last_types not in previous_types


def _ends_with_total(cells: Sequence[str], *, is_distinct: bool) -> bool:
    """Return whether the last cell equals the sum of the others, where a coincidence is unlikely."""
    numbers = {cell: parse_number(cell) for cell in set(cells)}
    *summands, last = (numbers[cell] or 0 for cell in cells)
    if not last or sum(summands) != last:
        return False
    if is_distinct or any(value.q != 1 for value in numbers.values() if value):
        return True
    is_outlier = abs(last) > max(map(abs, summands))
    return is_outlier and (sum(map(bool, summands)) >= _MIN_UNLABELLED_SUMMANDS or abs(last) > 20)


def _is_numeric(cell: str) -> bool:
    return bool(_NUMERIC.fullmatch(_remove_currency(cell))) or cell.lower() in BOOLEAN_VALUES


def _is_quantity(cell: str) -> bool:
    return _is_numeric(cell) or bool(_QUANTITY.match(cell))


def _is_heading(cell: str) -> bool:
    return cell[:1].isalpha() and cell.lower() not in MISSING_VALUES and not _is_quantity(cell)


def _find_currency_symbols(text: str) -> set[str]:
    return {character for character in set(text) if unicodedata.category(character) == "Sc"}


def _remove_currency(cell: str) -> str:
    for currency in _find_currency_symbols(cell):
        cell = cell.replace(currency, "").strip()
    return cell


def _normalize_numbers(cells: list[str], format_location: Callable[[int], str]) -> list[str]:
    """Return `cells` with a decimal point, and without thousands separators or their common currency symbol."""
    text = "\n".join(cells)
    if len(_find_currency_symbols(text)) == 1:
        cells = list(map(_remove_currency, cells))
    if _SPACE_IN_NUMBER.search(text):
        cells = [_SPACE_IN_NUMBER.sub("", cell) for cell in cells]
    if "," not in text:
        return cells
    numeric_cells = set(filter(_is_numeric, set(cells)))
    formats = [pair for pair in ((",", "."), (".", ",")) if all(_matches_format(cell, *pair) for cell in numeric_cells)]
    if len(formats) != 1:
        index = next(index for index, cell in enumerate(cells) if "," in cell)
        raise InputError(
            f"{format_location(index)}: the comma in '{cells[index][:40]}' may separate decimals or thousands; "
            "write the numbers with a decimal point and no other separator"
        )
    thousands, point = formats[0]
    return [cell.replace(thousands, "").replace(point, ".") if cell in numeric_cells else cell for cell in cells]


def _matches_format(cell: str, thousands: str, point: str) -> bool:
    """Return whether `cell` is valid with the thousands separator `thousands` and the decimal separator `point`."""
    integer_part, _, fractional_part = cell.partition(point)
    is_grouped = thousands not in integer_part or bool(_GROUPED_DIGITS[thousands].fullmatch(integer_part))
    return is_grouped and point not in fractional_part and thousands not in fractional_part
