"""`prove`: decide a claim given as text, and format the result."""

from __future__ import annotations

from typing import Any, NamedTuple

from bayes_sym.core import ops
from bayes_sym.core.expr import Expr, node
from bayes_sym.parsing import Problem, UnsupportedNotation, read_problem
from bayes_sym.parsing.lexer import MAX_LENGTH
from bayes_sym.parsing.listed_samples import has_ellipsis
from bayes_sym.parsing.sympy_input import convert_sympy_input
from bayes_sym.printing import assumptions_to_latex, assumptions_to_text, to_latex, to_text
from bayes_sym.runtime.errors import InputError, Unreadable
from bayes_sym.runtime.timeouts import DEFAULT_TIMEOUT, time_limit
from bayes_sym.verification.decision import Witness
from bayes_sym.verification.readings import decide_problem
from bayes_sym.verification.verdict import Verdict

_MAX_DISPLAYED_VALUES = 12


class ClaimResult(NamedTuple):
    """The result of `prove`. For notation that is not supported, `claim` is None and `read_as` is empty."""

    verdict: Verdict
    read_as: str
    witness: Witness | None
    reason: str
    conditions: tuple[Expr, ...] = ()  # side conditions under which the claim is defined
    lemmas: tuple[str, ...] = ()
    holds_if: tuple[Expr, ...] = ()  # additional assumptions under which a refuted claim is confirmed
    claim: Expr | None = None
    inferred: tuple[Expr, ...] = ()  # declarations inferred from the notation

    def as_json(self) -> dict[str, Any]:
        return {
            "verdict": self.verdict.value,
            "read_as": self.read_as or None,
            "witness": self.witness and self.witness.as_json(),
            "reason": self.reason,
            "conditions": list(assumptions_to_text(self.conditions)),
            "lemmas": list(self.lemmas),
            "holds_if": list(assumptions_to_text(self.holds_if)),
            "inferred": list(assumptions_to_text(self.inferred)),
        }

    def __str__(self) -> str:
        lines = [f"{self.verdict}: {self.read_as}" if self.read_as else self.verdict, self._format_reason()]
        for table in self.witness.tables if self.witness else ():
            lines += ["", *str(table).splitlines(), ""]
        for prefix, assumptions in (
            ("Inferred from the notation:", self.inferred),
            ("It is taken where", self.conditions),
            ("It holds if you also assume", self.holds_if),
        ):
            if assumptions:
                lines.append(f"{prefix} {', '.join(assumptions_to_text(assumptions))}.")
        return "\n".join([lines[0], *(f"  {line}".rstrip() for line in lines[1:])]).rstrip()

    def _format_reason(self) -> str:
        if self.witness and self.witness.tables:
            return self.reason.replace(self.witness.sentence, self.witness.caption)
        return _format_sentence(self.reason)

    def _repr_html_(self) -> str | None:
        """Return HTML if the witness has tables. Jupyter shows any other result as LaTeX."""
        if self.claim is None or not (self.witness and self.witness.tables):
            return None
        from bayes_sym.printing.mathml import to_mathml

        heading = f"<p><strong>{self.verdict}:</strong> {to_mathml(to_latex(self.claim))}</p>"
        return f"<div>{heading}{self.witness._repr_html_()}</div>"

    def _repr_latex_(self) -> str | None:
        if self.claim is None:
            return None
        latex = rf"\textbf{{{self.verdict}:}}\quad {to_latex(self.claim)}"
        if assumptions := self.inferred + self.conditions:
            latex += rf"\quad\text{{where }} {', '.join(assumptions_to_latex(assumptions))}"
        if self.witness and self.witness.point:
            values = (to_latex(node(ops.EQ, *pair)) for pair in self.witness.point[:_MAX_DISPLAYED_VALUES])
            latex += r"\quad\text{fails at } " + r",\ ".join(values)
        for table in self.witness.tables if self.witness else ():
            latex += rf"\qquad {table.format_latex()}"
        return rf"$\displaystyle {latex}$"


def _format_sentence(reason: str) -> str:
    """Capitalize `reason`, unless it starts with a formula, and end it with a full stop."""
    first_word = reason.partition(" ")[0]
    start = reason[:1].upper() if first_word.isalpha() else reason[:1]
    return f"{start}{reason[1:].removesuffix('.')}."


def read_claim(text: str, assume: tuple[str, ...]) -> tuple[Problem, tuple[Expr, ...]]:
    """Return the problem of the claim `text`, and the assumptions that `text` states itself, as in `... for x > 0`."""
    try:
        problem = read_problem((text,), assume)
        is_chain = problem.interpretations[0].exprs[0].op is ops.AND  # perhaps through a word between two relations
        if not is_chain and not has_ellipsis(text) and "quad" not in text:
            return problem, ()
    except Unreadable as error:
        if isinstance(error, UnsupportedNotation) or len(text) > MAX_LENGTH:
            raise
    from bayes_sym.parsing.claim_sentences import read_sentence

    return read_sentence(text, assume)


def prove(claim: Any, assume: Any = (), *, timeout: float = DEFAULT_TIMEOUT) -> ClaimResult:
    """Prove or refute `claim` under the assumptions `assume`, as in `prove("sqrt(x^2) = x", "x >= 0")`.

    Raises `Unreadable` for text that cannot be parsed, and `InputError` for contradictory assumptions.
    """
    (claim,), assume = convert_sympy_input((claim,), assume)
    if not isinstance(claim, str):
        raise InputError(f"the claim must be text or a SymPy relation, not {type(claim).__name__}")
    try:
        problem, stated_conditions = read_claim(claim, (assume,) if isinstance(assume, str) else tuple(assume))
    except UnsupportedNotation as error:
        return ClaimResult(Verdict.UNDECIDED, "", None, error.message)
    with time_limit(timeout):
        decision = decide_problem(problem, timeout)
    parsed_claim = problem.interpretations[0].exprs[0]
    return ClaimResult(
        decision.verdict,
        to_text(parsed_claim),
        decision.witness,
        decision.reason,
        tuple(dict.fromkeys(stated_conditions + decision.conditions)),
        decision.lemmas,
        decision.holds_if,
        parsed_claim,
        tuple(problem.inferred),
    )
