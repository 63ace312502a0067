"""The names and the shape of a key, which determine what a loosely typed answer means."""

from __future__ import annotations

from functools import lru_cache
from typing import NamedTuple

from bayes_sym.core import ops
from bayes_sym.core.expr import Expr
from bayes_sym.core.traversal import get_free_symbols, get_nodes
from bayes_sym.grading.answer.key import Key
from bayes_sym.grading.answer.problem import parse_key
from bayes_sym.grading.answer.syntax.labels import Label
from bayes_sym.printing import to_text


class Vocabulary(NamedTuple):
    reference: Expr
    names: frozenset[str]  # the symbols, constants and arbitrary functions of the key, and its aliases
    sequences: frozenset[str]
    sample_size: str
    is_distribution: bool
    is_numeric: bool  # the reference has no symbol
    reference_text: str
    part_labels: tuple[Label, ...]
    relation: ops.Op  # in which an answer must stand to the reference


@lru_cache(maxsize=1024)
def build_vocabulary(key: Key) -> Vocabulary:
    problem, pair = parse_key(key)
    trees = (pair.reference, *pair.assumptions, *pair.reference_support)
    nodes = [part for tree in trees for part in get_nodes(tree)]
    names = {part.name for part in nodes if part.op in (ops.CONSTANT, ops.APPLY)} | {name for name, _ in key.aliases}
    sequences = frozenset(part.name for part in nodes if part.op in (ops.INDEX, ops.MEAN))
    sizes = [
        part.args[-1] for part in nodes if part.op is ops.MEAN or (sequences and part.op in (ops.SUM, ops.PRODUCT))
    ]
    return Vocabulary(
        pair.reference,
        frozenset(names.union(*map(get_free_symbols, trees))),
        sequences,
        next((to_text(size) for size in sizes if size.op is ops.SYMBOL), "n"),
        problem.is_distribution,
        not get_free_symbols(pair.reference)
        and not any(part.op in (ops.INDEX, ops.MEAN) for part in get_nodes(pair.reference)),
        key.reference,
        problem.reference.part_labels,
        pair.relation,
    )
