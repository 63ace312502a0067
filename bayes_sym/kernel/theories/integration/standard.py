"""The standard integrals: powers, and the Beta, Gamma and Gaussian kernels, each times a polynomial."""

from __future__ import annotations

from bayes_sym.core.expr import PI, Expr, call, symbol
from bayes_sym.kernel.context.case_splits import request_case_split
from bayes_sym.kernel.context.scope import Endpoint, Mode, Scope, backtrack_on_failure
from bayes_sym.kernel.context.side_conditions import require_sign
from bayes_sym.kernel.errors import RuleNotApplicable
from bayes_sym.kernel.normal_form.exponentials import normalize_exp
from bayes_sym.kernel.normal_form.forms import Form, evaluate_polynomial, shift_polynomial
from bayes_sym.kernel.normal_form.linear_terms import LinearTerm
from bayes_sym.kernel.normal_form.polynomials import factor_polynomial
from bayes_sym.kernel.normal_form.powers import normalize_log
from bayes_sym.kernel.order.signs import NEGATIVE, NONZERO, POSITIVE, ZERO
from bayes_sym.kernel.theories.differentiation.rules import differentiate
from bayes_sym.kernel.theories.integration.bases import (
    LinearBase,
    NonstandardIntegrand,
    extract_bases,
    get_variable_coefficients,
    remove_log_terms,
)
from bayes_sym.kernel.theories.operators import decompose_fraction

a, b, p, q, s, t = map(symbol, "abpqst")

_BETA = p**a * q ** (b - 1) * call("beta", a, b)  # ∫₀ᵖ u^(a-1) (q - qu/p)^(b-1) du
_INCOMPLETE_BETA = p**a * q ** (b - 1) * (call("incbeta", t / p, a, b) - call("incbeta", s / p, a, b))
_BETA_PRIME = p**a * q ** (b - 1) * call("beta", a, 1 - a - b)  # ∫₀^∞ u^(a-1) (q + qu/p)^(b-1) du
_GAMMA = call("gamma", a) * p**-a  # ∫₀^∞ u^(a-1) e^(-pu) du
_LOWER_GAMMA = call("lowergamma", a, p * t) * p**-a
_POWER = t**a / a
_HALF_GAUSSIAN = call("sqrt", PI / p) / 2


def integrate_standard_term(inner: Scope, part: LinearTerm) -> Form:
    """Integrate `part`, without its constant, over the range of `inner`, or raise `NonstandardIntegrand`."""
    assert inner.parent
    outer, (low, high) = inner.parent.with_mode(Mode.STRICT, {}), inner.endpoints
    remainder = remove_log_terms(inner, part.exponent)
    exponent = get_variable_coefficients(inner, remainder)
    if not 1 <= len(exponent) <= 3:
        raise NonstandardIntegrand("the exponent is not a polynomial of low degree")
    if part.exponent.num.is_zero() and not part.monomial and len(factor_polynomial(part.den.num)[1]) > 1:
        with backtrack_on_failure(inner.state.steps):
            return _integrate_rational(inner, outer, part)
    polynomial, bases = extract_bases(inner, part, part.exponent - remainder)
    scale = normalize_exp(outer, exponent[0])
    if len(exponent) == 1 and not bases:
        return scale * _integrate_polynomial(inner, polynomial)
    poly = polynomial.get_coefficients(inner.generator)
    shape = (len(exponent) - 1, len(bases))
    if shape == (0, 1):
        return scale * _integrate_power(outer, poly, bases[0])
    if shape == (0, 2):
        return scale * _integrate_beta_kernel(outer, poly, *bases)
    if shape == (1, 0):
        return scale * _integrate_exponential(outer, poly, exponent[1], low, high)
    if shape == (1, 1):
        return normalize_exp(outer, evaluate_polynomial(exponent, bases[0].root)) * _integrate_gamma_kernel(
            outer, poly, bases[0], exponent[1]
        )
    if shape == (2, 0) and "gaussian-integral" not in outer.state.excluded_lemmas:
        return _integrate_gaussian_kernel(outer, poly, exponent, low, high)
    raise NonstandardIntegrand("no standard integral has this shape")


