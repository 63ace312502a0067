"""A sufficient statistic, for which any one-to-one function of the reference is right."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import permutations

from bayes_sym.core import ops
from bayes_sym.core.expr import ZERO, Expr, call, node, number
from bayes_sym.core.substitution import substitute
from bayes_sym.core.traversal import get_nodes
from bayes_sym.grading.answer.kinds.base import Comparator, Comparison, Pair, decide_claim, make_refuted, make_undecided
from bayes_sym.runtime.errors import InputError
from bayes_sym.verification import Decision, Verdict

_MAX_PARTS = 3
_SAMPLE_SIZE = 2


def compare_statistics(pair: Pair, compare: Comparator) -> Comparison:
    """Confirm a statistic that is related to the reference by an invertible map of a known form.

    Refute one that has no data, or has one value on two samples that the reference tells apart.
    """
    pair = pair._replace(up_to_bijection=False)
    if (exact := compare(pair)).is_confirmed:
        return exact
    expected, actual = (side.args if side.op is ops.TUPLE else (side,) for side in (pair.reference, pair.answer))
    sizes = _find_sample_sizes(pair)
    size_bounds = (bound for size in sizes for bound in (node(ops.INTEGER, size), node(ops.GE, size, _SAMPLE_SIZE)))
    pair = pair._replace(assumptions=(*pair.assumptions, *size_bounds))
    if not any(map(_has_data, actual)):
        return make_refuted(pair, "a statistic is a function of the data, and yours is not")
    if len(expected) == len(actual) <= _MAX_PARTS:
        for order in permutations(actual):
            if all(_is_invertible(expected, order, index, pair) for index in range(len(order))):
                return Comparison(Decision(Verdict.CHECKED, "it is a one-to-one function of the reference"), pair)
    if _loses_information(expected, actual, pair):
        return make_refuted(pair, "yours has one value on two samples that the right statistic tells apart")
    return make_undecided(pair, "it could not be shown to be a one-to-one function of the key's statistic")


def _find_sample_sizes(pair: Pair) -> list[Expr]:
    nodes = get_nodes(pair.reference) + get_nodes(pair.answer)
    sizes = (part.args[-1] for part in nodes if part.op in (ops.MEAN, ops.SUM, ops.PRODUCT))
    return [size for size in dict.fromkeys(sizes) if size.op is ops.SYMBOL]


def _has_data(expr: Expr) -> bool:
    return any(part.op in (ops.INDEX, ops.MEAN) or part.name.endswith(")}") for part in get_nodes(expr))


def _is_invertible(expected: Sequence[Expr], actual: Sequence[Expr], index: int, pair: Pair) -> bool:
    """Return whether part `index` is an affine function of the expected one, perhaps after a logarithm or reciprocal.

    After a first part that determines the mean, the intercept may depend on that mean, as that of the variance does.
    """
    for statistic in _iterate_transforms(actual[index]):
        for reference in _iterate_transforms(expected[index]):
            if _is_affine(reference, statistic, pair, center=None):
                return True
    means = [part for part in get_nodes(node(ops.TUPLE, *expected, *actual)) if part.op in (ops.MEAN, ops.SUM)]
    sequence = next((part.name for part in get_nodes(expected[0]) if part.op in (ops.INDEX, ops.MEAN)), "")
    if not (index and means and sequence):
        return False
    mean = Expr(ops.MEAN, means[0].args[-1:], sequence)
    statistic = actual[index] ** 2 if actual[index].name == "sqrt" else actual[index]
    return _is_affine(mean, expected[0], pair, center=None) and _is_affine(expected[index], statistic, pair, mean)


def _iterate_transforms(statistic: Expr) -> Iterator[Expr]:
    yield statistic
    if any(part.op in (ops.PRODUCT, ops.POW) or part.name in ("exp", "sqrt") for part in get_nodes(statistic)):
        yield call("log", statistic)
    if statistic.op is ops.DIV and _has_data(statistic.args[1]):
        yield 1 / statistic


def _is_affine(first: Expr, second: Expr, pair: Pair, center: Expr | None) -> bool:
    """Return whether the changes of `first` and `second` from a constant sample are in a fixed, nonzero ratio."""
    baseline = center or number(1)
    changes = [side - _substitute_constant_sample(side, baseline) for side in (first, second)]
    with suppress(InputError):
        ratios = [_substitute_sample(change, (2, 3)) for change in changes]
        is_nonzero = (
            decide_claim(node(ops.EQ, ratios[0] * ratios[1], ZERO), pair.assumptions).verdict == Verdict.REFUTED
        )
        claim = node(ops.EQ, changes[0] * ratios[1], changes[1] * ratios[0])
        if not (is_nonzero and decide_claim(claim, pair.assumptions).is_confirmed):
            return False
        return all(_is_defined(side, pair) for side in (first, second))
    return False


def _is_defined(statistic: Expr, pair: Pair) -> bool:
    """Return whether a logarithm in `statistic` is defined on all samples: log(T²) is not one-to-one in T."""
    if statistic.op is not ops.CALL or statistic.name != "log":
        return True
    elements = [part for part in get_nodes(statistic) if part.op in (ops.INDEX, ops.MEAN)]
    means = [Expr(ops.INDEX, (number(1),), element.name) for element in elements[:1]]
    return all(decide_claim(node(ops.GE, mean, ZERO), pair.assumptions).is_confirmed for mean in means)


def _substitute_constant_sample(expr: Expr, value: Expr) -> Expr:
    if expr.op in (ops.INDEX, ops.MEAN) or expr.name.endswith(")}"):
        return value
    return expr.with_args(_substitute_constant_sample(argument, value) for argument in expr.args)


def _substitute_sample(expr: Expr, sample: tuple[int, int]) -> Expr:
    """Return `expr` on the sample whose first element is `sample[0]`, and whose others are `sample[1]`."""
    first, other = map(number, sample)
    if expr.op is ops.MEAN:
        return other + (first - other) / expr.args[0]
    if expr.name.endswith(")}"):
        return number(min(sample) if expr.name.endswith("(1)}") else max(sample))
    if expr.op in (ops.SUM, ops.PRODUCT) and _has_data(expr):
        terms = [_substitute_sample(_substitute_elements(expr.args[0], value), sample) for value in (first, other)]
        count = expr.args[3] - 1
        return terms[0] + count * terms[1] if expr.op is ops.SUM else terms[0] * terms[1] ** count
    return expr.with_args(_substitute_sample(argument, sample) for argument in expr.args)


def _substitute_elements(expr: Expr, value: Expr) -> Expr:
    """Replace the elements in the summand `expr`, but not those of a sum inside it."""
    if expr.op in (ops.INDEX, ops.SUM, ops.PRODUCT):
        return value if expr.op is ops.INDEX else expr
    return expr.with_args(_substitute_elements(argument, value) for argument in expr.args)


def _loses_information(expected: Sequence[Expr], actual: Sequence[Expr], pair: Pair) -> bool:
    """Return whether two small samples give equal values of `actual` and different values of `expected`."""
    nodes = get_nodes(node(ops.TUPLE, *expected, *actual))
    if len({part.name for part in nodes if part.op in (ops.INDEX, ops.MEAN)}) > 1 or any(
        item.op is ops.FORALL and item.args[0].op in (ops.LT, ops.LE) and _has_data(item.args[0].args[0])
        for item in pair.assumptions
    ):
        return False  # several samples, or an upper bound that the samples below may violate
    sizes = {size.name: number(_SAMPLE_SIZE) for size in _find_sample_sizes(pair)}

    def compare_samples(statistic: Expr, samples: tuple[tuple[int, int], ...]) -> Decision:
        values = (substitute(_substitute_sample(statistic, sample), sizes) for sample in samples)
        return decide_claim(node(ops.EQ, *values), ())

    # The pairs have equal sums, products, sums of squares, maxima, minima and variances.
    for samples in (
        ((1, 3), (2, 2)),
        ((1, 4), (2, 2)),
        ((1, 7), (5, 5)),
        ((1, 3), (2, 3)),
        ((1, 2), (1, 3)),
        ((1, 2), (2, 3)),
    ):
        with suppress(InputError):
            if all(compare_samples(part, samples).is_confirmed for part in actual) and any(
                compare_samples(part, samples).verdict == Verdict.REFUTED for part in expected
            ):
                return True
    return False
