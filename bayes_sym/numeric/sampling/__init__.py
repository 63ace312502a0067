"""Deterministic sampling of points that satisfy a set of assumptions."""
