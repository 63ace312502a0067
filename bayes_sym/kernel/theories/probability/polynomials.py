"""Laurent polynomials with rational coefficients, over atoms that are identified by integers."""

from __future__ import annotations

from collections.abc import Iterable
from fractions import Fraction

from bayes_sym.runtime.timeouts import SizeLimitError, checkpoint

MAX_TERM_PRODUCTS = 200_000

Coefficient = int | Fraction
Monomial = tuple[tuple[int, int], ...]  # (atom, nonzero exponent), sorted
FrozenPolynomial = tuple[tuple[Monomial, Coefficient], ...]


def multiply_monomials(first: Monomial, second: Monomial) -> Monomial:
    if not first or not second:
        return first or second
    exponents = dict(first)
    for atom, exponent in second:
        exponents[atom] = exponents.get(atom, 0) + exponent
    return tuple(sorted(item for item in exponents.items() if item[1]))


class Polynomial(dict[Monomial, Coefficient]):
    """The nonzero coefficient of each monomial. It is never modified after construction."""

    @classmethod
    def from_constant(cls, value: Coefficient) -> Polynomial:
        return cls({(): value} if value else {})

    @classmethod
    def from_atom(cls, atom: int, exponent: int = 1) -> Polynomial:
        return cls({((atom, exponent),) if exponent else (): 1})

    @classmethod
    def from_terms(cls, terms: Iterable[tuple[Monomial, Coefficient]]) -> Polynomial:
        total: dict[Monomial, Coefficient] = {}
        for monomial, coefficient in terms:
            total[monomial] = total.get(monomial, 0) + coefficient
        return cls({monomial: coefficient for monomial, coefficient in total.items() if coefficient})

    def __add__(self, other: Polynomial) -> Polynomial:
        return Polynomial.from_terms((*self.items(), *other.items()))

    def __sub__(self, other: Polynomial) -> Polynomial:
        return self + other.scale(-1)

    def __mul__(self, other: Polynomial) -> Polynomial:
        checkpoint()
        if len(self) * len(other) > MAX_TERM_PRODUCTS:
            raise SizeLimitError("a product has too many terms")
        return Polynomial.from_terms(
            (multiply_monomials(first, second), first_coefficient * second_coefficient)
            for first, first_coefficient in self.items()
            for second, second_coefficient in other.items()
        )

    def __pow__(self, exponent: int) -> Polynomial:
        """Return the power. A negative `exponent` requires a single term."""
        if len(self) == 1:
            ((monomial, coefficient),) = self.items()
            power = tuple((atom, degree * exponent) for atom, degree in monomial if exponent)
            return Polynomial({power: coefficient if coefficient == 1 else Fraction(coefficient) ** exponent})
        if exponent < 0:
            raise ValueError(f"exponent {exponent} is negative, but the polynomial has {len(self)} terms")
        return multiply_all([self] * exponent)

    def scale(self, factor: Coefficient) -> Polynomial:
        return Polynomial({monomial: coefficient * factor for monomial, coefficient in self.items() if factor})

    def freeze(self) -> FrozenPolynomial:
        return tuple(sorted(self.items()))

    def get_constant(self) -> Coefficient | None:
        """Return the value of a constant polynomial, and None for any other."""
        return self.get((), 0) if len(self) == (() in self) else None

    def get_atoms(self) -> set[int]:
        return {atom for monomial in self for atom, _ in monomial}


ZERO, ONE = Polynomial(), Polynomial.from_constant(1)


def add_all(terms: Iterable[Polynomial]) -> Polynomial:
    return Polynomial.from_terms(item for term in terms for item in term.items())


def multiply_all(factors: Iterable[Polynomial]) -> Polynomial:
    product = ONE
    for factor in factors:
        product = factor if product is ONE else product * factor
    return product
