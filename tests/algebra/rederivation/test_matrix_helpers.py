import pytest
import sympy

from bayes_sym.algebra.rederivation.matrix_helpers import cancel_fraction, integrate_exponential

x, y = sympy.symbols("x y", real=True)


@pytest.mark.parametrize(
    "value, expected",
    [
        ((x**2 - y**2) / (x + y), x - y),
        ((x / 2 + 1) ** 2 / (x + 2), x / 4 + sympy.S.Half),
        (1 / x - y / (x * (y + 1)), 1 / (x * y + x)),
        ((sympy.pi * x + sympy.pi) / (x + 1), sympy.pi),
        ((sympy.sqrt(x) + 1) * (sympy.sqrt(x) - 1), x - 1),
    ],
)
def test_a_fraction_is_written_in_lowest_terms(value, expected):
    assert cancel_fraction(value) == expected


@pytest.mark.slow
def test_a_gaussian_is_integrated_in_each_variable():
    assert sympy.simplify(integrate_exponential(sympy.exp(-(x**2) - 4 * y**2 + 2 * x), sympy.Matrix([x, y]))) == (
        sympy.E * sympy.pi / 2
    )
