"""Assign every clause of an answer to one field of a `Statement`. No formula is parsed here."""

from __future__ import annotations

import re
from collections.abc import Sequence
from enum import Enum, auto
from typing import NamedTuple

from bayes_sym.core import ops
from bayes_sym.grading.answer.syntax.clauses import (
    INEQUALITIES,
    MEMBERSHIP,
    Clause,
    Connective,
    split_clauses,
    split_sides,
    trim_text,
)
from bayes_sym.grading.answer.syntax.markup import remove_markup, split_logical_lines
from bayes_sym.runtime.errors import Unreadable

MAX_CHARACTERS = 20_000
MAX_SIDES = 200
_MAX_ENVIRONMENTS = 100

# A text that matches has no relation, connective or markup, so it is one statement with one side.
_BARE_WORDS = (
    "[dt]?frac|binom|choose|factorial|sum|prod|[xy]?bar|left|right|cdot|times|log|ln|exp|sqrt|max|min"
    "|[Gg]amma|alpha|[Bb]eta|theta|lambda|mu|sigma|tau|pi|Phi|phi|rho|nu|kappa|delta|eta|omega"
)
_BARE_FORMULA = (
    r"(?!\s*\*)(?:[-−+*/^(){}\[\]!·×√% ]|\.\d|(?<=[\w)}])\\,(?=[\w(\\])|,(?= ?[^\s,])|(?<=_\{\w)=|[^\WA-Za-z]"
    rf"|\\?(?:[A-Za-z]|{_BARE_WORDS})(?![A-Za-z]))++"
)
_BRACKETED_REMARK = (
    r"(?<=\S)(?: ?\(((?:to )?\d ?(?:s\.? ?f\.?|d\.? ?p\.?))\)| \(((?:the|by|using|rounded) [A-Za-z' -]{3,60}"
    r"|(?:posterior )?(?:MLE|MAP|mean|mode|median|variance))\))\.?$"
)
_LEAD_IN = (
    r"(?i)\s*((?:(?:the|my|our|final)\s+)*"
    r"(?:answer|result|solution|estimat\w+|posterior|probability|mle|map|mean|mode|variance)"
    r"(?:\s+[a-z]+){0,3}?)\s+(?:is|equals)\b:?"
)
_SOLVING_VERBS = (" gives ", " yields ", " get ", " obtain ", " find ", " have ")
_STEP_IN_WORDS = rf"\s*(?:[A-Za-z]+ing\b[A-Za-z' -]*|[Ww]e|[Tt]his|I)(?:{'|'.join(_SOLVING_VERBS)})(?:that )?(?=\S+ ?=)"
_BRANCH_HINT = r"(?:\b(?:if|for|when)\b|,).*(?:[<>≤≥=]|\\(?:[lg][et]|in|ne))|otherwise|else"
_PROSE = r"[A-Za-z'’ .-]+"
_ZERO_ELSEWHERE = r"\W*(?:0|zero)\W*(?:\\text\{\s*)?(?:otherwise|elsewhere|else)\W*"
_ENUMERATION = r"[^=]{1,12}=\s*\d+,[\s\d,]*(?:\.\.\.|\\[lc]?dots|…)[^=]{0,12}"  # k = 0, 1, 2, ...
_LISTED_VALUES = r"(?:\s|\\q?quad|\\[,; ])*([A-Za-z]) ?= ?(\d+(?:, ?\d+)+)\.?"  # k = 1, 2, 3
_RANGE_RELATIONS = INEQUALITIES | {MEMBERSHIP}


class Role(Enum):
    STEP = auto()
    DEFINITION = auto()  # follows "where", and is listed before the statement that uses it
    ALTERNATIVE = auto()  # joined to the previous statement by "or"


