"""Claims about named distributions, and the notation of textbooks, through the whole engine."""

from pathlib import Path

import pytest

from bayes_sym import InputError, Unreadable, check, prove

LINES = Path(__file__).with_name("textbook_claims.txt").read_text("utf-8").splitlines()
CASES = [line for line in LINES if line and not line.startswith("#")]


@pytest.mark.slow
@pytest.mark.parametrize("case", CASES)
def test_textbook_claim_gets_its_verdict(case):
    claim, _, assumptions = case[2:].partition(" @ ")
    try:
        verdict = prove(claim, assumptions.split(" ; ") if assumptions else (), timeout=60).verdict
    except Unreadable:
        raise
    except InputError:
        verdict = "undefined"
    assert verdict in {"T": ("proved",), "F": ("refuted",), "N": ("refuted", "undecided", "undefined")}[case[0]]


@pytest.mark.parametrize(
    ("lemma", "claim", "near_miss", "assumption"),
    [
        ("unconscious-statistician", "E[X] = a/b", "E[X] = a b", "X ~ Gamma(a, b)"),
        ("independent-sample", "Var(xbar) = v/n", "Var(xbar) = v", "x_i iid Normal(mu, v)"),
        ("convolution", "P(xbar = 0) = exp(-n)", "P(xbar = 0) = exp(-1)", "x_i iid Poisson(1)"),
        ("order-statistic", "E[X_{(1)}] = 1/n", "E[X_{(1)}] = 1/(n + 1)", "X_i iid Exponential(1)"),
    ],
)
def test_reduction_names_its_lemma(lemma, claim, near_miss, assumption):
    assert lemma in prove(claim, assumption).lemmas
    assert prove(near_miss, assumption).verdict == "refuted"


def test_independence_is_never_assumed_silently():
    assumptions = ["X ~ Poisson(a)", "Y ~ Poisson(b)"]
    result = prove("Var(X + Y) = a + b", assumptions)
    assert result.verdict == "undecided"
    assert "independent" in result.reason
    assert prove("Var(X + Y) = a + b", [*assumptions, "X, Y independent"]).verdict == "proved"


def test_entropy_in_bits_is_not_refuted():
    assert prove("H(X) = 1", "X ~ Bernoulli(1/2)").verdict == "undecided"
    assert prove("H(X) = 2", "X ~ Bernoulli(1/2)").verdict == "refuted"


def test_marking_uses_the_distribution():
    assert check("E[X^2]", "a (a + 1)/b^2", "X ~ Gamma(a, b)").mark == "correct"
    assert check("E[X^2]", "a^2/b^2", "X ~ Gamma(a, b)").mark == "incorrect"


@pytest.mark.parametrize(
    ("assumption", "message"),
    [
        ("X ~ Gama(a, b)", "did you mean Gamma"),
        ("X ~ Normal(0)", "1 parameter"),
        ("X ~ B(n, p)", "Beta or the binomial"),
        ("X ~ ", "expected a distribution"),
        ("X ~ Normal(X, 1)", "depends on X itself"),
        ("X ~ Normal(0, -1)", "contradict"),
    ],
)
def test_invalid_distribution_is_an_input_error(assumption, message):
    with pytest.raises(InputError, match=message):
        prove("E[X] = 0", assumption)
