"""Upper tail probabilities that the kernel does not integrate, or integrates to a form that cancels in floats."""

from __future__ import annotations

from collections.abc import Callable

from bayes_sym.core.expr import ONE, PI, Expr, call


def _build_normal_survival(x: Expr, mean: Expr, variance: Expr) -> Expr:
    return call("Phi", (mean - x) / call("sqrt", variance))


def _build_student_survival(x: Expr, df: Expr, location: Expr, scale: Expr) -> Expr:
    square = (x - location) ** 2
    return (1 - call("sign", x - location) * call("betainc", square / (square + df * scale**2), ONE / 2, df / 2)) / 2


def _build_laplace_survival(x: Expr, location: Expr, scale: Expr) -> Expr:
    return (1 - call("sign", x - location) * (1 - call("exp", -(call("abs", x - location) / scale)))) / 2


_SURVIVAL_FUNCTIONS: dict[str, Callable[..., Expr]] = {
    "Normal": _build_normal_survival,
    "LogNormal": lambda x, mu, variance: _build_normal_survival(call("log", x), mu, variance),
    "StudentT": _build_student_survival,
    "Laplace": _build_laplace_survival,
    "Cauchy": lambda x, location, scale: ONE / 2 - call("atan", (x - location) / scale) / PI,
    "Logistic": lambda x, location, scale: 1 / (1 + call("exp", (x - location) / scale)),
    "BetaPrime": lambda x, a, b: call("betainc", 1 / (1 + x), b, a),
}


def build_survival(distribution: Expr, point: Expr) -> Expr | None:
    """Return the probability above `point`, which must lie in the support, or `None` if the family is not listed."""
    function = _SURVIVAL_FUNCTIONS.get(distribution.name)
    return function and function(point, *distribution.args)
