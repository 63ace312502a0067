"""Sine, cosine, and the odd functions asin, atan, erf and erfinv."""

from __future__ import annotations

from functools import partial

from flint import fmpq

from bayes_sym.kernel.context.scope import Scope
from bayes_sym.kernel.context.side_conditions import require_sign
from bayes_sym.kernel.normal_form.collection import canonicalize, intern_atom
from bayes_sym.kernel.normal_form.forms import Form
from bayes_sym.kernel.normal_form.polynomials import get_constant_term
from bayes_sym.kernel.order.signs import NEGATIVE, NONNEGATIVE, POSITIVE
from bayes_sym.kernel.theories import Theory


def _normalize_odd_function(scope: Scope, form: Form, name: str) -> Form:
    """Normalize the odd function `name` at `form`, so that its argument has a positive leading coefficient."""
    form = canonicalize(scope, form).cancel_factors()
    if name in ("asin", "erfinv"):
        for margin in (1 - form, 1 + form):
            require_sign(scope, margin, NONNEGATIVE if name == "asin" else POSITIVE)
    if form.num.is_zero():
        return form
    if form.num.leading_coefficient() < 0:
        return -_normalize_odd_function(scope, -form, name)
    inner = scope.table.match_atom(form)
    if inner and {name, inner.kind} == {"erf", "erfinv"}:
        return inner.args[0]
    divisor = {("atan", 1): 4, ("asin", 1): 2, ("asin", fmpq(1, 2)): 6}.get((name, form.as_constant()))
    if divisor:
        scope.use_lemma("trigonometry")
        return intern_atom(scope, "pi") / divisor
    if name == "atan" and (reflected := _reflect_arctangent(scope, form)):
        return reflected
    return intern_atom(scope, name, form)


def _reflect_arctangent(scope: Scope, form: Form) -> Form | None:
    """Return atan(form) as ±π/2 - atan(1/form), if the latter is already an atom and the sign of `form` is known."""
    for generator in scope.table.generators_by_kind.get(("atan", ""), ()):
        is_reciprocal = (form * scope.table.atoms[generator].args[0]).as_integer() == 1
        if is_reciprocal and (sign := scope.infer_sign(form)) in (POSITIVE, NEGATIVE):
            scope.use_lemma("trigonometry")
            return intern_atom(scope, "pi") / (2 if sign == POSITIVE else -2) - scope.get_value(generator)
    return None


def _normalize_sine(scope: Scope, form: Form, quarter_turns: int) -> Form:
    """Return sin(form + quarter_turns·π/2)."""
    form = canonicalize(scope, form).cancel_factors()
    for generator in scope.table.filter_by_kind(form.generators, "pi") if form.den is None else ():
        scope.use_lemma("trigonometry")
        turns = int((2 * get_constant_term(form.num.derivative(generator))).floor())
        form, quarter_turns = form - intern_atom(scope, "pi") * fmpq(turns, 2), quarter_turns + turns
    direction = -1 if quarter_turns % 4 > 1 else 1
    if form.num.is_zero():
        return scope.table.make_constant(direction * (quarter_turns % 2))
    leading = form.num.leading_coefficient()
    if form.den is None and len(form.num) <= 3 and (len(form.num) > 1 or leading in range(2, 7)):
        scope.use_lemma("trigonometry")
        first = Form(scope.table.ring.term(leading if len(form.num) > 1 else 1, form.num.monomial(0)))
        shifted_values = [_normalize_sine(scope, form - first, quarter_turns + turn) for turn in (0, 1)]
        return (
            _normalize_sine(scope, first, 1) * shifted_values[0] + _normalize_sine(scope, first, 0) * shifted_values[1]
        )
    if leading in range(-6, -1) and form.den is None:
        return _normalize_sine(scope, -form, 2 - quarter_turns)
    if leading < 0:
        form, direction = -form, direction if quarter_turns % 2 else -direction
    return intern_atom(scope, "cos" if quarter_turns % 2 else "sin", form) * direction


THEORY = Theory(
    functions={
        "sin": partial(_normalize_sine, quarter_turns=0),
        "cos": partial(_normalize_sine, quarter_turns=1),
        **{name: partial(_normalize_odd_function, name=name) for name in ("asin", "atan", "erf", "erfinv")},
    }
)
