"""Each rule of the kernel proves a true claim, and does not prove its false near miss."""

import re
from pathlib import Path

import pytest

from bayes_sym import kernel, prove
from bayes_sym.kernel.axioms import AXIOMS
from bayes_sym.printing import to_text

ALTERNATIVES = re.compile("⟦(.*?)¦(.*?)⟧")
LINES = Path(__file__).with_name("rules.txt").read_text("utf-8").splitlines()
RULES = [line for line in LINES if line and not line.startswith("#")]
parametrize_rules = pytest.mark.parametrize("rule", RULES, ids=[rule.partition(" | ")[0] for rule in RULES])


def parse_rule(rule, is_true):
    """Return the name, claim and assumptions of the true or the false version of `rule`."""
    text = ALTERNATIVES.sub(r"\1" if is_true else r"\2", rule.removesuffix(" @ unrefuted"))
    name, claim, *assumptions = text.split(" | ")
    return name, claim, tuple(assumptions[0].split("; ")) if assumptions else ()


@parametrize_rules
def test_true_case_is_proved_with_printable_steps(rule, prove_text):
    name, claim, assumptions = parse_rule(rule, is_true=True)
    proof = prove_text(claim, *assumptions)
    assert isinstance(proof, kernel.Proof), proof.reason
    assert name in proof.lemmas or name not in kernel.LEMMAS
    for step in proof.build_steps():
        exprs = [step.statement, *(value for _, value in step.parameters), *step.case]
        assert not re.search("#|logabs|gap", " ".join(to_text(expr) for expr in exprs if expr))


@parametrize_rules
def test_near_miss_is_not_proved(rule, prove_text):
    _, claim, assumptions = parse_rule(rule, is_true=False)
    assert isinstance(prove_text(claim, *assumptions), kernel.ProofFailure)
    # The numeric search confirms that the near miss is false, unless the line is marked `@ unrefuted`.
    assert rule.endswith(" @ unrefuted") or prove(claim, assumptions, timeout=60).verdict == "refuted"


def test_each_lemma_has_a_test_case():
    inference_rule_lemmas = {"induction", "tonelli", "comparison-test"}  # see test_inference_rules.py
    inference_rule_lemmas |= {"dominated-convergence"}  # see the central limit theorem among the derivations
    inequality_lemmas = {"jensen-for-sums", "am-gm", "stirling-bounds"}  # see goals/test_inequalities.py
    reduction_lemmas = {"unconscious-statistician", "independent-sample", "convolution", "order-statistic"}
    tested = {rule.partition(" | ")[0] for rule in RULES} | inference_rule_lemmas | inequality_lemmas | reduction_lemmas
    assert tested >= set(AXIOMS)
