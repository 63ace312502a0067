"""A proof without conditions is found for a true claim, and for neither a false nor a partly undefined one."""

import random
import re
from itertools import islice

import pytest

from bayes_sym import kernel, numeric, tactics
from bayes_sym.parsing import read_problem
from bayes_sym.runtime.timeouts import work_limit

COUNT = "n integer; n >= 1"
# Each is a claim and its assumptions, with ⟦true¦false or undefined⟧ alternatives.
CASES = [
    "a/b + a/b^2 = a (b + ⟦1¦2⟧)/b^2 | b > 0",
    "x/x = 1 | x ⟦>¦>=⟧ 0",
    "1 = x/x | ⟦x < 0¦y < 0⟧",
    "0 * (1/(1 - p)) = 0 | p ⟦<¦<=⟧ 1",
    "(n - x + b)/(n - x + b) = 1 | b > 0; ⟦x <= n¦n <= x⟧",
    "(a + b - 2)/(a + b - 2) = 1 | a > 1; b ⟦>= 1¦> 0⟧",
    "(n - x - y)/(n - x - y) = 1 | x < n; ⟦y <= 0¦y < n⟧",
    "x/x = 1 | x > m; m ⟦>= 0¦> -1⟧",
    "1/(p (1 - p)) = 1/(p ⟦-¦+⟧ p^2) | 0 < p < 1",
    "(2 - p)/(2 - p) = 1 | 0 < p < ⟦2¦3⟧",
    "(x^2 + y)/(x^2 + y) = 1 | y ⟦>¦>=⟧ 0",
    "1/(1 - e^(-a)) = exp(a)/(exp(a) - 1) | a ⟦>¦>=⟧ 0",
    "log(1 - r^k) = log(1 - r^k) | k > 0; ⟦0 < r < 1¦r > 1⟧",
    "(r^2 - 1)/(r^2 - 1) = 1 | ⟦r > 1¦r < 1⟧",
    "x^(-2) = 1/x^2 | x ⟦<¦<=⟧ 0",
    "log(a b) = log(a) + log(b) | ⟦a, b > 0¦a, b < 0⟧",
    "log((1 - p)/(1 - q)) = log(⟦1 - p¦p - 1⟧) - log(1 - q) | p, q < 1",
    "log(x^2) = 2 log(⟦-x¦x⟧) | x < 0",
    "log(12) = ⟦2¦3⟧ log(2) + log(3) | x > 0",
    "log(x, b) = log(x)/log(b) | x > 0; b ⟦> 1¦> 0⟧",
    "log(exp(a) b) = a + log(b) | b ⟦>¦>=⟧ 0",
    "exp(a + b/4) = e^a exp(b/⟦4¦2⟧) | b > 0",
    "exp(-x/(2 s)) = 1/exp(x/s)^(1/⟦2¦3⟧) | s > 0",
    "sqrt(x^2) = ⟦-¦⟧x | x < 0",
    "sqrt(p) sqrt(p (1 - p)) = p sqrt(1 ⟦-¦+⟧ p) | 0 < p < 1",
    "(m/x)^(a + 1) = m^a x^(-a) ⟦m/x¦x/m⟧ | m, x > 0",
    "(x^2)^a = x^(2 a) | x ⟦>¦<⟧ 0",
    "Gamma(a + 2) = a (a + ⟦1¦2⟧) Gamma(a) | a > 0",
    "Gamma(a - 1) = Gamma(a)/(a - 1) | a > ⟦1¦0⟧",
    "B(a + 1, b) = B(a, b) ⟦a¦b⟧/(a + b) | a, b > 0",
    "C(n, k) = n!/(k! (n - k)!) | n, k integer; 0 <= k; ⟦k <= n¦0 <= n⟧",
    "C(5, 2) = ⟦10¦20⟧ | x > 0",
    "Phi(z) = 1 ⟦-¦+⟧ Phi(-z) | z > 0",
    "atan(a - b) = ⟦-¦⟧atan(b - a) | a > 0",
    "2 cosh(x) = exp(x) ⟦+¦-⟧ exp(-x) | x > 0",
    f"sum((x_i - xbar)^2, i, 1, n) = sum(x_j^2, j, 1, n) - ⟦n¦⟧ xbar^2 | {COUNT}",
    f"sum(a x_i/(b v_i), i, 1, n) = a/b ⟦sum(x_i/v_i, i, 1, n)¦n xbar/vbar⟧ | {COUNT}; b, v_i > 0",
    f"sum(a/(x_i + b), i, 1, n) = a ⟦sum(1/(x_i + b), i, 1, n)¦n/(xbar + b)⟧ | {COUNT}; b, x_i > 0",
    f"sum(x_i, i, 1, n) = sum(x_i, i, 1, ⟦n¦m⟧) | {COUNT}; m integer; m >= 1",
    f"sum(x_i, i, ⟦1¦0⟧, n) = n xbar | {COUNT}",
    f"sum(⟦a¦i⟧, i, 1, n) = n ⟦a¦i⟧ | {COUNT}",
    f"sum(sum(x_⟦j¦i⟧ y_j, j, 1, n), i, 1, n) = n sum(x_j y_j, j, 1, n) | {COUNT}",
    "sum(a, i, 1, n) = n a | n integer; n >= ⟦1¦-1⟧",
    f"xbar/xbar = 1 | {COUNT}; x_i ⟦>¦>=⟧ 0",
    f"1/sum(log(x_i), i, 1, n) = -1/sum(log(1/x_i), i, 1, n) | {COUNT}; 0 < x_i < ⟦1¦2⟧",
    f"prod(p^x_i, i, 1, n) = p^(⟦n¦⟧ xbar) | {COUNT}; p > 0",
    "7/12 ⟦>=¦<=⟧ 0.5825 | x > 0",
    "x + 1 ⟦>=¦>⟧ 1 + x | x > 0",
]


