"""Matrices that are written out entry by entry or block by block, and the selection of an entry."""

import re

from bayes_sym.core import ops
from bayes_sym.core.expr import ONE, Expr, node, number
from bayes_sym.parsing.errors import UnsupportedNotation
from bayes_sym.parsing.grammar.brackets import parse_arguments
from bayes_sym.parsing.grammar.precedence import Parser
from bayes_sym.parsing.grammar.series import UNSTATED
from bayes_sym.parsing.grammar.subscripts import parse_subscript
from bayes_sym.parsing.matrices.functions import (
    build_blocks,
)

_R_MATRIX_OPTIONS = (
    r"(?:,(?:nrow=)?(?P<rows>[1-9]\d{0,3}))?(?:,(?:ncol=)?(?P<columns>[1-9]\d{0,3}))?"
    r"(?:,byrow=(?:(?P<by_row>T|TRUE)|F|FALSE))?"
)


def create_unsupported(parser: Parser, message: str) -> UnsupportedNotation:
    return UnsupportedNotation(*parser.create_error(message).args)


def parse_rows(parser: Parser, column_separator: str, row_separator: str, closer: str) -> Expr:
    start = parser.position
    parser.position += 1
    outer_state = parser.enter_brackets()
    rows = [[parser.parse_sum()]]
    while not parser.accept_token(closer):
        if parser.accept_token(column_separator):
            rows[-1].append(parser.parse_sum())
            continue
        parser.expect_token(row_separator, "the next entry or the end of the matrix")
        if not parser.is_at(closer):
            rows.append([parser.parse_sum()])
    parser.leave_brackets(outer_state)
    return _build_literal(parser, rows, start)


def _build_literal(parser: Parser, rows: list[list[Expr]], start: int) -> Expr:
    if any(entry.op is ops.DOTS for row in rows for entry in row):
        raise create_unsupported(parser, "a matrix with dots in it is not supported")
    if (matrix := build_blocks(rows)) is None:
        raise parser.create_error("the rows of this matrix differ in length", start)
    return matrix


def is_at_literal(parser: Parser) -> bool:
    """Return whether [[...], [...]] starts here."""
    kinds = parser.get_level_kinds(parser.position + 1)
    has_list = "," in kinds or "," in parser.get_level_kinds(parser.position + 2)
    return parser.is_at("[", "[") and has_list and set(kinds) <= {"[", ",", "]"}


def parse_square_brackets(parser: Parser) -> Expr | None:
    """Parse [[a, b], [c, d]] and [a, b; c, d]."""
    if not is_at_literal(parser):
        has_rows = ";" in parser.get_level_kinds(parser.position + 1)
        return parse_rows(parser, ",", ";", "]") if has_rows else parse_entry(parser)
    return parse_nested_lists(parser)


def parse_nested_lists(parser: Parser) -> Expr:
    start = parser.position
    parser.position += 1
    rows = [list(parse_arguments(parser))]
    while parser.accept_token(","):
        rows.append(list(parse_arguments(parser)))
    parser.expect_token("]")
    return _build_literal(parser, rows, start)


def parse_entry(parser: Parser) -> Expr | None:
    """Parse (AB)_{ij}."""
    if parser.get_kind_after_brackets() != "_":
        return None
    matrix = parser.parse_group()
    parser.position += 1
    label, indices = parse_subscript(parser)
    indices = tuple(number(int(digit)) for digit in label) if label.isdigit() and len(label) == 2 else indices
    if len(indices) not in (1, 2):
        raise parser.create_error("an entry takes one or two indices", parser.position - 1)
    return Expr(ops.ENTRY, (matrix, *indices))


def parse_r_matrix(parser: Parser) -> Expr:
    """Parse the arguments of matrix(c(...), nrow, ncol, byrow), which fills by columns unless byrow is true."""
    start, closer_index = parser.position, parser.find_closer()
    parser.position += 1
    entries = parser.parse_sum()
    options = re.fullmatch(_R_MATRIX_OPTIONS, re.sub(r"\s", "", parser.get_source(parser.position, closer_index)))
    parser.position, count = closer_index + 1, len(entries.args)
    if options is None or entries.op is not ops.BLOCKS or not (options["rows"] or options["columns"]):
        raise create_unsupported(parser, "matrix is supported as in matrix(c(1, 2, 3, 4), nrow = 2)")
    column_count = int(options["columns"] or count // int(options["rows"]))
    if not column_count or count != column_count * int(options["rows"] or count // column_count):
        raise parser.create_error("the number of entries does not fit the shape", start)
    if options["by_row"]:
        return entries._replace(p=column_count)
    row_count = count // column_count
    return _build_literal(parser, [list(entries.args[row::row_count]) for row in range(row_count)], start)


def parse_ones(parser: Parser) -> Expr:
    parser.position += 1
    size = parse_subscript(parser).indices if parser.accept_token("_") else ()
    return node(ops.FILLED, ONE, size[0] if len(size) == 1 else UNSTATED, ONE)
