"""Inference rules for expansions under an expectation: Taylor's inequality, dominated convergence, substitution."""

from __future__ import annotations

from collections.abc import Iterable, Mapping

from bayes_sym.core import ops
from bayes_sym.core.expr import BINDERS, INFINITY, ONE, ZERO, Expr, call, node
from bayes_sym.core.functions import MOMENTS
from bayes_sym.core.substitution import replace_subtree, substitute
from bayes_sym.core.traversal import get_free_symbols, get_nodes, get_operations
from bayes_sym.kernel.errors import RuleNotApplicable
from bayes_sym.kernel.goals.attempt import NO_TACTICS, ProofAttempt, Tactics
from bayes_sym.kernel.inference_rules import require_statements
from bayes_sym.kernel.proof import Proof, ProofFailure, conclude_attempt
from bayes_sym.kernel.prover import get_random_names
from bayes_sym.kernel.theories.differentiation.rules import differentiate

# An expression of these operations alone is smooth on the whole real line.
_SMOOTH_OPERATIONS = {ops.NUMBER, ops.SYMBOL, ops.ADD, ops.MUL, ops.NEG, "sin", "cos", "exp"}
# An expression of these operations alone is a measurable function of its symbols, and hides no other dependence.
_POINTWISE_OPERATIONS = {*_SMOOTH_OPERATIONS, ops.CONSTANT, ops.DIV, ops.POW, "sqrt", "abs", "log"}


def prove_taylor_bound(claim: Expr, variable: Expr, tactics: Tactics = NO_TACTICS) -> Proof | ProofFailure:
    """Prove `|r| <= b` for all real `variable` x, where r(0) = r'(0) = 0, |r''| <= M and b = M x^2/2."""
    attempt = ProofAttempt(tactics)

    def derive_claim() -> Expr:
        if claim.op is not ops.LE or claim.args[0].op is not ops.CALL or claim.args[0].name != "abs":
            raise RuleNotApplicable("the claim is not a bound on an absolute value")
        remainder, bound = claim.args[0].args[0], claim.args[1]
        if not get_operations(remainder) <= _SMOOTH_OPERATIONS or not get_operations(bound) <= _POINTWISE_OPERATIONS:
            raise RuleNotApplicable("the remainder was not shown to be smooth")
        derivative, at_zero = differentiate(remainder, variable), {variable.name: ZERO}
        curvature_bound = 2 * substitute(bound, {variable.name: ONE})
        statements = [
            node(ops.EQ, substitute(remainder, at_zero), 0),
            node(ops.EQ, substitute(derivative, at_zero), 0),
            node(ops.LE, call("abs", differentiate(derivative, variable)), curvature_bound),
            node(ops.EQ, bound, curvature_bound * variable**2 / 2),
        ]
        require_statements(attempt, statements, ())
        attempt.lemmas |= {"taylor", "differentiation"}
        return claim

    return conclude_attempt(attempt, (), derive_claim)


