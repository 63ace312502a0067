"""The shortcut for a formula in the key's own symbols."""

import pytest

from bayes_sym.grading.answer import check, make_key, mark_answers
from bayes_sym.grading.answer.plain_formula import interpret_plain_formula


@pytest.mark.parametrize(
    ("reference", "answer"),
    [
        ("(x+1)/(n+2)", r"\frac{1 + x}{2 + n}"),
        (r"\hat\theta = x/n", r"x\,n^{-1}"),
        ("sum(x_i)/n", r"\frac1n \sum_{i=1}^n x_i"),
        ("49/235", "0.2085"),
        ("[m - 2 s, m + 2 s]", "m ± 2 s"),
        ("t ~ Gamma(a, b)", "Gamma(shape=a, scale=1/b)"),
        ("t ~ Beta(a + x, b + n - x)", "Beta(x + a, n - x + b)"),
        ("(1/2, 1/3)", "(0.5, 0.333)"),
        ("49/235", r"\frac{98}{470}"),
    ],
)
def test_plain_formula_is_interpreted(reference, answer):
    assert interpret_plain_formula(make_key(reference), answer).response.value.text == answer


@pytest.mark.parametrize(
    ("reference", "answer"),
    [
        ("x/n", "not x/n"),
        ("x/n", "theta = x/n"),
        ("x/n", "x/n\nn/x"),
        ("x n", "$$x$$ $$n$$"),
        (r"\binom{n}{k}", r"\begin{pmatrix}n\\ k\end{pmatrix}"),
        ("sigma^2/n", "sigma2/n"),
        ("x_n/2", "xn/2"),
        ("lambda exp(-lambda x)", "Exp(lambda)"),
        ("Var(X)", "var(X)"),
        ("5 kg", "5000"),
        ("0.35", "0.35 (0.02)"),
        ("0.35", "0.35!"),
        ("t ~ Gamma(a, b)", "t = Gamma(a, b)"),
        ("(1, 2)", "1-2"),
        ("t ~ Poisson(mu)", "poisson(mu)"),
        ("t ~ Gamma(1, b)", "Exp(b)"),
        ("0.35", "[1] 0.35"),
        ("22100", "22{,}100"),
        ("(1, 2)", "(1, 2, 3)"),
    ],
)
def test_other_answer_takes_the_general_path(reference, answer):
    assert interpret_plain_formula(make_key(reference), answer) is None


def test_answers_marked_together_get_the_marks_that_each_gets_alone():
    answers = [(make_key("x/n"), text) for text in ("x n^-1", "n/x", "The MLE is x/n")] + [(make_key("x/"), "x")]
    right, wrong, sentence, invalid_key = mark_answers(answers, 10)
    assert (right.mark, wrong.mark, wrong.diagnosis) == ("correct", "incorrect", "reciprocal")
    assert wrong == check("x/n", "n/x")
    assert (sentence.mark, invalid_key) == ("correct", None)
