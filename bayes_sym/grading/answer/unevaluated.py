"""Find an integral, limit, derivative, optimum or series that an answer leaves unevaluated."""

from __future__ import annotations

from bayes_sym.core import ops
from bayes_sym.core.traversal import get_nodes, summarize_nodes
from bayes_sym.grading.answer.kinds.base import Pair

_OPERATOR_NAMES: dict[str, str] = {
    ops.INTEGRAL: "an integral",
    ops.LIMIT: "a limit",
    ops.DERIVATIVE: "a derivative",
    ops.GRADIENT: "a gradient",
    ops.SUM: "a sum",
    ops.PRODUCT: "a product",
    ops.ARGMAX: "an argmax",
    ops.ARGMIN: "an argmin",
}
_MAX_LISTED_TERMS = 6  # a sum of so few terms only abbreviates them


def find_unevaluated_operator(pair: Pair, *, strict: bool) -> str:
    """Return the name of an unevaluated operator in `pair.answer`, or an empty string.

    A sum over the data is a closed form. If `strict`, a product over the data is one only if the reference has a
    product. Otherwise it always is, and so is any operator that the reference has too.
    """
    if summarize_nodes(pair.answer).operators.isdisjoint(_OPERATOR_NAMES):
        return ""
    reference_ops = summarize_nodes(pair.reference).operators
    for operator in (part for part in get_nodes(pair.answer) if part.op in _OPERATOR_NAMES):
        may_range_over_data = operator.op is ops.SUM or (
            operator.op is ops.PRODUCT and (not strict or ops.PRODUCT in reference_ops)
        )
        if may_range_over_data and any(part.op is ops.INDEX for part in get_nodes(operator)):
            continue
        has_few_terms = operator.op is ops.SUM and all(bound.op is ops.NUMBER for bound in operator.args[-2:])
        if not strict and has_few_terms and operator.args[-1].p - operator.args[-2].p < _MAX_LISTED_TERMS:
            continue
        if strict or operator.op not in reference_ops:
            return _OPERATOR_NAMES[operator.op]
    return ""
