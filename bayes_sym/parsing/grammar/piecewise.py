"""Piecewise definitions: the `cases` environment, `a if c, b otherwise`, and the positive part (x)_+."""

import re

from bayes_sym.core import ops
from bayes_sym.core.expr import COMPARISONS, Expr, call
from bayes_sym.parsing.grammar.brackets import parse_arguments
from bayes_sym.parsing.grammar.precedence import Grammar, Parser
from bayes_sym.parsing.lexer import CLOSERS, OPENERS, Token, get_offset

_KEYWORD_KINDS = {
    **dict.fromkeys(("if", "for", "when"), "if"),
    **dict.fromkeys(("otherwise", "else", "elsewhere", "o.w.", "o/w"), "otherwise"),
    "and": "and",
    "or": "or",
}
_CASES_START = r"\\begin\{d?cases\*?\}|\\left\\\{\s*\\begin\{array\}\s*\{[lcr]{2}\}"
_CASES_END = r"\\end\{d?cases\*?\}|\\end\{array\}\s*\\right\s*\."
_PLAIN_FOR = r"(?<= )for(?= )"  # the lexer splits it into three names
_BRANCH_SEPARATORS = (",", ";", "newline")


def _mark_keywords(parser: Parser) -> None:
    """Give the keywords and environments of a piecewise definition their own token kinds. Parse nothing."""
    text = parser.text
    if not ("if" in text or "for" in text or "when" in text or "\\begin" in text):
        return
    tokens = parser.tokens
    for pattern, kind in ((_CASES_START, "open"), (_CASES_END, "close")):
        for match in re.finditer(pattern, text):
            _merge_tokens(tokens, match.span(), Token(kind, "cases"))
    for match in re.finditer(_PLAIN_FOR, text):
        _merge_tokens(tokens, match.span(), Token("word", "for"))
    if not any(token[:2] == ("open", "cases") for token in tokens) and not _has_branches(tokens):
        return
    is_in_cases = [False]
    for index, token in reversed(list(enumerate(tokens))):
        if token.kind in OPENERS and len(is_in_cases) > 1:
            is_in_cases.pop()
        if keyword := _get_keyword_kind(token):
            tokens[index] = token._replace(kind=keyword)
        start = get_offset(tokens, index)
        if is_in_cases[-1] and "&" in parser.text[start - token.lead : start]:
            tokens.insert(index, Token("column"))
        if token.kind in CLOSERS:
            is_in_cases.append(token.value == "cases")


def _get_keyword_kind(token: Token) -> str | None:
    is_word = token.kind in ("word", "prose") or (token.kind == "name" and token.style == "upright")
    return _KEYWORD_KINDS.get(token.value.lower().strip(" ,").removesuffix(" if")) if is_word else None


def _has_branches(tokens: list[Token]) -> bool:
    """Return whether `tokens` hold two branches, or one in brackets. A lone `a = b if c` states an assumption."""
    kinds, depth = [], 0
    for token in tokens:
        depth += (token.kind in OPENERS) - (token.kind in CLOSERS)
        if (kind := _get_keyword_kind(token)) == "if" and depth:
            return True
        kinds.append(kind)
    return kinds.count("if") + kinds.count("otherwise") > 1


def _merge_tokens(tokens: list[Token], span: tuple[int, int], replacement: Token) -> None:
    """Replace the tokens that start within the character range `span` by `replacement`."""
    indices = [index for index in range(len(tokens)) if span[0] <= get_offset(tokens, index) < span[1]]
    if indices:
        first, stop = indices[0], indices[-1] + 1
        width = sum(token.width for token in tokens[first:stop])
        tokens[first:stop] = [replacement._replace(lead=tokens[first].lead, width=width)]


def _parse_conjunction(parser: Parser, allow_commas: bool) -> Expr:
    start = parser.position
    comparisons: list[Expr] = []
    while True:
        relation = parser.parse_relation(parser.parse_sum(lambda: True))
        comparisons += relation.args if relation.op is ops.AND else (relation,)
        is_list = allow_commas and parser.is_at(",") and parser.peek_token(1).kind not in ("newline", "close")
        if not (parser.accept_token("and") or (is_list and parser.accept_token(","))):
            break
    if any(comparison.op not in COMPARISONS for comparison in comparisons):
        raise parser.create_error("the condition of a case is a comparison, such as x > 0", start)
    return comparisons[0] if len(comparisons) == 1 else Expr(ops.AND, tuple(comparisons))


