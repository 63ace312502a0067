"""What is known of the signs, ranks and definiteness of values, and the side conditions of a proof."""

from __future__ import annotations

from collections.abc import Iterable
from enum import IntEnum
from functools import lru_cache
from math import prod
from typing import NamedTuple

from bayes_sym.core import ops
from bayes_sym.core.expr import ZERO, Expr, node
from bayes_sym.core.matrices import Property, declare_property
from bayes_sym.kernel.errors import RuleNotApplicable
from bayes_sym.kernel.goals.attempt import NO_TACTICS, Tactics
from bayes_sym.kernel.normal_form.forms import Form
from bayes_sym.kernel.normal_form.polynomials import factor_polynomial
from bayes_sym.kernel.proof import Proof, ProofFailure
from bayes_sym.kernel.prover import prove
from bayes_sym.kernel.theories.matrices.algebra import (
    Algebra,
    Polynomial,
    Word,
    are_equal,
    create_constant,
    create_generator,
    create_identity,
    get_form_key,
    get_scalar,
    is_zero,
    scale,
)
from bayes_sym.kernel.theories.matrices.scalars import to_scalar_expr, to_source_expr

BOUND_PREFIX = "#"  # of the key of a bound variable or a direction
_IMPLYING_OPS = {ops.GT: (ops.GT,), ops.GE: (ops.GE, ops.GT), ops.NE: (ops.NE, ops.GT, ops.LT)}


class Definiteness(IntEnum):
    UNKNOWN = 0
    SEMIDEFINITE = 1
    DEFINITE = 2


class Decomposition(NamedTuple):
    """`total` is the sum of `parts`, or `outer`ᵀ times its one part times `outer`, or the inverse of that part."""

    total: Polynomial
    parts: tuple[Polynomial, ...]
    outer: Polynomial | None = None
    factors: tuple[Form, ...] = ()  # scalars that multiply the whole


