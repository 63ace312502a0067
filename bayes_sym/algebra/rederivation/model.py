"""The assumptions of a question in SymPy: inequalities as hypotheses, and equations as substitutions."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import product
from typing import Any

import sympy
from sympy.core.function import AppliedUndef, UndefinedFunction

from bayes_sym.algebra.rederivation.recorder import CallRecorder
from bayes_sym.algebra.rederivation.records import Question
from bayes_sym.algebra.rederivation.sympy_helpers import is_implied
from bayes_sym.algebra.rederivation.translation import ModelTranslator
from bayes_sym.core import ops
from bayes_sym.core.expr import COMPARISONS, Expr, get_rational_value, number
from bayes_sym.core.substitution import substitute
from bayes_sym.core.traversal import get_bound_variables

_DECLARATION_OPS = (ops.INTEGER, ops.REAL, ops.RANDOM, ops.VARIABLE, ops.FUNCTION, ops.DECLARED)
_UNKNOWN_CLASSES = (sympy.Integral, sympy.Sum, AppliedUndef, sympy.Indexed, sympy.Symbol)  # in order of preference
_MAX_UNROLLED_SIZE = 4


class Model:
    def __init__(self, question: Question) -> None:
        self.recorder = CallRecorder()
        self.translator = ModelTranslator(question.assumptions, [question.left], question.instance)
        self.instance = self.translator.convert_values(question.instance)
        self.relations: list[Any] = []  # every assumption that was translated, at the instance
        self.is_complete = True  # whether `relations` and the symbols express all the assumptions
        self.substitutions: list[dict[Any, Any]] = []
        self.is_generic = False  # whether a branch was chosen whose condition does not follow from the hypotheses
        is_optimizer = question.left.op in (ops.ARGMAX, ops.ARGMIN)
        sizes = (get_rational_value(each) for each in question.instance.values() if isinstance(each, Expr))
        size = max((int(each) for each in sizes if each and each <= _MAX_UNROLLED_SIZE), default=0)
        indices = [*map(number, range(1, size + 1)), *(get_bound_variables(question.left) if is_optimizer else ())]
        for assumption in question.assumptions:
            self.relations += map(self.translator.to_sympy, self._iterate_relations(assumption, indices))
        self.relations = [_apply_values(relation, self.instance) for relation in self.relations]
        self.hypotheses = [each for each in self.relations if each.is_Relational and each.rel_op not in ("==", "!=")]

    def _iterate_relations(self, assumption: Expr, indices: list[Expr]) -> Iterator[Expr]:
        """Yield `assumption` if it is a comparison. A quantified equation is yielded at each of `indices`."""
        body = assumption.args[0] if assumption.op is ops.FORALL else assumption
        if assumption.op in COMPARISONS:
            yield assumption
        elif body.op not in _DECLARATION_OPS:
            self.is_complete = False
        if assumption.op is ops.FORALL and body.op is ops.EQ and len(assumption.args) == 2:
            names = [variable.name for variable in get_bound_variables(assumption)]
            for values in product(indices, repeat=len(names)):
                yield substitute(body, dict(zip(names, values, strict=True)))

    def translate(self, expr: Expr) -> Any:
        """Return `expr` at the instance."""
        return _apply_values(self.translator.to_sympy(expr), self.instance)

    def implies(self, relation: Any) -> bool:
        return is_implied(relation, self.hypotheses)

    def add_equation(self, left: Any, right: Any) -> None:
        """Solve `left = right` for one unknown, preferably `left` itself, and substitute the solution from now on."""
        residual = sympy.expand(left - right)
        unknowns = [left] if isinstance(left, _UNKNOWN_CLASSES) else []
        for unknown_class in _UNKNOWN_CLASSES:
            unknowns += sorted(residual.atoms(unknown_class), key=sympy.default_sort_key, reverse=True)
        for unknown in unknowns:
            placeholder = sympy.Dummy(real=True)
            equation = residual.xreplace({unknown: placeholder})
            is_bound = any(each.has(placeholder) for each in equation.atoms(*_UNKNOWN_CLASSES[:-1]))
            solutions = [] if is_bound else sympy.solve(equation, placeholder, simplify=False, check=False)
            if len(solutions) == 1:
                self.substitutions.append({unknown: solutions[0]})
                hypotheses = (each.subs(unknown, solutions[0]) for each in self.hypotheses)
                self.hypotheses = [each for each in hypotheses if each.is_Relational]
                return

    def substitute(self, value: Any, variable: str = "value") -> Any:
        """Apply the assumed equations to `value`."""
        for substitution in self.substitutions:
            # `subs` refuses a value that has a summation index of its own.
            method = "xreplace" if isinstance(next(iter(substitution)), AppliedUndef) else "subs"
            value = self.recorder.call_method(variable, value, method, substitution)
        return value


def _apply_values(expr: Any, values: dict[Any, Any]) -> Any:
    if not values:
        return expr
    for function, value in values.items():
        expr = expr.replace(function, value) if isinstance(function, UndefinedFunction) else expr
    scalars = {key: value for key, value in values.items() if not isinstance(key, UndefinedFunction)}
    return expr.xreplace(scalars)
