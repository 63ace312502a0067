"""The `server.py` in docs/grading.md, called as PrairieLearn calls it."""

import re
import runpy
from pathlib import Path

import pytest

PAGE = Path(__file__).parents[3] / "docs" / "grading.md"


@pytest.mark.parametrize(
    ("answer", "expected_score"), [(r"\frac{x}{n}", 1), ("n/x", 0), ("x/(n", None), ("k/n", None), ("", None)]
)
def test_grade_scores_an_answer_or_returns_it_at_no_cost(answer, expected_score, tmp_path):
    source = re.search(r"```python\n(# server\.py\n.*?)```", PAGE.read_text("utf-8"), re.DOTALL)[1]
    (tmp_path / "server.py").write_text(source, "utf-8")
    data = {"raw_submitted_answers": {"mle": answer}, "partial_scores": {}, "format_errors": {}}
    runpy.run_path(str(tmp_path / "server.py"))["grade"](data)
    assert data.get("score") == data["partial_scores"].get("mle", {}).get("score") == expected_score
    assert ("mle" in data["format_errors"]) is (expected_score is None)
