"""The results of an audit."""

from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from bayes_sym.core import ops
from bayes_sym.core.expr import Expr
from bayes_sym.documents.extraction.formulas import Location
from bayes_sym.printing import to_latex
from bayes_sym.verification import CONFIRMED, Verdict, Witness

_RELATION_SYMBOLS = {ops.APPROX: "≈", ops.PROPTO: "∝", "implies": "⇒", ops.LE: "≤", ops.GE: "≥", ops.NE: "≠"}


class Outcome(NamedTuple):
    verdict: Verdict
    reason: str
    conditions: tuple[str, ...] = ()
    witness: Witness | None = None
    suggestion: str = ""
    suppressed_by: str = ""
    uses_definitions: bool = False


class Step(NamedTuple):
    """Two sides and their relation. If the relation is "implies", the sides are equations."""

    path: str
    cell: int | None
    line: int
    end_line: int
    left: str
    relation: str
    right: str
    verdict: Verdict = Verdict.UNDECIDED
    reason: str = ""
    conditions: tuple[str, ...] = ()
    witness: Witness | None = None
    suggestion: str = ""
    silenced: bool = False
    suppressed_by: str = ""  # the id of the suppression rule that explains a failing step
    in_baseline: bool = False
    trees: tuple[Expr | None, Expr | None] = (None, None)  # the parsed sides

    @property
    def place(self) -> Location:
        return Location(self.path, self.cell, self.line)

    @property
    def sign(self) -> str:
        return _RELATION_SYMBOLS.get(self.relation, self.relation)

    @property
    def is_open(self) -> bool:
        """Whether the step makes a claim that is neither confirmed, refuted nor silenced."""
        return self.verdict in (Verdict.UNDECIDED, Verdict.UNREADABLE) and not self.silenced

    @property
    def level(self) -> str:
        """The severity, with the names of SARIF: "error", "warning" or "note"."""
        if self.verdict == Verdict.REFUTED:
            return "error"
        return "warning" if self.is_open else "note"

    @property
    def fingerprint(self) -> str:
        """The source text without whitespace, which identifies the step wherever it moves."""
        return "".join(f"{self.left}{self.sign}{self.right}".split())

    @property
    def details(self) -> str:
        lines = [f"  {self.left}", f"{self.sign} {self.right}"] if self.left else []
        lines += [str(self.witness)] if self.witness else []
        lines += [f"for {'; '.join(self.conditions)}"] if self.conditions else []
        lines += [f"It would hold {self.suggestion}."] if self.suggestion else []
        return "\n".join(lines)

    def is_reported(self, is_strict: bool = False) -> bool:
        """Return whether the step is a new error or warning or, if `is_strict`, any new open step."""
        is_finding = self.verdict == Verdict.REFUTED or bool(self.suppressed_by) or (is_strict and self.is_open)
        return is_finding and not self.in_baseline

    def with_outcome(self, outcome: Outcome) -> "Step":
        return self._replace(**{name: value for name, value in outcome._asdict().items() if name in self._fields})

    def __str__(self) -> str:
        if self.suppressed_by:
            message = f"warning: {self.reason} [{self.suppressed_by}]"
        else:
            message = f"{'error' if self.verdict == Verdict.REFUTED else self.verdict}: {self.reason}"
        return "\n    ".join([f"{self.place}: {message}", *self.details.splitlines()])

    def as_json(self) -> dict[str, Any]:
        record = {name: value for name, value in self._asdict().items() if name != "trees"}
        return record | {
            "witness": self.witness and self.witness.as_json(),
            "suggestion": self.suggestion or None,
            "suppressed_by": self.suppressed_by or None,
        }


class Audit(NamedTuple):
    steps: tuple[Step, ...] = ()
    paths: tuple[str, ...] = ()  # of the documents that were read
    errors: tuple[str, ...] = ()  # one message for each document that could not be read
    warnings: tuple[str, ...] = ()

    @property
    def refuted(self) -> tuple[Step, ...]:
        """The refuted steps that are not in the baseline."""
        return tuple(step for step in self.steps if step.verdict == Verdict.REFUTED and not step.in_baseline)

    @property
    def confirmed(self) -> tuple[Step, ...]:
        return tuple(step for step in self.steps if step.verdict in CONFIRMED)

    @property
    def summary(self) -> str:
        text = format_summary(count_verdicts(self.steps), len(self.paths))
        if known_count := sum(step.in_baseline for step in self.steps):
            text += f"; the baseline hides {_format_count(known_count, 'finding')}"
        return text

    def __str__(self) -> str:
        return "\n".join([*self.errors, *map(str, self.refuted), self.summary])

    def __repr__(self) -> str:
        return f"<Audit: {self.summary}>"

    def _repr_markdown_(self) -> str:
        """Typeset only the printed parse trees as mathematics; source text stays in code blocks."""
        blocks = [f"**{self.summary}**"]
        for step in self.refuted:
            left, right = (to_latex(tree) if tree else "" for tree in step.trees)
            blocks.append("    " + str(step).replace("\n", "\n    "))
            blocks.append(rf"$${left} \;\overset{{?}}{{{step.sign}}}\; {right}$$")
        return "\n\n".join(blocks)


def count_verdicts(steps: Iterable[Step]) -> Counter[str]:
    return Counter("silenced" if step.silenced else step.verdict for step in steps)


def format_summary(counts: Mapping[str, int], document_count: int | None = None) -> str:
    total = sum(counts.values())
    confirmed_count, refuted_count = sum(counts[verdict] for verdict in CONFIRMED), counts[Verdict.REFUTED]
    details = [_format_count(counts[Verdict.DEFINITION], "definition")] if counts[Verdict.DEFINITION] else []
    details += [f"{counts[key]:,} {key}" for key in (Verdict.UNDECIDED, Verdict.UNREADABLE, "silenced") if counts[key]]
    subject = _format_count(total, "step")
    if document_count is not None:
        subject += f" in {_format_count(document_count, 'document')}"
    summary = f"{subject}: {confirmed_count:,} confirmed, {refuted_count:,} refuted, "
    summary += f"{total - confirmed_count - refuted_count:,} not checked"
    return f"{summary} ({', '.join(details)})" if details else summary


def _format_count(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
