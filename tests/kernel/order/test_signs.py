"""The sign lattice, and sign inference against exact evaluation."""

from fractions import Fraction
from itertools import product
from operator import add, mul
from random import Random

import pytest

from bayes_sym.kernel.order.signs import ANY, add_signs, get_number_sign, multiply_signs


def get_values(sign):
    return [value for value in (-2, -1, 0, 1, 2) if get_number_sign(value) & sign]


@pytest.mark.parametrize(("combine_signs", "combine_values"), [(add_signs, add), (multiply_signs, mul)])
def test_sign_arithmetic_covers_every_value(combine_signs, combine_values):
    for left, right in product(range(1, ANY + 1), repeat=2):
        for first, second in product(get_values(left), get_values(right)):
            assert get_number_sign(combine_values(first, second)) & combine_signs(left, right)


def test_proved_polynomial_inequalities_hold_on_a_grid(prove_text):
    generator, proved_count = Random(0), 0
    grid = [Fraction(step, 4) for step in range(5)]
    exponents = list(product(range(3), range(2)))
    for _ in range(40):
        terms = [(generator.randint(-2, 4), i, j) for i, j in exponents]
        polynomial = " + ".join(f"({coefficient}) x^{i} y^{j}" for coefficient, i, j in terms)
        if prove_text(f"{polynomial} > 0", "0 <= x <= 1", "0 <= y <= 1"):
            proved_count += 1
            assert all(sum(c * x**i * y**j for c, i, j in terms) > 0 for x, y in product(grid, repeat=2)), polynomial
    assert 5 < proved_count < 35
