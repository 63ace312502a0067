"""Compare the two sides of a claim on joint tables that meet its assumptions."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import islice, product
from random import Random
from typing import NamedTuple

from flint import arb, fmpq

from bayes_sym.core import ops
from bayes_sym.core.probability.space import JOINT
from bayes_sym.core.probability.statement import Statement
from bayes_sym.core.traversal import get_free_symbols
from bayes_sym.numeric.evaluation.compiler import SATISFYING_SIGNS
from bayes_sym.numeric.evaluation.functions import divide_values
from bayes_sym.numeric.tables.assumptions import AssumptionSolver, draw_table_move
from bayes_sym.numeric.tables.evaluation import Bindings, TableEvaluator
from bayes_sym.numeric.tables.generation import SIMPLE_TRIAL_COUNT, TableGenerator
from bayes_sym.numeric.tables.model import Model, get_name
from bayes_sym.numeric.values import EvaluationError, PrecisionError, UndefinedError, UnknownValueError, Value, get_sign
from bayes_sym.runtime.precision import working_precision
from bayes_sym.runtime.timeouts import checkpoint

PRECISION_BITS = 256
_ATTEMPTS_PER_TRIAL = 12
_MAX_FAILED_SOLUTIONS = 60
_MAX_POINTS = 8  # for each table, of the values of the free variables


class TableCounterexample(NamedTuple):
    """For ∝ and `+ const`, `left` and `right` are the ratio or difference at `point` and at `second_point`."""

    evaluator: TableEvaluator
    point: Bindings  # the values of the variables that occur free
    left: Value
    right: Value
    second_point: Bindings | None = None


class TableTester:
    """Counts the tables on which the claim held in `passed_count`, and keeps why it could not be tested on others."""

    def __init__(self, statement: Statement) -> None:
        self.statement, self.space = statement, statement.space
        self.generator = TableGenerator(statement)
        self.solver = AssumptionSolver(self.generator)
        self.passed_count = 0
        self.valid_count = 0  # of the tables that met the assumptions
        self._failed_solution_count = 0
        self.errors: list[EvaluationError] = []
        claim = statement.claim
        self.free_names = sorted({leaf.name for side in claim.args for leaf in self.space.get_leaves(side)})
        self.point_names = sorted(get_free_symbols(claim) & self.space.aliases.keys())

    @property
    def is_hopeless(self) -> bool:
        """Whether further trials are pointless: the claim has a construct that tables lack, or no table is valid."""
        if self.passed_count:
            return False
        depends_on_table = bool(self.space.continuous or self.generator.sequences)
        is_unsupported = any(type(error) is UnknownValueError for error in self.errors) and not depends_on_table
        return is_unsupported or (not self.valid_count and self._failed_solution_count > _MAX_FAILED_SOLUTIONS)

    @property
    def uses_continuous_values(self) -> bool:
        """Whether the claim or an assumption depends on the value of a continuous variable, not only on its density."""
        exprs = self.statement.claim, *self.statement.constraints, *self.statement.definitions.values()
        return any(self.space.has_value(expr, self.space.continuous) for expr in exprs)

    def find_continuity_gap(self, counterexample: TableCounterexample) -> str:
        """Return why `counterexample` may not carry over to continuous variables, or "" if it does.

        A table is a piecewise constant density. If values matter too, it is the limit of such densities as their
        intervals shrink, and so the two sides must differ strictly, and must not depend on the length.
        """
        if not self.uses_continuous_values:
            return ""
        model = counterexample.evaluator.model
        with working_precision(PRECISION_BITS):
            sides = self.evaluate_sides(counterexample.evaluator, counterexample.point)
            narrower = self.evaluate_sides(
                self.solver.create_evaluator(model._replace(width=model.width / 3)), counterexample.point
            )
            is_invariant = not any(_get_sign_or_zero(a - b, True) for a, b in zip(sides, narrower, strict=True))
            is_strict = _get_sign_or_zero(counterexample.left - counterexample.right, True)
        has_jump = any(part.name in ("floor", "ceil", "sign") for part in self.statement.nodes)
        if is_invariant and is_strict and not has_jump:
            return ""
        return "it fails on a finite table, but that does not show that it fails for continuous variables"

    def holds_in_bits(self, counterexample: TableCounterexample) -> bool:
        """Return whether `counterexample` is none if the entropies of a claim without logarithms are in bits."""
        nodes = self.statement.nodes
        if not any(map(self.space.is_information, nodes)) or any(part.name in ("log", "exp", "e") for part in nodes):
            return False
        with working_precision(PRECISION_BITS):
            evaluator = self.solver.create_evaluator(counterexample.evaluator.model)
            evaluator.information_unit = arb(2).log()
            return counterexample.second_point is None and not self._test_relation(evaluator, counterexample.point)

    def run_trials(
        self, trials: Iterable[int], enough: int | None = None, positive: bool = False
    ) -> TableCounterexample | None:
        """Test one table for each of `trials`, until `enough` have passed. With `positive`, skip those with a 0."""
        with working_precision(PRECISION_BITS):
            for trial in trials:
                if (enough is not None and self.passed_count >= enough) or self.is_hopeless:
                    break
                evaluator = self._find_table(trial)
                if evaluator is None or (positive and self._has_avoidable_zero(evaluator.model)):
                    continue
                self.valid_count += 1
                if counterexample := self.test_table(evaluator, Random(trial)):
                    return counterexample
        return None

    def _has_avoidable_zero(self, model: Model) -> bool:
        families = [family for family in model.weights if family != JOINT or not self.solver.equations]
        return not all(all(model.weights[family].values()) for family in families)

    def _find_table(self, trial: int) -> TableEvaluator | None:
        for attempt in range(_ATTEMPTS_PER_TRIAL if self.solver.facts else 1):
            checkpoint()
            random = Random(-trial * 1000 - attempt)
            model = self.solver.solve_equations(self.generator.draw_model(trial, attempt), random)
            if model and (evaluator := self.solver.check_model(model)):
                has_hidden_structure = self.statement.independences or self.solver.equations
                is_late = trial >= SIMPLE_TRIAL_COUNT and trial % 2 == 0
                return self._perturb_table(evaluator, random) if has_hidden_structure and is_late else evaluator
            self._failed_solution_count += model is None
            if model is None:
                break
        return None

    def _perturb_table(self, evaluator: TableEvaluator, random: Random) -> TableEvaluator:
        """Add interactions that the assumptions allow but no factorization has, as under pairwise independence."""
        for _ in range(4):
            model = evaluator.model
            move = draw_table_move(model, list(model.columns), random)
            smallest = min(weight for weight in model.weights[JOINT].values() if weight)
            moved = move(smallest * random.choice((1, -1)) * fmpq(1, 2))
            if min(moved.weights[JOINT].values()) >= 0:
                evaluator = self.solver.check_model(moved) or evaluator
        return evaluator

    def _iterate_points(self, evaluator: TableEvaluator, random: Random) -> Iterator[Bindings]:
        """Yield values for the free variables: those of a possible outcome, and any for a symbol such as x beside X."""
        outcomes = {}
        for outcome, _ in evaluator.get_outcomes():
            point = {column: value for column, value in outcome.items() if get_name(column) in self.free_names}
            outcomes[str(point)] = point
        supports = [evaluator.get_support(self.space.aliases[name]) for name in self.point_names]
        combinations = list(islice(product(outcomes.values(), *supports), 1000))
        if len(combinations) > _MAX_POINTS:
            combinations = random.sample(combinations, _MAX_POINTS)
        for outcome, *values in combinations:
            yield outcome | dict(zip(self.point_names, values, strict=True))

    def test_table(self, evaluator: TableEvaluator, random: Random) -> TableCounterexample | None:
        has_passed = False
        for point in self._iterate_points(evaluator, random):
            try:
                is_relative = self.statement.claim.op in (ops.PROPTO, ops.PLUS_CONST)
                if counterexample := (self._test_constant if is_relative else self._test_relation)(evaluator, point):
                    return counterexample
                has_passed = True
            except EvaluationError as error:
                self.errors.append(error)
        self.passed_count += has_passed
        return None

    def evaluate_sides(self, evaluator: TableEvaluator, point: Bindings) -> list[Value]:
        values = []
        for index, side in enumerate(self.statement.claim.args):
            try:
                values.append(evaluator.evaluate(side, evaluator.constants | point))
            except EvaluationError as error:
                error.side = index
                raise
        return values

    def _test_relation(self, evaluator: TableEvaluator, point: Bindings) -> TableCounterexample | None:
        left, right = self.evaluate_sides(evaluator, point)
        accepted_signs = SATISFYING_SIGNS[self.statement.claim.op]
        is_true = _get_sign_or_zero(left - right, 0 in accepted_signs) in accepted_signs
        return None if is_true else TableCounterexample(evaluator, point, left, right)

    def _test_constant(self, evaluator: TableEvaluator, point: Bindings) -> TableCounterexample | None:
        def compute_constant(bindings: Bindings) -> Value:
            left, right = self.evaluate_sides(evaluator, bindings)
            return divide_values(left, right) if self.statement.claim.op is ops.PROPTO else left - right

        first = compute_constant(point)
        varying = {self.space.get_variable_name(variable.name) for variable in self.statement.varying}
        names = [name for name in point if self.space.get_variable_name(get_name(name)) in varying]
        if not names or not varying <= self.space.variables:
            raise UndefinedError("the claim must vary with a random variable that occurs in it")
        for name in names:
            for value in evaluator.get_support(self.space.get_variable_name(get_name(name))):
                second = compute_constant(point | {name: value})
                if _get_sign_or_zero(first - second, True):
                    return TableCounterexample(evaluator, point, first, second, point | {name: value})
        return None


def _get_sign_or_zero(difference: Value, accepts_tie: bool) -> int:
    """Return the sign of `difference`. With `accepts_tie`, a very narrow ball around 0 counts as 0."""
    try:
        return get_sign(difference)
    except PrecisionError:
        if accepts_tie and difference.rad() < 2.0 ** (-PRECISION_BITS // 2):
            return 0
        raise
