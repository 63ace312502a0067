"""Notation that occurs in documents: each step is confirmed, and its near miss is refuted."""

import pytest

from bayes_sym.documents.context.notation import Notation

# Each template has the true text and then the false one between « and », separated by ¦.
STEPS = {
    "upper index": r"y = (w_{\text{ML}}^{(N-1)} + 1)^2 = (w_{\text{ML}}^{(N-1)})^2 + «2¦3» w_{\text{ML}}^{(N-1)} + 1",
    "upper label": r"\mathbf{y} = (\mathbf{A}^{\text{old}} + \mathbf{B})^T \mathbf{x}"
    r" = (\mathbf{A}^{\text{old}})^T \mathbf{x} «+¦-» \mathbf{B}^T \mathbf{x}",
    "primed vector": r"s = \|\mathbf{x} - \mathbf{x}'\|^2"
    r" = \mathbf{x}^T \mathbf{x} - «2¦» \mathbf{x}^T \mathbf{x}' + (\mathbf{x}')^T \mathbf{x}'",
    "index range": r"p(z, x_{1:t}) = p(z \mid x_{1:t}) «p(x_{1:t})¦p(z)»",
    "listed sequence": r"p(t, y_1, \dots, y_n) = p(y_1, \dots, y_n \mid t) «p(t)¦p(y_1, \dots, y_n)»",
    "density at a number": r"p(x | m) = \frac{1 + xm}{2}, \quad s = p(-1 | m) + 3 p(1 | m) = 2 «+¦-» m",
    "cavity": r"y = (1 + m^{\setminus i})^2 = 1 + «2¦3» m^{\setminus i} + (m^{\setminus i})^2",
    "symbolic labels": r"y = 2(x^\dagger + x_\perp) = 2 x^\dagger «+¦-» 2 x_\perp",
    "dot index": r"m = 2(\bar y_{\cdot j} + 1) = 2 \bar y_{\cdot j} «+¦-» 2",
    "R density": r"\theta^{a-1} e^{«-¦»b\theta} \propto \text{dgamma}(\theta, a, b)",
    "R deviation": r"e^{-x^2/(2«s^2¦s^4»)} / (s\sqrt{2\pi}) = \text{dnorm}(x, 0, s)",
    "inverse logit": r"p = \operatorname{logit}^{-1}(x) = \frac{e^x}{1 «+¦-» e^x}",
    "undefined function macro": r"\tp(x) = 2(a + 1), \quad y = \tp(x) (c + 1) = c \tp(x) «+¦-» \tp(x)",
    "boldmath": r"s = \mbox{\boldmath $\mu$}^T (\mathbf{x} + \mathbf{y})"
    r" = \mathbf{x}^T \mbox{\boldmath $\mu$} «+¦-» \mathbf{y}^T \mbox{\boldmath $\mu$}",
    "function and its abbreviation": r"\sigma(a) = \frac{1}{1 + e^{-a}}, \quad"
    r" y = \sigma(a) \frac{e^{-a}}{1 + e^{-a}} = \sigma(1 «-¦+» \sigma)",
    "exponent before the argument": r"y = (f(x) + 1)^2 = f^2(x) «+¦-» 2 f(x) + 1",
    "subscripted expectation": r"r = E_t[(X - t)^2] = E_t[X^2] «-¦+» 2t E_t[X] + t^2",
    "nested expectation": r"r = E_y[(Y - E_y[Y])^2] + E_y[Y - E_y[Y]] = E_y[Y^2] «-¦+» E_y[Y]^2",
    "random vector": r"\mathbf{S} = E[\mathbf{F}\mathbf{x}\mathbf{x}^T\mathbf{F}^T]"
    r" = «¦-»\mathbf{F} E[\mathbf{x}\mathbf{x}^T] \mathbf{F}^T",
    "chain rule for an arbitrary function": r"g = \frac{d}{dt} \log Z(t) = «¦-»\frac{1}{Z(t)} \frac{d}{dt} Z(t)",
}


def select_variant(template, index):
    before, _, rest = template.partition("«")
    variants, _, after = rest.partition("»")
    return f"$${before}{variants.split('¦')[index]}{after}$$"


@pytest.mark.slow
@pytest.mark.parametrize("template", STEPS.values(), ids=STEPS)
def test_only_true_step_is_confirmed(audit_text, template):
    assert audit_text(select_variant(template, 0)).steps[-1].verdict in ("proved", "checked")
    assert audit_text(select_variant(template, 1)).steps[-1].verdict == "refuted"


def test_value_for_e_is_no_alarm(audit_text):
    assert not audit_text("The evidence is $e = 0.2$.").refuted


def test_bold_letter_is_no_sample_size():
    (side,) = Notation([]).parse_sides([r"\sum_i (\mathbf{x}_i - \mathbf{m})"], has_matrices=True)
    assert side.interpretations[0].args[3].name == "n"


def test_product_ends_early_only_before_a_function_value(audit_text):
    assert not audit_text(r"$$\prod_{i=1}^n t^{y_i} e^{-t} = t^{\sum_{i=1}^n y_i} e^{-t}$$").confirmed
    assert audit_text(r"$$\prod_{i=1}^n t^{y_i} p(t) = t^{\sum_{i=1}^n y_i} p(t)$$").confirmed
    assert audit_text(r"$$\prod_{i=1}^n (t^{y_i}) e^{-t} = t^{\sum_{i=1}^n y_i} e^{-t}$$").confirmed


def test_side_between_equal_neighbours_is_refuted_without_a_repair(audit_text):
    (slip,) = audit_text(r"$$\sum_z p(x, z) = \sum_z p(x \mid z) p(x) p(z \mid x)^3 = p(x)$$").refuted
    assert slip.right.endswith("^3")
