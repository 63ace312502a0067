"""bootstrap.py, with subprocess calls mocked. `.ci/run` runs it unmocked."""

import importlib.util
import subprocess
from pathlib import Path

import pytest


@pytest.fixture
def bootstrap(tmp_path, monkeypatch):
    (tmp_path / "bootstrap.py").write_bytes((Path(__file__).parents[2] / "bootstrap.py").read_bytes())
    (tmp_path / "pyproject.toml").write_text("first")
    (tmp_path / ".venv").mkdir()
    spec = importlib.util.spec_from_file_location("bootstrap", tmp_path / "bootstrap.py")
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    module.started = []
    for name in ("run", "call"):
        monkeypatch.setattr(subprocess, name, lambda command, **_: module.started.append(command[2]) or 7)
    return module


def test_it_installs_once_and_again_when_the_dependencies_change(bootstrap):
    assert bootstrap.main(["report"]) == 7
    bootstrap.main(["verify"])
    (bootstrap.ROOT / "pyproject.toml").write_text("second")
    bootstrap.main(["test"])
    assert bootstrap.started == ["venv", "pip", "bayes_sym", "bayes_sym", "venv", "pip", "pytest"]


def test_a_failed_installation_is_retried(bootstrap, monkeypatch):
    def fail(command, **_):
        raise subprocess.CalledProcessError(1, command)

    monkeypatch.setattr(subprocess, "run", fail)
    assert [bootstrap.main(["report"]) for _ in range(2)] == ["The installation failed; the cause is shown above."] * 2
    assert bootstrap.started == []
