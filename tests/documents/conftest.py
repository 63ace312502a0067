from pathlib import Path

import pytest

from bayes_sym import audit
from bayes_sym.documents.auditor import INTERNAL_ERROR_REASON


@pytest.fixture
def write_source(tmp_path, monkeypatch):
    """Return a function that writes `text` to `name` in a temporary working directory, and returns `name`."""
    monkeypatch.chdir(tmp_path)

    def write_file(name, text):
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text, "utf-8")
        return name

    return write_file


@pytest.fixture
def audit_text(write_source):
    """Return a function that audits `text` as the file `name`, and fails on a read error or an internal error."""

    def run_audit(text, name="page.md"):
        result = audit(write_source(name, text), timeout=60)
        assert not result.errors
        assert not [step.reason for step in result.steps if INTERNAL_ERROR_REASON in step.reason]
        return result

    return run_audit
