import pytest
from flint import fmpq

from bayes_sym import numeric, read
from bayes_sym.core.expr import INFINITY, ONE, ZERO, symbol
from bayes_sym.numeric.evaluation.scope import Scope
from bayes_sym.numeric.univariate.breakpoints import Breakpoints

X = symbol("x")


def test_root_of_a_cdf_is_the_median(assert_digits):
    residual = read("integral(2*exp(-2*t), t, 0, x) - 1/2")
    assert_digits(numeric.find_root(residual, X, ZERO, INFINITY), "log(2)/2")


def test_rational_root_is_exact():
    assert numeric.find_root(read("9 x^2 - 4"), X, ZERO, ONE) == fmpq(2, 3)


def test_root_needs_a_sign_change():
    with pytest.raises(numeric.UnknownValueError):
        numeric.find_root(read("x^2 + 1"), X, ZERO, ONE)


def test_breakpoints_are_the_kinks_poles_and_modes_in_range():
    expr = read("abs(x - 1) + 1/(x - 2) + exp(-(x - 3)^2) + abs(x - 20)")
    assert Breakpoints("x", Scope(), fmpq(0), fmpq(10)).add_expr(expr).get_sorted() == [1, 2, 3]
