"""The input and the output of a suppression rule."""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from bayes_sym.core import ops
from bayes_sym.core.expr import Expr
from bayes_sym.core.traversal import get_nodes, walk
from bayes_sym.documents.checking.form_repair import find_form_repair, find_transpose_repair
from bayes_sym.documents.checking.matrices import MatrixChecker
from bayes_sym.documents.checking.repair import Repair, find_identity_repair
from bayes_sym.documents.checking.step_checker import Failure, StepChecker
from bayes_sym.documents.checking.step_context import StepContext
from bayes_sym.documents.checking.subgoals import SubgoalKind
from bayes_sym.documents.checking.typed_repair import find_typed_repair
from bayes_sym.documents.context.quantities import Assumptions, collect_keys, has_op
from bayes_sym.verification import CONFIRMED
from bayes_sym.verification.edits import EditKind


class Suppression(NamedTuple):
    reason: str
    overridden_by: frozenset[EditKind] = frozenset()  # the kinds of repair that are a more likely explanation


Suppressions = Iterator[Suppression]


class Evidence:
    """The `failure` that would be reported, and all `failures` of the same step."""

    def __init__(self, failure: Failure, failures: list[Failure]) -> None:
        self.form, self.subgoal = failure
        self.failures = failures
        self.step, self.claim = self.subgoal.step, self.subgoal.claim
        self.chain, self.document = self.step.chain, self.step.document
        self.keys = collect_keys(self.form.left) | collect_keys(self.form.right)
        self.nodes: list[Expr] = [part for side in self.form.sides for part in walk(side)]

    @cached_property
    def assumptions(self) -> Assumptions:
        return () if self.subgoal.checker else self.subgoal.make_assumption_builder().build_natural()

    @cached_property
    def repair(self) -> Repair | None:
        """An edit that makes the claim true, even if that needs a symmetry, or the terms of a variance independent."""
        if not (checker := self.subgoal.checker):
            return find_identity_repair(self.claim, self.assumptions) or find_form_repair(self.form, self.step)
        is_incomplete = self.form.definitions and self.form.unshared_keys and not has_op(self.claim, ops.DERIVATIVE)
        if is_incomplete and isinstance(checker, MatrixChecker):
            return None  # no edit makes up for a definition that the substitution lacks
        has_variance = any(part.name == "Var" and part.args and part.args[0].op is ops.ADD for part in self.nodes)
        strongest = [other for _, other in checker.iterate_hypotheses(self.claim)][-1:]
        checkers = [checker, *strongest] if has_variance else [checker]
        if isinstance(checker, MatrixChecker):
            checkers = strongest or checkers  # with symmetry it accepts every repair that it does without
        repairs = (find_typed_repair(self.claim, other) for other in checkers)
        return find_transpose_repair(self.form, self.step) or next(filter(None, repairs), None)

    def overrides_suppression(self, suppression: Suppression) -> bool:
        repair = self.repair
        has_typo = repair is not None and repair.indicates_typo and repair.edit.kind in suppression.overridden_by
        return has_typo or self.is_outlier

    @cached_property
    def is_outlier(self) -> bool:
        """Whether the step is `a = b` in a chain `a = b = c`, where `b` has no names of its own and `a = c` holds."""
        chain, index = self.chain, self.step.side_index
        relations = chain.statement.relations[index - 1 : index + 1]
        if len(relations) < 2 or len(chain.exprs) < len(chain.sides) or not {ops.EQ, ops.PROPTO}.issuperset(relations):
            return False
        if self.subgoal.checker and self.step.is_definition:
            return False  # it is no evidence against a definition that the next step leads back to an identity
        has_unrelated_terms = self.subgoal.abstraction.originals and self.form.unshared_keys
        if isinstance(self.subgoal.checker, MatrixChecker):
            return False  # an orthogonality or an idempotence may be used in both steps
        if self.subgoal.kind is SubgoalKind.OPERANDS or has_unrelated_terms:
            return False  # the failure may be that of the abstraction
        first, middle, last = chain.exprs[index - 1 : index + 2]
        if not _collect_names(middle) <= _collect_names(first + last):
            return False
        relation = ops.PROPTO if ops.PROPTO in relations else ops.EQ
        step = StepContext(
            self.document, chain.without_side(index), index, relation, self.document.get_assumptions(chain)
        )
        outcome = StepChecker(step, first, last).find_confirmation()
        return outcome is not None and outcome.verdict in CONFIRMED and not outcome.uses_definitions


def _collect_names(expr: Expr) -> set[str]:
    return {part.name for part in get_nodes(expr) if part.op in (ops.SYMBOL, ops.INDEX, ops.APPLY)}
