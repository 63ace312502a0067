"""Search for a counterexample by varying one symbol at a time."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress

from flint import arb, fmpq

from bayes_sym.core import ops
from bayes_sym.core.expr import BINDERS, Expr
from bayes_sym.core.traversal import walk
from bayes_sym.numeric.counterexamples.comparison import Comparison
from bayes_sym.numeric.counterexamples.tester import ClaimTester, Counterexample
from bayes_sym.numeric.evaluation.compiler import compile_expr
from bayes_sym.numeric.evaluation.scope import MAX_TERMS, Scope
from bayes_sym.numeric.evaluation.symbols import analyze_symbols
from bayes_sym.numeric.optimization.peaks import build_integer_grid, build_search_grid, find_peaks
from bayes_sym.numeric.sampling.domains import ORDER_OPS, STRICT_OPS, UPPER_BOUND_OPS, Constraint, Domain
from bayes_sym.numeric.sampling.sampler import POINT_BITS
from bayes_sym.numeric.univariate.breakpoints import Breakpoints
from bayes_sym.numeric.univariate.rational import NotRationalError, RationalConverter
from bayes_sym.numeric.values import EvaluationError, Value, find_simplest_fraction, get_midpoint, to_ball
from bayes_sym.runtime.precision import working_precision

_MAX_COUNT = 130  # terms of a sum, along a line
_MAX_TERMS_PER_POINT = 12_000  # summed over all sums of the claim
_MAX_LINES = 12  # through one point
MAX_CRITICAL_EXPRS = 8
_STEP_FUNCTIONS = frozenset(("floor", "ceil", "sign", "indicator"))
_LARGE_COUNTS = (1000, 10**4, 10**6, 10**12, 10**30)


def search_along_lines(tester: ClaimTester, base: Scope, critical_exprs: Sequence[Expr]) -> Counterexample | None:
    """Vary each symbol of `base` in turn. For an inequality, continue from the point with the smallest margin."""
    follows_margin = tester.claim.op in ORDER_OPS and not tester.is_estimated
    with working_precision(POINT_BITS):
        names = tester.sampler.get_independent_symbols(base, tester.keys)[:_MAX_LINES]
        base = base.copy_with()
        base.terms_left = MAX_TERMS if tester.is_estimated else _MAX_TERMS_PER_POINT
        for name in names * (2 if follows_margin and len(names) > 1 else 1):
            for domain, positions in _generate_lines(tester, base, name, critical_exprs):
                points = (
                    tester.sampler.update_point(base, {name: value}) for value in positions if type(value) is fmpq
                )
                counterexample = tester.find_first_failure(point for point in points if point is not None)
                if counterexample is None and tester.claim.op in STRICT_OPS:
                    counterexample = _find_equality_point(tester, base, name, domain)
                if counterexample:
                    return counterexample
                for point in _find_smallest_margins(tester, base, name, positions, domain) if follows_margin else ():
                    if counterexample := tester.test_point(point):
                        return counterexample
                    base = point
    return None


def _generate_lines(
    tester: ClaimTester, base: Scope, name: str, critical_exprs: Sequence[Expr]
) -> Iterator[tuple[Domain, list[Value]]]:
    """Yield the domain of `name` at `base`, with the positions to test, once for each of its intervals."""
    scope, derived = base.copy_with(), dict(base.derived)
    assumptions = [
        assumption for assumption in tester.sampler.assumptions if analyze_symbols(assumption).keys.isdisjoint(derived)
    ]
    try:
        domain = Constraint(name, assumptions, integer=name in tester.sampler.index_symbols).compute_domain(scope)
        for low, high in domain.intervals:
            breakpoints = Breakpoints(name, scope, low, high)
            for critical_expr in critical_exprs[:MAX_CRITICAL_EXPRS]:
                breakpoints.add_zeros(critical_expr)
            positions = build_search_grid(
                name, (tester.claim,), low, high, scope, 6 if tester.is_estimated else 60, breakpoints.positions
            )
            if domain.integer:
                positions = _select_counts(tester, name, build_integer_grid(positions, low, high))
            if tester.is_estimated:
                positions = _subsample_positions(
                    positions, breakpoints.add_expr(tester.claim, inside=True).get_sorted()
                )
            yield domain, domain.add_closed_endpoints(positions, low, high)
    except EvaluationError:
        return


def _select_counts(tester: ClaimTester, name: str, positions: list[fmpq]) -> list[fmpq]:
    """Restrict the length of a sum to small values and to those just above each constant of the claim."""
    if name not in tester.sampler.index_symbols:
        return positions
    constants = {
        part.p + step for part in walk(tester.claim) if part.op is ops.NUMBER and part.p < 5000 for step in (0, 1, 2)
    }
    if tester.claim.op in ORDER_OPS and not tester.sampler.has_sequences and not _has_nested_sums(tester.claim):
        constants.update(_LARGE_COUNTS)
    max_count = _MAX_COUNT // 8 if tester.sampler.has_sequences else _MAX_COUNT
    return sorted(
        {position for position in positions if abs(position - positions[0]) <= max_count or abs(position) <= max_count}
        | set(map(fmpq, constants))
    )


def _has_nested_sums(claim: Expr) -> bool:
    return any(
        attained_peaks.op in BINDERS
        for part in walk(claim)
        if part.op in BINDERS
        for attained_peaks in walk(part.args[0])
    )


def _subsample_positions(positions: list[Value], breakpoints: list[Value]) -> list[Value]:
    """Select a few `positions` and `breakpoints`, for a claim that needs a quadrature at each."""
    moderate = [position for position in positions if type(position) is fmpq and position.height_bits() < 9]
    return [*moderate[:: len(moderate) // 6 + 1], *breakpoints[:4]]


def _find_smallest_margins(
    tester: ClaimTester, base: Scope, name: str, positions: list[Value], domain: Domain
) -> Iterator[Scope]:
    """Yield the points at the highest local maxima of the inequality's violation, in ascending order."""
    smaller, larger = tester.claim.args[:: 1 if tester.claim.op in UPPER_BOUND_OPS else -1]
    compute_violation = compile_expr(smaller - larger)
    try:
        peaks = list(
            find_peaks(lambda position: compute_violation(base.copy_with({name: position})), positions, domain, 60)
        )
    except EvaluationError:
        return
    attained_peaks = [peak for peak in peaks if peak.kind == "attained"]
    for peak in sorted(attained_peaks, key=lambda peak: to_ball(peak.value).mid())[-3:]:
        position = peak.location
        if type(position) is not fmpq:
            position = (
                find_simplest_fraction(get_midpoint(position.lower()), get_midpoint(position.upper()))
                if position.rad()
                else get_midpoint(position)
            )
            if tester.claim.op in STRICT_OPS and to_ball(peak.value).contains(0):
                tester.inconclusive_reason = "the sides seem to touch"
        if (point := tester.sampler.update_point(base, {name: position})) is not None:
            yield point