class Conditions:
    """The premises about scalars and matrices, with the side conditions that a proof adds to them."""

    def __init__(self, algebra: Algebra) -> None:
        self.algebra = algebra
        self.tactics = NO_TACTICS
        self.scalar_assumptions: list[Expr] = []
        self.signs: list[tuple[ops.Op, Form]] = []  # each form compared with 0
        self.obligations: list[tuple[ops.Op, Form]] = []  # signs that the right side needs, to be proved last
        self.listed: list[Expr] = []
        self.restricted_keys: set[str] = set()  # the names on which a side condition depends
        self.is_left_side = True  # so it may be assumed to be defined
        self.lemmas = {"matrix-algebra"}
        self.invertible: list[Polynomial] = []
        self.definite: list[tuple[Polynomial, Definiteness]] = []
        self.decompositions: list[Decomposition] = []
        self.injective_letters: set[int] = set()
        self.definite_letters: dict[int, Definiteness] = {}
        self.orthogonal_letters: set[int] = set()
        self._pending: set[int] = set()  # the atoms and decompositions that are being examined
        self._proved_signs: set[tuple[ops.Op, str]] = set()

    def prove_relation(self, op: ops.Op, form: Form, signs: Iterable[tuple[ops.Op, Form]] | None = None) -> bool:
        """Return whether the scalar kernel proves `form op 0` without a further condition."""
        algebra = self.algebra
        generators = set(self.collect_generators(form))
        premises = []
        for sign_op, sign_form in self.signs if signs is None else signs:
            if not generators.isdisjoint(self.collect_generators(sign_form)):
                premises.append((sign_op, sign_form))
        for generator in sorted(generators.union(*(self.collect_generators(part) for _, part in premises))):
            premises += self.get_atom_signs(generator)
        assumptions = [node(sign_op, to_scalar_expr(algebra, part), ZERO) for sign_op, part in premises]
        claim = node(op, to_scalar_expr(algebra, form), ZERO)
        result = _prove_scalar_claim(claim, tuple(dict.fromkeys(self.scalar_assumptions + assumptions)), self.tactics)
        if not isinstance(result, Proof) or result.conditions or result.is_partial:
            return False
        self.lemmas |= result.lemmas
        return True

    def collect_generators(self, form: Form) -> list[int]:
        """Return the generators of `form` and, recursively, of the arguments of its functions."""
        generators = list(form.generators)
        for generator in generators:
            for argument in self.algebra.atoms[generator].arguments:
                generators += [other for other in argument.generators if other not in generators]
        return generators

    def get_atom_signs(self, generator: int) -> list[tuple[ops.Op, Form]]:
        """Return what the definiteness of its matrix shows about a trace or a determinant."""
        atom, form = self.algebra.atoms[generator], create_generator(generator)
        level = Definiteness.UNKNOWN
        if atom.trace_of:
            level = max(map(self._get_word_definiteness, self.algebra.iterate_trace_variants(atom.trace_of)))
        elif atom.determinant_of and generator not in self._pending:
            if any(list(atom.determinant_of.terms) == [(letter,)] for letter in self.orthogonal_letters):
                return [(ops.EQ, form**2 - 1), (ops.NE, form)]
            self._pending.add(generator)
            level = self.get_definiteness(atom.determinant_of)
            is_invertible = self.is_invertible(atom.determinant_of)
            self._pending.remove(generator)
            if is_invertible and not level:
                return [(ops.NE, form)]
        return [(ops.GT if level is Definiteness.DEFINITE else ops.GE, form)] if level else []

    def has_sign(self, op: ops.Op, form: Form) -> bool:
        """Return whether `form op 0` is known, for the ops >, >= and !=."""
        if (value := form.as_constant()) is not None:
            return bool(value > 0 or (value < 0 if op is ops.NE else value == 0 and op is ops.GE))
        key = op, get_form_key(form)
        if key in self._proved_signs or self._has_evident_sign(op, form) or self.prove_relation(op, form):
            self._proved_signs.add(key)
        return key in self._proved_signs

    def _has_evident_sign(self, op: ops.Op, form: Form) -> bool:
        if any(known in _IMPLYING_OPS[op] and part.is_identical(form) for known, part in self.signs):
            return True
        polys = [form.num] if form.den is None else [form.num, form.den]
        if any(coefficient < 0 for poly in polys for coefficient in poly.coeffs()):
            return False
        atoms = [self.algebra.atoms[generator].expr for generator in form.generators]
        return all(node(ops.GT, atom, ZERO) in self.scalar_assumptions for atom in atoms)

    def list_condition(self, condition: Expr, keys: frozenset[str]) -> None:
        """Record that the proof holds only under `condition`, which depends on `keys`."""
        self.restricted_keys |= keys
        if not any(key.startswith(BOUND_PREFIX) for key in keys):
            self.listed.append(condition)
        elif not self.is_left_side:
            raise RuleNotApplicable("a side condition depends on a bound variable")

    def prove_integer(self, form: Form) -> bool:
        """Return whether `form` is a polynomial with integer coefficients in atoms that are assumed to be integers."""
        if form.cancel_factors().den is not None or any(value.q != 1 for value in form.num.coeffs()):
            return False
        return all(
            node(ops.INTEGER, self.algebra.atoms[index].expr) in self.scalar_assumptions for index in form.generators
        )

    def record_product(self, product: Polynomial, matrices: list[Polynomial], scalars: list[Polynomial]) -> None:
        """Record the `product` of `matrices` and `scalars` if it has the form Bᵀ A B."""
        algebra, half = self.algebra, len(matrices) // 2
        right = matrices[len(matrices) - half :]
        if product.shape[0] != product.shape[1]:
            return
        if all(
            are_equal(factor, algebra.transpose(mirror)) for factor, mirror in zip(matrices, right[::-1], strict=False)
        ):
            middle = matrices[half] if len(matrices) % 2 else create_identity(right[0].shape[0])
            outer = algebra.multiply(*right) if right else create_identity(product.shape[0])
            self.decompositions.append(Decomposition(product, (middle,), outer, tuple(map(get_scalar, scalars))))

    def require_nonzero(self, form: Form) -> None:
        """Prove each factor of `form` nonzero, or list that as a condition."""
        if is_zero(form):
            raise RuleNotApplicable("a denominator reduces to 0")
        if form.as_constant() is not None:
            return
        for poly, _ in factor_polynomial(form.cancel_factors().num)[1]:
            if not self.has_sign(ops.NE, factor := Form(poly)):
                self._assume_sign(ops.NE, factor)

    def require_sign(self, op: ops.Op, form: Form) -> None:
        """Demand `form op 0` for the domain of a function. On the left side it may be assumed."""
        if self.has_sign(op, form):
            return
        if form.as_constant() is not None:
            raise RuleNotApplicable("a function is applied outside its domain")
        if self.is_left_side:
            self._assume_sign(op, form)
        else:
            self.restricted_keys |= self.algebra.get_keys(form)
            self.obligations.append((op, form))

    def _assume_sign(self, op: ops.Op, form: Form) -> None:
        self.list_condition(node(op, to_source_expr(self.algebra, form), ZERO), self.algebra.get_keys(form))
        self.signs.append((op, form))

    def require_property(self, matrix: Polynomial, name: Property) -> None:
        """Prove the matrix invertible or positive definite, or list that as a condition."""
        is_definite = name is Property.POSITIVE_DEFINITE
        if matrix.is_scalar:
            return (
                self.require_sign(ops.GT, get_scalar(matrix))
                if is_definite
                else self.require_nonzero(get_scalar(matrix))
            )
        if self.get_definiteness(matrix) is Definiteness.DEFINITE or (not is_definite and self.is_invertible(matrix)):
            return None
        if not matrix.terms:
            raise RuleNotApplicable("the zero matrix is inverted")
        self.list_condition(declare_property(to_source_expr(self.algebra, matrix), name), self.algebra.get_keys(matrix))
        return self.assume_property(matrix, name)

    def assume_property(self, matrix: Polynomial, name: Property) -> None:
        algebra = self.algebra
        word = next(iter(matrix.terms)) if len(matrix.terms) == 1 else ()
        if matrix.is_scalar and name is not Property.SYMMETRIC and name is not Property.DIAGONAL:
            op = {Property.POSITIVE_DEFINITE: ops.GT, Property.POSITIVE_SEMIDEFINITE: ops.GE}.get(name, ops.NE)
            self.signs.append((op, get_scalar(matrix)))
        elif name in (Property.POSITIVE_DEFINITE, Property.POSITIVE_SEMIDEFINITE):
            level = Definiteness.DEFINITE if name is Property.POSITIVE_DEFINITE else Definiteness.SEMIDEFINITE
            self.definite.append((matrix, level))
            if len(word) == 1 and matrix.terms[word].as_constant() == 1:
                self.definite_letters[word[0]] = max(level, self.definite_letters.get(word[0], level))
        if name in (Property.POSITIVE_DEFINITE, Property.INVERTIBLE):
            self.invertible += [matrix, algebra.transpose(matrix)]
        if len(word) == 1 and name not in (Property.SYMMETRIC, Property.DIAGONAL, Property.POSITIVE_SEMIDEFINITE):
            self.injective_letters.update(word if name is not Property.FULL_ROW_RANK else ())
            self.injective_letters.update(algebra.transpose_word(word) if name is not Property.FULL_COLUMN_RANK else ())

    def is_invertible(self, matrix: Polynomial) -> bool:
        return self._is_injective(matrix) or self.get_definiteness(matrix) is Definiteness.DEFINITE

    def _is_multiple(self, matrix: Polynomial, known: Polynomial, op: ops.Op) -> bool:
        """Return whether `matrix` is c times `known`, with `c op 0`."""
        if not known.terms or matrix.terms.keys() != known.terms.keys():
            return False
        word = next(iter(known.terms))
        ratio = (matrix.terms[word] / known.terms[word]).cancel_factors()
        is_defined = ratio.den is None or self.has_sign(ops.NE, Form(ratio.den))
        return are_equal(matrix, scale(known, ratio)) and is_defined and self.has_sign(op, ratio)

    def _is_injective(self, matrix: Polynomial) -> bool:
        if any(self._is_multiple(matrix, known, ops.NE) for known in self.invertible):
            return True
        if len(matrix.terms) != 1:
            return False
        [(word, coefficient)] = matrix.terms.items()
        return self.injective_letters.issuperset(word) and self.has_sign(ops.NE, coefficient)

    def get_definiteness(self, matrix: Polynomial) -> Definiteness:
        """Return how far the square `matrix` is known to be symmetric and positive definite."""
        if matrix.is_scalar:
            return Definiteness(self.has_sign(ops.GE, get_scalar(matrix)) + self.has_sign(ops.GT, get_scalar(matrix)))
        levels = [level for known, level in self.definite if self._is_multiple(matrix, known, ops.GT)]
        levels.append(self._get_termwise_definiteness(matrix))
        for decomposition in self.decompositions if Definiteness.DEFINITE not in levels else ():
            if are_equal(decomposition.total, matrix):
                levels.append(self.get_decomposed_definiteness(decomposition))
        return Definiteness.DEFINITE if max(levels) and self._is_injective(matrix) else max(levels)

    def get_decomposed_definiteness(self, decomposition: Decomposition) -> Definiteness:
        if id(decomposition) in self._pending:
            return Definiteness.UNKNOWN
        self._pending.add(id(decomposition))
        levels = list(map(self.get_definiteness, decomposition.parts))
        factor = prod(decomposition.factors, start=create_constant(1))
        is_positive = all(levels) and self.has_sign(ops.GT, factor)
        self._pending.remove(id(decomposition))
        if not is_positive:
            return Definiteness.UNKNOWN
        if decomposition.outer is not None and not self._is_injective(decomposition.outer):
            return min(*levels, Definiteness.SEMIDEFINITE)
        return max(levels)

    def _get_termwise_definiteness(self, matrix: Polynomial) -> Definiteness:
        levels = {word: self._get_word_definiteness(word) for word in matrix.terms}
        if not all(levels.values()) or not all(self.has_sign(ops.GE, form) for form in matrix.terms.values()):
            return Definiteness.UNKNOWN
        definite_words = [word for word, level in levels.items() if level is Definiteness.DEFINITE]
        return Definiteness(1 + any(self.has_sign(ops.GT, matrix.terms[word]) for word in definite_words))

    def _get_word_definiteness(self, word: Word) -> Definiteness:
        half = len(word) // 2
        outer = word[len(word) - half :]
        if word[:half] != self.algebra.transpose_word(outer):
            return Definiteness.UNKNOWN
        level = Definiteness.DEFINITE
        if len(word) % 2:
            level = self.definite_letters.get(word[half], Definiteness.UNKNOWN)
            level = Definiteness.DEFINITE if level and word[half] in self.injective_letters else level
        return level if self.injective_letters.issuperset(outer) else min(level, Definiteness.SEMIDEFINITE)


@lru_cache(maxsize=512)  # the search and the check of a certificate need the same signs
def _prove_scalar_claim(claim: Expr, assumptions: tuple[Expr, ...], tactics: Tactics) -> Proof | ProofFailure:
    return prove(claim, assumptions, tactics=tactics)
