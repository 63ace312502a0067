"""Exponentials and logarithms in normal form. A log atom is log|factor| for one polynomial factor."""

from __future__ import annotations

from flint import fmpz

from bayes_sym.kernel.context.scope import Scope
from bayes_sym.kernel.normal_form.atoms import POWER_KINDS
from bayes_sym.kernel.normal_form.collection import (
    build_exponential,
    canonicalize,
    extract_integer_powers,
    intern_atom,
    is_zero,
)
from bayes_sym.kernel.normal_form.forms import Form, factor_form
from bayes_sym.kernel.normal_form.polynomials import Poly
from bayes_sym.kernel.order.signs import NONZERO


def normalize_exp(scope: Scope, exponent: Form) -> Form:
    """Return the normal form of e^exponent."""
    factor, remainder = extract_integer_powers(scope, canonicalize(scope, exponent))
    return factor * build_exponential(scope, remainder)


def normalize_parity(scope: Scope, exponent: Form) -> Form:
    """Return (-1)^exponent for an integer `exponent`."""
    return normalize_marker_power(scope, "parity", exponent)


def normalize_marker_power(scope: Scope, kind: str, exponent: Form) -> Form:
    """Return (-1)^exponent if `kind` is "parity", or 0^exponent if it is "zero-power"."""
    return normalize_exp(scope, exponent * scope.table.atoms[scope.table.intern_marker(kind)].form)


def normalize_log_abs(scope: Scope, form: Form) -> Form:
    """Return log|form| as a sum over the factors of `form`, which must be nonzero."""
    scope.use_lemma("exp-and-log")
    constant, factors = factor_form(canonicalize(scope, form))
    if not constant:
        raise ZeroDivisionError
    total = scope.table.zero
    if constant != 1:
        total = _expand_integer_log(scope, abs(constant.p)) - _expand_integer_log(scope, constant.q)
    for poly, multiplicity in factors:
        total = total + _normalize_factor_log(scope, poly) * multiplicity
    return total


def _expand_integer_log(scope: Scope, value: fmpz) -> Form:
    total = scope.table.zero
    if value != 1:
        bits = value.bit_length()
        for prime, multiplicity in value.factor() if bits < 64 else value.factor(trial_limit=1000):
            total = total + intern_atom(scope, "log", scope.table.make_constant(prime)) * int(multiplicity)
    return total


def _normalize_factor_log(scope: Scope, poly: Poly) -> Form:
    table, form = scope.table, Form(poly)
    if atom := table.match_atom(form):
        if atom.kind == "exp":
            return atom.args[0]
        if atom.kind in ("parity", "zero-power", "sign"):  # it is not 0, so it is 1 or -1
            return table.zero
        if atom.kind == "abs":
            return normalize_log_abs(scope, atom.args[0])
    elif table.power_generators and table.filter_by_kind(form.generators, "exp"):
        # log(e^a + e^b) and log(1 + e^(b-a)) differ by the logarithm of one term.
        own_term = Form(table.ring.term(poly.leading_coefficient(), poly.monomial(0)))
        for index in table.generators_by_kind.get(("log", ""), ()):
            other = table.atoms[index].args[0]
            if (
                len(other.num) != len(poly)
                or other.is_identical(form)
                or not table.filter_by_kind(other.generators, *POWER_KINDS)
            ):
                continue
            for degrees, coefficient in other.num.terms():
                other_term = Form(table.ring.term(coefficient, degrees))
                if all(scope.has_sign(term, NONZERO) for term in (own_term, other_term)) and is_zero(
                    scope, form * other_term - other * own_term
                ):
                    return scope.get_value(index) + normalize_log_abs(scope, own_term / other_term)
    return intern_atom(scope, "log", form)
