"""Side conditions: prove that an expression is defined, or record the condition under which it is."""

from __future__ import annotations

from functools import lru_cache

from bayes_sym.core import ops
from bayes_sym.core.expr import INFINITY, RELATIONS, Expr, call, get_rational_value, node, symbol
from bayes_sym.core.traversal import get_nodes, summarize_nodes
from bayes_sym.kernel.context.case_splits import request_case_split
from bayes_sym.kernel.context.constraints import add_constraint, add_integer_constraint, is_integer
from bayes_sym.kernel.context.scope import Mode, Scope, UndefinedExpression
from bayes_sym.kernel.context.zero_sets import has_negligible_zeros
from bayes_sym.kernel.errors import RuleNotApplicable
from bayes_sym.kernel.normal_form.atoms import ARBITRARY, BOUND
from bayes_sym.kernel.normal_form.conversion import (
    format_expr,
    format_form,
    rename_bound_variables,
    to_checked_expr,
    to_display_expr,
    to_expr,
)
from bayes_sym.kernel.normal_form.forms import Form
from bayes_sym.kernel.normal_form.polynomials import factor_polynomial
from bayes_sym.kernel.order.signs import NONZERO, RELATION_OF

# Stands for a domain condition that has no closed statement, such as one on the variable of an integral.
UNSTATED_CONDITION = node(ops.EQ, 0, 0)
DISCONTINUOUS_FUNCTIONS = frozenset(("floor", "ceil", "sign", "indicator", "cases"))


def require_sign(scope: Scope, form: Form, required_sign: int) -> None:
    """Ensure that `form` has `required_sign`: prove it, record it as a condition, or raise `RuleNotApplicable`."""
    if scope.mode is Mode.TRUSTED:
        add_constraint(scope, form, required_sign)
        return
    sign = scope.infer_sign(form, required_sign)
    if not sign & ~required_sign:
        scope.record_step("side-condition", (RELATION_OF[required_sign], form, scope.table.zero))
    elif not sign & required_sign:
        message = f"{_format_condition(scope, form, required_sign)} is needed, and is false"
        raise UndefinedExpression(message, scope.mode, required_sign == NONZERO)
    elif _can_assume_defined(scope, form):
        _record_condition(scope, form, required_sign, scope.state.domain_conditions)
    elif required_sign == NONZERO and _can_exclude_zeros(scope, form):
        _record_condition(scope, form, required_sign, scope.state.side_conditions)
    else:
        request_case_split(scope, form)
        raise RuleNotApplicable(f"could not show that {_format_condition(scope, form, required_sign)}")


def _format_condition(scope: Scope, form: Form, sign: int) -> str:
    return format_expr(node(RELATION_OF[sign], to_display_expr(scope, form), 0))


def _can_exclude_zeros(scope: Scope, denominator: Form) -> bool:
    """Return whether the zeros of `denominator` are isolated points of the claim, or a null set of an integral."""
    dependencies = scope.table.get_dependencies(denominator)
    if scope.mode is Mode.STRICT:
        return False
    if not dependencies & BOUND:
        return scope.state.allows_isolated_points and has_negligible_zeros(scope, denominator)
    if scope.binder != ops.INTEGRAL or not dependencies & scope.bit or dependencies & (ARBITRARY | BOUND & ~scope.bit):
        return False
    # A factor that is constant in the variable would vanish on the whole range, so it needs its own condition.
    factors = [Form(poly) for poly, _ in factor_polynomial(denominator.cancel_factors().num)[1]]
    for factor in factors:
        if not scope.table.get_dependencies(factor) & scope.bit:
            require_sign(scope, factor, NONZERO)
    return all(has_negligible_zeros(scope, factor, scope.bit) for factor in factors)


def extends_to_isolated_points(claim: Expr) -> bool:
    """Return whether `claim` is an equation or weak inequality without jumps, which extends by continuity."""
    sides = claim.args if claim.op in RELATIONS else (claim,)
    return claim.op not in (ops.LT, ops.GT, ops.NE, ops.INTEGER) and not any(map(_may_jump, sides))


