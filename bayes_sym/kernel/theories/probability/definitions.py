"""The definitions of variance, covariance, entropy, mutual information and divergence, and the linearity of E."""

from __future__ import annotations

from itertools import product

from bayes_sym.core import ops
from bayes_sym.core.expr import ONE, Expr, call, get_rational_value, mul, node
from bayes_sym.core.probability.operators import Items, build_operator, build_probability, split_operator
from bayes_sym.core.probability.space import ProbabilitySpace
from bayes_sym.core.substitution import substitute
from bayes_sym.core.traversal import get_nodes
from bayes_sym.kernel.errors import RuleNotApplicable
from bayes_sym.runtime.timeouts import SizeLimitError

MAX_EXPANDED_TERMS = 500
MAX_EXPONENT = 64

Binder = tuple[Expr, Expr, Expr]  # an index with its two bounds
Summand = tuple[tuple[Binder, ...], Expr]


def build_expectation(body: Expr, like: Expr) -> Expr:
    """Return the expectation of `body` under the conditions and the subscript of the moment `like`."""
    parts = split_operator(like)
    return build_operator("E", (body,), parts.conditions, parts.subscript)


def expand_covariance(moment: Expr) -> Expr:
    arguments = split_operator(moment).arguments
    first, last = arguments[0], arguments[-1]
    product_of_means = build_expectation(first, moment) * build_expectation(last, moment)
    return build_expectation(node(ops.MUL, first, last), moment) - product_of_means


def expand_information(measure: Expr, space: ProbabilitySpace) -> Expr:
    """Return the entropy, mutual information or divergence `measure` as expectations of logarithms."""
    arguments, second, conditions, _ = split_operator(measure)
    if space.is_density(arguments[0]):
        others = arguments[1:] + second
        if conditions or len(arguments) + len(second) > 2 or measure.name == "I":
            raise RuleNotApplicable(f"{measure.name} of densities takes no further arguments")
        ratio = arguments[0] / others[0] if measure.name == "KL" else 1 / (others or arguments)[0]
        return build_operator("E", (call("log", ratio),), subscript=arguments[:1])
    if measure.name == "H" and not second:
        return _expand_entropy(arguments, conditions, space)
    if measure.name != "I" or not (second or len(arguments) == 2):
        raise RuleNotApplicable(f"the arguments of {measure.name} are not supported")
    first, second = (arguments, second) if second else (arguments[:1], arguments[1:])
    return _expand_entropy(first, conditions, space) - _expand_entropy(first, second + conditions, space)


def _expand_entropy(variables: Items, conditions: Items, space: ProbabilitySpace) -> Expr:
    """Return -E[log p(variables | conditions)]. A condition such as Y = y is also a condition of the expectation."""
    fixed = tuple(filter(space.is_event, conditions))
    conditions = tuple(dict.fromkeys(_get_variable(item, space) if item not in fixed else item for item in conditions))
    variables = tuple(_get_variable(item, space) for item in variables)
    distinct = tuple(dict.fromkeys(variable for variable in variables if variable not in conditions))
    if any(
        variables.count(item) + conditions.count(item) > 1 and item.name not in space.discrete for item in variables
    ):
        raise RuleNotApplicable("only a discrete variable may occur twice in an entropy")
    density = build_probability(*distinct, conditions=conditions) if distinct else ONE
    return -build_operator("E", (call("log", density),), fixed)


def _get_variable(item: Expr, space: ProbabilitySpace) -> Expr:
    if space.is_event(item) or (point := space.get_point(item)) is None:
        raise RuleNotApplicable("entropy is defined for variables, not for events")
    return point[0]


def expand_mean(mean: Expr, index: Expr) -> Expr:
    return node(ops.SUM, Expr(ops.INDEX, (index,), mean.name), index, 1, mean.args[0]) / mean.args[0]


class SumExtractor:
    """Moves finite sums of random terms to the front of an expression, so that E can go inside them."""

    def __init__(self, space: ProbabilitySpace) -> None:
        self.space = space
        self._index_count = 0

    def create_index(self) -> Expr:
        self._index_count += 1
        return Expr(ops.SYMBOL, name=f"?i{self._index_count}")

    def has_random_sum(self, expr: Expr) -> bool:
        if self.space.is_operator(expr) or not expr.args:
            return False
        if expr.op in (ops.SUM, ops.MEAN):
            return bool(self.space.get_leaves(expr))
        return any(map(self.has_random_sum, expr.args))

    def extract(self, expr: Expr) -> list[Summand]:
        """Return the terms of `expr`, each with the sums over it."""
        if not self.has_random_sum(expr):
            return [((), expr)]
        match expr.op:
            case ops.MEAN:
                return self.extract(expand_mean(expr, self.create_index()))
            case ops.SUM if not any(map(self.space.get_leaves, expr.args[2:])):
                body, variable, lower, upper = expr.args
                index = self.create_index()
                summands = self.extract(substitute(body, {variable.name: index}))
                return [(((index, lower, upper), *binders), term) for binders, term in summands]
            case ops.ADD:
                return [summand for term in expr.args for summand in self.extract(term)]
            case ops.NEG:
                return [(binders, -term) for binders, term in self.extract(expr.args[0])]
            case ops.DIV if not self.has_random_sum(expr.args[1]):
                return [(binders, term / expr.args[1]) for binders, term in self.extract(expr.args[0])]
            case ops.MUL:
                return self._multiply(expr.args)
            case ops.POW if (exponent := get_rational_value(expr.args[1])) in range(1, MAX_EXPONENT):
                return self._multiply(expr.args[:1] * int(exponent or 0))
        names = sorted({part.name for part in get_nodes(expr) if part.op in (ops.INDEX, ops.MEAN)})
        raise RuleNotApplicable(f"an expectation is not a polynomial in the sums of {', '.join(names)}")

    def _multiply(self, factors: Items) -> list[Summand]:
        summands: list[Summand] = [((), ONE)]
        for factor in factors:
            pairs = product(summands, self.extract(factor))
            summands = [(first[0] + second[0], mul(first[1], second[1])) for first, second in pairs]
            if len(summands) > MAX_EXPANDED_TERMS:
                raise SizeLimitError("a power of a sum has too many terms")
        return summands
