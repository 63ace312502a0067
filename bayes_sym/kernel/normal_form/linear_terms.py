"""Decomposition of a form into terms with constant coefficients, as linear operators need it."""

from __future__ import annotations

from typing import NamedTuple

from bayes_sym.kernel.context.constraints import is_integer
from bayes_sym.kernel.context.scope import Scope
from bayes_sym.kernel.normal_form.collection import build_exponential, canonicalize, collect_terms
from bayes_sym.kernel.normal_form.forms import Form, group_by_monomial
from bayes_sym.kernel.normal_form.polynomials import Poly, factor_polynomial, get_generators


class LinearTerm(NamedTuple):
    """The term `constant · poly · monomial / den · e^exponent`.

    Only `poly` may mix the variable with factors that are independent of it.
    """

    constant: Form
    poly: Form
    monomial: dict[int, int]
    den: Form
    exponent: Form

    def get_dependent_factor(self, scope: Scope) -> Form:
        """Return the term without `constant`."""
        power = build_exponential(scope, self.exponent)
        return self.poly * scope.table.build_monomial(self.monomial) / self.den * power


def split_linear_terms(scope: Scope, form: Form, bit: int, keep: int = -1) -> list[LinearTerm]:
    """Split `form` into terms whose `constant` has no dependency in `bit`.

    Powers of the generator `keep` stay together in `poly`.
    """
    table, parts = scope.table, []
    for coefficient, exponent in collect_terms(scope, canonicalize(scope, form)):
        free, dependent = _split_exponent(scope, exponent, bit)
        free_den, den = _split_factors(scope, coefficient.cancel_factors().den, bit)
        constant = build_exponential(scope, free) / free_den
        generators = [
            generator
            for generator in table.filter_dependent(coefficient.numerator_generators, bit)
            if generator != keep
        ]
        for degrees, poly in group_by_monomial(coefficient.num, generators):
            if keep >= 0 and keep in get_generators(poly):
                parts.append(LinearTerm(constant, Form(poly), degrees, den, dependent))
            else:
                parts.append(LinearTerm(constant * Form(poly), table.one, degrees, den, dependent))
    return parts


def _split_factors(scope: Scope, poly: Poly | None, bit: int) -> tuple[Form, Form]:
    table = scope.table
    if poly is None or not table.get_dependencies(Form(poly)) & bit:
        return table.one if poly is None else Form(poly), table.one
    dependent = table.one
    for factor, multiplicity in factor_polynomial(poly)[1]:
        if table.get_dependencies(Form(factor)) & bit:
            dependent = dependent * Form(factor) ** multiplicity
    return Form(poly / dependent.num), dependent


def _split_exponent(scope: Scope, exponent: Form, bit: int) -> tuple[Form, Form]:
    table = scope.table
    if not table.get_dependencies(exponent) & bit:
        return exponent, table.zero
    free_den, den = _split_factors(scope, exponent.den, bit)
    quotient = exponent.num // den.num
    free = Form(quotient.subs(dict.fromkeys(table.filter_dependent(get_generators(quotient), bit), 0))) / free_den
    for marker in table.filter_by_kind(free.generators, "marker"):
        weight, total_weight = free.differentiate(marker), exponent.differentiate(marker)
        # 0^(n-k) is not 0^n · 0^(-k), and (-1)^a needs an integer.
        is_separable = table.atoms[marker].label == "parity" and is_integer(scope, weight)
        if table.get_dependencies(total_weight) & bit and not is_separable:
            free = free - weight * table.atoms[marker].form
    return free, exponent - free
