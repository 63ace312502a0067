"""The zeros of a denominator are excluded only if they are proved to be negligible."""

import pytest

from bayes_sym import read
from bayes_sym.kernel.context.zero_sets import has_negligible_zeros
from bayes_sym.kernel.goals.attempt import ProofAttempt
from bayes_sym.parsing import read_problem

# Each is 0 on an open set of x > 0, although its normal form is not 0.
HIDDEN_ZEROS = [
    "log(sqrt(x + 1) + 1) + log(sqrt(x + 1) - 1) - log(x)",
    "sqrt(x + 1 + 2 sqrt(x)) - sqrt(x) - 1",
    "sqrt(x + 1 - 2 sqrt(x)) - sqrt(x) + 1",
    "log(x + 2 + sqrt(2)) + log(x + 2 - sqrt(2)) - log(x^2 + 4x + 2)",
    "x (log(sqrt(2) + 1) + log(sqrt(2) - 1))",
    "exp(x (sqrt(3 + 2 sqrt(2)) - sqrt(2) - 1)) - 1",
    "x^(sqrt(3 + 2 sqrt(2)) - sqrt(2)) - x",
    "atan(x) + atan(1/x) - pi/2",
]


def is_negligible(text, *assumptions):
    reading = read_problem([text], ("x > 0", *assumptions)).interpretations[0]
    result = ProofAttempt().run_goal(
        lambda scope: has_negligible_zeros(scope, scope.normalize(reading.exprs[0])), reading.assumptions
    )[1]
    assert isinstance(result, bool), result
    return result


@pytest.mark.parametrize(
    "denominator",
    [
        "x - y",
        "x - pi",
        "log(x)",
        "log(x) - x + 1",
        "log(x + 1) - 2 log(x)",
        "log(exp(y) + x)",
        "(1 - exp(-y))^2",
        "1 - exp(-y) - y exp(-y)",
        "exp(x) + exp(y) - 3",
        "sqrt(x + 1) - 2 sqrt(x)",
        "x^y - 1",
        "2^y - 3^y",
    ],
)
def test_independent_atoms_have_negligible_zeros(denominator):
    assert is_negligible(denominator)


@pytest.mark.parametrize("denominator", HIDDEN_ZEROS)
def test_dependent_atoms_are_not_treated_as_independent(denominator):
    assert not is_negligible(denominator)


@pytest.mark.slow
@pytest.mark.parametrize("zero", HIDDEN_ZEROS)
def test_denominator_that_vanishes_on_a_region_is_not_cancelled(zero, prove_text):
    assert not prove_text(f"1 = ({zero})/({zero})", "x > 0")
    assert not prove_text(f"1 = integral(({zero})/({zero}), x, 2, 3)")
    assert not prove_text(f"1 = integral(({zero} + abs(a) + a)/({zero} + abs(a) + a), x, 2, 3)")


@pytest.mark.parametrize(
    ("denominator", "expected"),
    [
        ("sum(y_i^2, i, 1, n) - sum(y_i, i, 1, n)", True),
        ("sum(y_i, i, 1, n) - sum(y_{n + 1 - i}, i, 1, n)", False),
        ("sum(y_i, i, 1, 2n) - sum(y_i, i, 1, n) - sum(y_i, i, n + 1, 2n)", False),
        ("E[Y^2] - E[Y]^2", True),
        ("E[1/(1 + Y^2)] + E[Y^2/(1 + Y^2)] - 1", False),
        ("f(x) - f(x + 1)", True),
        ("f(sqrt(x + 1 + 2 sqrt(x))) - f(sqrt(x) + 1)", False),
    ],
)
def test_sums_expectations_and_function_values(denominator, expected):
    assert is_negligible(denominator, "n integer", "n >= 2", "Y random", "f function") == expected


def test_equality_constraint_can_make_a_zero_set_large():
    assert is_negligible("y", "y^3 + z^3 > y z")
    assert not is_negligible("y", "y^2 z^2 (y^2 + z^2 - 1) = 0")


def test_constant_factor_of_an_integrand_denominator_gets_its_own_condition(prove_text):
    assert prove_text("1 = integral(a x/(a x), x, 1, 2)").conditions == (read("a != 0"),)
    assert not prove_text("0 < integral(a x/(a x), x, 1, 2)")


def test_integrand_denominator_must_be_nonzero_for_every_parameter_value(prove_text):
    claim = "0 < integral((a x + b)/(a x + b), x, 1, 2)"
    assert prove_text(claim, "a > 0")
    assert not prove_text(claim)
    assert not prove_text("0 < integral((log(x + a) - log(x + b))/(log(x + a) - log(x + b)), x, 1, 2)", "a, b > 0")


def test_gamma_pole_on_a_region_is_not_excluded(prove_text):
    argument = HIDDEN_ZEROS[1] + " - 1"
    assert prove_text("1 = Gamma(x - 1)/Gamma(x - 1)", "x > 0")
    assert not prove_text(f"1 = Gamma({argument})/Gamma({argument})", "x > 0")


def test_value_of_a_bounded_integer_is_not_negligible(prove_text):
    assert prove_text("1 = x/x", "x integer", "x >= 0")
    assert not prove_text("1 = x/x", "x integer", "0 <= x <= 1")


def test_excluded_zero_stays_a_condition_after_a_case_split(prove_text):
    assert prove_text("x^n = x^(n + 1)/x", "n integer", "n >= 0").conditions == (read("x != 0"),)
