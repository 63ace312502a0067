"""The methods of `Derivation` that expand a function under an expectation and pass to the limit."""

from __future__ import annotations

from bayes_sym import kernel, tactics
from bayes_sym.authoring.notation import Formula
from bayes_sym.authoring.proof_state import DerivationFailure
from bayes_sym.authoring.step_builder import StepBuilder
from bayes_sym.core import ops
from bayes_sym.core.expr import INFINITY, Expr, call, node
from bayes_sym.kernel import limit_rules
from bayes_sym.printing import to_text
from bayes_sym.tactics.search import STANDARD_TACTICS


class LimitStepBuilder(StepBuilder):
    def taylor_bound(self, claim: Formula, variable: str, reason: str = "") -> None:
        """Prove `|r| <= M x^2/2` for every real x, where r and r' are 0 at 0, and |r''| is at most M."""
        proof = limit_rules.prove_taylor_bound(self.read(claim), self.read(variable), STANDARD_TACTICS)
        self.record_proof(proof, reason)

    def dominated_limit(self, term: Formula, index: str, limit: Formula, bound: Formula, **values: Formula) -> None:
        """Prove that E[`term`] tends to E[`limit`] as `index` grows, by dominated convergence under `bound`.

        The last step, with `values` for its symbols, is a premise for the bound.
        """
        body, variable, value, dominant = map(self.read, (term, index, limit, bound))
        is_large = (node(ops.GE, variable, 1),)
        replacements = {name: self.read(formula) for name, formula in values.items()}
        premise = tactics.instantiate_proof(self.proofs[-1], replacements, is_large) if values else None
        premises = [premise] if isinstance(premise, kernel.Proof) else []
        domination = self._record_premise(
            tactics.prove(node(ops.LE, call("abs", body), dominant), is_large, premises),
            f"This gives a bound that holds at every outcome, for every ${to_text(variable)}$.",
        )
        mean = self._record_premise(
            tactics.evaluate(call("E", dominant), self.assumptions), "Its expectation is finite."
        )
        pointwise = self._record_premise(
            tactics.prove(node(ops.EQ, node(ops.LIMIT, body, variable, INFINITY), value)), "At each outcome:"
        )
        proof = limit_rules.prove_dominated_convergence(pointwise, domination, mean, self.assumptions, STANDARD_TACTICS)
        self.record_proof(proof, "By dominated convergence, the limit passes under the expectation.")

    def substitute_sequences(self, index: str, reason: str = "", **terms: Formula) -> Expr:
        """Replace arbitrary sequences in the last step, a limit, by formulas in `index` whose limits were proved."""
        formulas = {name: self.read(term) for name, term in terms.items()}
        last, earlier = self.proofs[-1], self.proofs[:-1]
        proof = limit_rules.instantiate_sequences(last, formulas, self.read(index), self.assumptions, earlier)
        return self._record_premise(proof, reason).claim

    def _record_premise(self, result: kernel.Proof | kernel.ProofFailure, reason: str) -> kernel.Proof:
        if not isinstance(result, kernel.Proof):
            raise DerivationFailure(f"the step “{reason}” was not confirmed: {result.reason}")
        self.record_proof(result, reason)
        return result
