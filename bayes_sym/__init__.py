"""Derive and verify the mathematics of Bayesian statistics.

The public names are listed in `bayes_sym.api`. Each is imported when first used, so that a check starts quickly.
"""

from importlib import import_module

from bayes_sym.api import PUBLIC_NAME_MODULES

__version__ = "0.1.0"
__all__ = sorted(PUBLIC_NAME_MODULES)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def __getattr__(name: str) -> "Any":
    if name not in PUBLIC_NAME_MODULES:
        raise AttributeError(f"module 'bayes_sym' has no attribute {name!r}")
    value = globals()[name] = getattr(import_module(f"bayes_sym.{PUBLIC_NAME_MODULES[name]}"), name)
    return value


def __dir__() -> list[str]:
    return __all__
