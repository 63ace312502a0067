"""Untrusted algebra: display simplification, solving, range analysis and SymPy. The kernel verifies each result."""

from bayes_sym.algebra.expansion import expand_log, expand_terms, merge_logs, split_sums
from bayes_sym.algebra.simplification import simplify_for_display
from bayes_sym.algebra.sympy_backend.client import (
    compute_derivative,
    evaluate_integral,
    evaluate_limit,
    evaluate_sum,
    find_antiderivative,
    simplify_with_sympy,
    solve_equations,
)

__all__ = [
    "compute_derivative",
    "evaluate_integral",
    "evaluate_limit",
    "evaluate_sum",
    "expand_log",
    "expand_terms",
    "find_antiderivative",
    "merge_logs",
    "simplify_for_display",
    "simplify_with_sympy",
    "solve_equations",
    "split_sums",
]
