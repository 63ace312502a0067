from itertools import islice

import pytest
from flint import fmpq

from bayes_sym import numeric, read
from bayes_sym.numeric.sampling.extremes import ExtremeSampler, generate_profiles
from bayes_sym.parsing import read_assumptions

ASSUMPTION_SETS = [
    ("n, x integer", "0 <= x <= n", "a, b > 0", "x + a > 1", "n - x + b > 1"),
    ("100 < a < b < x < 101",),
    ("a, b > 0", "a + b < 1/1000"),
    ("a + b = 1", "0 < a < 1"),
    ("a^2 + b^2 = 1",),
    ("x != 0", "abs(x) < 1/10"),
    ("n integer", "n >= 1", "p_i > 0", "sum(p_i, i, 1, n) = 1"),
    ("n integer", "n >= 1", "0 <= y_i <= b", "a = sum(y_i, i, 1, n)"),
    ("X random", "E[X] = a", "Var(X) = b"),
    ("X, Y random", "0 < X < Y"),
    ("X random", "X + a > b", "a < X"),
]


def sample_points(text, assumptions, count=60):
    return list(islice(numeric.sample_points([read(text)], read_assumptions(assumptions)), count))


def assert_assumptions_hold(assumptions, points):
    assert len(points) >= 10
    assert all(
        numeric.evaluate_assumption(assumption, point)
        for assumption in read_assumptions(assumptions)
        for point in points
    )


@pytest.mark.parametrize("assumptions", ASSUMPTION_SETS)
def test_sampled_points_satisfy_the_assumptions(assumptions):
    assert_assumptions_hold(assumptions, sample_points("a + b + x", assumptions, 15))


@pytest.mark.slow
@pytest.mark.parametrize("assumptions", ASSUMPTION_SETS)
def test_extreme_points_satisfy_the_assumptions(assumptions):
    sampler = numeric.create_tester(read("a + b < x"), tuple(read_assumptions(assumptions))).sampler
    profiles = islice(generate_profiles([fmpq(30)], 100, max_exponent=12), 80)
    points = (ExtremeSampler(sampler, profile).draw_point(seed) for seed, profile in enumerate(profiles))
    assert_assumptions_hold(assumptions, [point for point in points if point is not None])


def test_sample_includes_negatives_bounds_fractions_and_large_values():
    points = sample_points("x + w", "0 <= w <= 1")
    x_values, w_values = ([numeric.to_fraction(point[name]) for point in points] for name in "xw")
    assert {0, 1} <= set(w_values)
    assert min(x_values) < -50 and max(x_values) > 50
    assert 0 in x_values and any(0 < abs(value) < 0.01 for value in x_values)


def test_first_point_is_simple():
    point = sample_points("x/n + theta", ("n, x integer", "0 <= x <= n", "0 < theta < 1"))[0]
    assert numeric.format_point(point, [read("x/n + theta")]) == "n = 3, x = 1, theta = 1/2"


@pytest.mark.parametrize("assumptions", [("x > 1", "x < 0"), ("x integer", "0 < x < 1"), ("x^2 < 0",), ("1 > 2",)])
def test_contradictory_assumptions_have_no_points(assumptions):
    assert sample_points("x", assumptions) == []
