"""Closed forms of geometric, rational, logarithmic and hypergeometric sums."""

from __future__ import annotations

from math import comb, factorial

from bayes_sym.kernel.context.case_splits import require_strict_sign
from bayes_sym.kernel.context.scope import Mode, Scope, backtrack_on_failure
from bayes_sym.kernel.context.side_conditions import require_sign
from bayes_sym.kernel.errors import RuleNotApplicable
from bayes_sym.kernel.normal_form.exponentials import normalize_exp, normalize_log_abs
from bayes_sym.kernel.normal_form.forms import Form, evaluate_polynomial
from bayes_sym.kernel.normal_form.linear_terms import LinearTerm
from bayes_sym.kernel.normal_form.powers import normalize_power
from bayes_sym.kernel.order.signs import NONZERO, POSITIVE, ZERO
from bayes_sym.kernel.theories.operators import decompose_fraction
from bayes_sym.kernel.theories.special_functions import normalize_gamma
from bayes_sym.kernel.theories.summation.hypergeometric import (
    MAX_OMITTED_TERMS,
    extract_gamma_factors,
    match_hypergeometric_sums,
    match_unit_linear,
    require_unit_disk,
)
from bayes_sym.kernel.theories.summation.tails import sum_partial_series

MAX_SUMMAND_DEGREE = 40


def find_closed_form(inner: Scope, part: LinearTerm) -> Form | None:
    """Return the sum of `part`, without its constant, over the range of `inner`, or `None`."""
    assert inner.parent
    with backtrack_on_failure(inner.state.steps):
        return _match_series(inner, inner.parent.with_mode(Mode.STRICT, {}), part)
    return None


def _match_series(inner: Scope, outer: Scope, part: LinearTerm) -> Form | None:
    table, (low, high) = inner.table, inner.endpoints
    assert low
    if table.filter_by_kind(part.monomial, "apply"):
        return None
    if high and not part.monomial and part.poly is part.den is table.one and part.exponent is table.zero:
        return high - low + 1
    poly = part.poly.get_coefficients(inner.generator)
    rate = part.exponent.differentiate(inner.generator)
    if (
        len(poly) > MAX_SUMMAND_DEGREE
        or table.get_dependencies(rate) & inner.bit
        or not part.exponent.is_identical(rate * inner.variable)
    ):
        return None
    if any(table.atoms[marker].label == "zero-power" for marker in table.filter_by_kind(rate.generators, "marker")):
        return None
    ratio, has_constant_denominator = normalize_exp(outer, rate), part.den.as_constant() is not None
    if not part.monomial and has_constant_denominator:
        return _sum_geometric(outer, poly, ratio, low, high)
    logs = table.filter_by_kind(part.monomial, "log")
    if (
        high
        and has_constant_denominator
        and len(poly) == 1
        and rate.num.is_zero()
        and part.monomial == dict.fromkeys(logs[:1], 1)
    ):
        return poly[0] * _sum_logarithms(inner, outer, table.atoms[logs[0]].args[0])
    if not part.monomial and rate.num.is_zero() and not table.filter_by_kind(part.den.generators, "gamma"):
        return _sum_rational(inner, outer, part)
    if high is None and not part.monomial and len(poly) == 1 and (start := match_unit_linear(inner, part.den)):
        return poly[0] * _sum_logarithmic_series(outer, ratio, low, start[1]) / start[0]
    scale, gammas = extract_gamma_factors(inner, part)
    for value in match_hypergeometric_sums(outer, poly, ratio, gammas, low, high):
        return value * scale
    partial_sum = sum_partial_series(outer, poly, ratio, gammas, low, high)
    return partial_sum and partial_sum * scale


