"""A baseline file: the known findings of a project, which later audits do not report."""

import json
import os
from collections import Counter
from collections.abc import Iterable
from pathlib import Path, PurePath
from typing import NamedTuple

from bayes_sym.documents.results import Audit, Step
from bayes_sym.io.files import PathLike, read_text_any_encoding
from bayes_sym.io.output import write_output_file
from bayes_sym.runtime.errors import InputError

_FORMAT_KEY, _FORMAT_VERSION = "bayes-sym baseline", 1


class Finding(NamedTuple):
    """The identity of a finding. It has no line number, so it survives edits elsewhere in the file."""

    path: str  # relative to the directory of the baseline file
    level: str
    step: str  # the source text without whitespace


class Baseline:
    """The findings of the baseline file at `path`. Each one matches at most one step."""

    def __init__(self, path: PathLike, findings: Iterable[Finding] = ()) -> None:
        self.path = Path(path)
        self._unmatched = Counter(findings)

    def mark_known_steps(self, audit: Audit) -> Audit:
        """Return `audit` with `in_baseline` set on each step that matches a finding."""
        steps = []
        for step in audit.steps:
            finding = self._make_finding(step)
            is_known = self._unmatched[finding] > 0
            self._unmatched[finding] -= is_known
            steps.append(step._replace(in_baseline=is_known))
        return audit._replace(steps=tuple(steps))

    def write_findings(self, audit: Audit, include_open: bool) -> int:
        """Replace the findings of the files in `audit`, and keep those of other existing files. Return their count.

        Undecided and unreadable steps without a warning are recorded only if `include_open`.
        """
        audited_paths = {self._get_relative_path(path) for path in {*audit.paths, *(step.path for step in audit.steps)}}
        findings = [
            finding
            for finding in self._unmatched.elements()
            if finding.path not in audited_paths and (self.path.parent / finding.path).exists()
        ]
        findings += [self._make_finding(step) for step in audit.steps if step.is_reported(is_strict=include_open)]
        content = {_FORMAT_KEY: _FORMAT_VERSION, "findings": [finding._asdict() for finding in sorted(findings)]}
        text = json.dumps(content, indent=1, ensure_ascii=False) + "\n"
        write_output_file(self.path, text, is_generated=lambda path: _FORMAT_KEY.encode() in path.read_bytes())
        return len(findings)

    def _make_finding(self, step: Step) -> Finding:
        return Finding(self._get_relative_path(step.path), step.level, step.fingerprint)

    def _get_relative_path(self, path: str) -> str:
        return PurePath(os.path.relpath(Path(path).resolve(), self.path.parent.resolve())).as_posix()


def load_baseline(path: PathLike) -> Baseline:
    prefix = f"cannot read the baseline {os.fspath(path)}"
    try:
        content = json.loads(read_text_any_encoding(path))
        if content[_FORMAT_KEY] != _FORMAT_VERSION:
            raise InputError(f"{prefix}: its format is {content[_FORMAT_KEY]}, and {_FORMAT_VERSION} was expected")
        return Baseline(path, (Finding(*(str(entry[key]) for key in Finding._fields)) for entry in content["findings"]))
    except json.JSONDecodeError as error:
        raise InputError(f"{prefix}: line {error.lineno} is not valid JSON ({error.msg})") from None
    except (KeyError, TypeError, RecursionError):
        raise InputError(f"{prefix}: it was not written by --write-baseline") from None
