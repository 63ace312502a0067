"""Statements of the form `x ~ Family(...)`."""

import re

from bayes_sym.core import ops
from bayes_sym.core.expr import Expr, node, symbol
from bayes_sym.core.names import GREEK
from bayes_sym.parsing.grammar.precedence import Grammar, Parser
from bayes_sym.parsing.lexer import get_offset

_PARAMETER_TERMINATORS = ("rel", ",", ";", ")", "]", "}", "close", "end")


def _parse_distribution_statement(parser: Parser) -> Expr | None:
    """Parse `x ~ Family(...)`, or a lone `Family(...)` if the options expect a distribution."""
    text = parser.text
    if ("~" in text or "sim" in text or "∼" in text) and "~" in parser.get_level_kinds(parser.position):
        return _parse_distributed_as(parser)
    family = _find_family_name(parser) if parser.options.distribution else None
    if family and parser.get_kind_after_brackets(family[1] - parser.position) == "end":
        return _parse_distribution(parser)
    return None


def _parse_distributed_as(parser: Parser) -> Expr:
    variable = parser.parse_sum()
    conditions: list[Expr] = []
    while parser.peek_token().kind in ("|", "given", ","):
        separator = parser.consume_token()
        operand = parser.parse_relation(parser.parse_sum())
        if separator.kind == "," and not conditions:
            variable = Expr(ops.TUPLE, (*(variable.args if variable.op is ops.TUPLE else (variable,)), operand))
        else:
            conditions.append(operand)
    parser.expect_token("~")
    parser.ambiguous_words.clear()  # the word in `theta | data` only labels the condition
    return Expr(ops.DISTRIBUTED_AS, (variable, _parse_distribution(parser), *conditions))


def _normalize_spelling(source: str) -> str:
    """Return `source` without fonts, braces and spacing, and with each Greek letter as its ASCII name."""
    text = re.sub(r"\\(?:math[a-z]+|text[a-z]*|operatorname|rm|cal)(?![a-z])|\\[,;! ]|[\\{}\s$-]", "", source)
    for name, letter in () if text.isascii() else GREEK.items():
        text = text.replace(letter, name)
    return text.replace("²", "^2").replace("**", "^").replace("𝒩", "N")


def _find_family_name(parser: Parser) -> tuple[str, int] | None:
    """Return the family name that starts here and the index of its opening bracket, or None."""
    start = parser.position
    opener_index = next(
        (index for index in parser.get_level_indices(start) if parser.tokens[index].kind in "(["), start
    )
    name = _normalize_spelling(parser.get_source(start, opener_index))
    return (name, opener_index) if re.fullmatch(r"[A-Za-z][A-Za-z_]*(\^?2)?", name) else None


def _parse_subscripted_family(parser: Parser) -> Expr | None:
    """Parse t_n, χ²_n or χ_n², if it ends the text."""
    pattern = r"(?:(?P<student>t)_|chi\^2_|chi_(?=.*\^2$)).*"
    source = _normalize_spelling(parser.text[get_offset(parser.tokens, parser.position) :])
    if not (match := re.fullmatch(pattern, source)) or "(" in parser.get_level_kinds(parser.position):
        return None
    parser.position += 1
    if parser.accept_token("^"):
        parser.parse_script()
    parser.expect_token("_")
    degrees = parser.parse_command_argument() if parser.is_latex or parser.is_at("{") else parser.parse_script()
    if source.startswith("chi_") and parser.accept_token("^"):
        parser.parse_script()
    return Expr(ops.DISTRIBUTION, (degrees,), "StudentT" if match["student"] else "ChiSquared")


def _parse_distribution(parser: Parser) -> Expr:
    if distribution := _parse_subscripted_family(parser):
        return distribution
    family = _find_family_name(parser)
    if family is None:
        raise parser.create_error("expected a distribution, such as Beta(a, b)")
    name, opener_index = family
    parser.position = opener_index + 1
    parser.depth += 1
    _skip_density_argument(parser)
    parameters = [_parse_parameter(parser)]
    while parser.accept_token(",") or parser.accept_token(";"):
        parameters.append(_parse_parameter(parser))
    if parser.peek_token().kind not in ")]":
        parser.raise_expected("')' to close the parameters")
    parser.position += 1
    parser.depth -= 1
    return Expr(ops.DISTRIBUTION, tuple(parameters), name)


def _skip_density_argument(parser: Parser) -> None:
    """Advance past the `θ;` of Beta(θ; a, b) or the `x |` of N(x | m, v), if there is one."""
    indices, kinds = parser.get_level_indices(parser.position), parser.get_level_kinds(parser.position)
    starts_with_variable = (parser.is_at("name") and "," in kinds) or parser.peek_token().value in ("x", "y", "theta")
    for separator, is_present in (("|", kinds.count("|") == 1), ("given", True), (";", starts_with_variable)):
        if is_present and separator in kinds:
            parser.position = indices[kinds.index(separator)] + 1
            return


def _parse_parameter(parser: Parser) -> Expr:
    """Parse a positional parameter, or a named one such as `rate = b`."""
    if "=" not in parser.text:
        return parser.parse_sum()
    start = parser.position
    stop = next(
        index for index in parser.get_level_indices(start) if parser.tokens[index].kind in _PARAMETER_TERMINATORS
    )
    if parser.tokens[stop][:2] != ("rel", "="):
        return parser.parse_sum()
    name = _normalize_spelling(parser.get_source(start, stop))
    if not re.fullmatch(r"[A-Za-z][A-Za-z0-9_]*(\^2)?", name):
        parser.raise_expected("the name of a parameter")
    parser.position = stop + 1
    label = symbol(name.removesuffix("^2"))
    return node(ops.EQ, label**2 if name.endswith("^2") else label, parser.parse_sum())


def _parse_information(parser: Parser, name: str, style: str) -> Expr | None:
    """Parse the rest of KL(N(a, 1) || N(b, 1)) or H[Gamma(a, b)], whose arguments are named distributions."""
    if parser.peek_token().kind not in ("(", "["):
        return None
    start = parser.position
    parser.position += 1
    arguments = [_parse_known_distribution(parser)]
    if name != "H" and arguments[0] and parser.peek_token().kind in ("given", "|", ","):
        parser.position += 1 + parser.is_at("|", "|")
        arguments += [Expr(ops.BAR, name="||"), _parse_known_distribution(parser)]
    if all(arguments) and len(arguments) == (1 if name == "H" else 3) and parser.peek_token().kind in (")", "]"):
        parser.position += 1
        return Expr(ops.APPLY, tuple(filter(None, arguments)), "H" if name == "H" else "KL")
    parser.position = start
    return None


def _parse_known_distribution(parser: Parser) -> Expr | None:
    from bayes_sym.distributions import find_family

    family = _find_family_name(parser)
    is_known = family and find_family(family[0]) and (len(family[0]) > 1 or family[0] in "NU")
    return _parse_distribution(parser) if is_known else None


GRAMMAR = Grammar(
    statements={"distribution": _parse_distribution_statement},
    applications=dict.fromkeys(("KL", "D", "D_KL", "D_kl", "H"), _parse_information),
)
