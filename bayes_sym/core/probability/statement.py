"""A claim about probabilities, with its assumptions sorted by what they say."""

import re
from itertools import chain, combinations, product
from math import ceil, floor
from typing import NamedTuple

from bayes_sym.core import ops
from bayes_sym.core.expr import COMPARISONS, INFINITY, ONE, ZERO, Expr, get_rational_value, mul, node, symbol
from bayes_sym.core.names import split_name
from bayes_sym.core.probability.declarations import IID, remove_quantifier
from bayes_sym.core.probability.operators import NAMED_OPS, SET_OPS, Items, build_probability, is_moment, split_operator
from bayes_sym.core.probability.resolution import resolve_notation
from bayes_sym.core.probability.space import JOINT, ProbabilitySpace, UnsupportedClaim
from bayes_sym.core.traversal import get_nodes

MAX_RANGE_SIZE = 10
_DECLARATION_OPS = (ops.DECLARED, ops.RANDOM, ops.FUNCTION, ops.REAL)
_MATRIX_OPS = (ops.SHAPE, ops.PROPERTY)


class Independence(NamedTuple):
    """`groups` of variables are mutually independent given `conditions`. One group stands for a whole sequence."""

    groups: tuple[Items, ...]
    conditions: Items
    is_identical: bool  # whether the groups also have the same distribution
    indices: frozenset[str]  # it holds for every value of these


