"""Find a single edit of a step as it is written, where an operator hides the slip from the other searches."""

from collections.abc import Callable, Iterator
from itertools import islice

from bayes_sym.core import ops
from bayes_sym.core.expr import Expr, node
from bayes_sym.core.traversal import walk
from bayes_sym.documents.checking.arithmetic_edits import iterate_arithmetic_edits
from bayes_sym.documents.checking.array_derivatives import expand_array_derivatives
from bayes_sym.documents.checking.decisions import probe_subgoal
from bayes_sym.documents.checking.probing import holds_at_generic_point
from bayes_sym.documents.checking.repair import Repair
from bayes_sym.documents.checking.step_context import StepContext
from bayes_sym.documents.checking.subgoals import SubgoalKind, iterate_subgoals
from bayes_sym.documents.context.densities import is_density
from bayes_sym.documents.context.quantities import collect_keys, is_opaque
from bayes_sym.documents.context.substitution import Form
from bayes_sym.runtime.timeouts import work_limit
from bayes_sym.verification.edits import Edit, EditKind

_BUDGET = 20_000  # for `work_limit`
_MAX_EDITS = 24  # for each side; each may cost a quadrature


def find_form_repair(form: Form, step: StepContext) -> Repair | None:
    """Return an edit after which the equality `form` holds at a generic point. Both sides must be fully specified."""
    parts = list(walk(form.left + form.right))
    has_unknown = any(is_opaque(key) and not is_density(key) for key in collect_keys(form.left + form.right))
    unshared = form.unshared_keys - {part.args[1] for part in parts if part.op is ops.INTEGRAL}
    if unshared or has_unknown or not any(part.op is ops.INTEGRAL or is_density(part) for part in parts):
        return None
    with work_limit(_BUDGET):
        return _search_edits(form, step, iterate_arithmetic_edits)
    return None


def find_transpose_repair(form: Form, step: StepContext) -> Repair | None:
    """Return a transpose to add or remove under a derivative, where the product rule turns one slip into several."""
    arrays = step.chain.arrays

    def iterate_transposes(expr: Expr, is_differentiated: bool = False) -> Iterator[Edit]:
        is_array = expr.op in (ops.SYMBOL, ops.INDEX) and arrays.is_array(expr)
        if is_differentiated and (is_array or expr.op is ops.TRANSPOSE):
            new = node(ops.TRANSPOSE, expr) if is_array else expr.args[0]
            yield Edit(EditKind.EXPONENT, new, expr, new)
        elif expr.op is not ops.INDEX:
            for index, arg in enumerate(expr.args[:1] if expr.op is ops.DERIVATIVE else expr.args):
                for edit in iterate_transposes(arg, is_differentiated or expr.op is ops.DERIVATIVE):
                    yield edit._replace(tree=expr.with_args((*expr.args[:index], edit.tree, *expr.args[index + 1 :])))

    return _search_edits(form, step, iterate_transposes) if expand_array_derivatives(form.sides, arrays) else None


def _search_edits(form: Form, step: StepContext, iterate_edits: Callable[[Expr], Iterator[Edit]]) -> Repair | None:
    for side_index in (1, 0) if step.relation == ops.EQ and len(form.definitions) <= 1 else ():
        side, other = form.sides[side_index], form.sides[1 - side_index]
        for edit in islice(iterate_edits(side), _MAX_EDITS):
            if _holds_at_generic_point(other, edit.tree, step):
                return Repair(side_index, edit)
    return None


def _holds_at_generic_point(left: Expr, right: Expr, step: StepContext) -> bool:
    subgoals = iterate_subgoals(Form(left, right), step)
    subgoal = next((entry for entry in subgoals if entry.kind in (SubgoalKind.STEP, SubgoalKind.OPERANDS)), None)
    if subgoal is None:
        return False
    return bool(probe_subgoal(subgoal)) if subgoal.checker else holds_at_generic_point(subgoal.exact_claim)
