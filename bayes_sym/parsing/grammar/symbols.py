"""Names with their accents, subscripts and primes, and the meaning of a bracket after a name."""

from bayes_sym.core import ops
from bayes_sym.core.expr import Expr, symbol
from bayes_sym.core.names import append_subscript
from bayes_sym.core.traversal import walk
from bayes_sym.parsing.cursor import CONSTANTS, Usage
from bayes_sym.parsing.errors import UnsupportedNotation
from bayes_sym.parsing.grammar.brackets import get_separator_kinds, parse_arguments
from bayes_sym.parsing.grammar.derivatives import build_derivative_at
from bayes_sym.parsing.grammar.lookahead import split_word_token
from bayes_sym.parsing.grammar.precedence import Grammar, Parser
from bayes_sym.parsing.grammar.series import build_mean, get_default_length
from bayes_sym.parsing.grammar.subscripts import Subscript, format_label, parse_subscript

_SUFFIX_KINDS = frozenset(("_", "^", "'", "mark", "num", "(", "[", "{"))
_FUNCTION_LETTERS = frozenset("fghFGH")
_LENGTH_NAMES = ("n", "m", "N", "M", "K", "T")
_NO_SUBSCRIPT = Subscript("")


def _parse_name(parser: Parser) -> Expr:
    token = parser.tokens[parser.position]
    if (rule := parser.grammar.names.get(token.value)) and (operator := rule(parser)):
        return operator
    parser.position += 1
    if parser.tokens[parser.position].kind in _SUFFIX_KINDS:
        return parse_name_suffix(parser, token.value, token.style)
    return parser.create_bare_symbol(token.value)


def _parse_word(parser: Parser) -> Expr:
    """Parse a run of letters that may be prose. Before a bracket it may also name a function."""
    word, following = parser.peek_token().value, parser.peek_token(1)
    if following.kind in "([" and (word in parser.options.functions or (word[0].isupper() and not following.lead)):
        parser.position += 1
        return parse_name_suffix(parser, word, "upright")
    split_word_token(parser)
    return parser.parse_factor()


def _parse_accented(parser: Parser) -> Expr:
    accent = parser.consume_token().value
    start = parser.position
    if parser.is_at("name"):
        return parse_name_suffix(parser, parser.consume_token().value, "", (accent,))
    if parser.is_at("{", "name", "}") or parser.is_at("(", "name", ")"):
        parser.position += 3
        return parse_name_suffix(parser, parser.peek_token(-2).value, "", (accent,))
    operand = parser.parse_command_argument()
    base = operand.args[0] if operand.op is ops.POW and accent != "bar" else operand
    if base.op is ops.INDEX and accent != "bar":
        accented = base._replace(name=f"{accent}_{base.name}")
    elif base.op is ops.SYMBOL:
        accented = parse_name_suffix(parser, base.name, "", (accent,))
    elif accent == "bar":
        return build_mean(parser, operand)
    else:
        raise parser.create_error("an accent belongs on a symbol", start)
    return accented if base is operand else operand.with_args((accented, operand.args[1]))


