"""Formal expansion of products, logarithms and sums. Signs and convergence are left to the kernel."""

from __future__ import annotations

from collections.abc import Callable
from fractions import Fraction

from bayes_sym.algebra.simplification import simplify_for_display
from bayes_sym.algebra.terms import Terms, join_product, join_sum, split_product, split_sum
from bayes_sym.core import ops
from bayes_sym.core.expr import ONE, E, Expr, add, call, get_rational_value, mul, number
from bayes_sym.core.traversal import get_free_symbols
from bayes_sym.runtime.timeouts import SizeLimitError

MAX_TERM_COUNT = 2000


def expand_terms(expr: Expr, should_expand: Callable[[Expr, int], bool] = lambda summation, power: True) -> Terms:
    """Return the terms of the simplified `expr`. A positive integer power of a sum is expanded if `should_expand`."""
    total: Terms = {}
    for monomial, scale in split_sum(expr).items():
        powers = split_product(monomial)[1]
        expanded_sums = []
        for base, exponent in list(powers.items()):
            count = get_rational_value(exponent) or 0
            if base.op is ops.ADD and count > 0 and count.denominator == 1 and should_expand(base, int(count)):
                if count > MAX_TERM_COUNT:
                    raise SizeLimitError(f"more than {MAX_TERM_COUNT} terms")
                expanded_sums += [expand_terms(base, should_expand)] * int(count)
                del powers[base]
        terms = {join_product(Fraction(1), powers): scale}
        for summation in expanded_sums:
            terms = _multiply_terms(terms, summation)
        for term, coefficient in terms.items():
            total[term] = total.get(term, 0) + coefficient
    return {term: coefficient for term, coefficient in total.items() if coefficient}


def _multiply_terms(left: Terms, right: Terms) -> Terms:
    if len(left) * len(right) > MAX_TERM_COUNT:
        raise SizeLimitError(f"more than {MAX_TERM_COUNT} terms")
    return split_sum(add(*(mul(number(c * d), a, b) for a, c in left.items() for b, d in right.items())))


def expand_log(expr: Expr) -> Expr:
    """Rewrite the logarithm of each product, quotient and power in `expr` as a sum, assuming positive factors."""
    return simplify_for_display(_expand_logs(simplify_for_display(expr)))


def _expand_logs(expr: Expr) -> Expr:
    if not expr.args:
        return expr
    expr = expr.with_args(map(_expand_logs, expr.args))
    if expr.op is not ops.CALL or expr.name != "log":
        return expr
    return _split_logarithm(expr.args[0]) / (call("log", expr.args[1]) if len(expr.args) == 2 else ONE)


def _split_logarithm(expr: Expr) -> Expr:
    """Return the logarithm of the product `expr` as an unsimplified sum."""
    if expr.op is ops.PRODUCT:
        return Expr(ops.SUM, (_split_logarithm(expr.args[0]), *expr.args[1:]))
    coefficient, powers = split_product(expr)
    if coefficient <= 0 or powers == {expr: ONE} and expr != E:
        return call("log", expr)
    parts = [power * (ONE if base == E else _split_logarithm(base)) for base, power in powers.items()]
    numerator, denominator = (call("log", part) if part > 1 else number(0) for part in coefficient.as_integer_ratio())
    return add(*parts, numerator, -denominator)


def merge_logs(expr: Expr) -> Expr:
    """Combine the logarithms of constants that share a coefficient: n log(2) + n log(pi) is n log(2 pi)."""
    groups: dict[Expr, list[Expr]] = {}
    others = []
    for monomial, scale in split_sum(simplify_for_display(expr)).items():
        powers = split_product(monomial)[1]
        logs = [base for base in powers if base.name == "log" and len(base.args) == 1 and not get_free_symbols(base)]
        if len(logs) == 1 and powers.pop(logs[0]) == ONE:
            groups.setdefault(join_product(scale, powers), []).append(logs[0].args[0])
        else:
            others.append(number(scale) * monomial)
    return simplify_for_display(
        add(*others, *(coefficient * call("log", mul(*parts)) for coefficient, parts in groups.items()))
    )


def split_sums(expr: Expr, *, powers: bool = True) -> Expr:
    """Split each sum in `expr` by linearity, until every factor of a summand depends on the index.

    If `powers` is false, a power such as (x_i - mu)^2 is not expanded.
    """
    return simplify_for_display(_split_sums(simplify_for_display(expr), powers))


def _split_sums(expr: Expr, expand_powers: bool) -> Expr:
    if not expr.args:
        return expr
    expr = expr.with_args(_split_sums(arg, expand_powers) for arg in expr.args)
    if expr.op is not ops.SUM:
        return expr
    body, index, low, high = expr.args
    parts = []
    terms = expand_terms(
        simplify_for_display(body),
        lambda summation, power: (expand_powers or power == 1) and index.name in get_free_symbols(summation),
    )
    for monomial, coefficient in terms.items():
        powers = split_product(monomial)[1]
        dependent = {base: power for base, power in powers.items() if index.name in get_free_symbols(base**power)}
        constant = join_product(coefficient, {base: powers[base] for base in powers if base not in dependent})
        summed = expr.with_args((join_product(Fraction(1), dependent), index, low, high))
        parts.append(constant * (summed if dependent else join_sum(split_sum(high - low + 1))))
    return add(*parts)
