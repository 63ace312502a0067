"""Definite integrals and quadrature."""
