"""Range analysis and domain conditions."""

import pytest

from bayes_sym import InputError, numeric, read, to_text
from bayes_sym.algebra.domain import add_consistent_assumptions, find_unproved_conditions
from bayes_sym.algebra.intervals import find_range, solve_constraints
from bayes_sym.core.expr import symbol
from bayes_sym.parsing import read_assumptions

T = symbol("t")


def solve_numeric_constraints(*texts):
    return solve_constraints(
        T, read_assumptions(texts), (), lambda comparison: numeric.evaluate_assumption(comparison, {}), dict
    )


@pytest.mark.parametrize(
    ("assumptions", "expected"),
    [
        (["0 < t <= 1"], ("0", "1", "(]")),
        (["t >= 0", "t > 0", "2 t <= 6"], ("0", "3", "(]")),
        (["abs(t - 1) <= 2"], ("-1", "3", "[]")),
        (["a < 0", "a t > 1"], ("-inf", "1/a", "()")),
        (["t > a", "t > b"], ("max(a, b)", "inf", "()")),
        (["t > a", "t > b", "b > a"], ("b", "inf", "()")),
        (["a t > 1"], ("-inf", "inf", "()")),
    ],
)
def test_range_follows_from_linear_inequalities(assumptions, expected):
    interval = find_range(T, read_assumptions(assumptions))
    assert (*map(to_text, interval.limits), interval.to_expr().name) == expected


@pytest.mark.slow
def test_nonlinear_constraint_must_give_one_interval():
    assert tuple(map(to_text, solve_numeric_constraints("t^2 < 4", "t > 0").interval.limits)) == ("0", "2")
    with pytest.raises(InputError, match="one interval"):
        solve_numeric_constraints("t^2 > 4")


def test_disjoint_constraints_are_empty():
    assert solve_numeric_constraints("t > 2", "t < 1").is_empty
    assert not solve_numeric_constraints("t > 1", "t < 2").is_empty


def test_domain_conditions_exclude_those_that_are_implied():
    assert find_unproved_conditions(read("log(a)/(b - 1)"), read_assumptions("a > 2")) == (read("b - 1 != 0"),)


def test_inconsistent_candidate_is_skipped():
    candidates = read("t <= 0"), read("t < 5")
    assert add_consistent_assumptions((read("t >= 0"),), candidates) == (read("t >= 0"), read("t < 5"))
