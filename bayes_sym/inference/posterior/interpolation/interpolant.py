"""Adaptive piecewise interpolation of an unnormalized density."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import accumulate, pairwise

from flint import arb

from bayes_sym import numeric
from bayes_sym.inference.posterior.interpolation.panels import (
    PROBABILITY_TOLERANCE,
    Panel,
    RealFunction,
    fit_panel,
    get_chebyshev_basis,
)
from bayes_sym.numeric.integration.quadrature import integrate as integrate_numerically
from bayes_sym.numeric.values import is_infinite

_MAX_PANEL_COUNT = 3000
_MAX_STEP_COUNT = 120
_RELATIVE_ERROR = 1e-24


class Interpolant:
    """Covers `bounds` with panels, starting from `breakpoints`: the peaks and corners of `function`.

    The panels stop where a tail holds much less than `tail_probability`; quadrature handles the remainder.
    Use it inside `precision(WORKING_BITS)`. A `side` is 0 for the lower tail and 1 for the upper one.
    """

    def __init__(
        self, function: RealFunction, bounds: tuple[arb, arb], breakpoints: Sequence[arb], tail_probability: float
    ) -> None:
        self.function, self.bounds, self.tail_probability = function, bounds, tail_probability
        midpoints = [((left + right) / 2).mid() for left, right in pairwise(breakpoints)]
        inner = [*zip(breakpoints, midpoints, strict=False), *zip(breakpoints[1:], midpoints, strict=True)]
        segments = [*inner, (breakpoints[0], bounds[0]), (breakpoints[-1], bounds[1])]
        steps = [self._choose_initial_step(start, end) for start, end in segments]
        # An estimate of the total, which makes the tolerance relative to it.
        self.scale = max(
            abs(step * function(start + step)).mid() for (start, _), step in zip(segments, steps, strict=True)
        )
        self.panels: list[Panel] = []
        self.is_rising = [False, False]  # for each side, whether the density still increases where the panels stop
        sides = [*[None] * len(inner), 0, 1]
        *_, first, last = (
            self._cover_segment(start, end, step, side)
            for (start, end), step, side in zip(segments, steps, sides, strict=True)
        )
        self.panels.sort(key=lambda panel: panel.low)
        self.tails = [None if low is high else (low, high) for low, high in ((bounds[0], first), (last, bounds[1]))]
        lower_mass, upper_mass = self._integrate_tails(lambda _: arb(1))
        masses = (panel.compute_mass() for panel in self.panels)
        self.cumulative_masses = list(accumulate(masses, initial=lower_mass.mid()))
        self.mass = self.cumulative_masses[-1] + upper_mass.mid()
        self.total = _add_error(self.mass, self.mass, lower_mass.rad() + upper_mass.rad()) * self.scale

    def evaluate_scaled(self, abscissa: arb) -> arb:
        return self.function(abscissa) / self.scale

    def integrate_product(self, factor: RealFunction) -> arb:
        """Return the integral of `function` times the smooth `factor`."""
        basis = get_chebyshev_basis()
        terms = [
            (weight * panel.width * value * factor(panel.map_coordinate(coordinate))).mid()
            for panel in self.panels
            for weight, value, coordinate in zip(basis.weights, panel.node_values, basis.nodes, strict=True)
        ]
        total = sum(terms + self._integrate_tails(factor), arb(0))
        return _add_error(total, sum(map(abs, terms), arb(0)), arb(0)) * self.scale

    def _integrate_tails(self, factor: RealFunction) -> list[arb]:
        def evaluate_integrand(abscissa: arb) -> arb:
            return arb(factor(abscissa) * self.evaluate_scaled(abscissa))

        integrals = []
        for side, tail in enumerate(self.tails):
            if tail is None or self._is_negligible(evaluate_integrand, tail[1 - side], tail[side]):
                integrals.append(arb(0))
            else:
                value, error, _ = integrate_numerically(evaluate_integrand, [tail], 24, use_mpmath=False)
                integrals.append(value + arb(0, error.abs_upper()))
        return integrals

    def _is_negligible(self, integrand: RealFunction, start: arb, end: arb) -> bool:
        """Return whether `integrand` is negligible at every scale from `start` to `end`, where it has no peak."""
        signed_width = (self.panels[-1].high - self.panels[0].low) * (1 if end > 0 else -1)
        for exponent in (0, 1, 2, 3, 5, 8, 16, 32, 64, 128):
            if is_infinite(end):
                distance = signed_width * 2**exponent
                abscissa = start + distance - signed_width
            else:
                distance = (start - end) / 2**exponent
                abscissa = end + distance
            try:
                if not abs(integrand(abscissa.mid()) * distance) < PROBABILITY_TOLERANCE / 1000:
                    return False
            except numeric.EvaluationError:
                return exponent > 16  # a value such as exp(-exp(t)) underflows
        return True

    def _add_panels(self, low: arb, high: arb) -> arb:
        """Cover `low` to `high`, bisecting wherever a panel does not fit. Return the added mass."""
        pending, mass = [(low, high)], arb(0)
        while pending:
            low, high = pending.pop()
            if len(self.panels) + len(pending) > _MAX_PANEL_COUNT:
                raise numeric.UnknownValueError("the density is too irregular, or its tails too long, to interpolate")
            if panel := fit_panel(self.evaluate_scaled, low, high):
                self.panels.append(panel)
                mass += panel.compute_mass()
            else:
                midpoint = ((low + high) / 2).mid()
                pending += [(low, midpoint), (midpoint, high)]
        return mass

    def _cover_segment(self, position: arb, end: arb, step: arb, side: int | None) -> arb:
        """Add panels from `position` towards `end`, doubling `step`. Return where they stop: early only in a tail."""
        previous_mass = arb(0)
        initial_value = value = self.evaluate_scaled((position + step / 1024).mid())
        for _ in range(_MAX_STEP_COUNT):
            if not is_infinite(end) and abs(2 * step) >= abs(end - position):
                if side is None:
                    self._add_panels(*sorted((position, end)))
                    return end
                if panel := fit_panel(self.evaluate_scaled, *sorted((position, end.mid()))):
                    self.panels.append(panel)
                    return end
                step = (end - position) / 2
            next_position = (position + step).mid()
            mass = self._add_panels(*sorted((position, next_position)))
            previous_value, value = value, self.evaluate_scaled(next_position)
            position, step = next_position, 2 * step
            # mass^2/(previous_mass - mass) is the remaining mass if it decays geometrically.
            if side is not None and mass * mass < (previous_mass - mass) * self.tail_probability / 100:
                self.is_rising[side] = value > previous_value
                is_decaying_fast = previous_mass / 1000 > mass and value * abs(step) > PROBABILITY_TOLERANCE / 10**6
                is_low = value < initial_value * self.tail_probability / 1000
                if not is_decaying_fast and (self.is_rising[side] or is_low):
                    return position
            previous_mass = mass
        if side is None:
            raise numeric.UnknownValueError("a peak of the density is too narrow")
        return position

    def _choose_initial_step(self, start: arb, end: arb) -> arb:
        """Return a step from `start` towards `end` that is about as long as the peak at `start` is wide."""
        step = ((abs(start) + 1) * (1 if end > start else -1) if is_infinite(end) else (end - start) / 2).mid()
        peak_value = self.function((start + step / 2**70).mid())
        while self.function((start + step).mid()) < peak_value / 100 and abs(step) > abs(start) / 2**70:
            step /= 2
        return step


def _add_error(value: arb, magnitude: arb, absolute_error: arb) -> arb:
    return value + arb(0, (magnitude * _RELATIVE_ERROR + absolute_error).abs_upper())
