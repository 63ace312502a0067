"""The dispatch on the kind of a claim."""

from __future__ import annotations

from collections.abc import Mapping
from functools import partial

from bayes_sym.core import ops
from bayes_sym.core.expr import ONE, E, Expr, call, node, symbol
from bayes_sym.core.substitution import create_fresh_symbol, substitute
from bayes_sym.core.traversal import get_bound_variables, get_free_symbols
from bayes_sym.kernel.context.initial import LeftSide
from bayes_sym.kernel.context.ranges import get_infinity_sign
from bayes_sym.kernel.context.scope import Assumptions, Mode, Scope, backtrack_on_failure
from bayes_sym.kernel.context.side_conditions import extends_to_isolated_points, require_sign
from bayes_sym.kernel.errors import RuleNotApplicable
from bayes_sym.kernel.goals.attempt import ProofAttempt
from bayes_sym.kernel.goals.relations import check_relation, check_right_side
from bayes_sym.kernel.normal_form.conversion import format_expr
from bayes_sym.kernel.order.signs import NONZERO, SIGN_OF

_OPTIMUM_OPS = (ops.ARGMAX, ops.ARGMIN)


def prove_claim(attempt: ProofAttempt, claim: Expr, assumptions: Assumptions) -> None:
    """Prove `claim` under `assumptions`, recording lemmas and conditions in `attempt`, or raise `RuleNotApplicable`."""
    op, args = claim.op, claim.args
    if op == ops.AND:
        for conjunct in args:
            prove_claim(attempt, conjunct, assumptions)
    elif op == ops.FORALL:
        _prove_universal(attempt, claim, assumptions)
    elif op in (ops.PROPTO, ops.PLUS_CONST):
        _prove_up_to_constant(attempt, claim, assumptions)
    elif op == ops.EQ and (args[0].op in _OPTIMUM_OPS or args[1].op in _OPTIMUM_OPS):
        from bayes_sym.kernel.goals.optima import prove_optimum

        if remaining_claim := prove_optimum(attempt, claim, assumptions):
            prove_claim(attempt, remaining_claim, assumptions)
    elif op == ops.EQ and args[0].op in (ops.TUPLE, ops.INTERVAL, ops.DISTRIBUTION):
        _prove_componentwise(attempt, args[0], args[1], assumptions)
    elif op == ops.INTEGER or op in SIGN_OF:
        _prove_comparison(attempt, claim, assumptions)
    else:
        raise RuleNotApplicable(f"the kernel has no rule for a claim with the operator `{op}`")


def _prove_universal(attempt: ProofAttempt, claim: Expr, assumptions: Assumptions) -> None:
    """Prove the body of the FORALL `claim` for fresh variables that satisfy its restrictions."""
    context = (*assumptions, *(premise.claim for premise in attempt.premises))
    renaming: dict[str, Expr] = {}
    for variable in get_bound_variables(claim):
        is_unused = create_fresh_symbol(variable.name, *context).name == variable.name
        renaming[variable.name] = (
            symbol(variable.name)
            if is_unused
            else create_fresh_symbol(variable.name, claim, *context, *renaming.values())
        )
    condition_count = len(attempt.conditions)
    restrictions = tuple(substitute(restriction, renaming) for restriction in claim.args[2:])
    prove_claim(attempt, substitute(claim.args[0], renaming), assumptions + restrictions)
    fresh_names = {variable.name for variable in renaming.values()}
    if any(get_free_symbols(condition) & fresh_names for condition in attempt.conditions[condition_count:]):
        raise RuleNotApplicable("the statement is not defined at every value of its variables")


def _prove_componentwise(attempt: ProofAttempt, left: Expr, right: Expr, assumptions: Assumptions) -> None:
    if (left.op, left.name, len(left.args)) != (right.op, right.name, len(right.args)):
        raise RuleNotApplicable("the two sides have different types or lengths")
    for first, second in zip(left.args, right.args, strict=True):
        if not get_infinity_sign(first) or first != second:
            prove_claim(attempt, node(ops.EQ, first, second), assumptions)


