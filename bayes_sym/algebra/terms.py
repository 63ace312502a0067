"""Sums as {monomial: coefficient}, products as {base: exponent}, and their canonical display order.

Splitting inspects only the top of a tree, so subexpressions are merged only if they are structurally equal.
"""

from __future__ import annotations

from collections.abc import Iterable
from fractions import Fraction
from functools import lru_cache
from math import prod

from bayes_sym.core import ops
from bayes_sym.core.expr import ONE, PI, ZERO, E, Expr, add, call, get_rational_value, mul, number
from bayes_sym.runtime.timeouts import checkpoint

Terms = dict[Expr, Fraction]
Powers = dict[Expr, Expr]

_UNIT = Fraction(1)
HALF = number(Fraction(1, 2))
MAX_POWER_BITS = 400  # a larger power of a number is left unevaluated
_GREEK = """alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau upsilon
phi chi psi omega"""
_GREEK_ORDER = {name: position for position, name in enumerate(_GREEK.split(), 1)}


def split_sum(expr: Expr) -> Terms:
    terms: Terms = {}
    _gather_terms(expr, _UNIT, terms)
    return {monomial: coefficient for monomial, coefficient in terms.items() if coefficient}


def _gather_terms(expr: Expr, scale: Fraction, terms: Terms) -> None:
    if expr.op is ops.ADD:
        for term in expr.args:
            _gather_terms(term, scale, terms)
        return
    coefficient, monomial = _split_coefficient(expr)
    scaled_coefficient = _multiply_fractions((scale, coefficient))
    if monomial.op is ops.ADD:
        _gather_terms(monomial, scaled_coefficient, terms)
    else:
        terms[monomial] = terms[monomial] + scaled_coefficient if monomial in terms else scaled_coefficient


@lru_cache(maxsize=4096)
def _split_coefficient(expr: Expr) -> tuple[Fraction, Expr]:
    coefficient, powers = split_product(expr)
    return coefficient, join_product(Fraction(1), powers)


def split_product(expr: Expr) -> tuple[Fraction, Powers]:
    """Return the rational coefficient of `expr`, and its other factors. An exponential has the base e."""
    checkpoint()
    exponents: dict[Expr, list[Expr]] = {}
    coefficient = _gather_factors(expr, 1, exponents)
    powers: Powers = {}
    for base, parts in exponents.items():
        exponent = parts[0] if len(parts) == 1 else collect_terms(add(*parts))
        value = compute_exact_power(base, exponent)
        if value is not None:
            coefficient *= value
        elif exponent != ZERO:
            powers[base] = exponent
    return coefficient, powers


def _gather_factors(expr: Expr, power: int, exponents: dict[Expr, list[Expr]]) -> Fraction:
    op, args = expr.op, expr.args
    if op == ops.MUL:
        return _multiply_fractions(_gather_factors(factor, power, exponents) for factor in args)
    if op == ops.DIV:
        return _multiply_fractions(
            (_gather_factors(args[0], power, exponents), _gather_factors(args[1], -power, exponents))
        )
    if op == ops.NEG:
        return _gather_factors(args[0], power, exponents) * (-1 if power % 2 else 1)
    if op == ops.NUMBER and (value := compute_exact_power(expr, number(power))) is not None:
        return value
    base, exponent = split_power(expr)
    if base != expr and (integer := get_rational_value(exponent)) is not None and integer.denominator == 1:
        return _gather_factors(base, power * int(integer), exponents)
    exponents.setdefault(base, []).append(exponent if power == 1 else scale_sum(exponent, Fraction(power)))
    return _UNIT


def _multiply_fractions(values: Iterable[Fraction]) -> Fraction:
    """Return the product of `values`, skipping the shared constant 1 because Fraction multiplication is slow."""
    numbers = [value for value in values if value is not _UNIT]
    return prod(numbers[1:], start=numbers[0]) if numbers else _UNIT


def split_power(expr: Expr) -> tuple[Expr, Expr]:
    if expr.op is ops.POW:
        return expr.args[0], expr.args[1]
    if expr.op is ops.CALL and expr.name in ("exp", "sqrt"):
        return (E, expr.args[0]) if expr.name == "exp" else (expr.args[0], HALF)
    return expr, ONE


def compute_exact_power(base: Expr, exponent: Expr) -> Fraction | None:
    """Return `base ** exponent` if it is a rational of at most `MAX_POWER_BITS` bits, or else None."""
    value = get_rational_value(base)
    if value is None or value == 1:
        return value
    power = get_rational_value(exponent)
    if power is None or (value == 0 and power < 0):
        return None
    bits = max(value.numerator.bit_length(), value.denominator.bit_length())
    if abs(power) != 1 and abs(power) * bits > MAX_POWER_BITS:
        return None
    if power.denominator == 1:
        return value ** int(power)
    if value < 0 or bits > 100 or power.denominator > 100:
        return None
    root = Fraction(*(round(part ** (1 / power.denominator)) for part in value.as_integer_ratio()))
    return root**power.numerator if root**power.denominator == value else None


