"""Parse and validate one [[problem]] table of an assignment file."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from bayes_sym.core import ops
from bayes_sym.grading.answer import Key, describe_key, is_correct_answer, make_key, validate_key
from bayes_sym.grading.course.assignment import FollowThrough, Mistake, Problem, sum_points
from bayes_sym.grading.course.assignment_schema import (
    FOLLOW_THROUGH_SCHEMA,
    KEY_OPTION_SCHEMA,
    MANUAL_PROBLEM_SCHEMA,
    MISTAKE_SCHEMA,
    PROBLEM_SCHEMA,
    FloatLiteral,
    validate_table,
)
from bayes_sym.grading.course.follow_through import validate_follow_through
from bayes_sym.printing import to_text
from bayes_sym.runtime.errors import InputError

_MAX_POINTS = 1_000_000


def parse_problem(table: dict[str, Any], earlier: Mapping[str, Problem], directory: Path, timeout: float) -> Problem:
    """Return the problem in `table`. `earlier` maps ids to the preceding problems; `directory` holds the file."""
    validate_table(table, PROBLEM_SCHEMA, "id")
    problem_id = str(table["id"]).strip()
    if not problem_id or table.get("blank", 1) < 1:
        raise InputError("`id` must not be empty, and `blank` must be at least 1")
    if problem_id in earlier:
        raise InputError("an earlier problem has the same id")
    column, is_manual = table.get("column"), table.get("manual", False)
    if column is True or (column is False and not is_manual):
        raise InputError("`column` must be a heading or a column number, or false with `manual = true`")
    problem = Problem(
        id=problem_id,
        key=None,
        question=str(table.get("question", "")),
        column=None if column is False else column,
        blank=table.get("blank", 0),
        has_column=column is not False,
        visibility=table.get("visibility", ""),
    )
    if not is_manual:
        return _add_marking_rules(problem, table, _parse_key(table, directory, timeout), earlier, timeout)
    if unused_names := [name for name in table if name not in MANUAL_PROBLEM_SCHEMA]:
        raise InputError(f"`{unused_names[0]}` has no effect with `manual = true`")
    return problem._replace(points=_parse_points(table.get("points", 1), _MAX_POINTS))


def _parse_key(table: dict[str, Any], directory: Path, timeout: float) -> Key:
    if ("answer" in table) == ("derivation" in table):
        raise InputError("give either an `answer` or a `derivation`, or `manual = true` for a person to mark it")
    if "derivation" in table:
        answer, assumptions = _run_derivation(table["derivation"], directory, timeout)
    else:
        answer, assumptions = str(table["answer"]), []
    assume = table.get("assume", [])
    assumptions += [assume] if isinstance(assume, str) else assume
    key = make_key(answer, assumptions, **{name: table[name] for name in KEY_OPTION_SCHEMA if name in table})
    validate_key(key, timeout)
    return key


def _add_marking_rules(
    problem: Problem, table: dict[str, Any], key: Key, earlier: Mapping[str, Problem], timeout: float
) -> Problem:
    part_points = _parse_part_points(table["points"], key) if isinstance(table.get("points"), list) else ()
    points = sum_points(part_points) if part_points else _parse_points(table.get("points", 1), _MAX_POINTS)
    follow_through = None
    if "follow_through" in table:
        try:
            follow_through = _parse_follow_through(table["follow_through"], points)
            validate_follow_through(follow_through, key, earlier, timeout)
        except InputError as error:
            raise InputError(f"`follow_through`: {error}") from None
    return problem._replace(
        key=key,
        points=points,
        part_points=part_points,
        follow_through=follow_through,
        mistakes=tuple(_parse_mistake(entry, key, points, timeout) for entry in table.get("mistake", ())),
        must_pass=_parse_answers(table, "must_pass"),
        must_fail=_parse_answers(table, "must_fail"),
    )


def _parse_points(value: Any, max_points: float) -> float:
    points = float(value) if type(value) is FloatLiteral else value
    if type(points) not in (int, float) or not 0 <= points <= max_points:
        raise InputError(f"`points` must be from 0 to {max_points:g}")
    return points


def _parse_part_points(values: list[Any], key: Key) -> tuple[float, ...]:
    part_count = describe_key(key).part_count
    if part_count < 2:
        raise InputError("`points` is a list, but the answer has no parts; give one number")
    if len(values) != part_count:
        raise InputError(f"`points` must have one number for each of the answer's {part_count} parts")
    return tuple(_parse_points(value, _MAX_POINTS) for value in values)


def _parse_answers(table: dict[str, Any], name: str) -> tuple[str, ...]:
    answers = table.get(name, [])
    if not all(type(answer) in (str, FloatLiteral, int) for answer in answers):
        raise InputError(f"each answer in `{name}` must be a formula in quotes")
    return tuple(map(str, answers))


def _parse_follow_through(table: dict[str, Any], max_points: float) -> FollowThrough:
    validate_table(table, FOLLOW_THROUGH_SCHEMA, "answer", "from")
    sources = {
        problem_id: tuple(names) if isinstance(names, list) else (names,) for problem_id, names in table["from"].items()
    }
    if not sources or not all(type(name) is str for names in sources.values() for name in names):
        raise InputError("`from` must map each earlier problem's id to a symbol, or to a list of symbols")
    points = _parse_points(table.get("points", max_points), max_points)
    return FollowThrough(str(table["answer"]), tuple(sources.items()), points)


def _parse_mistake(table: dict[str, Any], key: Key, max_points: float, timeout: float) -> Mistake:
    validate_table(table, MISTAKE_SCHEMA, "answer", "message")
    answer = str(table["answer"])
    try:
        validate_key(key._replace(reference=answer), timeout)
        if is_correct_answer(key, answer, timeout):
            raise InputError("it equals the answer")
        return Mistake(answer, str(table["message"]), _parse_points(table.get("points", 0), max_points))
    except InputError as error:
        raise InputError(f"the mistake {answer}: {error}") from None


def _run_derivation(target: str, directory: Path, timeout: float) -> tuple[str, list[str]]:
    """Return the result and the assumptions of the derivation `target`: an id, FILE.py or FILE.py:ID."""
    from bayes_sym.authoring import find_derivations

    stem, extension, id_suffix = target.partition(".py")
    definitions = find_derivations([str(directory / (stem + extension)) if extension else target])
    matches = [definition for definition in definitions if id_suffix in ("", f":{definition.id}")]
    if len(matches) != 1:
        raise InputError(f"{target} names {len(matches)} derivations; name one as FILE.py:ID")
    writeup = matches[0].run(timeout)
    if writeup.verdict != "proved":
        raise InputError(f"the derivation {target} is {writeup.verdict}, not proved")
    conclusion = writeup.conclusions[0]
    if conclusion.statement.op not in (ops.EQ, ops.DISTRIBUTED_AS):
        raise InputError(f"the derivation {target} concludes with neither a value nor a distribution")
    answer = conclusion.statement.args[1]
    label = "X ~ " if answer.op is ops.DISTRIBUTION else ""
    assumptions = (*writeup.assumptions, *conclusion.conditions)
    return label + to_text(answer), [to_text(assumption) for assumption in assumptions]
