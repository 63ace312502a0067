"""Convert a named distribution with numeric parameters to a frozen distribution of `scipy.stats`."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from typing import Any

from bayes_sym.runtime.errors import InputError

# Maps each family to a function of the module `scipy.stats` and of the family's parameters in order.
_CONSTRUCTORS: dict[str, Callable[..., Any]] = {
    "Bernoulli": lambda stats, p: stats.bernoulli(p),
    "Beta": lambda stats, a, b: stats.beta(a, b),
    "BetaBinomial": lambda stats, trials, a, b: stats.betabinom(round(trials), a, b),
    "BetaPrime": lambda stats, a, b: stats.betaprime(a, b),
    "Categorical": lambda stats, *p: stats.rv_discrete(values=(range(1, len(p) + 1), p))(),
    "Dirichlet": lambda stats, *alpha: stats.dirichlet(alpha),
    "Gamma": lambda stats, shape, rate: stats.gamma(shape, scale=1 / rate),
    "InverseGamma": lambda stats, shape, scale: stats.invgamma(shape, scale=scale),
    "Laplace": lambda stats, location, scale: stats.laplace(location, scale),
    "LogNormal": lambda stats, mu, variance: stats.lognorm(math.sqrt(variance), scale=math.exp(mu)),
    "Lomax": lambda stats, shape, scale: stats.lomax(shape, scale=scale),
    "NegativeBinomial": lambda stats, r, p: stats.nbinom(r, p),
    "Normal": lambda stats, *values: _create_normal(stats, values),
    "NormalInverseGamma": lambda stats, mean, count, shape, scale: stats.normal_inverse_gamma(
        mean, count, shape, scale
    ),
    "Pareto": lambda stats, scale, shape: stats.pareto(shape, scale=scale),
    "StudentT": lambda stats, df, location, scale: stats.t(df, location, scale),
    "Uniform": lambda stats, low, high: stats.uniform(low, high - low),
}


def _create_normal(stats: Any, values: Sequence[float]) -> Any:
    """Return the normal distribution whose mean, and then covariance by rows, are `values`."""
    size = math.isqrt(len(values))
    if size == 1:
        return stats.norm(values[0], math.sqrt(values[1]))
    return stats.multivariate_normal(values[:size], [values[size * row :][:size] for row in range(1, size + 1)])


def create_frozen_distribution(family_name: str, values: Sequence[float]) -> Any:
    """Return the family `family_name` with the parameters `values`. Raises `InputError` if scipy is missing."""
    if family_name not in _CONSTRUCTORS:
        raise InputError(f"scipy.stats has no counterpart of the {family_name} family")
    try:
        from scipy import stats
    except ImportError:
        raise InputError("to_scipy needs scipy; install it with 'pip install scipy'") from None
    return _CONSTRUCTORS[family_name](stats, *values)
