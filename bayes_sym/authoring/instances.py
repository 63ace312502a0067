"""A concrete instance of a general statement: numbers, data, particular functions, or a finite sample space."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from functools import reduce
from itertools import product
from operator import and_
from typing import Any

from bayes_sym import numeric
from bayes_sym.core import ops
from bayes_sym.core.context import Context
from bayes_sym.core.expr import Expr, node, symbol
from bayes_sym.core.substitution import substitute
from bayes_sym.core.traversal import get_bound_variables, walk
from bayes_sym.numeric.evaluation.symbols import analyze_symbols, get_scope_key
from bayes_sym.printing import to_text

MAX_UNFOLDING_DEPTH = 12


class Instance:
    """Assigns `values` to names; `parse` turns each number or formula among them into a tree.

    A value is a number or formula; a list for a sequence or a random variable's equally likely outcomes;
    `"t -> formula"` for a function; and with `P={outcome: weight}`, a set of outcomes for an event.
    """

    def __init__(self, values: Mapping[str, Any], assumptions: Sequence[Expr], parse: Callable[[Any], Expr]) -> None:
        self.values, self._parse = values, parse
        self._weights: dict[Any, Fraction] = {}
        if isinstance(values.get("P"), dict):
            self._weights = {outcome: Fraction(str(weight)) for outcome, weight in values["P"].items()}
        self.functions: dict[str, tuple[list[str], Expr]] = {}
        self._events: set[int] = set()  # each is a bit mask of outcomes
        self.point: dict[str, Any] = {}
        context = Context(assumptions)
        for name, value in values.items():
            if isinstance(value, str) and "->" in value:
                parameters, body = value.split("->", 1)
                self.functions[name] = ([parameter.strip() for parameter in parameters.split(",")], parse(body))
            elif not (name == "P" and self._weights):
                self.point[name] = self._convert_value(value, context.is_random(name))

    @property
    def has_events(self) -> bool:
        return bool(self._weights)

    def _convert_value(self, value: Any, is_random: bool) -> Any:
        if isinstance(value, set | frozenset):
            event = sum(1 << index for index, outcome in enumerate(self._weights) if outcome in value)
            self._events |= {event, (1 << len(self._weights)) - 1 - event}
            return event
        if isinstance(value, list | tuple):
            items = [self._convert_value(item, is_random) for item in value]
            return numeric.RandomValues(items) if is_random and not isinstance(value[0], list | tuple) else items
        if isinstance(value, dict):
            return {index: self._convert_value(item, is_random) for index, item in value.items()}
        return self._parse_scalar(value)

    def _parse_scalar(self, value: Any) -> Expr:
        return self._parse(str(value) if isinstance(value, float) else value)

    def instantiate_expression(self, expr: Expr, definitions: Sequence[Expr], depth: int = 0) -> Expr:
        """Return `expr` with this instance's functions substituted, and `definitions` of other names unfolded."""
        if expr.op is ops.COMPLEMENT and self._weights and expr.args[0].name in self.point:
            name = f"not_{expr.args[0].name}"
            self.point[name] = (1 << len(self._weights)) - 1 - self.point[expr.args[0].name]
            return symbol(name)
        if expr.args:
            expr = expr.with_args(self.instantiate_expression(arg, definitions, depth) for arg in expr.args)
        if expr.op in (ops.APPLY, ops.INDEX) and expr.name in self.functions:
            parameters, body = self.functions[expr.name]
            arguments = (arg for arg in expr.args if arg.op is not ops.BAR)
            return substitute(body, dict(zip(parameters, arguments, strict=True)))
        if expr.op is ops.APPLY and expr.name == "P" and self._weights:
            if get_scope_key(expr) not in self.point:
                self.point[get_scope_key(expr)] = numeric.Table(self._tabulate_probabilities(expr))
        elif expr.op in (ops.APPLY, ops.INDEX, ops.SYMBOL) and expr.name not in self.values:
            for definition in definitions if depth < MAX_UNFOLDING_DEPTH else ():
                if (unfolded := self._unfold_definition(expr, definition)) is not None:
                    return self.instantiate_expression(unfolded, definitions, depth + 1)
        return expr

    def _tabulate_probabilities(self, application: Expr) -> dict[tuple[int, ...], Fraction]:
        """Return the value of an `application` such as P(A, B | C) for each tuple of this instance's events."""
        bar_indices = [index for index, arg in enumerate(application.args) if arg.op is ops.BAR]
        table = {}
        for events in product(self._events, repeat=len(application.args) - len(bar_indices)):
            if denominator := self._compute_joint_weight(events[bar_indices[0] :] if bar_indices else ()):
                table[events] = self._compute_joint_weight(events) / denominator
        return table

    def _compute_joint_weight(self, events: Sequence[int]) -> Fraction:
        mask = reduce(and_, events, -1)
        return sum((weight for index, weight in enumerate(self._weights.values()) if mask >> index & 1), Fraction(0))

    def _unfold_definition(self, expr: Expr, definition: Expr) -> Expr | None:
        """Return the right side of `definition` if its left side matches `expr` at this instance."""
        is_quantified = definition.op is ops.FORALL
        pattern, body = (definition.args[0] if is_quantified else definition).args
        if (pattern.op, pattern.name, len(pattern.args)) != (expr.op, expr.name, len(expr.args)):
            return None
        variables = get_bound_variables(definition) if is_quantified else ()
        bindings = {}
        for parameter, argument in zip(pattern.args, expr.args, strict=True):
            if parameter in variables:
                bindings[parameter.name] = argument
            elif parameter != argument and self.evaluate_relation(node(ops.EQ, parameter, argument)) is not True:
                return None
        restrictions = definition.args[2:] if is_quantified else ()
        if any(self.evaluate_relation(substitute(restriction, bindings)) is False for restriction in restrictions):
            return None
        return substitute(body, bindings)

    def has_values_for(self, expr: Expr) -> bool:
        return all(key in self.point or key.removesuffix("[]") in self.point for key in analyze_symbols(expr).keys)

    def evaluate_relation(self, relation: Expr) -> bool | None:
        """Return whether `relation` holds at this instance, or None if that cannot be determined."""
        return numeric.evaluate_assumption(relation, self.point) if self.has_values_for(relation) else None

    def describe_values(self, *exprs: Expr) -> str:
        """Return, as prose, the values of the names that occur in `exprs`."""
        names = {part.name for expr in exprs for part in walk(expr)}
        return ", ".join(self._format_assignment(name, value) for name, value in self.values.items() if name in names)

    def describe_all_values(self) -> str:
        return ", ".join(self._format_assignment(name, value) for name, value in self.values.items())

    def _format_assignment(self, name: str, value: Any) -> str:
        if name in self.functions:
            parameters, body = self.functions[name]
            return f"${to_text(Expr(ops.APPLY, tuple(map(symbol, parameters)), name))} = {to_text(body)}$"
        return f"${to_text(symbol(name))} = {self._format_value(value)}$"

    def _format_value(self, value: Any) -> str:
        if isinstance(value, dict | list | tuple | set | frozenset):
            return "(" + ", ".join(map(self._format_value, value.values() if isinstance(value, dict) else value)) + ")"
        return to_text(self._parse_scalar(value))
