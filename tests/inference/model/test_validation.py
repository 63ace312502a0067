import pytest

from bayes_sym import InputError, derive

BERNOULLI, BETA = "x ~ Bernoulli(theta)", "theta ~ Beta(alpha, beta)"


@pytest.mark.parametrize(
    ("likelihood", "prior", "options", "message"),
    [
        ("x ~ Poison(theta)", None, {}, "did you mean Poisson"),
        ("x ~ Poisson(theta)", None, {"data": [1, 2.5]}, "observation 2: x = 2.5 is outside the support"),
        ("x ~ Exponential(theta)", None, {"data": [1, -2]}, "x = -2 is outside the support"),
        ("x ~ Uniform(0, theta)", "theta ~ Uniform(0, 2)", {"data": [3]}, "rules out every theta"),
        ("p(x|theta) = theta exp(-2 theta x)", None, {"assume": "x, theta > 0"}, "likelihood integrates to 0.5"),
        ("p(x|theta) = theta^x", None, {"assume": ["x in {0, 1}", "0 < theta < 1"]}, "likelihood sums to"),
        (BERNOULLI, "p(theta) = theta", {}, "prior integrates to 0.5"),
        (BERNOULLI, "p(theta) = 4 - 6 theta", {}, "prior is negative"),
        (BERNOULLI, "theta ~ 0.5 Beta(1, 2) + 0.6 Beta(2, 1)", {}, "prior integrates to 1.1"),
        (BERNOULLI, "theta ~ Beta(-1, 2)", {}, "needs -1 > 0"),
        (BERNOULLI, "p ~ Beta(1, 2)", {}, "does not depend on the parameter p"),
        ("x ~ Normal(theta, theta^2)", None, {}, "one interval"),
        ("x ~ Bernoulli(pi)", "pi ~ Beta(1, 1)", {}, "assume .0 < pi < 1."),
        (BERNOULLI, None, {"results": "mean"}, "needs a prior"),
        (BERNOULLI, BETA, {"level": 95}, "between 0 and 1"),
    ],
)
def test_invalid_model_raises_input_error(likelihood, prior, options, message):
    with pytest.raises(InputError, match=message):
        derive(likelihood, prior, **options, timeout=120)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("likelihood", "prior", "assume", "data", "expected_mean"),
    [
        ("x ~ Normal(1, sigma^2)", "sigma ~ HalfCauchy(1)", [], [1.5, -2, 0, 3], 2.1118291),
        ("p(x|theta) = (1 + theta x)/2", "theta ~ Uniform(-1, 1)", ["-1 < x < 1"], [0.5], 1 / 6),
        ("p(x|theta) = theta exp(-theta x)", "theta ~ Gamma(2, 1)", ["x > 0"], [1, 2], 1),
    ],
)
def test_prior_gives_the_range_that_the_likelihood_leaves_open(likelihood, prior, assume, data, expected_mean):
    result = derive(likelihood, prior, assume=assume, data=data, results="mean")
    assert float(result.mean) == pytest.approx(expected_mean)


@pytest.mark.slow
@pytest.mark.parametrize("likelihood", ["x ~ Normal(m, s^2)", "x ~ Normal(m, sd=s)"])
def test_standard_deviation_is_positive(likelihood):
    assert derive(likelihood, data=[1, 5], results="mle").mle.text == "(3, 2)"


@pytest.mark.parametrize(
    "likelihood",
    ["X_1, ..., X_n ~ Poisson(t)", "x_i iid Poisson(t)", r"x_1, \dots, x_n \mid t \overset{iid}{\sim} Poisson(t)"],
)
def test_likelihood_may_list_its_sample(likelihood):
    assert derive(likelihood, "t ~ Gamma(2, 1)", data=[3, 4], results="mean").mean.text == "3"
