"""Deterministic pseudorandom draws of scalars, sequence elements and example functions."""

from __future__ import annotations

from collections.abc import Container
from functools import lru_cache
from itertools import islice

from flint import fmpq

from bayes_sym.core.expr import add, call, number, symbol
from bayes_sym.numeric.evaluation.scope import Formula
from bayes_sym.numeric.sampling.domains import Domain
from bayes_sym.numeric.values import EXACT_ZERO, HALF, Value, find_simplest_fraction, get_midpoint, is_infinite


def _parse_fractions(text: str) -> list[fmpq]:
    return [fmpq(*map(int, item.split("/"))) for item in text.split()]


# A strategy listed here draws its first candidate that is in the domain and not used by another symbol.
CANDIDATES = {
    "first": _parse_fractions("1 2 3 4 5 6 7 1/2 1/3 1/4 2/3 3/4 1/5 8 9 10 -1 -2 -3 -1/2 0"),
    "second": _parse_fractions("3 2 5 4 7 6 8 1/3 1/4 2/5 3/4 1/5 3/2 9 10 11 -2 -3 -1 -1/3 1 0"),
    "negative": _parse_fractions("-1 -2 -3 -4 -5 -1/2 -1/3 -2/3 -1/4 3/4 1/2 1/4 4/5 3/2 5/2 7/2 4 3 6 1"),
    "uneven": _parse_fractions(
        "-13/7 -9/11 -17/5 -4/13 19/7 23/17 29/9 31/7 37/13 41/5 5/13 3/11 7/17 -3 -7 4 11 7 9 13 6 1 0"
    ),
}
STRATEGIES = (
    "generic",
    "generic",
    "generic",
    "fraction",
    "small",
    "large",
    "low",
    "high",
    "first",
    "second",
    "negative",
)
_SIGNED_CANDIDATES = _parse_fractions("-1 2 -3 1 -2 0 3 1/2 1/3 3/4")
_ELEMENT_ORDER = (0, 1, 3, 2, 4, 1, 0)
SIMPLE_VALUES = _parse_fractions("0 1 2 -1 3 1/2 -2 4 5 1/3 -1/2 3/2 1/4 2/3 3/4 -3 10 1/10 100")


@lru_cache(maxsize=256)
def hash_seeds(*seeds: int) -> int:
    """Return a deterministic pseudorandom integer below 1,000,000 for `seeds`."""
    state = 0x9E3779B97F4A7C15
    for seed in seeds:
        state = ((state ^ state >> 29) + seed) * 0xBF58476D1CE4E5B9 % (1 << 64)
    return (state >> 24) % 1_000_000


