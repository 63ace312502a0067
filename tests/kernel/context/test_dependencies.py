"""The kernel rejects a defined name that the parser has not substituted under an operator."""

import pytest

from bayes_sym import read, tactics
from bayes_sym.parsing import read_assumptions


def prove_unsubstituted(claim, *assumptions):
    """Parse each text separately, so that no definition is substituted, and prove `claim`."""
    parsed = [item for text in assumptions for item in read_assumptions(["f function", text])]
    return tactics.prove(read(claim, ["f function", "y, z constant"]), parsed)


@pytest.mark.parametrize(
    ("claim", "definitions"),
    [
        ("diff(y, x) = 0", ["y = x^2"]),
        ("diff(y, x) = 0", ["x^2 = y"]),
        ("diff(y, x) = 0", ["log(y) = x"]),
        ("integral(q, p, 0, 1) = q", ["p + q = 1"]),
        ("diff(z, x) = 0", ["z = 2y", "y = x^2"]),
        ("integral(q, p, 0, 1) = q", ["q = 1 - p"]),
        ("limit(p, n, inf) = p", ["p = 1/n"]),
        ("argmin((x - y)^2, x) = y", ["y = 2x - 1"]),
        ("diff(f(1), a) = 0", ["f(t) = a t for all t"]),
    ],
)
def test_defined_name_is_not_treated_as_a_constant(claim, definitions):
    assert prove_unsubstituted(claim)
    assert "depends on" in prove_unsubstituted(claim, *definitions).reason


def test_equation_for_the_variable_itself_is_an_evaluation_point():
    assert prove_unsubstituted("diff((x - m)^2, x) = 0", "x = m")


@pytest.mark.parametrize(
    ("left", "definition", "true_value", "false_value"),
    [("diff(y, x)", "y = x^2", "2x", "0"), ("integral(q, p, 0, 1)", "q = 1 - p", "1/2", "1")],
)
def test_parsed_definition_holds_under_an_operator(left, definition, true_value, false_value, prove_text):
    assert prove_text(f"{left} = {true_value}", definition)
    assert not prove_text(f"{left} = {false_value}", definition)