@lru_cache(maxsize=256)
def _may_jump(expr: Expr) -> bool:
    """Return whether `expr` has a discontinuous function or a power of 0."""
    summary = summarize_nodes(expr)
    if ops.POW not in summary.operators and summary.names.isdisjoint(DISCONTINUOUS_FUNCTIONS):
        return False
    for part in get_nodes(expr):
        if part.op is ops.POW:
            if part.args[0].op is not ops.SYMBOL and get_rational_value(part.args[0]) == 0:
                return True
        elif part.op is ops.CALL and part.name in DISCONTINUOUS_FUNCTIONS:
            return True
    return False


def _can_assume_defined(scope: Scope, *forms: Form) -> bool:
    """Return whether conditions on `forms` follow from the left side being defined.

    Every term of a defined sum is defined; an integrand or the body of a limit need not be defined at every point.
    """
    if scope.mode is Mode.TRUSTED:
        return True
    return scope.mode is Mode.ASSUMED and scope.has_only_sum_binders(scope.table.get_dependencies(*forms))


def _record_condition(scope: Scope, form: Form, required_sign: int, conditions: list[Expr]) -> None:
    """Assume that `form` has `required_sign` in each scope where it is meaningful, and append that to `conditions`."""
    condition = node(RELATION_OF[required_sign], to_checked_expr(scope, form), 0)
    rule = "domain-condition" if conditions is scope.state.domain_conditions else "exclude-zeros"
    scope.record_step(rule, (condition.op, form, scope.table.zero))
    dependencies = scope.table.get_dependencies(form)
    current: Scope | None = scope
    while current:
        add_constraint(current, form, required_sign)
        if dependencies & current.bit and current.level:
            break
        current = current.parent
    if scope.has_only_sum_binders(dependencies) and (quantified := _quantify_condition(scope, condition, dependencies)):
        conditions.append(quantified)
        if quantified.op is ops.FORALL:
            scope.state.universals.append(quantified)
    elif conditions is scope.state.domain_conditions:
        conditions.append(UNSTATED_CONDITION)


def _quantify_condition(scope: Scope, condition: Expr, dependencies: int) -> Expr | None:
    """Quantify `condition` over the summation indices in `dependencies`; return `None` for any other binder."""
    variables, restrictions = [], []
    for level in range(scope.level, 0, -1):
        outer = scope.get_ancestor(level)
        if dependencies & outer.bit:
            low, high = outer.endpoints
            if outer.binder != ops.SUM or low is None:
                return None
            variable = symbol(f"#{level}")
            variables.append(variable)
            restrictions += [node(ops.INTEGER, variable), node(ops.GE, variable, to_expr(scope, low))]
            restrictions += [node(ops.LE, variable, to_expr(scope, high))] if high else []
            dependencies |= scope.table.get_dependencies(low, high or low)
    return (
        rename_bound_variables(node(ops.FORALL, condition, node(ops.TUPLE, *variables), *restrictions))
        if variables
        else rename_bound_variables(condition)
    )


def assume_defined(scope: Scope, atom: Form, conditions: list[Expr]) -> None:
    """Mark `atom` as defined and append |atom| < ∞ to `conditions`, for a domain that is no sign condition."""
    if scope.mode is not Mode.TRUSTED:
        finite = node(ops.LT, call("abs", to_checked_expr(scope, atom)), INFINITY)
        conditions.append(_quantify_condition(scope, finite, scope.table.get_dependencies(atom)) or UNSTATED_CONDITION)
    scope.defined_atoms.update(atom.generators)


def require_defined(scope: Scope, atom: Form) -> None:
    if not scope.defined_atoms.issuperset(atom.generators):
        if not _can_assume_defined(scope, atom):
            raise RuleNotApplicable(f"could not show that {format_form(scope, atom)} is defined")
        assume_defined(scope, atom, scope.state.domain_conditions)


def require_integer(scope: Scope, form: Form) -> None:
    if is_integer(scope, form):
        return
    if form.as_constant() is not None:
        raise UndefinedExpression(f"{format_form(scope, form)} is not an integer", scope.mode, False)
    if not (_can_assume_defined(scope, form) and (scope.is_free(form) or scope.mode is Mode.TRUSTED)):
        raise RuleNotApplicable(f"could not show that {format_form(scope, form)} is an integer")
    add_integer_constraint(scope, form)
    if scope.mode is Mode.ASSUMED:
        scope.state.domain_conditions.append(node(ops.INTEGER, rename_bound_variables(to_checked_expr(scope, form))))
