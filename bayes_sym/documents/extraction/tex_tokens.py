"""TeX source tokens with line numbers, the input of macro expansion."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from bayes_sym.parsing.spellings import SIGNS

_FONTS = r"text(?:rm|it|bf|sf|tt|sc|normal|up)?|mbox|hbox|emph|operatorname\*?|math(?:rm|sf|tt)"
_TOKEN = re.compile(
    rf"(?P<comment>(?<![0-9])%[^\n]*)|\\(?:begin|end)\s*\{{[A-Za-z*]+\}}|\\(?:{_FONTS})\s*\{{[^{{}}\\#]*\}}"
    r"|\\\\\*?(?:\[-?[0-9.]+\s*[a-z]{2}\])?|\\not\s*=|\\[A-Za-z]+|\\.|#[1-9]|:=|=:|[<>]=|\s+|.",
    re.DOTALL,
)


class Token(NamedTuple):
    text: str
    line: int
    annotation: str = ""  # the first argument of \overset or \underset
    is_primitive: bool = False  # bound by \let, and therefore not expanded again


def tokenize(source: str, line: int = 0) -> list[Token]:
    """Return the tokens of `source`, whose first line has the number `line`. Comments are omitted."""
    tokens = []
    for match in _TOKEN.finditer(source):
        text = match[0]
        if not match["comment"]:
            tokens.append(Token(" " if text.isspace() else "\\\\" if text.startswith("\\\\") else text, line))
        line += text.count("\n")
    return tokens


def join_tokens(tokens: Iterable[Token]) -> str:
    """Return the source text of `tokens`, with a space between a command and a following letter."""
    pieces = [""]
    for token in tokens:
        previous = pieces[-1]
        if token.text[0].isalpha() and previous[:1] == "\\" and previous[-1].isalpha():
            pieces.append(" ")
        if token.text != " " or previous != " ":
            pieces.append(token.text)
    return "".join(pieces).strip()


def get_kind(token: Token) -> str:
    """Return the lexer's kind of an operator or delimiter, such as "rel" or "(", and "" for any other token."""
    return SIGNS.get(token.text, ("",))[0]


def skip_spaces(tokens: Sequence[Token], index: int) -> int:
    while index < len(tokens) and tokens[index].text == " ":
        index += 1
    return index


def peek_text(tokens: Sequence[Token], index: int) -> str:
    """Return the text of the first non-space token at or after `index`, or "" at the end."""
    index = skip_spaces(tokens, index)
    return tokens[index].text if index < len(tokens) else ""


def read_argument(tokens: Sequence[Token], index: int, delimiters: str = "{}") -> tuple[list[Token], int]:
    """Return the group or single token that starts at `index`, and the index after it."""
    index = skip_spaces(tokens, index)
    if peek_text(tokens, index) != delimiters[0]:
        return list(tokens[index : index + 1]), min(index + 1, len(tokens))
    depth = 0
    for end in range(index, len(tokens)):
        depth += (tokens[end].text == delimiters[0]) - (tokens[end].text == delimiters[1])
        if not depth:
            return list(tokens[index + 1 : end]), end + 1
    return list(tokens[index + 1 :]), len(tokens)


def skip_star(tokens: Sequence[Token], index: int) -> int:
    return index + 1 if index < len(tokens) and tokens[index].text == "*" else index
