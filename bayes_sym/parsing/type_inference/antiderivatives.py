"""An equation of antiderivatives, ∫ f dx = F + C, says that the derivatives of its sides are equal."""

from bayes_sym.core import ops
from bayes_sym.core.expr import Expr, node
from bayes_sym.core.traversal import get_free_symbols, get_nodes
from bayes_sym.parsing.type_inference.interpretation import Interpretation, Source, TypeRule
from bayes_sym.runtime.errors import Unreadable

INDEFINITE_BOUND = Expr(ops.UNSTATED, name="indefinite")


def _is_antiderivative(expr: Expr) -> bool:
    return expr.op is ops.INTEGRAL and expr.args[2] == INDEFINITE_BOUND


def _has_antiderivative(expr: Expr) -> bool:
    return INDEFINITE_BOUND in get_nodes(expr)


def _differentiate_side(expr: Expr, variable: Expr) -> Expr:
    """Return the derivative of `expr`, without those antiderivatives in which it is linear."""
    if not _has_antiderivative(expr):
        return node(ops.DERIVATIVE, expr, variable)
    if _is_antiderivative(expr) and expr.args[1] == variable:
        return expr.args[0]
    if expr.op in (ops.ADD, ops.NEG):
        return expr.with_args(_differentiate_side(term, variable) for term in expr.args)
    varying = [arg for arg in expr.args if _has_antiderivative(arg) or variable.name in get_free_symbols(arg)]
    if len(varying) == 1 and (expr.op is ops.MUL or (expr.op is ops.DIV and varying[0] is expr.args[0])):
        return expr.with_args(_differentiate_side(arg, variable) if arg in varying else arg for arg in expr.args)
    return expr


def _differentiate_equation(expr: Expr) -> Expr:
    if expr.op is ops.AND:
        return expr.with_args(map(_differentiate_equation, expr.args))
    integrals = list(filter(_is_antiderivative, get_nodes(expr)))
    if not integrals or expr.op not in (ops.EQ, ops.PLUS_CONST):
        return expr
    return node(ops.EQ, *(_differentiate_side(side, integrals[0].args[1]) for side in expr.args))


def differentiate_antiderivatives(interpretation: Interpretation, source: Source) -> tuple[Interpretation, ...]:
    result = interpretation.map_exprs(_differentiate_equation)
    if INDEFINITE_BOUND in result.iterate_nodes():
        message = "an integral without limits must be a term of an equation, as in ∫ f dx = F + C"
        raise Unreadable(message, source.texts[0])
    return (result,)


ANTIDERIVATIVE_RULE = TypeRule(differentiate_antiderivatives, frozenset((INDEFINITE_BOUND.name,)))
