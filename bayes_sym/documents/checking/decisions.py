"""Probe, confirm or refute one subgoal under the assumptions that it needs."""

from collections.abc import Container, Iterator
from functools import partial

from bayes_sym import numeric, tactics
from bayes_sym.algebra.domain import add_consistent_assumptions
from bayes_sym.core import ops
from bayes_sym.core.expr import Expr, node, symbol
from bayes_sym.core.traversal import get_free_symbols
from bayes_sym.documents.checking.assumptions import AssumptionBuilder, iterate_sign_cases
from bayes_sym.documents.checking.probing import fails_at_generic_point, probe_claim
from bayes_sym.documents.checking.step_context import INEQUALITIES
from bayes_sym.documents.checking.subgoals import Subgoal, SubgoalKind
from bayes_sym.documents.checking.typed_claims import decide_within_budget
from bayes_sym.documents.context.quantities import OPTIMA, Assumptions, collect_keys, get_defined_quantity, has_op
from bayes_sym.numeric.evaluation.symbols import analyze_symbols
from bayes_sym.runtime.timeouts import work_limit
from bayes_sym.verification import Decision, Verdict
from bayes_sym.verification.chain import check_step

_MAX_UNPROBED_ATTEMPTS = 2  # assumption sets tried for a claim without numeric support
_PROBE_BUDGET, _PROOF_BUDGET = 15_000, 15_000  # per subgoal, for `work_limit`
_DOMAIN_WITNESS_KINDS = ("undefined", "diverges")


def decide_step(before: Expr, after: Expr, assumptions: Assumptions, relation: ops.Op = ops.EQ) -> Decision:
    return decide_within_budget(partial(check_step, before, after, assumptions, relation=relation))


def probe_subgoal(subgoal: Subgoal, is_thorough: bool = True) -> bool | None:
    """Return whether an equality holds at some generic point, or an inequality at all of them; None if unknown."""
    with work_limit(_PROBE_BUDGET):
        return _probe_subgoal(subgoal, is_thorough)
    return None


def _probe_subgoal(subgoal: Subgoal, is_thorough: bool) -> bool | None:
    if subgoal.checker:
        return subgoal.checker.probe_claim(subgoal.exact_claim)
    claim, builder = subgoal.exact_claim, subgoal.make_assumption_builder()
    analysis = analyze_symbols(claim)
    max_failures = 0 if is_thorough else 1 if analysis.is_estimated else 2
    if claim.op in INEQUALITIES:
        if analysis.is_estimated:
            return None
        if (
            all(map(collect_keys, claim.args))
            and not subgoal.assumptions
            and _has_unconstrained_side(claim, subgoal.abstraction.originals)
        ):
            return False
        assumptions = builder.build_natural()
        return not (numeric.fails_spot_check(claim, assumptions) or fails_at_generic_point(claim, assumptions))
    if claim.op is ops.EQ and _has_unconstrained_side(claim, get_free_symbols(claim)):
        return False
    if claim.op is not ops.EQ or has_op(claim, *OPTIMA):
        return probe_claim(claim, builder.build_natural(), max_failures=max_failures)
    unconstrained = probe_claim(claim, max_failures=max_failures)
    if unconstrained or not analysis.keys or (unconstrained is False and not is_thorough):
        return unconstrained
    assumptions = builder.build_natural() if unconstrained is None else builder.build_stated()
    constrained = probe_claim(claim, assumptions, is_constrained=True, has_failed=unconstrained is False)
    return unconstrained if constrained is None else constrained