@lru_cache(maxsize=4096)
def collect_terms(expr: Expr) -> Expr:
    """Return the sum `expr` with its like terms combined."""
    return join_sum(split_sum(expr))


def scale_sum(expr: Expr, scale: Fraction) -> Expr:
    if (value := get_rational_value(expr)) is not None:
        return number(value * scale)
    return join_sum({monomial: coefficient * scale for monomial, coefficient in split_sum(expr).items()})


def join_sum(terms: Terms) -> Expr:
    """Build a sum in descending degree, Latin before Greek and the constant last, with a positive term first."""
    order = sorted((monomial for monomial, coefficient in terms.items() if coefficient), key=_get_term_key)
    if len(order) == 2 and order[1] == ONE and terms[ONE] == 1 and order[0].op in (ops.CALL, ops.DIV):
        order.reverse()  # 1 + exp(-x)
    if first := next((monomial for monomial in order if terms[monomial] > 0), None):
        order.remove(first)
        order.insert(0, first)
    return add(*(_build_term(terms[monomial], monomial) for monomial in order))


def _build_term(coefficient: Fraction, monomial: Expr) -> Expr:
    if abs(coefficient) == 1:
        return monomial if coefficient > 0 else -monomial
    content, powers = split_product(monomial)
    return join_product(coefficient * content, powers)


def join_product(coefficient: Fraction, powers: Powers) -> Expr:
    """Build one fraction, with factors in the order: number, constants, symbols, sums, functions."""
    if not coefficient or not powers:
        return number(coefficient)
    numerator: list[tuple[Expr, Expr]] = []
    denominator: list[tuple[Expr, Expr]] = []
    for base in sorted(powers, key=_get_factor_key) if len(powers) > 1 else powers:
        exponent = powers[base]
        if base != E and _is_negated(exponent):
            denominator.append((base, scale_sum(exponent, Fraction(-1))))
        else:
            numerator.append((base, exponent))
    magnitude = _join_factors(abs(coefficient.numerator), numerator) / _join_factors(
        coefficient.denominator, denominator
    )
    return magnitude if coefficient > 0 else -magnitude


def _is_negated(expr: Expr) -> bool:
    return expr.op is ops.NEG or (expr.op is ops.ADD and all(term.op is ops.NEG for term in expr.args))


def _join_factors(integer: int, factors: list[tuple[Expr, Expr]]) -> Expr:
    return mul(number(integer), *(join_power(base, exponent) for base, exponent in factors))


def join_power(base: Expr, exponent: Expr) -> Expr:
    if base == E and exponent != ONE:
        return call("exp", exponent)
    return call("sqrt", base) if exponent == HALF else base**exponent


def _get_name_key(name: str) -> tuple[int, str]:
    return _GREEK_ORDER.get(name.partition("_")[0].lower(), 0), name.swapcase()


def _get_factor_key(base: Expr) -> tuple[object, ...]:
    if base == E:
        return (7,)
    if base == PI or get_rational_value(base) is not None:
        return 0, base == PI, base
    if base.op is ops.CALL and base.name == "binomial":
        return 1, base
    if base.op in (ops.SYMBOL, ops.INDEX, ops.MEAN):
        return 2, base.op is not ops.SYMBOL, _get_name_key(base.name), base
    if base.op is ops.ADD:
        return 4, len(base.args), [_get_term_key(-term if term.op is ops.NEG else term) for term in base.args], base
    if base.op is ops.CALL:
        return 6 if base.name == "log" else 5, base.name, [_get_factor_key(arg) for arg in base.args]
    return 8 if base.op in (ops.SUM, ops.PRODUCT, ops.INTEGRAL) else 3, base


@lru_cache(maxsize=4096)
def _get_term_key(monomial: Expr) -> tuple[object, ...]:
    powers = split_product(monomial)[1]
    if not powers:
        return (3,)
    base_ops = {base.op for base in powers}
    if base_ops <= {ops.SYMBOL, ops.INDEX, ops.MEAN}:
        rank = 0
    else:
        rank = 2 if base_ops <= {ops.SUM, ops.PRODUCT, ops.INTEGRAL} else 1
    degree = max(get_rational_value(exponent) or 1 for exponent in powers.values()) if rank == 0 else 1
    # Terms with the same functions sort together: x log(theta) + (n - x) log(1 - theta).
    keys = sorted(map(_get_factor_key, powers), reverse=rank == 1)
    return rank, -degree, keys, monomial
