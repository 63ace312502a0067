"""Recognize a quadratic log kernel, and complete its squares."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import combinations_with_replacement
from typing import NamedTuple

from bayes_sym.algebra import simplify_for_display
from bayes_sym.core.expr import ONE, ZERO, Expr, add, call
from bayes_sym.inference.symbolic.conditions import Assumptions
from bayes_sym.inference.symbolic.log_density import Terms
from bayes_sym.inference.symbolic.simplification import simplify_expression


class QuadraticForm(NamedTuple):
    """The log kernel `-power log(variance) - (constant - linear . t + t . hessian . t / 2)/variance` in t = `means`.

    `variance` is a parameter, or 1.
    """

    means: tuple[Expr, ...]
    variance: Expr
    power: Expr
    constant: Expr
    linear: dict[Expr, Expr]
    hessian: dict[Expr, dict[Expr, Expr]]


class CompletedSquares(NamedTuple):
    """A quadratic as `minimum` plus the sum of `weight (mean - center)^2 / 2`. A center depends only on later means."""

    weights: dict[Expr, Expr]
    centers: dict[Expr, Expr]
    minimum: Expr

    @property
    def expr(self) -> Expr:
        squares = (weight * (mean - self.centers[mean]) ** 2 / 2 for mean, weight in self.weights.items())
        return add(self.minimum, *squares)


def match_quadratic_form(terms: Terms, means: tuple[Expr, ...], variance: Expr) -> QuadraticForm | None:
    """Return the log kernel `terms` as a quadratic form in `means`, or `None` if it has any other term."""
    remaining = dict(terms)

    def pop_coefficient(monomial: Expr) -> Expr:
        return remaining.pop(simplify_for_display(monomial / variance), ZERO)

    power = ZERO if variance == ONE else -remaining.pop(call("log", variance), ZERO)
    constant, linear = -pop_coefficient(ONE), {mean: pop_coefficient(mean) for mean in means}
    hessian: dict[Expr, dict[Expr, Expr]] = {mean: {} for mean in means}
    for row, column in combinations_with_replacement(means, 2):
        hessian[row][column] = hessian[column][row] = simplify_for_display(
            -pop_coefficient(row * column) * (2 if row == column else 1)
        )
    if remaining or not means:
        return None
    return QuadraticForm(means, variance, simplify_for_display(power), simplify_for_display(constant), linear, hessian)


def complete_squares(
    quadratic: QuadraticForm, order: Sequence[Expr], assumptions: Assumptions
) -> CompletedSquares | None:
    """Eliminate the means in `order`. Return `None` if a pivot is zero, so that the quadratic is degenerate."""
    hessian, linear, minimum = dict(quadratic.hessian), dict(quadratic.linear), quadratic.constant
    weights, centers = {}, {}
    for index, mean in enumerate(order):
        later_means, pivot_row, pivot = order[index + 1 :], hessian[mean], hessian[mean][mean]
        if pivot == ZERO:
            return None
        weights[mean] = pivot
        cross_terms = (simplify_for_display(pivot_row[other] / pivot) * other for other in later_means)
        centers[mean] = simplify_for_display(linear[mean] / pivot) - add(*cross_terms)
        minimum = simplify_expression(minimum - linear[mean] ** 2 / (2 * pivot), assumptions)
        for other in later_means:
            row = hessian[other]
            linear[other] = simplify_expression(linear[other] - row[mean] * linear[mean] / pivot, assumptions)
            hessian[other] = {
                column: simplify_expression(row[column] - row[mean] * pivot_row[column] / pivot, assumptions)
                for column in later_means
            }
    return CompletedSquares(weights, centers, minimum)
