"""Letters that name a function of the registry, unless the problem uses them as symbols: Γ, B, C, E, I, V, ψ, Φ."""

from math import factorial

from bayes_sym.core import ops
from bayes_sym.core.expr import Expr, call, get_rational_value
from bayes_sym.parsing.cursor import Usage
from bayes_sym.parsing.grammar.brackets import get_separator_kinds, parse_arguments
from bayes_sym.parsing.grammar.derivatives import build_derivative_at
from bayes_sym.parsing.grammar.functions import build_call, parse_indicator
from bayes_sym.parsing.grammar.precedence import Grammar, Parser, build_product

# For each letter, the function that it names, by argument count.
_FUNCTIONS_BY_LETTER: dict[str, dict[int, str]] = {
    "Gamma": {1: "gamma", 2: "uppergamma"},
    "gamma": {1: "gamma", 2: "lowergamma"},
    "B": {2: "beta"},
    "beta": {2: "beta"},
    "Beta": {2: "beta"},
    "C": {2: "binomial"},
    "psi": {1: "digamma", 2: "polygamma"},
    "Psi": {1: "digamma"},
    "psi_0": {1: "digamma"},
    "psi_1": {1: "trigamma"},
    "psi'": {1: "trigamma"},
    "Phi": {1: "Phi"},
    "E": {1: "E"},
    "V": {1: "Var"},
    "I": {},
    "Gamma'": {},
    "zeta": {},
}
_RANDOM_LETTERS = ("X", "Y", "Z")


def _parse_letter_call(parser: Parser, name: str, style: str) -> Expr | None:
    """Parse the call that follows the letter `name`. Return None if it is no known function here."""
    start = parser.position - 1
    if parser.is_at("^"):
        return _parse_call_with_exponent(parser, name, start)
    if parser.peek_token()[:2] == ("{", "") and not (name == "Gamma" and parser.peek_token(1).kind == "("):
        return None
    separators = get_separator_kinds(parser)
    if name == "V" and not _encloses_random_variable(parser):
        return None
    if name == "I" and separators == [";", ","]:
        return _parse_regularized_beta(parser)
    if name == "I":
        return parse_indicator(parser) if separators in (["rel"], ["rel", "rel"], ["in"]) else None
    if name == "B" and separators == [";", ","]:
        point, semicolon, a, b = parse_arguments(parser)
        is_density = "cal" in parser.get_source(start, start + 1)
        return Expr(ops.APPLY, (point, semicolon, a, b), "Beta") if is_density else call("incbeta", point, a, b)
    if set(separators) - {","} or (name == "gamma" and style == "command" and not separators):
        return None
    is_certain = separators or name.startswith("Gamma") or style == "upright" or (name == "E" and parser.is_at("["))
    if not is_certain:
        if name in parser.options.factors:
            return None
        parser.record_usage(Usage.KNOWN_FUNCTION, name)
    if name == "zeta":
        if parser.is_at("(", "num", ")") and parser.peek_token(1).value in map(str, range(2, 21)):
            order = parser.parse_group().p - 1
            return call("polygamma", order, 1) / ((-1) ** (order + 1) * factorial(order))
        parser.defer_error("the zeta function is supported only at the integers from 2 to 20", start)
    if name == "Gamma'" and not separators:
        return build_derivative_at(lambda x: call("gamma", x), 1, parser.parse_group())
    function = _FUNCTIONS_BY_LETTER[name].get(len(separators) + 1)
    return build_call(parser, function, parse_arguments(parser), start) if function else None


def _encloses_random_variable(parser: Parser) -> bool:
    """Return whether the bracket that starts here holds X, Y, Z or an estimator, in a problem without matrices."""
    tokens = parser.tokens[parser.position : parser.find_closer()]
    return not parser.options.matrices and any(token.value in (*_RANDOM_LETTERS, "hat") for token in tokens)


def _parse_regularized_beta(parser: Parser) -> Expr | None:
    """Parse the arguments of I(x; a, b). Return None for I(X; Y, Z) or I(x; y, z), which is a mutual information."""
    names = [token.value for token in parser.tokens[parser.position : parser.find_closer()] if token.kind == "name"]
    if any(name[0].isupper() for name in names) or not {"x", "y", "z"}.isdisjoint(names[1:]):
        return None
    point, _, a, b = parse_arguments(parser)
    return call("betainc", point, a, b)


