"""Sums, products and means over an explicit or implicit range."""

from collections.abc import Container, Iterable

from bayes_sym.core import ops
from bayes_sym.core.expr import INFINITY, ONE, Expr, node, symbol
from bayes_sym.core.names import split_name
from bayes_sym.core.substitution import create_fresh_symbol, substitute
from bayes_sym.core.traversal import get_free_symbols, walk
from bayes_sym.parsing.cursor import Usage
from bayes_sym.parsing.grammar.binders import parse_bound_variable, parse_call_form
from bayes_sym.parsing.grammar.brackets import parse_arguments
from bayes_sym.parsing.grammar.precedence import Grammar, Parser
from bayes_sym.parsing.lexer import Token

_DATA_LETTERS = frozenset("xyzXYZ")  # beside these, μ in mean((x - μ)^2) is no sequence
UNSTATED = Expr(ops.UNSTATED)  # an omitted bound; the parse result has a deferred error for it


def get_default_length(parser: Parser, sequences: Container[str] = ()) -> Expr:
    """Return the length of `sequences` or else the sample size, and record that the formula relies on it."""
    parser.record_usage(Usage.IMPLICIT_LENGTH)
    lengths = {length for name, length in parser.options.lengths if name in sequences}
    return lengths.pop() if len(lengths) == 1 else parser.options.sample_size


def _parse_series(parser: Parser) -> Expr:
    start = parser.position
    token = parser.consume_token()
    op = ops.Op(token.value)
    if arguments := parse_call_form(parser, 4):
        parser.record_usage(Usage.SUM_VARIABLE, arguments[1].name)
        if any(part.op in (ops.INDEX, ops.MEAN) for part in walk(arguments[0])):
            _record_length(parser, *arguments[2:])
        return Expr(op, arguments)
    variable, lower, upper = _parse_range(parser)
    is_bare = variable is None
    variable = variable or _infer_index_variable(parser)
    outer_names = parser.bind_names(variable.name)
    is_plain_word = is_bare and parser.is_at("(") and not token.style and parser.get_source(start, start + 1).isascii()
    is_call = is_plain_word and _is_body_only_bracket(parser)
    body_start = parser.position
    body = parser.parse_group() if is_call else _parse_body(parser, op, variable)
    starts_with_bracket = parser.tokens[body_start].kind in "(["
    is_bracketed = starts_with_bracket and parser.get_level_indices(body_start + 1)[-1] + 1 == parser.position
    parser.bound_names = outer_names
    parser.record_usage(Usage.SUM_VARIABLE, variable.name)
    if is_bare and variable.name not in get_free_symbols(body):
        body = _index_sequences(body, variable, parser.options.sequences)
    if lower is not None and upper is not None:
        _record_length(parser, lower, upper)
    else:
        elements = [part for part in walk(body) if part.op is ops.INDEX and variable.name in get_free_symbols(part)]
        length = get_default_length(parser, [part.name for part in elements if len(part.args) == 1])
        if (elements and (lower is None or lower.op is not ops.UNSTATED)) or (upper is not None and not is_bare):
            lower, upper = lower or ONE, upper or (symbol("N") if variable == length else length)
        else:
            parser.defer_error(f"say what this {'sum' if op == ops.SUM else 'product'} runs over", start)
            lower, upper = lower or UNSTATED, upper or UNSTATED
    series = Expr(op, (body, variable, lower, upper))
    return series if is_call or is_bracketed else _limit_scope(parser, series)


def _record_length(parser: Parser, lower: Expr, upper: Expr) -> None:
    if lower == ONE:
        parser.record_usage(Usage.SUM_LENGTH, upper.name if upper.op is ops.SYMBOL else "")


def _parse_letter_series(parser: Parser) -> Expr | None:
    """Parse a sum or product that is written with the Greek letter Σ or Π. Return None where that is a symbol."""
    token = parser.peek_token()
    has_range = parser.is_at("name", "_", "{", "name", "rel") or parser.is_at("name", "_", "name", "name")
    has_operand = not token.style and parser.peek_token(1).kind in ("name", "(", "func", "_")
    if not (has_range or has_operand or parser.is_at("name", "name", "_")):
        return None
    parser.replace_token([Token("big", ops.SUM if token.value == "Sigma" else ops.PRODUCT, "command")])
    return parser.grammar.atoms["big"](parser)


