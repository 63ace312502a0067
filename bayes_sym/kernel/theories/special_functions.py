"""Gamma, polygamma, binomial coefficients and double factorials; and Bessel functions."""

from __future__ import annotations

from math import factorial

from flint import fmpq, fmpz

from bayes_sym.core.expr import ONE, PI, call, symbol
from bayes_sym.kernel.context.case_splits import request_case_split
from bayes_sym.kernel.context.constraints import is_integer
from bayes_sym.kernel.context.scope import Mode, Scope
from bayes_sym.kernel.context.side_conditions import assume_defined, require_defined, require_integer, require_sign
from bayes_sym.kernel.context.zero_sets import has_negligible_level_sets
from bayes_sym.kernel.errors import RuleNotApplicable
from bayes_sym.kernel.normal_form.atoms import Atom
from bayes_sym.kernel.normal_form.collection import intern_atom
from bayes_sym.kernel.normal_form.exponentials import normalize_exp, normalize_log_abs, normalize_parity
from bayes_sym.kernel.normal_form.forms import Form
from bayes_sym.kernel.normal_form.recurrences import (
    MAX_EXPANDED_FACTORS,
    apply_recurrence,
    evaluate_formula,
    expand_rising_factorial,
)
from bayes_sym.kernel.order.signs import NEGATIVE, NONNEGATIVE, POSITIVE
from bayes_sym.kernel.theories import Theory
from bayes_sym.runtime.timeouts import SizeLimitError

MAX_FACTORIAL = 200_000

x, y = symbol("x"), symbol("y")


def normalize_gamma(scope: Scope, form: Form) -> Form:
    """Return the normal form of Γ(form), requiring that `form` is not a pole."""
    constant_value = form.as_constant()
    if constant_value is None:
        return _require_no_pole(scope, intern_atom(scope, "gamma", form), form)
    if abs(constant_value) > MAX_FACTORIAL:
        raise SizeLimitError("a factorial is too large")
    if constant_value.q == 1:
        require_sign(scope.with_mode(Mode.GENERIC) if scope.mode is Mode.TRUSTED else scope, form, POSITIVE)
        return scope.table.make_constant(fmpz.fac_ui(int(constant_value.p) - 1))
    steps = int(constant_value.floor())
    start = form - steps
    if constant_value.q == 2 and "gaussian-integral" not in scope.state.excluded_lemmas:
        scope.use_lemma("gaussian-integral")
        base = normalize_exp(scope, normalize_log_abs(scope, intern_atom(scope, "pi")) / 2)
    else:
        base = intern_atom(scope, "gamma", start)
    if steps:
        scope.use_lemma("gamma-recurrence")
    return base * expand_rising_factorial(start, steps) if steps >= 0 else base / expand_rising_factorial(form, -steps)


def _require_no_pole(scope: Scope, atom: Form, argument: Form) -> Form:
    """Return `atom` once its `argument` is proved or recorded not to be a nonpositive integer."""
    if scope.mode is Mode.TRUSTED or scope.has_sign(argument, POSITIVE):
        return atom
    if is_integer(scope, argument):
        require_sign(scope, argument, POSITIVE)
        return atom
    for generator in scope.table.filter_by_kind(scope.defined_atoms, "gamma", "polygamma"):
        steps = (argument - scope.table.atoms[generator].args[0]).as_integer()
        if steps is not None and steps >= 0:
            return atom
    is_excludable = scope.mode is Mode.GENERIC and scope.is_free(argument) and scope.state.allows_isolated_points
    if (
        is_excludable
        and not scope.integers.issuperset(argument.generators)
        and has_negligible_level_sets(scope, argument)
    ):
        assume_defined(scope, atom, scope.state.side_conditions)
    require_defined(scope, atom)
    return atom


