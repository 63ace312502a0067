"""Limits, argmax and argmin."""

from itertools import pairwise

from bayes_sym.core import ops
from bayes_sym.core.expr import Expr
from bayes_sym.core.substitution import substitute
from bayes_sym.core.traversal import get_free_symbols
from bayes_sym.parsing.grammar.binders import parse_bound_variable, parse_call_form
from bayes_sym.parsing.grammar.brackets import parse_arguments
from bayes_sym.parsing.grammar.precedence import Grammar, Parser

_DIRECTION_PATTERNS = (("^", "{", "±", "}"), ("^", "±"), ("±",))


def _parse_limit(parser: Parser) -> Expr:
    parser.position += 1
    if parser.is_at("(") and "," in parser.get_level_kinds(parser.position + 1):
        direction = _remove_direction(parser, parser.find_closer())
        return Expr(ops.LIMIT, parse_call_form(parser, 3) or (), direction)
    parser.accept_token("_")
    closer = {"{": "}", "(": ")"}.get(parser.peek_token().kind)
    parser.position += bool(closer)
    variable = parse_bound_variable(parser)
    direction = parser.expect_token("to", "an arrow, as in n → ∞").value
    if closer:
        direction = _remove_direction(parser, parser.find_closer(-1)) or direction
        point = parser.parse_sum()
        parser.expect_token(closer)
    else:
        point = parser.parse_script()
    outer_names = parser.bind_names(variable.name)
    body = parser.parse_sum(lambda: _is_variable_ahead(parser, variable))
    parser.bound_names = outer_names
    return Expr(ops.LIMIT, (body, variable, point), direction)


def _remove_direction(parser: Parser, closer_index: int) -> str:
    """Remove the + or - of a one-sided limit before the token at `closer_index`. Return it, or "" if there is none."""
    for pattern in _DIRECTION_PATTERNS:
        start = closer_index - len(pattern)
        tokens = parser.tokens[start:closer_index]
        if tuple("±" if token.kind in "+-" else token.kind for token in tokens) == pattern:
            closer, width = parser.tokens[closer_index], sum(token.width for token in tokens)
            widened_closer = closer._replace(lead=closer.lead + width, width=closer.width + width)
            parser.tokens[start : closer_index + 1] = [widened_closer]
            return tokens[pattern.index("±")].kind
    return ""


def _is_variable_ahead(parser: Parser, variable: Expr) -> bool:
    """Return whether `variable` occurs in the rest of this side, before the next operator that may bind it."""
    indices = parser.get_level_indices(parser.position)
    stop = next((index for index in indices if parser.tokens[index].kind in ("rel", "lim", ",")), indices[-1])
    tokens = parser.tokens[parser.position : stop]
    has_differential = any((first.value, second.value) == ("d", variable.name) for first, second in pairwise(tokens))
    for token in tokens:
        if token.kind in ("lim", "optimum") or (token.kind == "int" and has_differential):
            return False
        if token.value == variable.name:
            return True
    return False


def _parse_optimizer(parser: Parser) -> Expr:
    op = ops.Op(parser.consume_token().value)
    if arguments := parse_call_form(parser, 2):
        parser.optimizer_ranges.append((arguments[1], ()))
        return Expr(op, arguments)
    parser.expect_token("_", f"the variable, as in {op}_x")
    is_bracketed = parser.peek_token().kind in "{("
    variable, assumptions = _parse_domain(parser, op) if is_bracketed else (parse_bound_variable(parser), ())
    parser.optimizer_ranges.append((variable, assumptions))
    outer_names = parser.bind_names(*get_free_symbols(variable))
    objective = parser.parse_sum()
    parser.bound_names = outer_names
    return Expr(op, (objective, variable))


def _parse_domain(parser: Parser, op: ops.Op) -> tuple[Expr, tuple[Expr, ...]]:
    """Parse `{a, b > 0}` under an argmax. Return the variable or tuple of variables, and the assumptions on them."""
    *others, last = parse_arguments(parser)
    assumptions: tuple[Expr, ...] = ()
    if last.op not in (ops.SYMBOL, ops.TUPLE):
        assumptions = last.args if last.op is ops.AND else (last,)
        last = _find_constrained_symbol(last)
    variable = Expr(ops.TUPLE, (*others, last)) if others else last
    if any(item.op is not ops.SYMBOL for item in (variable.args if variable.op is ops.TUPLE else (variable,))):
        raise parser.create_error(f"{op} is taken over a variable", parser.position - 1)
    shared = tuple(substitute(assumption, {last.name: other}) for other in others for assumption in assumptions)
    return variable, assumptions + shared


def _find_constrained_symbol(constraint: Expr) -> Expr:
    """Return the symbol whose range `constraint` gives: θ in 0 < θ < 1."""
    if constraint.op in (ops.REAL, ops.INTEGER):
        return constraint.args[0]
    if constraint.op is ops.AND and constraint.args:
        first = constraint.args[0]
        return first.args[-1] if first.op in (ops.LT, ops.LE, ops.INTEGER) else first.args[0]
    return next((side for side in constraint.args if side.op is ops.SYMBOL), constraint)


GRAMMAR = Grammar(atoms={"lim": _parse_limit, "optimum": _parse_optimizer})
