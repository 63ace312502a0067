import pytest

from bayes_sym import numeric, read


@pytest.mark.parametrize(
    ("text", "position", "expected"),
    [
        ("diff(x^x, x)", 2, "4 (log(2) + 1)"),
        ("diff(prod(x + k, k, 1, 3), x)", 0, "11"),
        ("diff(integral(exp(-t^2), t, 0, x), x)", 1, "exp(-1)"),
    ],
)
def test_derivative_matches_its_closed_form(text, position, expected, assert_digits):
    assert_digits(numeric.approximate(read(text), {"x": position}, digits=10), expected, 9)


@pytest.mark.parametrize("text", ["diff(abs(x), x)", "diff(log(x - 1), x)"])
def test_derivative_has_no_value_at_a_kink_or_outside_the_domain(text):
    with pytest.raises(numeric.EvaluationError):
        numeric.approximate(read(text), {"x": 0})
