"""Evaluation of expressions: exact and ball arithmetic, and floating point."""
