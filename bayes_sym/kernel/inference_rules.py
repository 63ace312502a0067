"""The inference rules other than direct proof: instantiation, induction, Tonelli's theorem and divergence."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from functools import partial

from bayes_sym.core import ops
from bayes_sym.core.expr import INFINITY, Expr, call, node
from bayes_sym.core.substitution import substitute
from bayes_sym.core.traversal import get_bound_variables, get_free_symbols, walk
from bayes_sym.kernel.context.dependencies import reject_hidden_dependencies
from bayes_sym.kernel.context.ranges import get_infinity_sign
from bayes_sym.kernel.context.scope import Assumptions
from bayes_sym.kernel.errors import RuleNotApplicable
from bayes_sym.kernel.goals.attempt import NO_TACTICS, ProofAttempt, Tactics
from bayes_sym.kernel.goals.claims import prove_claim
from bayes_sym.kernel.normal_form.conversion import format_expr
from bayes_sym.kernel.proof import Proof, ProofFailure, conclude_attempt, is_convergence_condition
from bayes_sym.kernel.prover import create_attempt, get_random_names, has_expectation


def require_statements(attempt: ProofAttempt, statements: Iterable[Expr], assumptions: Assumptions) -> None:
    """Prove that each of `statements` is defined and true, without conditions, wherever `assumptions` hold."""
    for statement in statements:
        if statement not in assumptions and statement.op is not ops.FUNCTION:
            subproof = ProofAttempt(attempt.tactics, attempt.premises)
            prove_claim(subproof, statement, assumptions)
            if subproof.is_partial or subproof.conditions:
                raise RuleNotApplicable(f"could not show that {format_expr(statement)}")


def instantiate_proof(
    proof: Proof, values: Mapping[str, Expr], assumptions: Iterable[Expr] = (), tactics: Tactics = NO_TACTICS
) -> Proof | ProofFailure:
    """Prove the claim of `proof` with `values` substituted for its symbols, under `assumptions`."""
    attempt = ProofAttempt(tactics)
    optima = (part for part in walk(proof.claim) if part.op in (ops.ARGMAX, ops.ARGMIN))
    varied_names = {variable.name for optimum in optima for variable in get_bound_variables(optimum)}
    varied_names |= {item.args[0].name for item in proof.assumptions if item.op is ops.VARIABLE}
    # Assumptions on a varied symbol define its range. They are part of the claim, so they are inherited.
    ranges = (substitute(item, values) for item in proof.assumptions if get_free_symbols(item) & varied_names)
    assumptions = (*(item for item in assumptions if not get_free_symbols(item) & varied_names), *ranges)

    def derive_claim() -> Expr:
        affected_names = {*values, *(part.name for value in values.values() for part in walk(value))}
        if varied_names & affected_names:
            raise RuleNotApplicable(f"the substitution affects the varied symbol {min(varied_names & affected_names)}")
        random_names = get_random_names(assumptions)
        changes_random_names = random_names != get_random_names(proof.assumptions) or random_names & affected_names
        if changes_random_names and has_expectation(proof.claim):
            raise RuleNotApplicable("the substitution changes the random symbols of an expectation")
        claim = substitute(proof.claim, values)
        reject_hidden_dependencies(claim, assumptions)
        conditions = [substitute(condition, values) for condition in proof.conditions]
        attempt.conditions += filter(is_convergence_condition, conditions)
        required = [node(ops.EQ, value, value) for value in values.values() if value.args]
        required += [condition for condition in conditions if not is_convergence_condition(condition)]
        required += [substitute(assumption, values) for assumption in proof.assumptions]
        require_statements(attempt, required, assumptions)
        attempt.lemmas, attempt.is_partial = set(proof.lemmas), proof.is_partial
        attempt.record_step("instantiation", **values)
        return claim

    return conclude_attempt(attempt, assumptions, derive_claim, (proof,))


def prove_by_induction(
    claim: Expr,
    variable: Expr,
    start: Expr,
    assumptions: Iterable[Expr] = (),
    using: Iterable[Proof] = (),
    avoid: Iterable[str] = (),
    tactics: Tactics = NO_TACTICS,
) -> Proof | ProofFailure:
    """Prove `claim` by induction on the integer `variable`, with the base case at `start`."""
    assumptions, using = tuple(assumptions), tuple(using)
    independent = tuple(item for item in assumptions if variable.name not in get_free_symbols(item))
    index_range = (node(ops.INTEGER, variable), node(ops.GE, variable, start))
    attempt = create_attempt(assumptions, using, avoid, tactics)

    def derive_claim() -> Expr:
        if variable.name in get_free_symbols(start):
            raise RuleNotApplicable(f"the start of the induction depends on {variable.name}")
        reject_hidden_dependencies(claim, assumptions)
        require_statements(attempt, (node(ops.INTEGER, start), *index_range), assumptions)
        prove_claim(attempt, substitute(claim, {variable.name: start}), independent)
        prove_claim(attempt, substitute(claim, {variable.name: variable + 1}), (*independent, *index_range, claim))
        if attempt.is_partial or any(variable.name in get_free_symbols(item) for item in attempt.conditions):
            raise RuleNotApplicable("the claim was not shown to be defined at each step of the induction")
        attempt.lemmas.add("induction")
        attempt.record_step("induction", variable=variable, start=start)
        return claim

    return conclude_attempt(attempt, assumptions, derive_claim, using)


def interchange_integrals(proof: Proof, tactics: Tactics = NO_TACTICS) -> Proof | ProofFailure:
    """From `proof` of ∫∫ f dx dy = v, with f ≥ 0 on a rectangle, prove ∫∫ f dy dx = v."""
    attempt = ProofAttempt(tactics)

    def derive_claim() -> Expr:
        outer = proof.claim.args[0]
        if (
            proof.claim.op is not ops.EQ
            or outer.op is not ops.INTEGRAL
            or (inner := outer.args[0]).op is not ops.INTEGRAL
        ):
            raise RuleNotApplicable("the claim is not the value of a double integral")
        variables = {outer.args[1].name, inner.args[1].name}
        other_names = get_free_symbols(node(ops.TUPLE, *outer.args[2:], *inner.args[2:], *proof.assumptions))
        if len(variables) < 2 or variables & other_names or proof.is_partial:
            raise RuleNotApplicable("the range is not a rectangle, or its variables also occur free")
        interior = []
        for variable, low, high in (outer.args[1:], inner.args[1:]):
            if get_infinity_sign(low) > 0 or get_infinity_sign(high) < 0:
                raise RuleNotApplicable("the endpoints are in reverse order")
            if not get_infinity_sign(low) and not get_infinity_sign(high):
                require_statements(attempt, [node(ops.LT, low, high)], proof.assumptions)
            if not get_infinity_sign(low):
                interior.append(node(ops.GT, variable, low))
            if not get_infinity_sign(high):
                interior.append(node(ops.LT, variable, high))
        require_statements(attempt, [node(ops.GE, inner.args[0], 0)], (*proof.assumptions, *interior))
        attempt.conditions, attempt.lemmas = list(proof.conditions), {*proof.lemmas, "tonelli"}
        swapped = node(ops.INTEGRAL, node(ops.INTEGRAL, inner.args[0], *outer.args[1:]), *inner.args[1:])
        attempt.record_step("tonelli", (ops.EQ, swapped, outer))
        return node(ops.EQ, swapped, proof.claim.args[1])

    return conclude_attempt(attempt, proof.assumptions, derive_claim, (proof,))


def prove_divergence(
    expr: Expr, assumptions: Iterable[Expr] = (), tactics: Tactics = NO_TACTICS
) -> Proof | ProofFailure:
    """Prove that the sum or integral `expr` diverges. The claim of the proof is `|expr| = ∞`."""
    from bayes_sym.kernel.theories.limits.divergence import check_divergence

    assumptions, attempt = tuple(assumptions), ProofAttempt(tactics)

    def derive_claim() -> Expr:
        reject_hidden_dependencies(expr, assumptions)
        if not attempt.prove_by_cases(partial(check_divergence, expr=expr), assumptions):
            raise RuleNotApplicable("no point satisfies the assumptions")
        return node(ops.EQ, call("abs", expr), INFINITY)

    return conclude_attempt(attempt, assumptions, derive_claim)
