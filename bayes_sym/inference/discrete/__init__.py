"""Exact calculations on finite tables: Bayes' rule, decisions, classifiers and codes."""
