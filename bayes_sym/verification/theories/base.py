"""The decision procedure that every theory follows: refute cheaply, prove, cross-check, or search."""

from __future__ import annotations

from abc import ABC, abstractmethod
from typing import Generic, TypeVar

from bayes_sym import kernel
from bayes_sym.core.context import Context
from bayes_sym.core.expr import Expr
from bayes_sym.verification.decision import Cause, Decision, Witness
from bayes_sym.verification.verdict import Verdict

CONFLICT_REASON = "the kernel's proof and the numeric check conflict"

Counterexample = TypeVar("Counterexample")


class InconclusiveError(Exception):
    """Raised by a method of a `Theory` to make the verdict `undecided`."""

    def __init__(self, reason: str, cause: Cause | None = None) -> None:
        super().__init__(reason)
        self.decision = Decision(Verdict.UNDECIDED, reason, cause=cause)


class Theory(ABC, Generic[Counterexample]):
    """A prover, a counterexample search and a witness renderer, instantiated for one `claim`.

    Only `decide_claim` assigns verdicts. With `quick`, the searches are shorter.
    """

    def __init__(self, claim: Expr, context: Context, *, quick: bool) -> None:
        self.claim = claim
        self.context = context
        self.quick = quick

    @abstractmethod
    def run_spot_check(self) -> Counterexample | None:
        """Test the claim at a few points, before any attempt at proof."""

    @abstractmethod
    def prove_claim(self) -> kernel.Proof | kernel.ProofFailure:
        """Ask the kernel for a proof."""

    @abstractmethod
    def cross_check_proof(self, proof: kernel.Proof) -> Counterexample | None:
        """Test a proved claim numerically. Raise `InconclusiveError` if no point could be evaluated."""

    @abstractmethod
    def search_counterexample(self, failure: kernel.ProofFailure) -> Counterexample | None:
        """Run the full search. Raise `InconclusiveError` if it finds nothing but does not justify `checked`."""

    @abstractmethod
    def render_witness(self, counterexample: Counterexample) -> Witness:
        """Format `counterexample` so that a reader can verify it by hand."""

    def certify_counterexample(self, counterexample: Counterexample) -> Witness:
        """Return the witness of a refutation. Raise `InconclusiveError` if `counterexample` is not reliable."""
        return self.render_witness(counterexample)

    def probe_failure(self, failure: kernel.ProofFailure) -> Counterexample | None:
        """Test the claim at a few more points, after the first attempt at proof has failed."""
        return None

    def retry_proof(self, failure: kernel.ProofFailure) -> kernel.Proof | kernel.ProofFailure:
        """Make a second, more expensive attempt at proof."""
        return failure

    def check_singular_points(self) -> Counterexample | None:
        """Test the isolated points at which the right side is undefined, which a proof or a search leaves out."""
        return None

    def describe_search(self) -> str:
        """Return the clause that states the evidence for `checked`."""
        return "it holds at every point tried"

    def find_domain_conditions(self) -> tuple[Expr, ...]:
        """Return the conditions under which the left side of a `checked` claim is defined."""
        return ()

    def decide_claim(self) -> Decision:
        """Run the stages from the cheapest to the most expensive, until one of them gives a verdict."""
        try:
            if (counterexample := self.run_spot_check()) is not None:
                return self._refute_claim(counterexample)
            result = self.prove_claim()
            if not isinstance(result, kernel.Proof):
                if (counterexample := self.probe_failure(result)) is not None:
                    return self._refute_claim(counterexample)
                result = self.retry_proof(result)
            return self._accept_proof(result) if isinstance(result, kernel.Proof) else self._decide_by_search(result)
        except InconclusiveError as error:
            return error.decision

    def _accept_proof(self, proof: kernel.Proof) -> Decision:
        if (counterexample := self.cross_check_proof(proof)) is not None:
            raise InconclusiveError(f"{CONFLICT_REASON}: {self.render_witness(counterexample)}", Cause.CONFLICT)
        if (counterexample := self.check_singular_points()) is not None:
            return self._refute_claim(counterexample)
        return Decision.from_proof(proof, "the kernel confirmed it exactly, and a numeric check agrees")

    def _decide_by_search(self, failure: kernel.ProofFailure) -> Decision:
        if (counterexample := self.search_counterexample(failure)) is not None:
            return self._refute_claim(counterexample)
        if (counterexample := self.check_singular_points()) is not None:
            return self._refute_claim(counterexample)
        reason = f"no proof was found ({failure.reason}), but {self.describe_search()}"
        return Decision(Verdict.CHECKED, reason, conditions=self.find_domain_conditions())

    def _refute_claim(self, counterexample: Counterexample) -> Decision:
        return Decision.from_witness(self.certify_counterexample(counterexample))
