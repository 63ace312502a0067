"""Evaluate assumptions at a point."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from itertools import product

from flint import fmpq

from bayes_sym.core import ops
from bayes_sym.core.expr import COMPARISONS, Expr, number
from bayes_sym.core.substitution import substitute
from bayes_sym.core.traversal import get_bound_variables, walk
from bayes_sym.numeric.evaluation.adaptive import create_scope, get_precision_bits
from bayes_sym.numeric.evaluation.compiler import SATISFYING_SIGNS, compile_expr, subtract_values
from bayes_sym.numeric.evaluation.scope import Point, Scope
from bayes_sym.numeric.evaluation.symbols import analyze_symbols
from bayes_sym.numeric.values import (
    EvaluationError,
    MissingElementError,
    PrecisionError,
    UndefinedError,
    UnknownValueError,
    get_magnitude,
    get_sign,
    to_integer,
)
from bayes_sym.runtime.precision import working_precision, yield_precision_lock

DECLARATIONS = frozenset((ops.RANDOM, ops.VARIABLE, ops.FUNCTION, ops.DECLARED))
_EQUAL_BITS = 100  # sides that agree to this many bits count as equal
_MAX_INSTANCES = 100_000

Predicate = Callable[[Scope], bool]


def evaluate_assumption(assumption: Expr, point: Point) -> bool | None:
    """Return whether `assumption` holds at `point`, or None if that cannot be determined."""
    with working_precision(get_precision_bits(32, estimated=True)):
        try:
            return _compile_assumption(assumption)(create_scope(point, digits=32))
        except UndefinedError:
            return False
        except EvaluationError:
            return None


def check_assumptions(assumptions: Iterable[Expr], scope: Scope) -> bool:
    """Return whether all `assumptions` certainly hold in `scope`."""
    try:
        for assumption in assumptions:
            if not _compile_assumption(assumption)(scope):
                return False
    except EvaluationError:
        return False
    return True


@lru_cache(maxsize=1024)
def _compile_assumption(assumption: Expr) -> Predicate:
    if assumption.op in DECLARATIONS:
        return lambda _: True
    if assumption.op is ops.AND:
        return lambda scope: all(_compile_assumption(part)(scope) for part in assumption.args)
    if assumption.op is ops.FORALL:
        return lambda scope: _check_forall(assumption, scope)
    check_assumption = (
        _compile_comparison(assumption) if assumption.op in COMPARISONS else _compile_membership(assumption)
    )

    def check_each_outcome(scope: Scope) -> bool:
        if not scope.weights:
            return check_assumption(scope)
        for outcome in range(len(scope.weights)):
            with scope.override_settings(outcome=outcome):
                if not check_assumption(scope):
                    return False
        return True

    return check_each_outcome


def _compile_comparison(assumption: Expr) -> Predicate:
    evaluate_left, evaluate_right = map(compile_expr, assumption.args)
    accepted_signs = SATISFYING_SIGNS[assumption.op]

    def check_assumption(scope: Scope) -> bool:
        left = evaluate_left(scope)
        difference = subtract_values(left, evaluate_right(scope))
        if type(difference) is fmpq or not difference.contains(0):
            return get_sign(difference) in accepted_signs
        if get_magnitude(difference) > max(get_magnitude(left), 0) - _EQUAL_BITS:
            raise PrecisionError
        return 0 in accepted_signs

    return check_assumption


def _compile_membership(assumption: Expr) -> Predicate:
    def check_assumption(scope: Scope) -> bool:
        if assumption.op is not ops.INTEGER:
            raise UnknownValueError("an assumption cannot be checked with numbers")
        return to_integer(compile_expr(assumption.args[0])(scope)) is not None

    return check_assumption


def _check_forall(assumption: Expr, scope: Scope) -> bool:
    check_assumption, inner = _compile_assumption(assumption.args[0]), scope.copy_with()
    for indices in _iterate_indices(assumption, scope):
        inner.update({name: fmpq(index) for name, index in indices.items()})
        try:
            if all(_compile_assumption(limit)(inner) for limit in assumption.args[2:]) and not check_assumption(inner):
                return False
        except MissingElementError:
            continue
    return True


def _iterate_indices(assumption: Expr, scope: Scope) -> Iterator[dict[str, int]]:
    names = [variable.name for variable in get_bound_variables(assumption)]
    if (
        not analyze_symbols(assumption.args[0]).index_symbols.issuperset(names)
        or scope.sequence_length ** len(names) > _MAX_INSTANCES
    ):
        raise UnknownValueError("an assumption about all numbers cannot be checked")
    for indices in product(range(1, scope.sequence_length + 1), repeat=len(names)):
        yield_precision_lock()
        yield dict(zip(names, indices, strict=True))


def instantiate_assumption(assumption: Expr, scope: Scope) -> Iterator[Expr]:
    """Yield the conjuncts of `assumption`, or its instance for each index if it is quantified."""
    if assumption.op is not ops.FORALL:
        yield from assumption.args if assumption.op is ops.AND else (assumption,)
        return
    for indices in _iterate_indices(assumption, scope):
        body, *limits = (
            substitute(part, {name: number(index) for name, index in indices.items()})
            for part in (assumption.args[0], *assumption.args[2:])
        )
        elements = [part for part in walk(body) if part.op is ops.INDEX and not analyze_symbols(part).index_symbols]
        try:
            for element in elements:
                compile_expr(element)(scope)
        except MissingElementError:
            continue
        if check_assumptions(limits, scope):
            yield body
