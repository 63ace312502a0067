"""Inverses and determinants of polynomials. An inverse is a new letter with two relations."""

from __future__ import annotations

from collections.abc import Iterator

from bayes_sym.core import ops
from bayes_sym.core.expr import node
from bayes_sym.core.matrices import Property
from bayes_sym.kernel.errors import RuleNotApplicable
from bayes_sym.kernel.normal_form.forms import Form
from bayes_sym.kernel.theories.matrices.algebra import (
    Algebra,
    Atom,
    Polynomial,
    Word,
    add,
    are_equal,
    create_constant,
    create_identity,
    get_polynomial_key,
    get_scalar,
    scale,
    subtract,
)
from bayes_sym.kernel.theories.matrices.conditions import Conditions, Decomposition, Definiteness
from bayes_sym.kernel.theories.matrices.scalars import raise_to_size, to_source_expr


class Inverter:
    """Creates inverse letters and determinant atoms. Each of `relations` is 0 wherever the side conditions hold."""

    def __init__(self, algebra: Algebra, conditions: Conditions) -> None:
        self.algebra, self.conditions = algebra, conditions
        self.relations: list[Polynomial] = []

    def invert(self, matrix: Polynomial) -> Polynomial:
        algebra, conditions = self.algebra, self.conditions
        if not matrix.terms or matrix.shape[0] != matrix.shape[1]:
            raise RuleNotApplicable("a matrix that is 0 or not square is inverted")
        content, matrix = self._split_content(matrix)
        conditions.require_nonzero(content)
        if len(matrix.terms) == 1:
            factors = [self._invert_factor(piece) for piece in self._split_square_factors(matrix)]
            inverse = algebra.multiply(create_identity(matrix.shape[0]), *factors[::-1])
        elif (update := self._split_rank_one(matrix)) and (
            conditions.is_invertible(update[0]) or not conditions.is_invertible(matrix)
        ):
            # The Sherman-Morrison formula.
            base_inverse, column, row = self.invert(update[0]), update[1], update[2]
            denominator = get_scalar(algebra.multiply(row, base_inverse, column)) + 1
            if conditions.is_invertible(matrix):  # by the determinant lemma
                conditions.signs += [(ops.NE, Form(denominator.cancel_factors().num))] * (
                    denominator.as_constant() is None
                )
            conditions.require_nonzero(denominator)
            correction = algebra.multiply(algebra.multiply(base_inverse, column), algebra.multiply(row, base_inverse))
            inverse = subtract(base_inverse, scale(correction, denominator.invert()))
        else:
            inverse = self._invert_factor(matrix)
        inverse = scale(inverse, content.invert())
        conditions.decompositions.append(Decomposition(inverse, (scale(matrix, content),)))
        return inverse

    def _invert_factor(self, matrix: Polynomial) -> Polynomial:
        algebra, conditions = self.algebra, self.conditions
        if (letter := _get_only_letter(matrix)) is not None:
            if inner := algebra.letters[letter].inverse_of:
                return inner
            if letter in conditions.orthogonal_letters:
                return algebra.transpose(matrix)
        conditions.require_property(matrix, Property.INVERTIBLE)
        level = conditions.get_definiteness(matrix)
        letter = self.intern_inverse(matrix, self.relations)
        conditions.injective_letters.update((letter, algebra.letters[letter].transpose))
        if level:
            conditions.definite_letters[letter] = Definiteness.DEFINITE
        return algebra.create_monomial((letter,))

    def intern_inverse(self, matrix: Polynomial, relations: list[Polynomial]) -> int:
        """Return the letter for the inverse of `matrix`. If it is new, append its relations to `relations`."""
        algebra, transpose = self.algebra, self.algebra.transpose(matrix)
        if (letter := algebra.find_letter(("inverse", get_polynomial_key(transpose)))) is not None:
            return algebra.letters[letter].transpose
        letter_count, is_symmetric = len(algebra.letters), are_equal(matrix, transpose)
        letter = algebra.intern_letter(
            ("inverse", get_polynomial_key(matrix)),
            matrix.shape,
            algebra.get_keys(matrix),
            node(ops.INVERSE, to_source_expr(algebra, matrix)),
            is_symmetric=is_symmetric,
            inverse_of=matrix,
        )
        identity = create_identity(matrix.shape[0])
        for new_letter, inner in zip(range(letter_count, len(algebra.letters)), (matrix, transpose), strict=False):
            relations.append(subtract(algebra.enclose((new_letter,), inner, ()), identity))
            relations.append(subtract(algebra.enclose((), inner, (new_letter,)), identity))
        return letter

    def compute_determinant(self, matrix: Polynomial) -> Form:
        algebra = self.algebra
        if matrix.shape[0] != matrix.shape[1]:
            raise RuleNotApplicable("a determinant needs a square matrix")
        self.conditions.lemmas.add("determinant")
        if matrix.is_scalar or not matrix.terms:
            return matrix.terms.get(()) or create_constant(0)
        content, matrix = self._split_content(matrix)
        result = raise_to_size(algebra, content, matrix.shape[0])
        if (update := self._split_rank_one(matrix)) and self.conditions.is_invertible(update[0]):
            base, column, row = update
            return (
                result
                * self.compute_determinant(base)
                * (get_scalar(algebra.multiply(row, self.invert(base), column)) + 1)
            )
        for factor in self._split_square_factors(matrix) if len(matrix.terms) == 1 else (matrix,):
            letter = _get_only_letter(factor)
            if letter is not None and (inner := algebra.letters[letter].inverse_of):
                result /= self.compute_determinant(inner)
                continue
            key, factor = min(
                (get_polynomial_key(part), part)
                for part in (factor, algebra.transpose(factor))[: 2 - algebra.is_symmetric(factor)]
            )
            source = node(ops.DETERMINANT, to_source_expr(algebra, factor))
            atom = Atom(algebra.create_placeholder(), source, algebra.get_keys(factor), determinant_of=factor)
            result *= algebra.intern_atom(("determinant", key), atom)
        return result

    def _split_content(self, matrix: Polynomial) -> tuple[Form, Polynomial]:
        """Return a scalar and a matrix whose product is `matrix`, such that scalar multiples share the matrix."""
        word = min(matrix.terms, key=lambda word: (len(word), word))
        content = matrix.terms[word]
        if len(matrix.terms) == 1:
            return content, Polynomial(matrix.shape, {word: create_constant(1)})
        if content.as_constant() == 1 or not self.conditions.has_sign(ops.GT, content):
            return create_constant(1), matrix
        primitive = scale(matrix, content.invert())
        self.conditions.decompositions.append(Decomposition(primitive, (matrix,)))
        return content, primitive

    def _split_square_factors(self, monomial: Polynomial) -> Iterator[Polynomial]:
        """Split the one word of `monomial` wherever the part before is square."""
        [word], start = monomial.terms, 0
        for index, letter in enumerate(word):
            if self.algebra.letters[letter].shape[1] == monomial.shape[0]:
                yield self.algebra.create_monomial(word[start : index + 1])
                start = index + 1

    def _split_rank_one(self, matrix: Polynomial) -> tuple[Polynomial, Polynomial, Polynomial] | None:
        """Return a nonzero B, a column u and a row v with `matrix` = B + u v, if the outer products allow it."""
        algebra = self.algebra
        outer_products: dict[tuple[Word, Word], Form] = {}
        for word, coefficient in matrix.terms.items():
            junction = next((index for index, letter in enumerate(word) if algebra.letters[letter].is_row), 0)
            if junction:
                outer_products[word[:junction], word[junction:]] = coefficient
        if not 0 < len(outer_products) < len(matrix.terms):
            return None
        (first, last), pivot = next(iter(outer_products.items()))
        columns = [scale(algebra.create_monomial(u), form) for (u, v), form in outer_products.items() if v == last]
        rows = [
            scale(algebra.create_monomial(v), form / pivot) for (u, v), form in outer_products.items() if u == first
        ]
        if len(rows) > 1 and not self.conditions.has_sign(ops.NE, pivot):
            return None
        column, row = add(*columns), add(*rows)
        base = subtract(matrix, algebra.multiply(column, row))
        is_rank_one = len(base.terms) == len(matrix.terms) - len(outer_products)
        return (base, column, row) if is_rank_one and all(u + v not in base.terms for u, v in outer_products) else None


def _get_only_letter(matrix: Polynomial) -> int | None:
    words = list(matrix.terms)
    is_letter = len(words) == 1 and len(words[0]) == 1 and matrix.terms[words[0]].as_constant() == 1
    return words[0][0] if is_letter else None
