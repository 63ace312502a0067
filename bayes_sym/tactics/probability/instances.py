"""Propose instances of the named inequalities that may bear on a claim. The kernel checks their conditions."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import combinations, permutations, product

from bayes_sym.core import ops
from bayes_sym.core.expr import COMPARISONS, Expr, call, node, symbol
from bayes_sym.core.probability.operators import (
    CONDITION_BAR,
    DOUBLE_BAR,
    SEMICOLON,
    Items,
    build_operator,
    build_probability,
    is_moment,
    split_operator,
)
from bayes_sym.core.probability.statement import Statement
from bayes_sym.core.substitution import replace_subtree
from bayes_sym.core.traversal import get_nodes
from bayes_sym.kernel.theories.probability.definitions import build_expectation
from bayes_sym.kernel.theories.probability.lemmas import ARGUMENT, ASSUMPTION, Instance

MAX_EVENTS = 6  # each doubles the number of cells
MAX_INFORMATION_VARIABLES = 5
MAX_MOMENT_VARIABLES = 3
_INEQUALITIES = (ops.LT, ops.LE, ops.GT, ops.GE)
_COMPOUND_EVENT_OPS = (ops.UNION, ops.INTERSECTION, ops.COMPLEMENT, ops.AND)


def propose_instances(statement: Statement) -> list[Instance]:
    assumptions = [item for item in (*statement.constraints, *statement.premises) if item.op in _INEQUALITIES]
    instances = [Instance(ASSUMPTION, (assumption,)) for assumption in assumptions]
    for propose in (_propose_tail_bounds, _propose_cells, _propose_information, _propose_divergences, _propose_moments):
        instances += propose(statement)
    return list(dict.fromkeys(instances))


def _declare_nonnegative(expr: Expr) -> Instance:
    return Instance("monotonicity", (expr,))


def _list_unique(exprs: Iterable[Expr]) -> list[Expr]:
    return list(dict.fromkeys(exprs))


def _iterate_atomic_events(event: Expr) -> Iterator[Expr]:
    if event.op in _COMPOUND_EVENT_OPS:
        for operand in event.args:
            yield from _iterate_atomic_events(operand)
    else:
        yield event


def _propose_cells(statement: Statement) -> Iterator[Instance]:
    """Yield that each cell of the events of the claim has a nonnegative probability."""
    space = statement.space
    densities = _list_unique(filter(space.is_density, statement.nodes))
    items = [item for density in densities for item in density.args if space.is_event(item)]
    events = _list_unique(event for item in items for event in _iterate_atomic_events(item))
    contexts = {
        tuple(item for item in split_operator(density).conditions if item not in items) for density in densities
    }
    for conditions in sorted(contexts) if 0 < len(events) <= MAX_EVENTS else ():
        for cell in product(*((event, node(ops.COMPLEMENT, event)) for event in events)):
            yield _declare_nonnegative(build_probability(node(ops.INTERSECTION, *cell), conditions=conditions))
    for density in densities if not events or len(events) > MAX_EVENTS or any(contexts) else ():
        yield _declare_nonnegative(density)
        arguments, _, conditions, _ = split_operator(density)
        if conditions:  # a mass function is at most 1
            yield _declare_nonnegative(1 - build_operator(density.name, conditions))
        for item in arguments:
            rest = tuple(other for other in arguments + conditions if other != item)
            yield _declare_nonnegative(1 - build_operator(density.name, (item,), rest))


def _propose_tail_bounds(statement: Statement) -> Iterator[Instance]:
    """Yield the union bound, Chebyshev's inequality and Markov's inequality for the probabilities in the claim."""
    means = _list_unique(part for part in statement.nodes if is_moment(part) and part.name == "E")
    for probability in _list_unique(filter(statement.space.is_density, statement.nodes)):
        arguments, _, conditions, _ = split_operator(probability)
        event = arguments[0]
        if event.op is ops.INDEXED_INTERSECTION:
            complement = (
                event.args[0].args[0] if event.args[0].op is ops.COMPLEMENT else node(ops.COMPLEMENT, event.args[0])
            )
            event = node(ops.INDEXED_UNION, complement, *event.args[1:])
        if event.op in (ops.UNION, ops.INDEXED_UNION):
            yield Instance("union-bound", (build_probability(event, conditions=conditions),))
        if event.op not in _INEQUALITIES:
            continue
        opposite = {ops.LT: ops.GE, ops.LE: ops.GT, ops.GT: ops.LE, ops.GE: ops.LT}[event.op]
        for tail in (event, node(opposite, *event.args)):
            variable, level = tail.args if tail.op in (ops.GT, ops.GE) else tail.args[::-1]
            yield Instance("chebyshev", (build_probability(tail, conditions=conditions),))
            for mean in (build_expectation(variable, probability), *means):
                body = split_operator(mean).arguments[0]
                yield Instance("markov", (tail, mean, replace_subtree(body, variable, level)))
                if variable.name == "abs":
                    yield Instance("markov", (tail, mean, replace_subtree(body, variable.args[0], level)))


def _propose_information(statement: Statement) -> Iterator[Instance]:
    """Yield Shannon's elementary inequalities for the variables of the entropies in the claim."""
    space = statement.space
    measures = [part for part in statement.nodes if space.is_information(part) and not space.is_density(part.args[0])]
    yield from (Instance("gibbs", (part,)) if part.name == "I" else _declare_nonnegative(part) for part in measures)
    items = [item for part in measures for item in part.args]
    items += [item for independence in statement.independences for item in independence.conditions if measures]
    variables = _list_unique(filter(space.is_variable, items))
    if len(variables) > MAX_INFORMATION_VARIABLES:
        return
    for variable in variables:
        yield _declare_nonnegative(
            build_operator("H", (variable,), tuple(item for item in variables if item != variable))
        )
    for first, second in combinations(variables, 2):
        others = [variable for variable in variables if variable not in (first, second)]
        for given in (subset for size in range(len(others) + 1) for subset in combinations(others, size)):
            conditions = (CONDITION_BAR, *given) if given else ()
            yield Instance("gibbs", (Expr(ops.APPLY, (first, SEMICOLON, second, *conditions), "I"),))


