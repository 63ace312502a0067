"""Subscripts, which are either part of a symbol's name (n_c) or the indices of a sequence element (x_i)."""

from typing import NamedTuple

from bayes_sym.core import ops
from bayes_sym.core.expr import Expr, number, symbol
from bayes_sym.core.traversal import get_free_symbols
from bayes_sym.parsing.cursor import Usage
from bayes_sym.parsing.grammar.brackets import parse_arguments
from bayes_sym.parsing.grammar.precedence import Parser
from bayes_sym.parsing.lexer import Token, split_word
from bayes_sym.parsing.spellings import LETTERS
from bayes_sym.printing.text import to_text

_LABEL_KINDS = frozenset(("name", "num", "word", "func", "prose", "accent"))
_MAX_INDEX_DIGITS = 9


class Subscript(NamedTuple):
    label: str  # as part of a name
    indices: tuple[Expr, ...] = ()  # as the indices of an element; empty if it cannot be read as such


def parse_subscript(parser: Parser) -> Subscript:
    """Parse what follows an underscore."""
    token = parser.peek_token()
    if token.kind in ("word", "func"):
        parser.replace_token(split_word(token.value) if token.kind == "word" else [Token("name", token.value)])
        return _build_simple_subscript(parser, [parser.consume_token()])
    if token.kind in ("label", "name", "num"):
        return _build_simple_subscript(parser, [parser.consume_token()])
    if token.kind not in "{(":
        parser.raise_expected("a subscript")
    tokens = [parser.tokens[index] for index in parser.get_level_indices(parser.position + 1)][:-1]
    is_label = tokens and all(part.kind in _LABEL_KINDS for part in tokens)
    if not (is_label and parser.peek_token(len(tokens) + 1).kind in "})") or _is_doubled_index(parser, tokens):
        return _parse_compound_subscript(parser)
    parser.position += len(tokens) + 2
    return _build_simple_subscript(parser, tokens)


def _build_simple_subscript(parser: Parser, tokens: list[Token]) -> Subscript:
    """Return the subscript of `tokens`, which are letters and digits."""
    label = "".join(filter(str.isalnum, "".join(LETTERS.get(token.value, token.value) for token in tokens)))
    if not label.isascii() or not label:
        raise parser.create_error("a subscript is made of letters and digits", parser.position - 1)
    first = tokens[0]
    if len(tokens) == 1 and first.kind == "num":
        is_index = first.value.isdigit() and len(first.value) <= _MAX_INDEX_DIGITS
        return Subscript(first.value, (number(int(first.value)),) if is_index else ())
    if len(label) == 1 or label in LETTERS:
        return Subscript(label, () if first.style == "upright" else (symbol(label),))
    if not first.style and _is_index_list(label, parser.bound_names):
        return Subscript(label, tuple(number(int(part)) if part.isdigit() else symbol(part) for part in label))
    return Subscript(label)


def _is_index_list(label: str, bound_names: tuple[str, ...]) -> bool:
    """Return whether `label` is several indices without commas, as in x_ij."""
    if len(label) == 2 and label.islower() and not set(label).isdisjoint(bound_names):  # as θ_dk in a sum over k
        return True
    if (
        len(label) > 3
        or not label.islower()
        or label == "min"
        or set(label).isdisjoint(("i", "j", "k", "l", *bound_names))
    ):
        return False
    return all(letter.isdigit() or letter in "ijklmnt" or letter in bound_names for letter in label)


def _is_doubled_index(parser: Parser, tokens: list[Token]) -> bool:
    """Return whether `tokens` are the 2k of x_{2k}."""
    kinds = [token.kind for token in tokens]
    return kinds == ["num", "name"] and tokens[0].value == "2" and tokens[1].value in parser.bound_names


def _parse_compound_subscript(parser: Parser) -> Subscript:
    is_order_statistic = parser.is_at("{", "(") and parser.get_kind_after_brackets(1) == "}"
    outer_usages = set(parser.usages)
    indices = parse_arguments(parser, allow_events=True)
    parser.usages = {usage for usage in parser.usages if usage[0] != Usage.BARE} | outer_usages
    is_summed = any(get_free_symbols(index).intersection(parser.bound_names) for index in indices)
    if is_order_statistic:
        if is_summed:
            raise parser.create_error("order statistics cannot be summed", parser.position - 1)
        return Subscript(f"({format_label(indices)})")
    is_label_only = any(index.op is ops.BAR or index.name in ("+", "-") for index in indices)
    if is_label_only and is_summed and parser.peek_token().kind != "(":
        parser.defer_error("a sum cannot run over part of this subscript", parser.position - 1)
    return Subscript(format_label(indices), () if is_label_only else indices)


def format_label(indices: tuple[Expr, ...]) -> str:
    return ",".join(to_text(index) for index in indices).replace(" ", "").replace(",|,", "|")
