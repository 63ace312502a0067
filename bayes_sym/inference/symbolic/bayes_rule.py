"""Bayes' rule for densities: normalize likelihood times prior, and recognize the family of the result."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

from bayes_sym import distributions, kernel, tactics
from bayes_sym.algebra import simplify_for_display
from bayes_sym.algebra.intervals import exclude_variables, find_range
from bayes_sym.core import ops
from bayes_sym.core.expr import ONE, Expr, node
from bayes_sym.inference.symbolic.conditions import Assumptions, get_interior_assumptions
from bayes_sym.inference.symbolic.families import recognize_family
from bayes_sym.inference.symbolic.integration import integrate
from bayes_sym.inference.symbolic.log_density import decompose_density
from bayes_sym.inference.symbolic.simplification import simplify_expression
from bayes_sym.printing import to_text
from bayes_sym.verification.steps import DerivedValue, StepRecorder
from bayes_sym.verification.writeup import Step


class PosteriorDerivation(NamedTuple):
    evidence: DerivedValue
    density: DerivedValue  # its last proof is likelihood * prior / integral = value, on the interior of the range
    family: Expr | None


def derive_posterior(
    likelihood: Expr, prior: Expr, variable: Expr, assumptions: Iterable[Expr] = ()
) -> PosteriorDerivation:
    """Return the evidence and the posterior density of `variable`, whose range is given by `assumptions`."""
    assumptions = tuple(assumptions)
    interval, others = find_range(variable, assumptions), exclude_variables(assumptions, variable)
    joint = likelihood * prior
    evidence = integrate(joint, variable, *interval.limits, others)
    if evidence.value is None:
        return PosteriorDerivation(evidence, DerivedValue(None, reason=evidence.reason), None)
    recorder = StepRecorder(assumptions)
    interior = tuple(each for each in get_interior_assumptions(interval, variable) if each not in assumptions)
    quotient = joint / node(ops.INTEGRAL, joint, variable, *interval.limits)

    def prove_density(density: Expr, reason: str) -> bool:
        return recorder.prove_claim(node(ops.EQ, quotient, density), reason, interior, using=evidence.proofs[-1:])

    normalized = joint / evidence.value
    evidence = evidence._replace(steps=(*_drop_constants(joint, variable, assumptions, interior), *evidence.steps))
    family = recognize_family(decompose_density(joint, (variable,)).terms, variable, interval, others)
    if family is not None:
        density = simplify_for_display(distributions.build_density(family, variable), assumptions)
        statement = to_text(node(ops.DISTRIBUTED_AS, variable, family))
        reason = f"Divide by the evidence. The constants cancel, and leave the density of ${statement}$."
        if prove_density(density, reason):
            return PosteriorDerivation(evidence, recorder.build_result(density), family)
    density = simplify_expression(normalized, assumptions + interior)
    is_proved = prove_density(density, "Divide by the evidence, and cancel.")
    return PosteriorDerivation(evidence, recorder.build_result(density if is_proved else None), None)


def _drop_constants(joint: Expr, variable: Expr, assumptions: Assumptions, interior: Assumptions) -> list[Step]:
    """Return the step `joint ∝ kernel`, or no step if `joint` has no constant factor or the claim is not proved."""
    decomposition = decompose_density(joint, (variable,))
    claim = node(ops.PROPTO, joint, decomposition.kernel)
    proof = tactics.prove(claim, (*assumptions, *interior, node(ops.VARIABLE, variable)))
    if not isinstance(proof, kernel.Proof) or proof.conditions or decomposition.constant == ONE:
        return []
    reason = f"Multiply the likelihood by the prior, and drop the factors that do not depend on ${to_text(variable)}$."
    return [Step.from_proof(claim, reason, proof, interior)]
