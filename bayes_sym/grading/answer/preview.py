"""Show how the final value of an answer is parsed, without comparing it with the key."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from bayes_sym.grading.answer.display import format_answer_latex, format_answer_text
from bayes_sym.grading.answer.interpretation import Interpretation
from bayes_sym.grading.answer.key import Key
from bayes_sym.grading.answer.notation.respelling import respell_answer
from bayes_sym.grading.answer.notation.vocabulary import build_vocabulary
from bayes_sym.grading.answer.results import ReviewRequired
from bayes_sym.grading.answer.selection import select_final_answer
from bayes_sym.grading.answer.syntax.statements import Statement, split_statements
from bayes_sym.printing import assumptions_to_text
from bayes_sym.runtime.errors import InputError, Unreadable
from bayes_sym.runtime.timeouts import DEFAULT_TIMEOUT, time_limit


class Reading(NamedTuple):
    """How an answer is parsed. `latex` is empty for a choice."""

    read_as: str
    latex: str
    inferred_types: tuple[str, ...] = ()


def read_answer(key: Key | None, text: str, timeout: float = DEFAULT_TIMEOUT) -> Reading:
    """Return how the final value of `text` is parsed as an answer to `key`, or on its own if `key` is `None`.

    Raise `Unreadable`, located in `text` where possible, or `InputError` with the reason for manual review.
    """
    if key and key.is_choice:
        from bayes_sym.grading.answer.choices import select_choices

        if selected := select_choices(key, text):
            return Reading(", ".join(selected), "")
        raise InputError(f"it is not clear which of {', '.join(key.choices) or 'yes, no'} it chooses")
    with time_limit(timeout):
        try:
            interpretation = _interpret_text(key or Key("0"), text)
        except ReviewRequired as error:
            raise InputError(str(error)) from None
        except Unreadable as error:
            offset = text.rfind(error.text) if error.text else -1
            raise (error if offset < 0 else type(error)(error.message, text, offset + error.position)) from None
    tree = interpretation.tree
    inferred_types = tuple(assumptions_to_text(interpretation.problem.parsed.inferred))
    return Reading(format_answer_text(tree), format_answer_latex(tree), inferred_types)


def _interpret_text(key: Key, text: str) -> Interpretation:
    text = respell_answer(key, text)
    try:
        return _interpret_statements(key, split_statements(text))
    except (Unreadable, ReviewRequired):
        from bayes_sym.grading.answer.prose.sentences import parse_sentences

        if sentences := parse_sentences(text, build_vocabulary(key)):
            with suppress(Unreadable):
                return _interpret_statements(key, sentences.statements)
        raise


def _interpret_statements(key: Key, statements: Sequence[Statement]) -> Interpretation:
    if not statements:
        raise Unreadable("there is no answer")
    return Interpretation(key, select_final_answer(key, statements, lambda _: False).response)
