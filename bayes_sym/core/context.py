"""The declarations and assumptions under which an expression is typed and a claim is decided."""

from __future__ import annotations

from functools import cached_property

from bayes_sym.core import ops
from bayes_sym.core.expr import Expr
from bayes_sym.core.ops import Op

_DECLARATION_OPS = frozenset((ops.INTEGER, ops.RANDOM, ops.VARIABLE, ops.SHAPE, ops.FUNCTION))
_NAMED_OPS = frozenset((ops.SYMBOL, ops.INDEX, ops.MEAN))


class Context(tuple[Expr, ...]):
    """An immutable, hashable tuple of assumptions, with queries on the names that they declare.

    It compares and hashes as the plain tuple. A name is that of a symbol, or of a sequence: `x` for `x_i`.
    """

    def add_assumptions(self, *assumptions: Expr) -> Context:
        """Return a new context with `assumptions` appended, without duplicates."""
        return Context(dict.fromkeys((*self, *assumptions)))

    def get_declared_names(self, op: Op) -> frozenset[str]:
        """Return the names that a declaration with `op`, such as `ops.RANDOM`, applies to."""
        return frozenset(name for declared_op, name in self._declarations if declared_op == op)

    def is_random(self, name: str) -> bool:
        return (ops.RANDOM, name) in self._declarations

    def is_integer(self, name: str) -> bool:
        return (ops.INTEGER, name) in self._declarations

    def is_matrix(self, name: str) -> bool:
        return (ops.SHAPE, name) in self._declarations

    def is_function(self, name: str) -> bool:
        return (ops.FUNCTION, name) in self._declarations

    @cached_property
    def _declarations(self) -> frozenset[tuple[Op, str]]:
        declarations = set()
        for assumption in self:
            body = assumption.args[0] if assumption.op is ops.FORALL else assumption
            if body.op is ops.FUNCTION:
                declarations.add((body.op, body.name))
            elif body.op in _DECLARATION_OPS and body.args[0].op in _NAMED_OPS:
                declarations.add((body.op, body.args[0].name))
        return frozenset(declarations)


EMPTY_CONTEXT = Context()
