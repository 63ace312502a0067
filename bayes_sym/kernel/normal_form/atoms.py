"""Atoms: symbols, logarithms, Γ values, sums and other non-rational terms, each one generator of the ring.

An atom has the same value in every scope. Distinct atoms may be equal or algebraically dependent, so a nonzero
polynomial in them does not imply a nonzero value (see `context.zero_sets`).
"""

from __future__ import annotations

from collections.abc import Iterable
from functools import cache, lru_cache
from typing import NamedTuple

from flint import fmpq, fmpq_mpoly_ctx

from bayes_sym.core import ops
from bayes_sym.core.expr import Expr
from bayes_sym.kernel.errors import RingExhausted
from bayes_sym.kernel.normal_form.forms import Form

# The bits of `Atom.dependencies`: random, contains an arbitrary function, one per bound variable, one per symbol.
RANDOM, ARBITRARY = 1, 2
MAX_LEVEL = 12
BOUND = (1 << MAX_LEVEL) - 1 << 2
_FIRST_SYMBOL_BIT = MAX_LEVEL + 2

POWER_KINDS = frozenset(("exp", "parity", "zero-power"))  # e^a, (-1)^a and 0^a
RECURRENCE_KINDS = frozenset(("gamma", "polygamma"))  # related where their arguments differ by an integer
SQUARE_REDUCIBLE_KINDS = frozenset(("abs", "cos", "step", "delta", "apply"))  # their squares may simplify
_RELATED_KINDS = POWER_KINDS | RECURRENCE_KINDS | SQUARE_REDUCIBLE_KINDS - {"apply"}
OPERATOR_KINDS = frozenset(
    (ops.SUM, ops.PRODUCT, ops.INTEGRAL)
)  # args = (body, variable, low, high), omitting infinite endpoints


class Atom(NamedTuple):
    kind: str  # "symbol", "pi", "apply", "E", one of the sets above, or the name of a function
    label: str | Expr  # a symbol's name; the pattern of an `apply`; which endpoints of an operator are finite
    args: tuple[Form, ...]
    dependencies: int  # a bit set
    form: Form


def get_endpoints(atom: Atom) -> tuple[Form | None, Form | None]:
    """Return the lower and upper endpoints of the operator `atom`; `None` is infinite."""
    low = atom.args[2] if atom.label in ("", "low") else None
    return low, atom.args[-1] if atom.label in ("", "high") else None


def get_level_bit(level: int) -> int:
    """Return the dependency bit of the variable bound at depth `level`."""
    return 1 << level + 1


def get_innermost_level(dependencies: int) -> int:
    """Return the depth of the innermost bound variable in `dependencies`, or 0 if there is none."""
    return max(0, (dependencies & BOUND).bit_length() - 2)


@cache
def _get_ring(size: int) -> fmpq_mpoly_ctx:
    return fmpq_mpoly_ctx.get(("g", size), "lex")


@lru_cache(maxsize=256)
def get_constant_form(ring_size: int, numerator: int, denominator: int) -> Form:
    return Form(_get_ring(ring_size).constant(fmpq(numerator, denominator)), None, [])


@cache
def _get_generator_form(ring_size: int, index: int) -> Form:
    return Form(_get_ring(ring_size).gen(index), None, [index])


class AtomTable:
    """The atoms of one proof attempt, indexed by generator."""

    def __init__(self, size: int) -> None:
        self.ring = _get_ring(size)
        self.size = size
        self.atoms: list[Atom] = []
        self.generators_by_kind: dict[tuple[str, str | Expr], tuple[int, ...]] = {}
        self.random_names: set[str] = set()
        self.related_generators = frozenset[int]()  # generators that satisfy known non-polynomial relations
        self.power_generators = frozenset[int]()  # those of POWER_KINDS
        self.applied_generators = frozenset[int]()  # elements and function values; x² = x if an integer x is 0 or 1
        self.zero, self.one = get_constant_form(size, 0, 1), get_constant_form(size, 1, 1)

    def copy(self) -> AtomTable:
        duplicate = object.__new__(AtomTable)
        duplicate.__dict__ = self.__dict__.copy()
        duplicate.atoms, duplicate.random_names = self.atoms.copy(), self.random_names.copy()
        duplicate.generators_by_kind = self.generators_by_kind.copy()
        return duplicate

    def make_constant(self, value: int | fmpq) -> Form:
        return Form(self.ring.constant(value), None, [])

    def add_atom(self, kind: str, label: str | Expr, args: tuple[Form, ...], dependencies: int) -> int:
        """Append an atom and return its generator. Raise `RingExhausted` if the ring has no unused generator."""
        index = len(self.atoms)
        if index == self.size:
            raise RingExhausted
        self.atoms.append(Atom(kind, label, args, dependencies, _get_generator_form(self.size, index)))
        self.generators_by_kind[kind, label] = (*self.generators_by_kind.get((kind, label), ()), index)
        if kind in _RELATED_KINDS:
            self.related_generators |= {index}
            if kind in POWER_KINDS:
                self.power_generators |= {index}
        elif kind == "apply":
            self.applied_generators |= {index}
        return index

    def intern_symbol(self, name: str) -> int:
        """Return the generator of the symbol `name`, adding it if new. The variable bound at depth 2 is named `#2`."""
        if matches := self.generators_by_kind.get(("symbol", name)):
            return matches[0]
        bit = get_level_bit(int(name[1:])) if name[0] == "#" else 1 << _FIRST_SYMBOL_BIT + len(self.atoms)
        return self.add_atom("symbol", name, (), bit | RANDOM * (name in self.random_names))

    def intern_marker(self, name: str) -> int:
        """Return the generator for log(-1) or log(0), which occurs only in the exponent of a collected term."""
        matches = self.generators_by_kind.get(("marker", name))
        return matches[0] if matches else self.add_atom("marker", name, (), 0)

    def get_dependencies(self, *forms: Form) -> int:
        """Return the union of the dependency bits of the atoms in `forms`."""
        bits = 0
        for form in forms:
            for generator in form.generators:
                bits |= self.atoms[generator].dependencies
        return bits

    def build_monomial(self, degrees: dict[int, int]) -> Form:
        total = self.one
        for generator, degree in degrees.items():
            total = total * self.atoms[generator].form ** degree
        return total

    def filter_by_kind(self, generators: Iterable[int], *kinds: str) -> list[int]:
        return [generator for generator in generators if self.atoms[generator].kind in kinds]

    def filter_dependent(self, generators: Iterable[int], bit: int) -> list[int]:
        """Return those of `generators` whose atoms have a dependency in the mask `bit`."""
        return [generator for generator in generators if self.atoms[generator].dependencies & bit]

    def match_atom(self, form: Form) -> Atom | None:
        """Return the atom that `form` is identical to, or `None`."""
        if len(generators := form.generators) == 1 and form.is_identical((atom := self.atoms[generators[0]]).form):
            return atom
        return None
