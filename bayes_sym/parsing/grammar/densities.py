"""Operators on densities: E_q[...], KL(q || p), H(X), and sums and integrals over a support."""

from collections.abc import Callable
from functools import partial

from bayes_sym.core import ops
from bayes_sym.core.expr import Expr, call, mul, symbol
from bayes_sym.core.functions import MOMENTS
from bayes_sym.core.names import split_name
from bayes_sym.core.probability.operators import (
    DOUBLE_BAR,
    SUBSCRIPT_BAR,
    build_operator,
    build_support_sum,
    is_support_sum,
    split_operator,
)
from bayes_sym.core.traversal import get_nodes
from bayes_sym.parsing.cursor import Usage
from bayes_sym.parsing.grammar import integrals, series
from bayes_sym.parsing.grammar.binders import parse_bound_variable
from bayes_sym.parsing.grammar.brackets import CLOSING_BRACKETS, get_separator_kinds, parse_arguments
from bayes_sym.parsing.grammar.precedence import Grammar, Parser
from bayes_sym.parsing.lexer import Token, get_offset
from bayes_sym.runtime.errors import Unreadable

_DENSITY_LETTERS = ("p", "q", "P", "Q")


def _parse_names(parser: Parser) -> tuple[Expr, ...]:
    names = [parse_bound_variable(parser)]
    while parser.accept_token(","):
        names.append(parse_bound_variable(parser))
    return tuple(names)


def _parse_measure(parser: Parser) -> Expr:
    """Parse the subscript of E inside its braces: q, q(z | x), z ~ q, X, or X | Y."""
    names = _parse_names(parser)
    variables = names if parser.accept_token("~") else ()
    names = (parse_bound_variable(parser),) if variables else names
    if parser.is_at("(") and len(names) == 1:
        density = Expr(ops.APPLY, parse_arguments(parser), names[0].name)
        if variables and split_operator(density).arguments != variables:
            raise parser.create_error("the density must be that of the variable before ~", parser.position - 1)
        return density
    if variables:
        return build_operator(names[0].name, variables)
    conditions = _parse_names(parser) if parser.accept_token("|") or parser.accept_token("given") else ()
    return build_operator("p", names, conditions) if conditions or len(names) > 1 else names[0]


def parse_measure_subscript(parser: Parser) -> Expr:
    """Parse what follows the underscore of E_q, E_{q(z)} or ⟨...⟩_q."""
    if not parser.accept_token("{"):
        return symbol(parser.expect_token("name", "a density or a variable").value)
    measure = _parse_measure(parser)
    parser.expect_token("}")
    return measure


def _parse_subscripted_moment(parser: Parser) -> Expr | None:
    """Parse E_q[...] or Var_{q(z)}(...). Decline where the letter is a symbol with a subscript, as in E_1."""
    head = parser.peek_token()
    if head.value not in MOMENTS or parser.peek_token(1).kind != "_" or parser.peek_token(2).kind not in ("{", "name"):
        return None
    start = parser.position
    parser.position += 2
    try:
        measure = parse_measure_subscript(parser)
    except Unreadable:
        parser.position = start
        return None
    is_density = measure.op is ops.APPLY or split_name(measure.name).base in _DENSITY_LETTERS
    is_operator = head.kind == "func" or head.style == "upright"
    if parser.is_at("[") or (parser.peek_token().kind in CLOSING_BRACKETS and (is_density or is_operator)):
        arguments = parse_arguments(parser)
    elif is_operator and parser.is_at_juxtaposed_factor():
        arguments = (parser.parse_juxtaposition(parser.parse_factor()),)
    else:
        parser.position = start
        return None
    if is_density:
        parser.record_usage(Usage.APPLIED, measure.name)
    return Expr(ops.APPLY, (measure, SUBSCRIPT_BAR, *arguments), head.value)


def _parse_divergence_side(parser: Parser) -> Expr:
    """Parse a density, or its bare name, which does not make that name a factor elsewhere."""
    token = parser.peek_token()
    usages = set(parser.usages)
    side = parser.parse_sum()
    if side.op is ops.SYMBOL:
        parser.usages = usages | {(Usage.APPLIED, side.name)}
    elif token.kind == "name" and token.value in _DENSITY_LETTERS:
        parser.record_usage(Usage.APPLIED, token.value)
    return side


def _parse_divergence(parser: Parser, name: str, style: str) -> Expr | None:
    if parser.peek_token().kind not in "([":
        return None
    separators = get_separator_kinds(parser)
    inner_tokens = [parser.tokens[index] for index in parser.get_level_indices(parser.position + 1)]
    has_double_bar = separators == ["|"] and sum(token.kind == "|" for token in inner_tokens) == 2
    has_double_bar |= separators == ["given"] and any(token.value == "||" for token in inner_tokens)
    if not (has_double_bar or (name != "D" and len(separators) == 1)):
        return None
    closer = CLOSING_BRACKETS[parser.consume_token().kind]
    outer_state = parser.enter_brackets()
    first = _parse_divergence_side(parser)
    if parser.consume_token().kind == "|":
        parser.accept_token("|")
    second = _parse_divergence_side(parser)
    parser.expect_token(closer, f"'{closer}' to close the bracket")
    parser.leave_brackets(outer_state)
    return Expr(ops.APPLY, (first, DOUBLE_BAR, second), "KL")


