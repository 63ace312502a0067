import pytest

from bayes_sym.parsing import split_chain
from bayes_sym.parsing.lexer import MAX_LENGTH, scan_spans, separate_conjuncts


def test_spans_locate_each_token():
    text = r"$\alpha \le 2.5$ => x"
    assert [(token.kind, text[start:end]) for token, start, end in scan_spans(text)] == [
        ("name", r"\alpha"),
        ("rel", r"\le"),
        ("num", "2.5"),
        ("implies", "=>"),
        ("name", "x"),
    ]


def test_scanning_has_no_length_limit():
    assert sum(1 for _ in scan_spans("x " * MAX_LENGTH)) == MAX_LENGTH


def test_split_chain_uses_the_given_token_kinds():
    sides = split_chain(r"a = b \implies (c \\ d) \\ e", ("implies", "newline"))
    assert [side.text for side in sides] == ["a = b", r"(c \\ d)", "e"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("x > 0 & x < 1", "x > 0 , x < 1"),
        ("x > -1 & - 1 <= -x", "x > -1 , - 1 <= -x"),
        (r"\theta \ge 0 && f(\theta) <= 1 & n = 2", r"\theta \ge 0 ,  f(\theta) <= 1 , n = 2"),
    ],
)
def test_ampersand_between_relations_is_a_conjunction(text, expected):
    assert separate_conjuncts(text) == expected


@pytest.mark.parametrize(
    "text",
    [
        "a = b &= c",
        "a = b & = c = d",
        "a = b & + c = d",
        "a = b & - c = d",
        r"f(x) = \begin{cases} 1 & x > 0 \\ 0 & x \le 0 \end{cases}",
        "P(A & B) = 1",
    ],
)
def test_aligning_ampersand_is_kept(text):
    assert separate_conjuncts(text) == text
