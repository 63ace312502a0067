"""Write the findings of an audit in SARIF 2.1.0, the format that code scanning services read."""

import hashlib
import json
import os
from collections import Counter
from pathlib import Path, PurePath
from typing import Any
from urllib.parse import quote

from bayes_sym import __version__
from bayes_sym.documents.results import Audit, Step
from bayes_sym.io.files import PathLike
from bayes_sym.io.output import write_output_file
from bayes_sym.verification import Verdict

_TOOL_NAME = "bayes-sym"
_SCHEMA = "https://json.schemastore.org/sarif-2.1.0.json"
_DESCRIPTIONS: dict[str, str] = {
    Verdict.REFUTED: "A step of a derivation does not hold",
    Verdict.UNDECIDED: "A step was neither confirmed nor refuted",
    Verdict.UNREADABLE: "A formula could not be read",
}


def write_sarif(audit: Audit, path: PathLike, is_strict: bool) -> None:
    """Write the reported steps of `audit` to `path`. Only a SARIF log of this tool is overwritten."""
    occurrence_counts: Counter[tuple[str, str]] = Counter()
    results = []
    for step in audit.steps:
        occurrence_counts[step.path, step.fingerprint] += 1
        if step.is_reported(is_strict):
            results.append(_make_result(step, occurrence_counts[step.path, step.fingerprint]))
    rules = [_make_rule(rule_id) for rule_id in sorted({result["ruleId"] for result in results})]
    notifications = [
        {"level": level, "message": _make_message(text)}
        for level, texts in (("error", audit.errors), ("warning", audit.warnings))
        for text in texts
    ]
    run = {
        "tool": {"driver": {"name": _TOOL_NAME, "version": __version__, "rules": rules}},
        "invocations": [{"executionSuccessful": not audit.errors, "toolExecutionNotifications": notifications}],
        "results": results,
    }
    text = json.dumps({"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}, indent=1) + "\n"
    write_output_file(path, text, is_generated=_is_own_log)


def _is_own_log(path: Path) -> bool:
    content = path.read_bytes()
    return _SCHEMA.encode() in content and f'"name": "{_TOOL_NAME}"'.encode() in content


def _make_rule(rule_id: str) -> dict[str, Any]:
    description = _DESCRIPTIONS.get(rule_id, f"A step fails as written, and the rule {rule_id} may explain it")
    return {"id": rule_id, "shortDescription": {"text": description}}


def _make_result(step: Step, occurrence: int) -> dict[str, Any]:
    """Return the SARIF result for `step`. A notebook cell has no file line, so its message names the cell."""
    location: dict[str, Any] = {"artifactLocation": {"uri": _format_uri(step.path)}}
    text = f"{step.reason}\n{step.details}".strip()
    if step.cell:
        text = f"cell {step.cell}, line {step.line}: {text}"
    else:
        location["region"] = {"startLine": step.line, "endLine": step.end_line}
    digest = hashlib.sha256(step.fingerprint.encode()).hexdigest()[:16]
    return {
        "ruleId": step.suppressed_by or step.verdict,
        "level": step.level,
        "message": _make_message(text),
        "locations": [{"physicalLocation": location}],
        "partialFingerprints": {"stepText/v1": f"{digest}:{occurrence}"},
    }


def _make_message(text: str) -> dict[str, str]:
    """Return a SARIF message. Braces are doubled, since single ones delimit placeholders (section 3.11.5)."""
    return {"text": text.replace("{", "{{").replace("}", "}}")}


def _format_uri(path: str) -> str:
    """Return `path` relative to the working directory if it lies below it, and else as a file URI."""
    absolute_path = Path(os.path.abspath(path))
    if absolute_path.is_relative_to(Path.cwd()):
        return quote(PurePath(os.path.relpath(absolute_path)).as_posix())
    return absolute_path.as_uri()
