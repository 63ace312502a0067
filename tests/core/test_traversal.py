"""The cached summary of a tree."""

import pytest

from bayes_sym.core.traversal import summarize_nodes, walk
from bayes_sym.parsing import read


@pytest.mark.parametrize("text", ["x", "0.25 log(a)/n", "sum(x_i^2) <= Gamma(n)", "0 < p < 1"])
def test_summary_has_the_operator_and_name_of_every_node(text):
    expr = read(text)
    operators, names = summarize_nodes(expr)
    assert operators == {part.op for part in walk(expr)}
    assert names - {""} == {part.name for part in walk(expr)} - {""}
