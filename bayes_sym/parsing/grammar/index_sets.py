"""Sums and products over a set: k ∈ {1, 3, 5}, i ≠ j, i < j, and i ∈ S for a set S of indices."""

from bayes_sym.core import ops
from bayes_sym.core.expr import INFINITY, ONE, Expr, call, get_rational_value, node, symbol
from bayes_sym.core.substitution import substitute
from bayes_sym.core.traversal import get_free_symbols
from bayes_sym.parsing.cursor import Usage
from bayes_sym.parsing.grammar.brackets import parse_arguments
from bayes_sym.parsing.grammar.precedence import Grammar, Parser
from bayes_sym.parsing.grammar.series import get_default_length
from bayes_sym.parsing.type_inference.indices import build_membership

_PAIR_SIGNS = ("!=", "<", ">")


def _parse_set_series(parser: Parser) -> Expr | None:
    if not parser.is_at("big", "_", "{", "name") or parser.get_kind_after_brackets(2) == "^":
        return None
    op, variable = ops.Op(parser.peek_token().value), symbol(parser.peek_token(3).value)
    sign, operand, following = (parser.peek_token(distance) for distance in (4, 5, 6))
    if sign.kind == "in" and operand[:2] == ("{", "set"):
        return _parse_listed_set(parser, op, variable)
    if operand.kind != "name" or following.kind != "}":
        return None
    if sign.kind == "rel" and sign.value in _PAIR_SIGNS and operand.value in "ijklm":
        return _parse_pairs(parser, op, node(ops.Op(sign.value), variable, symbol(operand.value)))
    if sign.kind == "in" and variable.name in "ijkn" and operand.value.isupper() and _is_only_index(parser, variable):
        parser.position += 7
        body = _restrict_body(op, _parse_body(parser, variable), build_membership(operand.value, variable))
        length = get_default_length(parser)
        return node(op, body, variable, ONE, symbol("N") if length == variable else length)
    return None


def _is_only_index(parser: Parser, variable: Expr) -> bool:
    """Return whether `variable` occurs in the formula only as a subscript."""
    tokens = parser.tokens
    positions = [index for index, token in enumerate(tokens) if token[:2] == ("name", variable.name)]
    return all("_" in (tokens[index - 1].kind, tokens[index - 2].kind) for index in positions)


def _parse_body(parser: Parser, *variables: Expr) -> Expr:
    outer_names = parser.bind_names(*(variable.name for variable in variables))
    body = parser.parse_term()
    parser.bound_names = outer_names
    parser.usages.update((Usage.SUM_VARIABLE, variable.name) for variable in variables)
    return body


def _restrict_body(op: ops.Op, body: Expr, condition: Expr) -> Expr:
    return call("indicator", condition) * body if op is ops.SUM else call("cases", body, condition, ONE)


def _parse_listed_set(parser: Parser, op: ops.Op, variable: Expr) -> Expr:
    """Parse a series over distinct numbers, or over a run of integers such as {1, ..., n}."""
    parser.position += 5
    start = parser.position
    items = parse_arguments(parser)
    parser.expect_token("}")
    body = _parse_body(parser, variable)
    length = next((index for index, item in enumerate(items) if item.op is ops.DOTS), len(items))
    values = [value for value in map(get_rational_value, items[:length]) if value is not None]
    if len(values) == length == len(items) and len(set(values)) == length:
        terms = [substitute(body, {variable.name: item}) for item in items]
        return Expr(ops.ADD if op is ops.SUM else ops.MUL, tuple(terms)) if length > 1 else terms[0]
    is_run = values and values == [int(values[0]) + step for step in range(length)]
    if not is_run or len(items) not in (length + 1, length + 2):
        raise parser.create_error("a set must list distinct numbers, or a run of integers such as {1, ..., n}", start)
    parser.usages.discard((Usage.ELLIPSIS, ""))
    return node(op, body, variable, items[0], items[-1] if len(items) == length + 2 else INFINITY)


def _parse_pairs(parser: Parser, op: ops.Op, condition: Expr) -> Expr:
    """Parse a series over the first index of `condition`, and over the second too unless that occurs elsewhere."""
    first, second = condition.args
    start = parser.position
    parser.position += 7
    is_bound = second.name in parser.bound_names
    body = _parse_body(parser, first) if is_bound else _parse_body(parser, first, second)
    outside = parser.tokens[:start] + parser.tokens[parser.position :]
    is_summed_elsewhere = any(
        (one.kind, other.value) in (("{", second.name), ("_", second.name), ("rel", second.name))
        and any(token.kind == "big" for token in outside[max(0, index - 4) : index])
        for index, (one, other) in enumerate(zip(outside, outside[1:], strict=False))
    )
    is_free = any(token.value == second.name for token in outside) and not is_summed_elsewhere
    length = get_default_length(parser)
    if condition.op is ops.NE:
        series = node(op, _restrict_body(op, body, condition), first, ONE, length)
    else:
        series = node(op, body, first, *((ONE, second - 1) if condition.op is ops.LT else (second + 1, length)))
    if is_bound or is_free or second.name not in get_free_symbols(body):
        return series
    return node(op, series, second, ONE, length)


GRAMMAR = Grammar(atoms={"big": _parse_set_series})
