import pytest

from bayes_sym.core import ops
from bayes_sym.parsing import read, read_assumptions
from bayes_sym.printing import assumptions_to_latex, to_latex
from bayes_sym.printing.registry import PRINTERS


@pytest.mark.parametrize(
    ("text", "latex"),
    [
        ("C(n,x) theta^x (1-theta)^(n-x)", r"\binom{n}{x} \theta^{x} (1 - \theta)^{n - x}"),
        ("x log(theta) + (n-x) log(1-theta)", r"x \log \theta + (n - x) \log(1 - \theta)"),
        ("Gamma(a)Gamma(b)/Gamma(a+b)", r"\frac{\Gamma(a) \Gamma(b)}{\Gamma(a + b)}"),
        ("(x/n)^(1/2)", r"\left(\frac{x}{n}\right)^{1/2}"),
        ("2*3^k", r"2 \cdot 3^{k}"),
        ("sum((x_i - xbar)^2)", r"\sum_{i=1}^{n} (x_i - \bar{x})^{2}"),
        ("integral(t, t, 0, inf)", r"\int_{0}^{\infty} t \, dt"),
        ("P(A|B)", r"P(A \mid B)"),
        ("hat_theta_MAP", r"\hat{\theta}_{\mathrm{MAP}}"),
    ],
)
def test_latex_uses_textbook_notation(text, latex):
    assert to_latex(read(text)) == latex


def test_assumptions_are_grouped():
    assumptions = read_assumptions(["theta > 0", "alpha > 0", "theta < 1", "beta > 0"])
    assert assumptions_to_latex(assumptions) == (r"0 < \theta < 1", r"\alpha, \beta > 0")


def test_every_op_has_a_printer():
    arithmetic_ops = {ops.NUMBER, ops.SYMBOL, ops.ADD, ops.NEG, ops.MUL, ops.DIV, ops.POW}
    assert set(PRINTERS) == set(ops.Op) - arithmetic_ops
