"""The initial scope of a goal, with the assumptions added and the left side normalized. It is cached across proofs."""

from __future__ import annotations

from collections.abc import Callable
from functools import lru_cache
from threading import get_ident
from typing import NamedTuple

from bayes_sym.core.expr import Expr
from bayes_sym.kernel.context.assumptions import (
    add_assumption,
    has_contradiction,
    is_left_side_defined,
    partition_assumptions,
)
from bayes_sym.kernel.context.quantifiers import is_provable
from bayes_sym.kernel.context.scope import Assumptions, Dispatcher, Mode, Scope
from bayes_sym.kernel.errors import EmptyCase, RingExhausted, RuleNotApplicable
from bayes_sym.kernel.normal_form.atoms import AtomTable
from bayes_sym.kernel.normal_form.forms import Form
from bayes_sym.kernel.normal_form.normalizer import apply_function, normalize
from bayes_sym.kernel.order.inference import infer_sign

_DISPATCHER = Dispatcher(normalize, apply_function, infer_sign, add_assumption)


class Premise(NamedTuple):
    """A proved `claim`, usable where its `assumptions` hold and, if `is_partial`, its left side is defined."""

    claim: Expr
    assumptions: Assumptions
    convergence_conditions: Assumptions
    is_partial: bool


class LeftSide(NamedTuple):
    expr: Expr
    allows_isolated_points: bool  # the only property of the claim that normalization of `expr` depends on


class InitialContext(NamedTuple):
    """Everything that the initial scope depends on; the key of its cache."""

    ring_size: int
    assumptions: Assumptions
    case: Assumptions = ()
    left: LeftSide | None = None
    premises: tuple[Premise, ...] = ()
    antiderivatives: tuple[tuple[Expr, Expr], ...] = ()
    excluded_lemmas: frozenset[str] = frozenset()
    varied_names: frozenset[str] = frozenset()
    propose_display_expr: Callable[[Scope, Form], Expr | None] | None = None


def create_initial_scope(context: InitialContext) -> tuple[Scope, Exception | None]:
    """Return a private copy of the scope for `context`, and the exception that interrupted its construction, if any."""
    scope, error = _build_shared_scope(context, get_ident())
    return scope.fork(), error


@lru_cache(maxsize=64)
def _build_shared_scope(context: InitialContext, thread_id: int) -> tuple[Scope, Exception | None]:
    """Build the scope once for all answers to a problem. The cache is per thread, since forms are reduced in place."""
    polynomial_assumptions, other_assumptions = partition_assumptions(context.assumptions + context.case)
    scope = _build_polynomial_scope(context.ring_size, polynomial_assumptions).fork()
    state = scope.state
    state.antiderivatives, state.excluded_lemmas = context.antiderivatives, context.excluded_lemmas
    state.varied_names, state.propose_display_expr = context.varied_names, context.propose_display_expr
    try:
        _add_assumptions_and_premises(scope, other_assumptions, context)
        if context.left:
            side, state.allows_isolated_points = context.left
            state.left_forms[side] = scope.with_mode(Mode.ASSUMED).normalize(side)
            for form in state.left_forms.values():  # reduce now, so that no attempt mutates the cached forms
                form.cancel_factors()
    except (RuleNotApplicable, ZeroDivisionError, RingExhausted, EmptyCase) as error:
        return scope, error.with_traceback(None)
    return scope, None


@lru_cache(maxsize=128)
def _build_polynomial_scope(ring_size: int, assumptions: Assumptions) -> Scope:
    """Return the scope of the polynomial `assumptions`, which many proofs share."""
    scope = Scope(AtomTable(ring_size), _DISPATCHER)
    trusted_scope = scope.with_mode(Mode.TRUSTED)
    for assumption in assumptions:
        add_assumption(trusted_scope, assumption)
    return scope


def _add_assumptions_and_premises(scope: Scope, assumptions: Assumptions, context: InitialContext) -> None:
    for assumption in assumptions:
        add_assumption(scope, assumption)
    if context.case and has_contradiction(scope, context.assumptions + context.case):
        raise EmptyCase
    for premise in context.premises:
        is_applicable = all(item in context.assumptions or is_provable(scope, item) for item in premise.assumptions)
        if is_applicable and (not premise.is_partial or is_left_side_defined(scope, premise.claim)):
            add_assumption(scope, premise.claim)
            scope.state.side_conditions += premise.convergence_conditions
    scope.state.steps.clear()
