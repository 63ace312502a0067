"""Find a single edit that makes a false step true."""

from collections.abc import Iterator
from typing import NamedTuple

from bayes_sym.core import ops
from bayes_sym.core.expr import Expr, add, node
from bayes_sym.core.traversal import get_free_symbols, walk
from bayes_sym.documents.checking.arithmetic_edits import iterate_missing_factors
from bayes_sym.documents.checking.decisions import decide_step
from bayes_sym.documents.checking.linear_operators import extract_operands
from bayes_sym.documents.checking.proportionality import remove_constant_parts
from bayes_sym.documents.checking.step_context import INEQUALITIES
from bayes_sym.documents.context.abstraction import Abstraction
from bayes_sym.documents.context.quantities import Assumptions, Binders, count_nodes, is_opaque, rewrite_expr
from bayes_sym.documents.context.substitution import try_differentiate
from bayes_sym.numeric.evaluation.floats import FloatPoint, is_close
from bayes_sym.numeric.sampling.float_points import draw_float_point
from bayes_sym.printing import to_text
from bayes_sym.verification.closed_forms import substitute_closed_forms
from bayes_sym.verification.edits import Edit, EditKind, find_repairing_edits, iterate_scaling_edits
from bayes_sym.verification.links import find_float_solution

# An unstated hypothesis can remove a term or exchange two symbols, so those edits do not indicate a typo.
TYPO_EDITS = frozenset(EditKind) - {EditKind.EXTRA, EditKind.SWAP}

_SIDE_NAMES = ("left", "right")
_MAX_CANDIDATES = 4
_MAX_LOCAL_EDIT_NODES = 12


class Repair(NamedTuple):
    side_index: int
    edit: Edit

    @property
    def indicates_typo(self) -> bool:
        """A replaced symbol counts only if the side keeps both symbols, which a hypothesis `a = b` would not."""
        kind, tree, old, new = self.edit
        if kind != EditKind.SYMBOL:
            return kind in TYPO_EDITS
        return old.name in get_free_symbols(tree) and sum(part == new for part in walk(tree)) > 1

    def format_suggestion(self, abstraction: Abstraction) -> str:
        kind, _, old, new = self.edit

        def format_expr(expr: Expr) -> str:
            return to_text(abstraction.restore_expr(expr))

        if kind == EditKind.SIGN:
            change = f"with the sign of {format_expr(-old if old.op is ops.NEG else old)} changed"
        elif kind == EditKind.EXTRA and (removed := [arg for arg in old.args if arg not in (new, *new.args)]):
            change = f"without {format_expr(removed[0])}"
        elif kind == EditKind.SWAP and old.op is ops.SYMBOL:
            change = f"with {format_expr(old)} and {format_expr(new)} swapped"
        else:
            change = f"with {format_expr(new)} in place of {format_expr(old)}"
        return f"{change} on the {_SIDE_NAMES[self.side_index]}"


def find_identity_repair(claim: Expr, assumptions: Assumptions) -> Repair | None:
    """Return an edit of a side in closed form after which the equality `claim` is confirmed."""
    if claim.op in INEQUALITIES:
        return None
    sides = remove_constant_parts(claim, assumptions).args
    if (operands := extract_operands(*sides)) and operands.operator.op is ops.INTEGRAL:
        sides, assumptions = (operands.left, operands.right), assumptions + operands.variable_range
    differentiated = [_evaluate_derivatives(side) for side in sides]
    is_editable = [all(is_opaque(part) for part in walk(side) if part.op is ops.DERIVATIVE) for side in sides]
    frozen = Abstraction(*differentiated, freeze_derivatives=True)
    sides = frozen.exprs
    evaluated = substitute_closed_forms(node(ops.EQ, *sides), assumptions)
    if evaluated is None:
        return None
    values = evaluated.args
    point = draw_float_point(values[0] + values[1], assumptions)
    candidates = [
        Repair(index, edit)
        for index in (1, 0)
        if is_editable[index] and values[index] == sides[index]
        for search in (find_repairing_edits, iterate_scaling_edits, _find_missing_factors)
        for edit in search(sides[index], values[1 - index], point)
    ]
    candidates.sort(
        key=lambda repair: (not repair.indicates_typo, count_nodes(repair.edit.old) > _MAX_LOCAL_EDIT_NODES)
    )
    for repair in candidates[:_MAX_CANDIDATES]:
        if decide_step(values[1 - repair.side_index], repair.edit.tree, assumptions).is_confirmed:
            kind, *exprs = repair.edit
            return Repair(repair.side_index, Edit(kind, *map(frozen.restore_expr, exprs)))
    return None


def find_equation_repair(premise: Expr, conclusion: Expr, assumptions: Assumptions) -> Repair | None:
    """Return an edit of the equation `conclusion` after which it follows from the equation `premise`."""
    sides = conclusion.args
    point = find_float_solution(
        premise.args[0] - premise.args[1], draw_float_point(add(*premise.args, *sides), assumptions)
    )
    if point is None:
        return None
    candidates = [
        Repair(index, edit) for index in (1, 0) for edit in find_repairing_edits(sides[index], sides[1 - index], point)
    ]
    candidates.sort(key=lambda repair: not repair.indicates_typo)
    for repair in candidates[:_MAX_CANDIDATES]:
        repaired = node(ops.EQ, repair.edit.tree, sides[1 - repair.side_index])
        if decide_step(premise, repaired, assumptions).is_confirmed:
            return repair
    return None


def _find_missing_factors(side: Expr, other_side: Expr, point: FloatPoint) -> Iterator[Edit]:
    return (edit for edit in iterate_missing_factors(side, other_side) if is_close(point(edit.tree), point(other_side)))


def _evaluate_derivatives(expr: Expr) -> Expr:
    def evaluate_derivative(part: Expr, _: Binders) -> Expr | None:
        if part.op is not ops.DERIVATIVE:
            return None
        return try_differentiate(_evaluate_derivatives(part.args[0]), part.args[1])

    return rewrite_expr(expr, evaluate_derivative)
