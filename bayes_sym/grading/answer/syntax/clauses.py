"""Split a line at its top-level connectives, using the tokens of the lexer."""

from __future__ import annotations

import re
from enum import Enum, auto
from typing import NamedTuple

from bayes_sym.core import ops
from bayes_sym.parsing import split_chain
from bayes_sym.parsing.chains import scan_top_level_spans

MEMBERSHIP = "in"  # the relation of `θ ∈ [a, b]`, which has no operator in the expression tree
INEQUALITIES = frozenset((ops.LT, ops.LE, ops.GT, ops.GE, ops.NE))


class Connective(Enum):
    """The role of the word or sign in front of a clause."""

    LIST = auto()
    CONSEQUENCE = auto()
    DEFINITION = auto()
    CONDITION = auto()
    REMARK = auto()
    ALTERNATIVE = auto()
    COLON = auto()


_SPELLINGS = {
    Connective.LIST: ", ; and",
    Connective.CONSEQUENCE: r"so hence thus giving therefore then let \rightarrow \longrightarrow",
    Connective.DEFINITION: "where with",
    Connective.CONDITION: "for if on when provided",
    Connective.REMARK: "since because which",
    Connective.ALTERNATIVE: "or",
}
_CONNECTIVES = {word: connective for connective, words in _SPELLINGS.items() for word in words.split()}
_WORD = re.compile(r"(?<![A-Za-z])[A-Za-z]+")
_SUMMATION_INDEX = r"[ΣΠ]\s*_\s*\w$"  # the text before the "=" of a lower bound
_APPROXIMATE_NUMBER = r"[\d.-](?!.*[A-Za-z}Γ]\s*(?:\\left)?\()"  # after ~, unless it is the weight of a mixture
_TEXT_COMMAND = r"\\(?:text\w*|mathrm|mbox)\{\s*(.*?),?\s*\}"
_LEADING_FILLER = r"(?:\s|\\[,;:! ]|\\q?quad\b|(?:\\text\{\s*)?(?i:about|approximately|roughly)\b(?:\s*\})?)*"
_REVERSED_TRAILING_FILLER = r"(?:[,;:! ]\\|dauqq?\\|[\s.,;。])*"  # matched on the reversed text, in linear time


class Clause(NamedTuple):
    """The text between two top-level connectives."""

    connective: Connective
    separator: str  # the connective as typed
    text: str
    relations: frozenset[str]  # the top-level relations in `text`
    has_words: bool


def split_clauses(line: str) -> list[Clause]:
    """Return the clauses of `line`. The first has the connective `CONSEQUENCE` and may be empty."""
    clauses = []
    connective, separator, clause_start = Connective.CONSEQUENCE, "", 0
    relations: set[str] = set()
    has_words = False
    for token, start, end in scan_top_level_spans(line):
        if start < clause_start:
            continue
        if token.kind == "name" and (word := _WORD.match(line, start)):  # the lexer splits "for" into letters
            end = word.end()
        next_connective = Connective.CONSEQUENCE if token.kind == "implies" else _get_connective(line, start, end)
        if next_connective:
            clauses.append(Clause(connective, separator, line[clause_start:start], frozenset(relations), has_words))
            connective, separator, clause_start = next_connective, line[start:end], end
            relations, has_words = set(), False
        elif token.kind in ("rel", "~"):
            relations.add(token.value or ops.DISTRIBUTED_AS)
        elif token.kind == "in" and _is_membership(line, start, end):
            relations.add(MEMBERSHIP)
        elif token.kind in ("word", "prose"):
            has_words = True
    return [*clauses, Clause(connective, separator, line[clause_start:], frozenset(relations), has_words)]


def _get_connective(line: str, start: int, end: int) -> Connective | None:
    lexeme = line[start:end]
    if lexeme == ":":
        return Connective.COLON if start > 1 and line[end : end + 1] in ("", " ") and line[start - 1] != " " else None
    if lexeme.endswith("}") and (command := re.fullmatch(_TEXT_COMMAND, lexeme)):
        lexeme = command[1].removeprefix("and ")
    is_odds_ratio = lexeme == "OR" and (start == 0 or line[end:].lstrip().startswith(("=", "≈", "is ", "of ", "_")))
    return None if is_odds_ratio else _CONNECTIVES.get(lexeme.lower())


def _is_membership(line: str, start: int, end: int) -> bool:
    """Distinguish `θ in (0, 1)` from the preposition."""
    return line[start:end] != "in" or line[end:].lstrip().startswith(("(", "[", "{"))


def split_sides(text: str) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """Return the trimmed sides of the chain `text`, and the relations between them."""
    membership_starts = set()
    if re.search(r"(?<![A-Za-z])in(?![A-Za-z])|∈", text):
        for token, start, end in list(scan_top_level_spans(text)):
            if token.kind == "in" and _is_membership(text, start, end):
                membership_starts.add(start)
                text = text[:start] + "=".ljust(end - start) + text[end:]
    chain = split_chain(text)
    sides, relations = [chain[0].text], []
    for side in chain[1:]:
        if side.sign == ops.EQ and re.search(_SUMMATION_INDEX, sides[-1][-12:]):
            sides[-1] += f"={side.text}"
            continue
        sides.append(side.text)
        if side.sign_start in membership_starts:
            relations.append(MEMBERSHIP)
        elif side.sign == ops.DISTRIBUTED_AS and re.match(_APPROXIMATE_NUMBER, side.text):
            relations.append(ops.APPROX)
        else:
            relations.append(side.sign)
    return tuple(map(trim_text, sides)), tuple(relations)


def trim_text(text: str) -> str:
    """Strip spacing and a word such as "about" from the start of `text`, and punctuation from its end."""
    text = re.sub(_LEADING_FILLER, "", text, count=1)
    filler = re.match(_REVERSED_TRAILING_FILLER, text[::-1])
    end = len(text) - (filler.end() if filler else 0)
    return text[: end + 1 if text[:end].endswith("\\right") else end]
