"""Look up the columns of a table by heading, and detect their roles."""

import re
from collections.abc import Iterable, Sequence
from enum import Enum, auto
from unicodedata import normalize

from bayes_sym.io.table import Table
from bayes_sym.runtime.errors import InputError


class Role(Enum):
    """What a column other than a question contains."""

    CONFIGURED_ID = auto()  # the assignment's `student_column`
    ID = auto()
    SIS_ID = auto()
    EMAIL = auto()
    LOGIN = auto()
    STUDENT = auto()  # an id or a name
    NAME = auto()
    FIRST_NAME = auto()
    LAST_NAME = auto()
    SECTION = auto()
    TIMESTAMP = auto()
    COMPLETION_TIME = auto()
    ATTEMPT = auto()
    STATUS = auto()
    SCORE = auto()


_ROLE_HEADINGS = {
    Role.ID: "id studentid studentnumber studentno idnumber sid userid matriculationnumber candidatenumber rollnumber",
    Role.SIS_ID: "sisid sisuserid",
    Role.EMAIL: "email emailaddress mail studentemail",
    Role.LOGIN: "username user login netid sisloginid",
    Role.STUDENT: "student learner candidate",
    Role.NAME: "name fullname studentname",
    Role.FIRST_NAME: "firstname givenname forename",
    Role.LAST_NAME: "lastname surname familyname",
    Role.SECTION: "section sectionnames",
    Role.TIMESTAMP: "timestamp submitted started startedon submittedat submissiontime date time",
    Role.ATTEMPT: "attempt",
    Role.STATUS: "status state",
    Role.SCORE: "score totalscore",
}
_ROLE_BY_HEADING = {heading: role for role, headings in _ROLE_HEADINGS.items() for heading in headings.split()}
_PROMPT_PREFIX = re.compile(r"^(?:whatis|pleaseenter|enter)?your")
_EMAIL = re.compile(r"[^@\s]+@[^@\s]+\.\w+")
TIMESTAMP = re.compile(r"\d+[-/.] ?\d+[-/.] ?\d+[.,]?[ T](?:\D{2,5} )?\d+[:.]\d+")
_SAMPLE_ROW_COUNT = 20


def normalize_heading(heading: str) -> str:
    """Return the case-folded letters and digits of `heading`."""
    return "".join(filter(str.isalnum, normalize("NFKC", heading).casefold()))


def detect_role(table: Table, column: int) -> Role | None:
    """Return the role of `column` from its heading or, in any language, from the form of its cells."""
    if role := _ROLE_BY_HEADING.get(_PROMPT_PREFIX.sub("", normalize_heading(table.header.cells[column]))):
        return role
    if is_column_of(table, column, _EMAIL):
        return Role.EMAIL
    return Role.TIMESTAMP if is_column_of(table, column, TIMESTAMP) else None


def is_column_of(table: Table, column: int, pattern: re.Pattern[str]) -> bool:
    """Return whether a sample of `column` has non-empty cells, and `pattern` matches the start of each."""
    cells = [row.cells[column] for row in table.rows[:_SAMPLE_ROW_COUNT] if row.cells[column].strip("-")]
    return bool(cells) and all(map(pattern.match, cells))


def find_column(headings: Sequence[str], selector: str | int, option_name: str) -> int:
    """Return the index of the one column that `selector` names by 1-based number, heading or part of a heading."""
    columns = range(len(headings))
    if isinstance(selector, int):
        matches = [selector - 1] if selector - 1 in columns else []
    else:
        matches = find_equal_texts(headings, selector)
        matches = matches or [column for column in columns if selector.casefold() in headings[column].casefold()]
    if len(matches) != 1:
        choices = format_columns(enumerate(headings))
        raise InputError(
            f"the column {selector!r} of {option_name} matches {len(matches) or 'none'} of these: {choices}"
        )
    return matches[0]


def find_equal_texts(texts: Sequence[str], target: str) -> list[int]:
    """Return the indices of the `texts` that equal `target`, exactly or else after `normalize_heading`."""
    if exact_matches := [index for index, text in enumerate(texts) if text and text.split() == target.split()]:
        return exact_matches
    normalized = normalize_heading(target)
    return [index for index, text in enumerate(texts) if normalized and normalize_heading(text) == normalized]


def format_columns(columns: Iterable[tuple[int, str]]) -> str:
    """Format (index, heading) pairs for an error message."""
    return "; ".join(f"{column + 1} {heading[:40]!r}" for column, heading in list(columns)[:60])
