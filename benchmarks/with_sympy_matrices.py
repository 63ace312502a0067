"""Translate a claim about matrices to SymPy's matrix expressions, and decide it with `simplify` and `refine`."""

from functools import reduce
from operator import add, mul
from typing import Any

import sympy

from bayes_sym.core import ops
from bayes_sym.core.expr import Expr
from bayes_sym.core.matrices import SCALAR_SHAPE, Property, get_declarations
from bayes_sym.core.traversal import get_operations

_PREDICATES = {
    Property.SYMMETRIC: sympy.Q.symmetric,
    Property.INVERTIBLE: sympy.Q.invertible,
    Property.POSITIVE_DEFINITE: sympy.Q.positive_definite,
    Property.ORTHOGONAL: sympy.Q.orthogonal,
    Property.DIAGONAL: sympy.Q.diagonal,
    Property.FULL_COLUMN_RANK: sympy.Q.fullrank,
}
_FUNCTIONS: dict[str, Any] = {
    ops.ADD: lambda *terms: reduce(add, terms),
    ops.MUL: lambda *factors: reduce(mul, factors),
    ops.NEG: lambda operand: -operand,
    ops.DIV: lambda dividend, divisor: dividend / divisor,
    ops.POW: pow,
    ops.TRANSPOSE: sympy.Transpose,
    ops.INVERSE: sympy.Inverse,
    ops.TRACE: sympy.Trace,
    ops.DETERMINANT: sympy.Determinant,
    ops.NORM: lambda operand: sympy.sqrt(sympy.Trace(operand.T * operand)),
    ops.IDENTITY: sympy.Identity,
    ops.FILLED: lambda value, *shape: value * sympy.OneMatrix(*shape) if value else sympy.ZeroMatrix(*shape),
    **dict.fromkeys((ops.GRADIENT, ops.DERIVATIVE), sympy.diff),
    "log": sympy.log,
    "exp": sympy.exp,
}
_EXPRESSIBLE = {*_FUNCTIONS, ops.EQ, ops.SYMBOL, ops.NUMBER, ops.MATMUL, ops.BLOCKS}


def is_expressible(claim: Expr) -> bool:
    """Return whether SymPy has the operators of `claim`. It has no Gaussian integral or argmin of symbolic size."""
    return get_operations(claim) <= _EXPRESSIBLE


def decide_matrix_claim(case: dict[str, Any]) -> bool | None:
    declarations = get_declarations(tuple(case["facts"]))
    positive_names = {fact.args[0].name for fact in declarations.constraints if fact.op is ops.GT}

    def convert(expr: Expr) -> Any:
        if expr.op is ops.NUMBER:
            return sympy.Rational(expr.p, expr.q)
        if expr.op is ops.SYMBOL and expr.name in declarations.shapes:
            return sympy.MatrixSymbol(expr.name, *map(convert, declarations.shapes[expr.name]))
        if expr.op is ops.SYMBOL:
            return sympy.Symbol(expr.name, positive=expr.name in positive_names or None)
        arguments = list(map(convert, expr.args))
        if expr.op is ops.MATMUL:
            product = reduce(mul, arguments)
            return (
                sympy.Trace(product) if product.is_Matrix and declarations.get_shape(expr) == SCALAR_SHAPE else product
            )
        if expr.op is ops.BLOCKS:
            rows = [arguments[start : start + expr.p] for start in range(0, len(arguments), expr.p)]
            return sympy.BlockMatrix(rows) if arguments[0].is_Matrix else sympy.ImmutableMatrix(rows)
        return _FUNCTIONS[expr.name if expr.op is ops.CALL else expr.op](*arguments)

    left, right = map(convert, case["claim"].args)
    if (left - right).has(sympy.BlockMatrix):
        left, right = map(sympy.block_collapse, (left, right))
    facts = [
        _PREDICATES[name](convert(matrix))
        for matrix, names in declarations.properties.items()
        for name in names
        if name in _PREDICATES
    ]
    difference = sympy.simplify(sympy.refine((left - right).doit().expand(), sympy.And(*facts)).doit())
    if difference.is_Matrix:
        return getattr(difference, "is_ZeroMatrix", False) or getattr(difference, "is_zero_matrix", None)
    return difference.is_zero
