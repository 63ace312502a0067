"""Instantiation of universal assumptions, and unfolding of function and sequence definitions."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from itertools import product

from bayes_sym.core import ops
from bayes_sym.core.expr import BINDERS, Expr
from bayes_sym.core.traversal import get_bound_variables, walk
from bayes_sym.kernel.context.constraints import is_integer
from bayes_sym.kernel.context.scope import Mode, Scope
from bayes_sym.kernel.errors import RuleNotApplicable
from bayes_sym.kernel.normal_form.collection import is_zero
from bayes_sym.kernel.normal_form.forms import Form
from bayes_sym.kernel.order.signs import SIGN_OF

MAX_UNFOLDING_DEPTH = 6


def is_provable(scope: Scope, assumption: Expr) -> bool:
    """Return whether the comparison or integrality `assumption` is provable without a case split."""
    strict = scope.with_mode(Mode.STRICT)
    candidate_count = len(scope.state.split_candidates)
    try:
        if assumption.op is ops.INTEGER:
            return is_integer(scope, strict.normalize(assumption.args[0]))
        if assumption.op not in SIGN_OF:
            return False
        left, right = (strict.normalize(side) for side in assumption.args)
        return scope.has_sign(left - right, SIGN_OF[assumption.op])
    except RuleNotApplicable:
        return False
    finally:
        del scope.state.split_candidates[candidate_count:]


@contextmanager
def _track_depth(scope: Scope, kind: str) -> Iterator[None]:
    scope.state.depth[kind] += 1
    try:
        yield
    finally:
        scope.state.depth[kind] -= 1


def instantiate_universals(scope: Scope, term: Form, is_bound_variable: bool = False) -> None:
    """Instantiate the universal assumptions at the index or argument `term`, also in the enclosing scopes."""
    state = scope.state
    is_nested = state.depth["universal"] > 0
    if (
        not state.universals
        or (is_nested and not is_bound_variable)
        or any(term.is_identical(existing) for existing in scope.instantiated_terms)
    ):
        return
    is_polynomial = term.den is None and scope.table.filter_by_kind(term.generators, "symbol") == term.generators
    if scope.parent and is_polynomial and not scope.table.get_dependencies(term) & scope.bit:
        instantiate_universals(scope.parent, term)
    scope.instantiated_terms.append(term)
    with _track_depth(scope, "universal"):
        for assumption in list(state.universals):
            names, indices, has_binder = _analyze_universal(assumption)
            if is_nested and has_binder:
                continue
            for values in product(scope.instantiated_terms[-6:], repeat=len(names)):
                if any(value is term for value in values):
                    local_scope = scope.with_mode(Mode.STRICT, dict(zip(names, values, strict=True)))
                    if _meets_restrictions(local_scope, assumption, indices):
                        scope.dispatcher.add_assumption(local_scope, assumption.args[0])


@lru_cache(maxsize=256)
def _analyze_universal(assumption: Expr) -> tuple[list[str], list[str], bool]:
    """Return the bound names of `assumption`, those used as indices, and whether its body contains a binder."""
    names = [variable.name for variable in get_bound_variables(assumption)]
    parts = list(walk(assumption.args[0]))
    indices = {leaf.name for part in parts if part.op is ops.INDEX for leaf in walk(part) if leaf.op is ops.SYMBOL}
    return names, [name for name in names if name in indices], any(p.op in BINDERS or p.op is ops.MEAN for p in parts)


def _meets_restrictions(scope: Scope, assumption: Expr, indices: Iterable[str]) -> bool:
    has_integer_indices = all(is_integer(scope, scope.env[name]) for name in indices)
    return has_integer_indices and all(is_provable(scope, restriction) for restriction in assumption.args[2:])


def unfold_definition(scope: Scope, application: Expr) -> Form | None:
    """Return the value of `application` under a definition `f(t) = ... for all t`, or `None` if none applies."""
    for assumption in scope.state.definitions:
        pattern, body = assumption.args[0].args
        if (pattern.op, pattern.name, len(pattern.args)) != (application.op, application.name, len(application.args)):
            continue
        if scope.state.depth["definition"] > MAX_UNFOLDING_DEPTH:
            return None
        variables, env, fixed_arguments = get_bound_variables(assumption), {}, []
        for parameter, argument in zip(pattern.args, application.args, strict=True):
            if parameter in variables and parameter.name not in env and argument.op not in (ops.BAR, *SIGN_OF):
                env[parameter.name] = scope.normalize(argument)
            else:
                fixed_arguments.append((parameter, argument))
        local_scope = scope.with_mode(scope.mode, env)
        if len(env) < len(variables) or not all(
            _matches_parameter(local_scope, parameter, scope, argument) for parameter, argument in fixed_arguments
        ):
            continue
        if _meets_restrictions(local_scope, assumption, _analyze_universal(assumption)[1]):
            for value in env.values():
                instantiate_universals(scope, value)
            with _track_depth(scope, "definition"):
                return local_scope.normalize(body)
    return None


def _matches_parameter(definition_scope: Scope, parameter: Expr, call_scope: Scope, argument: Expr) -> bool:
    if ops.BAR in (parameter.op, argument.op):
        return parameter == argument
    if parameter.op in SIGN_OF or argument.op in SIGN_OF:
        return False
    return is_zero(call_scope, definition_scope.normalize(parameter) - call_scope.normalize(argument))
