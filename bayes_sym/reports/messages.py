"""The text that all report formats share. Templates access this module as `messages`."""

import re
from itertools import groupby

from bayes_sym.core.expr import Expr
from bayes_sym.printing import to_latex
from bayes_sym.printing.widths import estimate_width
from bayes_sym.reports.contents import Contents
from bayes_sym.reports.prose import split_prose
from bayes_sym.verification.writeup import NumericCheck, SympyAnswer, Writeup

LEMMAS_INTRODUCTION = "These textbook theorems are taken as given. All else is derived from them."
GRAPH_INTRODUCTION = "Each result rests on those that lead to it from the left. The others rest on lemmas alone."
SYMPY_NOTATION = (
    "In SymPy's answers, a P with subscripts is the joint probability of the events that they name, and an expectation "
    "is an integral over an outcome $omega$ that is uniform between 0 and 1."
)
NO_LEMMA = "algebra alone"

_VERDICT_DESCRIPTIONS = {
    "proved": "the kernel confirmed every step exactly, with its side conditions, and a numeric check agrees",
    "checked": "the numbers agree to high precision wherever they were tried, but there is no proof",
    "refuted": "the statement is false, as its witness shows",
    "undecided": "it was neither confirmed nor refuted, for the reason given",
}
_MAX_DIGITS = 12
_MAX_INLINE_WIDTH = 26  # in em
_SYMPY_SOLVERS = ("integrate", "summation", "product", "limit", "diff", "solve", "nsolve")


def format_verdict_counts(report: Contents) -> str:
    counts = ", ".join(f"{report.verdicts[name]} {name}" for name in _VERDICT_DESCRIPTIONS if report.verdicts[name])
    total = len(report.results)
    text = f"{total} result{'' if total == 1 else 's'}: {counts}."
    if report.unexpected:
        return f"{text} Not as expected: {', '.join(result.writeup.id for result in report.unexpected)}."
    if report.verdicts["refuted"]:
        return f"{text} A refuted statement is here as a warning, with the case that breaks it."
    return text


def format_legend(report: Contents) -> str:
    sentences = [
        f"{name.title()} means that {text}." for name, text in _VERDICT_DESCRIPTIONS.items() if report.verdicts[name]
    ]
    has_sympy_answers = any(result.writeup.sympy.compared for result in report.results)
    return " ".join(sentences + [SYMPY_NOTATION] * has_sympy_answers)


def format_verdict(writeup: Writeup) -> str:
    return writeup.verdict if writeup.as_expected else f"{writeup.verdict} (expected {writeup.expected})"


def get_statement_heading(writeup: Writeup) -> str:
    return {"refuted": "False statement", "undecided": "Claim"}.get(writeup.verdict, "Statement")


def get_steps_heading(writeup: Writeup) -> str:
    return {"proved": "Proof", "refuted": "Refutation"}.get(writeup.verdict, "Steps")


def split_paragraphs(prose: str) -> list[str]:
    return [" ".join(paragraph.split()) for paragraph in re.split(r"\n\s*\n", prose) if paragraph.strip()]


def list_diagnostics(writeup: Writeup) -> list[tuple[str, str]]:
    return [(label, text) for label, text in (("Reason", writeup.reason), ("Witness", writeup.witness)) if text]


def describe_sympy_answer(answer: SympyAnswer) -> str:
    """Return as prose whether `answer` is general, and whether it agrees with the statement."""
    if answer.agrees is None:
        return "no answer that could be compared"
    return (f"for the instance {answer.instance}" if answer.instance else "in general") + ", disagrees" * (
        not answer.agrees
    )


def summarize_sympy_pass(writeup: Writeup) -> list[str | Expr]:
    """Return, as text and formulas, what SymPy derived for each conclusion. It is empty if SymPy was not asked."""
    answers, compared = writeup.sympy.answers, writeup.sympy.compared
    if not compared:
        return ["SymPy found no answer that could be compared with the statement."] if answers else []
    names = ", ".join(dict.fromkeys(name for answer in compared for name in answer.functions if name in _SYMPY_SOLVERS))
    subject = f"SymPy ({names})" if names else "SymPy"
    pieces: list[str | Expr] = [f"From the left side{'s' * (len(answers) > 1)} alone, {subject} derives "]
    for index, (instance, group) in enumerate(groupby(compared, lambda answer: answer.instance)):
        pieces.append("; and " * bool(index))
        for value in dict.fromkeys(map(_get_short_value, group)):
            pieces += [value, ", "]
        pieces[-1:] = split_prose(f" for the instance {instance}" if instance else " in general")
    outcome = "This confirms the refutation." if writeup.verdict == "refuted" else "This agrees with the statement."
    pieces.append(f". {outcome if writeup.sympy.agrees and writeup.as_expected else _describe_agreement(writeup)}")
    if missing_count := len(answers) - len(compared):
        pieces.append(f" For {missing_count} of the {len(answers)} formulas it found no answer to compare.")
    return pieces


def _describe_agreement(writeup: Writeup) -> str:
    return "This agrees." if writeup.sympy.agrees else "This disagrees with the statement."


def _get_short_value(answer: SympyAnswer) -> Expr | str:
    if answer.value is None and answer.text.isalpha():
        return answer.text
    is_short = answer.value is not None and estimate_width(to_latex(answer.value)) <= _MAX_INLINE_WIDTH
    return answer.value if answer.value and is_short else "a long formula"


def format_value(check: NumericCheck) -> str:
    """Return the value of `check` as prose, with truncated decimals and exponents as powers of ten."""
    text = check.value.replace("inf", "∞")
    return re.sub(r"(?<![\w.$])(-?)(\d+\.\d+|\d+(?=e))(?:e\+?(-?\d+))?", _truncate_decimal, text)


def _truncate_decimal(match: re.Match[str]) -> str:
    sign, digits, exponent = match.groups()
    start = len(digits) - len(digits.lstrip("0."))
    end = max(start + _MAX_DIGITS - 4 * bool(exponent) + ("." in digits[start:]), digits.find(".") + 2)
    truncated = digits[:end] + ("…" if digits[end:].strip("0") else "")
    power = f" × $10^({int(exponent)})$" if exponent else ""
    return f"{'−' if sign else ''}{truncated}{power}"


def format_agreement(check: NumericCheck) -> str:
    if "exact" in check.method or not check.digits:
        return "exact" if check.digits else ""
    return f"{check.digits} digit{'' if check.digits == 1 else 's'}"
