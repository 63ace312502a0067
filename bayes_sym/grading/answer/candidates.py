"""Weigh the values that an answer gives before its last one, which may compete with it or be the right one."""

from __future__ import annotations

import re
from collections.abc import Sequence
from contextlib import suppress

from bayes_sym.core import ops
from bayes_sym.core.expr import Expr
from bayes_sym.core.matrices import has_matrices
from bayes_sym.core.traversal import get_free_symbols
from bayes_sym.grading.answer.interpretation import Interpretation, is_correct_response
from bayes_sym.grading.answer.kinds.base import COMPOUND_OPS, RELATION_OPS, STRUCTURED_OPS, is_set
from bayes_sym.grading.answer.response import Response
from bayes_sym.grading.answer.results import CORRECT_FEEDBACK, Check, ReviewRequired, Step, request_review
from bayes_sym.grading.answer.selection import Selection, get_label
from bayes_sym.grading.answer.syntax.clauses import INEQUALITIES
from bayes_sym.grading.answer.syntax.labels import (
    GENERIC_NAMES,
    POINT_ESTIMATES,
    SCALE_NAMES,
    SPREADS,
    STAGE,
    Label,
    LabelMatch,
    match_labels,
    try_parse,
)
from bayes_sym.grading.answer.syntax.statements import Role, Statement
from bayes_sym.grading.answer.syntax.values import Value, extract_value
from bayes_sym.grading.answer.working import IMPLICATION_SIGN, is_rounded_up
from bayes_sym.runtime.errors import Unreadable
from bayes_sym.verification import Verdict
from bayes_sym.verification.rounding import is_constant, is_rounded_value, parse_decimal_literal

_GROUPS = {
    "location": (*POINT_ESTIMATES, "odds", "probability", "chance", "P", "p", "theta", "pi", "mu", "lambda"),
    "spread": (*SPREADS, *SCALE_NAMES),
    "parameter": ("shape", "rate", "scale", "alpha", "beta", "a", "b"),
}
_FRACTION = r"-?(?:\d+/\d+|\\[dt]?frac\{\d+\}\{\d+\})"
_EARLIER_STAGE = r"(?i)after (?:the )?(?:first|second|one|two)\b|log[- (]?odds"
_MAX_EARLIER_SIDES = 3
_MAX_EARLIER_STATEMENTS = 5


def reconsider_earlier_values(interpretation: Interpretation, selection: Selection) -> Check | None:
    """Return a better mark than `incorrect` if the right value precedes the refuted one, or else `None`."""
    key, pair, final = interpretation.key, interpretation.pairs[0], selection.final_statements[-1]
    indices = [index for index in range(len(final.sides) - 2, -1, -1) if final.sides[index]][:_MAX_EARLIER_SIDES]
    earlier_sides = (selection.response._replace(value=extract_value(final, index), left_side="") for index in indices)
    if is_constant(pair.answer) and any(is_correct_response(key, response) for response in earlier_sides):
        if not is_constant(pair.reference):
            return request_review("The formula is right, but the key does not give its numbers.")
        if pair.reference.op in COMPOUND_OPS and not _is_rounded(pair.reference, pair.answer):
            return request_review("The right answer is equated with another value.")
        if _is_rounded(pair.reference, pair.answer):
            return Check("correct", Verdict.CHECKED, CORRECT_FEEDBACK)
        if re.fullmatch(_FRACTION, final.sides[-2]) and "." in final.sides[-1]:
            return request_review("The fraction is right, but it is equated with a different decimal.")
    if selection.response.part_labels and re.search(r"[A-Z][a-z]+\(.*,", final.sides[-1]):
        return request_review("It could not be marked: one of its parts is equated with a distribution.")
    for statement in selection.earlier_statements[-_MAX_EARLIER_STATEMENTS:]:
        if _names_other_quantity(interpretation, statement):
            continue
        if is_correct_response(key, Response(extract_value(statement))):
            line_number = statement.line_number
            return request_review(f"The right answer is on line {line_number}, but it is not the last thing written.")
    is_short_list = pair.answer.op is pair.reference.op is ops.TUPLE and len(pair.answer.args) < len(
        pair.reference.args
    )
    has_one_part = pair.reference.op in COMPOUND_OPS and pair.answer.op not in STRUCTURED_OPS
    has_one_part |= has_matrices(pair.reference) and is_constant(pair.answer) and not has_matrices(pair.answer)
    has_one_part |= is_short_list and bool(selection.earlier_statements)
    if (
        has_one_part
        and not is_set(pair.reference)
        and (selection.earlier_statements or len(indices) > bool(selection.response.labels))
    ):
        return request_review("It ends with one value, but its earlier values may be the other parts.")
    if is_set(pair.reference) and selection.earlier_statements:
        values = (extract_value(selection.earlier_statements[-1]).text, selection.response.value.text.strip("{}"))
        if is_correct_response(key, Response(Value(", ".join(values)))):
            return request_review("It is right if the value before the last one is a solution too.")
    if selection.earlier_statements and _is_trailing_definition(
        interpretation, selection.earlier_statements[-1], final
    ):
        return request_review(f"It is right if line {final.line_number} only defines a symbol of the line before it.")
    return None


