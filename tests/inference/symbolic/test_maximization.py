import pytest

from bayes_sym import to_text
from bayes_sym.inference import maximize
from bayes_sym.parsing import read_problem


def parse_problem(*texts, assume):
    exprs, assumptions, _ = read_problem(texts, assume).interpretations[0]
    return (*exprs, assumptions)


@pytest.mark.parametrize(
    ("objective", "variable", "assume", "expected"),
    [
        ("C(n, x) t^x (1 - t)^(n - x)", "t", ["n, x integer", "0 <= x <= n", "n >= 1", "0 <= t <= 1"], "x/n"),
        ("2 t", "t", ["0 <= t <= 1"], "1"),
        ("-|t - a|", "t", [], "a"),
        ("-(u - a)^2 - (u + v)^2", "(u, v)", [], "(a, -a)"),
    ],
)
def test_maximizer_is_proved(objective, variable, assume, expected):
    derived = maximize(*parse_problem(objective, variable, assume=assume))
    assert to_text(derived.value) == expected and derived.proofs[-1].claim.args[1] == derived.value


@pytest.mark.parametrize("objective", ["t^2", "t^3", "-(t^2 - 1)^2"])
def test_stationary_point_without_unique_maximum_is_rejected(objective):
    derived = maximize(*parse_problem(objective, "t", assume=[]))
    assert not derived and derived.reason


def test_derivative_steps_have_textbook_form():
    derived = maximize(*parse_problem("t^x (1 - t)^(n - x)", "t", assume=["0 < x < n", "0 < t < 1"]))
    right_sides = [to_text(step.statement.args[1]) for step in derived.steps]
    assert right_sides == ["x*log(t) + (n - x)*log(1 - t)", "x/t - (n - x)/(1 - t)", "(x - n*t)/(t*(1 - t))", "x/n"]
