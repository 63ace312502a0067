"""Combine statements such as `x = 2 or x = 3`, or `z < -c or z > c`, into one set of solutions."""

from __future__ import annotations

from collections.abc import Sequence

from bayes_sym.grading.answer.response import Response, build_response
from bayes_sym.grading.answer.results import ReviewRequired
from bayes_sym.grading.answer.syntax.labels import parse_label
from bayes_sym.grading.answer.syntax.statements import Role, Statement
from bayes_sym.grading.answer.syntax.values import Value


def count_final_solutions(steps: Sequence[Statement], given_names: frozenset[str]) -> int:
    """Return how many of the last `steps` give solutions: joined by "or", or values of one symbol in a row."""
    count = 1
    while count < len(steps):
        earlier, later = steps[-count - 1], steps[-count]
        variable = _get_variable(earlier, given_names)
        is_value = bool(variable) and not set("±,{∪").intersection(
            earlier.sides[-1].replace("frac{", "").replace("}{", "")
        )
        if later.role != Role.ALTERNATIVE and not (is_value and variable == _get_variable(later, given_names)):
            break
        count += 1
    return count


def _get_variable(statement: Statement, given_names: frozenset[str]) -> str:
    """Return the symbol that `statement` is solved for, or an empty string."""
    is_equation = statement.relations and set(statement.relations) <= {"=", "approx"}
    label = parse_label(statement.sides[0], given_names) if is_equation and statement.sides[0] else None
    return label.variable if label and label.is_symbol and not label.transform else ""


def combine_solutions(statements: Sequence[Statement], given_names: frozenset[str]) -> Response:
    """Return the union of `statements` as one response."""
    parts = [build_response(statement, given_names) for statement in statements]
    if any(part.condition or part.sign_claim or part.value.unit != parts[0].value.unit for part in parts):
        raise ReviewRequired("one of its solutions is more than a value or an inequality")
    labels = [part.labels[0] for part in parts if part.labels and part.left_side]
    is_unsolved = any(part.left_side and not part.labels for part in parts) or any(label.transform for label in labels)
    if is_unsolved or len({label.variable for label in labels}) > 1:
        raise ReviewRequired("its solutions are not all solved for one symbol")
    text = "{" + ", ".join(part.value.text for part in parts) + "}"
    return Response(Value(text, unit=parts[0].value.unit), tuple(label._replace(qualifier="") for label in labels[:1]))