def _normalize_polygamma(scope: Scope, order: Form, form: Form) -> Form:
    count, constant_value = order.as_integer(), form.as_constant()
    if count is None or not 0 <= count <= 20:
        raise RuleNotApplicable("the order of a polygamma function must be an integer from 0 to 20")
    if constant_value is None or not 1 < constant_value <= MAX_EXPANDED_FACTORS:
        if count % 2 and constant_value == 1:  # Euler's values of the zeta function
            return (intern_atom(scope, "pi") * 2) ** (count + 1) * abs(fmpq.bernoulli(count + 1)) / (2 * count + 2)
        if constant_value == fmpq(1, 2):
            scope.use_lemma("duplication")
            at_one = _normalize_polygamma(scope, order, scope.table.one)
            return at_one * (2 ** (count + 1) - 1) if count else at_one - scope.normalize(2 * call("log", 2))
        return _require_no_pole(scope, intern_atom(scope, "polygamma", form, label=str(count)), form)
    steps = int(constant_value.ceil()) - 1
    start = form - steps
    return apply_recurrence(
        scope, Atom("polygamma", str(count), (start,), 0, _normalize_polygamma(scope, order, start)), steps
    )


def _normalize_binomial(scope: Scope, upper: Form, lower: Form) -> Form:
    table, count, integer_upper = scope.table, lower.as_integer(), upper.as_integer()
    if count is not None and integer_upper is not None and 0 <= count <= integer_upper <= MAX_FACTORIAL:
        return table.make_constant(fmpz.bin_uiui(integer_upper, count))
    if count is not None and count <= 60:
        return expand_rising_factorial(upper - count + 1, count) / factorial(count) if count >= 0 else table.zero
    if all(scope.has_sign(part + 1, POSITIVE) for part in (lower, upper - lower, upper)):
        return (
            normalize_gamma(scope, upper + 1)
            / normalize_gamma(scope, lower + 1)
            / normalize_gamma(scope, upper - lower + 1)
        )
    is_lower_integer = is_integer(scope, lower)
    if is_lower_integer:
        if scope.has_sign(lower, NEGATIVE):
            return table.zero
        exceeds_upper = is_integer(scope, upper) and scope.has_sign(upper - lower, NEGATIVE)
        if exceeds_upper and scope.has_sign(upper, NONNEGATIVE):
            return table.zero
        if scope.has_sign(upper, NEGATIVE) and scope.has_sign(lower, NONNEGATIVE):
            return (
                normalize_parity(scope, lower)
                * normalize_gamma(scope, lower - upper)
                / normalize_gamma(scope, -upper)
                / normalize_gamma(scope, lower + 1)
            )
    for part in (lower, upper - lower, upper):
        if not scope.has_sign(part, NONNEGATIVE):
            request_case_split(scope, part)
    opaque = intern_atom(scope, "binomial", upper, lower)
    if not is_lower_integer:
        require_defined(scope, opaque)
    return opaque


def _normalize_double_factorial(scope: Scope, form: Form) -> Form:
    """Return (2k)!! = 2^k k! or (2k - 1)!! = 2^k Γ(k + 1/2)/√π, where the parity of `form` is known."""
    strict = scope.with_mode(Mode.TRUSTED if scope.mode is Mode.TRUSTED else Mode.STRICT)
    require_sign(scope, form + 1, NONNEGATIVE)
    if is_integer(scope, form / 2):
        return evaluate_formula(strict, 2**x * call("gamma", x + 1), form / 2)
    if is_integer(scope, (form + 1) / 2):
        return evaluate_formula(strict, 2**x * call("gamma", x + ONE / 2) / call("sqrt", PI), (form + 1) / 2)
    require_integer(scope, form)
    parity = normalize_parity(scope, form)
    formula = 2 ** (x / 2) * call("gamma", x / 2 + 1) * ((1 + y) + (1 - y) * call("sqrt", 2 / PI)) / 2
    return evaluate_formula(strict, formula, form, parity)


def _normalize_bessel_i(scope: Scope, order: Form, form: Form) -> Form:
    integer_order = order.as_integer()
    if integer_order is None:
        raise RuleNotApplicable("the order of a Bessel function must be a known integer")
    if form.num.is_zero():
        return scope.table.make_constant(int(integer_order == 0))
    if integer_order % 2 == 0:
        form = scope.apply_function("abs", [form])
    return intern_atom(scope, "besseli", scope.table.make_constant(abs(integer_order)), form)


THEORY = Theory(
    functions={
        "factorial2": _normalize_double_factorial,
        "besseli": _normalize_bessel_i,
        "gamma": normalize_gamma,
        "polygamma": _normalize_polygamma,
        "binomial": _normalize_binomial,
    }
)
