"""Implicit dependence on a differentiation variable: where a chain writes dy/dx, y is a function of x throughout."""

from collections.abc import Iterable

from bayes_sym.core import ops
from bayes_sym.core.expr import Expr, symbol
from bayes_sym.core.traversal import get_free_symbols, get_nodes, walk
from bayes_sym.documents.context.quantities import (
    Binders,
    collect_keys,
    get_key,
    has_op,
    list_bound_variables,
    rewrite_expr,
)

_FUNCTION_LETTERS = frozenset(map(symbol, "fghpqruvwxyz"))


def make_dependencies_explicit(expr: Expr, chain_exprs: Iterable[Expr]) -> Expr:
    """Rewrite y as y(x) and y_i as y(i, x) in `expr`, if one of `chain_exprs` differentiates it alone by x."""
    variables: dict[Expr, set[Expr]] = {}
    for part in (part for other in chain_exprs for part in get_nodes(other) if part.op is ops.DERIVATIVE):
        body, variable = part.args
        lacks_argument = body.op is ops.APPLY and variable.name not in get_free_symbols(body)
        if lacks_argument or (body.op in (ops.SYMBOL, ops.INDEX) and body.name != variable.name):
            variables.setdefault(get_key(body), set()).add(variable)
    independent = {variable for group in variables.values() for variable in group}

    def add_arguments(part: Expr, binders: Binders) -> Expr | None:
        if part.op not in (ops.SYMBOL, ops.INDEX) and get_key(part) not in variables:
            return None
        if get_key(part) not in variables or part in independent or part in list_bound_variables(binders):
            return part
        return Expr(ops.APPLY, (*part.args, *sorted(variables[get_key(part)])), part.name)

    return rewrite_expr(expr, add_arguments) if variables else expr


def find_doubtful_constant(expr: Expr, chain_exprs: Iterable[Expr]) -> Expr | None:
    """Return the u of d(uv)/dt, if only v depends implicitly on t although the letter u also suggests a function."""
    derivatives = [part for part in walk(expr) if part.op is ops.DERIVATIVE]
    chain_exprs = list(chain_exprs) if derivatives else []
    variables = {part.args[1] for part in derivatives}
    for derivative in derivatives:
        body = make_dependencies_explicit(derivative.args[0], chain_exprs)
        if body != derivative.args[0] and (names := collect_keys(body) & _FUNCTION_LETTERS - variables):
            return min(names)
    return None


def find_vacuous_derivative(expr: Expr) -> Expr | None:
    """Return a derivative in `expr` that would treat as constants some quantities that may depend on its variable.

    That is one whose body has quantities but not the variable, or has elements of the variable, as in d/dw (w_1 w_2).
    """
    for part in walk(expr) if has_op(expr, ops.DERIVATIVE) else ():
        if part.op is ops.DERIVATIVE:
            body, variable = part.args
            has_elements = any(inner.op is ops.INDEX and inner.name == variable.name for inner in get_nodes(body))
            if has_elements and variable.op is ops.INDEX:
                continue
            if has_elements or (collect_keys(body) and variable.name not in get_free_symbols(body)):
                return part
    return None