def confirm_subgoal(subgoal: Subgoal, allow_numeric: bool) -> Decision | None:
    """Return a confirming decision whose conditions include the assumptions used, or None."""
    if subgoal.checker:
        if (
            not allow_numeric
            and subgoal.kind is SubgoalKind.PROBABILITY
            and has_op(subgoal.claim, ops.APPLY, ops.INTEGRAL)
        ):
            return None  # no joint table fits, and the scalar subgoals have been tried
        decision = subgoal.checker.decide_claim(subgoal.exact_claim)
        return decision if decision.is_confirmed else None
    (left, right), relation, fixed_names = subgoal.claim.args, subgoal.claim.op, subgoal.fixed_names
    for assumptions in _iterate_assumption_sets(subgoal, allow_numeric):
        decision = decide_step(left, right, assumptions, relation)
        if decision.holds_if and not any(get_free_symbols(condition) & fixed_names for condition in decision.holds_if):
            assumptions += decision.holds_if
            decision = decide_step(left, right, assumptions, relation)
        if decision.is_confirmed:
            return decision._replace(conditions=assumptions + decision.conditions)
        if decision.verdict == Verdict.UNDECIDED:
            break
    return None


def refute_subgoal(subgoal: Subgoal, assumptions: Assumptions, has_typo: bool) -> Decision:
    """Return a refutation at a point where both sides have values, or else an undecided decision.

    If `has_typo`, one edit repairs the claim, and an integral over a vector that diverges is a refutation too.
    """
    claim, (left, right) = subgoal.claim, subgoal.claim.args
    decision = (
        subgoal.checker.decide_claim(claim) if subgoal.checker else decide_step(left, right, assumptions, claim.op)
    )
    if not subgoal.checker and decision.witness and decision.witness.kind in _DOMAIN_WITNESS_KINDS:
        bounds = tuple(node(ops.GT, symbol(name), 2) for name in sorted(get_free_symbols(claim) - subgoal.fixed_names))
        signs = next(iterate_sign_cases(claim, assumptions), assumptions)
        decision = decide_step(left, right, add_consistent_assumptions(signs, bounds), claim.op)
    if decision.verdict != Verdict.REFUTED or not decision.witness:
        return Decision(Verdict.UNDECIDED, subgoal.abstraction.restore_text(decision.reason))
    is_outside_domain = decision.witness.kind in _DOMAIN_WITNESS_KINDS and not (
        has_typo and subgoal.checker and has_op(claim, ops.INTEGRAL)
    )
    if is_outside_domain or (decision.holds_if and not subgoal.checker):
        return Decision(Verdict.UNDECIDED, "it may hold over ranges that the document does not state")
    return Decision.from_witness(subgoal.abstraction.restore_witness(decision.witness))


def _has_unconstrained_side(claim: Expr, names: Container[str]) -> bool:
    """Return whether one side is a function of a single symbol, among `names`, that the other side lacks."""
    pairs = ((get_defined_quantity(side), other) for side, other in (claim.args, claim.args[::-1]))
    symbols = ((name.name, other) for name, other in pairs if name and name.op is ops.SYMBOL)
    return any(name in names and name not in get_free_symbols(other) for name, other in symbols)


def _iterate_assumption_sets(subgoal: Subgoal, allow_numeric: bool) -> Iterator[Assumptions]:
    """Yield the first candidate set under which the kernel has a proof; without one, those for a numeric check."""
    builder = subgoal.make_assumption_builder()
    if (assumptions := _find_provable_assumptions(builder, allow_numeric)) is not None:
        yield assumptions
    elif allow_numeric:
        yield (natural := builder.build_natural())
        if not subgoal.fixed_names:
            yield from iterate_sign_cases(builder.claim, natural)


def _find_provable_assumptions(builder: AssumptionBuilder, has_numeric_support: bool) -> Assumptions | None:
    claim, visited = builder.claim, set()
    is_arithmetic = not analyze_symbols(claim).keys and not analyze_symbols(claim).is_estimated
    with work_limit(_PROOF_BUDGET):
        for assumptions in builder.iterate_candidates():
            if frozenset(assumptions) not in visited and (is_arithmetic or tactics.prove(claim, assumptions)):
                return assumptions
            visited.add(frozenset(assumptions))
            if len(visited) == _MAX_UNPROBED_ATTEMPTS and not has_numeric_support:
                break
    return None
