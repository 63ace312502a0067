"""Quadrature for integrands with sharp peaks, endpoint singularities and any scale.

Each subinterval is mapped to the real line, where a power singularity becomes an exponential tail. The line is
centered and scaled at the highest peak and transformed by sinh, so that the trapezoid rule converges quickly. Errors
are relative to the integral of the absolute value.
"""

from __future__ import annotations

from collections.abc import Callable
from itertools import pairwise
from math import asinh, ceil, inf, log, sqrt
from threading import local
from typing import Any, NamedTuple

from flint import arb, ctx

from bayes_sym.numeric.evaluation.loops import Function
from bayes_sym.numeric.values import (
    BITS_PER_DIGIT,
    DivergenceError,
    EvaluationError,
    PrecisionError,
    UndefinedError,
    UnknownValueError,
    Value,
    is_infinite,
    to_ball,
)
from bayes_sym.runtime.precision import working_precision

MAX_HALVINGS = 8
_MAX_EXTRA_BITS = 60_000  # limit on the precision added to separate a node from an endpoint
_OFFSET = 0.0137  # keeps nodes off the round numbers, where an integrand may have a removable singularity
_thread = local()


class Estimate(NamedTuple):
    value: arb
    error: arb
    size: arb  # the integral of the absolute value


class MappedInterval:
    """A subinterval mapped to the real line: u is the logit on a finite interval, and the log on a half-line."""

    def __init__(self, function: Function, low: Value, high: Value, digits: int) -> None:
        self.function, self.low, self.high, self.digits = function, low, high, digits
        self.width = None if is_infinite(low) or is_infinite(high) else to_ball(high - low)
        self.depth = log(10) * digits + 12  # log values this far below the maximum are negligible
        self.log_values: dict[float, float] = {}  # log |integrand| at each sampled u
        self.undefined: list[UndefinedError] = []

    def _map_to_offset(self, u: arb) -> tuple[Value, arb, arb]:
        """Return the point for `u` as an endpoint and an offset from it, and the Jacobian of the map."""
        if self.width is None:
            offset = u.exp().mid()
            return (self.low, offset, offset) if is_infinite(self.high) else (self.high, -offset, offset)
        small = (-abs(u)).exp()
        offset = (self.width * small / (1 + small)).mid()
        return (self.low, offset, offset / (1 + small)) if u < 0 else (self.high, -offset, offset / (1 + small))

    def map_to_point(self, u: float) -> arb:
        endpoint, offset, _ = self._map_to_offset(arb(u))
        return (endpoint + offset).mid()

    def evaluate_integrand(self, u: arb) -> arb:
        endpoint, offset, jacobian = self._map_to_offset(u)
        distance = float(u)
        extra = 0 if endpoint == 0 or self.width is None and distance > 0 else int(1.45 * abs(distance))
        if extra < 30:
            position = endpoint + offset
        elif extra > _MAX_EXTRA_BITS:
            raise PrecisionError
        else:
            with working_precision(ctx.prec + extra):
                position = endpoint + offset
        try:
            value = self.function(position) * jacobian
            if abs(distance) < 20 or value.rel_accuracy_bits() > BITS_PER_DIGIT * self.digits:
                return value
        except PrecisionError:
            if abs(distance) < 20:
                raise
        if abs(distance) > 2000:
            raise PrecisionError
        with working_precision(ctx.prec + int(3 * abs(distance))):  # the integrand often cancels at large u
            return self.function(endpoint + offset) * jacobian

    def sample_log_value(self, u: float) -> float | None:
        if u not in self.log_values:
            try:
                value = self.evaluate_integrand(arb(u))
            except UndefinedError as exception:
                self.undefined += [exception] * (abs(u) < 30)
                return None
            except PrecisionError:
                return None
            log_value = -inf if value == 0 else min(1e300, max(-1e300, float(value.abs_upper().log())))
            if abs(u) > 30 and value.contains(0) and log_value > max(self.log_values.values(), default=-inf):
                return None  # rounding noise
            self.log_values[u] = log_value
        return self.log_values[u]

    def scan_integrand(self) -> None:
        """Sample outwards with doubling steps until the integrand is negligible on both sides. Detect divergence."""
        self.sample_log_value(_OFFSET)
        for side in (-1, 1):
            samples: list[tuple[float, float]] = []
            for power in range(48):
                u = side * 1.5 * 2**power + _OFFSET
                log_value = self.sample_log_value(u)
                if log_value is None and power > 4:
                    break
                if log_value is not None:
                    samples.append((u, log_value + log(abs(u))))
                    is_decreasing = len(samples) > 1 and samples[-1][1] <= samples[-2][1]
                    if (
                        power >= 3
                        and is_decreasing
                        and (log_value == -inf or samples[-1][1] < max(self.log_values.values()) - self.depth)
                    ):
                        break
            if len(self.undefined) > 1:
                raise self.undefined[0]
            if self._is_rounded(side):  # closer than the rounding error, a pole appears finite
                samples = [step for step in samples if abs(step[0]) < 0.65 * ctx.prec]
            if len(samples) > 4 and samples[-1][1] >= samples[-2][1] - 1e-3 >= samples[-3][1] - 2e-3 > -1e299:
                values = [self.evaluate_integrand(arb(u)) for u, _ in samples[-3:]]
                if not any(value.contains(0) for value in values):
                    raise DivergenceError("the integral does not converge", 1 if values[-1] > 0 else -1)
                if samples[-1][1] > max(log_value for _, log_value in samples[:3]):
                    raise PrecisionError
        if not self.log_values:
            raise PrecisionError

    def _is_rounded(self, side: int) -> bool:
        if self.width is None and side > 0:
            return False
        endpoint = self.high if side > 0 or is_infinite(self.low) else self.low
        return type(endpoint) is arb

    def find_peaks(self) -> list[tuple[float, float, float]]:
        """Return the log value, position and width of each significant peak, in descending order of value."""
        scanned = sorted(self.log_values.items())
        result = [
            self._refine_peak(left, middle, right)
            for (left, before), (middle, current), (right, after) in zip(
                scanned, scanned[1:], scanned[2:], strict=False
            )
            if before <= current > after
        ]
        max_log_value, position = max((log_value, u) for u, log_value in self.log_values.items())
        return sorted((peak for peak in result if peak[0] > max_log_value - self.depth), reverse=True) or [
            (max_log_value, position, 2.0)
        ]

    def _refine_peak(self, left: float, middle: float, right: float) -> tuple[float, float, float]:
        log_values = self.log_values
        for _ in range(120):
            steep_sides = [side for side in (left, right) if log_values[middle] - log_values[side] > 4]
            if not steep_sides:
                break
            side = max(steep_sides, key=lambda u: abs(u - middle))
            probe = (middle + side) / 2
            if probe in (middle, side) or self.sample_log_value(probe) is None:
                break
            if log_values[probe] > log_values[middle]:
                left, middle, right = (left, probe, middle) if side == left else (middle, probe, right)
            else:
                left, right = (probe, right) if side == left else (left, probe)
        widths = (
            abs(side - middle) / sqrt(min(4, max(log_values[middle] - log_values[side], 0.25)))
            for side in (left, right)
        )
        return log_values[middle], middle, min(2.0, 2 * min(widths))


