"""The types that all kinds of answer share."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from bayes_sym.core import ops
from bayes_sym.core.expr import ONE, Expr, mul, node
from bayes_sym.grading.answer.key import MIN_DIGITS
from bayes_sym.runtime.timeouts import get_remaining_seconds
from bayes_sym.verification import Decision, Verdict, decide

COMPOUND_OPS = frozenset((ops.TUPLE, ops.INTERVAL, ops.DISTRIBUTION))
RELATION_OPS = frozenset((ops.EQ, ops.NE, ops.LT, ops.LE, ops.GT, ops.GE, ops.AND))
STRUCTURED_OPS = COMPOUND_OPS | RELATION_OPS  # anything but a single value
# The names of the tuples whose order is immaterial.
SET, SIGN_PAIR, MIXTURE = "SetOf", "SignPair", "MixtureOf"


def is_set(expr: Expr) -> bool:
    return expr.op is ops.TUPLE and expr.name in (SET, SIGN_PAIR)


def is_unordered(expr: Expr) -> bool:
    return expr.op is ops.TUPLE and bool(expr.name)


class Pair(NamedTuple):
    """A reference and an answer as expression trees, with the options for comparing them."""

    reference: Expr
    answer: Expr
    assumptions: tuple[Expr, ...]
    relation: ops.Op = ops.EQ  # or PROPTO, PLUS_CONST
    digits: int = MIN_DIGITS
    note: str = ""  # describes the interpretation, if the texts have several
    reference_support: tuple[Expr, ...] = ()  # the condition that follows the reference
    answer_support: tuple[Expr, ...] = ()
    integers_are_exact: bool = False  # otherwise 130 may be 130.5 truncated
    tolerances: tuple[str, str] = ("", "")  # absolute and relative, as in `Key`
    families: tuple[tuple[str, str], ...] = ()  # as in `Key`
    up_to_bijection: bool = False  # any one-to-one function of the reference is right


class Comparison(NamedTuple):
    decision: Decision
    pair: Pair  # the two parts that decided it; the whole answer if its kind is wrong
    part_name: str = ""  # "the rate", "the lower end"
    is_rounded: bool = False
    part_verdicts: tuple[Verdict, ...] = ()  # one for each part of a compound value

    @property
    def is_confirmed(self) -> bool:
        return self.decision.is_confirmed

    @property
    def is_refuted(self) -> bool:
        return self.decision.verdict == Verdict.REFUTED


Comparator = Callable[[Pair], Comparison]


class Kind(NamedTuple):
    """A kind of answer. `compare` receives the pair, and the dispatcher with which to compare its parts."""

    name: str
    applies_to: Callable[[Pair], bool]
    compare: Callable[[Pair, Comparator], Comparison]


def make_undecided(pair: Pair, reason: str) -> Comparison:
    return Comparison(Decision(Verdict.UNDECIDED, reason), pair)


def make_refuted(pair: Pair, reason: str) -> Comparison:
    """Return a refutation without a witness. `reason` is shown under `hints_only`, so it must not quote the key."""
    return Comparison(Decision(Verdict.REFUTED, reason), pair)


def decide_claim(claim: Expr, assumptions: tuple[Expr, ...]) -> Decision:
    """Decide `claim` within the remaining time of the current answer."""
    return decide(claim, assumptions, timeout=get_remaining_seconds())


def _is_indicator(expr: Expr) -> bool:
    return expr.op is ops.CALL and expr.name == "indicator"


def split_indicators(expr: Expr) -> tuple[Expr, tuple[Expr, ...]]:
    """Return `expr` without its indicator factors, and their conditions."""
    if expr.op is ops.DIV:
        numerator, conditions = (
            (ONE, expr.args[0].args) if _is_indicator(expr.args[0]) else split_indicators(expr.args[0])
        )
        return numerator / expr.args[1] if conditions else expr, conditions
    if expr.op is not ops.MUL:
        return expr, ()
    conditions = tuple([factor.args[0] for factor in expr.args if _is_indicator(factor)])
    return mul(*(factor for factor in expr.args if not _is_indicator(factor))) if conditions else expr, conditions


def match_plus_minus(interval: Expr) -> Expr | None:
    """Return the tuple (m, d) if `interval` was written `m ± d`."""
    low, high = interval.args
    if high.op is ops.ADD and len(high.args) == 2 and low == node(ops.ADD, high.args[0], node(ops.NEG, high.args[1])):
        return node(ops.TUPLE, *high.args)
    return None


def describe_mismatch(pair: Pair) -> str:
    """Return the feedback for an answer of another kind or size than the reference."""
    return f"{_describe_shape(pair.reference)} is expected, but yours is {_describe_shape(pair.answer)}"


def _describe_shape(expr: Expr) -> str:
    if is_unordered(expr):
        return "a set" if is_set(expr) else "a mixture"
    if expr.op is ops.TUPLE:
        return f"a list of {len(expr.args)} values"
    if expr.op in RELATION_OPS:
        return "an equation" if expr.op is ops.EQ else "an inequality"
    if expr.op is ops.INTERVAL:
        return "an interval"
    return "a distribution" if expr.op is ops.DISTRIBUTION else "a single value"
