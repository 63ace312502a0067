"""Printers for the operators that take a variable: sums, products, integrals, limits, derivatives and optimizers."""

from bayes_sym.core import ops
from bayes_sym.core.expr import Expr
from bayes_sym.core.traversal import get_free_symbols
from bayes_sym.printing import latex, text
from bayes_sym.printing.latex import add_delimiters, format_script, format_term, to_latex
from bayes_sym.printing.registry import NodePrinter

_UNBRACKETED_DERIVATIVE_BODIES = latex.OPEN_ENDED_OPS | {
    ops.CALL,
    ops.APPLY,
    ops.SYMBOL,
    ops.POW,
    ops.DIV,
    ops.INTEGRAL,
}


def _format_operator_text(operator: Expr) -> str:
    name = "diff" if operator.op is ops.DERIVATIVE else operator.op
    direction = operator.name if operator.op is ops.LIMIT else ""
    return f"{name}({text.format_arguments(operator.args)}{direction})"


def _format_body(operator: Expr) -> str:
    body = operator.args[0]
    return to_latex(body) if body.op is ops.NEG else format_term(body)


def _format_bounds(operator: Expr) -> list[str]:
    return ["" if bound.op is ops.UNSTATED else format_script(bound) for bound in operator.args[2:]]


def _format_series(series: Expr) -> str:
    body, variable = series.args[:2]
    lower, upper = _format_bounds(series)
    body_latex = format_term(body)
    last = body.args[-1] if body.op is ops.MUL else None
    if last and last.op in (ops.SUM, ops.PRODUCT) and variable.name not in get_free_symbols(last):
        body_latex = add_delimiters(body_latex)  # otherwise the last factor would be parsed as outside the series
    scripts = f"_{{{to_latex(variable)}{'=' * bool(lower)}{lower}}}" + f"^{{{upper}}}" * bool(upper)
    return rf"\{series.op}{scripts} {body_latex}"


def _format_integral(integral: Expr) -> str:
    lower, upper = _format_bounds(integral)
    scripts = f"_{{{lower}}}^{{{upper}}}" if lower or upper else ""
    return rf"\int{scripts} {_format_body(integral)} \, d{to_latex(integral.args[1])}"


def _format_limit(limit: Expr) -> str:
    _, variable, point = limit.args
    point_latex = latex.format_base(point) + f"^{{{limit.name}}}" if limit.name else format_script(point)
    return rf"\lim_{{{to_latex(variable)} \to {point_latex}}} {_format_body(limit)}"


def _format_derivative(derivative: Expr) -> str:
    body, variable = derivative.args
    order = 1
    while body.op is ops.DERIVATIVE and body.args[1] == variable:
        body, order = body.args[0], order + 1
    exponent = f"^{order}" if order > 1 else ""
    operand = to_latex(body) if body.op in _UNBRACKETED_DERIVATIVE_BODIES else add_delimiters(to_latex(body), "[", "]")
    return rf"\frac{{d{exponent}}}{{d{to_latex(variable)}{exponent}}} {operand}"


def _format_optimizer(optimizer: Expr) -> str:
    variable = optimizer.args[1]
    variables = latex.format_arguments(variable.args) if variable.op is ops.TUPLE else to_latex(variable)
    return rf"\arg\{optimizer.op.removeprefix('arg')}_{{{variables}}} {_format_body(optimizer)}"


def _format_evaluation(evaluation: Expr) -> str:
    body, lower, upper = evaluation.args
    return rf"\left[{to_latex(body)}\right]_{{{format_script(lower)}}}^{{{format_script(upper)}}}"


PRINTERS = {
    **dict.fromkeys((ops.SUM, ops.PRODUCT), NodePrinter(_format_operator_text, _format_series)),
    **dict.fromkeys((ops.ARGMAX, ops.ARGMIN), NodePrinter(_format_operator_text, _format_optimizer)),
    ops.INTEGRAL: NodePrinter(_format_operator_text, _format_integral),
    ops.LIMIT: NodePrinter(_format_operator_text, _format_limit),
    ops.DERIVATIVE: NodePrinter(_format_operator_text, _format_derivative),
    ops.BETWEEN: NodePrinter(_format_operator_text, _format_evaluation),
}
