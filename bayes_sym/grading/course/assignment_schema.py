"""The keys and value types of an assignment file."""

from collections.abc import Iterator
from difflib import get_close_matches
from typing import NamedTuple

from bayes_sym.runtime.errors import InputError

FORMAT_VERSION = 1


class FloatLiteral(str):
    """The source text of a TOML float, which preserves the trailing zeros of an answer such as 0.250."""


class FieldType(NamedTuple):
    python_types: tuple[type, ...]
    description: str
    allowed_values: tuple[str, ...] = ()  # empty if any value is allowed

    def accepts(self, value: object) -> bool:
        return type(value) in self.python_types and (not self.allowed_values or value in self.allowed_values)


Schema = dict[str, FieldType]

_TEXT = FieldType((str, FloatLiteral), "text in quotes")
_FORMULA = FieldType((str, FloatLiteral, int), "a formula in quotes")
_NUMBER = FieldType((int, FloatLiteral), "a number")
_INTEGER = FieldType((int,), "an integer")
_BOOLEAN = FieldType((bool,), "true or false")
_COLUMN = FieldType((str, int), "a heading or a column number")
_ANSWERS = FieldType((list,), "a list of answers")
_TOLERANCE = FieldType((int, FloatLiteral, str), "a number")
_ATTEMPT_RULES = ("last", "first", "best")
_VISIBILITIES = ("visible", "hidden", "after_due_date", "after_published")
_VISIBILITY = FieldType((str,), f"one of {', '.join(_VISIBILITIES)}", _VISIBILITIES)

ASSIGNMENT_SCHEMA: Schema = {
    "format": _INTEGER,
    "title": _TEXT,
    "attempts": FieldType((str,), f"one of {', '.join(_ATTEMPT_RULES)}", _ATTEMPT_RULES),
    "visibility": _VISIBILITY,
    "student_column": _COLUMN,
    "hints_only": _BOOLEAN,
    "problem": FieldType((list,), "written as [[problem]]"),
}
# The keywords of `make_key`.
KEY_OPTION_SCHEMA: Schema = {
    "aliases": FieldType((dict,), 'a table, such as { a = "alpha" }'),
    "digits": _INTEGER,
    "up_to": _TEXT,
    "variable": _TEXT,
    "closed_form": _BOOLEAN,
    "tolerance": _TOLERANCE,
    "relative_tolerance": _TOLERANCE,
    "choices": FieldType((list,), "a list of choices"),
    "families": FieldType((dict,), "a table of families and their densities"),
}
MANUAL_PROBLEM_SCHEMA: Schema = {
    "id": FieldType((str, FloatLiteral, int), "text in quotes"),
    "question": _TEXT,
    "manual": _BOOLEAN,
    "points": FieldType((int, FloatLiteral, list), "a number, or a list with a number for each part"),
    "column": FieldType((str, int, bool), _COLUMN.description),
    "blank": _INTEGER,
    "visibility": _VISIBILITY,
}
PROBLEM_SCHEMA: Schema = {
    **MANUAL_PROBLEM_SCHEMA,
    "answer": _FORMULA,
    "derivation": _TEXT,
    "assume": FieldType((list, str), "a list of assumptions"),
    **KEY_OPTION_SCHEMA,
    "must_pass": _ANSWERS,
    "must_fail": _ANSWERS,
    "follow_through": FieldType((dict,), "written as [problem.follow_through]"),
    "mistake": FieldType((list,), "written as [[problem.mistake]]"),
}
FOLLOW_THROUGH_SCHEMA: Schema = {
    "answer": _FORMULA,
    "from": FieldType((dict,), 'a table, such as { posterior = ["a", "b"] }'),
    "points": _NUMBER,
}
MISTAKE_SCHEMA: Schema = {"answer": _FORMULA, "message": _TEXT, "points": _NUMBER}


def find_schema_errors(table: object, schema: Schema, *required_keys: str) -> Iterator[str]:
    """Yield a message for each unknown key, wrong type and missing key in `table`."""
    if not isinstance(table, dict):
        yield "expected a table of keys"
        return
    for name, value in table.items():
        if name not in schema:
            suggestions = get_close_matches(name.lower(), schema, n=1)
            hint = f"did you mean `{suggestions[0]}`?" if suggestions else f"valid keys: {', '.join(schema)}"
            yield f"unknown key `{name}` ({hint})"
        elif not schema[name].accepts(value):
            yield f"`{name}` must be {schema[name].description}"
        elif name != "message" and _has_control_character(value):
            yield f"`{name}` contains a control character; put LaTeX between single quotes"
    yield from (f"`{name}` is missing" for name in required_keys if name not in table)


def _has_control_character(value: object) -> bool:
    r"""Detect LaTeX in double quotes, where \beta, \frac, \theta and \right start with TOML escape sequences."""
    if isinstance(value, list):
        return any(map(_has_control_character, value))
    return isinstance(value, str) and any(escape in value for escape in "\b\f\t\r")


def validate_table(table: object, schema: Schema, *required_keys: str) -> None:
    """Raise an `InputError` that lists every violation of `schema` in `table`."""
    if errors := list(find_schema_errors(table, schema, *required_keys)):
        raise InputError("; ".join(errors))