def draw_value(
    domain: Domain, strategy: str, seed: int, used_values: Container[Value] = (), *, moderate: bool = False
) -> Value:
    """Draw a value from `domain` by `strategy`, or return None if the domain is empty.

    With `moderate`, magnitudes are limited so that sums and quadrature stay fast.
    """
    intervals, boundary_values, integer = domain
    if boundary_values and (not intervals or strategy in ("low", "high")):
        return boundary_values[0 if strategy == "low" else -1 if strategy == "high" else seed % len(boundary_values)]
    if not intervals:
        return None
    candidates = CANDIDATES.get(strategy, ())
    for value in candidates:
        if value not in used_values and domain.contains_interior(value):
            return value
    if candidates and strategy != "uneven":
        return _draw_round_value(domain, seed)
    if strategy == "low" and domain.contains_interior(EXACT_ZERO):
        return EXACT_ZERO
    low, high = intervals[seed // 7 % len(intervals)]
    size = _draw_magnitude(strategy, seed, moderate=moderate)
    value = -size if seed % 5 < 2 else size
    if not low < 0 < high or not low < value < high:
        value = _map_into_interval(low, high, size, from_upper_bound=seed % 2 == 1)
    return fmpq((value + HALF).floor()) if integer else value


def draw_element(domain: Domain, strategy: str, seed: int, indices: tuple[int, ...]) -> Value:
    """Draw the sequence element at `indices`. Strategies in `CANDIDATES` give small values that vary by index."""
    if strategy in CANDIDATES:
        candidates = (
            _SIGNED_CANDIDATES
            if strategy == "negative" and seed % 2
            else CANDIDATES[strategy][2 * (strategy == "uneven") :]
        )
        if choices := list(islice(filter(domain.contains_interior, candidates), 5)):
            position = sum((2 * axis + 1) * (index - 1) for axis, index in enumerate(indices))
            return choices[(_ELEMENT_ORDER[position % len(_ELEMENT_ORDER)] + seed % 3) % len(choices)]
    if strategy in ("low", "high"):  # all elements equal, where strict inequalities fail
        return draw_value(domain, strategy, seed, moderate=True)
    element_seed = hash_seeds(seed, *indices)
    if strategy in ("small", "large"):
        strategy = STRATEGIES[element_seed // 31 % len(STRATEGIES)]
    return draw_value(domain, strategy, element_seed, moderate=True)


def project_into_domain(domain: Domain, target: fmpq, seed: int) -> Value:
    """Return `target` or its negation if `domain` allows it, otherwise a value of `domain` of analogous magnitude.

    In a bounded interval, a large `target` maps near the upper bound and a small one near the lower bound.
    """
    if domain.integer:
        target = fmpq((target + HALF).floor())
    for value in (target, -target):
        if domain.contains_interior(value) or value in domain.boundary_values:
            return value
    if not domain.intervals:
        return min(domain.boundary_values, key=lambda value: abs(get_midpoint(value) - target), default=None)
    low, high = domain.intervals[seed % len(domain.intervals)]
    size = abs(target) if abs(target) not in (0, 7) else fmpq(1, 1000)
    value = _map_into_interval(low, high, size, from_upper_bound=size > 7)
    return fmpq((value + HALF).floor()) if domain.integer else value


def _draw_magnitude(strategy: str, seed: int, *, moderate: bool) -> fmpq:
    mantissa = fmpq(seed // 10 % 83 + 9, 97)
    if strategy == "fraction":
        return mantissa
    if strategy == "small":
        return mantissa / (8 if moderate else 10 ** (seed // 1000 % 6 + 1))
    if strategy == "large":
        return 8 + 40 * mantissa if moderate else mantissa * 10 ** (seed // 1000 % 5 + 2)
    return 7 * mantissa


def _map_into_interval(low: Value, high: Value, size: fmpq, *, from_upper_bound: bool) -> fmpq:
    if is_infinite(high):
        return get_midpoint(low) + size
    if is_infinite(low):
        return get_midpoint(high) - size
    fraction = size if size < 1 else 1 / size if size > 7 else size / 7
    return get_midpoint(low) + (1 - fraction if from_upper_bound else fraction) * (
        get_midpoint(high) - get_midpoint(low)
    )


def _draw_round_value(domain: Domain, seed: int) -> fmpq:
    """Draw a round number from `domain`, for when it contains none of the strategy's candidates."""
    low, high = domain.intervals[-1]
    if is_infinite(low) and is_infinite(high):
        return fmpq(seed % 9 + 1)
    if is_infinite(low) or is_infinite(high):
        step = seed % 3 + 1
        return fmpq(get_midpoint(low).floor() + step if is_infinite(high) else get_midpoint(high).ceil() - step)
    start, width = get_midpoint(low), get_midpoint(high) - get_midpoint(low)
    if domain.integer:
        return start + HALF + seed % int(width)
    return find_simplest_fraction(start + width * (seed % 3 + 1) / 8, start + width * (seed % 3 + 5) / 8)


def draw_function(count: int, variant: int, *, plain: bool, integrable: bool) -> Formula:
    """Return an example function of `count` arguments: a polynomial if `plain`, otherwise with values in (0, 1)."""
    parameters = tuple(symbol("t" if count == 1 else f"t_{position + 1}") for position in range(count))
    if plain and not integrable:
        return Formula(parameters, add(*((k + 1) * t ** (2 + variant % 3) for k, t in enumerate(parameters))) + variant)
    squares = add(*((t - number(k + variant % 4) / 3) ** 2 / (k + 2 + variant % 5) for k, t in enumerate(parameters)))
    return Formula(parameters, call("exp", -squares) / 2 if integrable else 1 / (2 + squares))
