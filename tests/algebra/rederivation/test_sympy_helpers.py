import pytest
import sympy

from bayes_sym.algebra.rederivation.sympy_helpers import is_consequence

x, c = sympy.Symbol("x", real=True), sympy.Symbol("c", positive=True)


@pytest.mark.parametrize(
    "relation, hypothesis, expected",
    [
        (x**2 <= 2 / c, c * x**2 <= 1, True),
        (x**2 <= 1 / (2 * c), c * x**2 <= 1, False),
        (x**2 <= 2 / c, c * x**2 >= 1, False),
        (x**2 < 1 / c, c * x**2 <= 1, False),
        (x > 0, sympy.Integral(c * x, (x, 0, x)) >= 1, False),
    ],
)
def test_a_consequence_needs_a_positive_multiple_of_the_hypothesis(relation, hypothesis, expected):
    assert is_consequence(relation, [hypothesis]) is expected
