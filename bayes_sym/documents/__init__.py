"""Audit the equations of documents. Imports go one way: extraction, context, checking, suppression, verdicts."""

from importlib import import_module
from typing import Any

from bayes_sym.documents.extraction.suffixes import SUFFIXES as SUFFIXES


def __getattr__(name: str) -> Any:
    """Import the auditor lazily, since the pytest plugin imports this package in every project for `SUFFIXES`."""
    if name not in ("audit", "audit_text"):
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module("bayes_sym.documents.auditor"), name)
