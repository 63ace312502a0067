"""Piecewise Chebyshev interpolation of a density, from which moments and quantiles are cheap to compute."""
