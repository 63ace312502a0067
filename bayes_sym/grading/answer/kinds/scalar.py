"""A single number or formula, which may be rounded."""

from __future__ import annotations

from contextlib import suppress
from itertools import islice

from bayes_sym import numeric
from bayes_sym.core import ops
from bayes_sym.core.expr import Expr, get_rational_value, node
from bayes_sym.core.functions import MOMENTS
from bayes_sym.core.traversal import summarize_nodes
from bayes_sym.grading.answer.key import MIN_DIGITS
from bayes_sym.grading.answer.kinds.base import (
    COMPOUND_OPS,
    Comparator,
    Comparison,
    Kind,
    Pair,
    decide_claim,
    make_refuted,
    make_undecided,
)
from bayes_sym.runtime.timeouts import get_remaining_seconds
from bayes_sym.verification import Verdict
from bayes_sym.verification.rounding import check_rounding, is_constant, parse_decimal_literal

_SIGN_SAMPLE_COUNT = 2
_FLOAT_DIGITS = range(14, 20)
_RELIABLE_FLOAT_DIGITS = 11
_MAX_DECIDED_PAIRS = 2048
_DECIDED_PAIRS: dict[Pair, Comparison] = {}  # no result that a timeout may have affected


def _is_scalar(pair: Pair) -> bool:
    return pair.reference.op not in COMPOUND_OPS and pair.answer.op not in COMPOUND_OPS


def _compare_scalars(pair: Pair, _: Comparator) -> Comparison:
    """Compare `pair` once: a class types the same formula, or the same part of a tuple, in many spellings."""
    comparison = _DECIDED_PAIRS.get(pair)
    if comparison is None:
        comparison = _decide_pair(pair)
        if len(_DECIDED_PAIRS) == _MAX_DECIDED_PAIRS:
            _DECIDED_PAIRS.clear()
        if comparison.decision.verdict != Verdict.UNDECIDED and get_remaining_seconds() > 0:
            _DECIDED_PAIRS[pair] = comparison
    return comparison


def _decide_pair(pair: Pair) -> Comparison:
    if pair.relation == ops.EQ and (rounded := _compare_rounded(pair)):
        return rounded
    comparison = Comparison(decide_claim(node(pair.relation, pair.reference, pair.answer), pair.assumptions), pair)
    if pair.relation == ops.PROPTO and comparison.is_confirmed:
        return _check_constant_sign(comparison)
    if pair.relation == ops.EQ and comparison.is_refuted:
        return _compare_approximately(pair) or _compare_rounded_moment(pair) or comparison
    return comparison


def _compare_rounded_moment(pair: Pair) -> Comparison | None:
    """Compare a decimal with a reference such as E[X], whose value only the assumptions give."""
    if summarize_nodes(pair.reference).names.isdisjoint(("P", *MOMENTS)):
        return None
    decimal = parse_decimal_literal(pair.answer)
    if decimal is None:
        return make_undecided(pair, "its decimals may be rounded") if _has_long_decimal(pair.answer) else None
    decision = decide_claim(node(ops.APPROX, pair.reference, pair.answer), pair.assumptions)
    return (
        Comparison(decision, pair, is_rounded=True) if decision.is_confirmed and decimal.digits >= pair.digits else None
    )


def _compare_approximately(pair: Pair) -> Comparison | None:
    has_tolerance = any(pair.tolerances)
    may_be_rounded = any(map(_has_long_decimal, pair[:2])) and not parse_decimal_literal(pair.answer, whole=True)
    if not (has_tolerance or may_be_rounded):
        return None
    from bayes_sym.grading.answer.kinds import approximation

    if has_tolerance and (comparison := approximation.compare_within_tolerance(pair)):
        return comparison
    return approximation.compare_rounded_formulas(pair) if may_be_rounded else None


def _has_long_decimal(expr: Expr) -> bool:
    names = summarize_nodes(expr).names if expr.args else ()
    return any(name[0].isdigit() for name in names if len(name) > MIN_DIGITS)


def _compare_rounded(pair: Pair) -> Comparison | None:
    """Return the confirmation that one side is a decimal rounding of the other, or `None`."""
    candidates = (
        (pair.reference, parse_decimal_literal(pair.answer, whole=not pair.integers_are_exact), pair.digits),
        (pair.answer, parse_decimal_literal(pair.reference), MIN_DIGITS),
    )
    for exact, decimal, min_digits in candidates:
        if (
            decimal
            and decimal.digits >= min_digits
            and is_constant(exact)
            and get_rational_value(exact) != decimal.value
        ):
            if decimal.digits in _FLOAT_DIGITS and decimal.unit < 1:  # its last digits are floating-point error
                scale = 10 ** (decimal.digits - _RELIABLE_FLOAT_DIGITS)
                decimal = decimal._replace(unit=decimal.unit * scale, digits=_RELIABLE_FLOAT_DIGITS)
            is_padded = pair.answer.op is ops.NUMBER and not pair.answer.name and decimal.unit > 1  # 182000 for 182700
            decision = check_rounding(exact, decimal, truncated=exact is pair.reference and not is_padded)
            if decision:
                return Comparison(decision, pair, is_rounded=True)
    return None


def _check_constant_sign(comparison: Comparison) -> Comparison:
    """Reject a negative constant of proportionality. The first sample points are positive wherever allowed."""
    pair = comparison.pair
    product = pair.reference * pair.answer
    signs = []
    for point in islice(numeric.sample_points((product,), pair.assumptions), 5 * _SIGN_SAMPLE_COUNT):
        with suppress(numeric.EvaluationError):
            if value := numeric.to_fraction(numeric.approximate(product, point, digits=6)):
                signs.append(value > 0)
        if len(signs) == _SIGN_SAMPLE_COUNT:
            break
    if signs and all(signs):
        return comparison
    if signs and not any(signs):
        return make_refuted(pair, "yours has the opposite sign, and a constant of proportionality must be positive")
    return make_undecided(pair, "its constant of proportionality may be negative")


KIND = Kind("value", _is_scalar, _compare_scalars)
