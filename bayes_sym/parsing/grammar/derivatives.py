"""Derivatives: \\frac{d}{dx}, d/dx, ∂_x, diff(f, x) and primes."""

from collections.abc import Callable

from bayes_sym.core import ops
from bayes_sym.core.expr import ONE, Expr, get_rational_value, node, number
from bayes_sym.core.substitution import create_fresh_symbol, substitute
from bayes_sym.core.traversal import get_free_symbols
from bayes_sym.parsing.cursor import Usage
from bayes_sym.parsing.errors import UndefinedDependency
from bayes_sym.parsing.grammar.binders import parse_bound_variable
from bayes_sym.parsing.grammar.brackets import parse_arguments
from bayes_sym.parsing.grammar.precedence import Grammar, Parser
from bayes_sym.parsing.lexer import Token

MAX_ORDER = 10


def _is_differential_sign(token: Token) -> bool:
    return token.kind == "partial" or token[:2] == ("name", "d")


def _parse_fraction_derivative(parser: Parser) -> Expr | None:
    """Parse \\frac{d}{dx} body or \\frac{d body}{dx}, of any order."""
    if not (_is_differential_sign(parser.peek_token(2)) and parser.is_at("frac", "{")):
        return None
    opener, sign, variable = parser.tokens[parser.find_closer(1) + 1 :][:3]
    if opener.kind != "{" or not _is_differential_sign(sign) or variable.kind not in ("name", "accent", "{", "("):
        return None
    start = parser.position + 1
    parser.position += 3
    order = parser.parse_command_argument(single_digit=True) if parser.accept_token("^") else ONE
    outer_state = parser.enter_brackets(in_absolute_value=parser.in_absolute_value)
    body = None if parser.is_at("}") else parser.parse_sum()
    parser.leave_brackets(outer_state)
    parser.expect_token("}")
    parser.expect_token("{")
    variables = _parse_denominator(parser, order)
    parser.expect_token("}")
    return _build_derivative(parser, body or _parse_operand(parser), variables, start)


def _parse_letter_derivative(parser: Parser) -> Expr | None:
    """Parse d/dx, d²/dx² or dy/dx. Return None where d is a symbol."""
    exponent_length = 4 if parser.peek_token(2).kind == "{" else 2
    distance = {"/": 1, "name": 2, "^": 1 + exponent_length}.get(parser.peek_token(1).kind)
    if distance is None:
        return None
    slash, sign, variable = parser.tokens[parser.position + distance :][:3]
    if slash.kind == "/" and _is_differential_sign(sign) and variable.kind == "name":
        return _parse_slash_derivative(parser)
    return None


def _parse_slash_derivative(parser: Parser) -> Expr:
    start = parser.position
    parser.position += 1
    if parser.accept_token("_"):
        is_braced = parser.accept_token("{")
        variable = parse_bound_variable(parser)
        if is_braced:
            parser.expect_token("}")
        return _build_derivative(parser, _parse_operand(parser), [variable], start)
    order = parser.parse_command_argument() if parser.accept_token("^") else ONE
    body = None if parser.is_at("/") else parser.parse_factor()
    parser.expect_token("/")
    variables = _parse_denominator(parser, order)
    return _build_derivative(parser, body or _parse_operand(parser), variables, start)


def _validate_order(parser: Parser, order: Expr) -> int:
    value = get_rational_value(order)
    if value is None or value.denominator != 1 or not 0 < value <= MAX_ORDER:
        raise parser.create_error(f"the order of a derivative is an integer up to {MAX_ORDER}", parser.position - 1)
    return int(value)


def _parse_denominator(parser: Parser, order: Expr) -> list[Expr]:
    """Return the variables, each repeated by its order. A variable may be a square, as σ² is."""
    variables: list[Expr] = []
    total_order = _validate_order(parser, order)
    while len(variables) < total_order:
        if not _is_differential_sign(parser.peek_token()):
            parser.raise_expected("a differential such as dx")
        parser.position += 1
        variable = parser.parse_group() if parser.is_at("(") else parse_bound_variable(parser, allow_element=True)
        is_square = variable.op is ops.POW and variable.args[1] == number(2)
        if (variable.args[0] if is_square else variable).op not in (ops.SYMBOL, ops.INDEX):
            raise parser.create_error("a derivative is taken by a variable or its square", parser.position - 1)
        count = _validate_order(parser, parser.parse_command_argument()) if parser.accept_token("^") else 1
        is_exponent_square = count == 2 and not is_square and len(variables) + 1 == total_order
        variables += [variable**2] if is_exponent_square else [variable] * count
    if len(variables) != total_order:
        raise parser.create_error("the orders in the numerator and the denominator differ", parser.position - 1)
    return variables


def _parse_operand(parser: Parser) -> Expr:
    """Parse the whole product after a derivative, or only a bracket that an explicit * or / follows."""
    if parser.peek_token().kind in "([" and parser.get_kind_after_brackets() in "*/":
        return parser.parse_term() if parser.choose_variant("derivative") else parser.parse_factor()
    return parser.parse_term()


def _build_derivative(parser: Parser, body: Expr, variables: list[Expr], start: int) -> Expr:
    if body.op is ops.SYMBOL and body not in variables:
        message = f"say how {body.name} depends on {min(get_free_symbols(variables[0]))}"
        error = UndefinedDependency(*parser.create_error(message, start).args)
        error.name = body.name
        parser.deferred_errors.append(error)
    for variable in reversed(variables):
        base = variable.args[0] if variable.op is ops.POW else variable
        parser.record_usage(Usage.BARE, base.name + "_" * (base.op is ops.INDEX))
        body = node(ops.DERIVATIVE, body, base) / (ONE if base is variable else 2 * base)
    return body


def parse_derivative_call(parser: Parser) -> Expr:
    """Parse the arguments of diff(f, x), diff(f, x, y) or diff(f, x, 2)."""
    outer_names, parser.bound_names = parser.bound_names, ()
    start = parser.position
    body, *variables = parse_arguments(parser) if parser.is_at("(") else parser.raise_expected("'(' after diff")
    parser.bound_names = outer_names
    if len(variables) == 2 and variables[1].op is ops.NUMBER:
        variables = variables[:1] * _validate_order(parser, variables[1])
    if not 0 < len(variables) <= MAX_ORDER or any(variable.op not in (ops.SYMBOL, ops.INDEX) for variable in variables):
        raise parser.create_error("expected the body and the variable", start)
    for variable in variables:
        body = node(ops.DERIVATIVE, body, variable)
    return body


def build_derivative_at(function: Callable[[Expr], Expr], order: int, point: Expr) -> Expr:
    """Return the derivative of `function` of the given `order` at `point`, as primes denote it."""
    variable = point if point.op is ops.SYMBOL else create_fresh_symbol("t", point)
    derivative = function(variable)
    for _ in range(order):
        derivative = node(ops.DERIVATIVE, derivative, variable)
    return substitute(derivative, {variable.name: point})


GRAMMAR = Grammar(
    atoms={"frac": _parse_fraction_derivative, "partial": _parse_slash_derivative},
    names={"d": _parse_letter_derivative},
)
