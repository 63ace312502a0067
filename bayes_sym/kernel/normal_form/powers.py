"""Powers, logarithms, absolute values and indicators, with their side conditions."""

from __future__ import annotations

from bayes_sym.kernel.context.case_splits import request_case_split
from bayes_sym.kernel.context.constraints import add_constraint, add_integer_constraint, is_integer
from bayes_sym.kernel.context.scope import Scope
from bayes_sym.kernel.context.side_conditions import require_defined, require_integer, require_sign
from bayes_sym.kernel.normal_form.collection import canonicalize, intern_atom
from bayes_sym.kernel.normal_form.exponentials import (
    normalize_exp,
    normalize_log_abs,
    normalize_marker_power,
    normalize_parity,
)
from bayes_sym.kernel.normal_form.forms import Form, factor_form
from bayes_sym.kernel.normal_form.polynomials import get_generators
from bayes_sym.kernel.order.signs import NEGATIVE, NONNEGATIVE, NONPOSITIVE, NONZERO, POSITIVE, ZERO


def normalize_power(scope: Scope, base: Form, exponent: Form) -> Form:
    """Return the normal form of base^exponent; for a positive `base` it is exp(exponent · log base)."""
    constant_value = exponent.as_constant()
    if constant_value is not None and constant_value.q == 1:
        if constant_value < 0:
            require_sign(scope, base, NONZERO)
        return base ** int(constant_value.p)
    if constant_value is not None:
        require_sign(scope, base, NONNEGATIVE if constant_value > 0 else POSITIVE)
    base_sign = scope.infer_sign(base)
    if base_sign == POSITIVE:
        return normalize_exp(scope, exponent * normalize_log_abs(scope, base))
    if base_sign == ZERO:
        require_sign(scope, exponent, NONNEGATIVE)
        return normalize_marker_power(scope, "zero-power", exponent)
    if base_sign == NEGATIVE:
        require_integer(scope, exponent)
        return normalize_parity(scope, exponent) * normalize_exp(scope, exponent * normalize_log_abs(scope, base))
    request_case_split(scope, base)
    opaque = intern_atom(scope, "pow", base, exponent)
    is_real = constant_value is not None or not base_sign & NEGATIVE or is_integer(scope, exponent)
    if not (is_real and (not base_sign & ZERO or scope.has_sign(exponent, NONNEGATIVE))):
        require_defined(scope, opaque)
    return opaque


def normalize_log(scope: Scope, form: Form) -> Form:
    """Return log(form), requiring `form` to be positive."""
    require_sign(scope, form, POSITIVE)
    return normalize_log_abs(scope, form)


def normalize_abs(scope: Scope, form: Form) -> Form:
    """Return |form|, with an `abs` atom for each factor of unknown sign."""
    if (resolved := _resolve_abs(scope, form)) is not None:
        return resolved
    constant, factors = factor_form(canonicalize(scope, form))
    total = scope.table.make_constant(abs(constant))
    for poly, multiplicity in factors:
        factor = Form(poly)
        magnitude = factor if multiplicity % 2 == 0 else _resolve_abs(scope, factor)
        if magnitude is None and len(poly) == 1 and scope.table.filter_by_kind(get_generators(poly), "parity"):
            magnitude = scope.table.one
        if magnitude is None:
            request_case_split(scope, factor)
            magnitude = intern_atom(scope, "abs", factor)
            add_constraint(scope, magnitude - factor, NONNEGATIVE)
            add_constraint(scope, magnitude + factor, NONNEGATIVE)
        total = total * magnitude**multiplicity
    return total


def _resolve_abs(scope: Scope, form: Form) -> Form | None:
    """Return |form| if the sign of `form` is known, otherwise `None`."""
    sign = scope.infer_sign(form, NONNEGATIVE)
    return form if not sign & ~NONNEGATIVE else -form if not sign & ~NONPOSITIVE else None


def normalize_indicator(scope: Scope, form: Form, accepted_sign: int) -> Form:
    """Return the form that is 1 where `form` has `accepted_sign` and 0 elsewhere."""
    sign = scope.infer_sign(form)
    if not sign & accepted_sign or not sign & ~accepted_sign:
        return scope.table.one if sign & accepted_sign else scope.table.zero
    if accepted_sign.bit_count() == 2:
        return 1 - normalize_indicator(scope, form, 7 - accepted_sign)
    request_case_split(scope, form)
    leading = form.cancel_factors().num.leading_coefficient()
    if accepted_sign == ZERO:
        return mark_integer(scope, intern_atom(scope, "delta", Form(form.num / leading)))
    return mark_integer(
        scope, intern_atom(scope, "step", form / (abs(leading) if accepted_sign == POSITIVE else -abs(leading)))
    )


def mark_integer(scope: Scope, atom: Form) -> Form:
    add_integer_constraint(scope, atom)
    return atom
