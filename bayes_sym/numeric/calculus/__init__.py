"""Derivatives, limits and convergence acceleration."""
