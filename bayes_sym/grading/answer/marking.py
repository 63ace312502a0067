"""The entry points that mark one answer or many."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress

from bayes_sym.grading.answer.interpretation import Interpretation
from bayes_sym.grading.answer.key import MIN_DIGITS, Key, convert_to_text, make_key
from bayes_sym.grading.answer.plain_formula import interpret_plain_formula
from bayes_sym.grading.answer.results import Check
from bayes_sym.grading.answer.text_marking import add_reading, attribute_to_timeout, mark_any_text, report_timeout
from bayes_sym.parsing.sympy_input import convert_sympy_input
from bayes_sym.runtime.stages import map_in_stages
from bayes_sym.runtime.timeouts import DEFAULT_TIMEOUT, TimeLimitError


def check(
    reference: str,
    answer: str,
    assume: Iterable[str] | str = (),
    *,
    up_to: str | None = None,
    variable: str | None = None,
    digits: int = MIN_DIGITS,
    aliases: Mapping[str, str] | None = None,
    closed_form: bool | None = None,
    hints_only: bool = False,
    tolerance: float | str | None = None,
    relative_tolerance: float | str | None = None,
    choices: Iterable[str] | None = None,
    families: Mapping[str, str] | None = None,
    timeout: float = DEFAULT_TIMEOUT,
) -> Check:
    """Mark `answer`, with any working, against `reference`. Raise `InputError` if the key is invalid."""
    (reference, answer), assume = convert_sympy_input((reference, answer), assume)
    key = make_key(
        reference,
        assume,
        up_to=up_to,
        variable=variable,
        digits=digits,
        aliases=aliases,
        closed_form=closed_form,
        hints_only=hints_only,
        tolerance=tolerance,
        relative_tolerance=relative_tolerance,
        choices=choices,
        families=families,
    )
    return mark_answer(key, convert_to_text(answer), timeout)


def is_correct_answer(key: Key, text: str, timeout: float) -> bool:
    """Return whether `text` is marked correct, without the cost of a diagnosis."""
    return bool(mark_answer(key, text, timeout, explain=False))


def mark_answer(key: Key, text: str, timeout: float, *, explain: bool = True) -> Check:
    """Mark `text` against `key` within `timeout` seconds. Raise `InputError` if `key` is invalid."""
    (result,) = _mark_plain_formulas([(key, text)], timeout, explain)
    return mark_any_text(key, text, timeout, explain) if result is None else result


def mark_answers(answers: Sequence[tuple[Key, str] | None], timeout: float) -> list[Check | None]:
    """Return `mark_answer` of each key and text, in less time. The result is `None` where that would raise."""
    results = _mark_plain_formulas(answers, timeout, True)
    for index, answer in enumerate(answers):
        if answer and results[index] is None:
            with suppress(Exception):
                results[index] = mark_any_text(*answer, timeout, True)
    return results


def _mark_plain_formulas(
    answers: Iterable[tuple[Key, str] | None], timeout: float, explain: bool
) -> list[Check | None]:
    """Return the mark of each key and text that is a plain formula, and `None` for any other."""

    def derive_mark(interpretation: Interpretation) -> Check:
        result = interpretation.compute_mark(explain=explain)
        return attribute_to_timeout(add_reading(result, interpretation), timeout)

    stages = (lambda answer: interpret_plain_formula(*answer), Interpretation.compare_in_advance, derive_mark)
    return [
        result if isinstance(result, Check) else report_timeout(timeout) if type(result) is TimeLimitError else None
        for result in map_in_stages(stages, answers, timeout)
    ]
