"""Audit documents: load each one, and give every step of its chains a verdict."""

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import partial
from itertools import pairwise
from pathlib import Path

from bayes_sym.core import ops
from bayes_sym.documents.baseline import load_baseline
from bayes_sym.documents.checking.consequence import Equation, check_consequence, find_premise, is_linked
from bayes_sym.documents.checking.step_context import StepContext
from bayes_sym.documents.context.chain import Chain
from bayes_sym.documents.context.document import DocumentContext, split_chapters
from bayes_sym.documents.context.quantities import collect_keys, is_quantity
from bayes_sym.documents.extraction.loader import Document, list_included_paths, load_document, load_isolated_document
from bayes_sym.documents.extraction.projects import find_documents
from bayes_sym.documents.extraction.rows import MEMBERSHIP
from bayes_sym.documents.results import Audit, Outcome, Step
from bayes_sym.documents.verdicts import decide_identity
from bayes_sym.io.files import PathLike
from bayes_sym.runtime.errors import InputError
from bayes_sym.runtime.process_pool import map_in_order
from bayes_sym.runtime.timeouts import DEFAULT_TIMEOUT, SizeLimitError, TimeLimitError, time_limit
from bayes_sym.verification import CONFIRMED, Verdict

INTERNAL_ERROR_REASON = "an internal error of bayes-sym prevented the check"


def audit(
    paths: PathLike | Iterable[PathLike],
    *,
    timeout: float = DEFAULT_TIMEOUT,
    jobs: int = 1,
    baseline: PathLike | None = None,
) -> Audit:
    """Check the equations of the files and directories in `paths`. `timeout` is in seconds per step.

    A file that cannot be read is listed under `errors`, and the others are still audited. The steps that the
    file `baseline` lists are left out of `refuted`.
    """
    known_findings = None if baseline is None else load_baseline(baseline)
    documents = collect_documents([paths] if isinstance(paths, str | os.PathLike) else paths)
    result = merge_audits(map_in_order(partial(audit_file, timeout=timeout), documents, jobs=jobs))
    return known_findings.mark_known_steps(result) if known_findings else result


def audit_text(name: str, data: bytes, *, timeout: float = DEFAULT_TIMEOUT) -> Audit:
    """Audit the file contents `data` without reading the disk. The suffix of `name` selects the format."""
    try:
        return _audit_document(load_isolated_document(name, data), name, timeout)
    except InputError as error:
        return Audit(errors=(str(error),))


def merge_audits(audits: Iterable[Audit]) -> Audit:
    return Audit(*(tuple(item for items in field for item in items) for field in zip(*audits, strict=True)))


def collect_documents(paths: Iterable[PathLike]) -> list[str]:
    """Return each document under `paths` once, without the files that another document includes."""
    documents = {Path(path).resolve(): path for path in find_documents(paths)}
    for resolved_path, path in list(documents.items()) if len(documents) > 1 else ():
        if resolved_path in documents and path.lower().endswith((".tex", ".qmd")):
            with suppress(InputError):
                for included_path in list_included_paths(path):
                    documents.pop(included_path, None)
    return list(documents.values())


def audit_file(path: str, timeout: float = DEFAULT_TIMEOUT) -> Audit:
    try:
        return _audit_document(load_document(path), path, timeout)
    except InputError as error:
        return Audit(errors=(str(error),))


def _audit_document(document: Document, path: str, timeout: float) -> Audit:
    steps_by_formula: dict[int, list[Step]] = {id(formula): [] for formula in document.formulas}
    for formulas in split_chapters(document.formulas):
        context = DocumentContext(formulas)
        for chain in context.chains:
            steps_by_formula[id(chain.formula)] += _audit_chain(context, chain, timeout)
    for formula in document.formulas:
        if formula.error and not formula.silenced_lines:
            step = Step(*formula.location, formula.location.line, "", "", "", Verdict.UNREADABLE, formula.error)
            steps_by_formula[id(formula)] = [step]
    steps = tuple(step for formula_steps in steps_by_formula.values() for step in formula_steps)
    return Audit(steps, (path,), (), tuple(document.warnings))


