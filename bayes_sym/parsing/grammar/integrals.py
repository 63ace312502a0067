"""Definite integrals and antiderivatives."""

from itertools import takewhile

from bayes_sym.core import ops
from bayes_sym.core.expr import ONE, Expr
from bayes_sym.parsing.grammar.binders import parse_bound_variable, parse_bounds, parse_call_form
from bayes_sym.parsing.grammar.lookahead import is_at_differential
from bayes_sym.parsing.grammar.precedence import Grammar, Parser
from bayes_sym.parsing.grammar.series import UNSTATED
from bayes_sym.parsing.lexer import Token
from bayes_sym.parsing.type_inference.antiderivatives import INDEFINITE_BOUND

_DENSITY_NAMES = frozenset(("p", "q", "P", "E", "N", "H", "Var", "KL"))
_BINDING_KINDS = ("int", "big", "lim", "optimum")
_SEPARATOR_KINDS = ("given", ";", ",")


def _parse_integral(parser: Parser) -> Expr:
    start = parser.position
    parser.position += 1
    if arguments := parse_call_form(parser, 4):
        return Expr(ops.INTEGRAL, arguments)
    lower, upper = parse_bounds(parser)
    outer_state = parser.enter_brackets(in_integrand=True)
    if is_at_differential(parser):
        variable = _parse_measure(parser)
        integrand = parser.parse_term() if parser.is_at_juxtaposed_factor() else ONE
    else:
        integrand = parser.parse_sum(lambda: parser.pending_differential is None)
        if parser.pending_differential is None and not is_at_differential(parser):
            parser.raise_expected("a differential such as dx")
        variable, parser.pending_differential = parser.pending_differential or _parse_measure(parser), None
    parser.leave_brackets(outer_state)
    if lower is None and upper is None and _is_antiderivative(parser, variable):
        return Expr(ops.INTEGRAL, (integrand, variable, INDEFINITE_BOUND, INDEFINITE_BOUND))
    if lower is None or upper is None:
        parser.defer_error("an integral needs both of its limits", start)
    lower = lower.args[1] if lower and lower.op is ops.EQ else lower
    return Expr(ops.INTEGRAL, (integrand, variable, lower or UNSTATED, upper or UNSTATED))


def _is_antiderivative(parser: Parser, variable: Expr) -> bool:
    """Return whether the equation shows that an integral without limits is a function of its `variable`.

    It does if a side ends in + C, or if a side has `variable` before any integral, in a formula without densities.
    """
    sides: list[list[Token]] = [[]]
    for token in parser.tokens:
        if token[:2] == ("rel", "="):
            sides.append([])
        elif token.kind != "end":
            sides[-1].append(token)
    if len(sides) < 2 or any(
        token.kind in _SEPARATOR_KINDS or token.value in _DENSITY_NAMES for token in parser.tokens
    ):
        return False
    for side in sides:
        has_constant = len(side) > 2 and side[-2].kind == "+" and (side[-1].value == "C" or side[-1].kind == "constant")
        outside = takewhile(lambda token: token.kind not in _BINDING_KINDS, side)
        if has_constant or any(token[:2] == ("name", variable.name) for token in outside):
            return True
    return False


def _parse_measure(parser: Parser) -> Expr:
    """Parse the d of an integral and what follows it. Anything but a variable is a deferred error."""
    start = parser.position
    parser.position += 1
    is_bracketed = parser.peek_token().kind in "(["
    measure = parser.parse_group() if is_bracketed else parser.parse_postfixes(parse_bound_variable(parser))
    if measure.op is not ops.SYMBOL:
        parser.defer_error("an integral is taken over a variable, as in dx", start)
    return measure


def _parse_integrand_fraction(parser: Parser) -> Expr | None:
    """Parse a fraction inside an integrand, whose numerator may end with the differential."""
    if not (parser.in_integrand and parser.is_at("frac", "{")):
        return None
    parser.position += 2
    numerator = ONE if is_at_differential(parser) else parser.parse_sum()
    if is_at_differential(parser):
        parser.position += 1
        parser.pending_differential = parse_bound_variable(parser)
    parser.expect_token("}")
    return Expr(ops.DIV, (numerator, parser.parse_command_argument(single_digit=True)))


GRAMMAR = Grammar(atoms={"int": _parse_integral, "frac": _parse_integrand_fraction})
