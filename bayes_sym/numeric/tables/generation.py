"""Draw joint tables that have the assumed independences, by factorizing them over a directed acyclic graph."""

from __future__ import annotations

from itertools import chain, combinations, product
from math import prod
from random import Random

from flint import fmpq

from bayes_sym.core import ops
from bayes_sym.core.expr import BINDERS, Expr, get_rational_value, symbol
from bayes_sym.core.probability.space import JOINT
from bayes_sym.core.probability.statement import Independence, Statement
from bayes_sym.core.traversal import get_free_symbols, get_nodes
from bayes_sym.numeric.evaluation.assumptions import evaluate_assumption
from bayes_sym.numeric.tables.model import Cell, Column, Model, Weights, get_name
from bayes_sym.numeric.values import EXACT_ONE, EXACT_ZERO, UnknownValueError

MAX_CELLS = 1024
SIMPLE_TRIAL_COUNT = 6  # the first tables are positive, have two values for each variable, and small denominators
_PREFERRED_CELLS = 64
_MAX_SEQUENCE_LENGTH = 8
_MAX_VALUE_DRAWS = 40
_LARGE_TABLE_PERIOD = 60

Groups = list[list[Column]]


class TableGenerator:
    """The same statement and trial number always give the same model."""

    def __init__(self, statement: Statement) -> None:
        self.statement, self.space = statement, statement.space
        exprs = (statement.claim, *statement.constraints, *statement.premises, *statement.definitions.values())
        nodes = [part for expr in exprs for part in get_nodes(expr)]
        nodes += [
            item for fact in statement.independences for group in (fact.conditions, *fact.groups) for item in group
        ]
        leaves = [part for part in nodes if self.space.get_variable_name(part.name) in self.space.variables]
        leaves = [
            part
            for part in leaves
            if part.op in (ops.SYMBOL, ops.INDEX, ops.MEAN) and part not in statement.definitions
        ]
        self.names = sorted(
            {self.space.get_variable_name(leaf.name) for leaf in leaves} - {item.name for item in statement.definitions}
        )
        self.sequences = {leaf.name for leaf in leaves if leaf.op is not ops.SYMBOL}
        positions = [index for part in nodes if part.op in (ops.INDEX, ops.MEAN) for index in part.args]
        bounds = [bound for part in nodes if part.op in BINDERS for bound in part.args[2:]]
        bounds += [part.args[0] for part in nodes if part.op is ops.MEAN]
        self.length_names = {name for bound in bounds for name in get_free_symbols(bound)}
        self.has_shifted_index = any(index.op is ops.ADD for index in positions)  # as in X_{n+1}
        positions += bounds
        self.min_length = max([index.p for index in positions if index.op is ops.NUMBER], default=1)
        self.index_names = {name for index in positions for name in get_free_symbols(index)}
        self.integer_names = self.index_names | {
            item.args[0].name for item in statement.premises if item.op is ops.INTEGER
        }
        symbols = {name for expr in exprs for name in get_free_symbols(expr)}
        self.scalar_names = sorted(symbols - self.space.variables - self.space.aliases.keys())
        self.literals = sorted(
            {value for part in nodes if part.op is ops.NUMBER and (value := get_rational_value(part))}
        )

    def draw_model(self, trial: int, attempt: int = 0) -> Model:
        """Return a model with the assumed independences. It may still violate the other assumptions."""
        if self.sequences and self.min_length > _MAX_SEQUENCE_LENGTH:
            raise UnknownValueError(
                f"a joint table holds at most {_MAX_SEQUENCE_LENGTH} elements of a sample; "
                "write n for its size, or name its distribution"
            )
        random = Random(trial * 1000 + attempt)
        scalars = {name: self._draw_scalar(name, random, trial + attempt) for name in self.scalar_names}
        if lengths := [int(scalars[name]) for name in self.length_names & scalars.keys()]:
            for name in sorted((self.index_names - self.length_names) & scalars.keys()):
                scalars[name] = fmpq(random.randint(1, min(lengths)))  # a free index is one of the sample's
        length = max([self.min_length, *(int(scalars[name]) for name in self.index_names & scalars.keys())])
        length = min(length + self.has_shifted_index, _MAX_SEQUENCE_LENGTH)
        columns = tuple(
            column
            for name in self.names
            for column in ([(name, index + 1) for index in range(length)] if name in self.sequences else [name])
        )
        if 2 ** len(columns) > MAX_CELLS:
            raise UnknownValueError(f"a joint table may have at most {MAX_CELLS} cells")
        values = self._draw_all_values(columns, random, trial, trial + attempt, scalars)
        width = fmpq(1, 4 ** (trial % 3)) if trial % 7 != 6 else fmpq(8)
        model = Model(columns, values, {}, scalars, random.randrange(10**6), width)
        weights = {
            family: self._draw_weights(model, family, random, trial)
            for family in sorted({JOINT, *self.statement.get_families()})
        }
        return model._replace(weights=weights)

    def _draw_scalar(self, name: str, random: Random, trial: int) -> fmpq:
        if name in self.integer_names:
            return fmpq(random.randint(2, 3) if trial < SIMPLE_TRIAL_COUNT else random.randint(1, 3 + trial // 20 % 3))
        return fmpq(random.randint(2, 3)) if trial < 2 else self._draw_number(random, trial)

    def _draw_number(self, random: Random, trial: int) -> fmpq:
        kind = random.randrange(3 if trial < SIMPLE_TRIAL_COUNT else 6)
        if kind == 4 and self.literals:
            literal = random.choice(self.literals)
            return fmpq(literal.numerator, literal.denominator) * random.choice((1, 1, 2, fmpq(1, 2)))
        if kind == 5:
            return random.choice((1, 1, -1)) * fmpq(10) ** random.randint(-2, 3)
        return (
            fmpq(random.randint(1, 4), random.choice((2, 5))) if kind == 2 else fmpq(random.randint(-2 * (kind > 0), 4))
        )

    def _draw_all_values(
        self, columns: tuple[Column, ...], random: Random, trial: int, variety: int, scalars: dict[str, fmpq]
    ) -> dict[str, tuple[fmpq, ...]]:
        values: dict[str, tuple[fmpq, ...]] = {}
        size_limit = max(2, min(5, int(_PREFERRED_CELLS ** (1 / max(len(columns), 1)))))
        for name in self.names:
            is_small = trial < SIMPLE_TRIAL_COUNT or (self.statement.constraints and trial % 8 == 2)
            size = 2 if is_small else random.randint(2, size_limit)
            numbers = {fmpq(index + variety) for index in range(size)} if variety < 2 else set()
            if len(columns) == 1 and trial % _LARGE_TABLE_PERIOD == _LARGE_TABLE_PERIOD - 4:
                numbers = set(map(fmpq, range(2 ** (3 + trial // _LARGE_TABLE_PERIOD))))  # these have a high entropy
            while len(numbers) < size:
                numbers.add(self._draw_number(random, variety))
            numbers = self._restrict_values(name, numbers, random, scalars)
            values[name] = (EXACT_ONE, EXACT_ZERO) if name in self.space.events else tuple(sorted(numbers))
        for copies in filter(None, self.list_copies()):
            values.update(dict.fromkeys(copies, values[copies[0]]))
        return values

    def _restrict_values(self, name: str, numbers: set[fmpq], random: Random, scalars: dict[str, fmpq]) -> set[fmpq]:
        """Replace those of `numbers` that violate an assumption on the variable `name` alone, if others are found."""
        premises = [item for item in self.statement.premises if self.space.get_leaves(item) == [symbol(name)]]
        if not premises:
            return numbers
        others = (self._draw_number(random, SIMPLE_TRIAL_COUNT) for _ in range(_MAX_VALUE_DRAWS))
        allowed: set[fmpq] = set()
        for value in chain(sorted(numbers), others):
            if all(evaluate_assumption(premise, {**scalars, name: value}) is not False for premise in premises):
                allowed.add(value)
            if len(allowed) == len(numbers):
                break
        return allowed if len(allowed) > 1 else numbers

    def list_copies(self) -> list[list[str]]:
        """Return each list of names whose variables have the same distribution."""
        facts = [fact for fact in self.statement.independences if fact.is_identical]
        return [[item.name for group in fact.groups for item in group if item.name in self.names] for fact in facts]

    def instantiate(self, fact: Independence, columns: tuple[Column, ...]) -> tuple[Groups, list[Column]]:
        """Return the groups and the conditions of `fact`. A sequence with a free index stands for all its elements."""

        def get_columns(item: Expr) -> list[Column]:
            if item.op is ops.INDEX and item.args[0].op is ops.NUMBER:
                return [(item.name, item.args[0].p)]
            if item.op is ops.INDEX and item.args[0].name not in fact.indices and len(fact.groups) > 1:
                raise UnknownValueError("a joint table cannot state the independence of one unspecified element")
            return [column for column in columns if get_name(column) == item.name] or [item.name]

        groups = [[column for item in group for column in get_columns(item)] for group in fact.groups]
        conditions = [column for item in fact.conditions for column in get_columns(item)]
        return [[column] for column in groups[0]] if len(groups) == 1 else groups, conditions

    def _draw_weights(self, model: Model, family: str, random: Random, trial: int) -> Weights:
        sizes = [model.get_size(column) for column in model.columns]
        cells = list(product(*map(range, sizes)))
        is_constrained = family == JOINT and (
            self.statement.independences or (self.statement.constraints and trial % 2 == 0)
        )
        if not is_constrained:
            return dict(zip(cells, draw_probabilities(len(cells), random, trial), strict=True))
        if self.statement.constraints and trial % 4 == 2:  # an assumed variance is easiest to reach from these
            return dict.fromkeys(cells, fmpq(1, len(cells)))
        parents = self._draw_graph(model.columns, random, is_empty=bool(self.statement.constraints) and trial % 2 == 0)
        representatives = {name: copies[0] for copies in self.list_copies() for name in copies}
        rows: dict[tuple[object, Cell], list[fmpq]] = {}

        def get_factor(position: int, cell: Cell) -> fmpq:
            column = model.columns[position]
            key = representatives.get(get_name(column), position), tuple([cell[parent] for parent in parents[position]])
            if key not in rows:
                rows[key] = draw_probabilities(sizes[position], random, trial)
            return rows[key][cell[position]]

        return {
            cell: prod([get_factor(position, cell) for position in range(len(sizes))], start=EXACT_ONE)
            for cell in cells
        }

    def _draw_graph(self, columns: tuple[Column, ...], random: Random, is_empty: bool) -> list[list[int]]:
        """Return the parents of each column in a maximal graph whose d-separations include the assumptions."""
        separations, required = [], []
        copies: set[int] = set()
        for fact in self.statement.independences:
            groups, conditions = self.instantiate(fact, columns)
            group_sets = [{columns.index(column) for column in group if column in columns} for group in groups]
            given = {columns.index(column) for column in conditions if column in columns}
            separations += [(first, second, given) for first, second in combinations(group_sets, 2)]
            if fact.is_identical:
                copies.update(*group_sets)
                required += [(parent, child) for parent in given for child in set().union(*group_sets)]
        order = random.sample(range(len(columns)), len(columns))
        order.sort(key=lambda position: not any(position == parent for parent, _ in required))
        parents: list[list[int]] = [[] for _ in columns]
        edges = [edge for edge in combinations(order, 2) if edge[1] not in copies and not is_empty]
        for parent, child in sorted(set(required)) + random.sample(edges, len(edges)):
            parents[child].append(parent)
            if not all(is_separated(parents, *separation) for separation in separations):
                parents[child].pop()
        return parents


def draw_probabilities(count: int, random: Random, trial: int) -> list[fmpq]:
    """Return `count` probabilities. Later trials have extreme ones, and zeros."""
    style = 0 if trial < SIMPLE_TRIAL_COUNT else trial % 5
    choices = ((1, 2, 3), (1, 2, 3, 5, 7), (1, 2, 30, 1000), (0, 0, 1, 2), (1, 1, 1, 1, 20))[style]
    weights = random.choices(choices, k=count)
    weights[random.randrange(count)] += not any(weights)
    return [fmpq(weight, sum(weights)) for weight in weights]


def is_separated(parents: list[list[int]], first: set[int], second: set[int], given: set[int]) -> bool:
    """Return whether `given` separates `first` from `second` in the moral graph of their ancestors."""
    ancestors = list(first | second | given)
    for position in ancestors:  # the loop also visits the appended positions
        ancestors += [parent for parent in parents[position] if parent not in ancestors]
    cliques = [{position, *parents[position]} - given for position in ancestors]
    reached, previous_count = set(first), 0
    while len(reached) > previous_count:
        previous_count = len(reached)
        reached.update(*[clique for clique in cliques if clique & reached])
    return reached.isdisjoint(second)