class Statement(NamedTuple):
    """A chain of relations, with the text attached to it.

    `relations[k]` joins `sides[k]` and `sides[k + 1]`. A statement that continues the previous one has an empty
    first side.
    """

    line_number: int
    sides: tuple[str, ...]
    relations: tuple[str, ...] = ()
    heading: str = ""  # "Answer:", "The MLE is"
    condition: str = ""  # "0 < θ < 1"; the value is 0 or unstated elsewhere
    remarks: tuple[str, ...] = ()  # "3 s.f.", "which is the posterior mean"
    role: Role = Role.STEP
    is_consequence: bool = False  # "so" or an arrow joins it to the previous statement


def require_length(text: str) -> None:
    if len(text) > MAX_CHARACTERS:
        raise Unreadable(f"it is longer than the limit of {MAX_CHARACTERS:,} characters")
    if text.count("\\begin") > _MAX_ENVIRONMENTS:
        raise Unreadable(f"it has more than the limit of {_MAX_ENVIRONMENTS} environments")


def split_statements(text: str) -> tuple[Statement, ...]:
    """Return the statements of `text`. Raise `Unreadable` past `MAX_CHARACTERS` or `MAX_SIDES`."""
    require_length(text)
    if re.fullmatch(_BARE_FORMULA, text) and text.strip():
        return (Statement(1, (text.strip(),)),)
    return build_statements(split_logical_lines(remove_markup(text)))


def build_statements(lines: list[tuple[int, str]]) -> tuple[Statement, ...]:
    """Return the statements of `lines`, each a line number and a text without markup."""
    if any(re.search(_BRANCH_HINT, line) for _, line in lines[-1:]):
        from bayes_sym.grading.answer.notation.piecewise import join_branches

        lines = join_branches(lines)
    builder = _StatementBuilder()
    for line_number, line in lines:
        builder.add_line(line_number, line)
    if builder.drafts and not trim_text(builder.target.body) and builder.target.role == Role.ALTERNATIVE:
        raise Unreadable('nothing follows "or"')
    statements = tuple(draft.build_statement() for draft in builder.drafts if trim_text(draft.body))
    if sum(len(statement.sides) for statement in statements) > MAX_SIDES:
        raise Unreadable(f"it has more than the limit of {MAX_SIDES} steps")
    return statements


def merge_continuations(statements: Sequence[Statement]) -> list[Statement]:
    """Append each statement that starts with a relation, as `= x/n` does, to the chain before it."""
    merged: list[Statement] = []
    for statement in statements:
        steps = [index for index, earlier in enumerate(merged) if earlier.role != Role.DEFINITION]
        if steps and not statement.sides[0]:
            start = merged.pop(steps[-1])
            statement = start._replace(
                line_number=statement.line_number,
                sides=start.sides + statement.sides[1:],
                relations=start.relations + statement.relations,
                condition=", ".join(filter(None, (start.condition, statement.condition))),
                remarks=start.remarks + statement.remarks,
            )
        merged.append(statement)
    return merged


class _Draft:
    """A statement under construction."""

    def __init__(self, line_number: int, role: Role = Role.STEP) -> None:
        self.line_number, self.role = line_number, role
        self.body = self.heading = self.condition = ""
        self.remarks: list[str] = []
        self.relations: frozenset[str] = frozenset()
        self.is_consequence = False

    def append_to_body(self, clause: Clause) -> None:
        self.body += clause.separator + clause.text if self.body else clause.text
        self.relations |= clause.relations

    def append_to_condition(self, clause: Clause) -> None:
        self.condition += clause.separator + clause.text if self.condition else clause.text

    def build_statement(self) -> Statement:
        body, heading = self.body, self.heading
        if (" is" in body or " equals" in body) and (lead_in := re.match(_LEAD_IN, body)):
            body, heading = body[lead_in.end() :], f"{heading} {lead_in[1]}"
        if self.relations and any(verb in body for verb in _SOLVING_VERBS) and (step := re.match(_STEP_IN_WORDS, body)):
            body = body[step.end() :]  # the equation is asserted, whatever led to it
        sides, relations = split_sides(body)
        condition = self.condition.strip().rstrip(",;")
        if "=" in condition and (values := re.fullmatch(_LISTED_VALUES, condition)):
            condition = f"{values[1]} in {{{values[2]}}}"
        return Statement(
            self.line_number,
            sides,
            relations,
            heading.strip(),
            condition,
            tuple(self.remarks),
            self.role,
            self.is_consequence,
        )


