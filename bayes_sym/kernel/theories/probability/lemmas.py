"""The named inequalities. Each rule checks its conditions, and returns an expression that is nonnegative."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from bayes_sym.core import ops
from bayes_sym.core.expr import Expr, add, call, get_rational_value, node, number, symbol
from bayes_sym.core.probability.declarations import Role
from bayes_sym.core.probability.operators import (
    Items,
    build_probability,
    build_support_sum,
    is_moment,
    is_support_sum,
    split_operator,
)
from bayes_sym.core.substitution import substitute
from bayes_sym.core.traversal import get_nodes
from bayes_sym.kernel.axioms import Lemma
from bayes_sym.kernel.errors import RuleNotApplicable
from bayes_sym.kernel.theories.probability.definitions import build_expectation
from bayes_sym.kernel.theories.probability.normalizer import Normalizer
from bayes_sym.kernel.theories.probability.polynomials import ONE

ARGUMENT = symbol("?u")  # the argument of the convex function in Jensen's inequality
ASSUMPTION = "assumption"

LEMMAS = {
    "probability-rules": Lemma(
        "The sum and product rules",
        r"A probability is nonnegative and additive, and $p(x | y) = p(x, y)/p(y)$ and $p(y) = \sum_x p(x, y)$; "
        "an expectation is a sum or integral against the joint density, in any order where it converges absolutely.",
    ),
    "independence": Lemma(
        "Conditional independence",
        "If x is independent of y given z, then $p(x, y | z) = p(x | z) p(y | z)$. "
        "Independence obeys symmetry, decomposition, weak union and contraction.",
    ),
    "union-bound": Lemma("The union bound", "The probability of a union is at most the sum of the probabilities."),
    "gibbs": Lemma(
        "Gibbs' inequality",
        r"$\sum_x q(x) \log(q(x)/p(x)) \ge 0$ for densities q and p; so mutual information is nonnegative.",
    ),
    "jensen": Lemma("Jensen's inequality", "$E[f(X)] >= f(E[X])$ if f is convex on an interval that contains X."),
    "markov": Lemma(
        "Markov's inequality", "$c P(A) <= E[X]$ if X is nonnegative, and at least c wherever the event A occurs."
    ),
    "chebyshev": Lemma("Chebyshev's inequality", "$k^2 P(abs(X - m) >= k) <= E[(X - m)^2]$ for $k >= 0$."),
    "cauchy-schwarz-moments": Lemma("The Cauchy–Schwarz inequality for moments", "$E[X Y]^2 <= E[X^2] E[Y^2]$."),
}


class Instance(NamedTuple):
    """An application of the rule that `RULES` has for `rule`."""

    rule: str
    arguments: Items


def _require(condition: bool, description: str) -> None:
    if not condition:
        raise RuleNotApplicable(f"could not show that {description}")


def _prove_pointwise(normalizer: Normalizer, claim: Expr, *hypotheses: Expr) -> bool:
    """Return whether `claim` holds at each outcome that satisfies `hypotheses`. Each operator is one unknown number."""
    space, unknowns = normalizer.space, {}  # type: ignore[var-annotated]

    def abstract(expr: Expr) -> Expr:
        if space.is_operator(expr):
            return unknowns.setdefault(expr, symbol(f"?{len(unknowns)}c"))
        return expr.with_args(map(abstract, expr.args)) if expr.args else expr

    claim, *assumptions = map(abstract, (claim, *hypotheses))
    bounds = [node(ops.GE, unknown, 0) for expr, unknown in unknowns.items() if is_nonnegative(normalizer, expr)]
    equations = [node(ops.EQ, *map(abstract, item)) for item in normalizer.statement.definitions.items()]
    return normalizer.algebra.prove_scalar(claim, (*assumptions, *bounds, *equations))


def is_nonnegative(normalizer: Normalizer, expr: Expr) -> bool:
    """Return whether `expr` is nonnegative at each outcome where it is defined."""
    space = normalizer.space
    if normalizer.is_probability(expr) or (is_moment(expr) and expr.name == "Var"):
        return True
    if expr.op is ops.CALL and expr.name in ("abs", "exp", "sqrt", "indicator"):
        return True
    if expr.op is ops.POW and (get_rational_value(expr.args[1]) or 1) % 2 == 0:
        return True
    if is_moment(expr):
        return expr.name == "E" and is_nonnegative(normalizer, split_operator(expr).arguments[0])
    if is_support_sum(expr):  # an assumption on a free symbol says nothing about a bound one of the same name
        return space.is_variable(expr.args[1]) and is_nonnegative(normalizer, expr.args[0])
    if expr.op is ops.ADD and expr.args == (number(1), -(mass := -expr.args[-1])) and space.is_density(mass):
        points = filter(None, map(space.get_point, split_operator(mass).arguments))
        return all(variable.name in space.discrete for variable, _ in points)
    if space.is_information(expr):
        variables = split_operator(expr).arguments
        return expr.name == "H" and all(space.is_variable(item) and item.name in space.discrete for item in variables)
    if expr.op in (ops.ADD, ops.MUL, ops.DIV) and all(is_nonnegative(normalizer, part) for part in expr.args):
        return True
    return _prove_pointwise(normalizer, node(ops.GE, expr, 0))


def _apply_monotonicity(normalizer: Normalizer, expr: Expr) -> Expr:
    _require(is_nonnegative(normalizer, expr), "the quantity is nonnegative")
    return expr


def _apply_assumption(normalizer: Normalizer, assumption: Expr) -> Expr:
    statement = normalizer.statement
    _require(assumption in statement.constraints or assumption in statement.premises, "it is an assumption")
    _require(assumption.op in (ops.LT, ops.LE, ops.GT, ops.GE), "the assumption is an inequality")
    left, right = assumption.args
    return left - right if assumption.op in (ops.GT, ops.GE) else right - left


def _apply_union_bound(normalizer: Normalizer, probability: Expr) -> Expr:
    arguments, _, conditions, _ = split_operator(probability)
    _require(normalizer.space.is_density(probability) and len(arguments) == 1, "it is a probability")
    union = arguments[0]
    _require(union.op in (ops.UNION, ops.INDEXED_UNION), "the event is a union")
    if union.op is ops.UNION:
        return add(*(build_probability(event, conditions=conditions) for event in union.args)) - probability
    _require(all(union.args[1] not in get_nodes(item) for item in conditions), "no condition has the index")
    return node(ops.SUM, build_probability(union.args[0], conditions=conditions), *union.args[1:]) - probability


def _is_divergence(normalizer: Normalizer, expr: Expr) -> bool:
    """Return whether `expr` is a mutual information, or KL(q || r) for an r that is a density of the variables of q."""
    if not normalizer.space.is_information(expr) or expr.name == "H":
        return False
    if expr.name == "I":
        return True
    (first,), (second,), *_ = split_operator(expr)
    total = second
    for value in split_operator(first).arguments:
        total = build_support_sum(ops.SUM, total, value)
    return normalizer.is_probability(second) and normalizer.normalize(total) == ONE


def _apply_gibbs(normalizer: Normalizer, expr: Expr) -> Expr:
    """Accept a divergence, or an expectation of one."""
    divergence = split_operator(expr).arguments[0] if is_moment(expr) and expr.name == "E" else expr
    _require(_is_divergence(normalizer, divergence), "it is a divergence of two densities")
    return expr


def _is_convex(normalizer: Normalizer, function: Expr, body: Expr) -> bool:
    """Return whether `function` of `ARGUMENT` is convex on an interval that contains each value of `body`."""
    is_negated = function.op is ops.NEG
    core = function.args[0] if is_negated else function
    if core.op is ops.APPLY and core.args == (ARGUMENT,):
        return core.name in normalizer.space.roles[Role.CONCAVE if is_negated else Role.CONVEX]
    if core.op is ops.CALL and core.name in (("min",) if is_negated else ("abs", "max")):
        return all(part == ARGUMENT or ARGUMENT not in get_nodes(part) for part in core.args)
    if any(
        part.op is ops.APPLY or part.name not in ("exp", "log", "sqrt")
        for part in get_nodes(core)
        if part.op in (ops.CALL, ops.APPLY)
    ):
        return False
    curvature = node(ops.GE, node(ops.DERIVATIVE, node(ops.DERIVATIVE, function, ARGUMENT), ARGUMENT), 0)
    is_smooth = not any(part.name == "sqrt" or _is_fractional_power(part) for part in get_nodes(core))
    if is_smooth and normalizer.algebra.prove_scalar(curvature):
        return True
    is_root = core == call("sqrt", ARGUMENT) or (
        core.op is ops.POW and core.args[0] == ARGUMENT and (get_rational_value(core.args[1]) or 0) > 0
    )
    is_inside = is_nonnegative(normalizer, body) if is_root else _prove_pointwise(normalizer, node(ops.GT, body, 0))
    has_kink = not is_root and not is_smooth and core.args[:1] != (ARGUMENT,)
    return is_inside and not has_kink and normalizer.algebra.prove_scalar(curvature, (node(ops.GT, ARGUMENT, 0),))


def _is_fractional_power(expr: Expr) -> bool:
    """Return whether `expr` is a power of something that depends on `ARGUMENT`, to other than an integer."""
    if expr.op is not ops.POW or ARGUMENT not in get_nodes(expr.args[0]):
        return False
    exponent = get_rational_value(expr.args[1])
    return exponent is None or exponent.denominator != 1


def _apply_jensen(normalizer: Normalizer, function: Expr, mean: Expr) -> Expr:
    _require(is_moment(mean) and mean.name == "E", "it is an expectation")
    (body,) = split_operator(mean).arguments
    is_constant = not any(
        normalizer.space.is_operator(part)
        or part.name in normalizer.space.variables
        or part.name in normalizer.space.aliases
        for part in get_nodes(function)
    )
    _require(is_constant and _is_convex(normalizer, function, body), "the function is convex")
    averaged = build_expectation(substitute(function, {ARGUMENT.name: body}), mean)
    return averaged - substitute(function, {ARGUMENT.name: mean})


def _apply_markov(normalizer: Normalizer, event: Expr, mean: Expr, level: Expr) -> Expr:
    (body,), _, conditions, subscript = split_operator(mean)
    _require(is_moment(mean) and mean.name == "E" and not subscript, "it is an expectation")
    _require(not normalizer.space.get_leaves(level), "the threshold is a constant")
    _require(is_nonnegative(normalizer, body), "the variable is nonnegative")
    _require(_prove_pointwise(normalizer, node(ops.GE, body, level), event), "the event implies the threshold")
    return mean - level * build_probability(event, conditions=conditions)


def _apply_chebyshev(normalizer: Normalizer, probability: Expr) -> Expr:
    """Accept P(|D| >= k), also with > or with the sides exchanged."""
    arguments, _, conditions, _ = split_operator(probability)
    event = arguments[0]
    is_tail = len(arguments) == 1 and event.op in (ops.GE, ops.GT, ops.LE, ops.LT)
    _require(normalizer.space.is_density(probability) and is_tail, "it is the probability of a comparison")
    distance, level = event.args if event.op in (ops.GE, ops.GT) else event.args[::-1]
    _require(distance.op is ops.CALL and distance.name == "abs", "the event bounds an absolute value")
    _require(not normalizer.space.get_leaves(level) and is_nonnegative(normalizer, level), "k is a constant, k >= 0")
    square = build_expectation(distance.args[0] ** 2, build_probability(event, conditions=conditions))
    return square - level**2 * probability


def _apply_cauchy_schwarz(normalizer: Normalizer, moment: Expr, first: Expr, second: Expr) -> Expr:
    _require(is_moment(moment), "it is a moment")
    squares = build_expectation(first**2, moment) * build_expectation(second**2, moment)
    return squares - build_expectation(node(ops.MUL, first, second), moment) ** 2


RULES: dict[str, Callable[..., Expr]] = {
    ASSUMPTION: _apply_assumption,
    "monotonicity": _apply_monotonicity,
    "union-bound": _apply_union_bound,
    "gibbs": _apply_gibbs,
    "jensen": _apply_jensen,
    "markov": _apply_markov,
    "chebyshev": _apply_chebyshev,
    "cauchy-schwarz-moments": _apply_cauchy_schwarz,
}
