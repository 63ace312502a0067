"""Normalization of an expression, meeting each side condition and dispatching to the theories."""

from __future__ import annotations

from operator import attrgetter

from bayes_sym.core import ops
from bayes_sym.core.expr import ONE, E, Expr, call, node, symbol
from bayes_sym.core.functions import MOMENTS
from bayes_sym.core.substitution import create_fresh_symbol
from bayes_sym.core.traversal import get_free_symbols
from bayes_sym.kernel.context.quantifiers import instantiate_universals, unfold_definition
from bayes_sym.kernel.context.scope import Mode, Scope
from bayes_sym.kernel.context.side_conditions import require_sign
from bayes_sym.kernel.errors import RuleNotApplicable
from bayes_sym.kernel.normal_form.atoms import ARBITRARY, BOUND, RANDOM, get_constant_form, get_innermost_level
from bayes_sym.kernel.normal_form.collection import intern_atom
from bayes_sym.kernel.normal_form.conversion import format_expr
from bayes_sym.kernel.normal_form.exponentials import normalize_exp
from bayes_sym.kernel.normal_form.forms import Form
from bayes_sym.kernel.normal_form.powers import normalize_indicator, normalize_power
from bayes_sym.kernel.normal_form.recurrences import evaluate_formula
from bayes_sym.kernel.order.signs import NONZERO, SIGN_OF
from bayes_sym.kernel.theories import find_theory
from bayes_sym.kernel.theories.definitions import DEFINITIONS
from bayes_sym.runtime.timeouts import checkpoint

# With a positive integer literal as the second argument, these have no side condition.
_OPS_WITH_TOTAL_CASE = frozenset((ops.DIV, ops.POW))
_get_name = attrgetter("name")


def normalize(scope: Scope, expr: Expr) -> Form:
    """Return the normal form of `expr`, or raise `RuleNotApplicable`."""
    op = expr.op
    if op is ops.SYMBOL:
        return scope.resolve_symbol(expr.name)
    if op is ops.NUMBER:
        return get_constant_form(scope.table.size, expr.p, expr.q)
    args = expr.args
    if op is ops.MUL:
        return _normalize_product(scope, args)
    if op is ops.ADD:
        total = normalize(scope, args[0])
        for term in args[1:]:
            total = total - normalize(scope, term.args[0]) if term.op is ops.NEG else total + normalize(scope, term)
        return total
    if op is ops.NEG:
        return -normalize(scope, args[0])
    if op in _OPS_WITH_TOTAL_CASE and args[1].op is ops.NUMBER and args[1].q == 1 and args[1].p and args[0] != E:
        checkpoint()
        operand = normalize(scope, args[0])
        return operand / args[1].p if op is ops.DIV else operand ** args[1].p
    if scope.env or scope.level or scope.mode is Mode.TRUSTED:
        return _normalize_partial_operation(scope, expr)
    cache = scope.state.left_forms
    if (form := cache.get(expr)) is None:
        form = _normalize_partial_operation(scope, expr)
        if scope.mode is Mode.ASSUMED:
            cache[expr] = form
    return form


def _normalize_partial_operation(scope: Scope, expr: Expr) -> Form:
    """Normalize a node other than a polynomial operation, which may have side conditions."""
    checkpoint()
    op, args = expr.op, expr.args
    if op is ops.DIV:
        numerator, denominator = normalize(scope, args[0]), normalize(scope, args[1])
        require_sign(scope, denominator, NONZERO)
        return numerator / denominator
    if op is ops.POW:
        if args[0] == E:
            return normalize_exp(scope, normalize(scope, args[1]))
        return normalize_power(scope, normalize(scope, args[0]), normalize(scope, args[1]))
    if op is ops.CALL:
        return _normalize_call(scope, expr)
    if op in (ops.INDEX, ops.APPLY):
        return _normalize_application(scope, expr)
    if op is ops.CONSTANT and expr.name != "inf":
        return intern_atom(scope, "pi") if expr.name == "pi" else normalize_exp(scope, scope.table.one)
    if op is ops.MEAN:
        count = args[0]
        if scope.level and count.op is ops.SYMBOL and count.name not in scope.env and count.name[0] != "#":
            return normalize(scope.get_ancestor(0).with_mode(scope.mode, {}), expr)  # where it may be cached
        index = create_fresh_symbol("i", expr)
        return normalize(scope, node(ops.SUM, Expr(ops.INDEX, (index,), expr.name), index, ONE, args[0]) / args[0])
    if op is ops.CONSTANT:
        raise RuleNotApplicable("infinity is not a number")
    if op in (ops.SUM, ops.PRODUCT, ops.INTEGRAL, ops.LIMIT):
        return _normalize_binder(scope, expr)
    return _apply_operator_rule(scope, expr)


def _apply_operator_rule(scope: Scope, expr: Expr) -> Form:
    """Normalize `expr` by the rule that a theory has registered for its operator."""
    if not (rule := find_theory(expr.op).operators.get(expr.op)):
        raise RuleNotApplicable(f"the kernel has no rule for the operator `{expr.op}`")
    form = rule(scope, expr)
    scope.record_step(expr.op, (ops.EQ, expr, form))
    return form


