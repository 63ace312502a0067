"""Find the matrices that a document states, or defines, to be symmetric."""

from collections.abc import Callable, Iterator
from itertools import pairwise

from bayes_sym.core import ops
from bayes_sym.core.expr import PI, Expr, get_rational_value, node
from bayes_sym.core.traversal import get_nodes, walk
from bayes_sym.documents.context.arrays import ArrayTypes
from bayes_sym.documents.context.chain import Chain
from bayes_sym.documents.context.quantities import collect_keys, get_base_name

Predicate = Callable[[Expr], bool]


def iterate_covariances(chain: Chain) -> Iterator[Expr]:
    """Yield each matrix that is, up to a scalar factor and inversion, the covariance of a normal density in `chain`."""
    for part in (part for expr in chain.exprs for part in walk(expr)):
        is_normal = part.op is ops.GAUSSIAN or (
            part.op in (ops.APPLY, ops.DISTRIBUTION) and part.name in ("N", "Normal")
        )
        if is_normal and len(factors := _list_array_factors(part.args[-1], chain.arrays)) == 1:
            matrix = factors[0].args[0] if factors[0].op is ops.POW else factors[0]
            if matrix.op in (ops.SYMBOL, ops.INDEX):
                yield matrix
    for parts in (parts for parts in map(get_nodes, chain.exprs) if PI in parts):  # a normalizing constant
        operands = (part.args[0] for part in parts if part.op is ops.DETERMINANT or part.name == "abs")
        yield from (item for item in operands if item.op in (ops.SYMBOL, ops.INDEX) and chain.arrays.is_array(item))


def is_symmetric(expr: Expr, arrays: ArrayTypes, is_known_symmetric: Predicate) -> bool:
    """Return whether the untyped `expr` is symmetric by its form, as αI + βΦᵀΦ and BᵀS⁻¹B are."""
    if expr.op in (ops.SYMBOL, ops.INDEX):
        return get_base_name(expr) == "I" or is_known_symmetric(expr)
    if expr.op is ops.ADD:
        return all(is_symmetric(term, arrays, is_known_symmetric) for term in expr.args)
    is_power = expr.op is ops.POW and get_rational_value(expr.args[1]) is not None
    if is_power or expr.op in (ops.NEG, ops.DIV, ops.SUM, ops.TRANSPOSE):
        return is_symmetric(expr.args[0], arrays, is_known_symmetric)
    factors = _list_array_factors(expr, arrays) if expr.op is ops.MUL else []
    while len(factors) > 1 and (factors[0], factors[-1]) in _list_transposed_pairs(factors):
        factors = factors[1:-1]
        if not factors:
            return True
    return len(factors) == 1 and is_symmetric(factors[0], arrays, is_known_symmetric)


def _list_transposed_pairs(factors: list[Expr]) -> list[tuple[Expr, Expr]]:
    return [(factors[0], node(ops.TRANSPOSE, factors[0])), (node(ops.TRANSPOSE, factors[-1]), factors[-1])]


def _list_array_factors(expr: Expr, arrays: ArrayTypes) -> list[Expr]:
    factors = expr.args if expr.op is ops.MUL else (expr,)
    return [factor for factor in factors if any(arrays.is_array(key) for key in collect_keys(factor))]


def collect_gram_factors(expr: Expr) -> set[str]:
    """Return each X of a product XᵀX or XXᵀ. An author who meant X to be symmetric would have written X²."""
    pairs = (pair for part in walk(expr) if part.op is ops.MUL for pair in pairwise(part.args))
    return {
        matrix.name
        for first, second in pairs
        for matrix, other in ((first, second), (second, first))
        if other.op is ops.TRANSPOSE and other.args[0] == matrix
    }