def integrate(function: Function, ranges: list[tuple[Value, Value]], digits: int, *, use_mpmath: bool) -> Estimate:
    subintervals = [
        unimodal
        for low, high in ranges
        for unimodal in _split_into_unimodal(MappedInterval(function, low, high, digits), 2)
    ]
    highest = max(max_log_value for _, max_log_value, _, _ in subintervals)
    parts = [
        _integrate_subinterval(
            subinterval, center, width, max(3, digits - (highest - max_log_value) / log(10) + 1), use_mpmath
        )
        for subinterval, max_log_value, center, width in subintervals
        if max_log_value >= highest - subinterval.depth - 10 and max_log_value > -inf
    ]
    return Estimate(*(sum((part[field] for part in parts), arb(0)) for field in range(3)))


def _split_into_unimodal(
    subinterval: MappedInterval, splits_left: int
) -> list[tuple[MappedInterval, float, float, float]]:
    subinterval.scan_integrand()
    peaks = subinterval.find_peaks()
    max_log_value, center, width = peaks[0]
    far = [peak for peak in peaks[1:] if abs(peak[1] - center) > 6 * min(peak[2], width)]
    if not far or not splits_left or len(peaks) > 4:
        return [(subinterval, max_log_value, center, width)]
    positions = sorted(peak[1] for peak in (peaks[0], *far))
    split_points = sorted(subinterval.map_to_point((first + second) / 2) for first, second in pairwise(positions))
    halves = (
        MappedInterval(subinterval.function, low, high, subinterval.digits)
        for low, high in pairwise([subinterval.low, *split_points, subinterval.high])
    )
    return [unimodal for half in halves for unimodal in _split_into_unimodal(half, splits_left - 1)]


