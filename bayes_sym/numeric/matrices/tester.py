"""Test a claim about matrices at sample points, and shrink a counterexample."""

from __future__ import annotations

from enum import Enum, auto
from typing import NamedTuple

from flint import arb

from bayes_sym.core import ops
from bayes_sym.core.expr import Expr, get_rational_value
from bayes_sym.core.matrices import Declarations, get_key
from bayes_sym.numeric.matrices import arithmetic
from bayes_sym.numeric.matrices.arithmetic import (
    DomainError,
    Matrix,
    NonexistenceError,
    SingularError,
    UnsupportedError,
)
from bayes_sym.numeric.matrices.sampling import Point, Sampler, Sizes, compare_values, has_sequence_properties
from bayes_sym.runtime.precision import working_precision
from bayes_sym.runtime.timeouts import checkpoint

SPOT_CHECK_BITS = 256
SMALL_BOUND, GENERIC_BOUND = 3, 1000
_SHRINK_ATTEMPTS = 4


class Outcome(Enum):
    HOLDS = auto()
    FAILS = auto()
    NO_POINT = auto()  # none satisfies the assumptions at these sizes
    LEFT_UNDEFINED = auto()
    RIGHT_SINGULAR = auto()  # a counterexample only if it happens at generic points


class Trial(NamedTuple):
    outcome: Outcome
    point: Point | None = None
    left: Matrix | None = None  # None where the side is undefined
    right: Matrix | None = None
    reason: str = ""  # why a side is undefined
    variation: tuple[Matrix, Matrix, Matrix] | None = None  # for ∝: another value of the variable, and of both sides

    def is_close(self, relative_tolerance: float) -> bool:
        """Return whether the sides differ by at most `relative_tolerance` times the largest entry of the left."""
        if self.left is None or self.right is None:
            return False
        values = self.left, arithmetic.subtract(self.left, self.right)
        scale, error = (max(abs(float(arb(entry))) for entry in value.entries()) for value in values)
        return error <= relative_tolerance * scale


class MatrixTester:
    """Tests `claim`, whose shapes have been checked. Raises `UnsupportedError` where it cannot evaluate it."""

    def __init__(self, claim: Expr, declarations: Declarations) -> None:
        self.claim, self.declarations = claim, declarations
        self.sampler = Sampler((claim,), declarations)
        self.bits = SPOT_CHECK_BITS

    def run_trial(self, sizes: Sizes, seed: int = 0, bound: int = SMALL_BOUND) -> Trial:
        """Test one point. If a side is singular there, test generic points instead."""
        trial = self._test_point(sizes, seed, bound)
        for retry in range(2) if trial.outcome in (Outcome.LEFT_UNDEFINED, Outcome.RIGHT_SINGULAR) else ():
            generic = self._test_point(sizes, seed + retry + 1, GENERIC_BOUND if retry else 3 * SMALL_BOUND)
            if generic.outcome in (Outcome.HOLDS, Outcome.FAILS):
                return generic
            if retry and generic.outcome is Outcome.RIGHT_SINGULAR:
                is_generic = generic.point is not None and generic.point.bound == GENERIC_BOUND
                simplest = trial if trial.outcome is Outcome.RIGHT_SINGULAR else generic
                is_region = is_generic and min(sizes.values(), default=2) > 1
                return simplest._replace(outcome=Outcome.FAILS) if is_region else generic
        return trial

    def _test_point(self, sizes: Sizes, seed: int, bound: int) -> Trial:
        checkpoint()
        with working_precision(self.bits):
            try:
                point = self.sampler.draw_point(sizes, seed, bound)
                trial = self.compare_sides(self.claim, point) if point else None
            except IndexError:
                return Trial(Outcome.NO_POINT)
            return trial if trial and point and has_sequence_properties(point) else Trial(Outcome.NO_POINT)

    def compare_sides(self, claim: Expr, point: Point) -> Trial:
        """Test `claim`, which has no names but those of `self.claim`, at `point`."""
        try:
            left = point.evaluator.evaluate(claim.args[0])
        except NonexistenceError as error:
            return Trial(Outcome.FAILS, point, reason=str(error))
        except ArithmeticError as error:
            return Trial(Outcome.LEFT_UNDEFINED, point, reason=str(error))
        try:
            right = point.evaluator.evaluate(claim.args[1])
        except (SingularError, DomainError) as error:
            outcome = Outcome.FAILS if isinstance(error, DomainError) else Outcome.RIGHT_SINGULAR
            return Trial(outcome, point, left, reason=str(error))
        if any(isinstance(entry, arb) and not entry.is_finite() for entry in left.entries() + right.entries()):
            return Trial(Outcome.LEFT_UNDEFINED, point, reason="a value is too large")
        if claim.op in (ops.PROPTO, ops.PLUS_CONST):
            return self._compare_variation(claim, Trial(Outcome.HOLDS, point, left, right), point)
        holds = compare_values(claim.op, left, right)
        if not holds and claim.op is not ops.EQ and isinstance(arithmetic.subtract(left, right)[0, 0], arb):
            holds = compare_values(ops.EQ, left, right)  # overlapping balls refute nothing
        return Trial(Outcome.HOLDS if holds else Outcome.FAILS, point, left, right)

    def _compare_variation(self, claim: Expr, trial: Trial, point: Point) -> Trial:
        """Compare the ratio or the difference of the sides with that at other values of the variables."""
        evaluator, value = point.evaluator, None
        if arithmetic.get_shape(trial.left) != (1, 1) or not self.declarations.variables:
            raise UnsupportedError("a matrix is not supported up to a constant")
        for variable in self.declarations.variables:
            if variable.op is not ops.SYMBOL or self.declarations.is_constrained(get_key(variable)):
                raise UnsupportedError(f"{variable.name} cannot be varied on its own")
            value = point.draw_value(variable)
            evaluator = evaluator.bind_name(variable.name, value)
        try:
            left, right = map(evaluator.evaluate, claim.args)
        except ArithmeticError as error:
            return Trial(Outcome.LEFT_UNDEFINED, point, reason=str(error))
        combine = arithmetic.multiply if claim.op is ops.PROPTO else arithmetic.add
        holds = compare_values(ops.EQ, combine(trial.left, right), combine(left, trial.right))
        if holds or not self.sampler.is_admissible(evaluator, point.sizes):
            return trial if holds else Trial(Outcome.NO_POINT)
        return trial._replace(outcome=Outcome.FAILS, variation=(value, left, right))

    def shrink_counterexample(self, trial: Trial) -> Trial:
        """Return a failing trial with the smallest sizes and entries that a few draws find."""
        assert trial.point is not None
        sizes = trial.point.sizes
        patterns = [self.sampler.create_sizes([2] * len(sizes)), sizes]
        if max(sizes.values(), default=0) > 4:
            patterns.insert(1, self.sampler.create_sizes([3] * len(sizes)))
        for candidate in patterns:
            for seed in range(_SHRINK_ATTEMPTS):
                if (smaller := self._test_point(candidate, seed, 1 + seed // 2)).outcome is Outcome.FAILS:
                    return smaller
        return trial


def get_word_degree(expr: Expr) -> int:
    """Return the length of the longest product in `expr`. An identity of degree d can hold in every size below d."""
    degrees = list(map(get_word_degree, expr.args))
    if expr.op is ops.POW:
        return degrees[0] * max(abs(int(get_rational_value(expr.args[1]) or 0)), 1)
    if expr.op in (ops.MATMUL, ops.MUL):
        return sum(degrees)
    return max(degrees, default=int(expr.op is not ops.NUMBER))
