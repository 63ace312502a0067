"""Apply the labels of an answer to its value: match named parts, and solve a label such as `1/λ` for its symbol."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import permutations, product
from typing import NamedTuple

from bayes_sym.core import ops
from bayes_sym.core.expr import Expr, call, node, symbol
from bayes_sym.core.functions import MOMENTS
from bayes_sym.core.matrices import has_matrices
from bayes_sym.core.names import GREEK, split_name
from bayes_sym.core.substitution import create_fresh_symbol, replace_subtree, substitute
from bayes_sym.core.traversal import get_free_symbols, summarize_nodes
from bayes_sym.grading.answer.kinds.base import COMPOUND_OPS, RELATION_OPS, STRUCTURED_OPS, Pair, decide_claim, is_set
from bayes_sym.grading.answer.response import Response
from bayes_sym.grading.answer.results import ReviewRequired
from bayes_sym.grading.answer.syntax.labels import (
    PLACEHOLDER,
    SCALE_NAMES,
    STATISTICS,
    Label,
    LabelMatch,
    get_conventional_role,
    match_labels,
    try_parse,
)
from bayes_sym.runtime.errors import InputError

_MAX_PERMUTED_PARTS = 4
_ORDERED_NAME = rf"(?:[A-Za-z]|{'|'.join(GREEK)})(?:_\w+| = [\d./]+)?"
_UNMATCHED_NAMES = "its names could not be matched with the key's"
_SQUARE, _INVERSE = PLACEHOLDER**2, PLACEHOLDER**-1


class Candidate(NamedTuple):
    """One way to compare the answer with the reference. A `review_reason` turns a confirmation into `undecided`."""

    pair: Pair
    review_reason: str = ""


def apply_labels(pair: Pair, reference: Response, answer: Response) -> Iterable[Candidate]:
    """Return the comparisons that the labels allow, the preferred one first. The answer is wrong if all fail."""
    if answer.part_labels:
        return _match_parts(pair, reference.part_labels, answer.part_labels)
    if (
        pair.reference.op in RELATION_OPS
        or is_set(pair.reference)
        and pair.answer.op in RELATION_OPS
        or not (answer.labels or answer.left_side)
    ):
        return [Candidate(pair)]
    if pair.reference.op is ops.DISTRIBUTION:
        reference, answer = _select_shared_variable(reference, answer)
    expected = reference.labels[0] if reference.labels else None
    if expected and answer.labels and _is_other_parameter_name(expected, answer.labels[0], pair):
        answer = answer._replace(labels=(answer.labels[0]._replace(variable=expected.variable), *answer.labels[1:]))
    if expected and (equations := _convert_to_equations(pair, expected, answer, only_implicit=True)):
        return [Candidate(equations)]
    if expected and (implicit := _match_implicit_equation(pair, expected, answer)):
        return [Candidate(implicit)]
    conflict = _describe_conflict(reference.labels, answer.labels, pair.reference.op is ops.DISTRIBUTION)
    actual = answer.labels[0] if answer.labels else None
    if expected and actual and match_labels(expected, actual) == LabelMatch.SAME:
        if value := _convert_value(pair.answer, actual, expected, pair):
            return [Candidate(pair._replace(answer=value), conflict)]
        if densities := _change_variable(pair, expected, actual):
            return [Candidate(densities, conflict)]
        if equations := _convert_to_equations(pair, expected, answer, only_implicit=False):
            return [Candidate(equations, conflict)]
        raise ReviewRequired(f"it gives {actual.text}, which could not be converted to what is asked for")
    if actual and actual.is_symbol and actual.transform:
        return _apply_unmatched_label(pair, actual, conflict, is_reference_labelled=expected is not None)
    return [Candidate(pair, conflict)]


def _match_implicit_equation(pair: Pair, expected: Label, answer: Response) -> Pair | None:
    """Compare another form of a key such as `m = tanh(a m)`, whose right side alone says nothing."""
    if answer.labels or not answer.left_side or expected.variable not in get_free_symbols(pair.reference):
        return None
    variable, left = symbol(expected.variable), try_parse(answer.left_side)
    if left is None or variable.name not in get_free_symbols(left) or try_parse(expected.text) != variable:
        return None
    from bayes_sym.grading.answer.kinds.fixed_point import match_fixed_point

    if equivalent := match_fixed_point(pair, variable, left):
        return equivalent
    raise ReviewRequired(f"it and the key are both equations that are not solved for {variable.name}")


def _is_other_parameter_name(expected: Label, actual: Label, pair: Pair) -> bool:
    """Return whether one label has θ, the generic name of a parameter, and the other a name that the problem lacks."""
    names = {expected.variable, actual.variable}
    used_names = set().union(*map(get_free_symbols, (pair.reference, pair.answer, *pair.assumptions)))
    other_names = ("p", "pi", "lambda", "mu") if pair.reference.op is ops.DISTRIBUTION else ("p", "pi")  # θ may be 1/λ
    is_generic = "theta" in names and not names.isdisjoint(other_names)
    return is_generic and actual.variable not in used_names and expected.transform == actual.transform


def _select_shared_variable(reference: Response, answer: Response) -> tuple[Response, Response]:
    """Of the two names in `τ = 1/σ² ~ ...`, keep the one that the other response uses."""
    for expected, actual in product(reference.labels, answer.labels):
        if expected.is_symbol and actual.is_symbol and match_labels(expected, actual) == LabelMatch.SAME:
            expected_phrases = tuple(label for label in reference.labels if not label.is_symbol)
            actual_phrases = tuple(label for label in answer.labels if not label.is_symbol)
            return reference._replace(labels=(expected, *expected_phrases)), answer._replace(
                labels=(actual, *actual_phrases)
            )
    return reference, answer


def _describe_conflict(expected_labels: Sequence[Label], actual_labels: Sequence[Label], is_distribution: bool) -> str:
    for expected, actual in product(expected_labels, actual_labels):
        is_density = expected.is_symbol and actual.function in ("p", "P") and actual.variable == expected.variable
        is_prior_moment = actual.function in ("E", "Var") and expected.is_conditional and not actual.is_conditional
        is_other_quantity = (is_density or is_prior_moment) and not is_distribution
        is_prior = actual.qualifier == "prior" and expected.is_conditional and expected.function not in ("E", "Var")
        if is_other_quantity or is_prior or match_labels(expected, actual) == LabelMatch.DIFFERENT:
            return f"it is labelled {actual.text}, which is not the quantity that the key names"
        if actual.is_phrase and actual.text.lower() != actual.statistic:
            from bayes_sym.grading.answer.syntax.descriptions import describe_conflict

            if conflict := describe_conflict(expected, actual.text):
                return conflict
    return ""


def _apply_unmatched_label(
    pair: Pair, label: Label, conflict: str, *, is_reference_labelled: bool
) -> Iterator[Candidate]:
    """Handle `1/λ = ...` where the key does not say whether λ or 1/λ is asked for."""
    if label.is_plain_name:
        yield Candidate(pair, conflict)  # the label is solved only if this candidate is refuted
    reason = conflict or f"it gives {label.text}, and the key does not say which quantity is asked for"
    solution = _convert_value(pair.answer, label, label._replace(transform=None), pair)
    solved = [Candidate(pair._replace(answer=solution), reason)] if solution else []
    if label.is_plain_name:
        yield from solved
        return
    if not solved:
        raise ReviewRequired(f"its last equation is not solved for {label.variable}")
    if not is_reference_labelled and label.transform and get_free_symbols(label.transform) == {PLACEHOLDER.name}:
        solved = [solved[0]._replace(review_reason="")]
    yield from (*solved, Candidate(pair, reason))


def _convert_value(value: Expr, source: Label, target: Label, pair: Pair) -> Expr | None:
    """Given that `source` equals `value`, return the value of `target`, or `None` if that is not determined."""
    source, target = _read_digit_as_square(source, target), _read_digit_as_square(target, source)
    if source.transform == target.transform:
        return value
    if value.op in STRUCTURED_OPS or _find_variable_names(value, source, pair):
        return None
    quantity = _solve_label(source, value, pair) if source.transform else value
    return replace_subtree(target.transform, PLACEHOLDER, quantity) if quantity and target.transform else quantity


def _read_digit_as_square(label: Label, other: Label) -> Label:
    """Return a label such as `sigma2` as σ², unless `other`, its counterpart, has the subscript 2 too."""
    is_square = label.qualifier in ("2", "sq") and label.variable in SCALE_NAMES and other.qualifier != label.qualifier
    if not is_square or re.search(r"_\{?2|₂", label.text):
        return label
    return label._replace(qualifier="", transform=replace_subtree(label.transform or PLACEHOLDER, PLACEHOLDER, _SQUARE))


def _change_variable(pair: Pair, expected: Label, actual: Label) -> Pair | None:
    """Return the densities of `expected` under both distributions, where the answer's is that of `actual`.

    Return `None` unless both are continuous, and one label is a one-to-one function of the other.
    """
    if pair.reference.op is not ops.DISTRIBUTION or pair.answer.op is not ops.DISTRIBUTION or pair.answer_support:
        return None
    from bayes_sym.grading.answer.kinds.distribution import build_density_and_support
    from bayes_sym.grading.answer.kinds.relation import check_implication

    point = create_fresh_symbol("t", pair.reference, pair.answer, *pair.assumptions)
    with suppress(InputError):
        density, support = build_density_and_support(pair, pair.reference, point)
        pair = pair._replace(assumptions=(*pair.assumptions, *support))
        image = _convert_value(point, expected, actual, pair)
        if image is None or _convert_value(image, actual, expected, pair) is None:
            return None
        image_density, image_support = build_density_and_support(pair, pair.answer, image)
        if all(item.op is not ops.INTEGER for item in support) and check_implication(
            (), image_support, pair.assumptions
        ):
            return pair._replace(
                reference=density, answer=image_density * call("abs", node(ops.DERIVATIVE, image, point))
            )
    return None


def _solve_label(label: Label, value: Expr, pair: Pair) -> Expr | None:
    """Return the only value of the labelled quantity at which `label.transform` equals `value`."""
    from bayes_sym.algebra.solving import find_roots

    transform = label.transform or PLACEHOLDER
    if has_matrices(value, *pair.assumptions) and transform == _INVERSE:
        return value**-1
    right_side = create_fresh_symbol("v", transform)  # solve with a symbol, so that decimals in `value` stay as typed
    roots = find_roots(transform - right_side, PLACEHOLDER, use_sympy=False)
    is_positive = label.variable in SCALE_NAMES or node(ops.GT, symbol(label.variable), 0) in pair.assumptions
    if not roots or (len(roots) > 1 and not is_positive):
        return None
    root = substitute(roots[0], {right_side.name: value})
    try:
        decision = decide_claim(node(ops.EQ, replace_subtree(transform, PLACEHOLDER, root), value), pair.assumptions)
    except InputError:  # the root is defined nowhere
        return None
    return root if decision.is_confirmed else None


def _find_variable_names(expr: Expr, label: Label, pair: Pair) -> set[str]:
    """Return the symbols in `expr` that are the variable of `label`, with or without an accent."""
    names = get_free_symbols(expr) - get_free_symbols(pair.reference) if label.is_symbol else set()
    parts = {name: split_name(name) for name in names}
    return {
        name for name in names if parts[name].base == label.variable and parts[name].subscript in ("", label.qualifier)
    }


def _convert_to_equations(pair: Pair, expected: Label, answer: Response, *, only_implicit: bool) -> Pair | None:
    """Return both sides as equations in the reference's variable, or `None` if the answer is no such equation.

    With `only_implicit`, the answer must have the variable in its value, or in a left side that is not a label.
    """
    left = try_parse(answer.left_side) if answer.left_side and expected.is_symbol else None
    if left is None or pair.relation != ops.EQ or {pair.reference.op, pair.answer.op} & STRUCTURED_OPS:
        return None
    if not summarize_nodes(left).names.isdisjoint(MOMENTS):  # a general formula, such as E[θ] + Cov(θ, X)/Var(X) ...
        return None
    is_left_a_label = any(label.text == answer.left_side for label in answer.labels)
    equation = node(ops.EQ, left, pair.answer)
    searched = pair.answer if only_implicit and is_left_a_label else equation
    if not _find_variable_names(searched, expected, pair):
        return None
    variable = symbol(expected.variable)
    renaming = dict.fromkeys(_find_variable_names(equation, expected, pair), variable)
    reference = node(ops.EQ, replace_subtree(expected.transform or PLACEHOLDER, PLACEHOLDER, variable), pair.reference)
    return pair._replace(reference=reference, answer=substitute(equation, renaming))


def _match_parts(pair: Pair, expected_labels: Sequence[Label], actual_labels: Sequence[Label]) -> list[Candidate]:
    """Order the parts of the answer by name. If the names do not determine the order, every order is a candidate."""
    parts = pair.answer.args
    if pair.answer.op not in COMPOUND_OPS or len(parts) != len(actual_labels):
        raise ReviewRequired("it does not have one value for each name")
    indices = [_find_same_label(expected, actual_labels) for expected in expected_labels]
    unmatched = [index for index in range(len(parts)) if index not in indices]
    if indices.count(-1) == len(unmatched) == 1 and len(indices) > 1:  # the last part, by elimination
        position, label = indices.index(-1), actual_labels[unmatched[0]]
        is_compatible = match_labels(expected_labels[position], label) == LabelMatch.UNRELATED
        indices[position] = (
            unmatched[0] if is_compatible and label.transform == expected_labels[position].transform else -1
        )
    if len(indices) == len(parts) and all(map(_may_abbreviate, actual_labels, expected_labels)) and max(indices) < 0:
        return [Candidate(pair), *_list_other_orders(pair, parts)]
    expected_roles, roles = ([*map(get_conventional_role, labels)] for labels in (expected_labels, actual_labels))
    if -1 in indices and all(roles) and sorted(set(roles)) == sorted(expected_roles) and len(set(roles)) == len(roles):
        return [
            Candidate(pair._replace(answer=pair.answer.with_args(parts[roles.index(role)] for role in expected_roles)))
        ]
    if sorted(indices) == list(range(len(parts))):
        values = [
            _convert_value(parts[index], actual_labels[index], expected, pair)
            for index, expected in zip(indices, expected_labels, strict=True)
        ]
        if None in values:
            raise ReviewRequired("one of its parts could not be converted to what is asked for")
        return [Candidate(pair._replace(answer=pair.answer.with_args(filter(None, values))))]
    if not all(label.is_plain_name for label in actual_labels):
        raise ReviewRequired("one of its parts is not solved for its variable")
    is_interval = pair.reference.op is ops.INTERVAL
    has_summary = is_interval and any(label.statistic not in ("", "lower", "upper") for label in actual_labels)
    order = [] if expected_labels or has_summary else _find_conventional_order(actual_labels)
    parts = tuple(parts[index] for index in order) or parts
    if not order and len(parts) > _MAX_PERMUTED_PARTS:
        raise ReviewRequired(_UNMATCHED_NAMES)
    preferred = Candidate(pair._replace(answer=pair.answer.with_args(parts)), "" if order else _UNMATCHED_NAMES)
    return [preferred, *_list_other_orders(pair, parts)]


def _list_other_orders(pair: Pair, parts: Sequence[Expr]) -> list[Candidate]:
    orders = list(permutations(parts))[1:] if len(parts) <= _MAX_PERMUTED_PARTS else []
    return [Candidate(pair._replace(answer=pair.answer.with_args(order)), _UNMATCHED_NAMES) for order in orders]


def _may_abbreviate(actual: Label, expected: Label) -> bool:
    """Return whether `actual` is a symbol without a conventional meaning, where the key has the word `expected`."""
    is_free_symbol = actual.is_symbol and not actual.transform and actual.variable not in (*SCALE_NAMES, "mu")
    return expected.is_phrase and is_free_symbol and not actual.statistic


def _find_same_label(expected: Label, labels: Sequence[Label]) -> int:
    """Return the index of the only label that names the same quantity as `expected`, or -1."""
    indices = [index for index, label in enumerate(labels) if match_labels(expected, label) == LabelMatch.SAME]
    return indices[0] if len(indices) == 1 else -1


def _find_conventional_order(labels: Sequence[Label]) -> list[int]:
    """Return the indices of `labels` in the order that an unnamed reference implies; none if two are the same.

    The mean precedes the variance, α precedes β, and H_1 precedes H_2. Words such as "rain" have no order of their own.
    """
    ranks: list[tuple[int | str, ...]]
    if all(label.statistic for label in labels):
        ranks = [(list(STATISTICS).index(label.statistic),) for label in labels]
    elif all(re.fullmatch(_ORDERED_NAME, label.variable) for label in labels):
        greek_ranks = {name: rank for rank, name in enumerate(GREEK)}
        names = [
            re.sub(r"\d+", lambda digits: digits[0].zfill(9), label.variable + label.qualifier) for label in labels
        ]
        ranks = [(greek_ranks.get(label.variable, -1), name) for label, name in zip(labels, names, strict=True)]
    else:
        is_distinct = len({label.text for label in labels}) == len(labels)
        is_ordered = any(label.statistic for label in labels) or re.search(r"\bnot?\b|¬|\^\{?c", labels[0].text)
        return list(range(len(labels))) if is_distinct and not is_ordered else []
    return sorted(range(len(ranks)), key=ranks.__getitem__) if len(set(ranks)) == len(ranks) else []
