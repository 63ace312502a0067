"""Integration by a change of variables."""

from __future__ import annotations

from collections.abc import Iterator

from bayes_sym.core import ops
from bayes_sym.core.expr import Expr, call, symbol
from bayes_sym.kernel.context.case_splits import request_case_split, require_strict_sign
from bayes_sym.kernel.context.ranges import enter_range
from bayes_sym.kernel.context.scope import Endpoint, Mode, Scope, backtrack_on_failure
from bayes_sym.kernel.normal_form.collection import canonicalize
from bayes_sym.kernel.normal_form.conversion import substitute_bound_variable
from bayes_sym.kernel.normal_form.exponentials import normalize_exp, normalize_log_abs
from bayes_sym.kernel.normal_form.forms import Form
from bayes_sym.kernel.normal_form.linear_terms import LinearTerm, split_linear_terms
from bayes_sym.kernel.normal_form.polynomials import factor_polynomial
from bayes_sym.kernel.normal_form.powers import normalize_abs, normalize_log
from bayes_sym.kernel.order.signs import NEGATIVE, NONNEGATIVE, NONPOSITIVE, NONZERO, POSITIVE, ZERO
from bayes_sym.kernel.theories.differentiation.evaluation import differentiate_form
from bayes_sym.kernel.theories.differentiation.rules import differentiate
from bayes_sym.kernel.theories.integration.bases import (
    NonstandardIntegrand,
    get_variable_coefficients,
    remove_log_terms,
)
from bayes_sym.kernel.theories.integration.standard import integrate_standard_term
from bayes_sym.kernel.theories.integration.tabulated import integrate_tabulated_term
from bayes_sym.kernel.theories.operators import contains_kind

x, y = symbol("x"), symbol("y")

# The new endpoints, the old variable as a bijective function of the new variable x and a constant y, and y.
Substitution = tuple[Endpoint, Endpoint, Expr, Form]
_SHIFT, _REFLECTION, _ROOT = y + x, y - x, x ** (1 / y)
_LOG, _EXP = call("log", x) / y, call("exp", x)
_NORMAL_QUANTILE = call("erfinv", x) / y


def is_interior_point(scope: Scope, point: Form, low: Endpoint, high: Endpoint) -> bool:
    """Return whether `low < point < high` is provable; otherwise request a case split."""
    unknown = [
        difference
        for difference in (low and point - low, high and high - point)
        if difference and not scope.has_sign(difference, POSITIVE)
    ]
    for difference in unknown:
        request_case_split(scope, difference)
    return not unknown


def integrate_term(inner: Scope, part: LinearTerm, max_substitutions: int) -> Form:
    """Integrate `part` as a standard integral after at most `max_substitutions` changes of variables."""
    inner = inner.with_mode(Mode.STRICT, {})
    integrand = part.get_dependent_factor(inner)
    try:
        return integrate_standard_term(inner, part)
    except NonstandardIntegrand:
        with backtrack_on_failure(inner.state.steps):
            if (value := integrate_tabulated_term(inner, part)) is not None:
                return value
        if not max_substitutions or contains_kind(inner, integrand, "apply"):
            raise
    for pieces in _get_substitutions(inner, part):
        with backtrack_on_failure(inner.state.steps):
            total = sum(
                (_apply_substitution(inner, integrand, *piece, max_substitutions - 1) for piece in pieces),
                inner.table.zero,
            )
            inner.use_lemma("change-of-variables")
            return total
    raise NonstandardIntegrand("no change of variables gives a standard integral")


def _apply_substitution(
    inner: Scope,
    integrand: Form,
    low: Endpoint,
    high: Endpoint,
    old_variable: Expr,
    constant: Form,
    max_substitutions: int,
) -> Form:
    assert inner.parent
    new_scope = enter_range(inner.parent.with_mode(Mode.STRICT, {}), ops.INTEGRAL, low, high)
    local_scope = new_scope.with_mode(Mode.STRICT, {"x": new_scope.variable, "y": constant})
    jacobian = normalize_abs(new_scope, local_scope.normalize(differentiate(old_variable, x)))
    transformed = (
        substitute_bound_variable(new_scope, integrand, inner.level, local_scope.normalize(old_variable)) * jacobian
    )
    local_scope.record_step("change-of-variables", old_variable=old_variable)
    parts = split_linear_terms(new_scope, transformed, new_scope.bit, keep=new_scope.generator)
    return sum((part.constant * integrate_term(new_scope, part, max_substitutions) for part in parts), inner.table.zero)


