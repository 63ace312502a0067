"""Symbol analysis: the free names of an expression, and whether its value needs a numerical estimate."""

from __future__ import annotations

from functools import lru_cache
from typing import NamedTuple

from bayes_sym.core import ops
from bayes_sym.core.expr import BINDERS, COMPARISONS, INFINITY, Expr
from bayes_sym.core.traversal import get_bound_variables, get_free_symbols

_SIMPLE_ASSUMPTION_OPS, _LEAF_OPS = COMPARISONS | {ops.INTEGER}, (ops.SYMBOL, ops.NUMBER)  # for the fast path
_ARITHMETIC_OPS = frozenset((ops.NUMBER, ops.ADD, ops.MUL, ops.DIV, ops.NEG, ops.POW, ops.CALL))
_MINUS_INFINITY = -INFINITY


def get_scope_key(expr: Expr) -> str:
    """Return the scope key of a symbol, sequence element or function application."""
    if expr.op is ops.APPLY:
        # Each argument is an underscore, so the separator after a subscript needs another character.
        pattern = "".join(arg.name.replace("_", ":") if arg.op is ops.BAR else "_" for arg in expr.args)
        return f"{expr.name}({pattern})"
    return expr.name if expr.op is ops.SYMBOL else expr.name + "[]"


def get_numeric_arguments(expr: Expr) -> tuple[Expr, ...]:
    """Return the arguments of the application `expr`, with each event such as X > 3 encoded as a number."""
    return tuple(arg if arg.op not in COMPARISONS else _encode_event(arg) for arg in expr.args if arg.op is not ops.BAR)


def _encode_event(event: Expr) -> Expr:
    low, high = event.args[:: -1 if event.op in (ops.GT, ops.GE) else 1]
    if event.op in (ops.EQ, ops.NE):
        return low * high + low + high + len(event.op)
    return 3 * low + 7 * high + len(event.op)


class SymbolInfo(NamedTuple):
    keys: frozenset[str]  # of the free symbols, sequences and functions
    index_symbols: frozenset[str]  # symbols that bound a sum or serve as an index, and so are integers
    is_estimated: bool  # whether it contains an integral, a series, a limit or an optimum


@lru_cache(maxsize=1024)
def analyze_symbols(expr: Expr) -> SymbolInfo:
    """Return the free keys of `expr`, its index symbols, and whether its value is an estimate."""
    if (
        expr.op in _SIMPLE_ASSUMPTION_OPS
        and len(expr.args) < 3
        and expr.args[0].op in _LEAF_OPS
        and expr.args[-1].op in _LEAF_OPS
    ):
        return SymbolInfo(frozenset([arg.name for arg in expr.args if arg.op is ops.SYMBOL]), frozenset(), False)
    if expr.op in COMPARISONS:  # reuses the cache entry of each side
        left, right = map(analyze_symbols, expr.args)
        return SymbolInfo(
            left.keys | right.keys, left.index_symbols | right.index_symbols, left.is_estimated or right.is_estimated
        )
    keys: set[str] = set()
    counts: set[str] = set()
    estimated = False
    parts = [expr]
    for part in parts:
        op = part.op
        if op is ops.SYMBOL:
            keys.add(part.name)
        elif op in _ARITHMETIC_OPS:
            parts += part.args
        elif op in BINDERS:
            inner = [
                analyze_symbols(arg) for arg in (part.args[:1] + part.args[2:] if op is ops.FORALL else part.args[:1])
            ]
            bound = {variable.name for variable in get_bound_variables(part)}
            for info in inner:
                keys |= info.keys - bound
                counts |= info.index_symbols - bound
                estimated |= info.is_estimated
            parts += () if op is ops.FORALL else part.args[2:]
            if op in (ops.SUM, ops.PRODUCT):
                counts |= _get_integer_symbols(part.args[2]) | _get_integer_symbols(part.args[3])
                estimated |= part.args[3] == INFINITY or part.args[2] == _MINUS_INFINITY
            elif op is not ops.FORALL:
                estimated = True
        else:
            if op in (ops.INDEX, ops.MEAN, ops.APPLY):
                keys.add(get_scope_key(part))
                counts.update(*map(_get_integer_symbols, part.args if op is not ops.APPLY else ()))
            parts += part.args
    return SymbolInfo(frozenset(keys), frozenset(counts), estimated)


@lru_cache(maxsize=256)
def get_scalar_names(expr: Expr) -> frozenset[str]:
    """Return the free symbols of `expr`, without its sequences and functions."""
    return frozenset([key for key in analyze_symbols(expr).keys if key[-1] not in "])"])


def _get_integer_symbols(bound: Expr) -> set[str]:
    """Return the symbols that must be integers for `bound` to be one: those of `n - k + 1`, not of `floor(x)`."""
    if bound.op in (ops.ADD, ops.NEG, ops.MUL):
        return {name for arg in bound.args for name in _get_integer_symbols(arg)}
    return get_free_symbols(bound) if bound.op is ops.SYMBOL else set()
