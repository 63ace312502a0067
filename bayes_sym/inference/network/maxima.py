"""Modes of a network's density, and the Laplace approximation at the mode of its posterior."""

from __future__ import annotations

import math
from collections.abc import Sequence
from itertools import combinations
from typing import NamedTuple

from flint import arb, arb_mat

from bayes_sym import numeric
from bayes_sym.algebra.intervals import Feasibility
from bayes_sym.core.expr import ONE, Expr
from bayes_sym.inference.likelihood.density_kernel import DensityKernel
from bayes_sym.inference.likelihood.maximum import MaximizationProblem
from bayes_sym.inference.model.definition import join_components
from bayes_sym.inference.network.joint import JointDensity
from bayes_sym.inference.network.posterior import build_integrand
from bayes_sym.inference.results.decimals import WORKING_BITS
from bayes_sym.inference.results.result import Result
from bayes_sym.numeric.evaluation.adaptive import create_scope
from bayes_sym.numeric.evaluation.compiler import compile_expr
from bayes_sym.numeric.evaluation.scope import MAX_TERMS
from bayes_sym.runtime.precision import working_precision
from bayes_sym.runtime.timeouts import checkpoint

NEWTON_METHOD = "Newton's method"
_MAX_NEWTON_ITERATION_COUNT = 30
_DIFFERENCE_STEP = 2.0**-40  # relative to the width of the mode
_CONVERGED_STEP = 1e-14  # likewise
_RIVAL_LOG_RATIO = 4  # a mode whose estimated log density is this close to the best is refined too


class Maximum(NamedTuple):
    location: tuple[arb, ...]
    log_kernel: arb
    precision: arb_mat  # minus the Hessian of the log kernel


def derive_mode(joint: JointDensity, label: Expr, subject: str) -> Result:
    """Return the global maximizer of `joint`, in closed form if one is proved. `subject` names the density."""
    variable, context = join_components(joint.variables), joint.context
    if len(joint.variables) == 1:
        terms = {function: coefficient for function, coefficient in joint.terms.items() if function != ONE}
        density = DensityKernel(terms, None, variable, Feasibility(joint.domain.ranges[variable], (), False), context)
        return MaximizationProblem.from_kernel(density).derive_result(label, subject)
    bounds = (bound for each, interval in joint.domain.ranges.items() for bound in interval.to_assumptions(each))
    problem = MaximizationProblem(joint.log_kernel, variable, (*bounds, *joint.domain.constraints), context)
    return problem.derive_result(label, subject)


def find_smooth_maximum(joint: JointDensity, tolerance: float = _CONVERGED_STEP) -> Maximum:
    """Return the highest interior maximum of `joint`. A search in floats finds it, and ball arithmetic refines it.

    It stops at a Newton step below `tolerance` times the width of the mode, which also bounds the error of the Hessian.
    """
    from bayes_sym.inference.cubature.integrator import Integrator
    from bayes_sym.inference.cubature.modes import locate_peak

    integrand = build_integrand(joint, has_jacobian=False)
    modes = Integrator(integrand).modes
    best = max(mode.log_density for mode in modes)
    maxima = []
    for mode in (mode for mode in modes if mode.log_density > best - _RIVAL_LOG_RATIO):
        starts = {}
        for axis, center, row in zip(integrand.axes, locate_peak(integrand, mode), mode.basis, strict=True):
            width = float((row**2).sum() ** 0.5 * math.exp(axis.compute_log_jacobian(center)))
            starts[axis.variable] = float(axis.to_values(center)), width
        maxima.append(_refine_maximum(joint, tolerance, *zip(*map(starts.__getitem__, joint.variables), strict=True)))
    highest, *others = sorted(maxima, key=lambda maximum: -float(maximum.log_kernel))
    for other in others:
        is_distinct = not all(map(arb.overlaps, highest.location, other.location))
        if is_distinct and not highest.log_kernel - other.log_kernel > 1e-9:
            raise numeric.UnknownValueError("several maxima are equally high")
    return highest


def _refine_maximum(joint: JointDensity, tolerance: float, start: Sequence[float], widths: Sequence[float]) -> Maximum:
    names, size = [variable.name for variable in joint.variables], len(start)
    with working_precision(WORKING_BITS):
        program, scope = compile_expr(joint.log_kernel), create_scope(joint.context.point)
        location, steps = list(map(arb, start)), [arb(width * _DIFFERENCE_STEP) for width in widths]

        def evaluate(*offsets: tuple[int, int]) -> arb:
            checkpoint()
            shifts = dict(offsets)
            scope.terms_left = MAX_TERMS
            scope.update({name: location[k] + shifts.get(k, 0) * steps[k] for k, name in enumerate(names)})
            return arb(program(scope))

        for _ in range(_MAX_NEWTON_ITERATION_COUNT):
            value = evaluate()
            forward, backward = ([evaluate((k, sign)) - value for k in range(size)] for sign in (1, -1))
            precision = arb_mat(size, size)
            for k in range(size):
                precision[k, k] = -(forward[k] + backward[k]) / steps[k] ** 2
            for i, j in combinations(range(size), 2):
                mixed = evaluate((i, 1), (j, 1)) + evaluate((i, -1), (j, -1)) - 2 * value
                difference = mixed - forward[i] - backward[i] - forward[j] - backward[j]
                precision[i, j] = precision[j, i] = -difference / (2 * steps[i] * steps[j])
            if not all(arb_mat([row[:k] for row in precision.tolist()[:k]]).det() > 0 for k in range(1, size + 1)):
                break
            gradient = arb_mat([[(forward[k] - backward[k]) / (2 * steps[k])] for k in range(size)])
            update = precision.solve(gradient).entries()
            location = [(coordinate + change).mid() for coordinate, change in zip(location, update, strict=True)]
            if all(abs(change) < width * tolerance for change, width in zip(update, widths, strict=True)):
                if not joint.domain.contains(dict(zip(names, location, strict=True)) | dict(joint.context.point)):
                    break
                # Convergence is quadratic, so the next step would be far below a hundredth of this one.
                errors = (
                    abs(change).upper() / 100 + step * _DIFFERENCE_STEP
                    for change, step in zip(update, steps, strict=True)
                )
                balls = tuple(coordinate + arb(0, error) for coordinate, error in zip(location, errors, strict=True))
                return Maximum(balls, value, precision * arb(1, 10 * tolerance))
    raise numeric.UnknownValueError("the density has no smooth maximum inside the parameters' range")