def _parse_body(parser: Parser, op: ops.Op, variable: Expr) -> Expr:
    """Parse up to the next + or −. It is ambiguous if a later term has `variable`, or a product has a · in it."""
    if op == ops.SUM:
        return parser.parse_sum(lambda: _is_in_next_term(parser, variable) and parser.choose_variant("reach"))
    dot_index = next((index for index in _get_term_indices(parser) if parser.tokens[index].kind == "*"), None)
    if dot_index is None or not parser.choose_variant("dot"):
        return parser.parse_term()
    dot = parser.tokens[dot_index]
    sentinel = parser.tokens[dot_index] = dot._replace(kind="rel", value="*")  # stops `parse_term`
    body = parser.parse_term()
    parser.tokens[parser.tokens.index(sentinel)] = dot
    return body


def _get_term_indices(parser: Parser) -> list[int]:
    """Return the indices of the top-level tokens of the term that starts here, and of the token that ends it."""
    indices = []
    for index in parser.get_level_indices(parser.position):
        indices.append(index)
        if index > parser.position and parser.tokens[index].kind in ("+", "-", "rel", ",", "big"):
            break
    return indices


def _is_in_next_term(parser: Parser, variable: Expr) -> bool:
    tokens = parser.tokens[parser.position : _get_term_indices(parser)[-1]]
    return all(token.kind != "big" for token in tokens) and any(token.value == variable.name for token in tokens)


def _is_body_only_bracket(parser: Parser) -> bool:
    """Return whether the body ends with its bracket: true for sum(x_i)^2, false for sum(x_i - m)^2."""
    if parser.get_kind_after_brackets() not in "^(":
        return True
    has_terms = any(kind in "+-" for kind in parser.get_level_kinds(parser.position + 1)[1:])
    return parser.choose_variant("sum") == has_terms


def _parse_range(parser: Parser) -> tuple[Expr | None, Expr | None, Expr | None]:
    """Parse the scripts of a series. Return the variable and the two bounds, each None if omitted."""
    variable = lower = upper = None
    while parser.peek_token().kind in "_^":
        if upper is None and parser.accept_token("^"):
            upper = parser.parse_script()
            continue
        if variable is not None:
            parser.raise_expected("the summand")
        parser.expect_token("_", "the lower limit")
        closer = {"{": "}", "(": ")"}.get(parser.peek_token().kind)
        parser.position += bool(closer)
        if parser.is_at("num"):
            lower = parser.parse_number()
            variable = _infer_index_variable(parser)
        elif closer and parser.peek_token(1)[:2] == ("rel", "!="):
            parser.raise_expected("a range such as i=1")
        else:
            variable = parse_bound_variable(parser)
            lower, upper = _parse_index_condition(parser, bool(closer), upper)
        if closer and lower is not None and parser.peek_token()[:2] == ("rel", "<="):
            parser.position += 1
            variable = parse_bound_variable(parser)
            is_inclusive = parser.expect_token("rel").value == "<="
            upper = parser.parse_sum() if is_inclusive else parser.parse_sum() - 1
        if closer:
            parser.expect_token(closer)
    return variable, lower, upper


def _parse_index_condition(parser: Parser, is_bracketed: bool, upper: Expr | None) -> tuple[Expr | None, Expr | None]:
    """Parse the `= 1`, `= 1, ..., n`, `>= 0` or `in S` after the variable of a series. Return the two bounds."""
    sign = parser.peek_token()
    if sign[:2] == ("rel", "="):
        parser.position += 1
        is_expression = is_bracketed and parser.peek_token(1).kind != "dots"
        lower = parser.parse_sum(lambda: True) if is_expression else parser.parse_script()
        if is_bracketed and parser.peek_token().kind in (",", "dots"):
            parser.accept_token(",")
            parser.expect_token("dots", "'...'")
            parser.accept_token(",")
            upper = parser.parse_sum()
        return lower, upper
    if is_bracketed and sign[:2] == ("rel", ">="):
        parser.position += 1
        return parser.parse_sum(), upper or INFINITY
    if is_bracketed and sign.kind == "in":
        start, parser.position = parser.position + 1, parser.find_closer(-1)
        return UNSTATED._replace(name=parser.get_source(start, parser.position)), upper
    return None, upper


