import pytest

from bayes_sym import read


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("e^Phi(x)", "e^(Phi(x))"),
        (r"2^\Gamma(x + 1)", "2^(Gamma(x + 1))"),
        ("e^-psi(a)", "e^(-psi(a))"),
        ("psi p^psi(1 - p)", "psi * p^psi * (1 - p)"),
        ("p^beta(1 - p)", "p^beta * (1 - p)"),
        ("p^x(1 - p)", "p^x * (1 - p)"),
    ],
)
def test_an_unbraced_exponent_takes_a_bracket_only_as_a_function_argument(text, expected):
    assert read(text) == read(expected)
