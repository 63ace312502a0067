"""The search for the edit that repairs a formula."""

import math

import pytest

from bayes_sym.numeric.sampling.float_points import draw_float_point
from bayes_sym.parsing import read, read_problem
from bayes_sym.printing import to_text
from bayes_sym.verification import CONFIRMED
from bayes_sym.verification.chain import check_step
from bayes_sym.verification.edits import find_repairing_edits, iterate_dropped_factors, iterate_scaling_edits


@pytest.mark.parametrize(
    ("wrong", "right", "kind", "new"),
    [
        ("a^2 + 2ab + b^2", "(a-b)^2", "sign", "-2*a*b"),
        ("Gamma(a+1)/Gamma(b)", "(a-1) Gamma(a-1)/Gamma(b)", "off by one", "a"),
        ("a + b/2", "(a+b)/2", "bracket", "(a + b)/2"),
        ("exp(-a^2)", "exp(-a^2/2)", "factor", None),
        ("sum(x_i - a)", "sum(x_i) + n a", "sign", None),
    ],
)
def test_first_edit_repairs_the_formula(wrong, right, kind, new):
    reading = read_problem([wrong, right], ["a > 1", "b > 0", "n integer", "n >= 1"]).interpretations[0]
    edit, *_ = find_repairing_edits(*reading.exprs, draw_float_point(reading.exprs[1], reading.assumptions))
    assert edit.kind == kind
    assert check_step(edit.tree, reading.exprs[1], reading.assumptions).verdict in CONFIRMED
    assert new in (None, to_text(edit.new))


def test_unrelated_formula_has_no_edit():
    right = read("sin(a b)")
    assert find_repairing_edits(read("a^3 + b"), right, draw_float_point(right, ())) == []


def test_term_scaled_by_a_symbol_is_found():
    wrong, right = read("a + b"), read("a + n b")
    edits = iterate_scaling_edits(wrong, right, draw_float_point(right, ()))
    assert [to_text(edit.tree) for edit in edits] == ["a + n*b"]


def test_dropped_factor_is_found():
    reference = read("b^a t/Gamma(a)")
    point = draw_float_point(reference, ())
    expected = point(read("b^a t"))
    [(kept, dropped)] = iterate_dropped_factors(reference, point, lambda value: math.isclose(value, expected))
    assert (to_text(kept), to_text(dropped)) == ("b^a*t", "1/Gamma(a)")