def _get_quantile_substitutions(inner: Scope, outer: Scope, forms: list[Form]) -> Iterator[list[Substitution]]:
    """Yield the substitution u = erf(a x) for an error function in `forms`, after a shift to its center."""
    table, (low, high) = inner.table, inner.endpoints
    generators = table.filter_by_kind((generator for form in forms for generator in form.generators), "erf")
    for generator in table.filter_dependent(generators, inner.bit)[:1]:
        line = get_variable_coefficients(inner, table.atoms[generator].args[0])
        if len(line) != 2 or not outer.has_sign(line[1], POSITIVE):
            return
        if not (center := -line[0] / line[1]).num.is_zero():
            yield [(low and low - center, high and high - center, _SHIFT, center)]
            return
        first = outer.apply_function("erf", [low * line[1]]) if low else -table.one
        last = outer.apply_function("erf", [high * line[1]]) if high else table.one
        yield [(first, last, _NORMAL_QUANTILE, line[1])]


def _get_substitutions(inner: Scope, part: LinearTerm) -> Iterator[list[Substitution]]:
    """Yield bijective substitutions, each covering the range, for the exponents, bases and denominators of `part`."""
    assert inner.parent
    table, outer, (low, high) = inner.table, inner.parent.with_mode(Mode.STRICT, {}), inner.endpoints
    zero, variable = table.zero, inner.variable
    logs = table.filter_dependent(table.filter_by_kind([*part.exponent.generators, *part.monomial], "log"), inner.bit)
    remainder = remove_log_terms(inner, part.exponent)
    forms = [
        remainder,
        *(table.atoms[g].args[0] for g in logs),
        *(Form(poly) for poly, _ in factor_polynomial(part.den.num)[1]),
    ]
    yield from _get_quantile_substitutions(inner, outer, [table.build_monomial(part.monomial), *forms])
    for form in forms:
        if len(parts := get_variable_coefficients(inner, form)) == 3 and outer.has_sign(parts[2], NONZERO):
            center = -parts[1] / parts[2] / 2
            is_above, is_below = (inner.has_sign(variable - center, side) for side in (NONNEGATIVE, NONPOSITIVE))
            if is_above and not center.num.is_zero():
                yield [(low and low - center, high and high - center, _SHIFT, center)]
            elif is_below:
                yield [(high and center - high, low and center - low, _REFLECTION, center)]
            elif not is_above and is_interior_point(outer, center, low, high):
                yield [
                    (zero, high and high - center, _SHIFT, center),
                    (zero, low and center - low, _REFLECTION, center),
                ]
            if not (is_above and center.num.is_zero()):
                return
    is_positive = inner.has_sign(variable, POSITIVE)
    starts_at_zero = low is not None and outer.has_sign(low, ZERO)
    if (
        not is_positive
        and inner.has_sign(variable, NEGATIVE)
        and high
        and not table.filter_by_kind(remainder.generators, "exp")
    ):
        yield [(-high, low and -low, _REFLECTION, zero)]
    visited_rates: list[Form] = []
    for form in forms:
        for term in split_linear_terms(inner, form, inner.bit):
            dependent = term.get_dependent_factor(inner)
            if not table.get_dependencies(dependent) & inner.bit or dependent.is_identical(variable):
                continue
            if is_positive and dependent.is_identical(normalize_log_abs(inner, variable) ** 2):
                endpoints = [
                    None if endpoint is None or (endpoint is low and starts_at_zero) else normalize_log(outer, endpoint)
                    for endpoint in (low, high)
                ]
                yield [(endpoints[0], endpoints[1], _EXP, zero)]
                continue
            rate = canonicalize(inner, differentiate_form(inner, dependent) / dependent)
            for growth, old_variable in ((rate, _LOG), (canonicalize(inner, rate * variable), _ROOT)):
                if (
                    table.get_dependencies(growth) & inner.bit
                    or (old_variable is _ROOT and not is_positive)
                    or any(map(growth.is_identical, visited_rates))
                ):
                    continue
                visited_rates.append(growth)
                direction = require_strict_sign(outer, growth)
                images: list[Endpoint] = []
                for endpoint, vanishing in ((low, direction > 0), (high, direction < 0)):
                    if endpoint is None or (old_variable is _ROOT and endpoint is low and starts_at_zero):
                        images.append(zero if vanishing else None)
                    else:
                        images.append(
                            normalize_exp(
                                outer, growth * (endpoint if old_variable is _LOG else normalize_log(outer, endpoint))
                            )
                        )
                first, last = images[::direction]
                yield [(first, last, old_variable, growth)]
