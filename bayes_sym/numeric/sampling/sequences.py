"""Sample sequences and random variables."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from flint import fmpq

from bayes_sym.core import ops
from bayes_sym.core.expr import Expr, symbol
from bayes_sym.core.functions import MOMENTS
from bayes_sym.core.substitution import replace_subtree
from bayes_sym.core.traversal import get_bound_variables, get_nodes
from bayes_sym.numeric.evaluation.assumptions import check_assumptions
from bayes_sym.numeric.evaluation.compiler import compile_expr
from bayes_sym.numeric.evaluation.scope import RandomValues, Scope
from bayes_sym.numeric.evaluation.symbols import analyze_symbols, get_scope_key
from bayes_sym.numeric.sampling.domains import Constraint, Domain
from bayes_sym.numeric.sampling.draws import draw_element
from bayes_sym.numeric.values import EXACT_ONE, EXACT_ZERO, UnknownValueError, Value
from bayes_sym.runtime.precision import working_precision

_ELEMENT = "#element"
_DRAWING_BITS = 160
_MAX_CACHED_ELEMENTS = 1000

Adjustment = Callable[[Value, Value, bool], Value]
# Transformations that make drawn values satisfy an equation: scale all, shift all, or shift only the first.
_ADJUSTMENTS: tuple[Adjustment, ...] = (
    lambda value, amount, first: value * (1 + amount),
    lambda value, amount, first: value + amount,
    lambda value, amount, first: value + amount if first else value,
)


class SequenceSampler:
    """Samples a sequence, a random variable, or a sequence of random variables. Elements are drawn lazily."""

    def __init__(self, key: str, assumptions: list[Expr], *, random: bool, get_length: Callable[[Scope], int]) -> None:
        self.key, self.assumptions, self.random, self.get_length = key, assumptions, random, get_length
        self.weights: tuple[fmpq, ...] = (fmpq(1, 3),) * 3  # the probabilities of the outcomes
        self.draw_element: Callable[[Domain, str, int, tuple[int, ...]], Value] = draw_element
        converted = {assumption: self._to_element_assumption(assumption) for assumption in assumptions}
        element_assumptions = list(filter(None, converted.values()))
        self.constraint = Constraint(_ELEMENT, element_assumptions)
        self._depends_on_scope = any(
            analyze_symbols(assumption).keys - {_ELEMENT} for assumption in element_assumptions
        )
        self._shared_domain: Domain | None = None  # set if the domain is the same for every element and point
        self.equations = [item for item in assumptions if item.op is ops.EQ and not converted[item]]
        self._index_count = _count_indices(assumptions, key)
        self._has_only_constant_bounds = (
            all(converted.values()) and self.constraint.has_only_bounds and not (random or self._depends_on_scope)
        )

    def _to_element_assumption(self, assumption: Expr) -> Expr | None:
        """Return `assumption` in terms of `_ELEMENT` if it constrains each element separately, otherwise None."""
        if self.key.endswith("[]"):
            if assumption.op is not ops.FORALL or len(assumption.args) > 2:
                return None
            variables, assumption = get_bound_variables(assumption), assumption.args[0]
            element = Expr(ops.INDEX, variables, self.key.removesuffix("[]"))
            assumption = replace_subtree(assumption, element, symbol(_ELEMENT))
            for position, variable in enumerate(variables):
                assumption = replace_subtree(assumption, variable, symbol(f"#{position}"))
        else:
            assumption = replace_subtree(assumption, symbol(self.key), symbol(_ELEMENT))
        if any(part.op is ops.CALL and part.name in MOMENTS for part in get_nodes(assumption)):
            return None
        return None if self.key in analyze_symbols(assumption).keys else assumption

    def assign_values(self, scope: Scope, strategy: str, seed: int) -> bool:
        """Bind the key in `scope`, adjusting the values to any equations. Return whether the assumptions hold."""
        scope.sequence_length = self.get_length(scope)
        if self.random:
            scope.weights = self.weights
        drawn = partial(self._get_element, scope.copy_with(), strategy, seed, {})
        self._store_values(scope, drawn)
        if self.key.endswith("[]"):
            drawn(*[1] * self._index_count)
        if self._has_only_constant_bounds and self.draw_element is draw_element:
            return True  # each element is drawn within them
        for equation in self.equations:
            for adjust in _ADJUSTMENTS[seed % 2 * self.random :]:
                if adjusted := self._solve_equation(equation, drawn, adjust, scope):
                    drawn = adjusted  # type: ignore[assignment]
                    break
            self._store_values(scope, drawn)
        return check_assumptions(self.assumptions, scope.copy_with())

    def _store_values(self, scope: Scope, drawn: Callable[..., Value]) -> None:
        if not self.random:
            scope[self.key] = drawn
            return

        def get_random_variable(*indices: int) -> RandomValues:
            return RandomValues([drawn(*indices, outcome + 1) for outcome in range(len(self.weights))])

        scope[self.key] = get_random_variable if self.key.endswith("[]") else get_random_variable()

    def _get_element(
        self, scope: Scope, strategy: str, seed: int, cache: dict[tuple[int, ...], Value], *indices: int
    ) -> Value:
        if indices in cache:
            return cache[indices]
        scope.outcome = indices[-1] - 1 if self.random else 0
        with working_precision(_DRAWING_BITS):
            domain = self._shared_domain or self.constraint.compute_domain(
                scope.copy_with({f"#{position}": fmpq(index) for position, index in enumerate(indices)})
            )
            if not self._depends_on_scope:
                self._shared_domain = domain
            value = self.draw_element(domain, strategy, seed, indices)
        if type(value) is not fmpq:
            raise UnknownValueError(f"no value of {self.key.removesuffix('[]')} meets the assumptions")
        if len(cache) < _MAX_CACHED_ELEMENTS:
            cache[indices] = value
        return value

    def _solve_equation(
        self, equation: Expr, drawn: Callable[..., Value], adjust: Adjustment, scope: Scope
    ) -> Callable[..., Value] | None:
        """Return `drawn` adjusted to satisfy `equation`, or None unless the equation is linear in the adjustment."""

        def get_adjusted(amount: Value, *indices: int) -> Value:
            return adjust(drawn(*indices), amount, set(indices) == {1})

        def compute_residual(amount: Value) -> Value:
            self._store_values(scope, partial(get_adjusted, amount))
            return compile_expr(equation.args[0] - equation.args[1])(scope)

        start, coefficient = compute_residual(EXACT_ZERO), compute_residual(EXACT_ONE) - compute_residual(EXACT_ZERO)
        if (
            type(start) is not fmpq
            or type(coefficient) is not fmpq
            or not coefficient
            or compute_residual(-start / coefficient) != 0
        ):
            return None
        others = [assumption for assumption in self.assumptions if assumption not in self.equations]
        collapses = adjust is _ADJUSTMENTS[0] and start == coefficient  # scaling by 0 leaves nothing to test
        return (
            partial(get_adjusted, -start / coefficient)
            if not collapses and check_assumptions(others, scope.copy_with())
            else None
        )


def _count_indices(assumptions: list[Expr], key: str) -> int:
    parts = [part for assumption in assumptions for part in get_nodes(assumption) if part.op is ops.INDEX]
    return max((len(part.args) for part in parts if get_scope_key(part) == key), default=1)
