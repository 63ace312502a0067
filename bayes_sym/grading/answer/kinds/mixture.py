"""A mixture of named distributions: a tuple of (weight, component) pairs, in any order."""

from __future__ import annotations

from contextlib import suppress
from itertools import permutations

from bayes_sym.core import ops
from bayes_sym.core.expr import ONE, Expr, add
from bayes_sym.core.substitution import create_fresh_symbol
from bayes_sym.distributions import build_density, build_support
from bayes_sym.grading.answer.kinds.base import MIXTURE, Comparator, Comparison, Pair, make_undecided
from bayes_sym.grading.answer.kinds.tuples import select_weakest
from bayes_sym.runtime.errors import InputError

_MAX_PERMUTED_COMPONENTS = 4


def compare_mixtures(pair: Pair, compare: Comparator) -> Comparison:
    """Match the components. Different components may give one distribution, so only the densities refute."""
    expected, actual = _list_components(pair.reference), _list_components(pair.answer)
    if not expected or not actual:
        return make_undecided(pair, "a mixture is compared only with a named distribution or another mixture")
    if len(expected) == len(actual) <= _MAX_PERMUTED_COMPONENTS:
        for order in permutations(actual):
            results = [
                compare(pair._replace(reference=first, answer=second))
                for components in zip(expected, order, strict=True)
                for first, second in zip(*components, strict=True)
            ]
            if all(result.is_confirmed for result in results):
                return select_weakest(results)._replace(part_verdicts=())
    point = create_fresh_symbol("t", pair.reference, pair.answer, *pair.assumptions)
    with suppress(InputError):
        supports = {build_support(component, point) for _, component in expected + actual}
        if len(supports) == 1:
            densities = (
                add(*(weight * build_density(component, point) for weight, component in side))
                for side in (expected, actual)
            )
            result = compare(Pair(next(densities), next(densities), (*pair.assumptions, *supports.pop())))
            return result._replace(part_name="the density")
    return make_undecided(pair, "its components differ from the key's, and have other supports")


def _list_components(value: Expr) -> list[tuple[Expr, ...]]:
    if value.op is ops.DISTRIBUTION:
        return [(ONE, value)]
    return [component.args for component in value.args] if value.name == MIXTURE else []
