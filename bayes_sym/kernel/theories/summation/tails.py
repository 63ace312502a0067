"""Partial sums of the binomial and exponential series, as incomplete Beta and Gamma functions."""

from __future__ import annotations

from bayes_sym.core import ops
from bayes_sym.core.expr import call, node, symbol
from bayes_sym.kernel.context.constraints import is_integer
from bayes_sym.kernel.context.scope import Mode, Scope
from bayes_sym.kernel.normal_form.forms import Form, shift_polynomial
from bayes_sym.kernel.order.signs import POSITIVE
from bayes_sym.kernel.theories.summation.hypergeometric import GammaFactors

MAX_DEGREE = 2

j, m, n, z = map(symbol, "jmnz")

# The sum over k >= j of k(k-1)…(k-m+1) zᵏ/k!, and the same with each term divided by (n-k)!.
_POISSON_TAIL = z**m * call("exp", z) * call("cases", 1, node(ops.LE, j, m), call("gammainc", j - m, z))
_BINOMIAL_TAIL = (
    z**m
    * (1 + z) ** (n - m)
    / call("factorial", n - m)
    * call("cases", 0, node(ops.GT, j, n), 1, node(ops.LE, j, m), call("betainc", z / (1 + z), j - m, n - j + 1))
)


def sum_partial_series(
    scope: Scope, poly: list[Form], ratio: Form, gammas: GammaFactors, low: Form, high: Form | None
) -> Form | None:
    """Return the sum of poly(k) · ratioᵏ / k!, or of that over (n - k)!, or None for other `gammas`."""
    factorials = sorted(gammas, key=lambda factor: -factor[0])
    shape = [(coefficient, power) for coefficient, _, power in factorials]
    if shape not in ([(1, -1)], [(1, -1), (-1, -1)]) or factorials[0][1].as_integer() != 1:
        return None
    size = factorials[-1][1] - 1
    if len(poly) > MAX_DEGREE + 1 or not is_integer(scope, size) or not scope.has_sign(ratio, POSITIVE):
        return None
    formula = _POISSON_TAIL if len(shape) == 1 else _BINOMIAL_TAIL
    table, total, coefficients = scope.table, scope.table.zero, poly
    for order in range(len(poly)):  # Newton's form: divide by k, then by k - 1
        remainder, *quotient = shift_polynomial(coefficients, table.make_constant(order))
        coefficients = shift_polynomial(quotient, table.make_constant(-order))
        for start, direction in ((low, 1), (high and high + 1, -1)):
            if start and not remainder.num.is_zero():
                env = {"j": start, "m": table.make_constant(order), "n": size, "z": ratio}
                total = total + remainder * scope.with_mode(Mode.STRICT, env).normalize(formula) * direction
    scope.use_lemma("tail-sums")
    return total