def parse_name_suffix(parser: Parser, base: str, style: str, accents: tuple[str, ...] = ()) -> Expr:
    """Parse the accents, subscript, primes and arguments after the letter or word `base`, whose token has `style`."""
    subscript, primes = _NO_SUBSCRIPT, ""
    exponent = None
    while True:
        token = parser.tokens[parser.position]
        kind = token.kind
        if kind == "mark":
            accents = (parser.consume_token().value, *accents)
        elif kind == "'":
            primes += parser.consume_token().kind
        elif subscript.label:
            break
        elif kind == "_":
            parser.position += 1
            subscript = parse_subscript(parser)
        elif kind == "num" and not (token.lead or style == "command" or exponent) and token.value.isdigit():
            if token.value == "2" and not accents:
                parser.record_usage(Usage.BEFORE_DIGIT, base)
                if base in parser.options.squares:
                    exponent = parser.parse_number()
                    break
            subscript = Subscript(token.value, (parser.parse_number(),))
        elif kind == "[" and not (token.lead or token.style) and _is_at_bracket_index(parser, base, accents):
            indices = parse_arguments(parser)
            subscript = Subscript(format_label(indices), indices)
        elif kind != "^" or exponent is not None:
            break
        elif _is_at_superscript_index(parser):
            letter = parser.peek_token(3).value
            subscript = Subscript(letter, (symbol(letter),))
            parser.position += 6
        elif _is_exponent_before_subscript(parser):
            parser.position += 1
            exponent = parser.parse_script()
        else:
            break
    if accents == ("bar",) and "_" not in base and not primes and (not subscript.label or _is_length(subscript)):
        parser.record_usage(Usage.SEQUENCE, base)
        expr = Expr(ops.MEAN, subscript.indices or (get_default_length(parser, (base,)),), base)
    else:
        expr = _resolve_name(parser, "_".join((*accents, base)) + primes, style, subscript)
    return expr if exponent is None else Expr(ops.POW, (expr, exponent))


def _resolve_name(parser: Parser, name: str, style: str, subscript: Subscript) -> Expr:
    """Return `name` with `subscript` as a symbol, a sequence element, or a function of the bracket that follows."""
    label, indices = subscript
    if label:
        bound_names = parser.bound_names
        if bound_names and any(node.name in bound_names for index in indices for node in walk(index)):
            parser.record_usage(Usage.SEQUENCE, name)
        elif not indices or name not in parser.options.sequences:
            name, indices = append_subscript(name, label), ()
    following = parser.tokens[parser.position]
    is_before_bracket = following.kind in "([" or following[:2] == ("{", "set")
    rule = None if indices or name in parser.options.functions else parser.grammar.applications.get(name)
    if rule and (is_before_bracket or following.kind in "^{") and (known_call := rule(parser, name, style)):
        return known_call
    if is_before_bracket:
        if application := _parse_application(parser, name, style, indices):
            return application
    elif indices:
        parser.record_usage(Usage.BARE, name + "_")
    else:
        if following.kind == "^" and (name[0] in _FUNCTION_LETTERS or name in parser.options.functions):
            _reject_function_exponent(parser, name)
        return parser.create_bare_symbol(name)
    if name == "pi" and not indices:
        return parser.resolve_pi()
    return Expr(ops.INDEX, indices, name) if indices else CONSTANTS.get(name) or symbol(name)


def _reject_function_exponent(parser: Parser, name: str) -> None:
    """Defer an `UnsupportedNotation` error for f^{-1}(x), f^{(2)}(x) or f^2(x), whose exponent starts here."""
    if parser.peek_token(1).kind in "{(":
        distance = parser.find_closer(1) + 1 - parser.position
    else:
        distance = 3 if parser.peek_token(1).kind == "-" else 2
    if parser.peek_token(distance)[:4] != ("(", "", "", 0):
        return
    has_one_token = parser.peek_token(distance + 2).kind == ")"
    last_operand, closer = parser.peek_token(distance + 3), parser.peek_token(distance + 4)
    is_complement = last_operand[:2] == ("name", name) and closer.kind == ")"  # f^2(1 - f)
    is_likely_function = (name.partition("_")[0] in ("f", "F") and not is_complement) or has_one_token
    if name in parser.options.functions or (is_likely_function and not parser.options.matrices):
        message = f"an exponent on the function {name} is not supported; write {name}(x)^2, or * for a product"
        parser.deferred_errors.append(UnsupportedNotation(*parser.create_error(message).args))