def _infer_index_variable(parser: Parser) -> Expr:
    """Return the variable of a bare sum: the most conventional letter among the subscripts that follow."""
    letters: list[str] = []
    bound_letters: list[str] = []
    for index in range(parser.position, parser.find_closer(-1)):
        if parser.tokens[index].kind in "_[":
            token = parser.tokens[index + 1 + (parser.tokens[index + 1].kind in "{(")]
            if token.kind == "name":
                (bound_letters if token.value in parser.bound_names else letters).append(token.value)
    candidates = [letter for group in ("ijk", "lt", "n") for letter in letters if letter in group]
    if not letters and parser.peek_token(-1).kind == "big" and parser.peek_token(-2).kind != "big":
        candidates += bound_letters  # the second sum of Σx_i / Σy_i lies in the body of the first
    candidates += [letter for letter in "ijkl" if letter not in parser.bound_names]
    return symbol(candidates[0] if candidates else "i")


def _index_sequences(body: Expr, variable: Expr, names: Iterable[str]) -> Expr:
    """Replace each symbol of `names` in `body` by its element at `variable`."""
    return substitute(body, {name: Expr(ops.INDEX, (variable,), name) for name in names})


def _limit_scope(parser: Parser, series: Expr) -> Expr:
    """Move a trailing sum or product that does not depend on the variable of `series` out of its body."""
    body, variable, *bounds = series.args

    def is_constant(operand: Expr) -> bool:
        return variable.name not in get_free_symbols(operand)

    def is_outside_scope(operand: Expr) -> bool:
        return operand.op in (ops.SUM, ops.PRODUCT) or (series.op is ops.PRODUCT and parser.choose_variant("product"))

    if body.op is ops.DIV:
        numerator, denominator = body.args
        if is_constant(denominator) and not is_constant(numerator) and is_outside_scope(denominator):
            return body.with_args((_limit_scope(parser, series.with_args((numerator, variable, *bounds))), denominator))
    if body.op is ops.MUL:
        default_index = 0 if series.op is ops.PRODUCT else len(body.args)
        last = max((index for index, factor in enumerate(body.args) if not is_constant(factor)), default=default_index)
        trailing = body.args[last + 1 :]
        if trailing and is_outside_scope(trailing[0]):
            inner_body = body.args[0] if last == 0 else body.with_args(body.args[: last + 1])
            return body.with_args((series.with_args((inner_body, variable, *bounds)), *trailing))
    return series


def parse_mean_call(parser: Parser) -> Expr:
    """Parse the arguments of mean(x), mean(x_i^2) or mean(x, N)."""
    if not parser.is_at("("):
        parser.raise_expected("'(' after mean")
    start = parser.position
    outer_names = parser.bind_names(_infer_index_variable(parser).name)
    body, *lengths = parse_arguments(parser)
    parser.bound_names = outer_names
    if not lengths:
        return build_mean(parser, body)
    if len(lengths) > 1 or body.op is not ops.SYMBOL:
        raise parser.create_error("mean takes a sequence and optionally its length, as in mean(x, N)", start)
    parser.record_usage(Usage.SEQUENCE, body.name)
    return Expr(ops.MEAN, (lengths[0],), body.name)


def build_mean(parser: Parser, body: Expr) -> Expr:
    """Return the sample mean of `body`, which is x, x_i, or an expression such as x² or xy."""
    length = get_default_length(parser, [part.name for part in walk(body)])
    elements = [part for part in walk(body) if part.op is ops.INDEX]
    variable = elements[0].args[0] if elements else create_fresh_symbol("i", body)
    if not elements:
        names = {name for name in get_free_symbols(body) if not split_name(name).subscript}
        names = names & (parser.options.sequences | _DATA_LETTERS) or names
        parser.usages.update((Usage.SEQUENCE, name) for name in names)
        body = _index_sequences(body, variable, names)
    if variable.op is not ops.SYMBOL or variable.name not in get_free_symbols(body):
        raise parser.create_error("a mean is taken of a sequence", parser.position - 1)
    if body.op is ops.INDEX:
        return Expr(ops.MEAN, (length,), body.name)
    return node(ops.SUM, body, variable, 1, length) / length


GRAMMAR = Grammar(atoms={"big": _parse_series}, names=dict.fromkeys(("Sigma", "Pi"), _parse_letter_series))
