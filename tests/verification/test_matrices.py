"""Claims about matrices, from text to verdict."""

import json
from pathlib import Path

import numpy
import pytest

from bayes_sym import InputError, prove

CASE_DIRECTORY = Path(__file__).parents[1] / "cases/matrices"
SQUARE = ["A, B matrix(n, n)"]


def load_labelled_claims():
    lines = [
        line
        for name in ("claims", "further_claims")
        for line in (CASE_DIRECTORY / f"{name}.jsonl").open(encoding="utf-8")
    ]
    cases = [
        (case["claim"], case["assume"], "proved" if case["truth"] else "refuted") for case in map(json.loads, lines)
    ]
    assumptions = []
    for line in Path(__file__).with_name("matrix_claims.txt").read_text("utf-8").splitlines():
        if line.startswith("@"):
            assumptions = [text for text in line[2:].split("; ") if text]
        elif line and not line.startswith("#"):
            verdict, claim = line.split(" ", 1)
            cases.append((claim, assumptions, verdict))
    return cases


@pytest.mark.slow
@pytest.mark.parametrize(("claim", "assumptions", "expected"), load_labelled_claims())
def test_verdict(claim, assumptions, expected):
    if expected == "invalid":
        with pytest.raises(InputError):
            prove(claim, assumptions)
    else:
        assert prove(claim, assumptions).verdict == expected


def test_a_witness_has_small_integer_matrices_and_the_values_of_both_sides():
    witness = prove("AB = BA", SQUARE).as_json()["witness"]
    first, second = (numpy.array(json.loads(witness["point"][name])) for name in "AB")
    assert max(abs(first).max(), abs(second).max()) <= 3
    assert json.loads(witness["left"]) == (first @ second).tolist() != json.loads(witness["right"])
    assert json.loads(witness["right"]) == (second @ first).tolist()


def test_a_shape_error_names_both_shapes():
    assumptions = ["X matrix(n, m)", "y vector(n)"]
    assert "X is n×m and y is n×1" in prove("X' y = X y", assumptions).reason
    with pytest.raises(InputError, match="left side.*X is n×m and y is n×1"):
        prove("X y = X' y", assumptions)


def test_inferred_shapes_and_conditions_are_stated():
    result = prove("(X^T X)^{-1} X^T X w = w").as_json()
    assert (result["verdict"], result["conditions"]) == ("proved", ["X^T*X invertible"])
    assert result["inferred"] == ["X matrix(n, m)", "w vector(m)"]


def test_a_refutation_names_the_symmetry_that_would_repair_it():
    assert prove("tr(A B) = tr(A' B)", SQUARE).as_json()["holds_if"] in (["A symmetric"], ["B symmetric"])


def test_a_letter_that_may_be_a_size_is_not_guessed():
    assert prove("tr(X (X^T X)^{-1} X^T) = m").verdict == "undecided"
    assert prove("ln|a I + X X^T| + m ln a = ln|a I + X^T X| + n ln a", "a > 0").verdict == "undecided"


@pytest.mark.parametrize(
    ("claim", "assumptions"),
    [
        ("A B = B A", ["A, B matrix(10^9, 10^9)"]),
        ("A^1000000000 = A A^999999999", SQUARE),
        ("((A^60)^60)^60 = ((A^60)^60)^60 + 0 B", SQUARE),
        ("(A + B)^40 = (B + A)^40", SQUARE),
        ("AB " * 1500 + "= A " + "BA " * 1499 + "B", SQUARE),
    ],
    ids=["size", "exponent", "nested exponents", "expansion", "word"],
)
@pytest.mark.slow
def test_huge_input_gets_no_wrong_verdict(claim, assumptions):
    assert prove(claim, assumptions, timeout=2).verdict in ("undecided", "checked")
