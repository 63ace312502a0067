"""Scale analysis: detect constants and terms whose magnitude exceeds the default sampling range or precision."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice

from flint import arb, fmpq

from bayes_sym.core import ops
from bayes_sym.core.expr import BINDERS, Expr
from bayes_sym.core.substitution import substitute
from bayes_sym.core.traversal import walk
from bayes_sym.numeric.evaluation.compiler import compile_expr, hoist_invariants
from bayes_sym.numeric.evaluation.loops import Function
from bayes_sym.numeric.evaluation.scope import Scope
from bayes_sym.numeric.values import BITS_PER_DIGIT, EvaluationError, get_magnitude, get_sign, to_ball
from bayes_sym.runtime.precision import working_precision

_SATURATING = frozenset(("erf", "erfc", "Phi", "tanh"))  # these approach a constant as fast as exp(-x²)


def make_huge_number(level: int = 64) -> arb:
    """Return 2^(2^`level`), whose logarithm is also huge. The exponent of a ball is unbounded."""
    return arb((1, 1 << level))


def try_evaluate(function: Function, position: arb) -> arb | None:
    try:
        return to_ball(function(position))
    except EvaluationError:
        return None


def vanishes_at_infinity(function: Function, side: int = 1) -> bool:
    value = try_evaluate(function, side * make_huge_number())
    return value is not None and get_magnitude(value) < -50


def get_scale_bits(body: Expr, name: str, scope: Scope) -> float:
    """Return the largest absolute base-2 exponent of the constants in `body`, excluding the symbol `name`."""
    invariants = hoist_invariants(body, frozenset((name,)))[1].values()
    leaves = (compile_expr(part) for part in walk(body) if part.op in (ops.NUMBER, ops.SYMBOL) and part.name != name)
    bits = 0.0
    for compute in (*invariants, *leaves):
        try:
            value = compute(scope)
            bits = max(
                bits,
                value.height_bits() if type(value) is fmpq else abs(get_magnitude(value)) if get_sign(value) else 0,
            )
        except EvaluationError:
            continue
    return bits


def get_scale(body: Expr, name: str, scope: Scope) -> float:
    """Return 2 to the power `get_scale_bits`, limited to the range of a float."""
    return 2.0 ** min(get_scale_bits(body, name, scope), 1000)


def get_required_digits(claim: Expr, point: Scope) -> int:
    """Return the number of digits at which the smallest term of `claim` affects its value at `point`."""
    bits = 0.0
    with working_precision(160):
        for part in islice(_iterate_outside_binders(claim), 500):
            if part.op is ops.INTEGRAL:  # the tail beyond a distant bound may be below the precision
                endpoints = (substitute(part.args[0], {part.args[1].name: endpoint}) for endpoint in part.args[2:])
                bits = max(bits, *(-(_try_get_magnitude(endpoint, point) or 0) for endpoint in endpoints))
            if part.op not in (ops.ADD, ops.CALL, ops.POW):
                continue
            sizes = [size for arg in part.args if (size := _try_get_magnitude(arg, point)) is not None]
            if part.op is ops.ADD and sizes:
                bits = max(bits, max(sizes + [0] * (len(sizes) < len(part.args))) - min(sizes))
            elif sizes:
                bits = max(bits, -sizes[-1], 6 * 4 ** min(sizes[0], 20) if part.name in _SATURATING else 0)
    return int(min(bits, 1e9) / BITS_PER_DIGIT * 1.2) + 10


def _iterate_outside_binders(expr: Expr) -> Iterator[Expr]:
    yield expr
    for arg in () if expr.op in BINDERS else expr.args:
        yield from _iterate_outside_binders(arg)


def _try_get_magnitude(expr: Expr, point: Scope) -> float | None:
    try:
        value = compile_expr(expr)(point.copy_with())
        return get_magnitude(value) if get_sign(value) else None
    except EvaluationError:
        return None
