"""Feedback on a refuted answer: its diagnosis and its counterexample. It never changes a mark."""
