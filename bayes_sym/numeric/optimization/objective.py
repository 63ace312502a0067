"""An objective function of several variables, with its feasible region."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from flint import arb

from bayes_sym.core.expr import Expr
from bayes_sym.numeric.evaluation.assumptions import check_assumptions
from bayes_sym.numeric.evaluation.compiler import compile_expr
from bayes_sym.numeric.evaluation.scope import Scope
from bayes_sym.numeric.evaluation.symbols import analyze_symbols
from bayes_sym.numeric.sampling.domains import Constraint, Domain
from bayes_sym.numeric.values import NEGATIVE_INFINITY, EvaluationError, UnknownValueError, Value, to_ball
from bayes_sym.runtime.precision import yield_precision_lock

Location = Sequence[Value]


class Candidate(NamedTuple):
    """A feasible point and the value of the objective there."""

    location: Location
    value: arb


class Objective:
    """The expression `body` as a function of the symbols `names`. Evaluation rebinds them in `scope`."""

    def __init__(self, body: Expr, names: list[str], assumptions: Iterable[Expr], scope: Scope) -> None:
        self.body, self.names, self.scope = body, names, scope
        self.constraints = [item for item in assumptions if not analyze_symbols(item).keys.isdisjoint(names)]
        self.domains = [self._compute_own_domain(name) for name in names]
        self._evaluate_body = compile_expr(body)

    def _compute_own_domain(self, name: str) -> Domain:
        """Return the domain of `name` under the constraints that involve no other variable of the objective."""
        others = set(self.names) - {name}
        constraints = [item for item in self.constraints if analyze_symbols(item).keys.isdisjoint(others)]
        domain = Constraint(name, constraints).compute_domain(self.scope)
        if not domain.intervals:
            raise UnknownValueError(f"the range of {name} contains no interval")
        return domain

    def get_bounds(self, axis: int) -> tuple[Value, Value]:
        """Return the infimum and the supremum of the variable with index `axis`."""
        intervals = self.domains[axis].intervals
        return intervals[0][0], intervals[-1][1]

    def bind_location(self, location: Location) -> None:
        self.scope.update(zip(self.names, location, strict=True))

    def evaluate_at(self, location: Location) -> arb | None:
        """Return the value at `location`, or None if it is infeasible or the objective has no value there."""
        yield_precision_lock()
        self.bind_location(location)
        if not check_assumptions(self.constraints, self.scope):
            return None
        try:
            with self.scope.override_settings(terms_left=self.scope.terms_left):
                return to_ball(self._evaluate_body(self.scope))
        except EvaluationError:
            return None

    def evaluate_score(self, location: Location, *, use_log: bool) -> arb:
        """Return the value at `location`, or its logarithm if `use_log`. Return -inf where that does not exist."""
        value = self.evaluate_at(location)
        if value is None or use_log and not value > 0:
            return NEGATIVE_INFINITY
        return value.log() if use_log else value


def replace_coordinate(location: Location, axis: int, value: Value) -> Location:
    return (*location[:axis], value, *location[axis + 1 :])
