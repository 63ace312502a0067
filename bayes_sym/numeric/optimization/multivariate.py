"""Global maximization in several variables by multistart local search.

The starting points come from the breakpoints and data of the objective, from swapping or negating the coordinates
of the best point, and from a global search along each axis through it.
The search is a heuristic: it certifies nothing.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from itertools import combinations

from flint import fmpq

from bayes_sym.core import ops
from bayes_sym.core.expr import Expr
from bayes_sym.numeric.evaluation.scope import Scope
from bayes_sym.numeric.evaluation.symbols import analyze_symbols
from bayes_sym.numeric.optimization.classification import (
    are_values_close,
    classify_maximum,
    find_special_values,
    is_same_maximum,
)
from bayes_sym.numeric.optimization.growth import find_unbounded_direction
from bayes_sym.numeric.optimization.local import ascend_gradient
from bayes_sym.numeric.optimization.objective import Candidate, Location, Objective, replace_coordinate
from bayes_sym.numeric.optimization.univariate import Optimum, maximize_along_axis
from bayes_sym.numeric.sampling.domains import Constraint
from bayes_sym.numeric.sampling.draws import draw_value, hash_seeds
from bayes_sym.numeric.values import POSITIVE_INFINITY, EvaluationError, UnknownValueError, Value, get_midpoint

_SCAN_BITS = 24
_POOL_SIZE = 12
_MIN_RANDOM_STARTS = 6  # enough if all of them reach one maximum
_RANDOM_STARTS_PER_VARIABLE = 10
_MAX_ROUNDS = 4


def maximize_multivariate(body: Expr, names: list[str], scope: Scope, bits: int) -> Optimum:
    """Return the global maximum of `body` over `names`, to `bits` bits. Raise `UnknownValueError` on failure."""
    objective = Objective(body, names, scope.assumptions, scope)
    if any(constraint.op in (ops.EQ, ops.INTEGER) for constraint in objective.constraints):
        raise UnknownValueError("an optimum in several variables is not sought under equations or over integers")
    best = _find_first_maximum(objective)
    pools = [_collect_start_values(objective, best.location, axis) for axis in range(len(names))]
    if not analyze_symbols(body).is_estimated and (start := find_unbounded_direction(objective, best.location, pools)):
        return Optimum("unattained", tuple(start), POSITIVE_INFINITY, is_unbounded=True)
    candidates = [best]
    _add_random_starts(objective, pools, candidates)
    for _ in range(_MAX_ROUNDS):
        best = candidates[0]
        for start in _generate_symmetric_starts(best.location):
            _add_local_maximum(objective, start, candidates)
        scans = [_scan_axis(objective, best.location, axis) for axis in range(len(names))]
        for axis, scan in enumerate(scans):
            if scan is not None and scan.value > best.value:
                _add_local_maximum(
                    objective, replace_coordinate(best.location, axis, get_midpoint(scan.location)), candidates
                )
        if are_values_close(candidates[0].value, best.value):
            return classify_maximum(objective, candidates, scans, bits)
    raise UnknownValueError("the search for a maximum in several variables does not converge")


def _scan_axis(objective: Objective, location: Location, axis: int) -> Optimum | None:
    """Return the global maximum along `axis` through `location`, or None if there is no result."""
    objective.bind_location(location)
    scope = objective.scope
    try:
        with scope.override_settings(terms_left=scope.terms_left):
            return maximize_along_axis(objective.body, objective.names[axis], scope, _SCAN_BITS)
    except EvaluationError:
        return None


def _find_first_maximum(objective: Objective) -> Candidate:
    """Draw a feasible point, replace each coordinate by its best start value, and ascend from there."""
    for strategy in ("first", "generic", "negative", "small", "large"):
        with suppress(EvaluationError):
            location = _draw_feasible_point(objective, strategy)
            for axis in range(len(location)):
                pool = _collect_start_values(objective, location, axis)
                starts = [replace_coordinate(location, axis, value) for value in pool]
                location = max(starts, key=lambda start: objective.evaluate_score(start, use_log=False).mid())
            return ascend_gradient(objective, location)
    raise UnknownValueError("no maximum was found in several variables")


def _draw_feasible_point(objective: Objective, strategy: str) -> Location:
    names, scope = objective.names, objective.scope
    for axis, name in enumerate(names):
        constraints = [
            item for item in objective.constraints if analyze_symbols(item).keys.isdisjoint(names[axis + 1 :])
        ]
        domain = Constraint(name, constraints).compute_domain(scope)
        used_values = [scope[other] for other in names[:axis]]
        scope[name] = draw_value(domain, strategy, 7 + 13 * axis, used_values, moderate=True)
        if scope[name] is None:
            raise UnknownValueError("no starting point was found")
    return [scope[name] for name in names]


def _collect_start_values(objective: Objective, location: Location, axis: int) -> list[Value]:
    """Return start values for one variable: multiples of its value in `location`, special and generic values."""
    domain, ordered = objective.domains[axis], find_special_values(objective, location, axis)
    quantiles = [ordered[rank * (len(ordered) - 1) // (_POOL_SIZE - 1)] for rank in range(_POOL_SIZE) if ordered]
    multiples = [get_midpoint(location[axis]) * factor for factor in (1, 3, fmpq(1, 2), fmpq(1, 10))]
    generic = [draw_value(domain, strategy, 97 * axis) for strategy in ("second", "negative", "fraction", "large")]
    return list(dict.fromkeys(filter(domain.contains_interior, (*multiples, *quantiles, *generic))))


def _add_random_starts(objective: Objective, pools: list[list[Value]], candidates: list[Candidate]) -> None:
    success_count = 0
    for seed in range(_RANDOM_STARTS_PER_VARIABLE * len(pools)):
        start = [pool[hash_seeds(seed, axis) % len(pool)] for axis, pool in enumerate(pools)]
        success_count += _add_local_maximum(objective, start, candidates)
        if success_count >= _MIN_RANDOM_STARTS and len(candidates) == 1:
            return


def _generate_symmetric_starts(location: Location) -> Iterator[Location]:
    """Yield `location` with two coordinates swapped or some negated, as label switching and sign symmetry do."""
    for first, second in combinations(range(len(location)), 2):
        yield replace_coordinate(replace_coordinate(location, first, location[second]), second, location[first])
    for axis, value in enumerate(location):
        yield replace_coordinate(location, axis, -value)
    yield [-value for value in location]


def _add_local_maximum(objective: Objective, start: Location, candidates: list[Candidate]) -> bool:
    """Ascend from `start` and merge the result into `candidates`, best first. Return whether `start` is feasible."""
    try:
        result = ascend_gradient(objective, start)
    except EvaluationError:
        return False
    duplicates = [other for other in candidates if is_same_maximum(objective, result, other)]
    if all(result.value > other.value for other in duplicates):
        candidates[:] = [other for other in candidates if all(other is not duplicate for duplicate in duplicates)]
        candidates.append(result)
        candidates.sort(key=lambda candidate: candidate.value.mid(), reverse=True)
    return True