def _integrate_subinterval(
    subinterval: MappedInterval, center: float, width: float, digits: float, use_mpmath: bool
) -> Estimate:
    def evaluate_term(t: arb) -> arb:
        sinh, cosh = t.sinh_cosh()
        return subinterval.evaluate_integrand((center + width * sinh).mid()) * cosh * width

    max_log_value, tolerance = max(subinterval.log_values.values()), arb(10) ** -ceil(digits + 1)
    significant = [
        asinh((u - center) / width)
        for u, log_value in subinterval.log_values.items()
        if log_value >= max_log_value - log(10) * digits
    ]
    terms = {0: evaluate_term(arb(0))}  # at t = 0, ±1/2, ±1, ...
    size, truncation_error = abs(terms[0]), arb(0)
    for side, radius in ((-1, -min(significant)), (1, max(significant))):
        for step in range(1, 72):
            try:
                terms[side * step] = last = evaluate_term(arb(side * step / 2))
            except EvaluationError:
                last = terms[side * (step - 1)] * 4
                break
            size += abs(last)
            if step / 2 >= radius and step > 2 and abs(last) < size * tolerance / 4:
                break
        truncation_error += abs(last) / 4
    first, last_node = min(terms) / 2, max(terms) / 2
    try:
        if use_mpmath:
            value, error = _apply_mpmath_rule(evaluate_term, first, last_node, size / 2, digits)
        else:
            value, error = _apply_trapezoid_rule(
                evaluate_term, first, last_node, sum(terms.values()) / 2, size / 2 * tolerance, digits
            )
    except UndefinedError as exception:
        raise UnknownValueError("the integrand is undefined at some points") from exception
    return Estimate(value, error + truncation_error, size / 2)


def _apply_trapezoid_rule(
    term: Callable[[arb], arb], first: float, last_node: float, value: arb, tolerance: arb, digits: float
) -> tuple[arb, arb]:
    """Halve the step until convergence, and return the value and its error. Each halving about doubles the digits."""
    step, change, loose_tolerance = 0.5, arb.nan(), tolerance * arb(10) ** int(0.3 * digits)
    for _ in range(MAX_HALVINGS):
        count = round((last_node - first) / step)
        terms = [term(arb(first + step * (k + 0.5))) for k in range(count)]
        refined_value = (value + sum(terms) * step) / 2
        earlier, change, value = change, abs(refined_value.mid() - value.mid()).mid(), refined_value
        if change < tolerance or change < loose_tolerance and change * change < tolerance * earlier / 10:
            return value, tolerance
        if change < value.rad():
            break
        large = [k for k, item in enumerate(terms) if not abs(item) < tolerance / 64] or [0, count - 1]
        first, last_node = first + step * max(large[0] - 1, 0), first + step * min(large[-1] + 2, count)
        step /= 2
    return value, 8 * (change + (earlier if earlier.is_finite() else 0))


def _apply_mpmath_rule(
    term: Callable[[arb], arb], first: float, last_node: float, size: arb, digits: float
) -> tuple[arb, arb]:
    """Integrate with `mpmath.quad`, and return the value and its error.

    The integrand is scaled to unit size because mpmath controls absolute error, and the range is padded because its
    nodes cluster at the endpoints.
    """
    mp = _get_mpmath_context()
    middle, half, scale = (first + last_node) / 2, 0.6 * (last_node - first), size.mid()
    radii = [arb(0)]

    def evaluate_scaled(s: Any) -> Any:
        if abs(float(s)) * half > (last_node - first) / 2:
            return mp.zero
        value = term(middle + half * _from_mpmath(s)) / scale
        radii.append(value.rad())
        return mp.mpf(tuple(map(int, value.mid().man_exp())))

    with mp.workdps(10 * ceil((digits + 6) / 10)):
        value, error = mp.quad(evaluate_scaled, [-1, 1], error=True, maxdegree=MAX_HALVINGS + 2)
    tolerance = arb(10) ** -ceil(digits + 1)
    return _from_mpmath(value) * half * scale, (100 * _from_mpmath(error) + tolerance + max(radii)) * scale


def _from_mpmath(number: Any) -> arb:
    mantissa, exponent = number.man_exp
    return arb((int(mantissa if number >= 0 else -mantissa), int(exponent)))


def _get_mpmath_context() -> Any:
    """Return the mpmath context of this thread. A context stores its precision, so threads cannot share one."""
    if not hasattr(_thread, "context"):
        import mpmath

        _thread.context = mpmath.mp.clone()
    return _thread.context
