"""Operations on FLINT polynomials, with size limits."""

from __future__ import annotations

from itertools import compress, count
from math import comb, prod
from typing import Any

from flint import fmpq

from bayes_sym.runtime.timeouts import SizeLimitError, checkpoint

Poly = Any  # flint.fmpq_mpoly

# FLINT cannot be interrupted and aborts when memory runs out, so sizes are bounded before each call.
MAX_TERMS = 20_000
MAX_PRODUCTS = 1_000_000
MAX_DEGREE = 5_000
MAX_BITS = 100_000_000
MAX_FACTORED_DEGREE = 40
MAX_FACTORED_TERMS = 2_000


def check_size(size: int, limit: int) -> None:
    """Raise `SizeLimitError` if `size` exceeds `limit`."""
    if size > limit:
        raise SizeLimitError("a polynomial or number grows too large")


def _get_height_bits(poly: Poly) -> int:
    """Return the largest bit length among the coefficients of `poly`."""
    return max(map(fmpq.height_bits, poly.coeffs()), default=0)


def multiply_polynomials(left: Poly | None, right: Poly | None) -> Poly:
    """Return `left * right` within the size limits; `None` stands for 1."""
    if left is None or right is None:
        return right if left is None else left
    product_count = len(left) * len(right)
    if product_count > 400:
        checkpoint()
        check_size(product_count, MAX_PRODUCTS)
        check_size(min(product_count, MAX_TERMS) * (_get_height_bits(left) + _get_height_bits(right)), 10 * MAX_BITS)
    return left * right


def exponentiate_polynomial(poly: Poly, exponent: int) -> Poly:
    """Return `poly ** exponent`, or raise `SizeLimitError` if the result could exceed the size limits."""
    if poly.is_zero() or exponent == 0:
        return poly ** min(exponent, 1)
    check_size(exponent * poly.total_degree(), MAX_DEGREE)
    bits = exponent * (_get_height_bits(poly) + len(poly).bit_length() - 1)
    check_size(bits, MAX_BITS // 50)
    if exponent * len(poly) > 12:
        dense_term_count = prod(exponent * int(degree) + 1 for degree in poly.degrees())
        term_count = min(comb(len(poly) + exponent - 1, exponent), dense_term_count)
        check_size(term_count, MAX_TERMS)
        check_size(term_count * bits, MAX_BITS)
    return poly**exponent


class PolynomialKey:
    """A hashable wrapper of polynomials.

    FLINT polynomials have no hash, and converting one to a string leaks memory.
    """

    __slots__ = ("_hash", "_polys")

    def __init__(self, first: Poly, *others: Poly | None) -> None:
        self._polys = (first, *others)
        self._hash = hash((len(first), int(first.total_degree()), int(first.leading_coefficient().p)))

    def __hash__(self) -> int:
        return self._hash

    def __eq__(self, other: object) -> bool:
        return isinstance(other, PolynomialKey) and self._polys == other._polys


def get_generators(poly: Poly) -> list[int]:
    """Return the indices of the generators that occur in `poly`."""
    return [] if poly.total_degree() <= 0 else list(compress(count(), poly.degrees()))


def get_constant_term(poly: Poly) -> fmpq:
    if len(poly) == 1 and not poly.is_constant():
        return fmpq()
    return poly[(0,) * poly.context().nvars()]


def factor_polynomial(poly: Poly) -> tuple[fmpq, list[tuple[Poly, int]]]:
    """Return the content of `poly` and its factors with multiplicities.

    Factors above the size limits are not split further.
    """
    degree = poly.total_degree()
    if degree <= 0:
        return poly.leading_coefficient(), []
    if degree == 1 or len(poly) > MAX_FACTORED_TERMS:
        content = _get_content(poly)
        return content, [(poly / content, 1)]
    if len(poly) == 1:
        ring = poly.context()
        return poly.leading_coefficient(), [(ring.gen(i), int(d)) for i, d in enumerate(poly.degrees()) if d]
    if degree <= MAX_FACTORED_DEGREE:
        return poly.factor()
    constant, squarefree_factors = poly.factor_squarefree()
    factors = []
    for part, multiplicity in squarefree_factors:
        scale, pieces = factor_polynomial(part) if part.total_degree() <= MAX_FACTORED_DEGREE else (1, [(part, 1)])
        constant *= scale**multiplicity
        factors += [(piece, multiplicity * inner_multiplicity) for piece, inner_multiplicity in pieces]
    return constant, factors


def _get_content(poly: Poly) -> fmpq:
    """Return the divisor that makes `poly` primitive with a positive leading coefficient, as FLINT does."""
    leading, *others = poly.coeffs()
    content = abs(leading)
    for coefficient in others:
        content = content.gcd(coefficient)
    return content if leading > 0 else -content
