"""Every clause of an answer is assigned to a field of a statement, and labels are matched by meaning."""

import pytest

from bayes_sym import check
from bayes_sym.grading.answer.syntax.labels import LabelMatch, match_labels, parse_label
from bayes_sym.grading.answer.syntax.statements import Role, Statement, split_statements


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("x/n", [Statement(1, ("x/n",))]),
        ("The MLE is $x/n$.", [Statement(1, ("x/n",), heading="The MLE")]),
        ("f = 2y for y > 0, 0 otherwise", [Statement(1, ("f", "2y"), ("=",), condition="y > 0")]),
        ("0.596 (3 s.f.)", [Statement(1, ("0.596",), remarks=("3 s.f.",))]),
        ("θ ∈ [0, 1]", [Statement(1, ("θ", "[0, 1]"), ("in",))]),
        ("1 or 2", [Statement(1, ("1",)), Statement(1, ("2",), role=Role.ALTERNATIVE)]),
        ("pq where q = 1-p", [Statement(1, ("q", "1-p"), ("=",), role=Role.DEFINITION), Statement(1, ("pq",))]),
        ("a = 1\nb = 2 > 0", [Statement(1, ("a", "1"), ("=",)), Statement(2, ("b", "2", "0"), ("=", ">"))]),
    ],
)
def test_split_statements_keeps_every_clause(text, expected):
    assert list(split_statements(text)) == expected


@pytest.mark.parametrize(
    ("expected", "actual", "match"),
    [
        (r"\hat\theta", "θ", LabelMatch.SAME),
        ("λ", "1/λ", LabelMatch.SAME),
        ("mean", "E[θ | x]", LabelMatch.SAME),
        ("I(θ)", "I", LabelMatch.SAME),
        (r"\hat\theta", "MLE", LabelMatch.UNRELATED),
        ("θ_MAP", "θ_MLE", LabelMatch.DIFFERENT),
        ("θ_1", "θ_2", LabelMatch.DIFFERENT),
        ("P(D|+)", "P(+|D)", LabelMatch.DIFFERENT),
        ("prior mean", "posterior mean", LabelMatch.DIFFERENT),
        ("l''", "dl/dθ", LabelMatch.DIFFERENT),
    ],
)
def test_match_labels_compares_quantities(expected, actual, match):
    assert match_labels(parse_label(expected), parse_label(actual)) == match


def test_pasted_code_is_never_run(tmp_path):
    marker = tmp_path / "marker"
    assert check("1", f"print(open('{marker}', 'w').write('x'))  # one").mark != "correct"
    assert not marker.exists()