def _propose_divergences(statement: Statement) -> Iterator[Instance]:
    """Yield Gibbs' inequality for each pair of densities of the same variables, among them each posterior."""
    space = statement.space
    yield from (Instance("gibbs", (part,)) for part in statement.nodes if part.name == "KL" and part.op is ops.APPLY)
    if not any(part.name in ("log", "KL", "H") for part in statement.nodes):
        return
    densities = _list_unique(
        part for part in statement.nodes if space.is_density(part) and not any(map(space.is_event, part.args))
    )
    for first in densities:
        values = split_operator(first).arguments
        rivals = []
        for other in densities:
            arguments, _, conditions, _ = split_operator(other)
            rest = tuple(item for item in arguments + conditions if item not in values)
            rivals += [build_operator(other.name, values, given) for given in (rest, ())]
        rivals.append(Expr(ops.MUL, tuple(build_operator(first.name, (value,)) for value in values)))
        for other in densities:  # the chain rule leaves an average of conditional divergences
            marginal = split_operator(other).arguments
            if set(marginal) < set(values):
                rest = tuple(item for item in values if item not in marginal)
                sides = (build_operator(density.name, rest, marginal) for density in (first, other))
                divergence = Expr(ops.APPLY, (next(sides), DOUBLE_BAR, next(sides)), "KL")
                yield Instance("gibbs", (build_operator("E", (divergence,), (), (first.with_args(marginal),)),))
        for second in _list_unique(rivals):
            yield Instance("gibbs", (Expr(ops.APPLY, (first, DOUBLE_BAR, second), "KL"),))


def _get_factor_pairs(body: Expr) -> Iterator[Items]:
    if body.op is ops.CALL and body.name == "abs":
        for first, second in _get_factor_pairs(body.args[0]):
            yield call("abs", first), call("abs", second)
    if body.op is ops.MUL:
        yield body.args[0], body.with_args(body.args[1:])
    if body.op is ops.POW and body.args[1].op is ops.NUMBER and body.args[1].p > 2:
        half = body.args[1].p // 2
        yield body.args[0] ** half, body.args[0] ** (body.args[1].p - half)


