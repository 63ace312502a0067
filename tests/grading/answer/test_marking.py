"""`check`: feedback, key options and input limits."""

import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from bayes_sym import check

BINOMIAL_ASSUMPTIONS = ["n, x integer", "0 < x < n", "alpha, beta > 1", "0 < theta < 1"]
MAP_ESTIMATE = "(x+alpha-1)/(n+alpha+beta-2)"


@pytest.mark.parametrize(
    ("reference", "answer", "assume", "mark", "expected_feedback"),
    [
        ("49/235", "0.2058", [], "incorrect", "Yours is 0.2058; it should be 0.20851."),
        ("x/n", "x/n + tau", BINOMIAL_ASSUMPTIONS, "incorrect", "The problem has no tau."),
        ("x/(n+1)", "x/m", BINOMIAL_ASSUMPTIONS, "undecided", "does not define m"),
        ("(x+alpha)/(n+alpha+beta)", "(x+1)/(n+2)", BINOMIAL_ASSUMPTIONS, "incorrect", "only a special case"),
        ("x/n", "k/n", BINOMIAL_ASSUMPTIONS, "undecided", "right if k means x"),
        ("sigma/sqrt(n)", "sqrt(sigma^2/n)", ["n >= 1"], "undecided", "right if sigma > 0"),
        ("log(c^2)/2", "log(c)", ["c != 0"], "incorrect", "would be right if c > 0"),
        ("1/(2n)", "1/2n", ["n >= 1"], "undecided", "if you meant 1/(2*n)"),
        ("|c|", "c + 0 argmax_{c in [1, 2]} c", [], "unreadable", "use another name"),
        ("x/n", "(x/n", [], "unreadable", "at character 5"),
        ("1.875 bits", "1.300 nats", [], "correct", "Correct"),
        ("1.875 bits", "1.875 nats", [], "incorrect", "it should be 1.2997"),
        ("[0, a)", "[0, a]", ["a > 0"], "undecided", "which of them it includes"),
        ("t ~ Gamma(1, b)", "Exp(b)", ["b > 0"], "correct", "Correct"),
        ("t ~ Gamma(1, 1)", "Weibull(1, 1)", [], "undecided", "another family"),
    ],
)
def test_feedback_states_reason(reference, answer, assume, mark, expected_feedback):
    result = check(reference, answer, assume)
    assert result.mark == mark
    assert expected_feedback in result.feedback


@pytest.mark.parametrize(
    ("reference", "answer", "options", "mark"),
    [
        (
            "theta^x (1-theta)^(n-x)",
            "C(n,x) theta^x (1-theta)^(n-x)",
            {"up_to": "factor", "variable": "theta"},
            "correct",
        ),
        ("theta^x (1-theta)^(n-x)", "theta^x (1-theta)^n", {"up_to": "factor", "variable": "theta"}, "incorrect"),
        ("theta^x (1-theta)^(n-x)", "0", {"up_to": "factor", "variable": "theta"}, "incorrect"),
        ("p(theta | x) ∝ theta^x", "∝ n theta^x", {}, "correct"),
        ("x log(theta)", "x log(2 theta) + const", {"up_to": "constant", "variable": "θ"}, "correct"),
        ("x log(theta)", "x log(theta) + C", {"up_to": "constant", "variable": "theta"}, "correct"),
        ("x log(theta)", "2 x log(theta)", {"up_to": "constant", "variable": "theta"}, "incorrect"),
        (MAP_ESTIMATE, "(x+a-1)/(n+a+b-2)", {"aliases": {"a": "alpha", "b": "beta"}}, "correct"),
        (MAP_ESTIMATE, "(x+b-1)/(n+a+b-2)", {"aliases": {"a": "alpha", "b": "beta"}}, "incorrect"),
        ("x/n", "heads/(heads + tails)", {"aliases": {"heads": "x", "tails": "n - x"}}, "correct"),
        ("sum(y_i)/n", "S/n", {"aliases": {"S": "sum(y_i)"}}, "correct"),
        ("sum(y_i)/n", r"\bar{z}", {"aliases": {"z": "y"}}, "correct"),
        ("1/3", "0.33", {"digits": 2}, "correct"),
        ("1/3", "0.333", {"digits": 4}, "incorrect"),
        ("1/4", "0.25", {"digits": 4}, "correct"),
        ("1/(n+1)", "int_0^1 t^n dt", {}, "undecided"),
        ("1/(n+1)", "int_0^1 t^n dt", {"closed_form": False}, "correct"),
        ("1/(n+1)", "int_0^1 t^n dt", {"closed_form": True}, "incorrect"),
        ("1/(n+1)", "int_0^1 t^n dt = 1/(n+1)", {"closed_form": True}, "correct"),
        ("1/2", "int_0^1 t dt = 1", {"closed_form": True}, "incorrect"),
        ("ybar", "sum(y_i)/n", {"closed_form": True}, "correct"),
    ],
)
def test_key_options_determine_mark(reference, answer, options, mark):
    assert check(reference, answer, BINOMIAL_ASSUMPTIONS, **options).mark == mark