def _parse_split_divergence_name(parser: Parser) -> Expr | None:
    """Parse KL[q || p], whose name the lexer has split into two letters."""
    if not parser.is_at("name", "name", "[") or parser.peek_token(1)[:4] != ("name", "L", "", 0):
        return None
    parser.position += 2
    if (divergence := _parse_divergence(parser, "D", "")) is None:
        parser.position -= 2
    return divergence


def _parse_entropy(parser: Parser, name: str, style: str) -> Expr | None:
    """Parse H(X) or H[q]. With several arguments it is an application in any case."""
    inner = parser.peek_token(1)
    is_one_name = parser.is_at("(", "name", ")") or parser.is_at("[", "name", "]")
    is_entropy = inner.value.isupper() or inner.value == "q" or (inner.value == "p" and "p" in parser.options.functions)
    if not is_one_name or name in parser.options.factors or not (is_entropy or parser.is_at("[")):
        return None
    parser.position += 3
    parser.record_usage(Usage.KNOWN_FUNCTION, name)
    return build_operator(name, (symbol(inner.value),))


def _record_subscripted_density(parser: Parser, name: str, style: str) -> None:
    """Record that the f_X of f_X(x) is no factor, and leave the bracket to the grammar of applications."""
    if parser.is_at("(", "name", ")") and parser.peek_token(1).value == name[-1].lower():
        parser.record_usage(Usage.APPLIED, name)


def _parse_correlation(parser: Parser, name: str, style: str) -> Expr | None:
    """Parse Corr(X, Y) as its definition."""
    if not parser.is_at("(") or get_separator_kinds(parser) != [","]:
        return None
    arguments = parse_arguments(parser)
    return call("Cov", *arguments) / call("sqrt", mul(*(call("Var", argument) for argument in arguments)))


def _is_density_argument(variable: Expr, body: Expr) -> bool:
    """Return whether `body` has `variable` as a whole argument of an application, as in p(x) or P(X = x)."""
    arguments = (argument for part in get_nodes(body) if part.op is ops.APPLY for argument in part.args)
    return any(variable in (argument.args if argument.op is ops.EQ else (argument,)) for argument in arguments)


def _parse_support_sum(parse_binder: Callable[[Parser], Expr | None], parser: Parser) -> Expr | None:
    """Call `parse_binder`, and accept omitted bounds if the body may be a density. Type inference confirms that."""
    if parser.is_at("big", "_", "{", "name", ","):
        _split_multiple_sum(parser)
    start = parser.position
    expr = parse_binder(parser)
    if expr and expr.op is ops.INTEGRAL and expr.args[3].op is ops.UNSTATED and not expr.args[2].args:
        is_whole_range = expr.args[2].name.lower() == expr.args[1].name.lower()  # as in ∫_Θ ... dθ
        expr = build_support_sum(ops.INTEGRAL, *expr.args[:2]) if is_whole_range else expr
    binder = next(filter(is_support_sum, get_nodes(expr)), None) if expr and parser.deferred_errors else None
    for head, opener, argument in (
        zip(*(parser.tokens[start + k : parser.position] for k in range(3)), strict=False) if binder else ()
    ):
        if head.value in _DENSITY_LETTERS and opener.kind == "(" and binder and argument.value == binder.args[1].name:
            parser.record_usage(Usage.APPLIED, head.value)
    if binder and _is_density_argument(binder.args[1], binder.args[0]):
        offset = get_offset(parser.tokens, start)
        parser.deferred_errors = [error for error in parser.deferred_errors if error.position != offset]
    return expr


def _split_multiple_sum(parser: Parser) -> None:
    """Rewrite the tokens of a sum over {x, y} as a sum over {x} of a sum over {y}."""
    if any(kind not in ("name", ",", "}") for kind in parser.get_level_kinds(parser.position + 3)):
        return
    sign, comma = parser.peek_token(), parser.peek_token(4)
    replacements = [Token("}"), sign._replace(lead=0, width=comma.width), Token("_"), Token("{")]
    parser.tokens[parser.position + 4 : parser.position + 5] = replacements


def _parse_multiple_integral(parser: Parser) -> Expr:
    parser.replace_token([Token("int"), *[Token("int", width=1)] * (int(parser.peek_token().value) - 1)])
    return parser.parse_factor()


GRAMMAR = Grammar(
    atoms={
        "big": partial(_parse_support_sum, series.GRAMMAR.atoms["big"]),
        "int": partial(_parse_support_sum, integrals.GRAMMAR.atoms["int"]),
        "multiint": _parse_multiple_integral,
        "func": _parse_subscripted_moment,
    },
    names={"E": _parse_subscripted_moment, "K": _parse_split_divergence_name},
    applications={
        **dict.fromkeys(("KL", "D", "D_KL", "D_kl"), _parse_divergence),
        **dict.fromkeys(("Corr", "corr", "Cor", "cor"), _parse_correlation),
        **{f"{letter}_{variable}": _record_subscripted_density for letter in "fpP" for variable in "UVWXYZ"},
        "H": _parse_entropy,
    },
)
