import re

import pytest

from bayes_sym.reports.course.teacher_text import format_teacher_text


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (r"On $\theta \in \{0, 1\}$.", "On θ∈{0,1}."),
        (r"$$\alpha$$ and \(\beta\) and $gamma$", "α and β and γ"),
        (r"$\frac{theta}{2}$", "θ2"),
        (r"$\left( x$", r"\left( x"),
        ("$5 or $6", "$5 or $6"),
    ],
)
def test_formulas_are_typeset(text, expected):
    assert re.sub("<[^>]*>", "", format_teacher_text(text, "html")) == expected


def test_markup_in_a_formula_stays_text():
    html = format_teacher_text(r"$\text{<b>} \href{javascript:f()}{x}$", "html")
    assert "<b>" not in html and "href" not in html
    assert format_teacher_text("$\\alpha ` |\n\n# x$", "md") == r"$`\alpha ' \vert  # x`$"
