from fractions import Fraction

import pytest

from bayes_sym import numeric, read
from bayes_sym.core import ops
from bayes_sym.core.expr import node

POINT = {"a": Fraction(7, 3), "b": Fraction(5, 4), "t": Fraction(2, 7), "n": 3, "x": [1, 4, 6]}


@pytest.fixture(scope="session")
def are_equal():
    """A function that compares an expression with another, or with text, at one fixed point."""

    def compare_at_point(left, right):
        return numeric.evaluate_assumption(node(ops.EQ, left, read(right) if isinstance(right, str) else right), POINT)

    return compare_at_point
