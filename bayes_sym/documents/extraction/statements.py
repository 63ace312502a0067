"""Split formulas into statements: chains of sides joined by relations."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import cached_property
from typing import NamedTuple

from bayes_sym.core import ops
from bayes_sym.documents.extraction.formulas import Formula
from bayes_sym.documents.extraction.rows import (
    ALIGNMENT,
    ARROWS,
    CONNECTIVE,
    DEFINITION_SYMBOLS,
    MEMBERSHIP,
    OPERATOR_KINDS,
    get_prose,
    get_relation,
    is_text,
    iterate_depths,
    split_rows,
    strip_tokens,
)
from bayes_sym.documents.extraction.tex_tokens import Token, get_kind, join_tokens, read_argument

EQUALITIES = (ops.EQ, ops.APPROX, ops.PROPTO)
DEFINITION_ANNOTATION = "def"

_SEPARATORS = frozenset(
    r"\quad \qquad \forall \land \wedge \Leftarrow \because \longrightarrow \rightarrow \to".split()
)
_SEPARATOR_CANDIDATES = _SEPARATORS | ARROWS | {",", ";", ":", r"\colon", "&"}
_CONJUNCTIONS = ("and", "or", r"\land", r"\wedge")  # these give no reason for the step before them
_RELATION_SYMBOLS: dict[str, str] = {ops.APPROX: "≈", ops.PROPTO: "∝", MEMBERSHIP: "∈"}
_SHORT_PHRASE = re.compile(r"[\s\W]*(?:\w+[\s\W]*){0,12}")


class Link(Enum):
    """What precedes a statement or a clause."""

    SPACE = auto()
    ROW = auto()
    ARROW = auto()
    COMMA = auto()
    COLON = auto()
    PROSE = auto()
    CONTINUATION = auto()  # the statement starts with a relation, and its left side is in the previous display


@dataclass
class Side:
    relation: str  # the relation before this side; empty for the first side
    annotation: str = ""  # the text above the relation or beside the row
    tokens: list[Token] = field(default_factory=list)
    may_be_truncated: bool = False

    @cached_property
    def text(self) -> str:
        return join_tokens(self.tokens)

    @property
    def first_line(self) -> int:
        return self.tokens[0].line

    @property
    def last_line(self) -> int:
        return self.tokens[-1].line


@dataclass
class Statement:
    sides: list[Side]
    link: Link

    @property
    def relations(self) -> list[str]:
        return [side.relation for side in self.sides[1:]]

    @property
    def has_equality(self) -> bool:
        return any(relation in EQUALITIES for relation in self.relations)

    @cached_property
    def text(self) -> str:
        pieces = (f"{_RELATION_SYMBOLS.get(side.relation, side.relation)} {side.text}" for side in self.sides)
        return " ".join(pieces).strip()


class _Separator(NamedTuple):
    link: Link
    text: str = ""


def iterate_statements(formulas: Sequence[Formula]) -> Iterator[tuple[Formula, Statement]]:
    """Yield each statement that has at least two sides, with its formula."""
    previous: tuple[Formula, Statement] | None = None
    for formula in (formula for formula in formulas if any(map(get_relation, formula.tokens))):
        for statement in _split_statements(formula.tokens):
            first = statement.sides[0]
            if not first.tokens and previous and _is_adjacent_display(previous[0], formula):
                first.tokens = previous[1].sides[-1].tokens
                first.may_be_truncated = previous[0] is formula or bool(re.search(r"\w", formula.text_before))
                statement.link = Link.CONTINUATION
            elif not first.tokens:
                del statement.sides[0]
            end = next((index for index, side in enumerate(statement.sides) if not side.tokens), None)
            statement.sides = statement.sides[:end]
            if len(statement.sides) > 1:
                previous = formula, statement
                yield previous


def _is_adjacent_display(previous: Formula, formula: Formula) -> bool:
    if not (previous.is_display and formula.is_display and previous.location.has_same_source(formula.location)):
        return False
    return bool(_SHORT_PHRASE.fullmatch(formula.text_before))


def _split_statements(tokens: list[Token]) -> list[Statement]:
    statements: list[Statement] = []
    current: Statement | None = None  # the statement that a row such as `&= b` continues
    follows_arrow = False
    for row in split_rows(tokens):
        starts_row = True
        for (link, text), clause in _split_clauses(row):
            follows_arrow = follows_arrow or link is Link.ARROW
            sides = _split_sides(clause)
            if not sides[0].tokens and len(sides) > 1 and current and starts_row:
                current.sides += sides[1:]
            elif len(sides) > 1:
                own_link = Link.ROW if starts_row and link is Link.SPACE else link
                statements.append(Statement(sides, Link.ARROW if follows_arrow else own_link))
                if starts_row or follows_arrow or not current:
                    current = statements[-1]
            elif current and not starts_row and len(clause) == 1 and is_text(clause[0]):
                current.sides[-1].annotation += f" {clause[0].text}"
            elif current and not starts_row and clause and link is Link.SPACE and clause[0].text != "(":
                current.sides[-1].may_be_truncated = True
            if current and link is Link.PROSE and not starts_row and text not in _CONJUNCTIONS:
                current.sides[-1].annotation += f" {text}"
            if len(sides) > 1:
                starts_row = follows_arrow = False
    for statement in statements:
        for side in statement.sides:
            side.tokens = strip_tokens(side.tokens, ".,;")
    return statements


def _find_separators(row: list[Token]) -> dict[int, _Separator]:
    """Return the top-level commas, words, arrows and wide spaces of `row`, by token index."""
    significant = [(index, *pair) for index, pair in enumerate(iterate_depths(row)) if pair[0].text != " "]
    separators: dict[int, _Separator] = {}
    column, has_relation = 0, False
    for position, (index, token, depth) in enumerate(significant):
        if depth:
            continue
        has_relation = (has_relation and significant[position - 1][0] not in separators) or bool(get_relation(token))
        if not ((prose := get_prose(token)) or token.text in _SEPARATOR_CANDIDATES):
            continue
        windows = significant[max(position - 3, 0) : position], significant[position + 1 : position + 4]
        before, after = (
            [other for _, other, _ in window if other.text not in ("&", *_SEPARATORS)] for window in windows
        )
        is_beside_operator = any(map(_is_operator, before[-1:] + after[:1]))
        is_in_number = bool(before and after) and before[-1].text.isdigit() and row[index + 1].text.isdigit()
        column += token.text == "&"
        if token.text in ARROWS:
            separators[index] = _Separator(Link.ARROW)
        elif prose and (not is_beside_operator or CONNECTIVE.match(prose)) and row[index - 1].text not in "^_":
            separators[index] = _Separator(Link.PROSE, prose)
        elif token.text in ",;" and not is_in_number:
            separators[index] = _Separator(Link.COMMA)
        elif token.text in (":", r"\colon") and not has_relation and not is_in_number:
            separators[index] = _Separator(Link.COLON)
        elif token.text in _SEPARATORS and token.text not in ALIGNMENT:
            separators[index] = _Separator(Link.PROSE, token.text)
        elif token.text in _SEPARATORS and not is_beside_operator:
            separators[index] = _Separator(Link.SPACE)
        elif token.text == "&" and column % 2 == 0 and has_relation:
            follows_relation = before and get_relation(before[-1])
            if not follows_relation and (not is_beside_operator or row[index - 1].text in "& "):
                separators[index] = _Separator(Link.SPACE)
    return separators


def _is_operator(token: Token) -> bool:
    return bool(get_relation(token)) or get_kind(token) in (*OPERATOR_KINDS, "^", "_")


def _split_clauses(row: list[Token]) -> list[tuple[_Separator, list[Token]]]:
    """Return the clauses of `row`, each with the separator before it."""
    separators = _find_separators(row)
    clauses: list[tuple[_Separator, list[Token]]] = [(_Separator(Link.SPACE), [])]
    for index, token in enumerate(row):
        if separator := separators.get(index):
            if not strip_tokens(clauses[-1][1]):
                previous, _ = clauses.pop()
                if previous.link is Link.ARROW or separator.link is Link.SPACE:
                    separator = previous
            clauses.append((separator, []))
        elif token.text not in ALIGNMENT:
            clauses[-1][1].append(token)
    return _merge_lists([(separator, _unwrap_condition(strip_tokens(clause, "."))) for separator, clause in clauses])


def _unwrap_condition(clause: list[Token]) -> list[Token]:
    """Remove the parentheses around a relation, as in `\\quad (x > 0)`."""
    if clause and clause[0].text == "(":
        content, end = read_argument(clause, 0, "()")
        if end == len(clause) and len(_split_sides(content)) > 1:
            return content
    return clause


def _merge_lists(clauses: list[tuple[_Separator, list[Token]]]) -> list[tuple[_Separator, list[Token]]]:
    """Rejoin clauses whose commas separate list items, as in `a, b > 0` and `i = 1, ..., n`."""
    relations = [[side.relation for side in _split_sides(clause)[1:]] for _, clause in clauses]
    merged: list[tuple[_Separator, list[Token]]] = []
    lacks_relation = False  # whether the last merged clause has no relation yet
    for index, (separator, clause) in enumerate(clauses):
        next_relation = next(filter(None, relations[index : index + 10]), [ops.EQ])[0]
        is_tail = not relations[index] and (next_relation == ops.EQ or relations[index - 1] in ([ops.LT], [ops.LE]))
        if merged and separator.link is Link.COMMA and clause and merged[-1][1] and (is_tail or lacks_relation):
            merged[-1][1].extend([Token(",", clause[0].line), *clause])
            lacks_relation = lacks_relation and not relations[index]
        else:
            merged.append((separator, clause))
            lacks_relation = not relations[index]
    return merged


def _split_sides(clause: list[Token]) -> list[Side]:
    sides = [Side("")]
    for token, depth in iterate_depths(clause):
        if not depth and (relation := get_relation(token)):
            sides.append(
                Side(relation, DEFINITION_ANNOTATION if token.text in DEFINITION_SYMBOLS else token.annotation)
            )
        elif sides[-1].tokens or token.text != " ":
            sides[-1].tokens.append(token)
    return sides
