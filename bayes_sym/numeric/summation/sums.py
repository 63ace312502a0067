"""Sums and products. Short ones are computed term by term, so their values are certified."""

from __future__ import annotations

from contextlib import suppress

from flint import fmpq

from bayes_sym.core import ops
from bayes_sym.core.expr import Expr, call, node
from bayes_sym.numeric.evaluation.compiler import compile_expr, require_integer
from bayes_sym.numeric.evaluation.loops import bind_as_function
from bayes_sym.numeric.evaluation.scope import Program, Scope
from bayes_sym.numeric.values import (
    EXACT_ONE,
    EXACT_ZERO,
    DivergenceError,
    UndefinedError,
    UnknownValueError,
    Value,
    is_infinite,
    limit_size,
    require_finite,
)
from bayes_sym.runtime.precision import yield_precision_lock

MAX_DIRECT_TERMS = 200_000
_MAX_ESTIMATED_DIGITS = 160
_MIN_TERMS_FOR_HOISTING = 6


def compile_operator(expr: Expr) -> Program:
    body, variable = expr.args[:2]
    term, evaluate_low, evaluate_high = compile_expr(body), compile_expr(expr.args[2]), compile_expr(expr.args[3])
    name, is_sum = variable.name, expr.op is ops.SUM

    def accumulate_terms(low: int, high: int, scope: Scope) -> Value:
        yield_precision_lock()
        outer, total = scope.get(name), EXACT_ZERO if is_sum else EXACT_ONE
        try:
            for index in range(low, high + 1):
                scope[name] = fmpq(index)
                total = total + term(scope) if is_sum else total * term(scope)
        finally:
            if outer is None:
                scope.pop(name, None)
            else:
                scope[name] = outer
        return limit_size(total)

    def compute_total(scope: Scope) -> Value:
        low, high = _convert_bound(evaluate_low(scope)), _convert_bound(evaluate_high(scope))
        if low is None or high is None or high - low >= min(MAX_DIRECT_TERMS, scope.terms_left):
            return _compute_long_range(expr, low, high, scope)
        scope.terms_left -= max(high - low, 0) + 1
        if high - low < _MIN_TERMS_FOR_HOISTING:
            return accumulate_terms(low, high, scope)
        total = EXACT_ZERO if is_sum else EXACT_ONE
        with bind_as_function(body, name, scope) as function:
            for index in range(low, high + 1):
                value = function(fmpq(index))
                total = limit_size(total + value if is_sum else total * value)
        return total

    return compute_total


def _convert_bound(value: Value) -> int | None:
    return None if is_infinite(value) else require_integer(value, "the bound of a sum or product")


def _compute_long_range(expr: Expr, low: int | None, high: int | None, scope: Scope) -> Value:
    from bayes_sym.numeric.summation.series import estimate_long_sum, sum_polynomial
    from bayes_sym.numeric.univariate.rational import NotRationalError

    if expr.op is ops.SUM and low is not None and high is not None:
        with suppress(NotRationalError):
            return sum_polynomial(expr.args[0], expr.args[1].name, low, high, scope)
    if not scope.digits or scope.terms_left <= 0:
        raise UnknownValueError("a sum or product has too many terms")
    if low is None and compile_expr(expr.args[2])(scope) > 0 or high is None and compile_expr(expr.args[3])(scope) < 0:
        raise UnknownValueError("a sum or product runs from infinity backwards")
    body, variable = expr.args[:2]
    if expr.op is ops.SUM:
        try:
            with scope.override_settings(digits=min(scope.digits, _MAX_ESTIMATED_DIGITS)):
                return estimate_long_sum(body, variable, low, high, scope)
        except DivergenceError as error:
            if low is None or high is None:
                raise
            raise UnknownValueError("a finite sum grows too fast to be estimated") from error
    try:
        return require_finite(
            _compute_long_range(node(ops.SUM, call("log", body), *expr.args[1:]), low, high, scope).exp()
        )
    except (UndefinedError, UnknownValueError) as error:
        raise UnknownValueError("a long product needs positive factors whose logarithms have a sum") from error