def prove_dominated_convergence(
    limit: Proof, domination: Proof, mean: Proof, assumptions: Iterable[Expr], tactics: Tactics = NO_TACTICS
) -> Proof | ProofFailure:
    """From `lim f = g` as n tends to infinity, `|f| <= h` for n >= 1 and `E[h] = v`, prove `lim E[f] = E[g]`.

    `limit` and `domination` must hold for every real value of each random symbol.
    """
    assumptions, attempt = tuple(assumptions), ProofAttempt(tactics)

    def derive_claim() -> Expr:
        left = limit.claim.args[0]
        if limit.claim.op is not ops.EQ or left.op is not ops.LIMIT or left.args[2] != INFINITY:
            raise RuleNotApplicable("the first premise is not a limit at infinity")
        (term, index, _), value = left.args, limit.claim.args[1]
        if domination.claim.op is not ops.LE or domination.claim.args[0] != call("abs", term):
            raise RuleNotApplicable("the second premise is not a bound on the absolute value of the term")
        bound, random_names = domination.claim.args[1], get_random_names(assumptions)
        if mean.claim.op is not ops.EQ or mean.claim.args[0] != call("E", bound):
            raise RuleNotApplicable("the third premise is not the expectation of the bound")
        total = mean.claim.args[1]
        parts = node(ops.TUPLE, term, value, bound, total)
        if not get_operations(parts) <= {ops.TUPLE, *_POINTWISE_OPERATIONS} or INFINITY in get_nodes(parts):
            raise RuleNotApplicable("the term, its limit, the bound or its expectation is not a finite formula")
        if index.name in get_free_symbols(node(ops.TUPLE, value, bound, total)) or index.name in random_names:
            raise RuleNotApplicable(f"the limit or the bound depends on {index.name}")
        if any(each.conditions or each.is_partial for each in (limit, domination)) or mean.conditions:
            raise RuleNotApplicable("a premise holds only under a condition")
        pointwise = [*limit.assumptions, *domination.assumptions]
        if any(each != node(ops.GE, index, 1) for each in pointwise) or not set(mean.assumptions) <= set(assumptions):
            raise RuleNotApplicable("a premise needs an assumption that is not available")
        if get_random_names(mean.assumptions) != random_names:
            raise RuleNotApplicable("the expectation of the bound has other random symbols")
        if any(index.name in get_free_symbols(each) and get_free_symbols(each) != {index.name} for each in assumptions):
            raise RuleNotApplicable(f"an assumption relates {index.name} to another symbol")
        attempt.lemmas |= {*limit.lemmas, *domination.lemmas, *mean.lemmas, "dominated-convergence"}
        return node(ops.EQ, node(ops.LIMIT, call("E", term), index, INFINITY), call("E", value))

    return conclude_attempt(attempt, assumptions, derive_claim, (limit, domination, mean))


def instantiate_sequences(
    proof: Proof,
    terms: Mapping[str, Expr],
    index: Expr,
    assumptions: Iterable[Expr],
    using: Iterable[Proof],
    tactics: Tactics = NO_TACTICS,
) -> Proof | ProofFailure:
    """Prove the limit that `proof` states, with each sequence in `terms` replaced by its formula in `index`.

    Each assumption of `proof` about these sequences must be a limit, which one of `using` proves for the formula.
    """
    assumptions, using = tuple(assumptions), tuple(using)
    attempt = ProofAttempt(tactics)

    def replace_sequences(statement: Expr) -> Expr:
        left = statement.args[0]
        if statement.op is not ops.EQ or left.op is not ops.LIMIT or left.args[1:] != (index, INFINITY):
            raise RuleNotApplicable(f"a statement about the sequences is not a limit in {index.name}")
        body = left.args[0]
        if any(part.op in BINDERS or part.op is ops.DERIVATIVE or part.name in MOMENTS for part in get_nodes(body)):
            raise RuleNotApplicable("a sequence occurs beside an operator")
        for name, term in terms.items():
            body = replace_subtree(body, Expr(ops.INDEX, (index,), name), term)
        replaced = statement.with_args((left.with_args((body, *left.args[1:])), statement.args[1]))
        if mentions_sequence(replaced):
            raise RuleNotApplicable(f"a sequence occurs at an index other than {index.name}")
        return replaced

    def mentions_sequence(expr: Expr) -> bool:
        return any(part.name in terms for part in get_nodes(expr))

    def derive_claim() -> Expr:
        if proof.conditions or any(map(mentions_sequence, (*assumptions, *terms.values()))):
            raise RuleNotApplicable("the sequences are not arbitrary, or the proof has a condition")
        available = {
            each.claim: each for each in using if not each.conditions and set(each.assumptions) <= set(assumptions)
        }
        required = [replace_sequences(each) for each in proof.assumptions if each not in assumptions]
        limit_terms = {each.args[0].args[0] for each in required}
        if not set(required) <= set(available) or not set(terms.values()) <= limit_terms:
            raise RuleNotApplicable("the limit of a formula was not proved")
        attempt.lemmas = {*proof.lemmas, *(key for each in required for key in available[each].lemmas)}
        attempt.is_partial = proof.is_partial or any(available[each].is_partial for each in required)
        return replace_sequences(proof.claim)

    return conclude_attempt(attempt, assumptions, derive_claim, (proof, *using))
