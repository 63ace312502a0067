"""Posteriors of several parameters: the Gaussian and Dirichlet closed forms, and a test for divergence."""
