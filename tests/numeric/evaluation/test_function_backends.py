"""Each numeric backend covers the function registry, and the backends agree with each other and with mpmath."""

from fractions import Fraction

import mpmath
import numpy as np
import pytest

from bayes_sym import numeric, read
from bayes_sym.core import ops
from bayes_sym.core.expr import call, node, number, symbol
from bayes_sym.core.functions import FUNCTIONS, MOMENTS
from bayes_sym.numeric.evaluation.arrays import evaluate_array
from bayes_sym.numeric.evaluation.floats import FloatPoint
from bayes_sym.numeric.evaluation.functions import BALL_FUNCTIONS
from bayes_sym.numeric.registry import FUNCTION_COMPILERS

X = symbol("x")
TWO = number(2)
SPECIAL_ARGUMENTS = {
    "indicator": (node(ops.LT, X, 1),),
    "acosh": (X + 1,),
    "polygamma": (TWO, X),
    "lowergamma": (TWO, X),
    "cases": (X**2, node(ops.LT, X, 1), X),
    "gammainc": (TWO, X),
    "gammaincinv": (TWO, X),
    "besseli": (TWO, X),
    "binomial": (X + 4, TWO),
}
POINTWISE_FUNCTIONS = sorted(FUNCTIONS.keys() - MOMENTS - {"factorial2"})


def build_call(name):
    arity = max(FUNCTIONS[name].arities, default=2)
    return call(name, *SPECIAL_ARGUMENTS.get(name, (X, TWO, TWO)[:arity]))


def test_ball_backend_covers_the_registry_exactly():
    assert {*BALL_FUNCTIONS, *FUNCTION_COMPILERS, "indicator"} == set(FUNCTIONS)


@pytest.mark.parametrize("name", POINTWISE_FUNCTIONS)
def test_float_and_array_values_match_the_certified_value(name):
    expr = build_call(name)
    expected = pytest.approx(float(numeric.evaluate(expr, {"x": 0.375})), rel=1e-12)
    assert FloatPoint(x=0.375)(expr) == expected
    assert evaluate_array(expr, {"x": np.array([0.25, 0.375])})[1] == expected


@pytest.mark.parametrize("name", POINTWISE_FUNCTIONS)
def test_derivative_matches_a_difference_quotient(name):
    expr, position, step = build_call(name), Fraction(3, 8), Fraction(1, 10**8)
    left, right = (numeric.evaluate(expr, {"x": position + offset}, digits=30) for offset in (-step, step))
    quotient = (numeric.to_fraction(right) - numeric.to_fraction(left)) / (2 * step)
    assert float(numeric.evaluate(node(ops.DERIVATIVE, expr, X), {"x": position})) == pytest.approx(float(quotient))


@pytest.mark.parametrize(("shape", "bound"), [(3, 1), (3, 2), (3, 500), (120, 120), (120, 180)])
def test_lower_gamma_matches_mpmath(shape, bound):
    value = numeric.evaluate(read(f"lowergamma({shape}, {bound})"))
    assert float(value) == pytest.approx(float(mpmath.gammainc(shape, 0, bound)), rel=1e-12)


@pytest.mark.parametrize(
    ("text", "reference"),
    [
        ("Gamma(x)", mpmath.gamma),
        ("digamma(x)", mpmath.digamma),
        ("Phi(x)", mpmath.ncdf),
        ("erf(x)", mpmath.erf),
        ("B(x, 5/2)", lambda x: mpmath.beta(x, 2.5)),
        ("binomial(x, 3)", lambda x: mpmath.binomial(x, 3)),
        ("diff(Gamma(x)*sin(x), x)", lambda x: mpmath.diff(lambda t: mpmath.gamma(t) * mpmath.sin(t), x)),
    ],
)
@pytest.mark.parametrize("argument", [0.375, 7.25, -1.75])
def test_functions_match_mpmath(text, reference, argument):
    value = numeric.evaluate(read(text), {"x": argument})
    assert float(value) == pytest.approx(float(reference(argument)), rel=1e-12)
