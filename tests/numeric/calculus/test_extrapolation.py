import math

import pytest
from flint import arb

from bayes_sym.numeric.calculus.extrapolation import sum_oscillating_series
from bayes_sym.numeric.evaluation.scope import Scope
from bayes_sym.runtime.precision import working_precision


def sum_series(compute_term, scale):
    """Return the sum of `compute_term(k)` over k >= 1, and the number of terms that were evaluated."""
    indices, scope = [], Scope()
    scope.digits = 12

    def record_term(offset):
        indices.append(offset)
        return compute_term(arb(offset + 1))

    with working_precision(150):
        return float(sum_oscillating_series(record_term, 10, scale, scope)), len(indices)


def test_terms_with_mean_zero_end_before_the_extrapolation():
    value, term_count = sum_series(lambda k: (2 * k).sin() / k, scale=1)
    slow_value, slow_term_count = sum_series(lambda k: k.sin() ** 2 / k**2, scale=1)
    assert value == pytest.approx((math.pi - 2) / 2, rel=1e-12)
    assert slow_value == pytest.approx((math.pi - 1) / 2, rel=1e-9)
    assert 3 * term_count < slow_term_count


def test_series_does_not_end_before_its_scale():
    value, _ = sum_series(lambda k: (2 * k).sin() / k + (-((k - 200) ** 2)).exp(), scale=200)
    peak = sum(math.exp(-(k**2)) for k in range(-9, 10))
    assert value == pytest.approx((math.pi - 2) / 2 + peak, rel=1e-9)
