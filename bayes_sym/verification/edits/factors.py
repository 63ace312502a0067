"""Searches for a missing or superfluous factor."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from itertools import combinations

from bayes_sym.core import ops
from bayes_sym.core.expr import ONE, Expr, add, mul, symbol
from bayes_sym.core.traversal import get_free_symbols
from bayes_sym.numeric.evaluation.floats import FloatPoint, is_close
from bayes_sym.verification.edits.catalogue import Edit, EditKind

_MAX_SCALED = 12  # terms, and symbols to scale each by
_MAX_FACTOR_COUNT = 7


def iterate_scaling_edits(wrong: Expr, right: Expr, sample: FloatPoint) -> Iterator[Edit]:
    """Yield the edits that multiply or divide one term of `wrong` by a symbol, and match `right` at `sample`."""
    terms = wrong.args if wrong.op is ops.ADD else (wrong,)
    for index, term in enumerate(terms[:_MAX_SCALED]):
        old = term.args[0] if term.op is ops.NEG else term
        for factor in map(symbol, sorted(get_free_symbols(wrong + right))[:_MAX_SCALED]):
            for new in (factor * old, old / factor):
                tree = add(*terms[:index], new if old is term else -new, *terms[index + 1 :])
                if is_close(sample(tree), sample(right)):
                    yield Edit(EditKind.FACTOR, tree, old, new)


def iterate_dropped_factors(
    expr: Expr, sample: FloatPoint, is_match: Callable[[float], bool]
) -> Iterator[tuple[Expr, Expr]]:
    """Yield (kept, dropped) for each factorization of `expr` in which the value of `kept` satisfies `is_match`."""
    factors = [(factor, exponent) for factor, exponent in _list_factors(expr, 1) if factor != ONE]
    values = [sample(factor) for factor, _ in factors]
    if not 1 < len(factors) <= _MAX_FACTOR_COUNT or not all(values):
        return
    values = [value if exponent > 0 else 1 / value for value, (_, exponent) in zip(values, factors, strict=True)]
    for size in range(len(factors) - 1, 0, -1):
        for kept in combinations(range(len(factors)), size):
            if is_match(math.prod(values[index] for index in kept)):
                dropped = [factor for index, factor in enumerate(factors) if index not in kept]
                yield _multiply_factors([factors[index] for index in kept]), _multiply_factors(dropped)


def _list_factors(expr: Expr, exponent: int) -> list[tuple[Expr, int]]:
    """Return each factor of `expr` with `exponent`, negated for a factor of the denominator."""
    if expr.op is ops.MUL:
        return [factor for arg in expr.args for factor in _list_factors(arg, exponent)]
    if expr.op is ops.DIV:
        return _list_factors(expr.args[0], exponent) + _list_factors(expr.args[1], -exponent)
    return [(expr, exponent)]


def _multiply_factors(factors: list[tuple[Expr, int]]) -> Expr:
    numerator = mul(*(factor for factor, exponent in factors if exponent > 0))
    return numerator / mul(*(factor for factor, exponent in factors if exponent < 0))
