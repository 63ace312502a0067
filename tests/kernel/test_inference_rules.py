"""Induction, Tonelli's theorem, divergence and instantiation, each with a near miss."""

import pytest

from bayes_sym import read, tactics
from bayes_sym.parsing import read_assumptions


def prove_inductively(claim, *assumptions):
    return tactics.prove_by_induction(read(claim, assumptions), read("n"), read("0"), read_assumptions(assumptions))


def test_induction_requires_the_base_case_and_the_step():
    recurrence = ("f function", "f(k + 1) = f(k) + 2 for all k", "n integer", "n >= 0")
    assert "induction" in prove_inductively("f(n) = 2n", "f(0) = 0", *recurrence).lemmas
    assert not prove_inductively("f(n) = 2n", "f(0) = 1", *recurrence)
    assert not prove_inductively("f(n) = 3n", "f(0) = 0", *recurrence)


@pytest.mark.parametrize("assumptions", [("n integer", "n >= -1"), ("n >= 0",)])
def test_induction_covers_only_integers_from_the_base_case(assumptions):
    assert prove_inductively("n^2 >= n", "n integer", "n >= 0")
    assert not prove_inductively("n^2 >= n", *assumptions)


def test_interchange_requires_a_nonnegative_integrand_on_a_rectangle(prove_text):
    original = prove_text("integral(integral(x y, x, 0, 1), y, 0, 2) = 1")
    swapped = tactics.interchange_integrals(original)
    assert swapped.claim == read("integral(integral(x y, y, 0, 2), x, 0, 1) = 1")
    assert "tonelli" in swapped.lemmas
    assert swapped.premises == (original,)
    assert not tactics.interchange_integrals(prove_text("integral(integral(x y, x, -1, 1), y, 0, 2) = 0"))
    assert not tactics.interchange_integrals(prove_text("integral(integral(x y, x, 0, y), y, 0, 2) = 2"))


@pytest.mark.parametrize(
    ("divergent", "convergent"),
    [
        ("integral(1/x, x, 1, inf)", "integral(1/x^2, x, 1, inf)"),
        ("integral(1/x, x, 0, 1)", "integral(1/sqrt(x), x, 0, 1)"),
        ("sum(1/k, k, 1, inf)", "sum((-1)^k/k, k, 1, inf)"),
    ],
)
def test_comparison_test_proves_only_divergence(divergent, convergent):
    assert "comparison-test" in tactics.prove_divergence(read(divergent)).lemmas
    assert not tactics.prove_divergence(read(convergent))


def test_instantiation_requires_the_assumptions(prove_text):
    general, assumptions = prove_text("sqrt(s^2) = s", "s > 0"), read_assumptions(["t > 0"])
    assert tactics.instantiate_proof(general, {"s": read("t + 1")}, assumptions).claim == read(
        "sqrt((t + 1)^2) = t + 1"
    )
    assert not tactics.instantiate_proof(general, {"s": read("t - 1")}, assumptions)


def test_instantiation_cannot_introduce_the_varied_symbol(prove_text):
    general = prove_text("argmin((x - a)^2, x) = a")
    assert tactics.instantiate_proof(general, {"a": read("2")})
    assert not tactics.instantiate_proof(general, {"a": read("2x")})
