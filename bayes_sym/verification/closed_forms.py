"""Closed forms for the integrals, series, limits and optima whose numeric values are only estimates."""

from __future__ import annotations

from collections.abc import Iterator

from bayes_sym import kernel, tactics
from bayes_sym.core import ops
from bayes_sym.core.expr import INFINITY, E, Expr
from bayes_sym.core.traversal import walk
from bayes_sym.numeric.evaluation.symbols import analyze_symbols
from bayes_sym.numeric.integration.oscillatory import find_oscillating_calls
from bayes_sym.runtime.timeouts import TimeLimitError, checkpoint, get_remaining_seconds, time_limit

_ANTIDERIVATIVE_TIMEOUT = 3.0
_MAX_INTEGRAL_COUNT = 4


def substitute_closed_forms(claim: Expr, assumptions: tuple[Expr, ...]) -> Expr | None:
    """Return `claim` with each estimated side replaced by the kernel's unconditional closed form, or None."""
    sides = []
    for side in claim.args:
        if analyze_symbols(side).is_estimated:
            proof = tactics.evaluate(side, assumptions)
            if (
                not isinstance(proof, kernel.Proof)
                or analyze_symbols(proof.claim.args[1]).is_estimated
                or proof.conditions
            ):
                return None
            side = proof.claim.args[1]
        sides.append(side)
    return claim.with_args(sides)


def iterate_antiderivatives(claim: Expr, assumptions: tuple[Expr, ...]) -> Iterator[tuple[Expr, Expr]]:
    """Yield (variable, SymPy's candidate antiderivative) for the integrals in `claim`, for the kernel to verify."""
    from bayes_sym import algebra

    integrals = dict.fromkeys(part for part in walk(claim) if part.op is ops.INTEGRAL and _is_tractable(*part.args))
    try:
        with time_limit(min(_ANTIDERIVATIVE_TIMEOUT, get_remaining_seconds() / 2)):
            for integral in list(integrals)[:_MAX_INTEGRAL_COUNT]:
                integrand, variable = integral.args[:2]
                if (candidate := algebra.find_antiderivative(integrand, variable, assumptions)) is not None:
                    yield variable, candidate
    except TimeLimitError:
        checkpoint()


def _is_tractable(integrand: Expr, variable: Expr, *bounds: Expr) -> bool:
    """Return whether to ask SymPy, which takes seconds to fail on an undamped oscillation over an infinite range."""
    analysis = analyze_symbols(integrand)
    if analysis.is_estimated or any("(" in key for key in analysis.keys):
        return False
    is_improper = any(bound in (INFINITY, -INFINITY) for bound in bounds)
    is_damped = any(part == E or part.name == "exp" for part in walk(integrand))
    return is_damped or not (is_improper and find_oscillating_calls(integrand, variable.name))
