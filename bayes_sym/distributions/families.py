"""The named families: for each, its parameters in order, density, support and conditions."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from bayes_sym.core import ops
from bayes_sym.core.expr import INFINITY, ONE, PI, ZERO, Expr, Operand, add, call, mul, node

Assumptions = tuple[Expr, ...]


class Family(NamedTuple):
    """A family of distributions.

    Its callables take the `parameters` in order; `density` and `support` take the evaluation point before them.
    """

    name: str
    parameters: tuple[str, ...]
    density: Callable[..., Expr]
    support: Callable[..., Assumptions]
    conditions: Callable[..., Assumptions]
    note: str = ""  # the convention that the parameter names do not specify


def _build_exp(exponent: Expr) -> Expr:
    return call("exp", exponent)


def _build_gamma(argument: Expr) -> Expr:
    return call("gamma", argument)


def _require_positive(*values: Expr) -> Assumptions:
    return tuple(node(ops.GT, value, 0) for value in values)


def _require_between(low: Operand, value: Expr, high: Operand, comparison: ops.Op = ops.LE) -> Assumptions:
    return node(comparison, low, value), node(comparison, value, high)


def _require_integer(value: Expr, minimum: Operand = 0, maximum: Operand = INFINITY) -> Assumptions:
    lower_bounded = node(ops.INTEGER, value), node(ops.GE, value, minimum)
    return lower_bounded if maximum == INFINITY else (*lower_bounded, node(ops.LE, value, maximum))


def _allow_any_real(*_: Expr) -> Assumptions:
    return ()


def _require_positive_point(x: Expr, *_: Expr) -> Assumptions:
    return _require_positive(x)


def _require_nonnegative_point(x: Expr, *_: Expr) -> Assumptions:
    return (node(ops.GE, x, 0),)


def _require_positive_scale(_: Expr, scale: Expr) -> Assumptions:
    return _require_positive(scale)


def _build_normal_density(x: Expr, mean: Expr, variance: Expr) -> Expr:
    return _build_exp(-((x - mean) ** 2 / (2 * variance))) / call("sqrt", 2 * PI * variance)


def _build_student_density(x: Expr, df: Expr, location: Expr, scale: Expr) -> Expr:
    constant = _build_gamma((df + 1) / 2) / (_build_gamma(df / 2) * call("sqrt", df * PI) * scale)
    return constant * (1 + (x - location) ** 2 / (df * scale**2)) ** -((df + 1) / 2)


def _build_logistic_density(x: Expr, location: Expr, scale: Expr) -> Expr:
    tail = _build_exp(-((x - location) / scale))
    return tail / (scale * (1 + tail) ** 2)


def _build_gumbel_density(x: Expr, location: Expr, scale: Expr) -> Expr:
    standardized = (x - location) / scale
    return _build_exp(-standardized - _build_exp(-standardized)) / scale


def _require_simplex(p: Expr, comparison: ops.Op = ops.GE) -> Assumptions:
    return (*(node(comparison, part, 0) for part in p.args), node(ops.EQ, add(*p.args), 1))


def _build_categorical_mass(x: Expr, p: Expr) -> Expr:
    return mul(*(part ** call("indicator", node(ops.EQ, x, j)) for j, part in enumerate(p.args, 1)))


def _build_multinomial_mass(x: Expr, trials: Expr, p: Expr) -> Expr:
    coefficient = call("factorial", trials) / mul(*(call("factorial", count) for count in x.args))
    return coefficient * mul(*(part**count for part, count in zip(p.args, x.args, strict=True)))


def _build_multinomial_support(x: Expr, trials: Expr, _: Expr) -> Assumptions:
    return (
        *(assumption for count in x.args for assumption in _require_integer(count)),
        node(ops.EQ, add(*x.args), trials),
    )


def _build_dirichlet_density(x: Expr, alpha: Expr) -> Expr:
    constant = _build_gamma(add(*alpha.args)) / mul(*map(_build_gamma, alpha.args))
    return constant * mul(*(part ** (a - 1) for part, a in zip(x.args, alpha.args, strict=True)))


def _build_normal_inverse_gamma_density(x: Expr, mean: Expr, count: Expr, shape: Expr, scale: Expr) -> Expr:
    location, variance = x.args
    return _build_normal_density(location, mean, variance / count) * FAMILIES["InverseGamma"].density(
        variance, shape, scale
    )


def _build_normal_gamma_density(x: Expr, mean: Expr, count: Expr, shape: Expr, rate: Expr) -> Expr:
    location, precision = x.args
    normal_density = _build_normal_density(location, mean, 1 / (count * precision))
    return normal_density * FAMILIES["Gamma"].density(precision, shape, rate)


def _build_hypergeometric_mass(x: Expr, population: Expr, successes: Expr, draws: Expr) -> Expr:
    favourable = call("binomial", successes, x) * call("binomial", population - successes, draws - x)
    return favourable / call("binomial", population, draws)


def _build_hypergeometric_support(x: Expr, population: Expr, successes: Expr, draws: Expr) -> Assumptions:
    return (*_require_integer(x, 0, draws), *_require_between(draws + successes - population, x, successes))


def _build_f_density(x: Expr, df1: Expr, df2: Expr) -> Expr:
    constant = (df1 / df2) ** (df1 / 2) / call("beta", df1 / 2, df2 / 2)
    return constant * x ** (df1 / 2 - 1) * (1 + df1 * x / df2) ** -((df1 + df2) / 2)


_DISCRETE = (
    Family(
        "Bernoulli", ("p",),
        lambda x, p: p**x * (1 - p) ** (1 - x),
        lambda x, p: _require_integer(x, 0, 1),
        lambda p: _require_between(0, p, 1),
    ),
    Family(
        "Binomial", ("trials", "p"),
        lambda x, m, p: call("binomial", m, x) * p**x * (1 - p) ** (m - x),
        lambda x, m, p: _require_integer(x, 0, m),
        lambda m, p: _require_integer(m) + _require_between(0, p, 1),
    ),
    Family(
        "Geometric", ("p",),
        lambda x, p: p * (1 - p) ** (x - 1),
        lambda x, p: _require_integer(x, 1),
        lambda p: (node(ops.GT, p, 0), node(ops.LE, p, 1)),
        "on 1, 2, ...",
    ),
    Family(
        "NegativeBinomial", ("r", "p"),
        lambda x, r, p: _build_gamma(x + r) / (call("factorial", x) * _build_gamma(r)) * p**r * (1 - p) ** x,
        lambda x, r, p: _require_integer(x),
        lambda r, p: (*_require_positive(r, p), node(ops.LE, p, 1)),
        "counting failures",
    ),
    Family(
        "Poisson", ("rate",),
        lambda x, rate: rate**x * _build_exp(-rate) / call("factorial", x),
        lambda x, rate: _require_integer(x),
        lambda rate: (node(ops.GE, rate, 0),),
    ),
    Family(
        "BetaBinomial", ("trials", "a", "b"),
        lambda x, m, a, b: call("binomial", m, x) * call("beta", x + a, m - x + b) / call("beta", a, b),
        lambda x, m, a, b: _require_integer(x, 0, m),
        lambda m, a, b: _require_integer(m) + _require_positive(a, b),
    ),
    Family(
        "Hypergeometric", ("population", "successes", "draws"),
        _build_hypergeometric_mass, _build_hypergeometric_support,
        lambda total, k, m: _require_integer(total) + _require_integer(k, 0, total) + _require_integer(m, 0, total),
    ),
    Family(
        "DiscreteUniform", ("low", "high"),
        lambda x, low, high: 1 / (high - low + 1),
        _require_integer,
        lambda low, high: (node(ops.INTEGER, low), *_require_integer(high, low)),
    ),
)  # fmt: skip

_CONTINUOUS = (
    Family("Normal", ("mean", "variance"), _build_normal_density, _allow_any_real, _require_positive_scale),
    Family(
        "LogNormal", ("mu", "variance"),
        lambda x, mu, variance: _build_normal_density(call("log", x), mu, variance) / x,
        _require_positive_point, _require_positive_scale,
    ),
    Family(
        "HalfNormal", ("variance",),
        lambda x, variance: 2 * _build_normal_density(x, ZERO, variance),
        _require_nonnegative_point, _require_positive, "the variance before folding",
    ),
    Family(
        "Exponential", ("rate",),
        lambda x, rate: rate * _build_exp(-(rate * x)),
        _require_nonnegative_point, _require_positive,
    ),
    Family(
        "Gamma", ("shape", "rate"),
        lambda x, a, b: b**a / _build_gamma(a) * x ** (a - 1) * _build_exp(-(b * x)),
        _require_positive_point, _require_positive,
    ),
    Family(
        "InverseGamma", ("shape", "scale"),
        lambda x, a, b: b**a / _build_gamma(a) * x ** (-a - 1) * _build_exp(-(b / x)),
        _require_positive_point, _require_positive,
    ),
    Family(
        "ChiSquared", ("df",),
        lambda x, k: x ** (k / 2 - 1) * _build_exp(-(x / 2)) / (2 ** (k / 2) * _build_gamma(k / 2)),
        _require_positive_point, _require_positive,
    ),
    Family(
        "InverseChiSquared", ("df",),
        lambda x, k: FAMILIES["InverseGamma"].density(x, k / 2, ONE / 2),
        _require_positive_point, _require_positive,
    ),
    Family(
        "ScaledInverseChiSquared", ("df", "variance"),
        lambda x, k, variance: FAMILIES["InverseGamma"].density(x, k / 2, k * variance / 2),
        _require_positive_point, _require_positive, "the variance is the squared scale",
    ),
    Family("FisherF", ("df1", "df2"), _build_f_density, _require_positive_point, _require_positive),
    Family(
        "Beta", ("a", "b"),
        lambda x, a, b: x ** (a - 1) * (1 - x) ** (b - 1) / call("beta", a, b),
        lambda x, a, b: _require_between(0, x, 1),
        _require_positive,
    ),
    Family(
        "BetaPrime", ("a", "b"),
        lambda x, a, b: x ** (a - 1) * (1 + x) ** -(a + b) / call("beta", a, b),
        _require_positive_point, _require_positive,
    ),
    Family(
        "Uniform", ("low", "high"),
        lambda x, low, high: 1 / (high - low),
        lambda x, low, high: _require_between(low, x, high),
        lambda low, high: (node(ops.LT, low, high),),
    ),
    Family(
        "Pareto", ("scale", "shape"),
        lambda x, scale, shape: shape * scale**shape / x ** (shape + 1),
        lambda x, scale, shape: (node(ops.GE, x, scale),),
        _require_positive,
    ),
    Family(
        "Lomax", ("shape", "scale"),
        lambda x, shape, scale: shape * scale**shape / (scale + x) ** (shape + 1),
        _require_nonnegative_point, _require_positive,
    ),
    Family(
        "Laplace", ("location", "scale"),
        lambda x, location, scale: _build_exp(-(call("abs", x - location) / scale)) / (2 * scale),
        _allow_any_real, _require_positive_scale,
    ),
    Family(
        "Cauchy", ("location", "scale"),
        lambda x, location, scale: scale / (PI * (scale**2 + (x - location) ** 2)),
        _allow_any_real, _require_positive_scale,
    ),
    Family(
        "HalfCauchy", ("scale",),
        lambda x, scale: 2 * scale / (PI * (scale**2 + x**2)),
        _require_nonnegative_point, _require_positive,
    ),
    Family(
        "StudentT", ("df", "location", "scale"),
        _build_student_density,
        _allow_any_real, lambda df, _, scale: _require_positive(df, scale),
    ),
    Family(
        "Weibull", ("shape", "scale"),
        lambda x, k, scale: k * x ** (k - 1) / scale**k * _build_exp(-(x**k / scale**k)),
        _require_positive_point, _require_positive,
    ),
    Family(
        "Rayleigh", ("scale",),
        lambda x, scale: x / scale**2 * _build_exp(-(x**2 / (2 * scale**2))),
        _require_positive_point, _require_positive,
    ),
    Family("Logistic", ("location", "scale"), _build_logistic_density, _allow_any_real, _require_positive_scale),
    Family("Gumbel", ("location", "scale"), _build_gumbel_density, _allow_any_real, _require_positive_scale),
    Family(
        "InverseGaussian", ("mean", "shape"),
        lambda x, mu, k: call("sqrt", k / (2 * PI * x**3)) * _build_exp(-(k * (x - mu) ** 2 / (2 * mu**2 * x))),
        _require_positive_point, _require_positive,
    ),
)  # fmt: skip

# Their last parameter is a tuple, and so is the point of all but Categorical.
_VECTOR = (
    Family(
        "Categorical", ("p",),
        _build_categorical_mass,
        lambda x, p: _require_integer(x, 1, len(p.args)), _require_simplex, "on 1..K",
    ),
    Family(
        "Multinomial", ("trials", "p"),
        _build_multinomial_mass,
        _build_multinomial_support, lambda m, p: _require_integer(m) + _require_simplex(p),
    ),
    Family(
        "Dirichlet", ("alpha",),
        _build_dirichlet_density,
        lambda x, _: _require_simplex(x), lambda alpha: _require_positive(*alpha.args),
    ),
)  # fmt: skip

# Their point is a pair.
_BIVARIATE = (
    Family(
        "NormalInverseGamma", ("mean", "count", "shape", "scale"),
        _build_normal_inverse_gamma_density,
        lambda x, *_: _require_positive(x.args[1]), lambda _, *others: _require_positive(*others),
        "of a mean and a variance",
    ),
    Family(
        "NormalGamma", ("mean", "count", "shape", "rate"),
        _build_normal_gamma_density,
        lambda x, *_: _require_positive(x.args[1]), lambda _, *others: _require_positive(*others),
        "of a mean and a precision",
    ),
)  # fmt: skip

FAMILIES: dict[str, Family] = {family.name: family for family in (*_DISCRETE, *_CONTINUOUS, *_VECTOR, *_BIVARIATE)}
VECTOR_FAMILIES = frozenset(family.name for family in _VECTOR)
BIVARIATE_FAMILIES = frozenset(family.name for family in _BIVARIATE)
