"""Infinite tails of oscillatory integrals, such as that of sin(x)/x."""

from __future__ import annotations

from contextlib import suppress
from fractions import Fraction
from functools import lru_cache
from itertools import pairwise

from flint import arb, ctx, fmpq, fmpq_poly

from bayes_sym.core import ops
from bayes_sym.core.expr import Expr, get_rational_value, number, symbol
from bayes_sym.core.substitution import replace_subtree, substitute
from bayes_sym.core.traversal import walk
from bayes_sym.numeric.calculus.extrapolation import sum_oscillating_series
from bayes_sym.numeric.evaluation.loops import Function, bind_as_function
from bayes_sym.numeric.evaluation.scales import get_scale, get_scale_bits, vanishes_at_infinity
from bayes_sym.numeric.evaluation.scope import Scope
from bayes_sym.numeric.evaluation.symbols import analyze_symbols
from bayes_sym.numeric.univariate.rational import NotRationalError, RationalConverter
from bayes_sym.numeric.values import EXACT_ZERO, DivergenceError, UnknownValueError, get_magnitude, to_ball, to_fraction
from bayes_sym.runtime.precision import working_precision

_PHASE_VARIABLE = "#phase"
_SAMPLE_EXPONENTS = (10, 20, 40, 60)  # powers of 2


def find_oscillating_calls(body: Expr, name: str) -> list[Expr]:
    """Return the calls of sin, cos and tan in `body` that depend on the symbol `name`."""
    calls = (part for part in walk(body) if part.op is ops.CALL and part.name in ("sin", "cos", "tan"))
    return [part for part in calls if name in analyze_symbols(part).keys]


def integrate_oscillatory_tail(body: Expr, name: str, start: fmpq, side: int, scope: Scope) -> arb | None:
    """Integrate from `start` to the infinity of sign `side`. Return None if `body` decays faster than any power."""
    with bind_as_function(body, name, scope) as function:
        sizes = [_estimate_amplitude(function, start + side * 2**power) for power in _SAMPLE_EXPONENTS[:2]]
    if sizes[1] < sizes[0] - 300 or sizes[1] == sizes[0] < -1e9:
        return None
    if all(
        _get_phase_polynomial(oscillation, name, scope).degree() == 1
        for oscillation in find_oscillating_calls(body, name)
    ):
        return _integrate_periodic_tail(body, name, start, side, scope)
    try:
        return sum((_integrate_chirp_tail(term, name, start, side, scope) for term in _split_terms(body)), arb(0))
    except DivergenceError as divergence:
        raise UnknownValueError("the integrand oscillates, and its terms do not converge one by one") from divergence


def _split_terms(body: Expr) -> list[Expr]:
    if body.op is ops.DIV:
        return [term / body.args[1] for term in _split_terms(body.args[0])]
    return [term for part in body.args for term in _split_terms(part)] if body.op is ops.ADD else [body]


def _integrate_chirp_tail(term: Expr, name: str, start: fmpq, side: int, scope: Scope) -> arb:
    """Integrate a term such as cos(x²) by substituting u = x², in which its frequency is constant."""
    degree = max(
        (
            _get_phase_polynomial(oscillation, name, scope).degree()
            for oscillation in find_oscillating_calls(term, name)
        ),
        default=1,
    )
    if degree == 1:
        return _integrate_periodic_tail(term, name, start, side, scope)
    u = symbol(name)
    for oscillation in find_oscillating_calls(term, name):
        phase = _get_phase_polynomial(oscillation, name, scope)
        if any(phase.coeffs()[1:degree]) or phase.degree() < degree:
            raise UnknownValueError("the integrand oscillates, and its frequency is not constant")
        linear_phase = number(to_fraction(phase[degree] * side**degree)) * symbol(_PHASE_VARIABLE) + number(
            to_fraction(phase[0])
        )
        term = replace_subtree(term, oscillation, oscillation.with_args((linear_phase,)))
    original_variable = u ** Fraction(1, degree)
    body = substitute(
        term * u * side / (degree * symbol(_PHASE_VARIABLE)), {name: original_variable * side, _PHASE_VARIABLE: u}
    )
    return _integrate_periodic_tail(body, name, abs(start) ** degree, 1, scope)


def _integrate_periodic_tail(body: Expr, name: str, start: fmpq, side: int, scope: Scope) -> arb:
    width = min(2 / _bound_frequency(body, name, scope), fmpq(2))
    with bind_as_function(body, name, scope) as function:
        sizes = [_estimate_amplitude(function, start + side * 2**power) for power in _SAMPLE_EXPONENTS]
        if all(later > earlier - 2 for earlier, later in pairwise(sizes)) and not vanishes_at_infinity(function, side):
            if get_scale_bits(body, name, scope) > _SAMPLE_EXPONENTS[-2]:
                raise UnknownValueError("the integrand oscillates for too long")
            raise DivergenceError("the integrand keeps oscillating, so the integral does not converge")
        near, far = (_compute_gauss_legendre_nodes(scope.digits // divisor + 3, ctx.prec) for divisor in (2, 3))

        def integrate_segment(offset: int) -> arb:
            middle, half = arb(start + side * width * fmpq(2 * offset + 1, 2)), arb(width / 2)
            nodes = near if offset < 100 else far
            return sum(weight * function((middle + half * node).mid()) for node, weight in nodes) * half

        return sum_oscillating_series(integrate_segment, 10, get_scale(body, name, scope) / float(width), scope)


def _estimate_amplitude(function: Function, position: fmpq) -> float:
    with working_precision(ctx.prec + 200):
        return max(get_magnitude(to_ball(function(position + fmpq(step * step, 7)))) for step in range(8))


def _get_phase_polynomial(oscillation: Expr, name: str, scope: Scope) -> fmpq_poly:
    with suppress(NotRationalError):
        numerator, denominator = RationalConverter(name, scope).convert_expr(oscillation.args[0])
        if denominator.degree() == 0 < numerator.degree() and oscillation.name != "tan":
            return numerator / denominator[0]
    raise UnknownValueError("the integrand oscillates, and its frequency is not constant")


def _bound_frequency(body: Expr, name: str, scope: Scope) -> fmpq:
    """Return an upper bound on the angular frequency of `body`."""
    total = EXACT_ZERO
    for oscillation in find_oscillating_calls(body, name):
        powers = [
            get_rational_value(part.args[1])
            for part in walk(body)
            if part.op is ops.POW and part.args[0] == oscillation
        ]
        total += abs(_get_phase_polynomial(oscillation, name, scope)[1]) * max(
            [1, *(abs(int(power or 4)) for power in powers)]
        )
    return fmpq(max((8 * total).ceil(), 1), 8)


@lru_cache(maxsize=16)
def _compute_gauss_legendre_nodes(count: int, bits: int) -> list[tuple[arb, arb]]:
    with working_precision(bits):
        return [arb.legendre_p_root(count, k, weight=True) for k in range(count)]
