"""The edits of signs, factors and exponents that apply to an expression of any type."""

from collections.abc import Callable, Container, Iterator
from functools import partial

from bayes_sym.core import ops
from bayes_sym.core.expr import Expr, symbol
from bayes_sym.core.signatures import SIGNATURES, get_ops_of_kinds
from bayes_sym.core.traversal import get_free_symbols, get_nodes
from bayes_sym.documents.checking.assumptions import INTEGER_NAMES
from bayes_sym.documents.context.densities import is_density
from bayes_sym.documents.context.quantities import collect_keys, is_opaque
from bayes_sym.verification.edits import Edit, EditKind
from bayes_sym.verification.edits.catalogue import add_offset

Replacements = Iterator[tuple[EditKind, Expr]]

_BINDING_OPS = (ops.SUM, ops.PRODUCT, ops.INTEGRAL, ops.DERIVATIVE, ops.GRADIENT)
_ATOMIC_OPS = (ops.INDEX, ops.IDENTITY, ops.FILLED, ops.ENTRY)
_TERM_OPS = get_ops_of_kinds(SIGNATURES[ops.NEG].argument_kinds) - {ops.ADD}
_MAX_FACTORS = 4


def iterate_arithmetic_edits(side: Expr, shared: Container[Expr] = ()) -> Iterator[Edit]:
    """Yield the edits of `side` and its parts, except inside a moment or a part of the other side, `shared`."""
    return _iterate_edits(side, shared, _iterate_replacements)


def iterate_missing_factors(side: Expr, other_side: Expr, array_names: Container[str] = ()) -> Iterator[Edit]:
    """Yield `side` with one term, at any depth, multiplied or divided by a symbol that is not in `array_names`.

    A symbol other than a count must occur in `side`, since a hypothesis such as β = 1 would remove it everywhere.
    """
    names = get_free_symbols(side) | (get_free_symbols(other_side) & INTEGER_NAMES)
    factors = [symbol(name) for name in sorted(names) if name not in array_names][:_MAX_FACTORS]
    return _iterate_edits(side, set(get_nodes(other_side)), partial(_iterate_multiples, factors))


def _iterate_edits(
    expr: Expr,
    shared: Container[Expr],
    iterate_replacements: Callable[[Expr, bool], Replacements],
    is_term: bool = True,
) -> Iterator[Edit]:
    for kind, new in iterate_replacements(expr, is_term and expr.op in _TERM_OPS):
        yield Edit(kind, new, expr, new)
    if expr in shared or expr.op in _ATOMIC_OPS or (is_opaque(expr) and not is_density(expr)):
        return
    for index, arg in enumerate(expr.args[:1] if expr.op in _BINDING_OPS else expr.args):
        for edit in _iterate_edits(arg, shared, iterate_replacements, expr.op in (ops.ADD, ops.CALL, ops.SUM)):
            yield edit._replace(tree=expr.with_args((*expr.args[:index], edit.tree, *expr.args[index + 1 :])))


def _iterate_multiples(factors: list[Expr], expr: Expr, is_term: bool) -> Replacements:
    for factor in factors if is_term else ():
        yield from ((EditKind.FACTOR, new) for new in (factor * expr, expr / factor))


def _iterate_replacements(expr: Expr, is_term: bool) -> Replacements:
    if is_term:
        yield EditKind.SIGN, -expr
        yield from ((EditKind.FACTOR, new) for new in (2 * expr, expr / 2))
    if expr.op is ops.POW and _is_scalar_name(expr.args[0]):
        yield EditKind.EXPONENT, expr.args[0]
    elif _is_scalar_name(expr):
        yield from ((EditKind.EXPONENT, new) for new in (expr**2, expr**-1))
    elif expr.op is ops.DIV:
        yield EditKind.RECIPROCAL, expr.args[1] / expr.args[0]
    elif expr.op is ops.NUMBER and expr.p > 1:
        yield from ((EditKind.OFF_BY_ONE, add_offset(expr, offset)) for offset in (1, -1) if expr.p + offset > 1)
    elif expr.op is ops.CALL and expr.name == "exp":  # the factor of a Gaussian exponent
        yield EditKind.FACTOR, expr.with_args((-expr.args[0] / 2,))
    if expr.op is ops.POW and collect_keys(expr.args[0]) and expr.args[1].op is not ops.NUMBER:
        yield EditKind.SIGN, expr.args[0] ** -expr.args[1]


def _is_scalar_name(expr: Expr) -> bool:
    """Exclude capitals other than counts, since H² = H may state that the matrix H is idempotent."""
    return expr.op is ops.SYMBOL and (expr.name[0].islower() or expr.name in INTEGER_NAMES)
