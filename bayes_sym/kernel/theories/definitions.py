"""Functions that are defined by a formula in other functions of x, y and z."""

from __future__ import annotations

from bayes_sym.core.expr import PI, Expr, call, symbol

x, y, z = map(symbol, "xyz")

DEFINITIONS: dict[str, Expr] = {
    "factorial": call("gamma", x + 1),
    "beta": call("gamma", x) * call("gamma", y) / call("gamma", x + y),
    "digamma": call("polygamma", 0, x),
    "ceil": -call("floor", -x),
    "tan": call("sin", x) / call("cos", x),
    "cot": call("cos", x) / call("sin", x),
    "sec": 1 / call("cos", x),
    "csc": 1 / call("sin", x),
    "acos": PI / 2 - call("asin", x),
    "sinh": (call("exp", x) - call("exp", -x)) / 2,
    "cosh": (call("exp", x) + call("exp", -x)) / 2,
    "tanh": (call("exp", 2 * x) - 1) / (call("exp", 2 * x) + 1),
    "asinh": call("log", x + call("sqrt", x**2 + 1)),
    "acosh": call("log", x + call("sqrt", x - 1) * call("sqrt", x + 1)),
    "atanh": call("log", (1 + x) / (1 - x)) / 2,
    "betainc": call("incbeta", x, y, z) / call("beta", y, z),
    "gammainc": call("lowergamma", x, y) / call("gamma", x),
    "erfc": 1 - call("erf", x),
    "Phi": (1 + call("erf", x / call("sqrt", 2))) / 2,
    "probit": call("sqrt", 2) * call("erfinv", 2 * x - 1),
}
