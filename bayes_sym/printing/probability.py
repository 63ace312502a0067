"""Printers for events, and for the declarations of probability."""

from collections.abc import Callable
from functools import partial

from bayes_sym.core import ops
from bayes_sym.core.expr import Expr
from bayes_sym.printing.latex import to_latex
from bayes_sym.printing.registry import NodePrinter
from bayes_sym.printing.text import to_text

_TEXT_SIGNS = {"union": " ∪ ", "intersection": " ∩ ", "bigcup": "⋃", "bigcap": "⋂"}
_LATEX_SIGNS = {"union": r" \cup ", "intersection": r" \cap ", "bigcup": r"\bigcup", "bigcap": r"\bigcap"}
_EMPTY_TEXTS = {"union": "∅", "intersection": "Omega"}
_EMPTY_LATEX = {"union": r"\emptyset", "intersection": r"\Omega"}


def _format_event_operand(event: Expr, format_expr: Callable[[Expr], str]) -> str:
    is_atomic = not event.args or event.op in (ops.INDEX, ops.COMPLEMENT)
    return format_expr(event) if is_atomic else f"({format_expr(event)})"


def _format_event(format_expr: Callable[[Expr], str], event: Expr) -> str:
    signs, empty_events = (_TEXT_SIGNS, _EMPTY_TEXTS) if format_expr is to_text else (_LATEX_SIGNS, _EMPTY_LATEX)
    if event.op is ops.COMPLEMENT:
        operand = event.args[0]
        is_nested = operand.op is ops.COMPLEMENT
        return (f"({format_expr(operand)})" if is_nested else _format_event_operand(operand, format_expr)) + "^c"
    if event.op in (ops.UNION, ops.INTERSECTION):
        operands = [_format_event_operand(operand, format_expr) for operand in event.args]
        return signs[event.op].join(operands) or empty_events[event.op]
    variable, lower, upper = map(format_expr, event.args[1:])
    return f"{signs[event.op]}_{{{variable}={lower}}}^{{{upper}}} {_format_event_operand(event.args[0], format_expr)}"


def _format_independence(format_expr: Callable[[Expr], str], word_template: str, statement: Expr) -> str:
    """Format `statement`. Each run of words replaces the `%s` of `word_template`."""
    conditions, *groups = (", ".join(map(format_expr, group.args)) for group in statement.args)
    if len(groups) == 2 and not statement.name:
        subject = (word_template % " independent of ").join(groups)
    else:
        subject = ", ".join(groups) + word_template % f" {statement.name or 'independent'}"
    return subject + word_template % " given " + conditions if conditions else subject


_EVENT_OPS = (ops.UNION, ops.INTERSECTION, ops.COMPLEMENT, ops.INDEXED_UNION, ops.INDEXED_INTERSECTION)

PRINTERS = {
    **dict.fromkeys(_EVENT_OPS, NodePrinter(partial(_format_event, to_text), partial(_format_event, to_latex))),
    ops.DECLARED: NodePrinter(
        lambda declaration: f"{to_text(declaration.args[0])} {declaration.name}",
        lambda declaration: rf"{to_latex(declaration.args[0])} \text{{ {declaration.name}}}",
    ),
    ops.INDEPENDENT: NodePrinter(
        partial(_format_independence, to_text, "%s"), partial(_format_independence, to_latex, r"\text{%s}")
    ),
}
