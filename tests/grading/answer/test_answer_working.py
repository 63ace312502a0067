"""Step-by-step checking of working."""

import pytest

from bayes_sym import check

BINOMIAL_ASSUMPTIONS = ["n, x integer", "0 < x < n", "alpha, beta > 1", "0 < theta < 1"]
MAP_ESTIMATE = "(x+alpha-1)/(n+alpha+beta-2)"


@pytest.mark.parametrize(
    ("reference", "working", "mark", "outcomes", "expected_feedback"),
    [
        ("x/n", "x/θ - (n-x)/(1-θ) = 0\nx(1-θ) = (n-x)θ\nx = nθ\nθ̂ = x/n", "correct", "holds holds holds", ""),
        (
            "x/n",
            r"\ell'(\theta) = x/\theta - (n-x)/(1-\theta) = 0 \Rightarrow x = n\theta \Rightarrow \hat\theta = x/n",
            "correct",
            "holds holds",
            "",
        ),
        (
            "x/n",
            "x/theta - (n-x)/(1-theta) = 0\nx(1-theta) = (n-x) theta\nx = (n+1) theta\ntheta = x/(n+1)",
            "incorrect",
            "holds wrong holds",
            "on line 3, is from x(1-theta) = (n-x) theta to x = (n+1) theta.",
        ),
        ("x/n", "1 - (n-x)/n = (n-n-x)/n = -x/n", "incorrect", "wrong holds", "The rest follows from it."),
        ("x/n", "1 - (n-x)/n = (n-n-x)/n = x/n", "undecided", "wrong wrong", "A later step, to x/n, is wrong too."),
        ("x/n", "theta = 1 - (n-x)/n\n= (n - n + x)/n\n= x/n", "correct", "holds holds", ""),
        ("x/n", "(2x + 2)/(2n)\n(x + 1)/n", "incorrect", "holds", "the mistake comes before them"),
        ("49/235", "0.00784/0.0376 = 49/235 ≈ 0.21", "correct", "holds holds", ""),
        ("49/235", "0.00784/0.0376 = 0.29", "incorrect", "wrong", "from 0.00784/0.0376 to 0.29"),
        ("x/n", "L(p) = p^x (1-p)^(n-x)\nlog L = x log p + (n-x) log(1-p)\np = x/n", "correct", "", ""),
        ("x/n", "0 = x/p - (n-x)/(1-p)\n= x - np\np = x/n\nl''(p) < 0", "correct", "holds holds", ""),
        ("x/n", "p^x (1-p)^(n-x)\nx/p - (n-x)/(1-p)\nx/n", "correct", "", ""),
        ("x/n", r"\boxed{x/n} since x/p = (n-x)/(1-p)", "correct", "", ""),
        ("2", "t^2 - t - 2 = 0\n(t-2)(t+1) = 0\nt = 2 or t = -1\nt = 2", "correct", "holds holds", ""),
        ("49/235", "0.98*0.008 + 0.03*0.992 = 0.0476", "incorrect", "wrong", "The left side is 0.0376, not 0.0476."),
        ("3/5", "x/n = 30/50 = 0.6", "correct", "not checked holds", ""),
        ("x/n", "x/n = 0.6", "undecided", "not checked", "does not give its numbers"),
        (MAP_ESTIMATE, "a = x + alpha\nb = n - x + beta\nmode = (a-1)/(a+b-2)", "correct", "", ""),
        ("x/n", "mle = x/n\nvar = x(n-x)/n^3", "undecided", "", "on line 1"),
        (
            "theta | x ~ Beta(x+alpha, n-x+1)",
            "p(θ|x) ∝ θ^x (1-θ)^(n-x) θ^(α-1)\n∝ θ^(x+α) (1-θ)^(n-x)\nθ|x ~ Beta(x+α+1, n-x+1)",
            "incorrect",
            "wrong",
            "on line 2",
        ),
    ],
)
def test_working_reports_step_outcomes(reference, working, mark, outcomes, expected_feedback):
    result = check(reference, working, BINOMIAL_ASSUMPTIONS)
    assert (result.mark, " ".join(step.outcome for step in result.steps)) == (mark, outcomes)
    assert expected_feedback in result.feedback
