"""Sums: unrolled, split by linearity, or matched to a closed form."""

from __future__ import annotations

from collections.abc import Iterator

from bayes_sym.core import ops
from bayes_sym.core.expr import Expr, node, symbol
from bayes_sym.core.substitution import substitute
from bayes_sym.kernel.context.case_splits import request_case_split
from bayes_sym.kernel.context.constraints import add_constraint, add_integer_constraint, is_integer
from bayes_sym.kernel.context.ranges import enter_range, get_infinity_sign
from bayes_sym.kernel.context.scope import Endpoint, Mode, Scope, backtrack_on_failure
from bayes_sym.kernel.context.side_conditions import require_integer, require_sign
from bayes_sym.kernel.errors import RuleNotApplicable
from bayes_sym.kernel.normal_form.atoms import get_innermost_level
from bayes_sym.kernel.normal_form.collection import is_zero
from bayes_sym.kernel.normal_form.conversion import substitute_bound_variable, to_expr
from bayes_sym.kernel.normal_form.forms import Form
from bayes_sym.kernel.normal_form.linear_terms import LinearTerm, split_linear_terms
from bayes_sym.kernel.normal_form.polynomials import get_constant_term
from bayes_sym.kernel.order.signs import NEGATIVE, NONNEGATIVE, NONZERO, POSITIVE
from bayes_sym.kernel.theories.operators import (
    PIECEWISE_KINDS,
    build_operator_atom,
    contains_kind,
    normalize_body,
    record_constant_factor,
    require_convergent,
)
from bayes_sym.kernel.theories.summation.products import multiply_over_range
from bayes_sym.kernel.theories.summation.series import find_closed_form
from bayes_sym.runtime.timeouts import checkpoint

MAX_EAGER_UNROLLING = 64
MAX_UNROLLED_TERMS = 5_000
MAX_PEELED_TERMS = 4


def normalize_sum_or_product(scope: Scope, expr: Expr) -> Form:
    """Return the normal form of the SUM or PRODUCT node `expr`."""
    body, variable, low, high = expr.args
    is_infinite = get_infinity_sign(high) == 1
    if get_infinity_sign(low) or (is_infinite and expr.op is ops.PRODUCT):
        raise RuleNotApplicable("the kernel has no rule for this infinite range")
    first, last = _normalize_range_bound(scope, low), None if is_infinite else _normalize_range_bound(scope, high)
    return _reduce_range(scope, expr.op, body, variable.name, first, last)


def _normalize_range_bound(scope: Scope, endpoint: Expr) -> Form:
    """Normalize the summation bound `endpoint`; its free symbols are assumed to be integers, as a side condition."""
    form = scope.normalize(endpoint)
    if is_integer(scope, form):
        return form
    for generator in scope.table.filter_by_kind(form.generators, "symbol"):
        atom = scope.table.atoms[generator].form
        if generator not in scope.integers and scope.is_free(atom) and scope.mode is not Mode.STRICT:
            add_integer_constraint(scope, atom)
            scope.state.side_conditions.append(node(ops.INTEGER, to_expr(scope, atom)))
    require_integer(scope.with_mode(Mode.STRICT), form)
    return form


def _reduce_range(
    scope: Scope, kind: ops.Op, body: Expr, name: str, low: Form, high: Endpoint, max_splits: int = 3
) -> Form:
    count = high - low + 1 if high else None
    constant_value = count.as_integer() if count else None
    if constant_value is not None and constant_value <= MAX_EAGER_UNROLLING:
        return _unroll_range(scope, kind, body, name, low, constant_value)
    if count and (sign := scope.infer_sign(count)) != POSITIVE:
        if not sign & POSITIVE:
            return scope.table.make_constant(int(kind == ops.PRODUCT))
        request_case_split(scope, count)
        raise RuleNotApplicable(f"could not tell whether the range of {name} is empty")
    if constant_value is None or constant_value > MAX_UNROLLED_TERMS:
        return _reduce_symbolically(scope, kind, body, name, low, high, max_splits)
    with backtrack_on_failure(scope.state.steps):
        closed_form = _reduce_symbolically(scope.with_mode(Mode.STRICT), kind, body, name, low, high, max_splits)
        if not scope.table.filter_by_kind(closed_form.generators, ops.SUM, ops.PRODUCT, "exp"):
            return closed_form
    return _unroll_range(scope, kind, body, name, low, constant_value)


def _unroll_range(scope: Scope, kind: ops.Op, body: Expr, name: str, low: Form, count: int) -> Form:
    total = scope.table.make_constant(int(kind == ops.PRODUCT))
    for step in range(count):
        checkpoint()
        term = scope.with_binding(name, low + step).normalize(body)
        total = total * term if kind == ops.PRODUCT else total + term
    return total


