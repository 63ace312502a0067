"""Derivatives of vectors and matrices that depend implicitly on a scalar, as in d/dt (u uᵀ)."""

from collections.abc import Iterable

from bayes_sym.core import ops
from bayes_sym.core.expr import ZERO, Expr, add, mul, node
from bayes_sym.core.traversal import get_free_symbols, get_nodes
from bayes_sym.documents.context.arrays import ArrayTypes
from bayes_sym.documents.context.quantities import Binders, collect_keys, get_base_name, rewrite_expr

_DERIVATIVE_SUFFIX = "_rate"


class _NoRuleError(Exception):
    """The body of a derivative has an operator without a rule here, or mentions the variable."""


def expand_array_derivatives(exprs: Iterable[Expr], arrays: ArrayTypes) -> tuple[Expr, ArrayTypes] | None:
    """Return the tuple of `exprs` with the sum and product rules applied, and the types of its names.

    Every name may depend on the variable, and its derivative becomes a new name of the same type. Return None unless
    all derivatives are in one scalar, and these rules remove them, and both sides then have the same derivatives.
    """
    pair = node(ops.TUPLE, *exprs)
    variables = {part.args[1] for part in get_nodes(pair) if part.op is ops.DERIVATIVE}
    if len(variables) != 1 or (variable := min(variables)).op is not ops.SYMBOL or arrays.is_array(variable):
        return None
    derived_names: set[str] = set()

    def differentiate(expr: Expr) -> Expr:
        args = expr.args
        if not collect_keys(expr) or (expr.op is ops.SYMBOL and get_base_name(expr) == "I"):
            return ZERO
        if expr.op in (ops.SYMBOL, ops.INDEX) and variable.name not in get_free_symbols(expr):
            derivative = expr._replace(name=expr.name + _DERIVATIVE_SUFFIX)
            if arrays.is_array(expr):
                derived_names.add(derivative.name)
            return derivative
        if expr.op is ops.ADD:
            return add(*map(differentiate, args))
        if expr.op in (ops.NEG, ops.TRANSPOSE, ops.TRACE, ops.SUM):
            return expr.with_args((differentiate(args[0]), *args[1:]))
        if expr.op is ops.MUL:
            factors = ((index, differentiate(factor)) for index, factor in enumerate(args))
            return add(*(mul(*args[:index], new, *args[index + 1 :]) for index, new in factors if new != ZERO))
        raise _NoRuleError

    def expand_derivative(part: Expr, _: Binders) -> Expr | None:
        return differentiate(part.args[0]) if part.op is ops.DERIVATIVE else None

    try:
        expanded = rewrite_expr(pair, expand_derivative)
    except _NoRuleError:
        return None
    left_names, right_names = (
        {part.name for part in get_nodes(side) if part.name.endswith(_DERIVATIVE_SUFFIX)} for side in expanded.args
    )
    if left_names != right_names:
        return None  # the step takes some name as a constant
    return expanded, arrays._replace(derived_names=frozenset(derived_names))
