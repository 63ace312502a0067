"""Build the left-hand sides of results."""

from __future__ import annotations

from bayes_sym.core import ops
from bayes_sym.core.expr import Expr, call, node, symbol
from bayes_sym.core.names import append_subscript
from bayes_sym.inference.symbolic.maximization import get_components

DATA = symbol("D")
_CONDITIONING_BAR = Expr(ops.BAR, name="|")
_POSTERIOR_FUNCTION_NAMES = {
    "mean": "E",
    "variance": "Var",
    "median": "median",
    "equal_tailed_interval": "ETI",
    "highest_density_interval": "HDI",
}


def build_label(name: str, argument: Expr, *conditions: Expr) -> Expr:
    """Return `name(argument | conditions)`, such as p(theta | D)."""
    suffix = (_CONDITIONING_BAR, *conditions) if conditions else ()
    return Expr(ops.APPLY, (*get_components(argument), *suffix), name)


def build_estimate_label(variable: Expr, subscript: str) -> Expr:
    """Return `variable` with a hat, and with `subscript` if it is a single symbol that has none."""
    if variable.op is ops.TUPLE:
        return node(ops.TUPLE, *(symbol(f"hat_{component.name}") for component in variable.args))
    return symbol("hat_" + (variable.name if "_" in variable.name else append_subscript(variable.name, subscript)))


def build_posterior_label(name: str, variable: Expr) -> Expr:
    """Return the label of the posterior result `name` for the parameter `variable`."""
    if name == "map":
        return build_estimate_label(variable, "MAP")
    if name == "evidence":
        return build_label("p", DATA)
    if name == "log_evidence":
        return call("log", build_label("p", DATA))
    return build_label(_POSTERIOR_FUNCTION_NAMES.get(name, "p"), variable, DATA)
