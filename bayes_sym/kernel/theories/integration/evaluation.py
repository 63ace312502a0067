"""Integrals: split at breakpoints, then apply an antiderivative or integrate term by term."""

from __future__ import annotations

from contextlib import suppress

from bayes_sym.core import ops
from bayes_sym.core.expr import Expr, mul, node, symbol
from bayes_sym.core.substitution import create_fresh_symbol, substitute
from bayes_sym.core.traversal import get_free_symbols, get_operations
from bayes_sym.kernel.context.case_splits import request_case_split
from bayes_sym.kernel.context.ranges import constrain_range, enter_range, get_infinity_sign
from bayes_sym.kernel.context.scope import Endpoint, Mode, Scope, backtrack_on_failure
from bayes_sym.kernel.errors import RuleNotApplicable
from bayes_sym.kernel.normal_form.collection import is_zero
from bayes_sym.kernel.normal_form.conversion import to_expr
from bayes_sym.kernel.normal_form.forms import Form
from bayes_sym.kernel.normal_form.linear_terms import split_linear_terms
from bayes_sym.kernel.order.signs import NEGATIVE, NONNEGATIVE, POSITIVE, ZERO, get_number_sign
from bayes_sym.kernel.theories.differentiation.rules import differentiate, is_continuous
from bayes_sym.kernel.theories.integration.bases import NonstandardIntegrand
from bayes_sym.kernel.theories.integration.substitution import integrate_term, is_interior_point
from bayes_sym.kernel.theories.limits.evaluation import compute_finite_one_sided_limit
from bayes_sym.kernel.theories.operators import (
    PIECEWISE_KINDS,
    build_operator_atom,
    contains_kind,
    normalize_body,
    record_constant_factor,
    require_convergent,
)

MAX_SUBSTITUTIONS = 4
MAX_SPLITS = 40


def normalize_integral(scope: Scope, expr: Expr) -> Form:
    """Return the normal form of the INTEGRAL node `expr`."""
    body, variable, *endpoints = expr.args
    if interchanged := _interchange_with_sum(expr):
        with backtrack_on_failure(scope.state.steps):
            scope.use_lemma("linearity")
            return scope.normalize(interchanged)
    sides = [get_infinity_sign(endpoint) for endpoint in endpoints]
    low, high = (None if side else scope.normalize(endpoint) for side, endpoint in zip(sides, endpoints, strict=True))
    order = scope.infer_sign(high - low) if low and high else get_number_sign(sides[1] - sides[0])
    if low and high and order == ZERO:
        return scope.table.zero
    if order not in (POSITIVE, NEGATIVE):
        if low and high:
            request_case_split(scope, high - low)
        raise RuleNotApplicable("could not tell which endpoint of the integral is the larger")
    if order == NEGATIVE:
        return -_integrate_range(scope, body, variable.name, high, low)
    return _integrate_range(scope, body, variable.name, low, high)


def _interchange_with_sum(integral: Expr) -> Expr | None:
    """Return the sum of the integrals if the integrand is a finite mixture of known functions, otherwise None."""
    body, variable = integral.args[:2]
    factors = body.args if body.op is ops.MUL else (body,)
    sums = [factor for factor in factors if factor.op is ops.SUM and variable.name in get_free_symbols(factor.args[0])]
    if not sums or ops.APPLY in get_operations(body) or factors.count(sums[0]) > 1:
        return None
    term, index, *bounds = sums[0].args
    if any(get_infinity_sign(bound) or variable.name in get_free_symbols(bound) for bound in bounds):
        return None
    fresh_index = create_fresh_symbol(index.name, integral)
    others = [factor for factor in factors if factor != sums[0]]
    integrand = mul(substitute(term, {index.name: fresh_index}), *others)
    return node(ops.SUM, integral.with_args((integrand, *integral.args[1:])), fresh_index, *bounds)


