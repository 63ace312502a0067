"""Decompose a log density into a constant and a sum of coefficients times functions of the variables."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from bayes_sym import kernel
from bayes_sym.algebra import expand_log, merge_logs, simplify_for_display, split_sums
from bayes_sym.algebra.collecting import collect_coefficients
from bayes_sym.algebra.terms import split_power, split_sum
from bayes_sym.core import ops
from bayes_sym.core.expr import ONE, ZERO, Expr, add, call, mul
from bayes_sym.inference.symbolic.conditions import Assumptions
from bayes_sym.inference.symbolic.simplification import contains_op, count_nodes

Terms = dict[Expr, Expr]  # maps a function of the variables to its coefficient


class LogDensity(NamedTuple):
    """The density `constant * kernel`, stored as the terms of its logarithm."""

    log_constant: Expr
    terms: Terms

    @property
    def constant(self) -> Expr:
        return simplify_for_display(call("exp", self.log_constant))

    @property
    def log_kernel(self) -> Expr:
        functions = sorted(self.terms, key=_get_display_order)
        return _add_in_order(simplify_for_display(self.terms[function] * function) for function in functions)

    @property
    def logarithm(self) -> Expr:
        return add(self.log_kernel, merge_logs(self.log_constant))

    @property
    def kernel(self) -> Expr:
        """The kernel as a product of powers, which, unlike `log_kernel`, is defined where a base is zero."""
        powers, exponents = [], []
        for function, coefficient in self.terms.items():
            if is_logarithm(function):
                powers.append(simplify_for_display(function.args[0]) ** simplify_for_display(coefficient))
            else:
                exponents.append(coefficient * function)
        powers.sort(key=lambda power: count_nodes(split_power(power)[0]))
        return mul(*powers, simplify_for_display(call("exp", add(*exponents))))

    def differentiate(self, variable: Expr, assumptions: Assumptions) -> Expr:
        """Return the derivative of the log density with respect to `variable`, term by term."""
        functions = sorted(self.terms, key=_get_display_order)
        return _add_in_order(
            simplify_for_display(self.terms[function] * _differentiate_term(function, variable), assumptions)
            for function in functions
        )

    def multiply(self, other: LogDensity) -> LogDensity:
        """Return the decomposition of the product of the two densities."""
        merged = {
            key: simplify_for_display(self.terms.get(key, ZERO) + other.terms.get(key, ZERO))
            for key in self.terms | other.terms
        }
        nonzero_terms = {function: coefficient for function, coefficient in merged.items() if coefficient != ZERO}
        return LogDensity(self.log_constant + other.log_constant, nonzero_terms)

    def map_coefficients(self, transform: Callable[[Expr], Expr]) -> LogDensity:
        """Return a copy with `transform` applied to the constant and to each coefficient."""
        terms = {function: transform(coefficient) for function, coefficient in self.terms.items()}
        return LogDensity(transform(self.log_constant), terms)


def is_logarithm(expr: Expr) -> bool:
    return expr.op is ops.CALL and expr.name == "log" and len(expr.args) == 1


def decompose_density(density: Expr, variables: Sequence[Expr], *, expand_powers: bool = True) -> LogDensity:
    """Return an unverified decomposition of `density` that assumes every factor to be positive.

    If `expand_powers` is false, a square in an exponent is not expanded.
    """
    logarithm = expand_log(call("log", density))
    if contains_op(logarithm, ops.SUM):
        logarithm = split_sums(logarithm, powers=expand_powers)
    terms = collect_coefficients(logarithm, variables, expand_powers=expand_powers)
    return LogDensity(terms.pop(ONE, ZERO), terms)


def _get_display_order(function: Expr) -> tuple[bool, int]:
    return not is_logarithm(function), count_nodes(function)


def _add_in_order(terms: Iterable[Expr]) -> Expr:
    """Return the sum of `terms` in their given order, unless like terms can be merged."""
    ordered = add(*terms)
    merged = simplify_for_display(ordered)
    return merged if ordered.op is ops.ADD and len(split_sum(merged)) < len(ordered.args) else ordered


def _differentiate_term(function: Expr, variable: Expr) -> Expr:
    derivative = simplify_for_display(kernel.differentiate(function, variable))
    return split_sums(derivative, powers=False) if contains_op(derivative, ops.SUM) else derivative
