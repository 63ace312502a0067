"""The probability space of a claim: its variables, events and densities, and what the assumptions say about them."""

from collections.abc import Iterable, Iterator

from bayes_sym.core import ops
from bayes_sym.core.expr import BINDERS, Expr, symbol
from bayes_sym.core.names import split_name
from bayes_sym.core.probability.declarations import Role, get_names_by_role
from bayes_sym.core.probability.operators import (
    EVENT_OPS,
    INFORMATION_MEASURES,
    NAMED_OPS,
    SET_OPS,
    is_moment,
    is_support_sum,
    split_operator,
)
from bayes_sym.core.traversal import get_nodes

JOINT = "p"  # the name of the distribution that P, E and H refer to
Point = tuple[Expr, Expr]  # a variable, and the value at which a density is taken


class UnsupportedClaim(Exception):
    """The claim has no meaning that is both certain and supported. The message says why."""


class ProbabilitySpace:
    """The types of the names in `exprs` and `assumptions`. The name of a sequence stands for all of its elements."""

    def __init__(self, exprs: Iterable[Expr], assumptions: tuple[Expr, ...]) -> None:
        self.roles = get_names_by_role(assumptions)
        self.events = self.roles[Role.EVENT]
        self.densities = self.roles[Role.DENSITY] | {"P", "Prob"}
        self._functions = {assumption.name for assumption in assumptions if assumption.op is ops.FUNCTION}
        self.variables = set(self.roles[ops.RANDOM]) | self.events
        self.discrete = self.roles[Role.DISCRETE] | self.events
        self.continuous = set(self.roles[Role.CONTINUOUS])
        self.aliases: dict[str, str] = {}  # for a symbol that is a value, as x is in p(x), the name of its variable
        self._compared: set[str] = set()  # the variables for which X = x is an event, and not a point
        nodes = [part for expr in (*exprs, *assumptions) for part in get_nodes(expr)]
        groups = [group for part in nodes if part.op is ops.INDEPENDENT for group in part.args]
        self.variables.update(item.name for group in groups for item in group.args if item.op in NAMED_OPS)
        operators = [part for part in nodes if self.is_density(part) or is_moment(part)]
        self._add_density_variables(operators)
        self._add_points(operators, nodes)
        self._add_measures(filter(is_support_sum, nodes))

    def is_density(self, expr: Expr) -> bool:
        """Return whether `expr` is a probability, a mass function or a density."""
        return expr.op is ops.APPLY and expr.name in self.densities and expr.name not in self._functions

    def is_information(self, expr: Expr) -> bool:
        if expr.op is not ops.APPLY or expr.name not in INFORMATION_MEASURES or expr.name in self._functions:
            return False
        first = expr.args[0]
        return expr.name == "KL" or first.name in self.densities or bool(self.get_leaves(first))

    def is_operator(self, expr: Expr) -> bool:
        return is_moment(expr) or self.is_density(expr) or self.is_information(expr) or is_support_sum(expr)

    def is_variable(self, expr: Expr) -> bool:
        return expr.op in NAMED_OPS and expr.name in self.variables

    def is_event(self, expr: Expr) -> bool:
        return expr.op in EVENT_OPS or (expr.op in NAMED_OPS and expr.name in self.events)

    def get_variable_name(self, name: str) -> str:
        return self.aliases.get(name, name)

    def get_point(self, item: Expr, *, is_condition: bool = False) -> Point | None:
        """Return the variable and value that an argument or condition such as x or X = 1 names; None for an event."""
        if item.op is ops.EQ and self.is_variable(variable := item.args[0]) and not self.get_leaves(item.args[1]):
            is_point = is_condition if variable.name in self.continuous else variable.name not in self._compared
            return (variable, item.args[1]) if is_point else None
        if self.is_event(item):
            return None
        if item.op is ops.SYMBOL and item.name in self.aliases:
            return symbol(self.aliases[item.name]), item
        if not self.is_variable(item):
            raise UnsupportedClaim("a density or a condition takes variables and events, not other expressions")
        return item, item

    def has_value(self, expr: Expr, names: set[str]) -> bool:
        """Return whether `expr` computes with the value of one of the variables `names`, not only with densities."""
        if expr.op in (*NAMED_OPS, ops.MEAN):
            return self.get_variable_name(expr.name) in names
        if is_support_sum(expr):
            return self.has_value(expr.args[0], names)
        operands = expr.args
        if self.is_operator(expr):
            values = split_operator(expr).arguments if is_moment(expr) else ()
            operands = tuple(item for item in operands if item in values or item.op not in NAMED_OPS)
        return any(self.has_value(operand, names) for operand in operands)

    def get_leaves(self, expr: Expr) -> list[Expr]:
        """Return the random variables on whose values `expr` depends, without duplicates."""
        return list(dict.fromkeys(self._iterate_leaves(expr)))

    def _iterate_leaves(self, expr: Expr) -> Iterator[Expr]:
        if expr.op in (*NAMED_OPS, ops.MEAN):
            yield from (expr,) if expr.name in self.variables else ()
        elif is_moment(expr) or self.is_density(expr):
            yield from self._iterate_operator_leaves(expr)
        elif self.is_information(expr):
            densities = [side for side in expr.args if self.is_density(side)]
            if densities:
                bound = split_operator(densities[0]).arguments
                yield from (leaf for side in expr.args for leaf in self._iterate_leaves(side) if leaf not in bound)
            else:
                values = [item.args[1] for item in split_operator(expr).conditions if item.op is ops.EQ]
                yield from (leaf for value in values for leaf in self._iterate_leaves(value))
        else:
            bound_variable = expr.args[1] if expr.op in BINDERS else None
            yield from (leaf for part in expr.args for leaf in self._iterate_leaves(part) if leaf != bound_variable)

    def _iterate_operator_leaves(self, expr: Expr) -> Iterator[Expr]:
        parts = split_operator(expr)
        for item in parts.conditions + (() if is_moment(expr) else parts.arguments):
            if not self.is_event(item):
                yield from self._iterate_leaves(item)
        for measure in parts.subscript if is_moment(expr) else ():
            bound = {self.get_variable_name(item.name) for item in split_operator(measure).arguments}
            leaves = (leaf for part in (measure, *parts.arguments) for leaf in self._iterate_leaves(part))
            yield from (leaf for leaf in leaves if leaf.name not in bound)

    def _add_density_variables(self, operators: list[Expr]) -> None:
        """Make each name in a density or a condition a variable, or a value of one: x of X, and x' of x."""
        groups = []
        for operator in operators:
            parts = split_operator(operator)
            items = parts.conditions + (() if is_moment(operator) else parts.arguments)
            names = [item.name for item in items if item.op in NAMED_OPS]
            for item in items:
                if item.op is ops.EQ and item.args[0].op in NAMED_OPS and item.args[1].name not in self.variables:
                    names.append(item.args[0].name)
            groups.append(set(names) - self.events)
        averaged = {leaf.name for part in operators if part.op is ops.CALL for leaf in get_nodes(part)}
        point_names = set().union(*groups)
        for name in sorted(point_names | self.variables):
            twin = name[0].upper() + name[1:]
            if twin != name and twin in self.variables - self.events and name not in averaged & self.variables:
                self.aliases[name] = twin
        for name in sorted(point_names - self.variables):
            stem = name.rstrip("'")
            is_beside_stem = any({name, stem} <= group for group in groups)
            twins = [other for other in (stem, stem.capitalize()) if other in point_names | self.variables]
            if stem != name and twins and not is_beside_stem:
                self.aliases.setdefault(name, self.get_variable_name(twins[0]))
        self.variables = (self.variables | point_names) - self.aliases.keys()
        for kind in (self.discrete, self.continuous):
            kind.update([self.aliases[name] for name in kind if name in self.aliases])

    def _add_points(self, operators: list[Expr], nodes: list[Expr]) -> None:
        """Record the variable of each x in X = x, and the variables whose equations are treated as events."""
        summed = {part.args[1].name for part in nodes if is_support_sum(part)}
        pointed = set()
        for operator in operators:
            items = [item for item in operator.args if self.is_event(item)]
            equations = [item for item in items if item.op is ops.EQ and self.is_variable(item.args[0])]
            equations = [item for item in equations if not self.get_leaves(item.args[1])]
            subjects = [item.args[0] for item in equations]
            self._compared.update(subject.name for subject in subjects if subjects.count(subject) > 1)
            self._compared.update(
                leaf.name for item in items if item not in equations for leaf in self.get_leaves(item)
            )
            for variable, value in (item.args for item in equations if item.args[1].op is ops.SYMBOL):
                if value.name in summed and self.aliases.setdefault(value.name, variable.name) != variable.name:
                    raise UnsupportedClaim(f"{value.name} is summed as a value of two variables")
                pointed.update([variable.name] if value.name in summed else [])
        self._compared -= pointed
        for part in nodes:
            operands = part.args[:1] if part.op in BINDERS else part.args
            if part.op in SET_OPS and not all(map(self.is_event, operands)):
                raise UnsupportedClaim("a union, intersection or complement takes events")

    def _add_measures(self, support_sums: Iterable[Expr]) -> None:
        """A sum over a variable makes it discrete, and an integral makes it continuous."""
        for binder in support_sums:
            name = self.get_variable_name(binder.args[1].name)
            if name not in self.variables or name in self.events:
                raise UnsupportedClaim(f"the range of {binder.args[1].name} is not stated")
            (self.discrete if binder.op is ops.SUM else self.continuous).add(name)
        if both := sorted(self.discrete & self.continuous):
            name = split_name(both[0]).base
            raise UnsupportedClaim(f"{name} is treated as discrete and as continuous: sum or integrate it, not both")
