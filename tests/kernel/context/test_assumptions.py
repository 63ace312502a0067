"""Assumptions that the kernel must not ignore or misread."""

import pytest

from bayes_sym import kernel, read, tactics
from bayes_sym.core import ops
from bayes_sym.core.expr import INFINITY, Expr, call, node, number, symbol

X = symbol("X")
ZERO_VARIANCE = node(ops.EQ, call("Var", X), 0)


@pytest.mark.parametrize(
    "assumptions",
    [
        [node(ops.GT, X, 0), node(ops.AND, node(ops.RANDOM, X), node(ops.LT, X, 1))],
        [node(ops.DISTRIBUTED_AS, X, Expr(ops.DISTRIBUTION, (number(1),), "Poisson"))],
    ],
    ids=["conjunction", "distribution"],
)
def test_random_symbol_is_not_treated_as_a_constant(assumptions):
    assert tactics.prove(ZERO_VARIANCE)
    assert not tactics.prove(ZERO_VARIANCE, assumptions)


def test_unknown_assumption_operator_is_rejected():
    assert "no rule for an assumption" in tactics.prove(read("1 = 1"), [node(ops.TUPLE, X)]).reason


def test_infinite_value_does_not_imply_convergence():
    integral = read("integral(exp(x^3)/log(x + 2), x, 1, inf)")
    claim = node(ops.EQ, integral - integral, 0)
    assert tactics.prove(claim, [node(ops.LT, integral, 5)])
    assert not tactics.prove(claim, [node(ops.EQ, call("abs", integral), INFINITY)])


def test_contradiction_is_reported_only_when_proved():
    n = symbol("n")
    bounds = [node(ops.GT, n, 0), node(ops.LT, n, 1)]
    assert kernel.is_contradictory([node(ops.INTEGER, n), *bounds])
    assert not kernel.is_contradictory(bounds)
