"""Operators that act linearly on traces: reading off a gradient, sums over data, and Gaussian moments.

A matrix M is handled as the scalar tr(M Dᵀ) for an arbitrary letter D, a direction.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from bayes_sym.core import ops
from bayes_sym.core.expr import ONE, Expr, node, symbol
from bayes_sym.core.matrices import SCALAR_SHAPE, Shape
from bayes_sym.core.substitution import create_fresh_symbol, substitute
from bayes_sym.kernel.errors import RuleNotApplicable
from bayes_sym.kernel.normal_form.forms import Form
from bayes_sym.kernel.theories.matrices.algebra import (
    Algebra,
    Atom,
    Polynomial,
    Word,
    add,
    create_constant,
    create_scalar,
    get_form_key,
    get_scalar,
    scale,
)
from bayes_sym.kernel.theories.matrices.conditions import BOUND_PREFIX, Conditions, Definiteness
from bayes_sym.kernel.theories.matrices.scalars import multiply_generators, split_monomials, to_source_expr

DIRECTION_PREFIX = BOUND_PREFIX + "d"
MAX_MOMENT_DEGREE = 8
_OUTPUT_KEY = DIRECTION_PREFIX + "output"


class Range(NamedTuple):
    """The range of a sum, which is not empty."""

    key: str  # of the index; sums over the same range share it
    bounds: tuple[Expr, Expr]
    term_count: Form


def intern_variable(algebra: Algebra, key: str, shape: Shape) -> int:
    """Return a letter for an arbitrary matrix of `shape`."""
    return algebra.intern_letter((key, shape), shape, frozenset((key,)), symbol(key))


def intern_ones(algebra: Algebra, size: Expr) -> int:
    letter = algebra.intern_letter(("ones", size), (size, ONE), frozenset(), node(ops.FILLED, ONE, size, ONE))
    algebra.inner_products[letter + 1, letter] = algebra.size_forms[size]
    return letter


def intern_unit_vector(algebra: Algebra, size: Expr, index: Form) -> int:
    """Return the letter for the column `index` of the identity."""
    source = Expr(ops.INDEX, (to_source_expr(algebra, index), size), BOUND_PREFIX + "unit")
    keys = algebra.get_keys(index) | {source.name}  # no condition that has it can be listed
    letter = algebra.intern_letter(("unit", size, get_form_key(index)), (size, ONE), keys, source)
    ones = intern_ones(algebra, size)
    for word in ((letter + 1, letter), (letter + 1, ones), (ones + 1, letter)):
        algebra.inner_products[word] = create_constant(1)
    return letter


def _split_traces(algebra: Algebra, form: Form, variable: int) -> list[tuple[list[Word], Form]]:
    """Collect `form` by its products of the traces that have the letter `variable`, on which nothing else depends."""
    letters = {variable, algebra.letters[variable].transpose}
    keys = algebra.letters[variable].keys
    groups = split_monomials(form, lambda generator: not letters.isdisjoint(algebra.atoms[generator].trace_of))
    result = [([algebra.atoms[generator].trace_of for generator in generators], rest) for generators, rest in groups]
    for words, rest in result:
        others = tuple(letter for word in words for letter in word if letter not in letters)
        if keys & algebra.get_keys(rest, others):
            raise RuleNotApplicable("the expression is not a polynomial in the variable")
    return result


def extract_gradient(algebra: Algebra, form: Form, direction: int) -> Polynomial:
    """Return the G with `form` = tr(Gᵀ D), for the letter D = `direction`."""
    shape, transpose = algebra.letters[direction].shape, algebra.letters[direction].transpose
    terms = [Polynomial(shape, {})]
    for words, coefficient in _split_traces(algebra, form, direction):
        if len(words) != 1 or words[0].count(direction) + words[0].count(transpose) != 1:
            raise RuleNotApplicable("a differential is not linear")
        word = words[0] if transpose in words[0] else algebra.transpose_word(words[0])
        index = word.index(transpose)
        terms.append(scale(algebra.create_monomial(word[index + 1 :] + word[:index], shape[0]), coefficient))
    return add(*terms)


def extract_jacobian(algebra: Algebra, column: Polynomial, direction: int) -> Polynomial:
    """Return the J with `column` = J d, for the vector letter d = `direction`."""
    shape = column.shape[0], algebra.letters[direction].shape[0]
    terms = [Polynomial(shape, {})]
    for word, coefficient in column.terms.items():
        if word[-1] == direction and algebra.letters[direction].keys.isdisjoint(
            algebra.get_keys(word[:-1], coefficient)
        ):
            terms.append(scale(algebra.create_monomial(word[:-1], shape[0]), coefficient))
        elif algebra.letters[direction].keys.isdisjoint(algebra.get_keys(word)):
            row = algebra.transpose(extract_gradient(algebra, coefficient, direction))
            terms.append(algebra.enclose(word, row, ()))
        else:
            raise RuleNotApplicable("a differential is not linear")
    return add(*terms)


def map_entries(algebra: Algebra, matrix: Polynomial, operator: Callable[[Form], Form]) -> Polynomial:
    """Apply the linear `operator` on scalars to each entry of `matrix`."""
    if matrix.is_scalar:
        return create_scalar(operator(get_scalar(matrix)))
    output = intern_variable(algebra, _OUTPUT_KEY, matrix.shape)
    pairing = algebra.compute_trace(algebra.enclose((output + 1,), matrix, ()))
    return extract_gradient(algebra, operator(pairing), output)


def compute_moment(algebra: Algebra, form: Form, noise: int, covariance: Polynomial, max_degree: int) -> Form:
    """Return the mean of `form` when the vector letter `noise` is N(0, `covariance`), by Isserlis' theorem."""
    total = create_constant(0)
    for words, coefficient in _split_traces(algebra, form, noise):
        degree = sum(word.count(noise) + word.count(noise + 1) for word in words)
        if degree > max_degree:
            raise RuleNotApplicable(f"a moment of degree {degree} is not known")
        if not words:
            total += coefficient
        elif degree % 2 == 0:
            first = words[0] if words[0][-1] == noise else algebra.transpose_word(words[0])
            pairings = create_constant(0)
            if first[0] == noise + 1:
                pairings += algebra.compute_trace(algebra.enclose(first[1:-1], covariance, ())) * _multiply_traces(
                    algebra, words[1:]
                )
            for index in range(1, len(words)):
                others = _multiply_traces(algebra, words[1:index] + words[index + 1 :])
                for second in (words[index], algebra.transpose_word(words[index])):
                    if second[0] == noise + 1:
                        pairings += get_scalar(algebra.enclose(first[:-1], covariance, second[1:])) * others
            total += coefficient * compute_moment(algebra, pairings, noise, covariance, max_degree)
    return total


