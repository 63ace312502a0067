"""Rational functions over the rationals, whose generators stand for atoms (see `atoms`)."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence

from flint import fmpq

from bayes_sym.kernel.normal_form.polynomials import (
    MAX_TERMS,
    Poly,
    check_size,
    exponentiate_polynomial,
    factor_polynomial,
    get_generators,
    multiply_polynomials,
)
from bayes_sym.runtime.timeouts import checkpoint


class Form:
    """The rational function `num / den`; `den is None` means 1.

    In the scope that created a form, its atoms are defined and `den` is nonzero.
    """

    __slots__ = ("_generators", "_is_reduced", "den", "num")

    def __init__(self, num: Poly, den: Poly | None = None, generators: list[int] | None = None) -> None:
        self._generators = generators
        if den is None:
            self.num, self.den = num, None
        elif den.is_constant() or num.is_zero():
            self.num, self.den = num / den.leading_coefficient(), None
        else:
            self.num, self.den, self._is_reduced = num, den, False
            if len(num) + len(den) > 24:
                self.cancel_factors()

    def cancel_factors(self) -> Form:
        """Reduce to lowest terms in place and return `self`.

        This is deferred because a gcd costs about ten multiplications.
        """
        if self.den is not None and not self._is_reduced:
            num, den = self.num, self.den
            check_size(len(num) + len(den), MAX_TERMS)
            if not (common := num.gcd(den)).is_one():
                num, den = num / common, den / common
            if (leading := den.leading_coefficient()) != 1:
                num, den = num / leading, den / leading
            self.num, self.den = num, None if den.is_one() else den
            self._is_reduced = True
        return self

    @property
    def generators(self) -> list[int]:
        if self._generators is None:
            if self.den is None or self.cancel_factors().den is None:
                self._generators = get_generators(self.num)
            else:
                self._generators = sorted({*get_generators(self.num), *get_generators(self.den)})
        return self._generators

    @property
    def numerator_generators(self) -> list[int]:
        """The generators of `num`, without cancelling common factors first."""
        return self.generators if self.den is None else get_generators(self.num)

    def as_constant(self) -> fmpq | None:
        """Return the value if the form is a rational constant, otherwise `None`."""
        num, den = self.num, self.den
        if den is None:
            return num.leading_coefficient() if num.is_constant() else None
        ratio = num.leading_coefficient() / den.leading_coefficient()
        return ratio if len(num) == len(den) and num == den * ratio else None

    def as_integer(self) -> int | None:
        """Return the value if the form is an integer constant, otherwise `None`."""
        value = self.as_constant()
        return int(value.p) if value is not None and value.q == 1 else None

    def is_identical(self, other: Form) -> bool:
        """Return whether both forms are the same rational function, ignoring relations between atoms."""
        if self.den is None and other.den is None:
            return self.num == other.num
        return multiply_polynomials(self.num, other.den) == multiply_polynomials(other.num, self.den)

    def __add__(self, other: Form | int | fmpq) -> Form:
        if not isinstance(other, Form):
            return Form(self.num + (other if self.den is None else self.den * other), self.den, self._generators)
        if not len(self.num):
            return other
        if not len(other.num):
            return self
        if self.den is other.den:
            return Form(self.num + other.num, self.den)
        left, right, den = self._to_common_denominator(other)
        return Form(left + right, den)

    def _to_common_denominator(self, other: Form) -> tuple[Poly, Poly, Poly | None]:
        """Return the numerators of this form and of `other` over one denominator, and that denominator."""
        den, other_den = self.den, other.den
        if other_den is None:
            return self.num, multiply_polynomials(other.num, den), den
        if den is None:
            return multiply_polynomials(self.num, other_den), other.num, other_den
        if den == other_den:
            return self.num, other.num, den
        numerators = multiply_polynomials(self.num, other_den), multiply_polynomials(other.num, den)
        return *numerators, multiply_polynomials(den, other_den)

    __radd__ = __add__

    def __neg__(self) -> Form:
        return Form(-self.num, self.den, self._generators)

    def __sub__(self, other: Form | int | fmpq) -> Form:
        if not isinstance(other, Form) or not len(self.num):
            return self + -other
        if not len(other.num):
            return self
        if self.den is other.den:
            return Form(self.num - other.num, self.den)
        left, right, den = self._to_common_denominator(other)
        return Form(left - right, den)

    def __rsub__(self, other: int) -> Form:
        return -self + other

    def __mul__(self, other: Form | int | fmpq) -> Form:
        if not isinstance(other, Form):
            if type(other) is int and other == 1:
                return self
            return Form(self.num * other, self.den, self._generators if other else [])
        den, other_den = self.den, other.den
        if den is None and self.num.is_one():
            return other
        if other_den is None and other.num.is_one():
            return self
        numerator = multiply_polynomials(self.num, other.num)
        return Form(numerator, den if other_den is None else multiply_polynomials(den, other_den))

    __rmul__ = __mul__

    def invert(self) -> Form:
        """Return the reciprocal. The caller must have proved that the form is nonzero."""
        return Form(self.num**0) / self

    def __truediv__(self, other: Form | int | fmpq) -> Form:
        if not isinstance(other, Form):
            return Form(self.num / other, self.den, self._generators)
        if other.num.is_zero():
            raise ZeroDivisionError
        if other.den is None and other._generators == []:
            return self / other.num.leading_coefficient()
        if self.den is None and other.den is None:
            return Form(self.num, other.num)
        return Form(multiply_polynomials(self.num, other.den), multiply_polynomials(self.den, other.num))

    def __pow__(self, exponent: int) -> Form:
        if exponent < 0:
            return self.invert() ** -exponent
        if exponent == 1:
            return self
        denominator = None if self.den is None else exponentiate_polynomial(self.den, exponent)
        return Form(exponentiate_polynomial(self.num, exponent), denominator, self._generators if exponent else [])

    def differentiate(self, generator: int) -> Form:
        """Return the partial derivative in `generator`, treating all other generators as constants."""
        numerator = Form(self.num.derivative(generator), self.den)
        return numerator if self.den is None else numerator - self * Form(self.den.derivative(generator), self.den)

    def substitute(self, generator: int, value: Form) -> Form:
        """Return the form with `value` in place of `generator`."""
        if (
            (constant_value := value.as_constant()) is not None
            and self.den is None
            and constant_value.height_bits() < 200
        ):
            return Form(self.num.subs({generator: constant_value}))
        numerator = evaluate_polynomial(_get_polynomial_coefficients(self.num, generator), value)
        return (
            numerator
            if self.den is None
            else numerator / evaluate_polynomial(_get_polynomial_coefficients(self.den, generator), value)
        )

    def get_coefficients(self, generator: int) -> list[Form]:
        """Return the coefficients in `generator` by ascending degree. `generator` must not occur in the denominator."""
        return [Form(part.num, self.den) for part in _get_polynomial_coefficients(self.num, generator)]


def _get_polynomial_coefficients(poly: Poly, generator: int) -> list[Form]:
    ring = poly.context()
    if len(poly) > 30:  # one pass, where repeated division would take quadratic time
        rows: list[dict[tuple[int, ...], fmpq]] = [{} for _ in range(int(poly.degrees()[generator]) + 1)]
        for degrees, coefficient in poly.terms():
            rows[degrees[generator]][(*degrees[:generator], 0, *degrees[generator + 1 :])] = coefficient
        return [Form(ring.from_dict(row)) for row in rows]
    divisor, result = ring.gen(generator), []
    while True:
        poly, remainder = divmod(poly, divisor)
        result.append(Form(remainder))
        if poly.is_zero():
            return result


def group_by_monomial(poly: Poly, generators: Sequence[int]) -> Iterator[tuple[dict[int, int], Poly]]:
    """Yield each monomial of `poly` in `generators`, as a map of degrees, with its coefficient."""
    stack: list[tuple[int, dict[int, int], Poly]] = [] if poly.is_zero() else [(0, {}, poly)]
    while stack:
        depth, degrees, part = stack.pop()
        if depth == len(generators):
            yield degrees, part
        elif len(part) == 1:
            term_degrees = part.degrees()
            remaining = {
                generator: int(term_degrees[generator]) for generator in generators[depth:] if term_degrees[generator]
            }
            yield degrees | remaining, part.subs(dict.fromkeys(remaining, 1)) if remaining else part
        else:
            checkpoint()
            for degree, inner in enumerate(_get_polynomial_coefficients(part, generators[depth])):
                if len(inner.num):
                    stack.append((depth + 1, {**degrees, generators[depth]: degree} if degree else degrees, inner.num))


def evaluate_polynomial(coefficients: Sequence[Form], value: Form) -> Form:
    """Evaluate the polynomial with ascending `coefficients` at `value` by Horner's method."""
    total = coefficients[-1]
    for coefficient in coefficients[-2::-1]:
        total = total * value + coefficient
    return total


