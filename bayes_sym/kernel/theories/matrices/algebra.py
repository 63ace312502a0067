"""Noncommutative polynomials in shape-typed letters, whose coefficients are rational functions of scalar atoms.

A subword of shape (1, 1) is a scalar, so it is moved into the coefficient as a trace atom. A word in normal form has at
most one junction, where a column vector meets a row vector.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterable
from functools import cache
from typing import NamedTuple

from flint import fmpq, fmpq_mpoly_ctx

from bayes_sym.core import ops
from bayes_sym.core.expr import ONE, Expr, node, symbol
from bayes_sym.core.matrices import SCALAR_SHAPE, Shape, multiply_matrices
from bayes_sym.kernel.errors import RuleNotApplicable
from bayes_sym.kernel.normal_form.forms import Form
from bayes_sym.kernel.normal_form.polynomials import check_size
from bayes_sym.runtime.timeouts import checkpoint

MAX_ATOMS = 192
MAX_WORD_LENGTH = 200
MAX_TERM_PRODUCTS = 20_000
Word = tuple[int, ...]  # indices into `Algebra.letters`; the empty word is the identity
Keys = frozenset[str]  # the names that a value depends on


class Polynomial(NamedTuple):
    shape: Shape
    terms: dict[Word, Form]  # no coefficient is 0

    @property
    def is_scalar(self) -> bool:
        return self.shape == SCALAR_SHAPE


class Letter(NamedTuple):
    shape: Shape
    transpose: int  # its own index if it is symmetric
    keys: Keys
    source: Expr  # what it stands for
    inverse_of: Polynomial | None
    is_row: bool
    is_column: bool


class Atom(NamedTuple):
    """A scalar: a name, a trace, a determinant, an unevaluated sum, or a function of `arguments`."""

    expr: Expr  # for the scalar kernel; for a function, a template that takes `arguments`
    source: Expr
    keys: Keys
    arguments: tuple[Form, ...] = ()
    trace_of: Word = ()
    determinant_of: Polynomial | None = None


@cache
def _get_ring() -> fmpq_mpoly_ctx:
    return fmpq_mpoly_ctx.get(("g", MAX_ATOMS), "lex")


def create_constant(value: int | fmpq) -> Form:
    return Form(_get_ring().constant(value), None, [])


def create_generator(index: int) -> Form:
    return Form(_get_ring().gen(index), None, [index])


def is_zero(form: Form) -> bool:
    return not len(form.num)


def get_form_key(form: Form) -> str:
    """Return a string that two forms share only if they are equal."""
    form.cancel_factors()
    return f"{form.num}/{form.den}"


def get_polynomial_key(polynomial: Polynomial) -> Hashable:
    return polynomial.shape, tuple(sorted((word, get_form_key(form)) for word, form in polynomial.terms.items()))


def create_scalar(form: Form) -> Polynomial:
    return Polynomial(SCALAR_SHAPE, {} if is_zero(form) else {(): form})


def get_scalar(polynomial: Polynomial) -> Form:
    if not polynomial.is_scalar:
        raise RuleNotApplicable("a scalar is needed")
    return polynomial.terms.get(()) or create_constant(0)


def create_identity(size: Expr) -> Polynomial:
    return Polynomial((size, size), {(): create_constant(1)})


def add_term(terms: dict[Word, Form], word: Word, coefficient: Form) -> None:
    """Add `coefficient` times `word` to `terms`, in place."""
    total = (terms[word] + coefficient if word in terms else coefficient).cancel_factors()
    if is_zero(total):
        terms.pop(word, None)
    else:
        terms[word] = total


def add(first: Polynomial, *others: Polynomial) -> Polynomial:
    terms = dict(first.terms)
    for other in others:
        if other.shape != first.shape:
            raise RuleNotApplicable("the terms of a sum differ in shape")
        for word, coefficient in other.terms.items():
            add_term(terms, word, coefficient)
    return Polynomial(first.shape, terms)


def scale(polynomial: Polynomial, factor: Form | int) -> Polynomial:
    terms = {word: coefficient * factor for word, coefficient in polynomial.terms.items()}
    return Polynomial(polynomial.shape, {word: form for word, form in terms.items() if not is_zero(form)})


def subtract(left: Polynomial, right: Polynomial) -> Polynomial:
    return add(left, scale(right, -1))


def are_equal(left: Polynomial, right: Polynomial) -> bool:
    if left.shape != right.shape or left.terms.keys() != right.terms.keys():
        return False
    return all(form.is_identical(right.terms[word]) for word, form in left.terms.items())


class Algebra:
    """The letters and atoms of one proof, and the operations that need them."""

    def __init__(self) -> None:
        self.letters: list[Letter] = []
        self.atoms: list[Atom] = []
        self.inner_products: dict[Word, Form] = {}  # the known values of words such as 1ᵀ1
        self.size_forms: dict[Expr, Form] = {}  # filled by whoever introduces a size
        self._letter_indices: dict[Hashable, int] = {}
        self._atom_indices: dict[Hashable, int] = {}

    def find_letter(self, identity: Hashable) -> int | None:
        return self._letter_indices.get(identity)

    def intern_letter(
        self,
        identity: Hashable,
        shape: Shape,
        keys: Keys,
        source: Expr,
        *,
        is_symmetric: bool = False,
        inverse_of: Polynomial | None = None,
    ) -> int:
        """Return the letter for `identity`. A new one is followed by its transpose, unless `is_symmetric`."""
        if identity not in self._letter_indices:
            index = self._letter_indices[identity] = len(self.letters)
            is_row, is_column = shape[0] == ONE, shape[1] == ONE
            self.letters.append(Letter(shape, index + (not is_symmetric), keys, source, inverse_of, is_row, is_column))
            if not is_symmetric:
                inner = inverse_of and self.transpose(inverse_of)
                self.letters.append(
                    Letter(shape[::-1], index, keys, node(ops.TRANSPOSE, source), inner, is_column, is_row)
                )
        return self._letter_indices[identity]

    def intern_atom(self, identity: Hashable, atom: Atom) -> Form:
        if identity not in self._atom_indices:
            check_size(len(self.atoms) + 1, MAX_ATOMS)
            self._atom_indices[identity] = len(self.atoms)
            self.atoms.append(atom)
        return create_generator(self._atom_indices[identity])

    def create_placeholder(self) -> Expr:
        """Return the symbol under which the scalar kernel sees the next atom. No input can have its name."""
        return symbol(f"matrix.{len(self.atoms)}")

    def get_keys(self, *values: Form | Polynomial | Word) -> Keys:
        keys: set[str] = set()
        for value in values:
            if isinstance(value, Form):
                keys.update(*(self.atoms[generator].keys for generator in value.generators))
            elif isinstance(value, Polynomial):
                keys |= self.get_keys(*value.terms, *value.terms.values())
            else:
                keys.update(*(self.letters[letter].keys for letter in value))
        return frozenset(keys)

    def get_word_source(self, word: Word) -> Expr:
        return multiply_matrices(*(self.letters[letter].source for letter in word))

    def get_word_shape(self, word: Word) -> Shape:
        """Return the shape of the nonempty `word`. Raise `RuleNotApplicable` if its letters do not fit."""
        shapes = [self.letters[letter].shape for letter in word]
        if any(left[1] != right[0] for left, right in zip(shapes, shapes[1:], strict=False)):
            raise RuleNotApplicable("the letters of a word do not fit")
        return shapes[0][0], shapes[-1][1]

    def create_monomial(self, word: Word, size: Expr = ONE) -> Polynomial:
        """Return `word` as a polynomial. `size` is that of the empty word."""
        if not word:
            return create_identity(size)
        shape, terms = self.get_word_shape(word), {}  # type: ignore[var-annotated]
        add_term(terms, *self.normalize_word(word, create_constant(1)))
        return Polynomial(shape, terms)

    def normalize_word(self, word: Word, coefficient: Form) -> tuple[Word, Form]:
        """Move each subword of shape (1, 1) into `coefficient`."""
        check_size(len(word), MAX_WORD_LENGTH)
        start = None
        for index, letter in enumerate(word):
            if self.letters[letter].is_row:
                start = index
            elif start is not None and self.letters[letter].is_column:
                factor = self._intern_trace(word[start : index + 1])
                return self.normalize_word(word[:start] + word[index + 1 :], coefficient * factor)
        return word, coefficient

    def multiply(self, left: Polynomial, *others: Polynomial) -> Polynomial:
        for right in others:
            if left.is_scalar or right.is_scalar:
                scalar, matrix = (left, right) if left.is_scalar else (right, left)
                left = scale(matrix, get_scalar(scalar))
                continue
            if left.shape[1] != right.shape[0]:
                raise RuleNotApplicable("the factors of a product do not fit")
            check_size(len(left.terms) * len(right.terms), MAX_TERM_PRODUCTS)
            terms: dict[Word, Form] = {}
            for left_word, left_coefficient in left.terms.items():
                checkpoint()
                for word, coefficient in right.terms.items():
                    add_term(terms, *self.normalize_word(left_word + word, left_coefficient * coefficient))
            left = Polynomial((left.shape[0], right.shape[1]), terms)
        return left

    def enclose(self, left: Word, polynomial: Polynomial, right: Word) -> Polynomial:
        """Return the product of `left`, `polynomial` and `right`."""
        rows, columns = polynomial.shape
        if left:
            polynomial = self.multiply(self.create_monomial(left, rows), polynomial)
        return self.multiply(polynomial, self.create_monomial(right, columns)) if right else polynomial

    def transpose_word(self, word: Word) -> Word:
        return tuple([self.letters[letter].transpose for letter in reversed(word)])

    def transpose(self, polynomial: Polynomial) -> Polynomial:
        terms = {self.transpose_word(word): coefficient for word, coefficient in polynomial.terms.items()}
        return Polynomial(polynomial.shape[::-1], terms)

    def is_symmetric(self, polynomial: Polynomial) -> bool:
        return are_equal(polynomial, self.transpose(polynomial))

    def compute_trace(self, polynomial: Polynomial) -> Form:
        size = polynomial.shape[0]
        if size != polynomial.shape[1]:
            raise RuleNotApplicable("a trace needs a square matrix")
        total = create_constant(0)
        for word, coefficient in polynomial.terms.items():
            junction = next((index for index, letter in enumerate(word) if self.letters[letter].is_row), 0)
            total += coefficient * (
                self._intern_trace(word[junction:] + word[:junction]) if word else self.size_forms[size]
            )
        return total

    def iterate_trace_variants(self, word: Word) -> Iterable[Word]:
        """Yield the rotations of `word` and of its transpose. A word of shape (1, 1) is not rotated."""
        for variant in (word, self.transpose_word(word)):
            for index in range(1 if self.letters[word[0]].is_row else len(word)):
                yield variant[index:] + variant[:index]

    def _intern_trace(self, word: Word) -> Form:
        word = min(self.iterate_trace_variants(word))
        if word in self.inner_products:
            return self.inner_products[word]
        if (index := self._atom_indices.get(word)) is not None:
            return create_generator(index)
        source = self.get_word_source(word)
        source = source if self.letters[word[0]].is_row else node(ops.TRACE, source)
        return self.intern_atom(word, Atom(self.create_placeholder(), source, self.get_keys(word), trace_of=word))
