import pytest

from bayes_sym import derive


@pytest.mark.slow
@pytest.mark.parametrize(
    ("likelihood", "prior", "data", "family"),
    [
        ("x ~ Poisson(theta)", "theta ~ Gamma(2, 3)", [1], "NegativeBinomial(r = 3, p = 4/5)"),
        ("x ~ Exponential(theta)", "theta ~ Gamma(2, 3)", [1], "Lomax(shape = 3, scale = 4)"),
        ("x ~ Binomial(5, theta)", "theta ~ Beta(2, 3)", [1], "BetaBinomial(trials = 5, a = 3, b = 7)"),
        ("x ~ Normal(theta, 1)", "theta ~ Normal(0, 1)", [1], "Normal(mean = 1/2, variance = 3/2)"),
    ],
)
def test_predictive_family_is_recognized(likelihood, prior, data, family):
    result = derive(likelihood, prior, data=data, results="predictive", timeout=120).predictive
    assert (result.text, result.verdict) == (family, "proved")
