"""The piecewise functions: abs, sign, floor, min, max and definitions by cases."""

from __future__ import annotations

from functools import partial

from bayes_sym.core.expr import Expr, call
from bayes_sym.core.piecewise import split_cases
from bayes_sym.kernel.context.constraints import is_integer
from bayes_sym.kernel.context.scope import Mode, Scope, UndefinedExpression
from bayes_sym.kernel.errors import RuleNotApplicable
from bayes_sym.kernel.normal_form.collection import canonicalize, intern_atom
from bayes_sym.kernel.normal_form.forms import Form
from bayes_sym.kernel.normal_form.powers import mark_integer, normalize_abs, normalize_indicator
from bayes_sym.kernel.order.enclosures import compute_constant_floor
from bayes_sym.kernel.order.signs import NEGATIVE, NONNEGATIVE, POSITIVE
from bayes_sym.kernel.theories import Theory


def _normalize_sign(scope: Scope, form: Form) -> Form:
    return normalize_indicator(scope, form, POSITIVE) - normalize_indicator(scope, form, NEGATIVE)


def _normalize_floor(scope: Scope, form: Form) -> Form:
    form = canonicalize(scope, form)
    if is_integer(scope, form):
        return form
    if not scope.table.get_dependencies(form) and (value := compute_constant_floor(scope, form)) is not None:
        return scope.table.make_constant(value)
    integer_part = scope.table.zero
    if form.den is None:
        for degrees, coefficient in form.num.terms():
            if scope.integers.issuperset(g for g, degree in enumerate(degrees) if degree):
                integer_part = integer_part + Form(scope.table.ring.term(coefficient.floor(), degrees))
    for low in (0, -1):
        if scope.has_sign(form - low, NONNEGATIVE) and scope.has_sign(form - low - 1, NEGATIVE):
            return scope.table.make_constant(low)
    return integer_part + mark_integer(scope, intern_atom(scope, "floor", form - integer_part))


def _normalize_extremum(scope: Scope, first: Form, *others: Form, direction: int) -> Form:
    """Return the maximum (`direction` 1) or minimum (-1) of the forms, by max(a, b) = (a + b + |a - b|)/2."""
    result = first
    for other in others:
        result = (result + other + normalize_abs(scope, result - other) * direction) / 2
    return result


def _normalize_cases(scope: Scope, cases: Expr) -> Form:
    """Return the sum of the values of `cases`, each times the indicator that its branch is the first to apply."""
    total, remaining = scope.table.zero, scope.table.one
    for value, comparisons in split_cases(cases):
        # Past an undecided condition, an expression may go unevaluated, so it yields no domain condition.
        weight = remaining
        for comparison in comparisons:
            if not weight.num.is_zero():
                weight = weight * _restrict_mode(scope, weight).normalize(call("indicator", comparison))
        if not weight.num.is_zero():
            total = total + weight * _restrict_mode(scope, weight).normalize(value)
            remaining = remaining - weight
        if remaining.num.is_zero():
            return total
    if remaining.as_constant() is None:
        raise RuleNotApplicable("could not tell which case applies")
    raise UndefinedExpression("none of the cases applies", scope.mode, is_pole=False)


def _restrict_mode(scope: Scope, indicator: Form) -> Scope:
    return scope if indicator.as_constant() is not None else scope.with_mode(Mode.STRICT)


THEORY = Theory(
    lazy_functions={"cases": _normalize_cases},
    functions={
        "abs": normalize_abs,
        "sign": _normalize_sign,
        "floor": _normalize_floor,
        "min": partial(_normalize_extremum, direction=-1),
        "max": partial(_normalize_extremum, direction=1),
    },
)
