import pytest

from bayes_sym import numeric, read

POINT = {"X": numeric.RandomValues([1, 2, 4], [1, 1, 2]), "Y": numeric.RandomValues([0, 0, 1]), "t": 1}


@pytest.mark.parametrize(
    ("text", "expected"), [("E[X]", "11/4"), ("Var(X)", "27/16"), ("Cov(X, Y)", "5/8"), ("E[X - E[X]]", "0")]
)
def test_moments_use_the_outcome_weights(text, expected):
    assert numeric.format_value(numeric.evaluate(read(text), POINT)) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("E[limit(n (X^(1/n) - 1), n, inf)]", "5 log(2)/4"),
        ("E[limit(sin(X h)/h, h, 0)]", "11/4"),
        ("E[limit(sum(X/n, k, 1, n), n, inf)]", "11/4"),
        ("E[integral(exp(-X u), u, 0, inf)]", "1/2"),
        ("E[sum((X/5)^k, k, 0, inf)]", "(5/4 + 5/3 + 10)/4"),
        ("E[prod(X, k, 1, 8)]", "(1 + 2^8 + 2*4^8)/4"),
        ("E[argmax(-(u - X)^2, u)]", "11/4"),
        ("E[diff(X t^2, t)]", "11/2"),
        ("E[diff(integral(exp(-u), u, 0, X), X)]", "(exp(-1) + exp(-2) + 2 exp(-4))/4"),
        ("integral(E[I(X > u)], u, 0, inf)", "11/4"),
    ],
)
def test_operators_are_evaluated_at_every_outcome(text, expected, assert_digits):
    assert_digits(numeric.approximate(read(text), POINT, digits=12), expected, 11)
