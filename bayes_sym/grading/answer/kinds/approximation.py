"""Accept a value that is not exact: one within the key's tolerance, or a formula whose decimals are rounded."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import suppress
from fractions import Fraction
from itertools import islice

from bayes_sym import numeric
from bayes_sym.core import ops
from bayes_sym.core.expr import Expr, number
from bayes_sym.core.functions import FUNCTIONS, Category
from bayes_sym.core.substitution import replace_subtree
from bayes_sym.core.traversal import get_nodes
from bayes_sym.grading.answer.key import MIN_DIGITS
from bayes_sym.grading.answer.kinds.base import Comparison, Pair
from bayes_sym.numeric.sampling.float_points import draw_float_point
from bayes_sym.verification import Decision, Verdict
from bayes_sym.verification.rounding import DecimalLiteral, is_constant, parse_decimal_literal

_WORKING_DIGITS = 40
_POINT_COUNT = 12
_MIN_POINT_COUNT = 4
_MAX_DECIMALS = 20
_MAX_RELATIVE_ERROR = Fraction(1, 50)  # beyond it, cancellation has left no reliable digit
_FLOAT_ERROR = 1e-9
_MARGIN = Fraction(1, 1000)  # in units of the last digit: a tie rounds up, but the next decimal is no truncation


def compare_within_tolerance(pair: Pair) -> Comparison | None:
    """Return the confirmation that two numbers differ by at most one of `pair.tolerances`, or `None`."""
    if not (is_constant(pair.reference) and is_constant(pair.answer)):
        return None
    absolute, relative = (Fraction(tolerance or 0) for tolerance in pair.tolerances)
    with suppress(numeric.EvaluationError):
        expected, actual = _evaluate(pair.reference), _evaluate(pair.answer)
        evaluation_error = abs(expected) / 10 ** (_WORKING_DIGITS - 5)  # the bound itself is within the tolerance
        if abs(expected - actual) <= max(absolute, relative * abs(expected)) + evaluation_error:
            return Comparison(Decision(Verdict.CHECKED, "it is within the tolerance"), pair, is_rounded=True)
    return None


def may_be_rounding_error(pair: Pair) -> bool:
    """Return whether one unit in the last digit of each long decimal covers the residual at a floating-point sample."""
    evaluate, residual = draw_float_point(pair.reference, pair.assumptions), pair.answer - pair.reference
    error, decimals = evaluate(residual), _find_decimals(residual)
    if len(decimals) > _MAX_DECIMALS:
        return False
    shifted = (replace_subtree(residual, part, number(item.value + item.unit)) for part, item in decimals.items())
    bound = 2 * sum(abs(evaluate(other) - error) for other in shifted) + _FLOAT_ERROR * abs(evaluate(pair.reference))
    return not abs(error) > bound  # true for NaN


def compare_rounded_formulas(pair: Pair) -> Comparison | None:
    """Return the confirmation that two formulas differ only by the rounding of their decimals, or `None`.

    A decimal that both sides have is data, and so exact. One in the reference counts as rounded only against a more
    precise decimal or an irrational constant.
    """
    if not may_be_rounding_error(pair):
        return None
    reference_decimals, answer_decimals = _find_decimals(pair.reference), _find_decimals(pair.answer)
    shared_values = {decimal.value for decimal in reference_decimals.values()}
    shared_values &= {decimal.value for decimal in answer_decimals.values()}
    rounded = {
        part: decimal
        for part, decimal in answer_decimals.items()
        if decimal.digits >= pair.digits and decimal.value not in shared_values
    }
    precision = max((decimal.digits for decimal in rounded.values()), default=0)
    if any(_is_irrational_constant(part) and part not in get_nodes(pair.reference) for part in get_nodes(pair.answer)):
        precision = _WORKING_DIGITS
    rounded_in_reference = {
        part: decimal
        for part, decimal in reference_decimals.items()
        if decimal.digits < precision and decimal.value not in shared_values
    }
    if not 0 < len(rounded) + len(rounded_in_reference) <= _MAX_DECIMALS or _has_pieces(pair):
        return None
    perturbations = [
        *(_perturb_decimal(part, decimal, 1 - _MARGIN) for part, decimal in rounded.items()),
        *(_perturb_decimal(part, decimal, Fraction(1, 2)) for part, decimal in rounded_in_reference.items()),
    ]
    if _is_explained_everywhere(pair, perturbations):
        return Comparison(Decision(Verdict.CHECKED, "its decimals are rounded"), pair, is_rounded=True)
    return None


def _find_decimals(expr: Expr) -> dict[Expr, DecimalLiteral]:
    literals = ((part, parse_decimal_literal(part)) for part in get_nodes(expr) if part.op is ops.NUMBER and part.name)
    return {part: decimal for part, decimal in literals if decimal and decimal.digits >= MIN_DIGITS}


def _is_irrational_constant(expr: Expr) -> bool:
    return expr.op in (ops.CALL, ops.CONSTANT) and is_constant(expr)


def _has_pieces(pair: Pair) -> bool:
    """Return whether either side has a kink or a jump, which a few sample points may miss."""
    return any(
        part.op is ops.CALL and FUNCTIONS[part.name].category == Category.PIECEWISE and not is_constant(part)
        for side in (pair.reference, pair.answer)
        for part in get_nodes(side)
    )


def _perturb_decimal(part: Expr, decimal: DecimalLiteral, upward_units: Fraction) -> tuple[Expr, Expr, Expr]:
    """Return `part` with the least and the greatest value that it may stand for."""
    low = decimal.value - decimal.unit * (Fraction(1, 2) + _MARGIN)
    return part, number(low), number(decimal.value + decimal.unit * upward_units)


def _is_explained_everywhere(pair: Pair, perturbations: list[tuple[Expr, Expr, Expr]]) -> bool:
    """Return whether, at each sample point, `perturbations` can cancel the residual, to first order."""
    residual = pair.answer - pair.reference
    is_number = is_constant(residual)
    points: Iterable[numeric.Point] = [{}] if is_number else numeric.sample_points((residual,), pair.assumptions)
    passing_count = accurate_count = 0
    for point in islice(points, _POINT_COUNT):
        try:
            expected = _evaluate(pair.reference, point)
        except numeric.EvaluationError:
            continue
        try:
            error = low = high = _evaluate(residual, point)
            for part, *bounds in perturbations:
                changes = [_evaluate(replace_subtree(residual, part, bound), point) - error for bound in bounds]
                changes.append(Fraction(0))
                low, high = low + min(changes), high + max(changes)
        except numeric.EvaluationError:
            return False
        if not low <= 0 <= high:
            return False
        passing_count += 1
        accurate_count += abs(error) <= _MAX_RELATIVE_ERROR * abs(expected)
    return passing_count >= (1 if is_number else _MIN_POINT_COUNT) and 2 * accurate_count >= passing_count


def _evaluate(expr: Expr, point: numeric.Point | None = None) -> Fraction:
    return numeric.to_fraction(numeric.approximate(expr, point or {}, digits=_WORKING_DIGITS))
