"""The results of marking an answer."""

from __future__ import annotations

from typing import Any, NamedTuple

from bayes_sym.core.expr import Expr
from bayes_sym.grading.answer.display import format_answer_latex
from bayes_sym.verification import Verdict, Witness

CORRECT_FEEDBACK = "Correct."
_STEP_OUTCOMES: dict[str, str] = {Verdict.REFUTED: "wrong", Verdict.UNDECIDED: "not checked"}


class Step(NamedTuple):
    """One step of a student's working, as it was typed."""

    before: str
    sign: str
    after: str
    verdict: str
    reason: str
    line: int

    @property
    def outcome(self) -> str:
        return _STEP_OUTCOMES.get(self.verdict, "holds")


class Check(NamedTuple):
    """The mark of one answer, with its feedback. It is true if the mark is "correct"."""

    mark: str  # correct, incorrect, unreadable or undecided
    verdict: str  # proved, checked, refuted, undecided or unreadable
    feedback: str
    read_as: str = ""
    tree: Expr | None = None  # the parsed answer
    witness: Witness | None = None
    diagnosis: str = ""  # a key of `feedback.diagnosis.HINTS`, or one of "other reading", "not closed form", ...
    steps: tuple[Step, ...] = ()
    working: str = ""  # the part of the feedback that is about the steps
    parts: tuple[str, ...] = ()  # the mark of each part of a tuple, interval or distribution, in the reference's order
    inferred: tuple[str, ...] = ()  # the declarations that were inferred from the notation

    @property
    def latex(self) -> str:
        return format_answer_latex(self.tree) if self.tree else ""

    def __bool__(self) -> bool:
        return self.mark == "correct"

    def as_json(self) -> dict[str, Any]:
        return {
            "mark": self.mark,
            "verdict": self.verdict,
            "read_as": self.read_as or None,
            "witness": self.witness.as_json() if self.witness else None,
            "feedback": self.feedback,
            "diagnosis": self.diagnosis or None,
            "steps": [step._asdict() for step in self.steps],
            "parts": list(self.parts),
            "inferred": list(self.inferred),
        }

    def __str__(self) -> str:
        lines = [f"{self.mark} ({self.verdict})" if self else self.mark]
        if self.read_as:
            lines.append(f"  read as: {self.read_as}")
        if self.inferred:
            lines.append(f"  inferred from the notation: {'; '.join(self.inferred)}")
        lines += [f"  {step.outcome}: {step.before} {step.sign} {step.after}" for step in self.steps]
        if self.feedback != CORRECT_FEEDBACK:
            lines.append(f"  {self.feedback}")
        return "\n".join(lines)

    def _repr_markdown_(self) -> str:
        from string import punctuation

        feedback = "".join(f"&#{ord(char)};" if char in punctuation else char for char in self.feedback)
        formula = f": ${self.latex}$" if self.tree else ""
        return f"**{self.mark}**{formula}\n\n{feedback}"


class ReviewRequired(Exception):
    """Part of an answer is not understood, so a person must mark it. The argument is the reason, as a clause."""


def request_review(feedback: str, diagnosis: str = "") -> Check:
    """Return the mark `undecided` with `feedback`."""
    return Check("undecided", Verdict.UNDECIDED, feedback, diagnosis=diagnosis)
