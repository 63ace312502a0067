"""Printing a tree and reading it back gives the same tree, in text and in LaTeX."""

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from bayes_sym.core import ops
from bayes_sym.core.expr import INFINITY, PI, E, Expr, node, number, symbol
from bayes_sym.core.functions import FUNCTIONS, MOMENTS
from bayes_sym.core.traversal import walk
from bayes_sym.parsing import read
from bayes_sym.printing import to_latex, to_text

NAMES = "x y n a b theta alpha lambda sigma mu_0 n_c hat_theta hat_theta_MAP tilde_y star_c y' SSE".split()
INDEX, VARIABLE = symbol("i"), symbol("t")
ELEMENT = Expr(ops.INDEX, (INDEX,), "w")
# The first two take conditions. In LaTeX the third is I_n(a, b), which is known only for some subscripts.
EXCLUDED_FUNCTIONS = ("indicator", "cases", "betainc")
ARITIES = {name: max(entry.arities, default=2) for name, entry in FUNCTIONS.items() if name not in EXCLUDED_FUNCTIONS}

leaves = st.one_of(
    st.sampled_from([*map(symbol, NAMES), PI, E, Expr(ops.MEAN, (symbol("n"),), "w")]),
    st.integers(0, 10**6).map(number),
    st.sampled_from(["0.25", "3.14", "20.9%"]).map(read),
)


def build_product(factors):
    return Expr(
        ops.MUL, tuple(part for factor in factors for part in (factor.args if factor.op == ops.MUL else (factor,)))
    )


def build_call(name, args):
    return Expr(ops.CALL, tuple(args[: ARITIES[name] - (name == "log" and args[1] == E)]), name)


def build_branch_strategy(inner):
    several = st.lists(inner, min_size=2, max_size=3)
    return st.one_of(
        several.map(lambda terms: node(ops.ADD, *terms)),
        several.map(build_product),
        st.builds(node, st.just(ops.NEG), inner),
        st.builds(node, st.sampled_from([ops.DIV, ops.POW]), inner, inner),
        st.builds(build_call, st.sampled_from(sorted(ARITIES)), st.lists(inner, min_size=3, max_size=3)),
        st.builds(lambda op, body: node(op, build_product([body, ELEMENT]), INDEX, 1, symbol("n")), SERIES, inner),
        st.builds(
            lambda body, end: node(ops.INTEGRAL, build_product([body, VARIABLE]), VARIABLE, 0, end), inner, inner
        ),
        inner.map(lambda body: node(ops.LIMIT, node(ops.ADD, body, VARIABLE), VARIABLE, INFINITY)),
        inner.map(lambda body: node(ops.DERIVATIVE, build_product([body, VARIABLE]), VARIABLE)),
        inner.map(lambda body: node(ops.ARGMAX, node(ops.ADD, body, VARIABLE), VARIABLE)),
    )


SERIES = st.sampled_from([ops.SUM, ops.PRODUCT])
trees = st.recursive(leaves, build_branch_strategy, max_leaves=8)
claims = trees | st.builds(node, st.sampled_from([ops.EQ, ops.NE, ops.LT, ops.LE, ops.GE, ops.PROPTO]), trees, trees)


@pytest.mark.parametrize("format_expr", [to_text, to_latex])
@pytest.mark.slow
@settings(max_examples=400, derandomize=True, deadline=None, database=None)
@given(tree=claims)
def test_printed_tree_parses_back(format_expr, tree):
    assume(not any(part.name in MOMENTS and E in walk(part) for part in walk(tree)))  # there e may be an error term
    # In a problem each symbol occurs bare somewhere, which tells a(b + c) from a function.
    bare = [f"{to_text(part)} != 7" for part in dict.fromkeys(walk(tree)) if part.op == ops.SYMBOL and part != INDEX]
    assert read(format_expr(tree), bare) == tree
