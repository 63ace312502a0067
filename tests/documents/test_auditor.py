"""Directives, invalid files, and the output formats of `bayes-sym audit`."""

import json
from pathlib import Path

import pytest

from bayes_sym.cli import main

TRUE_STEP, FALSE_STEP = r"(a+b)^2 = a^2 + 2ab + b^2", r"(a-b)^2 = a^2 + 2ab + b^2"


def test_directives_silence_steps(audit_text):
    display = f"$${FALSE_STEP}$$"
    result = audit_text(f"<!-- bayes-sym: ignore -->\n{display}\n\n{display}\n<!-- bayes-sym: off -->\n{display}\n")
    assert [(step.line, step.silenced) for step in result.steps] == [(2, True), (4, False), (6, True)]


def test_directive_adds_assumption(audit_text):
    step = "$$(p + q)^2 - 2pq = 1 - 2pq$$"
    assert not audit_text(step).confirmed
    assert audit_text(f"<!-- bayes-sym: assume p + q = 1 -->\n{step}").confirmed


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("bad.ipynb", '{"cells": [', "not valid JSON"),
        ("bad.tex", "\\begin{align} a = b", "never closed"),
        ("bad.md", "<!-- bayes-sym: asume x > 0 -->", "not 'asume'"),
    ],
)
def test_invalid_file_does_not_abort_the_audit(write_source, capsys, name, text, cause):
    assert main(["audit", write_source(name, text), write_source("good.md", f"$${FALSE_STEP}$$")]) == 2
    output = capsys.readouterr()
    assert name in output.err and cause in output.err
    assert "good.md:1: error" in output.out


def test_github_annotation_has_escaped_relative_path(write_source, capsys):
    write_source("a,b.md", f"$${FALSE_STEP}$$")
    assert main(["audit", ".", "--github"]) == 1
    assert capsys.readouterr().out.startswith("::error file=a%2Cb.md,line=1,endLine=1,title=")


def test_suppressed_step_is_warning_with_exit_status_zero(write_source, capsys):
    path = write_source("a.md", r"$$\log 1000 = 3$$")
    assert main(["audit", path]) == 0
    assert "a.md:1: warning: it holds with logarithms to base 10 [log-base]" in capsys.readouterr().out
    assert main(["audit", path, "--json", "--strict"]) == 3
    assert json.loads(capsys.readouterr().out)["suppressed_by"] == "log-base"


def test_html_option_does_not_overwrite_user_file(write_source):
    write_source("index.html", "<p>Course page</p>")
    assert main(["audit", write_source("a.md", f"$${TRUE_STEP}$$"), "--html", "index.html"]) == 2
    assert Path("index.html").read_text() == "<p>Course page</p>"


@pytest.mark.slow
def test_html_report_renders_steps_and_escapes_text(write_source, tmp_path, browse):
    text = f"$${TRUE_STEP}$$\n\n$${FALSE_STEP}$$\n\n$$\\text{{<script>alert(1)</script>}} + x = 2x$$"
    assert main(["audit", write_source("a.md", text), "--html", "audit.html"]) == 1
    page = browse(tmp_path, "audit.html")
    assert page["formulas"] >= 2
    assert not page["scripts"] and not page["too_wide"]
