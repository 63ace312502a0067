"""Finite products with symbolic bounds."""

from __future__ import annotations

from collections.abc import Callable

from bayes_sym.core import ops
from bayes_sym.core.expr import Expr, symbol
from bayes_sym.kernel.context.case_splits import request_case_split
from bayes_sym.kernel.context.constraints import add_constraint
from bayes_sym.kernel.context.scope import Mode, Scope
from bayes_sym.kernel.normal_form.collection import canonicalize
from bayes_sym.kernel.normal_form.exponentials import normalize_exp, normalize_log_abs
from bayes_sym.kernel.normal_form.forms import Form, factor_form
from bayes_sym.kernel.normal_form.powers import normalize_power
from bayes_sym.kernel.normal_form.recurrences import evaluate_formula
from bayes_sym.kernel.order.signs import NEGATIVE, NONZERO, POSITIVE
from bayes_sym.kernel.theories.operators import build_operator_atom


def multiply_over_range(inner: Scope, term: Form, sum_over_range: Callable[[Scope, Form], Form]) -> Form:
    """Return the product of `term` over the range of `inner`.

    A constant factor gives a power, and a factor of known sign the exponential of a sum of logarithms.
    """
    assert inner.parent
    table, (low, high) = inner.table, inner.endpoints
    assert low and high
    outer, count = inner.parent.with_mode(Mode.STRICT), high - low + 1
    content, factors = factor_form(canonicalize(inner, term))
    constant, result, logs = table.make_constant(content), table.one, table.zero
    for poly, multiplicity in factors:
        factor = Form(poly)
        atom, sign = table.match_atom(factor), inner.infer_sign(factor)
        if not table.get_dependencies(factor) & inner.bit:
            constant = constant * factor**multiplicity
        elif sign in (POSITIVE, NEGATIVE):
            constant = constant * (-1 if sign == NEGATIVE and multiplicity % 2 else 1)
            logs = logs + normalize_log_abs(inner, factor) * multiplicity
        elif atom and atom.kind in ("parity", "zero-power"):
            base = table.make_constant(-1 if atom.kind == "parity" else 0)
            result = (
                result
                * normalize_power(outer.with_mode(Mode.TRUSTED), base, sum_over_range(inner, atom.args[0]))
                ** multiplicity
            )
        else:
            request_case_split(inner, factor)
            unevaluated = _match_falling_factorial(inner, factor) or build_operator_atom(inner, ops.PRODUCT, factor)
            if multiplicity < 0:
                add_constraint(outer, unevaluated, NONZERO)
            result = result * unevaluated**multiplicity
    return (
        result
        * normalize_power(outer.with_mode(Mode.TRUSTED), constant, count)
        * normalize_exp(outer, sum_over_range(inner, logs))
    )


def _match_falling_factorial(inner: Scope, factor: Form) -> Form | None:
    """Return the product of a `factor` ±index + offset as a binomial coefficient times a factorial, or `None`."""
    assert inner.parent
    (low, high), coefficient = inner.endpoints, factor.differentiate(inner.generator).as_integer()
    assert low and high
    if (
        coefficient not in (1, -1)
        or inner.table.get_dependencies(offset := factor - inner.variable * coefficient) & inner.bit
    ):
        return None
    largest, x, y = offset + (high if coefficient == 1 else -low), symbol("x"), symbol("y")
    formula = Expr(ops.CALL, (x, y), "binomial") * Expr(ops.CALL, (y,), "factorial")
    return evaluate_formula(inner.parent.with_mode(Mode.STRICT), formula, largest, high - low + 1)
