from math import isnan

import numpy as np
import pytest

from bayes_sym import InputError, read
from bayes_sym.numeric.evaluation.arrays import evaluate_array
from bayes_sym.numeric.evaluation.floats import FloatPoint, MemoizedFloatPoint


@pytest.mark.parametrize("text", ["1/x", "log(x)", "digamma(x)", "integral(t, t, 0, 1)", "sum(k, k, 1, 10^6)"])
def test_scalar_value_is_nan_if_undefined_or_expensive(text):
    assert isnan(FloatPoint(x=0.0)(read(text)))


def test_sample_mean_is_consistent_with_the_elements():
    point = FloatPoint(n=4.0)
    assert point(read("xbar")) == pytest.approx(point(read("sum(x_i, i, 1, n)/n")))


def test_array_product_does_not_overflow():
    values = evaluate_array(read("binomial(2000, k)*0.5^2000"), {"k": np.arange(2001)})
    assert values.sum() == pytest.approx(1)


def test_array_sum_broadcasts_parameters_over_observations():
    values = evaluate_array(read("sum((x_i - m)^2, i, 1, n)"), {"x": np.array([1.0, 3.0]), "m": np.array([0, 1, 2])})
    assert values.tolist() == [10, 4, 2]


def test_array_comparison_is_elementwise():
    assert evaluate_array(read("log(x) >= 0"), {"x": np.array([-1, 0.5, 2])}).tolist() == [False, False, True]


def test_array_evaluation_rejects_an_integral():
    with pytest.raises(InputError, match="integral"):
        evaluate_array(read("integral(t, t, 0, 1)"), {})


def test_reassigned_name_does_not_change_a_memoized_point():
    point, expr = MemoizedFloatPoint(), read("x^2 + 1")
    point["x"] = 2.0
    assert [point(expr), point.evaluate_with(expr, ("x", 3.0)), point(expr)] == [5, 10, 5]
