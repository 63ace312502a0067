import pytest

from bayes_sym import numeric, read


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("sum(200^k*exp(-200)/k!, k, 0, inf)", "1"),
        ("sum(1/k^2, k, 1, inf)", "pi^2/6"),
        ("sum((-1)^k/(2*k + 1), k, 0, inf)", "pi/4"),
        ("sum(1/k, k, 1, 10^12)", "digamma(10^12 + 1) - digamma(1)"),
        ("sum(k, k, 1, 10^12)", "10^12 (10^12 + 1)/2"),
        ("prod(k, k, 3, 2)", "1"),
    ],
)
def test_sum_reaches_the_requested_digits(text, expected, assert_digits):
    assert_digits(numeric.approximate(read(text)), expected)


@pytest.mark.parametrize("text", ["sum(2^k, k, 0, inf)", "sum(1/k, k, 1, inf)", "sum((-1)^k, k, 0, inf)"])
def test_divergent_series_has_no_value(text):
    with pytest.raises(numeric.DivergenceError):
        numeric.approximate(read(text))
