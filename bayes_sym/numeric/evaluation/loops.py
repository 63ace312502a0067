"""Univariate views of an expression for summation, quadrature and optimization, and error estimates."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import lru_cache

from flint import arb, ctx

from bayes_sym.core.expr import Expr
from bayes_sym.numeric.evaluation.compiler import compile_expr, hoist_invariants
from bayes_sym.numeric.evaluation.scope import Program, Scope
from bayes_sym.numeric.values import BITS_PER_DIGIT, UnknownValueError, Value, get_magnitude, to_ball
from bayes_sym.runtime.precision import working_precision, yield_precision_lock

Function = Callable[[Value], Value]


@lru_cache(maxsize=512)
def _compile_loop_body(body: Expr, name: str) -> tuple[Program, dict[str, Program]]:
    reduced_body, invariants = hoist_invariants(body, frozenset((name,)))
    return compile_expr(reduced_body), invariants


@contextmanager
def bind_as_function(
    body: Expr, name: str, scope: Scope, *, rounded: bool = False, extra_bits: int = 0
) -> Iterator[Function]:
    """Yield `body` as a function of the symbol `name`.

    Loop invariants are computed once, with `extra_bits` of additional precision. With `rounded` their radius is
    dropped, as for the bounds of an integral.
    """
    compute, invariants = _compile_loop_body(body, name)
    with working_precision(ctx.prec + extra_bits):
        constants = {key: part(scope) for key, part in invariants.items()}

    def evaluate_at(value: Value) -> Value:
        yield_precision_lock()
        scope[name] = value
        return compute(scope)

    with scope.preserve_bindings(name, *constants):
        scope.update({key: drop_small_radius(value) for key, value in constants.items()} if rounded else constants)
        yield evaluate_at


def drop_small_radius(value: Value) -> Value:
    """Return the midpoint of `value` if it is a tight ball, so that `b - x` stays accurate near an irrational b."""
    return value.mid() if type(value) is arb and value.rel_accuracy_bits() > ctx.prec - 16 else value


def begin_estimate(scope: Scope, method: str) -> None:
    """Record `method` in `scope`. Raise `UnknownValueError` if the scope allows only certified values."""
    if not scope.digits:
        raise UnknownValueError(f"{method} gives no certified value")
    scope.method = scope.method or method


def attach_error(value: Value, error: Value, size: Value, scope: Scope) -> arb:
    """Return `value` as a ball widened by `error`, and record its accuracy relative to `size` in `scope`."""
    result = to_ball(value) + arb(0, to_ball(error).abs_upper())
    if not result.is_exact():
        scope.achieved_digits = min(
            scope.achieved_digits, (get_magnitude(size) - get_magnitude(result.rad())) / BITS_PER_DIGIT
        )
    return result
