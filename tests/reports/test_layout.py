import re
from xml.etree import ElementTree

import pytest

from bayes_sym.numeric import evaluate
from bayes_sym.parsing import read, read_problem
from bayes_sym.printing import to_latex
from bayes_sym.printing.line_breaking import break_lines
from bayes_sym.printing.mathml import to_mathml
from bayes_sym.printing.widths import estimate_width
from bayes_sym.reports import messages
from bayes_sym.reports.chains import build_chains
from bayes_sym.reports.prose import format_sentence, to_plain_text
from bayes_sym.verification.writeup import NumericCheck, Step

SUM = " - ".join(f"{k + 2} a^{k + 2} b" for k in range(9))
PRODUCT = " ".join(f"(a + {k} b)" for k in range(2, 9))


@pytest.mark.parametrize(
    "text",
    [
        *(SUM, PRODUCT, f"1 - ({SUM})", f"-({SUM})", f"({SUM})^3", f"({SUM})/2", f"({SUM})/({PRODUCT})"),
        *(f"exp({SUM})", f"sqrt({PRODUCT})", f"log({PRODUCT}) b", f"sum({SUM}, a, 1, 3) b", f"max({SUM}, {PRODUCT})"),
    ],
)
def test_line_breaking_respects_width_and_preserves_value(text):
    lines = break_lines(read(text, ["a, b > 0"]), 20)
    assert len(lines) > 1
    assert max(map(estimate_width, lines)) <= 20
    rejoined = read(" ".join(line.removeprefix("{}") for line in lines), ["a, b > 0"])
    point = {"a": read("1/2"), "b": 3}
    assert float(evaluate(rejoined, point)) == pytest.approx(float(evaluate(read(text, ["a, b > 0"]), point)))


@pytest.mark.parametrize(
    ("texts", "lengths"),
    [
        (["a = b", "b = c", "a < d"], [3]),
        (["a < b", "a < c"], [1, 1]),  # "< c" would claim b < c
        (["a = b", "c = d", "d <= e"], [1, 2]),
        (["a != b", "b = c"], [1, 1]),
    ],
)
def test_left_side_is_omitted_only_if_chain_is_equivalent(texts, lengths):
    assert [len(chain) for chain in build_chains([Step(read(text), "why", "proved") for text in texts])] == lengths


def test_steps_without_reason_are_merged_and_unnumbered():
    steps = [
        Step(read(text), reason, "proved")
        for text, reason in (("a = b", "why"), ("a = 2", ""), ("c = 3", ""), ("d = 4", "so"))
    ]
    links = [link for chain in build_chains(steps) for link in chain]
    assert [(link.number, link.rows) for link in links] == [
        (1, (("a", "= b = 2"),)),
        (0, (("c", "= 3"),)),
        (2, (("d", "= 4"),)),
    ]


def test_mathml_is_well_formed_without_raw_commands(cases):
    for case in cases("claims"):
        claim = read_problem([case["claim"]], case["assume"]).interpretations[0].exprs[0]
        assert "\\" not in "".join(ElementTree.fromstring(to_mathml(to_latex(claim))).itertext())


def test_mathml_spacing_matches_tex():
    assert re.findall("<(mi|mspace)", to_mathml(r"x \log y")) == ["mi", "mspace", "mi", "mspace", "mi"]
    assert '<mo lspace="0" rspace="0">−' in to_mathml("a = -b")
    assert "<mo>−" in to_mathml("(a) - b")


def test_mathml_escapes_markup():
    assert "<b>" not in to_mathml(r"\text{<b>}")


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        ("0.00012345678901234567", "0.000123456789012…"),
        ("-2.50000000000000000000", "−2.50000000000"),
        ("1.5e+20", "1.5 × $10^(20)$"),
        ("1549/262144", "1549/262144"),
    ],
)
def test_long_values_are_truncated(value, expected):
    assert messages.format_value(NumericCheck("", "", value, 30)) == expected


def test_prose_preserves_prices_and_identifier_case():
    assert to_plain_text("$5 or $6 for $a/2$") == "$5 or $6 for a/2"
    assert [format_sentence(text) for text in ("take logs", "n is large", "so:")] == [
        "Take logs.",
        "n is large.",
        "So:",
    ]
