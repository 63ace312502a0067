"""Check a chain of relations, in which each link rewrites an expression or states an equation being solved."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import islice

from bayes_sym import numeric
from bayes_sym.core import ops
from bayes_sym.core.expr import Expr, node
from bayes_sym.printing import to_text
from bayes_sym.runtime.errors import InputError
from bayes_sym.runtime.timeouts import DEFAULT_TIMEOUT, TimeLimitError, get_remaining_seconds, time_limit
from bayes_sym.verification.decision import Cause, Decision, Witness, combine_decisions
from bayes_sym.verification.engine import decide
from bayes_sym.verification.equations import check_implication
from bayes_sym.verification.links import LinkKind, classify_link
from bayes_sym.verification.rounding import check_rounding, is_constant, is_within_rounding_error, parse_decimal_literal
from bayes_sym.verification.verdict import Verdict

_ROUNDING_POINT_COUNT = 8
_MAX_DISPLAYED_DIGITS = 40


class ChainChecker:
    """Classifies and decides the links of one chain under shared `assumptions`, with the quick search.

    `parameters` names the symbols that the problem gives; any other symbol may be an unknown. Each decision may use
    half of the remaining time, so that one slow link does not prevent checking the others.
    """

    def __init__(self, assumptions: Iterable[Expr] = (), parameters: Iterable[str] = ()) -> None:
        self.assumptions = tuple(assumptions)
        self.parameters = frozenset(parameters)

    def classify_link(self, left: Expr, right: Expr, *, is_standalone: bool = True) -> LinkKind:
        """Return the kind that `links.classify_link` gives, or IDENTITY if `left = right` is confirmed."""
        kind = classify_link(left, right, self.parameters, is_standalone=is_standalone)
        return LinkKind.IDENTITY if kind is LinkKind.IDENTITY or self.decide_step(left, right).is_confirmed else kind

    def decide_step(
        self, before: Expr, after: Expr, relation: ops.Op = ops.EQ, conditions: tuple[Expr, ...] = ()
    ) -> Decision:
        """Run `check_step` under the chain's assumptions and `conditions`."""
        timeout = get_remaining_seconds() / 2
        assumptions = self.assumptions + conditions
        return check_step(before, after, assumptions, relation=relation, timeout=timeout, effort="quick")


def check_step(
    before: Expr,
    after: Expr,
    assumptions: Sequence[Expr] = (),
    *,
    relation: ops.Op = ops.EQ,
    timeout: float = DEFAULT_TIMEOUT,
    effort: str = "full",
) -> Decision:
    """Decide `before relation after` or, if both are equations, whether `after` follows from `before`.

    A timeout or invalid input gives `undecided` with the corresponding `cause`.
    """
    assumptions = tuple(assumptions)
    try:
        with time_limit(timeout):
            if before.op is after.op is ops.EQ:
                return check_implication(before, after, assumptions, timeout, effort)
            if ops.EQ in (before.op, after.op):
                return Decision(Verdict.UNDECIDED, "an equation cannot be compared with an expression")
            if relation not in (ops.EQ, ops.APPROX):
                return decide(node(relation, before, after), assumptions, timeout=timeout, effort=effort)
            return _check_equality(before, after, assumptions, relation == ops.APPROX, timeout, effort)
    except TimeLimitError:
        return Decision.from_timeout(timeout)
    except InputError as error:
        return Decision(Verdict.UNDECIDED, str(error), cause=Cause.INVALID_INPUT)


def _check_equality(
    before: Expr, after: Expr, assumptions: tuple[Expr, ...], is_approximate: bool, timeout: float, effort: str
) -> Decision:
    """Decide `before = after`, where any decimal may be a rounded value."""
    are_constant = is_constant(before) and is_constant(after)
    for exact, rounded in ((before, after), (after, before)) if are_constant else ():
        literal = parse_decimal_literal(rounded, whole=is_approximate)
        if literal and exact.op not in (ops.TUPLE, ops.INTERVAL) and (decision := check_rounding(exact, literal)):
            return decision
    if are_constant and before.op == after.op in (ops.TUPLE, ops.INTERVAL) and len(before.args) == len(after.args):
        return combine_decisions(
            _check_equality(left, right, assumptions, is_approximate, timeout, effort)
            for left, right in zip(before.args, after.args, strict=True)
        )
    decision = decide(node(ops.EQ, before, after), assumptions, timeout=timeout, effort=effort)
    if decision.verdict != Verdict.REFUTED:
        return decision
    literal = parse_decimal_literal(after) if are_constant else None
    if is_approximate and not literal:
        return Decision(Verdict.UNDECIDED, "it is an approximation, and no error is stated")
    points = list(islice(numeric.sample_points((before, after), assumptions), _ROUNDING_POINT_COUNT)) or [{}]
    if all(is_within_rounding_error(before, after, point) for point in points):
        reason = "the sides differ by no more than the rounding of their decimals can explain"
        return Decision(Verdict.UNDECIDED, reason, cause=Cause.ROUNDING)
    if literal and decision.witness:
        digits = min(literal.digits + 2, _MAX_DISPLAYED_DIGITS)
        return _format_as_decimals(decision, decision.witness, before, after, digits)
    return decision


def _format_as_decimals(decision: Decision, witness: Witness, exact: Expr, decimal: Expr, digits: int) -> Decision:
    """Return `decision` with the value of `exact` in its witness written to `digits` significant digits."""
    try:
        left = numeric.format_decimal(numeric.approximate(exact, digits=digits + 3), digits)
    except numeric.EvaluationError:
        return decision
    right = to_text(decimal)
    sentence = f"The left side is {left}, not {right}."
    return decision._replace(reason=sentence, witness=witness._replace(left=left, right=right, sentence=sentence))
