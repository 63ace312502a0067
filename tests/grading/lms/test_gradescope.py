"""The autograder's zip, and its scripts in a temporary directory with a clean environment."""

import json
import os
import subprocess
import sys
import zipfile
from importlib.util import find_spec
from pathlib import Path

import pytest

from bayes_sym import gradescope
from bayes_sym.grading.lms.gradescope import write_results

HOMEWORK = Path(__file__).parents[3] / "examples" / "class" / "homework.toml"
ANSWERS = "mle: x/n\nmap: (x+a)/(n+a+b)\n\nProblem disease:\n0.00784/0.0376\n= 0.209\ncode: see photo\n"


@pytest.fixture
def autograder_root(tmp_path):
    """Return a directory with the zip extracted as on Gradescope."""
    with zipfile.ZipFile(gradescope(HOMEWORK, tmp_path / "autograder.zip")) as archive:
        for member in archive.infolist():
            Path(archive.extract(member, tmp_path / "source")).chmod(member.external_attr >> 16 & 0o777)
    (tmp_path / "submission").mkdir()
    return tmp_path


def write_script(path, text):
    path.write_text(f"#!/bin/sh\n{text}\n")
    path.chmod(0o755)


@pytest.mark.skipif(sys.platform == "win32", reason="the scripts are for Linux")
@pytest.mark.slow
def test_scripts_install_python_and_wheel_and_mark_submission(autograder_root, program):
    # This image's Python is too old until apt-get is asked for another. Nothing is fetched.
    bin_directory = autograder_root / "tools"
    bin_directory.mkdir()
    for name in ("bash", "ln"):
        (bin_directory / name).symlink_to(program(name))
    write_script(bin_directory / "python3", "exit 1")
    write_script(
        bin_directory / "apt-get",
        f'case "$*" in *python3.11-venv*) ln -s "{sys.executable}" "{bin_directory}/python3.11";; esac',
    )
    environment = {
        "PATH": str(bin_directory),
        "AUTOGRADER_ROOT": str(autograder_root),
        "PIP_NO_INDEX": "1",
        "PIP_NO_DEPS": "1",
    }
    libraries = autograder_root / "libraries"
    libraries.mkdir()
    site_packages = Path(find_spec("flint").origin).parents[1]
    patterns = ("*flint*", "bs4", "soupsieve", "typing_extensions.py")
    for path in (path for pattern in patterns for path in site_packages.glob(pattern)):
        (libraries / path.name).symlink_to(path)
    environment["PYTHONPATH"] = str(libraries)
    subprocess.run(["bash", "source/setup.sh"], cwd=autograder_root, env=environment, check=True, timeout=200)

    (autograder_root / "submission" / "answers.txt").write_text(ANSWERS)
    subprocess.run(
        [autograder_root / "source" / "run_autograder"], cwd=autograder_root, env=environment, check=True, timeout=100
    )
    results = json.loads((autograder_root / "results" / "results.json").read_text())
    assert [test["score"] for test in results["tests"]] == [2, 0, 0, 0, 0, 1, 0]
    assert results["tests"][2]["output"].count("mean or the mode") == 1
    assert "should be" not in json.dumps(results)
    assert "NOT MARKED" in results["tests"][6]["name"]


def test_unreadable_files_are_reported_in_results(autograder_root):
    (autograder_root / "submission" / "MLE.txt").write_text("x/n")
    (autograder_root / "submission" / "scan.pdf").write_bytes(b"%PDF\xff")
    (autograder_root / "submission" / "map.txt").write_bytes(b"\0\1")
    if os.name == "posix":
        (autograder_root / "submission" / "key.txt").symlink_to(autograder_root / "source" / "assignment.toml")
    path = write_results(
        autograder_root / "source" / "assignment.toml",
        autograder_root / "submission",
        autograder_root / "results.json",
        10,
    )
    results = json.loads(path.read_text())
    assert [test["status"] for test in results["tests"]] == ["passed"] + ["failed"] * 6
    assert "scan.pdf was not read" in results["output"]
    assert "map.txt: it is not a text file" in results["output"]


@pytest.mark.parametrize(("option", "is_key_shown"), [("", False), ("hints_only = false", True)])
def test_preview_applies_autograder_defaults_and_escapes_html(option, is_key_shown, tmp_path):
    (tmp_path / "key.toml").write_text(f"title = 'a <b> & c'\n{option}\n[[problem]]\nid = 'p'\nanswer = '731/977'")
    (tmp_path / "submission").mkdir()
    (tmp_path / "submission" / "p.txt").write_text("0.252", "utf-16")
    text = write_results(tmp_path / "key.toml", tmp_path / "submission", tmp_path / "results.json", 10).read_text()
    assert json.loads(text)["output"] == "a &lt;b&gt; &amp; c"
    assert ("731" in text or "0.748" in text) is is_key_shown


def mark_submission(directory, assignment, answers):
    (directory / "key.toml").write_text(assignment)
    (directory / "submission").mkdir(exist_ok=True)
    (directory / "submission" / "answers.txt").write_text(answers, "utf-8")
    path = write_results(directory / "key.toml", directory / "submission", directory / "results.json", 10)
    return json.loads(path.read_text())


def test_visibility_is_set_per_test_and_hides_the_summary_of_its_mark(tmp_path):
    assignment = "visibility = 'after_due_date'\n[[problem]]\nid = 'p'\nanswer = '1'\n"
    assignment += "[[problem]]\nid = 'q'\nanswer = '2'\nvisibility = 'visible'"
    for _ in range(2):
        results = mark_submission(tmp_path, assignment, "p: see photo\nq: see photo")
    assert [test["visibility"] for test in results["tests"]] == ["after_due_date", "visible"]
    assert "Not marked automatically: q." in results["output"]


@pytest.mark.parametrize(
    ("answer", "last_lines", "expected_score"),
    [
        *(
            ("x/n", name, 1)
            for name in ("Jane Doe", "\nZoë van der Berg\n20240117", "Thanks,\nLi", "-- jane", "王小明")
        ),
        ("x/n", "Name: jane doe\nStudent ID: 12", 1),
        ("x/n", "J. O'Neil (s1234567)", 1),
        ("x/n", "Al Wu", 1),
        ("x/n", "NX", 0),
        ("n/x", "Jane Doe", 0),
        *(("x/n", line, 0) for line in ("Not Sure", "or twice that", "N", "20240117", "Wrong")),
    ],
)
def test_a_name_under_the_last_answer_costs_nothing(answer, last_lines, expected_score, tmp_path):
    results = mark_submission(tmp_path, "[[problem]]\nid = 'p'\nanswer = 'x/n'", f"p: {answer}\n{last_lines}\n")
    assert results["tests"][0]["score"] == expected_score
    assert answer == "x/n" or "NOT MARKED" not in results["tests"][0]["name"]
