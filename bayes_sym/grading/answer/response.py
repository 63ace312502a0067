"""The typed form of a final answer or of a reference: a value, and everything that is written around it."""

from __future__ import annotations

import re
from collections.abc import Sequence
from string import ascii_letters
from typing import NamedTuple

from bayes_sym.core import ops
from bayes_sym.grading.answer.results import ReviewRequired
from bayes_sym.grading.answer.syntax.clauses import INEQUALITIES, split_clauses
from bayes_sym.grading.answer.syntax.labels import Label, parse_label, parse_phrase, try_parse
from bayes_sym.grading.answer.syntax.remarks import parse_remark
from bayes_sym.grading.answer.syntax.statements import Statement
from bayes_sym.grading.answer.syntax.values import Value, extract_value

_SQUARE = r"(?:\^\{?2\}?|²| squared)$"
_FUNCTION_NAMES = frozenset("B C E I P Cov Phi Var".split())


class Response(NamedTuple):
    value: Value
    labels: tuple[Label, ...] = ()  # from the first side, the heading and the remarks, in that order
    part_labels: tuple[Label, ...] = ()  # one for each part of a list, if they are named
    left_side: str = ""  # the side before the value, if "=" joins them
    condition: str = ""
    sign_claim: str = ""  # ">" if the value is followed by "> 0"


def build_response(statement: Statement, given_names: frozenset[str], *, as_relation: bool = False) -> Response:
    """Return the response that `statement` gives. Raise `ReviewRequired` if some of its text is not understood.

    `given_names` are the symbols of the reference. With `as_relation`, a last equation is itself the value.
    """
    annotations = parse_annotations(statement)
    sides, relations = statement.sides, statement.relations
    if not relations:
        return Response(extract_value(statement), annotations, condition=statement.condition)
    if not as_relation and len(sides) > 2 and ends_with_sign_claim(statement) and relations[-2] not in INEQUALITIES:
        chain = statement._replace(sides=sides[:-1], relations=relations[:-1])
        return build_response(chain, given_names)._replace(sign_claim=relations[-1])
    if relations[-1] not in INEQUALITIES and INEQUALITIES.intersection(relations):
        raise ReviewRequired("it gives only a bound")
    if relations[-1] in INEQUALITIES or (as_relation and relations[-1] == ops.EQ and sides[-2]):
        return _build_relation(statement, annotations, given_names)
    label = parse_label(sides[0], given_names) if sides[0] else None
    is_working = not sides[0] or label or try_parse(extract_value(statement, 0).text.replace(":", "/"))
    if not is_working:
        raise ReviewRequired(f"'{sides[0][:60]}' is neither a label nor a formula")
    left_side = sides[-2] if relations[-1] == ops.EQ else ""
    part_labels = _parse_part_labels(sides[0], given_names) if label and "," in sides[0] else ()
    labels = (label, *annotations) if label and not part_labels else annotations
    if relations[-2:] == (ops.EQ, ops.DISTRIBUTED_AS) and (second_label := parse_label(sides[-2], given_names)):
        labels = (*labels, second_label)
    return Response(extract_value(statement), labels, part_labels, left_side, statement.condition)


def combine_parts(parts: Sequence[Response]) -> Response:
    """Return `mu = a, sigma = b` as the tuple (a, b) with named parts."""
    if any(part.condition or part.sign_claim or part.value.relation not in (ops.EQ, ops.APPROX) for part in parts):
        raise ReviewRequired("one of its parts is more than a name and a value")
    if not all(part.labels for part in parts):
        raise ReviewRequired("one of its parts is not an equation")
    units = {part.value.unit for part in parts}
    if len(units) == 2 and {re.sub(_SQUARE, "", unit) for unit in units} == {min(units)}:  # a mean and a variance
        units = {""}
    if len(units) > 1:
        raise ReviewRequired("its parts have different units")
    text = "(" + ", ".join(part.value.text for part in parts) + ")"
    return Response(Value(text, unit=units.pop()), part_labels=tuple(part.labels[0] for part in parts))


def infer_distribution(response: Response) -> Response:
    """Return `response` as a distribution if its value names one, or a mixture, without a ~ in front."""
    if response.value.relation == ops.DISTRIBUTED_AS:
        return response
    text = response.value.text
    heads = [head.removesuffix("\\left").rstrip("} ") for head in text.split("(")[:-1]]
    names = {head[len(head.rstrip(ascii_letters)) :] for head in heads} - _FUNCTION_NAMES
    is_capitalized = any(name[:1].isupper() and (name != "Gamma" or "," in text) for name in names)
    if not is_capitalized and not text.startswith(
        ("\\chi", "chi", "χ", "t_", "U[", "Unif", "\\text{U", "\\text{Inv", "\\text{Scale")
    ):
        return response
    from bayes_sym.grading.answer.notation.compound import is_named_distribution

    value = response.value._replace(relation=ops.DISTRIBUTED_AS)
    return response._replace(value=value, left_side="") if is_named_distribution(text) else response


def ends_with_sign_claim(statement: Statement) -> bool:
    return bool(statement.relations) and statement.relations[-1] in INEQUALITIES and statement.sides[-1] == "0"


def parse_annotations(statement: Statement) -> tuple[Label, ...]:
    """Return the heading and the remarks of `statement` as labels. Raise `ReviewRequired` for other prose."""
    parsed = (
        [(statement.heading, parse_label(statement.heading) or parse_phrase(statement.heading))]
        if statement.heading
        else []
    )
    parsed += [(remark, parse_remark(remark)) for remark in statement.remarks]
    labels = []
    for text, label in parsed:
        if label is None:
            raise ReviewRequired(f"the words '{text[:60]}' are not understood")
        labels.append(label)
    return tuple(labels)


def _build_relation(statement: Statement, labels: tuple[Label, ...], given_names: frozenset[str]) -> Response:
    """Return the last equation, or the last run of inequalities, as the value."""
    sides, relations = statement.sides, statement.relations
    start = len(relations) - 1
    while start and relations[start] in INEQUALITIES and relations[start - 1] in INEQUALITIES:
        start -= 1
    links = (f" {relation} {side}" for relation, side in zip(relations[start:], sides[start + 1 :], strict=True))
    if len(sides) - start == 3 and (middle := parse_label(sides[-2], given_names)):  # a < θ < b
        labels = (middle, *labels)
    return Response(Value(sides[start] + "".join(links)), labels, condition=statement.condition)


def _parse_part_labels(text: str, given_names: frozenset[str]) -> tuple[Label, ...]:
    """Return the labels in `(μ, σ²)`, or nothing if `text` is not a list of labels."""
    tree = try_parse(text)
    if tree is None or tree.op not in (ops.TUPLE, ops.INTERVAL):
        return ()
    content = text.removeprefix("\\left")
    content = content[1:-1].removesuffix("\\right") if content[0] in "([" else content
    labels = [parse_label(clause.text.strip(), given_names) for clause in split_clauses(content)]
    if None in labels or len(labels) != len(tree.args):
        raise ReviewRequired(f"the names in '{text[:60]}' are not understood")
    return tuple(filter(None, labels))
