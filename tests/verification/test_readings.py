"""A verdict holds under every parse and typing, and does not depend on the names of symbols."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bayes_sym import Unreadable, prove
from bayes_sym.verification import CONFIRMED


@pytest.mark.parametrize("claim", ["f(x + y) = f(x) + f(y)", "n! approx n^n"])
def test_ambiguous_claim_is_undecided(claim):
    assert prove(claim).verdict == "undecided"


def test_capitals_in_moments_are_random():
    assert prove("E[X Y] = E[X] E[Y]").verdict == "refuted"
    assert prove("Var(a X + b) = a^2 Var(X)").verdict in CONFIRMED


def test_inferred_declarations_are_reported():
    result = prove("Var(a X) = a^2 Var(X)")
    assert result.as_json()["inferred"] == ["X random"]
    assert "Inferred from the notation: X random." in str(result)
    assert prove("Var(a X) = a^2 Var(X)", "X random").inferred == ()


@pytest.mark.parametrize(
    ("assume", "verdict"), [([], "undecided"), (["theta random"], "refuted"), (["theta constant"], "proved")]
)
def test_name_of_two_possible_types_needs_a_declaration(assume, verdict):
    result = prove("Var(X + theta) = Var(X)", assume)
    assert result.verdict == verdict
    assert ("theta constant" in result.reason) == (verdict == "undecided")


@pytest.mark.parametrize(
    ("claim", "name"),
    [("qbx(1/2, 1, 1) = 1/2", "qbx"), ("eta(2) = pi^2/12", "eta"), ("W(x exp(x), 0) = x", "W")],
)
def test_unknown_function_is_never_refuted(claim, name):
    result = prove(claim)
    assert result.verdict == "undecided" and name in result.reason


def test_function_declared_as_arbitrary_is_refuted():
    assert prove("g(2) = pi^2/6", "g function").verdict == "refuted"


def test_symbol_is_not_assumed_to_differ_from_a_tuple():
    assert prove("v = (1, 2)").verdict == "undecided"
    assert prove("3 = (1, 2)").verdict == "refuted"


# {0}, {1} and {2} are scalars, {3} is an integer, and {4} and {5} are random variables.
TEMPLATES = [
    ("({0} + {1})^2 = {0}^2 + 2*{0}*{1} + {1}^2", "", "proved"),
    ("({0} + {1})^2 = {0}^2 + {1}^2", "", "refuted"),
    ("sqrt({0}^2/{3}) = {0}/sqrt({3})", "{3} > 0", "refuted"),
    ("sqrt({0}^2/{3}) = {0}/sqrt({3})", "{3} > 0; {0} > 0", "proved"),
    ("{0}*(1 - {0}) < 1/4", "0 < {0} < 1", "refuted"),
    ("log({0}*{1}) = log({0}) + log({1})", "", "refuted"),
    ("({0} + {1})/2 >= sqrt({0}*{1})", "{0}, {1} > 0", "proved"),
    ("abs({0} - {1}) <= 1000", "0 < {0} < {1}", "refuted"),
    ("integral({0}*exp(-{1}*{0}), {0}, 0, inf) = 1/{1}^2", "{1} > 0", "proved"),
    ("integral({0}*{1}*exp(-{1}*{0}), {0}, 0, inf) = 1/{1}", "{1} >= 0", "refuted"),
    ("diff({0}*{1}, {0}) = {1}", "{1} = {0}^2", "refuted"),
    ("argmax({1}*log({0}) - {2}*{0}, {0}) = {1}/{2}", "{0}, {1}, {2} > 0", "proved"),
    ("sum({0}, {0}, 1, {3}) = {3}*({3} + 1)/2", "{3} >= 1", "proved"),
    ("sum({0}_i - mean({0}), i, 1, {3}) = 0", "{3} >= 1", "proved"),
    ("sum({0}_i, i, 1, {3})^2 = sum({0}_i^2, i, 1, {3})", "{3} >= 1", "refuted"),
    ("Var({0}*{4} + {1}) = {0}^2*Var({4})", "{0}, {1} constant", "proved"),
    ("E[{4}*{5}] = E[{4}]*E[{5}]", "", "refuted"),
    ("Cov({4}, {5}) = Cov({5}, {4})", "", "proved"),
]
SCALAR_NAMES = "a b c p q r s t u v w x y z alpha beta theta lambda mu sigma tau".split()


@pytest.mark.slow
@pytest.mark.parametrize(("template", "assume", "expected"), TEMPLATES)
@settings(max_examples=6, deadline=None, derandomize=True, database=None)
@given(
    st.lists(st.sampled_from(SCALAR_NAMES), min_size=3, max_size=3, unique=True),
    st.sampled_from("n m N K".split()),
    st.permutations("U W X Y Z".split()),
)
def test_renaming_symbols_preserves_the_verdict(template, assume, expected, scalars, count, random_variables):
    names = (*scalars, count, *random_variables)
    assumptions = assume.format(*names).split("; ") if assume else []
    assert prove(template.format(*names), assumptions).verdict == expected


@pytest.mark.parametrize(
    ("claim", "assume", "reason"),
    [
        (r"\int_0^1 N_t dt = N_t", [], "N_t may depend on t"),
        (r"\frac{\partial}{\partial\theta} \log Z_\theta = 0", [], "Z_theta may depend on theta"),
        ("diff(y, x) = 0", [], "y may depend on x"),
        ("d/dt A^{-1} = 0", ["A matrix(n, n)"], "A may depend on t"),
        (r"\frac{d}{d\theta} E[X] = 0", [], "X may depend on theta"),
        (r"E[X \epsilon] = \epsilon E[X]", [], "with epsilon constant"),
        (r"Cov(A x + \epsilon) = A S A^T", ["x vector(n)", "x ~ Normal(m, S)"], "epsilon may be random"),
        ("Cov(X, e) = 0", [], "error term"),
        ("Var(X) = 1", ["X ~ N(m, 1)", "m = Y"], "Y has no distribution"),
        ("Var(X) = 1", ["X | theta ~ N(theta, 1)"], "theta has no distribution"),
        ("Var(X_1 + sum(X_i)) = 0", ["Cov(X_i, X_j) = 0"], "holds for i = j"),
        ("H(X, X) = H(X)", ["X ~ N(0, 1)"], "only a discrete variable"),
        ("Var(sum(X_i, i, 1, 2)) = 3", ["X_1 ~ N(0, 1)", "X_2 ~ N(0, 2)"], "only some elements"),
        ("D(X + c) = D(X)", [], "D(...) is not a known function"),
        ("sqrt(x_1^2) = x_1", ["x_i > 0"], "the assumption on x_i"),
        ("sum(y_i - m, i, 1, n) = n (ybar - m)", ["m = b x_i"], "m depends on i"),
        ("limit((1 - p)^n, n, inf) = 0", ["lambda = n p", "0 < p < 1"], "may make p vary"),
        ("diff(m s^2, m) = s^2", ["s^2 = (x - m)^2"], "makes s vary"),
        ("integral(f(x), x, -1, 1) = 1", ["f(x) = 2x", "0 < x < 1"], "outside the range of its definition"),
        (r"\sum_{k=1}^n x^{(k)} = \sum_{k=1}^n x^k", [], "with the superscript as an exponent"),
        ("Var(sum(X_i)) = 0", ["X_i, X_j independent"], "holds for i = j"),
        ("sum(a_i, i, 1, n) = 0", ["a_i = 0, i > 1"], "holds only where i > 1"),
        (r"\sum_i \sum_j a_{ij} = 0", ["a_{ij} = 0", "i != j"], "holds only where i != j"),
        ("Var(X_1 + X_2) = Var(X_1) + Var(X_2)", ["Cov(X_i, X_j) = 0 for i != j"], "an assumption is not about"),
        ("d/dt A(t)^{-1} = -A/t^2", ["A matrix(n, n)"], "A(t) may be a function of t"),
        ("P(A | S) = P(A)", [], "with S as the sample space"),
        ("P(A) + P(A^c) = P(U)", [], "with U as the sample space"),
        (r"P(A \cup O) = P(A)", [], "with O as the empty set"),
        ("P(U) = 1", [], "what P(U) stands for"),
        ("P(n, k) = n!/(n - k)!", [], "what P(n, k) stands for"),
        ("P(A^*) = 1 - P(A)", [], "the complement of A"),
        ("C(X, Y) = C(Y, X)", [], "with C as a covariance"),
        (r"e^{it} = \cos t + i \sin t", [], "the imaginary unit"),
        ("(A^c)^c = A", [], "may be a complement"),
        (r"\sigma^2(aX) = a^2 \sigma^2(X)", [], "may be a variance"),
        (r"\log(1 + x) = x + O(x^2)", [], "O(...) is not a known function"),
        (r"\sum_{k=1}^n 1/k = H_n", [], "what H_n stands for"),
        ("C_5^2 = 10", [], "what C_5 stands for"),
        (r"x_{(1)} \le \bar{x}", [], "what x_{(1)} stands for"),
        (r"\sum (x_i - \bar{x})^2 = (n - 1) s^2", [], "what s stands for"),
        (r"\bar{p} = 1 - p", [], "what p stands for"),
        ("E[X_N] = E[X_1]", ["X_i iid", "N random"], "a random index"),
        ("Var(Xbar) = 1/25", ["X_1, ..., X_25 iid with mean 0 and variance 1"], "write n for its size"),
        ("limit(a_n, n, inf) = 0", ["a_n = 1/n"], "held fixed as n"),
        ("limit(Xbar, n, inf) = 0", ["X_i iid N(0, 1)"], "held fixed as n"),
        ("limit((x + 1)/(n + 2), n, inf) = x/n", [], "held fixed as n"),
        ("E[X_k] = 0", ["X_1, ..., X_n iid N(0, 1)", "k > n"], "covers only X_1 to X_n"),
        ("E[X_6] = 0", ["X_1, ..., X_n iid N(0, 1)", "n = 5"], "covers only X_1 to X_n"),
        ("sum(P(A_i), i, 1, m) = 1", ["A_1, ..., A_n partition", "m < n"], "up to n"),
        (r"\sum_k (p_k + 1) = n + \sum_k p_k", ["k = 1, ..., K"], "the range of the sum over k"),
        ("Q(-x) = 1 - Q(x)", [], "Q(...) is not a known function"),
        ("(AB)^t = B^t A^t", [], "with A as a matrix"),
        ("A^H A = A A^H", [], "with A as a matrix"),
        ("det(A^t) = det(A)", [], "with ^t as a power"),
        ("E[X_7] = m", ["X_1, ..., X_5 iid Normal(m, 1)"], "covers only X_1 to X_5"),
        ("E[X_0] = E[X_1]", ["X_1, X_2, ..., X_n iid"], "covers only X_1 to X_n"),
        ("E[sum(X_i, i, 1, 2n)] = 0", ["X_i ~ N(0, 1), i = 1, ..., n"], "covers only X_1 to X_n"),
        ("sum(x_{i+1}, i, 1, n) >= 0", ["x_1, ..., x_n > 0"], "covers only x_1 to x_n"),
        ("Var(Xbar) = 1/n", ["X_1, ..., X_{n+1} iid N(0, 1)"], "with n as the sample size"),
        ("|cA| = c^n |A|", [], "with A as a matrix"),
        ("|2A| = 2|A|", [], "with A as a matrix"),
        ("(AB)^{-1} = A^{-1} B^{-1}", [], "with A as a matrix"),
        ("f^{-1}(x) = 1/f(x)", [], "an exponent on the function f"),
        ("f^{-1}(1 - f(x)) = 1/f - x", [], "an exponent on the function f"),
        (r"P(A | B) \approx 0.333", ["P(B) = 0.3"], "may not determine"),
    ],
)
def test_claim_whose_verdict_rests_on_a_typing_is_undecided(claim, assume, reason):
    result = prove(claim, assume)
    assert result.verdict == "undecided" and reason in result.reason


@pytest.mark.slow
@pytest.mark.parametrize(
    ("claim", "near_miss", "assume"),
    [
        (r"\int_0^1 N_t dt = N_t", r"\int_0^2 N_t dt = N_t", ["N_t constant"]),
        (r"d/dx (x - \mu_x)^2 = 2(x - \mu_x)", r"d/dx (x - \mu_x)^2 = x - \mu_x", []),
        ("diff(c, x) = 0", "diff(c, x) = c", []),
        (r"E[X \epsilon] = \epsilon E[X]", r"Var(X \epsilon) = \epsilon Var(X)", ["epsilon > 0"]),
        ("Var(X) = 2", "Var(X) = 1", ["X ~ N(m, 1)", "m = Y", "Y ~ N(0, 1)"]),
        ("Var(X) = s", "Var(X) = 2s", ["X | m, s ~ N(m, s)"]),
        ("sum(w_i x_i) = sum(x_i/s_i)", "sum(w_i x_i)/sum(w_i) = xbar", ["w_i = 1/s_i", "s_i > 0"]),
        ("E[X_1 - X_2] = mu_1 - mu_2", "E[X_1 - X_2] = 0", ["X_i ~ N(mu_i, 1)"]),
        ("Var(y_i) = v", "Var(y_i) = 0", ["y_i = b + epsilon_i", "epsilon_i ~ N(0, v)"]),
        ("sum(x_i) <= sum(u_i)", "sum(x_i) <= n u_i", ["x_i <= u_i", "n >= 1"]),
        ("x_1^T xbar = xbar^T x_1", "x_1 x_1^T xbar = xbar x_1^T x_1", []),
        (r"exp{\tau}^2 = exp(2\tau)", r"exp{\tau}^2 = exp(\tau^2)", []),
        ("sum(x_n - z_n, n, 1, N) = N", "sum((x_n - xbar)^2, n, 1, N) = 0", ["x_n = 1 + z_n", "N >= 1"]),
        (r"\sum_k 2\theta_{dk} = 2\sum_k \theta_{dk}", r"\sum_k \theta_{dk} = n \theta_{dk}", ["n >= 1"]),
        ("integral(f(t), t, 0, 1) = f'(1)/6", "f(2) = 2", ["f(x) = x^2"]),
        ("argmax(g(p), p) = 3/4", "argmax(g(p), p) = 1/2", ["L(p) = p^3 (1 - p)", "g(p) = 2 L(p)", "0 < p < 1"]),
        ("f(a) + 1 = 1", "f(a + 1) = 0", ["f(a) = 0"]),
        ("limit((1 - p)^n, n, inf) = e^-m", "limit((1 - p)^n, n, inf) = 0", ["p = m/n", "m > 0"]),
        ("Var(Xbar) = n p (1 - p)/m", "Var(Xbar) = p (1 - p)", ["X_1, ..., X_m iid Binomial(n, p)"]),
        ("Var(Xbar) = 4/3", "Var(Xbar) = 4/9", ["X_1, ..., X_{3} iid with mean mu and variance 4"]),
        ("E[max_i X_i] = 5/6", "E[sum(X_i)] = 5/6", ["X_1, ..., X_5 iid Uniform(0, 1)"]),
        ("sum(x_i, i, 1, 10) = 10 xbar", "sum(x_i, i, 1, 10) = xbar", []),
        ("sum(n p_k) = n", "sum(n p_k) = 1", ["sum(p_k, k, 1, K) = 1"]),
        (
            "m xbar - n ybar = sum(x_i, i, 1, m) - sum(y_j, j, 1, n)",
            "n xbar - n ybar = sum(x_i, i, 1, m) - sum(y_j, j, 1, n)",
            [],
        ),
        ("sum(a_i, i, 1, n) = 2n", "sum(a_i, i, 1, n) = 2", ["a_i = 2", "1 <= i <= n"]),
        ("sum(a_i, i, 1, 3) = a_1", "sum(a_i, i, 1, 3) = 0", ["a_i = 0 for i > 1"]),
        ("sum(x_i) > 0", "x_{n+1} + sum(x_i) > 0", ["x_i > 0, i = 1, ..., n", "n >= 1"]),
        ("x̄[sum(x_i)/n] = x̄^2", "x̄[sum(x_i)/n] = x̄", []),
        ("Var(X | Y) = 1", "Var(X | Y) = 2", ["X | Y ~ N(Y, 1)"]),
        ("Y ~ N(1, 4)", "Y ~ N(1, 2)", ["X ~ N(0, 1)", "Y = 2X + 1"]),
        ("diff(E[X], t) = 2", "diff(E[X], t) = 0", ["X ~ Poisson(m)", "m = 2t", "t > 0"]),
        ("E[X_1 Y_1] = 1", "E[X_1 Y_1] = 0", ["X_i ~ N(0, 1)", "Y_i ~ N(X_i, 1)"]),
        ("P(min(X, Y) > 1) = e^-2", "P(max(X, Y) > 1) = e^-2", ["X, Y iid Exponential(1)"]),
        ("A B + A = A (B + I)", "A B = B A", ["x^T A B x >= 0"]),
        ("𝐀𝐁 + 𝐀 = 𝐀(𝐁 + I)", "𝐀𝐁 = 𝐁𝐀", []),
        ("P(A | S) P(S) = P(S | A) P(A)", "P(A | S) = P(S | A)", []),
        ("C(X, Y) = E[XY] - E[X] E[Y]", "C(X, Y) = E[XY]", []),
        ("C(X, Y) = 0", "C(X, X) = 0", ["X, Y independent"]),
        ("(X^t X)^{-1} X^t X = I", "X^t X X^t = X^t", ["X matrix(n, m)"]),
        ("Var(Xbar) = 1/(2n)", "Var(Xbar) = 1/n", ["X_1, ..., X_{2n} iid N(0, 1)"]),
        ("Var(Xbar) = 1/n_1", "Var(Xbar) = n_1", ["X_1, ..., X_{n_1} iid N(0, 1)"]),
        ("Var(Xbar) = v/3", "Var(Xbar) = v/2", ["X_1, X_2, X_3 iid with mean m and variance v"]),
        ("E[X_1 + X_7] = 2", "E[X_1 X_7] = 2", ["X_1, X_2, ... iid N(1, 1)"]),
        ("sum(x_i) > 0", "sum(x_i) > 1", ["x_1, ..., x_n > 0", "n >= 1"]),
        ("Var(X) = 4", "E[X] = 2", ["P(X = 0) = 0.8", "P(X = 5) = 0.2"]),
        ("P(X < 5 | X > -1) = 1/2", "P(-1 < X < 5) = 1/2", ["P(X = -1) = 1/2, P(X = 2) = P(X = 5) = 1/4"]),
        ("Var(X) = p (1 - p)", "Var(X) = p", ["P(X = 1) = p", "P(X = 0) = 1 - p"]),
        (r"Z^2 ~ \chi^2_1", r"Z^2 ~ \chi_2^2", ["Z ~ N(0, 1)"]),
        ("M_X'(0) = m", "M_X'(0) = 2m", ["X ~ Poisson(m)"]),
        ("sum(k, k, 1, i) = i (i + 1)/2", "sum(k, k, 1, i) = i (i - 1)/2", ["i >= 1"]),
        ("P(S) <= 1", "P(A | S) = P(A)", ["S event"]),
        ("|AB| = |A| |B|", "|A + B| = |A| + |B|", []),
        ("V(aX + b) = a^2 V(X)", "V(aX + b) = a V(X)", []),
        ("Cov(aX, bY) = abCov(X, Y)", "Var(aX) = aVar(X)", []),
        ("E[(Y - E[Y | X]) g(X)] = 0", "E[g(X) Y] = E[g(X)] E[Y]", []),
        (r"\sum x_i = n \bar{x}", r"\sum x_i = \bar{x}", []),
        (r"\nabla_w \log\sigma(w^T x) = (1 - \sigma(w^T x)) x", r"\nabla_w \log\sigma(w^T x) = \sigma(w^T x) x", []),
        (r"P(A | B) \approx 0.333", r"P(A | B) \approx 0.335", ["P(A, B) = 0.1", "P(B) = 0.3"]),
    ],
)
def test_claim_is_proved_and_its_near_miss_refuted_under_every_typing(claim, near_miss, assume):
    assert prove(claim, assume).verdict == "proved"
    assert prove(near_miss, assume).verdict == "refuted"


@pytest.mark.parametrize("names", ["X_0, ..., X_n", "X_1, X_3, ..., X_9", "X_1, ..., Y_5"])
@pytest.mark.parametrize("predicate", ["iid", "iid N(0, 1)"])
def test_irregular_list_of_variables_is_refused(names, predicate):
    with pytest.raises(Unreadable, match="list a sample from its first element"):
        prove("E[X_1] = E[X_2]", f"{names} {predicate}")


@pytest.mark.parametrize("assumption", [", ~ N(0, 1)", "| Y ~ N(0, 1)", "X_{i=1} iid E[X]"])
def test_distribution_without_a_variable_is_refused(assumption):
    with pytest.raises(Unreadable):
        prove("x = x", assumption)
