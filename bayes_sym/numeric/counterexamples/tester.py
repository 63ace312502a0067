"""Test one claim at sample points, record the results, and shrink counterexamples."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from flint import arb, fmpq

from bayes_sym.core import ops
from bayes_sym.core.expr import COMPARISONS, Expr
from bayes_sym.core.traversal import get_nodes, walk
from bayes_sym.numeric.counterexamples.comparison import Comparison, compare, compare_in_scope, compare_values
from bayes_sym.numeric.evaluation.adaptive import MAX_DIGITS, get_precision_bits
from bayes_sym.numeric.evaluation.compiler import compile_expr
from bayes_sym.numeric.evaluation.scope import Scope
from bayes_sym.numeric.evaluation.symbols import analyze_symbols
from bayes_sym.numeric.registry import CLAIM_TESTERS, SEARCH_STAGES, load_entry
from bayes_sym.numeric.sampling.draws import SIMPLE_VALUES
from bayes_sym.numeric.sampling.sampler import POINT_BITS, Sampler, get_sampler
from bayes_sym.numeric.values import DivergenceError, EvaluationError, UndefinedError, find_simplest_fraction
from bayes_sym.runtime.precision import working_precision, yield_precision_lock
from bayes_sym.runtime.timeouts import checkpoint

SPOT_CHECK_COUNT = 4  # points: two simple ones, one with negatives, and an uneven one
QUICK_DIGITS, ESTIMATED_DIGITS = 20, 12
_MAX_CACHED_SIDES = 16  # per point
_PERTURBATIONS = (fmpq(1, 1009), fmpq(-1, 1013), fmpq(1, 10**9 + 7), fmpq(-1, 10**9 + 9))


class Counterexample(NamedTuple):
    """A point at which a claim fails. `detail` is the comparison of the sides, or the error that one side raised."""

    point: Scope
    detail: Comparison | EvaluationError
    digits: int = 0  # the precision needed to detect the failure, if above the default


class ClaimTester:
    """Tests `claim` at points that satisfy `assumptions`, and records the result of each test."""

    search_stages = SEARCH_STAGES

    def __init__(self, claim: Expr, assumptions: tuple[Expr, ...]) -> None:
        self.claim, self.assumptions = claim, assumptions
        self.keys, self.index_symbols, self.is_estimated = analyze_symbols(claim)
        self.sampler = self.create_sampler()
        self.digits = ESTIMATED_DIGITS if self.is_estimated else QUICK_DIGITS
        self.passing_points: list[Scope] = []
        self.near_tie_points: list[Scope] = []  # points where the sides of a strict relation are indistinguishable
        self.singularities: list[Counterexample] = []  # isolated points where only the right side is undefined
        self.left_side_error: EvaluationError | None = None  # of the left side
        self.failure_reasons: list[str] = []  # the reason for each inconclusive point
        self.inconclusive_reason = ""  # why the claim cannot be reported as checked, although no point fails

    def create_sampler(self) -> Sampler:
        return get_sampler((analyze_symbols(self.claim),), self.assumptions)

    def iterate_points(self, indices: Iterable[int]) -> Iterator[Scope]:
        for index in indices if self.keys else (index for index in indices if index == 0):
            if (point := self.sampler.get_point(index)) is not None:
                yield point

    def run_spot_check(self, indices: Iterable[int] = range(SPOT_CHECK_COUNT)) -> Counterexample | None:
        """Test the claim at the points with the given `indices` at low precision. Return the first counterexample."""
        with working_precision(get_precision_bits(QUICK_DIGITS)):
            for point in self.iterate_points(indices):
                try:
                    result = None if self.is_estimated else self._compare_at_low_precision(point)
                except EvaluationError:
                    result = None
                if result is None or result.holds is None:
                    if counterexample := self.test_point(point):
                        return counterexample
                elif result.holds:
                    self.passing_points.append(point)
                else:
                    return Counterexample(point, result)
        return None

    def _compare_at_low_precision(self, point: Scope) -> Comparison:
        scope = point.copy_with()
        scope.assumptions = self.assumptions
        if self.claim.op not in COMPARISONS:
            return compare_in_scope(self.claim, scope, 0)
        left, right = self.claim.args
        if (value := point.left_side_cache.get(left)) is None:
            if len(point.left_side_cache) > _MAX_CACHED_SIDES:
                point.left_side_cache.clear()
            value = point.left_side_cache[left] = compile_expr(left)(scope)
        return compare_values(self.claim.op, value, compile_expr(right)(scope), scope, 0)

    def find_first_failure(self, points: Iterable[Scope], digits: int = 0) -> Counterexample | None:
        return next(filter(None, (self.test_point(point, digits) for point in points)), None)

    def test_point(self, point: Scope, digits: int = 0) -> Counterexample | None:
        """Test the claim at `point`. Return the counterexample, or record the result and return None."""
        detail = self.compare_at(point, digits)
        if isinstance(detail, Comparison):
            if detail.holds is False:
                return Counterexample(point, detail)
            if detail.holds:
                self.passing_points.append(point)
            elif self.claim.op in (ops.LT, ops.GT, ops.NE):
                self.near_tie_points.append(point)
            else:
                self.failure_reasons.append(f"{detail.method} reached only {detail.digits} digits")
        elif isinstance(detail, DivergenceError):
            return Counterexample(point, detail)
        elif not isinstance(detail, UndefinedError):
            self.failure_reasons.append(detail.reason)
        elif detail.side == 0:
            self.left_side_error = detail
        elif self._is_undefined_nearby(point):
            return Counterexample(point, detail)
        else:
            self.singularities.append(Counterexample(point, detail))
        return None

    def compare_at(self, point: Scope, digits: int = 0) -> Comparison | EvaluationError:
        checkpoint()
        digits = digits or self.digits
        try:
            cap = max(MAX_DIGITS, 2 * digits) if digits > self.digits or not self.passing_points else 20 * digits
            return compare(self.claim, point, self.assumptions, digits=digits, cap=cap, use_mpmath=False)
        except EvaluationError as error:
            return error.with_traceback(None)

    def try_refute_at(self, point: Scope) -> Counterexample | None:
        """Return a counterexample if the claim is certainly false at `point` at low precision. Record nothing."""
        checkpoint()
        try:
            result = compare(self.claim, point, self.assumptions, digits=self.digits, cap=100, use_mpmath=False)
        except EvaluationError:
            return None
        return Counterexample(point, result) if result.holds is False else None

    def _is_undefined_nearby(self, point: Scope) -> bool:
        """Return whether the right side stays undefined, and the left defined, when each symbol of `point` is
        perturbed.
        """
        with working_precision(POINT_BITS):
            for name in self.sampler.get_independent_symbols(point, self.keys):
                value = point[name]
                perturbed = [
                    self.sampler.update_point(point, {name: value + step * (abs(value) or 1)})
                    for step in _PERTURBATIONS
                ]
                if not any(perturbed):
                    perturbed = [self.sampler.update_point(point, {name: value + step}) for step in (1, -1)]
                outcomes = [self.compare_at(near) for near in perturbed if near is not None]
                if any(isinstance(item, Comparison) for item in outcomes) and not any(
                    map(_is_right_side_undefined, outcomes)
                ):
                    return False
            return not any(key[-1] == "]" for key in self.keys) or self._is_undefined_for_nearby_data(point)

    def _is_undefined_for_nearby_data(self, point: Scope) -> bool:
        def perturb_sequence(key: str, step: fmpq) -> object:
            return lambda *indices: point[key](*indices) + step * (1 + sum(indices) ** 2)

        sequences = [key for key in self.keys if key[-1] == "]" and key not in self.sampler.random]
        for steps in (_PERTURBATIONS, (fmpq(1), fmpq(-1))):
            near = [
                self.sampler.update_point(point, {key: perturb_sequence(key, step) for key in sequences})
                for step in steps
            ]
            if any(near):
                return any(_is_right_side_undefined(self.compare_at(item)) for item in near if item is not None)
        return all(_is_right_side_undefined(self.compare_at(item)) for item in self.iterate_points(range(12)))

    def is_initial_point(self, point: Scope) -> bool:
        return point is self.sampler.get_point(0) or point is self.sampler.get_point(1)

    def shrink_counterexample(self, counterexample: Counterexample) -> Counterexample:
        """Return `counterexample` with each symbol set to the simplest value that reproduces the failure."""
        if self.is_initial_point(counterexample.point) or not self.keys:
            return counterexample
        if (
            not self.is_estimated
            and counterexample.point is self.sampler.get_point(SPOT_CHECK_COUNT - 1)
            and (simple_counterexample := self.run_spot_check((1, 2)))
        ):
            return self.shrink_counterexample(simple_counterexample)
        if any(
            type(value) is arb and name not in dict(counterexample.point.derived)
            for name, value in counterexample.point.items()
        ):
            return counterexample
        digits = counterexample.digits
        with working_precision(POINT_BITS):
            names = sorted(
                self.sampler.get_independent_symbols(counterexample.point, self.keys),
                key=lambda name: name not in self.index_symbols,
            )
            for name in names * (1 if self.is_estimated or len(names) == 1 else 2):
                remaining_attempts = 3 if self.is_estimated else 60
                for value in _generate_simpler_values(counterexample.point[name], self.claim):
                    yield_precision_lock()
                    if (point := self.sampler.update_point(counterexample.point, {name: value})) is None:
                        continue
                    if simpler := self._reproduce_failure(point, counterexample, digits):
                        counterexample = simpler
                        break
                    if not (remaining_attempts := remaining_attempts - 1):
                        break
        return counterexample

    def _reproduce_failure(self, point: Scope, original: Counterexample, digits: int) -> Counterexample | None:
        detail = self.compare_at(point, digits)
        if isinstance(original.detail, Comparison):
            fails = isinstance(detail, Comparison) and detail.holds is False
        else:
            fails = type(detail) is type(original.detail) and detail.side == original.detail.side
            fails = fails and (isinstance(detail, DivergenceError) or self._is_undefined_nearby(point))
        return Counterexample(point, detail, digits) if fails else None


def _is_right_side_undefined(outcome: Comparison | EvaluationError) -> bool:
    return isinstance(outcome, UndefinedError) and outcome.side == 1


def _generate_simpler_values(value: fmpq, claim: Expr) -> Iterator[fmpq]:
    """Yield small numbers, the successors of the integers in `claim`, and `value` rounded to more and more digits."""
    yield from SIMPLE_VALUES[: SIMPLE_VALUES.index(value)] if value in SIMPLE_VALUES else SIMPLE_VALUES
    if value in SIMPLE_VALUES:
        return
    constants = sorted(
        {part.p + 1 for part in walk(claim) if part.op is ops.NUMBER and part.q == 1 and part.p > 5} | {1000}
    )
    yield from (fmpq(integer) for integer in constants[:8] if integer < value)
    exponent = len(str(abs(value).ceil())) if abs(value) >= 1 else 1 - len(str((1 / abs(value)).ceil()))
    seen = {value}
    for power in range(exponent, exponent - 12, -1):
        unit = fmpq(10) ** power
        rounded_down = (value / unit).floor() * unit
        for candidate in (rounded_down, rounded_down + unit, find_simplest_fraction(value - unit, value + unit)):
            if candidate not in seen and candidate.height_bits() <= value.height_bits() + (exponent - power < 2):
                seen.add(candidate)
                yield candidate


def create_tester(claim: Expr, assumptions: tuple[Expr, ...]) -> ClaimTester:
    """Return the tester that `CLAIM_TESTERS` registers for an operator of the problem, or the default tester."""
    if CLAIM_TESTERS:
        used_ops = {part.op for expr in (claim, *assumptions) for part in get_nodes(expr)}
        for op, reference in CLAIM_TESTERS.items():
            if op in used_ops:
                return load_entry(reference)(claim, assumptions)
    return ClaimTester(claim, assumptions)


def fails_spot_check(claim: Expr, assumptions: Iterable[Expr] = ()) -> bool:
    """Return whether `claim` fails a fast spot check. False is no evidence that the claim is true."""
    tester = create_tester(claim, tuple(assumptions))
    return not tester.is_estimated and tester.run_spot_check() is not None
