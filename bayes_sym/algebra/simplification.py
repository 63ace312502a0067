"""The display simplifier, which writes an expression in textbook form. The kernel must verify its result."""

from __future__ import annotations

from collections.abc import Iterable
from copy import copy
from fractions import Fraction
from functools import lru_cache
from itertools import combinations_with_replacement
from math import comb, factorial, gcd, lcm
from operator import eq, ge, gt, le, lt, ne

from bayes_sym.algebra.inequalities import INEQUALITIES, orient_inequality
from bayes_sym.algebra.terms import (
    HALF,
    Powers,
    Terms,
    collect_terms,
    join_product,
    join_sum,
    scale_sum,
    split_power,
    split_product,
    split_sum,
)
from bayes_sym.core import ops
from bayes_sym.core.expr import ONE, PI, ZERO, E, Expr, call, get_rational_value, mul, number

_MAX_EVALUATED_FACTORIAL = 20  # a larger factorial is left unevaluated
_COMPARISON_FUNCTIONS = {ops.EQ: eq, ops.NE: ne, ops.LT: lt, ops.LE: le, ops.GT: gt, ops.GE: ge}


def simplify_for_display(expr: Expr, assumptions: Iterable[Expr] = ()) -> Expr:
    """Return `expr` with constants folded, and like terms and factors combined and sorted. Products are not expanded.

    `assumptions` select between equal forms: `1 - theta` where theta < 1, and `n!` where n is an integer.
    """
    return _simplify_cached(_get_simplifier(tuple(assumptions)), expr)


@lru_cache(maxsize=64)
def _get_simplifier(assumptions: tuple[Expr, ...]) -> _Simplifier:
    return _Simplifier(assumptions)


@lru_cache(maxsize=8192)
def _simplify_cached(simplifier: _Simplifier, expr: Expr) -> Expr:
    """Memoize `simplifier` on `expr`, because the steps of a derivation share most subexpressions."""
    return simplifier.simplify_node(expr)


