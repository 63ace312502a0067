"""The matrix kernel alone, without the numeric check that would hide a false proof."""

import json
from pathlib import Path

import pytest

from bayes_sym import kernel, tactics
from bayes_sym.kernel.theories.matrices.algebra import create_constant
from bayes_sym.kernel.theories.matrices.checker import Summand
from bayes_sym.parsing import read_problem
from bayes_sym.tactics.matrices import find_certificate

ROOT = Path(__file__).parents[3]
CASES = [
    json.loads(line)
    for path in sorted(ROOT.glob("tests/cases/matrices/*claims.jsonl"))
    for line in path.open(encoding="utf-8")
]
ASSUMPTIONS = ["A, B, P, Q matrix(n, n)", "X matrix(n, m)", "x, y vector(n)", "P positive definite", "Q orthogonal"]


def parse_claim(text, assumptions=ASSUMPTIONS):
    interpretation = read_problem([text], assumptions).interpretations[0]
    return interpretation.exprs[0], interpretation.assumptions


@pytest.mark.slow
@pytest.mark.parametrize("case", [case for case in CASES if not case["truth"]], ids=lambda case: case["claim"][:40])
def test_no_near_miss_is_proved(case):
    assert not tactics.prove(*parse_claim(case["claim"], case["assume"]))


@pytest.mark.parametrize(
    ("true_claim", "near_miss"),
    [
        ("det(Q)^2 = 1", "det(Q) = 1"),
        ("det(I + X X') = det(I + X' X)", "det(2 I + X X') = det(2 I + X' X)"),
        ("det(A B) = det(B A)", "det(X X') = det(X' X)"),
        ("x' P x >= 0", "x' P x > 0"),
        ("x' A' A x >= 0", "x' A A x >= 0"),
        ("(x'y)^2 <= (x'x) (y'y)", "(x' A y)^2 <= (x' A x) (y' A y)"),
        ("0 = log(det(P)) - log(det(P))", "0 = log(det(A)) - log(det(A))"),
        ("argmin(x' P x - 2 y' P x, x) = y", "argmax(x' P x - 2 y' P x, x) = y"),
        ("argmin(x' P x, x) = 0", "argmin(x' P x + (x'x)^2 - 9 (y'x)^2, x) = 0"),
        ("argmin(x' P x, x) = 0", "argmin(x' P x + log(1 + y'x) - log(1 + y'x), x) = 0"),
        ("integral(x exp(-x' P x), x, -inf, inf) = 0", "integral(x exp(-x' X X' x), x, -inf, inf) = 0"),
        ("grad(tr(A' A), A) = 2 A", "grad(tr(Q' Q), Q) = 0"),
        ("sum(x_i y_i, i, 1, n) = x' y", "sum(x_i y_i, i, 1, m) = x' y"),
    ],
)
def test_rule_and_near_miss(true_claim, near_miss):
    assert tactics.prove(*parse_claim(true_claim))
    assert not tactics.prove(*parse_claim(near_miss))


def test_an_inverse_that_the_assumptions_do_not_give_is_a_condition():
    assert len(tactics.prove(*parse_claim("inv(X'X) X' = X' inv(X X')")).conditions) == 2
    assert not tactics.prove(*parse_claim("inv(P + X X') (P + X X') = I")).conditions


def test_a_corrupted_certificate_is_rejected():
    claim, assumptions = parse_claim("inv(A) - inv(B) = inv(A) (B - A) inv(B)")
    certificate = find_certificate(claim, assumptions)
    assert kernel.prove_by_certificate("matrices", claim, assumptions, certificate)
    (first, *others), one = certificate.reductions[0], create_constant(1)
    for reduction in (
        others,
        [first._replace(coefficient=first.coefficient * 2), *others],
        [Summand(one, (), 99, ())],
        [Summand(one, (99,), 0, ())],
    ):
        corrupted = certificate._replace(reductions=(tuple(reduction),))
        assert not kernel.prove_by_certificate("matrices", claim, assumptions, corrupted)
    false_claim, _ = parse_claim("inv(A) - inv(B) = inv(A) (A - B) inv(B)")
    assert not kernel.prove_by_certificate("matrices", false_claim, assumptions, certificate)


def test_a_wrong_identity_between_determinants_is_rejected():
    certificate = find_certificate(*parse_claim("det(I + A B) = det(I + B A)"))
    assert certificate.determinant_identities
    assert not kernel.prove_by_certificate("matrices", *parse_claim("det(I + A B) = det(I + B' A)"), certificate)
