"""The contents of brackets: groups, tuples, intervals and argument lists."""

from bayes_sym.core import ops
from bayes_sym.core.expr import COMPARISONS, Expr, call, symbol
from bayes_sym.parsing.grammar.precedence import Grammar, Parser
from bayes_sym.parsing.lexer import Token

CLOSING_BRACKETS = {"(": ")", "[": "]", "{": "}"}
_ARGUMENT_TERMINATORS = frozenset((",", ";", "given", ")", "]", "}"))


def _parse_group(parser: Parser) -> Expr:
    opener = parser.tokens[parser.position]
    parser.position += 1
    outer_state = parser.enter_brackets()
    expr = parser.parse_sum()
    closer = parser.tokens[parser.position]
    if closer.kind == CLOSING_BRACKETS[opener.kind] and closer.value == opener.value:
        parser.position += 1
    else:
        expr = _parse_group_remainder(parser, opener, expr)
    parser.leave_brackets(outer_state)
    return expr


def _parse_group_remainder(parser: Parser, opener: Token, first: Expr) -> Expr:
    """Parse what follows the expression `first` in a group, up to and including the closing bracket."""
    closer, expr = CLOSING_BRACKETS[opener.kind], first
    if parser.accept_token("choose"):
        expr = call("binomial", first, parser.parse_sum())
    elif parser.accept_token("over"):
        expr = Expr(ops.DIV, (first, parser.parse_sum()))
    elif parser.is_at("rel") and opener.kind == "[":
        expr = build_indicator(parser, parser.parse_relation(first))
    elif parser.peek_token().kind in (",", ";") and opener.kind != "{":
        items = [first]
        while parser.accept_token(",") or parser.accept_token(";"):
            items.append(parser.parse_sum())
        bracket_pair = opener.kind + parser.peek_token().kind
        if len(items) == 2 and bracket_pair in ("[]", "[)", "(]"):
            parser.position += 1
            return Expr(ops.INTERVAL, tuple(items), bracket_pair)
        expr = Expr(ops.TUPLE, tuple(items))
    elif opener.value == "blank" and parser.peek_token().kind in ("close", "|"):
        closer = parser.peek_token().kind
    parser.expect_token(closer, f"'{closer}' to close the bracket")
    return expr


def build_indicator(parser: Parser, condition: Expr) -> Expr:
    """Return the indicator of `condition`; for a conjunction, the product of the indicators."""
    comparisons = condition.args if condition.op is ops.AND else (condition,)
    if any(comparison.op not in COMPARISONS for comparison in comparisons):
        raise parser.create_error("an indicator takes a relation, such as x > 0", parser.position - 1)
    factors = tuple(call("indicator", comparison) for comparison in comparisons)
    return Expr(ops.MUL, factors) if len(factors) > 1 else factors[0]


def parse_arguments(parser: Parser, allow_events: bool = False) -> tuple[Expr, ...]:
    """Parse a bracketed list. A separator other than a comma becomes a BAR node.

    With `allow_events`, an argument may be a word or a sign, as in P(+ | ill).
    """
    closer = CLOSING_BRACKETS.get(parser.peek_token().kind) or parser.raise_expected("a bracket with the arguments")
    parser.position += 1
    outer_state = parser.enter_brackets()
    items = []
    while True:
        if allow_events and _is_at_event_name(parser):
            token = parser.consume_token()
            items.append(symbol(token.value or token.kind))
        else:
            items.append(parser.parse_relation(parser.parse_sum()))
        if parser.accept_token(","):
            continue
        if parser.peek_token().kind not in (";", "|", "given"):
            break
        separator = parser.consume_token()
        is_double_bar = separator.kind == "|" and not parser.peek_token().lead and parser.accept_token("|")
        items.append(Expr(ops.BAR, name="||" if is_double_bar else separator.value or separator.kind))
    parser.expect_token(closer, f"'{closer}' to close the bracket")
    parser.leave_brackets(outer_state)
    return tuple(items)


def _is_at_event_name(parser: Parser) -> bool:
    """Return whether the next word or sign is a whole argument: true in P(+ | ill), false in P(-|x| < 1)."""
    kind, following_kind = parser.peek_token().kind, parser.peek_token(1).kind
    if kind not in ("word", "+", "-"):
        return False
    if following_kind == "|":
        return kind == "word" or parser.get_level_kinds(parser.position).count("|") == 1
    return following_kind in _ARGUMENT_TERMINATORS


def get_separator_kinds(parser: Parser) -> list[str]:
    """Return the kinds of the separators in the bracket that starts here; none if it holds one expression."""
    kinds = parser.get_level_kinds(parser.position + 1)
    separators = [kind for kind in kinds if kind in (",", ";", "given") or kind in parser.grammar.relations]
    bar_count = kinds.count("|")
    if bar_count % 2 or (bar_count == 2 and "| |" in " ".join(kinds)):
        separators.append("|")
    return separators


GRAMMAR = Grammar(groups=dict.fromkeys(CLOSING_BRACKETS, _parse_group))
