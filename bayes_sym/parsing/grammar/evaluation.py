"""Evaluation bars: [F(x)]_a^b and F(x)|_{x=a}."""

from bayes_sym.core import ops
from bayes_sym.core.expr import INFINITY, Expr, node, symbol
from bayes_sym.core.substitution import substitute
from bayes_sym.core.traversal import get_free_symbols
from bayes_sym.parsing.grammar.binders import parse_bounds
from bayes_sym.parsing.grammar.precedence import Grammar, Parser


def is_at_both_bounds(parser: Parser) -> bool:
    """Return whether a subscript follows the superscript that starts here."""
    is_braced = parser.peek_token(1).kind == "{"
    return (parser.get_kind_after_brackets(1) if is_braced else parser.peek_token(2).kind) == "_"


def _parse_evaluation_bar(parser: Parser, terms: list[Expr]) -> list[Expr] | None:
    """Parse the bar of F(x)|_a^b, which applies to all the preceding `terms`."""
    if parser.peek_token(1).kind != "_" or parser.in_absolute_value:
        return None
    parser.position += 1
    outside = terms[:-1] if len(terms) > 1 and parser.choose_variant("evaluation") else []
    inside = terms[len(outside) :]
    return [*outside, parse_evaluation(parser, Expr(ops.ADD, tuple(inside)) if len(inside) > 1 else inside[0])]


def parse_evaluation(parser: Parser, body: Expr) -> Expr:
    """Parse the bounds after `body`. Return its value at one point, or its difference between two."""
    start = parser.position
    lower, upper = parse_bounds(parser)
    names = get_free_symbols(body)
    if lower is not None and lower.op is ops.EQ and lower.args[0].op is ops.SYMBOL:
        variable, lower = lower.args
    elif lower is None or upper is None:
        raise parser.create_error("a subscript belongs on a symbol", start)
    elif len(names) == 1:
        variable = symbol(names.pop())
    else:
        parser.defer_error("say which variable takes these values, as in _{x=0}", start)
        return Expr(ops.BETWEEN, (body, lower, upper))
    return (
        _build_value_at(body, variable, lower)
        if upper is None
        else build_bound_difference(body, variable, lower, upper)
    )


def _build_value_at(body: Expr, variable: Expr, point: Expr) -> Expr:
    if point in (INFINITY, -INFINITY):
        return node(ops.LIMIT, body, variable, point)
    return substitute(body, {variable.name: point})


def build_bound_difference(body: Expr, variable: Expr, lower: Expr, upper: Expr) -> Expr:
    """Return `body` at `variable` = `upper`, minus `body` at `variable` = `lower`."""
    subtrahend = Expr(ops.NEG, (_build_value_at(body, variable, lower),))
    return Expr(ops.ADD, (_build_value_at(body, variable, upper), subtrahend))


GRAMMAR = Grammar(sum_postfixes={"|": _parse_evaluation_bar})
