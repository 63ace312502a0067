"""Search for a counterexample to an inequality by minimizing its margin over several symbols jointly."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress

from flint import fmpq

from bayes_sym.core import ops
from bayes_sym.core.expr import Expr
from bayes_sym.numeric.counterexamples.tester import ClaimTester, Counterexample
from bayes_sym.numeric.evaluation.scope import Scope
from bayes_sym.numeric.evaluation.symbols import analyze_symbols
from bayes_sym.numeric.optimization.local import ascend_gradient, refine_maximum
from bayes_sym.numeric.optimization.objective import Objective
from bayes_sym.numeric.sampling.domains import ORDER_OPS, STRICT_OPS, UPPER_BOUND_OPS
from bayes_sym.numeric.sampling.sampler import POINT_BITS
from bayes_sym.numeric.values import EvaluationError, Value, find_simplest_fraction, get_midpoint
from bayes_sym.runtime.precision import working_precision

_MAX_SYMBOLS = 6
_ROUNDING_DIGITS = (1, 3, 6, 12, 20)


def search_smallest_margin(
    tester: ClaimTester, critical_exprs: Sequence[Expr], *, quick: bool
) -> Counterexample | None:
    """Maximize the violation of the inequality locally from a few sampled points, and test each maximum.

    If a strict inequality has margin 0 at an irrational point, mark the tester as inconclusive.
    """
    if tester.claim.op not in ORDER_OPS or tester.is_estimated:
        return None
    smaller, larger = tester.claim.args if tester.claim.op in UPPER_BOUND_OPS else tester.claim.args[::-1]
    assumptions = tester.sampler.assumptions
    integer_names = tester.sampler.index_symbols.union(
        *(analyze_symbols(item).keys for item in assumptions if item.op is ops.INTEGER)
    )
    for base in tester.iterate_points((1,) if quick else (1, 3, 5)):
        names = [
            name for name in tester.sampler.get_independent_symbols(base, tester.keys) if name not in integer_names
        ]
        if base.derived or not 2 <= len(names) <= _MAX_SYMBOLS:
            return None
        with working_precision(POINT_BITS), suppress(EvaluationError):
            objective = Objective(smaller - larger, names, assumptions, base.copy_with())
            location = ascend_gradient(objective, [base[name] for name in names]).location
            maximum = refine_maximum(objective, location, 60)
            if counterexample := _test_rounded_points(tester, base, names, maximum.location if maximum else location):
                return counterexample
            if maximum and tester.claim.op in STRICT_OPS and maximum.value.contains(0):
                tester.inconclusive_reason = "the sides seem to touch"
    return None


def _test_rounded_points(
    tester: ClaimTester, base: Scope, names: list[str], location: Sequence[Value]
) -> Counterexample | None:
    """Test the claim at increasingly accurate rational approximations of `location`."""
    for digits in _ROUNDING_DIGITS:
        tolerance = fmpq(1, 10**digits)
        rounded = [
            find_simplest_fraction(value - tolerance, value + tolerance) for value in map(get_midpoint, location)
        ]
        point = tester.sampler.update_point(base, dict(zip(names, rounded, strict=True)))
        if point is not None and (counterexample := tester.try_refute_at(point)):
            return counterexample
    return None
