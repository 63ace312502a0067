"""Sums, products and infinite series."""
