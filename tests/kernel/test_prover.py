"""Premises, excluded lemmas, and the checks on what tactics propose."""

import pytest

from bayes_sym import kernel, read
from bayes_sym.kernel.goals.attempt import Tactics
from bayes_sym.parsing import read_assumptions


def create_tactics(**proposals):
    """Return tactics whose methods, named by the keywords, return the given values."""
    methods = {name: staticmethod(lambda *_, value=value: value) for name, value in proposals.items()}
    return type("FixedTactics", (Tactics,), methods)()


def test_optimum_premise_applies_only_on_its_own_range(prove_text):
    claim = "argmin((x^2 - 1)^2, x) = 1"
    premise = prove_text(claim, "x > 0")
    assert prove_text(claim, "x > 0", using=[premise]).premises == (premise,)
    assert not prove_text(claim, "x > -2", using=[premise])
    assert not prove_text(claim, "x > 2", using=[premise])


def test_inequality_premises_chain_by_transitivity(prove_text):
    premises = [prove_text("log(x) <= x - 1", "x > 0"), prove_text("x - 1 < x^2", "x > 0")]
    assert prove_text("log(x) < x^2", "x > 0", using=premises, avoid=["mean-value"])
    assert not prove_text("log(x) < x - 1", "x > 0", using=premises)
    assert not prove_text("x^2 < log(x)", "x > 0", using=premises)


def test_premise_requires_its_assumptions(prove_text):
    assert not prove_text("sqrt(s^2) = s", using=[prove_text("sqrt(s^2) = s", "s > 0")])


@pytest.mark.parametrize(
    ("lemma", "claim", "assumption"),
    [
        ("beta-integral", "integral(t^(a - 1) (1 - t)^(b - 1), t, 0, 1) = B(a, b)", "a, b > 0"),
        ("gamma-recurrence", "Gamma(a + 1) = a Gamma(a)", "a > 0"),
    ],
)
def test_excluded_lemma_is_not_used(lemma, claim, assumption, prove_text):
    assert prove_text(claim, assumption)
    assert not prove_text(claim, assumption, avoid=[lemma])


def test_antiderivative_is_checked(prove_text):
    claim = "integral(x cos(x), x, 0, pi) = {}"
    assert prove_text(claim.format(-2), antiderivatives=[(read("x"), read("x sin(x) + cos(x)"))])
    assert not prove_text(claim.format(2), antiderivatives=[(read("x"), read("x sin(x) - cos(x)"))])


def test_wrong_display_expression_does_not_change_a_condition():
    proof = kernel.prove(read("(x y + 1)/(x y + 1) = 1"), tactics=create_tactics(propose_display_expr=read("1")))
    assert proof.conditions == (read("x y + 1 != 0"),)


def test_wrong_tangent_is_rejected():
    tactics = create_tactics(propose_tangents=[{read("log(x)"): read("x + 1")}])
    assert not kernel.prove(read("log(x) > x"), read_assumptions(["x > 0"]), tactics=tactics)


@pytest.mark.parametrize(("value", "claim"), [("1", "x^2 <= 0"), ("x", "x <= 2x")])
def test_wrong_equality_point_is_rejected(value, claim):
    assert not kernel.prove(read(claim), tactics=create_tactics(propose_equality_points=[(read("x"), read(value))]))


@pytest.mark.parametrize(
    ("constant", "left", "is_proved"), [("2", "2x", True), ("3", "2x", False), ("x", "x^2", False)]
)
def test_proposed_constant_is_checked(constant, left, is_proved):
    tactics, assumptions = create_tactics(propose_constant=read(constant)), read_assumptions(["as a function of x"])
    assert bool(kernel.prove(read(rf"{left} \propto x"), assumptions, tactics=tactics)) == is_proved


def test_wrong_profile_maximizer_is_rejected():
    claim = read("argmin((x - y)^2 + (y - 1)^2, (x, y)) = (2, 1)")
    assert not kernel.prove(claim, tactics=create_tactics(propose_root=read("2y")))
