"""Reduce an equality to the parts in which its sides differ."""

from collections import Counter
from collections.abc import Iterator

from bayes_sym.core import ops
from bayes_sym.core.expr import Expr, add, call, mul, node
from bayes_sym.core.traversal import get_bound_variables
from bayes_sym.documents.checking.proportionality import remove_constant_parts
from bayes_sym.documents.context.quantities import OPTIMA

_BODY_OPS = (ops.SUM, ops.PRODUCT, ops.INTEGRAL, ops.DERIVATIVE, *OPTIMA)
_CONGRUENT_OPS = (ops.ADD, ops.MUL, ops.NEG, ops.DIV, ops.CALL, *_BODY_OPS)
_INJECTIVE_FUNCTIONS = ("exp", "log", "sqrt")


def remove_common_context(left: Expr, right: Expr) -> tuple[Expr, Expr]:
    """Cancel common terms, factors and injective functions. The results are equal exactly if the sides are."""
    if left.op is not right.op or left.name != right.name:
        return left, right
    if left.op in (ops.ADD, ops.MUL):
        common = Counter(left.args) & Counter(right.args)
        join = add if left.op is ops.ADD else mul
        new_left, new_right = (list((Counter(side.args) - common).elements()) for side in (left, right))
        return (
            remove_common_context(join(*new_left), join(*new_right))
            if common and new_left and new_right
            else (left, right)
        )
    if left.op in (ops.NEG, ops.DIV) or (left.op is ops.CALL and left.name in _INJECTIVE_FUNCTIONS):
        differing = [pair for pair in zip(left.args, right.args, strict=False) if pair[0] != pair[1]]
        if len(differing) == 1 and len(left.args) == len(right.args):
            return remove_common_context(*differing[0])
    return left, right


def find_differing_parts(left: Expr, right: Expr) -> tuple[Expr, Expr]:
    """Return the smallest parts whose equality implies that of the sides. The order of factors is respected."""
    if left == right or left.op is not right.op or left.name != right.name or left.op not in _CONGRUENT_OPS:
        return left, right
    if left.op is ops.ADD:
        common = Counter(left.args) & Counter(right.args)
        parts = [list((Counter(side.args) - common).elements()) for side in (left, right)]
        return find_differing_parts(add(*parts[0]), add(*parts[1])) if common and all(parts) else (left, right)
    differing = [index for index, pair in enumerate(zip(left.args, right.args, strict=False)) if pair[0] != pair[1]]
    if len(differing) != 1 or len(left.args) != len(right.args) or (differing[0] and left.op in _BODY_OPS):
        return left, right
    return find_differing_parts(left.args[differing[0]], right.args[differing[0]])


def iterate_objective_pairs(left: Expr, right: Expr) -> Iterator[tuple[Expr, Expr]]:
    """For two optima in the same variables, yield pairs of objectives whose equality makes the optima equal.

    An objective may be replaced by its logarithm, and loses its constant terms.
    """
    if left.op not in OPTIMA or right.op not in OPTIMA or left.args[1] != right.args[1]:
        return
    variables = tuple(node(ops.VARIABLE, variable) for variable in get_bound_variables(left))
    first, second = left.args[0], right.args[0]
    for pair in ((first, second), (call("log", first), second), (first, call("log", second))):
        new_left, new_right = remove_constant_parts(node(ops.PLUS_CONST, *pair), variables).args
        yield new_left, new_right if left.op is right.op else -new_right
