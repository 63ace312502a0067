"""Represent each probability as a ratio of joint masses, which are arbitrary positive symbols or functions."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import sympy

from bayes_sym.algebra.rederivation.translation import Converter, ModelTranslator
from bayes_sym.core import ops
from bayes_sym.core.expr import Expr, symbol
from bayes_sym.core.probability.declarations import Role, get_names_by_role, remove_quantifier
from bayes_sym.core.probability.operators import is_probability_operator, is_support_sum, split_operator
from bayes_sym.core.traversal import walk


def create_converter(translator: ModelTranslator) -> Converter:
    return _JointMasses(translator).convert_node


class _JointMasses:
    """A mass that lacks a partition, or a variable that is summed over, is a marginal of the one that has it."""

    def __init__(self, translator: ModelTranslator) -> None:
        self._translator = translator
        roles = get_names_by_role(translator.context)
        self._continuous, self._variables = roles[Role.CONTINUOUS], roles[Role.CONTINUOUS] | roles[Role.DISCRETE]
        self._names = roles[Role.EVENT] | roles[Role.PARTITION] | self._variables
        parts = [part for expr in translator.exprs for part in walk(expr)]
        self._partitions = roles[Role.PARTITION] & {part.name for part in parts}
        self._summed_names = self._partitions | {part.args[1].name for part in parts if is_support_sum(part)}
        statements = map(remove_quantifier, translator.context)
        self._independences = [each for each in statements if each.op is ops.INDEPENDENT]

    def convert_node(self, expr: Expr) -> Any:
        translator = self._translator
        if expr.op is ops.SYMBOL and expr.name in self._variables:
            return translator.get_symbol(expr.name)
        if is_support_sum(expr):
            return self._sum_over_support(translator.to_sympy(expr.args[0]), expr.args[1].name)
        if expr.op is not ops.APPLY or expr.name in ("E", "Var", "Cov", "H", "I", "KL"):
            return None
        arguments, _, conditions, _ = split_operator(expr)
        leaves = [each.args[0] if each.op is ops.COMPLEMENT else each for each in (*arguments, *conditions)]
        if not is_probability_operator(expr, translator.context) or any(
            each.name not in self._names for each in leaves
        ):
            return None
        return self._build_mass([*arguments, *conditions]) / self._build_mass(conditions)

    def _build_mass(self, events: Sequence[Expr]) -> Any:
        """Return the mass of the intersection of `events`."""
        events = sorted(set(events), key=lambda each: (each.name, each))
        if not events:
            return sympy.S.One
        if complement := next((each for each in events if each.op is ops.COMPLEMENT), None):
            others = [each for each in events if each != complement]
            return self._build_mass(others) - self._build_mass([*others, complement.args[0]])
        names = [each.name for each in events]
        if missing := sorted(self._summed_names - set(names)):
            return self._marginalize(events, missing[0])
        for independence in self._independences:
            given, *groups = ([each for each in events if each.name in _get_names(part)] for part in independence.args)
            if len(groups) > 1 and all(groups) and _get_names(independence) == set(names):
                masses = (self._build_mass([*group, *given]) for group in groups)
                return sympy.Mul(*masses) / self._build_mass(given) ** (len(groups) - 1)
        indices = [index for each in events for index in ((each,) if each.name in self._variables else each.args)]
        name = "_".join(["P", *names])
        if not indices:
            return sympy.Symbol(name, positive=True)
        return sympy.Function(name, positive=True)(*map(self._translator.to_sympy, indices))

    def _sum_over_support(self, body: Any, name: str) -> Any:
        variable = self._translator.get_symbol(name)
        if name in self._continuous:
            return sympy.Integral(body, (variable, -sympy.oo, sympy.oo))
        return sympy.Sum(body, (variable, 1, sympy.Symbol(f"size_{name}", integer=True, positive=True)))

    def _marginalize(self, events: Sequence[Expr], name: str) -> Any:
        translator = self._translator
        if name in self._variables:
            return self._sum_over_support(self._build_mass([*events, symbol(name)]), name)
        index = symbol(f"index_{name}")
        mass = self._build_mass([*events, Expr(ops.INDEX, (index,), name)])
        summation_index = sympy.Symbol(index.name, integer=True)
        mass = mass.xreplace({translator.to_sympy(index): summation_index})
        return sympy.Sum(mass, (summation_index, 1, translator.to_sympy(self._find_size(name))))

    def _find_size(self, name: str) -> Expr:
        """Return the number of events of the partition `name`: the bound of a sum over it, or of an index of it."""
        parts = [part for expr in (*self._translator.exprs, *self._translator.context) for part in walk(expr)]
        indices = {part.args[0] for part in parts if part.op is ops.INDEX and part.name == name}
        sizes = [part.args[3] for part in parts if part.op is ops.SUM and part.args[1] in indices]
        sizes += [part.args[1] for part in parts if part.op is ops.LE and part.args[0] in indices]
        return sizes[0] if sizes else symbol("n")


def _get_names(expr: Expr) -> set[str]:
    """Return the names of the events in the tuples of `expr`."""
    return {name for each in expr.args for name in (_get_names(each) if each.op is ops.TUPLE else [each.name])}
