"""Plot both sides of a refuted claim through its counterexample."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import partial
from math import isclose

from flint import fmpq

from bayes_sym import numeric
from bayes_sym.core import ops
from bayes_sym.core.expr import COMPARISONS, Expr, get_rational_value, node
from bayes_sym.core.traversal import get_free_symbols
from bayes_sym.grading.answer import Check, Key, mark_answer
from bayes_sym.parsing import read, read_assumptions
from bayes_sym.runtime.timeouts import SizeLimitError, TimeLimitError, time_limit
from bayes_sym.verification import ClaimResult, Witness
from bayes_sym.web.plots.densities import plot_densities
from bayes_sym.web.plots.geometry import Axis, ComparisonPlot, Curve, select_y_axis, split_segments

_TIMEOUT = 0.25  # CPU seconds; a plot that needs longer is omitted
_STEP_COUNT = 30  # on each side of the counterexample
_MIN_POINT_COUNT = 4
_LIMIT_ERRORS = (TimeLimitError, SizeLimitError)
_EVALUATION_ERRORS = (numeric.EvaluationError, ArithmeticError, TypeError, ValueError, LookupError)


def plot_claim(result: ClaimResult, assume: Sequence[str]) -> ComparisonPlot | None:
    if result.claim is None or result.claim.op not in COMPARISONS or result.witness is None:
        return None
    sides = dict(zip(("left side", "right side"), result.claim.args, strict=True))
    return _plot_within_timeout(lambda: sides, result.witness, assume)


def plot_answer(key: Key, result: Check) -> ComparisonPlot | None:
    if result.witness is None:
        return None
    return _plot_within_timeout(partial(_get_answer_sides, key, result), result.witness, key.assume)


def _get_answer_sides(key: Key, result: Check) -> dict[str, Expr]:
    reference = mark_answer(key, key.reference, _TIMEOUT, explain=False).tree
    return {"reference": reference, "answer": result.tree} if reference and result.tree else {}


def _plot_within_timeout(
    get_sides: Callable[[], dict[str, Expr]], witness: Witness, assume: Sequence[str]
) -> ComparisonPlot | None:
    """Return the plot, or `None` unless the sides are distributions or real functions of scalar symbols."""
    values = {name.name: get_rational_value(value) for name, value in witness.point if name.op is ops.SYMBOL}
    if witness.kind != "values" or len(values) < len(witness.point) or None in values.values():
        return None
    point = {name: fmpq(value.numerator, value.denominator) for name, value in values.items() if value is not None}
    with suppress(*_LIMIT_ERRORS, *_EVALUATION_ERRORS), time_limit(_TIMEOUT):
        sides = get_sides()
        if not sides or not all(get_free_symbols(side) <= point.keys() for side in sides.values()):
            return None
        if all(side.op is ops.DISTRIBUTION for side in sides.values()):
            return plot_densities(sides, point, [node(ops.EQ, *pair) for pair in witness.point])
        return _build_plot(sides, witness, point, read_assumptions(assume))
    return None


def _build_plot(
    sides: dict[str, Expr], witness: Witness, point: dict[str, fmpq], assumptions: Iterable[Expr]
) -> ComparisonPlot | None:
    conditions = [item for item in assumptions if get_free_symbols(item) <= point.keys()]
    integer_names = {name for item in conditions if item.op is ops.INTEGER for name in get_free_symbols(item)}
    # Prefer a real variable, and then a Greek one, which is usually the parameter.
    for variable, _ in sorted(witness.point, key=lambda pair: (pair[0].name in integer_names, -len(pair[0].name))):
        is_discrete, centre = variable.name in integer_names, float(point[variable.name])
        positions = _select_positions(variable.name, point, conditions, is_discrete)
        if len(positions) < _MIN_POINT_COUNT or centre not in positions:
            continue
        rows = [numeric.evaluate_curve(side, variable, positions, point) for side in sides.values()]
        marked_values = [row[positions.index(centre)] for row in rows]
        if not _matches_witness(marked_values, witness):
            return None
        if all(len(set(row)) == 1 for row in rows):
            continue
        y_axis = select_y_axis(rows, marked_values)
        curves = [
            Curve(label, split_segments(positions, row, y_axis), value)
            for label, row, value in zip(sides, rows, marked_values, strict=True)
        ]
        fixed_values = [node(ops.EQ, *pair) for pair in witness.point if pair[0] != variable]
        x_axis = Axis(positions[0], positions[-1])
        return ComparisonPlot(variable, centre, fixed_values, curves, x_axis, y_axis, is_discrete)
    return None


def _select_positions(name: str, point: dict[str, fmpq], conditions: Sequence[Expr], is_discrete: bool) -> list[float]:
    """Return values of the symbol `name` around `point` at which `conditions` hold."""
    centre = point[name]
    relevant = [item for item in conditions if name in get_free_symbols(item)]

    def list_allowed(step: fmpq, step_count: int) -> list[fmpq]:
        values = (centre + index * step for index in range(-step_count, step_count + 1))
        return [
            value
            for value in values
            if all(numeric.evaluate_assumption(item, {**point, name: value}) is not False for item in relevant)
        ]

    if is_discrete:
        return list(map(float, list_allowed(fmpq(1), _STEP_COUNT // 3)))
    coarse_step = max(abs(centre), fmpq(1)) / 5
    coarse = list_allowed(coarse_step, 10) or [centre]
    radius = max(centre - coarse[0], coarse[-1] - centre) + coarse_step
    return list(map(float, list_allowed(radius / _STEP_COUNT, _STEP_COUNT)))


def _matches_witness(values: Sequence[float], witness: Witness) -> bool:
    """Return whether `values` are those of `witness`. They differ if the sides were converted before comparison."""
    expected = [float(numeric.evaluate(read(text))) for text in (witness.left, witness.right)]
    is_same = all(map(partial(isclose, rel_tol=1e-3, abs_tol=1e-12), sorted(values), sorted(expected)))
    return is_same and not isclose(*values, rel_tol=1e-3)  # a smaller difference is invisible
