"""Select the statement or statements that give the final answer."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import NamedTuple

from bayes_sym.core import ops
from bayes_sym.core.expr import Expr
from bayes_sym.core.functions import MOMENTS
from bayes_sym.core.traversal import get_free_symbols, get_nodes, summarize_nodes
from bayes_sym.grading.answer.key import Key
from bayes_sym.grading.answer.kinds.base import COMPOUND_OPS, RELATION_OPS, Pair, is_set, is_unordered, match_plus_minus
from bayes_sym.grading.answer.problem import JointProblem, parse_key
from bayes_sym.grading.answer.response import (
    Response,
    build_response,
    combine_parts,
    ends_with_sign_claim,
    infer_distribution,
    parse_annotations,
)
from bayes_sym.grading.answer.results import ReviewRequired
from bayes_sym.grading.answer.syntax.clauses import INEQUALITIES
from bayes_sym.grading.answer.syntax.labels import (
    Label,
    LabelMatch,
    get_conventional_role,
    match_labels,
    parse_label,
    parse_phrase,
    try_parse,
)
from bayes_sym.grading.answer.syntax.statements import Role, Statement, merge_continuations
from bayes_sym.grading.answer.syntax.values import extract_value, normalize_list
from bayes_sym.runtime.errors import Unreadable
from bayes_sym.verification.rounding import is_constant, is_rounded_value, parse_decimal_literal

_SUMMARIES = ("mean", "median", "mode", "variance", "sd")
_FAMILY_CALL = r"^(?:\\\w+\{)?\\?[A-Z][\w-]*\}? ?(?:\\left)?\("
_AUXILIARY = r"[^|(,]*[+*/][^|]*,"  # before the ~ of "m + s Z, Z ~ N(0, 1)"
_NEGATION = (
    r"(?<=\()(?:not? |\\text\{not? ?\}|[¬~!]|\\(?:neg|lnot))"
    r"|(?:\^\{?[cC]\}?|['ᶜ\u0304])(?= ?[|)\\])"
)
_LIST_NOTATION = (
    r";|^\]|[)\]](?:\^\{?[T\\]|['ᵀ])"
    r"|[)\]] ?%|\+[-−]|\b(?:to|and|vs)\b|^\[[\d/ ]+\]$|0,\d|,\d+,|^\d+,\d+$|\d ?%$|\d\.\.\d"
    r"|^[-\d.%(\[ ]+(?: ?[-–—] ?| )[-\d.% ]+[)\]]?$"
)


class Selection(NamedTuple):
    response: Response
    final_statements: tuple[Statement, ...]  # one, or one for each named part
    earlier_statements: tuple[Statement, ...] = ()


def select_final_answer(key: Key, statements: Sequence[Statement], is_correct: Callable[[Response], bool]) -> Selection:
    """Return the final answer among `statements`: the last one, apart from closing checks of something else.

    `is_correct` tells whether a closing second derivative is the answer itself. Raise `ReviewRequired` if the
    statements offer a choice.
    """
    if len(statements) == 1 and statements[0] == Statement(1, statements[0].sides[:1]):
        return Selection(_adapt_to_key(key, Response(extract_value(statements[0]))), tuple(statements))
    problem, pair = parse_key(key)
    given_names = frozenset(get_free_symbols(pair.reference))
    steps = [statement for statement in merge_continuations(statements) if statement.role != Role.DEFINITION]
    while len(steps) > 1 and _is_closing_check(steps, problem.reference, given_names, is_correct):
        parse_annotations(steps.pop())
    final = _mark_products(steps[-1], statements) if len(statements) > 1 else steps[-1]
    if is_set(pair.reference) or (final.role == Role.ALTERNATIVE and _may_be_union(pair.reference, final)):
        return _select_solutions(steps, given_names)
    if final.role == Role.ALTERNATIVE:
        final = _merge_restatement(steps[-2:], given_names, is_correct)
        steps = [*steps[:-2], final]
    if final.condition and any(statement.condition not in ("", final.condition) for statement in steps):
        raise ReviewRequired("it is defined piecewise")
    if final.relations == (ops.DISTRIBUTED_AS,) and "," in final.sides[0] and re.match(_AUXILIARY, final.sides[0]):
        raise ReviewRequired("it gives the distribution of a variable in its own formula")
    if pair.reference.op in RELATION_OPS:
        return Selection(build_response(final, given_names, as_relation=True), (final,), tuple(steps[:-1]))
    final = _move_label_first(_read_comparison(final, pair.reference, is_correct), pair)
    response = _adapt_to_key(key, build_response(final, given_names))
    has_parts = pair.reference.op in COMPOUND_OPS and not is_unordered(pair.reference)
    has_parts &= not (pair.reference.op is ops.DISTRIBUTION and final.condition)  # a density with its support
    if has_parts and (parts := _select_named_parts(key, steps, response, given_names)):
        return parts
    return Selection(response, (final,), tuple(steps[:-1]))


def _merge_restatement(
    statements: Sequence[Statement], given_names: frozenset[str], is_correct: Callable[[Response], bool]
) -> Statement:
    """Return `6/11 or 0.545` as one chain. Raise `ReviewRequired` unless `statements` give one value in two forms."""
    first, second = statements[0], statements[-1]
    if first.role == Role.STEP and second == Statement(second.line_number, second.sides[:1], role=Role.ALTERNATIVE):
        exact, rounded = try_parse(first.sides[-1]), try_parse(second.sides[0])
        decimal = parse_decimal_literal(rounded) if rounded else None
        is_rounded = (
            exact
            and decimal
            and not parse_decimal_literal(exact)
            and is_constant(exact)
            and is_rounded_value(exact, decimal)
        )
        if is_rounded or all(is_correct(build_response(statement, given_names)) for statement in statements):
            return first._replace(sides=first.sides + second.sides, relations=(*first.relations, ops.APPROX))
    raise ReviewRequired('it offers several answers, joined by "or"')


def _mark_products(final: Statement, statements: Sequence[Statement]) -> Statement:
    """Rewrite `v(a + b)` in the value of `final` as a product, if another of `statements` defines the symbol v."""
    value = final.sides[-1]
    for name in (statement.sides[0] for statement in statements if statement.relations and statement != final):
        if len(name) == 1 and name.isalpha() and f"{name}(" in value:
            value = re.sub(rf"(?<![A-Za-z_\\^]){re.escape(name)}\((?![^()]*[,|])", f"{name}*(", value)
    return final._replace(sides=(*final.sides[:-1], value))


def _may_be_union(reference: Expr, final: Statement) -> bool:
    """Return whether several solutions together may equal `reference`: an inequality, |x| = c, or `m ± d`."""
    if reference.op is ops.EQ:
        return any(part.op is ops.POW or part.name == "abs" for part in get_nodes(reference))
    if reference.op is ops.INTERVAL:
        return bool(match_plus_minus(reference) or INEQUALITIES.intersection(final.relations))
    return reference.op in RELATION_OPS


def _select_solutions(steps: Sequence[Statement], given_names: frozenset[str]) -> Selection:
    from bayes_sym.grading.answer.solutions import combine_solutions, count_final_solutions

    count, label = count_final_solutions(steps, given_names), get_label(steps[-1], given_names)
    if count > 1:
        response = combine_solutions(steps[-count:], given_names)
    else:
        response = build_response(steps[-1], given_names, as_relation=bool(label and label.transform))
        response = _normalize_list(response)
    return Selection(response, tuple(steps[-count:]), tuple(steps[:-count]))


def get_label(statement: Statement, given_names: frozenset[str]) -> Label | None:
    """Return the label in the first side or the heading of `statement`."""
    text = statement.sides[0] if statement.relations else statement.heading
    return parse_label(text, given_names) or (None if statement.relations else parse_phrase(text)) if text else None


def _is_closing_check(
    steps: Sequence[Statement], reference: Response, given_names: frozenset[str], is_correct: Callable[[Response], bool]
) -> bool:
    """Return whether the last of `steps` is a second-derivative test, or gives a statistic that is not asked for."""
    last = steps[-1]
    label, *earlier_labels = (get_label(statement, given_names) for statement in reversed(steps))
    if label is None or last.role == Role.ALTERNATIVE:
        return False
    if label.is_derivative and ends_with_sign_claim(last):
        if earlier_labels[0] and earlier_labels[0].is_derivative:
            return False
        return len(last.sides) == 2 or not is_correct(build_response(last, given_names))
    if reference.value.relation == ops.DISTRIBUTED_AS and label.statistic in _SUMMARIES and label.is_plain_name:
        return _ends_with_distribution(steps[:-1], given_names) and not re.search(_FAMILY_CALL, last.sides[-1])
    roles = {*map(get_conventional_role, reference.part_labels)}
    if roles == {"first parameter", "second parameter"} and label.statistic in _SUMMARIES:
        return roles <= {get_conventional_role(other) for other in earlier_labels if other}
    if label.function == "P" and earlier_labels[0] and _is_complement(label, earlier_labels[0]):
        return is_correct(build_response(steps[-2], given_names))
    if not reference.labels:
        return False
    expected = reference.labels[0]
    is_other_statistic = bool(expected.statistic and label.statistic) or expected.function == label.function == "P"
    is_answered = any(other and match_labels(expected, other) == LabelMatch.SAME for other in earlier_labels)
    return is_answered and is_other_statistic and match_labels(expected, label) == LabelMatch.DIFFERENT


def _is_complement(label: Label, other: Label) -> bool:
    """Return whether `label` is `other` with its event negated, as P(not D | +) is for P(D | +)."""
    text, count = re.subn(_NEGATION, "", label.text, count=1)
    return count == 1 and text.replace(" ", "") == other.text.replace(" ", "")


def _ends_with_distribution(steps: Sequence[Statement], given_names: frozenset[str]) -> bool:
    """Return whether the last of `steps` that gives no summary, such as a mean, names a distribution."""
    for statement in reversed(steps):
        label = get_label(statement, given_names)
        if not label or label.statistic not in _SUMMARIES:
            return re.search(_FAMILY_CALL, statement.sides[-1]) is not None
    return False


def _read_comparison(statement: Statement, reference: Expr, is_correct: Callable[[Response], bool]) -> Statement:
    """Return the value that an inequality gives where a number is asked for.

    `n ≥ 139` gives the least integer. `p = 0.35 > 0.05` compares its value with a threshold.
    """
    sides, relations = statement.sides, statement.relations
    if not INEQUALITIES.intersection(relations[-1:]) or reference.op in COMPOUND_OPS or not is_constant(reference):
        return statement
    if relations == (ops.GE,) and sides[0].isalpha() and sides[1].isdigit():
        return statement._replace(relations=(ops.EQ,)) if reference.op is ops.NUMBER and reference.q == 1 else statement
    from bayes_sym.grading.answer.kinds.relation import check_implication

    claim = try_parse(f"{sides[-2]} {relations[-1]} {sides[-1]}")
    is_threshold = relations[-1] != ops.NE and not INEQUALITIES.intersection(relations[:-1])
    if claim and is_threshold and is_constant(claim) and check_implication((), [claim], ()):
        value = statement._replace(sides=sides[:-1], relations=relations[:-1])
        return value if value.relations or is_correct(Response(extract_value(value))) else statement
    return statement


def _move_label_first(statement: Statement, pair: Pair) -> Statement:
    """Rewrite `x/n = θ̂` as `θ̂ = x/n`."""
    if statement.relations[-1:] != (ops.EQ,) or not statement.sides[-2]:
        return statement
    sides, relations = statement.sides, statement.relations
    moved = statement._replace(sides=(sides[-1], *sides[:-1]), relations=(relations[-1], *relations[:-1]))
    label = parse_label(sides[-1]) if sides[-1].startswith(("E[", "E(", "P(", "Var(")) else None
    if label and not label.transform and summarize_nodes(pair.reference).names.isdisjoint(("P", *MOMENTS)):
        return moved
    name = None if re.search(r"[-+/(]|frac", statement.sides[-1]) else try_parse(statement.sides[-1])
    if name is None or name.op is not ops.SYMBOL:
        return statement
    given_names = get_free_symbols(pair.reference)
    related_names = given_names.union(
        *(names for names in map(get_free_symbols, pair.assumptions) if names & given_names)
    )
    formula = try_parse(statement.sides[-2])
    if name.name in related_names or formula is None or formula.op is ops.SYMBOL:
        return statement
    return moved


def _normalize_list(response: Response) -> Response:
    return response._replace(
        value=response.value._replace(text=normalize_list(response.value.text, response.value.unit))
    )


def _adapt_to_key(key: Key, response: Response) -> Response:
    value = response.value
    may_be_family = (value.text.endswith(")") and not value.text.islower()) or "chi" in value.text or "χ" in value.text
    has_tilde = "sim" in key.reference or "~" in key.reference
    if may_be_family and not has_tilde and (named := infer_distribution(response)) != response:
        reference, function = parse_key(key)[1].reference, try_parse(value.text)  # Beta(a, b) is a function too
        has_point = function is None or get_free_symbols(reference) - get_free_symbols(function)
        if has_point and reference.op not in COMPOUND_OPS:
            return named
    may_be_list = value.unit or re.search(_LIST_NOTATION, value.text)
    if may_be_list and parse_key(key)[1].reference.op in (ops.TUPLE, ops.INTERVAL):
        return _normalize_list(response)
    if " to " in value.text and ":" in key.reference:
        return response._replace(value=value._replace(text=value.text.replace(" to ", ":")))
    return response


def _select_named_parts(
    key: Key, steps: Sequence[Statement], last_response: Response, given_names: frozenset[str]
) -> Selection | None:
    """Return the statements that give the parts of a list, if each has its own label and a single value."""
    problem, pair = parse_key(key)
    labels = [get_label(statement, given_names) for statement in steps]
    indices = _find_part_indices(problem.reference.part_labels, labels)
    indices = indices or list(range(len(steps)))[-len(pair.reference.args) :]
    if len({label.text for index in indices if (label := labels[index])}) < len(pair.reference.args):
        return None
    statements = [steps[index] for index in indices]
    with suppress(Unreadable):
        last_pair = next(JointProblem.from_response(key, last_response).iterate_pairs(last_response))
        if last_pair.answer.op in COMPOUND_OPS:
            return None
    if any(statement.role == Role.ALTERNATIVE for statement in statements):
        raise ReviewRequired('it offers several answers, joined by "or"')
    if indices[-1] != len(steps) - 1:
        raise ReviewRequired("it goes on after the values that are asked for")
    response = combine_parts([build_response(statement, given_names) for statement in statements])
    return Selection(
        response, tuple(statements), tuple(step for index, step in enumerate(steps) if index not in indices)
    )


def _find_part_indices(expected_labels: Sequence[Label], labels: Sequence[Label | None]) -> list[int]:
    """Return the sorted indices of the last label that matches each of `expected_labels`; none if one is missing."""
    indices = []
    for expected in expected_labels:
        matches = [
            index for index, label in enumerate(labels) if label and match_labels(expected, label) == LabelMatch.SAME
        ]
        if not matches:
            return []
        indices.append(matches[-1])
    return sorted(indices)
