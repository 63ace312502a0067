"""Linearity of expectation. Symbols that are not declared random are constants."""

from __future__ import annotations

from bayes_sym.core import ops
from bayes_sym.core.expr import call, node
from bayes_sym.core.substitution import create_fresh_symbol, substitute
from bayes_sym.kernel.context.scope import Mode, Scope
from bayes_sym.kernel.normal_form.atoms import RANDOM
from bayes_sym.kernel.normal_form.collection import intern_atom
from bayes_sym.kernel.normal_form.conversion import to_expr
from bayes_sym.kernel.normal_form.forms import Form
from bayes_sym.kernel.normal_form.linear_terms import split_linear_terms
from bayes_sym.kernel.theories import Theory


def _normalize_expectation(scope: Scope, form: Form) -> Form:
    """Return E[form] as a linear combination of `E` atoms."""
    scope.use_lemma("expectation")
    scope.record_step("expectation")
    total = scope.table.zero
    for part in split_linear_terms(scope, form, RANDOM):
        total = total + part.constant * _normalize_term_expectation(
            scope, part.get_dependent_factor(scope), part.monomial
        )
    return total


def _normalize_term_expectation(scope: Scope, term: Form, monomial: dict[int, int]) -> Form:
    table = scope.table
    if not table.get_dependencies(term) & RANDOM:
        return term
    for generator in table.filter_by_kind(monomial, ops.SUM):
        atom = table.atoms[generator]
        if atom.label == "" and not table.get_dependencies(*atom.args[2:]) & RANDOM:
            body, variable, low, high = to_expr(scope, atom.form).args
            remainder = to_expr(scope, term / atom.form)
            index = create_fresh_symbol("i", body, remainder)
            mean = call("E", substitute(body, {variable.name: index}) * remainder)
            return scope.with_mode(Mode.TRUSTED, {}).normalize(node(ops.SUM, mean, index, low, high))
    return intern_atom(scope, "E", term, dependencies=table.get_dependencies(term) & ~RANDOM)


def _normalize_covariance(scope: Scope, first: Form, second: Form) -> Form:
    product_of_means = _normalize_expectation(scope, first) * _normalize_expectation(scope, second)
    return _normalize_expectation(scope, first * second) - product_of_means


def _normalize_variance(scope: Scope, form: Form) -> Form:
    return _normalize_covariance(scope, form, form)


THEORY = Theory(functions={"E": _normalize_expectation, "Var": _normalize_variance, "Cov": _normalize_covariance})
