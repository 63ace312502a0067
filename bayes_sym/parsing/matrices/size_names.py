"""Name the sizes that a typing leaves unknown, and build the interpretations that result."""

from collections.abc import Iterator
from itertools import combinations, permutations

from bayes_sym.core import ops
from bayes_sym.core.context import Context
from bayes_sym.core.expr import ONE, ZERO, Expr, node, symbol
from bayes_sym.core.matrices import (
    get_keys,
)
from bayes_sym.core.traversal import get_free_symbols, get_nodes
from bayes_sym.parsing.errors import UnsupportedNotation
from bayes_sym.parsing.matrices.declarations import SQUARE
from bayes_sym.parsing.matrices.kind_search import Typing
from bayes_sym.parsing.matrices.moments import find_covariances, infer_random_vector
from bayes_sym.parsing.matrices.roots import name_square_roots
from bayes_sym.parsing.matrices.sizes import SizeSolver
from bayes_sym.parsing.type_inference.interpretation import Interpretation

_SIZE_LETTERS = ("n", "m", "p", "q", "r", "k")
_POSSIBLE_SIZES = frozenset("nmdpkNMDK")
_MAX_SIZE_INTERPRETATIONS = 40
DECLARATION_HINT = "declare the shapes, as in 'X matrix(n, m)'"


def name_sizes(typing: Typing, note: str) -> Iterator[Interpretation]:
    """Give a name to each unknown size. A scalar such as n, which may be one of them, gives further interpretations."""
    sizes, shapes = typing.converter.sizes, typing.converter.shapes
    resolved = [sizes.resolve_size(size) for shape in shapes.values() for size in shape]
    unknowns = list(dict.fromkeys(filter(sizes.is_variable, resolved)))
    exprs = (*typing.exprs, *typing.assumptions)
    used_names = {part.name for expr in (*exprs, *resolved) for part in get_nodes(expr)}
    excluded = [
        *resolved,
        *(bound for expr in exprs for part in get_nodes(expr) if part.op is ops.SUM for bound in part.args[1:]),
    ]
    free_names = {name for expr in typing.exprs for name in get_free_symbols(expr)}
    candidates = sorted(_POSSIBLE_SIZES & free_names - set(shapes) - get_keys(*excluded))
    fresh_names = (
        name
        for name in (*_SIZE_LETTERS, *(f"n_{index}" for index in range(1, len(unknowns) + 99)))
        if name not in used_names
    )
    generic = {unknown.name: symbol(name) for unknown, name in zip(unknowns, fresh_names, strict=False)}
    if len(unknowns) == 1 and len(candidates) == 1 and candidates[0] in "ndD":
        yield _build_interpretation(typing, {unknowns[0].name: symbol(candidates[0])}, note)
        return
    yield _build_interpretation(typing, generic, note)
    assignments = (
        dict(zip(chosen, names, strict=True))
        for size in range(min(len(unknowns), len(candidates)), 0, -1)
        for names in combinations(candidates, size)
        for chosen in permutations(unknowns, size)
    )
    for index, assignment in enumerate(assignments):
        if index == _MAX_SIZE_INTERPRETATIONS:
            raise UnsupportedNotation(f"{', '.join(candidates)} may be sizes; {DECLARATION_HINT}")
        size_names = generic | {unknown.name: symbol(name) for unknown, name in assignment.items()}
        yield _build_interpretation(
            typing, size_names, f"with {' and '.join(assignment.values())} taken from the shapes"
        )


def _build_interpretation(typing: Typing, size_names: dict[str, Expr], note: str) -> Interpretation:
    converter = typing.converter
    sizes = SizeSolver(converter.sizes.values | size_names)
    shapes = {key: sizes.resolve_shape(shape) for key, shape in converter.shapes.items()}
    known_sizes = {size for shape in shapes.values() for size in shape} - {ONE}

    def resolve_node(expr: Expr) -> Expr:
        if expr.op not in (ops.IDENTITY, ops.FILLED):
            return expr.with_args(map(resolve_node, expr.args)) if expr.args else expr
        value = [resolve_node(expr.args[0])] if expr.op is ops.FILLED else []
        shape = [sizes.resolve_size(size) for size in expr.args[len(value) :]]
        if any(sizes.is_variable(part) for size in shape for part in get_nodes(size)):
            if value != [ZERO] and len(known_sizes) != 1:
                raise UnsupportedNotation("the size of I or 1 is not determined; write it as a subscript, as in I_n")
            default = ONE if value == [ZERO] else min(known_sizes)
            shape = [default if any(map(sizes.is_variable, get_nodes(size))) else size for size in shape]
        return value[0] if value and shape == [ONE, ONE] else expr.with_args(value + shape)

    assumptions = [node(ops.SHAPE, converter.names[key], *shape) for key, shape in shapes.items()]
    assumptions += [resolve_node(item) for item in typing.assumptions if item.name != SQUARE]
    exprs = tuple(map(resolve_node, typing.exprs))
    assumptions += [item for item in find_covariances((*exprs[:1], *assumptions), shapes) if item not in assumptions]
    assumptions += infer_random_vector(exprs[:1], assumptions, shapes)
    return name_square_roots(Interpretation(exprs, Context(dict.fromkeys(assumptions)), note), shapes)