def _audit_chain(document: DocumentContext, chain: Chain, timeout: float) -> Iterator[Step]:
    statement, formula = chain.statement, chain.formula
    if chain.is_range or not (statement.has_equality or formula.is_display):
        return
    previous_verdict = None
    for side_index, (left, right) in enumerate(pairwise(statement.sides), 1):
        if right.relation in (ops.DISTRIBUTED_AS, MEMBERSHIP):
            continue
        if left.relation == ops.DISTRIBUTED_AS and right.relation != ops.EQ:
            continue
        context = StepContext(document, chain, side_index, ops.Op(right.relation), document.get_assumptions(chain))
        step = Step(
            path=formula.location.path,
            cell=formula.location.cell,
            line=left.first_line,
            end_line=right.last_line,
            left=left.text,
            relation=str(right.relation),
            right=right.text,
            trees=context.sides,
        )
        if formula.silenced_lines.intersection(range(right.first_line, right.last_line + 1)):
            yield step._replace(reason="a comment silences it", silenced=True)
            previous_verdict = None
            continue
        step = _decide_within_limits(context, step, timeout)
        if step.verdict == previous_verdict == Verdict.REFUTED and _holds_without_left_side(context, step, timeout):
            reason = "its left side is already reported; without that side the chain holds"
            step = step.with_outcome(Outcome(Verdict.UNDECIDED, reason))
        previous_verdict = step.verdict
        # An inequality on its own often states a condition, so it is reported only if it is a decided claim.
        is_lone_inequality = not statement.has_equality and left.first_line == statement.sides[-1].first_line
        bounds_quantity = step.conditions and any(side and is_quantity(side) for side in context.sides)
        if not (is_lone_inequality and (step.is_open or bounds_quantity)):
            yield step


def _holds_without_left_side(context: StepContext, step: Step, timeout: float) -> bool:
    """Return whether `a = c` is confirmed, where `step` is the second step of `a = b = c`."""
    chain, index = context.chain, context.side_index - 1
    if chain.statement.relations[index - 1] != context.relation:
        return False
    shortened = context._replace(chain=chain.without_side(index), side_index=index)
    return _decide_within_limits(shortened, step._replace(verdict=Verdict.UNDECIDED), timeout).verdict in CONFIRMED


def _decide_within_limits(context: StepContext, step: Step, timeout: float) -> Step:
    try:
        with time_limit(timeout):
            return _decide_step(context, step)
    except TimeLimitError:
        return step._replace(reason=f"the time limit of {timeout:g} s was reached")
    except (SizeLimitError, RecursionError):
        return step._replace(reason="it is too large to check")
    except Exception as error:  # one formula must not abort the audit of the others
        return step._replace(reason=f"{INTERNAL_ERROR_REASON} ({type(error).__name__}: {error})")


def _decide_step(context: StepContext, step: Step) -> Step:
    """Return `step` decided as an identity, or else as a consequence of the previous equation."""
    outcome = decide_identity(context)
    is_confirmed, is_first = outcome.verdict in CONFIRMED, context.side_index == 1
    may_be_solved = not is_confirmed or (outcome.uses_definitions and is_linked(context.chain))
    premise = find_premise(context.chain) if is_first and may_be_solved else None
    consequence = premise and check_consequence(context, premise)
    if premise and consequence and (consequence.verdict in CONFIRMED or not is_confirmed):
        conclusion = Equation(context.chain)
        return step.with_outcome(consequence)._replace(
            line=premise.chain.statement.sides[premise.left_index].first_line,
            left=premise.text,
            relation="implies",
            right=conclusion.text,
            trees=(premise.expr, conclusion.expr),
        )
    left, right = context.sides
    is_open_equation = outcome.verdict == Verdict.UNDECIDED and context.relation == ops.EQ
    if is_open_equation and left and right and (is_first or not collect_keys(right)):
        context.document.add_constraint(collect_keys(left) | collect_keys(right))
    return step.with_outcome(outcome)
