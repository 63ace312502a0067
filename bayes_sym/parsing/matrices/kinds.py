"""Which kinds (scalar, vector, matrix) the notation allows for each undeclared name, the likeliest first."""

from collections.abc import Iterable
from enum import StrEnum

from bayes_sym.core import ops
from bayes_sym.core.expr import Expr, symbol
from bayes_sym.core.matrices import NAMED_OPS, get_key
from bayes_sym.core.names import split_name
from bayes_sym.core.traversal import get_nodes
from bayes_sym.parsing.matrices.functions import INNER_PRODUCT, TOTAL


class NameKind(StrEnum):
    SCALAR = "scalar"
    VECTOR = "vector"
    MATRIX = "matrix"


TRANSPOSE_EXPONENT = symbol("T")
_SCALAR, _VECTOR, _MATRIX = NameKind
OPEN_KINDS = (_MATRIX, _VECTOR, _SCALAR)  # of a capital that may be a scalar
_VECTOR_LETTERS = frozenset("uvwxyz")
_COUNT_LETTERS = frozenset("NMDK")
_MATRIX_OPERATORS = frozenset((ops.TRANSPOSE, ops.TRACE, ops.DETERMINANT, ops.NORM, ops.PROPERTY))
# For each operator, the positions of the arguments that are scalars.
_SCALAR_POSITIONS = {
    **dict.fromkeys((ops.POW, ops.ENTRY, ops.SUM, ops.PRODUCT, ops.SHAPE), slice(1, None)),
    **dict.fromkeys((ops.INDEX, ops.MEAN, ops.IDENTITY, ops.FILLED, ops.INTEGER), slice(None)),
}


def is_transposition(expr: Expr) -> bool:
    """Return whether the untyped `expr` is A^T or A^{-T}."""
    return expr.op is ops.POW and expr.args[1] in (TRANSPOSE_EXPONENT, -TRANSPOSE_EXPONENT)


def is_capital(named: Expr) -> bool:
    return split_name(named.name).base[:1].isupper()


class KindEvidence:
    """What the untyped `exprs` show about their names. `matrix_keys` and `scalar_keys` are already known."""

    def __init__(self, exprs: Iterable[Expr], matrix_keys: set[str], scalar_keys: set[str]) -> None:
        self.matrix_keys, self.scalar_keys = set(matrix_keys), set(scalar_keys)
        self._operand_keys: set[str] = set()  # the last factor, after a matrix, or the first before one in code
        self._square_keys: set[str] = set()
        self._divisor_keys: set[str] = set()
        self._has_marked_matrices = bool(matrix_keys)  # so an unmarked capital may be a scalar
        for expr in exprs:
            for part in get_nodes(expr):
                self._record_node(part)
        self.scalar_keys -= matrix_keys

    def _record_node(self, expr: Expr) -> None:
        if is_transposition(expr) or expr.op in _MATRIX_OPERATORS:
            self.matrix_keys.update(_get_named_keys(expr.args[:1]))
        elif expr.op in _SCALAR_POSITIONS:
            arguments = expr.args[_SCALAR_POSITIONS[expr.op]]
            parts = [part for argument in arguments for part in get_nodes(argument)]
            if not any(is_transposition(part) or part.op in _MATRIX_OPERATORS for part in parts):
                self.scalar_keys.update(
                    _get_named_keys(part for part in parts if not is_capital(part) or part.name in _COUNT_LETTERS)
                )
        if expr.op in (ops.TRACE, ops.DETERMINANT, ops.PROPERTY) and expr.name != TOTAL:
            self._square_keys.update(_get_named_keys(expr.args))
        elif expr.op is ops.DIV:
            self._divisor_keys.update(_get_named_keys(expr.args[1:]))
        elif expr.op is ops.MATMUL and expr.name != INNER_PRODUCT:
            self._operand_keys.update(_get_named_keys(expr.args))
        elif expr.op is ops.MUL and any(map(self._looks_like_matrix, expr.args[-2:-1])):
            last = expr.args[-1]
            terms = last.args if last.op is ops.ADD else (last,)
            self._operand_keys.update(_get_named_keys(term.args[0] if term.op is ops.NEG else term for term in terms))
        elif expr.op is ops.DERIVATIVE and any(map(self._looks_like_matrix, expr.args[:1])):
            self._operand_keys.update(key for key in _get_named_keys(expr.args[1:]) if key in _VECTOR_LETTERS)

    def _looks_like_matrix(self, expr: Expr) -> bool:
        return any(
            is_transposition(part)
            or part.op is ops.TRANSPOSE
            or (part.op in NAMED_OPS and (get_key(part) in self.matrix_keys or is_capital(part) and part.name != "N"))
            for part in get_nodes(expr)
        )

    def get_kinds(self, named: Expr) -> tuple[NameKind, ...]:
        """Return the kinds that `named` may have, the likeliest first."""
        key, letter = get_key(named), split_name(named.name).base
        if key in self._square_keys:
            return (_MATRIX,)
        if key in self.scalar_keys and key not in self.matrix_keys:
            return (_SCALAR,)
        if key in self.matrix_keys:
            return (_MATRIX, _VECTOR) if is_capital(named) else (_VECTOR, _MATRIX)
        if named.op is ops.APPLY:
            return (_SCALAR, _VECTOR, _MATRIX)
        if is_capital(named):
            if named.name == "N":
                return (_SCALAR, _MATRIX)
            if key in self._divisor_keys:
                return (_SCALAR, _MATRIX)
            if self._has_marked_matrices:
                return OPEN_KINDS
            return (_MATRIX, _SCALAR, _VECTOR) if named.name in _COUNT_LETTERS else (_MATRIX, _VECTOR)
        if key in self._operand_keys:
            return (_VECTOR,) if letter in _VECTOR_LETTERS else (_VECTOR, _SCALAR)
        return (_SCALAR, _VECTOR)


def _get_named_keys(exprs: Iterable[Expr]) -> set[str]:
    return {get_key(expr) for expr in exprs if expr.op in NAMED_OPS}
