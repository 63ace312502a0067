"""Collect derivations and the listed answers of assignments as pytest items, and documents on request.

pytest loads this module in every project, so no slow import happens until a file needs it.
"""

from __future__ import annotations

import ast
import codecs
import glob
import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pytest

from bayes_sym import documents
from bayes_sym.runtime.errors import InputError
from bayes_sym.runtime.timeouts import DEFAULT_TIMEOUT

_ASSIGNMENT_WITH_EXAMPLES = re.compile(
    rb"^\s*\[\[\s*problem\s*]].*^\s*must_(?:pass|fail)\s*=", re.MULTILINE | re.DOTALL
)
_RECURSIVE_MATCHES = pytest.StashKey[set[Path]]()


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("bayes-sym")
    group.addoption("--audit-documents", action="store_true", help="check the equations of documents, a test a file")
    parser.addini("audit_documents", "patterns of documents whose equations are always checked", type="args")
    parser.addini("audit_baseline", "a file of known findings, which fail no document; relative to the root directory")
    parser.addini(
        "bayes_sym_timeout",
        "seconds for a derivation, an answer, or a step of a document",
        default=f"{DEFAULT_TIMEOUT}",
    )


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "derivation: a derivation that bayes-sym verifies")
    config.addinivalue_line("markers", "document: a document that bayes-sym audits")
    config.addinivalue_line("markers", "assignment: a problem whose must_pass and must_fail answers bayes-sym marks")


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.File | None:
    if file_path.suffix == ".py":
        return DerivationFile.from_parent(parent, path=file_path) if _defines_derivations(file_path) else None
    if file_path.suffix == ".toml":
        return AssignmentFile.from_parent(parent, path=file_path) if _lists_example_answers(file_path) else None
    if file_path.suffix.lower() in documents.SUFFIXES:
        config = parent.config
        if config.getoption("audit_documents") or _matches_audit_pattern(file_path, config):
            return DocumentFile.from_parent(parent, path=file_path)
    return None


def _matches_audit_pattern(path: Path, config: pytest.Config) -> bool:
    """Return whether `path` matches `audit_documents`. `Path.match` takes `**` for `*`, so the root is globbed too."""
    patterns = config.getini("audit_documents")
    if _RECURSIVE_MATCHES not in config.stash:
        recursive_patterns = (
            os.path.join(glob.escape(str(config.rootpath)), pattern) for pattern in patterns if "**" in pattern
        )
        matches = (match for pattern in recursive_patterns for match in glob.iglob(pattern, recursive=True))
        config.stash[_RECURSIVE_MATCHES] = set(map(Path, matches))
    return path in config.stash[_RECURSIVE_MATCHES] or any(map(path.match, patterns))


def _lists_example_answers(path: Path) -> bool:
    try:
        return bool(_ASSIGNMENT_WITH_EXAMPLES.search(path.read_bytes().removeprefix(codecs.BOM_UTF8)))
    except OSError:
        return False


def _get_timeout(config: pytest.Config) -> float:
    return float(config.getini("bayes_sym_timeout"))


def _defines_derivations(path: Path) -> bool:
    """Return whether the file at `path` defines derivations, without running it: it may be any script."""
    try:
        source = path.read_bytes()
        return b"bayes_sym" in source and b"derivation(" in source and _calls_derivation_on_import(ast.parse(source))
    except SyntaxError:
        return b"@derivation(" in source  # collected, so that its error is shown
    except OSError:
        return False


def _calls_derivation_on_import(node: ast.AST) -> bool:
    if isinstance(node, ast.Call) and ast.unparse(node.func).split(".")[-1] == "derivation":
        return True
    return any(
        map(
            _calls_derivation_on_import,
            node.decorator_list if isinstance(node, ast.FunctionDef) else ast.iter_child_nodes(node),
        )
    )


class DerivationFile(pytest.File):
    def collect(self) -> Iterator[pytest.Item]:
        from bayes_sym.authoring import find_derivations

        try:
            definitions = find_derivations([str(self.path)])
        except InputError as error:
            raise self.CollectError(str(error)) from None
        for definition in definitions:
            item = DerivationItem.from_parent(self, name=definition.id)
            item.definition = definition
            item.add_marker("derivation")
            yield item


class AssignmentFile(pytest.File):
    def collect(self) -> Iterator[pytest.Item]:
        from bayes_sym.grading.course.assignment_file import load_assignment

        try:
            assignment = load_assignment(self.path, timeout=_get_timeout(self.config))
        except InputError as error:
            raise self.CollectError(str(error)) from None
        for problem in assignment.problems:
            if problem.must_pass or problem.must_fail:
                item = ProblemItem.from_parent(self, name=problem.id)
                item.problem = problem
                item.add_marker("assignment")
                yield item


class DocumentFile(pytest.File):
    def collect(self) -> Iterator[pytest.Item]:
        item = DocumentItem.from_parent(self, name="equations")
        item.add_marker("document")
        yield item


class _Item(pytest.Item):
    def get_failure_message(self, timeout: float) -> str:
        raise NotImplementedError

    def runtest(self) -> None:
        try:
            failure_message = self.get_failure_message(_get_timeout(self.config))
        except InputError as error:
            failure_message = str(error)
        if failure_message:
            pytest.fail(failure_message, pytrace=False)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, f"{self.path.name}: {self.name}"


class DerivationItem(_Item):
    definition: Any

    def get_failure_message(self, timeout: float) -> str:
        from bayes_sym.reports.terminal import format_failure

        writeup = self.definition.run(timeout)
        self.user_properties.append(("verdict", str(writeup.verdict)))
        return "" if writeup.as_expected else format_failure(writeup)


class ProblemItem(_Item):
    problem: Any

    def get_failure_message(self, timeout: float) -> str:
        from bayes_sym.grading.course.key_check import mark_examples

        return "\n".join(str(result) for result in mark_examples(self.problem, timeout) if not result.as_expected)


class DocumentItem(_Item):
    def get_failure_message(self, timeout: float) -> str:
        baseline_name = self.config.getini("audit_baseline")
        baseline = self.config.rootpath / baseline_name if baseline_name else None
        audit = documents.audit(os.path.relpath(self.path), timeout=timeout, baseline=baseline)
        self.user_properties.append(("summary", audit.summary))
        return str(audit) if audit.errors or audit.refuted else ""
