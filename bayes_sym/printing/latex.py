"""Print an expression as textbook LaTeX. The output needs only amsmath and amssymb, and renders on GitHub."""

import re
from functools import lru_cache

from bayes_sym.core import ops
from bayes_sym.core.expr import RELATIONS, Expr
from bayes_sym.core.functions import CALLABLE_FUNCTIONS
from bayes_sym.core.names import GREEK, split_name
from bayes_sym.core.traversal import get_free_symbols, walk
from bayes_sym.printing.registry import PRINTERS
from bayes_sym.printing.text import format_integer, get_factors

# The operators whose scope extends over the factors that follow them.
OPEN_ENDED_OPS = frozenset((ops.SUM, ops.PRODUCT, ops.LIMIT, ops.DERIVATIVE, ops.ARGMAX, ops.ARGMIN))
_DELIMITED_OPS = frozenset(
    (ops.CONSTANT, ops.MEAN, ops.APPLY, ops.TUPLE, ops.BLOCKS, ops.IDENTITY, ops.NORM, ops.TRACE, ops.GAUSSIAN)
)
_TALL_COMMAND = re.compile(r"\\(?:frac|binom|sum|prod|int|left|begin)")


def to_latex(expr: Expr) -> str:
    """Return `expr` as LaTeX, without math delimiters."""
    op, args = expr.op, expr.args
    if op is ops.SYMBOL:
        return format_name(expr.name)
    if op is ops.NUMBER:
        return _format_number(expr)
    if op is ops.ADD:
        return _format_sum(args)
    if op is ops.MUL:
        return _format_product(get_factors(expr))
    if op is ops.DIV:
        return rf"\frac{{{to_latex(args[0])}}}{{{to_latex(args[1])}}}"
    if op is ops.POW:
        return f"{format_base(args[0])}^{{{format_script(args[1])}}}"
    if op is ops.NEG:
        return "-" + format_term(args[0])
    return PRINTERS[op].format_latex(expr)


def add_delimiters(latex: str, left: str = "(", right: str = ")") -> str:
    """Enclose `latex` in `left` and `right`, which stretch if the content is tall."""
    return rf"\left{left}{latex}\right{right}" if _TALL_COMMAND.search(latex) else f"{left}{latex}{right}"


def _format_bracketed(expr: Expr) -> str:
    latex = to_latex(expr)
    return add_delimiters(latex, "[", "]") if r"\left(" in latex and expr.op is ops.ADD else add_delimiters(latex)


def format_upright(word: str) -> str:
    return rf"\mathrm{{{re.sub('[^A-Za-z0-9]', '', word)}}}"


def format_word(word: str) -> str:
    if word in GREEK:
        return "\\" + word
    return word if len(word) == 1 or word.isdigit() else format_upright(word)


@lru_cache(maxsize=1024)
def format_name(name: str, indices: str = "") -> str:
    """Return the symbol `name`, with the LaTeX `indices` appended to its subscript."""
    accents, base, subscript, primes = split_name(name)
    latex = format_word(base)
    for accent in reversed(accents):
        if accent != "star":
            latex = rf"\neg {latex}" if accent == "not" else rf"\{accent}{{{latex}}}"
    if subscript.startswith("{"):
        subscript = re.sub("[A-Za-z]{2,}", lambda word: format_word(word[0]) + " ", subscript[1:-1].replace('"', ""))
        subscript = subscript.replace("*", " ").replace("%", r"\%").strip()
    elif subscript and not re.fullmatch("[i-n0-9]{2}|[xyXY]{2}", subscript):
        subscript = format_word(subscript)
    if subscript := ",".join(filter(None, (subscript, indices))):
        latex += f"_{subscript}" if len(subscript) == 1 else f"_{{{subscript}}}"
    return latex + primes + "^{*}" * ("star" in accents)


def _format_number(expr: Expr) -> str:
    if not expr.name:
        numerator = format_integer(expr.p)
        return numerator if expr.q == 1 else rf"\frac{{{numerator}}}{{{format_integer(expr.q)}}}"
    mantissa, _, exponent = expr.name.rstrip("%").lower().partition("e")
    return mantissa + (rf" \times 10^{{{int(exponent)}}}" if exponent else "") + r"\%" * expr.name.endswith("%")


def format_term(expr: Expr) -> str:
    """Return `expr` as an operand of a product: bracketed if it is a sum, a negation or a relation."""
    return _format_bracketed(expr) if expr.op in (ops.ADD, ops.NEG) or expr.op in RELATIONS else to_latex(expr)


def _format_sum(terms: tuple[Expr, ...]) -> str:
    latex = ""
    for index, term in enumerate(terms):
        if term.op is ops.NEG:
            latex, term = latex + (" - " if index else "-"), term.args[0]
        elif index:
            latex += " + "
        latex += _format_bracketed(term) if _is_scope_ambiguous(term, terms[index + 1 :]) else format_term(term)
    return latex


