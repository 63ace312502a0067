"""A step is checked under the distributions, independences and types that its document states."""

import pytest


@pytest.mark.parametrize(
    ("premise", "true_step", "false_step"),
    [
        (r"X \sim \text{Poisson}(l)", r"\text{Var}(X) = l", r"\text{Var}(X) = l^2"),
        (r"X \sim \text{Poisson}(l)", r"P(X = 0) = e^{-l}", r"P(X = 0) = e^{l}"),
        (r"X \sim N(m, s^2)", r"E[X^2] = m^2 + s^2", r"E[X^2] = m^2 - s^2"),
        (r"X_1, \dots, X_n \sim \text{Bernoulli}(p)", r"E[X_i] = p", r"E[X_i] = 1 - p"),
        (r"t \mid y \sim \text{Beta}(y, b)", r"E[t \mid y] = \frac{y}{y+b}", r"E[t \mid y] = \frac{b}{y+b}"),
    ],
)
def test_moment_under_stated_distribution_is_a_claim(audit_text, premise, true_step, false_step):
    assert audit_text(f"Let ${premise}$. Then ${true_step}$.").steps[-1].verdict == "proved"
    assert audit_text(f"Let ${premise}$. Then ${false_step}$.").steps[-1].verdict == "refuted"


@pytest.mark.parametrize(
    "text",
    [
        r"Let $X \sim \text{Gamma}(a, b)$. Then $E[X] = ab$.",
        r"Let $X \sim N(m, t)$. Then $\text{Var}(X) = 1/t$.",
        r"Let $X \sim \text{Geometric}(p)$. Then $E[X] = 1/p^2$.",
        r"Let $X \sim \text{Bernoulli}(p)$. As a function of $p$, $\text{Var}(X) = \text{Var}(p)$.",
        r"Let $X \sim \text{Beta}(2, 5)$, so $E[X] = 0.29$.",
        r"Let $X \sim N(0, 1)$. Then $P(|X| < 1) \approx 0.68$.",
        r"Let $X \sim \text{Beta}(1, 1)$. After some data, $E[X] = 1/4$.",
        r"Let $X \sim \text{Beta}(a, b)$. After one success, $E[X] = \frac{a + 1}{a + b + 1}$.",
        r"Let $X \sim N(m, s^2)$. Under the alternative, $E[X] = m + s$.",
        r"Let $X \sim \text{Poisson}(l)$, with $E[X] = 3$.",
        r"Let $X \sim \text{Poisson}(l)$, and write $E[X] = m$.",
        r"Let $X \sim \text{Poisson}(l)$ and $l \sim \text{Gamma}(a, b)$. Then $\text{Var}(X) = l^2$.",
        r"Let $X \sim \text{Beta}(a, b)$. Then $E[X \mid y] = \frac{a + 1}{a + b + 1}$.",
    ],
)
def test_moment_that_the_distribution_does_not_fix_is_open(audit_text, text):
    assert audit_text(text).steps[-1].verdict in ("undecided", "definition")


@pytest.mark.parametrize(
    ("prose", "is_confirmed"),
    [
        ("If $X$ and $Y$ are independent,", True),
        ("For independent $X$ and $Y$,", True),
        (r"Let $X \perp\!\!\!\perp Y$. Then", True),
        ("If $X$ and $Y$ are not independent,", False),
        ("If $X$ and $Y$ are independent of $Z$,", False),
        ("If $X$ and $Y$ are independent given $Z$,", False),
        ("For conditionally independent $X$ and $Y$,", False),
        ("Let $X$ and $Y$ be independent.\n\n# General case\n\n", False),
    ],
)
def test_stated_independence_confirms_a_step(audit_text, prose, is_confirmed):
    result = audit_text(prose + " $$E[XY] = E[X] E[Y]$$")
    assert (bool(result.confirmed), result.refuted) == (is_confirmed, ())


@pytest.mark.parametrize(
    ("prose", "is_confirmed"),
    [
        (r"Let $\mathbf{A}$ be symmetric.", True),
        (r"The matrix $\mathbf{A}$ is not symmetric.", False),
        (r"Take the cross-covariance $\mathbf{A}$.", False),
        (r"Take any $\mathbf{A}$. Covariance plays no role.", False),
    ],
)
def test_stated_symmetry_confirms_a_step(audit_text, prose, is_confirmed):
    result = audit_text(prose + r" $$\mathbf{x}^T \mathbf{A} \mathbf{y} = \mathbf{y}^T \mathbf{A} \mathbf{x}$$")
    assert (bool(result.confirmed), result.refuted) == (is_confirmed, ())


def test_distant_moment_is_refuted_if_one_edit_repairs_it(audit_text):
    assert audit_text(r"Let $X \sim \text{Poisson}(l)$. The variance of this count is $\text{Var}(X) = l^2$.").refuted


def test_vector_of_another_section_is_a_scalar(audit_text):
    result = audit_text("# A\nLet $x \\in \\mathbb{R}^d$.\n# B\n$$y = (x + 1)^2 = x^2 + 2x + 1$$")
    assert result.steps[-1].verdict == "proved"


def test_matrices_of_another_section_do_not_commute(audit_text):
    result = audit_text("# A\nTake matrices $A$ and $B$.\n# B\n$$C = (A + B)^2 = A^2 + 2AB + B^2$$")
    assert not result.confirmed


@pytest.mark.parametrize(
    ("prose", "verdict"),
    [
        ("For an indicator $z$,", "undecided"),
        (r"Let $z \in \{0, 1\}$. Then", "undecided"),
        ("With $L = t^z (1-t)^{1-z}$,", "undecided"),
        ("For a real $z$,", "refuted"),
        ("Let $m$ be binary. Then", "refuted"),
    ],
)
def test_step_for_binary_variable_is_no_error(audit_text, prose, verdict):
    assert audit_text(prose + r" $$ r = (z - m)^2 = z - 2 z m + m^2 $$").steps[-1].verdict == verdict


@pytest.mark.parametrize(
    "step", [r"(y - f)^2 = (1 - y f)^2", r"(s_1 - s_2)^2 = 2 - 2 s_1 s_2", r"(g c + (1 - g) d)^2 = g c^2 + (1-g) d^2"]
)
def test_step_that_no_typo_explains_may_have_binary_variables(audit_text, step):
    result = audit_text(f"$$ r = {step} $$").steps[-1]
    assert result.suppressed_by == "special-case" and "can only be" in result.reason


@pytest.mark.parametrize(("definition", "verdict"), [(r"y = w x + \epsilon", "proved"), ("y = w x", "undecided")])
def test_noisy_observation_is_constant_in_derivative(audit_text, definition, verdict):
    text = rf"Let ${definition}$. $$ g = \frac{{\partial}}{{\partial w}} (w^2 - y w) = 2w - y $$"
    assert audit_text(text).steps[-1].verdict == verdict


def test_even_power_does_not_suggest_binary_variable(audit_text):
    assert audit_text(r"$$ r = \sum_{i=1}^n \frac{x_i^2}{s^2} = \sum_{i=1}^n \left(\frac{x_i}{s^2}\right)^2 $$").refuted


def test_factor_of_gram_matrix_is_not_supposed_symmetric(audit_text):
    step = r"$$ s = \mathbf{t}^T \mathbf{F} \mathbf{w} = \mathbf{w}^T \mathbf{F} \mathbf{t} $$"
    assert "F is symmetric" in audit_text(step).steps[-1].reason
    assert audit_text(r"Let $\mathbf{A} = \mathbf{F}^T \mathbf{F}$. " + step).steps[-1].verdict == "refuted"
