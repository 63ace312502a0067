"""Decide whether a relation holds at a point, increasing the precision until the result is determined."""

from __future__ import annotations

from collections.abc import Iterable
from math import inf
from typing import NamedTuple

from flint import arb, fmpq

from bayes_sym.core import ops
from bayes_sym.core.expr import INFINITY, Expr
from bayes_sym.numeric.evaluation.adaptive import (
    EMPTY_POINT,
    MAX_DIGITS,
    create_scope,
    get_precision_bits,
    iterate_digit_counts,
)
from bayes_sym.numeric.evaluation.assumptions import check_assumptions
from bayes_sym.numeric.evaluation.compiler import SATISFYING_SIGNS, compile_expr, subtract_values
from bayes_sym.numeric.evaluation.functions import divide_values
from bayes_sym.numeric.evaluation.scope import Point, Scope
from bayes_sym.numeric.evaluation.symbols import analyze_symbols
from bayes_sym.numeric.sampling.domains import Constraint
from bayes_sym.numeric.sampling.draws import draw_value
from bayes_sym.numeric.values import (
    BITS_PER_DIGIT,
    DivergenceError,
    EvaluationError,
    PrecisionError,
    UndefinedError,
    UnknownValueError,
    Value,
    get_magnitude,
    get_sign,
    is_infinite,
)
from bayes_sym.runtime.precision import working_precision

UP_TO_CONSTANT_OPS = (ops.PROPTO, ops.PLUS_CONST)
_MARGIN = 1000  # the radius of an estimate is not certified, so a difference must exceed it by this factor


class Comparison(NamedTuple):
    holds: bool | None  # None if the accuracy is too low to decide
    left: Value
    right: Value
    digits: int  # the number of digits to which the sides agree
    method: str
    certified: bool
    second_point: Point | None = None  # up to a constant: the second point; `left` and `right` are the two constants
    cancelled: bool = False  # whether the values are without the terms that the sides share


def compare(
    relation: Expr,
    point: Point = EMPTY_POINT,
    assumptions: Iterable[Expr] = (),
    *,
    digits: int = 30,
    cap: int = MAX_DIGITS,
    use_mpmath: bool = True,
) -> Comparison:
    """Compare the sides of `relation` at `point` to `digits` digits, using at most `cap` digits of precision.

    Raise `EvaluationError`, with `side` set, if a side has no value.
    Without `use_mpmath`, integrals use the trapezoid rule.
    """
    estimated, assumptions = analyze_symbols(relation).is_estimated, tuple(assumptions)
    digit_counts = (digits + 2, 2 * digits) if estimated else iterate_digit_counts(digits, max(cap, digits))
    result: Comparison | PrecisionError = PrecisionError()
    for working_digits in digit_counts:
        with working_precision(get_precision_bits(working_digits, estimated=estimated)):
            scope = create_scope(point, assumptions, working_digits)
            scope.use_mpmath = use_mpmath and estimated
            try:
                result = compare_in_scope(relation, scope, digits)
            except PrecisionError as imprecise:
                result = imprecise if isinstance(result, PrecisionError) else result
                continue
        if result.holds is not None or scope.achieved_digits < digits:
            break
    if isinstance(result, PrecisionError):
        raise result
    return result


def compare_in_scope(relation: Expr, scope: Scope, digits: int) -> Comparison:
    """Compare the sides of `relation` once, at the current precision. If `digits` is 0, 12 digits suffice."""
    if relation.op in UP_TO_CONSTANT_OPS:
        return _compare_up_to_constant(relation, scope, digits)
    if relation.op not in SATISFYING_SIGNS:
        raise UnknownValueError("this relation cannot be checked with numbers")
    left, right = _evaluate_sides(relation, scope)
    return compare_values(relation.op, left, right, scope, digits)


def _evaluate_sides(relation: Expr, scope: Scope) -> list[Value]:
    values = []
    for side, expr in enumerate(relation.args):
        try:
            values.append(compile_expr(expr)(scope))
        except EvaluationError as error:
            error.side = side
            if not isinstance(error, DivergenceError) or relation.args[1 - side] not in (INFINITY, -INFINITY):
                raise
            if error.source_expr != expr:
                raise UnknownValueError("there is no arithmetic with infinity") from error
            if not error.direction:
                raise
            values.append(arb.pos_inf() * error.direction)
    return values


