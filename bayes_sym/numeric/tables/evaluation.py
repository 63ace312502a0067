"""Evaluate an expression on a joint table, directly from the definitions."""

from __future__ import annotations

from collections.abc import Iterable
from math import prod
from random import Random
from typing import Any

from flint import fmpq

from bayes_sym.core import ops
from bayes_sym.core.expr import COMPARISONS, E, Expr
from bayes_sym.core.probability.declarations import Role
from bayes_sym.core.probability.operators import Items, is_moment, is_support_sum, split_operator
from bayes_sym.core.probability.space import JOINT
from bayes_sym.core.probability.statement import Statement
from bayes_sym.core.traversal import get_nodes
from bayes_sym.numeric.evaluation.compiler import SATISFYING_SIGNS, compile_operand, require_integer
from bayes_sym.numeric.evaluation.functions import BALL_FUNCTIONS, compute_power, divide_values
from bayes_sym.numeric.evaluation.scope import Scope
from bayes_sym.numeric.tables.model import Column, Model, get_name
from bayes_sym.numeric.values import (
    EXACT_ONE,
    EXACT_ZERO,
    UndefinedError,
    UnknownValueError,
    Value,
    format_value,
    get_sign,
    limit_size,
)
from bayes_sym.runtime.timeouts import checkpoint

MAX_SERIES_LENGTH = 100
Bindings = dict[Column, Value]
Outcome = tuple[Bindings, fmpq]  # the value of every variable, and the probability