def _evaluate_with_logs(scope: Scope, formula: Expr, log_powers: tuple[int, int], **values: Form) -> Form:
    """Evaluate `formula` at `values`, differentiated `log_powers` times in the exponents a and b."""
    for parameter, count in zip((a, b), log_powers, strict=True):
        if count > 4:
            raise RuleNotApplicable("too high a power of a logarithm")
        for _ in range(count):
            scope.use_lemma("differentiation-under-integral")
            formula = differentiate(formula, parameter)
    return scope.with_mode(Mode.STRICT, values).normalize(formula)


def _is_zero_endpoint(scope: Scope, endpoint: Endpoint) -> bool:
    sign = scope.infer_sign(endpoint) if endpoint else POSITIVE
    if endpoint and sign not in (ZERO, POSITIVE):
        request_case_split(scope, endpoint)
        raise RuleNotApplicable("could not tell whether the integrand is singular at an endpoint")
    return sign == ZERO


def _integrate_power(scope: Scope, poly: list[Form], base: LinearBase) -> Form:
    scope.use_lemma("fundamental-theorem")
    scope.record_step("fundamental-theorem")
    total = scope.table.zero
    for coefficient, power in base.expand_terms(poly):
        for endpoint, direction in ((base.high, 1), (base.low, -1)):
            if endpoint is None or _is_zero_endpoint(scope, endpoint):
                require_sign(scope, power, POSITIVE if endpoint else NEGATIVE)  # or the integral diverges
            elif scope.has_sign(power, ZERO):
                total = total + coefficient * direction * normalize_log(scope, endpoint) ** (base.log_power + 1) / (
                    base.log_power + 1
                )
            else:
                total = total + coefficient * direction * _evaluate_with_logs(
                    scope, _POWER, (base.log_power, 0), a=power, t=endpoint
                )
    return total


def _integrate_rational(inner: Scope, outer: Scope, part: LinearTerm) -> Form:
    """Integrate the rational term `part` between finite endpoints by partial fractions."""
    low, high = inner.endpoints
    if not (low and high):
        raise NonstandardIntegrand("the range is infinite")
    poly, fractions = decompose_fraction(inner, part)
    total = _integrate_polynomial(inner, poly)
    for coefficient, pole, order in fractions:
        base = LinearBase(inner, inner.variable - pole)
        base.power = inner.table.make_constant(1 - order)
        total = total + _integrate_power(outer, [coefficient * base.sign**order], base)
    return total


def _integrate_polynomial(inner: Scope, poly: Form) -> Form:
    low, high = inner.endpoints
    if not (low and high):
        raise RuleNotApplicable("the integral of a polynomial over an infinite range diverges")
    inner.use_lemma("fundamental-theorem")
    antiderivative = Form(poly.cancel_factors().num.integral(inner.generator), poly.den)
    inner.record_step("fundamental-theorem", antiderivative=antiderivative)
    return antiderivative.substitute(inner.generator, high) - antiderivative.substitute(inner.generator, low)


def _integrate_beta_kernel(scope: Scope, poly: list[Form], first: LinearBase, second: LinearBase) -> Form:
    if first.direction == second.direction and not _is_zero_endpoint(scope, first.low):
        first, second = second, first
    is_between_roots = first.direction != second.direction
    is_complete = _is_zero_endpoint(scope, first.low) and (
        _is_zero_endpoint(scope, second.low) if is_between_roots else first.high is None
    )
    if not is_complete and (not is_between_roots or first.log_power or second.log_power):
        raise NonstandardIntegrand("part of a Beta integral")
    if not is_complete and (first.power.as_integer() is not None or second.power.as_integer() is not None):
        raise NonstandardIntegrand("part of a Beta integral with a pole")
    scope.use_lemma("beta-integral")
    endpoints = {} if is_complete else {"s": first.low, "t": first.high}
    width, height = first.evaluate_at(second.root) * (1 if is_between_roots else -1), second.evaluate_at(first.root)
    total = scope.table.zero
    for length in (width, height):
        require_sign(scope, length, POSITIVE)
    for coefficient, power in first.expand_terms(poly):
        require_sign(scope, power, POSITIVE)
        require_sign(scope, second.power if is_between_roots else 1 - power - second.power, POSITIVE)
        scope.record_step("beta-integral", a=power, b=second.power if is_between_roots else 1 - power - second.power)
        formula = _INCOMPLETE_BETA if not is_complete else _BETA if is_between_roots else _BETA_PRIME
        values = {"a": power, "b": second.power, "p": width, "q": height, **{k: v for k, v in endpoints.items() if v}}
        total = total + coefficient * _evaluate_with_logs(scope, formula, (first.log_power, second.log_power), **values)
    return total


