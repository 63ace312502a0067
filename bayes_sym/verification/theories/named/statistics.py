"""The distributions of statistics of an i.i.d. sample: its total, and its order statistics."""

from __future__ import annotations

from collections.abc import Callable

from bayes_sym.core import ops
from bayes_sym.core.expr import ONE, Expr, call
from bayes_sym.core.substitution import create_fresh_symbol, substitute
from bayes_sym.verification.theories.named.integration import Integrator
from bayes_sym.verification.theories.named.variables import Law, UnsupportedClaimError

# For each family that is closed under convolution: the family and the parameters of the total of n observations.
_TOTALS: dict[str, tuple[str, Callable[..., tuple[Expr, ...]]]] = {
    "Normal": ("Normal", lambda n, mean, variance: (n * mean, n * variance)),
    "Cauchy": ("Cauchy", lambda n, location, scale: (n * location, n * scale)),
    "Exponential": ("Gamma", lambda n, rate: (n, rate)),
    "Gamma": ("Gamma", lambda n, shape, rate: (n * shape, rate)),
    "ChiSquared": ("ChiSquared", lambda n, df: (n * df,)),
    "Poisson": ("Poisson", lambda n, rate: (n * rate,)),
    "Bernoulli": ("Binomial", lambda n, p: (n, p)),
    "Binomial": ("Binomial", lambda n, trials, p: (n * trials, p)),
    "NegativeBinomial": ("NegativeBinomial", lambda n, r, p: (n * r, p)),
}


def build_total_law(distribution: Expr, size: Expr) -> Law | None:
    """Return the law of the total of `size` independent observations, or None if it is not a named one."""
    if distribution.name not in _TOTALS:
        return None
    family, get_parameters = _TOTALS[distribution.name]
    return Law.from_distribution(Expr(ops.DISTRIBUTION, get_parameters(size, *distribution.args), family))


def build_order_law(integrator: Integrator, law: Law, rank: Expr, size: Expr, point: Expr) -> Law:
    """Return the law of the `rank`-th smallest of `size` observations. Its density takes only the symbol `point`."""
    variable = create_fresh_symbol("t", point, *law.parameters)
    partial_range = law.support._replace(high=point)
    with integrator.enter_operator(law.support.build_operator(ONE, point)):
        integrator.assumptions += law.support.build_membership(point)
        cdf = integrator.evaluate_operator(partial_range.build_operator(law.density(variable), variable))
    if not law.support.is_discrete:
        coefficient = rank * call("binomial", size, rank)
        lower_power = ONE if rank == ONE else cdf ** (rank - 1)
        upper_power = ONE if rank == size else (1 - cdf) ** (size - rank)
        density = (size if rank in (ONE, size) else coefficient) * lower_power * upper_power * law.density(point)
    elif rank == size:
        density = cdf**size - (cdf - law.density(point)) ** size
    elif rank == ONE:
        density = (1 - cdf + law.density(point)) ** size - (1 - cdf) ** size
    else:
        raise UnsupportedClaimError("of a discrete sample, only the minimum and the maximum are supported")
    return law._replace(density=lambda value: substitute(density, {point.name: value}))
