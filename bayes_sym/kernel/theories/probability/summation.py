"""Sums and integrals in normal form: linearity, exchange of order, and marginalization."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import NamedTuple

from bayes_sym.core.probability.space import JOINT
from bayes_sym.kernel.theories.probability.atoms import AtomKind, AtomTable
from bayes_sym.kernel.theories.probability.independence import Factorizer, Variable
from bayes_sym.kernel.theories.probability.polynomials import (
    ONE,
    FrozenPolynomial,
    Monomial,
    Polynomial,
    add_all,
    multiply_monomials,
)
from bayes_sym.runtime.timeouts import checkpoint


class IndexRange(NamedTuple):
    """The domain of the index of a finite sum. Any other domain is the name of a variable."""

    lower: FrozenPolynomial
    upper: FrozenPolynomial


class Summation:
    """`simplify` applies identities that hold at each point. `is_in_range` may record its answer as a condition."""

    def __init__(
        self,
        table: AtomTable,
        factorizer: Factorizer,
        simplify: Callable[[Polynomial], Polynomial],
        is_in_range: Callable[[Polynomial, IndexRange], bool],
    ) -> None:
        self.table, self.factorizer, self.simplify, self.is_in_range = table, factorizer, simplify, is_in_range

    def sum_over(self, slots: Iterable[int], body: Polynomial) -> Polynomial:
        """Return the sum or integral of `body` over the whole domain of each of `slots`."""
        slots = frozenset(slots)
        return add_all(self._sum_term(slots, term).scale(value) for term, value in self.simplify(body).items())

    def _sum_term(self, slots: frozenset[int], monomial: Monomial) -> Polynomial:
        checkpoint()
        if not slots:
            return Polynomial({monomial: 1})
        for slot in sorted(slots):
            if (reduced := self._eliminate(slot, monomial)) is not None:
                return self.sum_over(slots - {slot}, reduced)
        for atom, exponent in monomial:  # an inner sum that depends on a slot joins the outer one
            if self.table[atom].kind is AtomKind.SUM and exponent > 0 and self.table[atom].leaves & slots:
                inner_slots, inner = self.table.open_sum(atom)
                merged = multiply_monomials(multiply_monomials(monomial, ((atom, -1),)), inner)
                return self.sum_over(slots.union(inner_slots), Polynomial({merged: 1}))
        for slot in sorted(slots):
            if (terms := self._expand_finite_sum(slot, monomial)) is not None:
                return self.sum_over(slots - {slot}, terms)
        return self._split_components(slots, monomial)

    def _expand_finite_sum(self, slot: int, monomial: Monomial) -> Polynomial | None:
        """Return the sum over `slot` term by term, if its variable has a finite range and weighs `monomial`."""
        domain = self.table[slot].label[0]
        values = None if isinstance(domain, IndexRange) else self.factorizer.statement.get_finite_range(domain)
        masses = [atom for atom, exponent in monomial if exponent > 0 and self.table[atom].kind is AtomKind.MASS]
        point = Variable(str(domain)), Polynomial.from_atom(slot)
        if values is None or not any(
            self.table[atom].label[0] == JOINT and point in self.factorizer.get_points(atom) for atom in masses
        ):
            return None
        constants = (
            self.table.intern(AtomKind.GROUP, None, (Polynomial.from_constant(value).freeze(),)) for value in values
        )
        return add_all(Polynomial({self.table.rename(monomial, {slot: constant}): 1}) for constant in constants)

    def _split_components(self, slots: frozenset[int], monomial: Monomial) -> Polynomial:
        """Return the product of one SUM atom for each set of factors that share slots, and of the other factors."""
        result = ONE
        components: list[tuple[set[int], Monomial]] = [({slot}, ()) for slot in slots]
        for factor in monomial:
            touched = [component for component in components if component[0] & self.table[factor[0]].leaves]
            if not touched:
                result *= Polynomial({(factor,): 1})
                continue
            factors = tuple(sorted([factor, *(item for _, items in touched for item in items)]))
            components = [component for component in components if component not in touched]
            components.append((set().union(*(component[0] for component in touched)), factors))
        for component_slots, factors in components:
            result *= Polynomial.from_atom(self.table.close_sum(sorted(component_slots), factors))
        return result

    def _eliminate(self, slot: int, monomial: Monomial) -> Polynomial | None:
        """Return the sum of `monomial` over `slot` alone, or None if no rule evaluates it."""
        dependent = tuple(factor for factor in monomial if slot in self.table[factor[0]].leaves)
        domain = self.table[slot].label[0]
        if isinstance(domain, IndexRange):
            return self._sum_index(slot, domain, monomial, dependent)
        if not dependent or any(self.table[atom].kind is not AtomKind.MASS for atom, _ in dependent):
            return None
        families = {self.table[atom].label[0] for atom, _ in dependent}
        points: dict[Variable, Polynomial] = {}
        for variable, point in (item for atom, _ in dependent for item in self.factorizer.get_points(atom)):
            if points.setdefault(variable, point) != point:
                return None
        summed = [variable for variable, point in points.items() if slot in self.table.get_leaves(point.get_atoms())]
        if len(families) > 1 or len(summed) > 1 or self.factorizer.get_domain(summed[0].name) != domain:
            return None
        family = families.pop()
        is_lone = len(dependent) == 1 and dependent[0][1] == 1
        joint = Polynomial({dependent: 1}) if is_lone else self.factorizer.build_density(family, points)
        rest = Polynomial({monomial: 1}) * joint**-1
        if points.pop(summed[0]) != Polynomial.from_atom(slot) or slot in self.table.get_leaves(rest.get_atoms()):
            return None
        return rest * self.factorizer.build_density(family, points)

    def _sum_index(self, slot: int, domain: IndexRange, monomial: Monomial, dependent: Monomial) -> Polynomial | None:
        """Count the terms of a constant sum, or keep the one term that a Kronecker delta selects."""
        if not dependent:
            return Polynomial({monomial: 1}) * (Polynomial(domain.upper) - Polynomial(domain.lower) + ONE)
        index = Polynomial.from_atom(slot)
        for atom, exponent in dependent:
            sides = list(map(Polynomial, self.table[atom].args))
            if self.table[atom].kind is not AtomKind.DELTA or exponent < 0 or index not in sides:
                continue
            other = sides[sides[0] == index]
            rest = tuple(factor for factor in monomial if factor[0] != atom)
            if slot not in self.table.get_leaves(other.get_atoms()) and self.is_in_range(other, domain):
                value = self.table.intern(AtomKind.GROUP, None, (other.freeze(),))
                return Polynomial({self.table.rename(rest, {slot: value}): 1})
        return None
