"""Find a single edit that makes a false step about matrices or probabilities true."""

from itertools import islice

from bayes_sym.core.expr import Expr
from bayes_sym.core.matrices import get_declarations, has_matrices
from bayes_sym.core.traversal import get_nodes
from bayes_sym.documents.checking.arithmetic_edits import iterate_arithmetic_edits, iterate_missing_factors
from bayes_sym.documents.checking.repair import Repair
from bayes_sym.documents.checking.typed_claims import TypedChecker
from bayes_sym.runtime.timeouts import work_limit

_BUDGET = 5_000  # for `work_limit`
_MAX_EDITS = 80  # for each side and catalogue


def find_typed_repair(claim: Expr, checker: TypedChecker) -> Repair | None:
    with work_limit(_BUDGET):
        return _search_edits(claim, checker)
    return None


def _search_edits(claim: Expr, checker: TypedChecker) -> Repair | None:
    for typing in checker.select_typings(claim):
        typed_claim, context = typing.exprs[0], typing.assumptions
        may_hold = checker.create_repair_filter(typed_claim, context)
        for side_index in (1, 0):
            side, other = typed_claim.args[side_index], typed_claim.args[1 - side_index]
            for edits in (
                iterate_arithmetic_edits(side, set(get_nodes(other))),
                checker.iterate_edits(side, context),
                iterate_missing_factors(side, other, get_declarations(tuple(context)).shapes)
                if has_matrices(*context)
                else (),
            ):
                for edit in islice(edits, _MAX_EDITS):
                    repaired = claim.with_args((other, edit.tree) if side_index else (edit.tree, other))
                    if may_hold(repaired) and checker.accepts_repair(repaired, context):
                        return Repair(side_index, edit)
    return None
