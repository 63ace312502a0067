"""The type of an expression, computed from the operator signatures and the declarations of a `Context`."""

from collections.abc import Callable
from typing import NamedTuple

from bayes_sym.core import ops
from bayes_sym.core.context import EMPTY_CONTEXT, Context
from bayes_sym.core.expr import Expr
from bayes_sym.core.functions import MOMENTS
from bayes_sym.core.ops import Op
from bayes_sym.core.signatures import SIGNATURES, Kind


class Type(NamedTuple):
    kind: Kind
    shape: tuple[Expr, ...] = ()  # (row count, column count) of a matrix; empty if it is unknown


SCALAR = Type(Kind.SCALAR)
MATRIX = Type(Kind.MATRIX)
EVENT = Type(Kind.EVENT)
RANDOM_VARIABLE = Type(Kind.RANDOM_VARIABLE)
DISTRIBUTION = Type(Kind.DISTRIBUTION)
SET = Type(Kind.SET)
RELATION = Type(Kind.RELATION)
TUPLE = Type(Kind.TUPLE)
FUNCTION = Type(Kind.FUNCTION)


def get_type(expr: Expr, context: Context = EMPTY_CONTEXT) -> Type:
    """Return the type of `expr` under the declarations in `context`."""
    if rule := TYPE_RULES.get(expr.op):
        return rule(expr, context)
    kind = SIGNATURES[expr.op].result_kind
    return _join_argument_types(expr, context) if kind == Kind.SCALAR else Type(kind)


def get_name_type(name: str, context: Context) -> Type:
    """Return the type that `context` declares for a symbol, or for the elements of a sequence."""
    if context.is_function(name):
        return FUNCTION
    if context.is_matrix(name):
        return MATRIX
    return RANDOM_VARIABLE if context.is_random(name) else SCALAR


def _join_argument_types(expr: Expr, context: Context) -> Type:
    """Return the type of a scalar operator: that of a vector or random argument, if there is one."""
    kinds = {get_type(argument, context).kind for argument in expr.args}
    if not kinds.isdisjoint((Kind.MATRIX, Kind.TUPLE, Kind.SET)):
        return MATRIX
    return SCALAR if kinds.isdisjoint((Kind.RANDOM_VARIABLE, Kind.EVENT)) else RANDOM_VARIABLE


def _get_variable_type(expr: Expr, context: Context) -> Type:
    return get_name_type(expr.name, context)


def _get_call_type(expr: Expr, context: Context) -> Type:
    return SCALAR if expr.name in MOMENTS else _join_argument_types(expr, context)


def _get_comparison_type(expr: Expr, context: Context) -> Type:
    """Return EVENT for a comparison of random variables, and RELATION for any other."""
    return EVENT if _join_argument_types(expr, context) == RANDOM_VARIABLE else RELATION


def _get_optimizer_type(expr: Expr, context: Context) -> Type:
    return TUPLE if expr.args[1].op is ops.TUPLE else get_type(expr.args[0], context)


# The operators whose type does not follow from their signature alone.
TYPE_RULES: dict[Op, Callable[[Expr, Context], Type]] = {
    **dict.fromkeys((ops.SYMBOL, ops.INDEX, ops.MEAN), _get_variable_type),
    **dict.fromkeys((ops.EQ, ops.NE, ops.LT, ops.LE, ops.GT, ops.GE), _get_comparison_type),
    **dict.fromkeys((ops.ARGMAX, ops.ARGMIN), _get_optimizer_type),
    ops.CALL: _get_call_type,
}