def _parse_branch_conditions(parser: Parser, value: Expr, allow_commas: bool) -> list[Expr]:
    """Parse conditions joined by `or`. Return `value` and the condition for each."""
    arguments = [value, _parse_conjunction(parser, allow_commas)]
    while parser.accept_token("or"):
        arguments += [value, _parse_conjunction(parser, allow_commas)]
    return arguments


def _skip_punctuation(parser: Parser) -> None:
    while parser.peek_token().kind in (",", ";") or parser.peek_token().value == ".":
        parser.position += 1


def _parse_cases_environment(parser: Parser) -> Expr | None:
    if parser.peek_token().value != "cases":
        return None
    parser.position += 1
    outer_state = parser.enter_brackets()
    arguments: list[Expr] = []
    while len(arguments) % 2 == 0 and not parser.is_at("close"):
        value = parser.parse_sum(lambda: True)
        _skip_punctuation(parser)
        has_column = parser.accept_token("column")
        if parser.accept_token("otherwise"):
            arguments.append(value)
        elif parser.accept_token("if") or has_column:
            parser.accept_token("column")
            arguments += _parse_branch_conditions(parser, value, allow_commas=True)
        else:
            parser.raise_expected("& and the condition of this case")
        _skip_punctuation(parser)
        if not parser.accept_token("newline"):
            break
    if len(arguments) < 2:
        parser.raise_expected("a case with a condition")
    parser.expect_token("close", "the end of the cases")
    parser.leave_brackets(outer_state)
    return call("cases", *arguments)


def _parse_inline_cases(parser: Parser, terms: list[Expr]) -> list[Expr] | None:
    """Parse the `if c, b otherwise` or `if c else b` after the first value, which is the sum of `terms`."""
    arguments: list[Expr] = []
    value = terms[0] if len(terms) == 1 else Expr(ops.ADD, tuple(terms))
    while parser.accept_token("if"):
        arguments += _parse_branch_conditions(parser, value, allow_commas=False)
        has_separator = parser.peek_token().kind in _BRANCH_SEPARATORS and _has_further_branch(parser)
        parser.position += has_separator
        if parser.accept_token("otherwise"):
            parser.accept_token("if")
            return [call("cases", *arguments, parser.parse_sum())]
        if not has_separator:
            return [call("cases", *arguments)]
        value = parser.parse_sum(lambda: True)
        parser.accept_token(",")
    parser.expect_token("otherwise", "'if' or 'otherwise'")
    return [call("cases", *arguments, value)]


def _has_further_branch(parser: Parser) -> bool:
    return not {"if", "otherwise"}.isdisjoint(parser.get_level_kinds(parser.position))


def _parse_cases_call(parser: Parser) -> Expr | None:
    """Parse cases(value, condition, ..., default)."""
    if parser.peek_token().value != "cases":
        return None
    start = parser.position
    parser.position += 1
    arguments = parse_arguments(parser)
    are_conditions = [argument.op in COMPARISONS or argument.op is ops.AND for argument in arguments]
    if len(arguments) < 2 or any(are_conditions[::2]) or not all(are_conditions[1::2]):
        raise parser.create_error("cases takes values and conditions in turn, as in cases(x, x > 0, 0)", start)
    return call("cases", *arguments)


def _has_plus_script(text: str) -> bool:
    return "_+" in text or "^+" in text or "{+" in text or "₊" in text or "⁺" in text


def _parse_positive_part(parser: Parser) -> Expr | None:
    """Parse (x)_+, or (x - a)^+ around a difference."""
    if not _has_plus_script(parser.text):
        return None
    closer = parser.find_closer()
    script, *kinds = (token.kind for token in parser.tokens[closer + 1 : closer + 5])
    is_difference = "-" in parser.get_level_kinds(parser.position + 1)[1:]
    is_signed_exponent = kinds[0] == "+" and kinds[1] in ("num", "name") and not parser.tokens[closer + 3].lead
    if script != "_" and not (script == "^" and is_difference and not is_signed_exponent):
        return None
    if kinds[0] != "+" and kinds != ["{", "+", "}"]:
        return None
    operand = parser.parse_group()
    parser.position += 2 if kinds[0] == "+" else 4
    return call("max", operand, 0)


GRAMMAR = Grammar(
    atoms={"open": _parse_cases_environment, "func": _parse_cases_call, **dict.fromkeys("([", _parse_positive_part)},
    sum_postfixes={"if": _parse_inline_cases},
    statements={"piecewise": _mark_keywords},
)
