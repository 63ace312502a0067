"""Numerical evaluation and counterexample search: the cross-check of the kernel, with which it shares no logic."""

from typing import TYPE_CHECKING, Any

from bayes_sym.numeric.counterexamples.comparison import Comparison, compare
from bayes_sym.numeric.counterexamples.formatting import format_point
from bayes_sym.numeric.counterexamples.tester import create_tester, fails_spot_check
from bayes_sym.numeric.evaluation.adaptive import approximate, evaluate, evaluate_curve
from bayes_sym.numeric.evaluation.assumptions import evaluate_assumption
from bayes_sym.numeric.evaluation.scope import Formula, Point, RandomValues, Table
from bayes_sym.numeric.registry import load_entry
from bayes_sym.numeric.sampling.sampler import sample_points
from bayes_sym.numeric.values import (
    DivergenceError,
    EvaluationError,
    UndefinedError,
    UnknownValueError,
    Value,
    format_decimal,
    format_value,
    to_fraction,
)

if TYPE_CHECKING:
    from bayes_sym.numeric.optimization.maximize import maximize
    from bayes_sym.numeric.optimization.univariate import Optimum
    from bayes_sym.numeric.univariate.roots import find_root

__all__ = [
    "Comparison",
    "DivergenceError",
    "EvaluationError",
    "Formula",
    "Optimum",
    "Point",
    "RandomValues",
    "Table",
    "UndefinedError",
    "UnknownValueError",
    "Value",
    "approximate",
    "compare",
    "create_tester",
    "evaluate",
    "evaluate_assumption",
    "evaluate_curve",
    "fails_spot_check",
    "find_root",
    "format_decimal",
    "format_point",
    "format_value",
    "maximize",
    "sample_points",
    "to_fraction",
]
_LAZY_MODULES = {
    "Optimum": "optimization.univariate",
    "maximize": "optimization.maximize",
    "find_root": "univariate.roots",
}


def __getattr__(name: str) -> Any:
    """Import the optimizer and the root finder on first use, to keep them off the start-up path."""
    if name not in _LAZY_MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return load_entry(f"{_LAZY_MODULES[name]}:{name}")