def _sum_geometric(scope: Scope, poly: list[Form], ratio: Form, low: Form, high: Form | None) -> Form:
    """Sum poly(k)·ratioᵏ by telescoping with the polynomial q for which ratio·q(k+1) - q(k) = poly(k)."""
    if high is None:
        require_unit_disk(scope, ratio)
    is_unit_ratio = scope.has_sign(ratio - 1, ZERO)
    if not is_unit_ratio:
        require_sign(scope, ratio - 1, NONZERO)
    q = [scope.table.zero] * (len(poly) + 1)
    for degree in reversed(range(len(poly))):
        higher = sum((q[d] * comb(d, degree) for d in range(degree + 1 + is_unit_ratio, len(q))), scope.table.zero)
        q[degree + is_unit_ratio] = (
            (poly[degree] - higher) / (degree + 1) if is_unit_ratio else (poly[degree] - higher * ratio) / (ratio - 1)
        )
    if len(poly) > 1 or not is_unit_ratio:
        scope.use_lemma("telescoping")
    if not is_unit_ratio:
        scope.record_step("geometric-series", ratio=ratio)

    def evaluate_antidifference(index: Form) -> Form:
        return (
            evaluate_polynomial(q, index)
            if is_unit_ratio
            else evaluate_polynomial(q, index) * normalize_power(scope, ratio, index)
        )

    return evaluate_antidifference(high + 1) - evaluate_antidifference(low) if high else -evaluate_antidifference(low)


def _sum_logarithms(inner: Scope, outer: Scope, factor: Form) -> Form:
    """Return Σ log|factor| for a `factor` linear in the index, as a difference of two values of log Γ."""
    low, high = inner.endpoints
    assert low and high
    step = factor.differentiate(inner.generator)
    if inner.table.get_dependencies(step) & inner.bit or not outer.has_sign(step, NONZERO):
        raise RuleNotApplicable("not a linear factor")
    direction = require_strict_sign(inner, factor / step)
    line = match_unit_linear(inner, factor / step * direction)
    if line is None:
        raise RuleNotApplicable("not a linear factor")
    minimum, maximum = (line[1] + endpoint * direction for endpoint in (low, high)[::direction])
    outer.use_lemma("gamma-recurrence")
    ratio = normalize_gamma(outer, maximum + 1) / normalize_gamma(outer, minimum)
    return normalize_log_abs(outer, ratio) + (high - low + 1) * normalize_log_abs(outer, step)


def _sum_rational(inner: Scope, outer: Scope, part: LinearTerm) -> Form:
    """Sum the rational term `part` by partial fractions, which telescope by ψ(x+1) - ψ(x) = 1/x."""
    (low, high), table = inner.endpoints, inner.table
    assert low
    poly, fractions = decompose_fraction(inner, part)
    residue_sum = sum((c for c, _, order in fractions if order == 1), table.zero)
    if high is None and not (poly.num.is_zero() and residue_sum.num.is_zero()):
        raise RuleNotApplicable("the series diverges")
    total = (
        _sum_geometric(outer, poly.cancel_factors().get_coefficients(inner.generator), table.one, low, high)
        if high
        else table.zero
    )
    for coefficient, pole, order in fractions:
        require_sign(outer, low - pole, POSITIVE)
        for endpoint, direction in ((high and high + 1, 1), (low, -1)):
            if endpoint:
                value = outer.apply_function("polygamma", [table.make_constant(order - 1), endpoint - pole])
                total = total + coefficient * value * (direction * (-1) ** (order - 1)) / factorial(order - 1)
    outer.use_lemma("telescoping")
    outer.use_lemma("gamma-recurrence")
    return total


def _sum_logarithmic_series(scope: Scope, ratio: Form, low: Form, offset: Form) -> Form:
    """Return Σ ratioᵏ/(k + offset) from k = `low`, by the series of -log(1 - z)."""
    first, shift = (low + offset).as_integer(), offset.as_integer()
    if first is None or shift is None or not 1 <= first <= MAX_OMITTED_TERMS:
        raise RuleNotApplicable("not the logarithmic series")
    require_unit_disk(scope, ratio)
    scope.use_lemma("taylor")
    omitted_terms = sum((ratio**index / index for index in range(1, first)), scope.table.zero)
    return (-normalize_log_abs(scope, 1 - ratio) - omitted_terms) / ratio**shift
