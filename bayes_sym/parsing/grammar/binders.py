"""The parts that operators with a variable share: the variable, the bounds and the plain-text call form."""

from bayes_sym.core import ops
from bayes_sym.core.expr import INFINITY, ZERO, Expr, symbol
from bayes_sym.parsing.grammar.brackets import parse_arguments
from bayes_sym.parsing.grammar.precedence import Parser

_NAME_SUFFIX_KINDS = ("_", "'", "mark")


def parse_bound_variable(parser: Parser, *, allow_element: bool = False) -> Expr:
    """Parse the variable under an operator or after a d. It may have a subscript, but is never applied."""
    start = parser.position
    if parser.is_at("label") or (parser.is_at("name") and parser.peek_token(1).kind not in _NAME_SUFFIX_KINDS):
        return symbol(parser.consume_token().value)
    if parser.peek_token().kind not in ("name", "accent", "{"):
        parser.raise_expected("a variable")
    later_indices = parser.get_level_indices(start)[1:]
    stop = next((index for index in later_indices if _is_variable_terminator(parser, index)), None)
    if stop is None:
        raise parser.create_error("this variable is unfinished: its subscript or its letter is missing", start)
    terminator = parser.tokens[stop]
    sentinel = parser.tokens[stop] = terminator._replace(kind="end")  # stops `parse_factor`
    variable = parser.parse_factor()
    parser.tokens[parser.tokens.index(sentinel, parser.position)] = terminator
    if variable.op is not ops.SYMBOL and not (allow_element and variable.op is ops.INDEX):
        raise parser.create_error("this cannot be a variable", start)
    return variable


def _is_variable_terminator(parser: Parser, index: int) -> bool:
    kind = parser.tokens[index].kind
    return kind == "end" or (kind not in _NAME_SUFFIX_KINDS and parser.tokens[index - 1].kind not in ("_", "accent"))


def parse_call_form(parser: Parser, arity: int) -> tuple[Expr, ...] | None:
    """Parse the `arity` arguments of `operator(body, variable, ...)`. Return None if that form does not start here."""
    if not parser.is_at("("):
        return None
    start = parser.position
    commas = [index for index in parser.get_level_indices(start + 1) if parser.tokens[index].kind == ","]
    if not commas:
        return None
    variable_tokens = parser.tokens[commas[0] + 1 : commas[1] if len(commas) > 1 else commas[0] + 3]
    outer_names = parser.bind_names(*[token.value for token in variable_tokens if token.kind == "name"][:1])
    arguments = parse_arguments(parser)
    parser.bound_names = outer_names
    if arity == 4 and len(arguments) == 2 and arguments[1].op is ops.TUPLE:
        arguments = (arguments[0], *arguments[1].args)
    if len(arguments) != arity or any(argument.op is ops.BAR for argument in arguments):
        raise parser.create_error("expected the body, the variable" + (" and its range" if arity > 2 else ""), start)
    variables = arguments[1].args if arguments[1].op is ops.TUPLE and arity == 2 else arguments[1:2]
    if any(variable.op is not ops.SYMBOL for variable in variables):
        raise parser.create_error("the second argument is the variable", commas[0] + 1)
    return arguments


def parse_bounds(parser: Parser) -> tuple[Expr | None, Expr | None]:
    """Parse the scripts of an integral or an evaluation bar. Return the lower and upper bound, None if omitted."""
    lower = upper = None
    while parser.peek_token().kind in "_^":
        is_subscript = parser.consume_token().kind == "_"
        if is_subscript and (parser.is_at("set") or parser.is_at("{", "set")):
            stop = parser.find_closer() + 1 if parser.is_at("{") else parser.position + 1
            is_positive = "+" in parser.get_source(parser.position, stop)
            parser.position = stop
            return ZERO if is_positive else -INFINITY, INFINITY
        bound = parse_arguments(parser)[-1] if parser.is_at("{", "name", "rel") else parser.parse_script()
        lower, upper = (bound, upper) if is_subscript else (lower, bound)
    if upper is None and lower is not None and lower.op is ops.INTERVAL:
        return lower.args[0], lower.args[1]
    return lower, upper.args[1] if upper and upper.op is ops.EQ else upper
