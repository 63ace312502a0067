"""Each rule for expansions under an expectation, with a true case and false near misses."""

import pytest

from bayes_sym import read, tactics
from bayes_sym.kernel.limit_rules import instantiate_sequences, prove_dominated_convergence, prove_taylor_bound
from bayes_sym.parsing import read_assumptions
from bayes_sym.tactics.search import STANDARD_TACTICS

MOMENTS = ["Z random", "E[Z^2] = 1"]


def prove(claim, assume=(), **options):
    proof = tactics.prove(read(claim, assume, **options), read_assumptions(assume, **options))
    assert proof, proof
    return proof


@pytest.mark.parametrize(
    ("claim", "is_true"),
    [
        ("|cos(x) - 1| <= x^2/2", True),
        ("|cos(x) - 1| <= x^2/3", False),
        ("|sin(x)| <= x^2/2", False),
        ("|cos(x)| <= x^2/2", False),
        ("|cos(x) - 1| <= x^4/2", False),
        ("|exp(x) - 1 - x| <= x^2/2", False),
    ],
)
def test_taylor_bound(claim, is_true):
    assert bool(prove_taylor_bound(read(claim), read("x"), STANDARD_TACTICS)) == is_true


@pytest.mark.parametrize(
    ("bound", "mean", "assume", "is_proved"),
    [
        ("Z^2", "E[Z^2] = 1", ["n >= 1"], True),
        ("Z^4", "E[Z^2] = 1", ["n >= 1", "Z^2 >= 1", "Z^4 >= Z^2"], False),
        ("Z^2", "E[Z^2] = E[Z^2]", ["n >= 1"], False),
        ("Z^2/n", "E[Z^2/n] = 1/n", ["n >= 1"], False),
        ("Z^2", "E[Z^2] = 1", ["n >= 1", "Z > 0"], False),
    ],
)
def test_dominated_convergence(bound, mean, assume, is_proved):
    assumptions = [*MOMENTS, "n >= 1", "n constant"]
    premises = prove("limit(Z^2/n, n, inf) = 0"), prove(f"|Z^2/n| <= {bound}", assume), prove(mean, assumptions)
    assert bool(prove_dominated_convergence(*premises, read_assumptions(assumptions))) == is_proved


@pytest.mark.parametrize(("term", "limit", "is_proved"), [("1/n", "0", True), ("1 + 1/n", "1", False)])
def test_a_sequence_is_replaced_only_by_a_formula_with_its_limit(term, limit, is_proved):
    general = prove("limit(1 + 2 u_n, n, inf) = 1", ["n integer", "limit(u_n, n, inf) = 0"], sequences=["u"])
    premise = prove(f"limit({term}, n, inf) = {limit}")
    assert (
        bool(instantiate_sequences(general, {"u": read(term)}, read("n"), read_assumptions("n integer"), [premise]))
        == is_proved
    )