def _parse_application(parser: Parser, name: str, style: str, indices: tuple[Expr, ...]) -> Expr | None:
    """Parse the bracket after `name` as the arguments of an arbitrary function. Return None if it is a factor."""
    key = name + "_" if indices else name
    unprimed_name = name.rstrip("'")
    functions = parser.options.functions
    if get_separator_kinds(parser) or (style == "upright" and name not in CONSTANTS):
        parser.record_usage(Usage.APPLIED, key)
    elif key not in functions and unprimed_name not in functions:
        _record_head(parser, name, key)
        return None
    arguments = parse_arguments(parser, allow_events=True)
    if indices:
        return Expr(ops.APPLY, (*indices, Expr(ops.BAR, name="_"), *arguments), name)
    if unprimed_name == name or len(arguments) > 1 or parser.options.primed_names:
        return Expr(ops.APPLY, arguments, name)
    parser.record_usage(Usage.APPLIED, unprimed_name)
    order = len(name) - len(unprimed_name)
    return build_derivative_at(lambda point: Expr(ops.APPLY, (point,), unprimed_name), order, arguments[0])


def _record_head(parser: Parser, name: str, key: str) -> None:
    """Record under `key` that `name` stands before a bracket, and whether it is likely to be a function."""
    first_kind = parser.peek_token(1).kind
    has_one_token = parser.peek_token(2).kind in ")]" and first_kind != "|"
    if name in CONSTANTS and not (has_one_token and name == "pi" and first_kind == "name"):
        return
    parser.record_usage(Usage.HEAD, key)
    if has_one_token or (name[0] in _FUNCTION_LETTERS and name[1:2] in "_'") or name == "P":
        parser.record_usage(Usage.LIKELY_FUNCTION, key)


def _is_length(subscript: Subscript) -> bool:
    """Return whether the subscript of a mean is its sample size, as in x̄_n, rather than a group, as in x̄_1."""
    indices = subscript.indices
    return len(indices) == 1 and (indices[0].op is ops.ADD or indices[0].name in _LENGTH_NAMES)


def _is_at_bracket_index(parser: Parser, name: str, accents: tuple[str, ...]) -> bool:
    """Return whether the square bracket after `name` holds an index rather than a factor."""
    options, is_at = parser.options, parser.is_at
    if name in options.functions or name in parser.grammar.applications or name in CONSTANTS:
        return False
    is_sequence = name in options.sequences and "bar" not in accents  # a mean is a scalar
    if is_sequence and not (parser.is_latex or name in options.factors):
        return True
    first = parser.peek_token(1)
    if is_at("[", "num", "]") or is_at("[", "name", ",", "name", "]") or is_at("[", "name", "]"):
        return not first.value.isupper() or is_sequence
    is_shifted = is_at("[", "name", "+", "num", "]") or is_at("[", "name", "-", "num", "]")
    if is_shifted and (first.value in "ij" or is_sequence):
        return True
    if parser.is_latex or name in parser.bound_names:
        return False
    tokens, indices = parser.tokens, parser.get_level_indices(parser.position + 1)
    return any(tokens[index].value in parser.bound_names and tokens[index - 1].kind != "_" for index in indices)


def _is_at_superscript_index(parser: Parser) -> bool:
    """Return whether the ^{(i)} of x^{(i)} starts here. With the variable of a sum, it may also be an exponent."""
    if parser.tokens[parser.position + 2].kind != "(" or not parser.is_at("^", "{", "(", "name", ")", "}"):
        return False
    letter = parser.peek_token(3).value
    if letter in ("i", "j"):
        return True
    is_known = parser.peek_token(-1).value in ("e", "psi")  # e^{(k)} is a power, and ψ^{(k)} a derivative
    return letter in parser.bound_names and not is_known and not parser.choose_variant("superscript", has_rule=False)


def _is_exponent_before_subscript(parser: Parser) -> bool:
    """Return whether the subscript after this exponent is the base's: true in σ^2_0, false in plain-text θ^x_i."""
    first_kind = parser.peek_token(1).kind
    if first_kind == "{":
        return "}_" in parser.text and parser.get_kind_after_brackets(1) == "_"
    return parser.peek_token(2).kind == "_" and (first_kind == "num" or (first_kind == "name" and parser.is_latex))


GRAMMAR = Grammar(atoms={"name": _parse_name, "accent": _parse_accented, "word": _parse_word})
