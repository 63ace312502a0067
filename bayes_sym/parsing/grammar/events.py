"""The arguments of P(...): unions, intersections, complements and differences of events."""

from bayes_sym.core import ops
from bayes_sym.core.expr import ONE, Expr, call, mul, node, symbol
from bayes_sym.core.probability.declarations import declare_independence
from bayes_sym.core.probability.operators import build_operator
from bayes_sym.parsing.cursor import Usage
from bayes_sym.parsing.grammar.binders import parse_bound_variable
from bayes_sym.parsing.grammar.brackets import CLOSING_BRACKETS, get_separator_kinds
from bayes_sym.parsing.grammar.precedence import Grammar, Parser
from bayes_sym.parsing.grammar.series import get_default_length
from bayes_sym.parsing.grammar.symbols import parse_name_suffix
from bayes_sym.parsing.lexer import Token, split_word
from bayes_sym.runtime.errors import Unreadable

_CONNECTIVES = {"or": "cup", "and": "cap", "not": "not", "given": "given", r"\triangle": "triangle", "△": "triangle"}
_SET_KINDS = frozenset(("cup", "cap", "setminus", "triangle", "emptyset", "bigset"))
_OPERAND_TERMINATORS = frozenset(("cup", "cap", "setminus", "given", ",", ";"))
_COMPLEMENT_MARKS = ("c", "C", r"\complement")


def _get_kind(token: Token) -> str:
    """Return the kind of `token`, with the words and, or, not as the signs that they stand for."""
    return _CONNECTIVES.get(token.value.lower(), token.kind)


def _accept_kind(parser: Parser, *kinds: str) -> bool:
    is_present = _get_kind(parser.peek_token()) in kinds
    parser.position += is_present
    return is_present


def parse_event(parser: Parser) -> Expr:
    """Parse a union or difference of intersections, from left to right."""
    event = _parse_intersection(parser)
    while True:
        if _accept_kind(parser, "cup"):
            operands = event.args if event.op is ops.UNION else (event,)
            event = node(ops.UNION, *operands, _parse_intersection(parser))
        elif _accept_kind(parser, "setminus", "-"):
            event = node(ops.INTERSECTION, event, node(ops.COMPLEMENT, _parse_intersection(parser)))
        elif _accept_kind(parser, "triangle"):
            other = _parse_intersection(parser)
            both = node(ops.INTERSECTION, event, other)
            event = node(ops.INTERSECTION, node(ops.UNION, event, other), node(ops.COMPLEMENT, both))
        else:
            return event


def _parse_intersection(parser: Parser) -> Expr:
    operands = [_parse_operand(parser)]
    while _accept_kind(parser, "cap") or _get_kind(parser.peek_token()) in ("name", "(", "accent", "not"):
        operands.append(_parse_operand(parser))
    return node(ops.INTERSECTION, *operands) if len(operands) > 1 else operands[0]


def _parse_operand(parser: Parser) -> Expr:
    if comparison := _parse_comparison(parser):
        return comparison
    if _accept_kind(parser, "not", "~"):
        return node(ops.COMPLEMENT, _parse_operand(parser))
    event = _parse_primary(parser)
    while _accept_complement_mark(parser):
        event = node(ops.COMPLEMENT, event)
    return event


def _parse_comparison(parser: Parser) -> Expr | None:
    """Parse a comparison such as X > 1, if the operand that starts here has a relation sign."""
    indices = parser.get_level_indices(parser.position)
    bars = [index for index in indices if parser.tokens[index].kind == "|"]
    stop = next(
        (index for index in indices if _get_kind(parser.tokens[index]) in _OPERAND_TERMINATORS),
        indices[-1],
    )
    if len(bars) % 2:  # one of them separates the conditions: the first that follows an operand and closes nothing
        stop = min(stop, _find_condition_bar(parser, bars))
    if not any(parser.tokens[index].kind in ("rel", "in") for index in indices if index < stop):
        return None
    if _get_kind(parser.peek_token()) == "not":
        return None
    terminator = parser.tokens[stop]
    sentinel = parser.tokens[stop] = terminator._replace(kind="end")  # stops `parse_sum`
    comparison = parser.parse_relation(parser.parse_sum())
    parser.tokens[parser.tokens.index(sentinel, parser.position)] = terminator
    return comparison


def _find_condition_bar(parser: Parser, bars: list[int]) -> int:
    is_open = False
    for index in bars:
        follows_operand = index > parser.position and parser.tokens[index - 1].kind in ("name", "num", ")", "}", "|")
        if follows_operand and not is_open:
            return index
        is_open = not is_open
    return bars[-1]


def _parse_primary(parser: Parser) -> Expr:
    token = parser.peek_token()
    if token.kind == "word" and token.value.isupper():  # the intersection ABCD
        parser.replace_token(split_word(token.value))
    if token.kind == "bigset":
        return _parse_indexed_event(parser)
    token = parser.consume_token()
    if token.kind in CLOSING_BRACKETS:
        event = parse_event(parser)
        parser.expect_token(CLOSING_BRACKETS[token.kind])
        return event
    if token[:2] == ("accent", "bar"):
        return node(ops.COMPLEMENT, _parse_primary(parser))
    if token.kind == "emptyset":
        return node(ops.UNION)
    if token[:2] == ("name", "Omega"):
        return node(ops.INTERSECTION)
    if token.kind == "word" or (token.kind in "+-" and parser.peek_token().kind in (")", "|", "given", ",", "cap")):
        return symbol(token.value or token.kind)
    if token.kind != "name" or not (token.value[0].isupper() or token.style == "upright"):
        raise parser.create_error("expected an event", parser.position - 1)
    has_suffix = parser.peek_token().kind in ("_", "'", "num", "mark")
    event = parse_name_suffix(parser, token.value, token.style) if has_suffix else symbol(token.value)
    if event.op is ops.MEAN:  # a letter with a combining bar
        return node(ops.COMPLEMENT, symbol(event.name))
    return event


