"""Mark the text of an answer: select its final value, compare it with the key, and check its working."""

from __future__ import annotations

import re
from collections.abc import Sequence
from contextlib import suppress
from functools import partial

from bayes_sym.core import ops
from bayes_sym.core.traversal import get_free_symbols
from bayes_sym.grading.answer.display import format_answer_text
from bayes_sym.grading.answer.interpretation import Interpretation, is_correct_response
from bayes_sym.grading.answer.key import Key
from bayes_sym.grading.answer.kinds.base import RELATION_OPS
from bayes_sym.grading.answer.notation.respelling import respell_answer
from bayes_sym.grading.answer.problem import parse_key
from bayes_sym.grading.answer.response import Response
from bayes_sym.grading.answer.results import Check, ReviewRequired, Step, request_review
from bayes_sym.grading.answer.selection import Selection, select_final_answer
from bayes_sym.grading.answer.syntax.labels import try_parse
from bayes_sym.grading.answer.syntax.remarks import find_parametrization, find_reservation
from bayes_sym.grading.answer.syntax.statements import Statement, split_statements
from bayes_sym.parsing import UnsupportedNotation
from bayes_sym.printing import assumptions_to_text
from bayes_sym.runtime.errors import Unreadable
from bayes_sym.runtime.timeouts import TimeLimitError, get_remaining_seconds, time_limit
from bayes_sym.verification import Verdict


def mark_any_text(key: Key, text: str, timeout: float, explain: bool) -> Check:
    """Mark `text` against `key` within `timeout` seconds. Raise `InputError` if `key` is invalid."""
    if key.is_choice:
        from bayes_sym.grading.answer.choices import mark_choice

        return mark_choice(key, text)
    with time_limit(timeout):
        result = _try_mark_text(key, text, timeout, explain)
        if result.mark in ("correct", "incorrect") or get_remaining_seconds() <= 0:
            return result
        from bayes_sym.grading.answer.informal.marking import reconsider_informal_answer

        return reconsider_informal_answer(key, text, result, lambda other: _try_mark_text(key, other, timeout, explain))


def _try_mark_text(key: Key, text: str, timeout: float, explain: bool) -> Check:
    """Return the mark of `text`. A fault in it, or a timeout, gives the mark `unreadable` or `undecided`."""
    try:
        result = _mark_text(key, text, explain)
    except TimeLimitError:
        return report_timeout(timeout)
    except UnsupportedNotation as error:
        return request_review(f"It could not be marked: {error.message}.")
    except (Unreadable, ReviewRequired) as error:
        with suppress(UnsupportedNotation, TimeLimitError):
            parse_key(key)  # an invalid key is reported first
        if isinstance(error, ReviewRequired):
            return request_review(f"It could not be marked: {error}.")
        return Check("unreadable", Verdict.UNREADABLE, f"It cannot be read: {error}".rstrip(".") + ".")
    return attribute_to_timeout(result, timeout)


def attribute_to_timeout(result: Check, timeout: float) -> Check:
    """Return `result`, with the timeout as its reason if it is undecided and no time is left."""
    if result.mark == "undecided" and get_remaining_seconds() <= 0:
        return report_timeout(timeout)._replace(read_as=result.read_as, tree=result.tree)
    return result


def report_timeout(timeout: float) -> Check:
    return request_review(f"It could not be marked within the time limit of {timeout:g} s.")


def _mark_text(key: Key, text: str, explain: bool) -> Check:
    """Mark `text` as formulas, or as sentences if it has words that the formulas do not account for."""
    respelled = respell_answer(key, text)
    try:
        statements = split_statements(respelled)
        result = _mark_statements(key, statements, text, explain)
    except (Unreadable, ReviewRequired):
        if (in_sentences := _mark_sentences(key, respelled, text, explain)) is None:
            raise
        return in_sentences
    is_misread = result.mark == "unreadable" or (
        result.mark == "undecided" and any(map(_has_clause_as_label, statements))
    )
    if is_misread or any(_may_hold_answer(statement, result) for statement in statements[:-1]):
        in_sentences = _mark_sentences(key, respelled, text, explain)
        return result if in_sentences is None else in_sentences
    return result


def _has_clause_as_label(statement: Statement) -> bool:
    """Return whether the first side of `statement` is like "setting the derivative to zero gives θ"."""
    return re.search(r" (?:gives|yields|get|obtain|find|have|choose|take|use|pick) ", statement.sides[0]) is not None


def _may_hold_answer(statement: Statement, result: Check) -> bool:
    """Return whether `statement` may be a sentence with an answer that the mark `result` overlooks."""
    if not result:
        return re.search(r"(?<![\\\w])[A-Za-z]{3,} (?:is|are) ", statement.sides[0]) is not None
    has_number = re.search(r"(?<![\\\w])[a-z]{2,} [\d.]*\d", statement.sides[0]) is not None
    return bool(result) and has_number and not statement.relations


def _mark_sentences(key: Key, respelled: str, text: str, explain: bool) -> Check | None:
    if " " not in respelled and ":" not in respelled:
        return None
    from bayes_sym.grading.answer.prose.marking import mark_sentences

    return mark_sentences(key, respelled, lambda statements: _mark_statements(key, statements, text, explain))