def _find_equality_point(tester: ClaimTester, base: Scope, name: str, domain: Domain) -> Counterexample | None:
    """Return an irrational point where the sides are equal: a polynomial root, or a continuous sign change."""
    if (
        domain.integer
        or tester.is_estimated
        or base.derived
        or any(part.name in _STEP_FUNCTIONS for part in walk(tester.claim))
    ):
        return None
    left, right = tester.claim.args
    difference, converter = compile_expr(left - right), RationalConverter(name, base.copy_with())
    try:
        converter.convert_expr(left - right)
    except (NotRationalError, EvaluationError):
        converter.exact = False
    for low, high in domain.intervals:
        for root in Breakpoints(name, base.copy_with(), low, high).add_zeros(left - right).get_sorted():
            with suppress(EvaluationError):
                neighbor_values = [
                    difference(
                        base.copy_with({name: get_midpoint(root) + side * 2 * get_midpoint(to_ball(root).rad())})
                    )
                    for side in (-1, 1)
                ]
                point = base.copy_with({name: root + arb(0, 2 * to_ball(root).rad())})
                if to_ball(difference(point)).contains(0) and (
                    converter.exact or neighbor_values[0] * neighbor_values[1] < 0
                ):
                    value = compile_expr(left)(point)
                    return Counterexample(point, Comparison(False, value, value, 0, "ball arithmetic", True))
    return None
