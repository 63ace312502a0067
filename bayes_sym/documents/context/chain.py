"""A parsed statement and its position in the document."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property

from bayes_sym.core.expr import Expr
from bayes_sym.documents.context.arrays import ArrayTypes
from bayes_sym.documents.context.notation import ParsedSide
from bayes_sym.documents.extraction.formulas import Formula, Location
from bayes_sym.documents.extraction.statements import Statement

_MAX_LOOKAHEAD = 8  # statements


@dataclass(eq=False, repr=False)
class Chain:
    index: int  # among the statements of the chapter
    sentence_index: int
    formula: Formula
    statement: Statement
    sides: list[ParsedSide]
    arrays: ArrayTypes
    previous: Chain | None
    next: Chain | None = None
    is_range: bool = False
    is_consequence: bool = False  # it was found to follow from the previous equation

    @property
    def exprs(self) -> list[Expr]:
        """The most likely interpretation of each side that can be parsed."""
        return [side.interpretations[0] for side in self.sides if side.interpretations]

    @property
    def location(self) -> Location:
        return self.formula.location._replace(line=self.statement.sides[0].first_line)

    @cached_property
    def sentence_end(self) -> int:
        """The index of the last statement of this sentence, which may end in a "where" clause."""
        last = self
        while (following := last.next) and following.index <= self.index + _MAX_LOOKAHEAD:
            if following.sentence_index != self.sentence_index:
                break
            last = following
        return last.index

    def get_expr(self, side_index: int) -> Expr | None:
        """Return the most likely interpretation of a side, or None if it cannot be parsed."""
        interpretations = self.sides[side_index].interpretations
        return interpretations[0] if interpretations else None

    def without_side(self, side_index: int) -> Chain:
        """Return a copy of this chain that lacks one side."""
        sources = self.statement.sides
        statement = replace(self.statement, sides=sources[:side_index] + sources[side_index + 1 :])
        return replace(self, statement=statement, sides=self.sides[:side_index] + self.sides[side_index + 1 :])

    def is_visible_from(self, other: Chain) -> bool:
        return self.formula.scope.encloses(other.formula.scope)
