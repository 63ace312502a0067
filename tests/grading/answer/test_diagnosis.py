"""Diagnoses, hints and counterexamples for incorrect answers."""

import pytest

from bayes_sym import check
from bayes_sym.grading.answer.feedback.diagnosis import HINTS

BINOMIAL_ASSUMPTIONS = ["n, x integer", "0 < x < n", "alpha, beta > 1", "0 < theta < 1"]
POSITIVE_ASSUMPTIONS = ["a, b, s, sigma, tau, lambda > 0", "n integer", "n >= 1"]
MAP_ESTIMATE = "(x+alpha-1)/(n+alpha+beta-2)"

DIAGNOSES = [
    (MAP_ESTIMATE, "(x+alpha)/(n+alpha+beta)", BINOMIAL_ASSUMPTIONS, "mean for mode"),
    ("(x+alpha)/(n+alpha+beta)", MAP_ESTIMATE, BINOMIAL_ASSUMPTIONS, "mode for mean"),
    ("(a+s-1)/(b+n)", "(a+s)/(b+n)", POSITIVE_ASSUMPTIONS, "mean for mode"),
    ("MAP = 30/50", "0.596", [], "mean for mode"),
    (MAP_ESTIMATE, "x/n", BINOMIAL_ASSUMPTIONS, "MLE for MAP"),
    ("(a+s-1)/(b+n)", "s/n", POSITIVE_ASSUMPTIONS, "MLE for MAP"),
    (
        "sum(x_i y_i)/(lambda + sum(x_i^2))",
        "sum(x_i y_i)/sum(x_i^2)",
        [*POSITIVE_ASSUMPTIONS, "x_i > 0"],
        "MLE for MAP",
    ),
    (MAP_ESTIMATE, "(x+1)/(n+2)", BINOMIAL_ASSUMPTIONS, ""),
    ("(x+alpha)/(n+alpha+beta)", "(x+1)/(n+2)", BINOMIAL_ASSUMPTIONS, "special case"),
    ("t ~ Beta(x+alpha, n-x+beta)", "Beta(n-x+beta, x+alpha)", BINOMIAL_ASSUMPTIONS, "parameters swapped"),
    (MAP_ESTIMATE, "(x+beta-1)/(n+alpha+beta-2)", BINOMIAL_ASSUMPTIONS, "parameters swapped"),
    ("t ~ Gamma(a+n, b+s)", "Gamma(a+n, 1/(b+s))", POSITIVE_ASSUMPTIONS, "rate for scale"),
    ("lambda exp(-lambda s)", "exp(-s/lambda)/lambda", POSITIVE_ASSUMPTIONS, "rate for scale"),
    ("sigma/sqrt(n)", "sigma^2/n", POSITIVE_ASSUMPTIONS, "variance for standard deviation"),
    ("t ~ N(a, sigma^2/n)", "N(a, sigma/sqrt(n))", POSITIVE_ASSUMPTIONS, "standard deviation for variance"),
    (
        "theta^(alpha-1) (1-theta)^(beta-1)/B(alpha, beta)",
        "theta^(alpha-1) (1-theta)^(beta-1)",
        BINOMIAL_ASSUMPTIONS,
        "missing normalizer",
    ),
    ("exp(-s^2/2)/sqrt(2 pi)", "exp(-s^2/2)", [], "missing normalizer"),
    ("12 theta^2 (1-theta)", "theta^2 - theta^3", BINOMIAL_ASSUMPTIONS, "missing normalizer"),
    ("(1/2, 3/10, 1/5)", "(10, 6, 4)", [], "missing normalizer"),
    ("x/theta - (n-x)/(1-theta)", "x/theta + (n-x)/(1-theta)", BINOMIAL_ASSUMPTIONS, "sign"),
    ("t ~ Beta(x+alpha, n-x+beta)", "Beta(x+alpha-1, n-x+beta-1)", BINOMIAL_ASSUMPTIONS, "off by one"),
    ("sum((x_i - xbar)^2)/n", "sum((x_i - xbar)^2)/(n-1)", ["n integer", "n >= 2"], "off by one"),
    (MAP_ESTIMATE, "x+alpha-1/n+alpha+beta-2", BINOMIAL_ASSUMPTIONS, "missing bracket"),
    ("exp(-s^2/(2 sigma^2))", "exp(-s^2/2*sigma^2)", POSITIVE_ASSUMPTIONS, "missing bracket"),
    ("49/235", "0.21", [], "too few digits"),
    ("49/235", "0.0078/0.0376", [], "rounded too early"),
    ("15/8", "1.30", [], "base of the logarithm"),
    ("49/235", "0.31", [], ""),
    ("(1/2, 3/10, 1/5)", "(11/23, 7/23, 5/23)", [], ""),
]


@pytest.mark.parametrize(("reference", "answer", "assume", "diagnosis"), DIAGNOSES)
def test_incorrect_answer_gets_diagnosis(reference, answer, assume, diagnosis):
    result = check(reference, answer, assume)
    assert (result.mark, result.diagnosis) == ("incorrect", diagnosis)


@pytest.mark.parametrize(("reference", "answer", "assume", "diagnosis"), DIAGNOSES)
def test_hints_only_omits_reference(reference, answer, assume, diagnosis):
    hint_result, full_result = check(reference, answer, assume, hints_only=True), check(reference, answer, assume)
    assert (hint_result.mark, hint_result.witness) == ("incorrect", None)
    assert hint_result.feedback.startswith(HINTS.get(diagnosis, ""))
    assert "should be" not in hint_result.feedback
    assert "should be" in full_result.feedback or diagnosis == "too few digits"


def test_feedback_quotes_small_counterexample():
    result = check("x/n", "(x+1)/(n+2)", BINOMIAL_ASSUMPTIONS)
    n, x = (int(result.witness.as_json()["point"][name]) for name in "nx")
    assert 0 < x < n < 6
    assert f"At n = {n}, x = {x} yours is {x + 1}/{n + 2}; it should be {x}/{n}." in result.feedback
