"""Recognize a distribution family from the terms of its log kernel."""

from __future__ import annotations

from collections.abc import Iterator

from bayes_sym import distributions
from bayes_sym.algebra import simplify_for_display
from bayes_sym.algebra.collecting import collect_coefficients, depends_on
from bayes_sym.algebra.intervals import Interval, find_range
from bayes_sym.algebra.solving import solve_linear
from bayes_sym.core import ops
from bayes_sym.core.expr import INFINITY, ONE, ZERO, Expr, call
from bayes_sym.inference.symbolic.conditions import Assumptions
from bayes_sym.inference.symbolic.log_density import Terms, is_logarithm
from bayes_sym.inference.symbolic.simplification import simplify_expression


def build_family(name: str, *parameters: Expr) -> Expr:
    return Expr(ops.DISTRIBUTION, parameters, name)


def get_support(family: Expr, variable: Expr) -> Interval:
    return find_range(variable, distributions.build_support(family, variable))


def recognize_family(terms: Terms, variable: Expr, interval: Interval, assumptions: Assumptions = ()) -> Expr | None:
    """Return the family that has the log kernel `terms` and the support `interval`, or `None`."""
    for family in find_families(terms, variable, interval, assumptions):
        if get_support(family, variable).limits == interval.limits:
            return family
    return None


def find_families(terms: Terms, variable: Expr, interval: Interval, assumptions: Assumptions = ()) -> Iterator[Expr]:
    """Yield each family whose density is a multiple of the kernel given by `terms`, regardless of its support."""
    for family in match_families(terms, variable, interval):
        yield family.with_args(simplify_expression(parameter, assumptions) for parameter in family.args)


def match_families(terms: Terms, variable: Expr, interval: Interval) -> Iterator[Expr]:
    def has_terms(required: Expr | None, *optional: Expr) -> bool:
        return (required is None or required in terms) and set(terms) <= {required, *optional}

    log, log_complement, log_successor = (
        call("log", simplify_for_display(part)) for part in (variable, 1 - variable, variable + 1)
    )
    exponent, linear = terms.get(log, ZERO), terms.get(variable, ZERO)
    low, high = interval.limits
    if not terms and interval.low.is_finite and interval.high.is_finite and interval.limits != (ZERO, ONE):
        yield build_family("Uniform", low, high)
    if has_terms(log) and interval.low.is_finite and low != ZERO and high == INFINITY:
        yield build_family("Pareto", low, -exponent - 1)
    if has_terms(None, log, log_complement) and interval.high.is_finite:
        yield build_family("Beta", exponent + 1, terms.get(log_complement, ZERO) + 1)
    if has_terms(variable, log):
        yield build_family("Gamma", exponent + 1, -linear)
    if has_terms(1 / variable, log):
        yield build_family("InverseGamma", -exponent - 1, -terms[1 / variable])
    if has_terms(variable**2, variable):
        yield build_family("Normal", -linear / (2 * terms[variable**2]), -1 / (2 * terms[variable**2]))
    if has_terms(log**2, log):
        yield build_family("LogNormal", -(exponent + 1) / (2 * terms[log**2]), -1 / (2 * terms[log**2]))
    if has_terms(log_successor, log):
        yield build_family("BetaPrime", exponent + 1, -terms[log_successor] - exponent - 1)
    if len(terms) == 1:
        [(function, coefficient)] = terms.items()
        yield from _match_single_term(function, coefficient, variable)


def _match_single_term(function: Expr, coefficient: Expr, variable: Expr) -> Iterator[Expr]:
    """Yield the families whose log kernel is `coefficient * function`."""
    if function.op is ops.CALL and (linear := solve_linear(function.args[0], variable)):
        root, linear_coefficient = linear
        if function.name == "abs" and linear_coefficient in (ONE, -ONE):
            yield build_family("Laplace", root, -1 / coefficient)
        if is_logarithm(function) and root != ZERO:
            yield build_family("Lomax", -coefficient - 1, -root)
    elif is_logarithm(function) and depends_on(function, variable):
        quadratic, square = collect_coefficients(function.args[0], (variable,)), variable**2
        if square in quadratic and set(quadratic) <= {ONE, variable, square}:
            location = -quadratic.get(variable, ZERO) / (2 * quadratic[square])
            degrees_of_freedom = -2 * coefficient - 1
            scale = call("sqrt", (quadratic.get(ONE, ZERO) / quadratic[square] - location**2) / degrees_of_freedom)
            yield build_family("StudentT", degrees_of_freedom, location, scale)
