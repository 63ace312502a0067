"""The certified quantiles agree with scipy, also far in the tails."""

import pytest
from scipy import stats

from bayes_sym import numeric, read


@pytest.mark.parametrize("probability", ["0.000001", "0.025", "0.5", "0.999"])
@pytest.mark.parametrize(("a", "b"), [(0.25, 0.5), (31, 21), (2000, 3)])
def test_quantiles_match_scipy(probability, a, b):
    beta, gamma = (float(numeric.evaluate(read(f"{name}({probability}, {a}, {b})"))) for name in ("qbeta", "qgamma"))
    assert beta == pytest.approx(stats.beta(a, b).ppf(float(probability)), rel=1e-9, abs=0)
    assert gamma == pytest.approx(stats.gamma(a, scale=1 / b).ppf(float(probability)), rel=1e-9, abs=0)
