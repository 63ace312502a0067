"""Read observations as exact numbers from a list, text, named columns or a file."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import count
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

from flint import fmpq

from bayes_sym.inference.model.data_files import (
    SelectedColumns,
    read_columns,
    read_headings,
    remove_index,
    select_columns,
)
from bayes_sym.inference.model.literals import MISSING_VALUES, parse_number
from bayes_sym.runtime.errors import InputError

MAX_OBSERVATIONS = 1_000_000
_CENSORED = re.compile(r".*[\d.] ?[+-]")
_CENSORING_SIGNS = {"+": 1, "-": -1}


class Sample(NamedTuple):
    """The observed values of each variable, by name."""

    columns: dict[str, list[fmpq]]
    format_location: Callable[[int], str]  # describes the observation at an index, for an error message
    distinct_rows: list[tuple[int, int]]  # the first index and the count of each distinct observation
    headings: dict[str, str]  # the source column of each variable; empty for unnamed data
    censoring: dict[int, int] = {}  # by index: 1 if the first variable is at least its value, -1 if at most

    def get_row(self, index: int) -> dict[str, fmpq]:
        return {name: column[index] for name, column in self.columns.items()}

    @property
    def size(self) -> int:
        return len(next(iter(self.columns.values())))


def is_file(data: object) -> bool:
    return isinstance(data, PathLike) or isinstance(data, str) and bool(re.search(r"\.[A-Za-z]{3,7}$|^/", data))


def get_named_columns(data: Any) -> Mapping[str, Any] | None:
    """Return the columns of a dict, a data frame or text such as `x=1,2 y=3,4`; `None` for any other `data`."""
    if isinstance(data, str) and "=" in data and not is_file(data):
        prefix, *pieces = re.split(r"(\w+)\s*=", data)
        names = pieces[::2]
        if prefix.strip() or len(set(names)) < len(names):
            raise InputError("in the data, each list of values needs its own name, as in x=1,2 y=3,4")
        return dict(zip(names, pieces[1::2], strict=True))
    return dict(data.items()) if isinstance(data, Mapping) or hasattr(data, "columns") else None


def find_column_names(data: Any, names: Sequence[str]) -> set[str]:
    """Return those of `names` for which `data` has a column with exactly that heading."""
    header = read_headings(Path(data), names) if is_file(data) else get_named_columns(data) or ()
    return {remove_index(str(heading)) for heading in header}.intersection(names)


def read_sample(data: Any, names: Sequence[str], headings: Mapping[str, str], *, may_end_early: bool = False) -> Sample:
    """Read the variables `names` from `data`. `headings` maps a name to the heading of its column.

    If `may_end_early`, the last rows may be empty, as they are for the shorter of two samples in one table.
    """
    if unknown_names := [name for name in headings if name not in names]:
        raise InputError(f"--column names {unknown_names[0]}, but the model's data are {', '.join(names)}")
    selection = read_columns(Path(data), names, headings) if is_file(data) else _select_inline(data, names, headings)
    if len(set(map(len, selection.cells))) > 1:
        raise InputError(f"the columns {', '.join(names)} have different lengths")
    if may_end_early:
        rows = enumerate(zip(*selection.cells, strict=True), 1)
        row_count = max((number for number, row in rows if any(str(cell).strip() for cell in row)), default=0)
        selection = selection._replace(cells=[column[:row_count] for column in selection.cells])
    return _build_sample(names, selection)


def _select_inline(data: Any, names: Sequence[str], headings: Mapping[str, str]) -> SelectedColumns:
    """Select the columns of `data` that is given as values and not as a path."""
    if (named_columns := get_named_columns(data)) is not None:
        keys = list(named_columns)
        indices = select_columns(list(map(str, keys)), range(len(keys)), names, headings)
        selected_keys = [keys[index] for index in indices]
        return SelectedColumns(
            [split_values(named_columns[key]) for key in selected_keys], list(map(str, selected_keys)), _format_index
        )
    if headings:
        raise InputError("--column needs a file or named columns as the data")
    if len(names) == 1:
        return SelectedColumns([split_values(data)], [], _format_index)
    records = re.split(r";|\)\s*,?\s*\(", data) if isinstance(data, str) else split_values(data)
    rows = list(map(split_values, records))
    for index, row in enumerate(rows):
        if len(row) != len(names):
            raise InputError(f"{_format_index(index)} must have {len(names)} numbers: {', '.join(names)}")
    return SelectedColumns([[row[index] for row in rows] for index in range(len(names))], [], _format_index)


def _format_index(index: int) -> str:
    return f"observation {index + 1}"


def split_values(values: Any) -> list[Any]:
    if not isinstance(values, str):
        return list(values) if isinstance(values, Iterable) else [values]
    text = values.strip(" \t\n[](),;")
    if re.search(r"\d,\d", text) and re.search(r"\d;|\d,?\s+[-+\d]|,0\d", text):
        raise InputError("in the data, a comma may separate values, decimals or thousands; use it only between values")
    return re.split(r"\s*[,;]\s*|\s+", text) if text else []


def _build_sample(names: Sequence[str], selection: SelectedColumns) -> Sample:
    row_count = len(selection.cells[0])
    if not 0 < row_count <= MAX_OBSERVATIONS:
        raise InputError(f"the data must have from 1 to {MAX_OBSERVATIONS:,} observations, not {row_count:,}")
    columns, texts = {}, [list(map(str, column)) for column in selection.cells]
    censoring = {index: _CENSORING_SIGNS[cell[-1]] for index, cell in enumerate(texts[0]) if _CENSORED.fullmatch(cell)}
    for index in censoring:
        texts[0][index] = texts[0][index][:-1]
    for name, column in zip(names, texts, strict=True):
        values = {}
        for cell in dict.fromkeys(column):
            if (value := parse_number(cell)) is None:
                cause = "is missing; remove it or fill it in" if cell.lower() in MISSING_VALUES else "is not a number"
                location = selection.format_location(column.index(cell))
                raise InputError(f"{location}: the value '{cell[:40]}' of {name} {cause}")
            values[cell] = value
        columns[name] = list(map(values.__getitem__, column))
    # Rows are counted by their text, which hashes much faster than a fraction.
    first_indices: dict[object, int] = {}
    rows = texts[0] if len(texts) == 1 else zip(*texts, strict=True)
    distinct_rows = list(Counter(map(first_indices.setdefault, rows, count())).items())
    headings = dict(zip(names, selection.headings, strict=False))
    return Sample(columns, selection.format_location, distinct_rows, headings, censoring)
