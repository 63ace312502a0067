"""Marking: one answer against its key, and a class against an assignment."""

from bayes_sym.grading.answer import Check, check

__all__ = ["Check", "check"]
