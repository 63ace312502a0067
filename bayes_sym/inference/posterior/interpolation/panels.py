"""A Chebyshev interpolant on one subinterval. All functions must run inside `precision(WORKING_BITS)`."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache
from typing import NamedTuple

from flint import arb, arb_mat, arb_poly, fmpz_poly

from bayes_sym.numeric.univariate.roots import narrow_bracket

PROBABILITY_TOLERANCE = 1e-27
_NODE_COUNT = 40
_ROOT_BITS = 90

RealFunction = Callable[[arb], arb]


class Panel(NamedTuple):
    """The interpolant from `low` to `high`, in a local coordinate that runs from -1 to 1."""

    low: arb
    high: arb
    polynomial: arb_poly
    antiderivative: arb_poly
    node_values: list[arb]
    samples: list[float]  # the values at -1, at the nodes and at 1

    @property
    def width(self) -> arb:
        return self.high - self.low

    def map_coordinate(self, coordinate: arb) -> arb:
        """Return the abscissa that has the local `coordinate`."""
        return (self.low + self.width * (coordinate + 1) / 2).mid()

    def compute_mass(self, coordinate: arb | int = 1) -> arb:
        """Return the integral from `low` to the local `coordinate`."""
        return ((self.antiderivative(coordinate) - self.antiderivative(-1)) * self.width / 2).mid()


class ChebyshevBasis(NamedTuple):
    nodes: list[arb]
    to_chebyshev: arb_mat  # maps values at the nodes to Chebyshev coefficients
    to_monomial: arb_mat  # maps Chebyshev coefficients to monomial coefficients
    weights: list[arb]  # for the mean value over a panel


@cache
def get_chebyshev_basis() -> ChebyshevBasis:
    degrees = range(_NODE_COUNT)
    angles = [arb(2 * index + 1) / (2 * _NODE_COUNT) for index in reversed(degrees)]
    to_chebyshev = arb_mat(
        [[(degree * angle).cos_pi() * (2 if degree else 1) / _NODE_COUNT for angle in angles] for degree in degrees]
    )
    to_monomial = arb_mat([[fmpz_poly.chebyshev_t(degree)[power] for degree in degrees] for power in degrees])
    mean_values = arb_mat([[0 if degree % 2 else arb(1) / (1 - degree**2) for degree in degrees]])
    nodes = [angle.cos_pi().mid() for angle in angles]
    return ChebyshevBasis(nodes, to_chebyshev, to_monomial, (mean_values * to_chebyshev).entries())


def fit_panel(function: RealFunction, low: arb, high: arb) -> Panel | None:
    """Interpolate `function` from `low` to `high`. Return `None` if the error exceeds `PROBABILITY_TOLERANCE`."""
    basis = get_chebyshev_basis()
    midpoint, half_width = (low + high) / 2, (high - low) / 2
    values = [function((midpoint + half_width * coordinate).mid()).mid() for coordinate in basis.nodes]
    coefficients = basis.to_chebyshev * arb_mat(_NODE_COUNT, 1, values)
    error = abs(coefficients[_NODE_COUNT - 1, 0]) + abs(coefficients[_NODE_COUNT - 2, 0])
    if not error * half_width < PROBABILITY_TOLERANCE:
        return None
    polynomial = arb_poly([entry.mid() for entry in (basis.to_monomial * coefficients).entries()])
    samples = list(map(float, (polynomial(-1), *values, polynomial(1))))
    return Panel(low, high, polynomial, polynomial.integral(), values, samples)


def find_bracketed_root(function: RealFunction, low: arb, high: arb) -> arb:
    """Return a root of `function` from `low` to `high`. Without a sign change, return the better bound."""
    if not function(low) * function(high) < 0:
        return min((low, high), key=lambda bound: abs(function(bound)).mid())
    # The bracket is shifted away from zero, because the search stops at a relative width.
    shift = (2 * (abs(low) + abs(high))).mid()
    left, right = narrow_bracket(lambda shifted: function(shifted - shift).mid(), low + shift, high + shift, _ROOT_BITS)
    return ((left + right) / 2 - shift).mid()
