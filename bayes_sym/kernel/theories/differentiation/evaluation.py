"""The normal form of a derivative."""

from __future__ import annotations

from bayes_sym.core import ops
from bayes_sym.core.expr import Expr, number, symbol
from bayes_sym.core.functions import MOMENTS
from bayes_sym.core.substitution import create_fresh_symbol, substitute
from bayes_sym.core.traversal import walk
from bayes_sym.kernel.context.constraints import add_constraint
from bayes_sym.kernel.context.quantifiers import instantiate_universals
from bayes_sym.kernel.context.ranges import get_infinity_sign
from bayes_sym.kernel.context.scope import Mode, Scope
from bayes_sym.kernel.errors import RuleNotApplicable
from bayes_sym.kernel.normal_form.atoms import RANDOM
from bayes_sym.kernel.normal_form.conversion import to_expr
from bayes_sym.kernel.normal_form.forms import Form
from bayes_sym.kernel.order.signs import ZERO
from bayes_sym.kernel.theories.differentiation.elements import perturb_element
from bayes_sym.kernel.theories.differentiation.rules import differentiate


def normalize_derivative(scope: Scope, expr: Expr) -> Form:
    """Return the normal form of the DERIVATIVE node `expr`."""
    body, variable = expr.args
    if variable.op is ops.INDEX and not scope.state.definitions:
        return _differentiate_by_elements(scope, expr)
    if variable.op is not ops.SYMBOL:
        raise RuleNotApplicable("the kernel differentiates only with respect to a symbol")
    scope.use_lemma("differentiation")
    scope.normalize(body)
    result_scope = scope.with_mode(Mode.GENERIC) if scope.mode is Mode.ASSUMED else scope
    if any(_requires_evaluation(scope, part) for part in walk(body)):
        neighborhood = _enter_neighborhood(result_scope, variable)
        body = to_expr(neighborhood, neighborhood.with_binding(variable.name, neighborhood.variable).normalize(body))
        variable = symbol(f"#{neighborhood.level}")
        result_scope = result_scope.with_mode(
            result_scope.mode, {variable.name: neighborhood.endpoints[0] or scope.table.zero}
        )
    return result_scope.normalize(differentiate(body, variable))


def _differentiate_by_elements(scope: Scope, expr: Expr) -> Form:
    """Return the normal form of nested derivatives by elements of sequences."""

    def expand_derivatives(part: Expr) -> Expr:
        part = part.with_args(map(expand_derivatives, part.args)) if part.args else part
        if part.op is not ops.DERIVATIVE:
            return part
        body, variable = part.args
        if variable.op is ops.SYMBOL:
            return differentiate(body, variable)
        step = create_fresh_symbol("h", expr)
        return substitute(differentiate(perturb_element(body, variable, step), step), {step.name: number(0)})

    scope.use_lemma("differentiation")
    scope.normalize(expr.args[0])
    return scope.with_mode(Mode.GENERIC if scope.mode is Mode.ASSUMED else scope.mode).normalize(
        expand_derivatives(expr)
    )


def _requires_evaluation(scope: Scope, part: Expr) -> bool:
    """Return whether `part` must be normalized before it can be differentiated."""
    if part.op is ops.APPLY:
        return any(assumption.args[0].args[0].name == part.name for assumption in scope.state.definitions)
    is_infinite = part.op is ops.SUM and bool(get_infinity_sign(part.args[3]))
    is_lazy_call = part.op is ops.CALL and (part.name in MOMENTS or part.name == "cases")
    return is_infinite or is_lazy_call or part.op in (ops.INTEGRAL, ops.LIMIT)


def _enter_neighborhood(scope: Scope, variable: Expr) -> Scope:
    """Return a scope whose bound variable is close to `variable`; only strict polynomial inequalities are inherited."""
    table, center = scope.table, scope.resolve_symbol(variable.name)
    neighborhood = scope.enter_binder(ops.DERIVATIVE, center, center)
    atom = table.match_atom(center)
    if atom and atom.kind == "symbol":
        for poly, constraint_sign, generators, _ in scope.constraints:
            if table.filter_dependent(generators, RANDOM):
                continue  # X > a does not extend to one neighborhood of a for all outcomes
            if (
                not constraint_sign & ZERO
                and table.filter_dependent(generators, atom.dependencies) == center.generators
            ):
                add_constraint(
                    neighborhood, Form(poly).substitute(center.generators[0], neighborhood.variable), constraint_sign
                )
    instantiate_universals(neighborhood, neighborhood.variable, is_bound_variable=True)
    return neighborhood


def differentiate_form(inner: Scope, form: Form) -> Form:
    """Return the derivative of `form` in the bound variable of `inner`."""
    variable = symbol(f"#{inner.level}")
    return inner.with_mode(Mode.STRICT, {}).normalize(differentiate(to_expr(inner, form), variable))
