"""Untrusted proof search. It proposes candidates and certificates, which the kernel checks."""

from functools import partial

from bayes_sym.kernel import inference_rules
from bayes_sym.tactics.search import STANDARD_TACTICS, evaluate, prove, prove_inequality

instantiate_proof = partial(inference_rules.instantiate_proof, tactics=STANDARD_TACTICS)
interchange_integrals = partial(inference_rules.interchange_integrals, tactics=STANDARD_TACTICS)
prove_by_induction = partial(inference_rules.prove_by_induction, tactics=STANDARD_TACTICS)
prove_divergence = partial(inference_rules.prove_divergence, tactics=STANDARD_TACTICS)

__all__ = [
    "evaluate",
    "instantiate_proof",
    "interchange_integrals",
    "prove",
    "prove_by_induction",
    "prove_divergence",
    "prove_inequality",
]
