"""Symbolic calculations on densities, shared by `derive` and the bundled derivations."""
