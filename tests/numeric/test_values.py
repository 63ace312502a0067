from fractions import Fraction

import pytest
from flint import arb, fmpq

from bayes_sym import numeric
from bayes_sym.numeric.values import PrecisionError, find_simplest_fraction, get_sign, require_finite, to_integer


@pytest.mark.parametrize(("value", "expected"), [(fmpq(-1, 3), -1), (fmpq(0), 0), (arb(0), 0), (arb(2, 1), 1)])
def test_get_sign_of_rationals_and_balls(value, expected):
    assert get_sign(value) == expected


@pytest.mark.parametrize("function", [get_sign, to_integer])
def test_ball_around_zero_is_imprecise(function):
    with pytest.raises(PrecisionError):
        function(arb(0, 0.1))


def test_nan_ball_is_rejected():
    with pytest.raises(PrecisionError):
        require_finite(arb.nan())


@pytest.mark.parametrize(
    ("low", "high", "expected"),
    [("-1/2", "1/9", "0"), ("3/10", "2/5", "1/3"), ("-2/5", "-3/10", "-1/3"), ("1", "2", "3/2")],
)
def test_simplest_fraction_lies_strictly_inside(low, high, expected):
    assert find_simplest_fraction(fmpq(low), fmpq(high)) == fmpq(expected)


def test_formatting_keeps_only_short_fractions():
    assert numeric.format_value((fmpq(13, 8), fmpq(10**9 + 1, 3 * 10**9))) == "(13/8, 0.333333)"
    assert numeric.format_decimal(arb.neg_inf()) == "-inf"


def test_to_fraction_is_exact():
    assert numeric.to_fraction(arb(0.375)) == Fraction(3, 8)
