"""Format a derivation as plain text or JSON, for the terminal and for test reports."""

from typing import Any

from bayes_sym.printing import assumptions_to_text, to_latex, to_text
from bayes_sym.reports import messages
from bayes_sym.reports.prose import to_plain_text
from bayes_sym.verification.writeup import Step, SympyPass, Writeup


def format_writeup(writeup: Writeup) -> str:
    lines = [f"{writeup.id}: {to_plain_text(writeup.title)}"]
    if writeup.assumptions:
        lines.append(f"  assume {'; '.join(assumptions_to_text(writeup.assumptions))}")
    lines += [f"  write {to_text(step.statement)}" for step in writeup.notation if step not in writeup.steps]
    for number, step in enumerate(writeup.steps, 1):
        lines += [f"  {number:>2}. {to_plain_text(step.reason)} [{step.verdict}]", f"        {_format_statement(step)}"]
    lines += [f"  {writeup.verdict}: {_format_statement(step)}" for step in writeup.conclusions]
    lines += [f"  {line}" for line in _format_diagnostics(writeup)]
    lines += [
        f"  SymPy, {to_plain_text(messages.describe_sympy_answer(each))}: {each.text or '-'}"
        for each in writeup.sympy.answers
    ]
    for check in writeup.checks:
        lines.append(
            f"  {to_plain_text(check.method)}, {to_plain_text(check.at)}: "
            f"{to_plain_text(check.value)} ({check.digits} digits agree)"
        )
    if writeup.rests_on:
        lines.append(f"  rests on {', '.join(writeup.rests_on)}")
    return "\n".join(lines)


def format_failure(writeup: Writeup) -> str:
    """Explain an unexpected verdict of `writeup`: list the unproved steps, the reason and the witness."""
    lines = [f"expected {writeup.expected}, but it is {writeup.verdict}"]
    for number, step in enumerate(writeup.steps, 1):
        if step.verdict not in ("proved", "definition"):
            lines.append(f"step {number} is {step.verdict}: {_format_statement(step)}")
    return "\n".join(lines + _format_diagnostics(writeup))


def serialize_writeup(writeup: Writeup) -> dict[str, Any]:
    return {
        "id": writeup.id,
        "title": to_plain_text(writeup.title),
        "verdict": writeup.verdict,
        "expected": writeup.expected,
        "source": writeup.source,
        "assumptions": [to_text(assumption) for assumption in writeup.assumptions],
        "conclusions": [_serialize_step(step) for step in writeup.conclusions],
        "steps": [_serialize_step(step) for step in writeup.steps],
        "rests_on": list(writeup.rests_on),
        "notation": [_serialize_step(step) for step in writeup.notation],
        "sympy": _serialize_sympy_pass(writeup.sympy),
        "checks": [
            {
                "method": to_plain_text(check.method),
                "at": to_plain_text(check.at),
                "value": to_plain_text(check.value),
                "digits": check.digits,
            }
            for check in writeup.checks
        ],
        "witness": to_plain_text(writeup.witness) or None,
        "reason": to_plain_text(writeup.reason) or None,
        "corrected_by": writeup.corrected_by or None,
    }


def _serialize_sympy_pass(sympy_pass: SympyPass) -> dict[str, Any]:
    answers = [
        {
            "statement": to_text(answer.statement),
            "result": answer.text or None,
            "agrees": answer.agrees,
            "instance": to_plain_text(answer.instance) or None,
        }
        for answer in sympy_pass.answers
    ]
    return {"result": sympy_pass.result, "agrees": sympy_pass.agrees, "scope": sympy_pass.scope, "answers": answers}


def _serialize_step(step: Step) -> dict[str, Any]:
    return {
        "text": to_text(step.statement),
        "latex": to_latex(step.statement),
        "reason": to_plain_text(step.reason),
        "verdict": step.verdict,
        "conditions": [to_text(assumption) for assumption in step.conditions],
        "lemmas": list(step.lemmas),
    }


def _format_statement(step: Step) -> str:
    conditions = f"  for {'; '.join(assumptions_to_text(step.conditions))}" if step.conditions else ""
    return to_text(step.statement) + conditions


def _format_diagnostics(writeup: Writeup) -> list[str]:
    labelled = (("reason", writeup.reason), ("witness", writeup.witness))
    return [f"{label}: {to_plain_text(text)}" for label, text in labelled if text]
