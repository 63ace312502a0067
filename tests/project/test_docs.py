"""The examples in README.md and docs/ run as shown.

The `python` fences of a page run in turn, as one script. In a `console` fence each `$ ` line is run, and the lines
after it must appear in its output, in order; `...` stands for anything. A fence whose first line is `# NAME.py` (or
another file name) is saved under that name first. Each page works in a temporary directory with a copy of examples/.
"""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import bayes_sym

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
FENCE = re.compile(r"^(`{3,})(\w*)\n(.*?)^\1$", re.MULTILINE | re.DOTALL)
FILE_NAME = re.compile(r"(?:#|%|<!--|\{#) ([\w./-]+\.\w+)(?: -->| #\})?\n")

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def run_command(command, directory):
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    environment = {**os.environ, "PATH": path, "PYTHONUTF8": "1", "COLUMNS": "120"}
    streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    return subprocess.run(command, cwd=directory, env=environment, encoding="utf-8", timeout=300, **streams)


def matches_output(output, expected):
    remainder = " ".join(output.split())
    for fragment in re.split(r"\.\.\.|\n", expected):
        if fragment := " ".join(fragment.split()):
            _, match, remainder = remainder.partition(fragment)
            if not match:
                return False
    return True


def test_the_comparison_can_fail():
    assert matches_output("a  b\nc 12.5\nd", "a b\n...\nc ...5\n")
    assert not matches_output("a\nb", "b\na")
    assert not matches_output("refuted", "proved")


@pytest.mark.slow
@each_page
def test_examples(page, tmp_path):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    script = ""
    for _, language, body in FENCE.findall(page.read_text("utf-8")):
        if file_name := FILE_NAME.match(body):
            (tmp_path / file_name[1]).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / file_name[1]).write_text(body, "utf-8")
        elif language == "python":
            script += body
        elif language == "console":
            for command, expected in re.findall(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", body, re.MULTILINE):
                process = run_command(["bash", "-c", command], tmp_path)
                assert matches_output(process.stdout, expected), f"$ {command}\n{process.stdout}"
                assert "Traceback" not in process.stdout
                assert process.returncode == 0 or expected.strip(), f"$ {command}\n{process.stdout}"
    if script:
        (tmp_path / "page_examples.py").write_text(script, "utf-8")
        process = run_command([sys.executable, "page_examples.py"], tmp_path)
        assert process.returncode == 0, process.stdout


@each_page
def test_link_targets_exist(page):
    text = re.sub(r"`[^`\n]*`", "", FENCE.sub("", page.read_text("utf-8")))
    targets = re.findall(r"\]\((?!\w+:|#)([^)#\s]+)", text)
    assert not [target for target in targets if not (page.parent / target).exists()]


def test_the_api_page_names_every_public_name():
    text = (ROOT / "docs/api.md").read_text("utf-8")
    assert [name for name in bayes_sym.__all__ if f"`{name}" not in text] == []
