"""Check the assumptions on a joint table exactly, and adjust a table until it meets the assumed equations."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from itertools import product
from math import prod
from random import Random

from flint import fmpq

from bayes_sym.core import ops
from bayes_sym.core.expr import ONE, Expr, call
from bayes_sym.core.probability.declarations import remove_quantifier
from bayes_sym.core.probability.space import JOINT
from bayes_sym.core.probability.statement import Independence
from bayes_sym.core.substitution import substitute
from bayes_sym.core.traversal import get_free_symbols, get_nodes
from bayes_sym.numeric.evaluation.compiler import SATISFYING_SIGNS
from bayes_sym.numeric.tables.evaluation import Bindings, TableEvaluator
from bayes_sym.numeric.tables.generation import TableGenerator
from bayes_sym.numeric.tables.model import Column, DerivedScalar, Model, compute_marginal, get_name
from bayes_sym.numeric.values import EXACT_ONE, EXACT_ZERO, EvaluationError, UndefinedError, Value, get_sign, to_integer

_MOVES_PER_EQUATION = 24
Move = Callable[[fmpq], Model]  # a line through the space of models, with the present one at 0


class AssumptionSolver:
    def __init__(self, generator: TableGenerator) -> None:
        self.generator, self.statement, self.space = generator, generator.statement, generator.space
        self.derived: list[DerivedScalar] = []
        self.facts: list[Expr] = []  # the assumptions that do not hold by construction
        for fact in (*self.statement.premises, *self.statement.constraints):
            if not self._add_derived_scalar(remove_quantifier(fact)):
                self.facts.append(fact)
        equations = [fact for fact in self.facts if fact.op is ops.EQ]
        self.equations = sorted(equations, key=lambda equation: len({part.name for part in get_nodes(equation)}))
        self.point_names = self.space.aliases.keys() - self.space.variables

    def _add_derived_scalar(self, fact: Expr) -> bool:
        """Take `fact` as the definition of a constant, if it has the form `E[X] = mu` or `Var(X) = sigma^2`."""
        used_names = {name for scalar in self.derived for name in (scalar.name, *get_free_symbols(scalar.value))}
        used_names.update(self.generator.index_names, *map(get_free_symbols, self.statement.definitions.values()))
        for side, value in (fact.args, fact.args[::-1]) if fact.op is ops.EQ else ():
            is_square = side.op is ops.POW and side.args[1] == Expr(ops.NUMBER, p=2)
            name = side.args[0] if is_square else side
            is_free = name.op is ops.SYMBOL and name.name in set(self.generator.scalar_names) - used_names
            indexed = {part.name for part in get_nodes(value) if part.op is ops.INDEX}
            is_uniform = not self.statement.generic_indices.get(fact) or indexed <= {
                name for copies in self.generator.list_copies() for name in copies
            }
            if is_free and is_uniform and name not in get_nodes(value) and not self.space.get_leaves(value):
                value = substitute(value, dict.fromkeys(self.statement.generic_indices.get(fact, ()), ONE))
                self.derived.append(DerivedScalar(name.name, call("sqrt", value) if is_square else value))
                return True
        return False

    def create_evaluator(self, model: Model) -> TableEvaluator:
        evaluator = TableEvaluator(self.statement, model)
        for name, value in self.derived:
            evaluator.constants[name] = evaluator.evaluate(value, evaluator.constants)
        return evaluator

    def _iterate_instances(self, fact: Expr, evaluator: TableEvaluator) -> Iterator[Bindings]:
        """Yield the bindings at which `fact` must hold: each outcome, each value of its points, and each index."""
        names = get_free_symbols(fact)
        choices = {name: evaluator.get_support(self.space.aliases[name]) for name in names & self.point_names}
        length = max([column[1] for column in evaluator.model.columns if isinstance(column, tuple)], default=3)
        choices |= dict.fromkeys(
            self.statement.generic_indices.get(fact, ()), [fmpq(index + 1) for index in range(length)]
        )
        outcomes = [outcome for outcome, _ in evaluator.get_outcomes()] if self.space.get_leaves(fact) else [{}]
        for outcome, values in product(outcomes, product(*choices.values())):
            yield evaluator.constants | outcome | dict(zip(choices, values, strict=True))

    def is_satisfied(self, fact: Expr, evaluator: TableEvaluator) -> bool:
        body = remove_quantifier(fact)
        if body.op is ops.FORALL:
            return False
        for bindings in self._iterate_instances(body, evaluator):
            values = [evaluator.evaluate(side, bindings) for side in body.args]
            is_true = (
                to_integer(values[0]) is not None
                if body.op is ops.INTEGER
                else get_sign(values[0] - values[1]) in SATISFYING_SIGNS[body.op]
            )
            if not is_true:
                return False
        return True

    def check_model(self, model: Model) -> TableEvaluator | None:
        """Return an evaluator for `model` if it meets every assumption."""
        try:
            evaluator = self.create_evaluator(model)
            is_valid = all(self.is_satisfied(fact, evaluator) for fact in self.facts)
            return evaluator if is_valid and self._has_independences(evaluator) else None
        except EvaluationError:
            return None

    def _has_independences(self, evaluator: TableEvaluator) -> bool:
        return all(self._is_independent(fact, evaluator) for fact in self.statement.independences)

    def _is_independent(self, fact: Independence, evaluator: TableEvaluator) -> bool:
        groups, conditions = self.generator.instantiate(fact, evaluator.model.columns)
        outcomes = evaluator.get_outcomes()

        def tabulate(*parts: list[Column]) -> dict[tuple[tuple[str, ...], ...], fmpq]:
            masses: dict[tuple[tuple[str, ...], ...], fmpq] = {}
            for outcome, weight in outcomes:
                key = tuple([tuple([str(outcome[column]) for column in part]) for part in parts])
                masses[key] = masses.get(key, 0) + weight
            return masses

        given, marginals = tabulate(conditions), [tabulate(conditions, group) for group in groups]
        if fact.is_identical and any(marginal != marginals[0] for marginal in marginals):
            return False
        # Both sides sum to the same, so they agree on the cells of probability 0 if they agree on the others.
        return all(
            mass * given[(key[0],)] ** (len(groups) - 1)
            == prod(marginal[key[0], part] for marginal, part in zip(marginals, key[1:], strict=True))
            for key, mass in tabulate(conditions, *groups).items()
        )

    def solve_equations(self, model: Model, random: Random) -> Model | None:
        """Return `model` after one move for each violated equation, or None if no suitable move is found."""
        model = self._remove_impossible_cells(model)
        for count, equation in enumerate(self.equations, 1):
            for _ in range(_MOVES_PER_EQUATION):
                if self._are_satisfied(self.equations[:count], model):
                    break
                moved = self._solve_along(self._draw_move(model, equation, random), equation)
                if moved and self._are_satisfied(self.equations[:count], moved):
                    model = moved
            else:
                return None
        return model

    def _remove_impossible_cells(self, model: Model) -> Model:
        if not (events := self.statement.get_impossible_events()):
            return model
        evaluator, weights = TableEvaluator(self.statement, model), dict(model.weights[JOINT])
        for cell in weights:
            outcome = evaluator.constants | model.get_outcome(cell)
            with suppress(EvaluationError):
                if any(evaluator.is_true(event, outcome) for event in events):
                    weights[cell] = EXACT_ZERO
        if not (total := sum(weights.values())):
            return model
        return model._replace(weights={**model.weights, JOINT: {cell: mass / total for cell, mass in weights.items()}})

    def _are_satisfied(self, equations: list[Expr], model: Model) -> bool:
        if any(weight < 0 for weight in model.weights[JOINT].values()):
            return False
        if any(len(set(map(str, values))) < len(values) for values in model.values.values()):
            return False
        try:
            evaluator = self.create_evaluator(model)
            return all(self.is_satisfied(item, evaluator) for item in equations[::-1]) and self._has_independences(
                evaluator
            )
        except EvaluationError:
            return False

    def _compute_residual(self, equation: Expr, model: Model) -> Value:
        evaluator = self.create_evaluator(model)
        bindings = next(self._iterate_instances(equation, evaluator))
        residual = evaluator.evaluate(equation.args[0], bindings) - evaluator.evaluate(equation.args[1], bindings)
        if type(residual) is not fmpq:
            raise UndefinedError("the residual is not exact")
        return residual

    def _solve_along(self, move: Move, equation: Expr) -> Model | None:
        """Return the model on `move` with residual 0, if the residual is linear-fractional or quadratic in the step."""
        step = fmpq(1, 1009)
        try:
            low, middle, high = (self._compute_residual(equation, move(step * k)) for k in (0, 1, 2))
            curvature, slope = (high - 2 * middle + low) / 2, (4 * middle - high - 3 * low) / 2
            roots = (
                [2 * low * (high - middle) / (2 * low * high - low * middle - middle * high)]
                if 2 * low * high != middle * (low + high)
                else []
            )
            discriminant = slope * slope - 4 * curvature * low
            if curvature and discriminant >= 0 and discriminant.p.is_square() and discriminant.q.is_square():
                root = fmpq(discriminant.p.isqrt(), discriminant.q.isqrt())
                roots += [(sign * root - slope) / (2 * curvature) for sign in (1, -1)]
            return next((move(step * k) for k in roots if not self._compute_residual(equation, move(step * k))), None)
        except EvaluationError:
            return None

    def _draw_move(self, model: Model, equation: Expr, random: Random) -> Move:
        names = {self.space.get_variable_name(part.name) for part in get_nodes(equation)}
        for variable, value in reversed(self.statement.definitions.items()):
            names |= get_free_symbols(value) if variable.name in names else set()
        moves: list[Move] = [partial(_move_scalar, model, name) for name in sorted(names & model.scalars.keys())]
        for name in sorted(names & model.values.keys() - self.space.events):
            copies = next((copies for copies in self.generator.list_copies() if name in copies), [name])
            moves += [partial(_move_values, model, copies, is_scaling) for is_scaling in (False, True)]
        if moves and random.random() < 0.4:
            return random.choice(moves)
        return draw_table_move(model, [column for column in model.columns if get_name(column) in names], random)


def _move_scalar(model: Model, name: str, step: fmpq) -> Model:
    return model._replace(scalars={**model.scalars, name: model.scalars[name] + step})


def _move_values(model: Model, names: list[str], is_scaling: bool, step: fmpq) -> Model:
    """Shift the values of the variables `names`, or scale them about their mean."""
    old = model.values[names[0]]
    position = next(index for index, column in enumerate(model.columns) if get_name(column) == names[0])
    mean = sum(old[cell[0]] * mass for cell, mass in compute_marginal(model.weights[JOINT], (position,)).items())
    values = tuple(value + step * (value - mean if is_scaling else 1) for value in old)
    return model._replace(values={**model.values, **dict.fromkeys(names, values)})


def draw_table_move(model: Model, columns: list[Column], random: Random) -> Move:
    """Return a move along a tensor product of one vector for each column, of which at least one sums to 0.

    A vector that sums to 0 leaves the joint distribution of the other columns unchanged.
    """
    weights = model.weights[JOINT]
    contrasted = random.choice(columns) if columns else None
    vectors = []
    for position, column in enumerate(model.columns):
        size, values = model.get_size(column), model.values[get_name(column)]
        kind = random.randrange(4) if column in columns else 0
        chosen = random.sample(range(size), min(size, 3))
        if column == contrasted or kind > 1:
            vector = {chosen[0]: EXACT_ONE, chosen[1]: -EXACT_ONE}
            if size > 2 and random.random() < 0.6:  # this one also keeps the mean
                vector = {chosen[k]: values[chosen[k - 1]] - values[chosen[k - 2]] for k in range(3)}
        elif kind:
            vector = {chosen[0]: EXACT_ONE}
        else:
            vector = {cell[0]: mass for cell, mass in compute_marginal(weights, (position,)).items()}
        vectors.append(vector)
    direction = {
        cell: prod([vector.get(index, EXACT_ZERO) for vector, index in zip(vectors, cell, strict=True)])
        for cell in weights
    }

    def move(step: fmpq) -> Model:
        moved = {cell: weight + step * direction[cell] for cell, weight in weights.items()} if columns else weights
        return model._replace(weights={**model.weights, JOINT: moved})

    return move
