"""The variable bindings and settings of one evaluation.

The key of a symbol is its name, that of a sequence is `x[]`, and that of a function includes its signature: `f(_)`,
`P(_|_)`.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from math import inf
from typing import Any, NamedTuple

from bayes_sym.core.expr import Expr
from bayes_sym.numeric.values import UnknownValueError, Value

Point = Mapping[str, Any]
MAX_TERMS = 2_000_000


class Formula(NamedTuple):
    """A function defined by the expression `body` in `parameters`."""

    parameters: tuple[Expr, ...]
    body: Expr


class Table(NamedTuple):
    """A function defined by a mapping from argument tuples to values."""

    values: Mapping[Any, Any]


class RandomValues(NamedTuple):
    """The value of a random variable at each outcome. All random variables of a point share one sample space."""

    values: Sequence[Any]
    weights: Sequence[Any] | None = None  # equally likely by default


class Scope(dict[str, Any]):
    """A mapping from keys to values, with the settings and accuracy statistics of one evaluation."""

    digits = 0  # target accuracy of estimates such as quadrature; 0 allows only certified values
    use_mpmath = False  # for the outermost integrals: a second method, independent of our own rule
    assumptions: tuple[Expr, ...] = ()  # define the domain of an argmax
    weights: Sequence[Value] = ()  # the probability of each outcome
    outcome = 0  # the index of the outcome at which random variables are evaluated
    sequence_length = 0  # an assumption on all elements of a sequence is checked up to this index
    derived: tuple[tuple[str, Program], ...] = ()  # symbols defined by an equation, recomputed at each precision
    terms_left = MAX_TERMS
    method = ""  # of the outermost estimate, if there was any
    achieved_digits = inf  # the minimum accuracy of any estimate
    # A sampled point is reused across answers, so it caches the values of left sides and its text for a set of keys.
    left_side_cache: dict[Expr, Value]
    description_cache: dict[frozenset[str], Any] | None = None

    def __missing__(self, key: str) -> Value:
        raise UnknownValueError(f"{key.partition('(')[0].removesuffix('[]')} has no value")

    def copy_with(self, changes: Point | None = None) -> Scope:
        """Return a copy with default settings and `changes` applied, and recompute the derived symbols."""
        scope = Scope(self)
        scope.weights, scope.sequence_length, scope.derived = self.weights, self.sequence_length, self.derived
        scope.terms_left, scope.outcome = self.terms_left, self.outcome
        if changes:
            scope.update(changes)
        for name, compute in self.derived:
            scope[name] = compute(scope)
        return scope

    @contextmanager
    def preserve_bindings(self, *names: str) -> Iterator[None]:
        """Restore the bindings of `names` when the `with` block exits."""
        outer = {name: self[name] for name in names if name in self}
        try:
            yield
        finally:
            for name in names:
                self.pop(name, None)
            self.update(outer)

    @contextmanager
    def override_settings(self, **settings: Any) -> Iterator[None]:
        """Set the attributes in `settings` for the duration of the `with` block."""
        outer = {name: getattr(self, name) for name in settings}
        vars(self).update(settings)
        try:
            yield
        finally:
            vars(self).update(outer)


Program = Callable[[Scope], Value]
