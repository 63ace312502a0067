"""The double factorial, and a binomial coefficient that is typeset as a one-column array."""

import re

from bayes_sym.core.expr import Expr, call
from bayes_sym.parsing.grammar.precedence import Grammar, Parser
from bayes_sym.parsing.lexer import get_offset

_COLUMN_START = r"\s*\\begin\{array\}\s*\{[lcr]\}"
_COLUMN_END = r"\\end\{array\}\s*(?:\\right\s*)?\)"
_VECTOR_NOTATION = r"\\(?:mathbf|boldsymbol|bm|vec|top)|\^\{?(?:\\math[a-z]+\{)?T|matrix\}|&"


def _parse_double_factorial(parser: Parser, operand: Expr) -> Expr | None:
    if not parser.is_at("!", "!"):
        return None
    parser.position += 2
    if parser.is_at("!"):
        raise parser.create_error("the triple factorial is not known; write brackets, as in (n!)!")
    return call("factorial2", operand)


def _skip_pattern(parser: Parser, pattern: str) -> bool:
    """Advance past the text that `pattern` matches at the next token. Return whether it matches."""
    match = re.compile(pattern).match(parser.text, get_offset(parser.tokens, parser.position))
    while match and get_offset(parser.tokens, parser.position) < match.end():
        parser.position += 1
    return match is not None


def _parse_array_binomial(parser: Parser) -> Expr | None:
    """Parse a bracketed column of two entries inside a sum or before a power, in a formula without vectors."""
    if "{array}" not in parser.text or re.search(_VECTOR_NOTATION, parser.text):
        return None
    start = parser.position
    parser.position += 1
    if _skip_pattern(parser, _COLUMN_START):
        total = parser.parse_sum()
        if parser.accept_token("newline"):
            count = parser.parse_sum()
            if _skip_pattern(parser, _COLUMN_END):
                return call("binomial", total, count)
    parser.position = start
    return None


GRAMMAR = Grammar(atoms={"(": _parse_array_binomial}, postfixes={"!": _parse_double_factorial})
