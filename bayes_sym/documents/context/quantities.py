"""The quantities of a formula: symbols, sequences, and opaque terms such as p(y | θ) and E[X]."""

from collections.abc import Callable, Iterator
from functools import lru_cache

from bayes_sym.core import ops
from bayes_sym.core.expr import BINDERS, Expr, get_rational_value, symbol
from bayes_sym.core.functions import MOMENTS
from bayes_sym.core.names import split_name
from bayes_sym.core.substitution import substitute
from bayes_sym.core.traversal import get_bound_variables, get_nodes, summarize_nodes
from bayes_sym.printing import to_text

Assumptions = tuple[Expr, ...]
Binders = tuple[Expr, ...]  # the operators that enclose a subexpression, outermost first

OPTIMA = (ops.ARGMAX, ops.ARGMIN)
ARITHMETIC_OPS = frozenset((ops.ADD, ops.MUL, ops.DIV, ops.NEG))
_OPAQUE_OPS = frozenset((ops.APPLY, ops.CALL, ops.DERIVATIVE))
_NAMED_OPS = frozenset((ops.SYMBOL, ops.INDEX, ops.MEAN))


def is_moment(expr: Expr) -> bool:
    return expr.op is ops.CALL and expr.name in MOMENTS


def is_opaque(expr: Expr) -> bool:
    """Return whether `expr` is an arbitrary function, a moment, or a derivative of an unknown function."""
    if expr.op is ops.DERIVATIVE:
        body = expr.args[0]
        if body.op is ops.DIV and body.args[0].op is ops.DERIVATIVE:  # with respect to a square
            body = body.args[0]
        return is_opaque(body) or (body.op is ops.SYMBOL and body != expr.args[1])
    return expr.op is ops.APPLY or is_moment(expr)


def is_derivative(quantity: Expr) -> bool:
    return quantity.op is ops.DERIVATIVE or quantity.name.endswith("'")


def is_quantity(expr: Expr) -> bool:
    return expr.op in _NAMED_OPS or (expr.op in _OPAQUE_OPS and is_opaque(expr))


def is_scalar(expr: Expr) -> bool:
    if expr.op in (ops.BETWEEN, ops.TUPLE, ops.INTERVAL, ops.DISTRIBUTION):
        return False
    return is_opaque(expr) or all(map(is_scalar, expr.args[:1] if expr.op in OPTIMA else expr.args))


def has_op(expr: Expr, *operators: ops.Op) -> bool:
    return not summarize_nodes(expr).operators.isdisjoint(operators)


def count_nodes(expr: Expr) -> int:
    return len(get_nodes(expr))


def get_defined_quantity(side: Expr) -> Expr | None:
    """Return the quantity that an equation with `side` can define: σ for σ², p(y) for log p(y), τ for 1/τ."""
    if is_quantity(side):
        return side
    is_logarithm = side.op is ops.CALL and side.name == "log"
    if side.op is ops.NEG or is_logarithm or (side.op is ops.POW and get_rational_value(side.args[1]) is not None):
        return get_defined_quantity(side.args[0])
    if side.op is ops.DIV and side.args[0].op in (ops.NUMBER, ops.DERIVATIVE):
        numerator, denominator = side.args
        return get_defined_quantity(denominator if numerator.op is ops.NUMBER else numerator)
    return None


def iterate_quantities(expr: Expr, binders: Binders = ()) -> Iterator[tuple[Expr, Binders]]:
    """Yield each outermost quantity of `expr` other than a bound variable, with its enclosing binders."""
    if is_quantity(expr):
        if expr.op is not ops.SYMBOL or expr not in list_bound_variables(binders):
            yield expr, binders
        return
    for index, arg in enumerate(expr.args):
        yield from iterate_quantities(arg, (*binders, expr) if expr.op in BINDERS and index < 2 else binders)


def list_bound_variables(binders: Binders) -> list[Expr]:
    return [variable for binder in binders for variable in get_bound_variables(binder)]


def rewrite_expr(expr: Expr, callback: Callable[[Expr, Binders], Expr | None], binders: Binders = ()) -> Expr:
    """Replace each outermost subexpression for which `callback` does not return None by that result."""
    if (replacement := callback(expr, binders)) is not None:
        return replacement
    if not expr.args:
        return expr
    if expr.op in BINDERS:
        body, variable, *bounds = expr.args
        new_bounds = (rewrite_expr(bound, callback, binders) for bound in bounds)
        return expr.with_args((rewrite_expr(body, callback, (*binders, expr)), variable, *new_bounds))
    if expr.op is ops.DERIVATIVE:
        return expr.with_args((rewrite_expr(expr.args[0], callback, binders), expr.args[1]))
    args = tuple([rewrite_expr(arg, callback, binders) for arg in expr.args])
    return expr if args == expr.args else expr.with_args(args)


def get_key(quantity: Expr, binders: Binders = ()) -> Expr:
    """Return the canonical form of `quantity`, which ignores sequence indices and the names of bound variables."""
    if quantity.op in (ops.INDEX, ops.MEAN):
        return Expr(ops.INDEX, (symbol("i"),), quantity.name)
    if not binders:
        return quantity
    return substitute(quantity, {variable.name: symbol("#") for variable in list_bound_variables(binders)})


@lru_cache(maxsize=16384)
def collect_keys(expr: Expr) -> frozenset[Expr]:
    """Return the key of every quantity in `expr`."""
    if expr.op not in BINDERS and not is_quantity(expr):  # the forms of a step share most operands, which are cached
        return frozenset().union(*map(collect_keys, expr.args))
    return frozenset(get_key(*occurrence) for occurrence in iterate_quantities(expr))


def get_base_name(expr: Expr) -> str:
    """Return the name of `expr` without accents and subscripts."""
    return split_name(expr.name).base


def format_key(key: Expr) -> str:
    return to_text(key).replace("#", "·")
