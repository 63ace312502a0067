"""Marking answers that are vectors or matrices."""

import json
from pathlib import Path

import pytest

from bayes_sym import InputError, check

CASES = [
    json.loads(line) for line in (Path(__file__).parents[2] / "cases/matrices/answers.jsonl").open(encoding="utf-8")
]
LEAST_SQUARES = "(X^T X)^{-1} X^T y"
DESIGN = ["X matrix(n, m)", "X full column rank", "y vector(n)"]


@pytest.mark.slow
@pytest.mark.parametrize("case", CASES, ids=lambda case: case["id"])
def test_labelled_answer(case):
    assert check(case["reference"], case["answer"], case["assume"]).mark == case["expect"]


@pytest.mark.parametrize(
    ("answer", "diagnosis"),
    [
        ("X' (X'X)^-1 y", "commuted factors"),
        ("(X'X)^-1 X y", "transpose"),
        ("X'X X'y", "inverse"),
        ("solve(t(X) * X) %*% t(X) %*% y", "elementwise operation"),
        ("-inv(X'X) X'y", "sign"),
        (r"\frac{X^T y}{X^T X}", "shape"),
    ],
)
def test_diagnosis(answer, diagnosis):
    result = check(LEAST_SQUARES, answer, DESIGN)
    assert (result.mark, result.diagnosis) == ("incorrect", diagnosis)


def test_hints_do_not_quote_the_reference():
    result = check(LEAST_SQUARES, "X'X X'y", DESIGN, hints_only=True)
    assert "inverse" in result.feedback
    assert "^(-1)" not in result.feedback and "should be" not in result.feedback and result.witness is None


@pytest.mark.parametrize(
    ("reference", "answer", "mark"),
    [
        (LEAST_SQUARES, "np.linalg.solve(X.T @ X, X.T @ y)", "correct"),
        (LEAST_SQUARES, "y (X'X)^-1 X'", "incorrect"),
        (LEAST_SQUARES, "X^-1 y", "undecided"),  # right if X is square, which the key leaves open
        (LEAST_SQUARES, "inv(X'X) X' Y", "undecided"),
        ("(A + A^T) x", "2 A x", "undecided"),  # right if A is symmetric
        (r"\ln|\sigma^2 I + X X^T|", r"\ln|\sigma^2 I + X^T X|", "incorrect"),
        ("[[1/3, 2/3], [0, 1]]", "[[0.333, 0.667], [0, 1]]", "correct"),
        ("[[1, 2], [0, 3]]/3", "[[0.333, 0.667], [0, 1]]", "correct"),
        ("[[1/3, 2/3], [0, 1]]", "[[1/3, 0], [2/3, 1]]", "incorrect"),
        ("X^T (y - X (X^T X)^{-1} X^T y)", "0", "correct"),
    ],
)
def test_without_declarations(reference, answer, mark):
    assert check(reference, answer).mark == mark


def test_a_reference_with_a_shape_error_is_the_fault_of_the_key():
    with pytest.raises(InputError, match="reference has a shape error"):
        check("X y", "X y", DESIGN)


@pytest.mark.parametrize(
    ("reference", "answer"), [("A B", r"\mathbf{BA}"), ("x/n", r"\mathbf{x/n}"), ("X^2 + 1", r"1 + \mathbf{X}^2")]
)
def test_bold_for_emphasis_never_costs_a_mark(reference, answer):
    assert check(reference, answer).mark in ("correct", "undecided")
