"""Printers for calls of known functions and applications of arbitrary ones."""

from bayes_sym.core import ops
from bayes_sym.core.expr import Expr
from bayes_sym.core.functions import CALLABLE_FUNCTIONS
from bayes_sym.core.piecewise import split_cases
from bayes_sym.printing import latex, text
from bayes_sym.printing.latex import add_delimiters, to_latex
from bayes_sym.printing.registry import NodePrinter, Precedence
from bayes_sym.printing.text import to_text

_DELIMITERS = {"abs": ("|", "|"), "floor": (r"\lfloor ", r"\rfloor"), "ceil": (r"\lceil ", r"\rceil")}
_LATEX_SEPARATORS = {"|": r" \mid ", ";": "; ", "||": r" \,\|\, "}
_INDEX_SEPARATOR = Expr(ops.BAR, name="_")
_FACTORIAL_SIGNS = {"factorial": "!", "factorial2": "!!"}


def _format_cases_text(cases: Expr) -> str:
    branches = [
        to_text(value) + (f" if {to_text(Expr(ops.AND, comparisons))}" if comparisons else " otherwise")
        for value, comparisons in split_cases(cases)
    ]
    return f"({'; '.join(branches)})"


def _format_cases_latex(cases: Expr) -> str:
    rows = [
        f"{to_latex(value)} & " + (to_latex(Expr(ops.AND, comparisons)) if comparisons else r"\text{otherwise}")
        for value, comparisons in split_cases(cases)
    ]
    return r"\begin{cases} " + r" \\ ".join(rows) + r" \end{cases}"


def _format_call_text(call: Expr) -> str:
    if call.name in _FACTORIAL_SIGNS:
        return text.format_operand(call.args[0], Precedence.ATOM) + _FACTORIAL_SIGNS[call.name]
    if call.name == "cases":
        return _format_cases_text(call)
    if call.name == "E":
        return f"E[{to_text(call.args[0])}]"
    return f"{CALLABLE_FUNCTIONS[call.name].text or call.name}({text.format_arguments(call.args)})"


def _format_call_latex(call: Expr) -> str:
    if latex.is_prefix_call(call):
        return latex.format_prefix_call(call)
    name = call.name
    first, *rest = map(to_latex, call.args)
    if name in _DELIMITERS:
        return rf"\left|{first}\right|" if name == "abs" and "|" in first else add_delimiters(first, *_DELIMITERS[name])
    match name:
        case "sqrt":
            return rf"\sqrt{{{first}}}"
        case "root":
            return rf"\sqrt[{rest[0]}]{{{first}}}"
        case "factorial" | "factorial2":
            is_name = call.args[0].op in (ops.SYMBOL, ops.INDEX)
            return (first if is_name else latex.format_base(call.args[0])) + _FACTORIAL_SIGNS[name]
        case "cases":
            return _format_cases_latex(call)
        case "betainc":
            return f"I_{{{first}}}" + add_delimiters(", ".join(rest))
        case "betaincinv":
            return r"\mathrm{qbeta}" + add_delimiters(", ".join([first, *rest]))
        case "binomial":
            return rf"\binom{{{first}}}{{{rest[0]}}}"
        case "polygamma":
            return rf"\psi^{{({first})}}" + add_delimiters(rest[0])
        case "incbeta":
            return "B" + add_delimiters(f"{first}; {', '.join(rest)}")
        case "indicator":
            return r"\mathbf{1}" + add_delimiters(first, "[", "]")
        case "E":
            return r"\mathbb{E}" + add_delimiters(first, "[", "]")
    return (CALLABLE_FUNCTIONS[name].latex or latex.format_word(name)) + add_delimiters(", ".join([first, *rest]))


def _split_indices(application: Expr) -> tuple[tuple[Expr, ...], tuple[Expr, ...]]:
    """Return the subscripts and the arguments of an `application` such as g_i(x)."""
    if _INDEX_SEPARATOR not in application.args:
        return (), application.args
    index = application.args.index(_INDEX_SEPARATOR)
    return application.args[:index], application.args[index + 1 :]


def _format_application_text(application: Expr) -> str:
    name = application.name
    indices, arguments = _split_indices(application)
    is_capitalized_word = name == "KL" or (name.istitle() and name.isalpha() and len(name) > 3)
    return f"{name if is_capitalized_word else text.format_name(name, indices)}({text.format_arguments(arguments)})"


def _format_application_latex(application: Expr) -> str:
    name = application.name
    indices, arguments = _split_indices(application)
    if name == "E":
        return r"\mathbb{E}" + add_delimiters(latex.format_arguments(arguments), "[", "]")
    head = r"\mathcal{N}" if name == "N" and arguments[2:] else latex.format_name(name, latex.format_arguments(indices))
    return head + add_delimiters(latex.format_arguments(arguments))


PRINTERS = {
    ops.CALL: NodePrinter(_format_call_text, _format_call_latex),
    ops.APPLY: NodePrinter(_format_application_text, _format_application_latex),
    ops.BAR: NodePrinter(lambda separator: separator.name, lambda separator: _LATEX_SEPARATORS[separator.name]),
}
