"""Hypergeometric sums: a polynomial in k, times zᵏ, times Γ functions of k and of -k."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress

from bayes_sym.core import ops
from bayes_sym.core.expr import ONE, Expr, call, symbol
from bayes_sym.kernel.context.scope import Mode, Scope
from bayes_sym.kernel.context.side_conditions import require_sign
from bayes_sym.kernel.errors import RuleNotApplicable
from bayes_sym.kernel.normal_form.forms import Form, evaluate_polynomial, shift_polynomial
from bayes_sym.kernel.normal_form.linear_terms import LinearTerm
from bayes_sym.kernel.normal_form.polynomials import factor_polynomial
from bayes_sym.kernel.normal_form.powers import normalize_power
from bayes_sym.kernel.order.signs import POSITIVE, ZERO

MAX_OMITTED_TERMS = 8

j, m, n, z, a, b = map(symbol, "jmnzab")


def _build_gamma(argument: Expr) -> Expr:
    return call("gamma", argument)


def _build_falling_factorial(start: Expr) -> Expr:
    return call("binomial", start, m) * call("factorial", m)


_FINITE_SUM_FACTOR = _build_falling_factorial(n) / _build_gamma(n + 1)

# The sum over j = 0..n (or 0..∞) of j(j-1)…(j-m+1) · zʲ / (j! (n-j)!) · weight. The key says whether the sum is
# finite, and the powers of the Γ(a + j) and Γ(b - j) in the weight; the entry is the lemma, weight and sum.
_FAMILIES: dict[tuple[bool, int, int], tuple[str, Expr, Expr]] = {
    (False, 0, 0): ("exponential-series", ONE, z**m * call("exp", z)),
    (False, 1, 0): ("binomial-series", _build_gamma(a + j), _build_gamma(a + m) * z**m * (1 - z) ** (-a - m)),
    (True, 0, 0): ("binomial-theorem", ONE, _FINITE_SUM_FACTOR * z**m * (1 + z) ** (n - m)),
    (True, 1, 1): (
        "vandermonde",
        _build_gamma(a + j) * _build_gamma(b - j),
        _FINITE_SUM_FACTOR
        * _build_gamma(a + m)
        * _build_gamma(b - n)
        * _build_gamma(a + b)
        / _build_gamma(a + b - n + m),
    ),
    (True, -1, -1): (
        "vandermonde",
        1 / (_build_gamma(a + j) * _build_gamma(b - j)),
        _FINITE_SUM_FACTOR
        * _build_falling_factorial(b - 1)
        * _build_gamma(a + b + n - 1 - m)
        / (_build_gamma(b) * _build_gamma(a + n) * _build_gamma(a + b - 1)),
    ),
}

GammaFactors = list[tuple[int, Form, int]]  # Γ(coefficient·k + offset)^power, with coefficient and power ±1


def match_unit_linear(inner: Scope, form: Form) -> tuple[int, Form] | None:
    """Return `(coefficient, offset)` if `form` is ±index + offset, otherwise `None`."""
    coefficient = form.differentiate(inner.generator).as_integer()
    if (
        coefficient not in (1, -1)
        or inner.table.get_dependencies(offset := form - inner.variable * coefficient) & inner.bit
    ):
        return None
    return coefficient, offset


def require_unit_disk(scope: Scope, ratio: Form) -> None:
    require_sign(scope, 1 - ratio, POSITIVE)
    require_sign(scope, 1 + ratio, POSITIVE)


def extract_gamma_factors(inner: Scope, part: LinearTerm) -> tuple[Form, GammaFactors]:
    """Return a scale and the Γ factors of `part`. A linear denominator is merged into one: (k+1)·k! is (k+1)!."""
    table = inner.table
    constant, factors = factor_polynomial(part.den.num)
    scale = table.make_constant(1 / constant)
    gammas: GammaFactors = []
    linear = []
    for factor, multiplicity in [
        *((table.atoms[g].form, d) for g, d in part.monomial.items()),
        *((Form(p), -d) for p, d in factors),
    ]:
        atom = table.match_atom(factor)
        line = match_unit_linear(inner, atom.args[0] if atom and atom.kind == "gamma" else factor)
        if line is None or abs(multiplicity) > 4:
            raise RuleNotApplicable("not a known series")
        if atom and atom.kind == "gamma":
            require_sign(inner.with_mode(Mode.STRICT), atom.args[0], POSITIVE)
            gammas += [(*line, 1 if multiplicity > 0 else -1)] * abs(multiplicity)
        else:
            linear += [line] * -multiplicity
    while linear:
        for (linear_index, line), (index, (coefficient, offset, power)) in (
            (x, y) for x in enumerate(linear) for y in enumerate(gammas)
        ):
            orientation = line[0] * coefficient
            lowered = inner.variable * coefficient + offset - 1
            if (line[1] * orientation).is_identical(offset - (power > 0)) and (
                power < 0 or inner.has_sign(lowered, POSITIVE)
            ):
                gammas[index], scale = (coefficient, offset - power, power), scale * orientation
                del linear[linear_index]
                break
        else:
            raise RuleNotApplicable("not a known series")
    return scale, gammas


def match_hypergeometric_sums(
    scope: Scope, poly: list[Form], ratio: Form, gammas: GammaFactors, low: Form, high: Form | None
) -> Iterator[Form]:
    """Yield the sum for each way to match a Γ in the denominator to j!, and for a finite sum another to (n-j)!."""
    for first, (coefficient, offset, power) in enumerate(gammas):
        shift = offset - 1  # j = k + shift
        start = (low + shift).as_integer()
        if (coefficient, power) != (1, -1) or start is None or not 0 <= start <= MAX_OMITTED_TERMS:
            continue
        others = [(s, o - shift * s, p) for position, (s, o, p) in enumerate(gammas) if position != first]
        choices = [(o - 1, others[:i] + others[i + 1 :]) for i, (s, o, p) in enumerate(others) if (s, p) == (-1, -1)]
        for size, weights in choices if high else [(scope.table.zero, others)]:
            omitted_count = (size - high - shift).as_integer() if high else 0
            if omitted_count is not None and 0 <= omitted_count <= MAX_OMITTED_TERMS:
                omitted_indices = [scope.table.make_constant(index) for index in range(start)] + [
                    size - index for index in range(omitted_count)
                ]
                with suppress(RuleNotApplicable):
                    value = _sum_family(
                        scope, shift_polynomial(poly, -shift), ratio, weights, size if high else None, omitted_indices
                    )
                    yield value * normalize_power(scope, ratio, -shift)


def _sum_family(
    scope: Scope, poly: list[Form], ratio: Form, weights: GammaFactors, size: Form | None, omitted_indices: list[Form]
) -> Form:
    table = scope.table
    ascending, descending = ([entry for entry in weights if entry[0] == direction] for direction in (1, -1))
    key = (size is not None, sum(entry[2] for entry in ascending), sum(entry[2] for entry in descending))
    if len(ascending) > 1 or len(descending) > 1 or key not in _FAMILIES:
        raise RuleNotApplicable("not a known series")
    lemma, weight, formula = _FAMILIES[key]
    env = {"z": ratio, "n": size or table.zero}
    if ascending:
        env["a"] = ascending[0][1]
        require_sign(scope, env["a"], POSITIVE)
    if descending:
        env["b"] = descending[0][1]
        require_sign(scope, env["b"] - env["n"], POSITIVE)
        require_sign(scope, ratio - 1, ZERO)
    elif ascending:
        require_unit_disk(scope, ratio)
    elif size and scope.has_sign(ratio + 1, ZERO):
        formula = z**m * call("indicator", Expr(ops.EQ, (n, m)))
    total, coefficients = table.zero, poly
    for order in range(len(poly)):
        # Newton's form: divide by j, then by j - 1, and so on.
        remainder, *quotient = shift_polynomial(coefficients, table.make_constant(order))
        coefficients = shift_polynomial(quotient, table.make_constant(-order))
        if not remainder.num.is_zero():
            total = total + remainder * scope.with_mode(
                Mode.STRICT, {**env, "m": table.make_constant(order)}
            ).normalize(formula)
    term = z**j * weight / _build_gamma(j + 1) / (_build_gamma(n - j + 1) if size else ONE)
    for index in omitted_indices:
        total = total - evaluate_polynomial(poly, index) * scope.with_mode(Mode.STRICT, {**env, "j": index}).normalize(
            term
        )
    scope.use_lemma(lemma)
    scope.record_step(lemma, **{name: value for name, value in env.items() if size or name != "n"})
    return total
