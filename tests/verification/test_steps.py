"""The step recorder."""

from bayes_sym import read, to_text
from bayes_sym.parsing import read_assumptions
from bayes_sym.verification.steps import StepRecorder


def test_rejected_claim_adds_no_step():
    recorder = StepRecorder()
    assert not recorder.prove_claim(read("(a + 1)^2 = a^2 + 1"), "Expand.")
    result = recorder.build_result(None)
    assert not result and result.steps == () and result.reason


def test_step_lists_local_and_side_conditions():
    recorder, local = StepRecorder(), read("b > 0")
    assert recorder.prove_claim(read("sqrt(b^2) (a^2 - 1)/(a - 1) = b (a + 1)"), "Cancel.", (local,))
    [step] = recorder.steps
    assert step.verdict == "proved" and step.conditions[0] == local and len(step.conditions) == 2


def test_evaluation_records_the_simplified_closed_form():
    recorder = StepRecorder(read_assumptions("a > 0"))
    value = recorder.evaluate_expression(read("integral(exp(-a t), t, 0, inf)"), "Integrate.")
    assert to_text(value) == "1/a"
    assert recorder.steps[-1].statement == recorder.proofs[-1].claim
