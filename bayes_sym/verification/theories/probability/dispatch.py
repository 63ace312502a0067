"""Decide a claim by the rules of probability, and fall back on the other theories as far as that is sound."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from itertools import chain, combinations, product

from bayes_sym.core import ops
from bayes_sym.core.context import Context
from bayes_sym.core.expr import Expr, node, symbol
from bayes_sym.core.names import split_name
from bayes_sym.core.probability.declarations import Role, declare_independence, declare_role
from bayes_sym.core.probability.operators import (
    INFORMATION_MEASURES,
    SET_OPS,
    build_probability,
    is_moment,
    is_probability_operator,
    is_support_sum,
)
from bayes_sym.core.probability.space import JOINT, UnsupportedClaim
from bayes_sym.core.traversal import get_nodes
from bayes_sym.kernel import Proof
from bayes_sym.numeric.values import UnknownValueError
from bayes_sym.verification.decision import Cause, Decision, combine_decisions
from bayes_sym.verification.theories.probability.theory import ProbabilityTheory
from bayes_sym.verification.verdict import Verdict

_MAX_CANDIDATE_VARIABLES = 4


def decide_probability(
    claim: Expr, context: Context, quick: bool, decide_otherwise: Callable[[], Decision]
) -> Decision:
    """Decide `claim` by the rules of probability. Where they do not, take what `decide_otherwise` can establish.

    The other theories treat P(...) as an arbitrary function and ignore independence, so they may not refute it.
    """
    decision = _decide_part(claim, context, quick)
    if decision.verdict in (Verdict.CHECKED, Verdict.UNDECIDED) and len(parts := _split_extrema(claim)) > 1:
        split_decision = combine_decisions(_decide_part(part, context, quick) for part in parts)
        decision = split_decision if split_decision.verdict == Verdict.PROVED else decision
    nodes = [part for expr in (claim, *context) for part in get_nodes(expr)]
    is_foreign = any(_is_foreign(part, context) for part in nodes)
    if decision.verdict in (Verdict.PROVED, Verdict.REFUTED) or decision.cause == Cause.CONFLICT or is_foreign:
        return decision
    other = decide_otherwise()
    has_laws = any(part.op is ops.INDEPENDENT or is_probability_operator(part, context) for part in nodes)
    sequence_names = {part.name for part in nodes if part.op is ops.MEAN}  # the X of E[X̄] = E[X] is an element
    is_ambiguous = decision.cause == Cause.AMBIGUOUS or any(symbol(name) in nodes for name in sequence_names)
    is_complete = not has_laws and not is_ambiguous  # whether `other` saw all that the claim means
    if other.verdict != Verdict.PROVED and any(map(_restricts_random_elements, context)):
        return decision
    if other.verdict == Verdict.PROVED or (is_complete and other.verdict != Verdict.UNDECIDED):
        return other
    return other if decision.verdict == Verdict.UNDECIDED and (other.is_confirmed or is_complete) else decision


def _restricts_random_elements(assumption: Expr) -> bool:
    """Return whether `assumption` is like Cov(X_i, X_j) = 0 for i != j, which the scalar sampler cannot satisfy."""
    is_restricted = assumption.op is ops.FORALL and len(assumption.args) > 2
    return is_restricted and any(is_moment(part) or part.op is ops.INDEPENDENT for part in get_nodes(assumption))


def _is_foreign(expr: Expr, context: Context) -> bool:
    """Return whether no other theory can take `expr`: an event, or a sum without bounds or with random ones."""
    bounds = expr.args[2:] if expr.op is ops.SUM else ()
    has_random_bound = any(context.is_random(part.name) for bound in bounds for part in get_nodes(bound))
    return expr.op in SET_OPS or is_support_sum(expr) or has_random_bound


def _split_extrema(claim: Expr) -> list[Expr]:
    """Return a <= b and a <= c for the claim a <= min(b, c), and likewise for a smaller side max(a, b) or |a|."""
    if claim.op in (ops.LT, ops.LE, ops.GT, ops.GE):
        names = ("max", "min") if claim.op in (ops.LT, ops.LE) else ("min", "max")
        left, right = (
            side.args if side.op is ops.CALL and side.name == name else (side,)
            for side, name in zip(claim.args, names, strict=True)
        )
        smaller = 0 if claim.op in (ops.LT, ops.LE) else 1
        sides = [list(left), list(right)]
        if (side := claim.args[smaller]).op is ops.CALL and side.name == "abs":
            sides[smaller] = [side.args[0], -side.args[0]]
        return [node(claim.op, first, second) for first, second in product(*sides)]
    return [claim]


def _decide_part(claim: Expr, context: Context, quick: bool) -> Decision:
    try:
        theory = ProbabilityTheory(claim, context, quick=quick)
        decision = theory.decide_claim()
    except (UnsupportedClaim, UnknownValueError) as error:
        return Decision(Verdict.UNDECIDED, str(error), cause=Cause.UNSUPPORTED)
    if decision.verdict == Verdict.REFUTED:
        return decision._replace(holds_if=_find_missing_assumptions(theory))
    has_sum = any(
        is_moment(part) or is_support_sum(part) or part.name in INFORMATION_MEASURES for part in get_nodes(claim)
    )
    if decision.verdict == Verdict.PROVED and has_sum:
        return decision._replace(
            reason=f"{decision.reason}; every moment, sum and integral in it is taken to be finite"
        )
    return decision


def _find_missing_assumptions(refuted: ProbabilityTheory) -> tuple[Expr, ...]:
    """Return a partition or a statement of independence under which the equality of `refuted` is proved, or ()."""
    if refuted.claim.op not in (ops.EQ, ops.PROPTO, ops.PLUS_CONST) or set(refuted.statement.get_families()) - {JOINT}:
        return ()
    independences = ((statement,) for statement in _iterate_independences(refuted))
    for candidate in chain(_iterate_partitions(refuted), independences):
        try:
            theory = ProbabilityTheory(refuted.claim, refuted.context.add_assumptions(*candidate), quick=True)
            if isinstance(theory.prove_claim(), Proof) and theory.decide_claim().is_confirmed:
                return candidate
        except (UnsupportedClaim, UnknownValueError):
            continue
    return ()


def _iterate_partitions(theory: ProbabilityTheory) -> Iterator[tuple[Expr, ...]]:
    """Yield the assumptions that the events B_i, or numbered ones such as H_0 and H_1, are a partition."""
    events_by_letter: dict[str, list[Expr]] = {}
    for name in sorted(theory.statement.space.events):
        if name in theory.tester.generator.sequences:
            index = symbol("i")
            declaration = declare_role(Expr(ops.INDEX, (index,), name), Role.PARTITION)
            yield (node(ops.FORALL, declaration, node(ops.TUPLE, index)),)
        elif split_name(name).subscript:
            events_by_letter.setdefault(split_name(name).base, []).append(symbol(name))
    for events in (events for events in events_by_letter.values() if len(events) > 1):
        impossible = [*combinations(events, 2), [node(ops.COMPLEMENT, event) for event in events]]
        yield tuple(node(ops.EQ, build_probability(node(ops.INTERSECTION, *parts)), 0) for parts in impossible)


def _iterate_independences(theory: ProbabilityTheory) -> Iterator[Expr]:
    generator = theory.tester.generator
    if generator.sequences or len(generator.names) > _MAX_CANDIDATE_VARIABLES:
        return
    variables = list(map(symbol, generator.names))
    for first, second in combinations(variables, 2):
        others = [variable for variable in variables if variable not in (first, second)]
        for conditions in dict.fromkeys(((), tuple(others))):
            yield declare_independence(((first,), (second,)), conditions)
    if len(variables) > 2:
        yield declare_independence([(variable,) for variable in variables])