def shift_polynomial(coefficients: Sequence[Form], origin: Form, scale: Form | int = 1) -> list[Form]:
    """Return the coefficients in u of p(origin + scale·u), where p has the ascending `coefficients`."""
    transformed = list(coefficients)
    for start in () if origin.num.is_zero() else range(len(transformed) - 1):
        checkpoint()
        for index in range(len(transformed) - 2, start - 1, -1):
            transformed[index] = transformed[index] + origin * transformed[index + 1]
    return [part * scale**degree for degree, part in enumerate(transformed)]


def get_partial_fractions(
    form: Form, generator: int, poles: Iterable[tuple[Form, int]]
) -> Iterator[tuple[Form, Form, int]]:
    """Yield `(c, pole, order)` for each term c / (generator - pole)^order of `form`. The `poles` must be distinct."""
    variable = Form(form.num.context().gen(generator))
    for pole, order in poles:
        remainder = form * (variable - pole) ** order
        for step in range(order):
            yield remainder.cancel_factors().substitute(generator, pole), pole, order - step
            remainder = remainder.differentiate(generator) / (step + 1)


def multiply_forms(factors: Iterable[Form], start: Form) -> Form:
    for factor in factors:
        start = start * factor
    return start


def factor_form(form: Form) -> tuple[fmpq, list[tuple[Poly, int]]]:
    """Return the content and factors of `form`; denominator factors have negative multiplicities."""
    constant, factors = factor_polynomial(form.cancel_factors().num)
    if form.den is None:
        return constant, factors
    denominator_content, divisors = factor_polynomial(form.den)
    return constant / denominator_content, [*factors, *((divisor, -multiplicity) for divisor, multiplicity in divisors)]
