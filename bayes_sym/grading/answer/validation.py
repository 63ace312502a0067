"""Validate a key before any answer is marked, and describe how it was parsed."""

from __future__ import annotations

from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from bayes_sym.core import ops
from bayes_sym.core.expr import INFINITY, Expr, node
from bayes_sym.grading.answer.display import format_answer_latex, format_answer_text
from bayes_sym.grading.answer.key import Key
from bayes_sym.grading.answer.kinds.base import COMPOUND_OPS, STRUCTURED_OPS, decide_claim, is_unordered
from bayes_sym.grading.answer.kinds.registry import find_kind
from bayes_sym.grading.answer.problem import parse_key
from bayes_sym.printing import assumptions_to_latex, assumptions_to_text
from bayes_sym.runtime.errors import InputError
from bayes_sym.runtime.timeouts import time_limit
from bayes_sym.verification import Verdict

_TEXT_TEMPLATES = {ops.EQ: "{}", ops.PROPTO: "∝ {}", ops.PLUS_CONST: "{} + const"}
_LATEX_TEMPLATES = {ops.EQ: "{}", ops.PROPTO: r"\propto {}", ops.PLUS_CONST: r"{} + \text{{const}}"}


class KeyDescription(NamedTuple):
    """How a key was parsed."""

    read_as: str
    latex: str
    kind: str  # the name of its `Kind`
    inferred_types: tuple[str, ...] = ()  # declarations that the notation implies, such as "X random"
    part_count: int = 0  # the length of `Check.parts` for an answer of the reference's shape


@lru_cache(maxsize=1024)
def describe_key(key: Key) -> KeyDescription:
    """Return how `key` is parsed. Raise `InputError` if it is unreadable or has an unknown function."""
    if key.is_choice:
        from bayes_sym.grading.answer.choices import get_expected_choices

        return KeyDescription(", ".join(get_expected_choices(key)), "", "choice" if key.choices else "yes or no")
    problem, pair = parse_key(key)
    tree, support = pair.reference, pair.reference_support
    text = _TEXT_TEMPLATES[pair.relation].format(format_answer_text(tree))
    latex = _LATEX_TEMPLATES[pair.relation].format(format_answer_latex(tree))
    if part_labels := problem.reference.part_labels:
        text = f"({', '.join(label.text for label in part_labels)}) = {text}"
    if support:
        text += f" for {', '.join(assumptions_to_text(support))}"
        latex += rf"\quad\text{{for }} {', '.join(assumptions_to_latex(support))}"
    inferred_types = tuple(assumptions_to_text(problem.parsed.inferred))
    part_count = (
        len(pair.reference.args) if pair.reference.op in COMPOUND_OPS and not is_unordered(pair.reference) else 0
    )
    return KeyDescription(text, latex, find_kind(pair).name, inferred_types, part_count)


def validate_key(key: Key, timeout: float) -> KeyDescription:
    """Return the description of `key`.

    Raise `InputError` if it is unreadable, has an unknown function or contradictory assumptions, or has no value.
    """
    if key.is_choice:
        return describe_key(key)
    with time_limit(timeout):
        description, pair = describe_key(key), parse_key(key)[1]
        if key.families:
            from bayes_sym.grading.answer.course_families import parse_families

            parse_families(key.families)
        for value in _iterate_values(pair.reference):
            decision = decide_claim(node(ops.EQ, value, value), (*pair.assumptions, *pair.reference_support))
            if decision.verdict == Verdict.REFUTED:
                raise InputError(f"the answer has no value: {decision.reason}")
    return description


def _iterate_values(expr: Expr) -> Iterator[Expr]:
    if expr.op in STRUCTURED_OPS:
        for arg in expr.args:
            yield from _iterate_values(arg)
    elif expr not in (INFINITY, -INFINITY):
        yield expr
