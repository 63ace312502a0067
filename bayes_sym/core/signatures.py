"""The signature of each operator: its arity, the kinds of its arguments and the kind of its result."""

from enum import StrEnum
from sys import maxsize
from typing import NamedTuple

from bayes_sym.core import ops
from bayes_sym.core.ops import Op


class Kind(StrEnum):
    """A type without its shape."""

    SCALAR = "scalar"
    MATRIX = "matrix"  # a vector is a matrix with one column
    EVENT = "event"
    RANDOM_VARIABLE = "random variable"
    DISTRIBUTION = "distribution"
    SET = "set"
    RELATION = "relation"  # anything that is true or false, declarations included
    TUPLE = "tuple"
    FUNCTION = "function"
    SEPARATOR = "separator"  # punctuation between the arguments of APPLY


class Signature(NamedTuple):
    result_kind: Kind  # `get_type` refines SCALAR by the declarations of the names
    min_arity: int
    max_arity: int
    argument_kinds: frozenset[Kind]


_ANY_KIND = frozenset(Kind)
# The parser cannot tell the row vector [a, b] from an interval, so arithmetic accepts both bracketed lists.
_VALUES = frozenset((Kind.SCALAR, Kind.RANDOM_VARIABLE, Kind.MATRIX, Kind.TUPLE, Kind.SET))
_VALUES_OR_RELATIONS = _VALUES | {Kind.RELATION}
_EVENTS = frozenset((Kind.SCALAR, Kind.EVENT, Kind.RELATION))  # a symbol has the kind SCALAR until it is declared

SIGNATURES: dict[Op, Signature] = {
    **dict.fromkeys((ops.NUMBER, ops.SYMBOL, ops.CONSTANT), Signature(Kind.SCALAR, 0, 0, _VALUES)),
    **dict.fromkeys((ops.UNSTATED, ops.DOTS), Signature(Kind.SCALAR, 0, 0, _VALUES)),
    ops.INDEX: Signature(Kind.SCALAR, 1, maxsize, _VALUES_OR_RELATIONS),
    ops.MEAN: Signature(Kind.SCALAR, 1, 1, _VALUES),
    **dict.fromkeys((ops.ADD, ops.MUL), Signature(Kind.SCALAR, 0, maxsize, _VALUES)),
    ops.NEG: Signature(Kind.SCALAR, 1, 1, _VALUES),
    **dict.fromkeys((ops.DIV, ops.POW), Signature(Kind.SCALAR, 2, 2, _VALUES)),
    ops.CALL: Signature(Kind.SCALAR, 1, maxsize, _VALUES_OR_RELATIONS),  # the function registry gives the arity
    ops.APPLY: Signature(Kind.SCALAR, 0, maxsize, _ANY_KIND),
    ops.BAR: Signature(Kind.SEPARATOR, 0, 0, _VALUES),
    **dict.fromkeys((ops.SUM, ops.PRODUCT, ops.INTEGRAL), Signature(Kind.SCALAR, 4, 4, _VALUES)),
    **dict.fromkeys((ops.LIMIT, ops.BETWEEN), Signature(Kind.SCALAR, 3, 3, _VALUES)),
    **dict.fromkeys((ops.DERIVATIVE, ops.ARGMAX, ops.ARGMIN), Signature(Kind.SCALAR, 2, 2, _VALUES)),
    # Every matrix operator has the kind MATRIX, even if its shape is (1, 1); `core.matrices` computes the shapes.
    **dict.fromkeys((ops.MATMUL, ops.BLOCKS, ops.ELEMENTWISE), Signature(Kind.MATRIX, 1, maxsize, _VALUES)),
    **dict.fromkeys(
        (ops.TRANSPOSE, ops.INVERSE, ops.TRACE, ops.DETERMINANT, ops.NORM, ops.IDENTITY, ops.DIAGONAL),
        Signature(Kind.MATRIX, 1, 1, _VALUES),
    ),
    **dict.fromkeys((ops.FILLED, ops.GAUSSIAN), Signature(Kind.MATRIX, 3, 3, _VALUES)),
    ops.ENTRY: Signature(Kind.MATRIX, 2, 3, _VALUES),
    ops.GRADIENT: Signature(Kind.MATRIX, 2, 2, _VALUES),
    ops.GAUSSIAN_KL: Signature(Kind.MATRIX, 4, 4, _VALUES),
    ops.SHAPE: Signature(Kind.RELATION, 3, 3, _VALUES),
    ops.PROPERTY: Signature(Kind.RELATION, 1, 1, _VALUES),
    ops.TUPLE: Signature(Kind.TUPLE, 0, maxsize, _ANY_KIND),
    ops.INTERVAL: Signature(Kind.SET, 2, 2, _VALUES),
    ops.DISTRIBUTION: Signature(Kind.DISTRIBUTION, 0, maxsize, _VALUES_OR_RELATIONS),  # `rate = b` is a relation
    **dict.fromkeys((ops.LT, ops.LE, ops.GT, ops.GE), Signature(Kind.RELATION, 2, 2, _VALUES)),
    **dict.fromkeys(
        (ops.NE, ops.APPROX, ops.PROPTO, ops.PLUS_CONST),
        Signature(Kind.RELATION, 2, 2, _VALUES | {Kind.DISTRIBUTION}),
    ),
    ops.EQ: Signature(Kind.RELATION, 2, 2, _ANY_KIND),  # it also compares the arguments of two applications
    ops.DISTRIBUTED_AS: Signature(Kind.RELATION, 2, maxsize, _ANY_KIND),
    ops.AND: Signature(Kind.RELATION, 0, maxsize, frozenset((Kind.RELATION,))),
    **dict.fromkeys((ops.REAL, ops.INTEGER, ops.RANDOM, ops.VARIABLE), Signature(Kind.RELATION, 1, 1, _VALUES)),
    ops.DECLARED: Signature(Kind.RELATION, 1, 1, _VALUES),
    ops.INDEPENDENT: Signature(Kind.RELATION, 2, maxsize, frozenset((Kind.TUPLE,))),
    **dict.fromkeys((ops.UNION, ops.INTERSECTION), Signature(Kind.EVENT, 0, maxsize, _EVENTS)),
    ops.COMPLEMENT: Signature(Kind.EVENT, 1, 1, _EVENTS),
    **dict.fromkeys((ops.INDEXED_UNION, ops.INDEXED_INTERSECTION), Signature(Kind.EVENT, 4, 4, _EVENTS)),
    ops.FUNCTION: Signature(Kind.RELATION, 0, 0, _VALUES),
    ops.FORALL: Signature(Kind.RELATION, 2, maxsize, frozenset((Kind.RELATION, Kind.TUPLE))),
}


def get_ops_of_kinds(kinds: frozenset[Kind]) -> frozenset[Op]:
    """Return the operators whose result is of one of `kinds`."""
    return frozenset(op for op, signature in SIGNATURES.items() if signature.result_kind in kinds)
