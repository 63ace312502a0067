"""For any input, the parser returns a tree or raises `Unreadable`."""

import re
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bayes_sym.parsing import read, read_problem
from bayes_sym.parsing.spellings import SIGNS, WORDS
from bayes_sym.printing import to_latex, to_text
from bayes_sym.runtime.errors import Unreadable


@pytest.mark.parametrize(
    ("text", "limit"),
    [
        ("x+" * 500_000, "10,000 characters"),
        ("(" * 4_000 + "x" + ")" * 4_000, "nested at most 50"),
        (r"\frac{1}{" * 900 + "x" + "}" * 900, "nested at most 50"),
        ("x^" * 4_000 + "x", "nested at most 50"),
        ("x/" * 4_000 + "x", "150 operations"),
        ("-" * 9_000 + "x", "150 operations"),
        ("9" * 5_000, "2,000 digits"),
        ("1e999999999", "2,000 digits"),
        (r"\frac{d^{99}}{dx^{99}} x", "up to 10"),
    ],
    ids=lambda text: text[:20],
)
def test_exceeded_limit_is_reported(text, limit):
    with pytest.raises(Unreadable, match=limit):
        read(text)


def test_input_within_limits_parses():
    assert len(read("+".join(["x"] * 5_000)).args) == 5_000
    assert to_text(read("(" * 45 + "x" + ")" * 45)) == "x"
    assert read("9" * 2_000).p == 10**2_000 - 1


def test_parser_does_not_evaluate_powers():
    assert to_text(read("9^9^9^9")) == "9^(9^(9^9))"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (r"\frac{d}{dx_} x^3", "variable is unfinished"),
        (r"\lim_{n_} 1/n", "variable is unfinished"),
        (r"\lim_{\hat} 1/n", "variable is unfinished"),
        ("E^[(X-c)^2] = 1", "expected a bracket with the arguments"),
    ],
)
def test_incomplete_formula_reports_its_cause(text, cause):
    with pytest.raises(Unreadable, match=cause):
        read(text)


@pytest.mark.slow
def test_single_token_mutation_parses_or_raises_unreadable(cases):
    for case in cases("claims")[::3]:
        tokens = re.findall(r"\\?[A-Za-z]+|.", case["claim"])
        for index, token in enumerate(tokens):
            for text in ("", token + "_", token + "^"):
                with suppress(Unreadable):
                    assert to_text(read("".join((*tokens[:index], text, *tokens[index + 1 :]))))


LEXEMES = [*SIGNS, *WORDS, *"x n i d f E B C I 1 2 0.5 dx x_i _{i=1} ^{n} (x) {x} ,".split(), " ", r"\left", r"\right"]


@pytest.mark.slow
@settings(max_examples=1_500, derandomize=True, deadline=None, database=None)
@given(st.lists(st.sampled_from(LEXEMES) | st.sampled_from(LEXEMES[-22:]), max_size=9).map("".join))
def test_random_token_sequence_parses_or_raises_unreadable(text):
    with suppress(Unreadable):
        problem = read_problem([text])
        assert all(
            to_text(tree) and to_latex(tree)
            for one in problem.interpretations + problem.alternatives
            for tree in one.exprs
        )
