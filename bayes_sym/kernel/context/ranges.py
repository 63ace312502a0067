"""Scopes for the range of a sum, product or integral."""

from __future__ import annotations

from bayes_sym.core import ops
from bayes_sym.core.expr import INFINITY, Expr
from bayes_sym.kernel.context.constraints import add_constraint
from bayes_sym.kernel.context.quantifiers import instantiate_universals
from bayes_sym.kernel.context.scope import Endpoint, Mode, Scope
from bayes_sym.kernel.normal_form.atoms import Atom, get_endpoints, get_innermost_level
from bayes_sym.kernel.normal_form.polynomials import PolynomialKey
from bayes_sym.kernel.order.signs import NONNEGATIVE, POSITIVE


def get_infinity_sign(endpoint: Expr) -> int:
    """Return 1 if `endpoint` is ∞, -1 if it is -∞, and 0 otherwise."""
    return 1 if endpoint == INFINITY else -get_infinity_sign(endpoint.args[0]) if endpoint.op is ops.NEG else 0


def constrain_range(scope: Scope, low: Endpoint, high: Endpoint, sign: int) -> None:
    """Constrain the bound variable of `scope` to lie between `low` and `high`, strictly if `sign` is POSITIVE."""
    if low:
        add_constraint(scope, scope.variable - low, sign)
    if high:
        add_constraint(scope, high - scope.variable, sign)
    instantiate_universals(scope, scope.variable, is_bound_variable=True)


def enter_range(scope: Scope, kind: ops.Op, low: Endpoint, high: Endpoint) -> Scope:
    """Return the inner scope of an operator of this `kind` from `low` to `high`.

    The caller must have proved that the range is not empty.
    """
    inner = scope.enter_binder(ops.INTEGRAL if kind == ops.INTEGRAL else ops.SUM, low, high)
    if kind != ops.INTEGRAL:
        inner.integers.add(inner.generator)
    constrain_range(inner, low, high, POSITIVE if kind == ops.INTEGRAL else NONNEGATIVE)
    return inner


def enter_atom_range(scope: Scope, atom: Atom) -> Scope:
    """Return the inner scope of the operator `atom`, cached on the enclosing scope."""
    outer, (low, high) = (
        scope.get_ancestor(get_innermost_level(scope.table.get_dependencies(atom.args[1])) - 1),
        get_endpoints(atom),
    )
    key = (atom.kind, *(endpoint and PolynomialKey(endpoint.num, endpoint.den) for endpoint in (low, high)))
    if key not in outer.cache:
        inner = outer.cache[key] = enter_range(outer.with_mode(Mode.STRICT, {}), ops.Op(atom.kind), low, high)
        return inner
    return outer.cache[key]
