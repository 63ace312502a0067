import pytest

from bayes_sym.parsing import UnsupportedNotation, read_problem
from bayes_sym.printing import assumptions_to_text, to_text


def format_interpretations(text, *assume):
    return [to_text(interpretation.exprs[0]) for interpretation in read_problem([text], assume).interpretations]


@pytest.mark.parametrize(
    ("text", "assume", "expected"),
    [
        ("Var(aX + b) = a^2 Var(X)", [], ["X"]),
        ("E[XY] = E[X] E[Y]", ["X random"], ["X Y"]),
        ("Cov(X, c) = 0", [], ["X"]),
        ("Cov(X, theta) = 0", [], ["X theta"]),
        ("Cov(X, theta) = 0", ["theta constant"], ["X"]),
        ("Var(beta X + epsilon) = beta^2 Var(X)", [], ["X epsilon", "X"]),
        ("E[b^2] = E[b]^2", [], ["b", ""]),
        ("E[(X - mu)^2] = Var(X) + (E[X] - mu)^2", [], ["X"]),
        ("E[sum(X_i, i, 1, N)] = 0", [], ["X"]),
        ("argmin(E[(y - u)^2], u) = E[y]", [], ["y"]),
        ("E[x y] = x E[y]", [], ["x y", "y"]),
        ("X + Y = 1", [], [""]),
    ],
)
def test_random_variables_are_inferred(text, assume, expected):
    contexts = [interpretation.assumptions for interpretation in read_problem([text], assume).interpretations]
    assert [" ".join(sorted(context.get_declared_names("random"))) for context in contexts] == expected


def test_problem_reports_inferred_declarations_and_hint():
    problem = read_problem(["Var(X + Y + epsilon)"], "X random")
    assert assumptions_to_text(problem.inferred) == ("Y, epsilon random",)
    assert problem.interpretations[1].note == "with epsilon constant"
    assert "'c constant'" in problem.hint


@pytest.mark.parametrize(
    ("text", "assume", "expected"),
    [
        ("diff(y, x)", ["y = x^2"], ["diff(x^2, x)"]),
        ("dy/dx", ["y = x^2"], ["diff(x^2, x)"]),
        ("diff(z, x)", ["z = y^2", "y = x + 1"], ["diff((x + 1)^2, x)"]),
        ("diff(y^2, y)", ["y = x^2"], ["diff(y^2, y)"]),
        ("diff(y x, x)", ["y = a^2"], ["diff(y*x, x)"]),
        ("diff(sum(r_i), b)", ["r_i = y_i - b"], ["diff(sum(y_i - b, i, 1, n), b)"]),
        ("argmax(p q, p)", ["q = 1 - p"], ["argmax(p*(1 - p), p)"]),
        ("integral(q, p, 0, 1)", ["p + q = 1"], ["integral(q, p, 0, 1)", "integral(1 - p, p, 0, 1)"]),
        ("Var(y)", ["X random", "y = 2X"], ["Var(2*X)"]),
        ("E[X - mu]", ["mu = E[X]"], ["E[X - mu]"]),
    ],
)
def test_definitions_hold_under_operators(text, assume, expected):
    assert format_interpretations(text, *assume) == expected


@pytest.mark.parametrize(
    ("text", "assume", "expected"),
    [
        ("xbar", [], ["n"]),
        ("xbar + sum(x_i, i, 1, N)", [], ["N"]),
        (r"xbar + \sum_{n=1}^N x_n", [], ["N"]),
        ("N xbar", [], ["N"]),
        ("n xbar/N", [], ["n"]),
        ("m xbar", ["m integer"], ["m"]),
        ("m xbar", [], ["n", "m"]),
        ("xbar + sum((x_i - m)^2)", [], ["n"]),
    ],
)
def test_mean_uses_the_sample_size_of_the_problem(text, assume, expected):
    interpretations = read_problem([text, "xbar"], assume).interpretations
    assert [interpretation.exprs[1].args[0].name for interpretation in interpretations] == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("sigma(a)", ["1/(1 + exp(-a))"]),
        ("sigma(a + sigma)", ["sigma*(a + sigma)"]),
        ("phi(x) + Phi(x)", ["exp((-x^2)/2)/sqrt(2*pi) + Phi(x)"]),
        ("I_p(a, b)", ["pbeta(p, a, b)"]),
        ("psi(2) + gamma", ["digamma(2) + gamma", "digamma(2) - digamma(1)"]),
        ("2 gamma", ["2*gamma"]),
        ("sigma2 + sigma", ["sigma_2 + sigma", "sigma^2 + sigma"]),
        ("x1 + x2 + x", ["x_1 + x_2 + x"]),
        ("22{,}100", ["22100", "22.100"]),
        ("22{,}100 + x", ["22100 + x"]),
        ("1,333", ["1.333", "1333"]),
        ("0{,}209", ["0.209"]),
        ("3P2", ["C(3, 2)*2!", "3*P_2"]),
        ("8C_3", ["C(8, 3)", "8*C_3"]),
        ("8C_3 + C_3", ["8*C_3 + C_3"]),
    ],
)
def test_every_plausible_interpretation_is_listed(text, expected):
    assert format_interpretations(text) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("p + qbx(0.5, a, b)", ("qbx",)),
        ("qt(0.975, n - 1)", ("qt",)),
        ("dexp(2)", ("dexp",)),
        ("MSE(t)", ("MSE",)),
        ("I_0(m)", ("I_0",)),
        ("np(1-p) + xlog(y) + nC(n-1,k) + d/dx(5) + xf(x, y) + aE[X]", ()),
    ],
)
def test_unknown_functions_are_reported(text, expected):
    assert read_problem([text]).unknown_functions == expected


def test_declared_function_is_not_unknown():
    assert read_problem(["KL(p, q)"], "KL function").unknown_functions == ()


@pytest.mark.parametrize(
    ("text", "assume", "expected"),
    [
        ("gamma^T", ["T > 0"], "gamma^T"),
        ("p^H (1-p)^T", [], "p^H*(1 - p)^T"),
        (r"p(\theta | \mathbf{x})", [], "p(theta | x)"),
        (r"\mathbf{E}[X X']", [], "E[X*X']"),
        ("||x|-|y||", [], "abs(abs(x) - abs(y))"),
    ],
)
def test_scalar_notation_is_not_a_matrix(text, assume, expected):
    assert format_interpretations(text, *assume) == [expected]


@pytest.mark.parametrize(
    ("text", "assume", "message"),
    [
        (r"4 \text{ minutes}", [], "unit"),
        ("diff(y, x)", ["x y = 1"], "makes y vary"),
        ("diff(y, x)", ["log(y) = x"], "makes y vary"),
        ("y' = 2x", ["y = x^2"], "may be a derivative"),
    ],
)
def test_unsupported_input_names_its_cause(text, assume, message):
    with pytest.raises(UnsupportedNotation, match=message):
        read_problem([text], assume)
