"""Sample points that satisfy the assumptions: simple values first, then negatives, bounds and extreme magnitudes."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache, partial
from typing import NamedTuple

from flint import arb, fmpq

from bayes_sym.core import ops
from bayes_sym.core.expr import Expr
from bayes_sym.numeric.evaluation.assumptions import DECLARATIONS, check_assumptions
from bayes_sym.numeric.evaluation.compiler import compile_expr
from bayes_sym.numeric.evaluation.scope import Point, Scope
from bayes_sym.numeric.evaluation.symbols import SymbolInfo, analyze_symbols
from bayes_sym.numeric.sampling.domains import ORDER_OPS, UPPER_BOUND_OPS, Constraint, match_bound
from bayes_sym.numeric.sampling.draws import CANDIDATES, STRATEGIES, draw_value, hash_seeds
from bayes_sym.numeric.values import EvaluationError, UnknownValueError, Value, get_midpoint
from bayes_sym.runtime.precision import working_precision, yield_precision_lock

# The strategy of all symbols at the first points. At later points each symbol has its own.
INITIAL_STRATEGIES = ("first", "second", "negative", "uneven", "low", "fraction", "high", "small", "large", "generic")
MAX_POINTS = 150
POINT_BITS = 160
_ATTEMPTS, _FIRST_ATTEMPTS = 8, 300
_MAX_SEQUENCE_LENGTH = 10_000

# Assigns one key, given a strategy and a seed. Returns False on failure.
AssignmentStep = Callable[[Scope, str, int], bool]


class _AssumptionSummary(NamedTuple):
    assumptions: list[Expr]  # without the declarations
    assumption_keys: list[frozenset[str]]  # the keys of each assumption
    random: set[str]
    integer_names: set[str]  # assigned before real symbols, since their domains are smaller
    upper_bound_names: set[str]  # upper bounds of other symbols, which must not be too small
    keys: frozenset[str]
    counts: frozenset[str]


@lru_cache(maxsize=256)
def _summarize_assumptions(assumptions: tuple[Expr, ...]) -> _AssumptionSummary:
    constraints, assumption_keys, counts = [], [], frozenset[str]()
    random, integer_names, upper_bound_names = set[str](), set[str](), set[str]()
    for assumption in assumptions:
        info, body = analyze_symbols(assumption), assumption.args[0] if assumption.op is ops.FORALL else assumption
        if body.op is ops.RANDOM:
            random |= info.keys
        elif body.op not in DECLARATIONS:
            constraints.append(assumption)
            integer_names.update(info.keys if assumption.op is ops.INTEGER else ())
            assumption_keys.append(info.keys)
            counts |= info.index_symbols
            if len(info.keys) > 1 and assumption.op in ORDER_OPS:
                upper_bound_names.add(assumption.args[assumption.op in UPPER_BOUND_OPS].name)
    return _AssumptionSummary(
        constraints,
        assumption_keys,
        random,
        integer_names,
        upper_bound_names,
        frozenset[str]().union(*assumption_keys),
        counts,
    )


class Sampler:
    """Generates and caches the points for `keys` under `assumptions`. A point depends only on its index."""

    def __init__(
        self, keys: frozenset[str], counts: frozenset[str], assumptions: tuple[Expr, ...], moderate: bool
    ) -> None:
        self.assumptions, self._assumption_keys, self.random, integer_names, self._upper_bound_names, _, _ = (
            _summarize_assumptions(assumptions)
        )
        self.keys, self.index_symbols, self.context, self.moderate = keys, counts, assumptions, moderate
        self.symbols = {key for key in keys if key[-1] not in "])"} - self.random
        self.has_sequences = len(self.symbols) < len(keys) and any(key[-1] == "]" for key in keys)
        is_plain = len(self.symbols) == len(keys) and ops.EQ not in [assumption.op for assumption in self.assumptions]
        self._stages = dict.fromkeys(keys, 0) if is_plain else {key: self._get_stage(key) for key in keys}
        ranked = sorted(
            [(stage, key not in counts, key not in integer_names, len(key), key) for key, stage in self._stages.items()]
        )
        self._order = tuple([rank[-1] for rank in ranked])
        self._plans: dict[tuple[str, ...], list[tuple[str, AssignmentStep]]] = {}
        self._points: dict[int, Scope | None] = {}

    def _get_stage(self, key: str) -> int:
        """Return the sampling order of `key`: symbols, then sequences and functions, then dependent symbols."""
        if key not in self.symbols:
            return 1
        if key in self.index_symbols:
            return 0
        stage = 0
        for assumption, keys in zip(self.assumptions, self._assumption_keys, strict=True):
            if key not in keys:
                continue
            if assumption.op is ops.FORALL or assumption.op is ops.EQ and len(keys) == 1:
                return 0
            if assumption.op is ops.EQ and match_bound(assumption, key):
                stage = 3
            elif not keys <= self.symbols:
                stage = max(stage, 2)
        return stage

    def get_point(self, index: int) -> Scope | None:
        """Return the point with this `index`, or None if none was found that satisfies the assumptions."""
        if index not in self._points:
            with working_precision(POINT_BITS):
                if index:
                    self._points[index] = None if self.get_point(0) is None else self._find_point(index, _ATTEMPTS)
                else:
                    constant = [
                        assumption
                        for assumption, keys in zip(self.assumptions, self._assumption_keys, strict=True)
                        if not keys
                    ]
                    self._points[0] = (
                        self._find_point(0, _FIRST_ATTEMPTS) if check_assumptions(constant, Scope()) else None
                    )
        return self._points[index]

    def _find_point(self, index: int, attempts: int) -> Scope | None:
        order = self._order
        for attempt in range(attempts):
            yield_precision_lock()
            scope = Scope()
            for position, (key, step) in enumerate(self._get_plan(order)):
                seed = hash_seeds(index, attempt, position) if index or attempt else position - 1
                strategy = (
                    INITIAL_STRATEGIES[index]
                    if index < len(INITIAL_STRATEGIES) and attempt < 2
                    else STRATEGIES[seed // 31 % len(STRATEGIES)]
                )
                try:
                    if step(scope, strategy, seed):
                        continue
                except EvaluationError:
                    pass
                # The key that could not be assigned comes first in the next attempt.
                ignore_stages = attempt % 4 == 3 and not self.has_sequences
                order = tuple(
                    sorted(order, key=lambda other: (0 if ignore_stages else self._stages[other], other != key))
                )
                break
            else:
                scope.left_side_cache, scope.description_cache = {}, {}
                return scope
        return None

    def _get_plan(self, order: tuple[str, ...]) -> list[tuple[str, AssignmentStep]]:
        """Return the step for each key in `order`. Each assumption constrains the last of its keys to be assigned."""
        if order not in self._plans:
            positions = {key: position for position, key in enumerate(order)}
            relevant: dict[str, list[Expr]] = {key: [] for key in order}
            for assumption, keys in zip(self.assumptions, self._assumption_keys, strict=True):
                if keys:
                    relevant[max(keys, key=positions.__getitem__)].append(assumption)
            self._plans[order] = [(key, self._create_step(key, relevant[key], positions[key])) for key in order]
        return self._plans[order]

    def _create_step(self, key: str, constraints: list[Expr], position: int) -> AssignmentStep:
        if key in self.symbols:
            return partial(self._assign_symbol, Constraint(key, constraints, integer=key in self.index_symbols))
        if key[-1] == ")":
            from bayes_sym.numeric.sampling.unknown_functions import assign_function

            return partial(assign_function, key, constraints, position, self.moderate)
        from bayes_sym.numeric.sampling.sequences import SequenceSampler

        return SequenceSampler(
            key, constraints, random=key in self.random, get_length=self.get_sequence_length
        ).assign_values

    def _draw_symbol(self, constraint: Constraint, scope: Scope, strategy: str, seed: int) -> Value:
        name = constraint.name
        used_values = [value for value in scope.values() if type(value) is fmpq]
        is_length = name in self.index_symbols and self.has_sequences
        if strategy in CANDIDATES and (is_length or name in self._upper_bound_names):  # n = 1 hides most errors
            strategy = "first" if is_length and strategy == "negative" else strategy
            used_values += CANDIDATES[strategy][: 2 if name in self._upper_bound_names else strategy == "first"]
        if (value := constraint.pick_first_allowed(CANDIDATES.get(strategy, ()), used_values, scope)) is not None:
            return value
        domain = constraint.compute_domain(scope)
        return draw_value(domain, strategy, seed, used_values, moderate=self.moderate or name in self.index_symbols)

    def _assign_symbol(self, constraint: Constraint, scope: Scope, strategy: str, seed: int) -> bool:
        name, value = constraint.name, self._draw_symbol(constraint, scope, strategy, seed)
        if value is None:
            return False
        scope[name] = value
        if constraint.has_only_bounds and type(value) is fmpq and not scope.weights:
            return True
        definitions = [limit for op, limit in constraint.bounds if op == ops.EQ]
        if definitions:
            scope.derived += ((name, compile_expr(definitions[0])),)
        elif type(value) is arb:
            scope.derived += ((name, partial(_find_nearest_solution, constraint, get_midpoint(value))),)
        # A bound that involves a random variable must hold at every outcome.
        return not (constraint.other_assumptions or scope.weights) or check_assumptions(constraint.assumptions, scope)

    def get_sequence_length(self, scope: Scope) -> int:
        return min(
            _MAX_SEQUENCE_LENGTH,
            max((int(abs(scope[name])) for name in self.index_symbols if name in scope), default=3),
        )

    def update_point(self, point: Scope, changes: Point) -> Scope | None:
        """Return a copy of `point` with `changes` applied, or None if it violates the assumptions."""
        if any(
            name in self.index_symbols and (type(value) is not fmpq or value.q != 1) for name, value in changes.items()
        ):
            return None
        try:
            scope = point.copy_with(changes)
        except EvaluationError:
            return None
        if self.has_sequences:
            scope.sequence_length = self.get_sequence_length(scope)
        return scope if check_assumptions(self.assumptions, scope.copy_with()) else None

    def get_independent_symbols(self, point: Scope, keys: Iterable[str]) -> list[str]:
        """Return the symbols among `keys`, and those linked to them by equations, that are not derived from others."""
        fixed = dict(point.derived)
        return sorted((self.symbols if fixed else self.symbols.intersection(keys)) - fixed.keys())


def _find_nearest_solution(constraint: Constraint, near: fmpq, scope: Scope) -> Value:
    boundary_values = constraint.compute_domain(scope).boundary_values
    if not boundary_values:
        raise UnknownValueError("an equation among the assumptions has no solution here")
    return min(boundary_values, key=lambda boundary_value: abs(get_midpoint(boundary_value) - near))


_create_cached_sampler = lru_cache(maxsize=256)(Sampler)


def get_sampler(infos: Iterable[SymbolInfo], assumptions: tuple[Expr, ...]) -> Sampler:
    """Return the cached sampler for `infos`. Expressions whose names all occur in `assumptions` share their points."""
    summary = _summarize_assumptions(assumptions)
    keys, counts, moderate = summary.keys, summary.counts, False
    for info in infos:
        keys, counts, moderate = keys | info.keys, counts | info.index_symbols, moderate or info.is_estimated
    return _create_cached_sampler(keys, counts, assumptions, moderate)


def sample_points(exprs: Iterable[Expr], assumptions: Iterable[Expr] = ()) -> Iterator[Point]:
    """Yield points that assign every free name of `exprs` and satisfy `assumptions`."""
    sampler = get_sampler(map(analyze_symbols, exprs), tuple(assumptions))
    for index in range(MAX_POINTS):
        if (point := sampler.get_point(index)) is not None:
            yield point