class _StatementBuilder:
    """Distributes clauses over drafts. `target` is the draft that receives the next condition or remark."""

    def __init__(self) -> None:
        self.drafts: list[_Draft] = []
        self.target = _Draft(0)
        self.line_number = 0
        self.is_defining = False  # whether the last clause on this line was a definition

    def add_line(self, line_number: int, line: str) -> None:
        self.line_number, self.is_defining = line_number, False
        remark = re.search(_BRACKETED_REMARK, line) if ")" in line[-2:] else None
        clauses = split_clauses(line[: remark.start()] if remark else line)
        if len(clauses) + len(self.drafts) > 10 * MAX_SIDES:
            raise Unreadable(f"it has more than the limit of {MAX_SIDES} steps")
        clauses = _join_named_items(clauses)
        previous_connective: Connective | None = None
        for index, clause in enumerate(clauses):
            if clause.connective == Connective.LIST and self._starts_enumeration(clauses[index:]):
                clause = clause._replace(connective=Connective.CONDITION)
            if clause.connective == Connective.LIST and previous_connective and not clauses[index - 1].text.strip():
                clause = clause._replace(connective=previous_connective)  # "Therefore, ..."
            previous_connective = clause.connective
            if index == 1 and _starts_with_condition(clauses):
                self._start_draft(clauses[0])
            if clause.text.strip() or clause.connective == Connective.COLON:
                self._add_clause(clause)
            elif clause.connective == Connective.ALTERNATIVE:
                self._start_draft(clause, Role.ALTERNATIVE)
        if remark:
            self.target.remarks.append(remark[1] or remark[2])

    def _starts_enumeration(self, clauses: Sequence[Clause]) -> bool:
        if ops.EQ not in clauses[0].relations:
            return False
        remainder = clauses[0].text + "".join(clause.separator + clause.text for clause in clauses[1:20])
        values = re.fullmatch(_LISTED_VALUES, remainder.strip()) if len(clauses) > 1 else None
        is_support = values is not None and _contains_name(self.target.body, values[1])
        return is_support or bool(re.fullmatch(_ENUMERATION, remainder.strip()))

    def _add_clause(self, clause: Clause) -> None:
        target, connective = self.target, clause.connective
        is_range = bool(clause.relations) and clause.relations <= _RANGE_RELATIONS
        if target.condition and target.body and re.fullmatch(_ZERO_ELSEWHERE, clause.text):
            return  # a condition already means this
        if connective == Connective.ALTERNATIVE:
            self._start_draft(clause, Role.ALTERNATIVE)
        elif connective == Connective.COLON:
            self._add_after_colon(clause)
        elif connective == Connective.CONDITION:
            self._add_condition(clause)
        elif not target.body:
            self._start_draft(clause)
        elif connective == Connective.REMARK and target.line_number == self.line_number or _is_prose(clause):
            prefix = clause.separator if connective in (Connective.REMARK, Connective.DEFINITION) else ""
            target.remarks.append(trim_text(prefix + clause.text))
        elif connective in (Connective.CONSEQUENCE, Connective.REMARK):
            self._start_draft(clause)
        elif is_range and not target.relations & INEQUALITIES:
            target.append_to_condition(clause._replace(separator=","))
        elif connective == Connective.DEFINITION:
            self._add_definition(clause)
        else:
            self._add_list_item(clause)

    def _start_draft(self, clause: Clause, role: Role = Role.STEP) -> None:
        """Start a statement with `clause`, or complete one that has only a heading, a condition or an "or" so far."""
        if self.target.body or not self.drafts:
            self.target = _Draft(self.line_number, role)
            self.drafts.append(self.target)
        self.target.line_number, self.is_defining = self.line_number, False
        self.target.is_consequence |= clause.connective == Connective.CONSEQUENCE and bool(clause.separator)
        self.target.body, self.target.relations = clause.text.strip() and clause.text, clause.relations

    def _add_after_colon(self, clause: Clause) -> None:
        target = self.target
        if target.relations:
            self._start_draft(clause)
        elif target.heading and (item := re.fullmatch(r"(.+?)(?:[,;]| and) ([A-Za-z ]{2,})", target.body)):
            target.body = item[1]  # "mean: a, variance: b"
            self._start_draft(clause)
            self.target.heading = item[2]
        else:
            target.heading, target.body = f"{target.heading} {target.body}", ""
            self._start_draft(clause)

    def _add_condition(self, clause: Clause) -> None:
        target = self.target
        if not target.relations and ops.EQ in clause.relations and re.fullmatch(r"[A-Za-z ]{4,}", target.body):
            target.append_to_body(clause)  # "estimate for θ = ..."
        else:
            target.append_to_condition(clause)

    def _add_definition(self, clause: Clause) -> None:
        if ops.EQ not in clause.relations:
            self.target.remarks.append(trim_text(clause.separator + clause.text))
            return
        definition = _Draft(self.line_number, Role.DEFINITION)
        definition.append_to_body(clause)
        self.drafts.insert(self.drafts.index(self.target), definition)
        self.is_defining = True

    def _add_list_item(self, clause: Clause) -> None:
        """Add a clause that follows a comma, a semicolon or "and"."""
        target = self.target
        if not clause.relations:
            if target.condition:
                target.append_to_condition(clause)
            else:
                target.append_to_body(clause)
        elif self.is_defining or _contains_name(target.body, trim_text(clause.text.partition("=")[0])):
            self._add_definition(clause)  # pq/n, q = 1 - p
        elif target.relations & INEQUALITIES and clause.relations & INEQUALITIES:
            target.append_to_condition(clause._replace(separator=","))
        elif target.relations or target.heading:  # mu = a, sigma = b
            self._start_draft(clause)
        else:  # θ | x, y ~ ...
            target.append_to_body(clause)


