import re
from dataclasses import replace
from xml.etree import ElementTree

import pytest
from markdown_it import MarkdownIt

from bayes_sym import InputError
from bayes_sym.reports.derivation_report import parse_formats, write_report, write_reports
from bayes_sym.reports.pdf import compile_pdf


def read_files(report_directory):
    return {
        path.relative_to(report_directory).as_posix(): path.read_bytes()
        for path in report_directory.rglob("*")
        if path.is_file()
    }


@pytest.fixture(scope="module")
def report_directory(samples, tmp_path_factory):
    report_directory = tmp_path_factory.mktemp("samples")
    write_reports(samples, report_directory)
    return report_directory


@pytest.fixture
def simple_writeup(samples):
    """Return a writeup without plots, which renders quickly."""
    return replace(samples[0], plots=())


@pytest.mark.slow
def test_report_writes_expected_files(report_directory):
    assert set(read_files(report_directory)) == {
        *("index.md", "lemmas.md", "report.tex", "report.html"),
        *("results/evidence.md", "results/pitfall-tail.md", "results/a-b.md"),
        *(f"figures/{name}_1.{kind}" for name in ("evidence", "pitfall-tail") for kind in ("svg", "pdf")),
    }


@pytest.mark.slow
def test_output_is_reproducible(samples, report_directory, tmp_path):
    write_reports(samples, tmp_path)
    assert read_files(tmp_path) == read_files(report_directory)


@pytest.mark.parametrize("name", ["results/evidence.md", "report.tex", "report.html"])
def test_result_page_contains_every_section(report_directory, name):
    text = (report_directory / name).read_text("utf-8")
    parts = (
        "evidence",
        "Notes, ",
        "assuming",
        "Take logarithms.",
        "quadrature",
        "1.2345678",
        "30 digits",
        "Rests on",
    )
    assert [part for part in parts if part not in text] == []


def test_refuted_result_shows_witness_and_correction(report_directory):
    page = (report_directory / "results/pitfall-tail.md").read_text("utf-8")
    assert "**Witness.** The left side is $`21700`$" in page
    assert "**The right result.** [The evidence for x heads](evidence.md)" in page


def test_markdown_escapes_text(samples, report_directory):
    page = MarkdownIt("commonmark").enable("table").render((report_directory / "results/a-b.md").read_text("utf-8"))
    tree = ElementTree.fromstring(f"<page>{page}</page>")
    assert tree.find("h1").text == samples[2].title
    assert [cell.text for cell in tree.iter("td")][:2] == [samples[2].title] * 2


@pytest.mark.slow
def test_html_escapes_text_and_renders_formulas(report_directory, browse):
    page = browse(report_directory)
    assert page.pop("formulas") > 20
    assert len(page.pop("too_wide")) == 1  # the exponent without a break point, which scrolls
    assert page == {"pictures": 2, "unknown_commands": [], "broken_links": [], "scripts": 0}


@pytest.mark.slow
def test_latex_escapes_text_without_overfull_boxes(report_directory, program):
    program("pdflatex")
    files = read_files(report_directory)
    pdf, log = compile_pdf(files.pop("report.tex").decode(), files)
    assert pdf.startswith(b"%PDF")
    assert re.findall("Overfull.*|Missing character.*|.*undefined.*", log) == []


@pytest.mark.parametrize(("name", "start"), [("a.md", b"# The"), ("a.TEX", b"\\documentclass"), ("a.html", b"<!DOC")])
def test_path_suffix_selects_format(simple_writeup, tmp_path, name, start):
    assert write_report(simple_writeup, tmp_path / name) == (tmp_path / name,)
    assert (tmp_path / name).read_bytes().startswith(start)


@pytest.mark.slow
def test_generated_pdf_is_replaceable(simple_writeup, tmp_path, program):
    program("pdflatex")
    write_reports([simple_writeup], tmp_path, "pdf")
    first = read_files(tmp_path)
    write_reports([simple_writeup], tmp_path, "pdf")
    assert read_files(tmp_path) == first
    assert list(first) == ["report.pdf"]


def test_format_names_accept_aliases():
    assert parse_formats(["Markdown, LaTeX", "md"]) == ("md", "tex")
    for bad in ("docx", ""):
        with pytest.raises(InputError, match="the formats are md, tex, html, pdf and ipynb"):
            parse_formats(bad)


def test_template_can_be_overridden_or_extended(simple_writeup, tmp_path):
    (tmp_path / "index.md.j2").write_text("{% for result in report.results %}{{ result.writeup.id }}!{% endfor %}")
    (tmp_path / "report.html.j2").write_text(
        '{% extends "bundled/report.html.j2" %}{% block lemmas %}Bye{% endblock %}'
    )
    write_reports([simple_writeup], tmp_path / "out", templates=tmp_path)
    assert (tmp_path / "out/index.md").read_text("utf-8").startswith("evidence!")
    assert re.search("Take logarithms.*Bye", (tmp_path / "out/report.html").read_text("utf-8"), re.DOTALL)


@pytest.mark.parametrize(
    ("name", "template", "formats", "cause"),
    [
        ("result.tex.j2", "\n<< result.nonsense >>", "md,tex", r"result.tex.j2, line 2: .*nonsense"),
        ("result.html.j2", "\n\n{% if %}", "md,html", r"result.html.j2, line 3"),
        ("preamble.tex.j2", r"\nonsense", "md,pdf", "Undefined control sequence.*nonsense"),
    ],
)
@pytest.mark.slow
def test_template_error_names_location_and_changes_nothing(
    simple_writeup, tmp_path, program, name, template, formats, cause
):
    if "pdf" in formats:
        program("pdflatex")
    write_reports([simple_writeup], tmp_path / "out")
    before = read_files(tmp_path / "out")
    (tmp_path / name).write_text(template)
    with pytest.raises(InputError, match=cause):
        write_reports([replace(simple_writeup, title="Another")], tmp_path / "out", formats, tmp_path)
    assert read_files(tmp_path / "out") == before


def test_missing_pdflatex_fails_before_derivations_run(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(InputError, match="needs pdflatex"):
        write_reports(map(pytest.fail, ["a derivation was run"]), tmp_path, "md,pdf")


def test_user_file_is_never_replaced(simple_writeup, tmp_path):
    (tmp_path / "index.md").write_text("My course")
    with pytest.raises(InputError, match="index.md was not written by bayes-sym"):
        write_reports([simple_writeup], tmp_path)
    assert read_files(tmp_path) == {"index.md": b"My course"}


def test_colliding_page_names_are_rejected(simple_writeup, tmp_path):
    with pytest.raises(InputError, match="share the page a-b"):
        write_reports([replace(simple_writeup, id="a_b"), replace(simple_writeup, id="A-b")], tmp_path)
