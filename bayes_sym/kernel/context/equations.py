"""Equations as assumptions: each eliminates one generator where it can be solved for one."""

from __future__ import annotations

from bayes_sym.core import ops
from bayes_sym.kernel.context.constraints import add_constraint, add_integer_constraint, is_integer
from bayes_sym.kernel.context.scope import Scope
from bayes_sym.kernel.normal_form.atoms import BOUND
from bayes_sym.kernel.normal_form.collection import canonicalize
from bayes_sym.kernel.normal_form.exponentials import normalize_exp, normalize_log_abs
from bayes_sym.kernel.normal_form.forms import Form
from bayes_sym.kernel.normal_form.polynomials import factor_polynomial
from bayes_sym.kernel.order.atom_signs import infer_generator_sign
from bayes_sym.kernel.order.direct import infer_direct_sign
from bayes_sym.kernel.order.signs import ANY, NONZERO, POSITIVE, ZERO


def add_equation(scope: Scope, left: Form, right: Form) -> None:
    """Assume `left = right`.

    Eliminate `left` if it is an atom, otherwise the newest generator that can be solved for; if there is none, add a
    constraint.
    """
    table = scope.table
    poly = canonicalize(scope, left - right).cancel_factors().num
    if poly.is_constant():
        return
    vanishing_factors = [factor for factor, _ in factor_polynomial(poly)[1]]
    if len(vanishing_factors) > 1:
        vanishing_factors = [factor for factor in vanishing_factors if infer_direct_sign(scope, factor) & ZERO]
    equation = Form(vanishing_factors[0] if len(vanishing_factors) == 1 else poly)
    preferred = left.generators if table.match_atom(left) else []

    def get_priority(generator: int) -> tuple[bool, bool, bool, bool, int]:
        kind = table.atoms[generator].kind
        is_opaque = kind in ("apply", ops.SUM, ops.INTEGRAL, ops.PRODUCT, "E")
        return generator in preferred, is_opaque, kind == "symbol", generator not in scope.integers, generator

    for generator in sorted(equation.generators, key=get_priority, reverse=True):
        if (value := _solve_for_generator(scope, equation, generator)) is not None:
            _eliminate_generator(scope, generator, value)
            return
    add_constraint(scope, equation, ZERO)


def _solve_for_generator(scope: Scope, equation: Form, generator: int) -> Form | None:
    atom = scope.table.atoms[generator]
    others = scope.table.get_dependencies(*(scope.table.atoms[g].form for g in equation.generators if g != generator))
    if atom.kind == "symbol" and (atom.dependencies & (BOUND | others) or atom.label in scope.state.varied_names):
        return None
    if atom.kind == "pi" or others & BOUND & ~atom.dependencies:
        return None
    parts = equation.get_coefficients(generator)
    if not scope.has_sign(parts[-1], NONZERO):
        return None
    if len(parts) == 2:
        return -parts[0] / parts[1]
    if len(parts) == 3 and parts[1].num.is_zero() and scope.has_sign(atom.form, POSITIVE):
        return normalize_exp(scope, normalize_log_abs(scope, parts[0] / parts[2]) / 2)
    return None


def _eliminate_generator(scope: Scope, generator: int, value: Form) -> None:
    own_sign = infer_generator_sign(scope, generator)
    for other, previous_value in scope.substitutions.items():
        if generator in previous_value.generators:
            scope.substitutions[other] = previous_value.substitute(generator, value)
    scope.substitutions[generator] = value
    stale = [constraint for constraint in scope.constraints if generator in constraint.generators]
    scope.constraints[:] = [constraint for constraint in scope.constraints if generator not in constraint.generators]
    scope.cache.clear()
    if generator in scope.integers and not is_integer(scope, value):
        add_integer_constraint(scope, value)
    for poly, sign, _, _ in stale:
        add_constraint(scope, Form(poly).substitute(generator, value), sign)
    if own_sign != ANY:
        add_constraint(scope, value, own_sign)
