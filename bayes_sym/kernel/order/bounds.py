"""Lower and upper bounds of an atom, from the constraints and from its kind."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from bayes_sym.core import ops
from bayes_sym.kernel.context.scope import Scope
from bayes_sym.kernel.normal_form.atoms import Atom
from bayes_sym.kernel.normal_form.exponentials import normalize_log_abs
from bayes_sym.kernel.normal_form.forms import Form
from bayes_sym.kernel.normal_form.powers import normalize_abs
from bayes_sym.kernel.order.atom_signs import infer_generator_sign
from bayes_sym.kernel.order.enclosures import enclose_polynomial, is_in_float_range
from bayes_sym.kernel.order.signs import NEGATIVE, NONNEGATIVE, NONZERO, POSITIVE, ZERO, multiply_signs
from bayes_sym.kernel.order.termwise import get_cauchy_schwarz_bounds
from bayes_sym.runtime.precision import working_precision


class Bound(NamedTuple):
    """The generator equals `value + direction·s` for some s with the sign `slack`."""

    value: Form
    direction: int
    slack: int
    is_linear: bool = False  # whether it comes from a linear constraint


def get_bounds(scope: Scope, generator: int) -> list[Bound]:
    """Return the known bounds of `generator`, cached on `scope`."""
    key = ("bounds", generator)
    if key not in scope.cache:
        scope.cache[key] = []
        bounds = [
            *_get_constraint_bounds(scope, generator),
            *_get_intrinsic_bounds(scope, scope.table.atoms[generator]),
        ]
        own_sign = infer_generator_sign(scope, generator)
        for direction, side in ((1, POSITIVE), (-1, NEGATIVE)):
            has_zero_bound = any(bound.direction == direction and bound.value.num.is_zero() for bound in bounds)
            if not own_sign & ~(side | ZERO) and not (has_zero_bound and own_sign & ZERO):
                bounds.append(Bound(scope.table.zero, direction, multiply_signs(own_sign, side), True))
        scope.cache[key] = bounds
        return bounds
    return scope.cache[key]


def _get_constraint_bounds(scope: Scope, generator: int) -> Iterator[Bound]:
    atoms = scope.table.atoms
    for poly, constraint_sign, generators, _ in list(scope.constraints):
        if generator not in generators or constraint_sign == NONZERO or (degrees := poly.degrees())[generator] != 1:
            continue
        remainder, coefficient = Form(poly).get_coefficients(generator)
        # To limit the search, a symbolic coefficient is accepted for one generator: a varied one, or the newest.
        linear = (other for other in generators if degrees[other] == 1)
        if coefficient.generators and generator != max(
            linear, key=lambda g: (atoms[g].label in scope.state.varied_names, g)
        ):
            continue
        coefficient_sign = scope.infer_sign(coefficient)
        if coefficient_sign in (POSITIVE, NEGATIVE):
            for direction in (1, -1) if constraint_sign == ZERO else (1 if coefficient_sign == POSITIVE else -1,):
                yield Bound(
                    -remainder / coefficient,
                    direction,
                    POSITIVE if constraint_sign == POSITIVE else NONNEGATIVE,
                    poly.total_degree() == 1,
                )


def _get_intrinsic_bounds(scope: Scope, atom: Atom) -> Iterator[Bound]:
    kind, args, one = atom.kind, atom.args, scope.table.one
    if not atom.dependencies and kind != "marker":
        with working_precision(64):
            ball = enclose_polynomial(scope, atom.form.num)
            endpoints = [(ball.lower().fmpq(), 1), (ball.upper().fmpq(), -1)] if is_in_float_range(ball) else []
        yield from (Bound(one * value, direction, NONNEGATIVE) for value, direction in endpoints)
    elif kind in ("sin", "cos", "parity", "erf", "step", "delta", "zero-power"):
        yield from (Bound(one * -side, side, POSITIVE if kind == "erf" else NONNEGATIVE) for side in (1, -1))
    elif kind == "exp":
        sign = scope.infer_sign(args[0])
        if sign & NONZERO != NONZERO:
            yield Bound(one, -1 if sign & NEGATIVE else 1, NONNEGATIVE if sign & ZERO else POSITIVE)
    elif kind == "floor":
        yield from (Bound(args[0], -1, NONNEGATIVE), Bound(args[0] - 1, 1, POSITIVE))
    elif kind in (ops.SUM, "E"):
        yield from (Bound(value, 1, NONNEGATIVE) for value in get_cauchy_schwarz_bounds(scope, atom))
    elif kind == "log":
        magnitude = normalize_abs(scope, args[0])
        if scope.binder == ops.INTEGRAL and magnitude.is_identical(scope.variable):
            for endpoint, direction in zip(scope.endpoints, (1, -1), strict=True):
                if endpoint and endpoint.generators and scope.has_sign(endpoint, POSITIVE):
                    is_open = scope.has_sign((magnitude - endpoint) * direction, POSITIVE)
                    yield Bound(normalize_log_abs(scope, endpoint), direction, POSITIVE if is_open else NONNEGATIVE)
        for poly, constraint_sign, generators, is_linear in (
            scope.constraints if scope.table.match_atom(magnitude) else ()
        ):
            # The logarithm increases, so a constant bound on a variable bounds its logarithm.
            if generators == magnitude.generators and is_linear and constraint_sign in (POSITIVE, NONNEGATIVE):
                remainder, coefficient = Form(poly).get_coefficients(magnitude.generators[0])
                if (-remainder / coefficient).num.leading_coefficient() > 0:
                    direction = 1 if poly.leading_coefficient() > 0 else -1
                    yield Bound(normalize_log_abs(scope, remainder / coefficient), direction, constraint_sign)
