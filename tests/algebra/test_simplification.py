"""Display simplification and expansion preserve values."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bayes_sym import algebra, read, to_text
from bayes_sym.core import ops
from bayes_sym.core.expr import call, node


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("-2 + beta + alpha + n", "n + alpha + beta - 2"),
        ("t^a t^2/t", "t^(a + 1)"),
        ("gamma(a) gamma(b)/gamma(a + b)", "B(a, b)"),
        ("exp(a log(t))", "t^a"),
    ],
)
def test_simplified_form_is_in_textbook_order(text, expected):
    assert to_text(algebra.simplify_for_display(read(text))) == to_text(read(expected))


def test_a_log_likelihood_is_split(are_equal):
    split = algebra.split_sums(algebra.expand_log(read("log(prod_{i=1}^n t^(x_i) exp(-t))")))
    assert are_equal(split, "11 log(t) - 3 t")
    assert "prod" not in to_text(split)


def extend_trees(trees):
    pairs = st.tuples(trees, trees)
    return st.one_of(
        pairs.map(lambda pair: node(ops.ADD, *pair)),
        pairs.map(lambda pair: node(ops.MUL, *pair)),
        pairs.map(lambda pair: node(ops.DIV, *pair)),
        st.tuples(trees, st.sampled_from(["2", "-1", "1/2", "a", "-b"])).map(lambda pair: pair[0] ** read(pair[1])),
        st.tuples(st.sampled_from(["sqrt", "gamma"]), trees).map(lambda pair: call(*pair)),
    )


POSITIVE_TREES = st.recursive(
    st.sampled_from(["a", "b", "t", "1 - t", "2", "1/3", "pi", "exp(-t)"]).map(read), extend_trees, max_leaves=6
)


@settings(max_examples=150, deadline=None, derandomize=True, database=None)
@given(POSITIVE_TREES)
def test_rewriting_preserves_the_value_of_a_positive_formula(are_equal, tree):
    assert are_equal(algebra.simplify_for_display(tree), tree)
    assert are_equal(algebra.expand_log(call("log", tree)), call("log", tree))
