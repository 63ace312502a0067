"""Calls of the functions that are written as words, with or without brackets."""

from bayes_sym.core import ops
from bayes_sym.core.expr import COMPARISONS, ONE, E, Expr
from bayes_sym.core.functions import FUNCTIONS, MOMENTS
from bayes_sym.parsing.derived_functions import DERIVED_FUNCTIONS
from bayes_sym.parsing.grammar.brackets import build_indicator, parse_arguments
from bayes_sym.parsing.grammar.derivatives import parse_derivative_call
from bayes_sym.parsing.grammar.precedence import Grammar, Parser
from bayes_sym.parsing.grammar.series import parse_mean_call
from bayes_sym.parsing.lexer import Token

_INVERSES = {"erf": "erfinv"} | {name: "a" + name for name in ("sin", "cos", "tan", "sinh", "cosh", "tanh")}
_OPERATOR_KINDS = ("func", "big", "int", "lim", "optimum")  # each ends the unbracketed argument before it
_NON_VALUE_OPS = COMPARISONS | {ops.AND, ops.BAR}


def _parse_function(parser: Parser) -> Expr:
    start = parser.position
    name = parser.consume_token().value
    if name == "diff":
        return parse_derivative_call(parser)
    if name == "mean":
        return parse_mean_call(parser)
    if name == "indicator":
        parser.accept_token("_")
        return parse_indicator(parser)
    base, exponent = _parse_scripts(parser, name)
    if name in _INVERSES and exponent == -ONE:
        name, exponent = _INVERSES[name], None
    arguments = _parse_operands(parser, name)
    expr = build_call(parser, name, (*arguments, base) if base else arguments, start)
    return expr if exponent is None else Expr(ops.POW, (expr, exponent))


def _parse_choose_call(parser: Parser) -> Expr | None:
    if not parser.is_at("choose", "("):
        return None
    parser.replace_token([Token("func", "binomial")])
    return _parse_function(parser)


def _parse_scripts(parser: Parser, name: str) -> tuple[Expr | None, Expr | None]:
    """Parse the scripts after the function `name`. Return the base of a logarithm and the exponent, None if absent."""
    base = exponent = None
    if name == "log" and _is_at_inline_base(parser):
        parser.tokens[parser.position] = parser.peek_token()._replace(kind="digit")  # a number may follow it
        base = parser.parse_number()
    while parser.peek_token().kind in "_^":
        if exponent is None and parser.accept_token("^"):
            exponent = parser.parse_script()
        elif name == "log" and base is None and parser.accept_token("_"):
            base = parser.parse_command_argument()
        elif name in ("min", "max"):
            message = f"{name} over a range is not supported; write arg{name}, or give the value a symbol"
            raise parser.create_error(message)
        else:
            parser.raise_expected(f"the argument of {name}")
    return base, exponent


def _is_at_inline_base(parser: Parser) -> bool:
    """Return whether the next number is the base of log2(x) or log10 x."""
    token, following = parser.peek_token(), parser.peek_token(1)
    if token.value not in ("2", "10") or token.lead:
        return False
    has_argument = following.kind in ("(", "[", "{", "frac", "|") or (
        following.lead > 0 and following.kind in ("name", "num")
    )
    return has_argument and parser.get_source(parser.position - 1, parser.position).lower() == "log"


def _parse_operands(parser: Parser, name: str) -> tuple[Expr, ...]:
    token = parser.peek_token()
    takes_braces = token.kind == "{" and (name in ("min", "max") or _is_after_plain_exp(parser))
    is_braced_list = token.kind == "{" and (token.value or takes_braces or not _is_at_tex_operand(parser))
    if token.kind in "([" or is_braced_list:
        arguments = parse_arguments(parser)
        if name == "log" and len(arguments) == 1 and token.kind != "{" and _is_postfix_inside_log(parser):
            return (parser.parse_postfixes(arguments[0]),)
        return arguments
    first = parser.parse_signed(parser.parse_factor)
    if parser.peek_token().kind in _OPERATOR_KINDS or not parser.is_at_juxtaposed_factor():
        if parser.is_at("/") and parser.choose_variant("quotient"):
            parser.position += 1
            return (Expr(ops.DIV, (first, parser.parse_factor())),)
        return (first,)
    takes_one_factor = parser.choose_variant("function") != (name == "sqrt")
    return (first if takes_one_factor else parser.parse_juxtaposition(first, _OPERATOR_KINDS),)


def _is_after_plain_exp(parser: Parser) -> bool:
    """Return whether the previous token is exp without a backslash, whose braces are visible: exp{-x}^2."""
    return parser.get_source(parser.position - 1, parser.position).strip().lower() == "exp"


def _is_at_tex_operand(parser: Parser) -> bool:
    """Return whether the braces here only group a base or a binomial, rather than the whole argument."""
    kinds = parser.get_level_kinds(parser.position + 1)
    return parser.get_kind_after_brackets() in "^_" or "choose" in kinds or "over" in kinds


def _is_postfix_inside_log(parser: Parser) -> bool:
    """Return whether the next postfix applies to the argument: false in log(x)^2, true in \\log(1-θ)^{n-x}."""
    if not parser.is_at("^"):
        return parser.is_at("!")
    patterns = (("num",), ("{", "num", "}"), ("{", "-", "num", "}"))
    is_numeric = any(parser.is_at("^", *pattern) for pattern in patterns)
    return parser.choose_variant("power") != (parser.is_latex and not is_numeric)


def build_call(parser: Parser, name: str, arguments: tuple[Expr, ...], start: int) -> Expr:
    """Return the function `name` applied to `arguments`. An error is located at the token `start`."""
    if any(argument.op in _NON_VALUE_OPS for argument in arguments):
        if name == "exp" and len(arguments) > 1 and arguments[1].op is ops.BAR:
            return Expr(ops.APPLY, arguments, "Exp")  # the density Exp(x; λ)
        if name not in MOMENTS and name != "binomial":
            raise parser.create_error(f"{name} takes expressions, separated by commas", start)
        return Expr(ops.APPLY, arguments, name)
    derived = DERIVED_FUNCTIONS.get(name)
    arities = range(derived.arity, derived.arity + derived.optional_count + 1) if derived else FUNCTIONS[name].arities
    if len(arguments) not in arities and (arities or len(arguments) < 2):
        expected = " or ".join(map(str, arities)) or "2 or more"
        noun = "argument" if expected == "1" else "arguments"
        raise parser.create_error(f"{name} takes {expected} {noun}, not {len(arguments)}", start)
    if name == "log" and arguments[1:] == (E,):
        arguments = arguments[:1]
    return derived.expand(*arguments) if derived else Expr(ops.CALL, arguments, name)


def parse_indicator(parser: Parser) -> Expr:
    """Parse the bracketed condition of an indicator."""
    has_outer_braces = parser.is_at("{", "{") or parser.is_at("{", "[")
    parser.position += has_outer_braces
    if parser.peek_token().kind not in "([{":
        parser.raise_expected("a relation in brackets")
    conditions = parse_arguments(parser)
    if has_outer_braces:
        parser.expect_token("}")
    return build_indicator(parser, conditions[0] if len(conditions) == 1 else Expr(ops.AND, conditions))


GRAMMAR = Grammar(atoms={"func": _parse_function}, prefixes={"choose": _parse_choose_call})
