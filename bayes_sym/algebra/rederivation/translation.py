"""Translate a question to SymPy, with the assumptions that SymPy can attach to its symbols."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from importlib import import_module
from typing import Any

import sympy

from bayes_sym.algebra.rederivation.records import FunctionValue, Values
from bayes_sym.algebra.sympy_backend.exporting import SympyExporter
from bayes_sym.algebra.sympy_backend.translation import get_symbol_assumptions
from bayes_sym.core import ops
from bayes_sym.core.context import Context
from bayes_sym.core.expr import Expr
from bayes_sym.core.traversal import walk

# Each module has `create_converter(translator)`, which returns a function from a node to its SymPy form or None.
EXTENSION_MODULES = ("bayes_sym.algebra.rederivation.events", "bayes_sym.algebra.rederivation.random_variables")

Converter = Callable[[Expr], Any]
_INDEX = sympy.Symbol("i", integer=True)
# Every distribution is that of a function of one uniform outcome on [0, 1], so this representation is general.
OUTCOME = sympy.Symbol("omega", positive=True)


class ModelTranslator(SympyExporter):
    """Symbols are real, with the sign and the integrality that `assumptions` give them."""

    def __init__(self, assumptions: Iterable[Expr], exprs: Iterable[Expr], instance: Values) -> None:
        super().__init__()
        self.context, self.exprs, self.instance = Context(assumptions), tuple(exprs), instance
        bodies = [each.args[0] if each.op is ops.FORALL and len(each.args) == 2 else each for each in self.context]
        self._properties = {
            _get_key(subject): properties
            for subject, properties in get_symbol_assumptions(bodies).items()
            if subject.op is ops.SYMBOL or subject.op is ops.INDEX and self._is_quantified(subject)
        }
        for part in (part for expr in (*self.exprs, *self.context) for part in walk(expr)):
            if part.op in (ops.SUM, ops.PRODUCT):
                self._properties.setdefault(_get_key(part.args[1]), {})["integer"] = True
        self._converters = [import_module(name).create_converter(self) for name in EXTENSION_MODULES]

    def _is_quantified(self, element: Expr) -> bool:
        statements = [each for each in self.context if element in walk(each) and each.op is not ops.FORALL]
        return all(index.op is ops.SYMBOL for index in element.args) and not any(
            get_symbol_assumptions([each]).get(element) for each in statements
        )

    def to_sympy(self, expr: Expr, bound: frozenset[str] = frozenset()) -> Any:
        for converter in self._converters:
            if (value := converter(expr)) is not None:
                return value
        if expr.op in (ops.SUM, ops.PRODUCT, ops.INTEGRAL) and expr.args[1].name in self.instance:
            raise ValueError(f"the instance assigns the bound variable {expr.args[1].name}")
        return super().to_sympy(expr, bound)

    def get_symbol(self, name: str) -> Any:
        return sympy.Symbol(name, real=True, **self._properties.get((ops.SYMBOL, name), {}))

    def get_sequence(self, name: str) -> Any:
        return sympy.IndexedBase(name, real=True, **self._properties.get((ops.INDEX, name), {}))

    def get_function(self, name: str) -> Any:
        return sympy.Function(name, real=True)

    def convert_values(self, values: Values) -> dict[Any, Any]:
        """Return `values` as a substitution for symbols, sequence elements and functions."""
        substitution = {}
        for name, value in values.items():
            if isinstance(value, FunctionValue):
                parameters = tuple(self.get_symbol(each) for each in value.parameters)
                substitution[self.get_function(name)] = sympy.Lambda(parameters, self.to_sympy(value.body))
            elif isinstance(value, Expr):
                substitution[self.get_symbol(name)] = self.to_sympy(value)
            elif type(value) is tuple:
                substitution[self.get_function(name)] = sympy.Lambda(OUTCOME, self._convert_outcomes(value))
            elif self.context.is_random(name):
                terms = (
                    self._convert_outcomes(each) * sympy.KroneckerDelta(_INDEX, key) for key, each in value.items()
                )
                substitution[self.get_function(name)] = sympy.Lambda((_INDEX, OUTCOME), sympy.Add(*terms))
            else:
                substitution |= {self.get_sequence(name)[index]: self.to_sympy(each) for index, each in value.items()}
        return substitution

    def _convert_outcomes(self, outcomes: tuple[Expr, ...]) -> Any:
        """Return the step function of `OUTCOME` that takes each of `outcomes` with the same probability."""
        pieces = [
            (self.to_sympy(each), sympy.Rational(index, len(outcomes)) > OUTCOME)
            for index, each in enumerate(outcomes[:-1], 1)
        ]
        return sympy.Piecewise(*pieces, (self.to_sympy(outcomes[-1]), True))


def _get_key(subject: Expr) -> tuple[ops.Op, str]:
    return subject.op, subject.name
