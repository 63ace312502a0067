"""An assignment: its problems, their keys and the grading options."""

from __future__ import annotations

from collections.abc import Iterable
from string import punctuation
from typing import NamedTuple

from bayes_sym.grading.answer import Key, KeyDescription, describe_key

_MANUAL_DESCRIPTION = KeyDescription("marked by a person", "", "manual")


class Mistake(NamedTuple):
    answer: str
    message: str
    points: float = 0


class FollowThrough(NamedTuple):
    """The answer to a problem as a formula in the answers to earlier problems."""

    answer: str
    sources: tuple[tuple[str, tuple[str, ...]], ...]  # each earlier problem's id, with a symbol for each part
    points: float


class Problem(NamedTuple):
    id: str
    key: Key | None  # None if a person marks every answer
    points: float = 1
    question: str = ""  # prose, with formulas between dollar signs
    mistakes: tuple[Mistake, ...] = ()
    column: str | int | None = None  # a heading, or a 1-based column number
    blank: int = 0  # 1-based index of the blank in a Canvas question; 0 for the entire cell
    has_column: bool = True  # false for work that is handed in outside the sheet
    part_points: tuple[float, ...] = ()  # the points for each part of the answer; their sum is `points`
    follow_through: FollowThrough | None = None
    must_pass: tuple[str, ...] = ()
    must_fail: tuple[str, ...] = ()
    visibility: str = ""  # of its test in Gradescope

    def describe_key(self) -> KeyDescription:
        return describe_key(self.key) if self.key else _MANUAL_DESCRIPTION


class Assignment(NamedTuple):
    title: str
    problems: tuple[Problem, ...]
    attempts: str = "last"
    student_column: str | int | None = None
    hints_only: bool | None = None  # None if the file does not set it

    @property
    def points(self) -> float:
        return sum_points(problem.points for problem in self.problems)

    def with_hints_only(self, hints_only: bool) -> Assignment:
        """Return a copy with `hints_only` set on the assignment and on every key."""
        problems = [
            problem._replace(key=problem.key._replace(hints_only=hints_only)) if problem.key else problem
            for problem in self.problems
        ]
        return self._replace(problems=tuple(problems), hints_only=hints_only)

    def with_hints_by_default(self) -> Assignment:
        """Return a copy for students who can resubmit: it gives hints only, unless the file says otherwise."""
        return self.with_hints_only(self.hints_only is not False)


def format_key_markdown(problem: Problem) -> str:
    """Return the key of `problem` as inline Markdown that is safe in a table cell."""
    description = problem.describe_key()
    if description.latex:
        return "$" + description.latex.replace(r"\|", r"\Vert ").replace("|", r"\vert ") + "$"
    return "".join(f"&#{ord(char)};" if char in punctuation else char for char in description.read_as)


def sum_points(points: Iterable[float]) -> float:
    """Return the sum of `points`, rounded to remove floating-point error."""
    return round(sum(points), 9)


def normalize_points(points: float) -> float:
    """Return `points` as an `int` if it is integral, so that 2.0 prints as 2."""
    return int(points) if points == int(points) else points
