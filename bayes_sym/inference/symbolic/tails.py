"""Estimate the asymptotics of a kernel at its endpoints, which suggest when an integral or a maximum exists."""

from __future__ import annotations

import math
from collections.abc import Mapping
from fractions import Fraction
from itertools import pairwise
from typing import Any, NamedTuple

from flint import arb

from bayes_sym import numeric
from bayes_sym.algebra import simplify_for_display
from bayes_sym.algebra.intervals import Interval
from bayes_sym.core import ops
from bayes_sym.core.expr import ZERO, Expr, add, node, number
from bayes_sym.core.substitution import substitute
from bayes_sym.core.traversal import get_free_symbols
from bayes_sym.inference.symbolic.log_density import Terms

_SAMPLE_EXPONENTS = (48, 96, 192)  # each function is sampled at t = 2^exponent; see `Tail` for t


class Tail(NamedTuple):
    """The kernel behaves like t^power, or like exp(-decay g) for a function g that grows faster than log t.

    At a finite endpoint t is the reciprocal of the distance; at an infinite one it is the magnitude of the variable.
    """

    is_finite: bool
    power: Expr
    decay: Expr | None

    def get_convergence_condition(self, moment_order: int = 0) -> Expr:
        if self.decay is not None:
            return node(ops.GT, self.decay, 0)
        return node(ops.LT, self.power, 1) if self.is_finite else node(ops.LT, self.power + moment_order + 1, 0)

    def get_vanishing_condition(self) -> Expr:
        return node(ops.LT, self.power, 0) if self.decay is None else node(ops.GT, self.decay, 0)

    def get_unbounded_condition(self) -> Expr:
        return node(ops.GT, self.power, 0) if self.decay is None else node(ops.LT, self.decay, 0)

    @property
    def is_regular(self) -> bool:
        """Whether the kernel has a finite nonzero limit."""
        return self.decay is None and self.power == ZERO


def estimate_tails(terms: Terms, variable: Expr, interval: Interval, point: Mapping[str, Any]) -> list[Tail | None]:
    """Return the lower and the upper tail, each `None` if its order is unclear. `point` gives the other symbols."""
    tails: list[Tail | None] = []
    for endpoint, side in ((interval.low, 1), (interval.high, -1)):
        abscissas = [
            endpoint.value + number(Fraction(side, 2**exponent)) if endpoint.is_finite else number(-side * 2**exponent)
            for exponent in _SAMPLE_EXPONENTS
        ]
        try:
            samples = {function: _sample_function(function, variable, abscissas, point) for function in terms}
            tails.append(_fit_tail(terms, samples, endpoint.is_finite))
        except numeric.EvaluationError:
            tails.append(None)
    return tails


def _sample_function(function: Expr, variable: Expr, abscissas: list[Expr], point: Mapping[str, Any]) -> list[arb]:
    point = point if get_free_symbols(node(ops.TUPLE, function, abscissas[0])) - {variable.name} else {}
    return [arb(numeric.evaluate(substitute(function, {variable.name: abscissa}), point)) for abscissa in abscissas]


def _fit_tail(terms: Terms, samples: dict[Expr, list[arb]], is_finite: bool) -> Tail | None:
    """Classify each function in `samples` as logarithmic or faster, and combine their coefficients."""
    powers, fast_functions = [], []
    for function, values in samples.items():
        first_rate, second_rate = (
            (values[index + 1] - values[index]) / ((high - low) * math.log(2))
            for index, (low, high) in enumerate(pairwise(_SAMPLE_EXPONENTS))
        )
        if abs(first_rate - second_rate) < 1e-5:
            powers.append(terms[function] * _rationalize(second_rate))
        elif abs(second_rate) > 1.5 * abs(first_rate) and abs(values[-1]) > 1000:
            fast_functions.append(function)
        else:
            return None
    power = simplify_for_display(add(*powers))
    if not fast_functions:
        return Tail(is_finite, power, None)
    dominant = max((samples[function] for function in fast_functions), key=lambda values: abs(values[-1]).mid())
    ratios = {
        function: [samples[function][index] / abs(dominant[index]) for index in (1, 2)] for function in fast_functions
    }
    if any(abs(last) > 1e-6 and not abs(last - previous) < 1e-6 for previous, last in ratios.values()):
        return None  # the ratio does not converge, as for t log t and t
    decay = simplify_for_display(
        -add(*(terms[function] * _rationalize(last) for function, (_, last) in ratios.items()))
    )
    return None if decay == ZERO else Tail(is_finite, power, decay)


def _rationalize(value: arb) -> Expr:
    return number(Fraction(float(value)).limit_denominator(10_000))
