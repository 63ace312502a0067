"""Read and write review.csv, which lists the answers for a person to mark and stores their decisions."""

from __future__ import annotations

import re
from collections.abc import Iterable
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

from bayes_sym.io.delimited import format_csv, unescape_formula
from bayes_sym.io.files import PathLike
from bayes_sym.io.spreadsheets import read_table
from bayes_sym.runtime.errors import InputError

_INDIVIDUAL_PREFIX = "v1-"  # of the fingerprint of one student's answer
_SHARED_PREFIX = "v2-"  # of the fingerprint of an answer, whoever gave it
_COLUMNS = ("student", "name", "problem", "answer", "reason", "out of", "points", "comment", "entry")
_POINTS = re.compile(r"\d+(?:[.,]\d*)?|[.,]\d+")
_MAX_CELL_LENGTH = 2000  # characters; a spreadsheet cell is limited to about 32,000


class ReviewEntry(NamedTuple):
    """One row. Only `fingerprint` identifies its answer, because a spreadsheet may alter the other cells."""

    student: str
    name: str
    problem: str
    answer: str
    reason: str
    out_of: str
    points: str = ""
    comment: str = ""
    fingerprint: str = ""  # a shared row has one for each spelling of its answer, separated by spaces
    extra_cells: tuple[tuple[str, str], ...] = ()  # (heading, value) for the columns that the user added
    location: str = ""  # the file and line that it was read from

    @property
    def is_shared(self) -> bool:
        """Whether the row applies to every student who gave its answer."""
        return self.fingerprint.startswith(_SHARED_PREFIX)

    def parse_points(self, max_points: float) -> float | None:
        """Return the points awarded, or `None` if the cell is empty."""
        text = self.points.casefold()
        if text in ("", "correct", "incorrect"):
            return {"": None, "correct": max_points, "incorrect": 0}[text]
        if not _POINTS.fullmatch(text) or (points := float(text.replace(",", "."))) > max_points:
            message = f"points must be from 0 to {max_points:g}, correct or incorrect, not {text!r}"
            raise InputError(f"{self.location}: {message}")
        return points


def compute_fingerprint(student_id: str, problem_id: str, answer: str) -> str:
    """Return the stable identifier of a student's answer. Stored files depend on this hash."""
    return _INDIVIDUAL_PREFIX + _compute_digest(student_id.casefold(), problem_id, " ".join(answer.split()))


def compute_shared_fingerprint(problem_id: str, answer: str) -> str:
    """Return the stable identifier of `answer` for all students. Stored files depend on this hash."""
    lines = (" ".join(line.split()) for line in answer.splitlines())
    return _SHARED_PREFIX + _compute_digest(problem_id, *filter(None, lines))


def _compute_digest(*fields: str) -> str:
    return sha256("\0".join(fields).encode("utf-8", "replace")).hexdigest()[:16]


def read_decisions(path: PathLike) -> list[ReviewEntry]:
    """Return the rows of the review file at `path` that the user has filled in, or none if it does not exist."""
    if not Path(path).exists():
        return []
    table = read_table(path, is_header=lambda cells: "entry" in map(str.casefold, cells))
    headings = [heading.casefold() if heading.casefold() in _COLUMNS else heading for heading in table.header.cells]
    if missing := [name for name in ("student", "problem", "points", "entry") if name not in headings]:
        raise InputError(f"{path} has no column called {missing[0]}; restore the column, or move the file")
    entries = []
    for row in table.rows:
        location = f"{path}, line {row.line}"
        names = [*headings, *[""] * (len(row.cells) - len(headings))]
        names = [name or f"column {number}" for number, name in enumerate(names, 1)]
        cells = dict(zip(names, map(unescape_formula, row.cells), strict=True))
        fields: list = [cells.pop(name, "") for name in _COLUMNS]
        extra_cells = tuple((name, value) for name, value in cells.items() if value)
        entry = ReviewEntry(*fields)._replace(extra_cells=extra_cells, location=location)
        if entry.fingerprint and not entry.fingerprint.startswith((_INDIVIDUAL_PREFIX, _SHARED_PREFIX)):
            raise InputError(f"{location}: the entry {entry.fingerprint!r} was altered, or comes from a later release")
        if entry.points or entry.comment or entry.extra_cells:
            entries.append(entry)
    return entries


def format_review_csv(entries: Iterable[ReviewEntry]) -> str:
    entries = [
        entry._replace(student=entry.student[:_MAX_CELL_LENGTH], answer=entry.answer[:_MAX_CELL_LENGTH])
        for entry in entries
    ]
    extra_headings = list(dict.fromkeys(name for entry in entries for name, _ in entry.extra_cells))
    rows: list[list[object]] = [[*_COLUMNS, *extra_headings]]
    for entry in entries:
        extra_cells = dict(entry.extra_cells)
        rows.append([*entry[: len(_COLUMNS)], *(extra_cells.get(name, "") for name in extra_headings)])
    return format_csv(rows)
