"""Certified enclosures of constant forms, by ball arithmetic."""

from __future__ import annotations

from flint import arb, fmpq, fmpz

from bayes_sym.kernel.context.scope import Scope
from bayes_sym.kernel.normal_form.atoms import OPERATOR_KINDS, Atom
from bayes_sym.kernel.normal_form.forms import Form
from bayes_sym.kernel.normal_form.polynomials import Poly, get_generators
from bayes_sym.kernel.order.signs import ANY, NEGATIVE, POSITIVE
from bayes_sym.runtime.precision import working_precision


def is_in_float_range(ball: arb) -> bool:
    return ball.is_finite() and 1e-300 < abs(ball) < 1e300


def infer_constant_sign(scope: Scope, form: Form) -> int:
    """Return the sign of the constant `form`, or ANY if no precision up to 4096 bits excludes 0."""
    for bits in (64, 512, 4096):
        with working_precision(bits):
            ball = _enclose_form(scope, form)
            if not ball.is_finite():
                continue
            if ball > 0 or ball < 0:
                return POSITIVE if ball > 0 else NEGATIVE
    return ANY


def compute_constant_floor(scope: Scope, form: Form) -> fmpz | None:
    """Return the floor of the constant `form`, or `None` if its enclosure does not determine it."""
    if (exact := form.as_constant()) is not None:
        return exact.floor()
    with working_precision(512):
        ball = _enclose_form(scope, form)
        return ball.floor().unique_fmpz() if is_in_float_range(ball) else None


def _enclose_form(scope: Scope, form: Form) -> arb:
    numerator = enclose_polynomial(scope, form.cancel_factors().num)
    return numerator if form.den is None else numerator / enclose_polynomial(scope, form.den)


def enclose_polynomial(scope: Scope, poly: Poly) -> arb:
    """Return a ball that contains the value of `poly`; it is NaN if an atom cannot be evaluated."""
    values = {generator: _enclose_atom(scope, scope.table.atoms[generator]) for generator in get_generators(poly)}
    total = arb(0)
    for degrees, coefficient in poly.terms():
        term = arb(fmpq(coefficient))
        for generator, value in values.items():
            if degrees[generator]:
                term *= value ** int(degrees[generator])
        total += term
    return total


def _enclose_atom(scope: Scope, atom: Atom) -> arb:
    unknown = arb("nan")
    if atom.kind in OPERATOR_KINDS:
        return unknown
    args = [_enclose_form(scope, arg) for arg in atom.args]
    if not all(arg.is_finite() and abs(arg) < (1e300 if atom.kind == "log" else 1e9) for arg in args):
        return abs(args[0]).log() if atom.kind == "log" else unknown
    if atom.kind in ("exp", "gamma", "sin", "cos", "atan", "asin", "erf", "erfinv"):
        return getattr(args[0], atom.kind)()
    if atom.kind == "log":
        return abs(args[0]).log()
    if atom.kind == "polygamma" and atom.label == "0":
        return args[0].digamma()
    if atom.kind == "lowergamma":
        return args[1].gamma_lower(args[0])
    if atom.kind == "incbeta":
        return args[0].beta_lower(args[1], args[2])
    return arb.pi() if atom.kind == "pi" else unknown
