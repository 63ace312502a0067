"""Exponentials, logarithms and roots."""

from __future__ import annotations

from flint import fmpq

from bayes_sym.kernel.context.scope import Mode, Scope
from bayes_sym.kernel.context.side_conditions import require_sign
from bayes_sym.kernel.normal_form.collection import intern_atom
from bayes_sym.kernel.normal_form.exponentials import normalize_exp, normalize_log_abs
from bayes_sym.kernel.normal_form.forms import Form
from bayes_sym.kernel.normal_form.powers import normalize_abs, normalize_log, normalize_power
from bayes_sym.kernel.order.signs import NONNEGATIVE, NONZERO, POSITIVE
from bayes_sym.kernel.theories import Theory


def _normalize_log_base(scope: Scope, form: Form, base: Form | None = None) -> Form:
    if base is None:
        return normalize_log(scope, form)
    numerator, denominator = normalize_log(scope, form), normalize_log(scope, base)
    require_sign(scope, base - 1, NONZERO)
    return numerator / denominator


def _normalize_checked_log_abs(scope: Scope, form: Form) -> Form:
    require_sign(scope, form, NONZERO)
    return normalize_log_abs(scope, form)


def _normalize_root(scope: Scope, form: Form, degree: Form) -> Form:
    integer_degree = degree.as_integer()
    if integer_degree is not None and integer_degree % 2:
        magnitude = normalize_power(scope, normalize_abs(scope, form), degree.invert())
        return scope.apply_function("sign", [form]) * magnitude
    strict = scope.with_mode(Mode.STRICT) if integer_degree is None else scope  # an unknown degree may be odd
    require_sign(strict, form, NONNEGATIVE)
    require_sign(scope, degree, NONZERO)
    return normalize_power(scope, form, degree.invert())


def _normalize_tangent_residual(scope: Scope, form: Form) -> Form:
    """Return the atom u - 1 - log u for u = `form`; it stays unexpanded because it is nonnegative."""
    scope.use_lemma("tangent-line")
    require_sign(scope, form, POSITIVE)
    return intern_atom(scope, "gap", form)


def _normalize_sqrt(scope: Scope, form: Form) -> Form:
    return normalize_power(scope, form, scope.table.make_constant(fmpq(1, 2)))


THEORY = Theory(
    functions={
        "exp": normalize_exp,
        "log": _normalize_log_base,
        "logabs": _normalize_checked_log_abs,
        "sqrt": _normalize_sqrt,
        "root": _normalize_root,
        "gap": _normalize_tangent_residual,
    }
)
