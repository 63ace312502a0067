"""The entry points that prove a claim from assumptions."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING

from bayes_sym.core import ops
from bayes_sym.core.expr import Expr
from bayes_sym.core.functions import MOMENTS
from bayes_sym.core.traversal import walk
from bayes_sym.kernel.context.assumptions import get_declared_names, has_contradiction
from bayes_sym.kernel.context.dependencies import reject_hidden_dependencies
from bayes_sym.kernel.context.initial import Premise
from bayes_sym.kernel.context.scope import Assumptions
from bayes_sym.kernel.errors import EmptyCase, RuleNotApplicable
from bayes_sym.kernel.goals.attempt import NO_TACTICS, ProofAttempt, Tactics
from bayes_sym.kernel.goals.claims import prove_claim
from bayes_sym.kernel.proof import Proof, ProofFailure, conclude_attempt, is_convergence_condition
from bayes_sym.kernel.theories import LEMMAS, load_theory
from bayes_sym.runtime.timeouts import SizeLimitError

if TYPE_CHECKING:
    from bayes_sym.kernel.goals.inequalities import AnchorPlan, LemmaPlan


def get_random_names(assumptions: Assumptions) -> set[str]:
    declarations = (part for assumption in assumptions for part in walk(assumption))
    return {
        name
        for part in declarations
        if part.op in (ops.RANDOM, ops.DISTRIBUTED_AS)
        for name in get_declared_names(part)
    }


def has_expectation(claim: Expr) -> bool:
    return any(part.op is ops.CALL and part.name in MOMENTS for part in walk(claim))


def create_attempt(
    assumptions: Assumptions, using: Iterable[Proof], avoid: Iterable[str], tactics: Tactics
) -> ProofAttempt:
    """Return an attempt that may use the proofs `using` as premises, and none of the lemmas `avoid`."""
    attempt = ProofAttempt(tactics, excluded_lemmas=frozenset(avoid))
    for proof in using:
        if not isinstance(proof, Proof):
            raise TypeError("a premise must be a Proof")
        # E treats other symbols as constants, so a premise about E is invalid once more symbols are random.
        if not has_expectation(proof.claim) or get_random_names(proof.assumptions) == get_random_names(assumptions):
            convergence = tuple(filter(is_convergence_condition, proof.conditions))
            required = (*proof.assumptions, *(item for item in proof.conditions if item not in convergence))
            attempt.premises += (Premise(proof.claim, required, convergence, proof.is_partial),)
            attempt.lemmas |= proof.lemmas
    return attempt


def prove(
    claim: Expr,
    assumptions: Iterable[Expr] = (),
    using: Iterable[Proof] = (),
    antiderivatives: Iterable[tuple[Expr, Expr]] = (),
    avoid: Iterable[str] = (),
    tactics: Tactics = NO_TACTICS,
) -> Proof | ProofFailure:
    """Prove `claim` from `assumptions` and the proofs `using`, without the lemmas `avoid`.

    `antiderivatives` are unchecked `(variable, candidate)` pairs for integrals and sums, and `tactics` proposes
    further candidates. Most callers want `bayes_sym.tactics.prove`, which supplies the standard tactics.
    """
    assumptions, using = tuple(assumptions), tuple(using)
    attempt = create_attempt(assumptions, using, avoid, tactics)
    attempt.antiderivatives = tuple(antiderivatives)
    attempt.choose_ring_size(claim)

    def derive_claim() -> Expr:
        reject_hidden_dependencies(claim, assumptions)
        prove_claim(attempt, claim, assumptions)
        return claim

    return conclude_attempt(attempt, assumptions, derive_claim, using)


def prove_by_plans(
    claim: Expr,
    assumptions: Iterable[Expr],
    plans: Iterable[LemmaPlan | AnchorPlan],
    tactics: Tactics = NO_TACTICS,
) -> Proof | ProofFailure:
    """Prove the inequality `claim` by the first of the untrusted `plans` that is valid."""
    from bayes_sym.kernel.goals.inequalities import InequalityProver

    assumptions, attempt = tuple(assumptions), ProofAttempt(tactics)

    def derive_claim() -> Expr:
        reject_hidden_dependencies(claim, assumptions)
        for plan in plans if claim.op in (ops.LT, ops.LE, ops.GT, ops.GE) else ():
            with suppress(RuleNotApplicable):
                InequalityProver(attempt, claim, assumptions).check_plan(plan)
                return claim
        raise RuleNotApplicable("neither a named inequality nor monotonicity gives it")

    return conclude_attempt(attempt, assumptions, derive_claim)


def prove_by_certificate(
    theory_name: str, claim: Expr, assumptions: Iterable[Expr], certificate: object, avoid: Iterable[str] = ()
) -> Proof | ProofFailure:
    """Prove `claim` by passing the untrusted `certificate` to the checker of the registered theory `theory_name`."""
    assumptions, attempt = tuple(assumptions), ProofAttempt()
    check_certificate = load_theory(theory_name).check_certificate

    def derive_claim() -> Expr:
        if check_certificate is None:
            raise RuleNotApplicable(f"the theory {theory_name} has no certificate checker")
        result = check_certificate(claim, assumptions, certificate)
        if invalid := [key for key in sorted(result.lemmas) if key not in LEMMAS or key in tuple(avoid)]:
            raise RuleNotApplicable(f"the lemma {invalid[0]} is unknown or excluded from this proof")
        attempt.lemmas, attempt.conditions = set(result.lemmas), list(result.conditions)
        attempt.steps, attempt.is_partial = list(result.steps), result.is_partial
        return claim

    return conclude_attempt(attempt, assumptions, derive_claim)


def is_contradictory(assumptions: Iterable[Expr]) -> bool:
    """Return `True` only if it is proved that no point satisfies `assumptions`."""
    assumptions = tuple(assumptions)
    try:
        return ProofAttempt().run_goal(partial(has_contradiction, assumptions=assumptions), assumptions)[1] is True
    except (SizeLimitError, EmptyCase):
        return False
