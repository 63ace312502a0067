"""Locate narrow peaks of individual mixture terms, which a scan of the whole sum would miss."""

from __future__ import annotations

from contextlib import suppress

from flint import fmpq

from bayes_sym.core import ops
from bayes_sym.core.expr import Expr, get_rational_value
from bayes_sym.core.traversal import walk
from bayes_sym.numeric.evaluation.loops import bind_as_function
from bayes_sym.numeric.evaluation.scope import Scope
from bayes_sym.numeric.evaluation.symbols import analyze_symbols
from bayes_sym.numeric.integration.quadrature import MappedInterval
from bayes_sym.numeric.values import EXACT_ZERO, EvaluationError, Value, get_midpoint, is_infinite

_MAX_TERMS = 8
_MAX_PEAK_WIDTH = 0.2  # in the coordinate u of a `MappedInterval`


def find_narrow_peaks(body: Expr, name: str, low: Value, high: Value, scope: Scope) -> list[fmpq]:
    sums = (part for part in walk(body) if part.op is ops.ADD)
    terms = [term for part in sums for term in part.args if _may_have_narrow_peak(term, name, scope)]
    ranges = [(low, EXACT_ZERO), (EXACT_ZERO, high)] if is_infinite(low) and is_infinite(high) else [(low, high)]
    result = []
    for term in terms[:_MAX_TERMS]:
        for start, endpoint in ranges:
            with suppress(EvaluationError), bind_as_function(term, name, scope) as function:
                subinterval = MappedInterval(function, start, endpoint, 5)
                subinterval.scan_integrand()
                result += [
                    get_midpoint(subinterval.map_to_point(center))
                    for _, center, width in subinterval.find_peaks()
                    if width < _MAX_PEAK_WIDTH
                ]
    return result


def _may_have_narrow_peak(term: Expr, name: str, scope: Scope) -> bool:
    """Return whether `term` has a high or symbolic power or a Gamma function. Peaks of exponentials are breakpoints."""
    keys, _, estimated = analyze_symbols(term)
    if name not in keys or estimated or not all(key in scope or key == name for key in keys):
        return False
    for part in walk(term):
        is_steep = (
            part.op is ops.POW
            and part.args[0].op is not ops.CONSTANT
            and not -20 <= (get_rational_value(part.args[1]) or 99) <= 20
        )
        if (is_steep or part.name in ("gamma", "factorial", "binomial")) and name in analyze_symbols(part).keys:
            return True
    return False
