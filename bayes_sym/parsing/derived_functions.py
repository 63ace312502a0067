"""Functions that the parser expands into those of the registry, so that no backend needs a rule for them."""

from collections.abc import Callable
from typing import NamedTuple

from bayes_sym.core import ops
from bayes_sym.core.expr import ONE, PI, ZERO, Expr, call


class DerivedFunction(NamedTuple):
    arity: int
    spellings: tuple[str, ...]  # lowercase words that the lexer accepts
    expand: Callable[..., Expr]
    optional_count: int = 0  # further arguments that `expand` has defaults for


def _build_normal_density(x: Expr, mean: Expr = ZERO, sd: Expr = ONE) -> Expr:
    return call("exp", -(((x - mean) / sd) ** 2) / 2) / (sd * call("sqrt", 2 * PI))


DERIVED_FUNCTIONS: dict[str, DerivedFunction] = {
    "lg": DerivedFunction(1, ("lg",), lambda x: call("log", x, 2)),
    "cbrt": DerivedFunction(1, ("cbrt",), lambda x: call("root", x, 3)),
    "trigamma": DerivedFunction(1, ("trigamma",), lambda x: call("polygamma", 1, x)),
    "pnorm": DerivedFunction(1, ("pnorm",), lambda x, mean=ZERO, sd=ONE: call("Phi", (x - mean) / sd), 2),
    "dnorm": DerivedFunction(1, ("dnorm",), _build_normal_density, 2),
    "qnorm": DerivedFunction(1, ("qnorm",), lambda p, mean=ZERO, sd=ONE: mean + sd * call("probit", p), 2),
    "pgamma": DerivedFunction(2, ("pgamma",), lambda x, shape, rate=ONE: call("gammainc", shape, rate * x), 1),
    "qgamma": DerivedFunction(2, ("qgamma",), lambda p, shape, rate=ONE: call("gammaincinv", shape, p) / rate, 1),
    "pchisq": DerivedFunction(2, ("pchisq",), lambda x, df: call("gammainc", df / 2, x / 2)),
    "qchisq": DerivedFunction(2, ("qchisq",), lambda p, df: 2 * call("gammaincinv", df / 2, p)),
    "sech": DerivedFunction(1, ("sech",), lambda x: 1 / call("cosh", x)),
    "csch": DerivedFunction(1, ("csch", "cosech"), lambda x: 1 / call("sinh", x)),
    "coth": DerivedFunction(1, ("coth",), lambda x: call("cosh", x) / call("sinh", x)),
    "softplus": DerivedFunction(1, ("softplus",), lambda x: call("log", 1 + call("exp", x))),
    "relu": DerivedFunction(1, ("relu",), lambda x: call("max", x, 0)),
    "sd": DerivedFunction(1, ("sd", "std"), lambda x: call("sqrt", call("Var", x))),
    "pow": DerivedFunction(2, ("pow", "power"), lambda x, y: Expr(ops.POW, (x, y))),
    "lgamma": DerivedFunction(1, ("lgamma", "gammaln", "loggamma"), lambda x: call("log", call("gamma", x))),
    "lbeta": DerivedFunction(2, ("lbeta", "betaln"), lambda a, b: call("log", call("beta", a, b))),
    "logit": DerivedFunction(1, ("logit",), lambda x: call("log", x / (1 - x))),
    "sigmoid": DerivedFunction(1, ("sigmoid", "expit", "logistic"), lambda x: 1 / (1 + call("exp", -x))),
    "log1p": DerivedFunction(1, ("log1p",), lambda x: call("log", 1 + x)),
    "expm1": DerivedFunction(1, ("expm1",), lambda x: call("exp", x) - 1),
    "uppergamma": DerivedFunction(2, (), lambda a, x: call("gamma", a) - call("lowergamma", a, x)),
}
