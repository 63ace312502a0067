"""Load, validate and serialize an assignment file."""

from __future__ import annotations

import json
import re
import tomllib
from pathlib import Path
from typing import Any

from bayes_sym.grading.answer import get_key_options
from bayes_sym.grading.course.assignment import Assignment, Problem
from bayes_sym.grading.course.assignment_schema import (
    ASSIGNMENT_SCHEMA,
    FORMAT_VERSION,
    FloatLiteral,
    find_schema_errors,
)
from bayes_sym.grading.course.problem_table import parse_problem
from bayes_sym.io.files import PathLike, read_text
from bayes_sym.runtime.errors import InputError
from bayes_sym.runtime.timeouts import DEFAULT_TIMEOUT

_DOUBLE_QUOTED_LATEX = re.compile(r'[=\[,]\s*"[^"\\\n]*\\[^\\"]')


def load_assignment(path: PathLike, *, timeout: float = DEFAULT_TIMEOUT) -> Assignment:
    """Return the assignment at `path`. Raise an `InputError` that lists every invalid problem."""
    text = read_text(path)
    try:
        return _parse_assignment(tomllib.loads(text, parse_float=FloatLiteral), Path(path), timeout)
    except tomllib.TOMLDecodeError as error:
        hint = "; put LaTeX between single quotes" if _DOUBLE_QUOTED_LATEX.search(text) else ""
        raise InputError(f"{path}: {error}{hint}") from None


def _parse_assignment(document: dict[str, Any], path: Path, timeout: float) -> Assignment:
    if type(document.get("format")) is int and document["format"] > FORMAT_VERSION:
        raise InputError(f"{path} has format {document['format']}, which needs a later release of bayes-sym")
    errors = [f"{path}: {error}" for error in find_schema_errors(document, ASSIGNMENT_SCHEMA, "problem")]
    problems: dict[str, Problem] = {}
    for number, table in enumerate(document["problem"] if type(document.get("problem")) is list else (), 1):
        try:
            problem = parse_problem(table, problems, path.parent, timeout)
            problems[problem.id] = problem._replace(visibility=problem.visibility or document.get("visibility", ""))
        except InputError as error:
            errors.append(f"{path}, problem {table.get('id', number) if type(table) is dict else number}: {error}")
    if errors or not problems:
        raise InputError("\n".join(errors) or f"{path} has no [[problem]]")
    title, attempt_rule = str(document.get("title", path.stem)), document.get("attempts", "last")
    assignment = Assignment(title, tuple(problems.values()), attempt_rule, document.get("student_column"))
    return assignment.with_hints_only(document["hints_only"]) if "hints_only" in document else assignment


def serialize_assignment(assignment: Assignment) -> str:
    """Return TOML that marks answers as `assignment` does, with each derivation replaced by its result."""
    lines = _format_entries(format=FORMAT_VERSION, title=assignment.title, hints_only=assignment.hints_only)
    for problem in assignment.problems:
        lines += ["", "[[problem]]", *_format_problem(problem)]
    return "\n".join(lines) + "\n"


def _format_problem(problem: Problem) -> list[str]:
    points = problem.part_points or problem.points
    lines = _format_entries(id=problem.id, points=points, visibility=problem.visibility or None)
    if problem.key is None:
        return lines + _format_entries(manual=True, column=None if problem.has_column else False)
    lines += _format_entries(answer=problem.key.reference)
    lines += _format_entries(**{"assume": problem.key.assume, **get_key_options(problem.key)})
    if rule := problem.follow_through:
        lines += _format_entries(
            follow_through={"answer": rule.answer, "from": dict(rule.sources), "points": rule.points}
        )
    return lines + _format_entries(mistake=[mistake._asdict() for mistake in problem.mistakes] or None)


def _format_entries(**values: object) -> list[str]:
    return [f"{name} = {_format_value(value)}" for name, value in values.items() if value is not None]


def _format_value(value: object) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_format_value(name)} = {_format_value(item)}" for name, item in value.items()) + "}"
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(_format_value, value))}]"
    return json.dumps(value, ensure_ascii=False)  # JSON strings, numbers and booleans are valid TOML
