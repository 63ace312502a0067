"""One step of a chain, with the relation and the assumptions under which it is checked."""

from typing import NamedTuple

from bayes_sym.core import ops
from bayes_sym.core.expr import Expr, node
from bayes_sym.core.traversal import get_nodes, walk
from bayes_sym.documents.context.chain import Chain
from bayes_sym.documents.context.definitions import is_tuple_assignment
from bayes_sym.documents.context.densities import is_density
from bayes_sym.documents.context.document import DocumentContext
from bayes_sym.documents.context.moments import is_expanded_moment, match_distributions
from bayes_sym.documents.context.probability_terms import is_probability_identity
from bayes_sym.documents.context.quantities import Assumptions, get_defined_quantity
from bayes_sym.documents.extraction.statements import EQUALITIES, Link

UP_TO_CONSTANT = (ops.PROPTO, ops.PLUS_CONST)
INEQUALITIES = (ops.LT, ops.LE, ops.GT, ops.GE, ops.NE)


class StepContext(NamedTuple):
    document: DocumentContext
    chain: Chain
    side_index: int  # of the right side
    relation: ops.Op
    assumptions: Assumptions  # from `assume` directives, and the variables of a relation up to a constant

    @property
    def sides(self) -> tuple[Expr | None, Expr | None]:
        return self.chain.get_expr(self.side_index - 1), self.chain.get_expr(self.side_index)

    @property
    def starts_chain(self) -> bool:
        return self.side_index == 1 and self.chain.statement.link is not Link.CONTINUATION

    def find_defined_quantity(self) -> Expr | None:
        """Return the quantity that the step defines, if it has the form of a definition."""
        if self.chain.statement.sides[self.side_index].relation not in EQUALITIES:
            return None
        left, right = self.sides
        if left and right and is_tuple_assignment(left, right):
            return left
        candidates = [(left, right)] if left and right and is_density(right) else [(left, right), (right, left)]
        for side, other in candidates:
            if side and (quantity := get_defined_quantity(side)) and not (other and quantity in walk(other)):
                if other and is_expanded_moment(quantity, other):
                    return None
                match = other and match_distributions(node(ops.EQ, side, other), self.document, self.chain)
                return None if match and match.is_determined and match.is_immediate else quantity
        return None

    @property
    def is_definition(self) -> bool:
        """Whether the step is reported as a definition unless it is confirmed or refuted. Bayes' rule is not."""
        if (quantity := self.find_defined_quantity()) is None:
            return False
        others = (side for side in self.sides if side and quantity not in get_nodes(side))
        return not any(is_probability_identity(quantity, side) for side in others)


def collect_variables(assumptions: Assumptions) -> set[str]:
    """Return the names that `assumptions` declare as the variables of a relation up to a constant."""
    return {assumption.args[0].name for assumption in assumptions if assumption.op is ops.VARIABLE}
