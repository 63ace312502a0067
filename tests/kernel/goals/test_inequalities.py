"""Named inequalities and monotonicity prove true claims, and no plan proves a false one."""

import pytest

from bayes_sym import prove, read, tactics
from bayes_sym.core import ops
from bayes_sym.core.expr import ONE, ZERO, Expr
from bayes_sym.kernel.goals.inequalities import LemmaPlan
from bayes_sym.kernel.goals.inequality_lemmas import ARGUMENT, INDEX
from bayes_sym.kernel.prover import prove_by_plans
from bayes_sym.parsing import read_problem

# The lemma, a claim with a placeholder, its true and its false filling, and the assumptions.
CASES = [
    ("mean-value", "tanh(x) {} x", "<", ">", "x > 0"),
    ("mean-value", "exp(x) >= 1 + x + x^2/2 + {}", "x^3/6", "0", ""),
    ("mean-value", "cosh(x) <= exp(x^2/{})", "2", "3", ""),
    ("mean-value", "1 - Phi(t) <= phi(t)/({})", "t", "t + 1/t", "t > 0"),
    ("mean-value", "sin(x) {} x", "<=", "<", "x >= 0"),
    ("jensen-for-sums", "prod(a_i, i, 1, n)^(1/n) {} abar", "<=", "<", "a_i > 0; n >= 1"),
    ("jensen-for-sums", "-sum(p_i log(p_i), i, 1, n) <= log({})", "n", "n/2", "p_i > 0; sum(p_i) = 1"),
    ("jensen-for-sums", "sum(x_i^{0}, i, 1, n)/n >= xbar^{0}", "3", "(1/3)", "x_i > 0; n >= 1"),
    ("cauchy-schwarz", "sum(sqrt(p_i q_i), i, 1, n) {} 1", "<=", "<", "p_i, q_i > 0; sum(p_i) = 1; sum(q_i) = 1"),
    ("am-gm", "(a b c)^(1/3) <= (a + b + c)/{}", "3", "4", "a, b, c > 0"),
    ("stirling-bounds", "psi(x) < log(x) - 1/({} x)", "2", "1", "x > 0"),
    ("stirling-bounds", "n! {} sqrt(2 pi n) (n/e)^n", ">", "<", "n > 0"),
    ("binomial-theorem", "C(n, k) <= (n/k)^k (n/(n - k))^(n - k)/{}", "1", "3", "n, k integer; 0 < k < n"),
]


def read_claim(text, assumptions):
    interpretation = read_problem([text], assumptions.split("; ") if assumptions else ()).interpretations[0]
    return interpretation.exprs[0], interpretation.assumptions


@pytest.mark.slow
@pytest.mark.parametrize(("lemma", "template", "true", "false", "assumptions"), CASES)
def test_true_inequality_is_proved_by_its_lemma(lemma, template, true, false, assumptions):
    proof = tactics.prove_inequality(*read_claim(template.format(true), assumptions))
    assert lemma in proof.lemmas
    assert proof.build_steps()[-1].rule == lemma


@pytest.mark.slow
@pytest.mark.parametrize(("lemma", "template", "true", "false", "assumptions"), CASES)
def test_near_miss_is_not_proved(lemma, template, true, false, assumptions):
    assert not tactics.prove_inequality(*read_claim(template.format(false), assumptions))
    assert (
        prove(template.format(false), assumptions.split("; ") if assumptions else (), timeout=60).verdict == "refuted"
    )


@pytest.mark.parametrize("infimum", [ZERO, ARGUMENT])
def test_plan_with_a_function_that_is_not_convex_is_rejected(infimum):
    claim, assumptions = read_claim("sum(x_i^3, i, 1, n)/n >= xbar^3", "n >= 1")
    bounds = (ONE, read("n"))
    parameters = (ARGUMENT**3, ONE, Expr(ops.INDEX, (INDEX,), "x"), *bounds, infimum)
    assert not prove_by_plans(claim, assumptions, [LemmaPlan("jensen-for-sums", parameters, (1 / read("n"),), bounds)])