class _Simplifier:
    def __init__(self, assumptions: Iterable[Expr]) -> None:
        bodies = [assumption.args[0] if assumption.op is ops.FORALL else assumption for assumption in assumptions]
        self.integers = {assumption.args[0] for assumption in bodies if assumption.op is ops.INTEGER} | {ONE}
        self.inequalities = [assumption for assumption in bodies if assumption.op in INEQUALITIES]
        self.positives: set[Expr] | None = None

    def simplify_node(self, expr: Expr) -> Expr:
        if not expr.args:
            return number(Fraction(expr.p, expr.q)) if expr.op is ops.NUMBER else expr
        expr = expr.with_args([_simplify_cached(self, arg) for arg in expr.args])
        if expr.op is ops.ADD:
            return collect_terms(expr)
        if expr.op is ops.CALL:
            expr = self._simplify_call(expr)
        if expr.op in (ops.MUL, ops.DIV, ops.NEG, ops.POW) or split_power(expr)[0] != expr:
            return self._simplify_product(expr)
        return expr

    def _simplify_product(self, expr: Expr) -> Expr:
        coefficient, powers = split_product(expr)
        if E in powers:
            coefficient, powers = _extract_logarithms(coefficient, powers)
        if len(powers) == 1 and coefficient.denominator == 1:
            [(base, exponent)] = powers.items()
            if base.op is ops.ADD and exponent == ONE and _should_distribute(coefficient, base):
                return scale_sum(base, coefficient)
        coefficient, powers = self._normalize_signs(*_cancel_numbers(coefficient, powers))
        if any(_is_call(base, "gamma") or _is_call(base, "factorial") for base in powers):
            self._assume_integer_factorials(powers)._merge_gammas(powers)
        return join_product(coefficient, _merge_roots(powers))

    def _normalize_signs(self, coefficient: Fraction, powers: Powers) -> tuple[Fraction, Powers]:
        """Negate each sum among `powers` whose opposite is preferred, or that can absorb a negative `coefficient`."""
        sums = [base for base in powers if base.op is ops.ADD and _get_integer(powers[base]) is not None]
        if not sums:
            return coefficient, powers
        preference = {base: self._score_sign(base) for base in sums}
        denominators = (
            base for base in sums if powers[base].op is ops.NEG and base.args[0] == ONE and not preference[base]
        )
        preference |= dict.fromkeys(denominators, 2)  # 1 - theta keeps its sign in a denominator
        flipped = {base for base in sums if preference[base] < 0}
        odd = [base for base in sums if (_get_integer(powers[base]) or 0) % 2]
        if (coefficient < 0) != (len(flipped.intersection(odd)) % 2 == 1):
            neutral = [base for base in odd if abs(preference[base]) <= 1]
            flipped ^= set(sorted(neutral, key=lambda base: (abs(preference[base]), powers[base].op is ops.NEG))[:1])
        if not flipped:
            return coefficient, powers
        sign = (-1) ** len(flipped.intersection(odd))
        factors = [
            (scale_sum(base, Fraction(-1)) if base in flipped else base) ** power for base, power in powers.items()
        ]
        return split_product(mul(number(coefficient * sign), *factors))

    def _score_sign(self, summation: Expr) -> float:
        """Return a positive score to keep the sign of `summation`, and a negative one to negate it.

        A magnitude above 1 outweighs the cost of a leading minus sign.
        """
        if self.positives is None:
            sides = map(orient_inequality, self.inequalities)
            self.positives = {
                collect_terms(simplify_for_display(high) - simplify_for_display(low)) for low, high, _ in sides
            }
        if summation in self.positives:
            return 2
        if self.positives and scale_sum(summation, Fraction(-1)) in self.positives:
            return -2
        signs = [-1 if term.op is ops.NEG else 1 for term in summation.args]
        if len(set(signs)) == 1:
            return 2 * signs[0]
        symbolic = [sign for sign, term in zip(signs, summation.args, strict=True) if get_rational_value(term) is None]
        return sum(symbolic) / len(signs) if len(signs) > 2 else 0

    def _assume_integer_factorials(self, powers: Powers) -> _Simplifier:
        """Return a copy that treats the terms inside the factorials of `powers` as integers."""
        extended = copy(self)
        extended.integers = self.integers.union(*(split_sum(b.args[0]) for b in powers if _is_call(b, "factorial")))
        return extended

    def _merge_gammas(self, powers: Powers) -> None:
        """Rewrite `powers` in place: a Γ(a) as Γ(a + 1), and ratios of Γ as B(a, b) or a binomial coefficient."""
        gammas: dict[Expr, int] = {}
        for base in [base for base in powers if base.op is ops.CALL and _get_integer(powers[base]) is not None]:
            if base.name in ("gamma", "factorial"):
                argument = base.args[0] if base.name == "gamma" else collect_terms(base.args[0] + 1)
                gammas[argument] = gammas.get(argument, 0) + (_get_integer(powers.pop(base)) or 0)
        _apply_gamma_recurrence(gammas, powers)
        for a, b in combinations_with_replacement(list(gammas) if len(gammas) < 12 else [], 2):
            sign = 1 if gammas[a] > 0 else -1
            for total, merged in self._list_gamma_ratios(a, b):
                if min(sign * gammas[a] - (a == b), sign * gammas[b], -sign * gammas.get(total, 0)) > 0:
                    for argument, change in ((a, -sign), (b, -sign), (total, sign)):
                        gammas[argument] += change
                    base, exponent = split_power(merged)
                    _multiply_by_power(powers, base, sign * (_get_integer(exponent) or 0))
        for argument, count in gammas.items():
            _multiply_by_power(powers, self._build_gamma(argument), count)

    def _list_gamma_ratios(self, a: Expr, b: Expr) -> list[tuple[Expr, Expr]]:
        """Return each (c, form) for which Γ(a) Γ(b)/Γ(c) equals the named function `form`."""
        a, b = sorted((a, b), key=lambda part: (sum(c < 0 for m, c in split_sum(part).items() if m != ONE), part))
        forms = [(collect_terms(a + b), call("beta", a, b))]
        if self._is_factorial(a) and self._is_factorial(b):
            forms.append(
                (collect_terms(a + b - 1), call("binomial", collect_terms(a + b - 2), collect_terms(a - 1)) ** -1)
            )
        return forms

    def _is_factorial(self, argument: Expr) -> bool:
        terms = split_sum(argument)
        is_integer = all(monomial in self.integers and c.denominator == 1 for monomial, c in terms.items())
        return is_integer and terms.get(ONE, 0) >= 1

    def _build_gamma(self, argument: Expr) -> Expr:
        return (
            call("factorial", collect_terms(argument - 1)) if self._is_factorial(argument) else call("gamma", argument)
        )

    def _simplify_call(self, expr: Expr) -> Expr:
        name, first = expr.name, expr.args[0]
        if name == "indicator" and first.op in _COMPARISON_FUNCTIONS:
            left, right = map(get_rational_value, first.args)
            return expr if left is None or right is None else number(int(_COMPARISON_FUNCTIONS[first.op](left, right)))
        if name == "log" and len(expr.args) == 1 and split_power(first)[0] == E:
            return split_power(first)[1]
        values = [value for value in map(get_rational_value, expr.args) if value is not None]
        if len(values) == len(expr.args) and (value := _evaluate_special_value(name, values)):
            return value
        if name == "beta" and ONE in expr.args:
            return self._simplify_product(1 / mul(*expr.args))
        if name == "gamma":
            return self._build_gamma(first)
        return first if name in ("min", "max") and len(set(expr.args)) == 1 else expr


