"""Sums and products that are written with an ellipsis: x_1 + x_2 + ... + x_n."""

from functools import partial
from math import isclose
from zlib import crc32

from bayes_sym.core import ops
from bayes_sym.core.expr import Expr, get_rational_value, number, symbol
from bayes_sym.core.names import split_name
from bayes_sym.core.substitution import create_fresh_symbol, substitute
from bayes_sym.core.traversal import get_free_symbols, walk
from bayes_sym.parsing.cursor import Usage
from bayes_sym.parsing.evaluation import evaluate_arithmetic
from bayes_sym.parsing.grammar.precedence import ELLIPSIS, Grammar, Parser


def _parse_ellipsis(parser: Parser) -> Expr:
    parser.position += 1
    parser.record_usage(Usage.ELLIPSIS)
    return ELLIPSIS


def _expand_ellipsis(op: ops.Op, parser: Parser, operands: list[Expr]) -> list[Expr]:
    by_general_term = _expand_general_term(op, operands)
    if by_general_term is not operands and len(operands) == 4 and not any(map(get_free_symbols, operands[:2])):
        exponents = [part.args[-1] for part in walk(operands[-1]) if part.op in (ops.POW, ops.CALL)]
        if any(map(get_free_symbols, exponents)):
            return operands  # 1 + 1/2 + ... + 1/2^n may have n + 1 terms, or 2^n
    by_counter = _expand_counter(op, parser, operands)
    return by_general_term if by_counter is operands else by_counter


def _expand_general_term(op: ops.Op, operands: list[Expr]) -> list[Expr]:
    """Replace 1 + 3 + ... + (2n - 1) by one `op` node, if the last operand gives all the others for consecutive n."""
    index = operands.index(ELLIPSIS)
    if not 2 <= index == len(operands) - 2:
        return operands
    *leading, _, last = operands

    def evaluate(expr: Expr, **values: float) -> float:
        return evaluate_arithmetic(expr, values, lambda name: 1 + crc32(name.encode()) / 2**32)

    counters = get_free_symbols(last).difference(*map(get_free_symbols, leading))
    ranges = [
        (name, lower)
        for name in counters
        for lower in range(3)
        if all(isclose(evaluate(term), evaluate(last, **{name: value})) for value, term in enumerate(leading, lower))
    ]
    if len(ranges) != 1:
        return operands
    (name, lower), variable = ranges[0], create_fresh_symbol("i", *operands)
    return [Expr(op, (substitute(last, {name: variable}), variable, number(lower), symbol(name)))]


def _expand_counter(op: ops.Op, parser: Parser, operands: list[Expr]) -> list[Expr]:
    """Replace the `operands` around an ellipsis by one `op` node, if they differ only in an incrementing counter."""
    index = operands.index(ELLIPSIS)
    if not 0 < index < len(operands) - 1:
        return operands
    variable, last = create_fresh_symbol("i", *operands), operands[index + 1]
    differences: set[tuple[Expr, Expr]] = set()
    body = _generalize_operands(parser, operands[index - 1], last, variable, differences)
    if len(differences) != 1:
        return operands
    counter, upper = differences.pop()
    lower = get_rational_value(counter)
    if lower is None or lower.denominator != 1:
        return operands
    start = index - 1
    while start and lower > 0:
        differences = set()
        previous_body = _generalize_operands(parser, operands[start - 1], last, variable, differences)
        if previous_body != body or differences != {(number(lower - 1), upper)}:
            break
        start, lower = start - 1, lower - 1
    if start == index - 1 and (lower > 1 or not any(node.op is ops.INDEX for node in walk(body))):
        return operands
    return [*operands[:start], Expr(op, (body, variable, number(lower), upper)), *operands[index + 2 :]]


def _generalize_operands(
    parser: Parser, first: Expr, last: Expr, variable: Expr, differences: set[tuple[Expr, Expr]]
) -> Expr:
    """Return `first` with `variable` wherever it differs from `last`, and add those subtree pairs to `differences`."""
    if first == last:
        return first
    if first.op is last.op is ops.SYMBOL and (parts := split_name(first.name)).subscript.isdigit():
        parser.record_usage(Usage.SEQUENCE, parts.base)  # the next pass parses these as elements
    elif first.args and (first.op, first.name, len(first.args)) == (last.op, last.name, len(last.args)):
        pairs = zip(first.args, last.args, strict=True)
        return first.with_args(
            _generalize_operands(parser, left, right, variable, differences) for left, right in pairs
        )
    differences.add((first, last))
    return variable


def reject_unexpanded_ellipsis(parser: Parser, expr: Expr) -> None:
    """Defer an error if `expr` has an ellipsis anywhere but among the arguments of an arbitrary function."""
    if expr == ELLIPSIS or any(ELLIPSIS in node.args and node.op is not ops.APPLY for node in walk(expr)):
        index = next(index for index, token in enumerate(parser.tokens) if token.kind == "dots")
        parser.defer_error("cannot tell what the dots stand for; write a sum or a product", index)


GRAMMAR = Grammar(
    atoms={"dots": _parse_ellipsis}, ellipses={op: partial(_expand_ellipsis, op) for op in (ops.SUM, ops.PRODUCT)}
)
