import mpmath
import pytest

from bayes_sym import derive
from bayes_sym.inference.posterior import quantiles

BERNOULLI = "x ~ Bernoulli(theta)"


def has_values(result, *expected, digits=18):
    pairs = zip(result.values, expected, strict=True)
    with mpmath.workdps(30):
        return all(
            abs(mpmath.mpf(value) - expected_value) <= abs(expected_value) / 10**digits
            for value, expected_value in pairs
        )


def test_median_and_intervals_match_mpmath(numeric_calculation):
    with mpmath.workdps(30):

        def compute_mass(low, high):
            return mpmath.betainc(31, 21, low, high, regularized=True)

        def compute_quantile(probability):
            return mpmath.findroot(
                lambda t: compute_mass(0, t) - mpmath.mpf(probability), (0.4, 0.8), solver="anderson"
            )

        def compute_log_ratio(a, b):
            return 30 * mpmath.log(a / b) + 20 * mpmath.log((1 - a) / (1 - b))

        endpoints = mpmath.findroot(
            [compute_log_ratio, lambda a, b: compute_mass(a, b) - mpmath.mpf("0.95")], (0.46, 0.73)
        )
        assert has_values(numeric_calculation.median, compute_quantile("0.5"))
        assert has_values(
            numeric_calculation.equal_tailed_interval, compute_quantile("0.025"), compute_quantile("0.975")
        )
        assert has_values(numeric_calculation.highest_density_interval, *endpoints)


def test_highest_density_region_at_endpoint_disconnected_or_not_unique():
    def derive_region(likelihood, prior, data):
        return derive(likelihood, prior, data=data, level="90%", results="highest-density-interval", timeout=120)[
            "highest_density_interval"
        ]

    assert [float(v) for v in derive_region(BERNOULLI, "theta ~ Beta(1, 1)", [1]).values] == pytest.approx(
        [0.1**0.5, 1]
    )
    a, b, c, d = map(float, derive_region("x ~ Normal(theta^2, 1)", "theta ~ Normal(0, 9)", [4, 4]).values)
    assert (a, b) == pytest.approx((-d, -c)) and 0 < c < 2 < d
    assert not derive_region("x ~ Uniform(theta, theta + 1)", r"p(theta) \propto 1", [0.5]).exists


def test_cross_check_rejects_incorrect_formula(monkeypatch):
    monkeypatch.setitem(quantiles._QUANTILE_FUNCTIONS, "Normal", lambda probability, mean, variance: mean + 1)
    median = derive("x ~ Normal(theta, 1)", "theta ~ Normal(0, 1)", data=[1], results="median").median
    assert (median.verdict, median.value) == ("undecided", None)
