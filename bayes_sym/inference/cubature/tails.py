"""Numeric evidence on the convergence of an integral, from the integrand along rays to infinity."""

from __future__ import annotations

from fractions import Fraction
from itertools import product

import numpy as np

from bayes_sym import numeric
from bayes_sym.core import ops
from bayes_sym.core.expr import ONE, Expr, call, get_rational_value
from bayes_sym.inference.cubature.integrand import Array, Integrand
from bayes_sym.inference.cubature.modes import Mode

_DISTANCES = np.array([40.0, 80.0, 160.0])  # in logarithmic coordinates
_LINEAR_DISTANCES = np.array([2.0**12, 2.0**20, 2.0**28])
# Parallel rays from these offsets show that the integrand fails to decay on a region, and not only on a line.
_OFFSETS = np.array([[3, -5, 7, -2, 5, 9], [-6, 4, -1, 9, -8, 2], [8, 11, -9, -4, 1, -7]]) / 2**13
_TOLERANCE = 1e-6
_MAX_RESOLVED_MAGNITUDE = 1e9  # of a log density whose float differences are accurate to the tolerance


def check_tails(integrand: Integrand, mode: Mode, factor: Expr = ONE) -> None:
    """Raise `DivergenceError` if the density times the transformed `factor` does not decay along parallel rays.

    Raise `UnknownValueError` if it fails to decay along only some of them.
    """
    rays = [_build_rays(integrand, mode, offset[: len(mode.center)]) for offset in _OFFSETS]
    suspects = np.flatnonzero(_test_rays(integrand, factor, *rays[0]))
    confirmed = suspects
    for points, log_jacobians in rays[1:]:
        confirmed = confirmed[_test_rays(integrand, factor, points[confirmed], log_jacobians[confirmed])]
    if len(confirmed):
        raise numeric.DivergenceError("the integrand does not decay towards the boundary of the parameters' range")
    if len(suspects):
        raise numeric.UnknownValueError("the integrand was not shown to decay in every direction")


def _build_rays(integrand: Integrand, mode: Mode, offset: Array) -> tuple[Array, Array]:
    """Return points of shape (ray count, distance count, axis count), and the log Jacobian of each."""
    is_unbounded = np.array([axis.is_unbounded for axis in integrand.axes])
    origin = mode.center + offset * (np.minimum(np.linalg.norm(mode.basis, axis=1), 1) + is_unbounded * mode.center)
    directions = np.array([each for each in product((1, 0, -1), repeat=len(origin)) if any(each)])[:, None, :]
    distances = _DISTANCES[None, :, None]
    scaled = np.where(directions == 0, origin, directions * origin * np.exp(distances))
    points = np.where(is_unbounded, scaled, origin + directions * distances)
    log_jacobians = (np.abs(directions) * is_unbounded * distances).sum(axis=-1)
    # The density is constant along a straight line if the parameters are not identified.
    widest = np.linalg.svd(mode.basis)[0][:, 0]
    ratios = [Fraction(ratio).limit_denominator(200) for ratio in widest / np.abs(widest).max()]
    direction = np.array(ratios, dtype=float) * np.lcm.reduce([ratio.denominator for ratio in ratios])
    if np.any(direction[~is_unbounded]):
        return points, log_jacobians
    lines = np.array([origin + sign * _LINEAR_DISTANCES[:, None] * direction for sign in (1, -1)])
    is_far = np.linalg.norm(mode.basis) > 1e6
    return (np.vstack([points, lines]), np.pad(log_jacobians, ((0, 2), (0, 0)))) if is_far else (points, log_jacobians)


def _test_rays(integrand: Integrand, factor: Expr, points: Array, log_jacobians: Array) -> Array:
    """Return, for each ray, whether the integrand is positive and nondecreasing along it."""
    coordinates = points.reshape(-1, len(integrand.axes))
    total = log_jacobians.ravel() + integrand.compute_integer_log_jacobian(coordinates)
    log_factor = call("log", factor**2) / 2
    estimates = [(integrand.log_density, integrand.evaluate_log_density(coordinates))]
    if factor != ONE:
        estimates.append((log_factor, integrand.evaluate_floats(log_factor, coordinates)))
    for expr, estimate in estimates:
        is_exact = estimate.error <= _TOLERANCE / 10 + 1e-11 * np.abs(estimate.value)
        is_positive = (total > -np.inf) & (estimate.value != -np.inf)
        integrand.refine_estimate(expr, coordinates, estimate, is_positive & ~is_exact)
        total = total + estimate.value
    values = total.reshape(log_jacobians.shape)
    is_nondecreasing = (np.diff(values) > -_TOLERANCE) | (values[:, 1:] == np.inf)
    return np.all(is_nondecreasing & (values[:, 1:] > -_MAX_RESOLVED_MAGNITUDE), axis=1)


def check_domain(integrand: Integrand, mode: Mode, factor: Expr) -> None:
    """Raise `UnknownValueError` if the transformed `factor` is undefined or has a pole where the density is positive.

    Either may lie too far in a tail for quadrature to reach, as the pole of 1/mu does under a normal density.
    """
    directions = np.random.default_rng(0).normal(size=(40, len(mode.center)))
    is_unbounded = np.array([axis.is_unbounded for axis in integrand.axes])
    radii = [np.where(is_unbounded, 10.0**exponent, 2.0 * abs(exponent) + 1) for exponent in range(-1, 13)]
    coordinates = np.vstack([mode.center + directions * radius for radius in radii])
    for constraint in integrand.constraints:
        coordinates = coordinates[integrand.evaluate_floats(call("indicator", constraint), coordinates).value == 1]
    for part in dict.fromkeys(integrand.walk_with_definitions(factor)):
        for operand, needs_positive in _list_restricted_operands(part):
            if any(each.op is ops.INDEX for each in integrand.walk_with_definitions(operand)):
                continue
            value, error = integrand.evaluate_floats(operand, coordinates)
            if np.any(value < -error) and (needs_positive or np.any(value > error)):
                defect = "is undefined" if needs_positive else "has a pole"
                raise numeric.UnknownValueError(f"the function {defect} where the posterior density is positive")


def _list_restricted_operands(expr: Expr) -> list[tuple[Expr, bool]]:
    """Return each operand that `expr` needs to be nonzero, with whether it must also be positive."""
    if expr.op is ops.CALL and expr.name in ("log", "sqrt"):
        return [(expr.args[0], True)]
    if expr.op is ops.CALL and expr.name == "tan":
        return [(call("cos", expr.args[0]), False)]
    if expr.op is ops.DIV:
        return [(each, False) for each in _list_vanishing_factors(expr.args[1])]
    if expr.op is not ops.POW:
        return []
    exponent = get_rational_value(expr.args[1])
    if exponent is None or exponent.denominator != 1:
        return [(expr.args[0], True)]
    return [(each, False) for each in _list_vanishing_factors(expr.args[0]) if exponent < 0]


def _list_vanishing_factors(expr: Expr) -> list[Expr]:
    if expr.op is ops.MUL:
        return [each for factor in expr.args for each in _list_vanishing_factors(factor)]
    is_wrapper = expr.op is ops.POW or expr.op is ops.CALL and expr.name == "abs"
    return _list_vanishing_factors(expr.args[0]) if is_wrapper else [expr]
