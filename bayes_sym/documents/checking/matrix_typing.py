"""Give a claim the shapes that fit it, and the assumptions that authors leave implicit."""

from collections.abc import Iterator
from typing import NamedTuple

from bayes_sym.core import ops
from bayes_sym.core.context import Context
from bayes_sym.core.expr import ONE, ZERO, Expr, get_rational_value, node, symbol
from bayes_sym.core.matrices import Property, declare_property, get_key
from bayes_sym.core.traversal import get_free_symbols, get_nodes, walk
from bayes_sym.documents.context.quantities import Assumptions, count_nodes
from bayes_sym.parsing import Interpretation
from bayes_sym.parsing.matrices.inference import type_matrix_trees
from bayes_sym.runtime.errors import InputError
from bayes_sym.runtime.timeouts import work_limit

_MIN_TYPING_ATTEMPTS, _MAX_TYPED_NODES = 6, 1500


class ArrayKeys(NamedTuple):
    """What a document shows about the names of a claim. The keys are those of `core.matrices`."""

    arrays: frozenset[str]
    scalars: frozenset[str]
    symmetric: frozenset[str]  # taken as positive definite, where they are square


def type_matrix_claim(claim: Expr, assumptions: Assumptions, keys: ArrayKeys) -> list[Interpretation]:
    """Infer the typings of `claim`, in which a matrix under a square root is positive definite."""
    roots = (part.args for part in walk(claim) if part.op is ops.POW and part.args[0].name in keys.arrays)
    bases = dict.fromkeys(base for base, exponent in roots if (get_rational_value(exponent) or 1) % 1 == 0.5)
    assumptions += tuple(declare_property(base, Property.POSITIVE_DEFINITE) for base in bases)
    untyped = Interpretation((claim,), Context(assumptions))
    typings: list[Interpretation] = []
    with work_limit(_MIN_TYPING_ATTEMPTS + _MAX_TYPED_NODES // count_nodes(claim)):  # one unit for each attempt
        typings, _ = type_matrix_trees(untyped, keys.arrays, keys.scalars)
    if not typings:
        raise InputError("no shapes were found that fit it")
    return [
        typing._replace(
            assumptions=typing.assumptions.add_assumptions(*_iterate_natural_assumptions(typing, keys.symmetric))
        )
        for typing in typings
    ]


def _iterate_natural_assumptions(typing: Interpretation, symmetric_keys: frozenset[str]) -> Iterator[Expr]:
    """Yield that `symmetric_keys` are positive definite, and that the X of (XᵀX)⁻¹ has full column rank.

    The scalars under a logarithm or a power are positive.
    """
    declarations = [fact.args for fact in typing.assumptions if fact.op is ops.SHAPE]
    for name, row_count, column_count in declarations:
        if get_key(name) in symmetric_keys and row_count == column_count != ONE and name.op is ops.SYMBOL:
            yield declare_property(name, Property.POSITIVE_DEFINITE)
    for product in dict.fromkeys(part.args[0] for part in walk(typing.exprs[0]) if part.op is ops.INVERSE):
        matrix = product.args[-1] if product.op is ops.MATMUL else ONE
        if matrix.op is ops.SYMBOL and product.args == (node(ops.TRANSPOSE, matrix), matrix):
            yield declare_property(matrix, Property.FULL_COLUMN_RANK)
    excluded = {part.name for declaration in declarations for arg in declaration for part in get_nodes(arg)}
    operands = (
        part.args[-1] if part.op is ops.GAUSSIAN else part.args[0]
        for part in walk(typing.exprs[0])
        if part.op in (ops.POW, ops.GAUSSIAN, ops.DETERMINANT)
        or (part.op is ops.CALL and part.name in ("log", "sqrt", "gamma"))
    )
    names = {name for operand in operands for name in get_free_symbols(operand)} & get_free_symbols(typing.exprs[0])
    yield from (node(ops.GT, symbol(name), ZERO) for name in sorted(names - excluded))
