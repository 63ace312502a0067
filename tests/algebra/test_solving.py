"""The symbolic solver, and the collection of coefficients that it uses."""

import pytest

from bayes_sym import read, to_text
from bayes_sym.algebra.collecting import collect_coefficients, combine_fractions
from bayes_sym.algebra.solving import find_roots, solve_linear
from bayes_sym.core.expr import ONE, symbol

T = symbol("t")


@pytest.mark.parametrize(
    ("equation", "expected"),
    [
        ("1/t = n/a", ["a/n"]),
        ("a/t - b/(1 - t)", ["a/(a + b)"]),
        ("t^2 = a", ["sqrt(a)", "-sqrt(a)"]),
        ("exp(2 t) = a", ["log(a)/2"]),
        ("log(t) = b", ["exp(b)"]),
        ("abs(t - a) = b", ["a + b", "a - b"]),
        ("t exp(t) + t + 1 = a", []),
    ],
)
def test_roots_are_found_without_sympy(are_equal, equation, expected):
    roots = find_roots(read(equation), T, use_sympy=False)
    assert len(roots) == len(expected)
    assert all(map(are_equal, roots, expected))


def test_linear_solver_returns_root_and_coefficient(are_equal):
    root, coefficient = solve_linear(read("a (t - 1) - b"), T)
    assert are_equal(root, "1 + b/a") and are_equal(coefficient, "a")
    assert solve_linear(read("t^2 - a"), T) is None


def test_coefficients_are_collected_by_function_of_the_variable():
    coefficients = collect_coefficients(read("a log(t) + b log(t) + n"), (T,))
    assert coefficients == {read("log(t)"): read("a + b"), ONE: read("n")}


def test_fractions_are_combined_over_a_common_denominator():
    assert to_text(combine_fractions(read("n/t - a"), T)) == "(n - a*t)/t"
