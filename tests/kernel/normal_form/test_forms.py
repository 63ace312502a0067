"""Rational function arithmetic and its size limits."""

import pytest

from bayes_sym.kernel.errors import RingExhausted
from bayes_sym.kernel.normal_form.atoms import AtomTable
from bayes_sym.kernel.normal_form.forms import (
    evaluate_polynomial,
    factor_form,
    get_partial_fractions,
    shift_polynomial,
)
from bayes_sym.runtime.timeouts import SizeLimitError

TABLE = AtomTable(4)
x, y = (TABLE.atoms[TABLE.intern_symbol(name)].form for name in "xy")


def test_cancellation_removes_generators():
    assert ((x * y + y) / y).generators == x.generators
    assert ((x + y) - y).generators == x.generators
    assert ((2 * x + 2) / (x + 1)).as_integer() == 2
    assert (x / y).as_constant() is None


def test_substitution_and_differentiation_of_a_quotient():
    assert (x / (x + y)).substitute(0, y).as_constant() * 2 == 1
    assert (x / (x + y)).differentiate(0).is_identical(y / (x + y) ** 2)


def test_shifted_polynomial_has_the_same_values():
    coefficients = ((x + 1) ** 3 * y).get_coefficients(0)
    shifted = shift_polynomial(coefficients, y, 2)
    assert evaluate_polynomial(shifted, x).is_identical((y + 2 * x + 1) ** 3 * y)


def test_partial_fractions_sum_to_the_function():
    form = (x + 3) / ((x - y) ** 2 * (x - 1))
    terms = get_partial_fractions(form, 0, [(y, 2), (TABLE.one, 1)])
    assert sum((coefficient / (x - pole) ** order for coefficient, pole, order in terms), TABLE.zero).is_identical(form)


def test_denominator_factors_have_negative_multiplicities():
    content, factors = factor_form(6 * (x + 1) ** 2 / (2 * y))
    assert (content, factors) == (3, [((x + 1).num, 2), (y.num, -1)])


def test_oversized_power_is_refused():
    with pytest.raises(SizeLimitError):
        (x + y + 1) ** 1000


def test_full_ring_raises():
    table = AtomTable(1)
    table.intern_symbol("x")
    with pytest.raises(RingExhausted):
        table.intern_symbol("y")
