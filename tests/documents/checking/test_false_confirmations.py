"""A false step that holds under a doubtful interpretation is not confirmed, and its true counterpart is."""

import pytest

CASES = {
    "differential as a factor": (
        r"In $k = 2d$ dimensions, $dv/ds = v/s$.",
        r"In $k = 2d$ dimensions, $2 v d / (s d) = 2 v/s$.",
    ),
    "increment as a factor": (r"$$\frac{\Delta y}{\Delta x} = \frac{y}{x}$$", r"$$\frac{c y}{c x} = \frac{y}{x}$$"),
    "function as a factor": (
        r"Let $g > 0$. $$ g(u + v) = g(u) + g(v) $$",
        r"Let $g > 0$. $$ g(u + v) = g u + g v $$",
    ),
    "dependent symbol as a constant": (
        r"Let $s = \theta^2$. $$ p(\theta \mid y) \propto s e^{-\theta} \propto e^{-\theta} $$",
        r"Let $s = y^2$. $$ p(\theta \mid y) \propto s e^{-\theta} \propto e^{-\theta} $$",
    ),
    "condition against a stated range": (
        r"For $x < 0$, $$ r = \sqrt{4 x^2} = 2x $$",
        r"For $x > 0$, $$ r = \sqrt{4 x^2} = 2x $$",
    ),
    "unstated independence": (
        r"$$ \mathrm{Var}(X + Y) = \mathrm{Var}(X) + \mathrm{Var}(Y) $$",
        r"$$ \mathrm{Var}(X + Y) = \mathrm{Var}(X) + \mathrm{Var}(Y) + 2\,\mathrm{Cov}(X, Y) $$",
    ),
    "unstated symmetry": (
        r"$$ g = \nabla_x x^T A x = 2 A x $$",
        r"For a symmetric matrix $A$, $$ g = \nabla_x x^T A x = 2 A x $$",
    ),
    "square design matrix": (
        r"$$ r = X (X (X^T X)^{-1} X^T y - y) = 0 $$",
        r"$$ r = X^T (X (X^T X)^{-1} X^T y - y) = 0 $$",
    ),
    "declared vectors": (
        r"Let $x \in \mathbb{R}^d$ and $W \in \mathbb{R}^{d \times d}$. $$ z = W x = x W $$",
        r"Let $x \in \mathbb{R}$ and $W \in \mathbb{R}$. $$ z = W x = x W $$",
    ),
    "bold and plain letter": (
        r"$$ s = \mathbf{x} + x = 2 \mathbf{x} $$",
        r"$$ s = \mathbf{x} + \mathbf{x} = 2 \mathbf{x} $$",
    ),
    "variant glyph": (
        r"$$ s = \epsilon + \varepsilon = 2\epsilon $$",
        r"$$ s = \varepsilon + \varepsilon = 2\varepsilon $$",
    ),
    "one factor of a product rule as a constant": (
        r"$$ \frac{d}{dt}(uv) = u \frac{dv}{dt} $$",
        r"$$ \frac{d}{dt}(uv) = u \frac{dv}{dt} + v \frac{du}{dt} $$",
    ),
    "product rule for vectors": (
        r"$$ \frac{d}{dt}(\mathbf{u}^T \mathbf{v}) = \mathbf{u}^T \left(\frac{d}{dt}\mathbf{v}\right) $$",
        r"$$ \frac{d}{dt}(\mathbf{v}^T \mathbf{v}) = 2 \mathbf{v}^T \left(\frac{d}{dt}\mathbf{v}\right) $$",
    ),
    "distribution of another section": (
        "# A\nLet $X \\sim \\text{Gamma}(a, b)$.\n# B\n$$ E[X^2] = a(a+1)/b^2 $$",
        "# A\nLet $X \\sim \\text{Gamma}(a, b)$.\n$$ E[X^2] = a(a+1)/b^2 $$",
    ),
    "sum over a set that is not the support": (
        r"$$ \sum_{x \in \mathcal{X}_0} p(x) = 1 $$",
        r"$$ \sum_{x \in \mathcal{X}} p(x) = 1 $$",
    ),
    "omitted condition that is random": (
        r"Let $p(\beta) = e^{-\beta}$ and $p(y \mid \beta) = \beta e^{-\beta y}$. $$ 2 p(y) = 2 \beta e^{-\beta y} $$",
        r"Let $p(y \mid \beta) = \beta e^{-\beta y}$. $$ 2 p(y) = 2 \beta e^{-\beta y} $$",
    ),
    "special case of a hypothesis": (
        r"If $b = a$ we are done. Otherwise, $$ m = \frac{a}{a+b} = \frac12 $$",
        r"If $b = a$, then $$ m = \frac{a}{a+b} = \frac12 $$",
    ),
    "special case of another example": (
        r"**Example 1.** Take $b = a$. **Example 2.** $$ m = \frac{a}{a+b} = \frac12 $$",
        r"**Example 1.** Take $b = a$. $$ m = \frac{a}{a+b} = \frac12 $$",
    ),
    "summed function as a constant": (
        r"$$ \log p(\theta \mid x) = \sum_{i=1}^n f(x_i, \theta) + \theta + \text{const} = \theta + \text{const} $$",
        r"$$ \log p(\theta \mid x) = \sum_{i=1}^n f(x_i) + \theta + \text{const} = \theta + \text{const} $$",
    ),
    "random factor outside its expectation": (
        r"$$ r = E[b] + E[a b] = E[b] + b E[a] $$",
        r"$$ r = E[b] + E[a b] = b + b E[a] $$",
    ),
    "covariance coefficient": (
        r"$$ Var[X + Y] = Var[X] + Var[Y] + Cov[X, Y] $$",
        r"$$ Var[X + Y] = Var[X] + Var[Y] + 2Cov[X, Y] $$",
    ),
}


@pytest.mark.parametrize(("false_text", "true_text"), CASES.values(), ids=CASES)
def test_only_true_step_is_confirmed(audit_text, false_text, true_text):
    assert audit_text(false_text).steps[-1].verdict not in ("proved", "checked")
    assert audit_text(true_text).steps[-1].verdict == "proved"


def test_variance_of_sum_names_its_missing_hypothesis(audit_text):
    (step,) = audit_text(CASES["unstated independence"][0]).steps
    assert step.verdict == "undecided" and "X and Y are independent" in step.reason


def test_conditions_do_not_contradict_solution(audit_text):
    step = audit_text(r"$$ 2x + 6 = 0 \Rightarrow x = -3 $$").steps[-1]
    assert (step.verdict, step.conditions) == ("proved", ())


def test_value_is_no_consequence_of_an_identity(audit_text):
    assert audit_text("$$(a+b)^2 = a^2 + 2ab + b^2$$ so $$a = 1$$").steps[-1].verdict == "definition"


@pytest.mark.parametrize("phrase", ["We rearrange to", "Daraus folgt", "whereas"])
def test_adjacent_equation_without_connective_is_confirmed_but_not_refuted(audit_text, phrase):
    assert audit_text(f"$$2a + 1 = b$$ {phrase} $$a = (b - 1)/2$$").steps[-1].verdict == "proved"
    assert not audit_text(f"$$2a + 1 = b$$ {phrase} $$a = (b + 1)/2$$").refuted
