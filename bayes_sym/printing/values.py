"""Printers for constants, sequence elements, means, tuples, intervals and distributions."""

import re

from bayes_sym.core import ops
from bayes_sym.core.expr import Expr, symbol
from bayes_sym.printing import latex, text
from bayes_sym.printing.latex import add_delimiters, to_latex
from bayes_sym.printing.registry import NodePrinter
from bayes_sym.printing.text import to_text

_LATEX_CONSTANTS = {"pi": r"\pi", "e": "e", "inf": r"\infty"}
_DEFAULT_LENGTH = symbol("n")


def _format_mean_text(mean: Expr) -> str:
    if mean.args[0] != _DEFAULT_LENGTH:
        return f"mean({text.format_name(mean.name)}, {to_text(mean.args[0])})"
    return mean.name + "bar" if len(mean.name) == 1 else f"mean({text.format_name(mean.name)})"


def _format_mean_latex(mean: Expr) -> str:
    subscript = "" if mean.args[0] == _DEFAULT_LENGTH else f"_{{{to_latex(mean.args[0])}}}"
    return rf"\bar{{{latex.format_name(mean.name)}}}{subscript}"


def _format_list_text(items: Expr) -> str:
    brackets = items.name or "()"
    return brackets[0] + text.format_arguments(items.args) + brackets[1]


def _format_list_latex(items: Expr) -> str:
    return add_delimiters(latex.format_arguments(items.args), *(items.name or "()"))


def _format_distribution_text(distribution: Expr) -> str:
    parameters = f"({text.format_arguments(distribution.args)})"
    return distribution.name + re.sub(r'"(\w+)"(?=\S* = )', r"\1", parameters)  # a parameter's name needs no quotes


def _format_distribution_latex(distribution: Expr) -> str:
    family = r"\mathcal{N}" if distribution.name == "N" else latex.format_upright(distribution.name)
    return family + add_delimiters(latex.format_arguments(distribution.args))


PRINTERS = {
    ops.CONSTANT: NodePrinter(lambda constant: constant.name, lambda constant: _LATEX_CONSTANTS[constant.name]),
    ops.INDEX: NodePrinter(
        lambda element: text.format_name(element.name, element.args),
        lambda element: latex.format_name(element.name, ",".join(map(to_latex, element.args))),
    ),
    ops.MEAN: NodePrinter(_format_mean_text, _format_mean_latex),
    **dict.fromkeys((ops.TUPLE, ops.INTERVAL), NodePrinter(_format_list_text, _format_list_latex)),
    ops.DISTRIBUTION: NodePrinter(_format_distribution_text, _format_distribution_latex),
    **dict.fromkeys((ops.DOTS, ops.UNSTATED), NodePrinter(lambda _: "...", lambda _: r"\dots")),
}
