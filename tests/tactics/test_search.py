"""The standard tactics find proofs that the kernel alone does not, and evaluate expressions readably."""

import pytest

from bayes_sym import kernel, read, tactics
from bayes_sym.parsing import read_assumptions, read_problem


@pytest.mark.parametrize(
    ("claim", "assumptions"),
    [
        ("sum(k k!, k, 1, n) = (n + 1)! - 1", ["n >= 1"]),
        ("log(x) <= x - 1", ["x > 0"]),
        ("x log(x) + x^2 >= 3x - 2", ["x > 0"]),
        (r"3 x^2 \propto x^2", ["as a function of x"]),
        ("argmin((x - y)^2 + (y - 1)^2, (x, y)) = (1, 1)", []),
    ],
    ids=["antidifference", "tangent", "equality point", "constant", "root"],
)
def test_tactic_supplies_the_missing_candidate(claim, assumptions):
    reading = read_problem([claim], assumptions).interpretations[0]
    assert tactics.prove(reading.exprs[0], reading.assumptions)
    assert not kernel.prove(reading.exprs[0], reading.assumptions)


@pytest.mark.parametrize(
    ("expr", "expected"),
    [
        ("integral(x^(a - 1) exp(-b x), x, 0, inf)", "Gamma(a)/b^a"),
        ("a^2 + 2 a b + b^2", "(a + b)^2"),
        ("exp(log(a)/2)", "sqrt(a)"),
    ],
)
def test_evaluate_returns_a_factored_value(expr, expected):
    assert tactics.evaluate(read(expr), read_assumptions(["a, b > 0"])).claim.args[1] == read(expected)


def test_evaluate_fails_for_a_divergent_integral():
    assert not tactics.evaluate(read("integral(1/x, x, 0, 1)"))