def _mark_statements(key: Key, statements: Sequence[Statement], text: str, explain: bool) -> Check:
    """Mark `statements`, which were typed as `text`."""
    if not statements:
        raise Unreadable("there is no answer")
    selection = select_final_answer(key, statements, partial(is_correct_response, key))
    _require_known_words(key, selection.response)
    if _has_working(statements, selection):
        interpretation, result = _mark_with_working(key, statements, selection, explain)
    else:
        interpretation = Interpretation(key, selection.response)
        result = interpretation.compute_mark(explain=explain)
    is_value_alone = result.mark == "unreadable" or selection.response.value.text == text
    if not is_value_alone and (word := _find_qualifying_word(interpretation, text)):
        result = request_review(f"It could not be marked: the word '{word}' may change what it says.")
    return add_reading(result, interpretation)


def add_reading(result: Check, interpretation: Interpretation) -> Check:
    """Return `result` with the answer as it was read, and the declarations that were inferred."""
    if result.mark == "unreadable":
        return result
    read_as = _format_solved_label(interpretation) + format_answer_text(interpretation.tree)
    if support := interpretation.pairs[0].answer_support:
        read_as = ", ".join([read_as, *assumptions_to_text(support)])
    declarations = interpretation.problem.parsed.inferred
    inferred = assumptions_to_text(declarations) if declarations else ()
    return result._replace(read_as=read_as, tree=interpretation.tree, inferred=inferred)


def _find_qualifying_word(interpretation: Interpretation, text: str) -> str:
    """Return a word of `text`, outside its final value, that may negate that value or name another parametrization."""
    is_positional = interpretation.tree.op is ops.DISTRIBUTION and "=" not in interpretation.response.value.text
    return find_reservation(text) or (find_parametrization(text) if is_positional else "")


def _format_solved_label(interpretation: Interpretation) -> str:
    """Return "1/lambda = " if the value is that of a function of the quantity asked for, or else an empty string."""
    label = next(iter(interpretation.response.labels), None)
    if label is None or label.transform is None or interpretation.tree.op in RELATION_OPS:
        return ""
    is_as_in_key = any(other.transform == label.transform for other in interpretation.problem.reference.labels)
    tree = None if is_as_in_key else try_parse(label.text)
    return f"{format_answer_text(tree)} {'~' if interpretation.problem.is_distribution else '='} " if tree else ""


def _require_known_words(key: Key, response: Response) -> None:
    """Raise `ReviewRequired` if a label of `response` has a word that may change its value."""
    for label in (*response.labels, *response.part_labels):
        if label.is_phrase and label.text.lower() != label.statistic:
            from bayes_sym.grading.answer.syntax.lexicon import split_words
            from bayes_sym.grading.answer.syntax.modifiers import find_unknown_name

            if word := find_unknown_name(split_words(label.text), key.reference):
                raise ReviewRequired(f"the word '{word}' may change what it says")


def _has_working(statements: Sequence[Statement], selection: Selection) -> bool:
    """Return whether there is more than one formula, apart from a label."""
    sides, response = statements[0].sides, selection.response
    if len(statements) > 1 or len(sides) > 2:
        return True
    return len(sides) == 2 and not response.part_labels and all(label.text != sides[0] for label in response.labels)


def _mark_with_working(
    key: Key, statements: Sequence[Statement], selection: Selection, explain: bool
) -> tuple[Interpretation, Check]:
    from bayes_sym.grading.answer.candidates import (
        diagnose_unrounded_value,
        find_competing_answer,
        reconsider_earlier_values,
    )
    from bayes_sym.grading.answer.working import Working, summarize_steps

    is_solution_list = len(selection.final_statements) > 1 and not selection.response.part_labels
    working = Working(key, selection.earlier_statements if is_solution_list else statements)
    interpretation = Interpretation(key, selection.response, working.definitions)
    line_number = selection.final_statements[-1].line_number
    if definition := working.find_unapplied_definition(line_number, get_free_symbols(interpretation.unexpanded_tree)):
        raise ReviewRequired(f"'{definition[:60]}' does not define a new symbol that the answer uses")
    result = interpretation.compute_mark(explain=explain)
    steps: list[Step] = []
    with suppress(TimeLimitError, Unreadable):  # working that is too long to check does not change the mark
        if result or explain:
            steps += working.check_steps()
    if result.mark == "incorrect" and result.verdict == Verdict.REFUTED:
        if result.diagnosis == "too few digits":
            result = diagnose_unrounded_value(interpretation, selection, result)
        reconsidered = reconsider_earlier_values(interpretation, selection)
        result = result if reconsidered is None else reconsidered
    if result and (reason := find_competing_answer(interpretation, selection, steps)):
        result = request_review(f"The last value is right, but {reason}.")
    summary = summarize_steps(steps, result.mark == "incorrect", statements[-1].line_number)
    feedback = f"{result.feedback} {summary}".strip()
    return interpretation, result._replace(feedback=feedback, steps=tuple(steps), working=summary)
