"""Floating-point quadrature of an unnormalized density in up to three variables, with error estimates."""
