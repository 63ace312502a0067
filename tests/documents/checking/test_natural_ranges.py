"""A range that the page does not state confirms a step only where definedness or the role of a name implies it."""

import pytest


@pytest.mark.parametrize(
    ("step", "condition"),
    [
        (r"|x| = x", "x > 0"),
        (r"\sqrt{a^2 b} = a \sqrt{b}", "a > 0"),
        (r"|x - 100| = 100 - x", "x"),
        (r"\sqrt{x y}/y = \sqrt{x/y}", "y > 0"),
        (r"\left|\sum_{i=1}^n x_i\right| = \sum_{i=1}^n |x_i|", "x_i > 0"),
        (r"a + b \geq a", "b > 0"),
        (r"e^{-|\theta|} \propto e^{-\theta}", "theta > 0"),
        (r"\int_{-\infty}^\infty e^{-a^2 x^2} dx = \sqrt{\pi}/a", "a > 0"),
        (r"|f(x)| = f(x)", "f(x) > 0"),
        (r"\sqrt{c^2 \mathbf{x}^T \mathbf{x}} = c \sqrt{\mathbf{x}^T \mathbf{x}}", "c > 0"),
    ],
)
def test_step_that_fails_where_it_is_defined_names_its_range(audit_text, step, condition):
    result = audit_text(f"$$ r = {step} $$").steps[-1]
    assert (result.verdict, result.suppressed_by) == ("undecided", "unstated-range")
    assert condition in result.reason and "which the document does not state" in result.reason


@pytest.mark.parametrize(
    "text",
    [
        r"For $x > 0$, $$ r = |x| = x $$",
        r"For positive $x$, $$ r = |x| = x $$",
        r"Here $s$ is the standard deviation. $$ r = \sqrt{s^2/n} = s/\sqrt{n} $$",
        r"$$ r = \sqrt{\sigma^2/n} = \sigma/\sqrt{n} $$",
        r"$$ r = \sqrt{2\pi s^2} = s\sqrt{2\pi} $$",
        r"$$ r = \sqrt{t^2 (1-t)^2} = t(1-t) $$",
        r"$$ r = |p(x)| = p(x) $$",
        r"$$ r = \log x^2 = 2 \log x $$",
        r"$$ r = (x^a)^b = x^{ab} $$",
        r"$$ r = \int_0^\infty e^{-c x} dx = 1/c $$",
        r"$$ \ell = \log c - c x $$ $$ r = \sqrt{1/c^2} = 1/c $$",
        r"$$ r = \sqrt{\sigma^2 \mathbf{x}^T \mathbf{x}} = \sigma \sqrt{\mathbf{x}^T \mathbf{x}} $$",
        r"$$ z = x^2 \Rightarrow x = \sqrt{z} $$",
    ],
)
def test_implied_range_confirms_step(audit_text, text):
    assert audit_text(text).steps[-1].verdict == "proved"


@pytest.mark.parametrize(
    "text",
    [
        "# A\n$$ \\ell = \\log c - c x $$\n# B\n$$ r = \\sqrt{1/c^2} = 1/c $$",
        "# A\nLet $x$ be positive.\n# B\n$$ r = |x| = x $$",
        r"$$ y + 1 = x \Rightarrow y = |x| - 1 $$",
    ],
)
def test_range_that_is_not_implied_confirms_no_step(audit_text, text):
    assert not audit_text(text).confirmed
