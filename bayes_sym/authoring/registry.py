"""The registry of the bundled derivations."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from typing import Any

from bayes_sym.verification import Verdict


@dataclass(frozen=True)
class Entry:
    """A derivation script with the arguments of its `@derivation` decorator."""

    id: str
    script: Callable[[Any], None]  # takes a `Derivation`
    source: str
    topic: str
    expect: Verdict
    corrected_by: str


@cache
def load_bundled_entries() -> dict[str, Entry]:
    """Import the modules that `bayes_sym.derivations.TOPICS` lists, and return their derivations by id."""
    package = import_module("bayes_sym.derivations")
    modules = (import_module(f"{package.__name__}.{name}") for name in package.TOPICS)
    return {value.id: value for module in modules for value in vars(module).values() if isinstance(value, Entry)}