def compare_values(op: ops.Op, left: Value, right: Value, scope: Scope, digits: int) -> Comparison:
    if type(left) is tuple and type(right) is tuple and len(left) == len(right) and op == ops.EQ:
        parts = [compare_values(op, one, other, scope, digits) for one, other in zip(left, right, strict=True)]
        worst = min(parts, key=lambda part: (part.holds is not False, part.holds is True, part.digits))
        return worst._replace(left=left, right=right)
    difference, accepted_signs, method = subtract_values(left, right), SATISFYING_SIGNS[op], scope.method
    if type(difference) is fmpq:
        matching_digits = 0 if difference else digits
        return Comparison(
            get_sign(difference) in accepted_signs,
            left,
            right,
            matching_digits,
            method or "exact arithmetic",
            not method,
        )
    if (
        is_infinite(difference)
        or difference == 0
        or not difference.contains(0)
        and (not method or abs(difference) > difference.rad() * _MARGIN)
    ):
        matching_digits = digits if difference == 0 else 0
        return Comparison(
            get_sign(difference) in accepted_signs,
            left,
            right,
            matching_digits,
            method or "ball arithmetic",
            not method,
        )
    if not digits and 0 in accepted_signs and difference.rad() * 10**12 < abs(left):
        return Comparison(True, left, right, 12, "ball arithmetic", True)  # sufficient for a spot check
    # Where both sides are 0, the radius comes from the size of what cancelled.
    both_zero = all(type(side) is fmpq and not side or type(side) is arb and side.contains(0) for side in (left, right))
    accuracy = (
        (0 if both_zero else max(get_magnitude(left), get_magnitude(right))) - get_magnitude(difference)
    ) / BITS_PER_DIGIT
    if both_zero and scope.achieved_digits < inf:
        accuracy = max(accuracy, scope.achieved_digits)
    matching_digits = int(max(0, min(accuracy, scope.digits or inf)))
    holds = True if 0 in accepted_signs and matching_digits >= (digits or 12) and difference.contains(0) else None
    return Comparison(holds, left, right, matching_digits, method or "ball arithmetic", not method)


def get_varying_symbols(assumptions: Iterable[Expr]) -> list[Expr]:
    """Return the variables on which a constant of proportionality must not depend."""
    return [assumption.args[0] for assumption in assumptions if assumption.op is ops.VARIABLE]


def _compare_up_to_constant(relation: Expr, scope: Scope, digits: int) -> Comparison:
    """Compare the ratio or difference of the sides in `scope` with that at other values of the variables."""
    variables = get_varying_symbols(scope.assumptions)
    if not variables or any(variable.op is not ops.SYMBOL for variable in variables):
        raise UnknownValueError("say which symbol varies, as in the assumption 'as a function of theta'")
    constants: list[tuple[Value, Scope]] = []
    result, error = None, None
    for seed, strategy in enumerate(("current", "second", "generic", "fraction", "negative")):
        shifted = _vary_variables(scope, variables, strategy, seed)
        if shifted is None or result is not None and all(variable.name in scope for variable in variables) and seed > 1:
            continue
        try:
            left, right = _evaluate_sides(relation, shifted)
        except UndefinedError as undefined:
            if strategy == "current":
                raise
            error = undefined
            continue
        scope.method, scope.achieved_digits = shifted.method, shifted.achieved_digits
        if relation.op is ops.PROPTO and (left == 0 or right == 0):
            if get_sign(left) or get_sign(right):
                if strategy == "current":
                    return compare_values(ops.EQ, left, right, shifted, digits)
                continue
            if strategy == "current":
                return compare_values(ops.EQ, left, right, shifted, digits)
            continue
        constants.append(
            (divide_values(left, right) if relation.op is ops.PROPTO else subtract_values(left, right), shifted)
        )
        if len(constants) > 1:
            result = compare_values(ops.EQ, constants[0][0], constants[-1][0], shifted, digits)._replace(
                second_point=shifted
            )
            if not result.holds:
                break
    if result is None:
        raise UnknownValueError("the sides have values at only one point") from error
    return result


def _vary_variables(scope: Scope, variables: list[Expr], strategy: str, seed: int) -> Scope | None:
    shifted = scope.copy_with()
    shifted.assumptions, shifted.digits, shifted.use_mpmath = scope.assumptions, scope.digits, scope.use_mpmath
    if strategy == "current":
        return shifted if all(variable.name in scope for variable in variables) else None
    applicable = [
        assumption for assumption in scope.assumptions if all(key in scope for key in analyze_symbols(assumption).keys)
    ]
    derived = dict(scope.derived)
    for position, variable in enumerate(variables):
        name = variable.name
        if name in derived:
            continue
        relevant = [
            assumption
            for assumption in scope.assumptions
            if all(k in shifted or k == name for k in analyze_symbols(assumption).keys)
        ]
        relevant = [
            assumption
            for assumption in relevant
            if assumption.op is not ops.EQ or analyze_symbols(assumption).keys.isdisjoint(derived)
        ]
        used_values = [scope[name]] if type(scope.get(name)) is fmpq else []
        value = draw_value(
            Constraint(name, relevant).compute_domain(shifted),
            strategy,
            37 * seed + 11 * position,
            used_values,
            moderate=True,
        )
        if value is None or value in used_values and len(variables) == 1:
            return None
        shifted[name] = value
    shifted.update(shifted.copy_with())
    return shifted if check_assumptions(applicable, shifted) else None
