import pytest

from bayes_sym import numeric, read
from bayes_sym.numeric.counterexamples.search import find_counterexample
from bayes_sym.numeric.counterexamples.tester import ClaimTester
from bayes_sym.parsing import read_problem

RANDOM = ("X, Y random",)
LENGTH = ("n positive integer",)


def build_tester(claim, assumptions) -> ClaimTester:
    exprs, context, *_ = read_problem((claim,), assumptions).interpretations[0]
    return numeric.create_tester(exprs[0], context)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("claim", "assumptions"),
    [
        ("xbar < 1000", LENGTH),
        ("sum(x_i^2, i, 1, n) >= xbar/1000", (*LENGTH, "x_i > 0")),
        ("sum(x_i, i, 1, n) <= 30", (*LENGTH, "x_i in {0,1}")),
        ("sum(x_i, i, 1, n) <= 500", (*LENGTH, "0 <= x_i <= 1")),
        ("sum(I(x_i > 70) I(x_i < 71), i, 1, n) = 0", LENGTH),
        ("-sum(p_i log(p_i), i, 1, n) <= 4.5", (*LENGTH, "p_i > 0", "sum(p_i, i, 1, n) = 1")),
        ("Cov(X, Y) <= Var(X) Var(Y)", RANDOM),
        ("E[min(X, 100)] = E[X]", RANDOM),
        ("E[(X - E[X])^4] <= 9 Var(X)^2", RANDOM),
        ("E[I(abs(X - E[X]) > 2 sqrt(Var(X)))] <= 0.05", RANDOM),
        ("(1 - p)^n <= 1 - n p + 0.45 (n p)^2", (*LENGTH, "0 < p < 1")),
        ("(x - 1.3 y)^2 + (y - 7.7)^2 > 0", ()),
        ("(x - 1.3 y)^2 + (y - 7.7)^2 >= 0.0001", ()),
        ("sum(f(k) - f(k + 1), k, 1, inf) = f(1)", ("f function",)),
        ("(x - 123.456)^2 >= 10^(-12)", ()),
        ("x + exp(-200) = x", ()),
    ],
)
@pytest.mark.parametrize("quick", [False, True])
def test_false_claim_has_a_valid_counterexample(claim, assumptions, quick):
    tester = build_tester(claim, assumptions)
    counterexample = tester.run_spot_check() or find_counterexample(tester, quick=quick)
    assert counterexample is not None
    point = tester.shrink_counterexample(counterexample).point
    assert all(numeric.evaluate_assumption(assumption, point) for assumption in tester.assumptions)
    assert numeric.compare(tester.claim, point, digits=12 if tester.is_estimated else 200).holds is False


@pytest.mark.slow
@pytest.mark.parametrize(
    ("claim", "assumptions"),
    [
        ("Cov(X, Y)^2 <= Var(X) Var(Y)", RANDOM),
        ("E[I(abs(X - E[X]) > 2 sqrt(Var(X)))] <= 0.25", RANDOM),
        ("E[limit(n (X^(1/n) - 1), n, inf)] <= log(E[X])", (*RANDOM, "X > 0")),
        ("sum(x_i, i, 1, n) <= n", (*LENGTH, "x_i in {0,1}")),
        ("prod(x_i, i, 1, n)^(1/n) <= xbar", (*LENGTH, "x_i > 0")),
        ("(1 - p)^n <= 1 - n p + 0.5 (n p)^2", (*LENGTH, "0 < p < 1")),
        ("(x - 1.3 y)^2 + (y - 7.7)^2 >= 0", ()),
    ],
)
def test_true_claim_has_no_counterexample(claim, assumptions):
    tester = build_tester(claim, assumptions)
    assert (tester.run_spot_check() or find_counterexample(tester)) is None
    assert not tester.inconclusive_reason


def test_strict_inequality_with_an_irrational_zero_is_inconclusive():
    tester = build_tester("(x - sqrt(2) y)^2 + (y - pi)^2 > 0", ())
    assert (tester.run_spot_check() or find_counterexample(tester)) is None
    assert tester.inconclusive_reason


def test_witness_states_unequal_outcome_probabilities():
    description = numeric.format_point({"X": numeric.RandomValues([0, 5], [9, 1])}, [read("E[X]")])
    assert description == "X = (0, 5) on outcomes with probabilities (9/10, 1/10)"
