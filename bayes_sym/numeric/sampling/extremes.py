"""Points outside the default sampling range: long sequences, skewed distributions, and very large or small values."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from enum import Enum
from functools import partial
from itertools import count
from typing import Any, NamedTuple

from flint import fmpq

from bayes_sym.core.expr import Expr
from bayes_sym.numeric.evaluation.scope import Scope
from bayes_sym.numeric.sampling.domains import Constraint, Domain
from bayes_sym.numeric.sampling.draws import draw_value, hash_seeds, project_into_domain
from bayes_sym.numeric.sampling.sampler import INITIAL_STRATEGIES, POINT_BITS, AssignmentStep, Sampler
from bayes_sym.numeric.sampling.sequences import SequenceSampler
from bayes_sym.numeric.sampling.unknown_functions import assign_function
from bayes_sym.numeric.values import Value
from bayes_sym.runtime.precision import working_precision

_SCALE_EXPONENTS = (3, -3, 6, -6, 1, -1, 2, -2, 12, -12, 0)
_CONSTANT_FACTORS = (fmpq(1), fmpq(1001, 1000), fmpq(999, 1000), fmpq(1, 10))
_LENGTHS = (2, 3, 1, 5, 12, 4, 40, 2, 150)
_RARE_PROBABILITIES = tuple(fmpq(1, size) for size in (10, 1000, 5, 100, 3, 10**6, 20, 2))


class Pattern(Enum):
    """How the elements of a sequence, or the values of a random variable, relate to its scale."""

    CONSTANT = "every value equals the scale"
    POSITIVE = "small positive multiples of the scale"
    SIGNED = "small multiples of the scale, of either sign"
    OUTLIER = "the first value equals the scale, and the others are 0 or 1"
    CLUSTERED = "values that differ from the scale by at most 1%"
    MIXED = "an independent scale for each value"


class Profile(NamedTuple):
    """The parameters of one extreme point."""

    scales: tuple[fmpq, ...]  # each variable draws its scale from these
    length: int  # the maximum value of a symbol that bounds a sum
    weights: tuple[fmpq, ...]  # the probabilities of the outcomes
    pattern: Pattern

    def draw_element(self, domain: Domain, strategy: str, seed: int, indices: tuple[int, ...]) -> Value:
        """Draw the element at `indices` of the variable that `seed` identifies. `strategy` is ignored."""
        element_seed = hash_seeds(seed, *indices)
        scale = _pick_item(self.scales, element_seed if self.pattern == Pattern.MIXED else seed)
        multiple = element_seed // 7 % 9 + 1
        if self.pattern == Pattern.OUTLIER:
            target = scale if set(indices) == {1} else fmpq(seed // 11 % 2)
        elif self.pattern == Pattern.CLUSTERED:
            target = scale * fmpq(1000 + multiple, 1000)
        elif self.pattern == Pattern.SIGNED:
            target = scale * (multiple - 5)
        else:
            target = scale if self.pattern == Pattern.CONSTANT else scale * multiple
        return project_into_domain(domain, -target if seed // 13 % 4 == 0 else target, element_seed)


def generate_profiles(constants: Sequence[fmpq], max_length: int, *, max_exponent: int) -> Iterator[Profile]:
    """Yield profiles indefinitely, at scales up to 10^`max_exponent` and near the positive `constants` of a claim."""
    nearby = [constant * factor for factor in _CONSTANT_FACTORS for constant in constants]
    powers = [fmpq(10) ** exponent for exponent in _SCALE_EXPONENTS if exponent <= max_exponent]
    scales = (*powers, *nearby, *(1 / constant for constant in constants))
    lengths = [*_LENGTHS, *(int(constant.floor()) * factor + 1 for constant in constants for factor in (1, 3))]
    lengths = [length for length in lengths if length <= max_length]
    patterns = list(Pattern)
    for index in count():
        # Two profiles in three give all variables one scale; the third gives each its own.
        own_scales = scales if index % 3 == 2 else (scales[(index - index // 3) % len(scales)],)
        pattern = _pick_item(patterns, hash_seeds(index, 1))
        length = _pick_item(lengths, hash_seeds(index, 2))
        yield Profile(scales if pattern == Pattern.MIXED else own_scales, length, _draw_weights(index), pattern)
        if index < len(lengths):  # the sums of a bounded sequence are extreme where all its elements are
            yield Profile((max(scales),), lengths[-1 - index], _draw_weights(index + 1), Pattern.CONSTANT)


def _pick_item(items: Sequence[Any], seed: int) -> Any:
    return items[seed % len(items)]


def _draw_weights(index: int) -> tuple[fmpq, ...]:
    """Return outcome probabilities with one rare outcome, with two, or with five generic ones."""
    rare = _pick_item(_RARE_PROBABILITIES, index)
    if index % 5 < 3:
        return rare, 1 - rare
    if index % 5 == 3:
        return rare / 2, 1 - rare, rare / 2
    sizes = [hash_seeds(index, outcome) % 9 + 1 for outcome in range(5)]
    return tuple(fmpq(size, sum(sizes)) for size in sizes)


class ExtremeSampler(Sampler):
    """Samples points that follow `profile`, as far as the assumptions of `base` allow."""

    def __init__(self, base: Sampler, profile: Profile) -> None:
        super().__init__(base.keys, base.index_symbols, base.context, base.moderate)
        self.profile = profile

    def draw_point(self, seed: int) -> Scope | None:
        """Return the point for `seed`, or None if two attempts do not satisfy the assumptions."""
        with working_precision(POINT_BITS):
            return self._find_point(len(INITIAL_STRATEGIES) + seed, 2)

    def _create_step(self, key: str, constraints: list[Expr], position: int) -> AssignmentStep:
        if key in self.symbols:
            return super()._create_step(key, constraints, position)
        if key[-1] == ")":
            return partial(assign_function, key, constraints, position, self.moderate, offset=1)
        sampler = SequenceSampler(key, constraints, random=key in self.random, get_length=self.get_sequence_length)
        sampler.weights, sampler.draw_element = self.profile.weights, self.profile.draw_element
        return sampler.assign_values

    def _draw_symbol(self, constraint: Constraint, scope: Scope, strategy: str, seed: int) -> Value:
        domain = constraint.compute_domain(scope)
        if constraint.name in self.index_symbols:
            is_main_length = seed % 4 > 0
            length = self.profile.length if is_main_length else seed // 4 % self.profile.length + 1
            return project_into_domain(domain, fmpq(length), seed)
        if self.moderate or len(self.symbols) < len(self.keys) and seed % 3 == 0:
            return draw_value(domain, strategy, seed, moderate=True)
        return self.profile.draw_element(domain, strategy, seed, (1,))
