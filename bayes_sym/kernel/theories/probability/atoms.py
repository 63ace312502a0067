"""The atoms of the normal form, and the renaming of the bound variables in them."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Mapping
from enum import Enum, auto
from itertools import chain, permutations, product
from math import factorial, prod
from typing import Any, NamedTuple

from bayes_sym.kernel.theories.probability.polynomials import Coefficient, FrozenPolynomial, Monomial, Polynomial
from bayes_sym.runtime.timeouts import SizeLimitError, checkpoint

MAX_RENAMINGS = 5040


class AtomKind(Enum):
    SYMBOL = auto()  # label = a SYMBOL or CONSTANT node
    SLOT = auto()  # a bound variable; label = (domain, identifier)
    MASS = auto()  # a joint density; label = (family, variable names), args = the index and the point of each
    EVENT = auto()  # the indicator of an event; args = (its point,)
    STEP = auto()  # the indicator of args[0] > 0 if label is true, else of args[0] >= 0
    DELTA = auto()  # the indicator of args[0] = args[1], for indices
    FUNCTION = auto()  # label = the node without its arguments
    GROUP = auto()  # a sum that is a denominator; args = (the sum,)
    SUM = auto()  # a sum or integral; label = its slots, args = (one monomial,)


class Atom(NamedTuple):
    kind: AtomKind
    label: Any
    args: tuple[FrozenPolynomial, ...]
    leaves: frozenset[int]  # the free symbols and slots
    shape: int  # the same for atoms that differ only in the names of their slots
    level: int  # the nesting depth of SUM atoms


class AtomTable:
    """Interns atoms, so that equal ones have the same integer."""

    def __init__(self) -> None:
        self.atoms: list[Atom] = []
        self._identifiers: dict[Hashable, int] = {}
        self._shapes: dict[Hashable, int] = {}
        self._renamed: dict[Hashable, int] = {}

    def __getitem__(self, atom: int) -> Atom:
        return self.atoms[atom]

    def intern(self, kind: AtomKind, label: Any, args: tuple[FrozenPolynomial, ...] = ()) -> int:
        atom = self._identifiers.setdefault((kind, label, args), len(self.atoms))
        if atom < len(self.atoms):
            return atom
        children = [self.atoms[child] for argument in args for monomial, _ in argument for child, _ in monomial]
        leaves = frozenset().union(*[child.leaves for child in children])
        level = max([child.level for child in children], default=0)
        if kind in (AtomKind.SYMBOL, AtomKind.SLOT):
            leaves = frozenset((atom,))
        elif kind is AtomKind.SUM:
            leaves, level = leaves.difference(label), level + 1
        shapes = tuple(tuple(sorted((self.get_shape(term), value) for term, value in argument)) for argument in args)
        shape_key = kind, label[0] if kind is AtomKind.SLOT else label, shapes
        shape = self._shapes.setdefault(shape_key, len(self._shapes))
        self.atoms.append(Atom(kind, label, args, leaves, shape, level))
        return atom

    def create(self, kind: AtomKind, label: Any, *args: Polynomial) -> Polynomial:
        return Polynomial.from_atom(self.intern(kind, label, tuple([argument.freeze() for argument in args])))

    def create_slot(self, domain: Hashable) -> int:
        """Return a new bound variable that ranges over `domain`."""
        return self.intern(AtomKind.SLOT, (domain, len(self.atoms)))

    def get_argument(self, atom: int, index: int = 0) -> Polynomial:
        return Polynomial(self.atoms[atom].args[index])

    def get_shape(self, monomial: Monomial) -> tuple[tuple[int, int], ...]:
        return tuple(sorted([(self.atoms[atom].shape, exponent) for atom, exponent in monomial]))

    def get_leaves(self, atoms: Iterable[int]) -> frozenset[int]:
        return frozenset().union(*[self.atoms[atom].leaves for atom in atoms])

    def has_slot(self, atoms: Iterable[int]) -> bool:
        return any(self.atoms[leaf].kind is AtomKind.SLOT for leaf in self.get_leaves(atoms))

    def get_leading_coefficient(self, polynomial: Polynomial) -> Any:
        """Return the coefficient of one term, chosen among those with a slot and regardless of the slots' names."""

        def get_rank(monomial: Monomial) -> Any:
            return self.has_slot(atom for atom, _ in monomial), self.get_shape(monomial), monomial

        return polynomial[max(polynomial, key=get_rank)]

    def rename(self, monomial: Monomial, renaming: Mapping[int, int]) -> Monomial:
        """Replace free slots or symbols of `monomial` by other atoms."""
        exponents: dict[int, int] = {}
        for atom, exponent in monomial:
            renamed = self._rename_atom(atom, renaming)
            exponents[renamed] = exponents.get(renamed, 0) + exponent
        return tuple(sorted(item for item in exponents.items() if item[1]))

    def _rename_atom(self, atom: int, renaming: Mapping[int, int]) -> int:
        kind, label, args, leaves, _, _ = self.atoms[atom]
        pairs = tuple([(slot, renaming[slot]) for slot in leaves if slot in renaming])
        if not pairs or not args:
            return renaming.get(atom, atom)
        if (atom, pairs) not in self._renamed:
            if kind is AtomKind.SUM:
                slots, body = self.open_sum(atom)
                renamed = self.close_sum(slots, self.rename(body, renaming))
            else:
                terms = ([(self.rename(term, renaming), value) for term, value in argument] for argument in args)
                renamed = self.intern(kind, label, tuple(self._expand_groups(items).freeze() for items in terms))
            self._renamed[atom, pairs] = renamed
        return self._renamed[atom, pairs]

    def _expand_groups(self, terms: Iterable[tuple[Monomial, Coefficient]]) -> Polynomial:
        """Return the sum of `terms`, with each GROUP atom that is a whole term replaced by its content."""
        expanded: list[tuple[Monomial, Coefficient]] = []
        for monomial, coefficient in terms:
            is_group = len(monomial) == 1 and monomial[0][1] == 1 and self.atoms[monomial[0][0]].kind is AtomKind.GROUP
            content = self.get_argument(monomial[0][0]) if is_group else Polynomial({monomial: 1})
            expanded += content.scale(coefficient).items()
        return Polynomial.from_terms(expanded)

    def open_sum(self, atom: int) -> tuple[list[int], Monomial]:
        """Return new slots for those of the SUM `atom`, and its body in terms of them."""
        _, slots, (((body, _),),), *_ = self.atoms[atom]
        renaming = {slot: self.create_slot(self.atoms[slot].label[0]) for slot in slots}
        return list(renaming.values()), self.rename(body, renaming)

    def close_sum(self, slots: Iterable[int], body: Monomial) -> int:
        """Return the SUM atom of `body` over `slots`, with canonical names for them."""
        slots_by_domain: dict[Hashable, list[int]] = {}
        for slot in slots:
            slots_by_domain.setdefault(self.atoms[slot].label[0], []).append(slot)
        if prod(factorial(len(group)) for group in slots_by_domain.values()) > MAX_RENAMINGS:
            raise SizeLimitError("a sum has too many variables")
        level = max([self.atoms[atom].level for atom, _ in body], default=0)
        names = [
            self.intern(AtomKind.SLOT, (domain, (level, index)))
            for domain, group in slots_by_domain.items()
            for index in range(len(group))
        ]
        bodies = []
        for orders in product(*map(permutations, slots_by_domain.values())):
            checkpoint()
            bodies.append(self.rename(body, dict(zip(chain(*orders), names, strict=True))))
        return self.intern(AtomKind.SUM, tuple(sorted(names)), (((min(bodies), 1),),))