def read_claim(text, assumptions):
    interpretation = read_problem([text], assumptions).interpretations[0]
    return interpretation.exprs[0], interpretation.assumptions


def is_proved_unconditionally(claim, assumptions):
    proof = tactics.prove(claim, assumptions)
    return isinstance(proof, kernel.Proof) and not proof.conditions and not proof.is_partial


@pytest.mark.parametrize("case", CASES)
@pytest.mark.parametrize("is_true", [True, False])
def test_only_the_true_case_is_proved_unconditionally(case, is_true):
    claim, assumptions = re.sub("⟦(.*?)¦(.*?)⟧", r"\1" if is_true else r"\2", case).split(" | ")
    assert is_proved_unconditionally(*read_claim(claim, assumptions.split("; "))) == is_true


BOUNDS = ["{} > 0", "{} > 0", "{} >= 0", "{} > 1", "0 < {} < 1", "0 < {} <= 1", "{} < 0", "{} < 2", "{} > b", "{} <= b"]
TEMPLATES = [
    *(
        "A + B",
        "A - B",
        "1 - A",
        "A - 1",
        "A*B",
        "A/B",
        "A^2",
        "A^(-1)",
        "A^B",
        "1 - A^B",
        "e^A - 1",
        "exp(A)",
        "log(A)",
        "sqrt(A)",
    ),
    *("Gamma(A)", "factorial(A)", "C(A, B)", "atan(A)", "log(A, B)", "sum(A, i, 1, n)", "prod(A, i, 1, n)"),
]
# Pairs that are equal only under a side condition, or not at all.
REWRITES = [
    *("log(A*B) = log(A) + log(B)", "log(A/B) = log(A) - log(B)", "log(A^2) = 2*log(A)", "exp(log(A)) = A"),
    *("sqrt(A^2) = A", "sqrt(A^2) = -A", "sqrt(A*B) = sqrt(A)*sqrt(B)", "sqrt(A)^3 = A*sqrt(A)", "A/A = 1"),
    *("(A*B)^a = A^a*B^a", "A^(B + 1) = A*A^B", "exp(A + B) = exp(A)*exp(B)", "Gamma(A + 1) = A*Gamma(A)"),
    *("sum(A + B, i, 1, n) = sum(A, i, 1, n) + sum(B, i, 1, n)", "sum(A*B, i, 1, n) = xbar*sum(B, i, 1, n)"),
    *("sum(A/B, i, 1, n) = sum(A, i, 1, n)/b", "log(prod(A, i, 1, n)) = sum(log(A), i, 1, n)", "A = B"),
]


def fill_template(rng, template, depth, is_indexed=False):
    """Return `template` with a random formula of at most `depth` levels for each of A and B."""
    is_indexed = is_indexed or ", i, " in template
    leaves = ["a", "b", "c", "n", "xbar", "1", "2", "1/2", *("x_i", "x_i", "y_i") * is_indexed]
    operands = {
        name: fill_template(rng, rng.choice(TEMPLATES), depth - 1, is_indexed)
        if depth and rng.random() < 0.6
        else rng.choice(leaves)
        for name in "AB"
    }
    return re.sub(r"\b[AB]\b", lambda match: f"({operands[match[0]]})", template)


def check_random_claim(seed):
    """Compare an unconditional proof with numeric values. Return whether there was one."""
    rng = random.Random(seed)
    bounds = [rng.choice(BOUNDS[:8] if name == "b" else BOUNDS).format(name) for name in ("a", "b", "c", "x_i", "y_i")]
    text = fill_template(rng, rng.choice(REWRITES), 2)
    claim, assumptions = read_claim(text, [*COUNT.split("; "), *bounds])
    is_proved = False
    with work_limit(300):
        is_proved = is_proved_unconditionally(claim, assumptions)
    for point in islice(numeric.sample_points([claim], assumptions), 7) if is_proved else ():
        try:
            assert numeric.compare(claim, point, digits=12, cap=50).holds is not False, (text, bounds)
        except numeric.UnknownValueError:  # an overflow; `UndefinedError` fails the test
            continue
    return is_proved


@pytest.mark.slow
def test_random_proofs_agree_with_numeric_values():
    assert sum(map(check_random_claim, range(80))) > 20
