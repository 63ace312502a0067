import pickle

import pytest

from bayes_sym.core import ops
from bayes_sym.core.expr import Expr, ExpressionError, call, node, symbol
from bayes_sym.core.signatures import SIGNATURES
from bayes_sym.core.substitution import substitute
from bayes_sym.core.traversal import get_free_symbols

X, Y = symbol("x"), symbol("y")


def test_every_op_has_a_signature():
    assert set(SIGNATURES) == set(ops.Op)


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (lambda: Expr("convolution", (X, Y)), "unknown operator 'convolution'"),
        (lambda: node(ops.DIV, X), "cannot take 1 arguments"),
        (lambda: node(ops.LT, X, Y) + 1, "a relation cannot be an operand of 'add'"),
        (lambda: node(ops.AND, X, Y), "a scalar cannot be an operand of 'and'"),
        (lambda: (-X).with_args((X, Y)), "cannot take 2 arguments"),
        (lambda: call("zeta", X), "no known function 'zeta'"),
        (lambda: call("exp", X, Y), "no known function 'exp' takes 2"),
    ],
)
def test_invalid_node_raises(build, message):
    with pytest.raises(ExpressionError, match=message):
        build()


def test_pickling_preserves_class_and_op():
    restored = pickle.loads(pickle.dumps(call("log", X + 1)))
    assert restored == call("log", X + 1)
    assert type(restored) is Expr
    assert restored.op is ops.CALL


def test_substitution_renames_a_bound_variable_to_avoid_capture():
    result = substitute(node(ops.INTEGRAL, X * Y, X, 0, 1), {"y": X})
    assert result == node(ops.INTEGRAL, symbol("x'") * X, symbol("x'"), 0, 1)
    assert get_free_symbols(result) == {"x"}