def _integrate_range(
    scope: Scope, body: Expr, name: str, low: Endpoint, high: Endpoint, max_splits: int = MAX_SPLITS
) -> Form:
    inner = enter_range(scope, ops.INTEGRAL, low, high)
    integrand, roots = normalize_body(inner, body, name)
    if max_splits and (isinstance(integrand, RuleNotApplicable) or _is_piecewise(inner, integrand)):
        for root in list(roots):
            if is_interior_point(scope, root, low, high):
                scope.record_step("split-range", breakpoint=root)
                lower_part = _integrate_range(scope, body, name, low, root, max_splits - 1)
                return lower_part + _integrate_range(scope, body, name, root, high, max_splits - 1)
    if isinstance(integrand, RuleNotApplicable):
        raise integrand
    for variable, candidate in scope.state.antiderivatives:
        if variable.name == name:
            with backtrack_on_failure(scope.state.steps):
                return _apply_antiderivative(inner, integrand, name, candidate)
    return _integrate_termwise(inner, integrand)


def _is_piecewise(inner: Scope, integrand: Form) -> bool:
    """Return whether `integrand` is piecewise and contains no arbitrary function, so that splitting may evaluate it."""
    return contains_kind(inner, integrand, "delta", *PIECEWISE_KINDS) and not contains_kind(inner, integrand, "apply")


def _apply_antiderivative(inner: Scope, integrand: Form, name: str, candidate: Expr) -> Form:
    """Check that `candidate` is an antiderivative of `integrand` on the whole open range, and return the integral."""
    assert inner.parent
    outer = inner.parent.with_mode(Mode.STRICT)
    # `inner` excludes the isolated singularities of the integrand, so the candidate needs a new scope.
    strict = enter_range(outer, ops.INTEGRAL, *inner.endpoints).with_binding(name, inner.variable)
    if not is_continuous(candidate, symbol(name)):
        raise RuleNotApplicable("the antiderivative was not shown to be continuous")
    strict.normalize(candidate)
    if not is_zero(inner, strict.normalize(differentiate(candidate, symbol(name))) - integrand):
        raise RuleNotApplicable("the candidate is not an antiderivative")
    low, high = inner.endpoints
    value = compute_finite_one_sided_limit(outer, candidate, name, high, -1) - compute_finite_one_sided_limit(
        outer, candidate, name, low, 1
    )
    inner.use_lemma("fundamental-theorem")
    strict.record_step("fundamental-theorem", antiderivative=candidate)
    return value


def _integrate_termwise(inner: Scope, integrand: Form) -> Form:
    total = inner.table.zero
    parts = split_linear_terms(inner, integrand, inner.bit, keep=inner.generator)
    for part in parts:
        record_constant_factor(inner, part)
        step_count = len(inner.state.steps)
        try:
            value = integrate_term(inner, part, MAX_SUBSTITUTIONS)
        except RuleNotApplicable as error:
            del inner.state.steps[step_count:]
            pieces = split_linear_terms(inner, part.get_dependent_factor(inner), inner.bit)
            try:
                values = [
                    _build_unevaluated_integral(
                        inner, piece.get_dependent_factor(inner), len(parts) == len(pieces) == 1
                    )
                    for piece in pieces
                ]
            except RuleNotApplicable as last_error:
                raise (last_error if isinstance(error, NonstandardIntegrand) else error) from None
            value = sum((piece.constant * value for piece, value in zip(pieces, values, strict=True)), inner.table.zero)
        total = total + part.constant * value
    inner.use_lemma("linearity")
    return total


def _build_unevaluated_integral(inner: Scope, body: Form, is_sole_term: bool) -> Form:
    """Return the integral of `body` as an atom; it converges if `body` is continuous on the closed range."""
    assert inner.parent
    (low, high), expr, variable = inner.endpoints, to_expr(inner, body), symbol(f"#{inner.level}")
    if low and high and is_continuous(expr, variable):
        closed_range = inner.parent.with_mode(Mode.STRICT, {}).enter_binder(ops.INTEGRAL, low, high)
        constrain_range(closed_range, low, high, NONNEGATIVE)
        with suppress(RuleNotApplicable):
            closed_range.normalize(expr)
            return build_operator_atom(inner, ops.INTEGRAL, body)
    return require_convergent(inner, ops.INTEGRAL, body, is_sole_term)
