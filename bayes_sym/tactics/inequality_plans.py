"""Plans for inequalities that need more than the sign search: instances of named inequalities, and anchors."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from itertools import combinations, product

from bayes_sym.core import ops
from bayes_sym.core.expr import INFINITY, ONE, ZERO, E, Expr, call, get_rational_value, mul, node, number, symbol
from bayes_sym.core.substitution import replace_subtree, substitute
from bayes_sym.core.traversal import get_free_symbols, walk
from bayes_sym.kernel.context.scope import Assumptions
from bayes_sym.kernel.errors import RuleNotApplicable
from bayes_sym.kernel.goals.attempt import ProofAttempt
from bayes_sym.kernel.goals.inequalities import AnchorPlan, LemmaPlan
from bayes_sym.kernel.goals.inequality_lemmas import ARGUMENT, INDEX
from bayes_sym.kernel.theories.differentiation.rules import differentiate, is_continuous

MAX_ANCHORED_SYMBOLS = 3
MAX_SUMMANDS = 4
_HALF = ONE / 2
_BOUND_OPS = (ops.LT, ops.LE, ops.GT, ops.GE)


def propose_plans(attempt: ProofAttempt, claim: Expr, assumptions: Assumptions) -> Iterator[LemmaPlan | AnchorPlan]:
    """Yield the plans for the inequality `claim`, the most specific first."""
    summands = _find_summands(claim, assumptions)
    for bounds in dict.fromkeys(bounds for _, bounds in summands):
        bodies = [body for body, other_bounds in summands if other_bounds == bounds][:MAX_SUMMANDS]
        is_algebraic = not any(part == E or part.name in ("log", "exp") for body in bodies for part in walk(body))
        yield from _propose_cauchy_schwarz(bodies, bounds) if is_algebraic else ()
        yield from _propose_jensen(bodies, bounds)
    for part in dict.fromkeys(walk(claim)):
        yield from _propose_function_bounds(part)
    if not summands:
        yield from _propose_anchors(attempt, claim, assumptions)


def _find_summands(claim: Expr, assumptions: Assumptions) -> list[tuple[Expr, tuple[Expr, ...]]]:
    """Return the body, in `INDEX`, and the bounds of each finite sum. A product counts as a sum of logarithms."""
    summands: list[tuple[Expr, tuple[Expr, ...]]] = []
    for part in (part for expr in (claim, *assumptions) for part in walk(expr)):
        if part.op is ops.MEAN:
            summands.append((Expr(ops.INDEX, (INDEX,), part.name), (ONE, part.args[0])))
        elif part.op in (ops.SUM, ops.PRODUCT) and part.args[3] != INFINITY:
            body = substitute(part.args[0], {part.args[1].name: INDEX})
            if part.op is ops.PRODUCT:
                body = body.args[1] * call("log", body.args[0]) if body.op is ops.POW else call("log", body)
            summands.append((body, part.args[2:]))
    return list(dict.fromkeys(summands))


def _propose_jensen(bodies: list[Expr], bounds: tuple[Expr, ...]) -> Iterator[LemmaPlan]:
    for body in bodies:
        body = body.args[0] if body.op is ops.NEG else body
        factors = _split_factors(body)
        for position, factor in enumerate(factors):
            weight = mul(*factors[:position], *factors[position + 1 :])
            multipliers: tuple[Expr, ...] = (ONE, 1 / node(ops.SUM, weight, INDEX, *bounds))
            if factor.op is ops.CALL and factor.name == "log" and len(factor.args) == 2:
                multipliers = tuple(item / call("log", factor.args[1]) for item in multipliers)
            for function, point, infimum in _iterate_convex_functions(factor):
                yield LemmaPlan("jensen-for-sums", (function, weight, point, *bounds, infimum), multipliers, bounds)


def _split_factors(body: Expr) -> list[Expr]:
    if body.op is ops.DIV:
        return [*_split_factors(body.args[0]), 1 / body.args[1]]
    return [factor for part in body.args for factor in _split_factors(part)] if body.op is ops.MUL else [body]


def _iterate_convex_functions(factor: Expr) -> Iterator[tuple[Expr, Expr, Expr]]:
    """Yield ways to write ±`factor` as a convex function: the function, its argument, and the infimum of its domain."""
    if factor.op is ops.CALL and factor.name == "log":
        for point in (factor.args[0], 1 / factor.args[0]):
            yield -call("log", ARGUMENT), point, ZERO
        return
    points = [argument for argument in factor.args if INDEX.name in get_free_symbols(argument)]
    if factor.op not in (ops.CALL, ops.POW, ops.DIV) or len(points) != 1:
        return
    function = replace_subtree(factor, points[0], ARGUMENT)
    is_total = factor.name in ("exp", "abs", "cosh") or factor.args[0] == E or factor.args[-1] == number(2)
    yield function, points[0], ARGUMENT if is_total else ZERO
    if not is_total:
        yield -function, points[0], ZERO


def _propose_cauchy_schwarz(bodies: list[Expr], bounds: tuple[Expr, ...]) -> Iterator[LemmaPlan]:
    candidates = [*bodies, ONE]
    for cross, power in product(candidates, (number(2), ONE)):
        for first, second in combinations([body for body in candidates if body != cross], 2):
            yield LemmaPlan("cauchy-schwarz", (cross, first, second, *bounds, power), (ONE, _HALF), bounds)


def _propose_function_bounds(part: Expr) -> Iterator[LemmaPlan]:
    radicand, degree = _match_root(part)
    if radicand.op is ops.MUL and len(radicand.args) == degree:
        yield LemmaPlan("am-gm", radicand.args, (ONE, number(degree)))
    if part.op is not ops.CALL:
        return
    if part.name == "binomial":
        yield LemmaPlan("binomial-theorem", part.args, (ONE,))
    if part.name in ("gamma", "factorial", "digamma", "polygamma"):
        for side in (ONE, ZERO):
            yield LemmaPlan("stirling-bounds", (part, side), (ONE,))


def _match_root(expr: Expr) -> tuple[Expr, int]:
    if expr.op is ops.CALL and expr.name == "root":
        return expr.args[0], expr.args[1].p
    exponent = get_rational_value(expr.args[1]) if expr.op is ops.POW else None
    return (expr.args[0], exponent.denominator) if exponent and exponent.numerator == 1 else (expr, 0)


def _propose_anchors(attempt: ProofAttempt, claim: Expr, assumptions: Assumptions) -> Iterator[AnchorPlan]:
    """Yield each variable with the bounds of its range, with ±∞, 0, 1, the other variables and a stationary point."""
    symbols = [symbol(name) for name in sorted(get_free_symbols(claim))]
    variables = [variable for variable in symbols if is_continuous(claim.args[0] - claim.args[1], variable)]
    has_power = any(side.op in (ops.POW, ops.MUL, ops.DIV) or side.name in ("exp", "cosh") for side in claim.args)
    for takes_logarithms in (False, True)[: 1 + has_power] if len(symbols) <= MAX_ANCHORED_SYMBOLS + 1 else ():
        margin = call("log", claim.args[0] / claim.args[1]) if takes_logarithms else claim.args[0] - claim.args[1]
        for variable in variables:
            bounds = [item.args for item in assumptions if item.op in _BOUND_OPS and variable in item.args]
            anchors = [side for pair in bounds for side in pair if variable.name not in get_free_symbols(side)]
            anchors += [ZERO, *(other for other in symbols if other != variable), INFINITY, -INFINITY, ONE]
            yield from (AnchorPlan(variable, anchor, takes_logarithms) for anchor in dict.fromkeys(anchors))
            root = None
            with suppress(RuleNotApplicable):
                scratch = ProofAttempt(attempt.tactics)
                root = attempt.tactics.propose_root(scratch, differentiate(margin, variable), variable, assumptions)
            if root is not None and root not in anchors:
                yield AnchorPlan(variable, root, takes_logarithms)