def _parse_indexed_event(parser: Parser) -> Expr:
    """Parse ⋃_{i=1}^n A_i or ⋂_i A_i."""
    op = ops.Op(parser.consume_token().value)
    parser.expect_token("_", "the index")
    has_braces = parser.accept_token("{")
    variable, lower = parse_bound_variable(parser), ONE
    if has_braces:
        if parser.peek_token()[:2] == ("rel", "="):
            parser.position += 1
            lower = parser.parse_sum()
        parser.expect_token("}")
    upper = parser.parse_script() if parser.accept_token("^") else get_default_length(parser)
    outer_names = parser.bind_names(variable.name)
    body = _parse_operand(parser)
    parser.bound_names = outer_names
    parser.record_usage(Usage.SUM_VARIABLE, variable.name)
    return node(op, body, variable, lower, upper)


def _accept_complement_mark(parser: Parser) -> bool:
    if parser.accept_token("'"):
        return True
    has_braces = parser.is_at("^", "{")
    if not parser.is_at("^") or parser.peek_token(1 + has_braces).value not in _COMPLEMENT_MARKS:
        return False
    parser.position += 2 + has_braces
    return not has_braces or bool(parser.expect_token("}"))


def _parse_item(parser: Parser) -> Expr:
    """Parse an event, or a variable such as the θ of P(θ | D)."""
    token = parser.peek_token()
    is_variable = token.kind == "name" and token.value[0].islower() and token.style != "upright"
    return _parse_comparison(parser) or parser.parse_sum() if is_variable else parse_event(parser)


def _parse_items(parser: Parser) -> tuple[Expr, ...]:
    items = [_parse_item(parser)]
    while parser.accept_token(","):
        items.append(_parse_item(parser))
    return tuple(items)


def _parse_probability(parser: Parser, name: str, style: str) -> Expr | None:
    """Parse the bracket after P as events. Decline if it holds anything else, as in P(1 + r)."""
    if parser.peek_token().kind not in CLOSING_BRACKETS:
        return None
    inner_tokens = parser.tokens[parser.position : parser.find_closer()]
    has_set_sign = any(_get_kind(token) in _SET_KINDS for token in inner_tokens)
    is_certain = has_set_sign or style == "upright" or bool(get_separator_kinds(parser))
    if (name == "p" and not has_set_sign) or (not is_certain and name in parser.options.factors):
        return None
    state = parser.position, parser.depth, list(parser.tokens), set(parser.usages), list(parser.ambiguous_words)
    outer_state = parser.enter_brackets()
    try:
        closer = CLOSING_BRACKETS[parser.consume_token().kind]
        events = _parse_items(parser) if is_certain else (parse_event(parser),)
        conditions = _parse_items(parser) if _accept_kind(parser, "|", "given") else ()
        parser.expect_token(closer, f"'{closer}' to close the bracket")
    except Unreadable:
        if has_set_sign:
            raise
        parser.position, parser.depth, parser.tokens[:], parser.usages, parser.ambiguous_words = state
        return None
    finally:
        parser.leave_brackets(outer_state)
    parser.record_usage(Usage.APPLIED if is_certain else Usage.KNOWN_FUNCTION, name)
    return build_operator(name, events, conditions)


def _parse_indicator_subscript(parser: Parser, base: Expr) -> Expr | None:
    """Parse the event of 1_A or 1_{A ∩ B}."""
    if base != ONE or not (parser.is_at("_", "name") or parser.is_at("_", "{")):
        return None
    parser.position += 1
    return _build_indicator(_parse_primary(parser))


def _parse_event_indicator(parser: Parser) -> Expr | None:
    """Parse 𝟙_A or 𝟙(A ∩ B). Decline if the condition is a comparison, which the grammar of functions parses."""
    if parser.peek_token().value != "indicator":
        return None
    offset = 1 + (parser.peek_token(1).kind == "_")
    if parser.peek_token(offset).kind in CLOSING_BRACKETS:
        tokens = parser.tokens[parser.position : parser.find_closer(offset)]
        if any(token.kind in ("rel", "in") for token in tokens):
            return None
    parser.position += offset
    return _build_indicator(_parse_primary(parser))


def _build_indicator(event: Expr) -> Expr:
    if event.op is ops.COMPLEMENT:
        return 1 - _build_indicator(event.args[0])
    if event.op is ops.UNION:
        return 1 - mul(*(1 - _build_indicator(operand) for operand in event.args))
    return (
        mul(*map(_build_indicator, event.args)) if event.op in (ops.INTERSECTION, ops.AND) else call("indicator", event)
    )


def _parse_independence(parser: Parser) -> Expr | None:
    """Parse the claim X ⊥ Y | Z."""
    text = parser.text
    if not ("perp" in text or "⊥" in text or "⫫" in text) or not any(map(_is_perpendicular, parser.tokens)):
        return None
    first = _parse_items(parser)
    if not _is_perpendicular(parser.peek_token()):
        parser.raise_expected("the sign of independence")
    while _is_perpendicular(parser.peek_token()):
        parser.position += 1
    second = _parse_items(parser)
    return declare_independence((first, second), _parse_items(parser) if _accept_kind(parser, "|", "given") else ())


def _is_perpendicular(token: Token) -> bool:
    return token.value in (r"\perp", "⊥", "⫫")


GRAMMAR = Grammar(
    atoms={"func": _parse_event_indicator},
    applications=dict.fromkeys(("P", "p", "Prob"), _parse_probability),
    postfixes={"_": _parse_indicator_subscript},
    statements={"independence": _parse_independence},
)
