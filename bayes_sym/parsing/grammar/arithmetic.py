"""Numbers, quotients, powers, factorials, radicals and binomial coefficients."""

from bayes_sym.core import ops
from bayes_sym.core.expr import INFINITY, Expr, call
from bayes_sym.parsing.cursor import Usage
from bayes_sym.parsing.grammar.function_letters import is_unary_function_letter
from bayes_sym.parsing.grammar.precedence import Grammar, Parser

_MAX_SELECTION_DIGITS = 9


def _parse_numeral(parser: Parser) -> Expr:
    """Parse a number, and the rest of 50C30, 6P4 or a mixed number that it starts."""
    literal = parser.parse_number()
    following = parser.tokens[parser.position]
    if following.value in ("C", "P"):
        return _parse_selection_count(parser, literal) or literal
    is_before_fraction = following.kind == "frac" and parser.is_at("frac", "{", "num", "}", "{", "num", "}")
    if is_before_fraction and (_is_lone_mixed_number(parser, literal) or parser.choose_variant("mixed")):
        return Expr(ops.ADD, (literal, _parse_fraction(parser)))
    return literal


def _parse_selection_count(parser: Parser, total: Expr) -> Expr | None:
    """Parse the rest of 50C30, 8C_3 or 6P4, after the number `total`."""
    letter = parser.peek_token()
    if letter.value == "C" and parser.is_at("name", "num") and letter.lead == parser.peek_token(1).lead:
        parser.position += 1
        return call("binomial", total, parser.parse_number())
    kinds = ("name", "num") if letter.value == "P" else ("name", "_", "num")
    size = parser.peek_token(len(kinds) - 1)
    if total.name or letter.lead or size.lead or not parser.is_at(*kinds) or not size.value.isdigit():
        return None
    name = f"{letter.value}_{size.value}"
    if len(size.value) > _MAX_SELECTION_DIGITS or int(size.value) > total.p or name in parser.options.factors:
        return None
    parser.record_usage(Usage.KNOWN_FUNCTION, name)
    may_be_symbol = letter.value == "C" or int(size.value) <= 2  # as in 2P1 + 3P2
    if may_be_symbol and parser.choose_variant("combination", has_rule=False):
        return None
    parser.position += len(kinds) - 1
    size_literal = parser.parse_number()
    combinations = call("binomial", total, size_literal)
    return combinations if letter.value == "C" else combinations * call("factorial", size_literal)


def _is_lone_mixed_number(parser: Parser, integer_part: Expr) -> bool:
    """Return whether the whole formula is `integer_part` and the proper fraction that starts here."""
    is_first = all(token.kind in "+-" for token in parser.tokens[: parser.position - 1])
    numerator, denominator = parser.peek_token(2).value, parser.peek_token(5).value
    if not is_first or parser.peek_token(7).kind != "end" or integer_part.name:
        return False
    return (numerator + denominator).isdigit() and (len(numerator), numerator) < (len(denominator), denominator)


def _parse_fraction(parser: Parser) -> Expr:
    parser.position += 1
    numerator = parser.parse_command_argument(single_digit=True)
    return Expr(ops.DIV, (numerator, parser.parse_command_argument(single_digit=True)))


def _parse_division(parser: Parser, dividend: Expr) -> Expr:
    parser.position += 1
    divisor = parser.parse_signed(parser.parse_factor)
    if parser.is_at_juxtaposed_factor() and parser.choose_variant("division"):
        divisor = parser.parse_juxtaposition(divisor, () if parser.is_at("big") else ("big",))  # 1/2n Σx
    return Expr(ops.DIV, (dividend, divisor))


def _parse_power(parser: Parser, base: Expr) -> Expr:
    parser.position += 1
    token = parser.tokens[parser.position]
    if token.kind == "num" and parser.tokens[parser.position + 1].kind not in ("name", "frac"):
        exponent = parser.parse_factor()
    elif token.kind == "{" and not token.value:
        exponent = parser.parse_group()
        if parser.is_at("^"):
            raise parser.create_error("a power of a power needs brackets")
    else:
        exponent = parser.parse_signed(lambda: _parse_unbraced_exponent(parser))
        is_before_letter = parser.is_at("name") and not parser.peek_token().lead
        if token.kind in ("-", "num", "name") and is_before_letter and parser.choose_variant("exponent"):
            exponent = parser.parse_juxtaposition(exponent)
    return Expr(ops.POW, (base, exponent))


def _parse_unbraced_exponent(parser: Parser) -> Expr:
    """Parse an exponent. In θ^x(1 - θ), the bracket is a factor of the power and not an argument of x."""
    token, following_kind = parser.peek_token(), parser.peek_token(1).kind
    is_before_factor = following_kind in ("(", "num") or (following_kind == "[" and parser.is_latex)
    is_special_function = following_kind == "(" and is_unary_function_letter(token.value)  # as in e^Φ(x)
    is_function = is_special_function or token.value in parser.options.functions
    if token.kind == "name" and is_before_factor and not is_function:
        return parser.parse_command_argument()
    return parser.parse_factor()


def _parse_factorial(parser: Parser, operand: Expr) -> Expr:
    parser.position += 1
    if parser.is_at("!"):
        raise parser.create_error("the double factorial is not known; write (n!)! if that is meant")
    return call("factorial", operand)


def _parse_infix_choose(parser: Parser, total: Expr) -> Expr | None:
    """Parse the plain-text `50 choose 30`. LaTeX's \\choose takes its whole group instead."""
    if parser.peek_token().style or parser.depth > 1:
        return None
    parser.position += 1
    return call("binomial", total, parser.parse_factor())


def _parse_binomial(parser: Parser) -> Expr:
    parser.position += 1
    total = parser.parse_command_argument(single_digit=True)
    return call("binomial", total, parser.parse_command_argument(single_digit=True))


def _parse_radical(parser: Parser) -> Expr:
    parser.position += 1
    if parser.is_at("[") and parser.is_latex:
        degree = parser.parse_group()
        return call("root", parser.parse_command_argument(), degree)
    if parser.is_at("{") or parser.is_at("("):
        return call("sqrt", parser.parse_group())
    radicand = parser.parse_factor()
    if parser.is_at_juxtaposed_factor() and parser.choose_variant("radical"):
        radicand = parser.parse_juxtaposition(radicand)
    return call("sqrt", radicand)


def _parse_infinity(parser: Parser) -> Expr:
    parser.position += 1
    return INFINITY


GRAMMAR = Grammar(
    atoms={
        "num": _parse_numeral,
        "frac": _parse_fraction,
        "binom": _parse_binomial,
        "radical": _parse_radical,
        "inf": _parse_infinity,
    },
    postfixes={"^": _parse_power, "!": _parse_factorial, "choose": _parse_infix_choose},
    product_operators={"/": _parse_division},
)
