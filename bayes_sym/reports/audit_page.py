"""Render an audit as one HTML page: the chains of each document, with the verdict of each step."""

from collections.abc import Iterable
from itertools import groupby
from pathlib import Path

from bayes_sym.documents.results import Audit, Step, count_verdicts, format_summary
from bayes_sym.io.files import PathLike
from bayes_sym.io.output import append_signature, write_output_file
from bayes_sym.reports.environment import render_template
from bayes_sym.reports.generated_files import is_generated_file


def write_audit(audit: Audit, path: PathLike, templates: PathLike | None = None) -> Path:
    documents = []
    for name, group in groupby(audit.steps, lambda step: step.path):
        steps = list(group)
        documents.append((name, format_summary(count_verdicts(steps)), _group_into_chains(steps)))
    page = render_template("audit.html.j2", templates, audit=audit, documents=documents)
    return write_output_file(path, append_signature(page, "html"), is_generated=is_generated_file)


def _group_into_chains(steps: Iterable[Step]) -> list[list[Step]]:
    """Group consecutive `steps` in which each left side equals the previous right side."""
    chains: list[list[Step]] = []
    for step in steps:
        previous = chains[-1][-1] if chains else None
        if previous and previous.cell == step.cell and previous.right == step.left and step.line <= previous.end_line:
            chains[-1].append(step)
        else:
            chains.append([step])
    return chains
