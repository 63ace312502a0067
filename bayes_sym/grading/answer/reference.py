"""Split the reference of a key into its value, labels, support and definitions."""

from __future__ import annotations

import re
from functools import lru_cache
from typing import NamedTuple

from bayes_sym.core import ops
from bayes_sym.core.expr import node
from bayes_sym.core.traversal import get_free_symbols
from bayes_sym.grading.answer.response import Response, build_response, combine_parts, infer_distribution
from bayes_sym.grading.answer.results import ReviewRequired
from bayes_sym.grading.answer.syntax.labels import parse_label, try_parse
from bayes_sym.grading.answer.syntax.statements import Role, Statement, merge_continuations, split_statements
from bayes_sym.grading.answer.syntax.values import Value, extract_value
from bayes_sym.parsing import read_problem
from bayes_sym.runtime.errors import InputError, Unreadable
from bayes_sym.runtime.timeouts import get_remaining_seconds
from bayes_sym.verification import Verdict
from bayes_sym.verification.rounding import is_constant, is_rounded_value, parse_decimal_literal

_GROUPED_NUMBER = r"(?:\\?\$)?[1-9]\d{0,2}(?:(?:,|\{,\})\d{3})+"
_ONE_IN = r"^(\d+) ?(?:\\text\{ in \}| in ) ?(\d+)$"
_UPRIGHT_UNIT = r"[\d\]](?: |\\[,;: ]|~)*\\(?:mathrm|text)\{[^=]*$"
_COMPLEMENT_OF_PI = r"[({] ?1 ?[-−] ?(?:\\?pi|π) ?(?:\\right)?[)}]"  # then π is a probability


class Reference(NamedTuple):
    response: Response
    definitions: tuple[str, ...] = ()  # "q = 1 - p" after "where"; they are added to the assumptions
    rounded_text: str = ""  # "0.409" in `9/22 ≈ 0.409`, whose value is 9/22


@lru_cache(maxsize=1024)
def split_reference(text: str, assume: tuple[str, ...]) -> Reference:
    """Return the structure of the reference `text`. Raise `InputError` if any part of it is not understood."""
    try:
        if text[-4:-3] in (",", "}") and re.fullmatch(_GROUPED_NUMBER, text):
            text = re.sub(r"\D", "", text)
        if text[:1].isdigit() and " in " in text:
            text = re.sub(_ONE_IN, r"\1/\2", text)
        text = text.lstrip("€£¥₹")
        if text.endswith("}") and ("\\mathrm{" in text or "\\text{" in text) and re.search(_UPRIGHT_UNIT, text):
            text = _remove_unknown_unit(text)
        statements = merge_continuations(split_statements(text))
        steps = [statement for statement in statements if statement.role != Role.DEFINITION]
        definitions = tuple([" = ".join(statement.sides) for statement in statements if statement not in steps])
        if (
            ("pi" in text or "π" in text)
            and re.search(_COMPLEMENT_OF_PI, text)
            and not re.search("pi|π", " ".join(assume))
        ):
            definitions += ("0 < pi < 1",)
        if not steps:
            raise InputError("the reference is empty")
        if len(steps) > 1:
            return Reference(_combine_named_parts(steps), definitions)
        reference = _split_statement(steps[0], assume + definitions)
        value, labels = reference.response.value, reference.response.labels
        if value.relation == ops.PROPTO and value.text.isdigit() and labels and "function of" not in "".join(assume):
            definitions += (f"as a function of {labels[0].variable}",) if labels[0].variable.isalpha() else ()
        return reference._replace(response=infer_distribution(reference.response), definitions=definitions)
    except (Unreadable, ReviewRequired) as error:
        raise InputError(f"the reference cannot be read: {error}") from None


def _remove_unknown_unit(text: str) -> str:
    """Return `text` without a closing unit that cannot be converted. An answer may still repeat that unit."""
    from bayes_sym.grading.answer.notation.units import split_unit
    from bayes_sym.grading.answer.notation.unknown_units import split_unknown_unit

    return text if split_unit(text)[1] else split_unknown_unit(text)[0]


def _combine_named_parts(statements: list[Statement]) -> Response:
    if any(statement.role == Role.ALTERNATIVE for statement in statements):
        from bayes_sym.grading.answer.solutions import combine_solutions, count_final_solutions

        if not statements[0].relations or count_final_solutions(statements, frozenset()) < len(statements):
            raise ReviewRequired('"or" joins solutions, as in "x = 2 or x = 3", and not other ways to write one answer')
        return combine_solutions(statements, frozenset())
    parts = [build_response(statement, frozenset()) for statement in statements]
    if len({part.labels[0].text for part in parts if part.labels}) < len(parts):
        raise ReviewRequired("it must be one answer, or parts that each have their own name")
    return combine_parts(parts)


def _split_statement(statement: Statement, assume: tuple[str, ...]) -> Reference:
    if not statement.relations:
        return Reference(build_response(statement, frozenset()))
    last_value = extract_value(statement)
    tree = try_parse(last_value.text)
    given_names = frozenset(get_free_symbols(tree)) if tree else frozenset()
    if _is_equation(statement, given_names, assume):
        return Reference(build_response(statement, given_names, as_relation=True))
    response = build_response(statement, given_names)
    exact, decimal = try_parse(statement.sides[-2]), tree and parse_decimal_literal(tree)
    if exact and decimal and is_constant(exact) and last_value.relation in (ops.EQ, ops.APPROX):
        if is_rounded_value(exact, decimal) is False:
            raise InputError(f"the reference contradicts itself: {statement.sides[-2]} is not {last_value.text}")
        return Reference(response._replace(value=Value(statement.sides[-2], unit=last_value.unit)), (), last_value.text)
    return Reference(response)


def _is_equation(statement: Statement, given_names: frozenset[str], assume: tuple[str, ...]) -> bool:
    """Return whether the last link of `statement` is a condition on its symbols, not a label or an identity."""
    left_text, right_text = statement.sides[-2], extract_value(statement).text
    if extract_value(statement).relation != ops.EQ or not left_text:
        return False
    label = parse_label(left_text, given_names)
    if label and (label.is_plain_name or label.is_reciprocal):
        return False
    from bayes_sym.verification.chain import check_step

    reading = read_problem((left_text, right_text), assume).interpretations[0]
    left, right = reading.exprs
    if is_constant(node(ops.TUPLE, left, right)) and parse_decimal_literal(right):
        return False
    decision = check_step(left, right, reading.assumptions, timeout=get_remaining_seconds(), effort="quick")
    if is_constant(left) and is_constant(right) and decision.verdict == Verdict.REFUTED:
        raise InputError(f"the reference contradicts itself: {left_text} is not {right_text}")
    return not decision.is_confirmed and not is_constant(left)
