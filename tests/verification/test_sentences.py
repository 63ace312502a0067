"""Claims that are written as sentences, with their conditions in words."""

import pytest

from bayes_sym import Unreadable, prove


@pytest.mark.parametrize(
    ("claim", "near_miss"),
    [
        (r"\sqrt{x^2} = x \text{ for } x > 0", r"\sqrt{x^2} = x \text{ for } x < 1"),
        ("sum(r^k, k, 0, inf) = 1/(1 - r) if |r| < 1", "sum(r^k, k, 0, inf) = 1/(1 - r) if r < 1"),
        (r"x^2 < x, \quad 0 < x < 1.", r"x^2 < x, \quad 0 < x < 2."),
        (r"x^2 < 1 \qquad (|x| < 1)", r"x^2 < 1 \qquad (x < 1)"),
        (r"|a| = 1 a \quad (a > 0)", r"|a| = 1 a \quad (a < 1)"),
        ("For all x > 1, x^2 > x", "Let x > 0. Then x^2 > x"),
        ("k^2 <= n^2 for k = 0, 1, ..., n", "k^2 < n^2 for k = 0, 1, ..., n"),
        ("If x > 1, then x^2 > 1", "If x^2 > 1, then x > 1"),
        (r"x > 1 \implies x^2 > 1", r"x^2 > 1 \implies x > 1"),
        (r"\forall x > 0: x + 1/x \ge 2", r"\forall x > 0: x + 1/x > 2"),
        ("floor(n) = n for all integers n", "floor(n) = n for all n"),
        ("diff(x^2, x) = 4 at x = 2", "diff(x^2, x) = 0 at x = 2"),
        ("E[XY] = E[X] E[Y] if X and Y are independent", "E[XY] = 0 if X and Y are independent"),
        (r"(1 + 1/n)^n \to e \text{ as } n \to \infty", r"(1 + 1/n)^n \to 1 \text{ as } n \to \infty"),
        (r"(A \cup B)^c = A^c \cap B^c", r"(A \cup B)^c = A^c \cup B^c"),
        (r"A \cap B \subseteq A", r"A \subseteq A \cap B"),
        (r"\begin{align} 2(a + b) &= a + b + a + b \\ &= 2a + 2b \label{k} \end{align}", r"\[ 2(a + b) = 2a + b. \]"),
        ("1 + 3 + ... + (2n - 1) = n^2", "1 + 3 + ... + (2n + 1) = n^2"),
        ("1 + r + ... + r^n = (1 - r^(n + 1))/(1 - r)", "1 + r + ... + r^n = (1 - r^n)/(1 - r)"),
        ("|x| = x if x > 0 else -x", "|x| = x if x > 1 else -x"),
    ],
)
def test_sentence_is_proved_and_its_near_miss_refuted(claim, near_miss):
    assert prove(claim).verdict == "proved"
    assert prove(near_miss).verdict == "refuted"


def test_stated_condition_is_reported():
    assert prove("sqrt(x^2) = x for x > 0").as_json()["conditions"] == ["x > 0"]


@pytest.mark.parametrize(
    "claim",
    [
        "x^2 > 1 only if x > 1",
        "x^2 > 1 if and only if x > 1",
        r"x^2 > 1 \text{ iff } x > 1",
        "x^2 > 1 <=> x > 1",
        r"x = 1 \text{ or } x = 2",
        "x^2 = 2 for some x > 0",
        r"2^n > n^2 \text{ for large } n",
        "x = y, y = x",
        "a < b, b < c",
        "1 + 1/2 + ... + 1/2^n < 2",
        "x + 1 > x, x^2 > 0",
        "1 + 2 + 5 + ... + (2n - 1) = n^2",
    ],
)
def test_other_sentence_is_refused(claim):
    with pytest.raises(Unreadable):
        prove(claim)


@pytest.mark.parametrize(("claim", "is_rounded"), [("Phi(1.96) = 0.975", True), ("Phi(1.96) = 0.977", False)])
def test_refuted_equation_mentions_rounding(claim, is_rounded):
    result = prove(claim)
    assert result.verdict == "refuted" and ("write ≈" in result.reason) == is_rounded