def _prove_comparison(attempt: ProofAttempt, claim: Expr, assumptions: Assumptions) -> None:
    """Prove `claim` directly; for an inequality, fall back to tangent lines and then to an equality point."""
    attempt.antiderivatives += tuple(attempt.tactics.propose_antiderivatives(claim))
    step_count = len(attempt.steps)
    try:
        _prove_relation(attempt, claim, assumptions)
    except RuleNotApplicable:
        del attempt.steps[step_count:]
        if claim.op in (ops.EQ, ops.INTEGER):
            raise
        for replacements in attempt.tactics.propose_tangents(claim):
            with backtrack_on_failure(attempt.steps):
                rewritten = _apply_tangents(claim, replacements)
                attempt.record_step("tangent-line")
                return _prove_relation(attempt, rewritten, assumptions)
        if claim.op in (ops.LE, ops.GE):
            from bayes_sym.kernel.goals.monotonicity import prove_by_equality_point

            for variable, value in attempt.tactics.propose_equality_points(claim, assumptions):
                with backtrack_on_failure(attempt.steps):
                    return prove_by_equality_point(attempt, claim, assumptions, variable, value)
        raise


def _prove_relation(attempt: ProofAttempt, claim: Expr, assumptions: Assumptions) -> None:
    if claim.op is ops.INTEGER or get_infinity_sign(claim.args[1]):
        has_case = attempt.prove_by_cases(partial(check_relation, claim=claim), assumptions)
    else:
        left = LeftSide(claim.args[0], extends_to_isolated_points(claim))
        has_case = attempt.prove_by_cases(partial(check_right_side, claim=claim), assumptions, left=left)
    if not has_case:
        raise RuleNotApplicable("the left side is defined nowhere")


def get_tangent_forms(expr: Expr) -> list[Expr]:
    """Return the ways to write the logarithm or exponential `expr` as a tangent and the residual `gap` ≥ 0."""
    if expr.op is ops.CALL and expr.name == "log":
        u, scale = expr.args[0], call("log", expr.args[1]) if len(expr.args) > 1 else ONE
        return [(u - 1 - call("gap", u)) / scale, (1 - 1 / u + call("gap", 1 / u)) / scale]
    if (expr.op is ops.CALL and expr.name == "exp") or (expr.op is ops.POW and expr.args[0] == E):
        return [1 + expr.args[-1] + call("gap", expr)]
    return []


def _apply_tangents(expr: Expr, replacements: Mapping[Expr, Expr]) -> Expr:
    """Apply the untrusted `replacements` to `expr`, checking that each is one of `get_tangent_forms`."""
    if expr in replacements:
        if replacements[expr] not in get_tangent_forms(expr):
            raise RuleNotApplicable(f"the replacement for {format_expr(expr)} is not a tangent form")
        return replacements[expr]
    if not expr.args or expr.op is ops.DERIVATIVE:
        return expr
    return expr.with_args(_apply_tangents(argument, replacements) for argument in expr.args)


def _prove_up_to_constant(attempt: ProofAttempt, claim: Expr, assumptions: Assumptions) -> None:
    """Prove the PROPTO or PLUS_CONST `claim` with one proposed constant, which must serve in every case."""
    variables = {item.args[0] for item in assumptions if item.op is ops.VARIABLE}
    if not variables or any(variable.op is not ops.SYMBOL for variable in variables):
        raise RuleNotApplicable("name the variable with the assumption `as a function of ...`")
    names = {variable.name for variable in variables}
    attempt.varied_names |= names
    (left, right), is_proportion = claim.args, claim.op is ops.PROPTO
    constant = attempt.tactics.propose_constant(attempt, claim, assumptions, names)
    if constant is None or get_free_symbols(constant) & names:
        raise RuleNotApplicable(f"the {'ratio' if is_proportion else 'difference'} was not shown to be constant")

    def check_constant(scope: Scope) -> None:
        scope.state.allows_isolated_points = extends_to_isolated_points(claim)
        scope.with_mode(Mode.ASSUMED).normalize(left)
        scope.with_mode(Mode.GENERIC).normalize(right)
        value = scope.normalize(constant)
        dependencies = scope.table.get_dependencies
        if dependencies(value) & dependencies(*map(scope.resolve_symbol, names)):
            raise RuleNotApplicable(f"{format_expr(constant)} is not constant")
        if is_proportion:
            require_sign(scope, value, NONZERO)
        step_count = len(scope.state.steps)
        check_relation(scope, node(ops.EQ, left, constant * right if is_proportion else constant + right))
        del scope.state.steps[step_count:]
        rule = "drop-constant-factor" if is_proportion else "drop-constant-term"
        scope.record_step(rule, (claim.op, left, right), constant=value)

    if not attempt.prove_by_cases(check_constant, assumptions):
        raise RuleNotApplicable("the left side is defined nowhere")
