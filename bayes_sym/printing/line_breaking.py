"""Break a formula into lines: between terms first, then between factors."""

import re
from typing import NamedTuple

from bayes_sym.core import ops
from bayes_sym.core.expr import ONE, RELATIONS, E, Expr, number, symbol
from bayes_sym.printing.latex import to_latex
from bayes_sym.printing.widths import estimate_width

INDENT = 2.5  # the indentation of a continuation line, in ems
_PLACEHOLDERS = (symbol("Q_90210"), symbol("Q_90211"))  # they locate the arguments in the printed output
_MIN_WIDTH = 8.0


class Segment(NamedTuple):
    latex: str
    separator: str = ""  # precedes the segment within a line
    line_prefix: str = ""  # precedes it at the start of a line


def break_lines(expr: Expr, max_width: float) -> list[str]:
    """Return the LaTeX of each line of `expr`. A line exceeds `max_width` ems only if it cannot be broken."""
    latex = to_latex(expr)
    if estimate_width(latex) <= max_width:
        return [latex]
    first, *rest = _split_expr(expr, max_width - INDENT)
    lines, line_width = [first.latex], estimate_width(first.latex)
    for segment in rest:
        line_width += estimate_width(segment.separator + segment.latex)
        if line_width <= max_width:
            lines[-1] += segment.separator + segment.latex
        else:
            lines.append(segment.line_prefix + segment.latex)
            line_width = INDENT + estimate_width(lines[-1])
    return lines


def format_relation_sign(relation: Expr) -> tuple[str, str]:
    """Return the LaTeX between the two sides of `relation`, and the LaTeX after them."""
    _, between, after = _split_at_placeholders(relation.with_args(_PLACEHOLDERS))
    return between.strip(), after


def _split_at_placeholders(expr: Expr) -> list[str]:
    return re.split("|".join(re.escape(to_latex(placeholder)) for placeholder in _PLACEHOLDERS), to_latex(expr))


def _split_expr(expr: Expr, max_width: float) -> list[Segment]:
    latex = to_latex(expr)
    if not expr.args or max_width < _MIN_WIDTH or estimate_width(latex) <= max_width:
        return [Segment(latex)]
    if expr.op is ops.ADD:
        return _split_sum(expr, max_width)
    if expr.op is ops.MUL:
        return _split_product(expr.args, max_width)
    if expr.op is ops.DIV:
        return _split_quotient(expr.args[0], expr.args[1], max_width)
    if expr.op in RELATIONS:
        sign, after = format_relation_sign(expr)
        right = _wrap_segments("", _split_expr(expr.args[1], max_width), after)
        return _split_expr(expr.args[0], max_width) + _set_separator(right, f" {sign} ", f"{sign} ")
    if expr.op is ops.CALL and expr.name == "sqrt":
        return _split_bracketed(expr.args[0], max_width, after="^{1/2}")
    if (expr.op is ops.CALL and expr.name == "exp") or (expr.op is ops.POW and expr.args[0] == E):
        return _split_bracketed(expr.args[-1], max_width, before=r"\exp")
    if expr.op in (ops.TUPLE, ops.INTERVAL, ops.DISTRIBUTION, ops.APPLY, ops.CALL) and len(expr.args) > 1:
        return _split_arguments(expr, max_width) or [Segment(latex)]
    return _split_first_argument(expr, max_width) or [Segment(latex)]


def _split_sum(expr: Expr, max_width: float) -> list[Segment]:
    segments = _split_expr(expr.args[0], max_width)
    for term in expr.args[1:]:
        sign, magnitude = ("-", term.args[0]) if term.op is ops.NEG else ("+", term)
        needs_brackets = magnitude.op is ops.ADD or to_latex(magnitude).startswith("-")
        operand_segments = (
            _split_bracketed(magnitude, max_width) if needs_brackets else _split_expr(magnitude, max_width)
        )
        segments += _set_separator(operand_segments, f" {sign} ", f"{{}} {sign} ")
    return segments


