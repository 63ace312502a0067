"""Translate trees to SymPy expressions and back, node by node, without parsing text. Only the worker imports it."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from fractions import Fraction
from typing import Any

import sympy

from bayes_sym.algebra.inequalities import INEQUALITIES, orient_inequality
from bayes_sym.core import ops
from bayes_sym.core.expr import INFINITY, PI, E, Expr, add, call, get_rational_value, mul, node, number, symbol
from bayes_sym.core.traversal import get_free_symbols

_SAME_NAME_FUNCTIONS = (
    "exp sign floor factorial gamma sin cos tan cot sec csc asin acos atan sinh cosh tanh asinh acosh atanh"
)
_FUNCTIONS: dict[str, Any] = {
    **{name: getattr(sympy, name) for name in _SAME_NAME_FUNCTIONS.split()},
    **{name: getattr(sympy, name) for name in ("erf", "erfc", "erfinv", "log", "binomial", "polygamma", "lowergamma")},
    "besseli": sympy.besseli,
    "abs": sympy.Abs,
    "ceil": sympy.ceiling,
    "min": sympy.Min,
    "max": sympy.Max,
}
_FUNCTION_NAMES = {function: name for name, function in _FUNCTIONS.items()}
_FUNCTION_EXPANSIONS: dict[str, Callable[..., Any]] = {
    "sqrt": sympy.sqrt,
    "root": sympy.root,  # agrees with the real root for a nonnegative radicand
    "digamma": lambda x: sympy.polygamma(0, x),
    "beta": lambda a, b: sympy.gamma(a) * sympy.gamma(b) / sympy.gamma(a + b),
    "gammainc": lambda a, x: sympy.lowergamma(a, x) / sympy.gamma(a),
    "Phi": lambda x: (1 + sympy.erf(x / sympy.sqrt(2))) / 2,
    "probit": lambda p: sympy.sqrt(2) * sympy.erfinv(2 * p - 1),
}
_OPERATORS: dict[ops.Op, Callable[..., Any]] = {
    ops.ADD: sympy.Add,
    ops.MUL: sympy.Mul,
    ops.NEG: lambda a: -a,
    ops.DIV: lambda a, b: a / b,
    ops.POW: sympy.Pow,
    ops.DERIVATIVE: sympy.diff,
}
_BINDERS = {ops.SUM: sympy.Sum, ops.PRODUCT: sympy.Product, ops.INTEGRAL: sympy.Integral}
_CONSTANTS = {PI: sympy.pi, E: sympy.E, INFINITY: sympy.oo, -INFINITY: -sympy.oo}
_CONSTANT_EXPRS = {value: tree for tree, value in _CONSTANTS.items()}


class TranslationError(Exception):
    """The target representation has no equivalent of an expression."""


class SympyTranslator:
    """The symbol table of one translation. A statistic that is free of `unknowns` becomes a plain symbol."""

    def __init__(self, assumptions: Iterable[Expr] = (), unknowns: Iterable[Expr] = ()) -> None:
        self._symbol_assumptions = get_symbol_assumptions(assumptions)
        self._unknowns = {unknown.name for unknown in unknowns}
        self._symbols: dict[Expr, Any] = {}
        self._trees: dict[Any, Expr] = {}

    def to_sympy(self, expr: Expr, bound: frozenset[str] = frozenset()) -> Any:
        op = expr.op
        if op == ops.NUMBER:
            return sympy.Rational(expr.p, expr.q)
        if op == ops.CONSTANT:
            return _CONSTANTS[expr]
        if op == ops.SYMBOL or self._is_opaque(expr, bound):
            return self._get_symbol(expr)
        if op in _BINDERS:
            body, variable, low, high = expr.args
            if op != ops.INTEGRAL:
                self._symbol_assumptions.setdefault(variable, {})["integer"] = True
            limits = tuple(self.to_sympy(part, bound) for part in (variable, low, high))
            return _BINDERS[op](self.to_sympy(body, bound | {variable.name}), limits)
        args = [self.to_sympy(arg, bound) for arg in expr.args]
        if op in _OPERATORS:
            return _OPERATORS[op](*args)
        if op == ops.CALL and (function := _FUNCTIONS.get(expr.name) or _FUNCTION_EXPANSIONS.get(expr.name)):
            return function(*args)
        if op in (ops.INDEX, ops.APPLY):
            function = sympy.Function(f"{op}_{expr.name}", real=True)
            self._trees[function] = expr
            return function(*args)
        raise TranslationError(op)

    def _is_opaque(self, expr: Expr, bound: frozenset[str]) -> bool:
        is_statistic = expr.op in (ops.SUM, ops.PRODUCT) and bool(self._unknowns)
        is_unsupported = expr.op is ops.CALL and expr.name not in _FUNCTIONS and expr.name not in _FUNCTION_EXPANSIONS
        is_candidate = is_statistic or is_unsupported or expr.op in (ops.INDEX, ops.APPLY, ops.MEAN, ops.BAR)
        return is_candidate and not get_free_symbols(expr) & (self._unknowns | bound)

    def _get_symbol(self, expr: Expr) -> Any:
        if expr not in self._symbols:
            name = expr.name if expr.op is ops.SYMBOL else f"#{len(self._symbols)}"
            self._symbols[expr] = sympy.Symbol(name, real=True, **self._symbol_assumptions.get(expr, {}))
            self._trees[self._symbols[expr]] = expr
        return self._symbols[expr]

    def from_sympy(self, value: Any) -> Expr:
        if value.is_Rational:
            return number(Fraction(int(value.p), int(value.q)))
        if value in _CONSTANT_EXPRS:
            return _CONSTANT_EXPRS[value]
        if value is sympy.EulerGamma:
            return -call("digamma", 1)
        if value.is_Symbol:
            return self._trees.get(value) or symbol(value.name)
        if isinstance(value, sympy.Piecewise):
            return self.from_sympy(value.args[0].expr)  # the generic case comes first
        for op, kind in _BINDERS.items():
            if isinstance(value, kind):
                return self._convert_binder(op, value)
        if isinstance(value, sympy.Derivative):
            result = self.from_sympy(value.expr)
            for variable in value.variables:
                result = node(ops.DERIVATIVE, result, self.from_sympy(variable))
            return result
        return self._convert_application(value, [self.from_sympy(arg) for arg in value.args])

    def _convert_binder(self, op: ops.Op, value: Any) -> Expr:
        result = self.from_sympy(value.function)
        for limits in value.limits:
            if len(limits) != 3:
                raise TranslationError("an indefinite integral")
            result = node(op, result, *map(self.from_sympy, limits))
        return result

    def _convert_application(self, value: Any, args: list[Expr]) -> Expr:
        if value.is_Add:
            return add(*args)
        if value.is_Mul:
            return mul(*args)
        if value.is_Pow:
            return args[0] ** args[1]
        if value.func in self._trees:
            return self._trees[value.func].with_args(args)
        if value.func is sympy.polygamma and value.args[0] == 0:
            return call("digamma", args[1])
        if value.func is sympy.uppergamma:
            return call("gamma", args[0]) - call("lowergamma", *args)
        if value.func in _FUNCTION_NAMES:
            return call(_FUNCTION_NAMES[value.func], *args)
        raise TranslationError(str(value.func))


def get_symbol_assumptions(assumptions: Iterable[Expr]) -> dict[Expr, dict[str, bool]]:
    """Return SymPy's assumptions for each symbol: integrality, and the sign implied by a numeric bound."""
    properties: dict[Expr, dict[str, bool]] = {}
    for assumption in assumptions:
        if assumption.op is ops.INTEGER:
            properties.setdefault(assumption.args[0], {})["integer"] = True
        elif assumption.op in INEQUALITIES:
            low, high, is_closed = orient_inequality(assumption)
            lower_bound, upper_bound = get_rational_value(low), get_rational_value(high)
            if lower_bound is not None and lower_bound >= 0:
                properties.setdefault(high, {})["positive" if lower_bound or not is_closed else "nonnegative"] = True
            elif upper_bound is not None and upper_bound <= 0:
                properties.setdefault(low, {})["negative" if upper_bound or not is_closed else "nonpositive"] = True
    return properties
