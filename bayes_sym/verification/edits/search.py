"""Search a formula for the single edits that give it the value of another."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Sequence
from itertools import combinations, compress, count, product
from operator import itemgetter

from bayes_sym.core import ops
from bayes_sym.core.expr import Expr, symbol
from bayes_sym.core.substitution import substitute
from bayes_sym.core.traversal import get_nodes
from bayes_sym.numeric.evaluation.floats import FloatPoint, get_float_operation, is_close
from bayes_sym.numeric.evaluation.symbols import get_scalar_names
from bayes_sym.runtime.timeouts import checkpoint
from bayes_sym.verification.edits.catalogue import (
    VALUE_EDITS,
    Edit,
    EditKind,
    add_offset,
    delete_operand,
    iterate_structural_edits,
    transform_value,
)

_MAX_NODE_COUNT = 300
_MAX_EDIT_COUNT = 30
_MAX_SWAPPED_SYMBOLS = 8
_RELATIVE_TOLERANCE, _ABSOLUTE_TOLERANCE = 1e-9, 1e-13
_KIND_RANKS = {kind: rank for rank, kind in enumerate(EditKind)}

Values = Sequence[float]  # of one subexpression: a single value or, inside a sum, one for each term
Path = tuple[int, ...]  # argument indices, from the root


def find_repairing_edits(wrong: Expr, right: Expr, sample: FloatPoint, *, only_extra: bool = False) -> list[Edit]:
    """Return the edits that give `wrong` the value of `right` at `sample`, the most informative first.

    With `only_extra`, the only edit tried is to delete a term or factor.
    """
    target = sample(right)
    if not math.isfinite(target) or len(get_nodes(wrong)) > _MAX_NODE_COUNT:
        return []
    search = _EditSearch(wrong, right, only_extra)
    search.visit_node(wrong, [sample], [sample(wrong)], _Target(target), ())
    edits = [edit for edit in search.edits if is_close(sample(edit.tree), target)]
    for first, second in () if only_extra else combinations(sorted(get_scalar_names(wrong))[:_MAX_SWAPPED_SYMBOLS], 2):
        if is_close(sample.copy_with({first: sample[second], second: sample[first]})(wrong), target):
            swapped = substitute(wrong, {first: symbol(second), second: symbol(first)})
            edits.append(Edit(EditKind.SWAP, swapped, symbol(first), symbol(second)))
    return sorted(edits, key=_get_sort_key) if len(edits) > 1 else edits


def _get_sort_key(edit: Edit) -> tuple[int, int, int]:
    """Order by kind, then by size. Of equivalent edits, "n - 1 should be n - 2" precedes "1 should be 2"."""
    return _KIND_RANKS[edit.kind], len(get_nodes(edit.tree)), -len(get_nodes(edit.old))


class _Target:
    """The condition on a subexpression that repairs the formula: `outer` maps its values to `value`."""

    __slots__ = ("value", "outer", "low", "high")

    def __init__(self, value: float, outer: Callable[[Values], float] | None = None) -> None:
        self.value, self.outer = value, outer  # `outer` is None for the identity
        margin = abs(value) * _RELATIVE_TOLERANCE + _ABSOLUTE_TOLERANCE
        self.low, self.high = value - margin, value + margin  # one is NaN if `value` is not finite

    def is_met(self, values: Values) -> bool:
        try:
            return self.low <= (self.outer(values) if self.outer else values[0]) <= self.high
        except (ArithmeticError, ValueError):
            return False

    def find_matches(self, rows: Iterable[Iterable[float]]) -> Iterable[int]:
        """Return the indices of the candidates that meet this target. Each row holds their values at one sample."""
        if self.outer:
            return compress(count(), map(self.is_met, zip(*rows, strict=True)))
        (values,) = rows
        return [index for index, value in enumerate(values) if self.low <= value <= self.high]

    def push_to_argument(
        self, expr: Expr, function: Callable[..., float], index: int, columns: list[Values]
    ) -> _Target:
        """Return the target for argument `index` of `expr`, whose arguments have the values `columns`.

        An arithmetic operator is inverted, so that each later test is a single comparison.
        """
        if self.outer is None and expr.op in (ops.ADD, ops.MUL, ops.NEG, ops.DIV):
            others = [value for (value,) in columns[:index] + columns[index + 1 :]]
            if expr.op is ops.ADD:
                return _Target(self.value - sum(others))
            if expr.op is ops.NEG:
                return _Target(-self.value)
            if expr.op is ops.MUL:
                return _Target(self.value / (math.prod(others) or math.nan))
            return _Target(others[0] / (self.value or math.nan) if index else self.value * others[0])
        before, after = columns[:index], columns[index + 1 :]
        outer = self.outer or itemgetter(0)
        return _Target(self.value, lambda values: outer(list(map(function, *before, values, *after))))


class _EditSearch:
    """Applies each edit to the values of a subexpression first, and builds the tree only if the target is met."""

    def __init__(self, wrong: Expr, right: Expr, only_extra: bool) -> None:
        self.root, self.only_extra = wrong, only_extra
        self.names = [] if only_extra else sorted(get_scalar_names(wrong) | get_scalar_names(right))
        self.shared = set(get_nodes(right))  # the error is not inside a subexpression that `right` also has
        self.edits: list[Edit] = []

    def visit_node(self, expr: Expr, samples: list[FloatPoint], values: Values, target: _Target, path: Path) -> None:
        """Record the edits of `expr` and its descendants that meet `target`. `expr` has `values` at `samples`."""
        may_differ = bool(expr.args) and expr not in self.shared
        if may_differ:
            self._visit_arguments(expr, samples, target, path)
        if not self.only_extra:
            for index in target.find_matches(map(transform_value, values)):
                kind, apply_edit = VALUE_EDITS[index]
                self._record_edit(kind, path, expr, apply_edit(expr))
        if expr.op is ops.SYMBOL:
            others = [name for name in self.names if name != expr.name]
            for index in target.find_matches([map(sample.__getitem__, others) for sample in samples]):
                self._record_edit(EditKind.SYMBOL, path, expr, symbol(others[index]))
        elif expr.op in (ops.ADD, ops.MUL):
            for index in target.find_matches([_evaluate_deletions(expr, sample) for sample in samples]):
                self._record_edit(EditKind.EXTRA, path, expr, delete_operand(expr, index))
        if expr.args and not self.only_extra:
            for kind, new in iterate_structural_edits(expr, regroup=may_differ):
                if target.is_met([sample(new) for sample in samples]):
                    self._record_edit(kind, path, expr, new)

    def _record_edit(self, kind: EditKind, path: Path, old: Expr, new: Expr) -> None:
        if len(self.edits) < _MAX_EDIT_COUNT:
            self.edits.append(Edit(kind, _replace_at_path(self.root, path, new), old, new))

    def _visit_arguments(self, expr: Expr, samples: list[FloatPoint], target: _Target, path: Path) -> None:
        checkpoint()
        if function := get_float_operation(expr):
            columns: list[Values] = list(zip(*[map(sample, expr.args) for sample in samples], strict=True))
            for index, arg in enumerate(expr.args):
                if arg.args or not self.only_extra:
                    argument_target = target.push_to_argument(expr, function, index, columns)
                    self.visit_node(arg, samples, columns[index], argument_target, (*path, index))
        elif expr.op in (ops.SUM, ops.PRODUCT) and len(samples) == 1 and math.isfinite(samples[0](expr)):
            self._visit_series(expr, samples[0], target, path)

    def _visit_series(self, series: Expr, sample: FloatPoint, target: _Target, path: Path) -> None:
        """Search the body and the bounds of the sum or product `series`."""
        body, outer = series.args[0], target.outer or itemgetter(0)
        reduce_terms: Callable[[Values], float] = sum if series.op is ops.SUM else math.prod
        if term_samples := sample.list_term_points(series):
            body_target = _Target(target.value, lambda values: outer([reduce_terms(values)]))
            self.visit_node(body, term_samples, [each(body) for each in term_samples], body_target, (*path, 0))
        for index, offset in () if self.only_extra else product((2, 3), (1, -1)):
            bound = add_offset(series.args[index], offset)
            if target.is_met([sample(_replace_at_path(series, (index,), bound))]):
                self._record_edit(EditKind.OFF_BY_ONE, (*path, index), series.args[index], bound)


def _evaluate_deletions(expr: Expr, sample: FloatPoint) -> list[float]:
    """Return the value at `sample` of the sum or product `expr` without each of its operands in turn."""
    values = list(map(sample, expr.args))
    reduce_values: Callable[[Values], float] = sum if expr.op is ops.ADD else math.prod
    return [reduce_values(values[:index] + values[index + 1 :]) for index in range(len(values))]


def _replace_at_path(expr: Expr, path: Path, new: Expr) -> Expr:
    if not path:
        return new
    args = list(expr.args)
    args[path[0]] = _replace_at_path(args[path[0]], path[1:], new)
    return expr.with_args(args)