def _reduce_symbolically(
    scope: Scope, kind: ops.Op, body: Expr, name: str, low: Form, high: Endpoint, max_splits: int
) -> Form:
    for variable, candidate in scope.state.antiderivatives if kind == ops.SUM else ():
        if variable.name == name:
            with backtrack_on_failure(scope.state.steps):
                return _apply_antidifference(scope, body, name, candidate, low, high)
    if kind == ops.SUM and high and body.op is ops.ADD:
        return sum(
            (_reduce_range(scope, kind, term, name, low, high, max_splits) for term in body.args), scope.table.zero
        )
    inner = enter_range(scope, kind, low, high)
    term, roots = normalize_body(inner, body, name)
    if max_splits and (isinstance(term, RuleNotApplicable) or contains_kind(inner, term, *PIECEWISE_KINDS)):
        for root in list(roots):
            root = root if (value := root.as_constant()) is None else scope.table.make_constant(value.floor())
            if is_integer(scope, root) and _is_in_range(scope, root, low, high):
                scope.record_step("split-range", breakpoint=root)
                pieces = ((low, root - 1), (root, root), (root + 1, high))
                a, b, c = (_reduce_range(scope, kind, body, name, *endpoints, max_splits - 1) for endpoints in pieces)
                return a * b * c if kind == ops.PRODUCT else a + b + c
    if isinstance(term, RuleNotApplicable):
        raise term
    return multiply_over_range(inner, term, _sum_over_range) if kind == ops.PRODUCT else _sum_over_range(inner, term)


def _is_in_range(scope: Scope, index: Form, low: Form, high: Endpoint) -> bool:
    unknown = [difference for difference in (index - low, high - index if high else None) if difference]
    unknown = [difference for difference in unknown if not scope.has_sign(difference, NONNEGATIVE)]
    for difference in unknown:
        request_case_split(scope, difference)
    return not unknown


def _apply_antidifference(scope: Scope, body: Expr, name: str, candidate: Expr, low: Form, high: Endpoint) -> Form:
    """Check that `body` is G(k+1) - G(k) for G = `candidate`, and return G(high+1) - G(low)."""
    from bayes_sym.kernel.theories.limits.evaluation import compute_finite_one_sided_limit

    inner = enter_range(scope.with_mode(Mode.STRICT), ops.SUM, low, high)
    k = inner.variable
    after, before, term = (
        inner.with_binding(name, index).normalize(expr)
        for index, expr in ((k + 1, candidate), (k, candidate), (k, body))
    )
    if not is_zero(inner, after - before - term):
        raise RuleNotApplicable("the sum does not telescope")
    strict = scope.with_mode(Mode.STRICT)
    upper_value = (
        strict.with_binding(name, high + 1).normalize(candidate)
        if high
        else compute_finite_one_sided_limit(strict, candidate, name, None, -1)
    )
    scope.use_lemma("telescoping")
    inner.with_binding(name, k).record_step("telescoping", antidifference=candidate)
    return upper_value - strict.with_binding(name, low).normalize(candidate)


def _sum_over_range(inner: Scope, term: Form) -> Form:
    """Return the sum of `term` over the range of `inner`."""
    inner.use_lemma("linearity")
    result = inner.table.zero
    parts = split_linear_terms(inner, term, inner.bit, keep=inner.generator)
    for part in parts:
        record_constant_factor(inner, part)
        value = _sum_kronecker_delta(inner, part) or find_closed_form(inner, part)
        if value is None and part.poly is part.den is inner.table.one and part.exponent is inner.table.zero:
            value = _build_unevaluated_sum(inner, inner.table.build_monomial(part.monomial), len(parts) == 1)
        elif value is None:
            pieces = split_linear_terms(inner, part.get_dependent_factor(inner), inner.bit)
            is_sole_term = len(parts) == len(pieces) == 1
            value = sum(
                (
                    p.constant * _build_unevaluated_sum(inner, p.get_dependent_factor(inner), is_sole_term)
                    for p in pieces
                ),
                inner.table.zero,
            )
        result = result + part.constant * value
    return result


def _sum_kronecker_delta(inner: Scope, part: LinearTerm) -> Form | None:
    """Return the sum of `part` if it is 0 at all but one index, otherwise `None`."""
    assert inner.parent
    table, (low, high) = inner.table, inner.endpoints
    tests = [table.atoms[generator].args[0] for generator in table.filter_by_kind(part.monomial, "delta")]
    markers = table.filter_by_kind(part.exponent.generators, "marker")
    tests += [part.exponent.differentiate(marker) for marker in markers if table.atoms[marker].label == "zero-power"]
    for test in tests:
        coefficient = test.differentiate(inner.generator)
        if (
            not coefficient.as_constant()
            or table.get_dependencies(index := inner.variable - test / coefficient) & inner.bit
        ):
            continue
        assert low
        if any(
            difference and inner.parent.has_sign(difference, NEGATIVE)
            for difference in (index - low, high and high - index)
        ):
            return table.zero
        if is_integer(inner.parent, index) and _is_in_range(inner.parent, index, low, high):
            return substitute_bound_variable(inner.parent, part.get_dependent_factor(inner), inner.level, index)
    return None


