"""The named inequalities. Each builder takes untrusted parameters, and returns an instance with its hypotheses."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from bayes_sym.core import ops
from bayes_sym.core.expr import ONE, PI, Expr, add, call, mul, node, symbol
from bayes_sym.core.substitution import substitute
from bayes_sym.core.traversal import get_free_symbols
from bayes_sym.kernel.errors import RuleNotApplicable
from bayes_sym.kernel.theories.differentiation.rules import differentiate

# The argument of a convex function, and the index of a summand. No claim can contain these names.
ARGUMENT, INDEX = symbol("@t"), symbol("@i")


class Hypothesis(NamedTuple):
    claim: Expr  # must be defined and true wherever `restrictions` hold
    restrictions: tuple[Expr, ...] = ()


class Instance(NamedTuple):
    """The inequality `smaller` <= `larger`, which holds if all `hypotheses` do."""

    smaller: Expr
    larger: Expr
    hypotheses: tuple[Hypothesis, ...]
    is_strict: bool = False


def _require_positive(*values: Expr) -> tuple[Hypothesis, ...]:
    return tuple(Hypothesis(node(ops.GT, value, 0)) for value in values)


def _require_termwise(low: Expr, high: Expr, *claims: Expr) -> tuple[Hypothesis, ...]:
    if INDEX.name in get_free_symbols(node(ops.TUPLE, low, high)):
        raise RuleNotApplicable("the bounds of a sum must not depend on its index")
    restrictions = node(ops.INTEGER, INDEX), node(ops.GE, INDEX, low), node(ops.LE, INDEX, high)
    return tuple(Hypothesis(claim, restrictions) for claim in claims)


def _build_jensen(function: Expr, weight: Expr, point: Expr, low: Expr, high: Expr, infimum: Expr) -> Instance:
    """W φ(Σ w u / W) <= Σ w φ(u) for a `function` φ convex above `infimum`; `ARGUMENT` stands for no bound."""
    if INDEX.name in get_free_symbols(function) or (infimum != ARGUMENT and infimum.op is not ops.NUMBER):
        raise RuleNotApplicable("a convex function and its domain must not depend on the index")
    total = node(ops.SUM, weight, INDEX, low, high)
    mean = node(ops.SUM, weight * point, INDEX, low, high) / total
    domain = () if infimum == ARGUMENT else (node(ops.GT, ARGUMENT, infimum),)
    memberships = [substitute(condition, {ARGUMENT.name: point}) for condition in domain]
    hypotheses = _require_termwise(low, high, node(ops.GE, weight, 0), *memberships) + _require_positive(total)
    if function != call("abs", ARGUMENT):
        derivative = differentiate(function, ARGUMENT)
        claims = [node(ops.EQ, part, part) for part in (function, derivative)]
        claims.append(node(ops.GE, differentiate(derivative, ARGUMENT), 0))
        hypotheses += tuple(Hypothesis(claim, domain) for claim in claims)
    values = node(ops.SUM, weight * substitute(function, {ARGUMENT.name: point}), INDEX, low, high)
    return Instance(total * substitute(function, {ARGUMENT.name: mean}), values, hypotheses)


def _build_cauchy_schwarz(cross: Expr, first: Expr, second: Expr, low: Expr, high: Expr, power: Expr) -> Instance:
    """(Σ h)² <= Σ f · Σ g where h² <= f g, or the square root of that if `power` is 1."""
    claims = node(ops.GE, first, 0), node(ops.GE, second, 0), node(ops.LE, cross**2, first * second)
    cross, first, second = (node(ops.SUM, body, INDEX, low, high) for body in (cross, first, second))
    hypotheses = _require_termwise(low, high, *claims)
    if power == ONE:
        return Instance(call("abs", cross), call("sqrt", first) * call("sqrt", second), hypotheses)
    return Instance(cross**2, first * second, hypotheses)


def _build_means_inequality(*values: Expr) -> Instance:
    hypotheses = tuple(Hypothesis(node(ops.GE, value, 0)) for value in values)
    return Instance(mul(*values) ** (ONE / len(values)), add(*values) / len(values), hypotheses)


def _build_binomial_bound(total: Expr, count: Expr) -> Instance:
    """A term of the binomial distribution with p = `count`/`total` is at most 1."""
    integers = tuple(Hypothesis(node(ops.INTEGER, value)) for value in (total, count))
    bound = (total / count) ** count * (total / (total - count)) ** (total - count)
    return Instance(call("binomial", total, count), bound, integers + _require_positive(count, total - count))


def _build_gamma_bound(function: Expr, side: Expr) -> Instance:
    """Bound the call `function` of ψ or ψ', or the logarithm of that of Γ or !: from above if `side` is 1."""
    x = function.args[-1]
    stirling = (x - ONE / 2) * call("log", x) - x + call("log", 2 * PI) / 2
    bounds = {
        call("gamma", x): (stirling, stirling + 1 / (12 * x)),
        call("factorial", x): (stirling + call("log", x), stirling + call("log", x) + 1 / (12 * x)),
        call("digamma", x): (call("log", x) - 1 / x, call("log", x) - 1 / (2 * x)),
        call("polygamma", 1, x): (1 / x + 1 / (2 * x**2), 1 / x + 1 / x**2),
    }
    if function not in bounds:
        raise RuleNotApplicable("no bounds are known for this function")
    lower, upper = bounds[function]
    value = call("log", function) if function.name in ("gamma", "factorial") else function
    smaller, larger = (value, upper) if side == ONE else (lower, value)
    return Instance(smaller, larger, _require_positive(x), is_strict=True)


INSTANCE_BUILDERS: dict[str, Callable[..., Instance]] = {
    "jensen-for-sums": _build_jensen,
    "cauchy-schwarz": _build_cauchy_schwarz,
    "am-gm": _build_means_inequality,
    "binomial-theorem": _build_binomial_bound,
    "stirling-bounds": _build_gamma_bound,
}
