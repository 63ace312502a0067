"""The input and the output of the SymPy pass for one conclusion."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, NamedTuple

from bayes_sym.core.expr import Expr
from bayes_sym.core.ops import Op

# By name: a formula, a dict from indices to values, a `FunctionValue` or a tuple of equally likely outcomes.
Values = Mapping[str, Any]


class FunctionValue(NamedTuple):
    parameters: tuple[str, ...]
    body: Expr


class Question(NamedTuple):
    """All that SymPy is given. The stated answer is no part of it."""

    left: Expr  # an expression to evaluate, or an equation to solve numerically for `over`
    assumptions: tuple[Expr, ...] = ()
    instance: Values = {}
    over: str = ""  # the name over which SymPy optimizes `left` to find the bound of an inequality


class Task(NamedTuple):
    question: Question
    relation: Op
    stated: Expr
    point: Values = {}  # satisfies the assumptions; it is used for the mpmath check and to show a disagreement
    is_false: bool = False  # whether the relation is expected to fail


class Outcome(NamedTuple):
    """`agrees` is None if SymPy found no answer, or none that it could compare with the statement."""

    agrees: bool | None = None
    text: str = ""  # SymPy's answer, as SymPy prints it
    value: Expr | None = None  # the answer as a tree, if it is short
    functions: tuple[str, ...] = ()  # the names of the SymPy functions that computed it
    sympy_code: str = ""  # the calls that were made, ending in an assertion
    mpmath_code: str = ""  # a numeric check of the statement, which continues `sympy_code`
