"""The rules of probability without the numeric check: each has a true case and a false near miss."""

from fractions import Fraction

import pytest

from bayes_sym import kernel
from bayes_sym.core.expr import call, symbol
from bayes_sym.kernel.theories.probability.certificates import Certificate, Term
from bayes_sym.kernel.theories.probability.lemmas import ARGUMENT, Instance
from bayes_sym.parsing import read_problem
from bayes_sym.tactics.probability import find_certificate

MARKOV_CHAIN = "x independent of z given y"


def prove_text(claim, assumptions="", certificate=None):
    problem = read_problem((claim,), [text for text in assumptions.split("; ") if text])
    (parsed,), context, _ = problem.interpretations[0]
    return kernel.prove_by_certificate("probability", parsed, context, certificate or find_certificate(parsed, context))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("true_claim", "false_claim", "assumptions"),
    [
        ("P(A^c | B) = 1 - P(A | B)", "P(A | B^c) = 1 - P(A | B)", ""),
        (r"\sum_x p(x | y) = 1", r"\sum_y p(x | y) = 1", ""),
        (r"\sum_y p(x, y) = p(x)", r"\sum_x p(x | y) p(y) = p(x)", ""),
        (r"\sum_y p(z | y) p(y | x) = p(z | x)", "p(z | x) = p(z)", MARKOV_CHAIN),
        ("p(x, y) = p(x) p(y)", "p(x, y | z) = p(x | z) p(y | z)", "x, y independent"),
        ("p(x, y) = p(x) p(y)", "q(x, y) = q(x) q(y)", "x, y independent; q density"),
        ("p(x | y, z) = p(x)", "p(y | x, z) = p(y)", "x independent of y; " + MARKOV_CHAIN),
        ("P(A, B) = P(A) P(B)", "P(A, B, C) = P(A) P(B) P(C)", "A, B, C pairwise independent events"),
        ("P(A | B, C) = P(A | C)", "P(A | B, C^c) = P(A | C^c)", "A, B, C events; A independent of B given C"),
        ("P(A ∪ B | C) = P(A | C) + P(B | C)", "P(A ∪ C) = P(A) + P(C)", "A, B disjoint"),
        ("P(X > b, X > a) = P(X > b)", "P(X >= b, X > a) = P(X >= b)", "a <= b"),
        ("P(X >= t) = P(X > t)", "P(Y >= t) = P(Y > t)", "X continuous"),
        ("E[Y E[X | Y]] = E[X Y]", "E[X E[X | Y]] = E[X^2]", ""),
        ("E[X^2] = E[Y^2]", "E[X Z] = E[Y Z]", "X, Y iid"),
        ("E[X_1 X_2] = E[X_1]^2", "E[X_i X_j] = E[X_1]^2", "X_i iid"),
        ("Cov(X_1, Xbar) = Var(X_1)/n", "Cov(X_{n+1}, Xbar) = Var(X_1)/n", "X_i iid"),
        (r"Var(\sum X_i) = \sum Var(X_i)", r"Var(\sum X_i) = n Var(X_1)", "X_i independent"),
        ("E[X Y] = 0", "E[X Y^2] = 0", "E[Y | X] = 0"),
        ("E[sqrt(X^2)^2] = E[X^2]", "E[X] = E[sqrt(X)^2]", ""),
        (r"p(x | y) \propto p(x, y)", r"p(x | y) \propto p(y | x)", ""),
        ("H(X) >= 0", "H(Y) >= 0", "X discrete; Y continuous"),
        ("p(x) <= 1", "p(y) <= 1", "x discrete; y continuous"),
        ("KL(q(x) || p(x)) >= 0", "KL(q(x) || 2 p(x)) >= 0", ""),
        ("I(X; Y) >= 0", "I(X; Y) > 0", ""),
        ("P(X >= a) <= E[X]/a", "P(Y >= a) <= E[Y]/a", "X >= 0; a > 0"),
        ("P(abs(X - E[X]) >= a) <= Var(X)/a^2", "P(abs(X - E[X]) >= b) <= Var(X)/b^2", "a > 0"),
        ("E[1/X] >= 1/E[X]", "E[1/Y^2] >= 1/E[Y]^2", "X > 0"),
        ("E[X^3] >= E[X]^3", "E[-sqrt(Y^2)] >= -sqrt(E[Y]^2)", "X > 0"),
        ("E[X Y]^2 <= E[X^2] E[Y^2]", "E[X Y] <= E[X^2] E[Y^2]", ""),
        ("Cov(X, Y) <= sqrt(Var(X) Var(Y))", "sqrt(Var(X) Var(Y)) <= Cov(X, Y)", ""),
        ("P(A) / (1 - P(B)) >= 0", "P(A) / (P(A) - P(B)) >= 0", ""),
        (r"P(\bigcup_i A_i) <= \sum P(A_i)", r"P(\bigcup_i A_i) >= \sum P(A_i)", ""),
    ],
)
def test_rule_proves_its_case_and_not_the_near_miss(true_claim, false_claim, assumptions):
    assert prove_text(true_claim, assumptions)
    assert not prove_text(false_claim, assumptions)


MEAN = call("E", symbol("X"))


@pytest.mark.parametrize(
    ("claim", "term"),
    [
        ("E[X] >= 0", Term(Fraction(1), (Instance("monotonicity", (MEAN,)),))),
        ("Var(X) <= 0", Term(Fraction(-1), (Instance("monotonicity", (call("Var", symbol("X")),)),))),
        ("E[X^3] >= E[X]^3", Term(Fraction(1), (Instance("jensen", (ARGUMENT**3, MEAN)),))),
    ],
)
def test_forged_certificate_is_rejected(claim, term):
    assert not prove_text(claim, certificate=Certificate((term,)))
