"""The extension points of the numeric package.

Each entry is a `module:attribute` reference relative to this package. It is imported on first use, so a
registration adds nothing to the start-up time.
"""

from functools import cache
from importlib import import_module
from typing import Any

from bayes_sym.core import ops
from bayes_sym.core.functions import MOMENTS

# Functions `(expr: Expr) -> Program` for the operators that `evaluation.compiler` does not implement itself.
OPERATOR_COMPILERS: dict[ops.Op, str] = {
    ops.SUM: "summation.sums:compile_operator",
    ops.PRODUCT: "summation.sums:compile_operator",
    ops.INTEGRAL: "integration.integrals:compile_operator",
    ops.LIMIT: "calculus.limits:compile_operator",
    ops.DERIVATIVE: "calculus.derivatives:compile_operator",
    ops.ARGMAX: "optimization.maximize:compile_operator",
    ops.ARGMIN: "optimization.maximize:compile_operator",
}

# The same for the functions of the core registry that need their arguments unevaluated.
FUNCTION_COMPILERS: dict[str, str] = {
    **dict.fromkeys(MOMENTS, "evaluation.moments:compile_moment"),
    "cases": "evaluation.piecewise:compile_cases",
}

# The stages of the default counterexample search, in order. Each is a function
# `(tester, critical_exprs, *, quick)` that returns a counterexample or None.
SEARCH_STAGES: tuple[str, ...] = (
    "counterexamples.point_search:search_sampled_points",
    "counterexamples.extreme_search:search_extreme_points",
    "counterexamples.margin_search:search_smallest_margin",
)

# Subclasses of the claim tester, each used if the claim or an assumption contains the operator. A subclass
# replaces the whole search by overriding `create_sampler` and `search_stages`.
CLAIM_TESTERS: dict[ops.Op, str] = {}


@cache
def load_entry(reference: str) -> Any:
    """Import and return the object that the `module:attribute` string `reference` names."""
    module_name, _, attribute = reference.partition(":")
    return getattr(import_module(f"{__package__}.{module_name}"), attribute)