MALFORMED_ANSWERS = [
    "9^9^9^9",
    "(10^9)!",
    "(a+b+c+d)^500",
    "sum_{k=1}^{10^12} sin(k)",
    "(" * 10_000 + "x" + ")" * 10_000,
    "x+" * 500_000 + "x",
    "x=" * 5_000 + "1",
    "\\boxed{" * 2_000,
    " " * 19_000 + "!",
    ", " * 9_000,
    "9" * 1_900,
    "a_{0} = x\n" + "".join(f"a_{{{k + 1}}} = a_{{{k}}}^2 + a_{{{k}}}\n" for k in range(60)) + "a_{60}",
    "1e-1999",
    "__import__('os').system('true')",
    "\0\ud800",
]


@pytest.mark.slow
@pytest.mark.parametrize("reference", ["x/n", "49/235", "(1, 2)", "t ~ Beta(x, n)"])
def test_malformed_answers_get_bounded_feedback_in_threads(reference):
    with ThreadPoolExecutor(2) as threads:
        results = list(
            threads.map(lambda answer: check(reference, answer, BINOMIAL_ASSUMPTIONS, timeout=0.3), MALFORMED_ANSWERS)
        )
    assert all(result.mark in ("incorrect", "unreadable", "undecided") and result.feedback for result in results)
    assert max(len(result.feedback) for result in results) < 5_000


def test_result_pickles_and_renders():
    result = check("t ~ Gamma(a, b)", "Gamma(b, a)", ["a, b > 0"])
    assert pickle.loads(pickle.dumps(result)) == result
    assert result.read_as == "Gamma(shape = b, rate = a)"
    assert result._repr_markdown_().startswith("**incorrect**: $")


def test_scalar_check_imports_no_heavy_library():
    script = (
        "import sys; from bayes_sym import check\n"
        "print(check('x/n', '1-(n-x)/n').mark, check('B(a,b)', 'B(a+1,b)', 'a, b > 0').mark)\n"
        "print(*{'sympy', 'mpmath', 'numpy', 'jinja2', 'rich'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).split() == ["correct", "incorrect"]


@pytest.mark.parametrize(
    ("reference", "answer", "assume", "mark"),
    [
        ("E[X]", "0.333", ["X ~ Exponential(3)"], "correct"),
        ("E[X]", "0.335", ["X ~ Exponential(3)"], "incorrect"),
        ("E[X]", "1 - 0.667", ["X ~ Exponential(3)"], "undecided"),
        ("P(A | B)", "33.3%", ["P(A, B) = 0.1", "P(B) = 0.3"], "correct"),
        ("H(Y | X)", "H(Y | X) + I(Y; X)", [], "incorrect"),
    ],
)
def test_reference_may_be_a_moment_or_a_probability(reference, answer, assume, mark):
    assert check(reference, answer, assume).mark == mark
