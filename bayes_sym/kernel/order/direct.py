"""Signs that follow without a search."""

from __future__ import annotations

from bayes_sym.kernel.context.scope import Scope
from bayes_sym.kernel.normal_form.polynomials import Poly, get_generators
from bayes_sym.kernel.order.atom_signs import infer_generator_sign
from bayes_sym.kernel.order.fourier_motzkin import infer_linear_sign
from bayes_sym.kernel.order.signs import (
    ANY,
    DECIDED_SIGNS,
    NEGATIVE,
    NONZERO,
    POSITIVE,
    ZERO,
    add_signs,
    exponentiate_sign,
    get_number_sign,
    multiply_signs,
)


def _infer_sign_by_terms(scope: Scope, poly: Poly, generators: list[int]) -> int:
    if not generators:
        return get_number_sign(poly.leading_coefficient())
    generator_signs, are_all_positive = {}, True
    for generator in generators:
        sign = generator_signs[generator] = (
            POSITIVE if scope.signs.get(generator) == POSITIVE else infer_generator_sign(scope, generator)
        )
        are_all_positive = are_all_positive and sign == POSITIVE
    if are_all_positive:
        coefficients = poly.coeffs()
        return POSITIVE if min(coefficients).p > 0 else NEGATIVE if max(coefficients).p < 0 else ANY
    total = ZERO
    for degrees, coefficient in poly.terms():
        term = get_number_sign(coefficient)
        for generator, sign in generator_signs.items():
            if degree := degrees[generator]:
                term = multiply_signs(term, exponentiate_sign(sign, degree))
        if (total := add_signs(total, term)) == ANY:
            break
    return total


def infer_direct_sign(scope: Scope, poly: Poly, generators: list[int] | None = None) -> int:
    """Return the sign of `poly` from its terms, from one constraint plus such terms, or from the linear constraints."""
    generators = get_generators(poly) if generators is None else generators
    sign = _infer_sign_by_terms(scope, poly, generators)
    if sign in DECIDED_SIGNS or not scope.constraints:
        return sign
    is_linear = poly.total_degree() == 1
    for constraint, constraint_sign, involved, _ in scope.constraints:
        if generators[0] not in involved:
            continue
        scale = poly.leading_coefficient() / constraint.leading_coefficient()
        remainder = poly - constraint * scale
        if (is_number := remainder.is_constant()) or (len(remainder) < len(poly) and not is_linear):
            sign &= add_signs(
                multiply_signs(constraint_sign, get_number_sign(scale)),
                _infer_sign_by_terms(scope, remainder, [] if is_number else get_generators(remainder)),
            )
        elif sign & ZERO and not constraint_sign & ZERO and (constraint % poly).is_zero():
            sign &= NONZERO
        if sign in DECIDED_SIGNS:
            return sign
    return sign & infer_linear_sign(scope, poly) if is_linear else sign
