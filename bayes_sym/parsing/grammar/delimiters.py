"""Delimited factors: parentheses, absolute values, floors, ceilings and the angle brackets of an expectation."""

from bayes_sym.core import ops
from bayes_sym.core.expr import Expr, call
from bayes_sym.core.probability.operators import build_operator
from bayes_sym.parsing.grammar.densities import parse_measure_subscript
from bayes_sym.parsing.grammar.evaluation import is_at_both_bounds, parse_evaluation
from bayes_sym.parsing.grammar.precedence import Grammar, Parser
from bayes_sym.parsing.grammar.symbols import parse_name_suffix


def _parse_bracketed_factor(parser: Parser) -> Expr:
    """Parse a group, with the subscript of `{x}_i` or the bounds of `[F(x)]_a^b`."""
    opener = parser.tokens[parser.position]
    is_tex_group = opener.kind == "{" and not opener.value
    if is_tex_group:
        first, second = parser.peek_token(1), parser.peek_token(2)
        if first.kind == "name" and second.kind == "}":
            parser.position += 3
            return parse_name_suffix(parser, first.value, first.style)
        if first.kind == "}" and second.kind in "^_":
            parser.position += 2
            return parser.parse_factor()
    expr = parser.parse_group()
    following_kind = parser.tokens[parser.position].kind
    may_have_bounds = opener.kind == "[" or opener.value == "blank"
    if following_kind == "_" or (following_kind == "^" and may_have_bounds and is_at_both_bounds(parser)):
        if expr.op is ops.SYMBOL and is_tex_group:
            return parse_name_suffix(parser, expr.name, "")
        return parse_evaluation(parser, expr)
    return expr


def _parse_absolute_value(parser: Parser) -> Expr:
    parser.position += 1
    outer_state = parser.enter_brackets(in_absolute_value=True)
    operand = parser.parse_sum()
    parser.expect_token("|", "'|' to close the absolute value")
    parser.leave_brackets(outer_state)
    return call("abs", operand)


def _parse_fenced_call(parser: Parser) -> Expr:
    """Parse a function that is written as a pair of delimiters. The value of each token names the function."""
    name = parser.consume_token().value
    outer_state = parser.enter_brackets()
    operand = parser.parse_sum()
    if parser.peek_token()[:2] != ("close", name):
        parser.raise_expected("the closing bracket")
    parser.position += 1
    parser.leave_brackets(outer_state)
    if name == "E" and parser.accept_token("_"):
        return build_operator("E", (operand,), subscript=(parse_measure_subscript(parser),))
    return call(name, operand)


GRAMMAR = Grammar(
    atoms={**dict.fromkeys("([{", _parse_bracketed_factor), "open": _parse_fenced_call},
    prefixes={"|": _parse_absolute_value},
)