def _parse_subscripted_beta(parser: Parser) -> Expr | None:
    """Parse I_{1-x}(a, b) or I_{0.5}(a, b). A subscript that is one name is left to type inference."""
    if not parser.is_at("name", "_", "{") or parser.get_kind_after_brackets(2) != "(":
        return None
    subscript = parser.tokens[parser.position + 3 : parser.find_closer(2)]
    is_point = any(token.kind in ("-", "/", "frac") or "." in token.value for token in subscript)
    if not is_point or parser.get_level_kinds(parser.find_closer(2) + 2).count(",") != 1:
        return None
    start = parser.position
    parser.position += 2
    point = parser.parse_group()
    return build_call(parser, "betainc", (point, *parse_arguments(parser)), start)


def is_unary_function_letter(name: str) -> bool:
    """Return whether `name`, such as Phi or psi, denotes a known function when it has one argument."""
    return name != "V" and 1 in _FUNCTIONS_BY_LETTER.get(name, ())


def _parse_call_with_exponent(parser: Parser, name: str, start: int) -> Expr | None:
    """Parse the rest of Γ²(a), Φ⁻¹(p) or ψ^{(1)}(a)."""
    if name not in ("Gamma", "Phi", "psi", "E") or name in parser.options.factors:
        return None
    first_kind = parser.peek_token(1).kind
    if first_kind in "{(":
        kind_after_exponent = parser.get_kind_after_brackets(1)
    else:
        kind_after_exponent = parser.peek_token(3 if first_kind == "-" else 2).kind
    if kind_after_exponent not in "([":
        return None
    parser.record_usage(Usage.KNOWN_FUNCTION, name)
    is_order = name == "psi" and parser.is_at("^", "{", "(")
    parser.position += 1
    exponent = parser.parse_script()
    arguments = parse_arguments(parser)
    if is_order:
        return build_call(parser, "polygamma", (exponent, *arguments), start)
    if name == "Phi" and get_rational_value(exponent) == -1:
        return build_call(parser, "probit", arguments, start)
    return Expr(ops.POW, (build_call(parser, _FUNCTIONS_BY_LETTER[name][1], arguments, start), exponent))


def _parse_unbracketed_expectation(parser: Parser) -> Expr | None:
    """Parse \\mathbb{E} X, and with a plain E also EX^2 and E|X|."""
    following = parser.peek_token(1)
    is_absolute = following.kind == "|" or following[:2] == ("open", "abs")
    if parser.peek_token().style:
        if not is_absolute and following.kind not in ("name", "accent"):
            return None
    elif parser.peek_token(1 + is_absolute).value in _RANDOM_LETTERS and "E" not in parser.options.factors:
        parser.record_usage(Usage.KNOWN_FUNCTION, "E")
    else:
        return None
    if is_absolute and parser.get_level_kinds(parser.position).count("|") % 2:
        return None  # the bar separates a condition, as in P(E | X)
    parser.position += 1
    factors = [parser.parse_factor()]
    while parser.peek_token().value != "E" and parser.is_at_juxtaposed_factor():
        factors.append(parser.parse_factor())
    return call("E", build_product(factors))


def _parse_infix_binomial(parser: Parser) -> Expr | None:
    """Parse nCk or nCr(n, k)."""
    letter, size = parser.peek_token(1), parser.peek_token(2)
    if letter.value != "C" or size.kind not in ("name", "num") or letter.lead != size.lead:
        return None
    start, total = parser.position, parser.peek_token()
    parser.position += 2
    size_expr = parser.parse_command_argument()
    if size.value in "rk" and parser.is_at("(") and get_separator_kinds(parser) == [","]:
        parser.usages.discard((Usage.BARE, size.value))
        return build_call(parser, "binomial", parse_arguments(parser), start)
    return call("binomial", parser.create_bare_symbol(total.value), size_expr)


def _parse_prescripted_binomial(parser: Parser) -> Expr | None:
    """Parse {}^nC_k or {}_nC_k, after the empty braces."""
    start = parser.position
    if parser.peek_token(1).kind not in ("{", "name", "num"):
        return None
    parser.position += 1
    total = parser.parse_command_argument()
    if parser.peek_token().value != "C" or parser.peek_token(1).kind != "_":
        parser.position = start
        return None
    parser.position += 2
    return call("binomial", total, parser.parse_command_argument())


GRAMMAR = Grammar(
    prefixes=dict.fromkeys("^_", _parse_prescripted_binomial),
    names={
        "E": _parse_unbracketed_expectation,
        "I": _parse_subscripted_beta,
        **dict.fromkeys("nN", _parse_infix_binomial),
    },
    applications=dict.fromkeys(_FUNCTIONS_BY_LETTER, _parse_letter_call),
)
