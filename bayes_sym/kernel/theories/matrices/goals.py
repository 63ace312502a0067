"""Translate a claim and its assumptions into a goal: polynomials that must be 0, or the sign of a scalar."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import suppress

from bayes_sym.core import ops
from bayes_sym.core.expr import COMPARISONS, ONE, Expr, node
from bayes_sym.core.matrices import Property, ShapeError, get_declarations, get_keys, has_matrices
from bayes_sym.core.traversal import get_nodes
from bayes_sym.kernel.errors import RuleNotApplicable
from bayes_sym.kernel.goals.attempt import Tactics
from bayes_sym.kernel.theories.matrices import calculus
from bayes_sym.kernel.theories.matrices.algebra import Polynomial, create_scalar, get_scalar
from bayes_sym.kernel.theories.matrices.blocks import Blocks, get_block, subtract_blocks
from bayes_sym.kernel.theories.matrices.expansion import expand_operators, split_exponential
from bayes_sym.kernel.theories.matrices.translation import Translator


class Goal:
    """The claim holds if each of `differences` has the relation `op` to 0. The translation is deterministic."""

    def __init__(self, claim: Expr, assumptions: Iterable[Expr], tactics: Tactics, *, expands_entries: bool) -> None:
        self.declarations = get_declarations(tuple(assumptions))
        self.translator = Translator(self.declarations, calculus.RULES, expands_entries=expands_entries)
        self.algebra, self.conditions = self.translator.algebra, self.translator.conditions
        self.conditions.tactics = tactics
        try:
            for expr in (claim, *assumptions):
                self.declarations.get_shape(expr)
        except ShapeError as error:
            raise RuleNotApplicable(error.rule) from None
        if self.declarations.conflicting_keys:
            raise RuleNotApplicable("a name is declared with two shapes")
        self._add_assumptions()
        self.op = claim.op if claim.op in COMPARISONS else ops.EQ
        self.differences = self._translate_claim(claim)

    def _expand(self, expr: Expr) -> Expr:
        return expand_operators(self.declarations.expand_definitions(expr), self.declarations)

    def _translate(self, expr: Expr) -> Blocks:
        return self.translator.translate(self._expand(expr), {})

    def _add_assumptions(self) -> None:
        """Record each assumption that can be translated. Omitting one is sound."""
        declarations = self.declarations
        constraints = list(map(declarations.expand_definitions, declarations.constraints))
        matrix_constraints = [
            item for item in constraints if has_matrices(item) or get_keys(item) & declarations.shapes.keys()
        ]
        self.conditions.scalar_assumptions += [
            item for item in constraints if item not in matrix_constraints and _is_scalar_assumption(item)
        ]
        for subject, names in declarations.properties.items():
            is_name = subject.op is ops.SYMBOL and subject.name not in declarations.definitions
            if not is_name or (self.translator.expands_entries and subject.name in declarations.shapes):
                with suppress(RuleNotApplicable):
                    self._add_properties(self._translate(subject), names) if not subject.name.endswith("[]") else None
        for constraint in matrix_constraints:
            with suppress(RuleNotApplicable):
                if constraint.op in COMPARISONS:
                    self._add_comparison(constraint.op, subtract_blocks(*map(self._translate, constraint.args)))

    def _add_properties(self, matrix: Blocks, names: set[Property]) -> None:
        blocks = self.translator.blocks
        if Property.SYMMETRIC in names:
            self._add_comparison(ops.EQ, subtract_blocks(matrix, blocks.transpose(matrix)))
        if Property.POSITIVE_DEFINITE in names:
            blocks.assume_definite(matrix)
        for name in sorted(names):
            self.conditions.assume_property(get_block(matrix), name)

    def _add_comparison(self, op: ops.Op, difference: Blocks) -> None:
        if op is ops.NE and get_block(difference).shape[1] == ONE != get_block(difference).shape[0]:
            self.conditions.assume_property(get_block(difference), Property.FULL_COLUMN_RANK)
        elif op is not ops.EQ:
            self.conditions.signs.append((op, get_scalar(get_block(difference))))
        for block in (block for row in difference for block in row if op is ops.EQ and block.terms):
            self.translator.add_equation(block, block._replace(terms={}))

    def _translate_claim(self, claim: Expr) -> list[Polynomial]:
        if claim.op in (ops.PROPTO, ops.PLUS_CONST):
            return self._translate_constant_claim(claim)
        if claim.op not in COMPARISONS:
            raise RuleNotApplicable(f"'{claim.op}' is not supported between matrices")
        left = self._translate(claim.args[0])
        self.conditions.is_left_side = False
        difference = subtract_blocks(left, self._translate(claim.args[1]))
        if claim.op is not ops.EQ:
            return [create_scalar(get_scalar(get_block(difference)))]
        return [block for row in difference for block in row]

    def _translate_constant_claim(self, claim: Expr) -> list[Polynomial]:
        """Return the gradient of the difference of the sides, or of their logarithms, which is 0 on the whole space."""
        variables = self.declarations.variables
        if len(variables) != 1 or variables[0].op is not ops.SYMBOL:
            raise RuleNotApplicable("with matrices, a claim up to a constant is supported in one variable")
        gradients = []
        for side in map(self._expand, claim.args):
            if claim.op is ops.PROPTO:
                side, cofactor = split_exponential(side)
                if variables[0].name in get_keys(cofactor):
                    raise RuleNotApplicable("only exponentials are compared up to a factor")
                self.conditions.require_nonzero(self.translator.translate_scalar(cofactor, {}))
            gradient = node(ops.GRADIENT, side, variables[0])
            gradients.append(calculus.translate_everywhere(self.translator, gradient, variables[0], {}, "constant")[1])
            self.conditions.is_left_side = False
        return [get_block(subtract_blocks(*gradients))]


def _is_scalar_assumption(assumption: Expr) -> bool:
    return all(
        part.op not in (ops.RANDOM, ops.DISTRIBUTED_AS, ops.APPLY, ops.FUNCTION) for part in get_nodes(assumption)
    )
