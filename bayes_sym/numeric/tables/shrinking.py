"""Replace a counterexample by one that a reader can check by hand: few outcomes, small values and simple fractions."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from itertools import product
from random import Random

from flint import fmpq

from bayes_sym.core.probability.space import JOINT
from bayes_sym.numeric.tables.model import Cell, Model, Weights, get_name
from bayes_sym.numeric.tables.search import PRECISION_BITS, TableCounterexample, TableTester
from bayes_sym.runtime.precision import working_precision
from bayes_sym.runtime.timeouts import checkpoint

_MAX_SIMPLE_DENOMINATOR = 40
_MAX_CELLS = 128
_MAX_ENUMERATED_CELLS = 4
_MAX_STEPS = 12
_LARGEST_WEIGHTS = (1, 2, 3, 5, 9, 19)


def shrink_counterexample(
    tester: TableTester, counterexample: TableCounterexample, is_conclusive: Callable[[TableCounterexample], bool]
) -> TableCounterexample:
    """Return the result of greedy simplification. Each step meets the assumptions and satisfies `is_conclusive`."""
    model = counterexample.evaluator.model
    has_linked_values = any(len(names) > 1 for names in tester.generator.list_copies())
    if has_linked_values or any(len(weights) > _MAX_CELLS for weights in model.weights.values()):
        return counterexample

    def find_simpler(current: Model) -> TableCounterexample | None:
        for candidate in _iterate_simpler_models(current, tester.space.events):
            checkpoint()
            evaluator = tester.solver.check_model(candidate)
            if evaluator and (result := tester.test_table(evaluator, Random(0))) and is_conclusive(result):
                return result
        return None

    with working_precision(PRECISION_BITS):
        for _ in range(_MAX_STEPS):
            if (simpler := find_simpler(counterexample.evaluator.model)) is None:
                break
            counterexample = simpler
    return counterexample


def _iterate_simpler_models(model: Model, event_names: set[str]) -> Iterator[Model]:
    for name, values in model.values.items():
        for index in range(len(values)) if len(values) > 2 else ():
            if smaller := _remove_value(model, name, index):
                yield smaller
    if (denominator := _get_largest_denominator(model)) > _MAX_SIMPLE_DENOMINATOR:
        for largest_weight in _LARGEST_WEIGHTS:
            rounded = {family: _round_weights(weights, largest_weight) for family, weights in model.weights.items()}
            if _get_largest_denominator(candidate := model._replace(weights=rounded)) < denominator:
                yield candidate
        if len(model.weights) == 1 and len(cells := list(model.weights[JOINT])) <= _MAX_ENUMERATED_CELLS:
            for counts in sorted(product(range(3), repeat=len(cells)), key=sum)[1:]:
                weights = _normalize_weights(dict(zip(cells, map(fmpq, counts), strict=True)))
                yield model._replace(weights={JOINT: weights})
    for name, values in model.values.items():
        integers = tuple(map(fmpq, range(len(values))))
        if name not in event_names and values != integers:
            yield model._replace(values={**model.values, name: integers})


def _get_largest_denominator(model: Model) -> int:
    return max(int(weight.q) for weights in model.weights.values() for weight in weights.values())


def _normalize_weights(weights: Mapping[Cell, fmpq]) -> Weights:
    total = sum(weights.values())
    return {cell: weight / total for cell, weight in weights.items()}


def _round_weights(weights: Weights, largest_weight: int) -> Weights:
    scale = largest_weight / max(weights.values())
    return _normalize_weights({cell: fmpq((weight * scale + fmpq(1, 2)).floor()) for cell, weight in weights.items()})


def _remove_value(model: Model, name: str, index: int) -> Model | None:
    """Return `model` conditioned on `name` not taking its value at `index`, or None if that has probability 0."""
    positions = {position for position, column in enumerate(model.columns) if get_name(column) == name}

    def renumber_cell(cell: Cell) -> Cell:
        return tuple(entry - (position in positions and entry > index) for position, entry in enumerate(cell))

    tables = {}
    for family, weights in model.weights.items():
        cells = [cell for cell in weights if all(cell[position] != index for position in positions)]
        if not any(weights[cell] for cell in cells):
            return None
        tables[family] = _normalize_weights({renumber_cell(cell): weights[cell] for cell in cells})
    values = model.values[name][:index] + model.values[name][index + 1 :]
    return model._replace(values={**model.values, name: values}, weights=tables)
