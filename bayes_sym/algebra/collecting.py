"""Collect a sum by functions of some variables, with coefficients that are free of those variables."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from fractions import Fraction
from math import lcm

from bayes_sym.algebra.expansion import expand_terms
from bayes_sym.algebra.simplification import simplify_for_display
from bayes_sym.algebra.terms import collect_terms, join_product, split_product, split_sum
from bayes_sym.core import ops
from bayes_sym.core.expr import ONE, ZERO, Expr, add, get_rational_value, mul, number
from bayes_sym.core.traversal import get_free_symbols, get_nodes


def depends_on(expr: Expr, *variables: Expr) -> bool:
    """Return whether any of `variables` occurs free in `expr`."""
    return not get_free_symbols(expr).isdisjoint(variable.name for variable in variables)


def collect_coefficients(expr: Expr, variables: Sequence[Expr], *, expand_powers: bool = True) -> dict[Expr, Expr]:
    """Return {function of `variables`: coefficient} for the simplified sum `expr`. The constant term has the key 1.

    If `expand_powers` is false, a power such as (x - mu)^2 is not expanded.
    """
    summands: dict[Expr, list[Expr]] = {}
    terms = expand_terms(expr, lambda base, exponent: (expand_powers or exponent == 1) and depends_on(base, *variables))
    for monomial, scale in terms.items():
        dependent: list[Expr] = []
        constant = [join_product(scale, {})]
        for factor in _iterate_factors(monomial, variables):
            (dependent if depends_on(factor, *variables) else constant).append(factor)
        content, powers = split_product(mul(*dependent))
        summands.setdefault(join_product(Fraction(1), powers), []).append(mul(join_product(content, {}), *constant))
    coefficients = {function: collect_terms(add(*parts)) for function, parts in summands.items()}
    return {function: coefficient for function, coefficient in coefficients.items() if coefficient != ZERO}


def split_fraction(expr: Expr, variable: Expr) -> tuple[dict[Expr, Expr], Expr]:
    """Return the numerator of the simplified sum `expr`, as by `collect_coefficients`, and the common denominator."""
    terms = split_sum(expr)
    exponents: dict[Expr, Fraction] = {}
    for monomial in terms:
        for base, exponent in split_product(monomial)[1].items():
            if (power := get_rational_value(exponent) or Fraction(0)) < 0:
                exponents[base] = max(exponents.get(base, Fraction(0)), -power)
    multiple = lcm(*(coefficient.denominator for coefficient in terms.values()))
    denominator = join_product(Fraction(multiple), {base: number(power) for base, power in exponents.items()})
    numerator = simplify_for_display(
        add(*(number(coefficient) * monomial * denominator for monomial, coefficient in terms.items()))
    )
    return collect_coefficients(numerator, (variable,)), denominator


def combine_fractions(expr: Expr, variable: Expr) -> Expr:
    """Return the simplified sum `expr` as one fraction, with its numerator ordered by the powers of `variable`."""
    numerator, denominator = split_fraction(expr, variable)

    def get_sort_key(function: Expr) -> tuple[bool, int]:
        return numerator[function].op is ops.NEG, len(get_nodes(function)) - (function == ONE)

    terms = (_build_term(numerator[function], function) for function in sorted(numerator, key=get_sort_key))
    return add(*terms) / denominator


def _build_term(coefficient: Expr, function: Expr) -> Expr:
    """Return `coefficient * function`, with the sign factored out if that leaves no more minus signs."""
    negated = simplify_for_display(-coefficient)
    if function != ONE and _count_negations(negated) <= _count_negations(coefficient):
        return -(negated * function)
    return coefficient * function


def _count_negations(expr: Expr) -> int:
    return sum(part.op is ops.NEG for part in (expr, *expr.args))


def _iterate_factors(product: Expr, variables: Sequence[Expr]) -> Iterator[Expr]:
    """Yield the factors of `product`, splitting powers such as exp(theta - x) and (x/theta)^k."""
    scale, powers = split_product(product)
    yield join_product(scale, {})
    for base, exponent in powers.items():
        if base.op in (ops.MUL, ops.DIV) and depends_on(base, *variables):
            yield from (simplify_for_display(factor**exponent) for factor in _iterate_factors(base, variables))
        elif depends_on(exponent, *variables) and not depends_on(base, *variables):
            parts = collect_coefficients(exponent, variables)
            yield base ** parts.pop(ONE, ZERO)
            yield base ** collect_terms(add(*(coefficient * function for function, coefficient in parts.items())))
        else:
            yield base**exponent
