"""Proofs that an objective is strictly largest at one value of a variable, and inequalities that follow from this."""

from __future__ import annotations

from contextlib import suppress
from functools import partial

from bayes_sym.core import ops
from bayes_sym.core.expr import Expr, node, number
from bayes_sym.core.substitution import create_fresh_symbol, substitute
from bayes_sym.core.traversal import get_free_symbols
from bayes_sym.kernel.context.assumptions import has_contradiction
from bayes_sym.kernel.context.scope import Assumptions, Mode, Scope
from bayes_sym.kernel.errors import RuleNotApplicable
from bayes_sym.kernel.goals.attempt import ProofAttempt
from bayes_sym.kernel.goals.relations import check_relation
from bayes_sym.kernel.normal_form.atoms import RANDOM
from bayes_sym.kernel.normal_form.conversion import format_expr
from bayes_sym.kernel.theories.differentiation.rules import differentiate, is_continuous

_SIDE_NAMES = {ops.LT: "below", ops.GT: "above"}


def check_strictly(scope: Scope, claim: Expr) -> None:
    """Check that both sides of `claim` are defined and that it holds, at every point of `scope`."""
    check_relation(scope, claim, (Mode.STRICT, Mode.STRICT))


def restrict_to_domain(scope: Scope, objective: Expr) -> None:
    """Restrict `scope` to the points where `objective` is defined; the others are outside its range."""
    scope.with_mode(Mode.ASSUMED).normalize(objective)
    scope.state.split_candidates.clear()


def prove_strict_maximum(
    attempt: ProofAttempt, objective: Expr, variable: Expr, target: Expr, assumptions: Assumptions, is_univariate: bool
) -> None:
    """Prove that `objective` is smaller at each value of `variable` other than `target` than it is at `target`."""
    maximum = substitute(objective, {variable.name: target})

    def check_target(scope: Scope) -> None:
        restrict_to_domain(scope, objective)
        if scope.table.get_dependencies(scope.normalize(variable), scope.normalize(target)) & RANDOM:
            raise RuleNotApplicable(f"{variable.name} or its optimal value is random")
        scope.normalize(maximum)

    with attempt.discard_steps():
        if not attempt.prove_by_cases(check_target, assumptions):
            raise RuleNotApplicable("the objective is defined nowhere")
        if is_univariate and not is_continuous(objective, variable):
            with suppress(RuleNotApplicable):
                objective = _find_continuous_form(attempt, objective, variable, assumptions)
    monotone_side_count = 0
    for side, side_name in _SIDE_NAMES.items():
        case = (node(side, variable, target),)
        side_assumptions = assumptions + case
        if attempt.run_goal(partial(has_contradiction, assumptions=side_assumptions), side_assumptions)[1] is True:
            continue
        try:
            _prove_monotone_side(attempt, objective, case[0], side_assumptions)
            monotone_side_count += 1
        except RuleNotApplicable:
            is_smaller = partial(
                check_relation, claim=node(ops.LT, objective, maximum), modes=(Mode.ASSUMED, Mode.STRICT)
            )
            try:
                with attempt.discard_steps():
                    attempt.prove_by_cases(is_smaller, side_assumptions)
            except RuleNotApplicable:
                location = f"{variable.name} {side_name} {format_expr(target)}"
                raise RuleNotApplicable(f"could not show that the objective is worse at each {location}") from None
            attempt.record_step("objective-comparison", (ops.LT, objective, maximum), case)
    rule = "single-sign-change" if monotone_side_count == len(_SIDE_NAMES) else "global-optimum"
    attempt.record_step(rule, (ops.EQ, variable, target), objective=objective)


def _prove_monotone_side(attempt: ProofAttempt, objective: Expr, case: Expr, assumptions: Assumptions) -> None:
    """By the mean value theorem, prove that `objective` increases towards the target in `case`, a strict inequality."""
    side, (variable, target) = case.op, case.args
    if not is_continuous(objective, variable):
        raise RuleNotApplicable("the objective was not shown to be continuous")
    between = create_fresh_symbol(
        "y", objective, target, variable, *assumptions, *(premise.claim for premise in attempt.premises)
    )
    path = substitute(objective, {variable.name: between})
    assumptions = (*assumptions, node(side, variable, between), node(side, between, target))
    derivative = differentiate(path, between)
    attempt.varied_names.add(between.name)

    def prove_on_path(claim: Expr, ignorable_variable: Expr | None = None) -> None:
        def check_claim(scope: Scope) -> None:
            restrict_to_domain(scope, objective)
            check_strictly(scope, claim)

        with attempt.discard_steps():
            attempt.prove_by_cases(check_claim, assumptions, ignorable_variable)

    def prove_defined(expr: Expr) -> None:
        prove_on_path(node(ops.EQ, expr, expr))

    prove_defined(path + substitute(objective, {variable.name: target}))
    try:
        prove_on_path(node(side, 0, derivative), between)
        rule, statement = "derivative-sign", (side, number(0), differentiate(objective, variable))
    except RuleNotApplicable:
        if not is_continuous(derivative, between):
            raise
        prove_on_path(node(ops.EQ, substitute(derivative, {between.name: target}), 0))
        prove_defined(derivative)
        second_derivative = differentiate(derivative, between)
        prove_on_path(node(ops.LT, second_derivative, 0))
        rule, statement = (
            "second-derivative-sign",
            (ops.LT, substitute(second_derivative, {between.name: variable}), number(0)),
        )
    attempt.record_step(rule, statement, (case,))
    attempt.lemmas |= {"mean-value", "differentiation"}


def _find_continuous_form(attempt: ProofAttempt, objective: Expr, variable: Expr, assumptions: Assumptions) -> Expr:
    """Return an expression, continuous in `variable`, that is proved to equal `objective` on the whole range."""
    candidate = attempt.tactics.propose_closed_form(attempt, objective, assumptions)
    if candidate is None or not is_continuous(candidate, variable):
        raise RuleNotApplicable("the objective was not shown to be continuous")
    claim = node(ops.EQ, objective, candidate)
    attempt.prove_by_cases(partial(check_relation, claim=claim, modes=(Mode.ASSUMED, Mode.STRICT)), assumptions)
    return candidate


def prove_by_equality_point(
    attempt: ProofAttempt, claim: Expr, assumptions: Assumptions, variable: Expr, value: Expr
) -> None:
    """Prove the weak inequality `claim`: its sides are equal at `variable = value`, and it is strict elsewhere."""
    if variable.op is not ops.SYMBOL or variable.name in get_free_symbols(value):
        raise RuleNotApplicable("an equality point must give a symbol a value that is independent of it")
    smaller, larger = claim.args if claim.op is ops.LE else claim.args[::-1]
    subproof = ProofAttempt(attempt.tactics, attempt.premises, attempt.excluded_lemmas)
    subproof.varied_names.add(variable.name)
    equality = substitute(node(ops.EQ, smaller, larger), {variable.name: value})
    with subproof.discard_steps():
        for statement in (equality, *(node(ops.EQ, side, side) for side in claim.args)):
            if not subproof.prove_by_cases(partial(check_strictly, claim=statement), assumptions):
                raise RuleNotApplicable("no point satisfies the assumptions")
    prove_strict_maximum(subproof, smaller - larger, variable, value, assumptions, is_univariate=False)
    attempt.lemmas |= subproof.lemmas
    attempt.conditions += subproof.conditions
    attempt.steps += subproof.steps
    attempt.record_step("equality-point", (ops.EQ, variable, value))