def _normalize_call(scope: Scope, expr: Expr) -> Form:
    if expr.name in MOMENTS and (scope.env or scope.level):
        _reject_random_bindings(scope, expr)
    if rule := find_theory(expr.name).lazy_functions.get(expr.name):
        return rule(scope, expr)
    if expr.name != "indicator":
        return apply_function(scope, expr.name, [normalize(scope, argument) for argument in expr.args])
    relation = expr.args[0]
    if relation.op is ops.AND:
        return _normalize_product(scope, tuple(call("indicator", conjunct) for conjunct in relation.args))
    if relation.op not in SIGN_OF:
        raise RuleNotApplicable("the argument of an indicator must be a comparison")
    left, right = (normalize(scope, side) for side in relation.args)
    return normalize_indicator(scope, left - right, SIGN_OF[relation.op])


def _reject_random_bindings(scope: Scope, moment: Expr) -> None:
    """Raise `RuleNotApplicable` if a bound variable of `moment` has a random value or a random range.

    The variable is a constant under the expectation, so a binding such as t = X or t < X must not be used there.
    """
    get_dependencies, names = scope.table.get_dependencies, get_free_symbols(moment)
    values = [scope.env[name] for name in names if name in scope.env]
    if get_dependencies(*map(scope.resolve_symbol, sorted(names))) & BOUND:
        ancestors = (scope.get_ancestor(level) for level in range(1, scope.level + 1))
        values += [endpoint for ancestor in ancestors for endpoint in ancestor.endpoints if endpoint]
    if shadowed_names := names & scope.table.random_names & scope.env.keys():
        raise RuleNotApplicable(f"{min(shadowed_names)} is both a random variable and a bound variable")
    if get_dependencies(*values) & RANDOM:
        raise RuleNotApplicable(f"a variable of {format_expr(moment)} is bound to a random value or range")


def apply_function(scope: Scope, name: str, args: list[Form]) -> Form:
    """Return the normal form of the function `name` at `args`, by its definition or by the rule of its theory."""
    if name in DEFINITIONS:
        return evaluate_formula(scope, DEFINITIONS[name], *args)
    if not (rule := find_theory(name).functions.get(name)):
        raise RuleNotApplicable(f"the kernel has no rule for the function {name}")
    return rule(scope, *args)


def _normalize_product(scope: Scope, factors: tuple[Expr, ...]) -> Form:
    total = one = scope.table.one
    if "indicator" in map(_get_name, factors):
        # Where an indicator is 0 the other factors need not be defined, so they yield no domain condition.
        for factor in factors:
            if factor.name == "indicator":
                total = total * normalize(scope, factor)
        if total.num.is_zero():
            return total
        factors = tuple(factor for factor in factors if factor.name != "indicator")
        scope = scope if total.as_constant() is not None else scope.with_mode(Mode.STRICT)
    for factor in factors:
        total = normalize(scope, factor) if total is one else total * normalize(scope, factor)
    return total


def _normalize_application(scope: Scope, expr: Expr) -> Form:
    """Return the defined value of the sequence element or function application `expr`, or else an atom for it."""
    if scope.state.definitions and (value := unfold_definition(scope, expr)) is not None:
        return value
    operands: list[Form] = []

    def extract_operands(part: Expr) -> Expr:
        if part.op in (ops.BAR, ops.DOTS, ops.AND, ops.TUPLE) or part.op in SIGN_OF:
            return part.with_args(map(extract_operands, part.args))
        operands.append(normalize(scope, part))
        return symbol(f"@{len(operands)}")

    label = expr.with_args(map(extract_operands, expr.args))
    if scope.env and any(arg.op is ops.DOTS for arg in expr.args):
        # f(x_1, ..., x_n) depends on elements that are not among its operands.
        raise RuleNotApplicable("an argument list with an ellipsis occurs inside an operator")
    for operand in operands:
        instantiate_universals(scope, operand)
    table = scope.table
    dependencies = table.get_dependencies(*operands) | ARBITRARY | RANDOM * (expr.name in table.random_names)
    if expr.name in scope.state.varied_names:  # a function or sequence that is itself being varied
        dependencies |= table.atoms[table.intern_symbol(expr.name)].dependencies
    return intern_atom(scope, "apply", *operands, label=label, dependencies=dependencies)


def _normalize_binder(scope: Scope, expr: Expr) -> Form:
    if scope.env or scope.level:
        names = get_free_symbols(expr)
        is_closed = names.isdisjoint(scope.env)
        scope = scope.get_ancestor(get_innermost_level(scope.table.get_dependencies(*map(scope.resolve_symbol, names))))
    else:
        is_closed = True
    if is_closed and (assumed_value := scope.state.rewrites.pop(expr, None)) is not None:
        try:
            return normalize(scope.with_mode(Mode.TRUSTED, {}), assumed_value)
        finally:
            scope.state.rewrites[expr] = assumed_value
    if expr.args[1].op is not ops.SYMBOL:
        raise RuleNotApplicable("an operator needs one variable")
    return _apply_operator_rule(scope, expr)
