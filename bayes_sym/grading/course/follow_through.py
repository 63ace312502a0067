"""Follow-through: credit an incorrect answer that is right given the student's own earlier answers."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import partial
from typing import NamedTuple

from bayes_sym.core import ops
from bayes_sym.core.expr import Expr
from bayes_sym.core.substitution import substitute
from bayes_sym.core.traversal import get_free_symbols
from bayes_sym.grading.answer import Key, is_correct_answer, mark_answer
from bayes_sym.grading.course.assignment import FollowThrough, Problem
from bayes_sym.grading.course.corruption import detect_answer_corruption
from bayes_sym.grading.course.scoring import Score, check_response, compute_score_safely
from bayes_sym.grading.course.sheet import Response
from bayes_sym.parsing import read
from bayes_sym.printing import to_text
from bayes_sym.runtime.errors import InputError

_COMPOUND_OPS = (ops.TUPLE, ops.INTERVAL, ops.DISTRIBUTION)


class Task(NamedTuple):
    problem_index: int
    score: Score  # without follow-through
    response: Response
    earlier_responses: tuple[Response, ...]  # one for each of `FollowThrough.sources`


def validate_follow_through(rule: FollowThrough, key: Key, earlier: Mapping[str, Problem], timeout: float) -> None:
    """Raise `InputError` unless `rule` gives a correct answer to `key` from the keys of the `earlier` problems."""
    values: dict[str, Expr] = {}
    for problem_id, names in rule.sources:
        source_key = earlier[problem_id].key if problem_id in earlier else None
        if source_key is None:
            raise InputError(f"`from` names {problem_id}, which is not a valid earlier problem with an answer")
        parts = _split_parts(_parse_reference(source_key, timeout))
        if len(parts) != len(names):
            raise InputError(f"`from` must give {problem_id} one symbol for each part of its answer: {len(parts)}")
        values |= _bind_symbols(names, parts)
    if not values.keys() & get_free_symbols(read(rule.answer)):
        raise InputError(f"{rule.answer} has none of the symbols in `from`")
    answer = _substitute_values(rule, values)
    if not is_correct_answer(key._replace(closed_form=False), answer, timeout):
        raise InputError(f"with the right earlier answers it gives {answer}, which is not the answer")


def create_task(problems: Sequence[Problem], index: int, responses: Sequence[Response], score: Score) -> Task | None:
    """Return the task for `responses[index]`, or `None` if follow-through cannot raise `score`."""
    rule = problems[index].follow_through
    if rule is None or score.mark != "incorrect" or (score.points or 0) >= rule.points:
        return None
    responses_by_id = {problem.id: response for problem, response in zip(problems, responses, strict=True)}
    earlier_responses = tuple(responses_by_id[problem_id] for problem_id, _ in rule.sources)
    if not all(response.text.strip() or response.warning for response in earlier_responses):
        return None
    return Task(index, score, responses[index], earlier_responses)


def score_follow_through(problems: Sequence[Problem], timeout: float, task: Task) -> Score:
    """Return the score of `task` with follow-through. It is pending if the credit cannot be decided."""
    problem, keys = problems[task.problem_index], {other.id: other.key for other in problems if other.key}
    compute_score = partial(_compute_score, problem, keys, task, timeout)
    return compute_score_safely(compute_score, keys[problem.id], task.score.answer, timeout)._replace(
        is_individual=True
    )


def _compute_score(problem: Problem, keys: Mapping[str, Key], task: Task, timeout: float) -> Score:
    rule, score = problem.follow_through, task.score
    assert rule is not None
    values: dict[str, Expr] = {}
    for (problem_id, names), response in zip(rule.sources, task.earlier_responses, strict=True):
        parts = _read_earlier_answer(keys[problem_id], response, timeout)
        if parts is None:
            return _defer_score(score, f"your answer to {problem_id}, {response.text[:200]}")
        values |= _bind_symbols(names, parts)
    source_ids = " and ".join(problem_id for problem_id, _ in rule.sources)
    own_key = keys[problem.id]._replace(reference=_substitute_values(rule, values))
    result = check_response(own_key, task.response, timeout)
    if result.mark == "incorrect" and not detect_answer_corruption(own_key, task.response, result, timeout):
        return score
    if result.mark != "correct":
        return _defer_score(score, f"your answer to {source_ids}")
    return score._replace(
        mark="correct" if rule.points == problem.points else "incorrect",
        points=rule.points,
        feedback=f"It is not the expected answer, but it follows correctly from your answer to {source_ids}.",
        message="",
        diagnosis="follow-through",
        group_id=f"follow-through {score.group_id or score.read_as}",
    )


def _defer_score(score: Score, source: str) -> Score:
    feedback = f"It is not the expected answer. A person decides whether it follows from {source}."
    return score._replace(mark="undecided", points=None, feedback=feedback, message="", diagnosis="")


def _read_earlier_answer(key: Key, response: Response, timeout: float) -> tuple[Expr, ...] | None:
    """Return the parts of `response`, or `None` if they are unknown or do not correspond to the parts of `key`."""
    result, reference = check_response(key, response, timeout), _parse_reference(key, timeout)
    if result.mark == "correct":
        # An exact answer may be in another unit or form; a rounded one is the value that the student went on with.
        is_rounded = result.tree is not None and result.tree.op is ops.NUMBER and "." in result.tree.name
        return _split_parts(result.tree if result.tree and is_rounded else reference)
    if result.mark != "incorrect" or result.tree is None or _get_shape(result.tree) != _get_shape(reference):
        return None
    if response.warning or detect_answer_corruption(key, response, result, timeout):
        return None
    return _split_parts(result.tree)


def _parse_reference(key: Key, timeout: float) -> Expr:
    tree = mark_answer(key, key.reference, timeout, explain=False).tree
    if tree is None:
        raise InputError(f"the answer {key.reference} is not a value that a later answer can depend on")
    return tree


def _split_parts(tree: Expr) -> tuple[Expr, ...]:
    return tree.args if tree.op in _COMPOUND_OPS else (tree,)


def _get_shape(tree: Expr) -> tuple[str, int]:
    """Return the family of `tree`, or "" if it is not a distribution, and its number of parts."""
    return tree.name if tree.op is ops.DISTRIBUTION else "", len(_split_parts(tree))


def _bind_symbols(names: Sequence[str], parts: Sequence[Expr]) -> dict[str, Expr]:
    symbols = [read(name) for name in names]
    if any(symbol.op is not ops.SYMBOL for symbol in symbols):
        raise InputError(f"`from` must list single symbols, not {', '.join(names)}")
    return {symbol.name: part for symbol, part in zip(symbols, parts, strict=True)}


def _substitute_values(rule: FollowThrough, values: Mapping[str, Expr]) -> str:
    return to_text(substitute(read(rule.answer), values))
