"""The sign of a linear form under the linear constraints, by Fourier-Motzkin elimination."""

from __future__ import annotations

from flint import fmpq

from bayes_sym.kernel.context.constraints import is_integer
from bayes_sym.kernel.context.scope import Scope
from bayes_sym.kernel.normal_form.forms import Form
from bayes_sym.kernel.normal_form.polynomials import Poly, PolynomialKey, get_generators
from bayes_sym.kernel.order.atom_signs import infer_generator_sign
from bayes_sym.kernel.order.signs import ANY, NEGATIVE, NONNEGATIVE, NONPOSITIVE, NONZERO, POSITIVE, ZERO

MAX_ROWS = 200

Row = tuple[Poly, fmpq, bool]  # poly + weight·(the queried form) ≥ 0, or > 0 if the flag is set


def infer_linear_sign(scope: Scope, poly: Poly) -> int:
    """Return the sign of the linear `poly`, or 0 (no case) if the constraints on it are contradictory."""
    key = PolynomialKey(poly)
    if key not in scope.cache:
        generators, rows = _build_rows(scope, poly)
        for generator in generators:
            rows = _eliminate_generator(generator, rows)
        sign, is_integer_valued = ANY, is_integer(scope, Form(poly))
        for constant, weight, strict in rows:
            value = constant.leading_coefficient()
            if not weight:
                sign &= 0 if value < 0 or (strict and not value) else ANY
            elif value < 0 or (strict and not value):
                sign &= POSITIVE if weight > 0 else NEGATIVE
            elif not value or (is_integer_valued and value < abs(weight)):
                sign &= NONNEGATIVE if weight > 0 else NONPOSITIVE
        scope.cache[key] = sign
        return sign
    return scope.cache[key]


def _build_rows(scope: Scope, poly: Poly) -> tuple[list[int], list[Row]]:
    """Return the generators and rows of the linear constraints that are connected to `poly`."""
    rows: list[Row] = [(-poly, fmpq(1), False), (poly, fmpq(-1), False)]
    unused = [constraint for constraint in scope.constraints if constraint.is_linear and constraint.sign != NONZERO]
    generators, zero = get_generators(poly), fmpq(0)
    for generator in generators:  # the list grows
        for constraint in [constraint for constraint in unused if generator in constraint.generators]:
            unused.remove(constraint)
            rows += [
                (constraint.poly * direction, zero, constraint.sign == POSITIVE)
                for direction in ((1, -1) if constraint.sign == ZERO else (1,))
            ]
            generators += [other for other in constraint.generators if other not in generators]
        if scope.table.atoms[generator].kind != "symbol":
            own_sign, atom = infer_generator_sign(scope, generator), scope.table.atoms[generator].form.num
            rows += [
                (atom * direction, zero, not own_sign & ZERO)
                for direction, side in ((1, NEGATIVE), (-1, POSITIVE))
                if not own_sign & side
            ]
    return generators[::-1], rows


def _eliminate_generator(generator: int, rows: list[Row]) -> list[Row]:
    """Return the consequences of `rows` without `generator`. Truncation to MAX_ROWS is sound."""
    lower_bounds: list[Row] = []
    upper_bounds: list[Row] = []
    remaining: list[Row] = []
    for row in rows:
        coefficient = row[0].derivative(generator).leading_coefficient()
        if not coefficient:
            remaining.append(row)
        else:
            (lower_bounds if coefficient > 0 else upper_bounds).append(
                (row[0] / abs(coefficient), row[1] / abs(coefficient), row[2])
            )
    remaining += [(a[0] + b[0], a[1] + b[1], a[2] or b[2]) for a in lower_bounds for b in upper_bounds]
    return (
        remaining
        if len(remaining) < 12
        else list({(PolynomialKey(row[0]), *row[1:]): row for row in remaining}.values())[:MAX_ROWS]
    )
