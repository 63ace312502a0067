"""Numeric integrals of a posterior, independent of its closed forms."""

from __future__ import annotations

from contextlib import suppress
from fractions import Fraction

from flint import arb

from bayes_sym import numeric
from bayes_sym.core.expr import ONE, Expr, symbol
from bayes_sym.inference.posterior.distribution import Posterior
from bayes_sym.inference.posterior.interpolation.function import InterpolatedFunction
from bayes_sym.inference.results.decimals import WORKING_BITS, WORKING_DIGITS, approximate_value, are_close
from bayes_sym.inference.symbolic.sample_context import Point
from bayes_sym.runtime.precision import working_precision

QUADRATURE_METHOD = "quadrature"
DISAGREEMENT_REASON = "two rules of quadrature disagree"
_NORMALIZER = symbol("#normalizer")
_SCALE = symbol("#scale")
_MAX_MPMATH_SAMPLE_SIZE = 10  # for an inseparable likelihood; mpmath is too slow with more terms in the integrand


class PosteriorQuadrature:
    """Integrates against `posterior` at numeric points, with caching. `level` is that of the credible intervals."""

    def __init__(self, posterior: Posterior, level: Fraction) -> None:
        self.posterior, self.level = posterior, level
        self._integrals: dict[object, numeric.Value] = {}
        self._interpolations: dict[object, InterpolatedFunction] = {}

    def compute_normalizer(self, point: Point) -> numeric.Value:
        return self.compute_integral(ONE, point)

    def compute_integral(self, factor: Expr, point: Point) -> numeric.Value:
        """Return the integral of the smooth `factor` times the unnormalized posterior."""
        key = factor, self._get_cache_key(point)
        if key not in self._integrals:
            self._integrals[key] = self._integrate(factor, point)
        return self._integrals[key]

    def compute_smooth_expectation(self, factor: Expr, point: Point) -> numeric.Value:
        """Return the expectation of a smooth `factor`. Normalizing inside the integral sets the absolute tolerance."""
        return self.compute_integral(factor / _NORMALIZER, {**point, _NORMALIZER.name: self.compute_normalizer(point)})

    def compute_expectation(self, factor: Expr, point: Point) -> numeric.Value:
        """Return the expectation of `factor`, which may have its own peaks and discontinuities."""
        integral = self.posterior.build_integral(factor / _NORMALIZER)
        return approximate_value(integral, {**point, _NORMALIZER.name: self.compute_normalizer(point)})

    def interpolate_density(self, point: Point) -> InterpolatedFunction:
        """Return the cached interpolation of the unnormalized posterior at `point`."""
        if (key := self._get_cache_key(point)) not in self._interpolations:
            posterior, tail_probability = self.posterior, float((1 - self.level) / 2)
            peaks = posterior.maximization.find_optimum(point).local_maxima
            self._interpolations[key] = InterpolatedFunction(
                posterior.expr, posterior.variable, posterior.interval, point, peaks, tail_probability
            )
        return self._interpolations[key]

    def _get_cache_key(self, point: Point) -> tuple[str, ...]:
        return tuple(str(point[unknown.name]) for unknown in self.posterior.context.unknowns)

    def _integrate(self, factor: Expr, point: Point) -> numeric.Value:
        """Integrate the interpolant. Where no closed form will confirm its normalizer, mpmath must agree with it."""
        likelihood = self.posterior.likelihood
        is_expensive = likelihood.is_inseparable and point[likelihood.sample_size.name] > _MAX_MPMATH_SAMPLE_SIZE
        needs_reference = factor == ONE and not is_expensive and not self.posterior.has_closed_form
        reference = self._compute_reference_normalizer(point) if needs_reference else None
        try:
            interpolation = self.interpolate_density(point)
        except numeric.EvaluationError:
            if is_expensive:
                raise
            return self._integrate_with_mpmath(factor, point) if reference is None else reference
        if reference is not None and not are_close(reference, interpolation.interpolant.total):
            raise numeric.UnknownValueError(DISAGREEMENT_REASON)
        return interpolation.interpolant.total if factor == ONE else interpolation.integrate_product(factor, point)

    def _compute_reference_normalizer(self, point: Point) -> numeric.Value:
        try:
            return self._integrate_with_mpmath(ONE, point)
        except numeric.UnknownValueError:
            with suppress(numeric.EvaluationError):
                if len(self.posterior.maximization.find_optimum(point).local_maxima) > 2:
                    return self.interpolate_density(point).integrate_between_breakpoints()
            raise

    def _integrate_with_mpmath(self, factor: Expr, point: Point) -> numeric.Value:
        """Integrate with the posterior scaled to a maximum of about 1, because its exponent may overflow a float."""
        scale = arb(1)
        with suppress(numeric.EvaluationError):
            optimum = self.posterior.maximization.find_optimum(point)
            if optimum.status != "unattained" and optimum.value > 0:
                scale = arb(optimum.value).mid()
        integral = self.posterior.build_integral(factor / _SCALE)
        value = numeric.approximate(integral, {**point, _SCALE.name: scale}, digits=WORKING_DIGITS)
        with working_precision(WORKING_BITS):
            return value * scale
