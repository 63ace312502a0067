"""The entry points of sign inference."""

from __future__ import annotations

from bayes_sym.kernel.context.scope import Scope
from bayes_sym.kernel.normal_form.atoms import get_innermost_level
from bayes_sym.kernel.normal_form.collection import canonicalize, is_zero
from bayes_sym.kernel.normal_form.forms import Form
from bayes_sym.kernel.normal_form.polynomials import PolynomialKey
from bayes_sym.kernel.order.atom_signs import is_search_exhausted
from bayes_sym.kernel.order.direct import infer_direct_sign
from bayes_sym.kernel.order.fourier_motzkin import infer_linear_sign
from bayes_sym.kernel.order.search import SignSearch
from bayes_sym.kernel.order.signs import (
    ANY,
    DECIDED_SIGNS,
    NEGATIVE,
    NONNEGATIVE,
    NONPOSITIVE,
    NONZERO,
    POSITIVE,
    ZERO,
    get_number_sign,
    multiply_signs,
)


def infer_sign(scope: Scope, form: Form, target_sign: int = 0) -> int:
    """Return the cases for the sign of `form` that cannot be excluded.

    The search stops once they are a subset of `target_sign`.
    """
    if form.den is None:
        sign = infer_direct_sign(scope, form.num, form.generators)
    else:
        sign = multiply_signs(infer_direct_sign(scope, form.num), infer_direct_sign(scope, form.den) & NONZERO)
    if sign in DECIDED_SIGNS or not sign & ~target_sign:
        return sign
    key = (PolynomialKey(form.num, form.den), target_sign)
    if key in scope.cache:
        return scope.cache[key]
    scope.cache[key] = sign  # a recursive query on the same form gets the provisional result
    if target_sign == ZERO and is_zero(scope, form):
        sign = ZERO
    else:
        with SignSearch(scope) as search:
            sign &= search.infer_sign(canonicalize(scope, form), frozenset(), target_sign)
    if sign not in DECIDED_SIGNS and sign & ~target_sign:
        inner = scope.get_ancestor(get_innermost_level(scope.table.get_dependencies(form)))
        sign &= inner.infer_asymptotic_sign(inner, form) if inner.infer_asymptotic_sign else ANY
    scope.cache[key] = sign
    if is_search_exhausted(scope):
        del scope.cache[key]
    elif sign in DECIDED_SIGNS:
        scope.cache[key[0], 0] = sign  # a side condition is often followed by a query without a target
    return sign


def is_sign_impossible(scope: Scope, form: Form, assumed_sign: int) -> bool:
    """Return whether `assumed_sign`, already a constraint on `form`, can also be refuted."""
    if (value := form.as_constant()) is not None:
        return not get_number_sign(value) & assumed_sign
    if not infer_direct_sign(scope, form.num) or not infer_sign(scope, form, assumed_sign) & assumed_sign:
        return True
    if form.den is None and form.num.total_degree() == 1 and not infer_linear_sign(scope, form.num):
        return True
    if form.den is not None or assumed_sign not in (POSITIVE, NEGATIVE, NONNEGATIVE, NONPOSITIVE):
        return False
    # The constraint itself would decide the direct test, so use only the bounds.
    opposite = canonicalize(scope, -form if assumed_sign & POSITIVE else form)
    with SignSearch(scope) as search:
        sign = search.try_bounds(opposite, frozenset(), bool(assumed_sign & ZERO)) if opposite.den is None else ANY
    return not sign & (NONPOSITIVE if assumed_sign & ZERO else NEGATIVE)
