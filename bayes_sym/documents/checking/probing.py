"""Spot checks of a claim at a few generic points. They select the claims worth deciding, and confirm nothing."""

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from functools import lru_cache, partial
from itertools import chain, islice
from typing import Any

from flint import arb, fmpq

from bayes_sym import numeric
from bayes_sym.core import ops
from bayes_sym.core.expr import ONE, Expr, symbol
from bayes_sym.core.traversal import get_free_symbols, get_nodes
from bayes_sym.documents.checking.assumptions import INTEGER_NAMES
from bayes_sym.documents.checking.step_context import collect_variables
from bayes_sym.documents.context.quantities import OPTIMA, Assumptions, get_base_name, has_op
from bayes_sym.numeric.evaluation.symbols import analyze_symbols
from bayes_sym.numeric.sampling.draws import draw_function, hash_seeds

_ESTIMATE_DIGITS, _EXACT_DIGITS = 6, 20
_SCALES = "large integer small large large small integer mixed large mixed integer mixed".split()  # by seed
_ESTIMATE_POINT_COUNT = 3
_MAX_INTEGRAL_DEPTH = 1  # around an arbitrary function; a depth of 2 takes seconds
_SPECIAL_VALUES = frozenset(map(Fraction, (0, 1, -1, 2, 0.5)))


def is_sequence_key(key: str) -> bool:
    """Return whether `key`, a key of a `numeric.Point`, names a sequence."""
    return key.endswith("]")


def is_function_key(key: str) -> bool:
    """Return whether `key`, a key of a `numeric.Point`, names an arbitrary function."""
    return key.endswith(")")


def probe_claim(
    claim: Expr,
    assumptions: Assumptions = (),
    *,
    is_constrained: bool = False,
    max_failures: int = 0,
    has_failed: bool = False,
) -> bool | None:
    """Return True if `claim` holds at a generic point, False if it fails wherever it has a value, and else None.

    If `is_constrained`, the points satisfy `assumptions`. A positive `max_failures` ends the search early. Equality
    of two zeros counts only if no point fails, and `has_failed` is false. After a failure, it must hold twice.
    """
    failure_count, has_held, is_zero = 0, False, False
    may_coincide = not (is_constrained or analyze_symbols(claim).is_estimated)  # as 2 log₂ x and (log₂ x)² do at 4
    variable_ranges = select_variable_ranges(claim, assumptions)
    for point in _iterate_constrained_points(claim, assumptions) if is_constrained else _iterate_points(claim):
        if comparison := compare_sides(claim, point, variable_ranges):
            if comparison.holds and is_nonzero(comparison.left):
                if has_held or not (failure_count and may_coincide):
                    return True
                has_held = True
            is_zero = is_zero or bool(comparison.holds)
            failure_count += comparison.holds is False
        if max_failures and not has_held and (failure_count == max_failures or (is_zero and not failure_count)):
            break
    return False if failure_count or has_failed else is_zero or None


def holds_at_generic_point(claim: Expr) -> bool:
    return bool(probe_claim(claim, max_failures=1))


def fails_at_generic_point(claim: Expr, assumptions: Assumptions) -> bool:
    """Return whether `claim` fails at a generic point that satisfies the unquantified `assumptions`."""
    conditions = [assumption for assumption in assumptions if assumption.op is not ops.FORALL]
    points = (
        point
        for point in _iterate_points(claim)
        if all(numeric.evaluate_assumption(fact, point) for fact in conditions)
    )
    return any(result and result.holds is False for result in map(partial(compare_sides, claim), points))


def find_generic_point(claim: Expr, assumptions: Assumptions) -> dict[str, Any] | None:
    """Return a point without special values that satisfies `assumptions`, or None if the sampler finds none."""
    for point in _iterate_points(claim):
        if all(numeric.evaluate_assumption(fact, point) is not False for fact in assumptions):
            return dict(point)
    samples = chain(_iterate_constrained_points(claim, assumptions), numeric.sample_points((claim,), assumptions))
    return next(map(dict, samples), None)


def is_nonzero(value: numeric.Value) -> bool:
    return type(value) is tuple or not (value == 0 or (type(value) is arb and value.contains(0)))


def compare_sides(claim: Expr, point: numeric.Point, ranges: Assumptions = ()) -> numeric.Comparison | None:
    """Compare the sides of `claim` at `point`. Return None if they have no value or are too costly to evaluate."""
    analysis = analyze_symbols(claim)
    has_function = any(map(is_function_key, analysis.keys))
    if has_function and (get_integral_depth(claim) > _MAX_INTEGRAL_DEPTH or has_op(claim, *OPTIMA)):
        return None
    digits = _ESTIMATE_DIGITS if analysis.is_estimated else _EXACT_DIGITS
    try:
        comparison = numeric.compare(claim, point, ranges, digits=digits, cap=2 * digits, use_mpmath=False)
        if comparison.holds and comparison.method == "ball arithmetic":  # one large term can mask the others
            return numeric.compare(claim, point, ranges, digits=5 * digits, cap=10 * digits)
        if comparison.holds and analysis.is_estimated and len({analyze_symbols(side).keys for side in claim.args}) > 1:
            return numeric.compare(claim, point, ranges, digits=2 * digits, use_mpmath=False)  # Φ(5) is almost 1
        return comparison
    except numeric.EvaluationError:
        return None