def _is_scope_ambiguous(term: Expr, later_terms: tuple[Expr, ...]) -> bool:
    """Return whether an operator that ends `term` would be parsed as extending over `later_terms`."""
    last = term
    while last.op is ops.MUL:
        last = last.args[-1]
    if last.op is ops.LIMIT:
        return any(last.args[1].name in get_free_symbols(later) for later in later_terms)
    return last.op in (ops.ARGMAX, ops.ARGMIN) and bool(later_terms)


def is_prefix_call(expr: Expr) -> bool:
    return expr.op is ops.CALL and CALLABLE_FUNCTIONS[expr.name].is_prefix


def _has_simple_argument(call: Expr) -> bool:
    argument = call.args[0]
    if argument.op is ops.CALL:
        is_simple_factorial = argument.name == "factorial" and argument.args[0].op in (
            ops.SYMBOL,
            ops.INDEX,
            ops.NUMBER,
        )
        return is_simple_factorial or argument.name in ("gamma", "beta", "binomial", "abs")
    is_integer = argument.op is ops.NUMBER and not argument.name
    return is_integer or argument.op in (ops.SYMBOL, ops.INDEX, ops.MEAN, ops.CONSTANT, ops.DIV, ops.APPLY)


def format_prefix_call(call: Expr, force_parentheses: bool = False) -> str:
    """Return a call such as log x, with parentheses unless its argument is simple."""
    argument, *base = call.args
    head = CALLABLE_FUNCTIONS[call.name].latex + (f"_{{{to_latex(base[0])}}}" if base else "")
    if _has_simple_argument(call) and not force_parentheses:
        return f"{head} {to_latex(argument)}"
    return head + add_delimiters(to_latex(argument))


def _format_product(factors: list[Expr]) -> str:
    latex = ""
    for index, factor in enumerate(factors):
        following = factors[index + 1] if index + 1 < len(factors) else None
        if following and factor.op in OPEN_ENDED_OPS:
            factor_latex = _format_bracketed(factor)
        elif following and is_prefix_call(factor) and not is_prefix_call(following):
            factor_latex = format_prefix_call(factor, force_parentheses=True)
        else:
            factor_latex = format_term(factor)
        if index:
            latex += _get_factor_separator(factors[index - 1], latex, factor, factor_latex)
        latex += factor_latex
    return latex


def _get_factor_separator(left: Expr, left_latex: str, right: Expr, right_latex: str) -> str:
    """Return a dot where juxtaposing `left` and `right` would parse differently, and otherwise a space."""
    is_after_number = left.op in (ops.NUMBER, ops.DIV)
    if right_latex[0].isdigit() or (
        is_after_number and (right_latex.startswith(r"\frac") or right.name == "indicator")
    ):
        return r" \cdot "
    if right_latex.startswith(("(", r"\left(", r"\left[")) and left.op in (ops.SYMBOL, ops.INDEX):
        is_function_letter = left.name[0] in "fghFGHPEI" and left.name[1:2] in "_'"
        if is_function_letter or left.name in ("Gamma", "Phi", "psi", "gamma"):
            return r" \cdot "
    if left.name in ("Sigma", "Pi") or (left.name == "d" and left.op is ops.SYMBOL):
        return r" \cdot "
    is_before_name = right.op is ops.CALL and right_latex.startswith((r"\mathrm", "B", r"\mathbb"))
    needs_space = is_before_name or left_latex.endswith("!") or right.op is ops.APPLY or left.op is ops.INTEGRAL
    return r"\," if needs_space else " "


def format_base(expr: Expr) -> str:
    """Return `expr` in a form that can take a superscript."""
    if expr.op in (ops.SYMBOL, ops.INDEX):
        latex = to_latex(expr)
        return f"{{{latex}}}" if latex.endswith(("'", "^{*}")) else latex
    if expr.op is ops.CALL:
        is_closed = not is_prefix_call(expr) and expr.name not in (
            "factorial",
            "factorial2",
            "cases",
            "exp",
            "sqrt",
            "root",
        )
    elif expr.op is ops.NUMBER:
        is_closed = "\\" not in _format_number(expr)
    else:
        is_closed = expr.op in _DELIMITED_OPS
    return to_latex(expr) if is_closed else _format_bracketed(expr)


def format_script(expr: Expr) -> str:
    """Return `expr` for an exponent or a bound, where a simple fraction is written with a slash."""
    sign, magnitude = ("-", expr.args[0]) if expr.op is ops.NEG else ("", expr)
    if magnitude.op is not ops.DIV:
        return to_latex(expr)
    if any(node.op in (ops.DIV, ops.CALL, *OPEN_ENDED_OPS) for side in magnitude.args for node in walk(side)):
        return to_latex(expr)
    numerator, denominator = magnitude.args
    divisor = add_delimiters(to_latex(denominator)) if denominator.op is ops.MUL else format_term(denominator)
    return f"{sign}{format_term(numerator)}/{divisor}"


def format_arguments(arguments: tuple[Expr, ...]) -> str:
    """Join `arguments` with commas, except around a BAR separator."""
    latex = ""
    for previous, argument in zip((None, *arguments), arguments, strict=False):
        latex += ", " * (previous is not None and ops.BAR not in (previous.op, argument.op)) + to_latex(argument)
    return latex
