"""Render the plots of a derivation."""

import math
from functools import partial
from typing import Any

from bayes_sym import numeric
from bayes_sym.core.expr import Expr
from bayes_sym.printing import to_latex, to_text
from bayes_sym.reports.figures import COLOURS, render_figure
from bayes_sym.reports.prose import split_prose
from bayes_sym.verification.writeup import Curve, Plot

_SAMPLE_COUNT = 240
_LINE_STYLES = ("-", "--", "-.", ":")  # distinguishable in monochrome print


def render_plot(plot: Plot, image_formats: tuple[str, ...]) -> dict[str, bytes]:
    return render_figure(partial(_draw_axes, plot), image_formats)


def _draw_axes(plot: Plot, axes: Any) -> None:
    y_values = [(_draw_bars if plot.discrete else _draw_line)(axes, plot, index) for index in range(len(plot.curves))]
    _set_y_limits(axes, y_values)
    for position, _ in plot.marks:
        axes.axvline(position, color="#666666", linewidth=0.8, linestyle=":")
    if labelled_markers := sorted(mark for mark in plot.marks if mark[1]):
        _annotate_markers(axes, labelled_markers, plot.span)
    axes.set_xlabel(_format_mathtext(plot.variable), parse_math=True)
    axes.set_ylabel(_format_label(plot.y_label), parse_math=True)
    if len(plot.curves) > 1 or any(curve.label for curve in plot.curves):
        legend = axes.figure.legend(loc="outside lower center", ncols=min(3, len(plot.curves)))
        for text in legend.get_texts():
            text.set_parse_math(True)


def _evaluate_curve(plot: Plot, curve: Curve, positions: list[float]) -> list[float]:
    if curve.points:
        import numpy

        xs, ys = zip(*curve.points, strict=True)
        return list(numpy.interp(positions, xs, ys, left=0, right=0))
    return [
        y if math.isfinite(y) else math.nan for y in numeric.evaluate_curve(curve.formula, plot.variable, positions)
    ]


def _draw_line(axes: Any, plot: Plot, index: int) -> list[float]:
    curve, colour = plot.curves[index], COLOURS[index % len(COLOURS)]
    low, high = plot.span
    # The endpoints of shaded intervals and the markers are often breakpoints.
    breakpoints = [end for shade in curve.shade for end in shade] + [position for position, _ in plot.marks]
    grid = [low + (high - low) * step / _SAMPLE_COUNT for step in range(_SAMPLE_COUNT + 1)]
    xs = sorted({*grid, *(x for x in breakpoints if low < x < high)})
    ys = _evaluate_curve(plot, curve, xs)
    axes.plot(
        xs, ys, _LINE_STYLES[index % len(_LINE_STYLES)], color=colour, linewidth=1.6, label=_format_label(curve.label)
    )
    for start, end in curve.shade:
        axes.fill_between(xs, ys, where=[start <= x <= end for x in xs], color=colour, alpha=0.22, linewidth=0)
    axes.set_xlim(low, high)
    return ys


def _draw_bars(axes: Any, plot: Plot, index: int) -> list[float]:
    curve, curve_count = plot.curves[index], len(plot.curves)
    integers = range(math.ceil(plot.span[0]), math.floor(plot.span[1]) + 1)
    xs = [float(x) for x in integers[:: max(1, len(integers) // _SAMPLE_COUNT)]]
    ys = _evaluate_curve(plot, curve, xs)
    bar_width = 0.8 * (xs[1] - xs[0] if len(xs) > 1 else 1) / curve_count
    positions = [x + bar_width * (index - (curve_count - 1) / 2) for x in xs]
    bars = axes.bar(positions, ys, bar_width, color=COLOURS[index % len(COLOURS)], label=_format_label(curve.label))
    for x, bar in zip(xs, bars, strict=True):
        if any(start <= x <= end for start, end in curve.shade):
            bar.set_color(COLOURS[curve_count % len(COLOURS)])
    axes.locator_params(axis="x", integer=True)
    return ys


def _set_y_limits(axes: Any, y_values: list[list[float]]) -> None:
    """If no value is negative, start the y axis at 0 and clip a pole at an endpoint."""
    finite_values = [y for ys in y_values for y in ys if not math.isnan(y)]
    if not finite_values or min(finite_values) < 0:
        return
    maxima = []
    for ys in y_values:
        interior_values = [y for y in ys[6:-6] if not math.isnan(y)]
        has_pole = interior_values and (math.isnan(ys[0]) or math.isnan(ys[-1]))
        maxima.append(max(interior_values if has_pole else [y for y in ys if not math.isnan(y)], default=0.0))
    axes.set_ylim(0, 1.06 * max(maxima) or 1)


def _annotate_markers(axes: Any, markers: list[tuple[float, str]], x_range: tuple[float, float]) -> None:
    """Label each of `markers` above the axes, stacking the labels that would overlap."""
    right_edges: list[float] = []
    for position, label in markers:
        half_width = 0.0085 * len(label.replace("$", "")) * (x_range[1] - x_range[0])
        level = next(
            (level for level, right_edge in enumerate(right_edges) if right_edge < position - half_width),
            len(right_edges),
        )
        right_edges[level : level + 1] = [position + half_width]
        axes.annotate(
            _format_label(label),
            (position, 1),
            xycoords=("data", "axes fraction"),
            xytext=(0, 3 + 12 * level),
            textcoords="offset points",
            ha="center",
            fontsize=10,
            parse_math=True,
        )


def _format_label(prose: str) -> str:
    return "".join(
        _format_mathtext(part) if isinstance(part, Expr) else part.replace("$", r"\$") for part in split_prose(prose)
    )


def _format_mathtext(expr: Expr) -> str:
    """Return `expr` as mathtext, or as plain text if Matplotlib's LaTeX subset cannot render it."""
    from matplotlib.mathtext import MathTextParser

    latex = to_latex(expr).replace(r"\le ", r"\leq ").replace(r"\ge ", r"\geq ")
    try:
        MathTextParser("path").parse(f"${latex}$")
    except ValueError:
        return to_text(expr)
    return f"${latex}$"
