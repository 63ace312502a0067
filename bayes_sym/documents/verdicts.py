"""The verdict on one step: confirmed in some form, or refuted if it fails in all and no suppression rule applies."""

from bayes_sym.core import ops
from bayes_sym.core.traversal import get_nodes
from bayes_sym.documents.checking.decisions import refute_subgoal
from bayes_sym.documents.checking.step_checker import HOLDS_SOMEWHERE_REASON, Failure, StepChecker
from bayes_sym.documents.checking.step_context import INEQUALITIES, StepContext
from bayes_sym.documents.checking.subgoals import Subgoal, SubgoalKind
from bayes_sym.documents.context.quantities import (
    collect_keys,
    format_key,
    get_defined_quantity,
    is_derivative,
    is_moment,
    is_opaque,
    is_scalar,
)
from bayes_sym.documents.results import Outcome
from bayes_sym.documents.suppression.evidence import Evidence
from bayes_sym.documents.suppression.rules import find_suppression
from bayes_sym.printing import to_text
from bayes_sym.verification import Verdict

_MAX_REFUTATION_ATTEMPTS = 2
_REFUTATION_REASONS = {
    SubgoalKind.OPERANDS: "the operands differ",
    SubgoalKind.TERMS: "the terms that change are not equal",
}


def decide_identity(step: StepContext) -> Outcome:
    """Return the outcome of `step` as a relation that holds for all values of its symbols."""
    outcome = _check_relation(step)
    is_open = outcome.verdict in (Verdict.UNDECIDED, Verdict.UNREADABLE)
    if is_open and step.is_definition and (quantity := step.find_defined_quantity()):
        return Outcome(Verdict.DEFINITION, f"it defines {to_text(quantity)}")
    return outcome


def _check_relation(step: StepContext) -> Outcome:
    left, right = step.sides
    sides = step.chain.sides[step.side_index - 1 : step.side_index + 1]
    if left is None or right is None:
        name, side = ("left", sides[0]) if left is None else ("right", sides[1])
        return Outcome(Verdict.UNREADABLE, f"the {name} side cannot be read: {side.error}")
    are_constant_pairs = left.op == right.op in (ops.TUPLE, ops.INTERVAL) and not collect_keys(left + right)
    if not (are_constant_pairs or all(is_scalar(expr) for side in sides for expr in side.interpretations)):
        return Outcome(Verdict.UNDECIDED, "it is not a relation between two scalars")
    checker = StepChecker(step, left, right)
    return checker.find_confirmation() or _explain_failure(checker)


def _explain_failure(checker: StepChecker) -> Outcome:
    failures = _select_failures(checker)
    is_inequality = checker.step.relation in INEQUALITIES
    if checker.holds_somewhere or not failures or (is_inequality and collect_keys(failures[0].subgoal.claim)):
        return checker.objection or Outcome(Verdict.UNDECIDED, _get_undecided_reason(checker))
    outcomes = []
    for failure in sorted(failures, key=_rank_failure)[:_MAX_REFUTATION_ATTEMPTS]:
        outcomes.append(_refute_failure(checker, failure))
        if outcomes[-1].verdict == Verdict.REFUTED:
            explanation = checker.find_alternative_explanation()
            return Outcome(Verdict.UNDECIDED, explanation) if explanation else outcomes[-1]
    return outcomes[0]


def _refute_failure(checker: StepChecker, failure: Failure) -> Outcome:
    (form, subgoal), evidence = failure, Evidence(failure, checker.failures)
    if match := find_suppression(evidence):
        rule_id, suppression = match
        return Outcome(Verdict.UNDECIDED, suppression.reason, suppressed_by=rule_id)
    decision = refute_subgoal(subgoal, evidence.assumptions, bool(evidence.repair and evidence.repair.indicates_typo))
    if decision.verdict != Verdict.REFUTED:
        return Outcome(Verdict.UNDECIDED, decision.reason)
    reason = _REFUTATION_REASONS.get(subgoal.kind, "this step does not hold")
    if form.definitions:
        reason += f", given {checker.format_citations(form.definitions)}"
    suggestion = evidence.repair.format_suggestion(subgoal.abstraction) if evidence.repair else ""
    return Outcome(Verdict.REFUTED, reason, (), decision.witness, suggestion)


def _select_failures(checker: StepChecker) -> list[Failure]:
    """Return the failures that are evidence against the step."""
    failures = [failure for failure in checker.failures if not _has_nested_expectation(failure.subgoal)]
    if checker.step.find_defined_quantity():
        failures = [failure for failure in failures if _has_prior_value(checker, failure)]
    if checker.is_unevaluable:
        return [
            entry for entry in failures if entry.subgoal.kind is SubgoalKind.OPERANDS and not entry.form.definitions
        ]
    if any(subgoal.kind.is_equivalent and not form.unshared_keys for form, subgoal in failures):
        return [entry for entry in failures if entry.subgoal.kind.is_equivalent]
    return failures


def _has_nested_expectation(subgoal: Subgoal) -> bool:
    """Return whether operands have a subscripted expectation, which may equal one that was removed from them."""
    originals = subgoal.abstraction.originals.values()
    return subgoal.kind is SubgoalKind.OPERANDS and any((part.op, part.name) == (ops.APPLY, "E") for part in originals)


def _has_prior_value(checker: StepChecker, failure: Failure) -> bool:
    """Return whether the defined quantity already has a value: as a density, by linearity, or by a definition."""
    (form, subgoal), quantity = failure, get_defined_quantity(checker.left)
    if not form.definitions:
        has_density = any(map(is_opaque, collect_keys(form.left) ^ collect_keys(form.right))) and not form.unshared_keys
        return not subgoal.kind.is_equivalent or has_density
    first = form.definitions[0]
    if quantity is None or not is_opaque(quantity) or is_moment(quantity) or first.name == quantity:
        return False
    unshared = form.unshared_keys & collect_keys(form.right) if is_derivative(quantity) else form.unshared_keys
    return quantity not in get_nodes(form.left) and first.chain.index < checker.chain.index and not unshared


def _rank_failure(failure: Failure) -> tuple[int, int]:
    """Order failures by their unshared quantities and definitions, so that the most direct evidence is first."""
    kind, (left_keys, right_keys) = failure.subgoal.kind, map(collect_keys, failure.subgoal.claim.args)
    unshared_count = 0 if kind is SubgoalKind.PROBABILITY else sum(key.name != "I" for key in left_keys ^ right_keys)
    return unshared_count, len(failure.form.definitions)


def _get_undecided_reason(checker: StepChecker) -> str:
    if checker.holds_somewhere:
        return HOLDS_SOMEWHERE_REASON
    if checker.is_unevaluable:
        return "no proof was found, and the sides could not be computed"
    if unknown := list(filter(is_opaque, collect_keys(checker.left) ^ collect_keys(checker.right))):
        return f"the document does not define {format_key(min(unknown))}"
    return "it may depend on ranges that the document does not state"
