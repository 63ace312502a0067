"""`bayes-sym audit`: report the false steps of documents as compiler-style diagnostics."""

import os
from argparse import ArgumentParser, Namespace
from functools import partial
from pathlib import PurePath

from bayes_sym.cli.arguments import add_jobs_option, add_templates_option
from bayes_sym.cli.output import (
    BAD_INPUT,
    OK,
    REFUTED,
    UNDECIDED,
    print_error,
    print_json,
    print_notice,
    print_text,
    track_progress,
)
from bayes_sym.documents.auditor import audit_file, collect_documents, merge_audits
from bayes_sym.documents.baseline import Baseline, load_baseline
from bayes_sym.documents.results import Audit, Step
from bayes_sym.documents.sarif import write_sarif
from bayes_sym.runtime.errors import InputError
from bayes_sym.runtime.process_pool import choose_job_count, map_in_order

_BYTES_PER_JOB = 50_000  # of source text, which takes longer to audit than a process takes to start


def configure(parser: ArgumentParser) -> None:
    parser.add_argument(
        "paths", nargs="+", metavar="PATH", help="Markdown, Quarto, R Markdown, LaTeX, Jupyter, or directories"
    )
    parser.add_argument("--all", action="store_true", help="show every step, not only errors and warnings")
    parser.add_argument(
        "--strict", action="store_true", help="show undecided and unreadable steps, and exit with 3 for them"
    )
    parser.add_argument("--github", action="store_true", help="print annotations for GitHub Actions")
    parser.add_argument("--html", metavar="FILE", help="also write a page with each step marked")
    parser.add_argument("--sarif", metavar="FILE", help="also write the findings for a code scanning service")
    baseline = parser.add_mutually_exclusive_group()
    baseline.add_argument("--baseline", metavar="FILE", help="report only the findings that FILE does not list")
    baseline.add_argument("--write-baseline", metavar="FILE", help="record the present findings in FILE")
    add_templates_option(parser)
    add_jobs_option(parser, default=None)


def run(options: Namespace) -> int:
    if options.json and options.github:
        raise InputError("choose one of --json and --github")
    documents = collect_documents(options.paths)
    if not documents:
        raise InputError(
            f"there is no Markdown, Quarto, R Markdown, LaTeX or Jupyter file in {', '.join(options.paths)}"
        )
    baseline = _open_baseline(options)
    byte_count = sum(os.path.getsize(path) for path in documents if os.path.isfile(path))
    jobs = options.jobs or min(len(documents), choose_job_count(byte_count, _BYTES_PER_JOB))
    audits = map_in_order(partial(audit_file, timeout=options.timeout), documents, jobs=jobs)
    if baseline and options.baseline:
        audits = (baseline.mark_known_steps(audit) for audit in audits)
    result = merge_audits(
        _print_diagnostics(audit, options) for audit in track_progress(audits, "Auditing", len(documents))
    )
    (print_notice if options.json else print_text)(result.summary)
    if options.html:
        from bayes_sym.reports.audit_page import write_audit

        write_audit(result, options.html, options.templates)
    if options.sarif:
        write_sarif(result, options.sarif, options.strict)
    if result.errors:
        return BAD_INPUT
    if baseline and options.write_baseline:
        finding_count = baseline.write_findings(result, include_open=options.strict)
        print_notice(f"Wrote {options.write_baseline}; number of findings: {finding_count}")
        return OK
    if result.refuted:
        return REFUTED
    return UNDECIDED if options.strict and any(step.is_reported(is_strict=True) for step in result.steps) else OK


def _open_baseline(options: Namespace) -> Baseline | None:
    if options.write_baseline and not os.path.exists(options.write_baseline):
        return Baseline(options.write_baseline)
    path = options.baseline or options.write_baseline
    return load_baseline(path) if path else None


def _print_diagnostics(audit: Audit, options: Namespace) -> Audit:
    for error in audit.errors:
        print_error(error)
        if options.github:
            print_text(f"::error title=bayes-sym::{_escape_message(error)}")
    for warning in audit.warnings:
        print_notice(f"bayes-sym: warning: {warning}")
    for step in audit.steps:
        if options.json:
            print_json(step.as_json())
        elif options.all or step.is_reported(options.strict):
            print_text(_format_annotation(step) if options.github else str(step))
    return audit


def _format_annotation(step: Step) -> str:
    """Return the GitHub workflow command for `step`. A notebook cell has no file line, so the title names it."""
    level = "notice" if step.level == "note" or step.in_baseline else step.level
    properties = {"file": PurePath(step.path).as_posix()}
    if step.cell:
        properties["title"] = f"cell {step.cell}, line {step.line}: {step.reason}"
    else:
        properties |= {"line": str(step.line), "endLine": str(step.end_line), "title": step.reason}
    property_list = ",".join(
        f"{name}={_escape_message(value).replace(':', '%3A').replace(',', '%2C')}" for name, value in properties.items()
    )
    return f"::{level} {property_list}::{_escape_message(step.details or step.reason)}"


def _escape_message(text: str) -> str:
    return text.replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A")
