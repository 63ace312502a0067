"""The baseline file, the SARIF log, and audits that do not read the disk."""

import json
from pathlib import Path

import pytest

from bayes_sym import audit, documents
from bayes_sym.cli import main

OLD_STEP, NEW_STEP = r"$$(a-b)^2 = a^2 + 2ab + b^2$$", r"$$\frac{d}{dx} x^3 = 2x^2$$"


def test_baseline_hides_moved_step_and_reports_new_and_copied_steps(write_source, monkeypatch):
    write_source("book/a.md", OLD_STEP)
    assert main(["audit", "book", "--write-baseline", "known.json"]) == 0
    write_source("book/a.md", "Text\n\n" + OLD_STEP.replace(" + ", "\n+"))
    assert main(["audit", "book", "--baseline", "known.json"]) == 0
    write_source("book/a.md", f"{OLD_STEP}\n\n{NEW_STEP}\n\n{OLD_STEP}")
    monkeypatch.chdir("book")
    assert main(["audit", ".", "--baseline", "../known.json"]) == 1
    assert [step.line for step in audit("a.md", baseline="../known.json").refuted] == [3, 5]


def test_rewritten_baseline_drops_fixed_findings_and_keeps_other_files(write_source):
    paths = write_source("a.md", OLD_STEP), write_source("b.md", NEW_STEP)
    main(["audit", *paths, "--write-baseline", "known.json"])
    main(["audit", write_source("a.md", "Removed."), "--write-baseline", "known.json"])
    assert [finding["path"] for finding in json.loads(Path("known.json").read_text())["findings"]] == ["b.md"]


def test_strict_baseline_hides_open_steps(write_source):
    path = write_source("a.md", r"$$ 2x = \unknown y $$")
    assert main(["audit", path, "--strict"]) == 3
    main(["audit", path, "--strict", "--write-baseline", "known.json"])
    assert main(["audit", path, "--strict", "--baseline", "known.json"]) == 0


@pytest.mark.parametrize("option", ["--baseline", "--write-baseline", "--sarif"])
@pytest.mark.parametrize("content", ['{"name": "site"}', "[]", "<<<<<<< HEAD"])
def test_unrelated_file_is_refused_and_unchanged(write_source, capsys, option, content):
    assert main(["audit", write_source("a.md", OLD_STEP), option, write_source("package.json", content)]) == 2
    assert "package.json" in capsys.readouterr().err
    assert Path("package.json").read_text() == content


def test_sarif_log_has_rules_levels_and_locations(write_source):
    write_source("my notes/a.md", f"\n{NEW_STEP}\n\n$$\\log 8 = 3$$\n\n$$2(x+1) = 2x+2$$")
    for _ in range(2):
        assert main(["audit", ".", "--sarif", "audit.sarif"]) == 1
    (run,) = json.loads(Path("audit.sarif").read_text())["runs"]
    assert [(result["ruleId"], result["level"]) for result in run["results"]] == [
        ("refuted", "error"),
        ("log-base", "warning"),
    ]
    assert {rule["id"] for rule in run["tool"]["driver"]["rules"]} == {"refuted", "log-base"}
    assert run["results"][0]["locations"][0]["physicalLocation"] == {
        "artifactLocation": {"uri": "my%20notes/a.md"},
        "region": {"startLine": 2, "endLine": 2},
    }


def test_audit_text_does_not_read_included_file(write_source):
    write_source("part.tex", NEW_STEP)
    result = documents.audit_text("main.tex", f"\\input{{part}}\n{OLD_STEP}".encode("utf-16"))
    assert [str(step.place) for step in result.steps] == ["main.tex:2"]
    assert "part.tex" in result.warnings[0]