def _is_rounded(exact: Expr, value: Expr) -> bool:
    """Return whether `value` is the constant `exact`, or each part of that list, rounded to any number of digits."""
    if exact.op in COMPOUND_OPS:
        is_same_size = {exact.op, value.op} <= {ops.TUPLE, ops.INTERVAL} and len(exact.args) == len(value.args)
        return is_same_size and all(map(_is_rounded, exact.args, value.args))
    decimal = parse_decimal_literal(value, whole=True)
    return bool(decimal and decimal.digits and is_rounded_value(exact, decimal))


def diagnose_unrounded_value(interpretation: Interpretation, selection: Selection, result: Check) -> Check:
    """Return the mark of the value that a short decimal is rounded from, if that is wrong too, or else `result`.

    `8/20 = 0.4` for 9/22 is wrong in its fraction, and not merely short of digits.
    """
    final = selection.final_statements[-1]
    values = [extract_value(final, index) for index in range(len(final.sides) - 1)]
    values = [extract_value(statement) for statement in selection.earlier_statements[-1:]] + values
    for value in reversed(values[-_MAX_EARLIER_SIDES:]):
        with suppress(Unreadable, ReviewRequired):
            unrounded = Interpretation(interpretation.key, Response(value))
            decimal = parse_decimal_literal(interpretation.tree, whole=True)
            if decimal and is_constant(unrounded.tree) and is_rounded_value(unrounded.tree, decimal):
                mark = unrounded.compute_mark()
                return mark if mark.mark == "incorrect" else result
    return result


def _names_other_quantity(interpretation: Interpretation, statement: Statement) -> bool:
    """Return whether the final value has the key's label, and `statement` is labelled as something else."""
    label = get_label(statement, frozenset(get_free_symbols(interpretation.pairs[0].reference)))
    expected, actual = interpretation.problem.reference.labels, interpretation.response.labels
    if not (label and expected and actual) or match_labels(expected[0], actual[0]) != LabelMatch.SAME:
        return False
    return match_labels(expected[0], label) == LabelMatch.DIFFERENT


def _is_trailing_definition(interpretation: Interpretation, previous: Statement, final: Statement) -> bool:
    """Return whether `previous` is correct once `final`, such as `S = Σx`, is substituted in it."""
    name = try_parse(final.sides[0]) if final.relations else None
    if name is None or name.op is not ops.SYMBOL or interpretation.tree.op in STRUCTURED_OPS:
        return False
    with suppress(Unreadable, ReviewRequired):
        definitions = {name.name: interpretation.tree}
        substituted = Interpretation(interpretation.key, Response(extract_value(previous)), definitions)
        return bool(substituted.compute_mark(explain=False))
    return False


def find_competing_answer(interpretation: Interpretation, selection: Selection, steps: Sequence[Step]) -> str:
    """Return a reason if a correct answer also asserts a different final value, or else an empty string."""
    final_sides = {
        extract_value(statement, index).text
        for statement in selection.final_statements
        for index in range(len(statement.sides))
    }
    for step in steps:
        if step.verdict == Verdict.REFUTED and step.sign != IMPLICATION_SIGN and step.after in final_sides:
            return f"it is equated with {step.before}, which is different"
    for index, statement in enumerate(selection.earlier_statements):
        later = (*selection.earlier_statements[index + 1 :], *selection.final_statements)
        if _is_competing(interpretation, selection, statement, later):
            return f"line {statement.line_number} gives a different final answer"
    return ""


