"""Run `check`, `prove`, `derive` and `audit` on the fields of their forms, and render the bundled reports."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cache, partial
from pathlib import PureWindowsPath
from typing import Any

import bayes_sym
from bayes_sym.grading.answer import Check, Step, make_key
from bayes_sym.grading.answer.results import CORRECT_FEEDBACK
from bayes_sym.grading.course.scoring import Score
from bayes_sym.reports.course.pages import format_plain_feedback
from bayes_sym.runtime.errors import InputError
from bayes_sym.runtime.timeouts import DEFAULT_TIMEOUT
from bayes_sym.verification import Verdict
from bayes_sym.web.forms import CHECK, Fields, split_lines
from bayes_sym.web.jobs.previews import parse_or_keep
from bayes_sym.web.plots.comparison import plot_answer, plot_claim
from bayes_sym.web.rendering import render_embedded, render_html

_MAX_NAME_LENGTH = 200


def run_check(fields: Fields, timeout: float) -> dict[str, Any]:
    assume = split_lines(fields["assume"])
    result = bayes_sym.check(fields["reference"], fields["answer"], assume, timeout=timeout)
    html = render_html(
        "mark",
        outcome=result.mark,
        detail=result.verdict if result else "",
        result=result,
        feedback=format_plain_feedback(shorten_feedback(result), "html"),
        steps=parse_steps(result.steps, assume),
        witness=result.witness,
        plot=plot_answer(make_key(fields["reference"], assume), result),
    )
    return {**result.as_json(), "html": html}


def shorten_feedback(result: Check | Score) -> str:
    """Return the feedback of `result` without what the verdict and the list of steps already show."""
    has_wrong_step = any(step.verdict == Verdict.REFUTED for step in result.steps)
    feedback = result.feedback.replace(result.working, "") if has_wrong_step else result.feedback
    return feedback.removeprefix(CORRECT_FEEDBACK).rstrip()


def parse_steps(steps: Iterable[Step], assume: Iterable[str]) -> list[tuple[Step, object, object]]:
    """Return each of `steps` with its two sides, as trees where they can be parsed alone."""
    return [(step, parse_or_keep(step.before, assume), parse_or_keep(step.after, assume)) for step in steps]


def run_prove(fields: Fields, timeout: float) -> dict[str, Any]:
    assume = split_lines(fields["assume"])
    result = bayes_sym.prove(fields["claim"], assume, timeout=timeout)
    return {**result.as_json(), "html": render_html("claim", result=result, plot=plot_claim(result, assume))}


def run_derive(fields: Fields, timeout: float) -> dict[str, Any]:
    from bayes_sym.inference.model.sample import is_file

    data = fields["data"].strip()
    if is_file(data):
        raise InputError("the page reads no files; paste the numbers as the data")
    calculation = bayes_sym.derive(
        fields["likelihood"],
        split_lines(fields["prior"]),
        parameter=fields["parameter"].strip() or None,
        assume=split_lines(fields["assume"]),
        data=data or None,
        query=split_lines(fields["query"]),
        timeout=timeout,
    )
    report = render_embedded(partial(bayes_sym.write_report, calculation))
    return {**calculation.as_json(), "html": render_html("calculation", calculation=calculation, report=report)}


def run_audit(name: str, data: bytes, timeout: float) -> dict[str, Any]:
    from bayes_sym.documents import audit_text
    from bayes_sym.io.files import decode_text
    from bayes_sym.reports.audit_page import write_audit

    name = PureWindowsPath(name).name[-_MAX_NAME_LENGTH:]
    audit = audit_text(name, data, timeout=timeout)
    if audit.errors:
        raise InputError(audit.errors[0])
    return {
        "summary": audit.summary,
        "warnings": list(audit.warnings),
        "steps": [step.as_json() for step in audit.steps],
        "text": decode_text(data, name),
        "html": render_html("audit", audit=audit, report=render_embedded(partial(write_audit, audit))),
    }


def render_report_page(derivation_id: str | None, timeout: float) -> dict[str, Any]:
    """Return the report of the bundled derivation `derivation_id`, or else the list of them. It is never a path."""
    from bayes_sym.authoring.discovery import get_bundled_derivations

    definitions = get_bundled_derivations()
    if derivation_id in definitions:
        return {"status": 200, "html": _render_report(derivation_id, timeout)}
    html = render_html("reports", definitions=list(definitions.values()), missing_id=derivation_id)
    return {"status": 200 if derivation_id is None else 404, "html": html}


@cache
def _render_report(derivation_id: str, timeout: float) -> str:
    (writeup,) = bayes_sym.verify(derivation_id, timeout=timeout)
    return render_html("report", writeup=writeup, report=render_embedded(partial(bayes_sym.write_report, writeup)))


def warm_up() -> None:
    """Load the modules and templates that a verdict needs."""
    for example in CHECK.examples.values():
        run_check({"assume": "", **example}, DEFAULT_TIMEOUT)
