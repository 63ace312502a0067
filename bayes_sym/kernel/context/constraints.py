"""Sign and integrality constraints on normal forms."""

from __future__ import annotations

from functools import reduce

from flint import fmpq

from bayes_sym.kernel.context.scope import Scope, SignConstraint
from bayes_sym.kernel.normal_form.forms import Form
from bayes_sym.kernel.normal_form.polynomials import Poly, get_constant_term, get_generators
from bayes_sym.kernel.order.signs import (
    ANY,
    NEGATIVE,
    NONNEGATIVE,
    NONZERO,
    POSITIVE,
    ZERO,
    add_signs,
    get_number_sign,
    multiply_signs,
)


def add_constraint(scope: Scope, form: Form, sign: int) -> None:
    """Record in `scope` that `form` has the given `sign`."""
    poly = form.num
    if form.den is not None and sign not in (NONZERO, ZERO):
        denominator_sign = scope.infer_sign(Form(form.den)) & NONZERO
        poly = poly if denominator_sign == POSITIVE else -poly if denominator_sign == NEGATIVE else poly * form.den
    if poly.is_constant():
        return
    if sign & NEGATIVE and not sign & POSITIVE:
        poly, sign = -poly, multiply_signs(sign, NEGATIVE)
    generators = form.generators if form.den is None else get_generators(poly)
    for constraint in scope.constraints:
        if constraint.poly == poly and not constraint.sign & ~sign:
            return
    if sign in (POSITIVE, NONNEGATIVE) and scope.integers.issuperset(generators):
        poly, sign = _tighten_integer_bound(poly, sign), NONNEGATIVE
    is_linear = poly.total_degree() == 1
    scope.constraints.append(SignConstraint(poly, sign, generators, is_linear))
    scope.cache.clear()
    if len(generators) == 1 and is_linear and sign != ZERO:
        coefficient_sign, offset_sign = map(get_number_sign, (*poly.coeffs(), 0)[:2])
        generator_sign = multiply_signs(add_signs(sign, multiply_signs(offset_sign, NEGATIVE)), coefficient_sign)
        scope.signs[generators[0]] = scope.signs.get(generators[0], ANY) & generator_sign


def _tighten_integer_bound(poly: Poly, sign: int) -> Poly:
    """Return q such that q ≥ 0 is equivalent to `poly` having `sign` over the integers: 2k > 1 gives k - 1."""
    offset = get_constant_term(poly)
    varying = poly - offset if offset else poly
    step = abs(reduce(fmpq.gcd, varying.coeffs()))
    if step != 1:
        varying, offset = varying / step, offset / step
    return varying - ((-offset).floor() + 1 if sign == POSITIVE else (-offset).ceil())


def add_integer_constraint(scope: Scope, form: Form) -> None:
    """Record in `scope` that `form` is an integer."""
    unknown = [generator for generator in form.generators if generator not in scope.integers]
    if len(unknown) == 1:
        atom = scope.table.atoms[unknown[0]].form
        if form is atom or is_integer(scope, form - atom) or is_integer(scope, form + atom):
            scope.integers.add(unknown[0])
            for poly, sign, _, _ in [
                constraint for constraint in scope.constraints if unknown[0] in constraint.generators
            ]:
                add_constraint(scope, Form(poly), sign)
            return
    scope.integer_forms.append(form)


def is_integer(scope: Scope, form: Form) -> bool:
    """Return whether `form` is known to be an integer in `scope`."""
    return _is_integer_polynomial(scope, form) or any(
        _is_integer_polynomial(scope, form - other) or _is_integer_polynomial(scope, form + other)
        for other in scope.integer_forms
    )


def _is_integer_polynomial(scope: Scope, form: Form) -> bool:
    if not scope.integers.issuperset(form.generators) or form.den is not None:
        return False
    return all(coefficient.q == 1 for coefficient in form.num.coeffs())
