"""Likelihoods, posteriors and decisions, derived from densities in steps that the kernel verifies."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from bayes_sym.inference.symbolic.bayes_rule import derive_posterior
from bayes_sym.inference.symbolic.integration import integrate, integrate_over_support
from bayes_sym.inference.symbolic.maximization import maximize

if TYPE_CHECKING:
    from bayes_sym.inference.analysis.pipeline import derive
    from bayes_sym.inference.discrete.classifiers import bayes_optimal, m_estimate, naive_bayes
    from bayes_sym.inference.discrete.codes import code_lengths, description_lengths
    from bayes_sym.inference.discrete.hypotheses import bayes_table, least_risk

__all__ = [
    "bayes_optimal",
    "bayes_table",
    "code_lengths",
    "derive",
    "derive_posterior",
    "description_lengths",
    "integrate",
    "integrate_over_support",
    "least_risk",
    "m_estimate",
    "maximize",
    "naive_bayes",
]

# These names are imported on first use, because the bundled derivations do not need them.
_LAZY_MODULES = {
    "derive": "analysis.pipeline",
    **dict.fromkeys(("bayes_table", "least_risk"), "discrete.hypotheses"),
    **dict.fromkeys(("bayes_optimal", "m_estimate", "naive_bayes"), "discrete.classifiers"),
    **dict.fromkeys(("code_lengths", "description_lengths"), "discrete.codes"),
}


def __getattr__(name: str) -> Any:
    if name not in _LAZY_MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_LAZY_MODULES[name]}"), name)
