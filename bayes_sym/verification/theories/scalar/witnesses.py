"""Render a numeric counterexample as a sentence that a reader can verify by hand."""

from bayes_sym import numeric
from bayes_sym.core import ops
from bayes_sym.core.expr import Expr
from bayes_sym.numeric.counterexamples.comparison import Comparison, get_varying_symbols
from bayes_sym.numeric.counterexamples.formatting import describe_point, format_assignments, list_assignments
from bayes_sym.numeric.counterexamples.tester import Counterexample
from bayes_sym.numeric.values import Value
from bayes_sym.printing import to_text
from bayes_sym.runtime.precision import working_precision
from bayes_sym.verification.decision import Witness

_SIDE_NAMES = ("left", "right")
_MAX_DIGITS = 18


def build_witness(claim: Expr, assumptions: tuple[Expr, ...], counterexample: Counterexample) -> Witness:
    """Return the point of `counterexample` with the formatted values of both sides of `claim`."""
    (pairs, where), detail = describe_point(counterexample.point, claim), counterexample.detail
    if not isinstance(detail, Comparison):
        left, right, clause, kind = _describe_missing_value(claim, assumptions, counterexample.point, detail)
        return Witness(pairs, where, left, right, build_sentence(where, clause), kind)
    left, right, remark = format_distinct_values(detail.left, detail.right)
    if detail.second_point is not None:
        variables = get_varying_symbols(assumptions)
        second_point = format_assignments(
            tuple(pair for pair in list_assignments(detail.second_point, variables) if pair[0] in variables)
        )
        quantity = "ratio" if claim.op is ops.PROPTO else "difference"
        clause = f"the {quantity} of the sides is {left}, but at {second_point} it is {right}{remark}"
        return Witness(pairs, where, left, right, build_sentence(where, clause), "ratio")
    if claim.op is ops.PROPTO:
        remark = ", and the constant factor may not be 0"
    if left == right and not remark:
        clause = f"both sides are {left}"
    else:
        qualifier = "without the terms that the sides share, " if detail.cancelled else ""
        clause = f"{qualifier}the left side is {left} and the right side is {right}{remark}"
    return Witness(pairs, where, left, right, build_sentence(where, clause))


def build_sentence(where: str, clause: str) -> str:
    """Return `clause` as a sentence, prefixed with the point `where` unless that is empty."""
    return f"At {where}, {clause}." if where else f"{clause[0].upper()}{clause[1:]}."


def format_distinct_values(left: Value, right: Value) -> tuple[str, str, str]:
    """Format two values with enough digits to distinguish them.

    The third item is empty, or states the difference if `_MAX_DIGITS` digits do not show it.
    """
    for digits in range(6, _MAX_DIGITS + 1, 3):
        texts = numeric.format_value(left, digits), numeric.format_value(right, digits)
        # Two fractions, or two decimals, differ if their texts do. Otherwise the fraction is rounded first.
        are_comparable = "." not in "".join(texts) or (type(left) is not tuple and "." in texts[0] and "." in texts[1])
        if texts[0] != texts[1] and (
            are_comparable or numeric.format_decimal(left, digits) != numeric.format_decimal(right, digits)
        ):
            return *texts, ""
    texts = numeric.format_value(left), numeric.format_value(right)
    if type(left) is tuple:
        return *texts, ""
    with working_precision(128):
        difference = abs(left - right)
    return *texts, f"; they differ by {numeric.format_decimal(difference, 3)}" if difference > 0 else ""


def _describe_missing_value(
    claim: Expr, assumptions: tuple[Expr, ...], point: numeric.Point, failure: numeric.EvaluationError
) -> tuple[str, str, str, str]:
    """Return the left text, right text, clause and witness kind for a side that is undefined or diverges."""
    texts = ["undefined", "undefined"]
    other_side = 1 - failure.side
    try:
        texts[other_side] = numeric.format_value(
            numeric.approximate(claim.args[other_side], point, assumptions, digits=8)
        )
    except numeric.EvaluationError:
        texts[other_side] = "unknown"
    left, right = texts
    if not isinstance(failure, numeric.DivergenceError):
        return left, right, f"the left side is {left}, but the right side is undefined: {failure.reason}", "undefined"
    source = failure.source_expr
    kind = "optimum" if source is not None and source.op in (ops.ARGMAX, ops.ARGMIN) else "diverges"
    subject = f"the {_SIDE_NAMES[failure.side]} side" if source is None or source in claim.args else to_text(source)
    return left, right, f"{subject} has no value: {failure.reason}", kind
