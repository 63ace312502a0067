"""Derivation steps, and the recorder that backs each of them with a kernel proof."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, NamedTuple

from bayes_sym import algebra, kernel, tactics
from bayes_sym.core import ops
from bayes_sym.core.expr import Expr, node
from bayes_sym.verification.explanations import build_preparatory_steps, explain_proof
from bayes_sym.verification.verdict import Verdict, combine_verdicts
from bayes_sym.verification.writeup import Step


class DerivedValue(NamedTuple):
    """A value with its steps; the last proof is the conclusion. It is falsy, with a `reason`, if `value` is None."""

    value: Expr | None
    steps: tuple[Step, ...] = ()
    proofs: tuple[kernel.Proof, ...] = ()
    reason: str = ""

    def __bool__(self) -> bool:
        return self.value is not None


class StepRecorder:
    """Accumulates steps under `assumptions`. A claim that the kernel rejects sets `failure_reason` and adds no step.

    In each method, `reason` is the step's explanation and `conditions` are assumptions local to the step.
    """

    def __init__(self, assumptions: Iterable[Expr] = ()) -> None:
        self._assumptions = tuple(assumptions)
        self.steps: list[Step] = []
        self.proofs: list[kernel.Proof] = []
        self.failure_reason = ""

    @property
    def assumptions(self) -> tuple[Expr, ...]:
        return self._assumptions

    @property
    def verdict(self) -> Verdict:
        return combine_verdicts(step.verdict for step in self.steps)

    def prove_claim(self, claim: Expr, reason: str, conditions: tuple[Expr, ...] = (), **hints: Any) -> bool:
        """Pass `claim` and `hints` to `kernel.prove`, and record the result. Return whether it is a proof."""
        return self.record_proof(tactics.prove(claim, self.assumptions + conditions, **hints), reason, conditions)

    def record_proof(
        self, result: kernel.Proof | kernel.ProofFailure, reason: str, conditions: tuple[Expr, ...] = ()
    ) -> bool:
        """Append the steps of `result` if it is a proof, with its explanation after `reason`. Return whether it is."""
        if not isinstance(result, kernel.Proof):
            self.failure_reason = result.reason
            return False
        self.steps += build_preparatory_steps(result, conditions)
        explained = f"{reason} {explain_proof(result)}".strip()
        self.steps.append(Step.from_proof(result.claim, explained, result, conditions))
        self.proofs.append(result)
        return True

    def evaluate_expression(self, expr: Expr, reason: str, conditions: tuple[Expr, ...] = ()) -> Expr | None:
        """Record and return the kernel's closed form of `expr`, simplified for display. Return None if it has none."""
        assumptions = self.assumptions + conditions
        result = tactics.evaluate(expr, assumptions)
        if not isinstance(result, kernel.Proof):
            self.failure_reason = result.reason
            return None
        closed_form = result.claim.args[1]
        simplified = algebra.simplify_for_display(closed_form, assumptions)
        if simplified != closed_form and self.prove_claim(
            node(ops.EQ, expr, simplified), reason, conditions, using=(result,)
        ):
            return simplified
        self.record_proof(result, reason, conditions)
        return closed_form

    def add_definition(self, left: Expr, right: Expr, reason: str, conditions: tuple[Expr, ...] = ()) -> None:
        self.steps.append(Step(node(ops.EQ, left, right), reason, Verdict.DEFINITION, conditions))

    def extend(self, other: DerivedValue | StepRecorder) -> None:
        """Append the steps and proofs of `other`."""
        self.steps += other.steps
        self.proofs += other.proofs

    def build_result(self, value: Expr | None) -> DerivedValue:
        """Return `value` with the recorded steps. If `value` is None, the result has the last `failure_reason`."""
        return DerivedValue(value, tuple(self.steps), tuple(self.proofs), self.failure_reason if value is None else "")
