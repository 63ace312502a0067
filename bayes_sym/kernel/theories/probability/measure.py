"""Probabilities and expectations as sums against a joint density."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple

from bayes_sym.core import ops
from bayes_sym.core.expr import BINDERS, COMPARISONS, Expr, node, symbol
from bayes_sym.core.probability.operators import INDEXED_EVENT_OPS, Items, split_operator
from bayes_sym.core.probability.space import JOINT
from bayes_sym.core.probability.statement import Statement
from bayes_sym.core.substitution import substitute
from bayes_sym.core.traversal import get_free_symbols, get_nodes
from bayes_sym.kernel.errors import RuleNotApplicable
from bayes_sym.kernel.theories.probability.algebra import Algebra
from bayes_sym.kernel.theories.probability.atoms import AtomKind
from bayes_sym.kernel.theories.probability.definitions import SumExtractor
from bayes_sym.kernel.theories.probability.independence import NO_INDEX, Factorizer, Variable
from bayes_sym.kernel.theories.probability.polynomials import (
    ONE,
    ZERO,
    FrozenPolynomial,
    Polynomial,
    add_all,
    multiply_all,
)
from bayes_sym.kernel.theories.probability.summation import IndexRange, Summation

_COMPLEMENT_OPS = {ops.INDEXED_INTERSECTION: ops.INDEXED_UNION, ops.LT: ops.GE, ops.LE: ops.GT, ops.NE: ops.EQ}

# The value of each bound name. A random variable is keyed by its `Variable`, and any other name by itself.
Bindings = Mapping[Variable | str, Polynomial]


class Outcome(NamedTuple):
    """A list of arguments or conditions: the values of some variables, and some events."""

    points: dict[Variable, Polynomial]
    events: Items


class Measure:
    """`normalize` gives the normal form of an expression under bindings."""

    def __init__(
        self,
        statement: Statement,
        algebra: Algebra,
        normalize: Callable[[Expr, Bindings], Polynomial],
        is_in_range: Callable[[Polynomial, IndexRange], bool],
    ) -> None:
        self.statement, self.space, self.algebra, self.table = statement, statement.space, algebra, algebra.table
        self.normalize = normalize
        self.factorizer = Factorizer(
            statement, self.table, lambda leaf: self.get_variable(leaf, {}), self._are_distinct
        )
        self.summation = Summation(self.table, self.factorizer, algebra.simplify, is_in_range)
        self._opaque_events: dict[Expr, Variable] = {}

    def _are_distinct(self, first: FrozenPolynomial, second: FrozenPolynomial) -> bool:
        return not self.algebra.build_delta(Polynomial(first), Polynomial(second))

    def get_variable(self, leaf: Expr, bindings: Bindings) -> Variable:
        if self._is_opaque(leaf):
            return self._get_opaque_variable(leaf, bindings)
        if leaf.op is ops.SYMBOL:
            return Variable(leaf.name)
        if leaf.op is not ops.INDEX or len(leaf.args) > 1 or self.space.get_leaves(leaf.args[0]):
            raise RuleNotApplicable("a random sequence needs one index, which is not random")
        if (position := self.normalize(leaf.args[0], bindings).freeze()) == NO_INDEX:
            raise RuleNotApplicable("an index is negative")
        return Variable(leaf.name, position)

    def _is_opaque(self, event: Expr) -> bool:
        """Return whether `event` involves a whole sequence, and so is treated as an arbitrary event."""
        is_about_sum = event.op in COMPARISONS and SumExtractor(self.space).has_random_sum(event)
        return is_about_sum or event.op in INDEXED_EVENT_OPS

    def _get_opaque_variable(self, event: Expr, bindings: Bindings) -> Variable:
        """Return a variable of its own for `event`, or for its complement if its op is a key of `_COMPLEMENT_OPS`."""
        if not get_free_symbols(event).isdisjoint(bindings):
            raise RuleNotApplicable("an event about a whole sequence depends on an outer index")
        key = Expr(_COMPLEMENT_OPS.get(event.op, event.op), event.args)
        if event.op in INDEXED_EVENT_OPS:
            body, index, *bounds = event.args
            if event.op is ops.INDEXED_INTERSECTION:
                body = body.args[0] if body.op is ops.COMPLEMENT else node(ops.COMPLEMENT, body)
            key = node(ops.TUPLE, substitute(body, {index.name: symbol("?")}), *bounds)
        return self._opaque_events.setdefault(key, Variable(f"?{len(self._opaque_events)}"))

    def read_items(self, items: Items, bindings: Bindings, *, are_conditions: bool) -> Outcome:
        points: dict[Variable, Polynomial] = {}
        events = []
        for item in items:
            if (point := self.space.get_point(item, is_condition=are_conditions)) is None:
                events.append(item)
                continue
            value = self._get_point_value(point[1], bindings)
            if points.setdefault(self.get_variable(point[0], bindings), value) != value:
                raise RuleNotApplicable(f"{point[0].name} has two values in one density")
        return Outcome(points, tuple(events))

    def _get_point_value(self, point: Expr, bindings: Bindings) -> Polynomial:
        if point in self.statement.definitions and Variable(point.name) not in bindings:
            return self.table.create(AtomKind.SYMBOL, point)
        return self.normalize(point, bindings)

    def weigh(self, family: str, body: Expr | None, outcome: Outcome, bindings: Bindings) -> Polynomial:
        """Return the sum of `body` against the density of `family`, over the part of the space that `outcome` gives."""
        leaves = self._get_leaves((*outcome.events, *((body,) if body else ())))
        variables = list(dict.fromkeys(self.get_variable(leaf, bindings) for leaf in leaves))
        variables = [variable for variable in variables if variable not in outcome.points]
        has_pinned_sample = any(variable.name in self.factorizer.samples for variable in outcome.points)
        terms = []
        for weight, representatives in self._split_indices([] if has_pinned_sample else variables):
            slots = {
                variable: self.table.create_slot(self.factorizer.get_domain(variable.name))
                for variable in variables
                if representatives.get(variable, variable) == variable
            }
            points = outcome.points | {variable: Polynomial.from_atom(slot) for variable, slot in slots.items()}
            inner = dict(bindings)
            inner.update(points.items())
            inner.update((copy, points[first]) for copy, first in representatives.items())
            factors = [self.build_indicator(event, inner) for event in outcome.events]
            factors += [self.normalize(body, inner)] if body else []
            density = self.factorizer.build_density(family, points, distinct=not has_pinned_sample)
            terms.append(weight * self.summation.sum_over(slots.values(), multiply_all([density, *factors])))
        return add_all(terms)

    def _get_leaves(self, exprs: Items) -> list[Expr]:
        leaves = []
        for expr in exprs:
            if self._is_opaque(expr):
                leaves.append(expr)
            elif expr.op in (ops.UNION, ops.INTERSECTION, ops.COMPLEMENT):
                leaves += self._get_leaves(expr.args)
            else:
                expanded = self.expand_definitions(expr)
                leaves += self.space.get_leaves(expanded)
                self._reject_summed_elements(expanded, leaves)
        return leaves

    def _reject_summed_elements(self, expr: Expr, leaves: list[Expr]) -> None:
        """Raise if one of `leaves` is an element whose index a sum in `expr` binds: it is not one variable."""
        for series in (part for part in get_nodes(expr) if part.op in BINDERS):
            for leaf in (leaf for leaf in leaves if leaf.args and series.args[1] in get_nodes(leaf)[1:]):
                if leaf in self.space.get_leaves(series):
                    raise RuleNotApplicable(f"a sum of the random {leaf.name} cannot be taken out of an expectation")

    def expand_definitions(self, expr: Expr) -> Expr:
        """Replace each defined variable in `expr` by its definition, except inside an operator."""
        if expr in self.statement.definitions:
            return self.expand_definitions(self.statement.definitions[expr])
        if not self.statement.definitions or self.space.is_operator(expr):
            return expr
        return expr.with_args(map(self.expand_definitions, expr.args))

    def _split_indices(self, variables: list[Variable]) -> Iterator[tuple[Polynomial, dict[Variable, Variable]]]:
        """Yield each partition of the elements of a sample by index: its indicator, and their representatives."""
        elements = [variable for variable in variables if variable.name in self.factorizer.samples]
        if not elements:
            yield ONE, {}
            return
        last = elements[-1]
        for weight, representatives in self._split_indices(elements[:-1]):
            remainder = ONE
            for other in dict.fromkeys(representatives.values()):
                positions = Polynomial(other.position), Polynomial(last.position)
                if delta := self.algebra.build_delta(*positions) if other.name == last.name else ZERO:
                    yield weight * delta, {**representatives, last: other}
                    remainder -= delta
            yield weight * remainder, {**representatives, last: last}

    def build_indicator(self, event: Expr, bindings: Bindings) -> Polynomial:
        if event.op in COMPARISONS and not self._is_opaque(event):
            return self._build_comparison(event, bindings)
        if event.op in (ops.INTERSECTION, ops.AND):
            return self.algebra.simplify(multiply_all([self.build_indicator(part, bindings) for part in event.args]))
        if event.op is ops.UNION:
            complements = [ONE - self.build_indicator(part, bindings) for part in event.args]
            return ONE - self.algebra.simplify(multiply_all(complements))
        if event.op is ops.COMPLEMENT:
            return ONE - self.build_indicator(event.args[0], bindings)
        if (variable := self.get_variable(event, bindings)) not in bindings:
            raise RuleNotApplicable("an event stands outside of a probability")
        indicator = self.table.create(AtomKind.EVENT, None, bindings[variable])
        return ONE - indicator if event.op in _COMPLEMENT_OPS else indicator

    def _build_comparison(self, comparison: Expr, bindings: Bindings) -> Polynomial:
        extremum, threshold = comparison.args
        if extremum.op is ops.CALL and extremum.name in ("min", "max") and comparison.op not in (ops.EQ, ops.NE):
            needs_all = (extremum.name == "max") == (comparison.op in (ops.LT, ops.LE))
            events = (node(comparison.op, operand, threshold) for operand in extremum.args)
            return self.build_indicator(node(ops.INTERSECTION if needs_all else ops.UNION, *events), bindings)
        left, right = (self.normalize(side, bindings) for side in comparison.args)
        difference = right - left if comparison.op in (ops.LT, ops.LE) else left - right
        above, at_least = (self.algebra.build_step(difference, is_strict) for is_strict in (True, False))
        if self._is_tie_impossible(difference):
            at_least = above = self.algebra.build_step(difference, self.table.get_leading_coefficient(difference) > 0)
        if comparison.op in (ops.EQ, ops.NE):
            return at_least - above if comparison.op is ops.EQ else ONE - at_least + above
        return above if comparison.op in (ops.LT, ops.GT) else at_least

    def _is_tie_impossible(self, difference: Polynomial) -> bool:
        """Return whether `difference` is a multiple of one bound continuous variable, plus a constant."""
        random_terms = [term for term in difference if self.table.has_slot(atom for atom, _ in term)]
        if len(random_terms) != 1 or len(random_terms[0]) != 1:
            return False
        atom = self.table[random_terms[0][0][0]]
        symbols = [self.table[leaf] for leaf in self.table.get_leaves(difference.get_atoms())]
        if any(item.kind is AtomKind.SYMBOL and self.space.is_variable(item.label) for item in symbols):
            return False  # a variable that is a condition may equal the bound one
        return atom.kind is AtomKind.SLOT and atom.label[0] in self.space.continuous

    def weigh_density(self, density: Expr, bindings: Bindings) -> tuple[Polynomial, Polynomial]:
        """Return the numerator and the denominator of the probability or density `density`."""
        parts, family = split_operator(density), self.statement.get_family(density)
        outcome = self.read_items(parts.arguments, bindings, are_conditions=False)
        given = self.read_items(parts.conditions, bindings, are_conditions=True)
        for variable, value in given.points.items():
            if outcome.points.get(variable, value) != value or (
                variable in outcome.points and variable.name not in self.space.discrete
            ):
                raise RuleNotApplicable(f"{variable.name} is on both sides of a bar")
        joint = Outcome(outcome.points | given.points, outcome.events + given.events)
        return self.weigh(family, None, joint, bindings), self.weigh(family, None, given, bindings)

    def weigh_moment(self, body: Expr, conditions: Items, bindings: Bindings) -> tuple[Polynomial, Polynomial]:
        """Return the numerator and the denominator of the expectation of `body` given `conditions`."""
        given = self.read_items(conditions, bindings, are_conditions=True)
        return self.weigh(JOINT, body, given, bindings), self.weigh(JOINT, None, given, bindings)

    def sum_over_support(self, values: Items, body: Expr, bindings: Bindings, is_mean: bool) -> Polynomial:
        """Return the sum or integral of `body` as each symbol of `values` runs over the support of its variable.

        With `is_mean`, as in E_{q(z)}[Z], the variable Z takes the value z too.
        """
        inner, slots = dict(bindings), []
        for value in values:
            point = self.space.get_point(value)
            if value.op is not ops.SYMBOL or point is None:
                raise RuleNotApplicable("a sum over a support needs a symbol for its variable")
            slots.append(self.table.create_slot(self.factorizer.get_domain(point[0].name)))
            inner[value.name] = Polynomial.from_atom(slots[-1])
            if is_mean or point[0] == value:
                inner[Variable(point[0].name)] = inner[value.name]
        return self.summation.sum_over(slots, self.normalize(body, inner))