@lru_cache(maxsize=256)
def depends_on_key(expr: Expr, key: str) -> bool:
    """Return False only if a change in the quantity `key` is observed to leave the value of `expr` unchanged."""
    is_evaluated = False
    for seed in () if is_function_key(key) else range(3):
        point = make_generic_point(expr, seed)
        old = point[key]
        new = _perturb_value(old, seed)
        try:
            first, second = (_approximate_value(expr, {**point, key: value}) for value in (old, new))
        except (numeric.EvaluationError, TypeError):
            continue
        if _are_distinct(first, second):
            return True
        is_evaluated = True  # a saturating function may look constant at one point
    return not is_evaluated


def has_constant_value(expr: Expr) -> bool:
    """Return whether `expr` has no quantities, or has one value at generic points of different scales."""
    keys = analyze_symbols(expr).keys
    if not analyze_symbols(expr).is_estimated or any(map(is_function_key, keys)):
        return not any(depends_on_key(expr, key) for key in keys)
    values: list[Fraction] = []
    for seed in (0, 3, 5) if keys else ():  # these differ in every quantity, counts included
        with suppress(numeric.EvaluationError, TypeError):
            values.append(_approximate_value(expr, make_generic_point(expr, seed)))
        if values and _are_distinct(values[0], values[-1]):
            return False
    return len(values) > 1 or not keys


def _approximate_value(expr: Expr, point: numeric.Point) -> Fraction:
    value = numeric.approximate(expr, point, digits=_ESTIMATE_DIGITS)
    return numeric.to_fraction(value) if is_nonzero(value) else Fraction(0)


def _are_distinct(first: Fraction, second: Fraction) -> bool:
    return abs(first - second) * 10**4 > max(abs(first), abs(second))


def make_generic_point(claim: Expr, seed: int = 0) -> dict[str, Any]:
    """Return distinct values for the quantities of `claim`: probabilities below 1, integer counts, and n largest."""
    analysis = analyze_symbols(claim)
    probabilities = _collect_complemented_names(claim)
    point: dict[str, Any] = {}
    for index, key in enumerate(sorted(analysis.keys)):
        scale = "small" if get_base_name(symbol(key.removesuffix("[]"))) in probabilities else _SCALES[seed]
        if is_function_key(key):
            arity = key.partition("(")[2].count("_")
            point[key] = draw_function(arity, 7 * index + seed, plain=False, integrable=analysis.is_estimated)
        elif is_sequence_key(key):
            point[key] = partial(_make_value, scale, seed, index)
        elif key in analysis.index_symbols:
            point[key] = 3 + (index + seed) % 2 + 2 * (key in "nN")
        elif key in INTEGER_NAMES and seed < 3 and key not in probabilities:
            point[key] = 3 + index + 20 * (key in "nN")
        else:
            point[key] = _make_value(scale, seed, index)
    return point


@lru_cache(maxsize=16384)
def _make_value(scale: str, seed: int, key_index: int, *indices: int) -> Fraction:
    """Return a pseudorandom value of the given `scale` that differs for each `key_index`."""
    random_integer = hash_seeds(seed, key_index, *indices)
    fraction = Fraction(90 + (random_integer % 60) * 13 + key_index % 13, 997)
    if scale == "small" or (scale == "mixed" and random_integer // 60 % 2):
        return fraction
    if scale == "integer":
        return Fraction(3 + (random_integer % 29 if indices else (5 * key_index + 4 * seed) % 13))
    return 2 + random_integer // 60 % 4 + fraction


def _perturb_value(value: Any, seed: int) -> Any:
    """Return a different scalar on the same side of 1, or a different sequence."""
    if callable(value):
        return partial(_make_value, "small", seed, -1)
    return value + 1 if value > 1 else value / 2


@lru_cache(maxsize=16)
def _collect_complemented_names(expr: Expr) -> frozenset[str]:
    """Return the base name of each p and q of a sum 1 - p - q in `expr`."""
    tails = (part.args[1:] for part in get_nodes(expr) if part.op is ops.ADD and part.args[0] == ONE)
    complements = (terms for terms in tails if all(term.op is ops.NEG for term in terms))
    return frozenset(get_base_name(term.args[0]) for terms in complements for term in terms)


def get_integral_depth(expr: Expr) -> int:
    return (expr.op is ops.INTEGRAL) + max(map(get_integral_depth, expr.args), default=0)


def select_variable_ranges(claim: Expr, assumptions: Assumptions) -> Assumptions:
    """Return the `assumptions` that involve only the variables of an optimum or of a proportionality."""
    variables = collect_variables(assumptions)
    parts = get_nodes(claim) if has_op(claim, *OPTIMA) else ()
    variables |= {name for part in parts if part.op in OPTIMA for name in get_free_symbols(part.args[1])}
    return tuple(fact for fact in assumptions if get_free_symbols(fact) and get_free_symbols(fact) <= variables)


def _iterate_points(claim: Expr) -> Iterator[numeric.Point]:
    analysis = analyze_symbols(claim)
    point_count = _ESTIMATE_POINT_COUNT if analysis.is_estimated else len(_SCALES)
    return (make_generic_point(claim, seed) for seed in range(point_count if analysis.keys else 1))


def _iterate_constrained_points(claim: Expr, assumptions: Assumptions) -> Iterator[numeric.Point]:
    analysis = analyze_symbols(claim)
    points = islice(numeric.sample_points((claim,), assumptions), 3, 14)  # the first points have special values
    return islice(filter(partial(_is_generic, analysis.index_symbols), points), 1 if analysis.is_estimated else 3)


def _is_generic(integer_keys: frozenset[str], point: numeric.Point) -> bool:
    if any(point[key] < 3 for key in integer_keys):
        return False
    values = [numeric.to_fraction(value) for value in point.values() if isinstance(value, arb | fmpq)]
    return len(set(values)) == len(values) and _SPECIAL_VALUES.isdisjoint(values)