def _integrate_gamma_kernel(scope: Scope, poly: list[Form], base: LinearBase, linear_coefficient: Form) -> Form:
    rate, starts_at_zero = -linear_coefficient / base.slope, _is_zero_endpoint(scope, base.low)
    if base.log_power and not (starts_at_zero and base.high is None):
        raise NonstandardIntegrand("part of a Gamma integral with a logarithm")
    require_sign(scope, rate, POSITIVE)
    total = scope.table.zero
    for coefficient, power in base.expand_terms(poly):
        require_sign(scope, power, POSITIVE)
        scope.record_step("gamma-integral", a=power, b=rate)
        for endpoint, direction in ((base.high, 1), (base.low, -1))[: 2 - starts_at_zero]:
            formula = _LOWER_GAMMA if endpoint else _GAMMA
            total = total + coefficient * direction * _evaluate_with_logs(
                scope, formula, (base.log_power, 0), a=power, p=rate, t=endpoint or rate
            )
    scope.use_lemma("gamma-integral")
    return total


def _integrate_exponential(scope: Scope, poly: list[Form], rate: Form, low: Endpoint, high: Endpoint) -> Form:
    """Integrate poly(x)·e^(rate·x) by the antiderivative q(x)·e^(rate·x), where q' + rate·q = poly."""
    required_sign = NONZERO & (POSITIVE if low is None else NONZERO) & (NEGATIVE if high is None else NONZERO)
    if not required_sign:
        raise RuleNotApplicable("the integral of an exponential over the whole line diverges")
    require_sign(scope, rate, required_sign)
    scope.use_lemma("fundamental-theorem")
    antiderivative = [poly[-1] / rate]
    for degree in range(len(poly) - 2, -1, -1):
        antiderivative.insert(0, (poly[degree] - antiderivative[0] * (degree + 1)) / rate)
    scope.record_step("fundamental-theorem")
    values = (
        evaluate_polynomial(antiderivative, endpoint) * normalize_exp(scope, rate * endpoint) * direction
        for endpoint, direction in ((high, 1), (low, -1))
        if endpoint
    )
    return sum(values, scope.table.zero)


def _integrate_gaussian_kernel(
    scope: Scope, poly: list[Form], exponent: list[Form], low: Endpoint, high: Endpoint
) -> Form:
    """Complete the square in `exponent`, and reduce the degree of `poly` by integration by parts."""
    table, rate = scope.table, -exponent[2]
    require_sign(scope, rate, POSITIVE)
    scope.use_lemma("gaussian-integral")
    center = exponent[1] / rate / 2
    if not center.num.is_zero():
        scope.record_step("complete-square", center=center)
    scope.record_step("gaussian-integral", mean=center, variance=(rate * 2).invert())
    moments, antiderivative = shift_polynomial(poly, center), [table.zero] * len(poly)
    for degree in range(len(poly) - 1, 0, -1):
        antiderivative[degree - 1] = -moments[degree] / rate / 2
        if degree > 1:
            moments[degree - 2] = moments[degree - 2] - antiderivative[degree - 1] * (degree - 1)
    half = (
        moments[0]
        * _evaluate_with_logs(scope, _HALF_GAUSSIAN, (0, 0), p=rate)
        * normalize_exp(scope, evaluate_polynomial(exponent, center))
    )
    total = table.zero
    for endpoint, direction in ((high, 1), (low, -1)):
        if endpoint is None:
            total = total + half
        else:
            erf_value = scope.apply_function("erf", [scope.apply_function("sqrt", [rate]) * (endpoint - center)])
            total = (
                total
                + (
                    half * erf_value
                    + evaluate_polynomial(antiderivative, endpoint - center)
                    * normalize_exp(scope, evaluate_polynomial(exponent, endpoint))
                )
                * direction
            )
    return total
