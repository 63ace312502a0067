"""Claims about arbitrary events, densities and random variables, from text to verdict and witness."""

import pickle
from fractions import Fraction
from pathlib import Path

import pytest

from bayes_sym import prove
from bayes_sym.printing import assumptions_to_text
from bayes_sym.runtime.errors import InputError

LINES = Path(__file__).with_name("claims.txt").read_text("utf-8").splitlines()[1:]


@pytest.mark.slow
@pytest.mark.parametrize("line", LINES)
def test_claim_gets_its_verdict(line):
    expected, claim, *assumptions = line.split(" ;; ")
    assert prove(claim, assumptions).verdict == expected


@pytest.mark.slow
def test_assumed_moments_are_met_exactly():
    assumptions = ["Var(X) = 4", "Var(Y) = 9", "Cov(X, Y) = 2"]
    assert prove("Var(X + Y) = 17", assumptions).verdict == "proved"
    assert prove("Var(X + Y) = 13", assumptions).witness.left == "17"


def test_witness_table_gives_both_sides():
    witness = prove("P(A | B) = P(B | A)").witness
    (table,) = witness.tables
    masses = dict(table.rows)
    both = masses[True, True]
    assert sum(masses.values()) == 1
    assert Fraction(witness.left) == both / (both + masses[False, True])
    assert Fraction(witness.right) == both / (both + masses[True, False]) != Fraction(witness.left)


def test_witness_table_is_drawn_in_every_format():
    result = pickle.loads(pickle.dumps(prove("P(A | B) = P(B | A)")))
    masses = [str(mass) for _, mass in result.witness.tables[0].rows]
    assert [line.split()[2:] for line in str(result).splitlines() if line.startswith("  A")] == [masses[:2], masses[2:]]
    assert f"<td>{masses[0]}</td><td>{masses[1]}</td>" in result._repr_html_()
    assert r"\begin{array}{l|cc} P & B & B^c" in result._repr_latex_()
    assert [row["probability"] for row in result.as_json()["witness"]["tables"][0]["rows"]] == masses


def test_result_states_inferences_conditions_and_lemmas():
    result = prove("P(A | B) = P(B | A) P(A)/P(B)")
    assert assumptions_to_text(result.inferred) == ("A, B events",)
    assert set(assumptions_to_text(result.conditions)) == {"P(A) > 0", "P(B) > 0"}
    assert "markov" in prove("P(X >= a) <= E[X]/a", ["X >= 0", "a > 0"]).lemmas
    assert "gibbs" in prove("KL(p || q) >= 0").lemmas


def test_refutation_names_the_missing_independence():
    assert assumptions_to_text(prove("p(x | y, z) = p(x | y)").holds_if) == ("x independent of z given y",)
    assert prove("P(A | B) = P(B | A)").holds_if == ()


@pytest.mark.parametrize(
    ("claim", "assumptions", "message"),
    [
        ("P(C | A, B) = P(C)", ["A, B disjoint"], "undefined"),
        (r"p(x) = \sum_{y \in A} p(x, y)", [], "runs over"),
        ("E[X] = 0", ["X independent"], "at least two"),
        ("P(A ∪) = 0", [], "expected an event"),
    ],
)
def test_invalid_input_is_an_error(claim, assumptions, message):
    with pytest.raises(InputError, match=message):
        prove(claim, assumptions)


def test_witness_is_shrunk_to_a_fair_coin():
    witness = prove("Cov(X, Y) <= Var(X) Var(Y)").witness
    assert (witness.left, witness.right) == ("1/4", "1/16")
    assert sorted(probability for _, probability in witness.tables[0].rows) == [0, 0, Fraction(1, 2), Fraction(1, 2)]


@pytest.mark.parametrize("claim", [r"P(A) = \sum_{i=1}^n P(A|B_i) P(B_i)", "P(A) = P(A, H_0) + P(A, H_1)"])
def test_refutation_names_the_missing_partition(claim):
    result = prove(claim)
    assert result.verdict == "refuted"
    assert result.holds_if
    assert prove(claim, assumptions_to_text(result.holds_if)).verdict == "proved"


def test_refutation_states_the_parameterization():
    assert "Gamma(shape, rate)" in prove("E[X] = a b", "X ~ Gamma(a, b)").reason
