"""Each rule suppresses a valid step, and does not suppress a similar false one."""

from pathlib import Path

import pytest

from bayes_sym.documents.suppression.rules import RETEST_RULES, RULES, TYPED_RULES

SQUARE = "$$ (a-b)^2 = a^2 + 2ab + b^2 $$"
CASES = {
    "not-asserted": (f"It is a mistake to write {SQUARE}", f"It is usual to write {SQUARE}"),
    "approximation": (r"To first order, $$ y = e^x = 1 + x $$", r"Exactly, $$ y = e^x = 1 + x $$"),
    "ambiguous-notation": (r"$$ y = (it)^2 + t^2 + t = t $$", r"$$ y = (2t)^2 + t = 2t^2 + t $$"),
    "number-format": (r"$$ \sin 30 = 0.5 $$", r"$$ \sqrt{30} = 0.5 $$"),
    "redefinition": (
        r"Let $k = 7$. That was one sample. Take another. $$ m = \frac{k+1}{12} = \frac{9}{12} $$",
        r"With $k = 7$, $$ m = \frac{k+1}{12} = \frac{9}{12} $$",
    ),
    "other-equation": (
        r"$$ S_j = S_{j-1} + 1 $$ Then $$ T = \sum_{j=1}^n 2 S_j = \sum_{j=1}^n S_j + n $$",
        r"$$ T = \sum_{j=1}^n (S_j + 2) = \sum_{j=1}^n S_j + n $$",
    ),
    "unstated-range": (
        r"$$ y = 2 E[(X - c)^2] = 2 E[X^2] + 2 c^2 $$",
        r"$$ y = 2 E[(X - c)^2] = 2 E[X^2] - 4c E[X] - 2 c^2 $$",
    ),
    "conditional-equation": (r"$$ (x + 1)^2 = 5x + 7 $$", r"$$ (x + 1)^2 = x^2 + 1 $$"),
    "undefined-quantity": (r"$$ y = 2(a + 1) = 2b + 2 $$", r"$$ y = 2(a + 1) = 2a + 3 $$"),
    "special-case": (r"$$ v = p q^2 + q p^2 = pq $$", r"$$ v = p q^2 + q p^2 = pq(p - q) $$"),
    "unstated-hypothesis": (
        r"$$ \mathbf{M} = (\mathbf{A}\mathbf{B})^T = \mathbf{B}\mathbf{A} $$",
        r"$$ \mathbf{M} = (\mathbf{A}\mathbf{B})^T = \mathbf{A}^T\mathbf{B}^T $$",
    ),
    "exchangeability": (
        r"$$ r = E[X_1^2] + E[X_2^2] - 2 E[X_1 X_2] = 2 E[X_1^2] - 2 E[X_1 X_2] $$",
        r"$$ r = E[(X_1 - X_2)^2] = E[X_1^2] + E[X_2^2] + 2 E[X_1 X_2] $$",
    ),
    "log-base": (r"$$ \log 8 = 3 $$", r"$$ \log 8 = 4 $$"),
    "parameterization": (
        r"$$ y = 2\,\mathrm{Exponential}(x; s) = \frac{2}{s} e^{-x/s} $$",
        r"$$ y = 2\,\mathrm{Exponential}(x; s) = 2 s e^{s x} $$",
    ),
    "omitted-constant": (
        r"Up to a constant, $$ f(\mu) = -(x-\mu)^2 - \log 2 = -(x-\mu)^2 $$",
        r"Up to a constant, $$ f(\mu) = -(x-\mu)^2 - \log 2 = -(x+\mu)^2 $$",
    ),
}


@pytest.mark.parametrize("rule_id", RULES | RETEST_RULES | TYPED_RULES)
def test_rule_suppresses_valid_step_only(audit_text, rule_id):
    valid_step, false_step = (audit_text(text).steps[-1] for text in CASES[rule_id])
    assert (valid_step.verdict, valid_step.suppressed_by) == ("undecided", rule_id)
    assert false_step.verdict == "refuted", false_step.reason


def test_every_rule_is_documented():
    manual = (Path(__file__).parents[3] / "docs" / "audit.md").read_text("utf-8")
    assert [rule_id for rule_id in RULES | RETEST_RULES | TYPED_RULES if f"| `{rule_id}` |" not in manual] == []


@pytest.mark.parametrize(
    "steps",
    [
        r"\frac{P(D \mid M_1) P(M_1)}{P(D \mid M_2) P(M_2)} = \frac{P(D \mid M_1)}{P(D \mid M_2)}",
        r"\frac{p(y) q(x \mid y)}{p(x) q(y \mid x)} = \frac{p(y)}{p(x)}",
        r"p(t \mid y) \propto p(y \mid t) p(t) \propto p(y \mid t)",
        r"\mathbf{P}^T \mathbf{P} \mathbf{x} = \mathbf{P} \mathbf{x} = (\mathbf{P}^T \mathbf{P})^T \mathbf{x}",
        r"\mathbf{Q}^{-1} \mathbf{A} \mathbf{Q} = \mathbf{Q}^T \mathbf{A} \mathbf{Q}",
    ],
    ids=["equal priors", "symmetric proposal", "flat prior", "projection", "orthogonality"],
)
def test_step_under_a_common_hypothesis_is_no_alarm(audit_text, steps):
    assert not audit_text(f"$$ s = {steps} $$").refuted


def test_gradient_that_needs_a_symmetry_names_it(audit_text):
    (step,) = audit_text(r"$$\nabla_{\mathbf{x}} \mathbf{x}^T \mathbf{A} \mathbf{x} = 2 \mathbf{A} \mathbf{x}$$").steps
    assert (step.verdict, "A is symmetric" in step.reason) == ("undecided", True)
