"""Search for a counterexample at extreme points: all scales, long sequences and skewed distributions."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import islice

from flint import fmpq

from bayes_sym.core import ops
from bayes_sym.core.expr import BINDERS, Expr
from bayes_sym.core.traversal import get_nodes
from bayes_sym.numeric.counterexamples.tester import ClaimTester, Counterexample
from bayes_sym.numeric.evaluation.adaptive import evaluate
from bayes_sym.numeric.evaluation.symbols import analyze_symbols
from bayes_sym.numeric.sampling.extremes import ExtremeSampler, generate_profiles
from bayes_sym.numeric.values import EvaluationError, find_simplest_fraction, get_magnitude, get_midpoint

_POINT_COUNT, _QUICK_POINT_COUNT, _ESTIMATED_POINT_COUNT = 160, 48, 10
_MAX_CONSTANTS = 6
_COSTLY_FUNCTIONS = frozenset(("lowergamma", "incbeta"))  # their cost grows with the size of their arguments
_MAX_CONSTANT_BITS = 200
_MAX_LENGTH_BY_DEPTH = (3001, 3001, 40, 12, 5)  # indexed by the nesting depth of sums


def search_extreme_points(tester: ClaimTester, critical_exprs: Sequence[Expr], *, quick: bool) -> Counterexample | None:
    """Return a point at which both sides have values and the claim is false, or None.

    Points at which a side has no value are skipped, since they mostly reflect the limits of the evaluator.
    """
    has_only_symbols = tester.keys <= tester.sampler.symbols
    if not tester.keys or tester.is_estimated and has_only_symbols:
        return None
    point_count = _QUICK_POINT_COUNT if quick and not has_only_symbols else _POINT_COUNT
    if tester.is_estimated:
        point_count = _ESTIMATED_POINT_COUNT
    depth = min(_get_sum_depth(tester.claim) + tester.is_estimated, len(_MAX_LENGTH_BY_DEPTH) - 1)
    constants = list(dict.fromkeys(_iterate_constants(tester.claim)))[:_MAX_CONSTANTS]
    is_costly = any(part.name in _COSTLY_FUNCTIONS for part in get_nodes(tester.claim))
    profiles = generate_profiles(constants, _MAX_LENGTH_BY_DEPTH[depth], max_exponent=3 if is_costly else 12)
    for seed, profile in enumerate(islice(profiles, point_count)):
        point = ExtremeSampler(tester.sampler, profile).draw_point(seed)
        if point is not None and (counterexample := tester.try_refute_at(point)):
            return counterexample
    return None


def _get_sum_depth(expr: Expr) -> int:
    return (expr.op in (ops.SUM, ops.PRODUCT, ops.MEAN)) + max(map(_get_sum_depth, expr.args), default=0)


def _iterate_constants(expr: Expr) -> Iterator[fmpq]:
    """Yield the absolute values of the maximal constant subexpressions of `expr`, except 0, 1 and 2."""
    info = analyze_symbols(expr)
    if info.keys or info.is_estimated:
        for arg in expr.args[:1] + expr.args[2:] if expr.op in BINDERS else expr.args:
            yield from _iterate_constants(arg)
        return
    try:
        value = evaluate(expr, digits=6)
        if type(value) is tuple or abs(get_magnitude(value)) > _MAX_CONSTANT_BITS:
            return
        size = abs(get_midpoint(value))
    except EvaluationError:
        return
    if size not in (1, 2):
        yield size if type(value) is fmpq else find_simplest_fraction(size, size * fmpq(10_001, 10_000))
