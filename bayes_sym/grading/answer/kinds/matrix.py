"""A vector or a matrix, or a scalar that is computed from them."""

from __future__ import annotations

from bayes_sym.core import ops
from bayes_sym.core.expr import ONE, ZERO, Expr, mul, node
from bayes_sym.core.matrices import SCALAR_SHAPE, Shape, ShapeError, get_declarations, has_matrices
from bayes_sym.grading.answer.kinds.base import Comparator, Comparison, Pair, decide_claim, make_undecided
from bayes_sym.runtime.errors import InputError
from bayes_sym.verification import combine_decisions
from bayes_sym.verification.rounding import is_constant
from bayes_sym.verification.theories.matrices.witnesses import describe_shape_error

_LIST_OPS = (ops.TUPLE, ops.INTERVAL)


def compare_matrices(pair: Pair, compare: Comparator) -> Comparison:
    try:
        shape = get_declarations(tuple(pair.assumptions)).get_shape(pair.reference)
    except ShapeError as error:
        raise InputError(f"the reference has a shape error: {describe_shape_error(error)}") from None
    pair = pair._replace(reference=_distribute_factor(pair.reference), answer=_convert_answer(pair.answer, shape))
    if pair.answer.op in _LIST_OPS:
        return make_undecided(pair, "it is a list, and a matrix is expected")
    reference, answer = pair.reference, pair.answer
    if _is_concrete(reference, pair) and _is_concrete(answer, pair) and pair.relation == ops.EQ:
        is_same_list = len(reference.args) == len(answer.args) and {reference.p, answer.p} == {1, len(answer.args)}
        if is_same_list and _compare_entries(pair, compare).is_confirmed:
            return make_undecided(pair, "its entries are right, but one of the two is a row and the other a column")
        if (reference.p, len(reference.args)) == (answer.p, len(answer.args)):
            return _compare_entries(pair, compare)
    return Comparison(decide_claim(node(pair.relation, reference, answer), pair.assumptions), pair)


def _distribute_factor(expr: Expr) -> Expr:
    """Return a number times a matrix of entries as one matrix, so that its entries may be compared with decimals."""
    matrices = [operand for operand in expr.args if operand.op is ops.BLOCKS]
    if expr.op not in (ops.MUL, ops.MATMUL, ops.DIV) or len(matrices) != 1 or has_matrices(*matrices[0].args):
        return expr
    factors = [operand for operand in expr.args if operand is not matrices[0]]
    if (
        has_matrices(*factors)
        or not all(map(is_constant, factors))
        or (expr.op is ops.DIV and expr.args[1] is matrices[0])
    ):
        return expr
    factor = 1 / factors[0] if expr.op is ops.DIV else mul(*factors)
    return matrices[0].with_args(factor * entry for entry in matrices[0].args)


def _convert_answer(answer: Expr, shape: Shape) -> Expr:
    """Read 0 as the zero matrix, and a list of values as a vector, if the reference has that `shape`."""
    if answer == ZERO and shape != SCALAR_SHAPE:
        return node(ops.FILLED, ZERO, *shape)
    if answer.op in _LIST_OPS and ONE in shape and shape != SCALAR_SHAPE:
        return Expr(ops.BLOCKS, answer.args, p=1 if shape[1] == ONE else len(answer.args))
    return answer


def _is_concrete(expr: Expr, pair: Pair) -> bool:
    has_declarations = any(assumption.op is ops.SHAPE for assumption in pair.assumptions)
    return expr.op is ops.BLOCKS and not has_declarations and not has_matrices(*expr.args)


def _compare_entries(pair: Pair, compare: Comparator) -> Comparison:
    """Compare two concrete matrices entry by entry, so that an entry may be a rounded decimal."""
    comparisons = []
    for index, (reference, answer) in enumerate(zip(pair.reference.args, pair.answer.args, strict=True)):
        comparisons.append(compare(pair._replace(reference=reference, answer=answer, integers_are_exact=True)))
        if comparisons[-1].is_refuted:
            row, column = divmod(index, pair.reference.p)
            return comparisons[-1]._replace(part_name=f"entry ({row + 1}, {column + 1})")
    decision = combine_decisions(comparison.decision for comparison in comparisons)
    return Comparison(decision, pair, is_rounded=any(comparison.is_rounded for comparison in comparisons))
