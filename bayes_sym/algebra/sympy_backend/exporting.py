"""Convert a tree to the SymPy expression that a SymPy user would have written, without parsing text."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Any

import sympy

from bayes_sym.algebra.sympy_backend.translation import SympyTranslator, TranslationError
from bayes_sym.core import ops
from bayes_sym.core.expr import Expr, node, symbol
from bayes_sym.core.substitution import create_fresh_symbol

RELATION_CLASSES: dict[ops.Op, Any] = {
    ops.EQ: sympy.Eq,
    ops.NE: sympy.Ne,
    ops.LT: sympy.Lt,
    ops.LE: sympy.Le,
    ops.GT: sympy.Gt,
    ops.GE: sympy.Ge,
}
MATRIX_CLASSES: dict[ops.Op, Any] = {
    ops.MATMUL: sympy.MatMul,
    ops.TRANSPOSE: sympy.Transpose,
    ops.INVERSE: sympy.Inverse,
    ops.TRACE: sympy.Trace,
    ops.DETERMINANT: sympy.Determinant,
}


class SympyExporter(SympyTranslator):
    """Keeps sequences, functions and unevaluated operators. Each of `symbols` is used for the name that it has.

    A node that SymPy has no class for, such as an argmax, becomes an undefined function with the node's name.
    """

    def __init__(self, symbols: Iterable[Any] = ()) -> None:
        super().__init__()
        self.symbols = {str(each): each for each in symbols}

    def to_sympy(self, expr: Expr, bound: frozenset[str] = frozenset()) -> Any:
        if converter := CONVERTERS.get(expr.name if expr.op is ops.CALL else expr.op):
            return converter(self, expr)
        try:
            return super().to_sympy(expr, bound)
        except TranslationError:
            return sympy.Function(expr.name or str(expr.op))(*self.convert_arguments(expr))

    def convert_arguments(self, expr: Expr) -> list[Any]:
        return [self.to_sympy(argument) for argument in expr.args]

    def get_symbol(self, name: str) -> Any:
        return self.symbols.setdefault(name, sympy.Symbol(name))

    def get_sequence(self, name: str) -> Any:
        declared = self.symbols.get(name)
        return declared if isinstance(declared, sympy.IndexedBase) else sympy.IndexedBase(name)

    def get_function(self, name: str) -> Any:
        return sympy.Function(name)

    def _is_opaque(self, expr: Expr, bound: frozenset[str]) -> bool:
        return False


def _convert_mean(exporter: SympyExporter, mean: Expr) -> Any:
    index, size = create_fresh_symbol("i", mean), mean.args[0]
    return exporter.to_sympy(node(ops.SUM, Expr(ops.INDEX, (index,), mean.name), index, 1, size) / size)


def _convert_application(exporter: SympyExporter, application: Expr) -> Any:
    """Convert `f(a, b | c)` to `f_given(a, b, (c,))`, whose last argument holds the conditions."""
    groups: list[list[Any]] = [[]]
    for argument in application.args:
        if argument.op is ops.BAR:
            groups.append([])
        else:
            groups[-1].append(exporter.to_sympy(argument))
    name = application.name + "_given" * (len(groups) > 1)
    return exporter.get_function(name)(*groups[0], *(sympy.Tuple(*group) for group in groups[1:]))


def _convert_relation(exporter: SympyExporter, relation: Expr) -> Any:
    return RELATION_CLASSES[relation.op](*exporter.convert_arguments(relation), evaluate=False)


def _convert_indicator(exporter: SympyExporter, indicator: Expr) -> Any:
    relation = indicator.args[0]
    if relation.op in (ops.EQ, ops.NE):
        delta = sympy.KroneckerDelta(*exporter.convert_arguments(relation))
        return delta if relation.op is ops.EQ else 1 - delta
    return sympy.Piecewise((1, exporter.to_sympy(relation)), (0, True))


def _convert_cases(exporter: SympyExporter, cases: Expr) -> Any:
    parts = [*exporter.convert_arguments(cases), True]  # a last value without a condition applies otherwise
    return sympy.Piecewise(*zip(parts[:-1:2], parts[1::2], strict=True))


def _convert_regularized_beta(exporter: SympyExporter, function: Expr) -> Any:
    x, a, b = exporter.convert_arguments(function)
    return sympy.betainc_regularized(a, b, 0, x)


def _convert_matrix_operator(exporter: SympyExporter, operator: Expr) -> Any:
    """Use SymPy's class if the caller's symbols make an operand a matrix. A tree alone does not hold the shapes."""
    operands = exporter.convert_arguments(operator)
    is_typed = any(each.is_Matrix for each in operands)
    return (MATRIX_CLASSES[operator.op] if is_typed else sympy.Function(str(operator.op)))(*operands)


def _convert_limit(exporter: SympyExporter, limit: Expr) -> Any:
    body, variable, point = exporter.convert_arguments(limit)
    return sympy.Limit(body, variable, point, limit.name or "+-")


def _convert_interval(exporter: SympyExporter, interval: Expr) -> Any:
    return sympy.Interval(*exporter.convert_arguments(interval), interval.name[0] == "(", interval.name[1] == ")")


def _apply_class(sympy_class: Any) -> Callable[[SympyExporter, Expr], Any]:
    return lambda exporter, expr: sympy_class(*exporter.convert_arguments(expr))


# By op, or by function name for a call. These take precedence over the rules of `SympyTranslator`.
CONVERTERS: dict[str, Callable[[SympyExporter, Expr], Any]] = {
    ops.SYMBOL: lambda exporter, expr: exporter.get_symbol(expr.name),
    ops.INDEX: lambda exporter, expr: exporter.get_sequence(expr.name)[tuple(exporter.convert_arguments(expr))],
    ops.MEAN: _convert_mean,
    ops.APPLY: _convert_application,
    ops.DERIVATIVE: _apply_class(sympy.Derivative),
    ops.LIMIT: _convert_limit,
    ops.TUPLE: _apply_class(sympy.Tuple),
    ops.AND: _apply_class(sympy.And),
    ops.INTERVAL: _convert_interval,
    ops.BAR: lambda exporter, expr: exporter.to_sympy(symbol(expr.name)),
    "indicator": _convert_indicator,
    "cases": _convert_cases,
    "factorial2": _apply_class(sympy.factorial2),
    "betainc": _convert_regularized_beta,
    "beta": _apply_class(sympy.beta),
    "incbeta": lambda exporter, expr: sympy.betainc(
        *map(exporter.to_sympy, expr.args[1:]), 0, exporter.to_sympy(expr.args[0])
    ),
    **dict.fromkeys(MATRIX_CLASSES, _convert_matrix_operator),
    **dict.fromkeys(RELATION_CLASSES, _convert_relation),
}


def export_expression(expr: Expr, symbols: Iterable[Any] = ()) -> Any:
    """Return `expr` as a SymPy expression. A name that none of `symbols` has becomes a symbol without assumptions."""
    return SympyExporter(symbols).to_sympy(expr)