def _is_competing(
    interpretation: Interpretation, selection: Selection, statement: Statement, later: Sequence[Statement]
) -> bool:
    """Return whether `statement` gives another value that may be meant as the answer, and is not used in `later`."""
    if INEQUALITIES.intersection(statement.relations) or Role.ALTERNATIVE in (statement.role, later[0].role):
        return False
    pair, response = interpretation.pairs[0], selection.response
    given_names = frozenset(get_free_symbols(pair.reference))
    label = get_label(statement, given_names)
    if statement.relations and (label is None or label.is_derivative or not label.is_plain_name):
        return False
    if response.part_labels:
        return _restates_part(statement, label, selection, given_names)
    value = extract_value(statement)
    with suppress(Unreadable, ReviewRequired):
        other = Interpretation(interpretation.key, Response(value))
        is_same_kind = (other.tree.op in COMPOUND_OPS) == (pair.reference.op in COMPOUND_OPS)
        if not is_same_kind or other.tree.op in RELATION_OPS or not get_free_symbols(other.tree) <= given_names:
            return False
        if not is_rounded_up(other.tree, interpretation.tree) and _may_be_final(
            statement, label, later, interpretation, is_number=is_constant(other.tree)
        ):
            return other.compute_mark(explain=False).verdict == Verdict.REFUTED and not _is_rounded_step(
                statement, later
            )
    return False


def _may_be_final(
    statement: Statement, label: Label | None, later: Sequence[Statement], final: Interpretation, *, is_number: bool
) -> bool:
    """Return whether the value of `statement` is presented like an answer, and not like an intermediate result."""
    final_label = next(iter(final.response.labels), None)
    if label and label.qualifier == "prior" and (final_label is None or final_label.qualifier != "prior"):
        return False
    if label and label.is_phrase and (re.match(STAGE, label.text) or re.match(_EARLIER_STAGE, label.text)):
        return False
    if label and final_label and match_labels(final_label, label) == LabelMatch.SAME:
        if label.is_conditional != final_label.is_conditional:  # a prior and its posterior: which is asked for?
            return any(label.is_conditional == other.is_conditional for other in final.problem.reference.labels[:1])
        return label.transform == final_label.transform and extract_value(statement).relation != ops.PROPTO
    if label and _get_group(label) and (later[-1].is_consequence or not _are_confusable(label, final_label)):
        return False
    expected = next(iter(final.problem.reference.labels), None)
    if expected and final_label and match_labels(expected, final_label) == LabelMatch.SAME:
        return (
            label is None and is_number and is_constant(final.tree)
        )  # the key's own label singles out the final value
    if label and final_label and {label.statistic, final_label.statistic} <= set(POINT_ESTIMATES):
        return True
    if label and statement.sides[-1].isdigit() and not final.response.value.text.isdigit():  # a count in the data
        return False
    later_text = " ".join(
        side for other in later for side in other.sides[bool(get_label(other, frozenset())) and bool(other.relations) :]
    )
    is_used = any(side in later_text for side in statement.sides)
    is_same_shape = is_constant(final.tree) if is_number else label is None and final.tree.op in COMPOUND_OPS
    return is_same_shape and not is_used


def _are_confusable(label: Label, final_label: Label | None) -> bool:
    """Return whether `label` may be the quantity asked for, so that the key's value is under the wrong name."""
    if final_label and label.function == final_label.function == "P":  # a prior or a likelihood precedes a posterior
        is_joint = re.search(r"∩|cap|\band\b|,", final_label.text)
        return not is_joint and (label.qualifier == final_label.qualifier or not final_label.is_conditional)
    group, final_group = _get_group(label), _get_group(final_label) if final_label else ""
    return not group or group == final_group or (not final_group and group in _GROUPS)


def _get_group(label: Label) -> str:
    """Return a name that `label` shares with the quantities that are confused with it; empty if it may be any."""
    words = [word for word in re.findall("[a-z]{2,}", label.text.lower()) if word not in ("the", "my", "our", "final")]
    name = label.statistic or label.function or label.variable or "".join(words[-1:])
    if name in GENERIC_NAMES:
        return ""
    return next((group for group, names in _GROUPS.items() if name in names), name)


def _is_rounded_step(statement: Statement, later: Sequence[Statement]) -> bool:
    """Return whether `statement` is arithmetic that the next statement evaluates, which the working has checked."""
    tree = try_parse(extract_value(statement).text)
    has_decimals = "." in statement.sides[-1] and tree is not None and parse_decimal_literal(tree) is None
    return has_decimals and len(later) == 1 and statement.sides[:-1] == later[0].sides[: len(statement.sides) - 1]


def _restates_part(
    statement: Statement, label: Label | None, selection: Selection, given_names: frozenset[str]
) -> bool:
    """Return whether `statement` gives one of the named parts another value."""
    tree = try_parse(extract_value(statement).text)
    if label is None or tree is None or not get_free_symbols(tree) <= given_names:
        return False
    is_repeated = any(statement.sides[-1] in final.sides for final in selection.final_statements)
    matches = (match_labels(part_label, label) for part_label in selection.response.part_labels)
    return not is_repeated and LabelMatch.SAME in matches
