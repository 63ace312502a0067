"""Convert between the coefficients of the matrix algebra and scalar expressions."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from fractions import Fraction

from bayes_sym.core import ops
from bayes_sym.core.expr import ONE, ZERO, Expr, add, mul, node, number
from bayes_sym.core.matrices import multiply_matrices
from bayes_sym.kernel.normal_form.forms import Form
from bayes_sym.kernel.normal_form.polynomials import Poly
from bayes_sym.kernel.theories.matrices.algebra import (
    Algebra,
    Atom,
    Polynomial,
    create_constant,
    create_generator,
    get_form_key,
)


def iterate_monomials(poly: Poly) -> Iterator[tuple[Fraction, list[tuple[int, int]]]]:
    """Yield the coefficient of each term of `poly`, and its generators with their exponents."""
    generators = Form(poly).generators
    for exponents, coefficient in poly.terms():
        powers = [(generator, int(exponents[generator])) for generator in generators if exponents[generator]]
        yield Fraction(int(coefficient.p), int(coefficient.q)), powers


def _convert_form(form: Form, convert_atom: Callable[[int], Expr]) -> Expr:
    def convert_poly(poly: Poly) -> Expr:
        terms = []
        for coefficient, powers in iterate_monomials(poly):
            term = mul(number(abs(coefficient)), *(convert_atom(generator) ** power for generator, power in powers))
            terms.append(term if coefficient > 0 else -term)
        return add(*terms)

    form.cancel_factors()
    return convert_poly(form.num) / (ONE if form.den is None else convert_poly(form.den))


def to_scalar_expr(algebra: Algebra, form: Form) -> Expr:
    """Return `form` for the scalar kernel, with a placeholder symbol for each atom that involves matrices."""

    def convert_atom(generator: int) -> Expr:
        atom = algebra.atoms[generator]
        return (
            atom.expr.with_args(to_scalar_expr(algebra, part) for part in atom.arguments)
            if atom.arguments
            else atom.expr
        )

    return _convert_form(form, convert_atom)


def to_source_expr(algebra: Algebra, value: Form | Polynomial) -> Expr:
    """Return `value` in the notation of the claim."""
    if isinstance(value, Form):
        return _convert_form(value, lambda generator: algebra.atoms[generator].source)
    terms = []
    for word, form in sorted(value.terms.items(), key=lambda term: (len(term[0]), term[0])):
        coefficient = to_source_expr(algebra, form)
        is_negative = coefficient.op is ops.NEG
        factors = [-coefficient if is_negative else coefficient, *(algebra.letters[letter].source for letter in word)]
        factors += [] if word or value.is_scalar else [node(ops.IDENTITY, value.shape[0])]
        term = multiply_matrices(*(factors[1:] if factors[0] == ONE and factors[1:] else factors))
        terms.append(-term if is_negative else term)
    return add(*terms) if terms or value.is_scalar else node(ops.FILLED, ZERO, *value.shape)


def apply_function(algebra: Algebra, template: Expr, *arguments: Form) -> Form:
    """Return the atom for the operator of `template` at `arguments`. The caller checks its domain."""
    identity = template.op, template.name, *map(get_form_key, arguments)
    source = template.with_args(to_source_expr(algebra, argument) for argument in arguments)
    return algebra.intern_atom(identity, Atom(template, source, algebra.get_keys(*arguments), arguments))


def raise_to_size(algebra: Algebra, base: Form, size: Expr) -> Form:
    exponent = algebra.size_forms[size]
    if base.as_constant() == 1 or (exponent.as_integer() or 0) in range(1, 100):
        return base ** (exponent.as_integer() or 1)
    return apply_function(algebra, node(ops.POW, 1, 1), base, exponent)


def split_monomials(form: Form, is_selected: Callable[[int], bool]) -> list[tuple[list[int], Form]]:
    """Collect the numerator of `form` by its products of selected generators, each repeated by its exponent.

    The denominator goes with the coefficients, whether or not it has a selected generator.
    """
    groups: list[tuple[list[int], Form]] = [([], Form(form.cancel_factors().num))]
    for generator in filter(is_selected, form.numerator_generators):
        groups = [
            (generators + [generator] * power, coefficient)
            for generators, part in groups
            for power, coefficient in enumerate(part.get_coefficients(generator))
            if len(coefficient.num)
        ]
    return [
        (generators, part if form.den is None else part / Form(form.den))
        for generators, part in groups
        if len(part.num)
    ]


def multiply_generators(generators: list[int]) -> Form:
    product = create_constant(1)
    for generator in generators:
        product *= create_generator(generator)
    return product
