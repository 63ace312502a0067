"""The initial scope is cached across proofs, so no attempt may change what the next one starts from."""

from concurrent.futures import ThreadPoolExecutor
from itertools import permutations

import pytest

from bayes_sym import read
from bayes_sym.kernel.context import initial
from bayes_sym.kernel.context.scope import ProofState

# A left side, its assumptions, and for each relation and right side whether the claim is proved.
PROBLEMS = [
    ("x", (), {"= x y/y": True, "= x y^2/y^2": True, "= x": True, "> x - y^2": False, "= sqrt(x^2)": False}),
    ("log(a b)", ("a > 0",), {"= log(a) + log(b)": True, "= log(a b c) - log(c)": False, "= log(abs(a b))": True}),
    ("abs(x)", (), {"= sqrt(x^2)": True, "= x": False, ">= x": True, "> x": False, "= x^2/abs(x)": True}),
    ("Gamma(a + 1)", ("a > 0",), {"= a Gamma(a)": True, "= a Gamma(a) Gamma(b)/Gamma(b)": True, "= Gamma(a)": False}),
    (
        "sum(x_i^2, i, 1, n)",
        ("n integer", "n >= 1"),
        {">= 0": True, "> 0": False, ">= n xbar^2": True, "= sum(x_j^2, j, 1, m)": False, "= n xbar^2": False},
    ),
]


@pytest.mark.slow
@pytest.mark.parametrize(("left", "assumptions", "expected"), PROBLEMS)
def test_proof_is_independent_of_the_previous_proof(left, assumptions, expected, prove_text):
    def summarize_proof(right, is_cache_cleared):
        if is_cache_cleared:
            initial._build_shared_scope.cache_clear()
        proof = prove_text(f"{left} {right}", *assumptions)
        return (proof.conditions, proof.lemmas, proof.is_partial, proof.build_steps()) if proof else None

    uncached = {right: summarize_proof(right, is_cache_cleared=True) for right in expected}
    assert {right: summary is not None for right, summary in uncached.items()} == expected
    for first, second in permutations(expected, 2):
        summarize_proof(first, is_cache_cleared=True)
        assert summarize_proof(second, is_cache_cleared=False) == uncached[second], (first, second)


def test_cache_key_includes_the_assumptions(prove_text):
    assert prove_text("sqrt(x^2) = x", "x > 0")
    assert not prove_text("sqrt(x^2) = x", "x < 0")
    assert not prove_text("sqrt(x^2) = x")


def test_domain_conditions_do_not_leak_into_the_next_proof(prove_text):
    assert prove_text("log(x y) = log(x) + log(y)", "x > 0")  # y > 0 wherever the left side is defined
    assert not prove_text("abs(y) = y", "x > 0")


def test_threads_share_no_forms():
    def get_left_form():
        left = read("(x^2 - 1)/(x + 1)")
        context = initial.InitialContext(12, (), left=initial.LeftSide(left, True))
        return initial.create_initial_scope(context)[0].state.left_forms[left]

    with ThreadPoolExecutor(1) as pool:
        assert get_left_form() is get_left_form() is not pool.submit(get_left_form).result()


def test_copy_of_proof_state_shares_no_container():
    state = ProofState()
    containers = {name: value for name, value in vars(state).items() if isinstance(value, list | set | dict)}
    assert containers and all(getattr(state.copy(), name) is not value for name, value in containers.items())
