"""The registry of theories. The types that occur in a claim select the theory that decides it.

A claim about probabilities or moments goes to the probability theory first, and here only if that leaves it open.

To add a theory, write a module that defines a subclass of `base.Theory`, and name it in `THEORIES`.
"""

from functools import cache, partial
from importlib import import_module
from typing import Any

from bayes_sym.core import ops
from bayes_sym.core.context import Context
from bayes_sym.core.expr import COMPARISONS, RELATIONS, Expr
from bayes_sym.core.functions import MOMENTS
from bayes_sym.core.probability.declarations import remove_quantifier
from bayes_sym.core.probability.operators import is_moment, is_probability_operator
from bayes_sym.core.signatures import Kind
from bayes_sym.core.traversal import get_nodes, summarize_nodes
from bayes_sym.core.types import get_type
from bayes_sym.verification.decision import Cause, Decision
from bayes_sym.verification.theories.base import Theory
from bayes_sym.verification.verdict import Verdict

SCALAR_THEORY = "scalar.theory:ScalarTheory"
# The first kind that occurs in a claim selects "module:class" below this package, which is imported on first use.
THEORIES: dict[Kind, str | None] = {
    Kind.MATRIX: "matrices.theory:MatrixTheory",
    Kind.DISTRIBUTION: None,
    Kind.EVENT: SCALAR_THEORY,
    Kind.RANDOM_VARIABLE: SCALAR_THEORY,
    Kind.SCALAR: SCALAR_THEORY,
}

# The type of such a node follows from those of its operands, so it needs no lookup.
_ARITHMETIC_OPS = frozenset((ops.NUMBER, ops.ADD, ops.MUL, ops.NEG, ops.DIV, ops.POW))
_SCALAR_OPS = _ARITHMETIC_OPS | RELATIONS | {ops.SYMBOL, ops.CONSTANT, ops.CALL, ops.INDEX, ops.MEAN}
_SCALAR_OPS |= {ops.SUM, ops.PRODUCT}
_SCALAR_ASSUMPTION_OPS = COMPARISONS | {ops.INTEGER, ops.VARIABLE}
_PROBABILITY_OPS = frozenset((ops.APPLY, ops.CALL, ops.INDEPENDENT))


def decide_relation(claim: Expr, context: Context, *, quick: bool) -> Decision:
    """Decide one relation with the theory that its types select. Without such a theory it is undecided."""
    if _is_plain_scalar(claim, context):
        return _load_theory(SCALAR_THEORY)(claim, context, quick=quick).decide_claim()
    is_matrix_claim = _has_shapes(context) and not any(assumption.op is ops.DECLARED for assumption in context)
    if is_matrix_claim or not any(_is_about_probability(expr, context) for expr in (claim, *context)):
        return _decide_by_kind(claim, context, quick)
    from bayes_sym.verification.theories.probability.dispatch import decide_probability

    return decide_probability(claim, context, quick, partial(_decide_by_kind, claim, context, quick))


def _is_plain_scalar(claim: Expr, context: Context) -> bool:
    """Return True for the common case, in which no name has a declared type and no operator has one of its own."""
    for assumption in context:
        if assumption.op not in _SCALAR_ASSUMPTION_OPS and (
            remove_quantifier(assumption).op not in _SCALAR_ASSUMPTION_OPS or _is_about_probability(assumption, context)
        ):
            return False
    for summary in map(summarize_nodes, claim.args):
        if not (summary.operators <= _SCALAR_OPS and summary.names.isdisjoint(MOMENTS)):
            return False
    return claim.op in RELATIONS


def _has_shapes(context: Context) -> bool:
    return any(remove_quantifier(assumption).op is ops.SHAPE for assumption in context)


def _is_about_probability(expr: Expr, context: Context) -> bool:
    return not _PROBABILITY_OPS.isdisjoint(summarize_nodes(expr).operators) and any(
        part.op is ops.INDEPENDENT or is_moment(part) or is_probability_operator(part, context)
        for part in get_nodes(expr)
        if part.op in _PROBABILITY_OPS
    )


def _decide_by_kind(claim: Expr, context: Context, quick: bool) -> Decision:
    kind = select_kind(claim, context)
    if (reference := THEORIES[kind]) is None:
        reason = f"claims about a {kind.name.lower()} are not supported"
        return Decision(Verdict.UNDECIDED, reason, cause=Cause.UNSUPPORTED)
    return _load_theory(reference)(claim, context, quick=quick).decide_claim()


def select_kind(claim: Expr, context: Context) -> Kind:
    """Return the first key of `THEORIES` that is the kind of some subexpression of the sides of `claim`."""
    if _has_shapes(context):  # even a scalar may be defined by matrices
        return Kind.MATRIX
    operands = {part for part in get_nodes(claim)[1:] if part.op not in _ARITHMETIC_OPS}
    kinds = {get_type(operand, context).kind for operand in operands}
    for kind in THEORIES:
        if kind in kinds:
            return kind
    return Kind.SCALAR


@cache
def _load_theory(reference: str) -> type[Theory[Any]]:
    module_name, _, class_name = reference.partition(":")
    theory: type[Theory[Any]] = getattr(import_module(f"{__name__}.{module_name}"), class_name)
    return theory
