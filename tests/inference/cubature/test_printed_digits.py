"""Every digit that quadrature prints is the correctly rounded digit of a value from mpmath."""

from decimal import Context, Decimal

import mpmath
import numpy as np
import pytest
from flint import arb

from bayes_sym import derive, numeric
from bayes_sym.inference.network.quantities import format_certain_digits


def assert_digits_are_right(text, reference):
    digit_count = len(Decimal(text).as_tuple().digits)
    assert digit_count >= 10 and Decimal(text) == Context(prec=digit_count).plus(Decimal(mpmath.nstr(reference, 20)))


@pytest.mark.slow
@pytest.mark.parametrize("data", [[-4, -3, 4, 9], [-500, -499, 800, 801], [1, 2, 3]])
def test_multimodal_posterior_with_heavy_tails(data):
    def evaluate_density(m):
        return 1 / (10**4 + m**2) / mpmath.fprod(1 + (x - m) ** 2 for x in data)

    queries = ["E[m | D]", "P(m > 2 | D)"]
    calculation = derive("x ~ Cauchy(m, 1)", "m ~ Cauchy(0, 100)", data=data, query=queries, results="score")
    with mpmath.workdps(30):
        edges = sorted({-mpmath.inf, mpmath.inf, 2, *(x + offset for x in data for offset in (-50, -4, 0, 4, 50))})
        total = mpmath.quad(evaluate_density, edges)
        mean = mpmath.quad(lambda m: m * evaluate_density(m) / total, edges)
        probability = mpmath.quad(lambda m: evaluate_density(m) / total, edges[edges.index(2) :])
        assert_digits_are_right(calculation.queries[0].value, mean)
        assert_digits_are_right(calculation.queries[1].value, probability)


def test_sum_with_a_power_tail():
    calculation = derive(
        "x ~ DiscreteUniform(1, N)", r"p(N) \propto 1/N", assume="N integer", data=[100, 37], results="mean"
    )
    assert_digits_are_right(calculation.mean.value, mpmath.zeta(2, 100) / mpmath.zeta(3, 100))


def test_quantiles_of_a_gamma_posterior():
    calculation = derive("x ~ Exponential(t)", "t ~ Gamma(1, 1)", data=["3+"], plots=False, timeout=120)
    assert_digits_are_right(calculation.median.value, mpmath.log(2) / 4)
    assert calculation.highest_density_interval.values[0] == "0"
    assert_digits_are_right(calculation.highest_density_interval.values[1], mpmath.log(20) / 4)


@pytest.mark.slow
def test_long_cauchy_sample():
    data = np.round(np.random.default_rng(1).standard_cauchy(2000) + 2, 3)
    calculation = derive("x ~ Cauchy(m, 1)", r"p(m) \propto 1", data=data, plots=False, timeout=120)
    grid = np.linspace(1.5, 2.5, 401)
    log_densities = -np.log1p((data - grid[:, None]) ** 2).sum(axis=1)
    mean = np.average(grid, weights=np.exp(log_densities - log_densities.max()))
    assert float(calculation.mean) == pytest.approx(mean, rel=1e-10)
    residuals = data - float(calculation.mle)
    assert abs(np.sum(residuals / (1 + residuals**2))) < 1e-8


def test_imprecise_ball_is_not_printed():
    assert format_certain_digits(arb("1.23456789012345", 3e-12)) == "1.2345678901"
    with pytest.raises(numeric.UnknownValueError, match="10 significant digits"):
        format_certain_digits(arb("1.23456789012345", 1e-9))
