"""The committed reports in output/ equal the generated ones, and they render correctly."""

import re
from pathlib import Path

import nbformat
import pytest

from bayes_sym import audit
from bayes_sym.reports.derivation_report import write_reports
from bayes_sym.reports.pdf import compile_pdf

OUTPUT = Path(__file__).parents[2] / "output"
STALE_MESSAGE = (
    "output/ is stale: run `python3 bootstrap.py report --format md,tex,html,ipynb`, and remove former results"
)


def list_files(directory):
    paths = (path for path in directory.rglob("*.*") if path.name not in ("report.html", "report.pdf"))
    return {path.relative_to(directory).as_posix(): path for path in paths if not path.name.startswith(".")}


@pytest.fixture(scope="module")
def generated_directory(writeups, tmp_path_factory):
    directory = tmp_path_factory.mktemp("output")
    write_reports(writeups.values(), directory, "md,tex,html,ipynb")
    return directory


@pytest.mark.slow
def test_the_committed_text_is_not_stale(generated_directory):
    """Figures are compared by name alone, since their bytes follow matplotlib's version."""
    committed = list_files(OUTPUT)
    assert set(committed) == set(list_files(generated_directory)), STALE_MESSAGE
    for name, path in list_files(generated_directory).items():
        if path.suffix in (".md", ".tex", ".ipynb"):
            assert committed[name].read_text("utf-8").splitlines() == path.read_text("utf-8").splitlines(), (
                STALE_MESSAGE
            )


@pytest.mark.slow
def test_the_committed_notebook_runs_without_this_package(run_notebook):
    process = run_notebook(OUTPUT / "report.ipynb")
    assert process.returncode == 0, process.stderr


def test_every_result_has_its_assertions_in_the_notebook(generated_directory, writeups):
    notebook = nbformat.read(generated_directory / "report.ipynb", as_version=4)
    nbformat.validate(notebook)
    last_lines = [cell.source.splitlines()[-1] for cell in notebook.cells if cell.cell_type == "code"]
    answer_count = sum(len(writeup.sympy.compared) for writeup in writeups.values())
    assert sum(line.startswith("assert ") for line in last_lines) == 2 * answer_count


def test_no_proof_has_an_empty_explanation(writeups):
    reasons = {step.reason.removesuffix(".") for writeup in writeups.values() for step in writeup.steps}
    assert reasons.isdisjoint({"Integrate", "This gives the result"})


def test_the_markdown_uses_only_what_github_renders(generated_directory):
    for page in generated_directory.rglob("*.md"):
        text = page.read_text("utf-8")
        assert not re.findall(r"\\(?:operatorname|phantom|tag|newcommand|def)\b|^ +```|\$\$", text, re.MULTILINE), page
        assert text.count("{") < 2000, page
        assert all((page.parent / target).exists() for target in re.findall(r"\]\(([\w./-]+\.(?:md|svg))", text)), page


@pytest.mark.slow
def test_the_audit_finds_no_slip_in_the_reports_and_confirms_most_steps(writeups):
    result = audit([OUTPUT / "index.md", OUTPUT / "lemmas.md", OUTPUT / "results"], jobs=2)
    refuted_ids = {id for id, writeup in writeups.items() if writeup.verdict == "refuted"}
    assert [str(step) for step in result.refuted if Path(step.path).stem not in refuted_ids] == []
    assert not result.errors
    assert [str(step) for step in result.steps if "time limit" in step.reason] == []
    assert len(result.confirmed) > 0.75 * sum(step.verdict != "definition" for step in result.steps)


@pytest.mark.slow
def test_the_latex_compiles_with_no_line_off_the_page(generated_directory, program):
    program("pdflatex")
    source = (generated_directory / "report.tex").read_text("utf-8")
    _, log = compile_pdf(
        source,
        {name: path.read_bytes() for name, path in list_files(generated_directory).items() if "figures/" in name},
    )
    assert re.findall("Overfull.*|Missing character.*|.*undefined.*", log) == []
    assert r"\shrink{" not in source.partition(r"\begin{document}")[2]
    assert "U+" not in source


@pytest.mark.slow
def test_chromium_shows_every_formula_and_plot(generated_directory, writeups, browse):
    page = browse(generated_directory)
    assert page.pop("formulas") >= sum(len(writeup.steps) for writeup in writeups.values())
    assert page.pop("pictures") == sum(len(writeup.plots) for writeup in writeups.values())
    assert page == {"too_wide": [], "unknown_commands": [], "broken_links": [], "scripts": 0}
