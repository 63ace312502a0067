"""Identities between determinants: a product of their powers whose logarithm has zero gradient is constant.

Each letter is varied freely. The determinants are rational functions of the entries, so the constant is their value at
one base point, where each square letter is a multiple of the identity and every other letter is 0. Being nonzero there,
each determinant is nonzero almost everywhere, which justifies its inverse in the gradient. Cleared of denominators,
the identity extends to the remaining points by continuity.
"""

from __future__ import annotations

from collections.abc import Mapping

from bayes_sym.core.expr import Expr
from bayes_sym.kernel.errors import RuleNotApplicable
from bayes_sym.kernel.normal_form.forms import Form
from bayes_sym.kernel.theories.matrices.algebra import (
    Polynomial,
    add,
    create_constant,
    create_generator,
    is_zero,
    scale,
)
from bayes_sym.kernel.theories.matrices.scalars import raise_to_size
from bayes_sym.kernel.theories.matrices.translation import Translator

Gradient = dict[int, Polynomial]  # by letter
MAX_EXPONENT = 8


class DeterminantSystem:
    """The gradients of the logarithms of the determinant atoms that have a base point."""

    def __init__(self, translator: Translator) -> None:
        self.translator, self.algebra = translator, translator.algebra
        self.relations: list[Polynomial] = []  # those of the inverses that only the gradients have
        self.matrices: dict[int, Polynomial] = {}  # by generator
        self.gradients: dict[int, Gradient] = {}
        for generator, atom in enumerate(list(self.algebra.atoms)):
            if atom.determinant_of and self._evaluate_at_base(atom.determinant_of, []) is not None:
                self.matrices[generator] = atom.determinant_of
        for generator, matrix in self.matrices.items():
            inverse = self.algebra.create_monomial((translator.inverter.intern_inverse(matrix, self.relations),))
            self.gradients[generator] = {}
            self._add_gradient(self.gradients[generator], inverse, matrix)

    def _evaluate_at_base(self, matrix: Polynomial, divisors: list[Form]) -> Form | None:
        """Return the c ≠ 0 with `matrix` = c I at the base point, or None. Append c and its divisors to `divisors`."""
        algebra, total = self.algebra, create_constant(0)
        fixed_letters = {letter for word in algebra.inner_products for letter in word}
        for word, term in matrix.terms.items():
            generators = self.translator.conditions.collect_generators(term)
            if any(algebra.atoms[index].trace_of or algebra.atoms[index].determinant_of for index in generators):
                return None
            for index in word:
                letter = algebra.letters[index]
                if index in fixed_letters or not letter.keys.isdisjoint(self.translator.constrained_keys):
                    return None
                if letter.inverse_of is None:
                    term *= (min(index, letter.transpose) ** 2 + 1) * (letter.shape[0] == letter.shape[1])
                elif (inner := self._evaluate_at_base(letter.inverse_of, divisors)) is None:
                    return None
                else:
                    term /= inner
            total += term
        divisors.append(total)
        return None if is_zero(total) else total

    def _add_gradient(self, gradient: Gradient, weight: Polynomial, matrix: Polynomial) -> None:
        """Add the gradient of tr(W `matrix`), with W = `weight` held constant."""
        algebra = self.algebra
        for word, coefficient in matrix.terms.items():
            for position, index in enumerate(word):
                letter = algebra.letters[index]
                partner = scale(algebra.enclose(word[position + 1 :], weight, word[:position]), coefficient)
                if letter.inverse_of is not None:
                    self._add_gradient(
                        gradient, scale(algebra.enclose((index,), partner, (index,)), -1), letter.inverse_of
                    )
                    continue
                variable = min(index, letter.transpose)
                terms = [algebra.transpose(partner)] * (index == variable) + [partner] * (letter.transpose == variable)
                gradient[variable] = add(*terms, *([gradient[variable]] if variable in gradient else []))

    def combine_gradients(self, exponents: Mapping[int, int]) -> Gradient:
        """Return the gradient of the logarithm of the product of the determinants to `exponents`."""
        total: Gradient = {}
        for generator, exponent in exponents.items():
            if generator not in self.gradients or type(exponent) is not int or abs(exponent) > MAX_EXPONENT:
                raise RuleNotApplicable("the certificate has an invalid power of a determinant")
            for letter, part in self.gradients[generator].items():
                total[letter] = add(scale(part, exponent), *([total[letter]] if letter in total else []))
        return total

    def solve_identity(self, exponents: Mapping[int, int], target: int) -> Form:
        """Return the value of the determinant `target`, given that the product with `exponents` is constant."""
        conditions = self.translator.conditions
        if exponents.get(target) != 1:
            raise RuleNotApplicable("a determinant to solve for must have the exponent 1")
        result, bases = create_constant(1), dict[Expr, Form]()
        for generator, exponent in exponents.items():
            divisors: list[Form] = []
            size, base = self.matrices[generator].shape[0], self._evaluate_at_base(self.matrices[generator], divisors)
            assert base is not None
            for divisor in divisors:
                conditions.require_nonzero(divisor)
            bases[size] = bases.get(size, create_constant(1)) * base**exponent
            if generator != target:
                if exponent > 0:
                    conditions.require_nonzero(create_generator(generator))
                result *= create_generator(generator) ** -exponent
        for size, base in bases.items():
            result *= raise_to_size(self.algebra, base, size)
        return result
