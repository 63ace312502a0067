import numpy as np
import pytest

from bayes_sym import derive

BERNOULLI = "x ~ Bernoulli(theta)"


def test_symbolic_bernoulli_results_are_proved(symbolic_calculation):
    assert symbolic_calculation.verdict == "proved"
    assert symbolic_calculation.mle.text == "sum(x_i, i, 1, n)/n" and not symbolic_calculation.mle.conditions
    assert str(symbolic_calculation.posterior) == "p(theta | D) = Beta(a = s + alpha, b = n - s + beta)"
    assert symbolic_calculation.map.as_json()["conditions"] == ["s + alpha > 1", "s + 1 < n + beta"]
    assert symbolic_calculation.fisher_information.text == "1/(theta*(1 - theta))"
    assert symbolic_calculation.predictive.as_json()["formula"] == "Bernoulli(p = (s + alpha)/(n + alpha + beta))"
    assert symbolic_calculation.jeffreys_prior.to_numpy("theta")(0.2) == pytest.approx(2.5)


def test_symbolic_results_list_their_conditions():
    calculation = derive(
        "x ~ Uniform(0, theta)", "theta ~ Pareto(m, a)", results="posterior variance fisher_information"
    )
    assert calculation.posterior.text == "Pareto(scale = max(x_max, m), shape = a + n)"
    assert calculation.variance.as_json()["conditions"] == ["a + n > 2"]
    assert not calculation.fisher_information.exists
    assert derive(BERNOULLI, r"p(theta) \propto 1/(theta (1 - theta))", results="mean").improper is None


def test_large_sample_mean_matches_closed_form():
    data = np.random.default_rng(1).lognormal(1, 2, 20_000)
    calculation = derive(
        "x ~ LogNormal(1, theta)", "theta ~ InverseGamma(2, 3)", data=data, results="mean", timeout=120
    )
    assert float(calculation.mean) == pytest.approx((3 + sum((np.log(data) - 1) ** 2) / 2) / 10_001, rel=1e-12)


@pytest.mark.slow
def test_inseparable_likelihood_mean_matches_grid():
    data = np.random.default_rng(1).standard_cauchy(30).round(2)
    calculation = derive("x ~ Cauchy(theta, 1)", "theta ~ Normal(0, 9)", data=data, results="mean", timeout=120)
    grid = np.linspace(-6, 6, 4001)
    densities = np.exp(-(grid**2) / 18) / (1 + (data - grid[:, None]) ** 2).prod(axis=1)
    assert float(calculation.mean) == pytest.approx(grid @ densities / densities.sum(), rel=1e-10)