def _build_unevaluated_sum(inner: Scope, body: Form, is_sole_term: bool) -> Form:
    """Return the sum of `body` as an atom.

    Boundary terms are peeled off, so that sums to n + 1 and to n share an atom.
    """
    assert inner.parent
    low, high = inner.endpoints
    assert low
    if high is None:
        return require_convergent(inner, ops.SUM, body, is_sole_term)
    # A recurrence would unfold the shifted term, and so undo the shift.
    if not inner.state.definitions and (shift := min(_find_index_offsets(inner, body), default=0)):
        name = f"#{inner.level}"
        shifted = substitute(to_expr(inner, body), {name: symbol(name) - shift})
        with backtrack_on_failure(inner.state.steps):
            return _reduce_range(
                inner.parent.with_mode(Mode.STRICT, {}), ops.SUM, shifted, name, low + shift, high + shift
            )
    extra = get_constant_term(high.num) if high.den is None and high.generators else 0
    before = int(not low.generators) - int(get_constant_term(low.num)) if low.cancel_factors().den is None else 0
    if (before or extra) and extra == int(extra) and max(abs(before), abs(extra)) <= MAX_PEELED_TERMS:
        outer, first, last = inner.parent.with_mode(Mode.STRICT, {}), low + before, high - extra
        with backtrack_on_failure(inner.state.steps):
            require_sign(outer, last - first + 1, NONNEGATIVE)
            term, name = to_expr(inner, body), f"#{inner.level}"
            peeled_terms = _sum_oriented_terms(outer, term, name, low, before) + _sum_oriented_terms(
                outer, term, name, last + 1, int(extra)
            )
            value = _reduce_range(outer, ops.SUM, term, name, first, last) + peeled_terms
            if (sign := inner.infer_sign(body)) & NONZERO != NONZERO:
                add_constraint(outer, value, sign)
            return value
    before = len(inner.table.atoms)
    atom = build_operator_atom(inner, ops.SUM, body)
    return (
        _unify_summation_orders(inner, body, atom)
        if inner.table.match_atom(atom) and atom.generators[0] >= before
        else atom
    )


def _find_index_offsets(inner: Scope, form: Form) -> Iterator[int]:
    """Yield c for each element x_(i + c) in `form`, where i is the bound variable."""
    for generator in inner.table.filter_dependent(form.generators, inner.bit):
        atom = inner.table.atoms[generator]
        for arg in atom.args:
            if atom.kind == "apply" and (offset := (arg - inner.variable).as_integer()) is not None:
                yield offset
            else:
                yield from _find_index_offsets(inner, arg)


def _unify_summation_orders(inner: Scope, body: Form, atom: Form) -> Form:
    """Equate the new double sum `atom` over a rectangle with the sum in the other order, and return its value."""
    table, state = inner.table, inner.state
    nested = table.filter_dependent(table.filter_by_kind(body.generators, ops.SUM), inner.bit)
    if len(nested) != 1 or "swap" in state.in_progress or body.den is not None or body.num.degrees()[nested[0]] > 1:
        return atom
    inner_sum = table.atoms[nested[0]]
    if inner_sum.label or table.get_dependencies(*inner_sum.args[2:]) & inner.bit:
        return atom
    outer = inner.get_ancestor(get_innermost_level(table.get_dependencies(atom)))
    term, variable, *endpoints = to_expr(inner, inner_sum.form).args
    own_endpoints = (to_expr(inner, endpoint) for endpoint in inner.endpoints if endpoint)
    other_order = node(
        ops.SUM,
        node(ops.SUM, term * to_expr(inner, body / inner_sum.form), symbol(f"#{inner.level}"), *own_endpoints),
        variable,
        *endpoints,
    )
    state.in_progress.add("swap")
    try:
        value = outer.with_mode(Mode.TRUSTED, {}).normalize(other_order)
    except RuleNotApplicable:
        return atom
    finally:
        state.in_progress.remove("swap")
    if atom.generators[0] not in value.generators:
        for level in range(outer.level, inner.level):
            inner.get_ancestor(level).substitutions[atom.generators[0]] = value
    return value


def _sum_oriented_terms(scope: Scope, term: Expr, name: str, start: Form, count: int) -> Form:
    if count >= 0:
        return _unroll_range(scope, ops.SUM, term, name, start, count)
    return -_unroll_range(scope, ops.SUM, term, name, start + count, -count)