class TableEvaluator:
    """Raises `UndefinedError` where an expression has no value, and `UnknownValueError` where a table cannot tell."""

    def __init__(self, statement: Statement, model: Model) -> None:
        self.statement, self.space, self.model = statement, statement.space, model
        self.constants: Bindings = {name: model.scalars[name] for name in model.scalars}
        self.function_values: dict[Expr, dict[tuple[str, ...], Value]] = {}  # those that were used, by function
        self.information_unit: Value = EXACT_ONE  # in nats
        self._outcomes: dict[str, list[Outcome]] = {}
        self._results: dict[Any, tuple[Value, Any]] = {}
        self._dependencies: dict[int, tuple[Expr, frozenset[str]]] = {}

    def get_outcomes(self, family: str = JOINT) -> list[Outcome]:
        """Return the outcomes to which `family` gives a positive probability."""
        if family not in self._outcomes:
            outcomes = []
            for cell, weight in self.model.weights[family].items():
                outcome = self.model.get_outcome(cell)
                for fact in self.statement.independences:  # beside a sample X_i, X has the distribution of each
                    if (
                        fact.is_identical
                        and len(fact.groups) == 1
                        and (first := (fact.groups[0][0].name, 1)) in outcome
                    ):
                        outcome[first[0]] = outcome[first]
                for variable in self.statement.definitions:
                    outcome[variable.name] = self.evaluate(
                        self.statement.definitions[variable], self.constants | outcome
                    )
                outcomes += [(outcome, weight)] if weight else []
            self._outcomes[family] = outcomes
        return self._outcomes[family]

    def get_support(self, name: str) -> list[Value]:
        """Return the possible values of the variable `name`."""
        if name in self.model.values:
            return list(self.model.values[name])
        return list({str(outcome[name]): outcome[name] for outcome, _ in self.get_outcomes()}.values())

    def evaluate(self, expr: Expr, bindings: Bindings) -> Value:
        match expr.op:
            case ops.SYMBOL:
                if expr.name not in bindings:
                    raise UnknownValueError(f"{expr.name} has no value")
                return bindings[expr.name]
            case ops.NUMBER:
                return fmpq(expr.p, expr.q)
            case ops.CONSTANT:
                return compile_operand(expr)(Scope())
            case ops.ADD:
                return sum([self.evaluate(term, bindings) for term in expr.args], EXACT_ZERO)
            case ops.MUL:
                return limit_size(prod([self.evaluate(factor, bindings) for factor in expr.args], start=EXACT_ONE))
            case ops.NEG:
                return -self.evaluate(expr.args[0], bindings)
            case ops.DIV:
                return divide_values(self.evaluate(expr.args[0], bindings), self.evaluate(expr.args[1], bindings))
            case ops.POW if expr.args[0] == E:
                return BALL_FUNCTIONS["exp"](self.evaluate(expr.args[1], bindings))
            case ops.POW:
                return compute_power(self.evaluate(expr.args[0], bindings), self.evaluate(expr.args[1], bindings))
            case ops.INDEX if expr.name in self.space.variables:
                return self._get_element(self.get_column(expr, bindings), bindings)
            case ops.MEAN:
                indices = self._get_indices(EXACT_ONE, self.evaluate(expr.args[0], bindings))
                elements = (Expr(ops.INDEX, (Expr(ops.NUMBER, p=index),), expr.name) for index in indices)
                return divide_values(
                    sum((self.evaluate(item, bindings) for item in elements), EXACT_ZERO), fmpq(len(indices))
                )
        if self.space.is_operator(expr):
            return self._evaluate_cached(expr, bindings)
        if expr.op in (ops.SUM, ops.PRODUCT):
            terms = [self.evaluate(expr.args[0], inner) for inner in self._bind_index(expr, bindings)]
            return sum(terms, EXACT_ZERO) if expr.op is ops.SUM else prod(terms, start=EXACT_ONE)
        if expr.op is ops.CALL and expr.name == "indicator":
            return EXACT_ONE if self.is_true(expr.args[0], bindings) else EXACT_ZERO
        if expr.op is ops.CALL and expr.name in BALL_FUNCTIONS:
            return BALL_FUNCTIONS[expr.name](*[self.evaluate(argument, bindings) for argument in expr.args])
        if expr.op in (ops.APPLY, ops.INDEX) and all(argument.op is not ops.BAR for argument in expr.args):
            return self._apply_function(expr, [self.evaluate(argument, bindings) for argument in expr.args])
        raise UnknownValueError(f"a joint table cannot evaluate '{expr.name or expr.op}'")

    def get_column(self, variable: Expr, bindings: Bindings) -> Column:
        if variable.op is ops.SYMBOL:
            return variable.name
        if len(variable.args) > 1:
            raise UnknownValueError("a joint table has no variables with two indices")
        return variable.name, require_integer(self.evaluate(variable.args[0], bindings), "an index")

    def _get_element(self, column: Column, bindings: Bindings) -> Value:
        if column not in bindings:
            raise UnknownValueError("an index is outside the table")
        return bindings[column]

    def _get_indices(self, lower: Value, upper: Value) -> range:
        indices = range(require_integer(lower, "a bound"), require_integer(upper, "a bound") + 1)
        if len(indices) > MAX_SERIES_LENGTH:
            raise UnknownValueError("a sum is too long for a joint table")
        return indices

    def _bind_index(self, binder: Expr, bindings: Bindings) -> list[Bindings]:
        if self.space.get_variable_name(binder.args[1].name) in self.space.variables:
            raise UnknownValueError("a sum with bounds may not cover the support of its variable")
        indices = self._get_indices(*[self.evaluate(bound, bindings) for bound in binder.args[2:]])
        return [bindings | {binder.args[1].name: fmpq(index)} for index in indices]

    def _apply_function(self, expr: Expr, arguments: list[Value]) -> Value:
        """Return the value of an arbitrary function or constant sequence, which the seed of the model determines."""
        if any(type(argument) is not fmpq for argument in arguments):
            raise UnknownValueError("an arbitrary function is applied to an inexact number")
        key = tuple(map(str, arguments))
        known = self.function_values.setdefault(expr._replace(args=()), {})
        if key not in known:
            curvature = (expr.name in self.space.roles[Role.CONVEX]) - (expr.name in self.space.roles[Role.CONCAVE])
            if expr.name in self.space.roles[Role.CONVEX] | self.space.roles[Role.CONCAVE]:
                known[key] = curvature * sum(value * value for value in arguments) + self.model.seed % 3 * arguments[0]
            else:
                lowest = 1 if self.model.seed % 2 else -2
                known[key] = fmpq(Random(f"{self.model.seed} {expr.name} {key}").randint(lowest, 4))
        return known[key]

    def is_true(self, event: Expr, bindings: Bindings) -> bool:
        if event.op in COMPARISONS:
            sign = get_sign(self.evaluate(event.args[0], bindings) - self.evaluate(event.args[1], bindings))
            if not sign and any(leaf.name in self.space.continuous for leaf in self.space.get_leaves(event)):
                raise UnknownValueError("a continuous variable has a value on the boundary of an event")
            return sign in SATISFYING_SIGNS[event.op]
        if event.op is ops.COMPLEMENT:
            return not self.is_true(event.args[0], bindings)
        if event.op in (ops.UNION, ops.INTERSECTION, ops.AND):
            return (any if event.op is ops.UNION else all)(self.is_true(part, bindings) for part in event.args)
        if event.op in (ops.INDEXED_UNION, ops.INDEXED_INTERSECTION):
            results = (self.is_true(event.args[0], inner) for inner in self._bind_index(event, bindings))
            return any(results) if event.op is ops.INDEXED_UNION else all(results)
        return bool(self.evaluate(event, bindings))

    def _evaluate_cached(self, expr: Expr, bindings: Bindings) -> Value:
        if id(expr) not in self._dependencies:
            names = {part.name for part in get_nodes(expr)} - self.space.variables
            self._dependencies[id(expr)] = expr, frozenset(names | {leaf.name for leaf in self.space.get_leaves(expr)})
        relevant = self._dependencies[id(expr)][1]
        items = [(column, value) for column, value in bindings.items() if get_name(column) in relevant]
        key = id(expr), *[(column, id(value)) for column, value in items]  # the result keeps these objects alive
        if key not in self._results:
            checkpoint()
            self._results[key] = self._evaluate_operator(expr, bindings), items
        return self._results[key][0]

    def _evaluate_operator(self, expr: Expr, bindings: Bindings) -> Value:
        if is_support_sum(expr):
            return self._sum_over_support(expr.args[1:2], bindings, lambda inner: self.evaluate(expr.args[0], inner))
        if is_moment(expr):
            return self._evaluate_moment(expr, bindings)
        if not self.space.is_density(expr):
            return self._evaluate_information(expr, bindings) / self.information_unit
        arguments, _, conditions, _ = split_operator(expr)
        given = self._condition(self.get_outcomes(self.statement.get_family(expr)), conditions, bindings)
        mass = sum([weight for _, weight in self._select(given, arguments, bindings, False)], EXACT_ZERO)
        points = filter(None, map(self.space.get_point, arguments))
        return mass / self.model.width ** sum(variable.name in self.space.continuous for variable, _ in points)

    def _select(self, outcomes: list[Outcome], items: Items, bindings: Bindings, are_conditions: bool) -> list[Outcome]:
        for item in items:
            if point := self.space.get_point(item, is_condition=are_conditions):
                column, value = self.get_column(point[0], bindings), self.evaluate(point[1], bindings)
                outcomes = [pair for pair in outcomes if not get_sign(self._get_element(column, pair[0]) - value)]
            else:
                outcomes = [pair for pair in outcomes if self.is_true(item, bindings | pair[0])]
        return outcomes

    def _condition(self, outcomes: list[Outcome], conditions: Items, bindings: Bindings) -> list[Outcome]:
        if not conditions:
            return outcomes
        outcomes = self._select(outcomes, conditions, bindings, True)
        if not (total := sum([weight for _, weight in outcomes], EXACT_ZERO)):
            raise UndefinedError("a condition has probability 0")
        return [(outcome, weight / total) for outcome, weight in outcomes]

    def _iterate_values(self, values: Items, bindings: Bindings) -> list[Bindings]:
        """Return `bindings` with each combination of the possible values of the symbols `values`."""
        combinations = [bindings]
        for value in values:
            if value.op is not ops.SYMBOL:
                raise UnknownValueError("a sum over a support needs a symbol for its variable")
            support = self.get_support(self.space.get_variable_name(value.name))
            combinations = [inner | {value.name: point} for inner in combinations for point in support]
        return combinations

    def _get_volume(self, values: Iterable[Expr]) -> fmpq:
        return self.model.width ** sum(
            self.space.get_variable_name(item.name) in self.space.continuous for item in values
        )

    def _sum_over_support(self, values: Items, bindings: Bindings, compute: Any) -> Value:
        return sum(map(compute, self._iterate_values(values, bindings)), EXACT_ZERO) * self._get_volume(values)

    def _weigh_values(self, density: Expr, bindings: Bindings) -> list[Outcome]:
        """Return the bindings and the probability at each point where `density` is positive."""
        values = split_operator(density).arguments
        points = []
        for inner in self._iterate_values(values, bindings):
            weight = self.evaluate(density, inner) * self._get_volume(values)
            variables = {self.space.get_variable_name(value.name): inner[value.name] for value in values}
            points += [(inner | variables, weight)] if weight else []
        return points

    def _evaluate_moment(self, moment: Expr, bindings: Bindings) -> Value:
        arguments, _, conditions, subscript = split_operator(moment)
        if subscript:
            points = self._weigh_values(subscript[0], bindings)
        else:
            outcomes = self._condition(self.get_outcomes(), conditions, bindings)
            points = [(bindings | outcome, weight) for outcome, weight in outcomes]
        weights = [weight for _, weight in points]
        samples = [[self.evaluate(argument, inner) for inner, _ in points] for argument in arguments]
        means = [sum(map(lambda w, x: w * x, weights, sample), EXACT_ZERO) for sample in samples]
        if moment.name == "E":
            return means[0]
        rows = zip(weights, samples[0], samples[-1], strict=True)
        return sum([weight * (x - means[0]) * (y - means[-1]) for weight, x, y in rows], EXACT_ZERO)

    def _evaluate_information(self, measure: Expr, bindings: Bindings) -> Value:
        arguments, second, conditions, _ = split_operator(measure)
        log = BALL_FUNCTIONS["log"]
        if self.space.is_density(arguments[0]):
            if conditions or len(arguments + second) > 2 or measure.name == "I":
                raise UnknownValueError(f"the arguments of {measure.name} are not supported")
            total = EXACT_ZERO
            for inner, weight in self._weigh_values(arguments[0], bindings):
                numerator = self.evaluate(arguments[0], inner) if measure.name == "KL" else EXACT_ONE
                total += weight * log(divide_values(numerator, self.evaluate((arguments + second)[-1], inner)))
            return total
        fixed = tuple(filter(self.space.is_event, conditions))
        given = tuple(item for item in conditions if item not in fixed)
        outcomes = self._condition(self.get_outcomes(), fixed, bindings)

        def compute_entropy(items: Items) -> Value:
            return self._compute_entropy(items + given, outcomes, bindings) - self._compute_entropy(
                given, outcomes, bindings
            )

        if measure.name == "H" and not second:
            return compute_entropy(arguments)
        if measure.name != "I" or not (second or len(arguments) == 2):
            raise UnknownValueError(f"the arguments of {measure.name} are not supported")
        first, second = (arguments, second) if second else (arguments[:1], arguments[1:])
        return compute_entropy(first) + compute_entropy(second) - compute_entropy(first + second)

    def _compute_entropy(self, items: Items, outcomes: list[Outcome], bindings: Bindings) -> Value:
        items = tuple(item._replace(name=self.space.get_variable_name(item.name)) for item in items)
        for item in items:
            is_discrete = all(leaf.name in self.space.discrete for leaf in self.space.get_leaves(item))
            is_plain = (
                self.space.is_variable(item) and item not in self.statement.definitions and items.count(item) == 1
            )
            if self.space.is_event(item) or not (is_discrete or is_plain):
                raise UnknownValueError("the entropy of a function of variables is supported if they are discrete")
        masses: dict[tuple[str, ...], fmpq] = {}
        for outcome, weight in outcomes:
            values = [self.evaluate(item, bindings | outcome) for item in items]
            if any(type(value) is not fmpq for value in values):
                raise UnknownValueError(f"the value {format_value(tuple(values))} is not exact")
            key = tuple(map(str, values))
            masses[key] = masses.get(key, 0) + weight
        volume = self._get_volume(items)
        return -sum([mass * BALL_FUNCTIONS["log"](mass / volume) for mass in masses.values()], EXACT_ZERO)
