"""Decide a claim under every plausible parse and typing. A verdict stands only if they all give it."""

from __future__ import annotations

from bayes_sym.core import ops
from bayes_sym.core.expr import node
from bayes_sym.core.probability.declarations import Role, get_names_by_role
from bayes_sym.core.traversal import get_free_symbols
from bayes_sym.parsing import Interpretation, Problem
from bayes_sym.runtime.errors import InputError
from bayes_sym.verification.conventions import find_conventional_name
from bayes_sym.verification.decision import Cause, Decision, combine_decisions
from bayes_sym.verification.engine import decide
from bayes_sym.verification.verdict import Verdict


def decide_problem(problem: Problem, timeout: float) -> Decision:
    """Decide the first formula of `problem`. Raise `InputError` if its preferred reading is invalid."""
    decision = _decide_all_readings(problem, timeout)
    if decision.verdict != Verdict.REFUTED:
        return decision
    if reason := find_conventional_name(problem):
        return Decision(Verdict.UNDECIDED, reason, cause=Cause.UNSUPPORTED)
    if name := _find_generic_element(problem.interpretations[0]):
        reason = f"it depends on whether the assumption on {name} is meant for each element; state it for each"
        return Decision(Verdict.UNDECIDED, reason, cause=Cause.AMBIGUOUS)
    return _mention_alternative(_mention_rounding(decision, problem.interpretations[0], timeout), problem, timeout)


def _find_generic_element(reading: Interpretation) -> str:
    """Return a symbol such as x_i that only the assumptions have, if the claim has the symbol x_1."""
    names = get_free_symbols(reading.exprs[0])
    stems = {stem for stem, _, subscript in (name.rpartition("_") for name in names) if subscript.isdigit()}
    assumed_names = set().union(*map(get_free_symbols, reading.assumptions)) - names
    return min(assumed_names & {f"{stem}_{letter}" for stem in stems for letter in "ijk"}, default="")


def _decide_reading(reading: Interpretation, timeout: float, effort: str = "full") -> Decision:
    return decide(reading.exprs[0], reading.assumptions, timeout=timeout, effort=effort)


def _decide_all_readings(problem: Problem, timeout: float) -> Decision:
    preferred, *others = problem.interpretations
    # The notation that makes a name a density, as in E[X] = ∫ x f(x) dx, rules out that it is a factor.
    densities = get_names_by_role(preferred.assumptions)[Role.DENSITY] if others else set()
    others = [reading for reading in others if densities <= get_names_by_role(reading.assumptions)[Role.DENSITY]]
    decision = _decide_reading(preferred, timeout)
    for reading in others if decision.verdict != Verdict.UNDECIDED else ():
        try:
            other = _decide_reading(reading, timeout)
        except InputError:  # contradictory or defined nowhere, so not what the author meant
            continue
        if other.is_confirmed and decision.is_confirmed:
            decision = combine_decisions((decision, other))
        elif other.cause == Cause.TIMEOUT:
            return other
        elif other.verdict != decision.verdict:
            reason = f"it is {decision.verdict} as read, but {other.verdict} {reading.note}; {problem.hint}"
            return Decision(Verdict.UNDECIDED, reason, cause=Cause.AMBIGUOUS)
    return decision


def _mention_rounding(refutation: Decision, reading: Interpretation, timeout: float) -> Decision:
    """Append a note to the reason of `refutation` if the claim is an equation whose decimal is rounded."""
    claim = reading.exprs[0]
    is_decimal = claim.op is ops.EQ and claim.args[1].op is ops.NUMBER and "." in claim.args[1].name
    if is_decimal and _decide_reading(reading._replace(exprs=(node(ops.APPROX, *claim.args),)), timeout).is_confirmed:
        return refutation._replace(reason=f"{refutation.reason} It holds to the digits shown; write ≈ for that.")
    return refutation


def _mention_alternative(refutation: Decision, problem: Problem, timeout: float) -> Decision:
    """Append a note to the reason of `refutation` if the claim holds under a parse that a documented rule excludes."""
    for reading in problem.alternatives:
        try:
            if _decide_reading(reading, timeout, "quick").is_confirmed:
                return refutation._replace(reason=f"{refutation.reason} It holds if read otherwise: {reading.note}.")
        except InputError:
            continue
    return refutation
