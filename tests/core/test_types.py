import pytest

from bayes_sym.core import types
from bayes_sym.core.context import Context
from bayes_sym.parsing import read, read_assumptions

ASSUMPTIONS = ["X random", "n integer", "f function", "y_i random"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a + n", types.SCALAR),
        ("exp(a X)", types.RANDOM_VARIABLE),
        ("ybar", types.RANDOM_VARIABLE),
        ("E[a X]", types.SCALAR),
        ("a < 1", types.RELATION),
        ("X < 1", types.EVENT),
        ("I(X < 1)", types.RANDOM_VARIABLE),
        ("[0, 1)", types.SET),
        ("(a, b)", types.TUPLE),
        ("2 (a, b)", types.MATRIX),
    ],
)
def test_get_type(text, expected):
    assert types.get_type(read(text, ASSUMPTIONS), read_assumptions(ASSUMPTIONS, sequences="y")) == expected


def test_context_reports_declarations():
    context = read_assumptions(ASSUMPTIONS, sequences="y")
    assert [name for name in "Xnfy" if context.is_random(name)] == ["X", "y"]
    assert [name for name in "Xnfy" if context.is_integer(name)] == ["n"]
    assert types.get_name_type("f", context) == types.FUNCTION


def test_context_is_interchangeable_with_its_tuple():
    context = read_assumptions("a > 0").add_assumptions(read("a > 0"), read("b > 0"))
    assert isinstance(context, Context)
    assert {(read("a > 0"), read("b > 0")): "value"}[context] == "value"
