"""SymPy expressions as input, and `to_sympy` on results."""

import pytest
import sympy
from sympy import Eq, Function, IndexedBase, Integral, Piecewise, Sum, Symbol, exp, log, oo, sqrt

from bayes_sym import InputError, assert_identity, check, derive, prove, read

x, y = sympy.symbols("x y")
p, rate = sympy.symbols("p lambda", positive=True)
i, n = Symbol("i"), Symbol("n", integer=True, positive=True)
weights, f = IndexedBase("w", positive=True), Function("f")


@pytest.mark.parametrize(
    ("claim", "verdict"),
    [
        (Eq(sqrt(x**2), x), "refuted"),
        (Eq(Integral(exp(-p * x), (x, 0, oo)), 1 / p), "proved"),
        (Eq(Sum(log(weights[i]), (i, 1, n)), log(sympy.Product(weights[i], (i, 1, n)))), "proved"),
        (Eq(f(x + y), f(x) + f(y)), "refuted"),
        (Eq(Piecewise((x, x > 0), (-x, True)), abs(x)), "proved"),
        (Eq(-x / 4, -0.25 * x, evaluate=False), "proved"),
        (Eq(-2 * x / (3 * p), -x / p), "refuted"),
        (p + 1 / p >= 2, "proved"),
    ],
)
def test_a_claim_keeps_its_meaning_and_the_assumptions_of_its_symbols(claim, verdict):
    assert prove(claim).verdict == verdict


def test_an_assumption_may_be_a_sympy_relation():
    assert assert_identity(Eq(sqrt(x**2), x), [x >= 0, p > 0]).verdict == "proved"


def test_check_takes_a_sympy_reference_and_a_typed_answer():
    assert check(log(p * rate), "log(p) + log(lambda)").mark == "correct"
    assert check(1 / rate, rate).mark == "incorrect"


@pytest.mark.parametrize(
    ("claim", "message"),
    [
        (Eq(x, x), "evaluate=False"),
        (Eq(Symbol("e") ** 2, x), "rename"),
        (Eq(Symbol("k", even=True), x), "even=True"),
        (Eq(Symbol("x", positive=True), x), "two different"),
        (Eq(x, sympy.I), "not supported"),
        (Eq(Symbol("__import__('os')"), x), "not supported"),
    ],
)
def test_what_would_change_its_meaning_is_refused(claim, message):
    with pytest.raises(InputError, match=message):
        prove(claim)


@pytest.mark.slow
def test_derive_takes_a_density_and_returns_the_callers_symbols():
    observation = Symbol("x", positive=True)
    estimate = derive(rate * exp(-rate * observation), parameter=rate).mle.to_sympy(n)
    assert estimate == n / Sum(IndexedBase("x")[i], (i, 1, n))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("sqrt(x^2) = x", Eq(sqrt(x**2), x)),
        ("integral(f(x), x, 0, inf)", Integral(f(x), (x, 0, oo))),
        ("cases(x, x > 0, 0)", Piecewise((x, x > 0), (0, True))),
        ("argmax(x - x^2, x)", Function("argmax")(x - x**2, x)),
    ],
)
def test_a_formula_converts_to_sympy(text, expected):
    assert read(text).to_sympy() == expected


def test_matrix_symbols_bring_their_shapes_and_come_back():
    a, b = (sympy.MatrixSymbol(name, n, n) for name in "AB")
    result = prove(Eq(sympy.Trace(a * b.T), sympy.Trace(b.T * a), evaluate=False))
    assert (result.verdict, result.claim.args[0].to_sympy(a, b)) == ("proved", sympy.Trace(a * b.T))
    assert prove(Eq(a * b - 2 * a, b * a - 2 * a)).verdict == "refuted"
