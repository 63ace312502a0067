"""Translation of assumptions into constraints, substitutions, definitions and universal statements."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterable
from contextlib import suppress
from functools import lru_cache
from operator import itemgetter

from bayes_sym.core import ops
from bayes_sym.core.expr import BINDERS, Expr
from bayes_sym.core.traversal import get_bound_variables, get_nodes, summarize_nodes
from bayes_sym.kernel.context.constraints import add_constraint, add_integer_constraint
from bayes_sym.kernel.context.equations import add_equation
from bayes_sym.kernel.context.ranges import get_infinity_sign
from bayes_sym.kernel.context.scope import Assumptions, Mode, Scope
from bayes_sym.kernel.errors import RuleNotApplicable
from bayes_sym.kernel.order.inference import is_sign_impossible
from bayes_sym.kernel.order.signs import SIGN_OF
from bayes_sym.kernel.theories import find_theory

_POLYNOMIAL_OPS = frozenset(
    (ops.INTEGER, ops.LT, ops.LE, ops.GT, ops.GE, ops.NE, ops.SYMBOL, ops.NUMBER, ops.ADD, ops.NEG, ops.MUL)
)


_RANDOM_DECLARATION_OPS = (ops.RANDOM, ops.DISTRIBUTED_AS)
# Assumptions that change the meaning of no expression, so that ignoring them only loses proofs.
_IGNORABLE_OPS = frozenset((ops.REAL, ops.VARIABLE, ops.FUNCTION, ops.APPROX, ops.PROPTO, ops.PLUS_CONST))
_IGNORABLE_OPS |= {ops.DECLARED, ops.INDEPENDENT}
_BUILTIN_OPS = frozenset((*SIGN_OF, *_RANDOM_DECLARATION_OPS, *_IGNORABLE_OPS, ops.INTEGER, ops.AND, ops.FORALL))


def get_declared_names(declaration: Expr) -> set[str]:
    """Return the names that `declaration` applies to: x for x_i, and both X and Y for X + Y."""
    subject = declaration.args[0]
    return {subject.name} if subject.op in (ops.SYMBOL, ops.INDEX) else {part.name for part in get_nodes(subject)}


def flatten_conjunctions(assumptions: Iterable[Expr]) -> list[Expr]:
    conjuncts: list[Expr] = []
    for assumption in assumptions:
        conjuncts += flatten_conjunctions(assumption.args) if assumption.op is ops.AND else (assumption,)
    return conjuncts


@lru_cache(maxsize=256)
def partition_assumptions(assumptions: tuple[Expr, ...]) -> tuple[tuple[Expr, ...], tuple[Expr, ...]]:
    """Return the assumptions that need no rule to normalize, and the others in order of complexity."""

    def get_rank(assumption: Expr) -> int:
        if assumption.op in (*_RANDOM_DECLARATION_OPS, ops.FORALL):
            return 0
        present_ops = summarize_nodes(assumption).operators
        if present_ops <= _POLYNOMIAL_OPS:
            return 1 if assumption.op is ops.INTEGER else 2
        if present_ops.isdisjoint((*BINDERS, ops.CALL, ops.APPLY, ops.INDEX, ops.MEAN)):
            return 3 if assumption.op is ops.INTEGER else 5 if assumption.op is ops.EQ else 4
        return 6

    ranked = sorted([(get_rank(item), item) for item in flatten_conjunctions(assumptions)], key=itemgetter(0))
    ordered, polynomial_count = tuple(map(itemgetter(1), ranked)), bisect_right(ranked, 2, key=itemgetter(0))
    return ordered[:polynomial_count], ordered[polynomial_count:]


def add_assumption(scope: Scope, assumption: Expr) -> None:
    """Add `assumption` to `scope`. A comparison that cannot be normalized is ignored, which only loses proofs."""
    if assumption.op not in _BUILTIN_OPS:
        # An unknown declaration may change the type of a name, so it must not be ignored.
        if not (rule := find_theory(assumption.op).assumptions.get(assumption.op)):
            raise RuleNotApplicable(f"the kernel has no rule for an assumption with the operator `{assumption.op}`")
        return rule(scope, assumption)
    trusted_scope, state = scope if scope.mode is Mode.TRUSTED else scope.with_mode(Mode.TRUSTED), scope.state
    candidate_count, is_false = len(state.split_candidates), False
    with suppress(RuleNotApplicable):
        if assumption.op is ops.EQ and any(map(get_infinity_sign, assumption.args)):
            pass  # normalizing the other side would mark a divergent sum or integral as defined
        elif assumption.op in SIGN_OF:
            left, right = trusted_scope.normalize(assumption.args[0]), trusted_scope.normalize(assumption.args[1])
            if assumption.op is ops.EQ:
                add_equation(scope, left, right)
                is_false = bool((left - right).as_constant())
            else:
                add_constraint(scope, left - right, SIGN_OF[assumption.op])
        elif assumption.op is ops.INTEGER:
            add_integer_constraint(scope, trusted_scope.normalize(assumption.args[0]))
        elif assumption.op is ops.AND:
            for part in assumption.args:
                add_assumption(scope, part)
        elif assumption.op in _RANDOM_DECLARATION_OPS:
            scope.table.random_names.update(get_declared_names(assumption))
        elif assumption.op is ops.FORALL and not scope.env:
            _add_universal(scope, assumption)
    state.fallback_split_candidates += state.split_candidates[candidate_count:]
    del state.split_candidates[candidate_count:]
    if (
        assumption.op is ops.EQ
        and assumption.args[0].op in (ops.LIMIT, ops.INTEGRAL, ops.SUM, ops.PRODUCT)
        and not scope.env
        and not is_false  # the rewrite would hide the contradiction
    ):
        state.rewrites[assumption.args[0]] = assumption.args[1]


def _add_universal(scope: Scope, assumption: Expr) -> None:
    body = assumption.args[0]
    if body.op in _RANDOM_DECLARATION_OPS or body.op not in _BUILTIN_OPS:
        add_assumption(scope, body)
    elif (
        body.op is ops.EQ
        and body.args[0].op in (ops.APPLY, ops.INDEX)
        and set(get_bound_variables(assumption)) <= {*body.args[0].args}
    ):
        scope.state.definitions.append(assumption)
    else:
        scope.state.universals.append(assumption)
        scope.instantiated_terms.clear()


def is_left_side_defined(scope: Scope, claim: Expr) -> bool:
    try:
        return claim.op in SIGN_OF and bool(scope.with_mode(Mode.STRICT).normalize(claim.args[0]))
    except RuleNotApplicable:
        return False


def has_contradiction(scope: Scope, assumptions: Assumptions) -> bool:
    """Return whether one of `assumptions`, all already added to `scope`, is provably false."""
    trusted_scope = scope.with_mode(Mode.TRUSTED)
    for assumption in reversed(assumptions):
        try:
            if assumption.op is ops.INTEGER:
                value = trusted_scope.normalize(assumption.args[0]).as_constant()
                if value is not None and value.q != 1:
                    return True
            elif assumption.op in SIGN_OF and not any(map(get_infinity_sign, assumption.args)):
                left, right = (trusted_scope.normalize(side) for side in assumption.args)
                if is_sign_impossible(scope, left - right, SIGN_OF[assumption.op]):
                    return True
        except RuleNotApplicable:
            continue
    scope.state.split_candidates.clear()
    return False
