"""The table of node printers, through which `to_text` and `to_latex` reach every op but the arithmetic ones."""

from collections.abc import Callable
from enum import IntEnum
from typing import NamedTuple

from bayes_sym.core.expr import Expr
from bayes_sym.core.ops import Op


class Precedence(IntEnum):
    STATEMENT = 0
    SUM = 1
    PRODUCT = 2
    POWER = 3
    ATOM = 4


class NodePrinter(NamedTuple):
    format_text: Callable[[Expr], str]
    format_latex: Callable[[Expr], str]
    precedence: Precedence = Precedence.ATOM  # an operand with a lower one than its context is parenthesized


PRINTERS: dict[Op, NodePrinter] = {}  # filled by the package's `__init__`
