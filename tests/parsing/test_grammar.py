from itertools import product

import pytest

from bayes_sym.parsing import read, read_assumptions, read_problem, split_chain
from bayes_sym.printing import assumptions_to_text, to_text
from bayes_sym.runtime.errors import Unreadable

SPELLINGS = {
    "theta*(1 - theta)": [r"\theta(1-\theta)", "θ(1−θ)", r"\theta \cdot \left(1-\theta\right)", r"$\theta(1-\theta)$."],
    "x/n": [r"\frac{x}{n}", r"\dfrac xn", r"{x \over n}", "x÷n", r"\boxed{x/n}", r"\textcolor{red}{x}/n"],
    "31/52": ["³¹⁄₅₂", r"\tfrac{31}{52}"],
    "C(n, k)": [r"\binom{n}{k}", r"{n \choose k}", "nCk", "nCr(n,k)", "choose(n, k)", "{}^nC_k", "comb(n,k)"],
    "C(50, 30)": ["50C30", "50 choose 30"],
    "sigma^2": ["σ²", "sigma**2", r"\sigma^{2}"],
    "sigma_0^2": [r"\sigma^2_0", "σ₀²", "sigma0^2"],
    "hat_theta": [r"\hat\theta", r"\widehat{\theta}", "θ̂", "theta_hat"],
    "log(x, 2)": [r"\log_2 x", "log2(x)", "lg x"],
    "log(x*y)": ["log x y", r"\ln xy"],
    "log(x)^2": [r"\log^2 x", "log(x)^2"],
    "sqrt(2*pi)": ["√(2π)", r"\sqrt{2\pi}", "np.sqrt(2*np.pi)"],
    "1/2*n": ["1/2n"],
    "abs(x) + abs(y)": ["|x|+|y|", r"\lvert x \rvert + \left|y\right|"],
    "n! = n*(n - 1)!": ["n!=n(n-1)!"],
    "Gamma(a)*B(a, b)": [r"\Gamma(a)\,\mathrm{B}(a,b)", "Γ(a) Beta(a,b)"],
    "sum(x_i, i, 1, n)": [r"\sum x_i", "sum(x_i)", "∑xᵢ", "sum(x[i])", r"x_1 + \dots + x_n"],
    "sum(x_i, i, 1, n) - mu": [r"\sum_{i=1}^n x_i - \mu"],
    "xbar": [r"\bar{x}", "x̄", r"\overline x", "mean(x)"],
    "integral(t^2, t, 0, 1)": [r"\int_0^1 t^2\,dt", r"\int_{0}^{1} \mathrm{d}t\, t^2", r"\int_0^1 t^2 d{t}"],
    "diff(x^3, x)": [r"\frac{d}{dx} x^3", "d/dx x^3", r"\frac{\partial x^3}{\partial x}"],
    "diff(log(s), s)/(2*s)": [r"\frac{d}{ds^2} \log s", r"\frac{\partial}{\partial (s^2)} \log s"],
    "(1^2 - 0^2) + 3": [r"x^2\Big|_0^1 + 3", r"[x^2]_0^1 + 3", r"\left. x^2 \right|_{x=0}^{x=1} + 3"],
    "limit(1/n, n, inf)": [r"\lim_{n\to\infty} \frac1n", "lim_(n->oo) 1/n"],
    "argmax(t*(1 - t), t)": [r"\arg\max_t t(1-t)", r"\underset{t}{\arg\max}\ t(1-t)", "argmax_t t(1-t)"],
    "X ~ Beta(31, 21)": ["X ~ Beta(31; 21)", r"X \sim \mathrm{Beta}(\theta; 31, 21)"],
    "[m - d, m + d]": ["m ± d", r"m \pm d", "m +/- d"],
    "3 + 1/2": ["3½", r"3\frac{1}{2}"],
    "C(6, 4)*4!": ["6P4"],
    "0.2085": ["0,2085", ".2085"],
    "2.09e-1": [r"2.09 \times 10^{-1}", "2.09 x 10^-1"],
}


@pytest.mark.parametrize(
    ("text", "expected"), [(text, expected) for expected, spellings in SPELLINGS.items() for text in spellings]
)
def test_spellings_parse_to_the_same_tree(text, expected):
    assert to_text(read(text)) == expected


@pytest.mark.parametrize(
    ("text", "position", "words"),
    [
        ("(x + 1", 6, "')'"),
        ("x + * y", 4, "expected a number"),
        (r"x + \foo", 4, r"\foo is not known"),
        ("I do not know", 2, "word"),
        ("0.461 to 0.724", 6, "word"),
        ("x is 3", 2, "word"),
        ("2 3", 2, "side by side"),
        (r"\int x dx", 0, "limits"),
        (r"\int_0^1 u\,d(2u)", 12, "variable"),
        ("n!!!", 3, "triple factorial"),
        ("", 0, "found the end"),
        ("__import__('os')", 0, "expected"),
    ],
)
def test_syntax_error_reports_position_and_cause(text, position, words):
    with pytest.raises(Unreadable) as raised:
        read(text)
    assert words in raised.value.message
    assert raised.value.position == position


