"""A set of solutions: single values, intervals and inequalities in any union, compared without regard to order."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from itertools import islice, product

from bayes_sym.core import ops
from bayes_sym.core.expr import INFINITY, ONE, ZERO, Expr, call, node, number, symbol
from bayes_sym.core.substitution import create_fresh_symbol, replace_subtree
from bayes_sym.core.traversal import get_nodes
from bayes_sym.grading.answer.kinds.base import (
    RELATION_OPS,
    SET,
    SIGN_PAIR,
    Comparator,
    Comparison,
    Pair,
    describe_mismatch,
    is_set,
    make_refuted,
    make_undecided,
    match_plus_minus,
)
from bayes_sym.grading.answer.kinds.relation import (
    check_implication,
    compare_relations,
    get_conjuncts,
    is_contradictory,
    negate_comparison,
)
from bayes_sym.grading.answer.kinds.tuples import select_weakest
from bayes_sym.runtime.errors import InputError
from bayes_sym.verification import Decision, Verdict
from bayes_sym.verification.rounding import is_constant

_MAX_PIECES = 12
_MAX_COMPLEMENTS = 16
_MIRRORED: dict[str, ops.Op] = {ops.LT: ops.GT, ops.LE: ops.GE, ops.GT: ops.LT, ops.GE: ops.LE, ops.EQ: ops.EQ}


def compare_sets(pair: Pair, compare: Comparator) -> Comparison:
    if pair.reference.op in RELATION_OPS and pair.reference_support:  # "a > 2, b > 0"
        conjunction = node(ops.AND, *get_conjuncts(pair.reference), *pair.reference_support)
        pair = pair._replace(reference=conjunction, reference_support=())
    if pair.reference == INFINITY:  # no point has that value
        return make_undecided(pair, describe_mismatch(pair))
    pair = _replace_means(pair)
    pair = pair._replace(reference=_take_square_root(pair.reference), answer=_take_square_root(pair.answer))
    reference, answer = pair.reference, pair.answer
    if (
        any(part.op is ops.DISTRIBUTION for side in (reference, answer) for part in get_nodes(side))
        or pair.reference_support
    ):
        return make_undecided(pair, describe_mismatch(pair))
    if reference.op in (ops.INTERVAL, ops.TUPLE) and (bounds := _find_variance_bounds(answer)):
        as_interval = compare(pair._replace(answer=node(ops.TUPLE, *bounds)))
        if as_interval.is_confirmed:
            return as_interval
    if pair.answer_support:
        if answer.op not in RELATION_OPS:
            return make_undecided(pair, "it comes with a range that the key does not state")
        bounds = (*get_conjuncts(answer), *pair.answer_support)
        # "z < -2, z > 2" can only mean their union.
        answer = Expr(ops.TUPLE, bounds, SET) if is_contradictory(bounds, ()) else node(ops.AND, *bounds)
    if {reference.name, answer.name} & {SIGN_PAIR} and ops.INTERVAL in (reference.op, answer.op):
        # m(1 ± c) is an interval too
        return _compare_values(pair, _list_values(reference), _list_values(answer), compare)
    if not _has_range(reference) and not _has_range(answer):
        expected, actual = _list_values(reference), _list_values(answer)
        if len(expected) == 1 and is_set(answer):
            return _review_extra_values(pair, actual, compare)
        return _compare_values(pair, expected, actual, compare)
    is_integer_set = is_set(reference) and all(part.op is ops.NUMBER and part.q == 1 for part in reference.args)
    if is_integer_set and not any(assumption.op is ops.INTEGER for assumption in pair.assumptions):
        return make_undecided(pair, "it gives a range, and the key does not say whether only integers count")
    variable = _find_variable(reference, answer)
    if variable is None or not (is_set(answer) or answer.op in (*RELATION_OPS, ops.TUPLE, ops.INTERVAL)):
        if reference.op in RELATION_OPS and answer.op in RELATION_OPS:
            return compare_relations(pair._replace(answer=answer), compare)
        if variable is not None or not all(_list_pieces(side)[0].op in RELATION_OPS for side in (reference, answer)):
            return make_undecided(pair, describe_mismatch(pair))
    expected_union, actual_union = (
        _list_relations(side, variable or ZERO, pair.assumptions) for side in (reference, answer)
    )
    return _compare_unions(pair._replace(answer_support=()), expected_union, actual_union, compare)


def _take_square_root(relation: Expr) -> Expr:
    """Return `u² < c` as `|u| < √c`, for any comparison with a positive constant c."""
    if relation.op not in _MIRRORED or relation.op is ops.EQ:
        return relation
    square, bound = relation.args
    is_square = square.op is ops.POW and square.args[1] == number(2) and is_constant(bound)
    if is_square and check_implication((), [node(ops.GT, bound, ZERO)], ()):
        return relation.with_args((call("abs", square.args[0]), call("sqrt", bound)))
    return relation


def _find_variance_bounds(relation: Expr) -> tuple[Expr, ...]:
    """Return a and b if `relation` is a < σ² < b, where σ² is the name of one quantity."""
    if relation.op is not ops.AND or len(relation.args) != 2 or {link.op for link in relation.args} - {ops.LT, ops.LE}:
        return ()
    (low, middle), (other, high) = (link.args for link in relation.args)
    return (low, high) if middle == other and middle in (symbol("sigma") ** 2, symbol("tau") ** 2) else ()


def _replace_means(pair: Pair) -> Pair:
    """Make each sample mean a symbol, to be solved for, unless the elements of a sample occur too."""
    trees = (pair.reference, pair.answer, *pair.answer_support, *pair.assumptions)
    nodes = [part for tree in trees for part in get_nodes(tree)]
    means = {part for part in nodes if part.op is ops.MEAN}
    if any(part.op is ops.INDEX for part in nodes) or len({mean.name for mean in means}) < len(means):
        return pair
    for mean in means:
        trees = tuple(replace_subtree(tree, mean, symbol(f"bar_{mean.name}")) for tree in trees)
    support_end = 2 + len(pair.answer_support)
    return pair._replace(
        reference=trees[0], answer=trees[1], answer_support=trees[2:support_end], assumptions=trees[support_end:]
    )


def _list_pieces(value: Expr) -> tuple[Expr, ...]:
    return value.args if is_set(value) else (value,)


def _has_range(value: Expr) -> bool:
    """Return whether `value` has a relation or an interval. A lone pair or `m ± d` may be two values."""
    if value.op is ops.INTERVAL:
        return not match_plus_minus(value)
    return any(piece.op in RELATION_OPS for piece in _list_pieces(value)) or (
        is_set(value) and any(piece.op in (ops.TUPLE, ops.INTERVAL) for piece in value.args)
    )


def _list_values(value: Expr) -> tuple[Expr, ...]:
    return value.args if value.op in (ops.TUPLE, ops.INTERVAL) else (value,)


def _review_extra_values(pair: Pair, values: Sequence[Expr], compare: Comparator) -> Comparison:
    if all(compare(pair._replace(answer=value)).is_refuted for value in values[:_MAX_PIECES]):
        return make_refuted(pair, "a single value is expected, and none of yours is right")
    return make_undecided(pair, "it gives several values where one is asked for")


def _compare_values(pair: Pair, expected: Sequence[Expr], actual: Sequence[Expr], compare: Comparator) -> Comparison:
    """Confirm if each value on either side equals one on the other, and refute if one equals none."""
    if max(len(expected), len(actual)) > _MAX_PIECES:
        return make_undecided(pair, f"it has more than {_MAX_PIECES} values")
    rows = [[compare(pair._replace(reference=first, answer=second)) for first in expected] for second in actual]
    if any(all(result.is_refuted for result in row) for row in rows):
        return make_refuted(pair, "yours has a value that does not belong")
    columns = list(zip(*rows, strict=True))
    if any(all(result.is_refuted for result in column) for column in columns):
        return make_refuted(pair, "yours lacks a value")
    matches = [next((result for result in line if result.is_confirmed), None) for line in (*rows, *columns)]
    if None in matches:
        return make_undecided(pair, "its values could not all be compared")
    return select_weakest(list(filter(None, matches)))


def _find_variable(reference: Expr, answer: Expr) -> Expr | None:
    """Return the quantity that the values and intervals are of, or `None` if the relations do not determine it."""
    relations = [piece for side in (reference, answer) for piece in _list_pieces(side) if piece.op in RELATION_OPS]
    if not relations:
        return create_fresh_symbol("t", reference, answer)
    comparisons = [comparison for relation in relations for comparison in get_conjuncts(relation)]
    shared = set.intersection(
        *({part for part in get_nodes(item) if part.op in (ops.SYMBOL, ops.MEAN)} for item in comparisons)
    )
    others = [piece for side in (reference, answer) for piece in _list_pieces(side) if piece.op not in RELATION_OPS]
    shared -= {part for piece in others for part in get_nodes(piece)}
    return shared.pop() if len(shared) == 1 else None


def _list_relations(value: Expr, variable: Expr, assumptions: Sequence[Expr]) -> list[Expr]:
    """Return relations in `variable`, without absolute values where possible, whose union is the set `value`."""
    if value.op is ops.INTERVAL and match_plus_minus(value):
        value = value._replace(name="[]")
    relations = []
    for piece in _list_pieces(value):
        if piece.op in RELATION_OPS:
            relations += _expand_magnitude(piece.with_args(_extend_magnitude(side, assumptions) for side in piece.args))
        elif piece.op in (ops.TUPLE, ops.INTERVAL) and len(piece.args) == 2:
            (low, high), brackets = piece.args, piece.name or "()"
            bounds = [] if low == -INFINITY else [node(ops.GE if brackets[0] == "[" else ops.GT, variable, low)]
            bounds += [] if high == INFINITY else [node(ops.LE if brackets[1] == "]" else ops.LT, variable, high)]
            relations.append(bounds[0] if len(bounds) == 1 else node(ops.AND, *bounds))
        else:
            relations += [node(ops.EQ, variable, item) for item in _list_values(piece)]
    return relations


def _extend_magnitude(side: Expr, assumptions: Sequence[Expr]) -> Expr:
    """Return `c |u| / d` as `|c u / d|` if c/d is positive."""
    magnitudes = [part for part in get_nodes(side) if part.op is ops.CALL and part.name == "abs"]
    if side.op not in (ops.MUL, ops.DIV) or len(magnitudes) != 1:
        return side
    factor = replace_subtree(side, magnitudes[0], ONE)
    claims = node(ops.EQ, side, factor * magnitudes[0]), node(ops.GT, factor, ZERO)
    return call("abs", factor * magnitudes[0].args[0]) if check_implication((), claims, assumptions) else side


def _expand_magnitude(relation: Expr) -> list[Expr]:
    """Split |u| > c, |u| < c or |u| = c into relations in u; likewise u² against a positive number."""
    if relation.op not in _MIRRORED:
        return [relation]
    for (magnitude, bound), op in ((relation.args, relation.op), (relation.args[::-1], _MIRRORED[relation.op])):
        if magnitude.op is ops.POW and magnitude.args[1] == number(2) and bound.op is ops.NUMBER:
            bound = call("sqrt", bound)
        elif magnitude.op is not ops.CALL or magnitude.name != "abs":
            continue
        sides = [node(op, magnitude.args[0], bound), node(_MIRRORED[op], magnitude.args[0], -bound)]
        if op == ops.EQ and bound.op not in (ops.NUMBER, ops.CALL, ops.DIV):  # `bound` may be negative
            return [relation]
        return [node(ops.AND, *sides)] if op in (ops.LT, ops.LE) else sides
    return [relation]


def _compare_unions(pair: Pair, expected: list[Expr], actual: list[Expr], compare: Comparator) -> Comparison:
    if max(len(expected), len(actual)) > _MAX_PIECES:
        return make_undecided(pair, f"it has more than {_MAX_PIECES} parts")
    # A bound that equals one of the reference, perhaps once rounded, is replaced by it.
    bounds = [bound for relation in expected for bound in get_conjuncts(relation)]
    actual_bounds = [
        [_match_bound(pair, bound, bounds, compare) for bound in get_conjuncts(relation)] for relation in actual
    ]
    expected_bounds = [list(get_conjuncts(relation)) for relation in expected]
    if set(map(frozenset, expected_bounds)) == set(map(frozenset, actual_bounds)):
        return Comparison(Decision(Verdict.CHECKED), pair)
    inclusions = [
        _check_inclusion(first, second, pair.assumptions)
        for first, second in ((expected_bounds, actual_bounds), (actual_bounds, expected_bounds))
    ]
    if all(inclusions):
        return Comparison(Decision(Verdict.CHECKED), pair)
    if False not in inclusions:
        return make_undecided(pair, "its solutions could not be compared with those of the answer")
    closed_expected, closed_actual = (
        [node(ops.AND, *map(_include_bound, get_conjuncts(relation))) for relation in side]
        for side in (expected, actual)
    )
    is_closed = all(_include_bound(bound) == bound for side in expected + actual for bound in get_conjuncts(side))
    if not is_closed and not _compare_unions(pair, closed_expected, closed_actual, compare).is_refuted:
        return make_undecided(pair, "the bounds are right, but it differs in which of them it includes")
    return make_refuted(pair, "yours does not have the same solutions as the answer")


def _include_bound(comparison: Expr) -> Expr:
    return Expr({ops.LT: ops.LE, ops.GT: ops.GE}.get(comparison.op, comparison.op), comparison.args)


def _match_bound(pair: Pair, bound: Expr, candidates: Sequence[Expr], compare: Comparator) -> Expr:
    for candidate in candidates:
        with suppress(InputError):
            if compare_relations(pair._replace(reference=candidate, answer=bound), compare).is_confirmed:
                return candidate
    return bound


def _check_inclusion(subset: list[list[Expr]], superset: list[list[Expr]], assumptions: Sequence[Expr]) -> bool | None:
    """Return whether one union of conjunctions lies in another, or `None` if that is undecided."""
    is_proved = True
    for premises in subset:
        if any(check_implication(premises, conclusions, assumptions) for conclusions in superset):
            continue
        is_proved = False
        # Look for a point of `premises` that violates one comparison of each conjunction.
        for violated in islice(product(*superset), _MAX_COMPLEMENTS):
            outside = [*premises, *map(negate_comparison, violated[1:])]
            if check_implication(outside, violated[:1], assumptions) is False:
                return False
    return is_proved or None