def _split_product(factors: tuple[Expr, ...], max_width: float) -> list[Segment]:
    segments: list[Segment] = []
    is_after_open_call = False
    for position, factor in enumerate(factors, 1):
        is_open_ended = factor.op in (ops.SUM, ops.PRODUCT, ops.LIMIT, ops.DERIVATIVE, ops.ARGMAX, ops.ARGMIN, ops.MUL)
        needs_brackets = factor.op in (ops.ADD, ops.NEG) or (is_open_ended and position < len(factors))
        operand_segments = _split_bracketed(factor, max_width) if needs_brackets else _split_expr(factor, max_width)
        needs_dot = is_after_open_call or operand_segments[0].latex[:1].isdigit() or factor.op is ops.DIV
        segments += _set_separator(operand_segments, r" \cdot " if needs_dot else r" \, ", r"{} \times ")
        is_after_open_call = factor.op is ops.CALL and not operand_segments[-1].latex.endswith(")")  # as in log x
    return segments


def _split_quotient(numerator: Expr, denominator: Expr, max_width: float) -> list[Segment]:
    if estimate_width(to_latex(denominator)) <= max_width - 2:
        return _split_product(
            (Expr(ops.DIV, (ONE, denominator)), *(numerator.args if numerator.op is ops.MUL else (numerator,))),
            max_width,
        )
    first = _split_expr(numerator, max_width) if numerator == number(1) else _split_bracketed(numerator, max_width)
    return first + _set_separator(_split_bracketed(denominator, max_width), " / ", "{} / ")


def _split_bracketed(expr: Expr, max_width: float, before: str = "", after: str = "") -> list[Segment]:
    return _wrap_segments(
        rf"{before}\left(", _split_expr(expr, max_width - estimate_width(f"{before}(()){after}")), rf"\right){after}"
    )


def _split_first_argument(expr: Expr, max_width: float) -> list[Segment]:
    """Split the first argument of `expr`, inside the LaTeX that the printer emits around such an argument."""
    inner = expr.args[0]
    if not inner.args:
        return []
    if inner.op in (ops.ADD, ops.MUL):
        substitute = inner.with_args(_PLACEHOLDERS)
    else:
        substitute = (
            Expr(ops.ADD, _PLACEHOLDERS)
            if expr.op in (ops.POW, ops.CALL) or inner.op is ops.NEG
            else Expr(ops.MUL, _PLACEHOLDERS)
        )
    before, *middle, after = _split_at_placeholders(expr.with_args((substitute, *expr.args[1:])))
    if len(middle) != 1 or before.count("{") != before.count("}"):
        return []
    return _wrap_segments(
        before, _split_expr(inner, max_width - max(estimate_width(before), estimate_width(after))), after
    )


def _split_arguments(expr: Expr, max_width: float) -> list[Segment]:
    """Split `expr` between its arguments, if the printer separates them with commas."""
    before, *commas, after = _split_at_placeholders(expr.with_args([_PLACEHOLDERS[0]] * len(expr.args)))
    if before.count("{") != before.count("}") or not all(comma.strip().startswith(",") for comma in commas):
        return []
    segments: list[Segment] = []
    for position, argument in enumerate(expr.args):
        operand_segments = _split_expr(argument, max_width - estimate_width(before))
        segments += _set_separator(_wrap_segments("", operand_segments, "," if position < len(commas) else ""), " ", "")
    return _wrap_segments(before, segments, after)


def _set_separator(segments: list[Segment], separator: str, line_prefix: str) -> list[Segment]:
    return [Segment(segments[0].latex, separator, line_prefix), *segments[1:]]


def _wrap_segments(before: str, segments: list[Segment], after: str) -> list[Segment]:
    segments = list(segments)
    if len(segments) > 1:  # \left and \right must share a line
        before, after = (
            re.sub(r"\\(l)eft(?![a-z])|\\(r)ight(?![a-z])", r"\\Big\1\2", _make_brackets_stretchy(side))
            for side in (before, after)
        )
    segments[0] = segments[0]._replace(latex=before + segments[0].latex)
    segments[-1] = segments[-1]._replace(latex=segments[-1].latex + after)
    return segments


def _make_brackets_stretchy(side: str) -> str:
    side = re.sub(r"(?<!\\left)([(\[])\s*$", r"\\left\1", side)
    return re.sub(r"^\s*([)\]])", r"\\right\1", side)
