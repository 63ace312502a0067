"""The density, support and parameter conditions of a distribution node."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache

from bayes_sym.core import ops
from bayes_sym.core.expr import ONE, ZERO, Expr, node, symbol
from bayes_sym.core.traversal import get_nodes
from bayes_sym.distributions.aliases import find_family, resolve_distribution, split_point
from bayes_sym.distributions.families import BIVARIATE_FAMILIES, FAMILIES, VECTOR_FAMILIES, Assumptions
from bayes_sym.runtime.errors import InputError

_SPECIAL_CASES: dict[str, tuple[str, Callable[..., tuple[Expr, ...]]]] = {
    "Bernoulli": ("Binomial", lambda p: (ONE, p)),
    "Exponential": ("Gamma", lambda rate: (ONE, rate)),
    "ChiSquared": ("Gamma", lambda df: (df / 2, ONE / 2)),
    "InverseChiSquared": ("InverseGamma", lambda df: (df / 2, ONE / 2)),
    "ScaledInverseChiSquared": ("InverseGamma", lambda df, variance: (df / 2, df * variance / 2)),
    "Cauchy": ("StudentT", lambda location, scale: (ONE, location, scale)),
}


def build_density(distribution: Expr, point: Expr) -> Expr:
    """Return the density or mass of `distribution` at `point`, which must lie in its support."""
    _check_sizes(distribution, point)
    return FAMILIES[distribution.name].density(point, *distribution.args)


def build_support(distribution: Expr, point: Expr) -> Assumptions:
    """Return the assumptions that `point` is in the support of `distribution`, including `integer` if discrete."""
    _check_sizes(distribution, point)
    return FAMILIES[distribution.name].support(point, *distribution.args)


def build_parameter_conditions(distribution: Expr) -> Assumptions:
    """Return the assumptions that the parameters of `distribution` must satisfy."""
    _check_sizes(distribution, None)
    return FAMILIES[distribution.name].conditions(*distribution.args)


def label_parameters(distribution: Expr) -> Expr:
    """Return `distribution` with named parameters, for output: `Gamma(shape = a, rate = b)`."""
    names = FAMILIES[distribution.name].parameters
    return distribution.with_args(node(ops.EQ, symbol(n), arg) for n, arg in zip(names, distribution.args, strict=True))


def generalize_family(distribution: Expr) -> Expr:
    """Rewrite a special case in its general family, so that `Exponential(b)` compares equal to `Gamma(1, b)`."""
    if distribution.name == "Uniform" and distribution.args == (ZERO, ONE):
        return Expr(ops.DISTRIBUTION, (ONE, ONE), "Beta")
    if distribution.name not in _SPECIAL_CASES:
        return distribution
    name, parameters = _SPECIAL_CASES[distribution.name]
    return Expr(ops.DISTRIBUTION, parameters(*distribution.args), name)


def expand_densities(expr: Expr) -> tuple[Expr, Assumptions]:
    """Return `expr` with each density such as `Gam(x; a, b)` expanded, and the conditions on their parameters."""
    return _expand_densities(expr) if any(map(_names_family, get_nodes(expr))) else (expr, ())


def _names_family(expr: Expr) -> bool:
    return expr.op in (ops.DISTRIBUTION, ops.APPLY) and bool(find_family(expr.name))


@lru_cache(maxsize=1024)
def _expand_densities(expr: Expr) -> tuple[Expr, Assumptions]:
    expansions = list(map(expand_densities, expr.args))
    part = expr.with_args(arg for arg, _ in expansions)
    assumptions = [assumption for _, conditions in expansions for assumption in conditions]
    # g(x; a, b) and t(x | n) are more often arbitrary functions.
    is_function = part.op is ops.APPLY and len(part.name) == 1 and part.name not in "NBU"
    if _names_family(part) and not is_function and (point := split_point(part)[0]) is not None:
        with suppress(InputError):
            distribution = resolve_distribution(part)
            part = build_density(distribution, point)
            assumptions += build_parameter_conditions(distribution)
    return part, tuple(dict.fromkeys(assumptions))


def _check_sizes(distribution: Expr, point: Expr | None) -> None:
    name, vector = distribution.name, distribution.args[-1]
    if name in VECTOR_FAMILIES and vector.op is not ops.TUPLE:
        raise InputError(f"{name} needs its {FAMILIES[name].parameters[-1]} written out, one for each outcome")
    size = 2 if name in BIVARIATE_FAMILIES else len(vector.args) if name in ("Multinomial", "Dirichlet") else 0
    if point is not None and size != (len(point.args) if point.op is ops.TUPLE else 0):
        raise InputError(f"this {name} is a distribution of {f'{size} numbers' if size else 'one number'}")
