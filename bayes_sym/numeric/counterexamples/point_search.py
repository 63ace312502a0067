"""Search for a counterexample at ordinary sampled points and at special points derived from them."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice, product
from math import prod

from flint import fmpq

from bayes_sym.core import ops
from bayes_sym.core.expr import BINDERS, Expr, add, node
from bayes_sym.core.traversal import walk
from bayes_sym.numeric.counterexamples.comparison import Comparison
from bayes_sym.numeric.counterexamples.line_search import MAX_CRITICAL_EXPRS, search_along_lines
from bayes_sym.numeric.counterexamples.tester import SPOT_CHECK_COUNT, ClaimTester, Counterexample
from bayes_sym.numeric.evaluation.adaptive import MAX_DIGITS
from bayes_sym.numeric.evaluation.assumptions import check_assumptions, evaluate_assumption
from bayes_sym.numeric.evaluation.scales import get_required_digits
from bayes_sym.numeric.evaluation.scope import Scope
from bayes_sym.numeric.evaluation.symbols import analyze_symbols
from bayes_sym.numeric.sampling.domains import ORDER_OPS, STRICT_OPS
from bayes_sym.numeric.sampling.draws import hash_seeds
from bayes_sym.numeric.sampling.sampler import INITIAL_STRATEGIES, MAX_POINTS, POINT_BITS
from bayes_sym.numeric.values import UnknownValueError
from bayes_sym.runtime.precision import working_precision

MAX_ESTIMATE_DIGITS = 50  # the maximum digits for a claim that needs an estimate
_MAX_REQUIRED_DIGITS = 30_000
_ROUND_VALUES = [fmpq(numerator, 2) for numerator in (0, 2, -2, 4, 1, -4, -1, 6)]
_MAX_ROUND_POINTS = 520
_MAX_ESTIMATED_DIGITS = 150


def search_sampled_points(tester: ClaimTester, critical_exprs: Sequence[Expr], *, quick: bool) -> Counterexample | None:
    """Test sampled points, lines through them, round values and corners, then retest at high precision."""
    point_count, base_count, retest_count = _get_sample_sizes(tester, quick=quick)
    if counterexample := tester.find_first_failure(tester.iterate_points(range(SPOT_CHECK_COUNT, point_count))):
        return counterexample
    passing_points = list(tester.passing_points)
    for base in (passing_points or list(tester.iterate_points(range(SPOT_CHECK_COUNT))))[:base_count]:
        if counterexample := search_along_lines(tester, base, critical_exprs):
            return counterexample
    if not tester.is_estimated and (first_point := tester.sampler.get_point(0)) is not None:
        round_points = islice(_generate_round_points(tester, first_point, tester.keys), 60 if quick else None)
        if counterexample := tester.find_first_failure(round_points):
            return counterexample
    counterexample = tester.find_first_failure(_generate_corner_points(tester, critical_exprs))
    if counterexample or tester.claim.op in STRICT_OPS:
        return counterexample
    return _compare_at_high_precision(tester, (passing_points or tester.passing_points)[:retest_count])


def _get_sample_sizes(tester: ClaimTester, *, quick: bool) -> tuple[int, int, int]:
    """Return how many points to sample, to use as bases of line searches, and to retest at high precision."""
    if not tester.is_estimated:
        return (40, 1, 40) if quick else (MAX_POINTS, 4, MAX_POINTS)
    if quick:
        return SPOT_CHECK_COUNT + 1, 0, 1
    point_count = len(INITIAL_STRATEGIES) + 7
    return point_count, 1, 1 if _is_costly(tester.claim) else point_count


def _is_costly(claim: Expr) -> bool:
    """Return whether `claim` nests estimates or has an oscillatory body, either of which is slow to evaluate."""
    inner = (part.args[0] for part in walk(claim) if part.op in (*BINDERS, ops.DERIVATIVE))
    return any(
        analyze_symbols(body).is_estimated or any(part.name in ("sin", "cos") for part in walk(body)) for body in inner
    )


def _generate_corner_points(tester: ClaimTester, critical_exprs: Sequence[Expr]) -> Iterator[Scope]:
    """Yield points at which a critical expression is 0. A line search misses those of u + w, where u, w >= 0."""
    base, *boundary_points = (
        tester.sampler.get_point(INITIAL_STRATEGIES.index(strategy)) for strategy in ("first", "low", "high")
    )
    for critical_expr in critical_exprs[:MAX_CRITICAL_EXPRS]:
        if base is not None and not analyze_symbols(critical_expr).is_estimated:
            points = _generate_round_points(
                tester,
                base,
                analyze_symbols(critical_expr).keys,
                [point for point in boundary_points if point is not None],
            )
            yield from islice(
                (point for point in points if evaluate_assumption(node(ops.EQ, critical_expr, 0), point)), 2
            )


def _generate_round_points(
    tester: ClaimTester, base: Scope, keys: Iterable[str], extra_points: Sequence[Scope] = ()
) -> Iterator[Scope]:
    """Yield combinations of round values, for claims that fail only where several symbols take special values."""
    names = tester.sampler.get_independent_symbols(base, keys)
    choices = [
        [value for value in _ROUND_VALUES if _is_allowed_value(tester, name, value)] or [base[name]] for name in names
    ]
    for (name, options), other in product(zip(names, choices, strict=True), extra_points):
        if type(other[name]) is fmpq and other[name] not in options:
            options.append(other[name])
    if prod(map(len, choices)) <= _MAX_ROUND_POINTS:
        combinations: Iterable[Sequence[fmpq]] = product(*choices)
    else:
        combinations = (
            [options[hash_seeds(n, k) % len(options)] for k, options in enumerate(choices)]
            for n in range(_MAX_ROUND_POINTS)
        )
    for values in combinations if len(names) > 1 else ():
        with working_precision(POINT_BITS):
            point = tester.sampler.update_point(base, dict(zip(names, values, strict=True)))
        if point is not None:
            yield point


def _is_allowed_value(tester: ClaimTester, name: str, value: fmpq) -> bool:
    with working_precision(POINT_BITS):
        return check_assumptions(
            (assumption for assumption in tester.sampler.assumptions if analyze_symbols(assumption).keys == {name}),
            Scope({name: value}),
        )


def _compare_at_high_precision(tester: ClaimTester, sample: list[Scope]) -> Counterexample | None:
    max_digits = MAX_ESTIMATE_DIGITS if tester.is_estimated else MAX_DIGITS
    claim = tester.claim
    reduced_tester = ClaimTester(_cancel_common_terms(claim), tester.assumptions)
    for rank, point in enumerate(sample):
        digits = max_digits
        if (
            rank < 2
            and claim.op is ops.EQ
            and (required_digits := get_required_digits(reduced_tester.claim, point)) > max_digits
        ):
            if required_digits > (_MAX_ESTIMATED_DIGITS if tester.is_estimated else _MAX_REQUIRED_DIGITS):
                tester.inconclusive_reason = "its terms differ too much in size for a numeric check to mean anything"
            else:
                digits = required_digits
        detail = reduced_tester.compare_at(point, digits)
        if isinstance(detail, Comparison) and detail.holds is False:
            return Counterexample(point, detail._replace(cancelled=reduced_tester.claim != claim), digits)
        if (
            isinstance(detail, Comparison)
            and not detail.holds
            and rank < 2
            and (detail.certified or detail.digits < MAX_ESTIMATE_DIGITS)
        ):
            tester.inconclusive_reason = f"{detail.method} confirms it to only {detail.digits} digits"
        elif isinstance(detail, UnknownValueError) and rank < 2:
            tester.inconclusive_reason = detail.reason
    return None


def _cancel_common_terms(claim: Expr) -> Expr:
    """Return `claim` without the terms that occur on both sides."""
    left, right = (Counter(side.args if side.op is ops.ADD else (side,)) for side in claim.args)
    if claim.op not in (ops.EQ, *ORDER_OPS) or not left & right:
        return claim
    return node(claim.op, add(*(left - right).elements()), add(*(right - left).elements()))
