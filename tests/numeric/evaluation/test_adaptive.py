from fractions import Fraction
from math import isnan

import pytest

from bayes_sym import numeric, read
from bayes_sym.core.expr import symbol


def test_rational_arithmetic_is_exact():
    value = numeric.evaluate(read("sum(x_i^2, i, 1, n)/n + 0^0"), {"x": [1, Fraction(1, 2)], "n": 2})
    assert numeric.format_value(value) == "13/8"


def test_precision_increases_to_overcome_cancellation(assert_digits):
    assert_digits(numeric.evaluate(read("(exp(10^(-100)) - 1)*10^100"), digits=30), "1")


@pytest.mark.parametrize("text", ["x/x", "1/(1/x)", "log(x)", "(1/x)^0", "Gamma(x)", "sqrt(x - 1)", "(x - 1)^(1/3)"])
def test_expression_is_undefined_outside_its_domain(text):
    with pytest.raises(numeric.UndefinedError):
        numeric.evaluate(read(text), {"x": 0})


def test_zero_indicator_masks_an_undefined_factor():
    assert numeric.evaluate(read("I(x > 0) log(x)"), {"x": -1}) == 0


@pytest.mark.parametrize("text", ["integral(exp(-t^2), t, 0, 1)", "y + 1", "sum(x_i, i, 1, 3)"])
def test_evaluate_rejects_estimates_and_missing_values(text):
    with pytest.raises(numeric.UnknownValueError):
        numeric.evaluate(read(text), {"x": [1, 2]})


def test_curve_is_nan_where_the_expression_is_undefined():
    first, second = numeric.evaluate_curve(read("log(x)"), symbol("x"), [-1.0, 1.0])
    assert isnan(first) and second == 0
