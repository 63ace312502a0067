"""The steps that a proof records."""

from bayes_sym import read
from bayes_sym.kernel import steps


def find_steps(proof, rule):
    return [step for step in proof.build_steps() if step.rule == rule]


def test_gamma_integral_records_its_parameters_and_side_conditions(prove_text):
    proof = prove_text(
        "integral(3 x^(a + s - 1) exp(-(b + n) x), x, 0, inf) = 3 Gamma(a + s)/(b + n)^(a + s)", "a, b, s, n > 0"
    )
    (step,) = find_steps(proof, "gamma-integral")
    assert step.description == "apply the Gamma integral"
    assert dict(step.parameters) == {"a": read("a + s"), "b": read("b + n")}
    assert dict(find_steps(proof, "constant-factor")[0].parameters) == {"constant": read("3")}
    assert read("b + n > 0") in [step.statement for step in find_steps(proof, "side-condition")]


def test_proportionality_records_the_dropped_constant(prove_text):
    proof = prove_text(r"c x^2 \propto x^2", "c > 0", "as a function of x")
    assert dict(find_steps(proof, "drop-constant-factor")[0].parameters) == {"constant": read("c")}


def test_optimum_records_the_sign_of_the_derivative_on_each_side(prove_text):
    proof = prove_text("argmax(x - x^2, x) = 1/2")
    assert [step.rule for step in proof.build_steps()] == ["derivative-sign", "derivative-sign", "single-sign-change"]
    assert [step.case for step in proof.build_steps()] == [(read("x < 1/2"),), (read("x > 1/2"),), ()]


def test_each_case_of_a_split_has_its_own_steps(prove_text):
    cases = {step.case for step in prove_text("abs(x) abs(x + 1) = abs(x^2 + x) + sign(x) x - abs(x)").build_steps()}
    assert (read("x > 0"),) in cases
    assert () not in cases


def test_domain_condition_is_a_step(prove_text):
    assert [step.statement for step in find_steps(prove_text("x/x = 1"), "domain-condition")] == [read("x != 0")]


def test_rejected_antiderivative_leaves_no_step(prove_text):
    claim = "integral(x^(a - 1) exp(-x), x, 0, inf) = Gamma(a)"
    proof = prove_text(claim, "a > 0", antiderivatives=[(read("x"), read("1/(a + x + 7)"))])
    assert proof.build_steps() == prove_text(claim, "a > 0").build_steps()


def test_forms_are_converted_only_when_the_steps_are_read(prove_text, monkeypatch):
    conversions = []
    monkeypatch.setattr(steps, "_convert_form", lambda scope, form: conversions.append(form) or read("1"))
    proof = prove_text("integral(x^(a - 1) exp(-x), x, 0, inf) = Gamma(a)", "a > 0")
    assert not conversions
    proof.build_steps()
    assert conversions
