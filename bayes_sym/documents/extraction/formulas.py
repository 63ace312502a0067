"""An extracted formula, its source location and its scope."""

from itertools import count
from typing import NamedTuple

from bayes_sym.documents.extraction.tex_tokens import Token

_BLOCK_LEVEL = 8  # below every heading level
_REOPENED_LEVEL = 9  # of an exercise or example, during its solution


class Location(NamedTuple):
    path: str
    cell: int | None
    line: int

    def __str__(self) -> str:
        return f"{self.path}:{f'cell {self.cell}:' if self.cell else ''}{self.line}"

    def has_same_source(self, other: "Location") -> bool:
        """Return whether `other` is in the same file and notebook cell."""
        return (self.path, self.cell) == (other.path, other.cell)


class Scope(NamedTuple):
    path: tuple[int, ...]  # the identifiers of the enclosing chapter, sections and blocks, outermost first
    section: int  # the identifier of the innermost chapter or section

    @property
    def chapter(self) -> int:
        return self.path[0]

    @property
    def is_block(self) -> bool:
        return self.path[-1] != self.section

    def encloses(self, other: "Scope") -> bool:
        return other.path[: len(self.path)] == self.path

    def shares_section(self, other: "Scope") -> bool:
        """Return whether the section of this scope is, or encloses, that of `other`."""
        return self.section in other.path


class Formula(NamedTuple):
    location: Location
    tokens: list[Token]  # after macro expansion
    is_display: bool
    scope: Scope
    passage: int  # the identifier of the enclosing list item, remark or titled paragraph; 0 outside one
    text_before: str  # the prose since the previous formula
    text_after: str
    labels: tuple[str, ...]
    assumptions: tuple[str, ...]  # from the preceding `assume` directives
    silenced_lines: frozenset[int]
    error: str  # why `tokens` is empty


class ScopeStack:
    """The open chapter, sections and blocks at the current source position."""

    def __init__(self) -> None:
        self._identifiers = count()
        self._entries = [(0, next(self._identifiers))]  # (level, identifier)
        self._closed_exercise: int | None = None  # the identifier of the last block, if a solution may follow it
        self._solutions: set[int] = set()
        self.passage = 0

    @property
    def scope(self) -> Scope:
        section = max(identifier for level, identifier in self._entries if level < _BLOCK_LEVEL)
        return Scope(tuple(identifier for _, identifier in self._entries), section)

    def open_section(self, level: int) -> None:
        """Close every scope at `level` or deeper, and open a new one. Level 0 is a chapter."""
        self._entries = [entry for entry in self._entries if entry[0] < level]
        self._entries.append((level, next(self._identifiers)))
        self.passage, self._closed_exercise = 0, None

    def set_passage(self, is_open: bool) -> None:
        """End the current passage, and if `is_open` start another."""
        self.passage = next(self._identifiers) if is_open else 0

    def open_block(self) -> None:
        self._close_reopened_block()
        self._entries.append((_BLOCK_LEVEL, next(self._identifiers)))
        self._closed_exercise = None

    def reopen_block(self) -> None:
        """Open the scope of the last exercise or example again, unless it already has a solution."""
        if self._closed_exercise is not None:
            self._entries.append((_REOPENED_LEVEL, self._closed_exercise))
        self._closed_exercise = None

    def open_solution(self) -> None:
        """Open a block inside the exercise or example that it follows."""
        self.reopen_block()
        self._entries.append((_BLOCK_LEVEL, next(self._identifiers)))
        self._solutions.add(self._entries[-1][1])

    def close_block(self) -> None:
        self._close_reopened_block()
        if self._entries[-1][0] == _BLOCK_LEVEL:
            _, identifier = self._entries.pop()
            self._closed_exercise = None if identifier in self._solutions else identifier
            self._close_reopened_block()

    def _close_reopened_block(self) -> None:
        if self._entries[-1][0] == _REOPENED_LEVEL:
            self._entries.pop()
