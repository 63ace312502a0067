"""SymPy's results survive translation, and its worker obeys the timeout."""

import pytest

from bayes_sym import algebra, read
from bayes_sym.core.expr import INFINITY, ZERO, call, number, symbol
from bayes_sym.core.functions import FUNCTIONS
from bayes_sym.parsing import read_assumptions
from bayes_sym.runtime.timeouts import TimeLimitError, time_limit

T = symbol("t")


@pytest.mark.slow
def test_calculus_operations_return_correct_values(are_equal):
    positive = read_assumptions("a, b > 0")
    assert are_equal(algebra.compute_derivative(read("a log(t) + b log(1 - t)"), T), "a/t - b/(1 - t)")
    assert are_equal(algebra.find_antiderivative(read("t exp(t)"), T), "(t - 1) exp(t)")
    assert are_equal(algebra.evaluate_integral(read("t exp(-a t)"), T, ZERO, INFINITY, positive), "1/a^2")
    assert are_equal(algebra.evaluate_limit(read("sin(a t)/t"), T, ZERO), "a")
    assert are_equal(algebra.evaluate_sum(read("k"), symbol("k"), number(1), symbol("n")), "6")


def test_a_score_with_a_sum_is_solved(are_equal):
    [root] = algebra.solve_equations(read("sum((x_i - t)/a)"), T)
    assert are_equal(root, "11/3")


def test_unsolvable_task_returns_no_candidate():
    assert algebra.solve_equations(read("digamma(t) - a"), T) == []
    assert algebra.evaluate_integral(read("t^t"), T, ZERO, number(1)) is None


@pytest.mark.slow
def test_worker_recovers_after_a_timeout(are_equal):
    with pytest.raises(TimeLimitError), time_limit(0.2):
        algebra.simplify_with_sympy(read("(a + b + t + 1)^60 - (a - b)^70/(t + a)^50"))
    assert are_equal(algebra.compute_derivative(read("t^2"), T), "2 t")


@pytest.mark.slow
@pytest.mark.parametrize("name", sorted(set(FUNCTIONS) - {"indicator", "E", "Var", "Cov"}))
def test_every_registered_function_keeps_its_value_in_translation(are_equal, name):
    arguments = {
        "acosh": "a",
        "polygamma": "1, t",
        "root": "t, 3",
        "factorial2": "5",
        "besseli": "1, t",
        "gammaincinv": "a, 1/3",
    }
    arguments |= {"incbeta": "t, a, b", "betainc": "t, a, b", "betaincinv": "1/3, a, b", "cases": "t, t > a, a"}
    default = "t" if FUNCTIONS[name].accepts_arity(1) else "a, t"
    expr = call(name, *map(read, arguments.get(name, default).split(",")))
    translated = algebra.simplify_with_sympy(expr)
    assert translated is not None
    assert are_equal(translated, expr)
