"""Witnesses, conflicts and singular points in the scalar theory."""

import pytest

from bayes_sym import numeric, prove, read, tactics
from bayes_sym.verification import CONFIRMED


@pytest.mark.parametrize(
    ("claim", "assume", "sentence"),
    [
        (
            "x/n = (x+1)/(n+2)",
            ["n, x integer", "0 <= x <= n"],
            "At n = 3, x = 1, the left side is 1/3 and the right side is 2/5.",
        ),
        ("p(1-p) < 1/4", ["0 < p < 1"], "At p = 1/2, both sides are 1/4."),
        (
            "sum(C(n, k), k, 0, 4) = 2^n",
            ["n integer", "n >= 1"],
            "At n = 5, the left side is 31 and the right side is 32.",
        ),
        ("Gamma(201) + 1/2 = 200!", [], "they differ by 0.5."),
        ("argmax(-3t^4 + 4t^3 + 12t^2, t) = -1", [], "The objective is 5 at t = -1, but 32 at 2."),
        ("log(x^2) = 2 log(x)", [], "At x = -1, the left side is 0, but the right side is undefined"),
        ("sum(r^k, k, 0, inf) = 1/(1-r)", ["r > 0"], "At r = 1, the left side has no value"),
    ],
)
def test_witnesses_are_simple(claim, assume, sentence):
    assert sentence in prove(claim, assume).witness.sentence


def test_witness_lies_in_the_failing_interval():
    result = prove("abs((t - 0.4141)(t - 0.4142)) = (t - 0.4141)(t - 0.4142)", "0 < t < 1")
    point = {name.name: value for name, value in result.witness.point}
    assert numeric.evaluate_assumption(read("0.4141 < t < 0.4142"), point)


def test_proof_that_fails_the_cross_check_is_undecided(monkeypatch):
    proof = tactics.prove(read("1 = 1"), ())
    monkeypatch.setattr(tactics, "prove", lambda *_, **__: proof)
    result = prove("integral(exp(-t), t, 0, inf) = 2")
    assert result.verdict == "undecided" and "conflict" in result.reason


@pytest.mark.parametrize(
    ("coefficient", "closed_range", "open_range"),
    [
        ("u + w", "u >= 0; 0 <= w <= 1", "u > 0; 0 <= w <= 1"),
        ("u + w + v - 7", "u, w >= 0; v >= 7", "u, w >= 0; v > 7"),
        ("u^2 + w^2", "u, w real", "u != 0"),
    ],
)
def test_failure_at_a_corner_of_the_domain_is_refuted(coefficient, closed_range, open_range):
    claim = f"limit((y - x)/(({coefficient}) t + 1), t, inf) = 0"
    assert prove(claim, closed_range.split("; ")).verdict == "refuted"
    assert prove(claim, open_range.split("; ")).verdict == "proved"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("claim", "assume"),
    [
        ("integral(t b exp(-b t), t, 0, inf) = 1/b", ["b >= 0"]),
        ("integral((b - 2) exp(-(b - 2) t) t^2, t, 0, inf) = 2/(b - 2)^2", ["b >= 2"]),
        ("sign(t - 7) = (t - 7)/abs(t - 7)", []),
        ("sum(y_i, i, 1, n) = sum(1/y_i^2, i, 1, n)", ["y_i in {0,1}", "n positive integer"]),
    ],
)
def test_nonremovable_singularity_of_the_right_side_refutes(claim, assume):
    result = prove(claim, assume)
    assert (result.verdict, result.witness.kind) == ("refuted", "undefined")


@pytest.mark.parametrize(
    ("claim", "assume"),
    [
        ("integral(t b exp(-b t), t, 0, inf) = 1/b", ["b > 0"]),
        ("integral(exp(b t), t, 0, 1) = (exp(b) - 1)/b", []),
        ("sum(r^k, k, 0, n) = (1 - r^(n + 1))/(1 - r)", ["n >= 0"]),
        ("abs(t) = t^2/abs(t)", []),
        ("t^(1/50) = exp(log(t)/50)", ["t >= 0"]),
    ],
)
def test_removable_or_excluded_singularity_is_tolerated(claim, assume):
    assert prove(claim, assume).verdict in CONFIRMED


@pytest.mark.slow
def test_region_that_cannot_be_evaluated_prevents_checked():
    vanishing = "log(sqrt(t + 4) + 2) + log(sqrt(t + 4) - 2) - log(t) + max(b, 0)"  # zero for b <= 0
    assert prove(f"2 = integral(({vanishing})/({vanishing}), t, 1, 3)").verdict not in CONFIRMED
