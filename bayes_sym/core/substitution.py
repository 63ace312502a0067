"""Replace symbols and subtrees in an expression tree."""

from collections.abc import Mapping

from bayes_sym.core import ops
from bayes_sym.core.expr import BINDERS, Expr, node, symbol
from bayes_sym.core.traversal import get_bound_variables, get_free_symbols, is_in_scope, walk


def create_fresh_symbol(stem: str, *exprs: Expr) -> Expr:
    """Return a symbol named `stem`, with primes appended until it occurs in none of `exprs`."""
    used_names = {part.name for expr in exprs for part in walk(expr)}
    while stem in used_names:
        stem += "'"
    return symbol(stem)


def substitute(expr: Expr, values: Mapping[str, Expr]) -> Expr:
    """Replace the free symbols of `expr` by `values` simultaneously, renaming bound variables to avoid capture."""
    if expr.op is ops.SYMBOL:
        return values.get(expr.name, expr)
    if not expr.args or not values:
        return expr
    if expr.op is ops.DERIVATIVE and expr.args[1].op is not ops.INDEX:
        return _substitute_in_derivative(expr, values)
    if expr.op not in BINDERS:
        return expr.with_args([substitute(arg, values) for arg in expr.args])
    bound, free = [variable.name for variable in get_bound_variables(expr)], get_free_symbols(expr)
    inner = {name: value for name, value in values.items() if name in free and name not in bound}
    introduced_names = {name for value in inner.values() for name in get_free_symbols(value)}
    for name in bound:
        if name in introduced_names:
            inner[name] = create_fresh_symbol(name, expr, *inner.values())
    return expr.with_args(substitute(arg, inner if is_in_scope(expr, i) else values) for i, arg in enumerate(expr.args))


def _substitute_in_derivative(expr: Expr, values: Mapping[str, Expr]) -> Expr:
    """Substitute in the derivative `expr`. If its variable would conflict, rewrite it as a difference quotient."""
    body, variable = expr.args
    free = get_free_symbols(expr)
    used = {name: value for name, value in values.items() if name in free and value != symbol(name)}
    target = used.get(variable.name, variable)
    other_values = [value for name, value in used.items() if name != variable.name]
    conflicting_names = get_free_symbols(body) - set(used) - {variable.name} | {
        name for v in other_values for name in get_free_symbols(v)
    }
    if target.op is ops.SYMBOL and target.name not in conflicting_names:
        return expr.with_args((substitute(body, used), target))
    step = create_fresh_symbol("h", expr, *used.values())
    quotient = (substitute(body, {variable.name: variable + step}) - body) / step
    return substitute(node(ops.LIMIT, quotient, step, 0), used)


def replace_subtree(expr: Expr, old: Expr, new: Expr) -> Expr:
    """Replace each subtree of `expr` that equals `old` by `new`, ignoring variable binding."""
    if expr == old:
        return new
    return expr.with_args([replace_subtree(arg, old, new) for arg in expr.args]) if expr.args else expr