@pytest.mark.parametrize(
    ("text", "other"),
    [
        ("1/2n", "1/(2*n)"),
        ("log x y", "log(x)*y"),
        ("log x/y", "log(x/y)"),
        ("e^2x", "e^(2*x)"),
        (r"\sum_i x_i - y_i", "sum(x_i - y_i, i, 1, n)"),
        (r"\prod_{i=1}^n e^{-m} \cdot a", "prod(e^(-m), i, 1, n)*a"),
        (r"1 + x \big|_0^2", "1 + (2 - 0)"),
    ],
)
def test_ambiguity_lists_its_alternative_parse(text, other):
    alternatives = read_problem([text]).alternatives
    assert other in [to_text(reading.exprs[0]) for reading in alternatives]
    assert all(reading.note for reading in alternatives)


def test_brackets_remove_ambiguity():
    assert not read_problem([r"\prod_{i=1}^n (x_i c)"]).alternatives


def test_symbol_before_bracket_is_function_or_factor():
    def format_parses(text, *assume):
        return {to_text(reading.exprs[0]) for reading in read_problem([text], assume).interpretations}

    assert format_parses("n(n+1)") == {"n*(n + 1)"}
    assert format_parses("f(x+y)") == {"f(x + y)", "f*(x + y)"}
    assert format_parses("f(x+y)", "f function") == {"f(x + y)"}
    assert format_parses("f(x+y)", "f > 0") == {"f*(x + y)"}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("0 < p, q < 1", ("0 < p < 1", "0 < q < 1")),
        (r"\alpha, \beta > 0", ("alpha, beta > 0",)),
        ("n positive integer", ("n integer", "n > 0")),
        (r"k \in \{0, \dots, n\}", ("k integer", "0 <= k <= n")),
        ("theta in (0, 1]", ("0 < theta <= 1",)),
        ("as a function of theta", ("as a function of theta",)),
    ],
)
def test_assumptions_parse_to_relations(text, expected):
    assert assumptions_to_text(read_assumptions(text)) == expected


def test_split_chain_accepts_unparsable_sides():
    sides = split_chain(r"P(X=1) = ??? \le \sum_{i=1}^n x_i")
    assert [(side.sign, side.text) for side in sides] == [("", "P(X=1)"), ("=", "???"), ("<=", r"\sum_{i=1}^n x_i")]


@pytest.mark.parametrize("form", ["{}, {} integer", "{} > {}", "{},{}>=1", "0 <= {} < {}", "{} < {} < 1", "{} != {}"])
def test_assumption_fast_path_matches_general_path(form):
    for pair in product(["x", "n", "d", "C", "beta", "pi", "e", "ab", "x_i", "n_c"], repeat=2):
        text = form.format(*pair)
        assert read_assumptions(text, sequences="x") == read_assumptions(f"{text}.", sequences="x"), text


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("sum(z[n + 1 - k], k, 1, n)", "sum(z_{n+1-k}, k, 1, n)"),
        ("sum(z[k], k, 1, n) + z[(2*n) + 1]", "sum(z_k, k, 1, n) + z_{2*n+1}"),
        ("prod(a^z[k], k, 1, n)", "prod(a^z_k, k, 1, n)"),
        ("sum(c[1 - x_i], i, 1, n)", "sum(c*(1 - x_i), i, 1, n)"),
        ("a[b + c]", "a*(b + c)"),
        ("sum(x_i, i, 1, n) + n[n + 1]", "sum(x_i, i, 1, n) + n*(n + 1)"),
    ],
)
def test_square_brackets_after_sequence_are_an_index(text, expected):
    assert to_text(read(text)) == expected


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        (r"\max_i X_i - \min(X_1, \dots, X_n)", "X_{(n)} - X_{(1)}"),
        (r"\exponentialE^{x}\slash\mleft(1 - x\mright)", "e^x/(1 - x)"),
        ("(n¦k) 〖(1-p)〗^(n-k)", "C(n, k) (1 - p)^(n - k)"),
    ],
)
def test_editor_output_and_extrema_parse_as_plain_notation(typed, expected):
    assert read(typed) == read(expected)


def test_pi_is_a_parameter_only_under_an_assumption_that_bounds_it():
    assert read("pi", "0 < pi < 1").op == "sym"
    assert read("pi", "0 < x < pi").op == "const"
