from datetime import datetime

import openpyxl
import pytest

from bayes_sym import grade
from bayes_sym.grading.answer import make_key
from bayes_sym.grading.course.lost_scripts import detect_lost_scripts


@pytest.mark.parametrize("cell", ["2-Jan", "01/02/2026", "2026-01-02", "Feb 1", "46024", "#NAME?"])
def test_corrupted_cell_is_sent_to_review(cell, grade_rows):
    (entry,) = grade_rows([["student", "mle", "half"], ["a", "x/n", cell]]).review
    assert "spreadsheet" in entry.reason


def test_workbook_formulas_are_read_and_dates_are_reviewed(tmp_path, assignment_text):
    workbook = openpyxl.Workbook()
    for row in (["Quiz"], ["student", "mle", "half"], [17, "=x/n", 0.5], [18, "x/n", datetime(2026, 1, 2)]):
        workbook.active.append(row)
    workbook.create_sheet("Notes", 0).append(["Marked on Friday"])
    workbook.save(tmp_path / "class.xlsx")
    (tmp_path / "key.toml").write_text(assignment_text)
    records = grade(tmp_path / "key.toml", tmp_path / "class.xlsx").records()
    expected = [("17", 2), ("17", 1), ("18", 2), ("18", None)]
    assert [(record["student"], record["points"]) for record in records] == expected


@pytest.mark.parametrize(
    ("reference", "flattened", "incorrect"),
    [
        ("sigma^2/n", "σ2/n", "σ3/n"),
        ("3/10", "3×10-1", "3×10-2"),
        ("lambda exp(-lambda x)", "λe-λx", "λeλx"),
        ("theta^x (1-theta)^(n-x)", "θx(1-θ)n-x", "θx(1-θ)n"),
        ("a b/((a+b)^2 (a+b+1))", "ab/((a+b)2(a+b+1))", "ab/((a+b)(a+b+1))"),
        ("sigma_0^2/n", "σ02/n", "σ0/n"),
        ("1/4", "(1/2)2", "12"),
    ],
)
def test_lost_scripts_are_detected_only_where_they_explain_the_answer(reference, flattened, incorrect):
    key = make_key(reference)
    assert detect_lost_scripts(key, flattened, 10).startswith("It is right if it was typed as")
    assert detect_lost_scripts(key, incorrect, 10) == ""
