"""Limits: the variable is written in terms of w → ∞, and the body is expanded in w."""

from __future__ import annotations

from contextlib import suppress

from bayes_sym.core import ops
from bayes_sym.core.expr import Expr, symbol
from bayes_sym.core.traversal import get_free_symbols, get_operations, walk
from bayes_sym.kernel.context.constraints import is_integer
from bayes_sym.kernel.context.ranges import constrain_range, get_infinity_sign
from bayes_sym.kernel.context.scope import Scope, UndefinedExpression
from bayes_sym.kernel.errors import RuleNotApplicable
from bayes_sym.kernel.normal_form.atoms import RANDOM
from bayes_sym.kernel.normal_form.collection import are_equal
from bayes_sym.kernel.normal_form.conversion import format_expr
from bayes_sym.kernel.normal_form.forms import Form
from bayes_sym.kernel.order.signs import ANY, POSITIVE
from bayes_sym.kernel.theories.differentiation.rules import is_continuous, match_difference_quotient
from bayes_sym.kernel.theories.limits.expansion import Expansion, InsufficientOrder, Limit

EXPANSION_ORDERS = (1, 2, 4)


def normalize_limit(scope: Scope, expr: Expr) -> Form:
    if (
        ops.APPLY in get_operations(expr)
        and not scope.state.definitions
        and (derivative := match_difference_quotient(expr))
    ):
        scope.use_lemma("differentiation")
        return scope.normalize(derivative)
    value = compute_limit(scope, expr)
    if isinstance(value, int):
        raise RuleNotApplicable("the limit is infinite")
    return value


def compute_limit(scope: Scope, expr: Expr) -> Limit:
    """Return the value of the LIMIT node `expr`: a form, or 1 or -1 for ∞ or -∞."""
    body, variable, target = expr.args
    if direction := get_infinity_sign(target):
        range_endpoints = (
            endpoint for part in walk(body) if part.op in (ops.SUM, ops.PRODUCT) for endpoint in part.args[2:]
        )
        is_integer_valued = any(variable.name in get_free_symbols(endpoint) for endpoint in range_endpoints)
        is_integer_valued = is_integer_valued or (
            variable.name not in scope.env and is_integer(scope, scope.resolve_symbol(variable.name))
        )
        return compute_one_sided_limit(scope, body, variable.name, None, -direction, is_integer_valued)
    point, values, error = scope.normalize(target), [], None
    for side in {"+": (1,), "-": (-1,)}.get(expr.name, (1, -1)):
        try:
            values.append(compute_one_sided_limit(scope, body, variable.name, point, side))
        except UndefinedExpression as undefined:  # x·log x, for example, is undefined to the left of 0
            error = undefined
    if error and not values:
        raise error
    first, last = values[0], values[-1]
    if not (are_equal(scope, first, last) if isinstance(first, Form) and isinstance(last, Form) else first == last):
        raise RuleNotApplicable("the limits from the two sides were not shown to agree")
    return first


def compute_finite_one_sided_limit(scope: Scope, body: Expr, name: str, point: Form | None, side: int) -> Form:
    """Return the finite limit of `body` as `name` tends to `point` from above (`side` 1) or below (-1)."""
    if point and is_continuous(body, symbol(name)):
        candidate_count = len(scope.state.split_candidates)
        with suppress(RuleNotApplicable):
            return scope.with_binding(name, point).normalize(body)
        del scope.state.split_candidates[candidate_count:]
    value = compute_one_sided_limit(scope, body, name, point, side)
    if isinstance(value, int):
        raise RuleNotApplicable("the limit is infinite")
    return value


def compute_one_sided_limit(
    scope: Scope, body: Expr, name: str, point: Form | None, side: int, is_integer_valued: bool = False
) -> Limit:
    """Return the limit of `body` as `name` tends to `point` (`None`: infinite) from above (`side` 1) or below (-1)."""
    inner = scope.enter_binder(ops.LIMIT)
    inner.infer_asymptotic_sign = _infer_asymptotic_sign
    w = inner.variable
    if is_integer_valued:
        inner.integers.add(inner.generator)
    constrain_range(inner, scope.table.make_constant(2), None, POSITIVE)
    form = inner.with_binding(name, point + w.invert() * side if point else w * -side).normalize(body)
    if not scope.table.get_dependencies(form) & inner.bit:
        return form
    scope.use_lemma("growth")
    for order in EXPANSION_ORDERS:
        with suppress(InsufficientOrder):
            expansion = Expansion(inner, order)
            return expansion.compute_limit(expansion.expand_form(form))
    raise RuleNotApplicable(f"the expansions do not determine the limit of {format_expr(body)}")


def _infer_asymptotic_sign(inner: Scope, form: Form) -> int:
    """Return the sign of `form` for all sufficiently large w."""
    if inner.table.get_dependencies(form) & RANDOM:
        return ANY  # how large w must be depends on the outcome, so the sign is invalid under an expectation
    for order in EXPANSION_ORDERS:
        try:
            expansion = Expansion(inner, order)
            return inner.infer_sign(expansion.get_leading_term(expansion.expand_form(form)).coefficient)
        except InsufficientOrder:
            continue
        except RuleNotApplicable:
            break
    return ANY
