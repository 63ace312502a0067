"""The immutable expression tree. It keeps a formula as it was written, so `x/x` keeps its domain."""

from __future__ import annotations

from collections.abc import Iterable
from fractions import Fraction
from functools import lru_cache
from importlib import import_module
from typing import Any, NamedTuple

from bayes_sym.core import ops
from bayes_sym.core.functions import CALLABLE_FUNCTIONS
from bayes_sym.core.ops import Op
from bayes_sym.core.signatures import SIGNATURES, get_ops_of_kinds
from bayes_sym.runtime.errors import InputError

COMPARISONS = frozenset((ops.EQ, ops.NE, ops.LT, ops.LE, ops.GT, ops.GE))
RELATIONS = COMPARISONS | {ops.APPROX, ops.PROPTO, ops.PLUS_CONST}
BINDERS = frozenset((ops.SUM, ops.PRODUCT, ops.INTEGRAL, ops.LIMIT, ops.ARGMAX, ops.ARGMIN, ops.FORALL))
BINDERS |= {ops.INDEXED_UNION, ops.INDEXED_INTERSECTION}


class ExpressionError(InputError):
    """A node with an unknown op, or with arguments of the wrong number or kind."""


# For each op: the `Op` member, the arity range and the ops that an argument may have.
_NODE_RULES = {
    op: (op, signature.min_arity, signature.max_arity, get_ops_of_kinds(signature.argument_kinds))
    for op, signature in SIGNATURES.items()
}
_new_tuple = tuple.__new__


class _Fields(NamedTuple):
    op: Op
    args: tuple[Expr, ...] = ()
    name: str = ""
    p: int = 0  # the numerator of a NUMBER
    q: int = 1  # its denominator


class Expr(_Fields):
    """One node, checked against its signature. The arithmetic operators build trees, and drop only a neutral 0 or 1."""

    __slots__ = ()

    def __new__(cls, op: Op, args: tuple[Expr, ...] = (), name: str = "", p: int = 0, q: int = 1) -> Expr:
        try:
            op, min_arity, max_arity, argument_ops = _NODE_RULES[op]
        except KeyError:
            raise ExpressionError(f"unknown operator {op!r}") from None
        if not min_arity <= len(args) <= max_arity:
            raise ExpressionError(f"operator '{op}' cannot take {len(args)} arguments")
        for argument in args:
            if argument.op not in argument_ops:
                raise ExpressionError(f"a {SIGNATURES[argument.op].result_kind} cannot be an operand of '{op}'")
        if op is ops.CALL and not (name in CALLABLE_FUNCTIONS and CALLABLE_FUNCTIONS[name].accepts_arity(len(args))):
            raise ExpressionError(f"no known function {name!r} takes {len(args)} arguments")
        return _new_tuple(cls, (op, args, name, p, q))

    def __add__(self, other: Operand) -> Expr:  # type: ignore[override]
        return add(self, _to_expr(other))

    def __radd__(self, other: Operand) -> Expr:
        return add(_to_expr(other), self)

    def __sub__(self, other: Operand) -> Expr:
        return add(self, -_to_expr(other))

    def __rsub__(self, other: Operand) -> Expr:
        return add(_to_expr(other), -self)

    def __mul__(self, other: Operand) -> Expr:  # type: ignore[override]
        return mul(self, _to_expr(other))

    def __rmul__(self, other: Operand) -> Expr:  # type: ignore[override]
        return mul(_to_expr(other), self)

    def __truediv__(self, other: Operand) -> Expr:
        return self if (divisor := _to_expr(other)) == ONE else Expr(ops.DIV, (self, divisor))

    def __rtruediv__(self, other: Operand) -> Expr:
        return _to_expr(other) / self

    def __pow__(self, other: Operand) -> Expr:
        return self if (exponent := _to_expr(other)) == ONE else Expr(ops.POW, (self, exponent))

    def __rpow__(self, other: Operand) -> Expr:
        return _to_expr(other) ** self

    def __neg__(self) -> Expr:
        if self.op is ops.NEG:
            return self.args[0]
        return self if self == ZERO else Expr(ops.NEG, (self,))

    def with_args(self, args: Iterable[Expr]) -> Expr:
        return Expr(self.op, tuple(args), self.name, self.p, self.q)

    def to_sympy(self, *symbols: Any) -> Any:
        """Return this formula as a SymPy expression, in which each of `symbols` stands for the name that it has."""
        return import_module("bayes_sym.algebra.sympy_backend.exporting").export_expression(self, symbols)


Operand = Expr | int | Fraction

ZERO, ONE = Expr(ops.NUMBER), Expr(ops.NUMBER, p=1)
PI, E, INFINITY = Expr(ops.CONSTANT, name="pi"), Expr(ops.CONSTANT, name="e"), Expr(ops.CONSTANT, name="inf")


def _to_expr(value: Operand) -> Expr:
    return value if isinstance(value, Expr) else number(value)


def number(value: int | Fraction) -> Expr:
    """Return the rational `value` as the parser represents it: -3/4 is NEG(DIV(3, 4))."""
    if type(value) is int:
        return _create_integer(value)
    numerator, denominator = value.numerator, value.denominator
    magnitude = _create_integer(abs(numerator))
    if denominator != 1:
        magnitude = Expr(ops.DIV, (magnitude, _create_integer(denominator)))
    return Expr(ops.NEG, (magnitude,)) if numerator < 0 else magnitude


@lru_cache(maxsize=256)
def _create_integer(value: int) -> Expr:
    magnitude = Expr(ops.NUMBER, (), "", abs(value))
    return Expr(ops.NEG, (magnitude,)) if value < 0 else magnitude


def get_rational_value(expr: Expr) -> Fraction | None:
    """Return the value of `expr` if it is a number, a fraction of numbers or a negation of one, else None."""
    if expr.op is ops.NUMBER:
        return Fraction(expr.p, expr.q)
    if expr.op is ops.NEG:
        value = get_rational_value(expr.args[0])
        return None if value is None else -value
    if expr.op is ops.DIV:
        if (numerator := get_rational_value(expr.args[0])) is None:
            return None
        return numerator / denominator if (denominator := get_rational_value(expr.args[1])) else None
    return None


@lru_cache(maxsize=1024)
def symbol(name: str) -> Expr:
    return Expr(ops.SYMBOL, (), name)


def call(name: str, *args: Operand) -> Expr:
    return Expr(ops.CALL, tuple(map(_to_expr, args)), name)


def node(op: Op, *args: Operand) -> Expr:
    """Return a node of `op` without a name, such as `node(ops.LT, 0, x)`."""
    return Expr(op, tuple(map(_to_expr, args)))


def _join_operands(op: Op, neutral: Expr, parts: tuple[Expr, ...]) -> Expr:
    flattened: list[Expr] = []
    for part in parts:
        flattened += part.args if part.op is op else (part,)
    if neutral in flattened:
        flattened = [item for item in flattened if item != neutral]
    return Expr(op, tuple(flattened)) if len(flattened) > 1 else flattened[0] if flattened else neutral


def add(*terms: Expr) -> Expr:
    return _join_operands(ops.ADD, ZERO, terms)


def mul(*factors: Expr) -> Expr:
    return _join_operands(ops.MUL, ONE, factors)
