"""Printers for relations and declarations."""

from collections.abc import Callable
from functools import partial
from itertools import pairwise

from bayes_sym.core import ops
from bayes_sym.core.expr import RELATIONS, Expr
from bayes_sym.printing import latex, text
from bayes_sym.printing.latex import to_latex
from bayes_sym.printing.registry import NodePrinter, Precedence
from bayes_sym.printing.text import to_text

_TEXT_SIGNS = {ops.APPROX: "≈", ops.PROPTO: "∝", ops.PLUS_CONST: "="}
_LATEX_SIGNS = {
    ops.NE: r"\ne",
    ops.LE: r"\le",
    ops.GE: r"\ge",
    ops.APPROX: r"\approx",
    ops.PROPTO: r"\propto",
    ops.PLUS_CONST: "=",
}


def _format_relation_text(relation: Expr) -> str:
    left, right = map(to_text, relation.args)
    return f"{left} {_TEXT_SIGNS.get(relation.op, relation.op)} {right}" + " + const" * (relation.op is ops.PLUS_CONST)


def _format_relation_latex(relation: Expr) -> str:
    left, right = map(to_latex, relation.args)
    constant = r" + \mathrm{const}" if relation.op is ops.PLUS_CONST else ""
    return f"{left} {_LATEX_SIGNS.get(relation.op, relation.op)} {right}{constant}"


def _format_conjunction(format_expr: Callable[[Expr], str], separator: str, conjunction: Expr) -> str:
    """Return the relations of `conjunction` as a chain if each starts where the previous one ends, else as a list."""
    relations = conjunction.args
    are_relations = bool(relations) and all(relation.op in RELATIONS for relation in relations)
    if not are_relations or any(first.args[1] != second.args[0] for first, second in pairwise(relations)):
        return separator.join(map(format_expr, relations))
    suffixes = [format_expr(relation).removeprefix(format_expr(relation.args[0])) for relation in relations[1:]]
    return format_expr(relations[0]) + "".join(suffixes)


def _format_distributed_as_text(statement: Expr) -> str:
    variable, distribution = statement.args[:2]
    conditions = f" | {text.format_arguments(statement.args[2:])}" if statement.args[2:] else ""
    return f"{to_text(variable)}{conditions} ~ {to_text(distribution)}"


def _format_distributed_as_latex(statement: Expr) -> str:
    variable, distribution = statement.args[:2]
    conditions = rf" \mid {latex.format_arguments(statement.args[2:])}" if statement.args[2:] else ""
    return rf"{to_latex(variable)}{conditions} \sim {to_latex(distribution)}"


def _format_forall_text(statement: Expr) -> str:
    body, variables = statement.args[:2]
    restrictions = f" with {text.format_arguments(statement.args[2:])}" if statement.args[2:] else ""
    return f"{to_text(body)} for all {text.format_arguments(variables.args)}{restrictions}"


def _format_forall_latex(statement: Expr) -> str:
    body, variables = statement.args[:2]
    restrictions = rf" \text{{ with }} {latex.format_arguments(statement.args[2:])}" if statement.args[2:] else ""
    return rf"{to_latex(body)} \text{{ for all }} {latex.format_arguments(variables.args)}{restrictions}"


def create_declaration_printer(text_template: str, latex_template: str) -> NodePrinter:
    """Return the printer of a declaration, whose subject replaces the `%s` of each template."""
    return NodePrinter(
        lambda declaration: text_template % to_text(declaration.args[0]),
        lambda declaration: latex_template % to_latex(declaration.args[0]),
    )


PRINTERS = {
    **dict.fromkeys(RELATIONS, NodePrinter(_format_relation_text, _format_relation_latex, Precedence.STATEMENT)),
    ops.AND: NodePrinter(
        partial(_format_conjunction, to_text, " and "), partial(_format_conjunction, to_latex, r",\; ")
    ),
    ops.DISTRIBUTED_AS: NodePrinter(_format_distributed_as_text, _format_distributed_as_latex),
    ops.FORALL: NodePrinter(_format_forall_text, _format_forall_latex),
    ops.REAL: create_declaration_printer("%s real", r"%s \in \mathbb{R}"),
    ops.INTEGER: create_declaration_printer("%s integer", r"%s \in \mathbb{Z}"),
    ops.RANDOM: create_declaration_printer("%s random", r"%s \text{ random}"),
    ops.VARIABLE: create_declaration_printer("as a function of %s", r"\text{as a function of } %s"),
    ops.FUNCTION: NodePrinter(
        lambda declaration: f"{declaration.name} function",
        lambda declaration: rf"{latex.format_name(declaration.name)} \text{{ a function}}",
    ),
}
