"""The declarations that Gaussians and moments imply: definite covariances, and the one random vector."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

from bayes_sym.core import ops
from bayes_sym.core.expr import ONE, Expr, node, symbol
from bayes_sym.core.matrices import Property, declare_property, get_keys
from bayes_sym.core.names import split_name
from bayes_sym.core.probability.operators import is_moment
from bayes_sym.core.traversal import get_nodes
from bayes_sym.parsing.errors import UnsupportedNotation
from bayes_sym.parsing.type_inference.interpretation import Interpretation, Source
from bayes_sym.parsing.type_inference.random_variables import NOISE_LETTERS

_COEFFICIENT_NAMES = frozenset("abcABC")
_RANDOM_NAMES = frozenset("xyz")


def find_covariances(exprs: Iterable[Expr], matrix_keys: Iterable[str]) -> Iterator[Expr]:
    """Yield the declaration that a matrix is positive definite, for each that is a covariance or a precision."""
    for part in (part for expr in exprs for part in get_nodes(expr)):
        for covariance in _get_covariances(part):
            matrix = covariance.args[0] if covariance.op is ops.INVERSE else covariance
            if matrix.op is ops.SYMBOL and matrix.name in matrix_keys:
                yield declare_property(matrix, Property.POSITIVE_DEFINITE)


def _get_covariances(expr: Expr) -> tuple[Expr, ...]:
    if expr.op is ops.GAUSSIAN:
        return expr.args[2:]
    if expr.op is ops.DISTRIBUTED_AS and expr.args[1].name == "Normal":
        return expr.args[1].args[1:]
    return expr.args[1::2] if expr.op is ops.GAUSSIAN_KL else ()


def _has_random_name(assumptions: Iterable[Expr]) -> bool:
    nodes = [part for item in assumptions for part in get_nodes(item)]
    return any(part.op in (ops.RANDOM, ops.DISTRIBUTED_AS) or is_moment(part) for part in nodes)


def infer_random_vector(
    exprs: Iterable[Expr], assumptions: Sequence[Expr], shapes: Mapping[str, tuple[Expr, Expr]]
) -> list[Expr]:
    """Return `x random` if nothing is declared random, and the moments have only the vector x and coefficients."""
    if _has_random_name(assumptions):
        return []
    names = get_keys(*(part for expr in exprs for part in get_nodes(expr) if is_moment(part))) - _COEFFICIENT_NAMES
    vectors = [name for name in names & _RANDOM_NAMES if name in shapes and shapes[name][1] == ONE]
    return [node(ops.RANDOM, symbol(name)) for name in vectors if len(names) == 1]


def reject_possibly_random_names(typing: Interpretation, source: Source) -> None:
    """Raise `UnsupportedNotation` if a moment has a name, such as ε, that no assumption makes random or constant."""
    nodes = [part for expr in typing.exprs for part in get_nodes(expr)]
    averaged = [leaf for part in nodes if is_moment(part) for leaf in get_nodes(part) if leaf.op is ops.SYMBOL]
    if not averaged or not _has_random_name(typing.assumptions):  # without one, no moment is evaluated
        return
    statements = [item for item in typing.assumptions if item.op not in (ops.SHAPE, ops.PROPERTY)]
    stated_names = source.constants | get_keys(*statements)
    for leaf in (leaf for leaf in averaged if leaf.name not in stated_names):
        letter = split_name(leaf.name).base
        if letter in NOISE_LETTERS or (letter in _RANDOM_NAMES and nodes.count(leaf) <= averaged.count(leaf)):
            raise UnsupportedNotation(f"{leaf.name} may be random; give its moments, or assume it constant")
