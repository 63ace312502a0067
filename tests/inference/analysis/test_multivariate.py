import math

import numpy as np
import pytest

from bayes_sym import derive


@pytest.mark.slow
def test_normal_inverse_gamma_posterior():
    calculation = derive(
        "x ~ Normal(mu, sigma^2)", "(mu, sigma^2) ~ NIG(0, 1, 2, 3)", data=[1.2, 0.4, 2.9], timeout=120
    )
    assert calculation.mle.text == "(3/2, 163/150)"
    assert calculation.posterior.text == "NormalInverseGamma(mean = 9/8, count = 4, shape = 7/2, scale = 4379/800)"
    assert calculation.mean.text == "(9/8, 4379/2000)"
    evidence = math.gamma(3.5) * 9 / (4379 / 800) ** 3.5 / 2 / (2 * math.pi) ** 1.5
    assert float(calculation.evidence) == pytest.approx(evidence) and calculation.evidence.verdict == "proved"
    assert derive("x ~ Normal(mu, v)", r"p(mu, v) \propto 1/v", data=[2], results="mean").improper is True


@pytest.mark.slow
def test_dirichlet_multinomial_posterior():
    calculation = derive("x ~ Multinomial(4, p)", "p ~ Dirichlet(1, 2, 3)", data=[(1, 1, 2), (0, 3, 1)], timeout=120)
    assert (calculation.posterior.text, calculation.mle.text) == ("Dirichlet(alpha = (2, 6, 6))", "(1/8, 1/2, 3/8)")
    assert (calculation.map.text, calculation.posterior_p_1.text) == ("(1/11, 5/11, 5/11)", "Beta(a = 2, b = 12)")


@pytest.mark.slow
def test_linear_regression_map_equals_ridge_estimate():
    x, y = np.array([1, 2, 3, 5]), np.array([2.1, 3.9, 6.2, 9.5])
    priors = ["w ~ Normal(0, 4)", "b ~ Normal(0, 4)"]
    calculation = derive(
        "y ~ Normal(w x + b, 2)", priors, data={"x": x, "y": y}, results="mle map log_evidence", timeout=120
    )
    design = np.column_stack([x, np.ones(4)])
    assert list(map(float, calculation.mle.values)) == pytest.approx(np.polyfit(x, y, 1))
    assert list(map(float, calculation.map.values)) == pytest.approx(
        np.linalg.solve(design.T @ design + np.eye(2) / 2, y @ design)
    )
    covariance = 4 * design @ design.T + 2 * np.eye(4)
    expected = -(y @ np.linalg.solve(covariance, y) + np.linalg.slogdet(2 * np.pi * covariance)[1]) / 2
    assert float(calculation.log_evidence) == pytest.approx(expected) and calculation.verdict == "proved"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("prior", "verdict"),
    [(r"p(a, b) \propto (a + b)^(-5/2)", "checked"), (["a ~ Exponential(1)", "b ~ Exponential(1)"], "proved")],
)
def test_proper_joint_posterior_is_not_reported_as_improper(prior, verdict):
    calculation = derive("x ~ BetaBinomial(10, a, b)", prior, data=[1, 5, 9, 3], results="posterior", timeout=120)
    assert not calculation.improper
    assert calculation.posterior.verdict == verdict


@pytest.mark.parametrize(("data", "is_improper"), [([2, 2, 2, 2, 2], True), ([1, 2, 4], False)])
def test_proper_prior_does_not_imply_a_proper_posterior(data, is_improper):
    priors = ["mu ~ Normal(0, 1)", "v ~ Exponential(1)"]
    assert derive("x ~ Normal(mu, v)", priors, data=data, results="posterior", timeout=120).improper is is_improper


@pytest.mark.slow
def test_die_with_six_faces_has_a_dirichlet_posterior():
    rolls = [1, 2, 2, 3, 4, 4, 4, 5, 6, 6]
    die = derive("x ~ Categorical(p)", "p ~ Dirichlet(1, 1, 1, 1, 1, 1)", data=rolls, results="mean,mle", timeout=60)
    assert die.mean.text == "(1/8, 3/16, 1/8, 1/4, 1/8, 3/16)"
    assert die.mle.text == "(1/10, 1/5, 1/10, 3/10, 1/10, 1/5)"
