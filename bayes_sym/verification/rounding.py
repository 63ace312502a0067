"""Decide whether a decimal literal is an exact value, rounded or truncated."""

from __future__ import annotations

from fractions import Fraction
from typing import NamedTuple

from bayes_sym import kernel, numeric, tactics
from bayes_sym.core import ops
from bayes_sym.core.expr import Expr, get_rational_value, node, number
from bayes_sym.core.substitution import replace_subtree
from bayes_sym.core.traversal import walk
from bayes_sym.numeric.evaluation.symbols import analyze_symbols
from bayes_sym.verification.decision import Cause, Decision, combine_decisions
from bayes_sym.verification.verdict import Verdict

_TEN = number(10)
_TOLERANCE = Fraction(1, 10**9)  # in units of the last digit; log2(8) is only known to be very near 3
_MAX_EXPONENT = 2000
_MAX_DECIMALS = 40


class DecimalLiteral(NamedTuple):
    value: Fraction
    unit: Fraction  # the value of one unit in the last digit
    digits: int  # the number of significant digits


def parse_decimal_literal(expr: Expr, *, whole: bool = False) -> DecimalLiteral | None:
    """Parse a lone decimal, percentage or number in scientific notation; with `whole`, also an integer."""
    if expr.op is ops.NEG:
        magnitude = parse_decimal_literal(expr.args[0], whole=whole)
        return magnitude and magnitude._replace(value=-magnitude.value)
    if expr.op is ops.MUL and len(expr.args) == 2 and expr.args[1].op is ops.POW and expr.args[1].args[0] == _TEN:
        mantissa, exponent = parse_decimal_literal(expr.args[0], whole=True), get_rational_value(expr.args[1].args[1])
        if not mantissa or exponent is None or exponent.denominator != 1 or abs(exponent) > _MAX_EXPONENT:
            return None
        scale = Fraction(10) ** int(exponent)
        return DecimalLiteral(mantissa.value * scale, mantissa.unit * scale, mantissa.digits)
    if expr.op is not ops.NUMBER or not (expr.name or (whole and expr.q == 1 and expr.p < 10**_MAX_EXPONENT)):
        return None
    mantissa_text, _, exponent_text = (expr.name or str(expr.p)).rstrip("%").lower().partition("e")
    integer, _, decimals = mantissa_text.partition(".")
    last_exponent = int(exponent_text or 0) - len(decimals) - 2 * expr.name.endswith("%")
    digits = (integer + decimals).lstrip("0")
    significant = digits.rstrip("0")
    # The trailing zeros of an integer such as 47100000 are not significant.
    if not expr.name and digits.endswith("00") and len(significant) >= 3:
        last_exponent, digits = len(digits) - len(significant), significant
    return DecimalLiteral(Fraction(expr.p, expr.q), Fraction(10) ** last_exponent, len(digits))


def is_constant(expr: Expr) -> bool:
    return not analyze_symbols(expr).keys


def find_rounding_interval(
    exact: Expr, literal: DecimalLiteral, *, truncated: bool = True
) -> tuple[Fraction, Fraction] | None:
    """Return the interval of the numbers that round or truncate to `literal`, if it contains the constant `exact`.

    Raises `numeric.NoValue` if `exact` cannot be evaluated.
    """
    value = get_rational_value(exact)
    if value is None:
        value = numeric.to_fraction(numeric.approximate(exact, digits=literal.digits + 12))
    decimal, unit = literal.value, literal.unit
    if abs(value - decimal) <= unit * (Fraction(1, 2) + _TOLERANCE):
        return decimal - unit / 2, decimal + unit / 2
    if truncated and value * decimal >= 0 and 0 < abs(value) - abs(decimal) < unit * (1 - _TOLERANCE):
        return (decimal, decimal + unit) if value > 0 else (decimal - unit, decimal)
    return None


def is_rounded_value(exact: Expr, literal: DecimalLiteral) -> bool | None:
    """Return whether `literal` is the constant `exact`, rounded or truncated; None if it cannot be evaluated."""
    try:
        return find_rounding_interval(exact, literal) is not None
    except numeric.EvaluationError:
        return None


def check_rounding(exact: Expr, literal: DecimalLiteral, *, truncated: bool = True) -> Decision | None:
    """Return a confirming decision if `literal` is the constant `exact`, rounded or truncated, or else None."""
    try:
        bounds = find_rounding_interval(exact, literal, truncated=truncated)
    except numeric.EvaluationError:
        return None
    if bounds is None:
        return None
    proofs = [
        tactics.prove(node(relation, exact, bound), ())
        for relation, bound in zip((ops.GE, ops.LE), bounds, strict=True)
    ]
    reason = f"it is the value to {literal.digits} significant digit{'s' * (literal.digits != 1)}"
    decisions = (
        Decision.from_proof(proof, reason) if isinstance(proof, kernel.Proof) else Decision(Verdict.CHECKED, reason)
        for proof in proofs
    )
    return combine_decisions(decisions)._replace(cause=Cause.ROUNDING)


def is_within_rounding_error(left: Expr, right: Expr, point: numeric.Point | None = None, *, digits: int = 2) -> bool:
    """Return whether rounding errors in the decimals of at least `digits` digits can account for `left - right`."""
    difference = left - right
    literals = {part: parse_decimal_literal(part) for part in walk(difference) if part.op is ops.NUMBER and part.name}
    units = {part: literal.unit for part, literal in literals.items() if literal and literal.digits >= digits}
    if not 0 < len(units) <= _MAX_DECIMALS:
        return False

    def evaluate_fraction(expr: Expr) -> Fraction:
        return numeric.to_fraction(numeric.approximate(expr, point or {}, digits=20))

    try:
        residual = evaluate_fraction(difference)
        perturbed = (
            evaluate_fraction(replace_subtree(difference, part, part + number(unit / 2)))
            for part, unit in units.items()
        )
        return abs(residual) <= sum(abs(other - residual) for other in perturbed)
    except numeric.EvaluationError:
        return False