class Statement:
    """`claim` and `assumptions` in explicit notation. Raises `UnsupportedClaim` if their meaning is not certain."""

    def __init__(self, claim: Expr, assumptions: tuple[Expr, ...]) -> None:
        self.claim, assumptions = resolve_notation(claim, assumptions)
        self.space = ProbabilitySpace((self.claim,), assumptions)
        self._exprs = self.claim, *(item for item in assumptions if remove_quantifier(item).op in COMPARISONS)
        self.independences: list[Independence] = []
        self.definitions: dict[Expr, Expr] = {}  # Y = a X + b
        self.constraints: list[Expr] = []  # comparisons of probabilities or moments
        self.premises: list[Expr] = []  # assumptions on constants, and on variables at every outcome
        self.varying: list[Expr] = []  # the symbols of "as a function of"
        self.generic_indices: dict[Expr, frozenset[str]] = {}  # the i of "for all i", by the body of the assumption
        for assumption in assumptions:
            self._add_assumption(assumption)
        self.nodes = [part for expr in (self.claim, *self.constraints) for part in get_nodes(expr)]
        self._reject_uncertain_meanings()

    def _add_assumption(self, assumption: Expr) -> None:
        body = remove_quantifier(assumption)
        indices = () if body is assumption else assumption.args[1].args
        self.generic_indices[body] = frozenset(index.name for index in indices)
        has_operator = any(map(self.space.is_operator, get_nodes(body)))
        if body.op is ops.VARIABLE:
            self.varying.append(body.args[0])
        elif body.op is ops.INDEPENDENT:
            self._add_independence(body)
        elif body.op is ops.LT and body.args[1] == INFINITY and has_operator:
            return  # every moment is taken to be finite
        elif body.op is ops.EQ and all(map(self.space.is_event, body.args)):  # each is a subset of the other
            differences = (node(ops.INTERSECTION, a, node(ops.COMPLEMENT, b)) for a, b in (body.args, body.args[::-1]))
            self.constraints += [node(ops.EQ, build_probability(event), 0) for event in differences]
        elif body.op in COMPARISONS and has_operator:
            self.constraints.append(body)
        elif body.op is ops.EQ and self._is_definition(*body.args):
            self.definitions[body.args[0]] = body.args[1]
        elif body.op in COMPARISONS or body.op is ops.INTEGER:
            self.premises.append(assumption)
        elif body.op in _MATRIX_OPS and self._is_opaque_vector(body.args[0]):
            return
        elif body.op not in _DECLARATION_OPS:
            raise UnsupportedClaim("an assumption is not about arbitrary events, densities or scalar variables")

    def _is_opaque_vector(self, subject: Expr) -> bool:
        """Return whether the vector `subject` is only an argument of densities, so that its shape does not matter."""
        name = self.space.get_variable_name(subject.name)
        return name in self.space.variables and not any(self.space.has_value(expr, {name}) for expr in self._exprs)

    def _is_definition(self, subject: Expr, value: Expr) -> bool:
        defined_leaves = {leaf for other in self.definitions.values() for leaf in self.space.get_leaves(other)}
        is_new = subject not in (*self.definitions, *defined_leaves, *get_nodes(value))
        return subject.op is ops.SYMBOL and self.space.is_variable(subject) and is_new

    def _add_independence(self, declaration: Expr) -> None:
        conditions, *groups = (tuple(map(self._get_variable, group.args)) for group in declaration.args)
        items = [item for group in (conditions, *groups) for item in group]
        if len(items) != len(set(items)):
            raise UnsupportedClaim("a name occurs twice in one statement of independence")
        if all(item.op in NAMED_OPS for item in items) and not any(map(self.space.is_event, conditions)):
            indices = self.generic_indices[declaration]
            self.independences.append(Independence(tuple(groups), conditions, declaration.name == IID, indices))
        elif all(map(self.space.is_event, items)) and len(groups) > 1 and not declaration.name:
            self.constraints += expand_independence(declaration)  # given C says nothing about given not C
        else:
            raise UnsupportedClaim("independence given an event is supported only between events")

    def _get_variable(self, item: Expr) -> Expr:
        return item._replace(name=self.space.get_variable_name(item.name)) if item.op is ops.SYMBOL else item

    def _reject_uncertain_meanings(self) -> None:
        items = [item for fact in self.independences for group in (fact.conditions, *fact.groups) for item in group]
        named = [part for part in (*self.nodes, *items) if part.name in self.space.variables]
        plain_names = {part.name for part in named if part.op is ops.SYMBOL} | set(self.space.aliases.values())
        samples = {fact.groups[0][0].name for fact in self.independences if fact.is_identical and not fact.groups[1:]}
        if both := plain_names & {part.name for part in named if part.op in (ops.INDEX, ops.MEAN)} - samples:
            raise UnsupportedClaim(f"{min(both)} stands for one variable and for a sequence")
        rival_points = {item for part in self.nodes if self.get_family(part) not in ("", JOINT) for item in part.args}
        for part in self.nodes:
            if part.op in NAMED_OPS and part.name in self.space.densities - {"P", "Prob"}:
                raise UnsupportedClaim(f"{part.name} stands for a density and for a number")
            if part.op is ops.SUM and any(map(self.space.get_leaves, part.args[2:])):
                raise UnsupportedClaim("a sum with a random number of terms is not supported")
            if part == INFINITY:
                raise UnsupportedClaim("an infinite value or range is not supported beside arbitrary probabilities")
            if is_moment(part) and not split_operator(part).subscript:
                leaves = [leaf for argument in part.args for leaf in self.space.get_leaves(argument)]
                if any(leaf in rival_points and leaf.name.islower() for leaf in leaves):
                    raise UnsupportedClaim("say which density the expectation is under, as in E_q[...]")
            has_event = any(item.op is not ops.EQ and self.space.is_event(item) for item in part.args)
            if has_event and self.get_family(part) not in ("", JOINT):
                raise UnsupportedClaim(f"{part.name}(...) is supported for variables, not for events")
        bound_names = {part.args[1].name for part in self.nodes if part.op in (ops.SUM, ops.INTEGRAL)}
        bound_names.update(variable.name for variable in self.varying)
        for family in self.get_families():
            parameters = set(re.split(r"_?\{|[},]", split_name(family).subscript))  # p_θ(x; φ) is p_θ_{φ}
            if not parameters.isdisjoint(bound_names | self.space.variables):
                raise UnsupportedClaim("the parameter of a density is also a variable; write it after a bar")

    def get_family(self, expr: Expr) -> str:
        """Return the name of the distribution that the density `expr` belongs to, or "" if it is no density."""
        if not self.space.is_density(expr):
            return ""
        return JOINT if expr.name in ("P", "Prob") else expr.name

    def get_finite_range(self, name: str) -> range | None:
        """Return the values of the variable `name`, if it is assumed to be an integer between two small integers."""
        variable = symbol(name)
        if node(ops.INTEGER, variable) not in self.premises:
            return None
        pairs = [
            item.args if item.op is ops.LE else item.args[::-1] for item in self.premises if item.op in (ops.LE, ops.GE)
        ]
        lower = [get_rational_value(low) for low, high in pairs if high == variable]
        upper = [get_rational_value(high) for low, high in pairs if low == variable]
        if not lower or not upper or lower[0] is None or upper[0] is None or upper[0] - lower[0] >= MAX_RANGE_SIZE:
            return None
        return range(ceil(lower[0]), floor(upper[0]) + 1) or None

    def get_impossible_events(self) -> list[Expr]:
        """Return the events that an assumption gives the probability 0, as `A, B disjoint` does."""
        events = []
        for probability, value in (item.args for item in self.constraints if item.op is ops.EQ):
            is_event = all(item.op in (*SET_OPS, ops.SYMBOL) and self.space.is_event(item) for item in probability.args)
            if self.get_family(probability) == JOINT and is_event and value in (ZERO, ONE):
                event = node(ops.INTERSECTION, *probability.args)
                events.append(event if value == ZERO else node(ops.COMPLEMENT, event))
        return events

    def get_families(self) -> list[str]:
        return sorted(set(map(self.get_family, self.nodes)) - {""})


def expand_independence(declaration: Expr) -> list[Expr]:
    """Return the product rules that define the independence `declaration`, one for each choice of subsets."""
    conditions, *groups = (group.args for group in declaration.args)
    choices = [[subset for size in range(len(group) + 1) for subset in combinations(group, size)] for group in groups]
    equations = []
    for choice in product(*choices):
        factors = [build_probability(*subset, conditions=conditions) for subset in choice if subset]
        if len(factors) > 1:
            equations.append(node(ops.EQ, build_probability(*chain(*choice), conditions=conditions), mul(*factors)))
    return equations
