import pytest

from bayes_sym import numeric, read
from bayes_sym.parsing import read_assumptions


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("limit((1 + 2/n)^n, n, inf)", "e^2"),
        ("limit(sum(1/(n + k), k, 1, n), n, inf)", "log(2)"),
        ("limit((1 - cos(t))/t^2, t, 0)", "1/2"),
        ("limit((-1)^n/n, n, inf)", "0"),
    ],
)
def test_limit_reaches_the_requested_digits(text, expected, assert_digits):
    assert_digits(numeric.approximate(read(text)), expected)


@pytest.mark.parametrize("text", ["limit(abs(t)/t, t, 0)", "limit(log(t), t, inf)", "limit(sin(t), t, inf)"])
def test_nonexistent_limit_diverges(text):
    with pytest.raises(numeric.DivergenceError):
        numeric.approximate(read(text))


def test_limit_over_the_integers_needs_the_assumption(assert_digits):
    limit = read("limit(sin(pi n), n, inf)")
    assert_digits(numeric.approximate(limit, assumptions=read_assumptions("n integer")), "0")
    with pytest.raises(numeric.UnknownValueError, match="only if n is an integer"):
        numeric.approximate(limit)
