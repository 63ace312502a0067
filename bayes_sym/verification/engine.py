"""Decide a parsed claim within a timeout: split it into single relations, and pass each to its theory."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import suppress
from functools import partial

from bayes_sym import numeric
from bayes_sym.core import ops
from bayes_sym.core.context import Context
from bayes_sym.core.expr import RELATIONS, Expr, get_rational_value, node, number, symbol
from bayes_sym.core.probability.operators import is_moment
from bayes_sym.core.traversal import get_nodes, summarize_nodes
from bayes_sym.numeric.evaluation.symbols import analyze_symbols
from bayes_sym.printing import to_text
from bayes_sym.runtime.errors import InputError
from bayes_sym.runtime.timeouts import DEFAULT_TIMEOUT, SizeLimitError, TimeLimitError, time_limit
from bayes_sym.verification.decision import Cause, Decision, Witness, combine_decisions
from bayes_sym.verification.missing_assumptions import iterate_candidate_assumptions
from bayes_sym.verification.theories import decide_relation
from bayes_sym.verification.theories.named import has_named_distribution
from bayes_sym.verification.verdict import Verdict

_COMPOUND_OPS = frozenset((ops.TUPLE, ops.INTERVAL, ops.DISTRIBUTION))
_OPTIMIZER_OPS = frozenset((ops.ARGMAX, ops.ARGMIN))


def decide(
    claim: Expr, assumptions: Iterable[Expr] = (), *, timeout: float = DEFAULT_TIMEOUT, effort: str = "full"
) -> Decision:
    """Decide `claim` under `assumptions`. With `effort="quick"` the search is shorter and SymPy is not used.

    Raises `InputError` if the assumptions are contradictory or the left side is defined nowhere.
    """
    context = assumptions if isinstance(assumptions, Context) else Context(assumptions)
    decision = None
    try:
        with time_limit(timeout):
            if has_named_distribution(context):
                from bayes_sym.verification.theories.named.decision import decide_named_claim

                return decide_named_claim(claim, context, partial(decide, timeout=timeout, effort=effort))
            decision = _decide_claim(claim, context, quick=effort == "quick")
            if not (witness := decision.witness):
                return decision
            if conditions := _find_empty_samples(claim, witness):
                with suppress(InputError):  # the assumptions may contradict `conditions`
                    narrowed = decide(claim, (*context, *conditions), timeout=timeout, effort=effort)
                    conditions = conditions if narrowed.is_confirmed else ()
                    return narrowed._replace(conditions=(*conditions, *narrowed.conditions))
            if witness.point and not (witness.is_natural or witness.tables or decision.holds_if):
                decision = decision._replace(holds_if=_find_missing_assumptions(claim, context, witness))
    except TimeLimitError:
        return decision or Decision.from_timeout(timeout)
    except SizeLimitError as error:
        return decision or Decision(Verdict.UNDECIDED, f"it is too large: {error}", cause=Cause.TOO_LARGE)
    except RecursionError:
        return decision or Decision(Verdict.UNDECIDED, "it is nested too deeply", cause=Cause.TOO_LARGE)
    return decision


def _decide_claim(claim: Expr, context: Context, *, quick: bool) -> Decision:
    if claim.op is ops.AND:
        return combine_decisions(_decide_claim(part, context, quick=quick) for part in claim.args)
    if claim.op is ops.INDEPENDENT:
        from bayes_sym.core.probability.statement import expand_independence

        return _decide_claim(node(ops.AND, *expand_independence(claim)), context, quick=quick)
    if claim.op is ops.DISTRIBUTED_AS:
        return decide_relation(claim, context, quick=quick)
    if claim.op not in RELATIONS:
        raise InputError("a claim needs a relation: =, !=, <, <=, >, >= or propto")
    if claim.op is ops.APPROX:
        return _decide_approximation(claim, context, quick=quick)
    side_ops = claim.args[0].op, claim.args[1].op
    if not _COMPOUND_OPS.isdisjoint(side_ops) and _OPTIMIZER_OPS.isdisjoint(side_ops):
        return _decide_componentwise(claim, context, quick=quick)
    if claim.op in (ops.PROPTO, ops.PLUS_CONST) and not any(assumption.op is ops.VARIABLE for assumption in context):
        context = context.add_assumptions(node(ops.VARIABLE, _get_only_symbol(claim)))
    return decide_relation(claim, context, quick=quick)


def _find_empty_samples(claim: Expr, witness: Witness) -> tuple[Expr, ...]:
    """Return n >= 1 for each size n of a mean in `claim` that is below 1 in `witness`. A mean implies a sample."""
    if not any(ops.MEAN in summarize_nodes(side).operators for side in claim.args):
        return ()
    sizes = {part.args[0] for part in get_nodes(claim) if part.op is ops.MEAN}
    values = ((name, get_rational_value(value)) for name, value in witness.point if name in sizes)
    return tuple(node(ops.GE, name, 1) for name, value in values if value is not None and value < 1)


def _get_only_symbol(claim: Expr) -> Expr:
    """Return the one free symbol of `claim`. Raise `InputError` if it has any other free name."""
    left_names, right_names = (analyze_symbols(side).keys for side in claim.args)
    names = left_names | right_names
    if len(names) != 1 or min(names).endswith(("]", ")")):
        raise InputError("say which symbol varies, with an assumption such as 'as a function of theta'")
    return symbol(min(names))


def _decide_componentwise(claim: Expr, context: Context, *, quick: bool) -> Decision:
    """Decide an equality of tuples, intervals or distributions."""
    left, right = claim.args
    if claim.op is not ops.EQ:
        raise InputError("tuples, intervals and distributions can only be called equal")
    if (left.op, left.name, len(left.args)) == (right.op, right.name, len(right.args)):
        equalities = (node(ops.EQ, *pair) for pair in zip(left.args, right.args, strict=True))
        return combine_decisions(_decide_claim(equality, context, quick=quick) for equality in equalities)
    side_ops = {left.op, right.op}
    # (a, b) may be an open interval, two families may overlap, and a symbol may stand for a vector or a set.
    has_untyped_side = any(side.op not in _COMPOUND_OPS and analyze_symbols(side).keys for side in claim.args)
    if ops.DISTRIBUTION in side_ops or side_ops == {ops.TUPLE, ops.INTERVAL} or has_untyped_side:
        reason = "the sides are written as different kinds of object"
        return Decision(Verdict.UNDECIDED, reason, cause=Cause.AMBIGUOUS)
    sentence = "The sides are not of the same kind and size."
    return Decision.from_witness(Witness((), "", to_text(left), to_text(right), sentence))


def _decide_approximation(claim: Expr, context: Context, *, quick: bool) -> Decision:
    """Decide `constant ≈ decimal` as rounding or truncation. Any other approximation is confirmed only if exact."""
    from bayes_sym.verification.rounding import check_rounding, is_constant, is_rounded_value, parse_decimal_literal

    for exact, rounded in (claim.args, claim.args[::-1]):
        literal = parse_decimal_literal(rounded, whole=True)
        if literal is None or not is_constant(exact) or (is_match := is_rounded_value(exact, literal)) is None:
            continue
        if is_match and (decision := check_rounding(exact, literal)):
            return decision
        value = numeric.format_decimal(numeric.approximate(exact, digits=literal.digits + 4), literal.digits + 3)
        if rounded.op is ops.NUMBER and not rounded.name:
            return Decision(Verdict.UNDECIDED, f"the value is {value}, and no tolerance is stated")
        sentence = f"The value is {value}, which does not round to {to_text(rounded)}."
        left, right = (value, to_text(rounded)) if exact is claim.args[0] else (to_text(rounded), value)
        return Decision.from_witness(Witness((), "", left, right, sentence))
    literal = parse_decimal_literal(claim.args[1])
    if literal and literal.value > 0 and any(is_moment(part) or part.name == "P" for part in get_nodes(claim.args[0])):
        low, high = literal.value - literal.unit / 2, literal.value + literal.unit
        return _decide_bounds(claim.args[0], number(low), number(high), context, quick=quick)
    decision = _decide_claim(node(ops.EQ, *claim.args), context, quick=quick)
    return decision if decision.is_confirmed else Decision(Verdict.UNDECIDED, "an approximation has no exact meaning")


def _decide_bounds(value: Expr, low: Expr, high: Expr, context: Context, *, quick: bool) -> Decision:
    """Decide `low` <= `value` < `high`. It is refuted only if it fails wherever `context` holds."""
    decisions = []
    for op, negated_op, bound in ((ops.GE, ops.LT, low), (ops.LT, ops.GE, high)):
        decisions.append(decision := _decide_claim(node(op, value, bound), context, quick=quick))
        if decision.witness and not _decide_claim(node(negated_op, value, bound), context, quick=quick).is_confirmed:
            return Decision(Verdict.UNDECIDED, f"the assumptions may not determine {to_text(value)}")
    decision = combine_decisions(decisions)
    if decision.verdict == Verdict.REFUTED:
        reason = f"{to_text(value)} does not round to that decimal"
        return decision._replace(reason=reason, holds_if=())
    return decision


def _find_missing_assumptions(claim: Expr, context: Context, witness: Witness) -> tuple[Expr, ...]:
    """Return positivity or integrality assumptions that exclude `witness` and under which `claim` is confirmed."""
    if claim.op not in RELATIONS or claim.op is ops.APPROX:
        return ()
    for candidate in iterate_candidate_assumptions(claim, context, witness):
        narrowed = Context(context + candidate)
        try:
            if (
                not numeric.fails_spot_check(claim, narrowed)
                and _decide_claim(claim, narrowed, quick=True).is_confirmed
            ):
                return candidate
        except InputError:
            continue
    return ()