def _evaluate_special_value(name: str, values: list[Fraction]) -> Expr | None:
    first = values[0]
    if name in ("abs", "min", "max"):
        return number(abs(first) if name == "abs" else min(values) if name == "min" else max(values))
    if (name, first) in (("log", 1), ("erf", 0), ("sin", 0), ("atan", 0)):
        return ZERO
    if name == "gamma" and first == Fraction(1, 2):
        return call("sqrt", PI)
    if name == "beta" and values == [Fraction(1, 2)] * 2:
        return PI
    if not all(value.denominator == 1 and 0 <= value <= 3 * _MAX_EVALUATED_FACTORIAL for value in values):
        return None
    a, b = int(first), int(values[-1])
    if name == "binomial":
        return number(comb(a, b))
    if name == "beta" and min(a, b) > 0 and a + b <= _MAX_EVALUATED_FACTORIAL:
        return number(Fraction(factorial(a - 1) * factorial(b - 1), factorial(a + b - 1)))
    if name in ("factorial", "gamma") and 0 <= (count := a - (name == "gamma")) <= _MAX_EVALUATED_FACTORIAL:
        return number(factorial(count))
    return None


def _is_call(expr: Expr, name: str) -> bool:
    return expr.op is ops.CALL and expr.name == name


def _get_integer(expr: Expr) -> int | None:
    value = get_rational_value(expr)
    return int(value) if value is not None and value.denominator == 1 else None


def _should_distribute(coefficient: Fraction, summation: Expr) -> bool:
    """Return whether to distribute `coefficient` over `summation`: it is ±1, or the sum has fractional coefficients."""
    return abs(coefficient) == 1 or any(c.denominator > 1 for c in split_sum(summation).values())


def _cancel_numbers(coefficient: Fraction, powers: Powers) -> tuple[Fraction, Powers]:
    """Cancel `coefficient` against the content of `powers`: (2a - 2b)/2 is a - b, and sqrt(2)/2 is 1/sqrt(2)."""
    result: Powers = {}
    for base, exponent in powers.items():
        if base.op is ops.NUMBER and exponent == HALF and coefficient.denominator % base.p == 0 and len(powers) > 1:
            coefficient, exponent = coefficient * base.p, -HALF
        elif base.op is ops.ADD and (power := _get_integer(exponent)) in (1, -1):
            parts = split_sum(base).values()
            content = Fraction(gcd(*(c.numerator for c in parts)), lcm(*(c.denominator for c in parts)))
            rescaled = coefficient * content**power if content else coefficient
            is_smaller = (
                abs(rescaled.numerator) * rescaled.denominator < abs(coefficient.numerator) * coefficient.denominator
            )
            if is_smaller and scale_sum(base, 1 / content) not in {*powers, *result}:
                coefficient, base = rescaled, scale_sum(base, 1 / content)
        result[base] = exponent
    return coefficient, result


def _multiply_by_power(powers: Powers, base: Expr, count: int) -> None:
    exponent = collect_terms(powers.pop(base, ZERO) + count)
    if exponent != ZERO:
        powers[base] = exponent


def _apply_gamma_recurrence(gammas: dict[Expr, int], powers: Powers) -> None:
    for argument in list(gammas):
        while abs(count := gammas[argument]) == 1 and get_rational_value(argument) is None:
            lower = collect_terms(argument - 1)
            if (_get_integer(powers.get(argument, ZERO)) or 0) * count > 0:
                factor, shifted, change = argument, collect_terms(argument + 1), -count
            elif (_get_integer(powers.get(lower, ZERO)) or 0) * count < 0:
                factor, shifted, change = lower, lower, count
            else:
                break
            _multiply_by_power(powers, factor, change)
            gammas[argument], gammas[shifted] = 0, gammas.get(shifted, 0) + count
            argument = shifted


def _extract_logarithms(coefficient: Fraction, powers: Powers) -> tuple[Fraction, Powers]:
    """Rewrite the factor exp(a log(b) + c) of `powers` as b^a exp(c)."""
    remaining: Terms = {}
    factors = []
    for monomial, scale in split_sum(powers[E]).items():
        inner = split_product(monomial)[1]
        logs = [base for base in inner if _is_call(base, "log")]
        if len(logs) == 1 and len(logs[0].args) == 1 and inner.pop(logs[0]) == ONE:
            factors.append(logs[0].args[0] ** join_product(scale, inner))
        else:
            remaining[monomial] = scale
    if not factors:
        return coefficient, powers
    return split_product(mul(join_product(coefficient, powers | {E: join_sum(remaining)}), *factors))


def _merge_roots(powers: Powers) -> Powers:
    """Combine radicals and constant bases with equal exponents: sqrt(2) sqrt(v) is sqrt(2 v)."""
    groups: dict[Expr, list[Expr]] = {}
    merged: Powers = {}
    for base, exponent in powers.items():
        constant = base == PI or (get_rational_value(base) or 0) > 0
        if base != E and (exponent in (HALF, -HALF) or (constant and get_rational_value(exponent) is None)):
            groups.setdefault(exponent, []).append(base)
        else:
            merged[base] = exponent
    for exponent, bases in groups.items():
        base = bases[0] if len(bases) == 1 else join_product(*split_product(mul(*bases)))
        merged[base] = collect_terms(merged[base] + exponent) if base in merged else exponent
    return merged
