"""A bound variable is a constant under an expectation, even where its value or range is random."""

import pytest


@pytest.mark.parametrize(
    "claim",
    [
        "integral(E[I(X > t)], t, 0, inf) = X",
        "integral(E[I(X > t)], t, 0, X) = X",
        "sum(E[I(N >= k)], k, 1, N) = N",
        "sum(E[k X], k, N, N) = E[N X]",
        "sum(I(k = N) E[X^k], k, 1, 100 + N) = E[X^N]",
        "limit(E[t X], t, X) = E[X^2]",
        "f(X) = E[X^2]",
    ],
)
def test_random_binding_does_not_enter_an_expectation(claim, prove_text):
    assumptions = ("X, N random", "X > 0", "N integer", "N >= 1", "f function", "f(t) = E[t X] for all t")
    assert not prove_text(claim, *assumptions)


@pytest.mark.parametrize(
    "claim",
    [
        "E[integral(I(X > t), t, 0, inf)] = E[X]",
        "integral(E[t X], t, 0, 2) = 2 E[X]",
        "integral(E[X], t, 0, X) = X E[X]",
    ],
)
def test_nonrandom_binding_and_inner_integral_are_evaluated(claim, prove_text):
    assert prove_text(claim, "X random", "X > 0")


def test_eventual_sign_of_a_random_variable_is_not_used(prove_text):
    claim = "limit(exp(n) E[I(X > n)], n, inf) = 0"
    assert prove_text(claim, "X random", "X < 1")
    assert not prove_text(claim, "X random")  # false for an exponential X with rate 1/2


def test_random_bound_does_not_extend_to_a_neighborhood(prove_text):
    claim = "diff(E[I(X > a)], a) = 0"
    assert prove_text(claim, "X random", "X > 1", "a < 1")
    assert not prove_text(claim, "X random", "X > a")  # false for X uniform on (a, a + 1)


def test_random_variable_cannot_also_be_bound(prove_text):
    assert not prove_text("integral(E[X], X, 0, 1) = 1/2", "X random")
