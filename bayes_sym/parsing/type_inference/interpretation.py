"""The value that type inference refines: the expressions and the context of a problem under one typing."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from bayes_sym.core.context import Context
from bayes_sym.core.expr import Expr
from bayes_sym.core.ops import Op
from bayes_sym.core.traversal import get_nodes, summarize_nodes


class Interpretation(NamedTuple):
    """One interpretation of the formulas of a problem."""

    exprs: tuple[Expr, ...]
    assumptions: Context
    note: str = ""  # how it differs from the preferred interpretation, such as "with theta as a constant"

    def iterate_nodes(self) -> Iterator[Expr]:
        """Yield every node of the expressions and the assumptions."""
        for expr in (*self.exprs, *self.assumptions):
            yield from get_nodes(expr)

    def has_operator(self, op: Op) -> bool:
        """Return whether an expression or an assumption has a node with the operator `op`."""
        return any(op in summarize_nodes(expr).operators for expr in (*self.exprs, *self.assumptions))

    def map_exprs(self, transform: Callable[[Expr], Expr]) -> "Interpretation":
        """Return a copy with `transform` applied to each expression and each assumption."""
        return Interpretation(tuple(map(transform, self.exprs)), Context(map(transform, self.assumptions)), self.note)

    def append_note(self, note: str) -> "Interpretation":
        return self._replace(note=f"{self.note} and {note}" if self.note else note)


class Source(NamedTuple):
    """The input of a problem, for the rules that depend on notation which the tree does not keep."""

    texts: tuple[str, ...]
    assumption_texts: tuple[str, ...]
    constants: frozenset[str]  # the names that are declared `constant`


class TypeRule(NamedTuple):
    """One step of type inference."""

    # Return the plausible refinements of an interpretation, the preferred first, or raise `UnsupportedNotation`.
    refine: Callable[[Interpretation, Source], tuple[Interpretation, ...]]
    triggers: frozenset[str]  # the rule runs only if a formula has a node with one of these names or ops
    hint: str = ""  # tells the user how to resolve an ambiguity that `refine` reports
