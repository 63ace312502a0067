"""Gradients, normal densities, their divergence, and covariance matrices."""

from bayes_sym.core import ops
from bayes_sym.core.expr import Expr, call, node, number
from bayes_sym.parsing.cursor import Usage
from bayes_sym.parsing.errors import UndefinedDependency
from bayes_sym.parsing.grammar.binders import parse_bound_variable
from bayes_sym.parsing.grammar.brackets import get_separator_kinds, parse_arguments
from bayes_sym.parsing.grammar.precedence import Parser
from bayes_sym.parsing.grammar.series import UNSTATED
from bayes_sym.parsing.matrices.literals import (
    create_unsupported,
)


def parse_normal(parser: Parser) -> Expr | None:
    """Parse the density N(x | m, S) or N(x; m, S), or the distribution N(m, S)."""
    if parser.peek_token(1).kind not in "([":
        return None
    start = parser.position
    parser.position += 1
    if not get_separator_kinds(parser):
        parser.position = start
        return None
    if "|" in (kinds := parser.get_level_kinds(start + 2)) and kinds.count("|") % 2:
        index = parser.get_level_indices(start + 2)[kinds.index("|")]
        parser.tokens[index] = parser.tokens[index]._replace(kind="given", value="|")
    arguments = parse_arguments(parser)
    values = tuple(argument for argument in arguments if argument.op is not ops.BAR)
    if len(values) == 2 == len(arguments):
        return Expr(ops.DISTRIBUTION, values, "Normal")
    if len(values) != 3 or arguments[-2].op is ops.BAR:
        raise parser.create_error("a normal density is written N(x | mean, covariance)", start)
    return Expr(ops.GAUSSIAN, values)


def parse_divergence(parser: Parser) -> Expr:
    operands = [argument for argument in parse_arguments(parser) if argument.op is not ops.BAR]
    are_densities = all(operand.op is ops.GAUSSIAN and operand.args[0] == operands[0].args[0] for operand in operands)
    if len(operands) != 2 or not (are_densities or all(operand.op is ops.DISTRIBUTION for operand in operands)):
        raise create_unsupported(parser, "with matrices, KL takes two normal distributions, KL(N(m, S) || N(u, V))")
    return Expr(ops.GAUSSIAN_KL, (*operands[0].args[-2:], *operands[1].args[-2:]))


def parse_gradient(parser: Parser) -> Expr:
    """Parse ∇_x f, ∇²_x f and ∇∇f. Without a subscript, the variable is left to type inference."""
    parser.position += 1
    variable, order = UNSTATED, 1
    while parser.peek_token().kind in "_^":
        if parser.accept_token("^"):
            if parser.parse_command_argument(single_digit=True) != number(2):
                raise create_unsupported(parser, "∇ has order 1 or 2")
            order = 2
            continue
        parser.position += 1
        is_braced = parser.accept_token("{")
        variable = parse_bound_variable(parser)
        parser.record_usage(Usage.BARE, variable.name)
        if is_braced:
            parser.expect_token("}")
    start, body = parser.position, parser.parse_term()
    require_dependency(parser, body, variable, start)
    for _ in range(order):
        body = node(ops.DERIVATIVE, body, variable)
    return body


def parse_covariance(parser: Parser) -> Expr | None:
    """Parse Cov(x), the covariance matrix of one vector."""
    if parser.peek_token().value != "Cov" or parser.peek_token(1).kind not in "([":
        return None
    parser.position += 1
    arguments = parse_arguments(parser)
    if len(arguments) > 2 or any(argument.op is ops.BAR for argument in arguments):
        raise create_unsupported(parser, "a conditional covariance of vectors is not supported")
    return call("Cov" if arguments[1:] else "Var", *arguments)


def require_dependency(parser: Parser, body: Expr, variable: Expr, start: int) -> None:
    """Defer an error for the gradient of a lone name, which stands unless an assumption defines that name."""
    if body.op is ops.SYMBOL and body != variable:
        error = UndefinedDependency(*parser.create_error(f"say how {body.name} depends on the variable", start).args)
        error.name = body.name
        parser.deferred_errors.append(error)
