"""The readable printer: a normal form as a sum of factored terms, with powers written as powers."""

from __future__ import annotations

from functools import partial

from flint import fmpq

from bayes_sym.core.expr import ONE, Expr, add, call, mul, number
from bayes_sym.kernel.context.ranges import enter_atom_range
from bayes_sym.kernel.context.scope import Scope
from bayes_sym.kernel.normal_form.atoms import OPERATOR_KINDS, Atom
from bayes_sym.kernel.normal_form.collection import build_exponential, canonicalize, collect_terms
from bayes_sym.kernel.normal_form.conversion import build_atom_expr, build_form_expr
from bayes_sym.kernel.normal_form.forms import Form, factor_form
from bayes_sym.kernel.order.signs import NEGATIVE, POSITIVE


def build_readable_expr(scope: Scope, form: Form) -> Expr:
    """Return an expression for `form` that may rely on the signs known in `scope`."""
    is_linear = form.den is None and form.num.total_degree() <= 1
    if form.num.is_zero() or (is_linear and not scope.table.filter_by_kind(form.generators, "exp")):
        return _build_expanded_expr(scope, form)
    terms = collect_terms(scope, canonicalize(scope, form))
    return add(*(_build_term_expr(scope, coefficient, exponent) for coefficient, exponent in terms))


def _build_expanded_expr(scope: Scope, form: Form) -> Expr:
    return build_form_expr(scope, form, partial(_build_readable_atom, scope))


def _build_readable_atom(scope: Scope, atom: Atom) -> Expr:
    if atom.kind == "log":
        return call("log", _build_abs_expr(scope, atom.args[0]))
    if atom.kind in OPERATOR_KINDS:
        body = build_readable_expr(enter_atom_range(scope, atom), atom.args[0])
        return build_atom_expr(atom, [body, *(_build_expanded_expr(scope, argument) for argument in atom.args[1:])])
    return build_atom_expr(atom, [build_readable_expr(scope, argument) for argument in atom.args])


def _build_abs_expr(scope: Scope, form: Form) -> Expr:
    sign = scope.infer_sign(form)
    if sign in (POSITIVE, NEGATIVE):
        return _build_expanded_expr(scope, form if sign == POSITIVE else -form)
    return call("abs", _build_expanded_expr(scope, form))


def _build_term_expr(scope: Scope, coefficient: Form, exponent: Form) -> Expr:
    """Return coefficient · e^exponent as a quotient of products of powers."""
    table = scope.table
    content, factors = factor_form(coefficient)
    powers = []
    for generator in table.filter_by_kind(exponent.generators, "log"):
        power, (base,) = exponent.differentiate(generator), table.atoms[generator].args
        if table.filter_by_kind(power.generators, "log"):
            continue
        exponent = exponent - power * table.atoms[generator].form
        sign = scope.infer_sign(base)
        for poly, multiplicity in factors if sign in (POSITIVE, NEGATIVE) else ():
            if poly == base.num:
                power = power + multiplicity
                content = -content if sign == NEGATIVE and multiplicity % 2 else content
                factors = [factor for factor in factors if factor[0] is not poly]
        powers.append((_build_abs_expr(scope, base), power))
    for poly, multiplicity in factors:
        is_negated = len(poly) > 1 and scope.infer_sign(Form(poly)) == NEGATIVE
        content = -content if is_negated and multiplicity % 2 else content
        powers.append(
            (_build_expanded_expr(scope, Form(-poly if is_negated else poly)), table.make_constant(multiplicity))
        )
    numerator, denominator = [number(abs(int(content.p)))], [number(int(content.q))]
    for base_expr, power in powers:
        is_reciprocal = all(value < 0 for value in power.cancel_factors().num.coeffs())
        power = -power if is_reciprocal else power
        is_square_root = power.as_constant() == fmpq(1, 2)
        factor_expr = call("sqrt", base_expr) if is_square_root else base_expr ** build_readable_expr(scope, power)
        (denominator if is_reciprocal else numerator).append(factor_expr)
    exponential = build_exponential(scope, exponent)
    numerator.append(ONE if exponential.as_constant() == 1 else _build_expanded_expr(scope, exponential))
    term = mul(*numerator) / mul(*denominator)
    return term if content > 0 else -term
