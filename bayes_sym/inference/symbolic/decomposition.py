"""Verify the decomposition of a log density wherever the density is positive."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice

from bayes_sym import numeric, tactics
from bayes_sym.core import ops
from bayes_sym.core.expr import ONE, ZERO, Expr, call, node
from bayes_sym.core.substitution import replace_subtree
from bayes_sym.core.traversal import get_free_symbols, walk
from bayes_sym.inference.symbolic.conditions import Assumptions, restrict_to_interior
from bayes_sym.inference.symbolic.log_density import LogDensity, decompose_density, is_logarithm
from bayes_sym.inference.symbolic.search_timeout import limit_search_time
from bayes_sym.verification import Verdict
from bayes_sym.verification.steps import StepRecorder
from bayes_sym.verification.writeup import Step


def verify_decomposition(
    recorder: StepRecorder, density: Expr, variables: Sequence[Expr], conditions: Assumptions, reason: str
) -> LogDensity:
    """Return a decomposition of `density` under `conditions`, and record its step with `reason`.

    If no candidate is confirmed, the result has the single term `log(density)`.
    """
    conditions = restrict_to_interior(conditions)
    assumptions = recorder.assumptions + conditions
    # No decomposition needs p_1 + ... + p_K = 1, which few random points satisfy with every p_k > 0.
    sampled_assumptions = tuple(each for each in assumptions if each.op is not ops.EQ or each.args[0].op is not ops.ADD)
    for candidate in _generate_candidates(density, variables, assumptions):
        claim = node(ops.EQ, call("log", density), candidate.logarithm)
        if claim.args[0] == claim.args[1] or density == ONE:
            return candidate
        candidate_recorder = StepRecorder(recorder.assumptions)
        with limit_search_time(0.05):  # the kernel takes seconds on the logarithm of C(1000, x)
            candidate_recorder.prove_claim(claim, reason, conditions)
        if not candidate_recorder.steps and not _find_unsigned_logarithms(candidate, assumptions):
            product_claim = node(ops.EQ, density, candidate.constant * candidate.kernel)
            candidate_recorder.prove_claim(product_claim, reason, conditions)
        outcomes = list(sample_claim(claim, sampled_assumptions, 3 if candidate_recorder.steps else 30))
        if outcomes and all(outcomes):
            recorder.steps += candidate_recorder.steps or [Step(claim, reason, Verdict.CHECKED, conditions)]
            return candidate
    return LogDensity(ZERO, {call("log", density): ONE})


def _generate_candidates(density: Expr, variables: Sequence[Expr], assumptions: Assumptions) -> Iterator[LogDensity]:
    """Yield the decomposition for positive factors, then one with log(u^2)/2 for each factor u of unknown sign."""
    candidate = decompose_density(density, variables)
    yield candidate
    if logarithms := _find_unsigned_logarithms(candidate, assumptions):
        for logarithm in logarithms:
            log_square = call("log", logarithm.args[0] ** 2)
            terms = {
                replace_subtree(function, logarithm, log_square): (
                    coefficient / 2
                    if function == logarithm
                    else replace_subtree(coefficient, logarithm, log_square / 2)
                )
                for function, coefficient in candidate.terms.items()
            }
            candidate = LogDensity(replace_subtree(candidate.log_constant, logarithm, log_square / 2), terms)
        yield candidate


def _find_unsigned_logarithms(candidate: LogDensity, assumptions: Assumptions) -> list[Expr]:
    """Return the logarithms in `candidate` whose argument is not proved positive."""
    logarithms = dict.fromkeys(
        part for part in walk(candidate.logarithm) if is_logarithm(part) and get_free_symbols(part)
    )
    return [each for each in logarithms if not tactics.prove(node(ops.GT, each.args[0], 0), assumptions)]


def sample_claim(claim: Expr, assumptions: Assumptions, point_count: int) -> Iterator[bool]:
    """Yield whether `claim` holds at each of `point_count` sample points where its left side is defined."""
    for point in islice(numeric.sample_points((claim,), assumptions), point_count):
        with suppress(numeric.EvaluationError):
            numeric.evaluate(claim.args[0], point)
            yield bool(numeric.evaluate_assumption(claim, point))