def _join_named_items(clauses: list[Clause]) -> list[Clause]:
    """Join the two clauses of a list item such as "odds on control = 0.4", whose preposition starts no condition."""
    joined = clauses[:1]
    for clause in clauses[1:]:
        name = joined[-1]
        is_name = name.connective == Connective.LIST and name.has_words and name.text.replace(" ", "").isalpha()
        if is_name and clause.separator in ("on", "for") and clause.relations == {ops.EQ} and clause.has_words:
            joined[-1] = name._replace(text=name.text + clause.separator + clause.text, relations=clause.relations)
        else:
            joined.append(clause)
    return joined


def _starts_with_condition(clauses: Sequence[Clause]) -> bool:
    """Return whether the line has the form "for x > 0, f = ...", whose condition belongs to what follows."""
    is_leading = clauses[1].connective == Connective.CONDITION and not clauses[0].text.strip()
    return is_leading and any(not clause.relations & _RANGE_RELATIONS for clause in clauses[2:])


def _is_prose(clause: Clause) -> bool:
    return clause.has_words and bool(re.fullmatch(_PROSE, clause.text)) and " " in clause.text.strip()


def _contains_name(chain: str, name: str) -> bool:
    """Return whether the symbol `name` is a proper part of the last side of `chain`."""
    if "_" in name and re.search(rf"[-+*/(] ?{re.escape(name)}(?!\w)", chain.rpartition("=")[2]):
        return True
    pieces = re.findall(r"\\?[A-Za-z]{4,}|\\[A-Za-z]+|log|exp|sum|\w", chain.rpartition("=")[2])
    return name in pieces and len(pieces) > 1 and not name.isdigit()
