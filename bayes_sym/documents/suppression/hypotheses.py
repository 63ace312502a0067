"""The suppression rule for a step about matrices or probabilities that may depend on an unstated hypothesis."""

from dataclasses import replace

from bayes_sym.core import ops
from bayes_sym.core.expr import ONE, Expr, node, symbol
from bayes_sym.core.substitution import replace_subtree
from bayes_sym.core.traversal import get_free_symbols, get_nodes
from bayes_sym.documents.checking.matrices import MatrixChecker
from bayes_sym.documents.checking.probability import MAX_VARIABLES, ProbabilityChecker
from bayes_sym.documents.checking.repair import TYPO_EDITS
from bayes_sym.documents.checking.typed_claims import TypedChecker
from bayes_sym.documents.context.densities import iterate_other_distributions
from bayes_sym.documents.context.prose import is_introduced_as_condition
from bayes_sym.documents.context.quantities import (
    collect_keys,
    format_key,
    get_base_name,
    get_defined_quantity,
    is_moment,
    is_opaque,
)
from bayes_sym.documents.extraction.statements import Link
from bayes_sym.documents.suppression.evidence import Evidence, Suppression, Suppressions
from bayes_sym.printing.text import get_factors
from bayes_sym.verification import Verdict


def detect_unstated_hypothesis(evidence: Evidence) -> Suppressions:
    """Prose often states a symmetry, an orthogonality or an independence, so only a repair overrides this rule."""
    claim, checker, step = evidence.claim, evidence.subgoal.checker, evidence.step
    if checker is None:
        return
    if statements := [fact for fact in evidence.subgoal.assumptions if fact.op is ops.DISTRIBUTED_AS]:
        yield from _detect_other_convention(claim, checker, statements[0])
        return
    if not collect_keys(claim) and not any(part.name for part in get_nodes(claim.args[1]) if part.op is ops.NUMBER):
        return  # arithmetic whose result has no decimals, which might be rounded
    if isinstance(checker, MatrixChecker) and not any(map(is_moment, get_nodes(claim))):
        sides = map(evidence.subgoal.abstraction.restore_expr, claim.args)
        sizes = checker.collect_size_names(claim)
        left_names, right_names = (
            {key for key in collect_keys(side) if get_base_name(key) != "I" and key.name not in sizes} for side in sides
        )
    else:
        left_names, right_names = ({symbol(name) for name in get_free_symbols(side)} for side in claim.args)
    if unshared := left_names ^ right_names:
        overridden_by = TYPO_EDITS if right_names and right_names < left_names else frozenset()
        yield Suppression(f"the document does not relate {format_key(min(unshared))} to the other side", overridden_by)
    if claim.op is ops.PROPTO and set(get_factors(claim.args[1])) < set(get_factors(claim.args[0])):
        yield Suppression("the omitted factor may be constant, as a flat prior is")
    if matrix := _find_transposed_inverse(claim):
        yield Suppression(f"it holds if {matrix.name} is orthogonal, which the document's formulas do not state")
    quantities = filter(None, map(get_defined_quantity, claim.args))
    is_linked = step.chain.statement.link in (Link.ARROW, Link.COLON) or is_introduced_as_condition(step.chain)
    if step.starts_chain and (is_linked or not all(map(is_opaque, quantities))):
        yield Suppression("it may be an equation that holds only for some values, not an identity")
    # Without a repair the search only improves the reason. A definition shows none, and a large table is slow.
    is_large = isinstance(checker, ProbabilityChecker) and len(checker.variables) > MAX_VARIABLES
    is_searched = not (step.is_definition or is_large) or evidence.repair
    for form, subgoal in evidence.failures if is_searched else ():  # a gradient has one subgoal for each layout
        if form == evidence.form and subgoal.kind is evidence.subgoal.kind and subgoal.checker:
            yield from _detect_sufficient_hypothesis(subgoal.claim, subgoal.checker)
    yield Suppression("it may depend on a hypothesis that no formula states", TYPO_EDITS)


def _detect_sufficient_hypothesis(claim: Expr, checker: TypedChecker) -> Suppressions:
    hypotheses = list(checker.iterate_hypotheses(claim))
    if len(hypotheses) > 2 and hypotheses[-1][1].probe_claim(claim) is False:
        return  # the last one implies the others
    for description, stronger_checker in hypotheses:
        if stronger_checker.probe_claim(claim):
            yield Suppression(f"it holds if {description}, which the document's formulas do not state")


def _find_transposed_inverse(claim: Expr) -> Expr | None:
    """Return Q if the sides of `claim` are the same but for Qᵀ in place of Q⁻¹."""
    for matrix in {part.args[0] for part in get_nodes(claim) if part.op is ops.TRANSPOSE and not part.args[0].args}:
        inverse = node(ops.POW, matrix, -ONE)
        left, right = (replace_subtree(side, node(ops.TRANSPOSE, matrix), inverse) for side in claim.args)
        if left == right:
            return matrix
    return None


def _detect_other_convention(claim: Expr, checker: TypedChecker, statement: Expr) -> Suppressions:
    """Detect that `claim`, which fails under the distribution of `statement`, holds under another parameterization."""
    variable, distribution = statement.args
    for other in iterate_other_distributions(distribution):
        facts = (statement.with_args((variable, other)) if fact == statement else fact for fact in checker.assumptions)
        if replace(checker, assumptions=tuple(facts)).decide_claim(claim).verdict != Verdict.REFUTED:
            yield Suppression(f"it may hold under another parameterization of {distribution.name}")