def _propose_moments(statement: Statement) -> Iterator[Instance]:
    """Yield squares and variances, monotonicity, and the inequalities of Jensen and of Cauchy and Schwarz."""
    space = statement.space
    moments = _list_unique(filter(is_moment, statement.nodes))
    for moment in moments:
        parts = split_operator(moment)
        yield _declare_nonnegative(moment)
        variables = _list_unique(leaf for item in parts.arguments for leaf in space.get_leaves(item))
        for body in _list_unique((*parts.arguments, *variables)):
            mean = build_expectation(body, moment)
            yield from _propose_jensen(statement, mean)
            yield _declare_nonnegative(build_operator("Var", (body,), parts.conditions, parts.subscript))
            yield _declare_nonnegative(mean**2)
            for pair in _get_factor_pairs(body):
                yield Instance("cauchy-schwarz-moments", (moment, *pair))
        if parts.conditions and not any(map(space.is_event, parts.conditions)):
            mean = build_expectation(parts.arguments[0], moment)
            yield _declare_nonnegative(call("Var", mean))
            yield _declare_nonnegative(call("E", build_operator("Var", parts.arguments[:1], parts.conditions)))
        pairs = [parts.arguments] if moment.name == "Cov" else []
        for first, second in pairs + (
            list(combinations(variables, 2)) if len(variables) <= MAX_MOMENT_VARIABLES else []
        ):
            centered = [item - build_expectation(item, moment) for item in (first, second)]
            yield Instance("cauchy-schwarz-moments", (moment, *centered))
            for combination in (first + second, first - second):
                yield _declare_nonnegative(build_operator("Var", (combination,), parts.conditions, parts.subscript))
                yield _declare_nonnegative(build_expectation(combination**2, moment))
    yield from _propose_pointwise_bounds(statement, [moment for moment in moments if moment.name == "E"])


def _propose_pointwise_bounds(statement: Statement, means: list[Expr]) -> Iterator[Instance]:
    """Yield the expectation of each pointwise assumption, of their products, and of the claim without its E."""
    space = statement.space
    bounds = [
        item.args[0] - item.args[1] if item.op in (ops.GT, ops.GE) else item.args[1] - item.args[0]
        for item in statement.premises
        if item.op in _INEQUALITIES and space.get_leaves(item)
    ]
    like = means[0] if means else call("E", symbol("x"))  # only its conditions and subscript matter
    bodies = [*bounds, *(first * second for first, second in combinations(bounds, 2))]
    if statement.claim.op in COMPARISONS and means:
        left, right = statement.claim.args
        difference = left - right if statement.claim.op in (ops.GT, ops.GE) else right - left
        for mean in means:
            if split_operator(mean)[2:] == split_operator(like)[2:]:
                difference = replace_subtree(difference, mean, split_operator(mean).arguments[0])
        bodies.append(difference)
    yield from (_declare_nonnegative(build_expectation(body, like)) for body in bodies)
    for first, second in combinations(bounds, 2):  # the mean of a bounded variable against the middle of its range
        yield _declare_nonnegative(build_expectation(first - second, like) ** 2)
    for first, second in permutations(means, 2):  # E[(X - c)^2] exceeds E[(X - E[X | Y])^2] by a square
        bodies = [split_operator(mean).arguments[0] for mean in (first, second)]
        if all(body.op is ops.POW for body in bodies) and first < second:
            yield _declare_nonnegative(build_expectation((bodies[0].args[0] - bodies[1].args[0]) ** 2, first))


def _propose_jensen(statement: Statement, mean: Expr) -> Iterator[Instance]:
    """Yield Jensen's inequality for each function that the claim applies to `mean`, or to its body."""
    body = split_operator(mean).arguments[0]
    averaged = [split_operator(part).arguments[0] for part in statement.nodes if is_moment(part) and part.name == "E"]
    functions = [replace_subtree(outer, body, ARGUMENT) for outer in averaged if outer != body]
    for part in statement.nodes:
        if part.op in (ops.CALL, ops.APPLY, ops.POW) and mean in part.args and not is_moment(part):
            functions.append(replace_subtree(part, mean, ARGUMENT))
    for function in _list_unique(functions):
        if ARGUMENT in get_nodes(function):
            yield Instance("jensen", (function, mean))
            yield Instance("jensen", (-function, mean))
