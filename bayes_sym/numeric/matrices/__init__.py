"""Exact evaluation of matrix expressions at sample points: the cross-check of the matrix kernel."""
