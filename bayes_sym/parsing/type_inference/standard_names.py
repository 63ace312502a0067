"""Names that have a standard meaning but also serve as ordinary symbols: σ(a), φ(x), I_p(a, b) and γ."""

from collections.abc import Callable, Iterable
from functools import partial
from itertools import pairwise
from typing import NamedTuple

from bayes_sym.core import ops
from bayes_sym.core.expr import INFINITY, RELATIONS, Expr, call, symbol
from bayes_sym.core.names import split_name
from bayes_sym.core.substitution import substitute
from bayes_sym.core.traversal import get_free_symbols, get_nodes
from bayes_sym.parsing.derived_functions import DERIVED_FUNCTIONS
from bayes_sym.parsing.type_inference.interpretation import Interpretation, Source, TypeRule


class _StandardFunction(NamedTuple):
    description: str
    arity: int
    expand: Callable[..., Expr]
    implied_by: str = ""  # a known function whose presence in the problem excludes any other meaning
    is_conventional: bool = True  # the name alone implies the meaning, unless the problem suggests another


def _expand_regularized_beta(point: str) -> Callable[..., Expr]:
    return lambda a, b: call("betainc", symbol(point), a, b)


_STANDARD_FUNCTIONS = {
    "sigma": _StandardFunction("the logistic function", 1, DERIVED_FUNCTIONS["sigmoid"].expand),
    "phi": _StandardFunction("the standard normal density", 1, DERIVED_FUNCTIONS["dnorm"].expand, "Phi"),
    **{
        f"I_{order}": _StandardFunction("a Bessel function", 1, partial(call, "besseli", order), "cos", False)
        for order in (0, 1)
    },
    **{
        f"I_{point}": _StandardFunction("the regularized incomplete beta function", 2, _expand_regularized_beta(point))
        for point in ("p", "q", "t", "x", "y", "z", "theta")
    },
}
_EULER_CONSTANT = -call("digamma", 1)


def expand_standard_functions(interpretation: Interpretation, source: Source) -> tuple[Interpretation, ...]:
    """Add the interpretation in which each undeclared σ(a), φ(x) and I_p(a, b) has its standard meaning."""
    if not interpretation.has_operator(ops.APPLY):
        return (interpretation,)
    applications = {node for node in interpretation.iterate_nodes() if node.op is ops.APPLY}
    nonstandard_names = {application.name for application in applications if not _has_standard_form(application)}
    names = {application.name for application in applications} - nonstandard_names
    names -= interpretation.assumptions.get_declared_names(ops.FUNCTION)
    if not names:
        return (interpretation,)

    def expand(expr: Expr) -> Expr:
        arguments = [expand(argument) for argument in expr.args]
        if expr.op is ops.APPLY and expr.name in names:
            return _STANDARD_FUNCTIONS[expr.name].expand(*arguments)
        return expr.with_args(arguments)

    expanded = interpretation.map_exprs(expand)
    assumed_names = {node.name for assumption in interpretation.assumptions for node in get_nodes(assumption)}
    open_names = {name for name in names if not has_only_standard_meaning(name, interpretation.exprs)}
    if not any(name in assumed_names or _has_other_use(name, interpretation) for name in open_names):
        return (expanded,)
    roles = [f"{name} as {_STANDARD_FUNCTIONS[name].description}" for name in sorted(names)]
    return interpretation, expanded._replace(note="with " + " and ".join(roles))


def _has_other_use(name: str, interpretation: Interpretation) -> bool:
    """Return whether `name` may be another function: σ(X) a standard deviation, or φ inside E an arbitrary one."""
    nodes = list(interpretation.iterate_nodes())
    arguments = [arg for node in nodes if node.op is ops.APPLY and node.name == name for arg in node.args]
    has_capital = any(part.name[:1].isupper() and part.op is ops.SYMBOL for arg in arguments for part in get_nodes(arg))
    return has_capital or symbol(name) in nodes or not _STANDARD_FUNCTIONS[name].is_conventional


def is_standard_function(name: str, exprs: Iterable[Expr]) -> bool:
    """Return whether `name`, which stands only before brackets in `exprs`, is a function rather than a factor.

    A product has no need of brackets around anything but a sum, as in σ(-a).
    """
    if name not in _STANDARD_FUNCTIONS:
        return False
    products = [node.args for expr in exprs for node in get_nodes(expr) if node.op is ops.MUL]
    operands = [second for factors in products for first, second in pairwise(factors) if first == symbol(name)]
    operands = [operand.args[0] if operand.op is ops.POW else operand for operand in operands]
    return has_only_standard_meaning(name, exprs) or any(operand.op is not ops.ADD for operand in operands)


def _has_standard_form(application: Expr) -> bool:
    function = _STANDARD_FUNCTIONS.get(application.name)
    has_separator = any(argument.op is ops.BAR for argument in application.args)
    return function is not None and len(application.args) == function.arity and not has_separator


def has_only_standard_meaning(name: str, exprs: Iterable[Expr]) -> bool:
    """Return whether `exprs` call a function that fixes the meaning of `name`, as Φ does for φ."""
    function = _STANDARD_FUNCTIONS.get(name)
    calls = (node for expr in exprs for node in get_nodes(expr) if node.op is ops.CALL)
    return function is not None and any(node.name == function.implied_by for node in calls)


def add_euler_constant(interpretation: Interpretation, source: Source) -> tuple[Interpretation, ...]:
    """Add the interpretation of γ as Euler's constant, where an integral, limit, series or ψ could produce it."""
    if not any("gamma" in get_free_symbols(expr) for expr in interpretation.exprs):  # only the function Γ
        return (interpretation,)
    is_constrained = any("gamma" in get_free_symbols(assumption) for assumption in interpretation.assumptions)
    producers = [node for node in interpretation.iterate_nodes() if _may_produce_euler_constant(node)]
    is_parameter = any(symbol("gamma") in get_nodes(producer) for producer in producers)
    if is_constrained or is_parameter or not producers:
        return (interpretation,)
    expanded = interpretation.map_exprs(lambda expr: substitute(expr, {"gamma": _EULER_CONSTANT}))
    if expanded == interpretation:
        return (interpretation,)
    sides = [side for expr in interpretation.exprs for side in (expr.args if expr.op in RELATIONS else (expr,))]
    if len(sides) > 1 and sum("gamma" in get_free_symbols(side) for side in sides) == 1:
        return (expanded,)  # as a free symbol, γ would be compared with a value that does not depend on it
    return interpretation, expanded.append_note("with gamma as Euler's constant")


def _may_produce_euler_constant(expr: Expr) -> bool:
    if expr.op is ops.CALL:
        return expr.name in ("digamma", "polygamma")
    return expr.op in (ops.DISTRIBUTION, ops.INTEGRAL, ops.LIMIT, ops.DERIVATIVE) or (
        expr.op is ops.SUM and expr.args[3] == INFINITY
    )


def is_bessel_function(name: str) -> bool:
    parts = split_name(name)
    return parts.base in ("I", "J", "K") and parts.subscript in ("0", "1", "nu") and not parts.accents


FUNCTION_RULE = TypeRule(
    expand_standard_functions, frozenset(_STANDARD_FUNCTIONS), "write the function out, or assume 'f function'"
)
EULER_CONSTANT_RULE = TypeRule(
    add_euler_constant, frozenset(("gamma",)), "write -psi(1) for Euler's constant, or give gamma a range"
)