def _multiply_traces(algebra: Algebra, words: list[Word]) -> Form:
    product = create_constant(1)
    for word in words:
        product *= algebra.compute_trace(algebra.create_monomial(word))
    return product


class Summation:
    """Sums over `index_range`. What does not depend on the index is taken out; the rest becomes a letter or an atom."""

    def __init__(self, conditions: Conditions, index_range: Range) -> None:
        self.algebra, self.conditions, self.range = conditions.algebra, conditions, index_range

    def compute_sum(self, form: Form) -> Form:
        algebra, key = self.algebra, self.range.key
        denominator = Form(form.cancel_factors().den) if form.den is not None else create_constant(1)
        inner_denominator = denominator if key in algebra.get_keys(denominator) else create_constant(1)
        total = create_constant(0)
        for generators, coefficient in split_monomials(
            form * inner_denominator, lambda g: key in algebra.atoms[g].keys
        ):
            traces = [generator for generator in generators if algebra.atoms[generator].trace_of]
            if len(traces) > 1 and not self._join_traces(traces):
                traces = [generator for generator in traces if _has_direction(algebra.atoms[generator].keys)]
            weight = multiply_generators(generators) / multiply_generators(traces) / inner_denominator
            if _has_direction(algebra.get_keys(weight)) or (traces and not self._join_traces(traces)):
                raise RuleNotApplicable("this sum is not supported")
            total += coefficient * (
                self._sum_trace(weight, self._join_traces(traces)) if traces else self._sum_scalar(weight)
            )
        return total

    def _is_dependent(self, letter: int) -> bool:
        return self.range.key in self.algebra.letters[letter].keys

    def _join_traces(self, generators: list[int]) -> Word:
        """Return one word for the product of the traces: (aᵀx_i)(bᵀy_i) is aᵀx_i y_iᵀb. It is empty on failure."""
        algebra = self.algebra
        words = [algebra.atoms[generator].trace_of for generator in generators]
        if len(words) == 1:
            return words[0]
        words = [word if self._is_dependent(word[-1]) else algebra.transpose_word(word) for word in words]
        are_linear = all(
            algebra.letters[word[0]].is_row and not any(map(self._is_dependent, word[:-1])) for word in words
        )
        return words[0] + algebra.transpose_word(words[1]) if len(words) == 2 and are_linear else ()

    def _build_source(self, body: Expr) -> Expr:
        """Return the sum of `body`. It also identifies the sum, whichever key its index has had."""
        index = create_fresh_symbol("i", body, *self.range.bounds)
        return node(ops.SUM, substitute(body, {self.range.key: index}), index, *self.range.bounds)

    def _get_outer_keys(self, *values: Form | Word) -> frozenset[str]:
        return self.algebra.get_keys(*values, self.range.term_count) - {self.range.key}

    def _sum_scalar(self, weight: Form) -> Form:
        algebra = self.algebra
        if self.range.key not in algebra.get_keys(weight):
            return weight * self.range.term_count
        atom = Atom(
            algebra.create_placeholder(),
            self._build_source(to_source_expr(algebra, weight)),
            self._get_outer_keys(weight),
        )
        return algebra.intern_atom(atom.source, atom)

    def _sum_trace(self, weight: Form, word: Word) -> Form:
        """Sum `weight` times the trace of `word`, by summing the shortest subword that has every dependent letter."""
        algebra, splits = self.algebra, []
        for variant in (word, algebra.transpose_word(word)):
            for start in (index for index, letter in enumerate(variant) if self._is_dependent(letter)):
                rotated = variant[start:] + variant[:start]
                length = max(index for index, letter in enumerate(rotated) if self._is_dependent(letter)) + 1
                span = rotated[:length]
                if algebra.get_word_shape(span) != SCALAR_SHAPE and not _has_direction(algebra.get_keys(span)):
                    splits.append((length, span, rotated[length:]))
        if not splits:
            raise RuleNotApplicable("this sum is not supported")
        _, span, rest = min(splits)
        return algebra.compute_trace(algebra.enclose((), self._sum_word(weight, span), rest))

    def _sum_word(self, weight: Form, span: Word) -> Polynomial:
        algebra, shape = self.algebra, self.algebra.get_word_shape(span)
        if weight.as_constant() == 1 and self.range.bounds == (ONE, shape[0]):
            index = algebra.intern_atom(symbol(self.range.key), create_index_atom(self.range.key))
            unit = algebra.find_letter(("unit", shape[0], get_form_key(index)))
            if unit is not None and span in ((unit,), (unit, unit + 1)):
                return algebra.create_monomial(() if span[1:] else (intern_ones(algebra, shape[0]),), shape[0])
        source = self._build_source(to_source_expr(algebra, Polynomial(shape, {span: weight})))
        identity, keys = (source, shape), self._get_outer_keys(weight, span)
        is_symmetric = span == algebra.transpose_word(span)
        letter = algebra.intern_letter(identity, shape, keys, source, is_symmetric=is_symmetric)
        if is_symmetric and (level := self.conditions.get_definiteness(Polynomial(shape, {span: weight}))):
            self.conditions.definite_letters[letter] = level
            self.conditions.injective_letters.update((letter,) if level is Definiteness.DEFINITE else ())
        return algebra.create_monomial((letter,))


def create_index_atom(key: str) -> Atom:
    return Atom(symbol(key.replace(BOUND_PREFIX, "bound.")), symbol(key), frozenset((key,)))


def _has_direction(keys: frozenset[str]) -> bool:
    return any(key.startswith(DIRECTION_PREFIX) for key in keys)
