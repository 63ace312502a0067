"""Numerical comparison of the sides of a claim, and the search for counterexamples."""
