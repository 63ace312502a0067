"""The responses of a class, in a form that is independent of the platform."""

from typing import NamedTuple


class Student(NamedTuple):
    id: str
    name: str = ""
    canvas_id: str = ""
    sis_id: str = ""
    login: str = ""
    section: str = ""


class Response(NamedTuple):
    """One student's answer to one problem, and the ways in which the export may have altered it."""

    text: str
    source_text: str = ""  # the cell before the platform's markup was decoded
    warning: str = ""  # why `text` may differ from what the student typed
    alternative_text: str = ""  # a second decoding of an ambiguous cell
    variable_values: tuple[str, ...] = ()  # equations for the values that the platform drew for this student
    may_lack_scripts: bool = False  # the export drops superscript and subscript formatting
    may_lack_trailing_zeros: bool = False
    is_assigned: bool = True  # false if a random draw did not give the student this question


class Attempt(NamedTuple):
    line: int
    responses: tuple[Response, ...]  # one per problem


class Sheet(NamedTuple):
    platform: str
    columns: tuple[tuple[int, str], ...]  # the 1-based number and the heading of each problem's column, or 0
    students: dict[Student, tuple[Attempt, ...]]  # attempts in chronological order
    notes: tuple[str, ...]
    inferred_indices: frozenset[int]  # the problems whose column was inferred from order or partial text
