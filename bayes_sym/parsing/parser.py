"""Assemble the grammar from its modules, and run one pass over one formula."""

from collections.abc import Callable
from functools import lru_cache

from bayes_sym.core.expr import Expr, ExpressionError
from bayes_sym.parsing.cursor import ParseOptions, ParseResult, Usage
from bayes_sym.parsing.grammar import (
    arithmetic,
    brackets,
    combinatorics,
    delimiters,
    densities,
    derivatives,
    distributions,
    ellipsis,
    evaluation,
    events,
    function_letters,
    functions,
    index_sets,
    integrals,
    limits,
    literals,
    piecewise,
    relations,
    series,
    symbols,
)
from bayes_sym.parsing.grammar.precedence import Grammar, Parser, merge_grammars

MAX_TREE_HEIGHT = 150

# Where two modules have a rule for the same key, the later one is tried first, and may decline by returning None.
GRAMMAR = merge_grammars(
    arithmetic.GRAMMAR,
    brackets.GRAMMAR,
    delimiters.GRAMMAR,
    symbols.GRAMMAR,
    functions.GRAMMAR,
    function_letters.GRAMMAR,
    ellipsis.GRAMMAR,
    series.GRAMMAR,
    integrals.GRAMMAR,
    densities.GRAMMAR,
    events.GRAMMAR,
    index_sets.GRAMMAR,
    derivatives.GRAMMAR,
    limits.GRAMMAR,
    evaluation.GRAMMAR,
    combinatorics.GRAMMAR,
    piecewise.GRAMMAR,
    relations.GRAMMAR,
    distributions.GRAMMAR,
)


@lru_cache(maxsize=2048)
def parse(text: str, options: ParseOptions) -> ParseResult:
    """Parse `text` under `options`. `read_problem` computes the options, and raises the deferred errors."""
    has_comma = "," in text
    parser_class: Callable[[str, ParseOptions, Grammar], Parser] = Parser
    if options.matrices:
        from bayes_sym.parsing.matrices.grammar import MatrixParser

        parser_class = MatrixParser
    parser = parser_class(
        literals.normalize_commas(text, "comma" in options.variants) if has_comma else text, options, GRAMMAR
    )
    if has_comma and literals.is_comma_ambiguous(text):
        parser.choose_variant("comma", has_rule=False)
    try:
        expr = relations.parse_statement(parser)
    except ExpressionError as error:
        raise parser.create_error(str(error)) from None
    token = parser.tokens[parser.position]
    if token.kind != "end" and not (token.value == "." and parser.peek_token(1).kind == "end"):
        parser.raise_expected("an operator or the end")
    if (Usage.ELLIPSIS, "") in parser.usages:
        ellipsis.reject_unexpanded_ellipsis(parser, expr)
    if parser.position > MAX_TREE_HEIGHT // 2 and _get_height(expr) > MAX_TREE_HEIGHT:
        raise parser.create_error(f"a formula may have at most {MAX_TREE_HEIGHT} operations one inside another", 0)
    return parser.build_result(expr)


def _get_height(expr: Expr) -> int:
    height, level = 0, [expr]
    while level:
        height, level = height + 1, [argument for node in level for argument in node.args]
    return height
