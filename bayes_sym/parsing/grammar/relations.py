"""Whole statements: relations and their chains, set membership, `m ± d` and lists."""

import re

from bayes_sym.core import ops
from bayes_sym.core.expr import INFINITY, ONE, PI, ZERO, Expr, get_rational_value, node
from bayes_sym.parsing.cursor import Usage
from bayes_sym.parsing.errors import UnsupportedNotation
from bayes_sym.parsing.grammar.brackets import parse_arguments
from bayes_sym.parsing.grammar.precedence import Grammar, Parser


def parse_statement(parser: Parser) -> Expr:
    """Parse a whole formula: a statement of the grammar, a relation, an expression or a list of expressions."""
    first_token = parser.tokens[0]
    if first_token.kind == "{" and first_token.lead and parser.get_kind_after_brackets() == "end":
        closer_index = parser.find_closer()  # drop the braces of \boxed{...}
        parser.position, parser.tokens[closer_index] = 1, parser.tokens[closer_index + 1]
    for rule in parser.grammar.statements.values():
        if statement := rule(parser):
            return statement
    expr = parser.parse_sum()
    if parser.tokens[parser.position].kind == "end":
        return expr
    expr = _parse_side_remainder(parser, expr)
    if parser.peek_token().kind in parser.grammar.relations:
        return parser.parse_relation(expr)
    items = [expr]
    while parser.accept_token(","):
        previous, following = parser.peek_token(-2), parser.peek_token()
        if previous.kind == following.kind == "num" and previous.value.isdigit() and not following.lead:
            message = "a decimal comma is read only in a lone number; write a point"
            raise parser.create_error(message, parser.position - 1)
        items.append(parser.parse_sum())
    return Expr(ops.TUPLE, tuple(items)) if len(items) > 1 else expr


def _parse_side_remainder(parser: Parser, left: Expr) -> Expr:
    """Parse a \\choose, \\over or ± after `left`, each of which takes a whole side as its left operand."""
    if parser.accept_token("choose"):
        return Expr(ops.CALL, (left, parser.parse_sum()), "binomial")
    if parser.accept_token("over"):
        return Expr(ops.DIV, (left, parser.parse_sum()))
    if parser.depth or not parser.accept_token("pm"):
        return left
    margin = parser.parse_term()
    return Expr(ops.INTERVAL, (node(ops.ADD, left, Expr(ops.NEG, (margin,))), node(ops.ADD, left, margin)), "[]")


def _parse_chain(parser: Parser, left: Expr) -> Expr:
    """Parse the relations after `left`. Return the only one, or their conjunction."""
    relations = _parse_membership(parser, left) if parser.accept_token("in") else []
    while parser.is_at("rel"):
        op = ops.Op(parser.consume_token().value)
        right = _parse_side_remainder(parser, parser.parse_sum())
        if op == ops.EQ and parser.is_at("+", "constant"):
            parser.position += 2
            op = ops.PLUS_CONST
        relations.append(Expr(op, (left, right)))
        left = right
    if any(PI in relation.args for relation in relations):
        parser.record_usage(Usage.BOUNDED_PI)
    return relations[0] if len(relations) == 1 else Expr(ops.AND, tuple(relations))


def _parse_membership(parser: Parser, member: Expr) -> list[Expr]:
    """Parse the set after `in`. Return the assumptions that say that `member` is in it."""
    if parser.peek_token().value in ("R", "N", "Z"):
        return _parse_number_set(parser, member)
    if parser.is_at("{"):
        return _parse_integer_range(parser, member)
    start = parser.position
    interval = parser.parse_factor()
    if interval.op not in (ops.INTERVAL, ops.TUPLE) or len(interval.args) != 2:
        parser.defer_error("expected an interval, such as (0, 1)", start)
        return [node(ops.REAL, member)]
    (lower, upper), brackets = interval.args, interval.name or "()"
    bounds = [] if lower == -INFINITY else [node(ops.LE if brackets[0] == "[" else ops.LT, lower, member)]
    bounds += [] if upper == INFINITY else [node(ops.LE if brackets[1] == "]" else ops.LT, member, upper)]
    return bounds or [node(ops.REAL, member)]


def _parse_number_set(parser: Parser, member: Expr) -> list[Expr]:
    """Parse ℝ, ℕ or ℤ, with scripts such as those of ℝ⁺ and ℕ₀."""
    start = parser.position
    name = parser.consume_token().value
    if parser.peek_token().kind in ("_", "^", "+"):
        parser.position = parser.find_closer(-1)
    scripts = parser.get_source(start, parser.position)[1:]
    if re.search(r"\^\{?[1-9a-zA-Z]", scripts):
        raise UnsupportedNotation(*parser.create_error("vectors are not supported", start).args)
    declaration = node(ops.REAL if name == "R" else ops.INTEGER, member)
    if re.search(r"geq?|≥|>=", scripts) or ("0" in scripts and ">" not in scripts) or "₀" in scripts:
        return [declaration, node(ops.GE, member, ZERO)]
    if name == "N" or re.search("[+⁺₊>]", scripts):
        return [node(ops.GT, member, ZERO)] if name == "R" else [declaration, node(ops.GE, member, ONE)]
    return [declaration]


def _parse_integer_range(parser: Parser, member: Expr) -> list[Expr]:
    """Parse a set of consecutive integers, such as {0, 1} or {1, ..., n}."""
    start = parser.position
    items = parse_arguments(parser)
    prefix_length = next((index for index, item in enumerate(items) if item.op is ops.DOTS), len(items))
    values = [get_rational_value(item) for item in items[:prefix_length]]
    first = values[0] if values else None
    if first is None or first.denominator != 1 or values != [first + step for step in range(len(values))]:
        raise parser.create_error("a set is read only if it is a run of integers, such as {0, 1, ..., n}", start)
    parser.usages.discard((Usage.ELLIPSIS, ""))
    upper_bounds = [] if items[-1].op is ops.DOTS else [node(ops.LE, member, items[-1])]
    return [node(ops.INTEGER, member), node(ops.LE, items[0], member), *upper_bounds]


GRAMMAR = Grammar(relations={"rel": _parse_chain, "in": _parse_chain})
