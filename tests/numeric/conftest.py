import pytest

from bayes_sym import numeric, read


@pytest.fixture
def assert_digits():
    """Return a function that asserts that `value` matches the formula `expected` to `digits` digits."""

    def assert_matches(value, expected, digits=29):
        reference = numeric.to_fraction(numeric.evaluate(read(expected), digits=60))
        assert abs(numeric.to_fraction(value) - reference) <= (abs(reference) or 1) / 10**digits

    return assert_matches
