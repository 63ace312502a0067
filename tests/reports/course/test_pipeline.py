"""The files and pages that `grade` writes."""

import csv
import json
import pickle
from pathlib import Path

import pytest

from bayes_sym import grade
from bayes_sym.cli import main
from bayes_sym.reports.formats import FORMATS

EXAMPLE_DIRECTORY = Path(__file__).parents[3] / "examples" / "class"
EXAMPLE_PATHS = [str(EXAMPLE_DIRECTORY / name) for name in ("homework.toml", "responses.csv")]


def grade_rows(directory, reference, rows, **options):
    (directory / "key.toml").write_text(f"[[problem]]\nid = 'p'\nanswer = '{reference}'")
    with (directory / "class.csv").open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([["student", "name", "p"], *rows])
    return grade(directory / "key.toml", directory / "class.csv", directory / "out", **options)


def test_student_text_is_escaped(tmp_path):
    markup = "<script>alert(1)</script>\n```\n[x](javascript:y)"
    grade_rows(tmp_path, "x/n", [["../../up", "=cmd()", markup], ["b", "<b>", "x/n+777"], ["c", "", "@SUM(1)"]])
    output_directory = tmp_path / "out"
    pages = sorted(output_directory.rglob("*.html"))
    assert [page.parent.name for page in pages] == ["feedback"] * 3 + ["out"]
    assert not any(tag in page.read_text("utf-8") for page in pages for tag in ("<script", "<b>"))
    assert [page.stem for page in output_directory.glob("feedback/*") if "777" in page.read_text("utf-8")] == ["b", "b"]
    lines = [line for path in output_directory.glob("*.csv") for line in path.read_text("utf-8").splitlines(True)]
    cells = [cell for row in csv.reader(lines) for cell in row]
    assert "'=cmd()" in cells
    assert not [cell for cell in cells if cell.startswith(tuple("=+-@"))]


@pytest.mark.parametrize("hints_only", [True, False])
def test_hints_only_hides_the_key(hints_only, tmp_path):
    grade_rows(tmp_path, "731/977", [["a", "", "0.252"]], hints_only=hints_only)
    pages = "".join(page.read_text("utf-8") for page in (tmp_path / "out/feedback").iterdir())
    assert ("731" in pages or "0.748" in pages) is not hints_only


@pytest.mark.parametrize("answer", ["12.5 x^{10}/31", "root(17, 13)", "sum_{k=11}^{19} x_{21} k", "C(50,30) + 20.9%"])
def test_cached_mathml_equals_direct_conversion(answer, tmp_path):
    grades = grade_rows(tmp_path, "x/n", [["a", "", answer]])
    page = (tmp_path / "out/feedback/a.html").read_text("utf-8")
    assert FORMATS["html"].format_display_latex(grades.scripts[0].scores[0].latex) in page


@pytest.fixture(scope="module")
def example_run(tmp_path_factory):
    output_directory = tmp_path_factory.mktemp("marks")
    return grade(*EXAMPLE_PATHS, output_directory), output_directory


def test_example_class_totals(example_run):
    grades, output_directory = example_run
    assert [script.total for script in grades.scripts] == [10, 8, 10, 1, 0, 5, 4, 8, 7, 6]
    expected_entries = [("s05", "mle"), ("s08", "normalizer"), ("s06", "code")]
    assert [(entry.student, entry.problem) for entry in grades.review] == expected_entries
    assert pickle.loads(pickle.dumps(grades)) == grades
    assert "| 3 | $`" in (output_directory / "summary.md").read_text("utf-8")  # three forms of the mean, in one group


@pytest.mark.slow
def test_pages_render_in_browser(example_run, browse):
    for page in ("feedback/s04.html", "summary.html"):
        measurements = browse(example_run[1], page)
        assert measurements["formulas"] > 10
        assert (measurements["too_wide"], measurements["unknown_commands"], measurements["scripts"]) == ([], [], 0)


@pytest.mark.slow
def test_command_prints_keys_and_same_marks_with_two_jobs(example_run, tmp_path, capsys):
    assert main(["grade", *EXAMPLE_PATHS, "-o", str(tmp_path), "--json", "--jobs", "2"]) == 0
    output = capsys.readouterr()
    assert [json.loads(line) for line in output.out.splitlines()] == list(example_run[0].records())
    assert "4: map" in output.err
    assert "key, as it was read\nmle         x/n" in output.err
