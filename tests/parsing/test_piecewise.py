"""Definitions by cases parse alike in every notation, and print back."""

import pytest

from bayes_sym import Unreadable, read
from bayes_sym.printing import to_latex, to_text


@pytest.mark.parametrize(
    "text",
    [
        r"\begin{cases} x^2 & 0 < x < 1 \\ 0 & \text{otherwise} \end{cases}",
        r"\begin{cases} x^2, & \text{if } 0 < x \text{ and } x < 1, \\ 0, & \text{else}. \end{cases}",
        r"\left\{ \begin{array}{ll} x^2 & x \in (0, 1) \\ 0 & \mbox{otherwise} \end{array} \right.",
        "x^2 if 0 < x < 1, 0 otherwise",
        "x^2 if 0 < x < 1 else 0",
        "{x^2 for 0 < x < 1; 0 elsewhere}",
    ],
)
def test_notations_give_one_tree(text):
    assert read(text) == read("cases(x^2, 0 < x < 1, 0)")


@pytest.mark.parametrize("text", ["2 cases(x, x > 0, 1, x < -1)^2", "(2n - 1)!!", "pbeta(x, a, b) + qbeta(p, a, b)"])
def test_printed_forms_parse_back(text):
    expr = read(text)
    assert read(to_text(expr)) == read(to_latex(expr)) == expr


@pytest.mark.parametrize(
    "text", [r"\begin{cases} x \\ 0 \end{cases}", r"\begin{cases} x & x > 0", "cases(x > 0, x)", "x if y, 0 otherwise"]
)
def test_incomplete_cases_are_unreadable(text):
    with pytest.raises(Unreadable):
        read(text)
