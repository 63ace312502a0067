"""Property tests of `decide` on random rewritings."""

from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bayes_sym.core import ops
from bayes_sym.core.expr import call, node, number, symbol
from bayes_sym.parsing import read_assumptions
from bayes_sym.verification import CONFIRMED, decide

ASSUMPTIONS = read_assumptions(["a, b > 0"])
SEEDED = settings(max_examples=80, deadline=None, derandomize=True, database=None)


def build_binary_nodes(op, parts):
    return st.tuples(parts, parts).map(lambda pair: node(op, *pair))


positive = st.recursive(
    st.sampled_from([symbol("a"), symbol("b"), number(2), number(Fraction(1, 3))]),
    lambda parts: (
        build_binary_nodes(ops.ADD, parts)
        | build_binary_nodes(ops.MUL, parts)
        | build_binary_nodes(ops.DIV, parts)
        | st.builds(call, st.just("sqrt"), parts)
    ),
    max_leaves=4,
)
real = st.recursive(
    positive | st.just(symbol("x")) | positive.map(lambda part: call("log", part)),
    lambda parts: (
        build_binary_nodes(ops.ADD, parts) | build_binary_nodes(ops.MUL, parts) | parts.map(lambda part: -part)
    ),
    max_leaves=4,
)
# Each preserves the value of e for any positive p.
REWRITES = [
    lambda e, p: e * p / p,
    lambda e, p: (e + p) - p,
    lambda e, p: call("log", call("exp", e) * p) - call("log", p),
    lambda e, p: ((e + p) ** 2 - e**2 - p**2) / (2 * p),
    lambda e, p: e * call("gamma", p + 1) / (p * call("gamma", p)),
    lambda e, p: e * call("sqrt", p**2) / p,
]


@st.composite
def draw_equal_pair(draw):
    original = result = draw(real)
    for rewrite in draw(st.lists(st.sampled_from(REWRITES), min_size=1, max_size=3)):
        result = rewrite(result, draw(positive))
    return original, result


@pytest.mark.slow
@SEEDED
@given(draw_equal_pair())
def test_a_valid_rewriting_is_never_refuted(pair):
    assert decide(node(ops.EQ, *pair), ASSUMPTIONS, timeout=2, effort="quick").verdict != "refuted"


@pytest.mark.slow
@SEEDED
@given(draw_equal_pair(), positive, st.sampled_from([0, 9, 40, 400]))
def test_a_change_in_value_is_never_confirmed(pair, change, exponent):
    claim = node(ops.EQ, pair[0], pair[1] + change / number(10) ** exponent)
    assert decide(claim, ASSUMPTIONS, timeout=2, effort="quick").verdict not in CONFIRMED
