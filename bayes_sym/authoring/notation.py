"""Parse the formulas of a derivation under its assumptions and abbreviations."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from fractions import Fraction
from typing import NamedTuple

from bayes_sym.core import ops
from bayes_sym.core.expr import Expr, number, symbol
from bayes_sym.core.functions import MOMENTS
from bayes_sym.core.substitution import replace_subtree
from bayes_sym.core.traversal import get_nodes
from bayes_sym.parsing import Problem, read_assumptions, read_problem
from bayes_sym.printing import to_latex, to_text

_RANDOM_OPERATORS = MOMENTS | {"P", "p"}

Assumptions = tuple[Expr, ...]


class Result(NamedTuple):
    """An expression that was evaluated (`question`), and the value that it was proved to have."""

    question: Expr
    value: Expr


Formula = str | Expr | Result | int | Fraction
AssumptionTexts = str | Iterable[str]


class Notation:
    """The assumption texts, abbreviations and inferred types that give meaning to a derivation's formulas."""

    def __init__(self) -> None:
        self.assumption_texts: list[str] = []
        self.abbreviations: dict[str, Expr] = {}
        self.sequences: set[str] = set()
        self.inferred: dict[Expr, None] = {}  # an ordered set of declarations
        self.ambiguity_hint = ""  # set once a name that may be constant has been declared random

    def parse_formula(self, formula: Formula, values: Mapping[str, Formula] = {}) -> Expr:
        """Return `formula` as a tree, with the names in `values` and the abbreviations replaced textually."""
        if isinstance(formula, Result):
            return formula.value
        if isinstance(formula, int | Fraction):
            return number(formula)
        replacements = {name: self.parse_formula(value) for name, value in values.items()}
        if isinstance(formula, str):
            replacements = self.abbreviations | replacements
            if " for all " in formula:
                texts = (*self._get_context_texts(replacements), formula)
                formula = read_assumptions(texts, sequences=self.sequences)[-1]
            else:
                formula = self._parse_problem(formula, replacements).interpretations[0].exprs[0]
        expr = _replace_symbols(formula, replacements)
        self.sequences |= {part.name for part in get_nodes(expr) if part.op in (ops.INDEX, ops.MEAN)}
        return expr

    def parse_assumptions(self, texts: AssumptionTexts) -> Assumptions:
        """Parse `texts` together with the derivation's assumptions, and return only the new assumptions."""
        texts = (texts,) if isinstance(texts, str) else tuple(texts)
        if not texts:
            return ()
        existing = read_assumptions(self.assumption_texts, sequences=self.sequences)
        combined = read_assumptions((*self.assumption_texts, *texts), sequences=self.sequences)
        return tuple(_replace_symbols(new, self.abbreviations) for new in combined if new not in existing)

    def get_assumptions(self) -> Assumptions:
        """Return the stated assumptions, except function declarations, followed by the inferred declarations."""
        parsed = read_assumptions(self.assumption_texts, sequences=self.sequences)
        stated = (_replace_symbols(each, self.abbreviations) for each in parsed if each.op is not ops.FUNCTION)
        return tuple(dict.fromkeys((*stated, *self.inferred)))

    def infer_random_variables(self, expr: Expr, conditions: Assumptions = ()) -> None:
        """Declare the events and the random variables of `expr`, in which abbreviations are already expanded."""
        moments = [
            part for part in get_nodes(expr) if part.op in (ops.CALL, ops.APPLY) and part.name in _RANDOM_OPERATORS
        ]
        if not moments or any(part.op is ops.RANDOM for condition in conditions for part in get_nodes(condition)):
            return
        body = expr.args[0] if expr.op is ops.FORALL else expr
        has_unstated_bound = any(part.op is ops.UNSTATED for part in get_nodes(body))  # only LaTeX can omit it
        problem = self._parse_problem(to_latex(body) if has_unstated_bound else to_text(body), {})
        self.inferred |= dict.fromkeys(problem.inferred)
        if any(reading.assumptions != problem.interpretations[0].assumptions for reading in problem.interpretations):
            self.ambiguity_hint = problem.hint

    def iterate_function_readings(self, text: str) -> Iterator[tuple[Expr, str]]:
        """Yield, with its note, each parse of `text` that applies a name which the preferred parse multiplies."""
        if " for all " in text:
            return
        preferred, *others = self._parse_problem(text, self.abbreviations).interpretations
        for reading in others:
            if _get_function_names(reading.exprs[0]) - _get_function_names(preferred.exprs[0]):
                yield _replace_symbols(reading.exprs[0], self.abbreviations), reading.note

    def _parse_problem(self, text: str, factor_names: Iterable[str]) -> Problem:
        return read_problem((text,), self._get_context_texts(factor_names), sequences=self.sequences)

    def _get_context_texts(self, factor_names: Iterable[str]) -> tuple[str, ...]:
        """Return the assumption texts, with a tautology that makes each of `factor_names` multiply a bracket."""
        return (*self.assumption_texts, *(f"{name} = {name}" for name in factor_names))


def _replace_symbols(expr: Expr, replacements: Mapping[str, Expr]) -> Expr:
    """Replace the symbols named in `replacements` simultaneously. A binder may capture the symbols of a value."""
    for name in replacements:
        expr = replace_subtree(expr, symbol(name), symbol(f"?{name}"))
    for name, value in replacements.items():
        expr = replace_subtree(expr, symbol(f"?{name}"), value)
    return expr


def _get_function_names(expr: Expr) -> set[str]:
    return {part.name for part in get_nodes(expr) if part.op is ops.APPLY}
