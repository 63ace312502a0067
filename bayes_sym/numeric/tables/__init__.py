"""Test a claim about arbitrary events and random variables on small, exact joint tables."""
