"""Dispatch a comparison to the first kind of answer that applies."""

from __future__ import annotations

from collections.abc import Callable
from importlib import import_module
from operator import attrgetter

from bayes_sym.core import ops
from bayes_sym.grading.answer.kinds import scalar
from bayes_sym.grading.answer.kinds.base import (
    MIXTURE,
    RELATION_OPS,
    STRUCTURED_OPS,
    Comparator,
    Comparison,
    Kind,
    Pair,
    is_set,
    split_indicators,
)

_ARITHMETIC_OPS = frozenset((ops.NUMBER, ops.SYMBOL, ops.ADD, ops.MUL, ops.DIV, ops.NEG, ops.POW))
_get_op = attrgetter("op")


def _create_lazy_comparator(module: str, function: str) -> Callable[[Pair, Comparator], Comparison]:
    """Return `function` of the kind `module`, which is imported only when an answer of that kind is compared."""
    return lambda pair, compare: getattr(import_module(f"{__package__}.{module}"), function)(pair, compare)


def _has_mixture(pair: Pair) -> bool:
    return MIXTURE in (pair.reference.name, pair.answer.name)


def _names_density(pair: Pair) -> bool:
    return pair.answer.op is ops.DISTRIBUTION and pair.reference.op not in STRUCTURED_OPS


def _has_cases(pair: Pair) -> bool:
    return "cases" in (pair.reference.name, pair.answer.name)


def _has_set(pair: Pair) -> bool:
    """Return whether either side is a set, or a relation meets an interval or has several bounds."""
    sides = pair.reference, pair.answer
    if pair.reference.op not in RELATION_OPS and pair.answer.op not in RELATION_OPS:
        return is_set(pair.reference) or is_set(pair.answer)
    if any(side.op in (ops.TUPLE, ops.INTERVAL, ops.AND) for side in sides):
        return True
    has_magnitude = any(operand.name == "abs" for side in sides for operand in side.args)
    return all(side.op in RELATION_OPS for side in sides) and (
        has_magnitude or bool(pair.answer_support or pair.reference_support)
    )


def _has_matrix(pair: Pair) -> bool:
    """Return whether the reference is one value, in a problem with vectors or matrices."""
    if pair.reference.op in STRUCTURED_OPS or pair.answer.op in RELATION_OPS or pair.answer.op is ops.DISTRIBUTION:
        return False
    return ops.BLOCKS in (pair.reference.op, pair.answer.op) or ops.SHAPE in map(_get_op, pair.assumptions)


def _has_support(pair: Pair) -> bool:
    if pair.reference_support or pair.answer_support:
        return True
    return bool(split_indicators(pair.reference)[1]) and pair.answer.op not in STRUCTURED_OPS


def _has_relation(pair: Pair) -> bool:
    return pair.reference.op in RELATION_OPS or pair.answer.op in RELATION_OPS


def _has_distribution(pair: Pair) -> bool:
    return pair.reference.op is ops.DISTRIBUTION or pair.answer.op is ops.DISTRIBUTION


def _has_interval(pair: Pair) -> bool:
    return pair.reference.op is ops.INTERVAL or pair.answer.op is ops.INTERVAL


def _has_tuple(pair: Pair) -> bool:
    return pair.reference.op is ops.TUPLE or pair.answer.op is ops.TUPLE


KINDS = (
    Kind("matrix", _has_matrix, _create_lazy_comparator("matrix", "compare_matrices")),
    Kind("statistic", attrgetter("up_to_bijection"), _create_lazy_comparator("statistic", "compare_statistics")),
    Kind("mixture", _has_mixture, _create_lazy_comparator("mixture", "compare_mixtures")),
    Kind("density", _names_density, _create_lazy_comparator("distribution", "compare_with_density")),
    Kind("set", _has_set, _create_lazy_comparator("sets", "compare_sets")),
    Kind("piecewise function", _has_cases, _create_lazy_comparator("piecewise", "compare_piecewise")),
    Kind("value with a support", _has_support, _create_lazy_comparator("support", "compare_with_support")),
    Kind("relation", _has_relation, _create_lazy_comparator("relation", "compare_relations")),
    Kind("distribution", _has_distribution, _create_lazy_comparator("distribution", "compare_distributions")),
    Kind("interval", _has_interval, _create_lazy_comparator("interval", "compare_intervals")),
    Kind("tuple", _has_tuple, _create_lazy_comparator("tuples", "compare_tuples")),
    scalar.KIND,
)
# The other kinds apply only if a side has another operator at its root.
_ARITHMETIC_KINDS = [kind for kind in KINDS if kind.name in ("matrix", "statistic", "value with a support", "value")]


def find_kind(pair: Pair) -> Kind:
    is_arithmetic = pair.reference.op in _ARITHMETIC_OPS and pair.answer.op in _ARITHMETIC_OPS
    for kind in _ARITHMETIC_KINDS if is_arithmetic else KINDS:
        if kind.applies_to(pair):
            return kind
    raise ValueError(f"no kind of answer applies to the operators {pair.reference.op} and {pair.answer.op}")


def compare_pair(pair: Pair) -> Comparison:
    """Return whether `pair.answer` is equivalent to `pair.reference`."""
    return find_kind(pair).compare(pair, compare_pair)
