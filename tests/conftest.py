import html
import importlib.util
import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from bayes_sym.authoring.discovery import get_bundled_derivations


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Keep whatever runs the bundled derivations out of the quick subset."""
    for item in items:
        if item.get_closest_marker("derivation") or "boards" in getattr(item, "fixturenames", ()):
            item.add_marker("slow")


@pytest.fixture(scope="session")
def cases():
    """The model-labelled cases of one suite: answers, claims or models."""

    def load_cases(suite):
        lines = (Path(__file__).parent / "cases" / f"{suite}.jsonl").read_text("utf-8").splitlines()
        return [json.loads(line) for line in lines]

    return load_cases


@pytest.fixture(scope="session")
def boards():
    """Every bundled derivation, run once: id -> its finished Derivation."""
    return {id: definition.execute_script(timeout=120) for id, definition in get_bundled_derivations().items()}


@pytest.fixture(scope="session")
def writeups(boards):
    return {id: get_bundled_derivations()[id].build_writeup(derivation) for id, derivation in boards.items()}


@pytest.fixture(scope="session")
def program():
    """The path of a program. Without it a test is skipped, but in CI it fails."""

    def find_program(name):
        if path := shutil.which(name):
            return path
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{name} is not installed")

    return find_program


# It runs in a page of its own around the report, which allows no scripts.
MEASURE = """<!DOCTYPE html><iframe src="PAGE" width="1000" onload="
  const all = selector => [...this.contentDocument.querySelectorAll(selector)];
  document.body.textContent = JSON.stringify({
    formulas: all('math').filter(e => e.getBoundingClientRect().width > 0).length,
    pictures: all('img').filter(e => e.naturalWidth > 0).length,
    too_wide: all('main, .chain').filter(e => e.scrollWidth > e.clientWidth + 1).map(e => e.textContent.slice(0, 80)),
    unknown_commands: all('math').map(e => e.textContent).filter(text => text.includes(String.fromCharCode(92))),
    broken_links: all('a').map(e => e.getAttribute('href')).filter(to => to[0] == '#' && !all(to).length),
    scripts: all('script').length,
  })"></iframe>"""


@pytest.fixture
def browse(program, tmp_path):
    """Open a page of a directory in Chromium, and return what it measured."""

    def measure_page(directory, page="report.html"):
        (frame := tmp_path / "measure.html").write_text(MEASURE.replace("PAGE", (directory / page).as_uri()))
        flags = "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking"
        flags += " --disable-component-update --disable-sync --allow-file-access-from-files --dump-dom"
        as_root = ["--no-sandbox"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []
        command = [program("chromium"), *flags.split(), *as_root, f"--user-data-dir={tmp_path / 'profile'}"]
        process = subprocess.run([*command, frame.as_uri()], capture_output=True, timeout=120)
        return json.loads(html.unescape(re.search(r"<body>(.*)</body>", process.stdout.decode(), re.DOTALL)[1]))

    return measure_page


DERIVATIONS = '''"""Squares."""

from bayes_sym import derivation


@derivation("right")
def right(d):
    """A square"""
    d.conclude("(a + 1)^2 = a^2 + 2a + 1")


@derivation("wrong")
def wrong(d):
    """Another square"""
    d.step("(a + 1)^2 = a^2 + 1", "Expand.")
    d.conclude("(a + 1)^2 - 1 = a^2")
'''


@pytest.fixture
def derivation_file(tmp_path):
    """A user's file, with the derivations `right` and `wrong`."""
    (tmp_path / "squares.py").write_text(DERIVATIONS)
    return tmp_path / "squares.py"


# The interpreter sees only the directory in argv[1], and so no installed package.
RUN_NOTEBOOK = """
import importlib.util, json, sys
sys.path.append(sys.argv[1])
assert importlib.util.find_spec("bayes_sym") is None
namespace = {}
for cell in json.load(open(sys.argv[2], encoding="utf-8"))["cells"]:
    if cell["cell_type"] == "code":
        exec(compile("".join(cell["source"]), cell["id"], "exec"), namespace)
"""


@pytest.fixture
def run_notebook(tmp_path):
    """Run the code cells of a notebook in an interpreter that has only sympy and mpmath."""
    (packages := tmp_path / "packages").mkdir()
    for name in ("sympy", "mpmath"):
        (packages / name).symlink_to(Path(importlib.util.find_spec(name).origin).parent)

    def run_cells(path):
        command = [sys.executable, "-I", "-S", "-c", RUN_NOTEBOOK, packages, path]
        return subprocess.run(command, capture_output=True, text=True, timeout=900, cwd=tmp_path)

    return run_cells
